//! The registry of the tables that the `content` subcommand lists.

use game::content::Content;
use serde_json::Value;

use super::{arena, campaign, rows, run, tower};

/// Returns each table's name and rows, in the order that they are printed.
pub(super) fn tables(content: &Content) -> Vec<(&'static str, Vec<Value>)> {
    vec![
        ("classes", rows::classes(content)),
        ("biomes", rows::biomes(content)),
        ("enemies", rows::enemies(&content.enemies)),
        ("bosses", rows::enemies(&content.bosses)),
        ("elites", rows::elites(content)),
        ("hunters", rows::enemies(&content.hunters)),
        ("weapon_families", run::weapon_families(content)),
        ("abilities", run::abilities(content)),
        ("boons", run::boons(content)),
        ("consumables", run::consumables(content)),
        ("special_rooms", run::special_rooms(content)),
        ("modifiers", run::modifiers(content)),
        ("item_bases", rows::items(&content.item_bases)),
        ("affixes", rows::affixes(content)),
        ("uniques", rows::items(&content.uniques)),
        ("sets", campaign::sets(content)),
        ("augments", rows::augments(content)),
        ("portals", rows::portals(content)),
        ("quests", campaign::quests(content)),
        ("dialogue", campaign::dialogue(content)),
        ("upgrades", campaign::upgrades(content)),
        ("trophies", campaign::trophies(content)),
        ("cosmetics", campaign::cosmetics(content)),
        ("rulesets", arena::rulesets(content)),
        ("animals", rows::animals(content)),
        ("tower_foes", tower::enemies(content)),
        ("chains", arena::chains(content)),
        ("tower_floors", tower::floors(content)),
    ]
}
