//! The `content` command's JSON for the Tower's content tables.

use game::content::Content;
use game::modes::tower::Floor;
use serde_json::{Value, json};

use super::rows::rows;

pub(super) fn enemies(content: &Content) -> Vec<Value> {
    rows(
        &content.tower_foes,
        |it| json!({ "name": it.name, "hp": it.hp, "atk": it.atk, "riddles": it.mechanics.len() }),
    )
}

pub(super) fn floors(content: &Content) -> Vec<Value> {
    let row = |floor: Floor| {
        json!({
            "floor": floor.number(),
            "tokens": floor.tokens(content),
            "crates": floor.crates(content),
            "safe": floor.is_safe(),
            "boss": floor.has_boss().then(|| &content.tower_foes[&floor.hall(content).boss].name),
        })
    };
    Floor::all().map(row).collect()
}
