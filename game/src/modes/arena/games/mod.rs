//! The arena games that are played in a dungeon, one for each win condition. `modes::registry` chooses among them.

mod boss_hunt;
mod delve;
mod race;
mod score_attack;
mod survival;

use protocol::Point;

pub(crate) use self::boss_hunt::BossHunt;
pub(crate) use self::delve::Delve;
pub(crate) use self::race::Race;
pub(crate) use self::score_attack::ScoreAttack;
pub(crate) use self::survival::Survival;
use crate::content::TICK_RATE;
use crate::core::text::format_duration;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::{SimContext, World};

/// A score above any tick or distance, for a hero who has finished or survived.
const TOP_SCORE: u64 = u32::MAX as u64;

/// The rules specific to one arena game: its goal, scoring, victory and pay. A game must keep no state that changes
/// during the match, because it is left out of the world's digest.
pub(crate) trait ArenaGame: Send {
    /// See `Objective::goal_room_count`.
    fn goal_room_count(&self, default_count: usize) -> usize {
        default_count
    }

    /// See `Objective::place_goals`.
    fn place_goals(&self, _level: &mut Level, _goals: &mut Vec<Point>, _has_stairs: bool, _sim: &mut SimContext) {}

    /// Runs for each level, in order of depth, before the first tick. `goal` is that level's goal position.
    fn prepare_level(&mut self, _level: &Level, _goal: Option<Point>) {}

    /// Returns the position that a hero on this level should head for.
    fn goal(&self, _level: &Level, _has_treasure: bool) -> Option<Point> {
        None
    }

    /// Returns whether scores are points, which players see and teams add up. Otherwise they only rank the heroes.
    fn counts_points(&self) -> bool {
        false
    }

    /// Returns a hero's score now. Greater is better. `ended_at` is the tick on which its run ended.
    fn score(&self, hero: &Hero, ended_at: Option<u32>) -> u64;

    /// Returns how the match has been won, or `None` if it has not been. A match that nobody wins ends at the deadline.
    fn victory(&self, _world: &World) -> Option<Victory> {
        None
    }

    /// Returns the score that a hero's row of the results shows.
    fn score_text(&self, world: &World, placing: Placing) -> String;

    fn reward(&self, _world: &World, placing: Placing) -> Reward {
        Reward::by_place(placing.pay)
    }
}

pub(crate) enum Victory {
    /// The team in first place has won.
    Leader,
    /// Everyone has won together, which this text announces.
    Shared(&'static str),
}

/// One hero's scores in an arena match, and the pay for its team's place.
#[derive(Clone, Copy)]
pub(crate) struct Placing<'a> {
    pub hero: &'a Hero,
    pub score: u64,
    pub team_score: u64,
    /// The tick on which the hero's run ended, if it has.
    pub ended_at: Option<u32>,
    /// The Crux that the ruleset pays for the team's place.
    pub pay: u32,
}

/// The heading and the Crux of one player's arena result.
pub(crate) struct Reward {
    /// The result's heading. With `None`, the heading is the player's place, and first place is a win.
    pub heading: Option<&'static str>,
    pub crux: u32,
    /// Whether the result is a win whatever the player's place.
    pub is_won: bool,
    pub was_slain: bool,
}

impl Reward {
    fn by_place(crux: u32) -> Self {
        Self { heading: None, crux, is_won: false, was_slain: false }
    }

    fn won(heading: &'static str, crux: u32) -> Self {
        Self { heading: Some(heading), crux, is_won: true, was_slain: false }
    }

    pub fn lost(heading: &'static str, crux: u32) -> Self {
        Self { heading: Some(heading), crux, is_won: false, was_slain: false }
    }
}

/// Returns the number of teams that have a hero who is still playing.
pub(super) fn teams_playing(world: &World) -> u8 {
    let is_playing = |&team: &u8| world.heroes.iter().any(|hero| hero.team == team && hero.is_playing());
    (0..world.heroes.len() as u8).filter(is_playing).count() as u8
}

fn format_tick(tick: u32) -> String {
    format_duration(tick / TICK_RATE)
}

fn fell_at_text(tick: u32) -> String {
    format!("Fell at {}", format_tick(tick))
}
