//! Updates each hero for one tick: movement and combat, then recording the enemies it sees, then interactions.

use std::collections::btree_map::Entry;

use protocol::{Controls, NoticeKind, Point, Pose, Rarity};

use super::input::SeatControls;
use super::interact::{DownedTeammate, InteractContext};
use crate::content::{Stat, TICK_RATE};
use crate::core::entities::sync_with_movement;
use crate::mode::{Effects, MAX_REWIND_TICKS};
use crate::modes::dungeon::combat::context::{CombatContext, DamageEvent};
use crate::modes::dungeon::combat::hero_attack;
use crate::modes::dungeon::combat::lag_compensation::{self, LaggedControls};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::ai::AGGRO_RANGE;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::World;
use crate::progression::codex::CodexSubject;

const CODEX_INTERVAL_TICKS: u32 = TICK_RATE / 2;

/// Updates every hero, and appends the damage dealt and taken to `hits`.
pub(crate) fn update(
    world: &mut World,
    objective: &mut dyn Objective,
    controls: &SeatControls,
    hits: &mut Vec<DamageEvent>,
    effects: &mut Effects,
) {
    let seats = world.heroes.len();
    for turn in 0..seats {
        // The first seat rotates each tick, so that no seat always wins a race for an item.
        let seat = (turn + world.sim.now as usize) % seats;
        update_hero(world, objective, seat, controls[seat], hits, effects);
    }
}

/// Moves the heroes once the match is decided. They cannot attack or interact.
pub(crate) fn move_only(world: &mut World, controls: &SeatControls) {
    for (hero, inputs) in world.heroes.iter_mut().zip(controls).filter(|(hero, _)| hero.is_up()) {
        for input in inputs.iter().flatten() {
            let terrain = &world.levels[usize::from(hero.depth)].terrain;
            let begun = hero.body.step(input.controls, &hero.loadout.move_config, terrain);
            sync_with_movement(&mut hero.thing, &hero.body, begun, world.sim.now);
        }
    }
}

/// Updates one hero. If no input has arrived, its simulation is delayed by up to [`MAX_REWIND_TICKS`] ticks, so that it
/// takes exactly the steps that the client predicted.
fn update_hero(
    World { rules, sim, levels, heroes, .. }: &mut World,
    objective: &mut dyn Objective,
    seat: usize,
    [mut input, mut second_input]: [Option<LaggedControls>; 2],
    hits: &mut Vec<DamageEvent>,
    effects: &mut Effects,
) {
    let (before, rest) = heroes.split_at_mut(seat);
    let Some((hero, after)) = rest.split_first_mut() else { return };
    let level = &mut levels[usize::from(hero.depth)];
    let now = sim.now;
    if !hero.is_up() {
        lag_compensation::advance_inactive_clock(hero, now);
        // Nobody is sent the attacks of a hero who has left, so they must not go on hurting.
        if !hero.is_present() {
            hero.attacks = Default::default();
        }
        if hero.attacks.is_idle() {
            return;
        }
    }
    let others = before.iter_mut().chain(after).filter(|other| other.depth == hero.depth && other.is_playing());
    let is_protected = |other: &&mut Hero| other.team == hero.team && !(rules.ruleset.friendly_fire && other.is_up());
    let (teammates, mut rivals): (Vec<_>, Vec<_>) = others.partition(is_protected);
    rivals.retain(|rival| rival.is_up() && !rules.is_truce(now));
    if !hero.is_up() {
        return CombatContext { hero, rivals, level, rules, sim, effects, hits }.update_active_attacks();
    }
    if hero.player.disconnected_since.is_some() {
        // A disconnected hero is simulated at the maximum lag. A player who reconnects sees the world some ticks late,
        // and their inputs can then still apply to the ticks that they saw.
        input = Some(LaggedControls { controls: afk_controls(hero, level, &rivals), lag: MAX_REWIND_TICKS });
        second_input = None;
    }

    let mut ctx = CombatContext { hero, rivals, level, rules, sim, effects, hits };
    lag_compensation::catch_up(&mut ctx, input);
    // The hero's clock never passes the server's, so second inputs cannot make a hero faster.
    if second_input.is_some() && ctx.hero.client_tick < now && ctx.hero.vitals.health > 0 {
        input = second_input;
        lag_compensation::catch_up(&mut ctx, input);
    }
    hero_attack::apply_area_passives(&mut ctx);
    if ctx.hero.vitals.health > 0 {
        ctx.use_queued_consumable();
        ctx.trigger_boons();
    }
    if now.is_multiple_of(CODEX_INTERVAL_TICKS) && !hero.player.is_bot {
        update_codex(hero, level, effects);
    }

    let controls = input.filter(|_| hero.body.stun_ticks == 0).map_or(Controls::NONE, |input| input.controls);
    hero.player.is_searching &= controls.direction().is_none();
    if hero.vitals.health > 0 {
        let downed = teammates.iter().filter(|mate| mate.is_downed());
        let downed: Vec<_> = downed.map(|mate| DownedTeammate { seat: mate.seat, thing: mate.thing }).collect();
        let took_stairs = InteractContext { hero, level, rules, sim, effects }.update(controls, &downed, objective);
        if took_stairs {
            let arrival = levels[usize::from(hero.depth) + 1].spawn_position(hero.team, hero.seat);
            hero.descend(arrival, now, effects);
            if rules.has_extras {
                hero.offer_boon();
            }
        }
    }
}

/// Records the kinds of enemy in view for the player's codex (bestiary). Announces a boss when it is first seen.
fn update_codex(hero: &mut Hero, level: &Level, effects: &mut Effects) {
    let here = hero.body.position;
    for Enemy { kind, thing, .. } in level.enemies.iter().filter(|enemy| !enemy.is_hiding()) {
        if level.is_in_view(here, thing.position, AGGRO_RANGE)
            && let Entry::Vacant(entry) = hero.record.encounters.entry((CodexSubject::Enemy, kind.id.clone()))
        {
            entry.insert(0);
            if kind.is_boss() && thing.pose != Pose::Die {
                hero.notify(format!("{} wakes.", kind.name), NoticeKind::BossRoar, Some(Rarity::Epic), effects);
            }
        }
    }
}

/// Returns the controls for a disconnected (AFK) player's hero: turn to and attack anything in reach, and drink a
/// potion below one third of maximum health.
fn afk_controls(hero: &mut Hero, level: &Level, rivals: &[&mut Hero]) -> Controls {
    let here = hero.body.position;
    let reach = i32::from(hero.loadout.move_config.attack_reach);
    let enemies = level.enemies.iter().filter(|enemy| enemy.is_alive() && enemy.is_exposed());
    let enemies = enemies.map(|enemy| (enemy.thing.position, enemy.kind.radius.0));
    let mut threats = enemies.chain(rivals.iter().map(|rival| (rival.body.position, 0)));
    let mut controls = Controls::NONE;
    let is_in_reach = |&(threat, radius): &(Point, i32)| level.is_in_view(here, threat, reach + radius);
    if let Some((threat, _)) = threats.find(is_in_reach) {
        hero.body.facing = here.angle_to(threat).snapped();
        controls = Controls::ATTACK | Controls::ABILITY;
    }
    if hero.vitals.health * 3 < hero.stats[Stat::Hp] && hero.inventory.potions > 0 {
        controls |= Controls::POTION;
    }
    controls
}
