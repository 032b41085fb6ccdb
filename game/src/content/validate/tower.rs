//! Validates the Tower's content: animals, supplies, crates, halls and enemies.

use protocol::Slot;

use super::{Entry, ValidationResult};
use crate::content::*;
use crate::progression::stats::Stat;

/// This limit and the next two keep the shop, the satchel and the stable within the screen and a network frame.
const MAX_SUPPLIES: usize = 24;
const MAX_CRATES: usize = 6;
const MAX_STALLS: u8 = 60;

pub(super) fn check(content: &Content, sources: &Sources) -> ValidationResult {
    let entry = |file, heading: String| Entry { sources, file, heading };
    let (rules, file) = (&content.tower, entry(TOWER, String::new()));
    let has_cage_animals = content.animals.values().any(|def| def.weight > 0);
    entry(ANIMALS, String::new()).require(has_cage_animals, "", "some animal must have a weight")?;
    for (id, def) in &content.animals {
        let has_stats = def.stats[Stat::Hp] > 0 && def.stats[Stat::Atk] > 0;
        entry(ANIMALS, format!("[{id}]")).require(has_stats, "stats", "an animal needs some hp and some atk")?;
    }
    rules.stable.starters.iter().try_for_each(|id| file.require_id(id, &content.animals, ANIMALS))?;
    file.require((4..=MAX_STALLS).contains(&rules.stable.stalls), "stalls", "a stable has 4 to 60 stalls")?;
    let strength_in_range = rules.stable.strength.iter().all(|percent| (1..=1000).contains(percent));
    file.require(strength_in_range, "strength", "strength is from 1 to 1000")?;
    file.require(rules.exchange.crux > 0, "exchange", "tokens cost some Crux")?;
    file.require(rules.fight.guard.0 <= 50, "guard", "a guard lasts 5000 at most")?;
    file.require(rules.supply.len() <= MAX_SUPPLIES, "[[supply]]", "the shop has 24 supplies at most")?;
    file.require(rules.crates.len() <= MAX_CRATES, "[[crate]]", "there are 6 crates at most")?;
    let has_weapons = content.bases.values().any(|base| base.slot == Slot::Weapon && base.weight > 0);
    entry(ITEMS, String::new()).require(has_weapons, "", "some weapon must have a weight")?;

    let supplies: BTreeMap<_, _> = rules.supply.iter().map(|it| (it.id.clone(), ())).collect();
    let crates: BTreeMap<_, _> = rules.crates.iter().map(|it| (it.id.clone(), ())).collect();
    file.require(supplies.len() == rules.supply.len(), "[[supply]]", "two supplies have the same id")?;
    file.require(crates.len() == rules.crates.len(), "[[crate]]", "two crates have the same id")?;
    for kind in &rules.crates {
        let adds_up = kind.odds.iter().map(|&odds| u32::from(odds)).sum::<u32>() == 100;
        entry(TOWER, format!("id = \"{}\"", kind.id)).require(adds_up, "odds", "the odds must add up to 100")?;
    }
    for hall in &rules.hall {
        let entry = entry(TOWER, hall.scene.name.clone());
        entry.require(!hall.enemies.is_empty(), "enemies", "a hall has at least one enemy")?;
        for id in hall.enemies.iter().chain([&hall.boss]) {
            entry.require_id(id, &content.tower_foes, TOWER_FOES)?;
            let is_boss = !content.tower_foes[id].riddles.is_empty();
            entry.require(is_boss == (*id == hall.boss), id, "a boss has a riddle, and no other enemy has")?;
        }
        hall.midway.iter().chain(&hall.crates).try_for_each(|id| entry.require_id(id, &crates, "the crates"))?;
        hall.buy.iter().try_for_each(|id| entry.require_id(id, &supplies, "the supplies"))?;
        entry.require(hall.bonus <= 1_000_000_000, "bonus", "a bonus is 1000000000 at most")?;
    }
    for (id, enemy) in &content.tower_foes {
        let entry = entry(TOWER_FOES, format!("[{id}]"));
        entry.require(enemy.hp > 0, "hp", "a foe needs some hp")?;
        entry.require(enemy.windup.0 >= 6, "windup", "a windup in the Tower is at least 600")?;
        entry.require(enemy.riddles.len() <= 20, "riddle", "a boss has 20 riddles at most")?;
        for mechanic in &enemy.riddles {
            let is_ordered = !matches!(mechanic.rule, MechanicKind::Lag { least, most, .. } if least > most);
            entry.require(is_ordered, "lag", "the least stretch must not pass the most")?;
        }
    }
    Ok(())
}
