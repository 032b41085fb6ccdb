//! `Benefits`: what a character's town upgrades add up to, and the limits and prices that follow.

use std::collections::BTreeMap;

use protocol::{CurrencyAmount, ItemCard, Rarity, SellValue};

use super::progress::{AwardKind, Progress};
use crate::content::{Benefit, Content, PortalTier, UpgradeDef};
use crate::progression::item::Item;

#[derive(Clone, Debug, Default)]
pub struct Benefits(BTreeMap<Benefit, u8>);

impl Benefits {
    /// Adds up the upgrades for which `is_built` is true of the id.
    pub fn new(content: &Content, is_built: impl Fn(&str) -> bool) -> Self {
        let mut totals = BTreeMap::new();
        for (_, upgrade) in content.campaign.upgrades.iter().filter(|(id, _)| is_built(id)) {
            *totals.entry(upgrade.gives).or_default() += upgrade.amount;
        }
        Self(totals)
    }

    pub fn of(progress: &Progress, content: &Content) -> Self {
        Self::new(content, |id| progress.has(AwardKind::Upgrade, id))
    }

    pub fn get(&self, benefit: Benefit) -> u8 {
        self.0.get(&benefit).copied().unwrap_or(0)
    }

    /// Returns `amount` less one of the discounts, rounded up.
    pub fn discounted(&self, discount: Benefit, amount: u32) -> u32 {
        amount - (u64::from(amount) * u64::from(self.get(discount)) / 100) as u32
    }

    pub fn stash_size(&self, content: &Content) -> usize {
        usize::from(content.loot.stash) + usize::from(self.get(Benefit::Stash))
    }

    pub fn belt_size(&self, content: &Content) -> u8 {
        content.loot.max_potions.saturating_add(self.get(Benefit::Belt))
    }

    pub fn kit_rarity(&self) -> Rarity {
        Rarity::ALL[usize::from(self.get(Benefit::Kit))]
    }

    pub fn potion_price(&self, content: &Content) -> u32 {
        self.discounted(Benefit::PotionDiscount, content.trade.trader.potion.into())
    }

    pub fn portal_fee(&self, portal: &PortalTier) -> Option<CurrencyAmount> {
        portal.cost.map(|cost| CurrencyAmount { amount: self.discounted(Benefit::PortalDiscount, cost.amount), ..cost })
    }

    /// Returns an item's card for the town, which shows what the Town Compactor pays.
    pub fn item_card(&self, item: &Item, content: &Content) -> ItemCard {
        ItemCard { sell_value: self.sell_value(item, content), ..item.card(content) }
    }

    /// Returns the percentage of a deposit that the bank keeps.
    pub fn bank_fee(&self, content: &Content) -> u8 {
        self.discounted(Benefit::BankFeeDiscount, content.trade.trader.bank_fee.into()) as u8
    }

    /// Returns what the Town Compactor pays for an item.
    pub fn sell_value(&self, item: &Item, content: &Content) -> SellValue {
        let value = item.sell_value(content);
        SellValue { crux: value.crux + value.crux * u32::from(self.get(Benefit::SaleBonus)) / 100, ..value }
    }
}

/// Returns the upgrade that must be built before `upgrade`, if it has not been.
pub fn missing_prerequisite<'a>(
    upgrade: &UpgradeDef,
    progress: &Progress,
    content: &'a Content,
) -> Option<&'a UpgradeDef> {
    let id = upgrade.after.as_ref().filter(|id| !progress.has(AwardKind::Upgrade, id))?;
    content.campaign.upgrades.get(id)
}

pub(super) fn describe(UpgradeDef { gives, amount, .. }: &UpgradeDef) -> String {
    match gives {
        Benefit::Bag => format!("Your bag holds {amount} more."),
        Benefit::Stash => format!("Your stash holds {amount} more."),
        Benefit::Belt => format!("Your belt holds {amount} more, except against rivals."),
        Benefit::Kit => "Your free kit is stronger, except against rivals.".into(),
        Benefit::Stock => format!("The Trader has {amount} more rarities each day."),
        Benefit::Bounties => format!("The Reeve posts {amount} more each day."),
        Benefit::ForgeRolls => format!("The forge rolls {amount} more, and the best counts."),
        Benefit::SaleBonus => format!("The Scrapper pays {amount}% more Crux."),
        Benefit::PotionDiscount => format!("Potions cost {amount}% less."),
        Benefit::ConsumableDiscount => format!("Consumables cost {amount}% less."),
        Benefit::ForgeDiscount => format!("The forge costs {amount}% less."),
        Benefit::BankFeeDiscount => format!("The bank's fee is {amount}% less."),
        Benefit::PortalDiscount => format!("Portals that take Aether cost {amount}% less."),
        Benefit::DeathDiscount => format!("A death takes {amount}% less from your purse."),
    }
}
