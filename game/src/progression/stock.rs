//! The trader's changing stock: a unique for the week, and better gear for the day.

use protocol::{ItemId, Rarity, Slot};

use super::bounty::Period;
use super::campaign::benefits::Benefits;
use super::item::Item;
use crate::content::{Benefit, Class, Content};
use crate::core::rng::{Rng, RngStream, Seed};

/// One item of the stock. Its own id is a placeholder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StockItem {
    /// An id that no other item of any day's stock has.
    pub id: String,
    pub item: Item,
    /// The price in Crux.
    pub price: u32,
}

/// Returns a character's stock at the time `now`, in seconds. `seed` must be the same at every call for one character.
pub fn on_offer(now: i64, seed: Seed, class: &Class, benefits: &Benefits, content: &Content) -> Vec<StockItem> {
    let Some(rules) = &content.trade.trader.stock else { return Vec::new() };
    let week = Period::Weekly.next_reset(now);
    let unique = Item::roll_unique(ItemId(0), content, &mut Rng::new(seed.salted(week), RngStream::Loot));
    let unique = unique.map(|item| StockItem { id: format!("week {week}"), item, price: rules.unique_price.into() });

    let day = Period::Daily.next_reset(now);
    let mut rng = Rng::new(seed.salted(day), RngStream::Town);
    let mut slots = Slot::ALL;
    rng.shuffle(&mut slots);
    let places = (0..rules.items + benefits.get(Benefit::Stock)).zip(slots.into_iter().cycle());
    let gear = places.filter_map(|(place, slot)| {
        let rarity = rng.weighted(Rarity::ALL.into_iter().zip(rules.rarity))?;
        let item = Item::roll_for_class(ItemId(0), slot, rarity, class, content, &mut rng)?;
        Some(StockItem { id: format!("day {day} {place}"), item, price: rules.prices[rarity as usize].into() })
    });
    unique.into_iter().chain(gear).collect()
}
