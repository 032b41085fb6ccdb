//! Tower boss mechanics: their timers, responses to player actions, and telegraphs. `tower_foes.toml` calls a mechanic
//! a "riddle", and describes each kind (Gaze, Mark, Illusion and so on).

use protocol::{BattleAction, BattleEvent, CounterPotion, HitKind, SafeWindow, TEAM_SIZE, Target, Tell, TickSpan};

use super::enemy::Enemy;
use super::player::{Events, Player};
use crate::content::{BattleTicks, MechanicKind};
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;

/// The number of enemy slots in an illusion: the boss and its copies.
pub(super) const ILLUSION_SLOTS: u8 = 3;
/// The slot in which a boss with an illusion phase stands during its other phases.
const MIDDLE_SLOT: u8 = 1;
/// The warning before Mirror or Strings starts to punish attacks, and also the length of an Illusion's shuffle.
const WARNING_TICKS: u32 = 8;
const NORMAL_COOLDOWN_PERCENT: u16 = 100;

/// How a boss mechanic affects a player's action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ActOutcome {
    Allowed,
    /// The action does nothing.
    NoEffect,
    /// The actor's animals each lose this percentage of their maximum health.
    Backlash(u8),
    /// The action hits the wrong side: a healing orb heals the boss, and an attack costs a random living squad member's
    /// animals this percentage of their maximum health.
    Redirected(u8),
    /// The actor's animals all die.
    Fatal(InstantKill),
}

/// The mechanics that kill all of a player's animals at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InstantKill {
    Gaze,
    Hearing,
    Shame,
}

impl InstantKill {
    pub fn notice(self, victim: &str) -> String {
        match self {
            Self::Gaze => format!("{victim} blinked."),
            Self::Hearing => format!("{victim} was heard."),
            Self::Shame => format!("{victim} saw its face."),
        }
    }
}

#[derive(Debug)]
pub(super) struct BossMechanic {
    pub kind: MechanicKind,
    /// The tick from which the mechanic's repeating timer counts. Gaze, Illusion and Regrowth reset it for each round.
    /// Mirror and Strings keep the start of their first round.
    round_start: u32,
    /// Under Mark, the targeted player's seat. Under Illusion, the real boss's slot.
    seat_or_slot: u8,
    /// Under Shame, the tick on which the boss's rage ends. Under Regrowth, the tick until which its healing is
    /// suspended.
    effect_until: u32,
    /// Under Regrowth, the damage dealt to the boss since `round_start`.
    round_damage: u32,
    cooldown_percent: [u16; TEAM_SIZE],
}

impl BossMechanic {
    /// Creates a mechanic whose first round begins on the tick `round_start`.
    pub fn new(kind: MechanicKind, round_start: u32, players: &[Player], rng: &mut Rng) -> Self {
        let chosen = match kind {
            MechanicKind::Mark { .. } => pick_marked_player(players, rng),
            MechanicKind::Illusion { .. } => rng.below(ILLUSION_SLOTS.into()) as u8,
            _ => MIDDLE_SLOT,
        };
        let cooldown_percent =
            if let MechanicKind::Lag { min_percent, .. } = kind { min_percent } else { NORMAL_COOLDOWN_PERCENT };
        Self {
            kind,
            round_start,
            seat_or_slot: chosen,
            effect_until: 0,
            round_damage: 0,
            cooldown_percent: [cooldown_percent; TEAM_SIZE],
        }
    }

    pub fn marked_seat(&self) -> Option<u8> {
        matches!(self.kind, MechanicKind::Mark { .. }).then_some(self.seat_or_slot)
    }

    /// Returns the slot that holds the real boss.
    pub fn real_slot(&self) -> u8 {
        if self.has_copies() { self.seat_or_slot } else { MIDDLE_SLOT }
    }

    pub fn has_copies(&self) -> bool {
        matches!(self.kind, MechanicKind::Illusion { .. })
    }

    pub fn cooldown_percent(&self, player: &Player) -> u16 {
        self.cooldown_percent[usize::from(player.seat)]
    }

    pub fn is_shame_rage_active(&self, now: u32) -> bool {
        matches!(self.kind, MechanicKind::Shame { .. }) && now < self.effect_until
    }

    /// Runs one tick. The boss heals no higher than `health_cap`. Returns the seats of the players that the mechanic
    /// kills.
    pub fn update(
        &mut self,
        now: u32,
        boss: &mut Enemy,
        health_cap: u32,
        players: &mut [Player],
        rng: &mut Rng,
        events: &mut Events,
    ) -> Vec<u8> {
        let age = now.saturating_sub(self.round_start);
        match self.kind {
            MechanicKind::Gaze { countdown } if age >= countdown.0 => {
                self.round_start = now;
                let blinks =
                    |it: &&Player| it.is_alive() && !it.state.counter_potions.contains(&CounterPotion::DeepFocus);
                return players.iter().filter(blinks).map(|player| player.seat).collect();
            }
            MechanicKind::Mark { .. } if !players[usize::from(self.seat_or_slot)].is_alive() => {
                self.seat_or_slot = pick_marked_player(players, rng)
            }
            MechanicKind::Illusion { every, .. } if age >= every.0 + WARNING_TICKS => {
                self.round_start = now;
                self.seat_or_slot = (self.seat_or_slot + 1 + rng.below(2) as u8) % ILLUSION_SLOTS;
            }
            MechanicKind::Regrowth { every, heal_percent, .. } if age >= every.0 => {
                self.round_start = now;
                self.round_damage = 0;
                heal_boss(boss, health_cap, boss.max_health * u32::from(heal_percent) / 100, events);
            }
            _ => {}
        }
        Vec::new()
    }

    /// Decides an action's outcome, and updates the mechanic's state. `is_potion` is whether the action drinks a
    /// counter potion or a Speed potion.
    pub fn resolve_action(&mut self, act: BattleAction, is_potion: bool, player: &Player, now: u32) -> ActOutcome {
        let has = |counter| player.state.counter_potions.contains(&counter);
        match (self.kind, act) {
            (MechanicKind::Shame { rage }, _) if !is_potion && !has(CounterPotion::MindSight) => {
                self.effect_until = now + rage.0;
                ActOutcome::Fatal(InstantKill::Shame)
            }
            (MechanicKind::Hearing, BattleAction::Attack(_)) if !has(CounterPotion::Stealth) => {
                ActOutcome::Fatal(InstantKill::Hearing)
            }
            (MechanicKind::Lag { min_percent, step, max_percent, .. }, BattleAction::Attack(_)) => {
                let is_hasty = now < self.penalty_until(player);
                let cooldown_percent = &mut self.cooldown_percent[usize::from(player.seat)];
                *cooldown_percent = if is_hasty {
                    cooldown_percent.saturating_add(step)
                } else {
                    cooldown_percent.saturating_sub(step)
                };
                *cooldown_percent = (*cooldown_percent).clamp(min_percent, max_percent);
                ActOutcome::Allowed
            }
            (MechanicKind::Mirror { open, shut, backlash }, BattleAction::Attack(_))
                if self.is_window_shut(open, shut, now) =>
            {
                ActOutcome::Backlash(backlash)
            }
            (MechanicKind::Strings { open, shut, backlash }, BattleAction::Attack(_) | BattleAction::Heal(_))
                if self.is_window_shut(open, shut, now) =>
            {
                ActOutcome::Redirected(backlash)
            }
            (MechanicKind::Illusion { every, .. }, BattleAction::Attack(_)) if now >= self.round_start + every.0 => {
                ActOutcome::NoEffect
            }
            (MechanicKind::Illusion { backlash, .. }, BattleAction::Attack(slot)) if slot != self.seat_or_slot => {
                ActOutcome::Backlash(backlash)
            }
            _ => ActOutcome::Allowed,
        }
    }

    /// Under Regrowth, records damage to the boss, and suspends its healing if the round's total is high enough.
    /// Returns whether it did so.
    pub fn record_damage(&mut self, damage: u32, boss: &Enemy, now: u32) -> bool {
        let MechanicKind::Regrowth { suspended_for, .. } = self.kind else { return false };
        self.round_damage += if now < self.effect_until { 0 } else { damage };
        let breaks = self.break_percent(boss) >= 100;
        if breaks {
            self.effect_until = now + suspended_for.0;
            self.round_start = now + suspended_for.0;
            self.round_damage = 0;
        }
        breaks
    }

    /// Applies the boss's attack to the marked player. A guard or barrier reduces it.
    pub fn hit_marked_player(&self, player: &mut Player, now: u32, events: &mut Events) {
        let MechanicKind::Mark { damage_percent, blocked_percent } = self.kind else { return };
        if now < player.state.guard_until.max(player.state.barrier_until) {
            player.damage_percent(blocked_percent, HitKind::Guarded, events);
        } else {
            player.damage_percent(damage_percent, HitKind::Penalty, events);
        }
    }

    pub fn tell(&self, now: u32, player: &Player, boss: &Enemy) -> Tell {
        match self.kind {
            MechanicKind::Gaze { countdown } => {
                Tell::Gaze(TickSpan { start: self.round_start, end: self.round_start + countdown.0 })
            }
            MechanicKind::Hearing => Tell::Hearing,
            MechanicKind::Mark { .. } => Tell::Mark(self.seat_or_slot),
            MechanicKind::Shame { .. } => Tell::Shame { is_enraged: self.is_shame_rage_active(now) },
            MechanicKind::Lag { .. } => {
                Tell::Lag { cooldown_percent: self.cooldown_percent(player), penalty_until: self.penalty_until(player) }
            }
            MechanicKind::Mirror { open, shut, .. } => {
                let (window, span) = self.window(open, shut, now);
                Tell::Mirror(window, span)
            }
            MechanicKind::Strings { open, shut, .. } => {
                let (window, span) = self.window(open, shut, now);
                Tell::Strings(window, span)
            }
            MechanicKind::Illusion { every, .. } => Tell::Illusion { is_shuffling: now >= self.round_start + every.0 },
            MechanicKind::Regrowth { suspended_for, .. } if now < self.effect_until => Tell::Regrowth {
                is_interrupted: true,
                span: TickSpan { start: self.effect_until - suspended_for.0, end: self.effect_until },
                interrupt_percent: 100,
            },
            MechanicKind::Regrowth { every, .. } => {
                let break_percent = self.break_percent(boss).min(100) as u8;
                Tell::Regrowth {
                    is_interrupted: false,
                    span: TickSpan { start: self.round_start, end: self.round_start + every.0 },
                    interrupt_percent: break_percent,
                }
            }
        }
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        let Self { kind: _, round_start, seat_or_slot: chosen, effect_until, round_damage, cooldown_percent } = *self;
        hasher.number(round_start).number(chosen).number(effect_until).number(round_damage).numbers(cooldown_percent);
    }

    /// Under Lag, returns the tick until which attacking lengthens the player's cooldowns. Returns 0 under other
    /// mechanics, or if a Speed potion outlasts the attack's cooldown.
    fn penalty_until(&self, player: &Player) -> u32 {
        let ready = player.ready_ticks[protocol::Cooldown::Attack as usize];
        match self.kind {
            MechanicKind::Lag { wait, .. } if ready >= player.state.speed_until => ready + wait.0,
            _ => 0,
        }
    }

    /// Returns this round's damage as a percentage of the amount that suspends the boss's healing under Regrowth.
    fn break_percent(&self, boss: &Enemy) -> u64 {
        let MechanicKind::Regrowth { interrupt_percent, .. } = self.kind else { return 0 };
        u64::from(self.round_damage) * 10_000 / (u64::from(boss.max_health) * u64::from(interrupt_percent)).max(1)
    }

    fn is_window_shut(&self, open: BattleTicks, shut: BattleTicks, now: u32) -> bool {
        self.window(open, shut, now).0 == SafeWindow::Shut
    }

    /// Returns whether Mirror or Strings allows attacks now, and the current open or shut period. The `Closing` warning
    /// counts as part of the open period.
    fn window(
        &self,
        BattleTicks(open): BattleTicks,
        BattleTicks(shut): BattleTicks,
        now: u32,
    ) -> (SafeWindow, TickSpan) {
        let round = open + WARNING_TICKS + shut;
        let began = now.max(self.round_start) - now.saturating_sub(self.round_start) % round;
        let shuts = began + open + WARNING_TICKS;
        if now >= shuts {
            (SafeWindow::Shut, TickSpan { start: shuts, end: began + round })
        } else if now >= began + open {
            (SafeWindow::Closing, TickSpan { start: began, end: shuts })
        } else {
            (SafeWindow::Open, TickSpan { start: began, end: shuts })
        }
    }
}

/// Heals the boss by up to `max_heal`, and no higher than `health_cap`.
pub(super) fn heal_boss(boss: &mut Enemy, health_cap: u32, max_heal: u32, events: &mut Events) {
    let amount = max_heal.min(health_cap.saturating_sub(boss.health));
    boss.health += amount;
    events.push(BattleEvent::Healed(Target::Enemy(0), amount));
}

fn pick_marked_player(players: &[Player], rng: &mut Rng) -> u8 {
    let alive: Vec<u8> = players.iter().filter(|it| it.is_alive()).map(|it| it.seat).collect();
    rng.pick(&alive).copied().unwrap_or(0)
}
