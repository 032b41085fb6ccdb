//! Tests of the encoder, together with the replica and the predictor that consume its snapshots.

use proptest::prelude::*;

use super::*;
use crate::world::movement::tests::{MOVE_CONFIG, hall};
use crate::*;

fn view(terrain: Terrain) -> View {
    View {
        tick: 1,
        zone: Arc::new(Zone { name: "Hall".into(), tick_rate: 30, is_dark: true, ..Zone::default() }),
        terrain: Arc::new(terrain),
        trail: Arc::default(),
        archetypes: Arc::new(["a", "b", "c"].map(|art| Arc::new(Archetype::new(art, Role::Hero))).into()),
        body: MoveState::at(Tile::new(2, 2).centre()),
        status: Status::default(),
        loadout: Arc::new(Loadout { move_config: MOVE_CONFIG, ..Loadout::default() }),
        team: Vec::new(),
        nearby_loot: Vec::new(),
        build: Arc::default(),
        things: Vec::new(),
        has_fog_of_war: false,
    }
}

fn thing(id: u16, x: i32, y: i32) -> Thing {
    Thing { id: ThingId(id), position: Point::new(x * PIXEL, y * PIXEL), ..Thing::default() }
}

/// Returns a full snapshot and a delta, which together use every variant that a snapshot can hold.
pub(crate) fn two_snapshots() -> [Snapshot; 2] {
    let telegraph = |shape| Role::Telegraph { shape, ticks: 15 };
    let roles = [
        Role::Hero,
        Role::Enemy { radius: 90, rank: EnemyRank::Common },
        Role::Projectile,
        telegraph(Shape::Circle { radius: 1 }),
        telegraph(Shape::Cone { radius: 2, spread: 3 }),
        telegraph(Shape::Lane { length: 4, radius: 5 }),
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
    for (archetype, interaction) in
        archetypes.iter_mut().zip([Interaction::Activate, screen, Interaction::Talk(vec!["t".into()])])
    {
        archetype.prompt = Some(UsePrompt::new("Use", interaction).with_detail("d"));
    }
    let mut view = view(hall());
    view.things = (0..20).map(|id| Thing { archetype: ArchetypeId(id), ..thing(id * 3, 40, 30) }).collect();
    view.archetypes = Arc::new(archetypes.map(Arc::new).into());
    view.trail = Arc::new(vec![Tile::new(1, 2)]);
    let mut encoder = Encoder::default();
    let first = encoder.encode(&view, None, &[]);

    view.tick = 3;
    view.body.step(Controls::DODGE | Controls::EAST, &MOVE_CONFIG, &view.terrain);
    view.body.slow_ticks = 5;
    view.body.stun_ticks = 6;
    view.things.remove(1);
    view.things[0] = Thing {
        angle: Angle(7),
        pose: Pose::Die,
        pose_tick: 2,
        health_lost: 9,
        flags: StatusFlags::BURNING | StatusFlags::SLOWED,
        ..thing(0, 9, 8)
    };
    let boon = BoonCard {
        number: 1,
        name: "B".into(),
        icon: "i".into(),
        text: "t".into(),
        family: Some(0),
        second_family: Some(2),
    };
    view.build = Arc::new(RunBuild {
        pouch: vec![crate::net::codec::tests::consumable()],
        pouch_size: 4,
        boons: vec![boon.clone()],
        offer: vec![boon],
        families: vec![BoonFamilyCard {
            name: "F".into(),
            icon: "i".into(),
            colour: [1, 2, 3],
            set_size: 3,
            bonus: "b".into(),
        }],
    });
    view.status.run = Some(RunStatus {
        tracker: Some(Tracker {
            text: 1,
            step: TrackerStep::Reach,
            progress: Gauge::new(2, 3),
            target: Some(Tile::new(4, 5)),
        }),
        daily_score: Some(6),
        contest: Some(ContestStatus {
            place: 1,
            teams_left: 2,
            points: 3,
            best_rival_points: 4,
            goal: Some(Tile::new(5, 6)),
            ring_radius: Some(7),
            has_treasure: true,
        }),
        health: Gauge::new(1, 2),
        potions: Gauge::new(3, 4),
        potion_cooldown: TickSpan { start: 5, end: 6 },
        crux: 7,
        aether: 8,
        cores: 1,
        has_key: true,
        animals: 2,
        exits_open_tick: 9,
        exit_radius: 12,
        deadline: Some(9),
        extracting: Some(TickSpan { start: 10, end: 11 }),
        barrier: 17,
        has_used_map: false,
        exits: [KnownExit { tile: Tile::new(1, 2), lock: Some(ExitLock::Toll(40)), closes_at: Some(18) }].into(),
        downed: Some(TickSpan { start: 13, end: 14 }),
        reviving: Some(TickSpan { start: 15, end: 16 }),
        spectating: Some(ThingId(17)),
        pings: PingKind::ALL.map(|kind| Ping { kind, at: Tile::new(5, 6) }).into(),
    });
    view.team = [
        TeammateState::Active,
        TeammateState::Disconnected,
        TeammateState::Downed,
        TeammateState::Dead(Some(Tile::new(3, 4))),
        TeammateState::LeftAlive,
    ]
    .map(|state| TeammateStatus { state, health_lost: 2, bearing: Some(Angle(32)) })
    .into();
    let loadout = Arc::make_mut(&mut view.loadout);
    loadout.rescued_count = 2;
    loadout.team = vec![Teammate { thing: ThingId(17), name: "Ash".into(), is_bot: true }];
    loadout.contest = Some(ContestCard {
        win_condition: WinCondition::Treasure,
        objective: "a".into(),
        levels: 3,
        self_revives: true,
        truce_end_tick: 300,
    });
    view.nearby_loot = vec![LootEntry { item: crate::net::codec::tests::item(), owner: Some("Ash".into()) }];
    let events = vec![
        GameEvent::Hit { target: ThingId(3), amount: 12, is_critical: true, is_own_hit: false },
        GameEvent::Hit { target: ThingId(6), amount: 12, is_critical: true, is_own_hit: false },
        GameEvent::Hit { target: ThingId(7), amount: 12, is_critical: true, is_own_hit: false },
        GameEvent::Healed(5),
        GameEvent::Gained(CurrencyAmount { currency: Currency::Potion, amount: 1 }),
        GameEvent::Notice { text: "t".into(), kind: NoticeKind::Info, rarity: Some(Rarity::Legendary) },
    ];
    [first, encoder.encode(&view, Some(4), &events)]
}

#[test]
fn tiles_and_archetypes_are_sent_only_once_in_range() {
    let row = ".".repeat(60);
    let mut view = view(Terrain::from_ascii(&[&row, &row, &row]));
    view.things = vec![thing(1, 0, 0)];
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let reach = |replica: &Replica| (0..60).rfind(|&x| replica.terrain().code(Tile::new(x, 2)) != 0);

    let snapshot = encoder.encode(&view, None, &[]);
    replica.apply(snapshot).unwrap();
    assert_eq!([0, 1].map(|id| replica.archetype(ArchetypeId(id)).is_some()), [true, false]);
    assert_eq!(reach(&replica), Some(17));

    view.body.position = Tile::new(12, 2).centre();
    replica.apply(encoder.encode(&view, None, &[])).unwrap();
    assert_eq!(reach(&replica), Some(27));
}

#[test]
fn a_snapshot_gives_back_the_status_loadout_and_events() {
    let mut replica = Replica::default();
    for snapshot in two_snapshots() {
        replica.apply(snapshot).unwrap();
    }
    let run = replica.status().run.as_ref().unwrap();
    assert_eq!((run.crux, run.daily_score, replica.loadout().rescued_count), (7, Some(6), 2));
    assert_eq!((replica.build().boons.len(), replica.nearby_loot().len(), replica.team().count()), (1, 1, 1));
    let hit = |target| GameEvent::Hit { target: ThingId(target), amount: 12, is_critical: true, is_own_hit: false };
    // The first target has left the view, and the second has not. The client never had the third.
    assert_eq!(replica.events()[..3], [hit(3), hit(6), GameEvent::Healed(5)]);
}

/// Moves 100 things for 60 snapshots. Returns the mean size of the last 30 snapshots, and the worst error in position.
fn follow(mut encoder: Encoder, position: impl Fn(i32, i32) -> Point) -> (usize, i32) {
    let mut view = view(hall());
    let mut replica = Replica::default();
    let (mut bytes, mut worst) = (0, 0);
    for step in 0..60 {
        view.tick += 2;
        let moved = |id: u16| Thing { position: Point::new(9000, 9000) + position(id.into(), step), ..thing(id, 0, 0) };
        view.things = (0..100).map(moved).collect();
        let snapshot = encoder.encode(&view, None, &[]);
        bytes += if step < 30 { 0 } else { snapshot.0.len() };
        replica.apply(snapshot).unwrap();
        for (copy, truth) in replica.things().iter().zip(&view.things) {
            worst = worst.max(copy.position.distance(truth.position.floor_to_pixel()));
        }
    }
    (bytes / 30, worst)
}

#[test]
fn things_that_keep_their_course_cost_almost_nothing() {
    let (bytes, _) = follow(Encoder::default(), |id, step| Angle((7 * id) as u8).vector((20 + id) * step));
    assert!(bytes < 16, "{bytes}");
}

#[test]
fn a_crowd_that_keeps_turning_keeps_to_the_budget_and_to_the_limit_on_error() {
    let circle = |id: i32, step: i32| Angle((id * 7 + step * 5) as u8).vector(2 * TILE);
    let (exact_bytes, exact_error) = follow(Encoder::exact(), circle);
    let (bytes, error) = follow(Encoder::default(), circle);
    assert!(exact_error == 0 && error <= MAX_POSITION_ERROR + PIXEL, "{exact_error} {error}");
    assert!(bytes <= BUDGET_BYTES as usize + 4 && exact_bytes > 100, "{bytes} {exact_bytes}");
}

#[test]
fn prediction_over_a_slow_clean_link_is_never_corrected() {
    let mut view = view(hall());
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let mut predictor = Predictor::default();
    replica.apply(encoder.encode(&view, None, &[])).unwrap();
    predictor.reset(&replica);
    let mut in_flight = std::collections::VecDeque::new();
    for tick in 0..300u16 {
        in_flight.push_back(predictor.predict(Controls((tick / 7 * 37) % 512), 0, &replica));
        if in_flight.len() > 5 {
            let input = in_flight.pop_front().unwrap();
            view.body.step(input.controls, &MOVE_CONFIG, &view.terrain);
            replica.apply(encoder.encode(&view, Some(input.sequence), &[])).unwrap();
            assert_eq!(predictor.reconcile(&replica), Point::default());
            assert_eq!(predictor.unacked_inputs(), 5);
        }
    }
    view.body = MoveState::at(Tile::new(7, 1).centre());
    replica.apply(encoder.encode(&view, Some(299_u16 as u8), &[])).unwrap();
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
    fn a_replica_is_near_any_world_at_once_and_exact_once_that_is_still(worlds in prop::collection::vec(crowds(), 1..6)) {
        let mut view = view(hall());
        let mut encoder = Encoder::default();
        let mut replica = Replica::default();
        for things in worlds {
            view.things = things;
            view.tick += 2;
            replica.apply(encoder.encode(&view, None, &[])).unwrap();
            prop_assert_eq!(replica.things().len(), view.things.len());
            for (copy, truth) in replica.things().iter().zip(&view.things) {
                prop_assert_eq!(Thing { position: truth.position, ..*copy }, *truth);
                prop_assert!(copy.position.within(truth.position, MAX_POSITION_ERROR));
            }
            for _ in 0..12 {
                view.tick += 2;
                replica.apply(encoder.encode(&view, None, &[])).unwrap();
            }
            prop_assert_eq!(replica.things(), &view.things[..]);
        }
    }

    #[test]
    fn garbage_bits_never_panic(bits in prop::collection::vec(any::<u8>(), 0..80)) {
        let [first, _] = two_snapshots();
        let mut replica = Replica::default();
        replica.apply(first).unwrap();
        if replica.apply(Snapshot(bits.into())).is_ok() {
            prop_assert!(replica.things().is_sorted_by_key(|thing| thing.id));
        }
    }
}
