//! What a hero's moves do, and the extra attacks that stats grant.

use protocol::{Angle, Move, PIXEL, SIGHT_RANGE, Shape, auto_aim};

use super::attack::{AttackSource, HeroAttack};
use super::context::CombatContext;
use super::projectile::{Projectile, Volley};
use crate::content::{Delivery, Stat, StatusKind, TICK_RATE, Trigger};
use crate::modes::dungeon::level::visual_effects::Fx;

/// The path of the piercing projectile that the Wave stat adds to each basic attack.
const WAVE_HITBOX: Shape = Shape::Lane { length: 80 * PIXEL, radius: 6 * PIXEL };
const WAVE_SPEED: i32 = 7 * PIXEL;
/// The fire that the Wake stat leaves along a dodge.
const FIRE_TRAIL_HITBOX: Shape = Shape::Circle { radius: 14 * PIXEL };
/// The blast that the Quaff stat adds to a potion.
const POTION_BLAST_HITBOX: Shape = Shape::Circle { radius: 36 * PIXEL };
/// The radius of the Aura stat's frost, in world units.
const AURA_RADIUS: i32 = 28 * PIXEL;

/// Resolves the hero's moves, projectiles and area effects for its current client tick. `started_move` is the move that
/// began on that tick.
pub(super) fn resolve_attacks(ctx: &mut CombatContext, started_move: Option<Move>) {
    let current = ctx.hero.body.current_move();
    if let Some(which) = started_move {
        begin_move(ctx, which);
    }
    if let Some(which) = current {
        strike(ctx, which, started_move.is_some());
    }
    add_passive_attacks(ctx, started_move, current);
    ctx.update_active_attacks();
}

/// Casts the spell of a move that has just begun, and tells the hero's boons of the move.
fn begin_move(ctx: &mut CombatContext, which: Move) {
    ctx.hero.attacks.already_hit.clear();
    let triggers: &[Trigger] = match which {
        Move::Skill => &[Trigger::Skill],
        Move::Dodge => &[Trigger::Dodge],
        Move::Ability => &[Trigger::Ability],
        Move::Attack => &[Trigger::Attack],
        Move::Finisher => &[Trigger::Attack, Trigger::Finisher],
    };
    for &trigger in triggers {
        ctx.hero.build.boons.notify(trigger);
    }
    if let Some(spell) = &ctx.hero.moveset.action(which).clone().spell {
        ctx.cast(spell, source_of(which), None);
    }
}

/// Launches a move's strike: when the move begins, or on each of its ticks if it lands along the hero's path.
fn strike(ctx: &mut CombatContext, which: Move, has_just_begun: bool) {
    let action = ctx.hero.moveset.action(which).clone();
    let Some(strike) = action.strike.as_ref().filter(|it| has_just_begun || matches!(it.delivery, Delivery::AlongPath))
    else {
        return;
    };
    let mut attack = HeroAttack::from_strike(strike, source_of(which));
    if which.is_weapon_attack() {
        attack.atk_percent = attack.atk_percent * ctx.hero.moveset.weapon_percent / 100;
    }
    ctx.launch(strike, attack, ctx.hero.body.position, aim_angle(ctx, which));
}

fn source_of(which: Move) -> AttackSource {
    if which.is_weapon_attack() { AttackSource::Weapon } else { AttackSource::Special }
}

fn add_passive_attacks(ctx: &mut CombatContext, started_move: Option<Move>, current_move: Option<Move>) {
    let here = ctx.hero.body.position;
    let stats = ctx.hero.stats;
    let now = ctx.sim.now;
    let attack = |stat| HeroAttack { atk_percent: stats[stat], ..HeroAttack::default() };
    if started_move.is_some_and(Move::is_weapon_attack) && stats[Stat::Wave] > 0 {
        let angle = aim_angle(ctx, Move::Attack);
        let wave = Volley {
            art: "missile.wave",
            attack: attack(Stat::Wave),
            lane: WAVE_HITBOX,
            speed: WAVE_SPEED,
            pierces: true,
            splash: None,
            seeks: false,
            returns: false,
            number: ctx.next_volley_number(),
        };
        ctx.hero.attacks.projectiles.push(Projectile::new(wave, here, angle, ctx.sim));
    }
    if current_move == Some(Move::Dodge) && stats[Stat::Wake] > 0 {
        if now.is_multiple_of(3) {
            ctx.level.visuals.spawn_effect(Fx::silent("fx.scorch"), here, ctx.sim);
        }
        let fire = HeroAttack { inflicts: Some(StatusKind::Burn), ..attack(Stat::Wake) };
        ctx.hit_once_per_move(fire, FIRE_TRAIL_HITBOX, here, Angle::EAST);
    }
}

/// Applies the area damage of the Quaff stat (a blast after a potion) and the Aura stat (frost, once per second). Call
/// it once per server tick.
pub(crate) fn apply_area_passives(ctx: &mut CombatContext) {
    let here = ctx.hero.body.position;
    let stats = ctx.hero.stats;
    let now = ctx.sim.now;
    let has_drunk = std::mem::take(&mut ctx.hero.passives.is_potion_blast_due);
    if has_drunk && stats[Stat::Quaff] > 0 {
        ctx.level.visuals.spawn_effect(Fx::new("fx.bash", "zap"), here, ctx.sim);
        let power = stats[Stat::Quaff];
        let blast = HeroAttack {
            atk_percent: power,
            knockback: 24 * PIXEL,
            stun_ticks: 2 * TICK_RATE,
            inflicts: None,
            source: AttackSource::Special,
        };
        ctx.hit_all(blast, POTION_BLAST_HITBOX, here, Angle::EAST);
    }
    if now.is_multiple_of(TICK_RATE) && stats[Stat::Aura] > 0 {
        let near = ctx.enemies_near(here, AURA_RADIUS);
        if !near.is_empty() {
            ctx.level.visuals.spawn_effect(Fx::silent("fx.frost"), here, ctx.sim);
        }
        for index in near {
            ctx.apply_enemy_status(index, StatusKind::Slow);
            ctx.damage_enemy(index, stats[Stat::Aura], false);
        }
    }
}

fn aim_angle(ctx: &CombatContext, which: Move) -> Angle {
    let body = &ctx.hero.body;
    auto_aim(body, ctx.hero.loadout.actions[which as usize].reach.into(), ctx.aim_targets(body.position, SIGHT_RANGE))
}
