//! The `content` subcommand's JSON rows for the campaign and the cosmetics.

use game::content::Content;
use serde_json::{Value, json};

use super::rows::rows;

pub(super) fn quests(content: &Content) -> Vec<Value> {
    let quests = content.campaign.quests.iter().map(|quest| (&quest.id, quest));
    rows(
        quests,
        |it| json!({ "name": it.name, "keeper": it.keeper, "after": it.after, "main": it.is_main, "goal": it.goal }),
    )
}

pub(super) fn dialogue(content: &Content) -> Vec<Value> {
    rows(&content.campaign.dialogue, |line| json!({ "keeper": line.keeper, "text": line.text }))
}

pub(super) fn upgrades(content: &Content) -> Vec<Value> {
    rows(&content.campaign.upgrades, |it| json!({ "name": it.name, "price": it.price, "after": it.after }))
}

pub(super) fn trophies(content: &Content) -> Vec<Value> {
    let trophies = content.campaign.rewards.trophies.iter().map(|trophy| (&trophy.id, trophy));
    rows(trophies, |trophy| json!({ "name": trophy.name, "text": trophy.text }))
}

pub(super) fn sets(content: &Content) -> Vec<Value> {
    let pieces = |set: &String| {
        let items = content.item_bases.iter().chain(&content.uniques);
        Value::from_iter(items.filter(|(_, item)| item.set.as_ref() == Some(set)).map(|(id, _)| id.as_str()))
    };
    content.sets.iter().map(|(id, set)| json!({ "id": id, "name": set.name, "pieces": pieces(id) })).collect()
}

pub(super) fn cosmetics(content: &Content) -> Vec<Value> {
    rows(content.catalogue.cosmetics.iter().map(|cosmetic| (&cosmetic.id, cosmetic)), |it| {
        json!({
            "name": it.name, "kind": it.kind, "class": it.class, "free": it.free, "credits": it.credits,
            "tier": it.tier, "trophy": it.trophy, "quest": it.quest,
        })
    })
}
