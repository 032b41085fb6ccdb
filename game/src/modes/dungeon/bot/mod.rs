//! The dungeon bot's AI. It reads a client's [`Replica`] and returns the buttons to press.

mod actions;
mod agent;
mod combat;
mod commands;
mod extraction;
mod goals;
mod in_process;
mod looting;
mod navigation;
mod quests;
mod team;

use protocol::{CollapseSchedule, Command, Controls, MoveState, Replica, RunStatus, Thing};

use self::actions::is_in_trouble;
pub(crate) use self::agent::Agent;
use self::agent::BossState;
pub use self::agent::Stay;
pub(crate) use self::combat::hostiles;
use self::commands::COMMAND_INTERVAL_TICKS;
pub(crate) use self::extraction::ExtractionGoals;
pub(crate) use self::goals::BotGoals;
pub use self::navigation::Navigator;
use crate::content::Difficulty;
use crate::core::rng::Seed;
use crate::modes::registry;

pub struct Bot {
    agent: Agent,
}

impl Bot {
    /// Creates a solo bot. With a `chest_quota` of 0, it loots only while it has no open exit to go to.
    pub fn new(seed: Seed, chest_quota: usize) -> Self {
        Self { agent: Agent::new(seed, chest_quota) }
    }

    /// Creates a bot that stays until it has killed the boss.
    pub fn boss_hunter(seed: Seed) -> Self {
        let mut agent = Agent::new(seed, 0);
        agent.boss = BossState::Hunted;
        Self { agent }
    }

    /// Creates a bot that fills an empty seat. It follows a human teammate if it has one, or else its team's first bot.
    pub fn backfill(seed: Seed, difficulty: Difficulty) -> Self {
        let mut agent = Agent::new(seed, 0);
        agent.follows_leader = true;
        agent.difficulty = difficulty;
        agent.chest_quota = agent.rng.between(3, 8) as usize;
        agent.stay = Stay::ForChests(agent.rng.between(1, CollapseSchedule::HUNTER.into()) as u8);
        Self { agent }.sometimes_descending()
    }

    pub fn staying(mut self, stay: Stay) -> Self {
        self.agent.stay = stay;
        self
    }

    /// Makes the bot take a portal's stairs in half of its runs.
    pub fn sometimes_descending(mut self) -> Self {
        self.agent.takes_stairs = self.agent.rng.percent(50);
        self
    }

    /// Makes the bot pick the boons of one family when it can. `family` is its index in the content.
    pub fn favouring_boons(mut self, family: Option<u8>) -> Self {
        self.agent.favourite_family = family;
        self
    }

    /// Makes the bot swap its weapon only for one of the same family.
    pub fn keeping_weapon_family(mut self) -> Self {
        self.agent.keeps_weapon_family = true;
        self
    }

    /// Makes the bot pursue the goal on its quest tracker before it leaves.
    pub fn following_tracker(mut self) -> Self {
        self.agent.follows_tracker = true;
        self
    }

    /// Makes the bot search for rivals before it leaves.
    pub fn hunting_rivals(mut self) -> Self {
        self.agent.hunts_rivals = true;
        self
    }

    /// Returns the buttons for one tick. `body` is the hero's movement state, including any client-side prediction.
    pub fn think(&mut self, world: &Replica, body: &MoveState) -> Controls {
        let Some(run) = world.status().run.as_ref().filter(|run| run.health.current > 0) else { return Controls::NONE };
        let agent = &mut self.agent;
        let goals = registry::dungeon_bot_goals(world);
        agent.ticks += 1;
        if goals.requires_boss_kill(world) || agent.has_boss_quest(world, run) {
            agent.boss = BossState::Hunted;
        } else if agent.follows_tracker && agent.boss == BossState::Hunted {
            agent.boss = BossState::Unseen;
        }
        agent.observe(world);

        let here = body.position;
        let leader = team::leader(world).filter(|_| agent.follows_leader);
        let is_noticed = |thing: &Thing| agent.noticed[&thing.id];
        let evasion = combat::cross_beam(world, body, is_noticed).or_else(|| combat::evade(world, body, is_noticed));
        // The first action that applies is taken.
        let controls = evasion
            .or_else(|| run.extracting.or(run.reviving).map(|_| Controls::NONE))
            .or_else(|| goals.urgent_step(agent, world, run, here))
            .or_else(|| agent.retreat(world, run, body))
            .or_else(|| agent.revive_teammate(world, here))
            .or_else(|| agent.fight(world, body, is_in_trouble(run), leader.is_some_and(|it| !it.is_bot)))
            .or_else(|| agent.follow(leader?, goals.is_short_of_time(world, run), world, run, here))
            .or_else(|| goals.travel(agent, world, run, here));
        let controls = controls.unwrap_or_default();
        let controls = if evasion.is_some() { controls } else { combat::skirt_pools(controls, world, here) };
        controls | if needs_potion(run) { agent.tap(Controls::POTION) } else { Controls::NONE }
    }

    /// Returns the number of the boon that the bot would take from those on offer, if any are.
    pub fn choose_boon(&self, world: &Replica) -> Option<u16> {
        self.agent.choose_boon(world)
    }

    /// Returns the menu command for this tick, if there is one. Call it after [`Self::think`].
    pub fn command(&mut self, world: &Replica) -> Option<Command> {
        let run = world.status().run.as_ref().filter(|run| run.health.current > 0)?;
        self.agent.ticks.is_multiple_of(COMMAND_INTERVAL_TICKS).then(|| self.agent.choose_command(world, run))?
    }
}

fn needs_potion(run: &RunStatus) -> bool {
    run.health.current < run.health.max * 2 / 5 && run.potions.current > 0
}
