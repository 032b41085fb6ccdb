//! Tests of fog of war: what a player is sent about rivals behind walls, and about their actions.

use protocol::{Encoder, Replica, Sight, Snapshot, Tile};

use super::crowd::{SWING_EAST, press};
use super::*;

/// Places two rivals `tiles` apart, with no line of sight even from neighbouring tiles. Each has `clearance` tiles of
/// floor around it.
fn walled_apart(tiles: std::ops::Range<i32>, room: i32) -> Table {
    let mut table = Table::of("pvpve", &[0, 1]);
    let terrain = table.dungeon.levels[0].terrain.clone();
    let is_clear = |tile: &Tile| tile.around(room).all(|near| !terrain.kind(near).solid);
    let floor: Vec<Tile> = terrain.tiles().filter(is_clear).collect();
    let is_wall = |tile| terrain.kind(tile).wall;
    let is_fit = |&(eye, spot): &(Tile, Tile)| {
        tiles.contains(&(eye.centre().distance(spot.centre()) / TILE))
            && eye
                .around(1)
                .all(|from| spot.around(1 + room).all(|to| is_wall(from) || is_wall(to) || !terrain.in_sight(from, to)))
    };
    let (eye, spot) = floor.iter().flat_map(|&eye| floor.iter().map(move |&spot| (eye, spot))).find(is_fit).unwrap();
    table.teleport(eye.centre());
    table.dungeon.heroes[1].body.position = spot.centre();
    table.pass(TICK_RATE);
    table
}

fn is_sent(table: &Table) -> bool {
    table.view(0).things.iter().any(|thing| thing.id == table.dungeon.heroes[1].thing.id)
}

fn snapshot(table: &mut Table, encoder: &mut Encoder) -> Snapshot {
    let cues = table.effects.drain(..).filter_map(|effect| match effect {
        (Seat(0), Effect::Cue(cue)) => Some(cue),
        _ => None,
    });
    let cues = cues.collect();
    encoder.encode(&table.view(0), None, cues)
}

#[test]
fn a_rival_behind_a_wall_is_sent_only_while_it_makes_a_noise_within_earshot() {
    for (tiles, is_heard) in [(5..7, true), (11..13, false)] {
        let mut table = walled_apart(tiles, 0);
        table.act(1, press(Controls::EAST));
        assert!(!is_sent(&table));
        table.act(1, press(SWING_EAST));
        assert_eq!(is_sent(&table), is_heard);
        table.pass(TICK_RATE);
        assert!(!is_sent(&table));
    }
}

/// The rival shoots, is chased and damaged, kills an enemy, opens a chest, drops an item, and dies.
#[test]
fn nothing_that_a_rival_does_out_of_sight_and_earshot_changes_what_a_player_is_sent() {
    let sent = |is_busy: bool| {
        let (mut table, mut encoder) = (walled_apart(12..13, 1), Encoder::default());
        let Dungeon { rules, stage, levels, heroes, .. } = &mut table.dungeon;
        let spot = heroes[1].body.position;
        heroes[1].boons = crate::stats::Stats::only(Stat::Wave, 50);
        heroes[1].refit(&rules.content);
        levels[0].treasure.add_chest(0, spot, rules, stage);
        if is_busy {
            let species = &rules.content.enemies["rattler"];
            levels[0].enemies.push(Enemy::new(species, None, PLAIN, spot + Point::new(0, TILE), stage));
        }
        let deed = |tick| match tick {
            0 => press(Controls::USE),
            60..150 => press(Controls::ATTACK),
            150 => Input::Drop(ItemId(11)),
            160 => Input::GiveUp,
            161 => Input::Settled,
            _ => press(Controls::NONE),
        };
        let play = |tick| {
            table.act(1, if is_busy { deed(tick) } else { press(Controls::NONE) });
            snapshot(&mut table, &mut encoder)
        };
        let snapshots: Vec<Snapshot> = (0..200).map(play).collect();
        assert_eq!(table.dungeon.heroes[1].kills, u32::from(is_busy));
        snapshots
    };
    assert_eq!(sent(true).iter().zip(sent(false)).position(|(busy, idle)| *busy != idle), None);
}

#[test]
fn a_chest_out_of_sight_stays_as_it_was_last_seen_until_it_is_seen_again() {
    let (mut table, mut encoder, mut replica) = (walled_apart(12..13, 1), Encoder::default(), Replica::default());
    let Dungeon { rules, stage, levels, heroes, .. } = &mut table.dungeon;
    let (afar, spot) = (heroes[0].body.position, heroes[1].body.position);
    levels[0].treasure.add_chest(0, spot, rules, stage);
    let chest = levels[0].treasure.chests[0].thing.id;
    let mut pose_from = |table: &mut Table, place| {
        table.teleport(place);
        replica.apply(snapshot(table, &mut encoder)).unwrap();
        replica.thing(chest).map(|chest| chest.pose)
    };
    assert_eq!([spot, afar].map(|place| pose_from(&mut table, place)), [Some(Pose::Idle); 2]);
    table.act(1, press(Controls::USE));
    assert_eq!([afar, spot].map(|place| pose_from(&mut table, place)), [Some(Pose::Idle), Some(Pose::Open)]);
}

/// The client interpolates from the rival's previous position, so it needs that position too.
#[test]
fn a_rival_is_sent_from_a_step_before_any_tile_on_which_a_client_would_draw_it() {
    let mut table = Table::of("pvpve", &[0, 1]);
    let terrain = table.dungeon.levels[0].terrain.clone();
    let (mut drawn, mut withheld) = (0, 0);
    for eye in terrain.tiles().filter(|&tile| !terrain.kind(tile).solid).step_by(97) {
        table.teleport(eye.centre());
        let mut replica = Replica::default();
        replica.apply(Encoder::default().encode(&table.view(0), None, Vec::new())).unwrap();
        for spot in eye.around(13).filter(|&tile| !terrain.kind(tile).solid) {
            let rival = &mut table.dungeon.heroes[1];
            (rival.body.position, rival.thing.position) = (spot.centre(), spot.centre());
            if spot.around(1).any(|near| !terrain.kind(near).wall && replica.chart().sight(near) == Sight::Visible) {
                assert!(is_sent(&table), "{spot:?} from {eye:?}");
                drawn += 1;
            }
            withheld += usize::from(!is_sent(&table));
        }
    }
    assert!(drawn > 500 && withheld > 500, "{drawn} {withheld}");
}
