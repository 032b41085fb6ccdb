//! A hero's run result: what is kept and what is lost for each outcome.

use protocol::RunOutcome;

use super::{Hero, HeroState};
use crate::content::{CorpseRule, TICK_RATE};
use crate::mode::{Commit, Effect, Effects};
use crate::modes::dungeon::RunResult;
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::setup::{Rules, SimContext};
use crate::progression::item::Item;

/// Ends a hero's run, and asks the store to commit its result.
pub(crate) fn commit_run(
    hero: &mut Hero,
    outcome: RunOutcome,
    rules: &Rules,
    sim: &mut SimContext,
    effects: &mut Effects,
) {
    let sold = std::mem::take(&mut hero.inventory.pending_sales);
    hero.inventory.add_currency(sold.iter().map(|item| item.dungeon_sell_value(&rules.content)).sum());
    let inventory = &hero.inventory;
    let (worn, bag): (Vec<Item>, _) = (inventory.worn.values().cloned().collect(), inventory.bag.clone());
    let mut result = RunResult {
        outcome: outcome.clone(),
        seconds: sim.now / TICK_RATE,
        kills: hero.kills,
        experience: hero.experience.1,
        crux: inventory.crux,
        aether: inventory.aether,
        cores: inventory.cores,
        animals: inventory.animals.clone(),
        finds_by_rarity: hero.drops_by_rarity,
        encounters: hero.encounters.clone(),
        potions: 0,
        purse_lost_percent: 0,
        brought: inventory.brought.clone(),
        worn: Vec::new(),
        carried: Vec::new(),
        destroyed: Vec::new(),
        sold,
        left_behind: Vec::new(),
        is_rescuable: false,
        rescued: Vec::new(),
    };
    match outcome {
        RunOutcome::Extracted => {
            (result.worn, result.carried, result.potions) = (worn, bag, inventory.potions);
            result.rescued =
                inventory.rescued.iter().filter_map(|loot_item| Some((loot_item.owner?, loot_item.item.id))).collect();
        }
        RunOutcome::Withdrew | RunOutcome::Refunded => {
            let was_brought = |item: &Item| inventory.brought.contains(&item.id);
            let (found_worn, found_bag): (Vec<Item>, Vec<Item>);
            (result.worn, found_worn) = worn.into_iter().partition(was_brought);
            (result.carried, found_bag) = bag.into_iter().partition(was_brought);
            result.left_behind = [found_worn, found_bag].concat();
            result.potions = inventory.potions_brought;
        }
        RunOutcome::Died { .. } => {
            let (kit, mut own): (Vec<Item>, Vec<Item>) = worn.into_iter().partition(|item| item.starter);
            sim.loot_rng.shuffle(&mut own);
            let spared = own.split_off(own.len() * usize::from(rules.ruleset.worn_destroyed) / 100);
            result.destroyed = [own, kit].concat();
            result.left_behind = [spared, bag].concat();
            result.purse_lost_percent = rules.ruleset.purse_lost.roll(&mut sim.loot_rng) as u8;
            result.is_rescuable = rules.ruleset.corpses == CorpseRule::Rescue && !hero.is_bot;
            hero.health = 0;
        }
    }
    if outcome != RunOutcome::Extracted {
        let owner = result.is_rescuable.then_some(hero.seat);
        let own =
            result.left_behind.iter().map(|item| LootItem { item: Item { locked: false, ..item.clone() }, owner });
        hero.corpse_loot = own.chain(hero.inventory.rescued.iter().cloned()).collect();
        hero.corpse_loot.sort_by_key(|loot_item| std::cmp::Reverse(loot_item.item.rarity));
        hero.extracting_since = None;
    }
    hero.state = HeroState::Committing(outcome);
    if !hero.is_bot && !rules.is_contest() {
        effects.push((hero.seat, Effect::Commit(Commit::Run(Box::new(result)))));
    }
}
