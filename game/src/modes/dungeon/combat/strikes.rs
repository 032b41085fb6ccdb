//! Launches a hero's strikes, and advances the projectiles and area effects that are in play.

use protocol::{Angle, PIXEL, Point, Shape, TILE};

use super::attack::{AttackSource, HeroAttack};
use super::context::CombatContext;
use super::projectile::{Projectile, Volley};
use crate::content::{Delivery, Stat, Strike, fan_angles};
use crate::modes::dungeon::level::visual_effects::Fx;

/// The most projectiles that one volley can have.
const MAX_VOLLEY_SIZE: i32 = 16;
/// How far behind a projectile its knockback originates, in world units, so that it pushes in the direction of flight.
const KNOCKBACK_ORIGIN_OFFSET: i32 = 8 * PIXEL;
/// The distance within which a seeking projectile notices a target, in world units.
const SEEK_RANGE: i32 = 5 * TILE;
/// A trap springs when a target is within this percentage of its radius.
const TRAP_TRIGGER_PERCENT: i32 = 70;

impl CombatContext<'_> {
    /// Launches a strike from `origin` along `angle`, with the damage and side effects of `attack`.
    pub(super) fn launch(&mut self, strike: &Strike, attack: HeroAttack, origin: Point, angle: Angle) {
        let stats = self.hero.stats;
        let shape = strike.shape.with_reach_bonus(stats[Stat::Reach]);
        match &strike.delivery {
            Delivery::AtHero => self.hit_all(attack, shape, origin, angle),
            Delivery::AlongPath => self.hit_once_per_move(attack, shape, origin, angle),
            Delivery::AtTarget { range, effect } => {
                let spot = self.landing_spot(origin, angle, range.0);
                self.level.visuals.spawn_effect(Fx::silent(effect), spot, self.sim);
                self.hit_all(attack, shape, spot, angle);
            }
            Delivery::Shot(def) => {
                let is_weapon = attack.source == AttackSource::Weapon;
                let volley = Volley {
                    art: &def.art,
                    attack,
                    lane: shape,
                    speed: def.speed.0.into(),
                    pierces: def.pierces,
                    splash: def.splash.as_ref(),
                    seeks: def.seeks,
                    returns: def.returns || is_weapon && self.sim.combat_rng.percent(stats[Stat::Return]),
                    number: self.next_volley_number(),
                };
                let extra = if attack.source == AttackSource::Boon { 0 } else { stats[Stat::Shots] };
                for angle in fan_angles(angle, (i32::from(def.count) + extra).clamp(1, MAX_VOLLEY_SIZE), def.degrees) {
                    self.hero.attacks.projectiles.push(Projectile::new(volley, origin, angle, self.sim));
                }
            }
        }
    }

    pub(super) fn next_volley_number(&mut self) -> u32 {
        self.hero.attacks.volleys += 1;
        self.hero.attacks.volleys
    }

    /// Returns where something thrown from `origin` lands: on the nearest target along `angle`, or on the ground ahead.
    pub(super) fn landing_spot(&self, origin: Point, angle: Angle, range: i32) -> Point {
        let aimed_at = self.aim_targets(origin, range * 5 / 4).filter(|&target| origin.angle_to(target) == angle);
        let ahead = (1..=8).map(|step| origin + angle.vector(range * step / 12));
        let ahead = ahead.take_while(|spot| !self.level.terrain.kind(spot.tile()).wall).last();
        aimed_at.min_by_key(|&target| origin.distance(target)).or(ahead).unwrap_or(origin)
    }

    pub(super) fn hit_all(&mut self, attack: HeroAttack, shape: Shape, origin: Point, angle: Angle) {
        for target in self.targets_in_hitbox(shape, origin, angle, &[]) {
            self.apply_hit(attack, target, origin);
        }
    }

    /// Hits every target in a hitbox that the hero's current move has not hit yet.
    pub(super) fn hit_once_per_move(&mut self, attack: HeroAttack, shape: Shape, origin: Point, angle: Angle) {
        for target in self.targets_in_hitbox(shape, origin, angle, &self.hero.attacks.already_hit) {
            self.hero.attacks.already_hit.push(target.id);
            self.apply_hit(attack, target, origin);
        }
    }

    /// Advances the hero's projectiles and area effects by one tick, and resolves their hits.
    pub fn update_active_attacks(&mut self) {
        self.update_projectiles();
        self.update_areas();
    }

    fn update_projectiles(&mut self) {
        let mut projectiles = std::mem::take(&mut self.hero.attacks.projectiles);
        for index in 0..projectiles.len() {
            let projectile = &mut projectiles[index];
            let from = projectile.thing.position;
            if projectile.seeks
                && let Some(target) = self.aim_targets(from, SEEK_RANGE).min_by_key(|&target| from.distance(target))
            {
                projectile.steer_towards(target);
            }
            let angle = projectile.thing.angle;
            let mut targets = self.targets_in_hitbox(projectile.next_sweep(), from, angle, &projectile.already_hit);
            targets.sort_by_key(|target| from.distance(target.position));
            projectile.fly(targets.first().map(|first| first.position), &self.level.terrain);
            if !projectile.pierces {
                targets.truncate(1);
            }
            if let Some(splash) = &projectile.splash
                && projectile.has_stopped()
            {
                let at = projectile.thing.position;
                self.level.visuals.spawn_effect(Fx::silent(&splash.art), at, self.sim);
                let blast = Shape::Circle { radius: splash.radius };
                targets = self.targets_in_hitbox(blast, at, angle, &projectile.already_hit);
            }
            let Projectile { attack, volley, .. } = *projectile;
            for target in targets {
                for sibling in projectiles.iter_mut().filter(|other| other.volley == volley) {
                    sibling.already_hit.push(target.id);
                }
                self.apply_hit(attack, target, from - angle.vector(KNOCKBACK_ORIGIN_OFFSET));
            }
            projectiles[index].update_return(self.hero.body.position);
        }
        projectiles.retain(|projectile| !projectile.has_stopped());
        self.hero.attacks.projectiles = projectiles;
    }

    fn update_areas(&mut self) {
        let mut areas = std::mem::take(&mut self.hero.attacks.areas);
        for area in &mut areas {
            if area.def.follows {
                area.thing.position = self.hero.body.position;
            }
            let centre = area.thing.position;
            let radius = area.def.radius.0;
            if area.advance(|| self.aim_targets(centre, radius * TRAP_TRIGGER_PERCENT / 100).next().is_some()) {
                self.level.visuals.spawn_if_any(&area.def.effect, &area.def.sound, centre, self.sim);
                self.hit_all(area.attack, Shape::Circle { radius }, centre, Angle::EAST);
            }
        }
        areas.retain(|area| !area.has_ended());
        self.hero.attacks.areas = areas;
    }
}
