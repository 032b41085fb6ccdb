//! The Aether Forge: crafting augments (random stat bonuses) onto items.

use game::content::Augment;
use game::core::rng::{Rng, RngStream, Seed};
use protocol::{CharacterId, Currency, CurrencyAmount, ItemId, RecipeCard};

use super::stash;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items;
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;

/// Returns the forge's recipes, ordered by their cost in Aether.
pub(super) fn recipes(tx: &Tx) -> Vec<RecipeCard> {
    let mut recipes: Vec<_> = tx.content.augments.iter().collect();
    recipes.sort_by_key(|(_, recipe)| (recipe.aether, recipe.stat));
    let card = |(id, recipe): (&String, &Augment)| RecipeCard {
        id: id.clone(),
        name: recipe.name.clone(),
        min_stat: recipe.stat.line(recipe.roll.0.into()),
        max_value: recipe.roll.1.into(),
        cost: [(Currency::Aether, recipe.aether), (Currency::Crux, recipe.crux)]
            .map(|(currency, amount)| CurrencyAmount { currency, amount: amount.into() })
            .into(),
    };
    recipes.into_iter().map(card).collect()
}

/// Charges for `recipe`, and puts its augment, with a random value, in an item's augment slot, replacing any augment
/// there.
pub fn forge(tx: &Tx, me: CharacterId, id: ItemId, slot: u8, recipe: &str, seed: Seed) -> Result<()> {
    let mut item = stash::get_owned(tx, me, id)?;
    let Some(augment) = tx.content.augments.get(recipe) else { return refuse(StoreRefusal::NoSuchRecipe) };
    let Some(slot) = item.augments.get_mut(usize::from(slot)) else {
        return refuse(StoreRefusal::NoSuchAugmentSlot);
    };
    ledger::pay_aether(tx, me, augment.aether.into(), Reason::Forge)?;
    ledger::pay_crux(tx, me, augment.crux.into(), Reason::Forge)?;
    *slot = Some((recipe.into(), Rng::new(seed, RngStream::Town).roll(augment.roll).cast_signed()));
    items::set_rolls(tx, &item)
}
