//! Tests of Candy Cannon's rules, each on an empty floor with a cannon that fires no volleys.

mod volleys;

use protocol::{Command, Sweet};

use super::*;
use crate::mode::Commit;

const SECOND: u32 = TICK_RATE;
const IDLE: Controls = Controls::NONE;
const SMACK: Controls = Controls::ATTACK;
const CLEANSE: Controls = Controls::DODGE;

fn content() -> Arc<Content> {
    static CONTENT: std::sync::LazyLock<Arc<Content>> =
        std::sync::LazyLock::new(|| Content::embedded().unwrap().into());
    CONTENT.clone()
}

struct TestMatch {
    game: Candy,
    effects: Effects,
}

impl TestMatch {
    fn new(players: &[Cell], candy: &[Cell]) -> Self {
        let roster = players.iter().map(|_| ("Ash".into(), None)).collect();
        let setup = Setup { seed: 1.into(), roster, seconds: 180, volley_seconds: 5, shots: 0 };
        let mut game = Candy::new(&setup, content()).unwrap();
        game.now = COUNTDOWN_TICKS;
        game.board.sticky = candy.iter().copied().collect();
        for (player, &cell) in game.players.iter_mut().zip(players) {
            player.runner.cell = cell;
        }
        game.board.retain_sweets(CellSet::default());
        Self { game, effects: Vec::new() }
    }

    /// Holds `buttons`, indexed by seat, for this many ticks.
    fn hold(&mut self, buttons: &[Controls], ticks: u32) {
        let inputs: Vec<_> =
            (0..).map(Seat).zip(buttons.iter().map(|&controls| Input::Controls { controls, lag: 0 })).collect();
        for _ in 0..ticks {
            self.game.step(&inputs, &mut self.effects);
        }
    }

    fn runner(&self, seat: usize) -> protocol::Runner {
        self.game.players[seat].runner
    }

    /// Makes the first player charge a smack, then advances half a second, by when it has hit any neighbour.
    fn smack(&mut self) {
        self.hold(&[SMACK], 1);
        self.hold(&[], SECOND / 2);
    }

    fn shoot(&mut self, corner: Cell, flight: u32) {
        self.game.cannon.in_flight.push(protocol::Shot {
            top_left: corner,
            size: (1, 1),
            land_tick: self.game.now + flight,
        });
    }
}

#[test]
fn a_player_takes_five_steps_a_second_and_is_stopped_by_candy_players_walls_and_the_cannon() {
    let mut test =
        TestMatch::new(&[Cell(0, 0), Cell(0, 2), Cell(0, 4), Cell(3, 4), Cell(17, 6), Cell(5, 9)], &[Cell(4, 2)]);
    test.hold(&[Controls::EAST, Controls::EAST, Controls::EAST, IDLE, Controls::EAST, Controls::EAST], SECOND);
    assert_eq!(
        [0, 1, 2, 4, 5].map(|seat| test.runner(seat).cell),
        [Cell(5, 0), Cell(3, 2), Cell(2, 4), Cell(19, 6), Cell(7, 9)]
    );
}

#[test]
fn a_smack_pushes_three_cells_and_stuns_for_a_second_and_the_bar_refills_in_eight() {
    let mut test = TestMatch::new(&[Cell(2, 2), Cell(3, 2)], &[]);
    test.smack();
    assert_eq!(
        (test.runner(0).cell, test.runner(1).cell, test.game.players[0].charged_since),
        (Cell(2, 2), Cell(6, 2), None)
    );
    test.hold(&[SMACK, Controls::SOUTH], SECOND - 1);
    assert_eq!(test.runner(1).cell, Cell(6, 2));
    test.hold(&[SMACK, Controls::SOUTH], 1);
    assert_eq!(test.runner(1).cell, Cell(6, 3));

    test.hold(&[SMACK], 8 * SECOND - SECOND * 3 / 2 - 1);
    assert_eq!(test.game.players[0].charged_since, None);
    test.hold(&[SMACK], 3 * SECOND);
    assert!(test.game.players[0].charged_since.is_some());
    test.hold(&[IDLE], 1);
    assert_eq!(test.game.players[0].charged_since, None);
}

#[test]
fn a_push_ends_in_the_first_candy_and_short_of_a_wall_the_cannon_or_a_player() {
    let push = |players: &[Cell], candy: &[Cell]| {
        let mut test = TestMatch::new(players, candy);
        test.smack();
        assert!(test.runner(1).is_stunned);
        (test.runner(1).cell, test.runner(1).is_trapped)
    };
    assert_eq!(push(&[Cell(2, 2), Cell(3, 2)], &[Cell(5, 2), Cell(6, 2)]), (Cell(5, 2), true));
    assert_eq!(push(&[Cell(2, 2), Cell(3, 2)], &[Cell(7, 2)]), (Cell(6, 2), false));
    assert_eq!(push(&[Cell(2, 2), Cell(2, 1)], &[]), (Cell(2, 0), false));
    assert_eq!(push(&[Cell(1, 2), Cell(0, 2)], &[]), (Cell(0, 2), false));
    assert_eq!(push(&[Cell(5, 9), Cell(6, 9)], &[]), (Cell(7, 9), false));
    assert_eq!(push(&[Cell(2, 2), Cell(3, 2), Cell(5, 2)], &[]), (Cell(4, 2), false));
}

#[test]
fn smacks_within_half_a_second_clash_and_a_later_one_is_too_late() {
    for (gap, clashes) in [(0, true), (SECOND / 2, true), (SECOND / 2 + 1, false)] {
        let mut test = TestMatch::new(&[Cell(2, 2), Cell(3, 2)], &[]);
        test.hold(&[SMACK], gap);
        test.hold(&[SMACK, SMACK], 1);
        let refilled = test.game.now + 8 * SECOND;
        let after = [0, 1].map(|seat| {
            (
                test.runner(seat).cell,
                test.runner(seat).is_stunned,
                test.game.players[seat].private.smack_ready_tick == refilled,
            )
        });
        let hit = [(Cell(2, 2), false, false), (Cell(6, 2), true, false)];
        assert_eq!(after, if clashes { [(Cell(2, 2), true, true), (Cell(3, 2), true, true)] } else { hit }, "{gap}");
    }
}

#[test]
fn a_shot_traps_whoever_is_on_its_cell_or_stepping_to_it_for_eight_seconds_and_that_cell_then_clears() {
    let mut test = TestMatch::new(&[Cell(2, 2), Cell(2, 4), Cell(2, 6)], &[]);
    for cell in [Cell(2, 2), Cell(3, 4), Cell(2, 6)] {
        test.shoot(cell, 2);
    }
    test.hold(&[IDLE, Controls::EAST, Controls::EAST], 2);
    assert_eq!([0, 1, 2].map(|seat| test.runner(seat).is_trapped), [true, true, false]);
    test.hold(&[Controls::EAST | SMACK], 8 * SECOND - 1);
    assert_eq!(
        (test.runner(0).cell, test.game.players[0].charged_since, test.game.board.sticky.count()),
        (Cell(2, 2), None, 3)
    );
    test.hold(&[Controls::EAST], 1);
    assert_eq!((test.runner(0).cell, test.game.board.sticky), (Cell(3, 2), board::single_cell(Cell(2, 6))));
}

#[test]
fn a_cleanser_frees_its_holder_and_clears_five_steps() {
    let row: Vec<Cell> = (1..10).map(|x| Cell(x, 2)).collect();
    let mut test = TestMatch::new(&[Cell(0, 2)], &row);
    test.shoot(Cell(0, 2), 1);
    test.hold(&[CLEANSE], 2);
    assert!(test.runner(0).is_trapped);
    test.game.players[0].runner.has_cleanser = true;
    test.hold(&[CLEANSE | Controls::EAST], 3 * SECOND);
    assert_eq!((test.runner(0).cell, test.runner(0).has_cleanser), (Cell(5, 2), false));
    assert_eq!(test.game.board.sticky, row[5..].iter().copied().collect());
}

#[test]
fn a_tile_that_fits_scores_10_a_pattern_100_and_every_second_pattern_a_cleanser() {
    let mut test = TestMatch::new(&[Cell(0, 0)], &[]);
    let mut step_on = |colour, filled| {
        let player = &mut test.game.players[0];
        player.private.pattern = [1; 9];
        player.private.filled_mask = filled;
        player.runner.step_cooldown = 0;
        test.game.board.sweets = [Sweet { cell: player.runner.cell.offset(1, 0), colour }].into();
        test.hold(&[Controls::EAST], 1);
        (
            test.game.players[0].score,
            test.game.board.sweets.len(),
            test.game.players[0].private.filled_mask,
            test.runner(0).has_cleanser,
        )
    };
    let steps = [step_on(2, 0), step_on(1, 0), step_on(1, 0xff), step_on(1, 0xff)];
    assert_eq!(steps, [(0, 1, 0, false), (10, 0, 1, false), (120, 0, 0, false), (230, 0, 0, true)]);
}

#[test]
fn of_equal_scores_the_earlier_wins_and_whoever_leaves_comes_last_and_is_not_paid() {
    let mut test = TestMatch::new(&START_CELLS[..3], &[]);
    for (player, (score, tick)) in test.game.players.iter_mut().zip([(50, 200), (50, 100), (90, 100)]) {
        player.score = score;
        player.last_score_tick = tick;
    }
    test.game.step(&[(Seat(2), Input::Command(Command::GiveUp))], &mut test.effects);
    test.hold(&[], 190 * SECOND);
    let results: Vec<_> = test
        .effects
        .iter()
        .filter_map(|(seat, it)| {
            if let Effect::Commit(Commit::Arena(it)) = it { Some((seat.0, &*it.podium.heading, it.crux)) } else { None }
        })
        .collect();
    assert_eq!(results, [(2, "You left", 0), (0, "2nd place", 60), (1, "You win!", 90)]);
}

#[test]
fn a_lost_connection_counts_as_leaving_after_half_a_minute() {
    let mut test = TestMatch::new(&START_CELLS[..2], &[]);
    test.game.step(&[(Seat(0), Input::Disconnected), (Seat(1), Input::Disconnected)], &mut test.effects);
    test.hold(&[], 30 * SECOND - 1);
    test.game.step(&[(Seat(1), Input::Connected)], &mut test.effects);
    assert_eq!([0, 1].map(|seat| test.game.players[seat].is_out), [true, false]);
}
