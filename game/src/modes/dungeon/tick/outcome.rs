//! The end of a hero's run: being downed, dying or extracting, waiting for the commit, spectating, and leaving.

use protocol::{NoticeKind, Pose, RunOutcome};

use crate::content::{CorpseRule, DisconnectRule, TICK_RATE};
use crate::core::entities::set_pose;
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::hero::{Activity, Ending, Hero, HeroState, results, team};
use crate::modes::dungeon::level::corpse::Corpse;
use crate::modes::dungeon::objective::{Objective, RevealTiming};
use crate::modes::dungeon::world::World;
use crate::modes::dungeon::{RunResult, summary};

/// How long a hero's death or exit animation plays before its player spectates or leaves.
pub(crate) const LEAVE_TICKS: u32 = TICK_RATE * 3 / 2;
/// How long rivals cannot hit a hero who has stood up without help.
const SELF_REVIVE_PVP_IFRAME_TICKS: u32 = TICK_RATE;

/// Advances each hero's revive and state. This comes after all the damage of a tick, so two heroes can kill each other,
/// and a hit on the last tick of an extraction interrupts it.
pub(crate) fn update(world: &mut World, objective: &mut dyn Objective, effects: &mut Effects) {
    for seat in (0..world.heroes.len() as u8).map(Seat) {
        team::advance_revive(&mut world.heroes, seat, world.sim.now, effects);
        OutcomeContext { world, objective, effects }.advance_state(seat);
    }
}

/// The context for changing a hero's [`HeroState`].
pub(crate) struct OutcomeContext<'a> {
    pub world: &'a mut World,
    pub objective: &'a mut dyn Objective,
    pub effects: &'a mut Effects,
}

impl OutcomeContext<'_> {
    pub fn give_up(&mut self, seat: Seat) {
        let hero = &mut self.world.heroes[seat.index()];
        hero.player.has_given_up = true;
        let killer = hero.vitals.killer.as_deref().unwrap_or("Despair").into();
        self.end_run(seat, RunOutcome::Died { killer });
    }

    pub fn end_run(&mut self, seat: Seat, outcome: RunOutcome) {
        let summary = summary::summarise(self.world, &self.world.heroes[seat.index()], &outcome);
        let World { rules, sim, heroes, .. } = &mut *self.world;
        let teammates = team::teammates(heroes, &heroes[seat.index()]).map(results::companion).collect();
        let hero = &mut heroes[seat.index()];
        let is_abandoned = hero.player.disconnected_since.is_some() && hero.vitals.health > 0;
        hero.player.has_given_up |= is_abandoned && outcome != RunOutcome::Extracted;
        let result = RunResult { teammates, summary, ..results::end_run(hero, outcome, rules, sim) };
        if self.objective.on_run_ended(hero, result, self.effects) == RevealTiming::Now {
            self.reveal_ending(seat);
        }
    }

    /// Shows how a hero's run ended, if the hero was waiting for its commit. The corpse appears only now, so that no
    /// item can be looted and extracted before the store knows that it was lost.
    pub fn reveal_ending(&mut self, seat: Seat) {
        let World { rules, sim, levels, heroes, .. } = &mut *self.world;
        let hero = &mut heroes[seat.index()];
        let HeroState::Committing { ending, shown } = hero.state else { return };
        let shown = if ending == Ending::Extracted { shown } else { Activity::Standing };
        hero.state = HeroState::Leaving { ending, shown, until: sim.now + LEAVE_TICKS };
        let is_dead = ending == Ending::Died;
        hero.thing.archetype = hero.archetypes.standing;
        set_pose(&mut hero.thing, if is_dead { Pose::Die } else { Pose::Open }, sim.now);

        let level = &mut levels[usize::from(hero.depth)];
        let at = level.clear_of_rubble(hero.body.position);
        let loot = &mut level.loot;
        if std::mem::take(&mut hero.inventory.has_key) {
            loot.add_key(at, sim);
        }
        let items = std::mem::take(&mut hero.inventory.corpse_loot);
        if is_dead || !items.is_empty() {
            loot.corpses.push(Corpse {
                thing: Corpse::spawn_thing(is_dead, at, sim),
                seat,
                looter_team: (rules.ruleset.corpses == CorpseRule::Rescue).then_some(hero.team),
                items,
            });
        }
        let (text, kind) = match ending {
            Ending::Died => ("has fallen.", NoticeKind::Downed),
            Ending::Extracted => ("has extracted.", NoticeKind::Info),
            Ending::Withdrew => ("has withdrawn.", NoticeKind::Info),
        };
        team::notify_teammates(heroes, seat, text, kind, self.effects);
    }

    /// Switches a dead hero's player to the next hero that they may watch. The player leaves instead if they cannot
    /// spectate, or if there is nobody to watch.
    pub fn spectate_next(&mut self, seat: Seat) {
        let World { rules, heroes, .. } = &*self.world;
        let hero = &heroes[seat.index()];
        let watchable = heroes.iter().filter(|other| other.team == hero.team || rules.can_spectate_rivals);
        let playing = watchable.filter(|other| other.is_playing()).map(|other| other.seat);
        let current = team::viewpoint(heroes, hero).seat;
        let next = playing.clone().find(|&other| other > current).or(playing.min());
        match next.filter(|_| can_spectate(heroes, hero)) {
            Some(next) => self.world.heroes[seat.index()].state = HeroState::Spectating(next),
            None => self.leave(seat),
        }
    }

    pub fn leave(&mut self, seat: Seat) {
        self.world.heroes[seat.index()].leave();
        self.objective.on_hero_left(seat, self.effects);
    }

    fn advance_state(&mut self, seat: Seat) {
        let World { rules, sim, heroes, .. } = &*self.world;
        let hero = &heroes[seat.index()];
        let now = sim.now;
        match hero.state {
            HeroState::Playing(Activity::Downed { since }) if rules.self_revives => {
                if now >= since + rules.ruleset.downed.0 {
                    let hero = &mut self.world.heroes[seat.index()];
                    hero.stand_up(100, now);
                    hero.pvp.invulnerable_until = now + SELF_REVIVE_PVP_IFRAME_TICKS;
                }
            }
            HeroState::Playing(_) if hero.is_up() && hero.vitals.health <= 0 && self.can_be_revived(hero) => {
                self.world.heroes[seat.index()].knock_down(now);
                self.objective.on_hero_downed(self.world, seat);
                team::notify_teammates(&self.world.heroes, seat, "is down!", NoticeKind::Downed, self.effects);
            }
            HeroState::Playing(activity) => {
                if let Some(outcome) = self.due_outcome(hero, activity) {
                    self.end_run(seat, outcome);
                }
            }
            // A bot's result is not stored, so there is no commit to wait for.
            HeroState::Committing { .. } if hero.player.is_bot => self.reveal_ending(seat),
            HeroState::Leaving { until, .. } if now >= until => self.spectate_next(seat),
            HeroState::Spectating(watched) if !(heroes[watched.index()].is_present() && can_spectate(heroes, hero)) => {
                self.spectate_next(seat);
            }
            HeroState::Committing { .. }
            | HeroState::Leaving { .. }
            | HeroState::Spectating(_)
            | HeroState::Gone(_) => {}
        }
    }

    /// Returns the outcome with which a playing hero's run ends on this tick, if any.
    fn due_outcome(&self, hero: &Hero, activity: Activity) -> Option<RunOutcome> {
        let ruleset = &self.world.rules.ruleset;
        let now = self.world.sim.now;
        let died = |killer: &str| Some(RunOutcome::Died { killer: killer.into() });
        let awaits_revive = activity.downed_since().is_some_and(|since| {
            let is_being_revived = team::revive_of(&self.world.heroes, hero.seat).is_some();
            !hero.vitals.is_crushed && self.has_reviver(hero) && (now < since + ruleset.downed.0 || is_being_revived)
        });
        if hero.vitals.health <= 0 && !awaits_revive {
            died(hero.vitals.killer.as_deref().unwrap_or("The dark"))
        } else if let Activity::Extracting(channel) = activity
            && channel.has_lasted(hero.extraction_ticks(&self.world.rules), now, hero.client_tick)
        {
            Some(RunOutcome::Extracted)
        } else if let Some(outcome) = self.objective.forced_outcome(self.world, hero) {
            Some(outcome)
        } else if hero.is_up() && hero.player.disconnected_since.is_some_and(|since| now >= since + ruleset.grace.0) {
            match ruleset.when_abandoned {
                DisconnectRule::Withdraw => Some(RunOutcome::Withdrew),
                DisconnectRule::Die => died("A lost connection"),
            }
        } else {
            None
        }
    }

    fn can_be_revived(&self, hero: &Hero) -> bool {
        let rules = &self.world.rules;
        let is_first_fall = !hero.vitals.was_downed && !hero.vitals.is_crushed;
        rules.self_revives || rules.ruleset.downed.0 > 0 && is_first_fall && self.has_reviver(hero)
    }

    fn has_reviver(&self, hero: &Hero) -> bool {
        team::teammates(&self.world.heroes, hero).any(|mate| mate.is_up() && mate.vitals.health > 0)
    }
}

/// Returns whether a hero's player can spectate: they are a connected human whose hero is dead, and another human's
/// hero is still in the dungeon.
fn can_spectate(heroes: &[Hero], hero: &Hero) -> bool {
    let is_other_player = |other: &Hero| !other.player.is_bot && other.is_present() && other.seat != hero.seat;
    heroes.iter().any(is_other_player)
        && hero.is_dead()
        && !hero.player.is_bot
        && hero.player.disconnected_since.is_none()
}
