//! A hero's run result: what is kept and what is lost for each outcome.

use protocol::Fate;

use super::corpse::Spoil;
use super::hero::{Hero, Presence};
use super::rules::{Rules, Stage};
use crate::content::{Corpses, TICK_RATE};
use crate::item::Item;
use crate::mode::{Effect, Effects, Settlement};

/// Ends a hero's run, and asks the store to commit its result.
pub(super) fn settle(hero: &mut Hero, fate: Fate, rules: &Rules, stage: &mut Stage, effects: &mut Effects) {
    let sold = std::mem::take(&mut hero.gear.selling);
    hero.gear.earn(sold.iter().map(|item| item.dungeon_worth(&rules.content)).sum());
    let gear = &hero.gear;
    let (worn, bag): (Vec<Item>, _) = (gear.worn.values().cloned().collect(), gear.bag.clone());
    let mut settlement = Settlement {
        fate: fate.clone(),
        seconds: stage.now / TICK_RATE,
        kills: hero.kills,
        experience: hero.experience.1,
        crux: gear.crux,
        aether: gear.aether,
        cores: gear.cores,
        animals: gear.animals.clone(),
        finds: hero.finds,
        met: hero.met.clone(),
        potions: 0,
        purse_lost_percent: 0,
        brought: gear.brought.clone(),
        worn: Vec::new(),
        carried: Vec::new(),
        destroyed: Vec::new(),
        sold,
        left: Vec::new(),
        is_rescuable: false,
        rescued: Vec::new(),
    };
    match fate {
        Fate::Extracted => {
            (settlement.worn, settlement.carried, settlement.potions) = (worn, bag, gear.potions);
            settlement.rescued = gear.rescued.iter().filter_map(|spoil| Some((spoil.owner?, spoil.item.id))).collect();
        }
        Fate::Withdrew | Fate::Refunded => {
            let was_brought = |item: &Item| gear.brought.contains(&item.id);
            let (found_worn, found_bag): (Vec<Item>, Vec<Item>);
            (settlement.worn, found_worn) = worn.into_iter().partition(was_brought);
            (settlement.carried, found_bag) = bag.into_iter().partition(was_brought);
            settlement.left = [found_worn, found_bag].concat();
            settlement.potions = gear.potions_brought;
        }
        Fate::Died { .. } => {
            let (kit, mut own): (Vec<Item>, Vec<Item>) = worn.into_iter().partition(|item| item.starter);
            stage.loot.shuffle(&mut own);
            let spared = own.split_off(own.len() * usize::from(rules.ruleset.worn_destroyed) / 100);
            settlement.destroyed = [own, kit].concat();
            settlement.left = [spared, bag].concat();
            settlement.purse_lost_percent = rules.ruleset.purse_lost.roll(&mut stage.loot) as u8;
            settlement.is_rescuable = rules.ruleset.corpses == Corpses::Rescue && !hero.is_bot;
            hero.health = 0;
        }
    }
    if fate != Fate::Extracted {
        let owner = settlement.is_rescuable.then_some(hero.seat);
        let own = settlement.left.iter().map(|item| Spoil { item: Item { locked: false, ..item.clone() }, owner });
        hero.remains = own.chain(hero.gear.rescued.iter().cloned()).collect();
        hero.remains.sort_by_key(|spoil| std::cmp::Reverse(spoil.item.rarity));
        hero.extracting_since = None;
    }
    hero.presence = Presence::Settling(fate);
    if !hero.is_bot && !rules.is_a_contest() {
        effects.push((hero.seat, Effect::Settle(Box::new(settlement))));
    }
}
