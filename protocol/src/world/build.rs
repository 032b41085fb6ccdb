//! What a hero gathers for one run besides gear: boons, curses and consumables.

use serde::{Deserialize, Serialize};

/// A boon or a curse, which lasts until the run ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BoonCard {
    /// The number by which [`crate::Command::ChooseBoon`] names the boon.
    pub number: u16,
    /// The display name.
    pub name: String,
    /// The art name of the icon.
    pub icon: String,
    /// A description of the effect.
    pub text: String,
    /// The boon's index in [`RunBuild::families`]. A curse has none.
    pub family: Option<u8>,
    /// For a boon that joins two families, the index of the other.
    pub second_family: Option<u8>,
}

/// A family of boons. Holding enough boons of one family gives a bonus.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BoonFamilyCard {
    /// The display name.
    pub name: String,
    /// The art name of the emblem.
    pub icon: String,
    /// The family's colour, as RGB.
    pub colour: [u8; 3],
    /// The number of boons that gives the bonus.
    pub set_size: u8,
    /// A description of the bonus.
    pub bonus: String,
}

/// When a consumable is of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConsumableUse {
    /// Against a crowd or a strong enemy.
    Offence,
    /// To outlast a fight.
    Defence,
    /// To get away from a fight.
    Escape,
    /// To find the way.
    Scouting,
    /// To leave the dungeon.
    Recall,
}

/// One kind of consumable, and how many of it a character has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConsumableCard {
    /// The number by which [`crate::Command::Consume`] names the kind.
    pub number: u16,
    /// The display name.
    pub name: String,
    /// The art name of the icon.
    pub icon: String,
    /// A description of the effect.
    pub text: String,
    /// When the consumable is of use.
    pub usage: ConsumableUse,
    /// How many the character has.
    pub count: u8,
}

/// A hero's boons and consumables. It changes rarely.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunBuild {
    /// The consumables that the hero carries.
    pub pouch: Vec<ConsumableCard>,
    /// The most consumables that the hero can carry, of all kinds together.
    pub pouch_size: u8,
    /// The hero's boons and curses, oldest first.
    pub boons: Vec<BoonCard>,
    /// The boons of which the hero may now choose one. It is empty if no choice is waiting.
    pub offer: Vec<BoonCard>,
    /// Every family of boons. It is empty until the hero has a boon or an offer.
    pub families: Vec<BoonFamilyCard>,
}

impl RunBuild {
    /// Returns how many of the hero's boons belong to a family.
    pub fn count_in_family(&self, family: u8) -> usize {
        self.boons.iter().filter(|boon| boon.family == Some(family)).count()
    }
}
