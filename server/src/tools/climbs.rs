//! The scenarios and the report of `simulate tower`.

use std::fmt::Write;
use std::sync::Arc;

use game::content::Content;
use game::tower::Style;
use game::tower::simulation::{Climb, Team, climb};
use protocol::Rarity;
use serde::Serialize;

use super::figures::{mean, percent};

/// One simulated squad: the animal team, the number of players who each have it, and their play style.
#[derive(Clone, Copy)]
pub(super) struct Case(Team, usize, Style);

pub(super) const CASES: [Case; 11] = [
    Case(Team::Starter, 1, Style::Wary),
    Case(Team::Starter, 3, Style::Wary),
    Case(Team::Starter, 1, Style::Heedless),
    Case(Team::Starter, 1, Style::Reckless),
    Case(Team::Of(Rarity::Uncommon), 1, Style::Wary),
    Case(Team::Of(Rarity::Rare), 1, Style::Wary),
    Case(Team::Of(Rarity::Epic), 1, Style::Wary),
    Case(Team::Best, 1, Style::Wary),
    Case(Team::Best, 3, Style::Wary),
    Case(Team::Best, 1, Style::Reckless),
    Case(Team::Best, 3, Style::Reckless),
];

impl Case {
    pub fn climb(self, content: &Arc<Content>, seed: u64) -> Climb {
        climb(content, self.0, self.1, self.2, seed)
    }

    pub fn label(self) -> String {
        format!("{:<8} {:>7}  {:<16}", self.team(), self.1, self.play())
    }

    fn team(self) -> String {
        match self.0 {
            Team::Starter => "starter".into(),
            Team::Of(rarity) => rarity.name().to_lowercase(),
            Team::Best => "best".into(),
        }
    }

    fn play(self) -> &'static str {
        match self.2 {
            Style::Wary => "careful",
            Style::Heedless => "ignores riddles",
            Style::Reckless => "only attacks",
        }
    }
}

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(skip)]
    case: Case,
    team: String,
    players: usize,
    play: &'static str,
    runs: usize,
    /// The highest floor cleared: the minimum, the median and the maximum.
    highest_floor: [u8; 3],
    /// The percentage of climbs that clear floor 10. The next two fields are for floors 30 and 100.
    floor_10_percent: f64,
    floor_30_percent: f64,
    finish_percent: f64,
    /// The mean number of wipes per climb.
    wipes: f64,
    /// The mean length of a climb.
    minutes: f64,
}

impl Row {
    pub fn new(case: Case, climbs: &[&Climb]) -> Self {
        let mut floors: Vec<u8> = climbs.iter().map(|climb| climb.highest).collect();
        floors.sort_unstable();
        let cleared = |floor| percent(floors.iter().map(|&highest| highest >= floor));
        Self {
            case,
            team: case.team(),
            players: case.1,
            play: case.play(),
            runs: climbs.len(),
            highest_floor: [0, floors.len() / 2, floors.len() - 1].map(|place| floors[place]),
            floor_10_percent: cleared(10),
            floor_30_percent: cleared(30),
            finish_percent: cleared(100),
            wipes: mean(climbs.iter().map(|climb| climb.wipes.into())),
            minutes: mean(climbs.iter().map(|climb| f64::from(climb.seconds) / 60.0)),
        }
    }
}

pub(super) fn table_and_chart(rows: &[Row]) -> Result<String, std::fmt::Error> {
    let mut text =
        String::from("animals  players  play              runs  floor 10  floor 30  floor 100  wipes  minutes\n");
    for Row { case, runs, floor_10_percent, floor_30_percent, finish_percent, wipes, minutes, .. } in rows {
        write!(text, "{} {runs:>5} {floor_10_percent:>8.1}% {floor_30_percent:>8.1}% ", case.label())?;
        writeln!(text, "{finish_percent:>9.1}% {wipes:>6.1} {minutes:>8.1}")?;
    }
    writeln!(text, "\nThe highest floor cleared, from 0 to 100: # by every climb, = by half, - by some.")?;
    for Row { case, highest_floor, .. } in rows {
        let mark = |cell: u8| ['#', '=', '-', '.'][highest_floor.iter().filter(|&&floor| floor < 2 * cell).count()];
        let [least, median, most] = highest_floor;
        writeln!(text, "{} {} {least} / {median} / {most}", case.label(), (1..=50).map(mark).collect::<String>())?;
    }
    Ok(text)
}
