//! Hero attacks: the hitboxes of moves, the hits of projectiles, and the extra attacks that stats grant.

use protocol::{Angle, Move, PIXEL, Point, SIGHT_RANGE, Shape, auto_aim};

use super::attack::HeroAttack;
use super::context::CombatContext;
use super::projectile::{Projectile, Volley};
use crate::content::{Delivery, Stat, StatusKind, Strike, TICK_RATE, fan_angles};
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
/// The most projectiles that one volley can have.
const MAX_VOLLEY_SIZE: i32 = 16;
/// How far behind a projectile its knockback originates, in world units, so that it pushes in the direction of flight.
const KNOCKBACK_ORIGIN_OFFSET: i32 = 8 * PIXEL;

/// Resolves the hero's moves and projectiles for its current client tick. `started_move` is the move that began on that tick.
pub(super) fn resolve_attacks(ctx: &mut CombatContext, started_move: Option<Move>) {
    if started_move.is_some() {
        ctx.hero.attacks.already_hit.clear();
    }
    let class = ctx.hero.build.class.clone();
    let current = ctx.hero.body.current_move();
    if let Some(which) = current
        && let Some(strike) = &class.action(which).strike
        && (started_move.is_some() || matches!(strike.delivery, Delivery::AlongPath))
    {
        execute_strike(ctx, which, strike);
    }
    add_passive_attacks(ctx, started_move, current);
    update_projectiles(ctx);
}

fn execute_strike(ctx: &mut CombatContext, which: Move, strike: &Strike) {
    let here = ctx.hero.body.position;
    let stats = ctx.hero.stats;
    let attack = HeroAttack::from_strike(strike, which != Move::Attack);
    let shape = strike.shape.with_reach_bonus(stats[Stat::Reach]);
    let angle = aim_angle(ctx, which);
    match &strike.delivery {
        Delivery::AtHero | Delivery::AlongPath => apply_hitbox(ctx, attack, shape, here, angle),
        Delivery::AtTarget { range, effect } => {
            let candidates = aim_targets(ctx).filter(|&target_position| {
                here.angle_to(target_position) == angle && here.within(target_position, range.0 * 5 / 4)
            });
            let ahead = (1..=8).map(|step| here + angle.vector(range.0 * step / 12));
            let ahead = ahead.take_while(|spot| !ctx.level.terrain.kind(spot.tile()).wall).last();
            let spot =
                candidates.min_by_key(|&target_position| here.distance(target_position)).or(ahead).unwrap_or(here);
            ctx.level.visuals.spawn_effect(Fx::silent(effect), spot, ctx.sim);
            apply_hitbox(ctx, attack, shape, spot, angle);
        }
        Delivery::Shot(def) => {
            let volley = Volley {
                art: &def.art,
                attack,
                lane: shape,
                speed: def.speed.0.into(),
                pierces: def.pierces,
                splash: def.splash.as_ref(),
                is_passive: false,
            };
            let count = (i32::from(def.count) + stats[Stat::Shots]).clamp(1, MAX_VOLLEY_SIZE);
            for angle in fan_angles(angle, count, def.degrees) {
                ctx.hero.attacks.projectiles.push(Projectile::new(volley, here, angle, ctx.sim));
            }
        }
    }
}

fn add_passive_attacks(ctx: &mut CombatContext, started_move: Option<Move>, current_move: Option<Move>) {
    let here = ctx.hero.body.position;
    let stats = ctx.hero.stats;
    let now = ctx.sim.now;
    let attack = |stat| HeroAttack { atk_percent: stats[stat], ..HeroAttack::default() };
    if started_move == Some(Move::Attack) && stats[Stat::Wave] > 0 {
        let angle = aim_angle(ctx, Move::Attack);
        let wave = Volley {
            art: "missile.wave",
            attack: attack(Stat::Wave),
            lane: WAVE_HITBOX,
            speed: WAVE_SPEED,
            pierces: true,
            splash: None,
            is_passive: true,
        };
        ctx.hero.attacks.projectiles.push(Projectile::new(wave, here, angle, ctx.sim));
    }
    if current_move == Some(Move::Dodge) && stats[Stat::Wake] > 0 {
        if now.is_multiple_of(3) {
            ctx.level.visuals.spawn_effect(Fx::silent("fx.scorch"), here, ctx.sim);
        }
        apply_hitbox(
            ctx,
            HeroAttack { inflicts: Some(StatusKind::Burn), ..attack(Stat::Wake) },
            FIRE_TRAIL_HITBOX,
            here,
            Angle::EAST,
        );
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
            is_special: true,
        };
        for target in ctx.targets_in_hitbox(POTION_BLAST_HITBOX, here, Angle::EAST, &[]) {
            ctx.apply_hit(blast, target, here);
        }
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

/// Returns the positions of the visible targets that auto-aim can choose from.
fn aim_targets(ctx: &CombatContext) -> impl Iterator<Item = Point> {
    let here = ctx.hero.body.position;
    let near = ctx.targets().filter(move |it| it.is_aim_target && here.within(it.position, SIGHT_RANGE));
    near.map(|target| target.position)
        .filter(move |target_position| ctx.level.terrain.in_sight(here.tile(), target_position.tile()))
}

fn aim_angle(ctx: &CombatContext, which: Move) -> Angle {
    auto_aim(&ctx.hero.body, ctx.hero.loadout.actions[which as usize].reach.into(), aim_targets(ctx))
}

/// Hits every target in a hitbox, at most once per move.
fn apply_hitbox(ctx: &mut CombatContext, attack: HeroAttack, shape: Shape, origin: Point, angle: Angle) {
    for target in ctx.targets_in_hitbox(shape, origin, angle, &ctx.hero.attacks.already_hit) {
        ctx.hero.attacks.already_hit.push(target.id);
        ctx.apply_hit(attack, target, origin);
    }
}

/// Advances the hero's projectiles by one tick, and resolves their hits.
pub(crate) fn update_projectiles(ctx: &mut CombatContext) {
    let mut projectiles = std::mem::take(&mut ctx.hero.attacks.projectiles);
    for index in 0..projectiles.len() {
        let projectile = &mut projectiles[index];
        let from = projectile.thing.position;
        let angle = projectile.thing.angle;
        let mut targets = ctx.targets_in_hitbox(projectile.next_sweep(), from, angle, &projectile.already_hit);
        targets.sort_by_key(|target| from.distance(target.position));
        projectile.fly(targets.first().map(|first| first.position), &ctx.level.terrain);
        if !projectile.pierces {
            targets.truncate(1);
        }
        if let Some(splash) = &projectile.splash
            && projectile.has_stopped()
        {
            let at = projectile.thing.position;
            ctx.level.visuals.spawn_effect(Fx::silent(&splash.art), at, ctx.sim);
            targets =
                ctx.targets_in_hitbox(Shape::Circle { radius: splash.radius }, at, angle, &projectile.already_hit);
        }
        let Projectile { attack, volley, .. } = *projectile;
        for target in targets {
            for sibling in projectiles.iter_mut().filter(|other| other.volley == volley) {
                sibling.already_hit.push(target.id);
            }
            ctx.apply_hit(attack, target, from - angle.vector(KNOCKBACK_ORIGIN_OFFSET));
        }
    }
    projectiles.retain(|projectile| !projectile.has_stopped());
    ctx.hero.attacks.projectiles = projectiles;
}
