//! The end of a hero's run: being downed, dying or extracting, waiting for the commit, leaving a corpse, and leaving.

use protocol::{Fate, Pose};

use super::corpse::Corpse;
use super::hero::{Hero, Presence};
use super::level::Level;
use super::rules::{Rules, Stage};
use super::settlement::settle;
use super::team;
use super::treasure::Spill;
use crate::cast::hold_pose;
use crate::content::{Abandoned, Corpses, TICK_RATE};
use crate::mode::{Effects, Seat};

/// How long a hero's death or exit animation plays before the result is shown.
pub(super) const DEPARTURE_TICKS: u32 = TICK_RATE * 3 / 2;

/// The context for deciding outcomes, which happens after all the damage of a tick. So two heroes can kill each other,
/// and a hit on the last tick of an extraction interrupts it.
pub(super) struct Judge<'a> {
    pub heroes: &'a mut [Hero],
    pub levels: &'a mut [Level],
    pub rules: &'a Rules,
    pub stage: &'a mut Stage,
    pub effects: &'a mut Effects,
}

impl Judge<'_> {
    /// Advances the `HeroState` of one hero, and downs or automatically revives it when that is due.
    pub fn weigh(&mut self, seat: Seat) {
        let hero = &self.heroes[seat.index()];
        match hero.presence {
            Presence::Inside if hero.health <= 0 && hero.downed.is_none() && self.can_be_helped(hero) => {
                self.down(seat)
            }
            Presence::Inside if self.recovers() && hero.downed.is_some() => {
                let (hero, now) = (&mut self.heroes[seat.index()], self.stage.now);
                if hero.downed.is_some_and(|since| now >= since + self.rules.ruleset.downed.0) {
                    team::get_up(hero, 100, now);
                    hero.risen_until = now + TICK_RATE;
                }
            }
            Presence::Inside => self.due_fate(hero).into_iter().for_each(|fate| self.end(seat, fate)),
            // A bot's result is not stored, so there is no commit to wait for.
            Presence::Settling(_) if hero.is_bot => self.announce(seat),
            Presence::Departing { until } if self.stage.now >= until => {
                team::watch_next(self.heroes, seat, self.effects);
            }
            Presence::Watching(watched)
                if !self.heroes[watched.index()].is_present() || !team::can_watch(self.heroes, hero) =>
            {
                team::watch_next(self.heroes, seat, self.effects);
            }
            _ => {}
        }
    }

    pub fn give_up(&mut self, seat: Seat) {
        let killer = self.heroes[seat.index()].killer.clone().unwrap_or("Despair".into());
        self.heroes[seat.index()].has_given_up = true;
        self.end(seat, Fate::Died { killer });
    }

    /// Shows an outcome that has been committed. The corpse appears only now, so that no item can be looted and
    /// extracted before the store knows that it was lost.
    pub fn announce(&mut self, seat: Seat) {
        let (hero, now) = (&mut self.heroes[seat.index()], self.stage.now);
        let Presence::Settling(fate) =
            std::mem::replace(&mut hero.presence, Presence::Departing { until: now + DEPARTURE_TICKS })
        else {
            unreachable!("only a hero who is being settled is announced");
        };
        let (news, sound) = match fate {
            Fate::Died { .. } => ("has fallen.", "downed"),
            Fate::Extracted => ("has extracted.", "notice"),
            Fate::Withdrew | Fate::Refunded => ("has withdrawn.", "notice"),
        };
        (hero.fate, hero.downed, hero.thing.figure) = (Some(fate), None, hero.figures.0);
        let is_dead = hero.is_dead();
        hold_pose(&mut hero.thing, if is_dead { Pose::Die } else { Pose::Open }, now);
        let (spoils, treasure) =
            (std::mem::take(&mut hero.remains), &mut self.levels[usize::from(hero.depth)].treasure);
        if std::mem::take(&mut hero.gear.has_key) {
            treasure.add_key(hero.body.position, self.stage);
        }
        if is_dead || !spoils.is_empty() {
            treasure.corpses.push(Corpse {
                thing: Corpse::thing(is_dead, hero.body.position, self.stage),
                of: seat,
                team: (self.rules.ruleset.corpses == Corpses::Rescue).then_some(hero.team),
                spoils,
            });
        }
        team::tell_mates(self.heroes, seat, news, sound, self.effects);
    }

    fn can_be_helped(&self, hero: &Hero) -> bool {
        self.recovers() || self.rules.ruleset.downed.0 > 0 && !hero.was_downed && self.has_help(hero)
    }

    fn recovers(&self) -> bool {
        self.rules.has(|arena| arena.recovers.0 > 0)
    }

    fn has_help(&self, hero: &Hero) -> bool {
        team::mates(self.heroes, hero).any(|mate| mate.is_up() && mate.health > 0)
    }

    fn down(&mut self, seat: Seat) {
        let (hero, now) = (&mut self.heroes[seat.index()], self.stage.now);
        (hero.health, hero.downed, hero.was_downed) = (0, Some(now), true);
        (hero.body.doing, hero.thing.figure) = (None, hero.figures.1);
        hold_pose(&mut hero.thing, Pose::Die, now);
        let spilt = hero.gear.crux * self.rules.ruleset.arena.as_ref().map_or(0, |it| u32::from(it.points.spilt)) / 100;
        let Level { treasure, terrain, .. } = &mut self.levels[usize::from(hero.depth)];
        hero.gear.crux -= spilt;
        treasure.spill_crux(spilt, Spill { from: hero.body.position, terrain, rules: self.rules }, self.stage);
        team::tell_mates(self.heroes, seat, "is down!", "downed", self.effects);
    }

    /// Returns the outcome with which the hero's run ends on this tick, if any.
    fn due_fate(&self, hero: &Hero) -> Option<Fate> {
        let (ruleset, now) = (&self.rules.ruleset, self.stage.now);
        let died = |killer: &str| Some(Fate::Died { killer: killer.into() });
        let holds_on = hero.downed.is_some_and(|since| {
            self.has_help(hero)
                && (now < since + ruleset.downed.0 || team::helped_since(self.heroes, hero.seat).is_some())
        });
        if hero.health <= 0 && !holds_on {
            died(hero.killer.as_deref().unwrap_or("The dark"))
        } else if hero.extracting_since.is_some_and(|since| now >= since + ruleset.extraction.0)
            && hero.seen >= hero.extracting_since_seen + ruleset.extraction.0
        {
            Some(Fate::Extracted)
        } else if now >= self.rules.deadline && !self.rules.is_a_contest() {
            died("The closing portal")
        } else if hero.is_up() && hero.abandoned_since.is_some_and(|since| now >= since + ruleset.grace.0) {
            match ruleset.when_abandoned {
                Abandoned::Withdraw => Some(Fate::Withdrew),
                Abandoned::Die => died("A lost connection"),
            }
        } else {
            None
        }
    }

    fn end(&mut self, seat: Seat, fate: Fate) {
        let hero = &mut self.heroes[seat.index()];
        hero.has_given_up |= hero.abandoned_since.is_some() && hero.health > 0 && fate != Fate::Extracted;
        settle(&mut self.heroes[seat.index()], fate, self.rules, self.stage, self.effects);
        // An arena hero's run is not stored, and the match may be decided on this same tick.
        if self.rules.is_a_contest() {
            self.announce(seat);
        }
    }
}
