//! The `content` subcommand's JSON rows for the tables that several modes share.

use std::collections::BTreeMap;
use std::sync::Arc;

use game::content::{Content, EnemyDef, ItemBase, RollRange, Stat, Stats};
use serde_json::{Value, json};

/// Builds a row for each entry of `table`, and adds the entry's id to it.
pub(super) fn rows<'a, T: 'a>(
    table: impl IntoIterator<Item = (&'a String, &'a T)>,
    build: impl Fn(&T) -> Value,
) -> Vec<Value> {
    let with_id = |(id, entry): (&String, &T)| {
        let mut row = build(entry);
        row["id"] = id.as_str().into();
        row
    };
    table.into_iter().map(with_id).collect()
}

pub(super) fn classes(content: &Content) -> Vec<Value> {
    rows(content.classes_in_order(), |class| json!({ "name": class.name, "perks": ids(&class.perks) }))
}

pub(super) fn biomes(content: &Content) -> Vec<Value> {
    rows(
        &content.biomes,
        |(biome, map)| json!({ "name": biome.name, "boss": biome.boss, "second_boss": biome.second_boss, "enemies": ids(&biome.enemies), "rooms": map.rooms.len() }),
    )
}

pub(super) fn enemies(table: &BTreeMap<String, Arc<EnemyDef>>) -> Vec<Value> {
    rows(table, |enemy| {
        json!({
            "name": enemy.name,
            "behaviour": enemy.behaviour_name(),
            "hp": enemy.stats.hp,
            "atk": enemy.stats.atk,
            "phases": enemy.phases.len() + 1,
        })
    })
}

pub(super) fn elites(content: &Content) -> Vec<Value> {
    rows(&content.elites, |elite| json!({ "name": elite.name }))
}

pub(super) fn items(table: &BTreeMap<String, ItemBase>) -> Vec<Value> {
    rows(
        table,
        |it| json!({ "name": it.name, "slot": it.slot, "family": it.family, "stats": stats(it.stats), "drops": it.weight > 0, "boss": it.boss, "set": it.set }),
    )
}

pub(super) fn affixes(content: &Content) -> Vec<Value> {
    rows(&content.affixes, |affix| modifier(&affix.name, affix.stat, affix.roll))
}

pub(super) fn augments(content: &Content) -> Vec<Value> {
    rows(&content.augments, |augment| modifier(&augment.name, augment.stat, augment.roll))
}

pub(super) fn portals(content: &Content) -> Vec<Value> {
    let portals = content.portals.iter().map(|portal| (&portal.id, portal));
    rows(portals, |portal| json!({ "name": portal.name, "cost": portal.cost }))
}

pub(super) fn animals(content: &Content) -> Vec<Value> {
    rows(&content.animals, |it| json!({ "name": it.name, "stats": stats(it.stats), "in_cages": it.weight > 0 }))
}

fn modifier(name: &str, stat: Stat, RollRange(min, max): RollRange) -> Value {
    json!({ "name": name, "stat": stat.line(0).label, "roll": [min, max] })
}

fn stats(stats: Stats) -> Value {
    stats.lines().into_iter().map(|line| (line.label, line.value)).collect()
}

fn ids<T>(table: &BTreeMap<String, T>) -> Value {
    table.keys().map(String::as_str).collect()
}
