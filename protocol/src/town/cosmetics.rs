//! Cosmetics: what a hero can wear for show, and the styles and packs that a server can keep locked.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// A kind of cosmetic. Its name in lower case is used in the catalogue and the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CosmeticKind {
    /// Replaces a hero's sprites.
    Outfit,
    /// Follows a hero's weapon in each attack.
    Trail,
    /// Is shown under a hero's name in town.
    Title,
    /// Follows a hero in town.
    Pet,
    /// A pack of art and sound, which the client applies.
    Pack,
    /// A drawing style, which the client applies.
    Style,
}

impl CosmeticKind {
    /// Returns whether a hero wears cosmetics of this kind, one at a time, for others to see.
    pub fn is_worn(self) -> bool {
        !matches!(self, Self::Pack | Self::Style)
    }
}

/// One entry of the server's catalogue, as it stands for one character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CosmeticCard {
    /// The id, for [`crate::Request::WearCosmetic`].
    pub id: String,
    /// What the cosmetic changes.
    pub kind: CosmeticKind,
    /// The display name. A title's name is the title.
    pub name: String,
    /// A description.
    pub text: String,
    /// The art name, or the id of the style or pack. It is empty for a title.
    pub art: String,
    /// The name of the class that an outfit is for, if that is not the character's.
    pub other_class: Option<String>,
    /// Whether the account has unlocked it.
    pub is_unlocked: bool,
    /// The credits that unlock it, if any number does.
    pub credits: Option<u32>,
    /// How it was unlocked or, while it is locked, each way to unlock it.
    pub unlock: String,
}
