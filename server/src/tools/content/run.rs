//! The `content` subcommand's JSON rows for what makes one dungeon run differ from the next.

use game::content::Content;
use serde_json::{Value, json};

use super::rows::rows;

pub(super) fn weapon_families(content: &Content) -> Vec<Value> {
    rows(
        &content.weapons.families,
        |family| json!({ "name": family.name, "attack": family.attack.name, "finisher": family.finisher.name, "combo": family.combo }),
    )
}

/// Lists every class's abilities. The id of one is its class's id, a dot, and its own, or `first` for the first.
pub(super) fn abilities(content: &Content) -> Vec<Value> {
    let mut rows = Vec::new();
    for (class_id, class) in content.classes_in_order() {
        for (id, ability) in class.all_abilities() {
            let id = format!("{class_id}.{}", if id.is_empty() { "first" } else { id });
            rows.push(json!({ "id": id, "name": ability.name, "class": class_id, "level": ability.level.max(1) }));
        }
    }
    rows
}

pub(super) fn boons(content: &Content) -> Vec<Value> {
    rows(&content.boons.boons, |boon| json!({ "name": boon.name, "family": boon.family, "text": boon.text }))
}

pub(super) fn consumables(content: &Content) -> Vec<Value> {
    rows(&content.consumables.kinds, |kind| json!({ "name": kind.name, "price": kind.price, "text": kind.text }))
}

pub(super) fn special_rooms(content: &Content) -> Vec<Value> {
    rows(&content.special_rooms.rooms, |room| json!({ "name": room.name, "offers": room.offers }))
}

pub(super) fn modifiers(content: &Content) -> Vec<Value> {
    rows(&content.modifiers, |modifier| json!({ "name": modifier.name, "text": modifier.text, "pay": modifier.pay }))
}
