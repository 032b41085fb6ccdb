//! A hero's run result: what is kept and what is lost for each outcome.

use protocol::{Companion, CompanionFate, RunOutcome};

use super::{Ending, Hero};
use crate::content::{CorpseRule, TICK_RATE};
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::world::{Rules, SimContext};
use crate::modes::dungeon::{RunResult, RunSummary};
use crate::progression::item::Item;
use crate::progression::pouch::{self, Pouch};

/// Ends a hero's run, sets aside the loot for its corpse, and returns its result.
pub(crate) fn end_run(hero: &mut Hero, outcome: RunOutcome, rules: &Rules, sim: &mut SimContext) -> RunResult {
    let ending = Ending::from(&outcome);
    let sold = std::mem::take(&mut hero.inventory.pending_sales);
    hero.inventory.add_currency(sold.iter().map(|item| item.dungeon_sell_value(&rules.content)).sum());
    if ending == Ending::Extracted {
        pay_for_recall(hero, rules);
    }
    let inventory = &hero.inventory;
    let worn: Vec<Item> = inventory.worn.values().cloned().collect();
    let bag = inventory.bag.clone();
    let mut result = RunResult {
        outcome,
        seconds: sim.now / TICK_RATE,
        kills: hero.record.kills,
        experience: hero.record.experience,
        crux: inventory.crux,
        aether: inventory.aether,
        cores: inventory.cores,
        animals: inventory.animals.clone(),
        finds_by_rarity: hero.record.finds_by_rarity,
        encounters: hero.record.encounters.clone(),
        potions: 0,
        pouch: Pouch::default(),
        boons: hero.build.boons.held.iter().map(|boon| boon.def.icon.clone()).collect(),
        teammates: Vec::new(),
        purse_lost_percent: 0,
        brought: inventory.brought.clone(),
        worn: Vec::new(),
        carried: Vec::new(),
        destroyed: Vec::new(),
        sold,
        left_behind: Vec::new(),
        is_rescuable: false,
        rescued: Vec::new(),
        summary: RunSummary::default(),
    };
    match ending {
        Ending::Extracted => {
            result.worn = worn;
            result.carried = bag;
            result.potions = inventory.potions.saturating_add(inventory.spare_potions);
            result.pouch = inventory.pouch.clone();
            result.rescued =
                inventory.rescued.iter().filter_map(|loot_item| Some((loot_item.owner?, loot_item.item.id))).collect();
        }
        Ending::Withdrew => {
            let was_brought = |item: &Item| inventory.brought.contains(&item.id);
            let (brought_worn, found_worn): (Vec<Item>, _) = worn.into_iter().partition(was_brought);
            let (brought_bag, found_bag): (Vec<Item>, _) = bag.into_iter().partition(was_brought);
            result.worn = brought_worn;
            result.carried = brought_bag;
            result.left_behind = [found_worn, found_bag].concat();
            result.potions = inventory.potions_brought.saturating_add(inventory.spare_potions);
            result.pouch = inventory.pouch_brought.clone();
        }
        Ending::Died => {
            let (kit, mut own): (Vec<Item>, Vec<Item>) = worn.into_iter().partition(|item| item.starter);
            sim.loot_rng.shuffle(&mut own);
            let spared = own.split_off(own.len() * usize::from(rules.ruleset.worn_destroyed) / 100);
            result.destroyed = [own, kit].concat();
            result.left_behind = [spared, bag].concat();
            result.purse_lost_percent = sim.loot_rng.roll(rules.ruleset.purse_lost) as u8;
            result.is_rescuable = rules.ruleset.corpses == CorpseRule::Rescue && !hero.player.is_bot;
            hero.vitals.health = 0;
        }
    }
    if ending != Ending::Extracted {
        let owner = result.is_rescuable.then_some(hero.seat);
        let own =
            result.left_behind.iter().map(|item| LootItem { item: Item { locked: false, ..item.clone() }, owner });
        hero.inventory.corpse_loot = own.chain(hero.inventory.rescued.iter().cloned()).collect();
        hero.inventory.corpse_loot.sort_by_key(|loot_item| std::cmp::Reverse(loot_item.item.rarity));
    }
    hero.state.end_run(ending);
    result
}

/// Uses up the consumable with which the hero has extracted, if it used one, and takes its toll.
fn pay_for_recall(hero: &mut Hero, rules: &Rules) {
    let Some(recall) = hero.recall else { return };
    let inventory = &mut hero.inventory;
    if let Some((id, _)) = pouch::kind(recall.consumable, &rules.content) {
        inventory.pouch.take(id);
    }
    for amount in [&mut inventory.crux, &mut inventory.aether] {
        *amount -= (u64::from(*amount) * u64::from(recall.toll_percent) / 100) as u32;
    }
}

/// Describes a hero for a teammate's report.
pub(crate) fn companion(hero: &Hero) -> Companion {
    Companion {
        name: hero.player.name.clone(),
        art: hero.build.art().into(),
        weapon: hero.moveset.held_art().into(),
        fate: match hero.state.ending() {
            None => CompanionFate::StillInside,
            Some(Ending::Died) => CompanionFate::Died,
            Some(Ending::Extracted | Ending::Withdrew) => CompanionFate::GotOut,
        },
    }
}
