//! The Tower battle bot. It sees only what a client is sent.

use protocol::{Act, BattleCard, BattleStage, BattleState, Cooldown, Counter, Fighters, SupplyKind, Tell, Window};

use crate::chance::{Dice, Seed, Stream};
use crate::mode::{Input, Mode, Seat, Shown};

/// The percentage of enemy windups that the bot notices.
const ATTENTION: i32 = 80;
/// The bot guards this many ticks before a lunge. Its delay before an attack is also based on this.
const REFLEX: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Defends, heals, revives and counters each boss mechanic.
    Wary,
    /// Like `Careful`, but plays as if the boss had no mechanic. It does not guard against attacks on a marked player.
    Heedless,
    /// Drinks the potion that a boss mechanic requires, and otherwise only attacks.
    Reckless,
}

pub struct Bot {
    style: Style,
    dice: Dice,
    /// The tick of each incoming lunge, and whether the bot noticed it.
    lunges: Vec<(u32, bool)>,
}

/// The battle as the bot sees it on one tick.
struct Look<'a> {
    card: &'a BattleCard,
    state: &'a BattleState,
    me: &'a Fighters,
    /// The boss mechanic's telegraph. `None` if there is none, or if the bot ignores mechanics.
    tell: Option<Tell>,
}

impl Bot {
    pub fn new(seed: Seed, style: Style) -> Self {
        Self { style, dice: Dice::new(seed, Stream::Bot), lunges: Vec::new() }
    }

    /// Returns the bot's input for the next step of a battle in the same process.
    pub fn play(&mut self, battle: &dyn Mode, seat: Seat) -> Option<(Seat, Input)> {
        let Shown::Battle(card, state) = battle.show(seat)? else { return None };
        Some((seat, Input::Act(self.think(&card, &state)?)))
    }

    pub fn think(&mut self, card: &BattleCard, state: &BattleState) -> Option<Act> {
        let tell = state.tell.map(|(_, tell)| tell).filter(|_| self.style != Style::Heedless);
        let look = Look { card, state, me: state.players.get(usize::from(card.me))?, tell };
        if let Some(potion) = look.counter() {
            return look.use_one(SupplyKind::Counter(potion), card.me);
        }
        if self.style == Style::Reckless {
            return Look { tell: None, ..look }.attack();
        }
        let lunge = self.next_lunge(&look).filter(|&lunge| look.ready(Cooldown::Defend) <= lunge);
        match lunge {
            Some(lunge) if state.tick + REFLEX >= lunge && look.can(Cooldown::Defend) => Some(Act::Defend),
            _ => look.tend().or_else(|| look.prepare()).or_else(|| look.attack()),
        }
    }

    fn next_lunge(&mut self, look: &Look) -> Option<u32> {
        let (now, heeds) = (look.state.tick, self.style != Style::Heedless);
        self.lunges.retain(|&(lunge, _)| lunge >= now);
        let blows = look.state.foes.iter().filter_map(|foe| foe.blow);
        for blow in blows.filter(|blow| blow.player == look.card.me && (heeds || blow.animal.is_some())) {
            if blow.windup.1 >= now && self.lunges.iter().all(|&(lunge, _)| lunge != blow.windup.1) {
                self.lunges.push((blow.windup.1, self.dice.percent(ATTENTION)));
            }
        }
        let is_open = |lunge: u32| lunge + REFLEX >= look.me.guard;
        self.lunges.iter().filter(|&&(lunge, is_noticed)| is_noticed && is_open(lunge)).map(|it| it.0).min()
    }
}

impl Look<'_> {
    fn ready(&self, cooldown: Cooldown) -> u32 {
        self.state.cooldowns[cooldown as usize].0
    }

    fn can(&self, cooldown: Cooldown) -> bool {
        self.state.tick >= self.ready(cooldown)
    }

    /// Returns the index of the most expensive held supply of this kind.
    fn held(&self, kind: SupplyKind) -> Option<u8> {
        let supplies = (0..).zip(self.card.supplies.iter().zip(&self.state.supplies));
        let held = supplies.filter(|(_, (supply, left))| supply.kind == kind && **left > 0);
        held.max_by_key(|(_, (supply, _))| supply.price).map(|(place, _)| place)
    }

    fn use_one(&self, kind: SupplyKind, player: u8) -> Option<Act> {
        self.held(kind).filter(|_| self.can(Cooldown::Use)).map(|supply| Act::Use { supply, player })
    }

    /// Returns the potion that counters the current mechanic, if the bot holds one and has not drunk it.
    fn counter(&self) -> Option<Counter> {
        let counter = match self.tell? {
            Tell::Gaze(_) => Counter::DeepFocus,
            Tell::Hearing => Counter::Stealth,
            Tell::Shame { .. } => Counter::MindSight,
            _ => return None,
        };
        self.held(SupplyKind::Counter(counter)).filter(|_| !self.me.counters.contains(&counter)).map(|_| counter)
    }

    /// Heals the bot's own animal below half health, or a teammate's below a quarter. Otherwise revives one of its own,
    /// or a teammate's once all of theirs are dead.
    fn tend(&self) -> Option<Act> {
        let squad = || (0..).zip(self.state.players.iter().zip(&self.card.players));
        let is_mine = |place: u8| place == self.card.me;
        let hurt = squad().filter(|(place, (fighters, (_, animals)))| {
            let limit = |most: u32| if is_mine(*place) { most / 2 } else { most / 4 };
            fighters.health.iter().zip(animals).any(|(&left, animal)| (1..limit(animal.health)).contains(&left))
        });
        let is_safe = !matches!(self.tell, Some(Tell::Strings(Window::Closing | Window::Shut, _)));
        let can_heal = is_safe && self.can(Cooldown::Heal) && self.held(SupplyKind::Orb).is_some();
        let patient = hurt.map(|(place, _)| place).min_by_key(|&place| !is_mine(place)).filter(|_| can_heal);
        patient.map(Act::Heal).or_else(|| {
            let is_down = |place, health: &[u32]| {
                if is_mine(place) { health.contains(&0) } else { health.iter().all(|&it| it == 0) }
            };
            let (place, _) = squad().find(|(place, (fighters, _))| is_down(*place, &fighters.health))?;
            self.use_one(SupplyKind::Staff, place)
        })
    }

    fn prepare(&self) -> Option<Act> {
        let (now, is_standing) = (self.state.tick, self.me.health.iter().any(|&health| health > 0));
        let kind = match self.tell.filter(|_| is_standing)? {
            Tell::Lag { .. } | Tell::Regrowth { .. } if self.me.speed <= now => SupplyKind::Speed,
            Tell::Mark(player) if player == self.card.me && self.me.barrier <= now => SupplyKind::Barrier,
            _ => return None,
        };
        self.use_one(kind, self.card.me)
    }

    /// Attacks the enemy with the least health, if the cooldown and the mechanic allow it.
    fn attack(&self) -> Option<Act> {
        let ready = self.ready(Cooldown::Attack).max(self.me.guard);
        let from = match self.tell {
            Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) if window != Window::Open => return None,
            Some(Tell::Illusion { is_shuffling: true }) => return None,
            Some(Tell::Lag { patience, .. }) => ready.max(patience + 1),
            // Under Speed a human would hold the button down, so there is no reaction delay.
            _ if self.me.speed > self.state.tick => ready,
            _ => ready + REFLEX / 2,
        };
        let foes = (0..).zip(&self.state.foes).filter(|(_, foe)| foe.has_shadow || self.tell.is_none());
        let (target, _) =
            foes.filter_map(|(place, foe)| Some((place, foe.health.filter(|&it| it > 0)?))).min_by_key(|it| it.1)?;
        (self.state.stage == BattleStage::Fighting && self.state.tick + 1 >= from).then_some(Act::Attack(target))
    }
}
