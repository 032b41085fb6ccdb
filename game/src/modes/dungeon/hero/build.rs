//! `Build`: everything besides gear that decides a hero's stats and moves.

use std::sync::Arc;

use super::boons::BoonState;
use crate::content::{Class, Content, Stats};
use crate::modes::dungeon::world::{Rules, digest_fields};
use crate::progression::attire::Attire;
use crate::progression::character::{self, CharacterSetup, LevelProgress};
use crate::progression::item::Item;
use crate::progression::moveset::Moveset;

#[derive(Debug)]
pub(crate) struct Build {
    pub class: Arc<Class>,
    look: u8,
    pub attire: Attire,
    perks: Vec<String>,
    ability: String,
    /// The character's total experience, with what it has gained in this run.
    pub experience: u32,
    /// Stat bonuses from shrines and modifiers, which last until the run ends.
    pub run_bonuses: Stats,
    pub boons: BoonState,
}

digest_fields!(Build { experience, run_bonuses, boons } except { class, look, attire, perks, ability });

impl Build {
    pub fn new(character: &CharacterSetup, rules: &Rules) -> Self {
        let mut boons = BoonState::with_boons(&character.boons, &rules.content.boons);
        boons.choices_waiting = if rules.has_extras { rules.modifier_sum(|modifier| modifier.boons) } else { 0 };
        Self {
            class: rules.content.class(&character.class).clone(),
            look: character.look,
            attire: character.attire.clone(),
            perks: character.perks.clone(),
            ability: character.ability.clone(),
            experience: character.experience,
            run_bonuses: rules.modifiers.iter().map(|modifier| modifier.stats).sum(),
            boons,
        }
    }

    pub fn art(&self) -> &str {
        character::art(&self.class, self.look, &self.attire)
    }

    pub fn level(&self) -> u8 {
        LevelProgress::from_experience(self.experience).level
    }

    pub fn stats<'a>(&self, worn: impl Iterator<Item = &'a Item>, content: &Content) -> Stats {
        let lasting = character::stats(&self.class, self.experience, &self.perks, worn, content);
        lasting + self.run_bonuses + self.boons.stats(&content.boons)
    }

    pub fn moveset(&self, weapon: Option<&Item>, content: &Content) -> Moveset {
        Moveset::new(&self.class, &self.ability, weapon, content)
    }
}
