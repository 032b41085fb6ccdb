//! The Tower's part of the session: the character's progress, and the landing or battle that the player is in.

use protocol::{
    BattleCard, BattleEnemyState, BattlePlayerState, BattleState, CounterPotion, EnemyStatus, GameEvent, Landing,
    Leaderboard, MoveCard, ServerMessage, Target, Tell, TowerCard, TraitCard, TraitKind,
};

use crate::net::session::{ModeState, Notification, Phase, Session, SessionParts};

#[derive(Default)]
pub(super) struct TowerState {
    /// The character's Tower progress. Its `landing` is always `None`, because the session's phase holds that.
    card: TowerCard,
    /// The time since `card` was received.
    card_age_ms: u32,
    leaderboard: Leaderboard,
}

impl ModeState for TowerState {
    fn handle_message(&mut self, message: ServerMessage, session: &mut SessionParts) -> Option<ServerMessage> {
        match message {
            ServerMessage::Tower(card) => self.on_card(*card, session),
            ServerMessage::Battle { card, state, mut events } => {
                match card {
                    Some(card) => session.start_match(ClientBattle { card: *card, state }),
                    None => session.phase.state_mut::<ClientBattle>()?.state = state,
                }
                session.inbox.match_events.append(&mut events);
            }
            ServerMessage::SquadInvitation(host) => session.inbox.notifications.push(squad_invitation(host)),
            ServerMessage::Leaderboard(leaderboard) => self.leaderboard = leaderboard,
            other => return Some(other),
        }
        None
    }

    fn advance(&mut self, elapsed_ms: u32) {
        self.card_age_ms = self.card_age_ms.saturating_add(elapsed_ms);
    }

    fn forget_character(&mut self) {
        self.card = TowerCard::default();
    }
}

impl TowerState {
    fn on_card(&mut self, mut card: TowerCard, session: &mut SessionParts) {
        let new_invitations = card.invitations.iter().filter(|invitation| !self.card.invitations.contains(invitation));
        session.inbox.notifications.extend(new_invitations.map(|invitation| squad_invitation(invitation.host.clone())));
        // Without a landing, the player is in town or on the way there, and the town's first snapshot sets the phase.
        if let Some(landing) = card.landing.take() {
            *session.phase = Phase::Intermission(Box::new(landing));
        }
        session.seed_audit.request_reveals();
        self.card = card;
        self.card_age_ms = 0;
    }
}

fn squad_invitation(host: String) -> Notification {
    Notification::ModeInvitation { host, text: "asks you into a squad. Answer at the Tower's gate." }
}

/// Accessors for the Tower's progress, leaderboard, landing and battle.
impl Session {
    pub fn tower(&self) -> &TowerCard {
        &self.mode_state::<TowerState>().card
    }

    /// Returns the time since [`Self::tower`] and [`Self::landing`] were received.
    pub(super) fn tower_age_ms(&self) -> u32 {
        self.mode_state::<TowerState>().card_age_ms
    }

    pub(super) fn leaderboard(&self) -> &Leaderboard {
        &self.mode_state::<TowerState>().leaderboard
    }

    pub fn landing(&self) -> Option<&Landing> {
        self.phase.state()
    }

    pub fn battle(&self) -> Option<&ClientBattle> {
        self.phase.state()
    }

    /// Returns the current battle, and drains its events.
    pub(super) fn battle_with_events(&mut self) -> Option<(&ClientBattle, impl Iterator<Item = GameEvent>)> {
        Some((self.phase.state()?, self.inbox.match_events.drain(..)))
    }
}

/// A battle, as last received.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientBattle {
    pub card: BattleCard,
    pub state: BattleState,
}

impl ClientBattle {
    pub fn me(&self) -> Option<&BattlePlayerState> {
        self.state.players.get(usize::from(self.card.me))
    }

    /// Returns a player's living animals.
    pub fn living_animals(&self, player: u8) -> impl Iterator<Item = Target> {
        let health = self.state.players.get(usize::from(player)).into_iter().flat_map(|fighters| &fighters.health);
        (0..=u8::MAX)
            .zip(health)
            .filter(|(_, health)| **health > 0)
            .map(move |(animal, _)| Target::Animal { player, animal })
    }

    pub fn move_of(&self, player: u8, animal: u8) -> Option<&MoveCard> {
        self.card.players.get(usize::from(player))?.animals.get(usize::from(animal))?.lead_move.as_ref()
    }

    /// Returns the lead animal's move, if the player's next attack will be that move.
    pub fn charged_move(&self) -> Option<&MoveCard> {
        let me = self.me()?;
        self.move_of(self.card.me, me.lead).filter(|card| me.charge >= card.every.saturating_sub(1))
    }

    pub fn trait_of(&self, enemy: u8) -> Option<&TraitCard> {
        self.card.enemies.get(usize::from(enemy))?.enemy_trait.as_ref()
    }

    /// Whether an enemy's `Riposte` trait punishes an attack on it now, or is about to.
    pub fn would_riposte(&self, enemy: u8) -> bool {
        let is_winding_up =
            |state: &BattleEnemyState| state.attack.is_some() && !state.status.contains(EnemyStatus::SUPPRESSED);
        self.trait_of(enemy).is_some_and(|card| card.kind == TraitKind::Riposte)
            && self.state.enemies.get(usize::from(enemy)).is_some_and(is_winding_up)
    }

    pub fn is_targetable(&self, enemy: u8) -> bool {
        self.state.enemies.get(usize::from(enemy)).is_some_and(|enemy| enemy.health.is_some_and(|health| health > 0))
    }

    pub fn has_counter(&self, counter: CounterPotion) -> bool {
        self.me().is_some_and(|me| me.counter_potions.contains(&counter))
    }

    /// Whether the boss's `Mark` mechanic, which singles out one player for heavy damage, is active on any player.
    pub fn is_anyone_marked(&self) -> bool {
        matches!(self.state.tell(), Some(Tell::Mark(_)))
    }

    /// Whether attacking now would lengthen the player's cooldowns, under the boss's `Lag` mechanic.
    pub fn would_extend_cooldowns(&self) -> bool {
        matches!(self.state.tell(), Some(Tell::Lag { penalty_until, .. }) if self.state.tick < penalty_until)
    }
}
