//! Hero attacks: the hitboxes of moves, projectiles in flight, and the extra attacks that stats grant.

use protocol::{Angle, Figure, Move, PIXEL, Point, Role, Shape, Thing, ThingId, aim};

use super::fight::{Blow, Fight};
use crate::content::{Ailment, Delivery, Strike, TICK_RATE, fan};
use crate::stats::Stat;

/// The projectile of the Wave stat.
const WAVE: Shape = Shape::Lane { length: 80 * PIXEL, radius: 6 * PIXEL };
const WAVE_SPEED: i32 = 7 * PIXEL;
/// The fire that the Wake stat leaves along a dodge.
const WAKE: Shape = Shape::Circle { radius: 14 * PIXEL };
/// The blast that the Quaff stat adds to a potion.
const QUAFF: Shape = Shape::Circle { radius: 36 * PIXEL };
/// The radius of the Aura stat's frost, in sub-pixels.
const AURA: i32 = 28 * PIXEL;
/// How far a projectile can pass through a wall's corner, so that it hits whatever the hero can see.
const GRAZE: i32 = 4 * PIXEL;

/// A projectile fired by a hero.
#[derive(Debug, Hash)]
pub(super) struct Shot {
    pub thing: Thing,
    blow: Blow,
    speed: i32,
    radius: i32,
    /// The distance still to fly, in sub-pixels.
    left: i32,
    pierces: bool,
    /// The radius and the art of the projectile's splash damage.
    splash: Option<(i32, String)>,
    /// The targets already hit by this projectile or by another of the same volley.
    struck: Vec<ThingId>,
}

impl Shot {
    fn new(fight: &mut Fight, art: &str, lane: Shape, angle: Angle, speed: i32, blow: Blow) -> Self {
        let (left, radius) = if let Shape::Lane { length, radius } = lane { (length, radius) } else { (0, 0) };
        let thing = Thing { angle, ..fight.stage.passing(Figure::new(art, Role::Missile), fight.hero.body.position) };
        Self { thing, blow, speed, radius, left, pierces: true, splash: None, struck: Vec::new() }
    }
}

/// Resolves the hero's moves and projectiles for its current client tick. `begun` is the move that began on that tick.
pub(super) fn attack(fight: &mut Fight, begun: Option<Move>) {
    if begun.is_some() {
        fight.hero.struck.clear();
    }
    let (class, current) = (fight.hero.class.clone(), fight.hero.body.current());
    if let Some(which) = current
        && let Some(strike) = &class.action(which).strike
        && (begun.is_some() || matches!(strike.lands, Delivery::Along))
    {
        deliver(fight, which, strike);
    }
    add_from_gear(fight, begun, current);
    fly(fight);
}

fn deliver(fight: &mut Fight, which: Move, strike: &Strike) {
    let (here, stats, blow) = (fight.hero.body.position, fight.hero.stats, Blow::of(strike, which != Move::Attack));
    let (shape, angle) = (strike.shape.enlarged(stats[Stat::Reach]), aimed(fight, which));
    match &strike.lands {
        Delivery::Here | Delivery::Along => sweep(fight, blow, shape, here, angle),
        Delivery::Afar { range, effect } => {
            let foes = marks(fight).filter(|&foe| here.angle_to(foe) == angle && here.within(foe, range.0 * 5 / 4));
            let ahead = (1..=8).map(|step| here + angle.times(range.0 * step / 12));
            let ahead = ahead.take_while(|spot| !fight.level.terrain.kind(spot.tile()).wall).last();
            let spot = foes.min_by_key(|&foe| here.distance(foe)).or(ahead).unwrap_or(here);
            fight.level.dangers.show(effect, "", spot, fight.stage);
            sweep(fight, blow, shape, spot, angle);
        }
        Delivery::Shot(volley) => {
            let splash = volley.splash.as_ref().map(|splash| (splash.radius.0, splash.effect.clone()));
            for angle in fan(angle, (i32::from(volley.count) + stats[Stat::Shots]).clamp(1, 16), volley.degrees) {
                let shot = Shot::new(fight, &volley.missile, shape, angle, volley.speed.0.into(), blow);
                fight.hero.shots.push(Shot { pierces: volley.pierces, splash: splash.clone(), ..shot });
            }
        }
    }
}

fn add_from_gear(fight: &mut Fight, begun: Option<Move>, current: Option<Move>) {
    let (here, stats, now) = (fight.hero.body.position, fight.hero.stats, fight.stage.now);
    let blow = |stat| Blow { power: stats[stat], ..Blow::default() };
    if begun == Some(Move::Attack) && stats[Stat::Wave] > 0 {
        let angle = aimed(fight, Move::Attack);
        let wave = Shot::new(fight, "missile.wave", WAVE, angle, WAVE_SPEED, blow(Stat::Wave));
        fight.hero.shots.push(wave);
    }
    if current == Some(Move::Dodge) && stats[Stat::Wake] > 0 {
        if now.is_multiple_of(3) {
            fight.level.dangers.show("fx.scorch", "", here, fight.stage);
        }
        sweep(fight, Blow { inflicts: Some(Ailment::Burn), ..blow(Stat::Wake) }, WAKE, here, Angle::EAST);
    }
}

/// Applies the area damage that needs no move: the potion blast and the frost aura. Runs once per server tick.
pub(super) fn radiate(fight: &mut Fight) {
    let (here, stats, now) = (fight.hero.body.position, fight.hero.stats, fight.stage.now);
    if std::mem::take(&mut fight.hero.knacks.has_drunk) && stats[Stat::Quaff] > 0 {
        fight.level.dangers.show("fx.bash", "zap", here, fight.stage);
        let power = stats[Stat::Quaff];
        let blast = Blow { power, knockback: 24 * PIXEL, stun: 2 * TICK_RATE, inflicts: None, is_special: true };
        fight.covered(QUAFF, here, Angle::EAST, &[]).into_iter().for_each(|target| fight.land(blast, target, here));
    }
    if now.is_multiple_of(TICK_RATE) && stats[Stat::Aura] > 0 {
        let near = fight.enemies_near(here, AURA);
        if !near.is_empty() {
            fight.level.dangers.show("fx.frost", "", here, fight.stage);
        }
        for index in near {
            fight.afflict(index, Ailment::Slow);
            fight.wound(index, stats[Stat::Aura], false);
        }
    }
}

/// Returns the positions of the visible targets that auto-aim can choose from.
fn marks(fight: &Fight) -> impl Iterator<Item = Point> {
    let here = fight.hero.body.position;
    let near = fight.targets().filter(move |it| it.draws_aim && here.within(it.position, protocol::SIGHT_RANGE));
    near.map(|target| target.position).filter(move |foe| fight.level.terrain.in_sight(here.tile(), foe.tile()))
}

fn aimed(fight: &Fight, which: Move) -> Angle {
    aim(&fight.hero.body, fight.hero.loadout.actions[which as usize].reach.into(), marks(fight))
}

/// Hits every target in a hitbox, at most once per move.
fn sweep(fight: &mut Fight, blow: Blow, shape: Shape, origin: Point, angle: Angle) {
    for target in fight.covered(shape, origin, angle, &fight.hero.struck) {
        fight.hero.struck.push(target.id);
        fight.land(blow, target, origin);
    }
}

/// Advances the hero's projectiles by one tick, and resolves their hits.
pub(super) fn fly(fight: &mut Fight) {
    let mut shots = std::mem::take(&mut fight.hero.shots);
    for index in 0..shots.len() {
        let shot = &mut shots[index];
        let (from, angle, stride) = (shot.thing.position, shot.thing.angle, shot.speed.min(shot.left));
        let to = from + angle.times(stride);
        let mut met = fight.covered(Shape::Lane { length: stride, radius: shot.radius }, from, angle, &shot.struck);
        met.sort_by_key(|target| from.distance(target.position));
        let stop = met.first().map(|first| first.position).filter(|_| !shot.pierces);
        let is_walled = [to, to + angle.times(GRAZE)].iter().all(|at| fight.level.terrain.kind(at.tile()).wall);
        shot.left = if stop.is_some() || is_walled { 0 } else { shot.left - stride };
        shot.thing.position = stop.unwrap_or(if is_walled { from } else { to });
        met.truncate(if shot.pierces { met.len() } else { 1 });
        if let Some((radius, art)) = shot.splash.as_ref().filter(|_| shot.left == 0) {
            fight.level.dangers.show(art, "", shot.thing.position, fight.stage);
            met = fight.covered(Shape::Circle { radius: *radius }, shot.thing.position, angle, &shot.struck);
        }
        let (blow, kind, source) = (shot.blow, (shot.thing.figure, shot.thing.since), from - angle.times(8 * PIXEL));
        for target in met {
            let fan = shots.iter_mut().filter(|other| (other.thing.figure, other.thing.since) == kind);
            fan.for_each(|other| other.struck.push(target.id));
            fight.land(blow, target, source);
        }
    }
    shots.retain(|shot| shot.left > 0);
    fight.hero.shots = shots;
}
