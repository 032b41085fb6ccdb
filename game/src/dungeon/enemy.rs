//! An enemy's body: where it is and has been, its health, and what ails it.

use std::sync::Arc;

use protocol::{Angle, Figure, FigureId, Point, Pose, Rank, Role, TILE, Terrain, Thing, ThingId, slide};

use super::ailment::Ailments;
use super::history::History;
use super::rules::Stage;
use crate::cast::hold_pose;
use crate::content::{Ailment, Attack, Elite, Species, Stance, Strength, TICK_RATE};
use crate::mode::Seat;

const FLINCH_TICKS: u32 = 5;
/// How long remains lie on the floor.
const REMAINS_TICKS: u32 = 4 * TICK_RATE;
/// How far from its post a boss will walk.
const LAIR: i32 = 6 * TILE;
/// The percentage of its health that a boss regains in a second when it can see nobody, so that hiding does not kill it.
const UNSEEN_MENDING: u8 = 5;
/// How far to each side a shield covers, in the steps of an [`Angle`].
const SHIELD_SPREAD: u8 = 56;
const BOSS_MUSIC: &str = "boss";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Doing {
    /// In disguise, with the figure that it really has.
    Hiding(FigureId),
    Idling,
    /// `lost` counts the ticks since it last saw a hero.
    Hunting {
        lost: u32,
    },
    WindingUp {
        until: u32,
        angle: Angle,
        spots: Vec<Point>,
    },
    Charging {
        until: u32,
        angle: Angle,
        speed: i32,
    },
    Leaping {
        until: u32,
        to: Point,
    },
    Recovering {
        until: u32,
    },
    /// Sliding by `push` each tick for the first few, then dazed.
    Reeling {
        until: u32,
        push: Point,
    },
    Dead,
}

#[derive(Debug, Hash)]
pub(super) struct Enemy {
    pub species: Arc<Species>,
    pub elite: Option<Arc<Elite>>,
    /// Who summoned it. The summoned are worth nothing, or a summoner could be milked.
    pub master: Option<ThingId>,
    pub health: i32,
    pub most_health: i32,
    pub force: i32,
    pub defence: i32,
    pub thing: Thing,
    pub home: Point,
    pub doing: Doing,
    /// The tick from which it may attack again.
    pub ready: u32,
    /// How many of its later phases have begun, and which attack of this one it used last.
    pub phase: u8,
    pub turn: u8,
    pub ailments: Ailments,
    /// Who is credited with what its ailments do.
    pub tormentor: Option<Seat>,
    history: History<Point>,
}

impl Enemy {
    pub fn new(
        species: &Arc<Species>,
        elite: Option<&Arc<Elite>>,
        strength: Strength,
        at: Point,
        stage: &mut Stage,
    ) -> Self {
        let scale = |figure: u16, strength: u16, more: fn(&Elite) -> u16| {
            let percent = i64::from(strength) * i64::from(elite.map_or(100, |elite| more(elite)));
            ((i64::from(figure) * percent + 5000) / 10_000).clamp(1, 1_000_000) as i32
        };
        let (mut thing, mut doing) = (stage.lasting(figure(species, elite), at), Doing::Idling);
        if species.stance == Stance::Ambush {
            doing = Doing::Hiding(thing.figure);
            thing.figure = stage.cast.figure(Figure::new(&format!("{}.hidden", species.art), Role::Fixture));
        }
        let most_health = scale(species.stats.hp, strength.health, |elite| elite.health);
        Self {
            species: species.clone(),
            elite: elite.cloned(),
            master: None,
            health: most_health,
            most_health,
            force: scale(species.stats.atk, strength.attack, |elite| elite.attack),
            defence: i32::from(species.stats.def) + elite.map_or(0, |elite| elite.def.into()),
            thing,
            home: at,
            doing,
            ready: 0,
            phase: 0,
            turn: u8::MAX,
            ailments: Ailments::default(),
            tormentor: None,
            history: History::new(at),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.doing != Doing::Dead
    }

    pub fn is_hiding(&self) -> bool {
        matches!(self.doing, Doing::Hiding(_))
    }

    /// A boss's remains stay.
    pub fn has_crumbled(&self, now: u32) -> bool {
        !self.is_alive() && now > self.thing.since + REMAINS_TICKS && !self.species.is_boss()
    }

    pub fn position_at(&self, tick: u32, now: u32) -> Point {
        self.history.at(tick, now).unwrap_or(self.thing.position)
    }

    /// The attacks of the phase that it is in. `species` is its own, held apart so that it can act on them.
    pub fn attacks<'a>(&self, species: &'a Species) -> &'a [Attack] {
        self.phase.checked_sub(1).map_or(&species.attacks, |later| &species.phases[usize::from(later)].attacks)
    }

    /// How fast it walks and recovers, in percent.
    pub fn pace(&self) -> u32 {
        let phase = self.phase.checked_sub(1).map_or(100, |later| self.species.phases[usize::from(later)].pace);
        (u32::from(phase) * self.elite.as_ref().map_or(100, |elite| u32::from(elite.pace)) / 100).max(1)
    }

    /// Whether its shield is up against a blow that comes from this side.
    pub fn guards(&self, side: Angle) -> bool {
        self.species.stance == Stance::Shield
            && matches!(self.doing, Doing::Idling | Doing::Hunting { .. })
            && self.thing.angle.gap(side) <= SHIELD_SPREAD
    }

    pub fn shove(&mut self, by: Point, terrain: &Terrain) {
        if self.species.stance != Stance::Rooted {
            self.thing.position = slide(terrain, self.thing.position, by);
        }
    }

    pub fn walk(&mut self, angle: Angle, percent: u32, terrain: &Terrain, now: u32) {
        let percent = percent * self.pace() / if self.ailments.has(Ailment::Slow, now) { 200 } else { 100 };
        let step = angle.times((u32::from(self.species.speed.0) * percent / 100).min(TILE as u32 - 1) as i32);
        let here = self.thing.position;
        let strays = self.species.is_boss() && self.home.distance(here + step) > LAIR.max(self.home.distance(here));
        if !strays {
            self.shove(step, terrain);
        }
        self.thing.angle = angle.snapped();
        hold_pose(&mut self.thing, if strays { Pose::Idle } else { Pose::Walk }, now);
    }

    pub fn alert(&mut self) {
        if self.doing == Doing::Idling {
            self.doing = Doing::Hunting { lost: 0 };
        }
    }

    /// When every hero is out of range. Otherwise it would land, on their return, a blow whose mark had long gone.
    pub fn lose_interest(&mut self) {
        if !matches!(self.doing, Doing::Hiding(_) | Doing::Leaping { .. } | Doing::Dead) {
            self.doing = Doing::Idling;
        }
    }

    /// Drops its disguise, if it has one.
    pub fn reveal(&mut self) {
        if let Doing::Hiding(figure) = self.doing {
            (self.thing.figure, self.doing) = (figure, Doing::Hunting { lost: 0 });
        }
    }

    /// Knocks it `distance` along `angle`, and returns whether that broke off an attack. Only a stun can: a player
    /// who just holds the attack button must still get hit. Nothing moves a boss, or one that is in the air.
    pub fn stagger(&mut self, angle: Angle, distance: i32, stun: u32, now: u32) -> bool {
        let attacking = matches!(self.doing, Doing::WindingUp { .. } | Doing::Charging { .. });
        let is_open = self.species.stance == Stance::Shield && matches!(self.doing, Doing::Recovering { .. });
        let is_steady = self.species.is_boss() || matches!(self.doing, Doing::Leaping { .. } | Doing::Dead);
        if is_steady || stun == 0 && (attacking || is_open || distance == 0) {
            return false;
        }
        self.ailments.inflict(Ailment::Stun, 0, stun, now);
        let push = angle.times((distance / FLINCH_TICKS as i32).min(TILE - 1));
        self.doing = Doing::Reeling { until: now + FLINCH_TICKS, push };
        (self.thing.pose, self.thing.since) = (Pose::Hurt, now);
        attacking
    }

    pub fn die(&mut self, now: u32) {
        // Or its loot could fall on whatever it was jumping over.
        if let Doing::Leaping { to, .. } = self.doing {
            self.thing.position = to;
        }
        (self.doing, self.health, self.ailments) = (Doing::Dead, 0, Ailments::default());
        hold_pose(&mut self.thing, Pose::Die, now);
    }

    pub fn end_tick(&mut self, now: u32) {
        if self.health > 0 && now.is_multiple_of(TICK_RATE) {
            let mends = match self.doing {
                Doing::Idling | Doing::Hunting { lost: TICK_RATE.. } if self.species.is_boss() => UNSEEN_MENDING,
                _ => self.elite.as_ref().map_or(0, |elite| elite.mends),
            };
            self.health = (self.health + self.most_health * i32::from(mends) / 100).min(self.most_health);
        }
        self.history.record(now, self.thing.position);
        self.thing.wounds = wounds(self.health, self.most_health);
        self.thing.marks = self.ailments.marks(now);
    }
}

fn figure(species: &Species, elite: Option<&Arc<Elite>>) -> Figure {
    let (voice, windups, blows) = (&species.sounds, [Pose::Windup, Pose::Ability], [Pose::Attack, Pose::Skill]);
    let sounds = windups.map(|pose| (pose, &voice.windup)).into_iter().chain(blows.map(|pose| (pose, &voice.attack)));
    let (name, rank) = match elite {
        _ if species.is_boss() => (species.name.clone(), Rank::Boss { music: BOSS_MUSIC.into() }),
        Some(elite) => (format!("{} {}", elite.name, species.name), Rank::Elite(elite.art.clone())),
        None => (species.name.clone(), Rank::Common),
    };
    Figure {
        name,
        glow: species.glow.map(Into::into),
        sounds: sounds.chain([(Pose::Die, &voice.die)]).map(|(pose, sound)| (pose, sound.clone())).collect(),
        ..Figure::new(&species.art, Role::Foe { radius: species.radius.0 as u16, rank })
    }
}

/// Only the dead show as [`Thing::SLAIN`].
pub(super) fn wounds(health: i32, most: i32) -> u8 {
    let (slain, most) = (i32::from(Thing::SLAIN), most.max(1));
    (slain - (health.clamp(0, most) * slain + most - 1) / most) as u8
}
