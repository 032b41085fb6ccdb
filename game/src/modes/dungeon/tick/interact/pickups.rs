//! Collecting pickups, and drinking potions.

use protocol::{Currency, CurrencyAmount, GameEvent, NoticeKind, PIXEL, Rarity, SellValue, TILE, move_and_slide};

use super::InteractContext;
use crate::content::{Content, Stat, StatusKind, Trigger};
use crate::mode::{Commit, Effect, Effects};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::loot::Pickup;
use crate::progression::pouch;

/// A pickup bounces for this long, and then flies to a hero within `PICKUP_MAGNET_RANGE`.
const PICKUP_BOUNCE_TICKS: u32 = 12;
const PICKUP_MAGNET_RANGE: i32 = 2 * TILE;
/// The speed at which a pickup flies to a hero, in world units per tick.
const PICKUP_SPEED: i32 = 5 * PIXEL;

impl InteractContext<'_> {
    pub(super) fn collect_pickups(&mut self) {
        let hero = &mut *self.hero;
        let terrain = &self.level.terrain;
        let now = self.sim.now;
        let content = &self.rules.content;
        let here = hero.body.position;
        self.level.loot.pickups.retain_mut(|(thing, pickup)| {
            if !here.within(thing.position, PICKUP_MAGNET_RANGE)
                || now < thing.pose_tick + PICKUP_BOUNCE_TICKS
                || !has_room_for(hero, *pickup, content)
            {
                return true;
            }
            if !here.within(thing.position, TILE / 2) {
                thing.position =
                    move_and_slide(terrain, thing.position, thing.position.angle_to(here).vector(PICKUP_SPEED));
                return true;
            }
            apply_pickup(hero, *pickup, content, self.effects);
            false
        });
    }

    pub(super) fn drink_potion(&mut self) {
        let hero = &mut *self.hero;
        let max_health = hero.stats[Stat::Hp];
        if hero.client_tick < hero.vitals.potion_cooldown.ready_at {
            return;
        }
        if hero.inventory.potions == 0 {
            return self.refuse("No potions left.");
        }
        if hero.vitals.health == max_health {
            return self.refuse("You are not hurt.");
        }
        hero.inventory.potions -= 1;
        if hero.inventory.potions_brought > 0 && !hero.player.is_bot {
            hero.inventory.potions_brought -= 1;
            self.effects.push((hero.seat, Effect::Commit(Commit::PotionSpent)));
        }
        let loot_rules = &self.rules.content.loot;
        hero.vitals.potion_cooldown.start(loot_rules.potion_cooldown.0, self.sim.now, hero.client_tick);
        hero.vitals.statuses.cure(StatusKind::Poison);
        hero.passives.is_potion_blast_due = true;
        hero.build.boons.notify(Trigger::Potion);
        let percent = i32::from(loot_rules.potion_heal_percent) * (100 + hero.stats[Stat::Potency]) / 100;
        hero.heal(max_health * percent / 100, self.effects);
    }
}

fn has_room_for(hero: &Hero, pickup: Pickup, content: &Content) -> bool {
    match pickup {
        Pickup::Currency(CurrencyAmount { currency: Currency::Potion, .. }) => {
            hero.inventory.potions < hero.inventory.max_potions
        }
        Pickup::Consumable(_) => hero.inventory.pouch.has_room(content),
        Pickup::Currency(_) | Pickup::Key | Pickup::Treasure => true,
    }
}

fn apply_pickup(hero: &mut Hero, pickup: Pickup, content: &Content, effects: &mut Effects) {
    let CurrencyAmount { currency, mut amount } = match pickup {
        Pickup::Currency(price) => price,
        Pickup::Key => {
            hero.inventory.has_key = true;
            return hero.notify("The vault's key!", NoticeKind::VaultKey, Some(Rarity::Legendary), effects);
        }
        Pickup::Consumable(number) => {
            let Some((id, kind)) = pouch::kind(number, content) else { return };
            hero.inventory.pouch.add(id);
            hero.update_build_card(content);
            return hero.notify(&kind.name, NoticeKind::Pickup, Some(Rarity::Uncommon), effects);
        }
        Pickup::Treasure => {
            hero.inventory.has_treasure = true;
            return hero.notify("You have it! Now get out.", NoticeKind::Treasure, Some(Rarity::Legendary), effects);
        }
    };
    match currency {
        Currency::Potion => hero.inventory.potions += 1,
        Currency::Aether => hero.inventory.add_currency(SellValue { crux: 0, aether: amount }),
        _ => {
            amount = (amount * (100 + hero.stats[Stat::Greed]).max(0).cast_unsigned() + 50) / 100;
            hero.inventory.add_currency(SellValue { crux: amount, aether: 0 });
        }
    }
    hero.send_event(GameEvent::Gained(CurrencyAmount { currency, amount }), effects);
}
