//! `Batch`: plays many seeds on every core, and summarises and formats their results.

use std::fmt;

use anyhow::Result;
use indicatif::{ParallelProgressIterator, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

/// The options that every simulation shares.
pub(super) struct Batch {
    /// The number of runs for each row.
    pub runs: u32,
    pub first_seed: u32,
    pub json: bool,
}

impl Batch {
    /// Plays each seed, and returns the results in the seeds' order.
    pub fn run<T: Send>(&self, label: &str, play: impl Fn(u64) -> T + Sync) -> Vec<T> {
        self.run_cases(label, &[()], |(), seed| play(seed)).into_iter().map(|((), result)| result).collect()
    }

    /// Plays every case with the same seeds, and returns each result with its case. The progress bar is drawn only on
    /// a terminal.
    pub fn run_cases<Case: Copy + Send, T: Send>(
        &self,
        label: &str,
        cases: &[Case],
        play: impl Fn(Case, u64) -> T + Sync,
    ) -> Vec<(Case, T)> {
        let seeds = (0..self.runs).map(|run| u64::from(self.first_seed) + u64::from(run));
        let jobs: Vec<_> = seeds.flat_map(|seed| cases.iter().map(move |&case| (case, seed))).collect();
        let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len}, {eta} left");
        let jobs = jobs.into_par_iter().progress_with_style(style.expect("the template is well formed"));
        jobs.with_message(label.to_owned()).map(|(case, seed)| (case, play(case, seed))).collect()
    }

    /// Returns the rows as JSON if that was asked for, and otherwise as `to_text` formats them.
    pub fn format<Row: Serialize>(
        &self,
        rows: &[Row],
        to_text: impl FnOnce(&[Row]) -> Result<String, fmt::Error>,
    ) -> Result<String> {
        Ok(if self.json { format!("{}\n", json!({ "rows": rows })) } else { to_text(rows)? })
    }
}

/// Returns the mean to one decimal place, or 0 if there are no values.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (10.0 * sum / f64::max(count, 1.0)).round() / 10.0
}

/// Returns the median, or 0 if there are no values.
pub(super) fn median(values: impl Iterator<Item = u32>) -> u32 {
    let mut values: Vec<u32> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

pub(super) fn percent(cases: impl Iterator<Item = bool>) -> f64 {
    mean(cases.map(|holds| if holds { 100.0 } else { 0.0 }))
}
