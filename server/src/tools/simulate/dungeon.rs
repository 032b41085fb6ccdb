//! `simulate dungeon`, `simulate boss` and `simulate career`: plays bots through dungeons, and formats the results.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use game::content::{Content, PortalTier, RollRange};
use game::sim::dungeon::{self, Career, RunGoal, SimulatedRun, TOWN_SECONDS, Trial};
use protocol::{Rarity, RunOutcome};
use serde::Serialize;

use super::batch::{Batch, mean, median, percent};

const CHART_WIDTH: usize = 50;
/// The label of the row that covers every class.
const ALL_CLASSES: &str = "all";

/// The ids of the classes and portals to simulate.
pub(super) struct Selection<'a> {
    pub classes: Vec<&'a str>,
    pub portals: Vec<&'a str>,
}

impl<'a> Selection<'a> {
    /// Selects the given class and portal, or all of them where none is given.
    pub fn new(class: Option<&str>, portal: Option<&str>, content: &'a Content) -> Result<Self> {
        Ok(Self {
            classes: select("class", content.classes_in_order().into_iter().map(|(id, _)| id.as_str()), class)?,
            portals: select("portal", content.portals.iter().map(|portal| portal.id.as_str()), portal)?,
        })
    }

    /// Builds a row for each class and, if there are several, one for them all.
    fn rows<T, Row>(&self, results: &[(&str, T)], build: impl Fn(&str, &[&T]) -> Row) -> Vec<Row> {
        let labels = self.classes.iter().copied().chain((self.classes.len() > 1).then_some(ALL_CLASSES));
        let row = |label: &str| {
            let matching = results.iter().filter(|(class, _)| label == ALL_CLASSES || label == *class);
            build(label, &Vec::from_iter(matching.map(|(_, result)| result)))
        };
        labels.map(row).collect()
    }
}

fn select<'a>(kind: &str, ids: impl Iterator<Item = &'a str>, wanted: Option<&str>) -> Result<Vec<&'a str>> {
    let mut ids: Vec<_> = ids.collect();
    if let Some(wanted) = wanted {
        ensure!(ids.contains(&wanted), "there is no {kind} \"{wanted}\"; choose from {}", ids.join(", "));
        ids.retain(|&id| id == wanted);
    }
    Ok(ids)
}

pub(super) fn simulate_runs(
    batch: &Batch,
    selection: &Selection,
    goal: RunGoal,
    content: &Arc<Content>,
) -> Result<String> {
    let mut rows = Vec::new();
    for portal in selection.portals.iter().filter_map(|id| content.portal(id)) {
        let play = |class: &str, seed| dungeon::run(content, portal, Trial::new(class, goal), seed);
        let runs = batch.run_cases(&portal.name, &selection.classes, play);
        rows.extend(selection.rows(&runs, |class, runs| DungeonRow::new(portal, class, runs)));
    }
    batch.format(&rows, table_and_chart)
}

pub(super) fn simulate_careers(batch: &Batch, selection: &Selection, content: &Arc<Content>) -> Result<String> {
    ensure!(content.portals.len() >= 3, "a career needs content with at least three portals");
    let careers = batch.run_cases("careers", &selection.classes, |class, seed| dungeon::career(content, class, seed));
    batch.format(&selection.rows(&careers, CareerRow::new), career_table)
}

/// The statistics of one portal's runs by one class, or by "all".
#[derive(Serialize)]
struct DungeonRow {
    portal: String,
    class: String,
    gear: String,
    runs: usize,
    extractions: usize,
    deaths: usize,
    extract_percent: f64,
    target_percent: [u16; 2],
    boss_percent: f64,
    /// The mean duration of the runs that end in extraction. `kills`, `crux` and `aether` are means of the same runs.
    seconds: f64,
    /// Their median duration, and the time limit.
    median_seconds: u32,
    clock_seconds: u32,
    kills: f64,
    crux: f64,
    aether: f64,
    profit_per_hour: f64,
    extract_percent_by_biome: BTreeMap<String, f64>,
    killers: BTreeMap<String, usize>,
}

impl DungeonRow {
    fn new(portal: &PortalTier, class: &str, runs: &[&SimulatedRun]) -> Self {
        let has_extracted = |simulated: &SimulatedRun| simulated.run.outcome == RunOutcome::Extracted;
        let mean = |value: fn(&SimulatedRun) -> u32| {
            mean(runs.iter().filter(|it| has_extracted(it)).map(|it| value(it).into()))
        };
        let mut killers = BTreeMap::new();
        for simulated in runs {
            if let RunOutcome::Died { killer } = &simulated.run.outcome {
                *killers.entry(if killer.ends_with("(bot)") { "a rival" } else { killer }.into()).or_default() += 1;
            }
        }
        let in_biome = |biome: &str| percent(runs.iter().filter(|it| it.biome == biome).map(|it| has_extracted(it)));
        let RollRange(min, max) = portal.reference_hero.extraction_target;
        let extractions = runs.iter().filter(|it| has_extracted(it)).count();
        Self {
            portal: portal.id.clone(),
            class: class.into(),
            gear: portal.reference_hero.gear.map_or("starter", Rarity::name).to_lowercase(),
            runs: runs.len(),
            extractions,
            deaths: runs.len() - extractions,
            extract_percent: percent(runs.iter().map(|it| has_extracted(it))),
            target_percent: [min, max],
            boss_percent: percent(runs.iter().map(|it| it.killed_boss)),
            seconds: mean(|it| it.run.seconds),
            median_seconds: median(runs.iter().filter(|it| has_extracted(it)).map(|it| it.run.seconds)),
            clock_seconds: 60 * u32::from(portal.minutes),
            kills: mean(|it| it.run.kills),
            crux: mean(|it| it.run.crux),
            aether: mean(|it| it.run.aether),
            profit_per_hour: profit_per_hour(runs),
            extract_percent_by_biome: runs.iter().map(|it| (it.biome.clone(), in_biome(&it.biome))).collect(),
            killers,
        }
    }
}

/// Returns the profit in Crux per hour over all `runs`, with `TOWN_SECONDS` added to each run's time.
pub(super) fn profit_per_hour(runs: &[&SimulatedRun]) -> f64 {
    let hours = runs.iter().map(|it| f64::from(it.run.seconds + TOWN_SECONDS)).sum::<f64>() / 3600.0;
    (runs.iter().map(|it| it.profit as f64).sum::<f64>() / hours).round()
}

/// Formats a table, and a chart of each row's extraction rate against its target.
fn table_and_chart(rows: &[DungeonRow]) -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "portal     class    gear       runs  extract   boss  seconds  median  kills   Crux  Aether  profit/h\n",
    );
    for DungeonRow {
        portal,
        class,
        gear,
        runs,
        extract_percent,
        boss_percent,
        seconds,
        median_seconds,
        kills,
        crux,
        aether,
        profit_per_hour,
        ..
    } in rows
    {
        write!(text, "{portal:<10} {class:<8} {gear:<9} {runs:>5} {extract_percent:>7.1}% {boss_percent:>5.1}% ")?;
        writeln!(
            text,
            "{seconds:>8.0} {median_seconds:>7} {kills:>6.0} {crux:>6.0} {aether:>7.1} {profit_per_hour:>9.0}"
        )?;
    }
    writeln!(text, "\nExtractions, from 0 to 100%. The target lies between the bars.")?;
    for DungeonRow { portal, class, extract_percent, target_percent, .. } in rows {
        let cell = |percent: f64| (percent * CHART_WIDTH as f64 / 100.0).round() as usize;
        let [min, max] = target_percent.map(f64::from);
        let mark = |at| {
            if at == cell(min) || at == cell(max) {
                '|'
            } else if at < cell(*extract_percent) {
                '#'
            } else {
                '.'
            }
        };
        let verdict = if *extract_percent < min {
            " too hard"
        } else if *extract_percent > max {
            " too easy"
        } else {
            ""
        };
        writeln!(text, "{portal:<10} {class:<8} {}{verdict}", (0..CHART_WIDTH).map(mark).collect::<String>())?;
    }
    Ok(text)
}

/// How fast new characters of one class, or of "all", can afford later portals. Each array is the 10th percentile, the
/// median and the 90th percentile. A milestone that was never reached is `null`.
#[derive(Serialize)]
struct CareerRow {
    class: String,
    careers: usize,
    first_run_extraction_percent: f64,
    extractions_to_second_portal: [Option<u32>; 3],
    minutes_to_last_portal: [Option<u32>; 3],
}

impl CareerRow {
    fn new(class: &str, careers: &[&Career]) -> Self {
        let percentiles = |value: fn(&Career) -> Option<u32>| {
            let mut values: Vec<_> = careers.iter().map(|career| value(career)).collect();
            values.sort_by_key(|value| value.unwrap_or(u32::MAX));
            [10, 50, 90].map(|percentile| values.get(values.len() * percentile / 100).copied().flatten())
        };
        Self {
            class: class.into(),
            careers: careers.len(),
            first_run_extraction_percent: percent(careers.iter().map(|career| career.survived_first_run)),
            extractions_to_second_portal: percentiles(|career| career.extractions_to_second_portal),
            minutes_to_last_portal: percentiles(|career| Some(career.seconds_to_last_portal?.div_ceil(60))),
        }
    }
}

fn career_table(rows: &[CareerRow]) -> Result<String, std::fmt::Error> {
    let percentiles =
        |values: [Option<u32>; 3]| values.map(|it| it.map_or("never".into(), |it| it.to_string())).join(" / ");
    let mut text = String::from("Three figures are the 10th percentile / the median / the 90th.\n");
    writeln!(text, "class    careers  extractions to the second portal  minutes to the last  first runs survived")?;
    for row in rows {
        let extractions = percentiles(row.extractions_to_second_portal);
        let minutes = percentiles(row.minutes_to_last_portal);
        writeln!(
            text,
            "{:<8} {:>7}  {extractions:>32}  {minutes:>19}  {:>17.1} %",
            row.class, row.careers, row.first_run_extraction_percent
        )?;
    }
    Ok(text)
}
