//! Hero attacks: the hitboxes of moves, projectiles in flight, and the extra attacks that stats grant.

use protocol::{Angle, Archetype, Move, PIXEL, Point, Role, Shape, Thing, ThingId, auto_aim};

use super::damage::{Attack, CombatContext};
use crate::content::{Delivery, StatusKind, Strike, TICK_RATE, fan_angles};
use crate::progression::stats::Stat;

/// The projectile of the Wave stat.
const WAVE_HITBOX: Shape = Shape::Lane { length: 80 * PIXEL, radius: 6 * PIXEL };
const WAVE_SPEED: i32 = 7 * PIXEL;
/// The fire that the Wake stat leaves along a dodge.
const FIRE_TRAIL_HITBOX: Shape = Shape::Circle { radius: 14 * PIXEL };
/// The blast that the Quaff stat adds to a potion.
const POTION_BLAST_HITBOX: Shape = Shape::Circle { radius: 36 * PIXEL };
/// The radius of the Aura stat's frost, in sub-pixels.
const AURA_RADIUS: i32 = 28 * PIXEL;
/// How far a projectile can pass through a wall's corner, so that it hits whatever the hero can see.
const WALL_TOLERANCE: i32 = 4 * PIXEL;

/// A projectile fired by a hero.
#[derive(Debug, Hash)]
pub(crate) struct Projectile {
    pub thing: Thing,
    attack: Attack,
    speed: i32,
    radius: i32,
    /// The distance still to fly, in sub-pixels.
    range_left: i32,
    pierces: bool,
    /// The radius and the art of the projectile's splash damage.
    splash: Option<(i32, String)>,
    /// The targets already hit by this projectile or by another of the same volley.
    already_hit: Vec<ThingId>,
}

impl Projectile {
    fn new(ctx: &mut CombatContext, art: &str, lane: Shape, angle: Angle, speed: i32, attack: Attack) -> Self {
        let (range_left, radius) = if let Shape::Lane { length, radius } = lane { (length, radius) } else { (0, 0) };
        let thing =
            Thing { angle, ..ctx.sim.spawn_transient(Archetype::new(art, Role::Projectile), ctx.hero.body.position) };
        Self { thing, attack, speed, radius, range_left, pierces: true, splash: None, already_hit: Vec::new() }
    }
}

/// Resolves the hero's moves and projectiles for its current client tick. `begun` is the move that began on that tick.
pub(crate) fn resolve_attacks(ctx: &mut CombatContext, begun: Option<Move>) {
    if begun.is_some() {
        ctx.hero.already_hit.clear();
    }
    let (class, current) = (ctx.hero.class.clone(), ctx.hero.body.current_move());
    if let Some(which) = current
        && let Some(strike) = &class.action(which).strike
        && (begun.is_some() || matches!(strike.lands, Delivery::Along))
    {
        execute_strike(ctx, which, strike);
    }
    add_passive_attacks(ctx, begun, current);
    update_projectiles(ctx);
}

fn execute_strike(ctx: &mut CombatContext, which: Move, strike: &Strike) {
    let (here, stats, attack) =
        (ctx.hero.body.position, ctx.hero.stats, Attack::from_strike(strike, which != Move::Attack));
    let (shape, angle) = (strike.shape.with_reach_bonus(stats[Stat::Reach]), aim_angle(ctx, which));
    match &strike.lands {
        Delivery::Here | Delivery::Along => apply_hitbox(ctx, attack, shape, here, angle),
        Delivery::Afar { range, effect } => {
            let candidates = aim_targets(ctx).filter(|&target_position| {
                here.angle_to(target_position) == angle && here.within(target_position, range.0 * 5 / 4)
            });
            let ahead = (1..=8).map(|step| here + angle.vector(range.0 * step / 12));
            let ahead = ahead.take_while(|spot| !ctx.level.terrain.kind(spot.tile()).wall).last();
            let spot =
                candidates.min_by_key(|&target_position| here.distance(target_position)).or(ahead).unwrap_or(here);
            ctx.level.hazards.spawn_effect(effect, "", spot, ctx.sim);
            apply_hitbox(ctx, attack, shape, spot, angle);
        }
        Delivery::Shot(volley) => {
            let splash = volley.splash.as_ref().map(|splash| (splash.radius.0, splash.effect.clone()));
            for angle in fan_angles(angle, (i32::from(volley.count) + stats[Stat::Shots]).clamp(1, 16), volley.degrees)
            {
                let projectile = Projectile::new(ctx, &volley.missile, shape, angle, volley.speed.0.into(), attack);
                ctx.hero.projectiles.push(Projectile { pierces: volley.pierces, splash: splash.clone(), ..projectile });
            }
        }
    }
}

fn add_passive_attacks(ctx: &mut CombatContext, begun: Option<Move>, current: Option<Move>) {
    let (here, stats, now) = (ctx.hero.body.position, ctx.hero.stats, ctx.sim.now);
    let attack = |stat| Attack { power: stats[stat], ..Attack::default() };
    if begun == Some(Move::Attack) && stats[Stat::Wave] > 0 {
        let angle = aim_angle(ctx, Move::Attack);
        let wave = Projectile::new(ctx, "missile.wave", WAVE_HITBOX, angle, WAVE_SPEED, attack(Stat::Wave));
        ctx.hero.projectiles.push(wave);
    }
    if current == Some(Move::Dodge) && stats[Stat::Wake] > 0 {
        if now.is_multiple_of(3) {
            ctx.level.hazards.spawn_effect("fx.scorch", "", here, ctx.sim);
        }
        apply_hitbox(
            ctx,
            Attack { inflicts: Some(StatusKind::Burn), ..attack(Stat::Wake) },
            FIRE_TRAIL_HITBOX,
            here,
            Angle::EAST,
        );
    }
}

/// Applies the area damage that needs no move: the potion blast and the frost aura. Runs once per server tick.
pub(crate) fn apply_area_passives(ctx: &mut CombatContext) {
    let (here, stats, now) = (ctx.hero.body.position, ctx.hero.stats, ctx.sim.now);
    if std::mem::take(&mut ctx.hero.passives.is_potion_blast_due) && stats[Stat::Quaff] > 0 {
        ctx.level.hazards.spawn_effect("fx.bash", "zap", here, ctx.sim);
        let power = stats[Stat::Quaff];
        let blast =
            Attack { power, knockback: 24 * PIXEL, stun_ticks: 2 * TICK_RATE, inflicts: None, is_special: true };
        ctx.targets_in_hitbox(POTION_BLAST_HITBOX, here, Angle::EAST, &[])
            .into_iter()
            .for_each(|target| ctx.apply_hit(blast, target, here));
    }
    if now.is_multiple_of(TICK_RATE) && stats[Stat::Aura] > 0 {
        let near = ctx.enemies_near(here, AURA_RADIUS);
        if !near.is_empty() {
            ctx.level.hazards.spawn_effect("fx.frost", "", here, ctx.sim);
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
    let near = ctx.targets().filter(move |it| it.is_aim_target && here.within(it.position, protocol::SIGHT_RANGE));
    near.map(|target| target.position)
        .filter(move |target_position| ctx.level.terrain.in_sight(here.tile(), target_position.tile()))
}

fn aim_angle(ctx: &CombatContext, which: Move) -> Angle {
    auto_aim(&ctx.hero.body, ctx.hero.loadout.actions[which as usize].reach.into(), aim_targets(ctx))
}

/// Hits every target in a hitbox, at most once per move.
fn apply_hitbox(ctx: &mut CombatContext, attack: Attack, shape: Shape, origin: Point, angle: Angle) {
    for target in ctx.targets_in_hitbox(shape, origin, angle, &ctx.hero.already_hit) {
        ctx.hero.already_hit.push(target.id);
        ctx.apply_hit(attack, target, origin);
    }
}

/// Advances the hero's projectiles by one tick, and resolves their hits.
pub(crate) fn update_projectiles(ctx: &mut CombatContext) {
    let mut projectiles = std::mem::take(&mut ctx.hero.projectiles);
    for index in 0..projectiles.len() {
        let projectile = &mut projectiles[index];
        let (from, angle, step) =
            (projectile.thing.position, projectile.thing.angle, projectile.speed.min(projectile.range_left));
        let to = from + angle.vector(step);
        let mut targets = ctx.targets_in_hitbox(
            Shape::Lane { length: step, radius: projectile.radius },
            from,
            angle,
            &projectile.already_hit,
        );
        targets.sort_by_key(|target| from.distance(target.position));
        let stop = targets.first().map(|first| first.position).filter(|_| !projectile.pierces);
        let hits_wall = [to, to + angle.vector(WALL_TOLERANCE)].iter().all(|at| ctx.level.terrain.kind(at.tile()).wall);
        projectile.range_left = if stop.is_some() || hits_wall { 0 } else { projectile.range_left - step };
        projectile.thing.position = stop.unwrap_or(if hits_wall { from } else { to });
        targets.truncate(if projectile.pierces { targets.len() } else { 1 });
        if let Some((radius, art)) = projectile.splash.as_ref().filter(|_| projectile.range_left == 0) {
            ctx.level.hazards.spawn_effect(art, "", projectile.thing.position, ctx.sim);
            targets = ctx.targets_in_hitbox(
                Shape::Circle { radius: *radius },
                projectile.thing.position,
                angle,
                &projectile.already_hit,
            );
        }
        let (attack, kind, source) = (
            projectile.attack,
            (projectile.thing.archetype, projectile.thing.pose_tick),
            from - angle.vector(8 * PIXEL),
        );
        for target in targets {
            let fan = projectiles.iter_mut().filter(|other| (other.thing.archetype, other.thing.pose_tick) == kind);
            fan.for_each(|other| other.already_hit.push(target.id));
            ctx.apply_hit(attack, target, source);
        }
    }
    projectiles.retain(|projectile| projectile.range_left > 0);
    ctx.hero.projectiles = projectiles;
}
