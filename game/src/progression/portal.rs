//! What a portal's card tells a player: the places on offer today, and how dangerous the run is for their hero.

use std::sync::Arc;

use protocol::{Danger, ItemId, PlaceCard, Slot};

use super::bounty::day_number;
use super::campaign::{Progress, quests};
use super::character::{self, LevelProgress, missing_kit};
use super::item::Item;
use crate::content::{Class, Content, EnemyScaling, PortalTier, Stat, Stats};
use crate::core::rng::{Rng, RngStream, Seed};

/// The number of biomes on offer on one day.
const PLACES_PER_DAY: usize = 3;
/// The number of levels over which a portal's `newcomer_scaling` fades.
const NEWCOMER_LEVELS: u16 = 5;
/// The number of reference heroes whose strength is averaged.
const REFERENCE_SAMPLES: u64 = 4;

/// A biome on offer, and its modifier for the day. Both are ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub biome: &'a str,
    pub modifier: Option<&'a str>,
}

impl Place<'_> {
    pub fn card(self, content: &Content) -> PlaceCard {
        let (biome, _) = &content.biomes[self.biome];
        let modifier = self.modifier.map(|id| &content.modifiers[id]);
        PlaceCard {
            id: self.biome.into(),
            name: biome.name.clone(),
            art: biome.art.clone(),
            modifier: modifier.map(|it| it.name.clone()).unwrap_or_default(),
            modifier_text: modifier.map(|it| it.text.clone()).unwrap_or_default(),
        }
    }
}

/// Returns the places on offer on the day of `now`, in seconds. Every player gets the same ones.
pub fn places_on_offer(now: i64, content: &Content) -> Vec<Place<'_>> {
    let mut rng = Rng::new(Seed::from(day_number(now).cast_unsigned()), RngStream::Town);
    let mut biomes: Vec<&str> = content.daily_biomes().collect();
    let of_days = content.modifiers.iter().filter(|(_, modifier)| !modifier.is_vow());
    let mut modifiers: Vec<&str> = of_days.map(|(id, _)| id.as_str()).collect();
    rng.shuffle(&mut biomes);
    rng.shuffle(&mut modifiers);
    biomes.into_iter().take(PLACES_PER_DAY).map(|biome| Place { biome, modifier: modifiers.pop() }).collect()
}

/// Returns the places that a character can choose from: the day's, and then any other that it has a quest in.
pub fn places_for<'a>(progress: &Progress, now: i64, content: &'a Content) -> Vec<Place<'a>> {
    let mut places = places_on_offer(now, content);
    for biome in quests::in_dungeons(progress, content).filter_map(|quest| quest.biome.as_deref()) {
        if content.daily_biomes().any(|id| id == biome) && places.iter().all(|place| place.biome != biome) {
            places.push(Place { biome, modifier: None });
        }
    }
    places
}

/// Returns where a run that asks for `biome` goes: the portal's own biome if it has one. The place has the day's
/// modifier if it is one of the day's.
pub fn place_for<'a>(portal: &'a PortalTier, biome: &'a str, now: i64, content: &'a Content) -> Place<'a> {
    let biome = portal.biome.as_deref().unwrap_or(biome);
    places_on_offer(now, content).into_iter().find(|it| it.biome == biome).unwrap_or(Place { biome, modifier: None })
}

/// Returns the multiplier that weakens a portal's enemies for a hero of `level`, if it has one.
pub(crate) fn newcomer_scaling(portal: &PortalTier, level: u8) -> Option<EnemyScaling> {
    let eased = portal.newcomer_scaling?;
    let steps = u16::from(level.saturating_sub(1)).min(NEWCOMER_LEVELS);
    let fade = |percent: u16| percent + (100 - percent) * steps / NEWCOMER_LEVELS;
    Some(EnemyScaling { health: fade(eased.health), attack: fade(eased.attack) })
}

/// Estimates a portal's danger for a hero of this class, level and `stats`. It takes the odds on which the portal's
/// reference hero extracts, and multiplies them by the square of the hero's strength relative to that one's.
pub fn danger(
    portal: &PortalTier,
    has_rivals: bool,
    class: &Arc<Class>,
    level: u8,
    stats: Stats,
    content: &Content,
) -> Danger {
    let easing = newcomer_scaling(portal, level).filter(|_| !has_rivals);
    let threat = easing.map_or(100 * 100, |it| u64::from(it.health) * u64::from(it.attack));
    let strength_percent =
        (100 * 100 * 100 * strength(stats) / threat / reference_strength(portal, class, content)).min(1000);
    let target = portal.reference_hero.extraction_target;
    let reference_percent = u64::from(target.0.midpoint(target.1).min(99));
    let survives = reference_percent * strength_percent.pow(2);
    let dies = (100 - reference_percent) * 100 * 100;
    match 100 * survives / (survives + dies) {
        85.. => Danger::Low,
        55.. => Danger::Fair,
        25.. => Danger::High,
        _ => Danger::Deadly,
    }
}

/// Returns a measure of a hero's strength: the damage that it can take, times the damage that it deals.
fn strength(stats: Stats) -> u64 {
    let stat = |stat| u64::from(stats[stat].max(0).cast_unsigned());
    stat(Stat::Hp) * (40 + stat(Stat::Def)) * stat(Stat::Atk)
}

fn reference_strength(portal: &PortalTier, class: &Arc<Class>, content: &Content) -> u64 {
    let par = portal.reference_hero;
    let sample = |seed: u64| {
        let mut rng = Rng::new(seed.into(), RngStream::Town);
        let roll = |slot| Item::roll_for_slot(ItemId(0), slot, par.gear?, content, &mut rng);
        let mut worn: Vec<Item> = Slot::ALL.into_iter().filter_map(roll).collect();
        let kit = missing_kit(class, &worn, content);
        worn.extend(kit.into_iter().map(|base| Item::starter(ItemId(0), base, content)));
        strength(character::stats(class, LevelProgress::experience_at(par.level), &[], &worn, content))
    };
    ((0..REFERENCE_SAMPLES).map(sample).sum::<u64>() / REFERENCE_SAMPLES).max(1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const DAY_SECONDS: i64 = 24 * 60 * 60;

    #[test]
    fn a_day_offers_three_different_places_and_every_biome_and_modifier_has_its_day() {
        let content = Content::embedded().unwrap();
        assert_eq!(places_on_offer(0, &content), places_on_offer(DAY_SECONDS - 1, &content));
        let mut seen = BTreeSet::new();
        for day in 0..30 {
            let places = places_on_offer(day * DAY_SECONDS, &content);
            let ids: BTreeSet<_> = places.iter().flat_map(|place| [place.biome, place.modifier.unwrap()]).collect();
            assert_eq!(ids.len(), 6);
            seen.extend(ids);
        }
        assert_eq!(seen.len(), content.daily_biomes().count() + content.modifiers.len() - content.vows().count());
    }

    #[test]
    fn danger_rises_with_the_portal_and_falls_with_the_heros_strength() {
        let content = Content::embedded().unwrap();
        let class = content.class("ranger");
        let kit: Vec<Item> = class.kit.iter().map(|base| Item::starter(ItemId(0), base, &content)).collect();
        let dangers = |level| {
            let stats = character::stats(class, LevelProgress::experience_at(level), &[], &kit, &content);
            Vec::from_iter(content.portals.iter().map(|portal| danger(portal, false, class, level, stats, &content)))
        };
        assert_eq!(dangers(1), [Danger::Low, Danger::Deadly, Danger::Deadly, Danger::Deadly, Danger::Deadly]);
        assert!(dangers(20)[1] < Danger::High, "{:?}", dangers(20));
    }
}
