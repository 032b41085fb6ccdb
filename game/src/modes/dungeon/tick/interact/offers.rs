//! Accepting an offer: paying its price, and receiving its reward.

use protocol::Currency;

use super::InteractContext;
use crate::content::Stat;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::loot::DropOrigin;
use crate::modes::dungeon::level::offers::{LockIn, Offer};

impl InteractContext<'_> {
    /// Accepts an offer, if the hero can pay. A bot that is a player's ally leaves offers to the player.
    pub(super) fn accept_offer(&mut self, index: usize) {
        if self.hero.player.is_ally_bot {
            return;
        }
        if let Some(reason) = self.refusal_of(&self.level.offers[index]) {
            return self.refuse(reason);
        }
        let Level { offers, plan, .. } = &mut *self.level;
        let Offer { room, crux, curse, .. } = offers[index];
        let price = offers[index].def.price;
        let withdraws_others = plan.rooms[room].special.as_ref().is_some_and(|special| special.pick_one);
        for (other, offer) in offers.iter_mut().enumerate() {
            if other == index || withdraws_others && offer.room == room {
                offer.close(self.hero.seat, self.sim.now);
            }
        }
        self.hero.inventory.crux -= crux;
        self.hero.change_health_by_percent(-i32::from(price.health), self.effects);
        if let Some(curse) = curse {
            self.hero.curse(curse, &self.rules.content, self.effects);
        }
        if let Some(fight) = price.fight {
            let lock_in = LockIn { offer: index, waves_left: fight.waves, enemies: Vec::new(), doors: Vec::new() };
            self.level.lock_ins.push(lock_in);
        } else {
            self.give_personal_reward(index);
            self.drop_reward(index);
        }
    }

    /// Gives the hero the parts of an offer's reward that are not loot.
    pub fn give_personal_reward(&mut self, index: usize) {
        let gives = self.level.offers[index].def.gives;
        if gives.lifts_curses {
            self.hero.lift_curses(&self.rules.content);
        }
        self.hero.change_health_by_percent(gives.heal.into(), self.effects);
        if gives.boon {
            self.hero.offer_boon();
        }
        for exit in self.level.exits.iter().filter(|_| gives.exits) {
            self.hero.exploration.find_exit(exit.thing.position.tile());
        }
    }

    /// Drops the loot of an offer's reward at the hero's feet.
    pub fn drop_reward(&mut self, index: usize) {
        let chest_tier = self.level.offers[index].def.gives.chest.map(|tier| self.level.lucky_tier(tier));
        let Level { offers, loot, terrain, .. } = &mut *self.level;
        let offer = &mut offers[index];
        let drop_origin = DropOrigin { from: self.hero.body.position, terrain, rules: self.rules };
        if let Some(tier) = chest_tier {
            loot.roll_chest_contents(tier, drop_origin, self.sim);
        }
        loot.add_currency(Currency::Potion, offer.def.gives.potion.into(), drop_origin, self.sim);
        if let Some(number) = offer.consumable {
            loot.add_consumable(number, drop_origin, self.sim);
        }
        if let Some(weapon) = offer.weapon.take() {
            loot.add_drop(weapon, drop_origin, self.sim);
        }
    }

    /// Returns why the hero cannot accept an offer, or would get nothing from it.
    fn refusal_of(&self, offer: &Offer) -> Option<&'static str> {
        let content = &self.rules.content;
        let hero = &*self.hero;
        let def = &offer.def;
        let room = self.level.plan.rooms[offer.room].area;
        let max_health = hero.stats[Stat::Hp];
        let mut guards = self.level.enemies.iter().filter(|enemy| enemy.is_alive() && !enemy.is_hiding());
        if def.guarded && guards.any(|enemy| room.contains(enemy.thing.position.tile())) {
            Some("Deal with the guards first.")
        } else if hero.inventory.crux < offer.crux {
            Some("You have not found enough Crux.")
        } else if 100 * hero.vitals.health <= max_health * i32::from(def.price.health) {
            Some("It would kill you.")
        } else if def.gives.potion && hero.inventory.potions >= hero.inventory.max_potions {
            Some("Your belt is full.")
        } else if def.gives.consumable && !hero.inventory.pouch.has_room(content) {
            Some("Your pouch is full.")
        } else if def.gives.heal > 0 && hero.vitals.health == max_health && hero.build.boons.curses.is_empty() {
            Some("You are not hurt.")
        } else {
            None
        }
    }
}
