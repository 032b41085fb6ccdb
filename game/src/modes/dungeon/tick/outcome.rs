//! The end of a hero's run: being downed, dying or extracting, waiting for the commit, leaving a corpse, and leaving.

use protocol::{NoticeKind, Pose, RunOutcome};

use crate::modes::dungeon::hero::results::commit_run;
use crate::modes::dungeon::hero::{Hero, HeroState, team};
use crate::content::{CorpseRule, DisconnectRule, TICK_RATE};
use crate::core::entities::set_pose;
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::corpse::Corpse;
use crate::modes::dungeon::level::loot::DropOrigin;
use crate::modes::dungeon::setup::{Rules, SimContext};

/// How long a hero's death or exit animation plays before the result is shown.
pub(crate) const LEAVE_TICKS: u32 = TICK_RATE * 3 / 2;

/// The context for deciding outcomes, which happens after all the damage of a tick. So two heroes can kill each other,
/// and a hit on the last tick of an extraction interrupts it.
pub(crate) struct OutcomeContext<'a> {
    pub heroes: &'a mut [Hero],
    pub levels: &'a mut [Level],
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub effects: &'a mut Effects,
}

impl OutcomeContext<'_> {
    /// Advances the `HeroState` of one hero, and downs or automatically revives it when that is due.
    pub fn check_outcome(&mut self, seat: Seat) {
        let hero = &self.heroes[seat.index()];
        match hero.state {
            HeroState::Playing if hero.health <= 0 && hero.downed_since.is_none() && self.can_be_revived(hero) => {
                self.knock_down(seat)
            }
            HeroState::Playing if self.auto_revives() && hero.downed_since.is_some() => {
                let (hero, now) = (&mut self.heroes[seat.index()], self.sim.now);
                if hero.downed_since.is_some_and(|since| now >= since + self.rules.ruleset.downed.0) {
                    team::stand_up(hero, 100, now);
                    hero.pvp_invulnerable_until = now + TICK_RATE;
                }
            }
            HeroState::Playing => self.due_outcome(hero).into_iter().for_each(|outcome| self.end_run(seat, outcome)),
            // A bot's result is not stored, so there is no commit to wait for.
            HeroState::Committing(_) if hero.is_bot => self.reveal_outcome(seat),
            HeroState::Leaving { until } if self.sim.now >= until => {
                team::spectate_next(self.heroes, seat, self.effects);
            }
            HeroState::Spectating(spectated)
                if !self.heroes[spectated.index()].is_present() || !team::can_spectate(self.heroes, hero) =>
            {
                team::spectate_next(self.heroes, seat, self.effects);
            }
            _ => {}
        }
    }

    pub fn give_up(&mut self, seat: Seat) {
        let killer = self.heroes[seat.index()].killer.clone().unwrap_or("Despair".into());
        self.heroes[seat.index()].has_given_up = true;
        self.end_run(seat, RunOutcome::Died { killer });
    }

    /// Shows an outcome that has been committed. The corpse appears only now, so that no item can be looted and
    /// extracted before the store knows that it was lost.
    pub fn reveal_outcome(&mut self, seat: Seat) {
        let (hero, now) = (&mut self.heroes[seat.index()], self.sim.now);
        let HeroState::Committing(outcome) =
            std::mem::replace(&mut hero.state, HeroState::Leaving { until: now + LEAVE_TICKS })
        else {
            unreachable!("only a hero who is being settled is announced");
        };
        let (text, kind) = match outcome {
            RunOutcome::Died { .. } => ("has fallen.", NoticeKind::Downed),
            RunOutcome::Extracted => ("has extracted.", NoticeKind::Info),
            RunOutcome::Withdrew | RunOutcome::Refunded => ("has withdrawn.", NoticeKind::Info),
        };
        (hero.outcome, hero.downed_since, hero.thing.archetype) = (Some(outcome), None, hero.archetypes.0);
        let is_dead = hero.is_dead();
        set_pose(&mut hero.thing, if is_dead { Pose::Die } else { Pose::Open }, now);
        let (items, loot) = (std::mem::take(&mut hero.corpse_loot), &mut self.levels[usize::from(hero.depth)].loot);
        if std::mem::take(&mut hero.inventory.has_key) {
            loot.add_key(hero.body.position, self.sim);
        }
        if is_dead || !items.is_empty() {
            loot.corpses.push(Corpse {
                thing: Corpse::thing(is_dead, hero.body.position, self.sim),
                seat,
                team: (self.rules.ruleset.corpses == CorpseRule::Rescue).then_some(hero.team),
                items,
            });
        }
        team::notify_teammates(self.heroes, seat, text, kind, self.effects);
    }

    fn can_be_revived(&self, hero: &Hero) -> bool {
        self.auto_revives() || self.rules.ruleset.downed.0 > 0 && !hero.was_downed && self.has_reviver(hero)
    }

    fn auto_revives(&self) -> bool {
        self.rules.arena_matches(|arena| arena.recovers.0 > 0)
    }

    fn has_reviver(&self, hero: &Hero) -> bool {
        team::teammates(self.heroes, hero).any(|mate| mate.is_up() && mate.health > 0)
    }

    fn knock_down(&mut self, seat: Seat) {
        let (hero, now) = (&mut self.heroes[seat.index()], self.sim.now);
        (hero.health, hero.downed_since, hero.was_downed) = (0, Some(now), true);
        (hero.body.active_move, hero.thing.archetype) = (None, hero.archetypes.1);
        set_pose(&mut hero.thing, Pose::Die, now);
        let dropped_crux =
            hero.inventory.crux * self.rules.ruleset.arena.as_ref().map_or(0, |it| u32::from(it.points.spilt)) / 100;
        let Level { loot, terrain, .. } = &mut self.levels[usize::from(hero.depth)];
        hero.inventory.crux -= dropped_crux;
        loot.scatter_crux(dropped_crux, DropOrigin { from: hero.body.position, terrain, rules: self.rules }, self.sim);
        team::notify_teammates(self.heroes, seat, "is down!", NoticeKind::Downed, self.effects);
    }

    /// Returns the outcome with which the hero's run ends on this tick, if any.
    fn due_outcome(&self, hero: &Hero) -> Option<RunOutcome> {
        let (ruleset, now) = (&self.rules.ruleset, self.sim.now);
        let died = |killer: &str| Some(RunOutcome::Died { killer: killer.into() });
        let awaits_revive = hero.downed_since.is_some_and(|since| {
            self.has_reviver(hero)
                && (now < since + ruleset.downed.0 || team::revive_started_at(self.heroes, hero.seat).is_some())
        });
        if hero.health <= 0 && !awaits_revive {
            died(hero.killer.as_deref().unwrap_or("The dark"))
        } else if hero.extracting_since.is_some_and(|since| now >= since + ruleset.extraction.0)
            && hero.client_tick >= hero.extracting_since_client_tick + ruleset.extraction.0
        {
            Some(RunOutcome::Extracted)
        } else if now >= self.rules.deadline && !self.rules.is_contest() {
            died("The closing portal")
        } else if hero.is_up() && hero.disconnected_since.is_some_and(|since| now >= since + ruleset.grace.0) {
            match ruleset.when_abandoned {
                DisconnectRule::Withdraw => Some(RunOutcome::Withdrew),
                DisconnectRule::Die => died("A lost connection"),
            }
        } else {
            None
        }
    }

    fn end_run(&mut self, seat: Seat, outcome: RunOutcome) {
        let hero = &mut self.heroes[seat.index()];
        hero.has_given_up |= hero.disconnected_since.is_some() && hero.health > 0 && outcome != RunOutcome::Extracted;
        commit_run(&mut self.heroes[seat.index()], outcome, self.rules, self.sim, self.effects);
        // An arena hero's run is not stored, and the match may be decided on this same tick.
        if self.rules.is_contest() {
            self.reveal_outcome(seat);
        }
    }
}
