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
    let first = encoder.encode(&view, None, Vec::new());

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
        is_map_charted: false,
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
        GameEvent::Healed(5),
        GameEvent::Gained(CurrencyAmount { currency: Currency::Potion, amount: 1 }),
        GameEvent::Notice { text: "t".into(), kind: NoticeKind::Info, rarity: Some(Rarity::Legendary) },
    ];
    [first, encoder.encode(&view, Some(4), events)]
}

#[test]
fn tiles_and_archetypes_are_sent_only_once_in_range() {
    let row = ".".repeat(60);
    let mut view = view(Terrain::from_ascii(&[&row, &row, &row]));
    view.things = vec![thing(1, 0, 0)];
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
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
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let crowd = |step: i32| (0..150).map(move |id| thing(id, 40 + i32::from(id), 40 + step * 3));
    for step in 0..12 {
        view.things = crowd(step).collect();
        let snapshot = encoder.encode(&view, None, Vec::new());
        assert!(step == 0 || encoded_length(&snapshot) as i32 <= SNAPSHOT_BUDGET_BYTES + MAX_SURPLUS_BYTES);
        replica.apply(snapshot).unwrap();
        assert_eq!(replica.things()[0], view.things[0]);
    }
    assert_eq!(replica.things().len(), view.things.len());
    assert!(replica.things().iter().all(|thing| thing.position.y > 40 * PIXEL), "a far thing was never updated");
}

/// Returns how many snapshots a new thing 12 tiles away is deferred, while updates to nearer things exceed the
/// budget.
fn delay_when_over_budget(role: Role) -> Option<usize> {
    let mut view = view(hall());
    view.archetypes = Arc::new([Role::Pickup, role].map(|role| Arc::new(Archetype::new("a", role))).into());
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let new_thing = Thing { archetype: ArchetypeId(1), ..thing(500, 40 + 12 * 16, 40) };
    for step in 0..100 {
        view.things = (0..120).map(|id| thing(id, 44 + i32::from(id) / 12, 30 + step % 2 * 20)).collect();
        view.things.extend((step >= 10).then_some(new_thing));
        replica.apply(encoder.encode(&view, None, Vec::new())).unwrap();
        if replica.thing(new_thing.id).is_some() {
            return Some(step as usize - 10);
        }
    }
    None
}

#[test]
fn over_budget_a_new_threat_is_sent_at_once_and_other_new_things_soon() {
    let wait = delay_when_over_budget(Role::Chest);
    assert!(wait.is_some_and(|wait| (1..8).contains(&wait)), "{wait:?}");
    let telegraph = Role::Telegraph { shape: Shape::Circle { radius: 1 }, ticks: 12 };
    for role in [telegraph, Role::Enemy { radius: 1, rank: EnemyRank::Common }, Role::Projectile, Role::Hero] {
        assert_eq!(delay_when_over_budget(role), Some(0));
    }
}

#[test]
fn prediction_over_a_slow_clean_link_is_never_corrected() {
    let mut view = view(hall());
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let mut predictor = Predictor::default();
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
        let mut encoder = Encoder::default();
        let mut replica = Replica::default();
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
