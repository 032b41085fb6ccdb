//! `simulate campaign`: plays whole careers to the story's end, and charts one of them.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use anyhow::{Result, ensure};
use game::content::Content;
use game::sim::campaign::{self, Career, MAX_SECONDS, Milestone};
use serde::Serialize;

use super::batch::{Batch, mean, median, percent};
use super::dungeon::Selection;

const CHART_COLUMNS: u32 = 72;

/// The pace of one class's careers. Each figure but the percentages is a median.
#[derive(Serialize)]
struct CampaignRow {
    class: String,
    careers: usize,
    /// The careers that reach the ending within `MAX_SECONDS`.
    finished_percent: f64,
    hours: f64,
    /// The shortest and the longest career.
    hours_range: [f64; 2],
    first_seal_minutes: u32,
    longest_drought_minutes: u32,
    runs: u32,
    level: u32,
    extract_percent_by_portal: BTreeMap<String, f64>,
    /// The mean number of runs that a career makes for each quest.
    runs_by_quest: BTreeMap<String, f64>,
}

pub(super) fn simulate(batch: &Batch, selection: &Selection, content: &Arc<Content>) -> Result<String> {
    ensure!(content.campaign.last_main_quest().is_some(), "a campaign needs content with a main quest");
    let results = batch.run_cases("careers", &selection.classes, |class, seed| campaign::career(content, class, seed));
    let careers_of = |class: &str| Vec::from_iter(results.iter().filter(|it| it.0 == class).map(|it| &it.1));
    let rows: Vec<_> = selection.classes.iter().map(|class| CampaignRow::new(class, &careers_of(class))).collect();
    batch.format(&rows, |rows| {
        let mut careers = careers_of(selection.classes[0]);
        careers.sort_by_key(|career| career.seconds());
        Ok(table(rows)? + &chart(selection.classes[0], careers[careers.len() / 2], content)?)
    })
}

impl CampaignRow {
    fn new(class: &str, careers: &[&Career]) -> Self {
        let median = |value: fn(&Career) -> u32| median(careers.iter().map(|career| value(career)));
        let hours = |seconds: u32| mean([f64::from(seconds) / 3600.0].into_iter());
        let lengths = || careers.iter().map(|career| career.seconds());
        let runs = || careers.iter().flat_map(|career| &career.runs);
        let at_portal = |portal: &str| percent(runs().filter(|it| it.portal == portal).map(|it| it.has_extracted));
        let for_quest = |quest: &String| {
            let count = |career: &&Career| career.runs.iter().filter(|run| run.quest.as_ref() == Some(quest)).count();
            (quest.clone(), mean(careers.iter().map(|career| count(career) as f64)))
        };
        Self {
            class: class.into(),
            careers: careers.len(),
            finished_percent: percent(careers.iter().map(|career| career.is_finished)),
            hours: hours(median(Career::seconds)),
            hours_range: [lengths().min(), lengths().max()].map(|seconds| hours(seconds.unwrap_or(0))),
            first_seal_minutes: median(|career| career.first_seal_seconds().unwrap_or(MAX_SECONDS)).div_ceil(60),
            longest_drought_minutes: median(Career::longest_drought_seconds).div_ceil(60),
            runs: median(|career| career.runs.len() as u32),
            level: median(|career| career.runs.last().map_or(1, |run| run.level)),
            extract_percent_by_portal: runs().map(|run| (run.portal.clone(), at_portal(&run.portal))).collect(),
            runs_by_quest: runs().filter_map(|run| run.quest.as_ref()).map(for_quest).collect(),
        }
    }
}

fn table(rows: &[CampaignRow]) -> Result<String, fmt::Error> {
    let mut text =
        String::from("class    careers  finished  hours (range)       first seal  longest drought  runs  level\n");
    for row in rows {
        let CampaignRow { class, careers, finished_percent, hours, hours_range: [least, most], runs, level, .. } = row;
        write!(text, "{class:<8} {careers:>7} {finished_percent:>8.0}% {hours:>6.1} ({least:>4.1} to {most:>4.1}) ")?;
        writeln!(
            text,
            "{:>6} min {:>12} min {runs:>5} {level:>6}",
            row.first_seal_minutes, row.longest_drought_minutes
        )?;
    }
    Ok(text)
}

/// Draws a timeline of one career, with a row for each portal and for each kind of milestone.
fn chart(class: &str, career: &Career, content: &Content) -> Result<String, fmt::Error> {
    let column =
        |seconds: u32| (u64::from(seconds) * u64::from(CHART_COLUMNS - 1) / u64::from(career.seconds())) as usize;
    let row = |marks: &mut dyn Iterator<Item = (u32, char)>| {
        let mut cells = [' '; CHART_COLUMNS as usize];
        marks.for_each(|(seconds, mark)| cells[column(seconds)] = mark);
        String::from_iter(cells)
    };
    let mut text = format!("\nThe median career of a {class}. A run is o if it extracted, and x if it did not.\n");
    for portal in content.portals.iter().filter(|portal| career.runs.iter().any(|run| run.portal == portal.id)) {
        let runs = career.runs.iter().filter(|run| run.portal == portal.id);
        let marks = &mut runs.map(|run| (run.seconds, if run.has_extracted { 'o' } else { 'x' }));
        writeln!(text, "{:<10}|{}|", portal.name, row(marks))?;
    }
    for milestone in Milestone::ALL {
        let runs = career.runs.iter().filter(|run| run.milestones.contains(&milestone));
        writeln!(text, "{:<10}|{}|", format!("{milestone:?}"), row(&mut runs.map(|run| (run.seconds, '#'))))?;
    }
    let hours = (0..=career.seconds() / 3600).map(|hour| (hour * 3600, char::from(b'0' + (hour % 10) as u8)));
    writeln!(text, "{:<10}|{}|", "Hour", row(&mut { hours }))?;
    Ok(text)
}
