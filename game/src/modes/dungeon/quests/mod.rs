//! Quests and bounties inside a portal run: what they place in the dungeon, and how each tick advances them.
//!
//! A named elite or a boss is shared by every hero who is after it. An object or a prisoner belongs to one hero, so no
//! teammate or rival can take it.

mod escort;
mod placement;
pub(super) mod tracker;

use protocol::{NoticeKind, Rarity, TILE, Thing, ThingId};

pub(crate) use self::placement::place_targets;
use super::hero::goals::{Escort, GoalState};
use super::hero::{Hero, team};
use super::level::Level;
use super::world::{SimContext, World};
use crate::content::{Goal, TICK_RATE};
use crate::mode::Effects;
use crate::progression::codex::CodexSubject;

/// The distance within which a hero picks up an object or frees a prisoner, in world units.
const REACH: i32 = TILE * 5 / 4;
/// The ticks between two counts of a team's kills.
const COUNT_INTERVAL_TICKS: u32 = TICK_RATE / 3;

/// Advances every playing hero's goals by one tick.
pub(crate) fn update(World { sim, levels, heroes, .. }: &mut World, effects: &mut Effects) {
    for index in 0..heroes.len() {
        for number in 0..heroes[index].goals.len() {
            let hero = &heroes[index];
            if hero.is_playing()
                && let Some(state) = next_state(hero, number, heroes, &levels[0], sim)
            {
                announce(hero, number, &state, effects);
                heroes[index].goals[number].state = state;
            }
        }
        let hero = &mut heroes[index];
        for goal in &mut hero.goals {
            if let GoalState::Escorting(prisoner) = &mut goal.state {
                escort::follow(prisoner, hero.body.position, hero.depth, &levels[usize::from(hero.depth)], sim.now);
            }
        }
    }
}

/// Returns the state that one of a hero's goals changes to on this tick, if it changes.
fn next_state(hero: &Hero, number: usize, heroes: &[Hero], first: &Level, sim: &mut SimContext) -> Option<GoalState> {
    let goal = &hero.goals[number];
    let is_buried = |thing: &Thing| first.terrain.code(thing.position.tile()) == first.rubble_code;
    match (&goal.state, &goal.def.goal) {
        (GoalState::Counting(before), Goal::Kill(enemy)) if sim.now.is_multiple_of(COUNT_INTERVAL_TICKS) => {
            let kills = team_kills(hero, heroes, enemy).min(goal.def.count.saturating_sub(goal.def.done));
            (kills > *before).then_some(GoalState::Counting(kills))
        }
        (GoalState::Hunting { .. } | GoalState::Waiting(_), _) if hero.depth > 0 => Some(GoalState::Lost),
        (&GoalState::Hunting { enemy, .. }, def) => after_hunt(enemy, def, first, sim),
        (GoalState::Waiting(thing), _) if is_buried(thing) => Some(GoalState::Lost),
        (GoalState::Waiting(thing), def) if hero.is_up() && hero.body.position.within(thing.position, REACH) => {
            Some(match def {
                Goal::Escort { .. } => {
                    GoalState::Escorting(Escort { thing: *thing, depth: 0, hero_tile: None, route: <_>::default() })
                }
                _ => GoalState::Carrying,
            })
        }
        (GoalState::Escorting(prisoner), _) if prisoner.depth == 0 && is_buried(&prisoner.thing) => {
            Some(GoalState::Lost)
        }
        _ => None,
    }
}

/// Returns the state that follows a hunt, once its enemy is dead or has been buried by a cave-in.
fn after_hunt(id: ThingId, goal: &Goal, level: &Level, sim: &mut SimContext) -> Option<GoalState> {
    let Some(enemy) = level.enemies.iter().find(|enemy| enemy.thing.id == id) else { return Some(GoalState::Lost) };
    (!enemy.is_alive()).then(|| match goal {
        Goal::Seal { name, art, .. } => {
            GoalState::Waiting(placement::spawn_target(name, art, enemy.thing.position, sim))
        }
        _ => GoalState::Done,
    })
}

fn team_kills(hero: &Hero, heroes: &[Hero], enemy: &str) -> u16 {
    let key = (CodexSubject::Enemy, enemy.to_owned());
    let kills = team::teammates(heroes, hero).chain([hero]).filter_map(|member| member.record.encounters.get(&key));
    kills.sum::<u32>().try_into().unwrap_or(u16::MAX)
}

/// Tells a hero that one of its goals is about to change to `state`.
fn announce(hero: &Hero, number: usize, state: &GoalState, effects: &mut Effects) {
    let def = &hero.goals[number].def;
    let (text, kind) = match (state, &def.goal) {
        (GoalState::Carrying, Goal::Seal { name, .. }) => (format!("{name}! Now get it out."), NoticeKind::Seal),
        (GoalState::Carrying, Goal::Fetch { name, .. }) => (format!("{name}. Now get it out."), NoticeKind::Quest),
        (GoalState::Escorting(_), Goal::Escort { name, .. }) => {
            (format!("{name} follows you, but will not pass a foe."), NoticeKind::Quest)
        }
        (GoalState::Done, _) => (format!("Done: {}.", def.task), NoticeKind::Quest),
        (GoalState::Counting(kills), _) if def.done + kills >= def.count => {
            (format!("Done: {}.", def.task), NoticeKind::Quest)
        }
        (GoalState::Lost, _) => (format!("Left for another run: {}.", def.task), NoticeKind::Info),
        _ => return,
    };
    hero.notify(text, kind, Some(Rarity::Legendary), effects);
}
