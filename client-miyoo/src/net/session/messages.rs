//! Applies the server's messages to the session. Those that belong to a mode go to its `ModeState`.

use protocol::{Channel, CharacterList, ClientMessage, ServerMessage, SocialState};

use super::{Notification, Phase, Session, SessionParts, seed_audit};
use crate::net::transport::Network;
use crate::saves::Saves;

impl Session {
    pub(super) fn handle_message(&mut self, message: ServerMessage, network: &mut dyn Network, saves: &mut Saves) {
        match message {
            ServerMessage::CharacterList(character_list) => self.on_character_list(character_list),
            ServerMessage::Profile(profile) => {
                self.profile = Some(*profile);
                self.profiles_received = self.profiles_received.wrapping_add(1);
                self.login.is_resuming = false;
            }
            ServerMessage::Report(report) => {
                self.phase = Phase::Result(Box::new(report));
                self.seed_audit.request_reveals();
            }
            ServerMessage::Social(social) => self.on_social(*social),
            ServerMessage::Pledge(pledge) => {
                if let Some(server) = self.server_key
                    && let Some(contribution) = seed_audit::answer_pledge(server, pledge, network, &mut saves.history)
                {
                    self.send(&contribution);
                }
            }
            ServerMessage::Reveal { run, reveal, is_aborted } => {
                if let Some(server) = self.server_key {
                    let warning = seed_audit::check_reveal(server, run, &reveal, is_aborted, &mut saves.history);
                    self.inbox.notifications.extend(warning);
                    saves.store();
                }
            }
            ServerMessage::UnknownRun(run) => {
                if let Some(server) = self.server_key {
                    saves.history.mark_aborted(server, run);
                    saves.store();
                }
            }
            ServerMessage::PlayerList(players) => self.listings.town_players = players,
            ServerMessage::Codex(codex) => self.listings.codex = Some(codex),
            ServerMessage::Cosmetics(cards) => self.listings.cosmetics = Some(cards),
            ServerMessage::Journal(journal) => self.listings.journal = Some(*journal),
            ServerMessage::Checkout(checkout) => self.listings.checkout = Some(*checkout),
            ServerMessage::KeyLink(link) => self.listings.key_link = Some(link),
            ServerMessage::Chat(line) if line.channel == Channel::World && !saves.settings.world_chat => {}
            ServerMessage::Chat(line) => self.inbox.push_chat(line),
            ServerMessage::Notice { text, kind } => self.inbox.notifications.push(Notification::Notice { text, kind }),
            ServerMessage::Goodbye { reason, reconnect: true } => self.on_server_close(reason),
            ServerMessage::Goodbye { reason, reconnect: false } => self.fail(reason),
            other => self.dispatch_to_modes(other),
        }
    }

    /// Stores the character list, which is the first message of every connection. After an outage, it also asks the
    /// server to resume the selected character.
    fn on_character_list(&mut self, mut character_list: CharacterList) {
        if self.login.is_notice_dismissed {
            character_list.logged_out_of = None;
        }
        self.character_list = Some(character_list);
        let resuming = self.outage.take().is_some();
        self.login.is_resuming = resuming;
        match self.login.character {
            Some(character) if resuming => self.send(&ClientMessage::Play { character, resuming }),
            Some(_) => {}
            None => self.phase = Phase::CharacterSelect,
        }
    }

    fn on_social(&mut self, social: SocialState) {
        for host in &social.invitations {
            if self.social.invitations.iter().all(|known| known.id != host.id) {
                self.inbox.notifications.push(Notification::PartyInvitation { host: host.name.clone() });
            }
        }
        self.social = social;
    }

    /// Passes a message to each mode until one takes it. One that no mode takes, such as a heartbeat, is dropped.
    fn dispatch_to_modes(&mut self, mut message: ServerMessage) {
        let mut parts =
            SessionParts { phase: &mut self.phase, inbox: &mut self.inbox, seed_audit: &mut self.seed_audit };
        for state in &mut self.modes.states {
            let Some(unhandled) = state.handle_message(message, &mut parts) else { return };
            message = unhandled;
        }
    }
}

#[cfg(test)]
mod tests {
    use protocol::{
        BattleCard, BattleEvent, BattleStage, BattleState, CooldownState, GameEvent, PooledVec, Scenery,
        SquadInvitation, Target, TowerCard,
    };

    use super::*;
    use crate::modes::registry::{active_mode, new_mode_states};

    #[test]
    fn a_mode_keeps_its_message_until_the_character_is_left() {
        let mut session = Session::idle(new_mode_states, 1);
        let invitations = vec![SquadInvitation { host: "Wren".into(), code: "CODE".into() }];
        let card = TowerCard { tokens: 7, invitations, ..TowerCard::default() };
        for _ in 0..2 {
            session.dispatch_to_modes(ServerMessage::Tower(Box::new(card.clone())));
            session.dispatch_to_modes(ServerMessage::Heartbeat);
        }
        assert_eq!(*session.tower(), card);
        assert!(
            matches!(&session.inbox.notifications[..], [Notification::ModeInvitation { host, .. }] if host == "Wren")
        );
        assert!(active_mode(&session).is_none());

        session.deselect_character();
        assert_eq!(*session.tower(), TowerCard::default());
    }

    #[test]
    fn a_new_match_starts_without_the_unshown_events_of_the_last() {
        let card = BattleCard {
            floor: 2,
            scenery: Scenery::default(),
            players: Vec::new(),
            me: 0,
            enemies: Vec::new(),
            mechanics: Vec::new(),
            knows_answer: false,
            new_trait: None,
            supplies: Vec::new(),
        };
        let state = BattleState {
            tick: 0,
            stage: BattleStage::Intermission,
            players: PooledVec::default(),
            enemies: PooledVec::default(),
            mechanic: None,
            cooldowns: [CooldownState { ready_tick: 0, next_ticks: 0 }; 4],
            guard_ticks: 0,
            supplies: PooledVec::default(),
        };
        let events = [1, 2].map(|amount| GameEvent::Battle(BattleEvent::Healed(Target::Enemy(0), amount)));
        let mut session = Session::idle(new_mode_states, 1);
        for event in events {
            let card = Some(Box::new(card.clone()));
            session.dispatch_to_modes(ServerMessage::Battle {
                card,
                state: state.clone(),
                events: [event.clone()].into(),
            });
            assert_eq!(session.inbox.match_events, [event]);
        }
    }
}
