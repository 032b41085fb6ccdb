//! Arena balance simulation: bots play Candy Cannon, the Delve and other arena games with no server.

use std::sync::Arc;

use protocol::{Cell, Cells};

use crate::arena::{CANDY, Plan};
use crate::bot::SeatedBot;
use crate::candy::{self, Candy};
use crate::content::{Content, Skill, TICK_RATE};
use crate::matches::Match;
use crate::mode::{Mode, Placing, Seat};
use crate::trial;

/// Statistics from one simulated Candy Cannon match.
pub struct Bout {
    pub winner: usize,
    pub winning_start: Cell,
    pub winning_score: u32,
    /// All players' points in the whole match.
    pub points: u32,
    pub late_points: u32,
    /// The percentage of the floor that candy covers at the end.
    pub sticky_percent: u32,
}

/// Statistics from one simulated Delve.
pub struct Delve {
    /// Whether the hero escaped with the treasure.
    pub has_escaped: bool,
    /// Whether the hero was killed before the collapse.
    pub is_slain: bool,
    pub seconds: u32,
}

/// Creates a Candy Cannon match with default settings and a bot for each seat. Seat 0 counts as a human, so it receives
/// events.
pub fn table(skills: &[Skill], seed: u64, content: &Arc<Content>) -> (Candy, Vec<SeatedBot>) {
    let Match::Candy(usual) = Plan::new(CANDY, content).call(Vec::new(), seed.into(), content) else {
        unreachable!("it is Candy Cannon")
    };
    let setup = candy::Setup { roster: skills.iter().map(|&skill| ("Bot".into(), Some(skill))).collect(), ..usual };
    let (bots, mut setup) = (Match::Candy(setup.clone()).bots(), setup);
    setup.roster[0].1 = None;
    (Candy::new(&setup, content.clone()).expect("there are 1 to 8 skills"), bots)
}

pub fn candy(skills: &[Skill], seed: u64, content: &Arc<Content>) -> Bout {
    let ((mut candy, mut bots), mut inputs) = (table(skills, seed, content), Vec::new());
    let look = |candy: &Candy| candy.view(Seat(0)).expect("nobody leaves");
    let (start, mut late) = (look(&candy), look(&candy));
    while candy.tick() < start.card.span.1 {
        bots.iter_mut().for_each(|bot| bot.play(&candy, &mut inputs));
        candy.step(&inputs, &mut Vec::new());
        inputs.clear();
        if candy.tick() + 60 * TICK_RATE == start.card.span.1 {
            late = look(&candy);
        }
    }
    let (end, points) =
        (look(&candy), |view: &protocol::CandyView| view.state.players.iter().map(|it| it.score).sum::<u32>());
    let winner = end.state.players.iter().position(|player| player.place == 1).unwrap_or(0);
    Bout {
        winner,
        winning_start: start.state.players[winner].runner.cell,
        winning_score: end.state.players[winner].score,
        points: points(&end),
        late_points: points(&end) - points(&late),
        sticky_percent: 100 * end.sticky.count() / Cells::FLOOR.count(),
    }
}

/// Plays an arena match in which a Normal bot stands in for the only human. The seed selects the class.
pub fn contest(plan: &Plan, seed: u64, content: &Arc<Content>) -> Placing {
    let classes = content.classes_in_order();
    let what = plan.call(vec![trial::newcomer(classes[seed as usize % classes.len()].0, 0)], seed.into(), content);
    let trial =
        trial::run(&what, |what, seat| what.bot(seat, Skill::Normal), None, content).expect("a plan can be played");
    trial.placings.into_iter().next().expect("every match is placed").1
}

/// Plays a game whose deadline is `Deadline::Chain`. `chain` is an index into `chains.toml`.
pub fn delve(game: &str, chain: usize, seed: u64, content: &Arc<Content>) -> Delve {
    let Placing { podium, seconds, .. } =
        contest(&Plan { choices: vec![chain], ..Plan::new(game, content) }, seed, content);
    Delve { has_escaped: podium.is_won, is_slain: podium.heading == crate::dungeon::SLAIN, seconds }
}
