//! Starts a dungeon from a `Setup`: its objective, levels, heroes and bots.

use std::sync::Arc;

use protocol::Teammate;

use super::bot::Bot;
use super::hero::{Hero, team};
use super::level::Level;
use super::mapgen::populate::generate_level;
use super::objective::Objective;
use super::world::{MapRngs, Rules, SimContext, World};
use super::{Dungeon, MAX_HEROES, Setup};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::{GameMode, ModeSetup, RosterEntry, Seat, ServerBot, SetupError};
use crate::modes::registry;
use crate::progression::character::CharacterSetup;
use crate::progression::codex::CodexSubject;

impl Dungeon {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        let mut rules = Rules::new(setup, content)?;
        let mut objective = registry::dungeon_objective(setup, &rules.ruleset);
        objective.adjust_rules(&mut rules);
        rules.scale_enemies(setup);
        let mut world = generate_world(setup, rules, objective.as_ref());
        objective.on_start(&mut world);
        Ok(Self { world, objective })
    }
}

fn generate_world(setup: &Setup, rules: Rules, objective: &dyn Objective) -> World {
    let mut sim = SimContext::new(setup);
    let mut map_rngs = MapRngs::new(setup.seed);
    let biomes: Vec<&str> = rules.content.biomes.keys().map(String::as_str).collect();
    let rolled = map_rngs.map.pick(&biomes).expect("content has at least one biome");
    let biome = biomes.iter().find(|&&id| setup.options.biome.as_deref() == Some(id)).unwrap_or(rolled).to_string();
    let teams = setup.roster.iter().map(|character| usize::from(character.team) + 1).max().unwrap_or(1).min(MAX_HEROES);
    let mut levels = Vec::new();
    for depth in 0..rules.ruleset.levels {
        levels.push(generate_level(&biome, depth, teams, &rules, objective, &mut sim, &mut map_rngs));
    }
    let mut heroes = spawn_heroes(setup, &levels[0], &rules, &mut sim);
    for hero in &mut heroes {
        hero.record.encounters.insert((CodexSubject::Biome, biome.clone()), 1);
    }
    World { rules, sim, map_rngs, biome, levels, heroes }
}

fn spawn_heroes(setup: &Setup, level: &Level, rules: &Rules, sim: &mut SimContext) -> Vec<Hero> {
    let mut heroes = Vec::new();
    for (seat, character) in (0..).map(Seat).zip(&setup.roster) {
        heroes.push(Hero::new(seat, character, level.spawn_position(character.team, seat), rules, sim));
    }
    for index in 0..heroes.len() {
        let teammates = team::teammates(&heroes, &heroes[index])
            .map(|mate| Teammate { thing: mate.thing.id, name: mate.player.name.clone(), is_bot: mate.player.is_bot })
            .collect();
        heroes[index].set_teammates(teammates);
    }
    heroes
}

impl ModeSetup for Setup {
    fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        Ok(Box::new(Dungeon::new(self, content)?))
    }

    fn seed(&self) -> Seed {
        self.seed
    }

    fn title(&self, content: &Content) -> String {
        match (content.rulesets.get(&self.ruleset), content.portal(&self.portal)) {
            (Some(ruleset), Some(portal)) => registry::dungeon_objective(self, ruleset).title(ruleset, portal),
            (Some(ruleset), None) => ruleset.name.clone(),
            (None, _) => self.ruleset.clone(),
        }
    }

    fn roster(&self) -> Vec<RosterEntry<'_>> {
        self.roster
            .iter()
            .map(|CharacterSetup { name, team, bot, .. }| RosterEntry {
                name,
                team: *team,
                bot: bot.then_some(self.options.bot_difficulty),
            })
            .collect()
    }

    fn bot(&self, seat: Seat, difficulty: Difficulty) -> Box<dyn ServerBot> {
        let bot = Bot::backfill(self.seed.for_seat(seat.0), difficulty);
        let has_rivals = self.roster.iter().any(|other| other.team != self.roster[0].team);
        if has_rivals { bot.hunting_rivals().into_server_bot(seat) } else { bot.into_server_bot(seat) }
    }
}
