//! Statistical and fairness tests of the cannon, over many whole matches.

use super::*;
use crate::content::Difficulty;
use crate::modes::candy::cannon::{Aim, PlannedShot};
use crate::sim::candy::candy_with_bots;

/// Bots play one match in this many. In the rest, players move at random, which is much faster.
const BOT_MATCH_INTERVAL: u64 = 20;

#[derive(Default)]
struct VolleyStats {
    sizes: [[u32; 3]; 3],
    aims: [u32; 4],
    moved: u32,
    /// How many times an untrapped player was found walled in, which is allowed only in a match's last 30 seconds.
    sealed: u32,
}

/// Counts reachable cells, stopping at about 12, with a flood fill that shares no code with the game's.
fn reachable_cells(from: Cell, sticky: CellSet) -> usize {
    let mut found = vec![from];
    let mut next = 0;
    while next < found.len() && found.len() < 12 {
        for cell in protocol::Direction::ALL.map(|direction| found[next].neighbour(direction)) {
            if CellSet::FLOOR.has(cell) && !sticky.has(cell) && !found.contains(&cell) {
                found.push(cell);
            }
        }
        next += 1;
    }
    found.len()
}

fn check_match(seed: u64, stats: &mut VolleyStats) {
    let (mut game, mut bots) = candy_with_bots(&vec![Difficulty::Normal; 2 + seed as usize % 7], seed, &content());
    let mut rng = Rng::new(seed.into(), RngStream::Bot);
    let mut inputs = Vec::new();
    let mut picked = None;
    while game.now + 1 < game.play_span.end {
        if seed.is_multiple_of(BOT_MATCH_INTERVAL) {
            inputs.clear();
            for bot in &mut bots {
                bot.push_inputs(&game, &mut inputs);
            }
        } else if game.now.is_multiple_of(SECOND / 2) {
            let wander = |seat| (Seat(seat), Input::Controls { controls: Controls(1 << rng.below(4)), lag: 0 });
            inputs = (0..bots.len() as u8).map(wander).collect();
        }
        let before = game.board.sticky;
        let age = (game.now + 1).saturating_sub(COUNTDOWN_TICKS);
        game.step(&inputs, &mut Vec::new());
        let is_sealed = |player: &&Player| {
            player.is_free()
                && player.runner.cleanser_steps_left == 0
                && reachable_cells(player.runner.cell, game.board.sticky) < 12
        };
        if game.board.sticky != before {
            let sealed = game.players.iter().filter(is_sealed).count() as u32;
            assert!(sealed == 0 || age >= 150 * SECOND, "seed {seed}: walled in at tick {age}");
            stats.sealed += sealed;
        }
        if age == 0 || !age.is_multiple_of(5 * SECOND) {
            continue;
        }
        assert_eq!(game.cannon.last_volley.len(), 5);
        for &PlannedShot { aim, rolled, fired } in &game.cannon.last_volley {
            stats.sizes[(age / (60 * SECOND)) as usize][(rolled.size.0 + rolled.size.1 - 2) as usize] += 1;
            stats.aims[[Aim::Bottleneck, Aim::FreeCell, Aim::Anywhere]
                .iter()
                .position(|&it| it == aim)
                .map_or(0, |it| it + 1)] += 1;
            stats.moved += u32::from(fired != Some(rolled));
            if let Aim::Player(seat) = aim {
                assert_ne!(picked.replace(seat), Some(seat), "seed {seed}: picked twice running");
            }
            let square = fired.filter(|shot| shot.size == (2, 2));
            assert!(
                square.is_none_or(|shot| !shot.cells().any(|cell| game.occupied().has(cell))),
                "seed {seed}: a 2x2 on a player"
            );
        }
        // The whole volley must leave each player open ground where they stand, without any candy being cleared.
        let after = game.board.sticky | game.cannon.target_cells();
        for player in
            game.players.iter().filter(|it| it.is_free() && it.runner.cleanser_steps_left == 0 && age < 148 * SECOND)
        {
            assert!(
                reachable_cells(player.runner.cell, after) >= 12,
                "seed {seed}: the volley of tick {age} walls a player in"
            );
        }
    }
}

/// Asserts that the counts match the percentages to within four standard errors.
fn assert_shares<const N: usize>(counts: [u32; N], percents: [u32; N]) {
    let all = f64::from(counts.iter().sum::<u32>());
    for (count, share) in counts.into_iter().zip(percents.map(|percent| f64::from(percent) / 100.0)) {
        assert!(
            (f64::from(count) - all * share).abs() <= 4.0 * (all * share * (1.0 - share)).sqrt(),
            "{counts:?} against {percents:?}"
        );
    }
}

#[test]
fn shots_keep_their_weights_and_every_volley_is_fair() {
    check_matches(200);
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn over_a_thousand_matches_shots_keep_their_weights_and_every_volley_is_fair() {
    check_matches(1000);
}

fn check_matches(matches: u64) {
    let mut stats = VolleyStats::default();
    for seed in 0..matches {
        check_match(seed, &mut stats);
    }
    assert_shares(stats.aims, [60, 25, 10, 5]);
    for (counts, percents) in stats.sizes.into_iter().zip([[60, 40, 0], [30, 55, 15], [15, 55, 30]]) {
        assert_shares(counts, percents);
    }
    assert!(stats.moved > 0 && stats.sealed > 0, "the rules were never needed, or never lapsed");
}
