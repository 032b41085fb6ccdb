//! Starts a dungeon from a `Setup`: its objective, levels, heroes and bots.

use std::sync::Arc;

use protocol::Teammate;

use super::bot::Bot;
use super::hero::{Hero, team};
use super::level::Level;
use super::mapgen::populate::{LevelRequest, generate_level};
use super::objective::Objective;
use super::world::{MapRngs, Rules, SimContext, World};
use super::{Dungeon, MAX_HEROES, Setup};
use crate::content::{Content, Difficulty, EnemyDef};
use crate::core::rng::{Rng, RngStream, Seed};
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
    let mut map_rngs = MapRngs::new(setup.world_seed());
    let biome = choose_biome(setup, &rules, &mut map_rngs.map);
    let mut boss_rng = Rng::new(setup.world_seed(), RngStream::Boss);
    let teams = setup.roster.iter().map(|character| usize::from(character.team) + 1).max().unwrap_or(1).min(MAX_HEROES);
    let mut levels = Vec::new();
    for depth in 0..rules.ruleset.levels {
        let boss = choose_boss(&biome, depth, setup, &rules, &mut boss_rng);
        let request = LevelRequest { biome: &biome, boss, depth, teams };
        levels.push(generate_level(request, &rules, objective, &mut sim, &mut map_rngs));
    }
    let mut heroes = spawn_heroes(setup, &levels[0], &rules, &mut sim);
    for hero in &mut heroes {
        hero.record.encounters.insert((CodexSubject::Biome, biome.clone()), 1);
    }
    World { rules, sim, map_rngs, biome, levels, heroes }
}

/// Returns the portal's own biome, or else the one that was asked for, or else a random one.
fn choose_biome(setup: &Setup, rules: &Rules, rng: &mut Rng) -> String {
    let biomes: Vec<&str> = rules.content.daily_biomes().collect();
    let rolled = rng.pick(&biomes).expect("content has at least one daily biome");
    let wanted = biomes.iter().find(|&&id| setup.options.biome.as_deref() == Some(id));
    rules.portal.biome.clone().unwrap_or_else(|| wanted.unwrap_or(rolled).to_string())
}

/// Returns the boss of a level's lair. On the first level, it is the first that a hero's goal needs.
fn choose_boss<'a>(biome: &str, depth: u8, setup: &Setup, rules: &'a Rules, rng: &mut Rng) -> &'a Arc<EnemyDef> {
    let content = &rules.content;
    let (biome, _) = &content.biomes[biome];
    let has_second = rng.percent(50) && rules.collapse.is_some();
    let rolled = biome.second_boss.as_ref().filter(|_| has_second).unwrap_or(&biome.boss);
    let goals = setup.roster.iter().flat_map(|hero| &hero.goals).filter(|_| depth == 0);
    goals.filter_map(|it| content.bosses.get(it.goal.boss()?)).next().unwrap_or(&content.bosses[rolled])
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
