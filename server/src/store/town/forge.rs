//! The Aether Forge: crafting augments (random stat bonuses) onto items.

use game::content::{Augment, Counter};
use game::core::rng::{Rng, RngStream, Seed};
use game::progression::campaign::benefits::Benefits;
use game::progression::forge::{cost, odds, roll};
use game::progression::item::{Item, ModifierRoll, describe_augment};
use protocol::{CharacterId, ForgeChoice, ItemId, RecipeCard};
use rusqlite::params;

use super::stash;
use crate::store::campaign::progress;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, StoreError, refuse};
use crate::store::inventory::items;
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;

/// A reroll that waits for the player's choice.
struct Reroll {
    item: Item,
    slot: usize,
    augment: ModifierRoll,
}

/// Returns the forge's recipes, ordered by their cost in Aether.
pub(super) fn recipes(tx: &Tx, benefits: &Benefits) -> Vec<RecipeCard> {
    let mut recipes: Vec<_> = tx.content.augments.iter().collect();
    recipes.sort_by_key(|(_, recipe)| (recipe.aether, recipe.stat));
    let card = |(id, recipe): (&String, &Augment)| RecipeCard {
        id: id.clone(),
        name: recipe.name.clone(),
        min_stat: recipe.stat.line(recipe.roll.0.into()),
        max_value: recipe.roll.1.into(),
        odds: odds(recipe, benefits),
        cost: cost(recipe, benefits).into(),
    };
    recipes.into_iter().map(card).collect()
}

/// Charges for `recipe`, and rolls its augment for an item's augment slot. An empty slot takes it at once. For a filled
/// one, it waits for [`choose`], in place of any reroll that was waiting.
pub fn forge(tx: &Tx, me: CharacterId, id: ItemId, slot: u8, recipe: &str, seed: Seed) -> Result<()> {
    let mut item = stash::get_owned(tx, me, id)?;
    let Some(augment) = tx.content.augments.get(recipe) else { return refuse(StoreRefusal::NoSuchRecipe) };
    let Some(socket) = item.augments.get_mut(usize::from(slot)) else {
        return refuse(StoreRefusal::NoSuchAugmentSlot);
    };
    let benefits = progress::benefits(tx, me)?;
    let [aether, crux] = cost(augment, &benefits);
    ledger::pay_aether(tx, me, aether.amount.into(), Reason::Forge)?;
    ledger::pay_crux(tx, me, crux.amount.into(), Reason::Forge)?;
    progress::count(tx, me, Counter::Forged)?;
    let value = roll(augment, &benefits, &mut Rng::new(seed, RngStream::Town));
    if socket.is_some() {
        tx.execute("DELETE FROM rerolls WHERE character_id = ?", [me.0])?;
        return tx
            .execute("INSERT INTO rerolls VALUES (?, ?, ?, ?, ?)", params![me.0, id.0, slot, recipe, value])
            .map(drop);
    }
    *socket = Some((recipe.into(), value));
    items::set_rolls(tx, &item)
}

/// Settles the waiting reroll: puts the new augment in its slot if `takes_new`, and otherwise keeps the old one.
pub fn choose(tx: &Tx, me: CharacterId, takes_new: bool) -> Result<()> {
    let Some(Reroll { mut item, slot, augment }) = waiting(tx, me)? else { return refuse(StoreRefusal::NoReroll) };
    tx.execute("DELETE FROM rerolls WHERE character_id = ?", [me.0])?;
    if let Some(socket) = item.augments.get_mut(slot).filter(|_| takes_new) {
        *socket = Some(augment);
    }
    items::set_rolls(tx, &item)
}

pub(super) fn choice_card(tx: &Tx, me: CharacterId) -> Result<Option<ForgeChoice>> {
    Ok(waiting(tx, me)?.and_then(|Reroll { item, slot, augment }| {
        Some(ForgeChoice {
            item: item.name(tx.content),
            old: describe_augment(item.augments.get(slot)?.as_ref()?, tx.content),
            new: describe_augment(&augment, tx.content),
        })
    }))
}

/// Returns the character's waiting reroll, unless it no longer has the item.
fn waiting(tx: &Tx, me: CharacterId) -> Result<Option<Reroll>> {
    let sql = "SELECT item_id, slot, recipe, value FROM rerolls WHERE character_id = ?";
    let row = tx.optional_row(sql, [me.0], |row| {
        Ok((ItemId(row.get("item_id")?), row.get::<_, u8>("slot")?, (row.get("recipe")?, row.get("value")?)))
    })?;
    let Some((id, slot, augment)) = row else { return Ok(None) };
    match stash::get_owned(tx, me, id) {
        Ok(item) => Ok(Some(Reroll { item, slot: slot.into(), augment })),
        Err(StoreError::Refused(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
