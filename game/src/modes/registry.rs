//! Chooses a dungeon's objective, and its bots' goals, for each kind of ruleset.

use protocol::{Replica, WinCondition};

use super::arena::bot::ContestGoals;
use super::arena::contest::Contest;
use super::arena::games::{ArenaGame, BossHunt, Delve, Race, ScoreAttack, Survival};
use super::dungeon::Setup;
use super::dungeon::bot::{BotGoals, ExtractionGoals};
use super::dungeon::objective::{Extraction, Objective};
use crate::content::Ruleset;

pub(super) fn dungeon_objective(setup: &Setup, ruleset: &Ruleset) -> Box<dyn Objective> {
    let Some(arena) = &ruleset.arena else { return Box::new(Extraction::new(setup.world_seed())) };
    let game: Box<dyn ArenaGame> = match arena.win_condition {
        WinCondition::Exit => Box::new(Race::default()),
        WinCondition::Survival => Box::new(Survival),
        WinCondition::Score => Box::new(ScoreAttack { points: arena.points }),
        WinCondition::Boss => Box::new(BossHunt),
        WinCondition::Treasure => Box::new(Delve),
    };
    Box::new(Contest::new(game, arena, setup))
}

/// Returns a bot's goals: those for an arena contest, or else for an extraction run. It reads the replica, because a
/// bot knows only what a player is sent.
pub(super) fn dungeon_bot_goals(world: &Replica) -> &'static dyn BotGoals {
    if world.loadout().contest.is_some() { &ContestGoals } else { &ExtractionGoals }
}
