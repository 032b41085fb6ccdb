//! Tests of fog of war: what a player is sent about rivals behind walls, and about their actions.

use protocol::{Encoder, Replica, Snapshot, Tile, Visibility};

use super::crowd::{SWING_EAST, press};
use super::*;

/// Places two rivals `tiles` apart, with no line of sight even from neighbouring tiles. Each has `clearance` tiles of
/// floor around it.
fn walled_apart(tiles: std::ops::Range<i32>, clearance: i32) -> TestRun {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    let terrain = run.dungeon.world.levels[0].terrain.clone();
    let is_clear = |tile: &Tile| tile.around(clearance).all(|near| !terrain.kind(near).solid);
    let floor: Vec<Tile> = terrain.tiles().filter(is_clear).collect();
    let is_wall = |tile| terrain.kind(tile).wall;
    let is_suitable = |&(eye, spot): &(Tile, Tile)| {
        tiles.contains(&(eye.centre().distance(spot.centre()) / TILE))
            && eye.around(1).all(|from| {
                spot.around(1 + clearance).all(|to| is_wall(from) || is_wall(to) || !terrain.in_sight(from, to))
            })
    };
    let (eye, spot) =
        floor.iter().flat_map(|&eye| floor.iter().map(move |&spot| (eye, spot))).find(is_suitable).unwrap();
    run.teleport(eye.centre());
    run.dungeon.world.heroes[1].body.position = spot.centre();
    run.wait(TICK_RATE);
    run
}

fn is_sent(run: &TestRun) -> bool {
    run.view(0).things.iter().any(|thing| thing.id == run.dungeon.world.heroes[1].thing.id)
}

fn snapshot(run: &mut TestRun, encoder: &mut Encoder) -> Snapshot {
    let events = run.effects.drain(..).filter_map(|effect| match effect {
        (Seat(0), Effect::Event(event)) => Some(event),
        _ => None,
    });
    let events: Vec<_> = events.collect();
    encoder.encode(&run.view(0), None, &events)
}

#[test]
fn a_rival_behind_a_wall_is_sent_only_while_it_makes_a_noise_within_earshot() {
    for (tiles, is_heard) in [(5..7, true), (11..13, false)] {
        let mut run = walled_apart(tiles, 0);
        run.send_as(1, press(Controls::EAST));
        assert!(!is_sent(&run));
        run.send_as(1, press(SWING_EAST));
        assert_eq!(is_sent(&run), is_heard);
        run.wait(TICK_RATE);
        assert!(!is_sent(&run));
    }
}

/// The rival shoots, is chased and damaged, kills an enemy, opens a chest, drops an item, and dies.
#[test]
fn nothing_that_a_rival_does_out_of_sight_and_earshot_changes_what_a_player_is_sent() {
    let sent = |is_busy: bool| {
        let mut run = walled_apart(12..13, 1);
        let mut encoder = Encoder::default();
        let World { rules, sim, levels, heroes, .. } = &mut run.dungeon.world;
        let spot = heroes[1].body.position;
        heroes[1].build.run_bonuses = crate::content::Stats::only(Stat::Wave, 50);
        heroes[1].recompute_stats(&rules.content);
        levels[0].loot.add_chest(0, spot, rules, sim);
        if is_busy {
            let kind = &rules.content.enemies["rattler"];
            levels[0].enemies.push(Enemy::new(kind, None, BASE_STRENGTH, spot + Point::new(0, TILE), sim));
        }
        let input_at = |tick| match tick {
            0 => press(Controls::USE),
            60..150 => press(Controls::ATTACK),
            150 => Input::Command(Command::Drop(ItemId(11))),
            160 => Input::Command(Command::GiveUp),
            161 => Input::ResultCommitted,
            _ => press(Controls::NONE),
        };
        let play = |tick| {
            run.send_as(1, if is_busy { input_at(tick) } else { press(Controls::NONE) });
            snapshot(&mut run, &mut encoder)
        };
        let snapshots: Vec<Snapshot> = (0..200).map(play).collect();
        assert_eq!(run.dungeon.world.heroes[1].record.kills, u32::from(is_busy));
        snapshots
    };
    assert_eq!(sent(true).iter().zip(sent(false)).position(|(busy, idle)| *busy != idle), None);
}

#[test]
fn a_chest_out_of_sight_stays_as_it_was_last_seen_until_it_is_seen_again() {
    let mut run = walled_apart(12..13, 1);
    let mut encoder = Encoder::default();
    let mut replica = Replica::default();
    let World { rules, sim, levels, heroes, .. } = &mut run.dungeon.world;
    let far_position = heroes[0].body.position;
    let spot = heroes[1].body.position;
    levels[0].loot.add_chest(0, spot, rules, sim);
    let chest = levels[0].loot.chests[0].thing.id;
    let mut pose_from = |run: &mut TestRun, place| {
        run.teleport(place);
        replica.apply(snapshot(run, &mut encoder)).unwrap();
        replica.thing(chest).map(|chest| chest.pose)
    };
    assert_eq!([spot, far_position].map(|place| pose_from(&mut run, place)), [Some(Pose::Idle); 2]);
    run.send_as(1, press(Controls::USE));
    assert_eq!([far_position, spot].map(|place| pose_from(&mut run, place)), [Some(Pose::Idle), Some(Pose::Open)]);
}

/// The client interpolates from the rival's previous position, so it needs that position too.
#[test]
fn a_rival_is_sent_from_a_step_before_any_tile_on_which_a_client_would_draw_it() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    let terrain = run.dungeon.world.levels[0].terrain.clone();
    let mut drawn = 0;
    let mut withheld = 0;
    for eye in terrain.tiles().filter(|&tile| !terrain.kind(tile).solid).step_by(97) {
        run.teleport(eye.centre());
        let mut replica = Replica::default();
        replica.apply(Encoder::default().encode(&run.view(0), None, &[])).unwrap();
        for spot in eye.around(13).filter(|&tile| !terrain.kind(tile).solid) {
            let rival = &mut run.dungeon.world.heroes[1];
            rival.body.position = spot.centre();
            rival.thing.position = spot.centre();
            if spot
                .around(1)
                .any(|near| !terrain.kind(near).wall && replica.visibility().get(near) == Visibility::Visible)
            {
                assert!(is_sent(&run), "{spot:?} from {eye:?}");
                drawn += 1;
            }
            withheld += usize::from(!is_sent(&run));
        }
    }
    assert!(drawn > 500 && withheld > 500, "{drawn} {withheld}");
}
