//! The Tower battle bot. It sees only what a client is sent.

use protocol::{
    BattleAction, BattleCard, BattleEnemyState, BattlePlayerState, BattleStage, BattleState, Command, Cooldown,
    CounterPotion, EnemyStatus, IncomingAttack, IncomingAttackKind, MoveRole, SafeWindow, SupplyKind, Tell, TraitKind,
};

use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::{GameMode, Input, PlayerView, Seat};

/// The percentage of enemy windups that the bot notices.
const NOTICE_PERCENT: i32 = 80;
/// The bot's timing margin. It guards this many ticks before an enemy's windup ends, and attacks half this many ticks
/// after its attack is ready.
const REACTION_TICKS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BotStyle {
    /// Defends, heals, revives, chooses its lead animal, and counters each enemy trait and boss mechanic.
    Careful,
    /// Like `Careful`, but plays as if the boss had no mechanic. It does not guard against attacks on a marked player.
    IgnoresMechanics,
    /// Drinks the potion that a boss mechanic requires, and otherwise only attacks.
    AttackOnly,
}

pub struct Bot {
    style: BotStyle,
    rng: Rng,
    tracked_attacks: Vec<TrackedAttack>,
}

/// An enemy attack that is aimed at the bot.
struct TrackedAttack {
    /// The tick on which its windup ends.
    tick: u32,
    is_noticed: bool,
}

/// The battle as the bot sees it on one tick.
struct Observation<'a> {
    card: &'a BattleCard,
    state: &'a BattleState,
    me: &'a BattlePlayerState,
    /// The boss mechanic's telegraph. `None` if there is none, or if the bot ignores mechanics.
    telegraph: Option<Tell>,
}

impl Bot {
    pub fn new(seed: Seed, style: BotStyle) -> Self {
        Self { style, rng: Rng::new(seed, RngStream::Bot), tracked_attacks: Vec::new() }
    }

    /// Returns the bot's input for the next step of a battle in the same process.
    pub fn next_input(&mut self, battle: &dyn GameMode, seat: Seat) -> Option<(Seat, Input)> {
        let PlayerView::Battle(card, state) = battle.player_view(seat)? else { return None };
        Some((seat, Input::Command(Command::Act(self.think(&card, &state)?))))
    }

    pub fn think(&mut self, card: &BattleCard, state: &BattleState) -> Option<BattleAction> {
        let telegraph = state.tell().filter(|_| self.style != BotStyle::IgnoresMechanics);
        let view = Observation { card, state, me: state.players.get(usize::from(card.me))?, telegraph };
        if let Some(potion) = view.needed_counter() {
            return view.use_supply(SupplyKind::Counter(potion), card.me);
        }
        if self.style == BotStyle::AttackOnly {
            return Observation { telegraph: None, ..view }.attack(view.weakest_enemy());
        }
        let lunge = self.next_attack_tick(&view).filter(|&lunge| view.ready_tick(Cooldown::Defend) <= lunge);
        match lunge {
            Some(lunge) if state.tick + REACTION_TICKS >= lunge && view.can_guard() => Some(BattleAction::Defend),
            _ => view
                .dodge_stalker()
                .or_else(|| view.heal_or_revive())
                .or_else(|| view.use_buff())
                .or_else(|| view.attack(view.best_target()))
                .or_else(|| view.choose_lead()),
        }
    }

    fn next_attack_tick(&mut self, view: &Observation) -> Option<u32> {
        let now = view.state.tick;
        let knows_mechanics = self.style != BotStyle::IgnoresMechanics;
        self.tracked_attacks.retain(|lunge| lunge.tick >= now);
        let attacks = view.state.enemies.iter().filter_map(|enemy| enemy.attack);
        let can_dodge = view.living_animals().count() > 1;
        let attacks = attacks.filter(|attack| {
            attack.kind == IncomingAttackKind::Normal || attack.kind == IncomingAttackKind::Stalking && !can_dodge
        });
        for attack in
            attacks.filter(|attack| attack.player == view.card.me && (knows_mechanics || attack.animal.is_some()))
        {
            if attack.windup.end >= now && self.tracked_attacks.iter().all(|lunge| lunge.tick != attack.windup.end) {
                self.tracked_attacks
                    .push(TrackedAttack { tick: attack.windup.end, is_noticed: self.rng.percent(NOTICE_PERCENT) });
            }
        }
        let is_unguarded = |lunge: &TrackedAttack| lunge.tick + REACTION_TICKS >= view.me.guard_until;
        self.tracked_attacks
            .iter()
            .filter(|lunge| lunge.is_noticed && is_unguarded(lunge))
            .map(|lunge| lunge.tick)
            .min()
    }
}

impl Observation<'_> {
    fn ready_tick(&self, cooldown: Cooldown) -> u32 {
        self.state.cooldowns[cooldown as usize].ready_tick
    }

    fn is_ready(&self, cooldown: Cooldown) -> bool {
        self.state.tick >= self.ready_tick(cooldown)
    }

    /// Returns the index of the most expensive held supply of this kind.
    fn best_held(&self, kind: SupplyKind) -> Option<u8> {
        let supplies = (0..).zip(self.card.supplies.iter().zip(&self.state.supplies));
        let held = supplies.filter(|(_, (supply, left))| supply.kind == kind && **left > 0);
        held.max_by_key(|(_, (supply, _))| supply.price).map(|(index, _)| index)
    }

    fn use_supply(&self, kind: SupplyKind, player: u8) -> Option<BattleAction> {
        self.best_held(kind).filter(|_| self.is_ready(Cooldown::Use)).map(|supply| BattleAction::Use { supply, player })
    }

    /// Returns the potion that counters the current mechanic, if the bot holds one and has not drunk it.
    fn needed_counter(&self) -> Option<CounterPotion> {
        let counter = match self.telegraph? {
            Tell::Gaze(_) => CounterPotion::DeepFocus,
            Tell::Hearing => CounterPotion::Stealth,
            Tell::Shame { .. } => CounterPotion::MindSight,
            _ => return None,
        };
        self.best_held(SupplyKind::Counter(counter))
            .filter(|_| !self.me.counter_potions.contains(&counter))
            .map(|_| counter)
    }

    /// Returns a heal if one of the bot's animals is below half health, or one of a teammate's is below a quarter.
    /// Otherwise returns a revive if any of the bot's animals is dead, or all of a teammate's are.
    fn heal_or_revive(&self) -> Option<BattleAction> {
        let squad = || (0..).zip(self.state.players.iter().zip(&self.card.players));
        let is_mine = |index: u8| index == self.card.me;
        let hurt = squad().filter(|(index, (player, card))| {
            let limit = |max_health: u32| if is_mine(*index) { max_health / 2 } else { max_health / 4 };
            player.health.iter().zip(&card.animals).any(|(&left, animal)| (1..limit(animal.max_health)).contains(&left))
        });
        let is_safe = !matches!(self.telegraph, Some(Tell::Strings(SafeWindow::Closing | SafeWindow::Shut, _)));
        let can_heal = is_safe && self.is_ready(Cooldown::Heal) && self.best_held(SupplyKind::Orb).is_some();
        let target = hurt.map(|(index, _)| index).min_by_key(|&index| !is_mine(index)).filter(|_| can_heal);
        target.map(BattleAction::Heal).or_else(|| {
            let is_down = |index, health: &[u32]| {
                if is_mine(index) { health.contains(&0) } else { health.iter().all(|&it| it == 0) }
            };
            let (index, _) = squad().find(|(index, (player, _))| is_down(*index, &player.health))?;
            self.use_supply(SupplyKind::Staff, index)
        })
    }

    fn use_buff(&self) -> Option<BattleAction> {
        let now = self.state.tick;
        let is_alive = self.me.health.iter().any(|&health| health > 0);
        let kind = match self.telegraph.filter(|_| is_alive)? {
            Tell::Lag { .. } | Tell::Regrowth { .. } if self.me.speed_until <= now => SupplyKind::Speed,
            Tell::Mark(player) if player == self.card.me && self.me.barrier_until <= now => SupplyKind::Barrier,
            _ => return None,
        };
        self.use_supply(kind, self.card.me)
    }

    fn living_animals(&self) -> impl Iterator<Item = u8> {
        (0..).zip(&self.me.health).filter(|(_, health)| **health > 0).map(|(animal, _)| animal)
    }

    /// Returns the attacks of this kind that are aimed at the bot.
    fn incoming(&self, kind: IncomingAttackKind) -> impl Iterator<Item = IncomingAttack> {
        let attacks = self.state.enemies.iter().filter_map(|enemy| enemy.attack);
        attacks.filter(move |attack| attack.player == self.card.me && attack.kind == kind)
    }

    /// Returns whether the guard is ready, and would not meet a guard-breaking attack.
    fn can_guard(&self) -> bool {
        let guard_end = self.state.tick + u32::from(self.state.guard_ticks);
        self.is_ready(Cooldown::Defend)
            && self.incoming(IncomingAttackKind::GuardBreaking).all(|attack| attack.windup.end > guard_end)
    }

    fn is_stalked(&self, animal: u8) -> bool {
        self.incoming(IncomingAttackKind::Stalking).any(|attack| attack.animal == Some(animal))
    }

    fn dodge_stalker(&self) -> Option<BattleAction> {
        let other = self.living_animals().find(|&animal| !self.is_stalked(animal));
        other.filter(|_| self.is_stalked(self.me.lead)).map(BattleAction::Lead)
    }

    /// Returns a change of lead, if another animal's move suits the battle better.
    fn choose_lead(&self) -> Option<BattleAction> {
        let animals = &self.card.players.get(usize::from(self.card.me))?.animals;
        let is_hurt = self.me.health.iter().zip(animals).any(|(&left, it)| (1..it.max_health * 2 / 3).contains(&left));
        let usefulness = |animal: u8| match animals.get(usize::from(animal))?.lead_move.as_ref()?.role {
            MoveRole::Revival if self.me.health.contains(&0) => Some(5),
            MoveRole::Healing if is_hurt => Some(4),
            MoveRole::AreaDamage if self.enemies().count() > 1 => Some(3),
            MoveRole::Damage | MoveRole::Control | MoveRole::Buff => Some(2),
            MoveRole::AreaDamage | MoveRole::Healing | MoveRole::Revival => Some(1),
        };
        let candidates = self.living_animals().filter(|&animal| !self.is_stalked(animal));
        let best = candidates.max_by_key(|&animal| usefulness(animal))?;
        (usefulness(best) > usefulness(self.me.lead)).then_some(BattleAction::Lead(best))
    }

    /// Returns the living enemies with their indices, leaving out a boss's copies if the bot can tell them apart.
    fn enemies(&self) -> impl Iterator<Item = (u8, &BattleEnemyState)> {
        let sees_shadows = self.telegraph.is_some();
        (0..)
            .zip(&self.state.enemies)
            .filter(move |(_, enemy)| enemy.health > Some(0) && (enemy.has_shadow || !sees_shadows))
    }

    fn weakest_enemy(&self) -> Option<u8> {
        let living = (0..).zip(&self.state.enemies).filter(|(_, enemy)| enemy.health > Some(0));
        living.min_by_key(|(_, enemy)| enemy.health).map(|(index, _)| index)
    }

    /// Returns the enemy whose trait is most pressing, or else the one with the least health. It is never one that
    /// would riposte.
    fn best_target(&self) -> Option<u8> {
        let ranked = self.enemies().filter_map(|(index, enemy)| {
            let enemy_trait = self.card.enemies.get(usize::from(index))?.enemy_trait.as_ref();
            let rank = match enemy_trait.filter(|_| !enemy.status.contains(EnemyStatus::SUPPRESSED)).map(|it| it.kind) {
                Some(TraitKind::Riposte) if enemy.attack.is_some() => return None,
                Some(TraitKind::Fuse) => 0,
                Some(TraitKind::Mender) => 1,
                Some(TraitKind::Momentum) if enemy.trait_percent > Some(50) => 2,
                Some(TraitKind::Armour | TraitKind::Distant) if enemy.status.contains(EnemyStatus::RESISTING) => 4,
                Some(TraitKind::Armour | TraitKind::Distant) => 2,
                Some(TraitKind::Shatter) => 5,
                _ => 3,
            };
            Some((rank, enemy.health, index))
        });
        ranked.min().map(|(.., index)| index)
    }

    /// Returns an attack on `target`, if the cooldown and the boss mechanic allow it.
    fn attack(&self, target: Option<u8>) -> Option<BattleAction> {
        let ready = self.ready_tick(Cooldown::Attack).max(self.me.guard_until);
        let from = match self.telegraph {
            Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) if window != SafeWindow::Open => return None,
            Some(Tell::Illusion { is_shuffling: true }) => return None,
            Some(Tell::Lag { penalty_until, .. }) => ready.max(penalty_until + 1),
            // With a Speed potion, a human would hold the button down, so there is no reaction delay.
            _ if self.me.speed_until > self.state.tick => ready,
            _ => ready + REACTION_TICKS / 2,
        };
        (self.state.stage == BattleStage::Fighting && self.state.tick + 1 >= from)
            .then_some(BattleAction::Attack(target?))
    }
}
