//! Snapshot interpolation: every entity but the player's hero is drawn slightly in the past, between two snapshots.

use std::collections::VecDeque;

use protocol::{Point, Replica, Role, TILE, Thing};

/// How late a snapshot may be before interpolation stalls, on a steady connection.
const MIN_JITTER_MARGIN_TICKS: f64 = 1.0;
/// The most that a snapshot may be late before interpolation stalls. The margin grows to this on a jittery connection.
const MAX_JITTER_MARGIN_TICKS: f64 = 3.0;
/// The distance between two snapshots beyond which an entity jumps instead of sliding, in world units.
const TELEPORT_DISTANCE: i32 = 4 * TILE;
/// The largest turn between two snapshots that is drawn gradually, as a beam's is, in 256ths of a turn. A change of
/// facing is larger, and is drawn at once.
const MAX_SMOOTHED_TURN: i32 = 16;
/// The clock error beyond which the render clock is reset instead of slewed.
const RESYNC_TICKS: f64 = 8.0;
/// The maximum fraction by which the render clock runs fast or slow.
const MAX_SLEW_RATE: f64 = 0.15;
const MAX_SAMPLES: usize = 32;
/// The capacity reserved for one sample's entities, so that a growing crowd causes no reallocation.
const THINGS_CAPACITY: usize = 512;

struct Sample {
    tick: u32,
    things: Vec<Thing>,
}

/// A jitter buffer of snapshots, and the render clock that plays them back.
#[derive(Default)]
pub(super) struct SnapshotBuffer {
    /// The buffered snapshots, oldest first. The first is the latest one at or before `render_tick`.
    samples: VecDeque<Sample>,
    pool: Vec<Vec<Thing>>,
    /// The render clock, in ticks.
    render_tick: f64,
    /// The correction still to be applied to `render_tick`, in ticks.
    clock_error: f64,
    /// A moving average of the size of `clock_error`, in ticks. Each error counts as at most `MIN_JITTER_MARGIN_TICKS`.
    jitter: f64,
    is_starved: bool,
    shown_time: f64,
    shown: Vec<Thing>,
    shown_before: Vec<Thing>,
}

impl SnapshotBuffer {
    pub fn record(&mut self, replica: &Replica) {
        for thing in replica.things() {
            if self.samples.back().is_some_and(|last| find(&last.things, thing).is_none()) {
                match replica.archetype(thing.archetype).map(|archetype| &archetype.role) {
                    Some(Role::Hero) => self.backfill(thing, 0),
                    Some(Role::Projectile) | None => {}
                    Some(_) => self.backfill(thing, thing.pose_tick),
                }
            }
        }
        self.push(replica.tick(), replica.things());
    }

    pub fn advance(&mut self, ticks: f32) {
        let Some(newest) = self.samples.back() else { return };
        let ticks = f64::from(ticks);
        let slew = (self.clock_error * ticks / 8.0).clamp(-MAX_SLEW_RATE * ticks, MAX_SLEW_RATE * ticks);
        self.clock_error -= slew;
        self.is_starved = self.render_tick + ticks + slew > newest.tick.into();
        self.render_tick = (self.render_tick + ticks + slew).min(newest.tick.into());
        while self.samples.get(1).is_some_and(|next| f64::from(next.tick) <= self.render_tick) {
            self.drop_oldest();
        }
    }

    /// Computes every entity's position at the current render time.
    pub fn interpolate(&mut self) {
        let Some(from) = self.samples.front() else { return };
        let to = self.samples.get(1).unwrap_or(from);
        let span = f64::from(to.tick.wrapping_sub(from.tick).max(1));
        let fraction = ((self.render_tick - f64::from(from.tick)) / span * 256.0).clamp(0.0, 256.0) as i32;
        std::mem::swap(&mut self.shown, &mut self.shown_before);
        self.shown.clear();
        self.shown.reserve(THINGS_CAPACITY);
        self.shown.extend(paired(&from.things, &to.things).map(|(thing, next)| {
            let next = next.filter(|next| next.position.within(thing.position, TELEPORT_DISTANCE));
            let delta = next.map_or(Point::default(), |next| next.position - thing.position);
            let turn = next.map_or(0, |next| i32::from(next.angle.0.wrapping_sub(thing.angle.0).cast_signed()));
            Thing {
                position: thing.position + Point::new(delta.x * fraction / 256, delta.y * fraction / 256),
                angle: thing.angle.turned(if turn.abs() <= MAX_SMOOTHED_TURN { turn * fraction / 256 } else { 0 }),
                ..*thing
            }
        }));
        self.shown_time = self.render_tick;
    }

    /// Whether interpolation has stalled, waiting for a snapshot.
    pub fn is_starved(&self) -> bool {
        self.is_starved
    }

    /// Returns the interpolated entities, sorted by id.
    pub fn shown(&self) -> &[Thing] {
        &self.shown
    }

    /// Returns each entity from the last [`SnapshotBuffer::interpolate`]: its previous state (`None` if it is new), and
    /// its current one.
    pub fn changes(&self) -> impl Iterator<Item = (Option<&Thing>, &Thing)> {
        paired(&self.shown, &self.shown_before).map(|(thing, before)| (before, thing))
    }

    /// Returns the render clock, in ticks. It keeps running during a hit stop.
    pub fn render_tick(&self) -> f64 {
        self.render_tick
    }

    pub fn shown_tick(&self) -> u32 {
        self.shown_time as u32
    }

    /// Returns how many ticks the drawn time is past `tick`, or 0 if it is earlier.
    pub fn ticks_since(&self, tick: u32) -> f32 {
        (self.shown_time - f64::from(tick)).max(0.0) as f32
    }

    fn push(&mut self, tick: u32, things: &[Thing]) {
        let gap = self.samples.back().map_or(1, |last| tick.wrapping_sub(last.tick).min(2));
        let margin = (MIN_JITTER_MARGIN_TICKS + 2.0 * self.jitter).min(MAX_JITTER_MARGIN_TICKS);
        let wanted = f64::from(tick) - f64::from(gap) - margin;
        if self.samples.is_empty() || (wanted - self.render_tick).abs() > RESYNC_TICKS {
            self.render_tick = wanted;
        }
        self.clock_error = wanted - self.render_tick;
        self.jitter += (self.clock_error.abs().min(MIN_JITTER_MARGIN_TICKS) - self.jitter) / 32.0;
        if self.samples.len() == MAX_SAMPLES {
            self.drop_oldest();
        }
        let mut copy = self.pool.pop().unwrap_or_else(|| Vec::with_capacity(THINGS_CAPACITY));
        things.clone_into(&mut copy);
        self.samples.push_back(Sample { tick, things: copy });
    }

    /// Adds a newly received entity to the buffered samples from tick `since` on. The fog follows the newest snapshot,
    /// so what it uncovers would otherwise appear late by the interpolation delay.
    fn backfill(&mut self, thing: &Thing, since: u32) {
        for sample in self.samples.iter_mut().filter(|sample| sample.tick >= since) {
            if let Err(index) = sample.things.binary_search_by_key(&thing.id, |other| other.id) {
                sample.things.insert(index, *thing);
            }
        }
    }

    fn drop_oldest(&mut self) {
        if let Some(oldest) = self.samples.pop_front() {
            self.pool.push(oldest.things);
        }
    }
}

/// Returns each of `things` with the entity of `others` that has its id. Both lists are sorted by id.
fn paired<'a>(things: &'a [Thing], mut others: &'a [Thing]) -> impl Iterator<Item = (&'a Thing, Option<&'a Thing>)> {
    things.iter().map(move |thing| {
        while others.first().is_some_and(|other| other.id < thing.id) {
            others = &others[1..];
        }
        (thing, others.first().filter(|other| other.id == thing.id))
    })
}

fn find<'a>(things: &'a [Thing], wanted: &Thing) -> Option<&'a Thing> {
    things.binary_search_by_key(&wanted.id, |thing| thing.id).ok().map(|index| &things[index])
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use protocol::{Archetype, Encoder, MoveState, Terrain, View};

    use super::*;

    /// Returns the distance that an entity is drawn to move in each frame. The entity moves 100 world units per tick,
    /// and a frame is half a tick. There is a snapshot every second tick, and `arrival` maps its tick to the frame on
    /// which it arrives.
    fn movement_per_frame(arrival: impl Fn(u32) -> u32) -> Vec<i32> {
        let mut buffer = SnapshotBuffer::default();
        let frame = |frame| {
            for tick in (10..400).step_by(2).filter(|&tick| arrival(tick) == frame) {
                buffer.push(tick, &[Thing { position: Point::new(100 * tick as i32, 0), ..Thing::default() }]);
            }
            buffer.advance(0.5);
            buffer.interpolate();
            buffer.changes().next().and_then(|(before, after)| Some(after.position.x - before?.position.x))
        };
        (0..700).filter_map(frame).skip(30).collect()
    }

    /// Counts the frames from the first snapshot that holds a newly spawned entity until the entity is shown.
    fn frames_until_shown(role: Role) -> usize {
        let mut view = View {
            tick: 0,
            zone: Arc::default(),
            terrain: Arc::new(Terrain::new(4, 4)),
            trail: Arc::default(),
            archetypes: Arc::new(vec![Arc::new(Archetype::new("a", role))]),
            body: MoveState::default(),
            status: Default::default(),
            loadout: Arc::default(),
            team: Vec::new(),
            nearby_loot: Vec::new(),
            build: Arc::default(),
            things: Vec::new(),
            has_fog_of_war: true,
        };
        let mut encoder = Encoder::default();
        let mut replica = Replica::default();
        let mut buffer = SnapshotBuffer::default();
        let mut is_shown = (0..200).map(|frame| {
            if frame % 4 == 0 {
                view.tick = frame / 2;
                view.things.extend((frame == 100).then_some(Thing { pose_tick: view.tick, ..Thing::default() }));
                replica.apply(encoder.encode(&view, None, &[])).unwrap();
                buffer.record(&replica);
            }
            buffer.advance(0.5);
            buffer.interpolate();
            !buffer.shown().is_empty()
        });
        is_shown.position(|is_shown| is_shown).unwrap() - 100
    }

    #[test]
    fn a_hero_out_of_the_fog_is_shown_at_once_and_a_new_effect_in_its_time() {
        assert_eq!(frames_until_shown(Role::Hero), 0);
        assert!(frames_until_shown(Role::Effect) >= 4);
    }

    #[test]
    fn uneven_snapshots_give_even_movement() {
        let steps = movement_per_frame(|tick| 2 * tick + tick * 7 / 2 % 3);
        assert!(steps.iter().all(|step| (42..=58).contains(step)), "{steps:?}");
    }

    #[test]
    fn after_a_stall_interpolation_catches_up_and_never_runs_backwards() {
        let steps = movement_per_frame(|tick| if (100..130).contains(&tick) { 260 } else { 2 * tick });
        assert!(steps.contains(&0) && steps.iter().all(|&step| step >= 0));
        assert!(steps[300..].iter().all(|step| (48..=52).contains(step)), "{steps:?}");
    }
}
