//! `simulate tower`: plays squads of bots up the Tower, and formats the results.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::Result;
use game::content::Content;
use game::modes::tower::BotStyle;
use game::sim::tower::{Climb, TeamPreset, climb};
use protocol::Rarity;
use serde::Serialize;

use super::batch::{Batch, mean, percent};

/// One simulated squad, whose players all have the same team of animals and the same bot style.
#[derive(Clone, Copy)]
struct Scenario {
    team: TeamPreset,
    players: usize,
    style: BotStyle,
}

const SCENARIOS: [Scenario; 11] = [
    Scenario { team: TeamPreset::Starter, players: 1, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Starter, players: 3, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Starter, players: 1, style: BotStyle::IgnoresMechanics },
    Scenario { team: TeamPreset::Starter, players: 1, style: BotStyle::AttackOnly },
    Scenario { team: TeamPreset::Of(Rarity::Uncommon), players: 1, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Of(Rarity::Rare), players: 1, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Of(Rarity::Epic), players: 1, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Best, players: 1, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Best, players: 3, style: BotStyle::Careful },
    Scenario { team: TeamPreset::Best, players: 1, style: BotStyle::AttackOnly },
    Scenario { team: TeamPreset::Best, players: 3, style: BotStyle::AttackOnly },
];

pub(super) fn simulate(batch: &Batch, content: &Arc<Content>) -> Result<String> {
    let row = |scenario: Scenario| {
        let Scenario { team, players, style } = scenario;
        TowerRow::new(scenario, &batch.run(&scenario.label(), |seed| climb(content, team, players, style, seed)))
    };
    batch.format(&SCENARIOS.map(row), table_and_chart)
}

impl Scenario {
    fn label(self) -> String {
        format!("{:<8} {:>7}  {:<16}", self.team_name(), self.players, self.style_name())
    }

    fn team_name(self) -> String {
        match self.team {
            TeamPreset::Starter => "starter".into(),
            TeamPreset::Of(rarity) => rarity.name().to_lowercase(),
            TeamPreset::Best => "best".into(),
        }
    }

    fn style_name(self) -> &'static str {
        match self.style {
            BotStyle::Careful => "careful",
            BotStyle::IgnoresMechanics => "ignores riddles",
            BotStyle::AttackOnly => "only attacks",
        }
    }
}

#[derive(Serialize)]
struct TowerRow {
    #[serde(skip)]
    scenario: Scenario,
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
    /// The mean time that a climb spends in battles.
    minutes: f64,
}

impl TowerRow {
    fn new(scenario: Scenario, climbs: &[Climb]) -> Self {
        let mut floors: Vec<u8> = climbs.iter().map(|climb| climb.highest).collect();
        floors.sort_unstable();
        let cleared = |floor| percent(floors.iter().map(|&highest| highest >= floor));
        Self {
            scenario,
            team: scenario.team_name(),
            players: scenario.players,
            play: scenario.style_name(),
            runs: climbs.len(),
            highest_floor: [0, floors.len() / 2, floors.len() - 1].map(|index| floors[index]),
            floor_10_percent: cleared(10),
            floor_30_percent: cleared(30),
            finish_percent: cleared(100),
            wipes: mean(climbs.iter().map(|climb| climb.wipes.into())),
            minutes: mean(climbs.iter().map(|climb| f64::from(climb.seconds) / 60.0)),
        }
    }
}

fn table_and_chart(rows: &[TowerRow]) -> Result<String, std::fmt::Error> {
    let mut text =
        String::from("animals  players  play              runs  floor 10  floor 30  floor 100  wipes  minutes\n");
    for TowerRow { scenario, runs, floor_10_percent, floor_30_percent, finish_percent, wipes, minutes, .. } in rows {
        write!(text, "{} {runs:>5} {floor_10_percent:>8.1}% {floor_30_percent:>8.1}% ", scenario.label())?;
        writeln!(text, "{finish_percent:>9.1}% {wipes:>6.1} {minutes:>8.1}")?;
    }
    writeln!(text, "\nThe highest floor cleared, from 0 to 100: # by every climb, = by half, - by some.")?;
    for TowerRow { scenario, highest_floor, .. } in rows {
        let mark = |cell: u8| ['#', '=', '-', '.'][highest_floor.iter().filter(|&&floor| floor < 2 * cell).count()];
        let [min, median, max] = highest_floor;
        writeln!(text, "{} {} {min} / {median} / {max}", scenario.label(), (1..=50).map(mark).collect::<String>())?;
    }
    Ok(text)
}
