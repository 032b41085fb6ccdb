//! `Content`: every table, and the queries that join several of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::catalogue::{Catalogue, Referenced};
use crate::maps::{Tileset, TownMap};
use crate::source::ContentError;
use crate::tables::*;

/// All content tables, mostly keyed by id. Validation guarantees that every reference between tables resolves.
#[derive(Debug)]
pub struct Content {
    /// A hash of the ids, numbers and map cells. Text, art and sound are left out, so rewording keeps replays valid.
    pub digest: [u8; 32],
    pub classes: BTreeMap<String, Arc<Class>>,
    pub weapons: Weapons,
    pub boons: Boons,
    pub consumables: Consumables,
    pub collapse: CollapseRules,
    pub special_rooms: SpecialRooms,
    pub modifiers: BTreeMap<String, Arc<ModifierDef>>,
    pub hunters: BTreeMap<String, Arc<EnemyDef>>,
    pub enemies: BTreeMap<String, Arc<EnemyDef>>,
    pub bosses: BTreeMap<String, Arc<EnemyDef>>,
    pub elites: BTreeMap<String, Arc<EliteDef>>,
    pub biomes: BTreeMap<String, (Biome, Tileset)>,
    pub traps: BTreeMap<String, Arc<TrapDef>>,
    pub shrines: BTreeMap<String, Arc<ShrineDef>>,
    pub portals: Vec<PortalTier>,
    pub rulesets: BTreeMap<String, Ruleset>,
    pub item_bases: BTreeMap<String, ItemBase>,
    pub uniques: BTreeMap<String, ItemBase>,
    pub sets: BTreeMap<String, SetDef>,
    pub affixes: BTreeMap<String, Affix>,
    pub augments: BTreeMap<String, Augment>,
    pub loot: LootRules,
    pub trade: Trade,
    pub bounties: Bounties,
    pub town: TownDef,
    pub town_map: TownMap,
    pub campaign: Campaign,
    pub animals: BTreeMap<String, AnimalDef>,
    pub candy: CandyRules,
    pub chains: Chains,
    pub tower: TowerRules,
    pub tower_foes: BTreeMap<String, Arc<TowerEnemyDef>>,
    /// The cosmetics. An owner may replace it after loading, since it is not in `digest`.
    pub catalogue: Catalogue,
}

impl Content {
    /// Parses an owner's catalogue, and checks it against this content. `file` names it in errors.
    pub fn parse_catalogue(&self, file: &str, bytes: &[u8]) -> Result<Catalogue, ContentError> {
        self.catalogue.clone().replaced_by(
            file,
            bytes,
            Some(Referenced { classes: &self.classes, campaign: &self.campaign, chains: &self.chains }),
        )
    }

    /// Returns the ids of the biomes that take turns at the portals: all but those that one portal always leads to.
    pub fn daily_biomes(&self) -> impl Iterator<Item = &str> {
        let is_daily = |id: &&String| self.portals.iter().all(|portal| portal.biome.as_ref() != Some(id));
        self.biomes.keys().filter(is_daily).map(String::as_str)
    }

    /// Returns the modifiers that players choose for themselves, with their ids.
    pub fn vows(&self) -> impl Iterator<Item = (&String, &Arc<ModifierDef>)> {
        self.modifiers.iter().filter(|(_, modifier)| modifier.is_vow())
    }

    /// Returns a portal's place in the order from shallowest to deepest.
    pub fn portal_depth(&self, id: &str) -> Option<usize> {
        self.portals.iter().position(|portal| portal.id == id)
    }

    /// Returns whether a portal is deep enough for a quest, and can lead to its biome.
    pub fn portal_counts_for(&self, quest: &QuestDef, portal: &PortalTier) -> bool {
        let leads_there = quest.biome.as_ref().is_none_or(|wanted| match &portal.biome {
            Some(only) => only == wanted,
            None => self.daily_biomes().any(|id| id == wanted),
        });
        leads_there && quest.portal.as_ref().is_none_or(|id| self.portal_depth(id) <= self.portal_depth(&portal.id))
    }

    /// Returns the id and the name of every enemy, boss, hunter and trap.
    pub fn killers(&self) -> impl Iterator<Item = (&String, &String)> {
        let enemies = self.enemies.iter().chain(&self.bosses).chain(&self.hunters).map(|(id, it)| (id, &it.name));
        enemies.chain(self.traps.iter().map(|(id, trap)| (id, &trap.name)))
    }
}
