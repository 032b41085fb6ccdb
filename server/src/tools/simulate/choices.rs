//! `simulate stakes`, `weapons`, `abilities`, `boons` and `builds`: compares a player's choices on the same seeds.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::Result;
use game::content::Content;
use game::sim::dungeon::{self, RunGoal, SimulatedRun, Trial};
use protocol::{CollapseSchedule, RunOutcome};
use serde::Serialize;

use super::batch::{Batch, mean, median, percent};
use super::dungeon::{Selection, profit_per_hour};

/// One row of a comparison. Its trials take turns, seed by seed.
pub(super) struct Choice<'a> {
    name: String,
    trials: Vec<Trial<'a>>,
}

#[derive(Serialize)]
struct ChoiceRow {
    portal: String,
    choice: String,
    runs: usize,
    extract_percent: f64,
    /// The median duration of the runs that end in extraction.
    median_seconds: u32,
    /// The mean profit in Crux of all runs, and of those that end in extraction.
    profit_per_run: f64,
    profit_per_extraction: f64,
    profit_per_hour: f64,
}

/// Plays each choice at the selected portal, or at the first if none is selected.
pub(super) fn simulate<'a>(
    batch: &Batch,
    selection: &Selection<'a>,
    list_choices: fn(&[&'a str], &'a Content) -> Vec<Choice<'a>>,
    content: &'a Arc<Content>,
) -> Result<String> {
    let portal = content.portal(selection.portals[0]).expect("a selection has only portals of the content");
    let choices = list_choices(&selection.classes, content);
    let play = |index: usize, seed: u64| {
        let trials = &choices[index].trials;
        dungeon::run(content, portal, trials[seed as usize % trials.len()], seed)
    };
    let results = batch.run_cases(&portal.name, &Vec::from_iter(0..choices.len()), play);
    let row = |(index, choice): (usize, &Choice)| {
        let runs: Vec<&SimulatedRun> = results.iter().filter(|(case, _)| *case == index).map(|(_, run)| run).collect();
        let extractions = || runs.iter().filter(|it| it.run.outcome == RunOutcome::Extracted);
        ChoiceRow {
            portal: portal.id.clone(),
            choice: choice.name.clone(),
            runs: runs.len(),
            extract_percent: percent(runs.iter().map(|it| it.run.outcome == RunOutcome::Extracted)),
            median_seconds: median(extractions().map(|it| it.run.seconds)),
            profit_per_run: mean(runs.iter().map(|it| it.profit as f64)),
            profit_per_extraction: mean(extractions().map(|it| it.profit as f64)),
            profit_per_hour: profit_per_hour(&runs),
        }
    };
    batch.format(&Vec::from_iter(choices.iter().enumerate().map(row)), table)
}

pub(super) fn stakes<'a>(classes: &[&'a str], _content: &'a Content) -> Vec<Choice<'a>> {
    let goals = [
        ("first chance", RunGoal::LeaveAtOnce),
        ("half the map", RunGoal::LootHalfMap),
        ("third stage", RunGoal::StayUntil(CollapseSchedule::CAVE_INS)),
        ("last stage", RunGoal::StayUntil(CollapseSchedule::FINAL)),
    ];
    let choice = |(name, goal): (&str, RunGoal)| Choice {
        name: name.into(),
        trials: classes.iter().map(|class| Trial::new(class, goal)).collect(),
    };
    goals.into_iter().map(choice).collect()
}

pub(super) fn weapons<'a>(classes: &[&'a str], content: &'a Content) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    for &class in classes {
        for family in &content.class(class).favours {
            let trial = Trial { weapon: Some(family), ..middling(class) };
            choices.push(Choice { name: format!("{class} {family}"), trials: vec![trial] });
        }
    }
    choices
}

pub(super) fn abilities<'a>(classes: &[&'a str], content: &'a Content) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    for &class in classes {
        for (id, ability) in content.class(class).all_abilities() {
            let trial = Trial { ability: Some(id), ..middling(class) };
            choices.push(Choice { name: format!("{class} {}", ability.name), trials: vec![trial] });
        }
    }
    choices
}

pub(super) fn boons<'a>(classes: &[&'a str], content: &'a Content) -> Vec<Choice<'a>> {
    let choice = |boon: Option<&'a str>| Choice {
        name: boon.unwrap_or("none").into(),
        trials: classes.iter().map(|class| Trial { boon, ..middling(class) }).collect(),
    };
    [None].into_iter().chain(content.boons.boons.keys().map(|id| Some(id.as_str()))).map(choice).collect()
}

/// Lists each family of boons for each build. A build is a class with one favoured weapon family, or with one ability.
pub(super) fn builds<'a>(classes: &[&'a str], content: &'a Content) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    for Choice { name, trials } in weapons(classes, content).into_iter().chain(abilities(classes, content)) {
        for family in content.boons.families.keys() {
            let trial = Trial { boon_family: Some(family), ..trials[0] };
            choices.push(Choice { name: format!("{name} {family}"), trials: vec![trial] });
        }
    }
    choices
}

fn middling(class: &str) -> Trial<'_> {
    Trial::new(class, RunGoal::Middling)
}

fn table(rows: &[ChoiceRow]) -> Result<String, std::fmt::Error> {
    let mut text =
        String::from("choice                       runs  extract  median  profit/run  /extraction  profit/h\n");
    for row in rows {
        write!(text, "{:<27} {:>5} {:>7.1}% {:>7} ", row.choice, row.runs, row.extract_percent, row.median_seconds)?;
        writeln!(
            text,
            "{:>11.0} {:>12.0} {:>9.0}",
            row.profit_per_run, row.profit_per_extraction, row.profit_per_hour
        )?;
    }
    Ok(text)
}
