//! The `content` subcommand: validates, lists and exports the content.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use game::content::{Content, EnemyDef, ItemBase};
use game::modes::tower::Floor;
use game::progression::stats::Stats;
use serde_json::{Value, json};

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
        return Ok(format!("Wrote {} files to {}.\n", crate::os::content_dir::export(folder)?, folder.display()));
    }
    let tables = tables(content);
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
        writeln!(text, "{}", crate::os::content_dir::describe(folder))?;
    }
    Ok(text + "The content is sound.\n")
}

fn tables(content: &Content) -> Vec<(&'static str, Vec<Value>)> {
    fn rows<'a, T: 'a>(table: impl IntoIterator<Item = (&'a String, &'a T)>, row: impl Fn(&T) -> Value) -> Vec<Value> {
        let with_id = |(id, entry): (&String, &T)| {
            let mut row = row(entry);
            row["id"] = id.as_str().into();
            row
        };
        table.into_iter().map(with_id).collect()
    }
    let stats = |stats: Stats| Value::from_iter(stats.lines().into_iter().map(|line| (line.label, line.value)));
    let item =
        |it: &ItemBase| json!({ "name": it.name, "slot": it.slot, "stats": stats(it.stats), "drops": it.weight > 0 });
    let enemy = |it: &EnemyDef| {
        let (hp, atk) = (it.stats.hp, it.stats.atk);
        json!({ "name": it.name, "behaviour": it.behaviour_name(), "hp": hp, "atk": atk, "phases": it.phases.len() + 1 })
    };
    let roll = |name: &str, stat: game::progression::stats::Stat, game::content::RollRange(min, max)| json!({ "name": name, "stat": stat.line(0).label, "roll": [min, max] });
    let keys = |ids: &mut dyn Iterator<Item = &String>| Value::from_iter(ids.map(String::as_str));
    let floor = |it: Floor| {
        let boss = it.has_boss().then(|| &content.tower_foes[&it.hall(content).boss].name);
        json!({ "floor": it.number(), "tokens": it.tokens(content), "crates": it.crates(content), "safe": it.is_safe(), "boss": boss })
    };
    vec![
        (
            "classes",
            rows(content.classes_in_order(), |it| json!({ "name": it.name, "perks": keys(&mut it.perks.keys()) })),
        ),
        (
            "biomes",
            rows(
                &content.biomes,
                |(it, map)| json!({ "name": it.name, "boss": it.boss, "enemies": keys(&mut it.enemies.keys()), "rooms": map.rooms.len() }),
            ),
        ),
        ("enemies", rows(&content.enemies, |it| enemy(it))),
        ("bosses", rows(&content.bosses, |it| enemy(it))),
        ("elites", rows(&content.elites, |it| json!({ "name": it.name }))),
        ("item_bases", rows(&content.bases, item)),
        ("affixes", rows(&content.affixes, |it| roll(&it.name, it.stat, it.roll))),
        ("uniques", rows(&content.uniques, item)),
        ("augments", rows(&content.augments, |it| roll(&it.name, it.stat, it.roll))),
        (
            "portals",
            rows(content.portals.iter().map(|it| (&it.id, it)), |it| json!({ "name": it.name, "cost": it.cost })),
        ),
        (
            "rulesets",
            rows(&content.rulesets, |it| json!({ "name": it.name, "seats": it.seats, "arena": it.arena.is_some() })),
        ),
        (
            "animals",
            rows(
                &content.animals,
                |it| json!({ "name": it.name, "stats": stats(it.stats), "in_cages": it.weight > 0 }),
            ),
        ),
        (
            "tower_foes",
            rows(
                &content.tower_foes,
                |it| json!({ "name": it.name, "hp": it.hp, "atk": it.atk, "riddles": it.riddles.len() }),
            ),
        ),
        (
            "chains",
            rows(content.chains.chain.iter().map(|it| (&it.id, it)), |it| {
                json!({
                    "name": it.id, "mean_seconds": it.mean_seconds, "levels": it.levels,
                    "decimals": it.decimals, "family": it.family, "uri_scheme": it.uri_scheme,
                })
            }),
        ),
        ("tower_floors", Floor::all().map(floor).collect()),
    ]
}
