//! `Build`: everything besides gear that decides a hero's stats and moves.

use std::sync::Arc;

use protocol::{ActionCard, Move};

use crate::content::{Class, Content, Stats};
use crate::modes::dungeon::world::digest_fields;
use crate::progression::character::{self, CharacterSetup, LevelProgress};
use crate::progression::item::Item;

#[derive(Debug)]
pub(crate) struct Build {
    pub class: Arc<Class>,
    perks: Vec<String>,
    /// The character's total experience, with what it has gained in this run.
    pub experience: u32,
    /// Stat bonuses from shrines, which last until the run ends.
    pub shrine_buffs: Stats,
}

digest_fields!(Build { experience, shrine_buffs } except { class, perks });

impl Build {
    pub fn new(character: &CharacterSetup, content: &Content) -> Self {
        Self {
            class: content.class(&character.class).clone(),
            perks: character.perks.clone(),
            experience: character.experience,
            shrine_buffs: Stats::default(),
        }
    }

    pub fn level(&self) -> u8 {
        LevelProgress::from_experience(self.experience).level
    }

    pub fn stats<'a>(&self, worn: impl Iterator<Item = &'a Item>, content: &Content) -> Stats {
        character::stats(&self.class, self.experience, &self.perks, worn, content) + self.shrine_buffs
    }

    pub fn action_card(&self, which: Move, stats: Stats) -> ActionCard {
        let action = self.class.action(which);
        ActionCard {
            name: action.name.clone(),
            icon: action.icon.clone(),
            effect: action.effect.clone(),
            sound: action.sound.clone(),
            reach: character::reach(&self.class, which, stats),
        }
    }
}
