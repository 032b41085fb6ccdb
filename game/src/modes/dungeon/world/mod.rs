//! `World`: all the state of a dungeon except its objective's.

mod digest;
mod rules;
mod sim_context;

use protocol::{NoticeKind, Point};

pub(crate) use self::digest::{Digest, digest_fields};
pub(crate) use self::rules::{LevelTuning, Rules, TICKS_PER_MINUTE};
pub(crate) use self::sim_context::{MapRngs, SimContext};
use super::hero::Hero;
use super::level::Level;
use crate::mode::Effects;

pub(crate) struct World {
    pub rules: Rules,
    pub sim: SimContext,
    pub map_rngs: MapRngs,
    /// The id of the biome that every level is in.
    pub biome: String,
    /// The levels, indexed by depth.
    pub levels: Vec<Level>,
    /// The heroes, indexed by seat.
    pub heroes: Vec<Hero>,
}

digest_fields!(World { sim, map_rngs, levels, heroes } except { rules, biome });

impl World {
    pub fn level_of(&self, hero: &Hero) -> &Level {
        &self.levels[usize::from(hero.depth)]
    }

    /// Sends a notice to every player.
    pub fn notify_all(&self, text: &str, kind: NoticeKind, effects: &mut Effects) {
        for hero in &self.heroes {
            hero.notify(text, kind, None, effects);
        }
    }

    /// Updates each level's enemies and traps. They react only to the heroes on that level who are playing and not
    /// downed.
    pub(super) fn update_enemies(&mut self) {
        for (depth, level) in (0..).zip(&mut self.levels) {
            let heroes = self.heroes.iter().filter(|hero| hero.depth == depth && hero.is_up());
            let position = |hero: &Hero| hero.body.position;
            let all: Vec<Point> = heroes.clone().map(position).collect();
            let unhidden: Vec<Point> = heroes.filter(|hero| !hero.is_hidden(self.sim.now)).map(position).collect();
            if !all.is_empty() {
                level.update_enemies(&all, &unhidden, &self.rules, &mut self.sim);
            } else {
                level.calm_enemies();
            }
        }
    }

    /// Removes expired things, regenerates enemies, updates health bars and status flags, and records positions for lag
    /// compensation.
    pub(super) fn end_tick(&mut self) {
        for level in &mut self.levels {
            level.end_tick(self.sim.now);
        }
        for hero in &mut self.heroes {
            hero.end_tick(&self.rules.content, &mut self.sim);
        }
    }
}
