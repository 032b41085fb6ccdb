//! Snapshot interpolation: every entity but the player's hero is drawn slightly in the past, between two snapshots.

use std::collections::VecDeque;

use protocol::{Point, Replica, Role, TILE, Thing};

/// How late a snapshot may be before interpolation stalls: on a steady connection, and at most.
const MARGIN: (f64, f64) = (1.0, 3.0);
/// The clock error beyond which the render clock is reset instead of slewed.
const LOST: f64 = 8.0;
/// The maximum fraction by which the render clock runs fast or slow.
const MOST_SKEW: f64 = 0.15;
const MOST_MOMENTS: usize = 32;
/// The capacity reserved for one sample's entities, so that a growing crowd causes no reallocation.
const ROOM: usize = 256;

struct Moment {
    tick: u32,
    things: Vec<Thing>,
}

/// A jitter buffer of snapshots, and the render clock that plays them back.
#[derive(Default)]
pub(super) struct Timeline {
    /// The buffered snapshots, oldest first. The first is the latest one at or before `time`.
    moments: VecDeque<Moment>,
    spare: Vec<Vec<Thing>>,
    /// The render clock, in ticks.
    time: f64,
    /// The correction still to be applied to `time`, in ticks.
    error: f64,
    /// A moving average of the size of `error`.
    jitter: f64,
    is_starved: bool,
    shown_time: f64,
    shown: Vec<Thing>,
    shown_before: Vec<Thing>,
}

impl Timeline {
    pub fn record(&mut self, replica: &Replica) {
        for thing in replica.things() {
            if self.moments.back().is_some_and(|last| find(&last.things, thing).is_none()) {
                match replica.figure(thing.figure).map(|figure| &figure.role) {
                    Some(Role::Hero) => self.backfill(thing, 0),
                    Some(Role::Missile) | None => {}
                    Some(_) => self.backfill(thing, thing.since),
                }
            }
        }
        self.push(replica.tick(), replica.things());
    }

    pub fn advance(&mut self, ticks: f32) {
        let (Some(newest), ticks) = (self.moments.back(), f64::from(ticks)) else { return };
        let skew = (self.error * ticks / 8.0).clamp(-MOST_SKEW * ticks, MOST_SKEW * ticks);
        self.error -= skew;
        self.is_starved = self.time + ticks + skew > newest.tick.into();
        self.time = (self.time + ticks + skew).min(newest.tick.into());
        while self.moments.get(1).is_some_and(|next| f64::from(next.tick) <= self.time) {
            self.forget_oldest();
        }
    }

    /// Computes every entity's position at the current render time.
    pub fn show(&mut self) {
        let Some(from) = self.moments.front() else { return };
        let to = self.moments.get(1).unwrap_or(from);
        let span = f64::from(to.tick.wrapping_sub(from.tick).max(1));
        let part = ((self.time - f64::from(from.tick)) / span * 256.0).clamp(0.0, 256.0) as i32;
        std::mem::swap(&mut self.shown, &mut self.shown_before);
        self.shown.clear();
        self.shown.reserve(ROOM);
        self.shown.extend(from.things.iter().map(|thing| {
            let next = find(&to.things, thing).filter(|next| next.position.within(thing.position, 4 * TILE));
            let way = next.map_or(Point::default(), |next| next.position - thing.position);
            Thing { position: thing.position + Point::new(way.x * part / 256, way.y * part / 256), ..*thing }
        }));
        self.shown_time = self.time;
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
        self.shown.iter().map(|thing| (find(&self.shown_before, thing), thing))
    }

    /// Returns the render clock, in ticks. It keeps running during a hit stop.
    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn tick(&self) -> u32 {
        self.shown_time as u32
    }

    /// Returns how far the drawn time is past `tick`.
    pub fn since(&self, tick: u32) -> f32 {
        (self.shown_time - f64::from(tick)).max(0.0) as f32
    }

    fn push(&mut self, tick: u32, things: &[Thing]) {
        let gap = self.moments.back().map_or(1, |last| tick.wrapping_sub(last.tick).min(2));
        let wanted = f64::from(tick) - f64::from(gap) - (MARGIN.0 + 2.0 * self.jitter).min(MARGIN.1);
        if self.moments.is_empty() || (wanted - self.time).abs() > LOST {
            self.time = wanted;
        }
        self.error = wanted - self.time;
        self.jitter += (self.error.abs().min(MARGIN.0) - self.jitter) / 32.0;
        if self.moments.len() == MOST_MOMENTS {
            self.forget_oldest();
        }
        let mut copy = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(ROOM));
        things.clone_into(&mut copy);
        self.moments.push_back(Moment { tick, things: copy });
    }

    /// Adds a newly received entity to the buffered samples from tick `since` on. The fog follows the newest snapshot,
    /// so what it uncovers would otherwise appear late by the interpolation delay.
    fn backfill(&mut self, thing: &Thing, since: u32) {
        for moment in self.moments.iter_mut().filter(|moment| moment.tick >= since) {
            if let Err(place) = moment.things.binary_search_by_key(&thing.id, |other| other.id) {
                moment.things.insert(place, *thing);
            }
        }
    }

    fn forget_oldest(&mut self) {
        self.spare.extend(self.moments.pop_front().map(|moment| moment.things));
    }
}

fn find<'a>(things: &'a [Thing], wanted: &Thing) -> Option<&'a Thing> {
    things.binary_search_by_key(&wanted.id, |thing| thing.id).ok().map(|place| &things[place])
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use protocol::{Body, Encoder, Figure, Terrain, View};

    use super::*;

    /// Returns how far an entity that moves 100 per tick is drawn to move in each frame of half a tick. Every second
    /// tick has a snapshot, which arrives on the frame that `arrival` gives.
    fn strides(arrival: impl Fn(u32) -> u32) -> Vec<i32> {
        let mut timeline = Timeline::default();
        let frame = |frame| {
            for tick in (10..400).step_by(2).filter(|&tick| arrival(tick) == frame) {
                timeline.push(tick, &[Thing { position: Point::new(100 * tick as i32, 0), ..Thing::default() }]);
            }
            timeline.advance(0.5);
            timeline.show();
            timeline.changes().next().and_then(|(before, after)| Some(after.position.x - before?.position.x))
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
            figures: Arc::new(vec![Arc::new(Figure::new("a", role))]),
            body: Body::default(),
            status: Default::default(),
            loadout: Arc::default(),
            team: Vec::new(),
            pile: Vec::new(),
            things: Vec::new(),
            has_fog_of_war: true,
        };
        let (mut encoder, mut replica, mut timeline) = (Encoder::default(), Replica::default(), Timeline::default());
        let mut is_shown = (0..200).map(|frame| {
            if frame % 4 == 0 {
                view.tick = frame / 2;
                view.things.extend((frame == 100).then_some(Thing { since: view.tick, ..Thing::default() }));
                replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
                timeline.record(&replica);
            }
            timeline.advance(0.5);
            timeline.show();
            !timeline.shown().is_empty()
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
        let strides = strides(|tick| 2 * tick + tick * 7 / 2 % 3);
        assert!(strides.iter().all(|stride| (42..=58).contains(stride)), "{strides:?}");
    }

    #[test]
    fn after_a_stall_the_picture_catches_up_and_never_runs_backwards() {
        let strides = strides(|tick| if (100..130).contains(&tick) { 260 } else { 2 * tick });
        assert!(strides.contains(&0) && strides.iter().all(|&stride| stride >= 0));
        assert!(strides[300..].iter().all(|stride| (48..=52).contains(stride)), "{strides:?}");
    }
}
