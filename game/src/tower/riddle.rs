//! Tower boss mechanics ("riddles" in the content): their timers, responses to player actions, and telegraphs.

use protocol::{Act, Counter, Happening, Impact, TEAM_SIZE, Target, Tell, Window};

use super::foe::Foe;
use super::player::{News, Player};
use crate::chance::Dice;
use crate::content::{Mechanic, Tenths};

/// The number of enemy slots in an illusion: the boss and its copies.
pub(super) const FIGURES: u8 = 3;
/// The slot of a boss that has an illusion phase, during its other phases.
const MIDDLE: u8 = 1;
/// How long a window warns before it shuts, and how long an illusion's shuffle takes.
const WARNING: u32 = 8;
const UNSTRETCHED: u16 = 100;

/// How a boss mechanic affects a player's action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    Allowed,
    /// The action does nothing.
    Futile,
    /// The actor's animals each lose this percentage of their health.
    Backlash(u8),
    /// The action hits the wrong side: an orb heals the boss, and an attack takes this percentage from a squad member.
    Turned(u8),
    /// The actor's animals all die. The text completes the notice after the player's name.
    Fatal(&'static str),
}

#[derive(Debug, Hash)]
pub(super) struct Riddle {
    pub mechanic: Mechanic,
    /// The tick on which the mechanic's current round began.
    since: u32,
    /// The marked player's seat, or the real boss's slot.
    chosen: u8,
    /// The tick until which the boss is enraged, or its regrowth is broken.
    upset_until: u32,
    /// The damage dealt to the boss in this round.
    dealt: u32,
    stretch: [u16; TEAM_SIZE],
}

impl Riddle {
    /// Creates a mechanic whose first round begins on the tick `round_start`.
    pub fn new(mechanic: Mechanic, since: u32, players: &[Player], dice: &mut Dice) -> Self {
        let chosen = match mechanic {
            Mechanic::Mark { .. } => mark(players, dice),
            Mechanic::Illusion { .. } => dice.below(FIGURES.into()) as u8,
            _ => MIDDLE,
        };
        let stretch = if let Mechanic::Lag { least, .. } = mechanic { least } else { UNSTRETCHED };
        Self { mechanic, since, chosen, upset_until: 0, dealt: 0, stretch: [stretch; TEAM_SIZE] }
    }

    pub fn marked(&self) -> Option<u8> {
        matches!(self.mechanic, Mechanic::Mark { .. }).then_some(self.chosen)
    }

    /// Returns the slot that holds the real boss.
    pub fn real(&self) -> u8 {
        if self.has_copies() { self.chosen } else { MIDDLE }
    }

    pub fn has_copies(&self) -> bool {
        matches!(self.mechanic, Mechanic::Illusion { .. })
    }

    pub fn stretch(&self, player: &Player) -> u16 {
        self.stretch[usize::from(player.place)]
    }

    pub fn is_enraged(&self, now: u32) -> bool {
        matches!(self.mechanic, Mechanic::Shame { .. }) && now < self.upset_until
    }

    /// Runs one tick. The boss heals no higher than `health_cap`. Returns the seats of the players that the mechanic
    /// kills.
    pub fn advance(
        &mut self,
        now: u32,
        boss: (&mut Foe, u32),
        players: &mut [Player],
        dice: &mut Dice,
        news: &mut News,
    ) -> Vec<u8> {
        let ((boss, ceiling), age) = (boss, now.saturating_sub(self.since));
        match self.mechanic {
            Mechanic::Gaze { countdown } if age >= countdown.0 => {
                self.since = now;
                let blinks = |it: &&Player| it.is_standing() && !it.shown.counters.contains(&Counter::DeepFocus);
                return players.iter().filter(blinks).map(|player| player.place).collect();
            }
            Mechanic::Mark { .. } if !players[usize::from(self.chosen)].is_standing() => {
                self.chosen = mark(players, dice)
            }
            Mechanic::Illusion { every, .. } if age >= every.0 + WARNING => {
                (self.since, self.chosen) = (now, (self.chosen + 1 + dice.below(2) as u8) % FIGURES);
            }
            Mechanic::Regrowth { every, heals, .. } if age >= every.0 => {
                (self.since, self.dealt) = (now, 0);
                mend(boss, ceiling, boss.most_health * u32::from(heals) / 100, news);
            }
            _ => {}
        }
        Vec::new()
    }

    /// Decides an action's outcome, and updates the mechanic's state. `is_potion` is whether the action drinks a
    /// potion.
    pub fn judge(&mut self, act: Act, is_potion: bool, player: &Player, now: u32) -> Ruling {
        let has = |counter| player.shown.counters.contains(&counter);
        match (self.mechanic, act) {
            (Mechanic::Shame { rage }, _) if !is_potion && !has(Counter::MindSight) => {
                self.upset_until = now + rage.0;
                Ruling::Fatal("saw its face")
            }
            (Mechanic::Hearing, Act::Attack(_)) if !has(Counter::Stealth) => Ruling::Fatal("was heard"),
            (Mechanic::Lag { least, step, most, .. }, Act::Attack(_)) => {
                let is_hasty = now < self.patience(player);
                let stretch = &mut self.stretch[usize::from(player.place)];
                *stretch = if is_hasty { stretch.saturating_add(step) } else { stretch.saturating_sub(step) };
                *stretch = (*stretch).clamp(least, most);
                Ruling::Allowed
            }
            (Mechanic::Mirror { open, shut, backlash }, Act::Attack(_)) if self.is_shut(open, shut, now) => {
                Ruling::Backlash(backlash)
            }
            (Mechanic::Strings { open, shut, backlash }, Act::Attack(_) | Act::Heal(_))
                if self.is_shut(open, shut, now) =>
            {
                Ruling::Turned(backlash)
            }
            (Mechanic::Illusion { every, .. }, Act::Attack(_)) if now >= self.since + every.0 => Ruling::Futile,
            (Mechanic::Illusion { backlash, .. }, Act::Attack(figure)) if figure != self.chosen => {
                Ruling::Backlash(backlash)
            }
            _ => Ruling::Allowed,
        }
    }

    /// Records damage to the boss. Returns whether it breaks the boss's regrowth.
    pub fn feel(&mut self, damage: u32, boss: &Foe, now: u32) -> bool {
        let Mechanic::Regrowth { broken, .. } = self.mechanic else { return false };
        self.dealt += if now < self.upset_until { 0 } else { damage };
        let breaks = self.burst(boss) >= 100;
        if breaks {
            (self.upset_until, self.since, self.dealt) = (now + broken.0, now + broken.0, 0);
        }
        breaks
    }

    /// Applies the boss's attack to the marked player. A guard or barrier reduces it.
    pub fn crush(&self, player: &mut Player, now: u32, news: &mut News) {
        let Mechanic::Mark { crushes, blocked } = self.mechanic else { return };
        match now < player.shown.guard.max(player.shown.barrier) {
            true => player.ravage(blocked, Impact::Guarded, news),
            false => player.ravage(crushes, Impact::Punishing, news),
        }
    }

    pub fn tell(&self, now: u32, player: &Player, boss: &Foe) -> Tell {
        match self.mechanic {
            Mechanic::Gaze { countdown } => Tell::Gaze((self.since, self.since + countdown.0)),
            Mechanic::Hearing => Tell::Hearing,
            Mechanic::Mark { .. } => Tell::Mark(self.chosen),
            Mechanic::Shame { .. } => Tell::Shame { is_enraged: self.is_enraged(now) },
            Mechanic::Lag { .. } => Tell::Lag { stretch: self.stretch(player), patience: self.patience(player) },
            Mechanic::Mirror { open, shut, .. } => {
                let (window, span) = self.window(open, shut, now);
                Tell::Mirror(window, span)
            }
            Mechanic::Strings { open, shut, .. } => {
                let (window, span) = self.window(open, shut, now);
                Tell::Strings(window, span)
            }
            Mechanic::Illusion { every, .. } => Tell::Illusion { is_shuffling: now >= self.since + every.0 },
            Mechanic::Regrowth { broken, .. } if now < self.upset_until => {
                Tell::Regrowth { is_broken: true, span: (self.upset_until - broken.0, self.upset_until), burst: 100 }
            }
            Mechanic::Regrowth { every, .. } => {
                let burst = self.burst(boss).min(100) as u8;
                Tell::Regrowth { is_broken: false, span: (self.since, self.since + every.0), burst }
            }
        }
    }

    /// Returns the tick before which an attack is hasty and lengthens cooldowns. Under Speed, no attack is hasty.
    fn patience(&self, player: &Player) -> u32 {
        let ready = player.ready[protocol::Cooldown::Attack as usize];
        match self.mechanic {
            Mechanic::Lag { wait, .. } if ready >= player.shown.speed => ready + wait.0,
            _ => 0,
        }
    }

    /// Returns this round's damage as a percentage of the amount that breaks regrowth.
    fn burst(&self, boss: &Foe) -> u64 {
        let Mechanic::Regrowth { burst, .. } = self.mechanic else { return 0 };
        u64::from(self.dealt) * 10_000 / (u64::from(boss.most_health) * u64::from(burst)).max(1)
    }

    fn is_shut(&self, open: Tenths, shut: Tenths, now: u32) -> bool {
        self.window(open, shut, now).0 == Window::Shut
    }

    /// Returns the window's current state, and the start and end ticks of its open or shut period.
    fn window(&self, Tenths(open): Tenths, Tenths(shut): Tenths, now: u32) -> (Window, (u32, u32)) {
        let round = open + WARNING + shut;
        let began = now.max(self.since) - now.saturating_sub(self.since) % round;
        let shuts = began + open + WARNING;
        match now {
            _ if now >= shuts => (Window::Shut, (shuts, began + round)),
            _ if now >= began + open => (Window::Closing, (began, shuts)),
            _ => (Window::Open, (began, shuts)),
        }
    }
}

/// Heals the boss by up to `most`, and no higher than `health_cap`.
pub(super) fn mend(boss: &mut Foe, ceiling: u32, most: u32, news: &mut News) {
    let amount = most.min(ceiling.saturating_sub(boss.health));
    boss.health += amount;
    news.push(Happening::Healed(Target::Foe(0), amount));
}

fn mark(players: &[Player], dice: &mut Dice) -> u8 {
    let standing: Vec<u8> = players.iter().filter(|it| it.is_standing()).map(|it| it.place).collect();
    dice.pick(&standing).copied().unwrap_or(0)
}
