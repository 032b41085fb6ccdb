//! Queries over `Content` that join several of its tables.

use std::sync::Arc;

use crate::Content;
use crate::tables::{ModifierDef, PortalTier, QuestDef};

impl Content {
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
