//! The server's snapshot encoder: tracks what one client has, and sends deltas within a bandwidth budget.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::net::bits::BitWriter;
use crate::net::codec::encoded_length;
use crate::net::pooled_vec::PooledVec;
use crate::registry::GameEvent;
use crate::snapshot::format::{Header, Snapshot, ZoneInit, quantised, thing_bits, write_thing};
use crate::world::entity::{ArchetypeId, Role, Thing, ThingId};
use crate::world::geometry::{Point, TILE, Tile};
use crate::world::team::TeammateStatus;
use crate::world::terrain::Terrain;
use crate::world::view::{Loadout, LootEntry, SIGHT_RANGE, Status, View, Zone};

/// The average size of a snapshot before framing, in bytes. Things get what the other data leaves, nearest first.
/// Things that do not fit are deferred to a later snapshot.
const SNAPSHOT_BUDGET: i32 = 165;
/// The minimum budget for things, in bytes, so that combat stays current while a loadout or a new room is sent.
const MIN_THING_BUDGET: i32 = 48;
/// The maximum unused budget carried to the next snapshot, in bytes.
const MAX_SURPLUS: i32 = 30;
/// The maximum overspend carried to the next snapshot, in bytes.
const MAX_DEFICIT: i32 = 4 * SNAPSHOT_BUDGET;
/// A threat that is new to the client is prioritised as if it had waited this many snapshots. A telegraph may last only
/// six.
const NEW_THREAT_PRIORITY: i32 = 14;

/// Encodes one player's views as snapshots. Every snapshot must reach the client, in order.
#[derive(Default)]
pub struct Encoder {
    client: Option<ClientState>,
    /// The budget carried over from the last snapshot, in bytes. Negative after an overspend.
    carry: i32,
}

/// The encoder's copy of what the client has been sent.
struct ClientState {
    zone: Arc<Zone>,
    header: Header,
    terrain: Terrain,
    /// The terrain and the hero's tile when tiles were last sent. No tiles need sending until either changes.
    tiles_sent_for: Option<(Arc<Terrain>, Tile)>,
    archetypes: BTreeSet<ArchetypeId>,
    status: Option<Status>,
    loadout: Option<Arc<Loadout>>,
    team: Option<Vec<TeammateStatus>>,
    nearby_loot: Option<Vec<LootEntry>>,
    /// The client's things in order of id, each with the number of snapshots that have deferred its update.
    things: Vec<(Thing, u8)>,
    /// The things in view that the client lacks, each with the number of snapshots that have deferred it.
    unsent: BTreeMap<ThingId, u8>,
}

impl Encoder {
    /// Returns the snapshot that updates the client from the previous view to `view`. If the view's zone is a different
    /// `Arc` from last time, the encoder starts again with a full snapshot. `acked_input` is the sequence number of the
    /// last input applied.
    pub fn encode(&mut self, view: &View, acked_input: Option<u16>, events: Vec<GameEvent>) -> Snapshot {
        self.client.take_if(|known| !Arc::ptr_eq(&known.zone, &view.zone));
        let is_new_zone = self.client.is_none();
        let known = self.client.get_or_insert_with(|| ClientState::empty(view));

        let mut bits = BitWriter::default();
        let header = Header { tick: view.tick, acked_input, body: view.body };
        header.write(&known.header, &mut bits);
        known.header = header;
        known.write_tiles(view, is_new_zone, &mut bits);
        let mut snapshot = Snapshot {
            zone_init: is_new_zone.then(|| Box::new(zone_init(view))),
            archetypes: Vec::new(),
            status: if_changed(&mut known.status, &view.status).cloned(),
            loadout: if_changed(&mut known.loadout, &view.loadout).map(|loadout| Box::new((**loadout).clone())),
            team: if_changed(&mut known.team, &view.team).map(|team| team.clone().into()),
            nearby_loot: if_changed(&mut known.nearby_loot, &view.nearby_loot).cloned(),
            events: events.into(),
            bits: PooledVec::default(),
        };
        let budget = self.carry + SNAPSHOT_BUDGET;
        let left = budget - (encoded_length(&snapshot) + (bits.len() + 2 * known.things.len()) / 8) as i32;
        let used_archetypes = known.write_things(
            view,
            if is_new_zone { usize::MAX } else { 8 * left.max(MIN_THING_BUDGET) as usize },
            &mut bits,
        );

        let archetypes = used_archetypes.into_iter().filter(|&id| known.archetypes.insert(id));
        snapshot.archetypes = archetypes.map(|id| (id, (*view.archetypes[usize::from(id.0)]).clone())).collect();
        snapshot.bits = bits.finish().into();
        self.carry =
            if is_new_zone { 0 } else { (budget - encoded_length(&snapshot) as i32).clamp(-MAX_DEFICIT, MAX_SURPLUS) };
        snapshot
    }
}

/// Returns `now` and records it in `known`, if the two differ.
fn if_changed<'a, T: Clone + Eq>(known: &mut Option<T>, now: &'a T) -> Option<&'a T> {
    (known.as_ref() != Some(now)).then(|| {
        *known = Some(now.clone());
        now
    })
}

fn zone_init(view: &View) -> ZoneInit {
    ZoneInit {
        zone: (*view.zone).clone(),
        size: view.terrain.size(),
        legend: view.terrain.legend()[1..].to_vec(),
        trail: view.trail.iter().map(|tile| (tile.x as u8, tile.y as u8)).collect(),
    }
}

fn tiles_in_range(viewpoint: Point) -> impl Iterator<Item = Tile> {
    viewpoint.tile().around(SIGHT_RANGE / TILE).filter(move |tile| viewpoint.within(tile.centre(), SIGHT_RANGE))
}

fn is_fogged(view: &View, tile: Tile) -> bool {
    view.has_fog_of_war && !view.terrain.in_sight_or_earshot(view.body.position.tile(), tile)
}

/// Returns whether the client should keep a thing that is missing from the view: a stationary thing, in range but in
/// the fog of war.
fn is_remembered(thing: &Thing, view: &View) -> bool {
    let role = &view.archetypes[usize::from(thing.archetype.0)].role;
    !matches!(role, Role::Hero | Role::Enemy { .. } | Role::Projectile | Role::Telegraph { .. } | Role::Effect)
        && view.body.position.within(thing.position, SIGHT_RANGE)
        && is_fogged(view, thing.position.tile())
}

impl ClientState {
    fn empty(view: &View) -> Self {
        let (width, height) = view.terrain.size();
        Self {
            zone: view.zone.clone(),
            header: Header::default(),
            terrain: Terrain::with_legend(width, height, &view.terrain.legend()[1..]),
            tiles_sent_for: None,
            archetypes: BTreeSet::new(),
            status: None,
            loadout: None,
            team: Some(Vec::new()),
            nearby_loot: Some(Vec::new()),
            things: Vec::new(),
            unsent: BTreeMap::new(),
        }
    }

    /// Writes the tiles that the client lacks: a count, then for each the index gap from the previous tile, and its
    /// code if that differs from the previous tile's.
    fn write_tiles(&mut self, view: &View, is_new_zone: bool, bits: &mut BitWriter) {
        let here = view.body.position.tile();
        let surveyed = self.tiles_sent_for.replace((view.terrain.clone(), here));
        if surveyed.is_some_and(|(terrain, tile)| Arc::ptr_eq(&terrain, &view.terrain) && tile == here) {
            return bits.write_number(0);
        }
        let mut fresh = Vec::new();
        let send_tile = |tile| {
            let code = view.terrain.code(tile);
            let known = self.terrain.code(tile);
            if known != code && (known == 0 || !is_fogged(view, tile)) {
                self.terrain.set(tile, code);
                fresh.extend(view.terrain.index(tile).map(|index| (index as u32, code)));
            }
        };
        if is_new_zone && !view.zone.dark {
            view.terrain.tiles().for_each(send_tile);
        } else {
            let trail = view.trail.iter().filter(|_| is_new_zone).map(|tile| tile.centre());
            trail.chain([view.body.position]).flat_map(tiles_in_range).for_each(send_tile);
        }
        fresh.sort_unstable();

        bits.write_number(fresh.len() as u32);
        let (mut next, mut last_code) = (0, 0);
        for (index, code) in fresh {
            bits.write_number(index - next);
            bits.write_bit(code != last_code);
            if code != last_code {
                bits.write_number(code.into());
            }
            (next, last_code) = (index + 1, code);
        }
    }

    /// Writes updated, removed and new things within `budget` bits. Returns the archetypes of the things that are new
    /// or have changed archetype, in order of thing id.
    fn write_things(&mut self, view: &View, budget: usize, bits: &mut BitWriter) -> Vec<ArchetypeId> {
        let mut present = self.diff_things(view);
        self.apply_budget(&mut present, view, budget);

        let mut staying = present.iter().filter(|it| it.known.is_some()).peekable();
        for (before, _) in &self.things {
            let change = staying.next_if(|it| it.thing.id == before.id);
            bits.write_bit(change.is_some());
            change.into_iter().for_each(|it| write_thing(if it.is_sent { &it.thing } else { before }, before, bits));
        }
        let mut next = 0;
        for ThingUpdate { thing, .. } in present.iter().filter(|it| it.is_sent && it.known.is_none()) {
            bits.write_bit(true);
            bits.write_number(u32::from(thing.id.0) - next);
            next = u32::from(thing.id.0) + 1;
            write_thing(thing, &self.header.baseline(thing.id), bits);
        }
        bits.write_bit(false);

        let deferred = present.iter().filter(|it| !it.is_sent && it.known.is_none());
        self.unsent = deferred.map(|it| (it.thing.id, it.waited.saturating_add(1))).collect();
        self.things.clear();
        self.things.extend(present.iter().filter_map(ThingUpdate::client_copy));
        let needs_archetype =
            |it: &&ThingUpdate| it.is_sent && it.known.is_none_or(|before| before.archetype != it.thing.archetype);
        present.iter().filter(needs_archetype).map(|it| it.thing.archetype).collect()
    }

    /// Pairs each thing in view with the client's copy, in order of id.
    fn diff_things(&self, view: &View) -> Vec<ThingUpdate> {
        let mut things: Vec<Thing> = view.things.iter().copied().map(quantised).collect();
        things.sort_unstable_by_key(|thing| thing.id);
        if view.has_fog_of_war {
            let is_missing = |before: &Thing| things.binary_search_by_key(&before.id, |thing| thing.id).is_err();
            let missing = self.things.iter().map(|&(before, _)| before).filter(is_missing);
            let remembered: Vec<Thing> = missing.filter(|before| is_remembered(before, view)).collect();
            things.extend(remembered);
            things.sort_by_key(|thing| thing.id);
        }
        let mut known = self.things.iter().copied().peekable();
        let change = |thing: Thing| {
            while known.next_if(|(before, _)| before.id < thing.id).is_some() {}
            let known = known.next_if(|(before, _)| before.id == thing.id);
            let waited = known.map(|(_, waited)| waited).or_else(|| self.unsent.get(&thing.id).copied()).unwrap_or(0);
            let known = known.map(|(before, _)| before);
            let bits = thing_bits(&thing, &known.unwrap_or_else(|| self.header.baseline(thing.id)));
            ThingUpdate { thing, known, waited, bits, is_sent: true }
        };
        things.into_iter().map(change).collect()
    }

    /// Defers the updates that do not fit in `budget` bits. Priority is distance divided by waiting time, so no thing
    /// starves.
    fn apply_budget(&self, present: &mut [ThingUpdate], view: &View, budget: usize) {
        if present.iter().map(|change| change.bits).sum::<usize>() <= budget {
            return;
        }
        let mut order: Vec<&mut ThingUpdate> = present.iter_mut().collect();
        order.sort_by_cached_key(|change| {
            let role = &view.archetypes[usize::from(change.thing.archetype.0)].role;
            let is_a_threat =
                matches!(role, Role::Telegraph { .. } | Role::Projectile | Role::Enemy { .. } | Role::Hero);
            let waited = i32::from(change.waited);
            // A missing thing is worse than a stale one, so its priority grows faster.
            let urgency = match change.known {
                Some(_) => 1 + waited,
                None if is_a_threat => (1 + waited + NEW_THREAT_PRIORITY).pow(2),
                None => (2 + waited).pow(2),
            };
            change.thing.position.distance(self.header.body.position) / urgency
        });
        let mut spent = 0;
        for change in order {
            spent += change.bits;
            change.is_sent = spent <= budget;
        }
    }
}

/// A candidate update: a thing in view, and the client's copy of it.
struct ThingUpdate {
    thing: Thing,
    known: Option<Thing>,
    /// The number of snapshots that have deferred this update.
    waited: u8,
    /// The update's encoded size.
    bits: usize,
    is_sent: bool,
}

impl ThingUpdate {
    /// Returns the client's copy after this snapshot, and the number of snapshots that have deferred its update.
    fn client_copy(&self) -> Option<(Thing, u8)> {
        match self.known {
            _ if self.is_sent => Some((self.thing, 0)),
            Some(before) if before == self.thing => Some((before, 0)),
            known => known.map(|before| (before, self.waited.saturating_add(1))),
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::world::movement::tests::{MOVE_CONFIG, hall};
    use crate::*;

    fn view(terrain: Terrain) -> View {
        View {
            tick: 1,
            zone: Arc::new(Zone { name: "Hall".into(), tick_rate: 30, dark: true, ..Zone::default() }),
            terrain: Arc::new(terrain),
            trail: Arc::default(),
            archetypes: Arc::new(["a", "b", "c"].map(|art| Arc::new(Archetype::new(art, Role::Hero))).into()),
            body: MoveState::at(Tile::new(2, 2).centre()),
            status: Status::default(),
            loadout: Arc::new(Loadout { move_config: MOVE_CONFIG, ..Loadout::default() }),
            team: Vec::new(),
            nearby_loot: Vec::new(),
            things: Vec::new(),
            has_fog_of_war: false,
        }
    }

    fn thing(id: u16, x: i32, y: i32) -> Thing {
        Thing { id: ThingId(id), position: Point::new(x * PIXEL, y * PIXEL), ..Thing::default() }
    }

    /// Returns a full snapshot and a delta, which together use every variant that a snapshot can hold.
    pub(crate) fn two_snapshots() -> [Snapshot; 2] {
        let warning = |shape| Role::Telegraph { shape, ticks: 15 };
        let roles = [
            Role::Hero,
            Role::Enemy { radius: 90, rank: EnemyRank::Common },
            Role::Projectile,
            warning(Shape::Circle { radius: 1 }),
            warning(Shape::Cone { radius: 2, spread: 3 }),
            warning(Shape::Lane { length: 4, radius: 5 }),
            Role::Loot(Rarity::Rare),
            Role::Pickup,
            Role::Chest,
            Role::Exit,
            Role::Stairs,
            Role::Fixture,
            Role::Effect,
            Role::Corpse,
            Role::Trap,
            Role::Breakable,
            Role::Shrine,
            Role::Gate,
            Role::Cage,
            Role::Enemy { radius: 91, rank: EnemyRank::Elite("e".into()) },
            Role::Enemy { radius: 92, rank: EnemyRank::Boss { music: "m".into() } },
        ];
        let mut archetypes = roles.map(|role| Archetype::new("f", role));
        archetypes[0].glow = Some(Glow { colour: [1, 2, 3], radius: 4, flicker: true });
        archetypes[0].effects = vec![(Pose::Attack, "e".into())];
        archetypes[1].sounds = Pose::ALL.map(|pose| (pose, "s".into())).into();
        let screen = Interaction::Screen { name: "s".into(), greeting: "g".into() };
        for (archetype, usage) in
            archetypes.iter_mut().zip([Interaction::Activate, screen, Interaction::Talk(vec!["t".into()])])
        {
            archetype.interaction = Some(("Use".into(), usage));
        }
        let mut view = view(hall());
        view.things = (0..20).map(|id| Thing { archetype: ArchetypeId(id), ..thing(id * 3, 40, 30) }).collect();
        view.archetypes = Arc::new(archetypes.map(Arc::new).into());
        view.trail = Arc::new(vec![Tile::new(1, 2)]);
        let mut encoder = Encoder::default();
        let first = encoder.encode(&view, None, Vec::new());

        view.tick = 3;
        view.body.step(Controls::DODGE | Controls::EAST, &MOVE_CONFIG, &view.terrain);
        (view.body.slow_ticks, view.body.stun_ticks) = (5, 6);
        view.things.remove(1);
        view.things[0] = Thing {
            angle: Angle(7),
            pose: Pose::Die,
            pose_tick: 2,
            health_lost: 9,
            flags: StatusFlags(5),
            ..thing(0, 9, 8)
        };
        let exits = vec![Tile::new(1, 2)];
        let (deadline, extracting) = (Some(9), Some((10, 11)));
        let (health, potions, potion_cooldown) = ((1, 2), (3, 4), (5, 6));
        view.status.run = Some(RunStatus {
            contest: Some(crate::ContestStatus {
                place: (1, 2),
                points: (3, 4),
                goal: Some(Tile::new(5, 6)),
                ring_radius: Some(7),
                has_treasure: true,
            }),
            health,
            potions,
            potion_cooldown,
            crux: 7,
            aether: 8,
            cores: 1,
            has_key: true,
            animals: 2,
            exits_open_tick: 9,
            exit_radius: 12,
            deadline,
            extracting,
            exits: exits.into(),
            downed: Some((13, 14)),
            reviving: Some((15, 16)),
            spectating: Some(ThingId(17)),
            pings: PingKind::ALL.map(|kind| Ping { kind, at: Tile::new(5, 6) }).into(),
        });
        view.team = [
            TeammateState::Active,
            TeammateState::Away,
            TeammateState::Downed,
            TeammateState::Dead(Some(Tile::new(3, 4))),
            TeammateState::Out,
        ]
        .map(|state| TeammateStatus { state, health_lost: 2, bearing: Some(Angle(32)) })
        .into();
        let loadout = Arc::make_mut(&mut view.loadout);
        (loadout.rescued, loadout.team) = (2, vec![Teammate { thing: ThingId(17), name: "Ash".into(), is_bot: true }]);
        let win_condition = crate::WinCondition::Treasure;
        loadout.contest = Some(crate::ContestCard {
            win_condition,
            objective: "a".into(),
            levels: 3,
            self_revives: true,
            truce_end_tick: 300,
        });
        view.nearby_loot = vec![LootEntry { item: crate::net::codec::tests::item(), owner: Some("Ash".into()) }];
        let events = vec![
            GameEvent::Hit { target: ThingId(3), amount: 12, critical: true, mine: false },
            GameEvent::Healed(5),
            GameEvent::Gained(Price { currency: Currency::Potion, amount: 1 }),
            GameEvent::Notice { text: "t".into(), kind: crate::NoticeKind::Info, rarity: Some(Rarity::Legendary) },
        ];
        [first, encoder.encode(&view, Some(4), events)]
    }

    #[test]
    fn tiles_and_archetypes_are_sent_only_once_in_range() {
        let row = ".".repeat(60);
        let mut view = view(Terrain::from_ascii(&[&row, &row, &row]));
        view.things = vec![thing(1, 0, 0)];
        let (mut encoder, mut replica) = (Encoder::default(), Replica::default());
        let reach = |replica: &Replica| (0..60).rfind(|&x| replica.terrain().code(Tile::new(x, 2)) != 0);

        let snapshot = encoder.encode(&view, None, Vec::new());
        assert_eq!(snapshot.archetypes.len(), 1);
        replica.apply(snapshot).unwrap();
        assert_eq!(reach(&replica), Some(17));

        view.body.position = Tile::new(12, 2).centre();
        replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
        assert_eq!(reach(&replica), Some(27));
    }

    #[test]
    fn a_crowd_keeps_to_the_budget_and_the_nearest_never_wait() {
        let mut view = view(hall());
        let (mut encoder, mut replica) = (Encoder::default(), Replica::default());
        let crowd = |step: i32| (0..150).map(move |id| thing(id, 40 + i32::from(id), 40 + step * 3));
        for step in 0..12 {
            view.things = crowd(step).collect();
            let snapshot = encoder.encode(&view, None, Vec::new());
            assert!(step == 0 || encoded_length(&snapshot) as i32 <= SNAPSHOT_BUDGET + MAX_SURPLUS);
            replica.apply(snapshot).unwrap();
            assert_eq!(replica.things()[0], view.things[0]);
        }
        assert_eq!(replica.things().len(), view.things.len());
        assert!(replica.things().iter().all(|thing| thing.position.y > 40 * PIXEL), "a far thing starved");
    }

    /// Returns how many snapshots a new thing 12 tiles away is deferred, while updates to nearer things exceed the
    /// budget.
    fn delay_when_over_budget(role: Role) -> Option<usize> {
        let mut view = view(hall());
        view.archetypes = Arc::new([Role::Pickup, role].map(|role| Arc::new(Archetype::new("a", role))).into());
        let (mut encoder, mut replica) = (Encoder::default(), Replica::default());
        let new_thing = Thing { archetype: ArchetypeId(1), ..thing(500, 40 + 12 * 16, 40) };
        let mut has_it = (0..100).map(|step| {
            view.things = (0..120).map(|id| thing(id, 44 + i32::from(id) / 12, 30 + step % 2 * 20)).collect();
            view.things.extend((step >= 10).then_some(new_thing));
            replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
            replica.thing(new_thing.id).is_some()
        });
        has_it.position(|has_it| has_it).map(|step| step - 10)
    }

    #[test]
    fn over_budget_a_new_threat_is_sent_at_once_and_other_new_things_soon() {
        let wait = delay_when_over_budget(Role::Chest);
        assert!(wait.is_some_and(|wait| (1..8).contains(&wait)), "{wait:?}");
        let warning = Role::Telegraph { shape: Shape::Circle { radius: 1 }, ticks: 12 };
        for role in [warning, Role::Enemy { radius: 1, rank: EnemyRank::Common }, Role::Projectile, Role::Hero] {
            assert_eq!(delay_when_over_budget(role), Some(0));
        }
    }

    #[test]
    fn prediction_over_a_slow_clean_link_is_never_corrected() {
        let mut view = view(hall());
        let (mut encoder, mut replica, mut predictor) = (Encoder::default(), Replica::default(), Predictor::default());
        replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
        predictor.reset(&replica);
        let mut in_flight = std::collections::VecDeque::new();
        for tick in 0..300u16 {
            in_flight.push_back(predictor.predict(Controls((tick / 7 * 37) % 512), 0, &replica));
            if in_flight.len() > 5 {
                let input = in_flight.pop_front().unwrap();
                view.body.step(input.controls, &MOVE_CONFIG, &view.terrain);
                replica.apply(encoder.encode(&view, Some(input.sequence), Vec::new())).unwrap();
                assert_eq!(predictor.reconcile(&replica), Point::default());
                assert_eq!(predictor.unacked_inputs(), 5);
            }
        }
        view.body = MoveState::at(Tile::new(7, 1).centre());
        replica.apply(encoder.encode(&view, Some(299), Vec::new())).unwrap();
        assert_ne!(predictor.reconcile(&replica), Point::default());
        assert_eq!(*predictor.body(), view.body);
    }

    fn crowds() -> impl Strategy<Value = Vec<Thing>> {
        let fields = (0..400, 0..400, any::<u8>(), 0..10usize, any::<u32>(), 0..3u16);
        prop::collection::btree_map(0..30u16, fields, 0..20).prop_map(|things| {
            let build = |(id, (x, y, angle, pose, pose_tick, archetype))| Thing {
                angle: Angle(angle),
                pose: Pose::ALL[pose],
                pose_tick,
                archetype: ArchetypeId(archetype),
                ..thing(id, x, y)
            };
            things.into_iter().map(build).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_replica_catches_up_with_any_world(worlds in prop::collection::vec(crowds(), 1..6)) {
            let mut view = view(hall());
            let (mut encoder, mut replica) = (Encoder::default(), Replica::default());
            for things in worlds {
                view.things = things;
                for _ in 0..6 {
                    replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
                }
                prop_assert_eq!(replica.things(), &view.things[..]);
            }
        }

        #[test]
        fn garbage_bits_never_panic(bits in prop::collection::vec(any::<u8>(), 0..80)) {
            let [first, second] = two_snapshots();
            let mut replica = Replica::default();
            replica.apply(first).unwrap();
            if replica.apply(Snapshot { bits: bits.into(), ..second }).is_ok() {
                prop_assert!(replica.things().is_sorted_by_key(|thing| thing.id));
            }
        }
    }
}
