//! The `content` subcommand: validates, lists and exports the content.

mod arena;
mod campaign;
mod registry;
mod rows;
mod run;
mod tower;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use game::content::Content;
use serde_json::Value;

use crate::os::content_dir;

#[derive(clap::Args)]
pub struct Options {
    /// Print one JSON object, with an array for each table
    #[arg(long)]
    json: bool,

    /// Write the built-in files into this folder, to edit and use with --content; files already there are kept
    #[arg(long, value_name = "DIR", conflicts_with = "json", value_parser = crate::os::args::path_parser())]
    export: Option<PathBuf>,
}

/// Runs the subcommand, and returns the text to print. `folder` is the custom content folder, if any.
pub fn run(options: &Options, content: &Content, folder: Option<&Path>) -> Result<String> {
    if let Some(folder) = &options.export {
        return Ok(format!("Wrote {} files to {}.\n", content_dir::export(folder)?, folder.display()));
    }
    let tables = registry::tables(content);
    if options.json {
        return Ok(format!("{}\n", Value::from_iter(tables)));
    }
    let mut text = String::new();
    for (table, rows) in tables {
        let names: Vec<&str> = rows.iter().filter_map(|row| row["name"].as_str()).collect();
        let colon = if names.is_empty() { "" } else { ": " };
        writeln!(text, "{} ({}){colon}{}", table.replace('_', " "), rows.len(), names.join(", "))?;
    }
    if let Some(folder) = folder {
        writeln!(text, "{}", content_dir::describe(folder))?;
    }
    Ok(text + "The content is sound.\n")
}
