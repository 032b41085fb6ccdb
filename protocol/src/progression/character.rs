//! Characters, with their classes and perks.

use serde::{Deserialize, Serialize};

use crate::progression::codex::CodexPage;

/// A character's id in the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CharacterId(pub i64);

/// A class that a new character can choose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassCard {
    /// The class's id, for [`crate::Request::CreateCharacter`].
    pub id: String,
    /// The class's display name.
    pub name: String,
    /// A description of how the class plays.
    pub blurb: String,
    /// The art name of each selectable appearance.
    pub looks: Vec<String>,
    /// The art name of the starter kit's weapon, as it is held.
    pub weapon: String,
}

/// A perk that a class offers at some level. A character picks one of each level's perks, and can change the choice in
/// town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerkCard {
    /// The perk's id, for [`crate::Request::LearnPerk`].
    pub id: String,
    /// The perk's display name.
    pub name: String,
    /// The character level that unlocks the perk.
    pub level: u8,
    /// A short summary of the perk's effect.
    pub effect: String,
    /// A longer explanation of the perk's effect.
    pub description: String,
    /// Whether the character has chosen this perk.
    pub is_chosen: bool,
}

/// One of a class's abilities. A character has one at a time, and can change the choice in town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AbilityCard {
    /// The ability's id, for [`crate::Request::ChooseAbility`].
    pub id: String,
    /// The ability's display name.
    pub name: String,
    /// The art name of the ability's icon.
    pub icon: String,
    /// A description of what the ability does, and of its cooldown.
    pub description: String,
    /// The character level that unlocks the ability.
    pub level: u8,
    /// Whether the character has chosen this ability.
    pub is_chosen: bool,
}

/// A character's summary, for lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterCard {
    /// The id by which messages name the character.
    pub id: CharacterId,
    /// The character's name, unique on its server (case-insensitively).
    pub name: String,
    /// The display name of the character's class.
    pub class: String,
    /// The art name of the character's appearance.
    pub art: String,
    /// The art name of the character's weapon, as it is held. It may be empty.
    pub weapon: String,
    /// The character's level, from 1.
    pub level: u8,
    /// Whether the character is in a dungeon run, an arena match or the Tower.
    pub is_in_run: bool,
}

/// A deleted character that can still be restored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeletedCharacterCard {
    /// The character's summary.
    pub character: CharacterCard,
    /// The seconds left in which to restore the character, from when this card was sent.
    pub seconds_left: u32,
}

/// The data for character selection: what a device can play on a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterList {
    /// The characters of every account that the device is logged in to.
    pub characters: Vec<CharacterCard>,
    /// Whether the device may create another character.
    pub can_create: bool,
    /// The deleted characters that can still be restored.
    pub deleted: Vec<DeletedCharacterCard>,
    /// The name of a character whose account this device has been logged out of. Cleared when the device logs in again
    /// or creates a character.
    pub logged_out_of: Option<String>,
    /// The classes available to a new character.
    pub classes: Vec<ClassCard>,
    /// The explanation of each stat and weapon family, under the name that item cards use for it.
    pub glossary: Vec<CodexPage>,
}
