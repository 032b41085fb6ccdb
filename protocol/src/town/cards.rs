//! Cards: display-ready descriptions of characters, items and portals. The server writes their text, so a client needs
//! no content tables.

use serde::{Deserialize, Serialize};

/// An item's id, unique for the lifetime of the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub i64);

/// A character's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CharacterId(pub i64);

/// An equipment slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Slot {
    Weapon,
    Offhand,
    Head,
    Body,
    Boots,
    Charm,
}

impl Slot {
    /// Every slot, in display order.
    pub const ALL: [Self; 6] = [Self::Weapon, Self::Offhand, Self::Head, Self::Body, Self::Boots, Self::Charm];
}

/// An item's rarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Rarity {
    Common,
    Uncommon,
    Rare,
    Epic,
    Legendary,
}

impl Rarity {
    /// Every rarity, commonest first.
    pub const ALL: [Self; 5] = [Self::Common, Self::Uncommon, Self::Rare, Self::Epic, Self::Legendary];

    /// Returns the display name.
    pub fn name(self) -> &'static str {
        ["Common", "Uncommon", "Rare", "Epic", "Legendary"][self as usize]
    }
}

/// A resource that is stored as a count, not as items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Currency {
    /// The main currency, as carried in the purse.
    Crux,
    /// The currency that pays for portals and the forge.
    Aether,
    /// An Aether Core, which opens the strongest portal.
    Core,
    /// A potion on the belt.
    Potion,
    /// Banked Crux, which is not lost on death.
    Bank,
    /// The Tower's currency.
    Token,
}

impl Currency {
    /// Returns the display name.
    pub fn name(self) -> &'static str {
        ["Crux", "Aether", "Aether Core", "Potion", "Banked Crux", "Tower Token"][self as usize]
    }
}

/// An amount of one currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Price {
    /// The currency.
    pub currency: Currency,
    /// The amount.
    pub amount: u32,
}

/// One stat of an item or a hero. Lines with the same label are comparable, and higher is better.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StatLine {
    /// The icon's art name.
    pub icon: String,
    /// The stat's label, such as "ATK".
    pub label: String,
    /// The stat's value.
    pub value: i32,
    /// The suffix after the value, such as "%".
    pub unit: String,
}

/// The amount that a compactor pays for an item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SellValue {
    /// The Crux paid into the purse.
    pub crux: u32,
    /// The Aether paid. Only good items yield any.
    pub aether: u32,
}

impl std::iter::Sum for SellValue {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::default(), |sum, next| Self {
            crux: sum.crux.saturating_add(next.crux),
            aether: sum.aether.saturating_add(next.aether),
        })
    }
}

/// An item, ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemCard {
    /// The item's id.
    pub id: ItemId,
    /// The display name, including affixes.
    pub name: String,
    /// The icon's art name.
    pub icon: String,
    /// The equipment slot.
    pub slot: Slot,
    /// The item's rarity.
    pub rarity: Rarity,
    /// All of the item's stats.
    pub stats: Vec<StatLine>,
    /// The contents of each augment slot.
    pub augments: Vec<Option<String>>,
    /// The description of a unique item's special property. Empty for other items.
    pub note: String,
    /// The price at the Town Compactor; or, for an item in a [`crate::Loadout`], at the Dungeon Compactor.
    pub sell_value: SellValue,
    /// A rough measure of the item's strength, for sorting.
    pub power: u16,
    /// Whether the item belongs to the free starter kit.
    pub starter: bool,
    /// Whether the owner has locked the item against being sold or discarded.
    pub locked: bool,
}

/// A class that a new character can choose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassCard {
    /// The class's id, for [`crate::Request::CreateCharacter`].
    pub id: String,
    /// The display name.
    pub name: String,
    /// A description of how the class plays.
    pub blurb: String,
    /// The art name of each selectable appearance.
    pub looks: Vec<String>,
}

/// A perk that a class offers at some level. A character has one of each level's perks, and can change it in town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerkCard {
    /// The perk's id, for [`crate::Request::LearnPerk`].
    pub id: String,
    /// The display name.
    pub name: String,
    /// The character level that unlocks the perk.
    pub level: u8,
    /// A short summary of the perk's effect.
    pub effect: String,
    /// A longer explanation of the effect.
    pub description: String,
    /// Whether the character has chosen this perk.
    pub chosen: bool,
}

/// A character's summary, for lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterCard {
    /// The character's id.
    pub id: CharacterId,
    /// The character's name, unique on its server (case-insensitively).
    pub name: String,
    /// The display name of the character's class.
    pub class: String,
    /// The art name of the character's appearance.
    pub art: String,
    /// The character's level, from 1.
    pub level: u8,
    /// Whether the character is in a dungeon or the Tower.
    pub in_run: bool,
}

/// The data for character selection: what a device can play on a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterList {
    /// The characters of every account that the device is logged in to.
    pub characters: Vec<CharacterCard>,
    /// Whether the device may create another character.
    pub can_create: bool,
    /// The deleted characters that can still be restored, each with the seconds left to do so.
    pub deleted: Vec<(CharacterCard, u32)>,
    /// The name of a character whose account has logged this device out. Cleared when the device logs in again or
    /// creates a character.
    pub logged_out_of: Option<String>,
    /// The classes available to a new character.
    pub classes: Vec<ClassCard>,
}

/// How matchmaking fills the remaining seats of a player's or party's run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FillMode {
    /// The seats stay empty, and the run starts at once.
    Nobody,
    /// Bot allies fill the seats, and the run starts at once.
    Bots,
    /// Other queueing players fill the seats.
    Anyone,
}

/// The kind of run that a player queues for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunChoice {
    /// The portal tier's id.
    pub portal: String,
    /// The ruleset's id, such as `pve`.
    pub ruleset: String,
    /// How the remaining seats are filled.
    pub fill: FillMode,
}

/// One kind of run that a portal offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunChoiceCard {
    /// The value for [`crate::Request::JoinQueue`].
    pub choice: RunChoice,
    /// The display name.
    pub name: String,
    /// A description of the run.
    pub blurb: String,
    /// Whether the run has hostile heroes (PvP).
    pub has_rivals: bool,
}

/// A portal tier, ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortalCard {
    /// The display name.
    pub name: String,
    /// The emblem's art name.
    pub art: String,
    /// A description of the tier.
    pub blurb: String,
    /// The entry fee. `None` if the portal is free.
    pub cost: Option<Price>,
    /// The time until the portal closes, in minutes.
    pub minutes: u16,
    /// The reason why this character cannot enter, if any.
    pub blocker: Option<String>,
    /// The kinds of run that the portal offers.
    pub choices: Vec<RunChoiceCard>,
}
