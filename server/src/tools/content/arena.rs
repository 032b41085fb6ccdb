//! The `content` subcommand's JSON rows for the arena's tables: rulesets, and chains (the Delve's paces).

use game::content::Content;
use serde_json::{Value, json};

use super::rows::rows;

/// Lists every ruleset, with whether it is an arena game.
pub(super) fn rulesets(content: &Content) -> Vec<Value> {
    rows(&content.rulesets, |it| json!({ "name": it.name, "seats": it.seats, "arena": it.arena.is_some() }))
}

pub(super) fn chains(content: &Content) -> Vec<Value> {
    rows(content.chains.chain.iter().map(|chain| (&chain.id, chain)), |chain| {
        json!({
            "name": chain.id,
            "mean_seconds": chain.mean_seconds,
            "levels": chain.levels,
            "decimals": chain.decimals,
            "family": chain.family,
            "uri_scheme": chain.uri_scheme,
        })
    })
}
