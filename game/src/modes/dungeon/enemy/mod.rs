//! An enemy's state: position and rewind history, health, status effects, movement and knockback.

pub(super) mod ai;
pub(super) mod attacks;
pub(super) mod context;
pub(super) mod flow_field;

use std::sync::Arc;

use protocol::{
    Angle, Archetype, ArchetypeId, EnemyRank, Point, Pose, Role, StatusFlags, TILE, Terrain, Thing, ThingId, Tile,
    move_and_slide,
};

use super::combat::rewind::RewindBuffer;
use super::combat::status::StatusEffects;
use super::world::{Digest, SimContext, digest_fields};
use crate::content::{AttackDef, EliteDef, EnemyDef, EnemyScaling, Stance, StatusKind, TICK_RATE};
use crate::core::digest::StateHasher;
use crate::core::entities::set_pose;
use crate::mode::{MAX_REWIND_TICKS, Seat};

const FLINCH_TICKS: u32 = 5;
/// How long a dead enemy stays on the floor.
const DESPAWN_TICKS: u32 = 4 * TICK_RATE;
/// How far from its home position a boss will walk, in world units.
const BOSS_LEASH_RANGE: i32 = 6 * TILE;
/// How far from its home position a boss will blink or burrow after a hero, in world units.
const BOSS_PURSUIT_RANGE: i32 = 8 * TILE;
/// The percentage of maximum health that a boss regains per second while it sees no hero, so that it cannot be killed
/// from cover.
const BOSS_REGEN_PERCENT: u8 = 5;
/// The [`Angle`] that a shield covers on each side of the enemy's facing, in 256ths of a turn.
const SHIELD_HALF_ARC: u8 = 56;
const BOSS_MUSIC: &str = "boss";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AiState {
    /// The enemy is disguised. The value is its real archetype.
    Hiding(ArchetypeId),
    Idle,
    /// `unseen_ticks` counts the ticks since the enemy last saw a hero.
    Chasing {
        unseen_ticks: u32,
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
    /// The enemy is under the floor, and follows its target at `speed` up to `until`.
    Burrowing {
        until: u32,
        speed: i32,
    },
    /// The enemy is under the floor, and erupts where it is on `until`.
    Surfacing {
        until: u32,
    },
    /// The enemy stands still while its beam turns.
    Sweeping {
        until: u32,
    },
    Recovering {
        until: u32,
    },
    /// The enemy slides by `knockback` each tick up to `until`, and then stays still while it is stunned.
    Staggered {
        until: u32,
        knockback: Point,
    },
    Dead,
}

/// A warder's protection, which blocks hits as a shield does, from every side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ward {
    pub warder: ThingId,
    pub until: u32,
}

/// Most of a level's enemies are asleep. The fields that a tick reads of those come first, to fit in two cache lines.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Enemy {
    pub thing: Thing,
    pub state: AiState,
    pub health: i32,
    /// The ticks for which the enemy has stood idle and unharmed, out of every hero's range.
    asleep_ticks: u8,
    /// The seat credited with the damage over time that this enemy takes.
    pub dot_source: Option<Seat>,
    /// The tiles along which the enemy walks while it is idle, with the next one last.
    pub route: Vec<Tile>,
    pub kind: Arc<EnemyDef>,
    pub elite: Option<Arc<EliteDef>>,
    /// The enemy that summoned this one, or that it split from. Minions give no reward, so that they cannot be farmed.
    pub summoner: Option<ThingId>,
    pub max_health: i32,
    pub attack: i32,
    pub defence: i32,
    pub home: Point,
    pub is_hunter: bool,
    /// The tick from which the enemy may attack again.
    pub attack_ready_at: u32,
    /// The current phase of the fight. 0 uses `kind.attacks`, and `n` uses `kind.phases[n - 1]`.
    pub phase: u8,
    /// The index of the attack last used in this phase, or `u8::MAX` before the first.
    pub attack_index: u8,
    pub statuses: StatusEffects,
    pub ward: Option<Ward>,
    history: RewindBuffer<Point>,
    underground_history: RewindBuffer<bool>,
}

digest_fields!(Enemy {
    kind, summoner, health, max_health, attack, defence, thing, home, route, is_hunter, state, attack_ready_at, phase, attack_index,
    statuses, dot_source, ward, history, underground_history,
} except { elite, asleep_ticks });
digest_fields!(Ward { warder, until });

impl Digest for AiState {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Hiding(_) => hasher.number(0),
            Self::Idle => hasher.number(1),
            Self::Chasing { unseen_ticks } => hasher.number(2).number(unseen_ticks),
            Self::WindingUp { until, angle, ref spots } => {
                spots.add_to(hasher.number(3));
                hasher.number(until).number(angle.0)
            }
            Self::Charging { until, angle, speed } => hasher.number(4).number(until).number(angle.0).number(speed),
            Self::Leaping { until, to } => hasher.number(5).number(until).point(to),
            Self::Recovering { until } => hasher.number(6).number(until),
            Self::Staggered { until, knockback } => hasher.number(7).number(until).point(knockback),
            Self::Dead => hasher.number(8),
            Self::Burrowing { until, speed } => hasher.number(9).number(until).number(speed),
            Self::Surfacing { until } => hasher.number(10).number(until),
            Self::Sweeping { until } => hasher.number(11).number(until),
        };
    }
}

impl Enemy {
    pub fn new(
        kind: &Arc<EnemyDef>,
        elite: Option<&Arc<EliteDef>>,
        strength: EnemyScaling,
        at: Point,
        sim: &mut SimContext,
    ) -> Self {
        let scale = |original: u16, strength: u16, elite_percent: fn(&EliteDef) -> u16| {
            let percent = i64::from(strength) * i64::from(elite.map_or(100, |elite| elite_percent(elite)));
            ((i64::from(original) * percent + 5000) / 10_000).clamp(1, 1_000_000) as i32
        };
        let mut thing = sim.spawn(enemy_archetype(kind, elite), at);
        let mut state = AiState::Idle;
        if kind.stance == Stance::Ambush {
            state = AiState::Hiding(thing.archetype);
            thing.archetype = sim.archetypes.intern(Archetype::new(&format!("{}.hidden", kind.art), Role::Fixture));
        }
        let max_health = scale(kind.stats.hp, strength.health, |elite| elite.health);
        Self {
            kind: kind.clone(),
            elite: elite.cloned(),
            summoner: None,
            health: max_health,
            max_health,
            attack: scale(kind.stats.atk, strength.attack, |elite| elite.attack),
            defence: i32::from(kind.stats.def) + elite.map_or(0, |elite| elite.def.into()),
            thing,
            home: at,
            route: Vec::new(),
            is_hunter: false,
            state,
            attack_ready_at: 0,
            phase: 0,
            attack_index: u8::MAX,
            statuses: StatusEffects::default(),
            dot_source: None,
            asleep_ticks: 0,
            ward: None,
            history: RewindBuffer::new(at),
            underground_history: RewindBuffer::new(false),
        }
    }

    /// Creates an enemy that belongs to `summoner`, and is already chasing.
    pub fn minion(
        kind: &Arc<EnemyDef>,
        summoner: ThingId,
        strength: EnemyScaling,
        at: Point,
        sim: &mut SimContext,
    ) -> Self {
        let mut minion = Self { summoner: Some(summoner), ..Self::new(kind, None, strength, at, sim) };
        minion.reveal();
        minion.alert();
        minion
    }

    pub fn hunter(kind: &Arc<EnemyDef>, strength: EnemyScaling, at: Point, sim: &mut SimContext) -> Self {
        let mut hunter = Self { is_hunter: true, ..Self::new(kind, None, strength, at, sim) };
        let role = Role::Enemy { radius: kind.radius.0 as u16, rank: EnemyRank::Hunter };
        hunter.thing.archetype = sim.archetypes.intern(Archetype { role, ..enemy_archetype(kind, None) });
        hunter
    }

    /// Moves the enemy to `at` with no trace in its rewind history, and makes it idle.
    pub fn teleport(&mut self, at: Point) {
        self.thing.position = at;
        self.home = at;
        self.state = AiState::Idle;
        self.route.clear();
        self.history = RewindBuffer::new(at);
    }

    /// Returns whether the enemy is attacking or being knocked back, which it finishes even if it loses its target.
    pub fn is_mid_action(&self) -> bool {
        use AiState::{Charging, Leaping, Staggered, Surfacing, Sweeping, WindingUp};
        matches!(
            self.state,
            WindingUp { .. } | Charging { .. } | Leaping { .. } | Surfacing { .. } | Sweeping { .. } | Staggered { .. }
        )
    }

    pub fn is_alive(&self) -> bool {
        !matches!(self.state, AiState::Dead)
    }

    pub fn is_hiding(&self) -> bool {
        matches!(self.state, AiState::Hiding(_))
    }

    pub fn is_underground(&self) -> bool {
        matches!(self.state, AiState::Burrowing { .. } | AiState::Surfacing { .. })
    }

    pub fn was_underground(&self, tick: u32, now: u32) -> bool {
        self.underground_history.at(tick, now).unwrap_or(self.is_underground())
    }

    /// Returns whether the enemy is neither disguised nor under the floor.
    pub fn is_exposed(&self) -> bool {
        !self.is_hiding() && !self.is_underground()
    }

    /// Lets an enemy that is recovering from an attack start its next one on `tick`.
    pub fn cut_recovery_short(&mut self, tick: u32) {
        if let AiState::Recovering { until } = &mut self.state {
            *until = tick;
            self.attack_ready_at = tick;
        }
    }

    /// Returns whether a dead enemy should be removed. A dead boss never is.
    pub fn should_despawn(&self, now: u32) -> bool {
        !self.is_alive() && now > self.thing.pose_tick + DESPAWN_TICKS && !self.kind.is_boss()
    }

    pub fn position_at(&self, tick: u32, now: u32) -> Point {
        self.history.at(tick, now).unwrap_or(self.thing.position)
    }

    /// Returns the attacks of the current phase. `kind` is the enemy's own, passed separately so that the result does
    /// not borrow the enemy.
    pub fn attacks<'a>(&self, kind: &'a EnemyDef) -> &'a [AttackDef] {
        self.phase.checked_sub(1).map_or(&kind.attacks, |later| &kind.phases[usize::from(later)].attacks)
    }

    /// Returns the enemy's speed, in percent. A higher value makes it walk faster and shortens its attacks' cooldowns.
    pub fn speed_percent(&self) -> u32 {
        let phase = self.phase.checked_sub(1).map_or(100, |later| self.kind.phases[usize::from(later)].speed_percent);
        (u32::from(phase) * self.elite.as_ref().map_or(100, |elite| u32::from(elite.speed_percent)) / 100).max(1)
    }

    /// Returns whether the enemy's shield blocks an attack that comes from `side`.
    pub fn shield_blocks(&self, side: Angle) -> bool {
        self.kind.stance == Stance::Shield
            && matches!(self.state, AiState::Idle | AiState::Chasing { .. })
            && self.thing.angle.difference(side) <= SHIELD_HALF_ARC
    }

    pub fn move_by(&mut self, by: Point, terrain: &Terrain) {
        if self.kind.stance != Stance::Rooted {
            self.thing.position = move_and_slide(terrain, self.thing.position, by);
        }
    }

    pub fn walk(&mut self, angle: Angle, percent: u32, terrain: &Terrain, now: u32) {
        let percent = percent * self.speed_percent() / if self.statuses.has(StatusKind::Slow, now) { 200 } else { 100 };
        let step = angle.vector((u32::from(self.kind.speed.0) * percent / 100).min(TILE as u32 - 1) as i32);
        let here = self.thing.position;
        let leaves_leash =
            self.kind.is_boss() && self.home.distance(here + step) > BOSS_LEASH_RANGE.max(self.home.distance(here));
        if !leaves_leash {
            self.move_by(step, terrain);
        }
        self.thing.angle = angle.snapped();
        set_pose(&mut self.thing, if leaves_leash { Pose::Idle } else { Pose::Walk }, now);
    }

    /// Returns whether the enemy may blink or burrow to `spot`. A boss keeps to its room, so that heroes can escape it.
    pub fn may_pursue_to(&self, spot: Point) -> bool {
        !self.kind.is_boss() || self.home.within(spot, BOSS_PURSUIT_RANGE)
    }

    pub fn alert(&mut self) {
        if self.state == AiState::Idle {
            self.state = AiState::Chasing { unseen_ticks: 0 };
            self.route.clear();
        }
    }

    /// Makes the enemy idle, unless it is hiding, leaping or dead. Call it when every hero is out of range, because the
    /// enemy's AI then pauses. Otherwise, when a hero returned, it would finish an attack whose telegraph had expired.
    pub fn drop_aggro(&mut self) {
        if !matches!(self.state, AiState::Hiding(_) | AiState::Leaping { .. } | AiState::Dead) {
            self.state = AiState::Idle;
        }
    }

    /// Removes the enemy's disguise, if it has one.
    pub fn reveal(&mut self) {
        if let AiState::Hiding(real_archetype) = self.state {
            self.thing.archetype = real_archetype;
            self.state = AiState::Chasing { unseen_ticks: 0 };
        }
    }

    /// Knocks the enemy back by `distance` along `angle` and stuns it for `stun_ticks`. Returns whether that
    /// interrupted an attack. Only a stun interrupts, so that a player who just holds the attack button still gets hit.
    /// Bosses, and enemies in the air or under the floor, are immune. A hunter is not moved, and is stunned for half as
    /// long.
    pub fn stagger(&mut self, angle: Angle, distance: i32, stun_ticks: u32, now: u32) -> bool {
        let (distance, stun_ticks) = if self.is_hunter { (0, stun_ticks / 2) } else { (distance, stun_ticks) };
        let attacking =
            matches!(self.state, AiState::WindingUp { .. } | AiState::Charging { .. } | AiState::Sweeping { .. });
        let is_recovering_shield =
            self.kind.stance == Stance::Shield && matches!(self.state, AiState::Recovering { .. });
        let is_immovable = self.kind.is_boss()
            || self.is_underground()
            || matches!(self.state, AiState::Leaping { .. } | AiState::Dead);
        if is_immovable || stun_ticks == 0 && (attacking || is_recovering_shield || distance == 0) {
            return false;
        }
        self.statuses.apply(StatusKind::Stun, 0, stun_ticks, now);
        let knockback = angle.vector((distance / FLINCH_TICKS as i32).clamp(1 - TILE, TILE - 1));
        self.state = AiState::Staggered { until: now + FLINCH_TICKS, knockback };
        self.thing.pose = Pose::Hurt;
        self.thing.pose_tick = now;
        attacking
    }

    pub fn die(&mut self, now: u32) {
        // A leaping enemy dies at its landing point, so that its loot cannot drop on an obstacle that it was jumping
        // over.
        if let AiState::Leaping { to, .. } = self.state {
            self.thing.position = to;
        }
        self.state = AiState::Dead;
        self.health = 0;
        self.ward = None;
        self.statuses = StatusEffects::default();
        set_pose(&mut self.thing, Pose::Die, now);
    }

    /// Records whether any hero is in range on this tick.
    pub fn set_in_range(&mut self, is_in_range: bool) {
        let is_still = matches!(self.state, AiState::Idle | AiState::Hiding(_)) && self.route.is_empty();
        let is_asleep = !is_in_range && is_still && self.thing.flags.is_empty();
        self.asleep_ticks = if is_asleep { self.asleep_ticks.saturating_add(1) } else { 0 };
    }

    pub fn end_tick(&mut self, now: u32) {
        // Once its rewind history is full of one position, only regeneration changes an enemy that is asleep.
        if self.asleep_ticks > MAX_REWIND_TICKS + 1 && !now.is_multiple_of(TICK_RATE) {
            return;
        }
        if self.health > 0 && now.is_multiple_of(TICK_RATE) {
            let regen_percent = match self.state {
                AiState::Idle | AiState::Chasing { unseen_ticks: TICK_RATE.. } if self.kind.is_boss() => {
                    BOSS_REGEN_PERCENT
                }
                _ => self.elite.as_ref().map_or(0, |elite| elite.regen_percent),
            };
            self.health = (self.health + self.max_health * i32::from(regen_percent) / 100).min(self.max_health);
        }
        self.history.record(now, self.thing.position);
        self.underground_history.record(now, self.is_underground());
        self.ward.take_if(|ward| now >= ward.until);
        self.thing.health_lost = health_lost(self.health, self.max_health);
        self.thing.flags = self
            .statuses
            .flags(now)
            .with(StatusFlags::SHIELDED, self.ward.is_some())
            .with(StatusFlags::HIDDEN, self.is_underground());
    }
}

fn enemy_archetype(kind: &EnemyDef, elite: Option<&Arc<EliteDef>>) -> Archetype {
    let sound_names = &kind.sounds;
    let windups = [Pose::Windup, Pose::Ability];
    let attack_poses = [Pose::Attack, Pose::Skill];
    let sounds = windups
        .map(|pose| (pose, &sound_names.windup))
        .into_iter()
        .chain(attack_poses.map(|pose| (pose, &sound_names.attack)));
    let (name, rank) = match elite {
        _ if kind.is_boss() => {
            (kind.name.clone(), EnemyRank::Boss { music: kind.music.as_deref().unwrap_or(BOSS_MUSIC).into() })
        }
        Some(elite) => (format!("{} {}", elite.name, kind.name), EnemyRank::Elite(elite.art.clone())),
        None => (kind.name.clone(), EnemyRank::Common),
    };
    Archetype {
        name,
        glow: kind.glow.map(Into::into),
        sounds: sounds.chain([(Pose::Die, &sound_names.die)]).map(|(pose, sound)| (pose, sound.clone())).collect(),
        ..Archetype::new(&kind.art, Role::Enemy { radius: kind.radius.0 as u16, rank })
    }
}

/// Returns the missing health on a scale from 0 to [`Thing::MAX_HEALTH_LOST`]. It rounds down, so the maximum means no
/// health at all: dead, or downed.
pub(super) fn health_lost(health: i32, max_health: i32) -> u8 {
    let scale = i32::from(Thing::MAX_HEALTH_LOST);
    let max_health = max_health.max(1);
    (scale - (health.clamp(0, max_health) * scale + max_health - 1) / max_health) as u8
}
