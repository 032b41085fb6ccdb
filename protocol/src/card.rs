//! Characters, items and portals, worded by the server and ready to show. A client needs no content to draw them.

use serde::{Deserialize, Serialize};

/// One item, for as long as the server's database lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub i64);

/// One character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CharacterId(pub i64);

/// Where an item is worn.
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
    /// Every slot, in the order shown.
    pub const ALL: [Self; 6] = [Self::Weapon, Self::Offhand, Self::Head, Self::Body, Self::Boots, Self::Charm];
}

/// How rare an item is.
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

    /// As shown.
    pub fn name(self) -> &'static str {
        ["Common", "Uncommon", "Rare", "Epic", "Legendary"][self as usize]
    }
}

/// Something that is counted instead of held as an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Currency {
    /// Coin, in the purse.
    Crux,
    /// Pays for portals and the forge.
    Aether,
    /// Opens the strongest portal.
    Core,
    /// On the belt.
    Potion,
    /// Crux in the bank, which a death does not touch.
    Bank,
    /// The Tower's coin.
    Token,
}

impl Currency {
    /// As shown.
    pub fn name(self) -> &'static str {
        ["Crux", "Aether", "Aether Core", "Potion", "Banked Crux", "Tower Token"][self as usize]
    }
}

/// An amount of one currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Price {
    /// Of what.
    pub currency: Currency,
    /// How much.
    pub amount: u32,
}

/// One figure of an item or a hero. Lines with the same label can be compared, and more is better.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StatLine {
    /// Its art.
    pub icon: String,
    /// Such as "ATK".
    pub label: String,
    /// The figure.
    pub value: i32,
    /// Written after the figure, such as "%".
    pub unit: String,
}

/// What a compactor pays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Worth {
    /// To the purse.
    pub crux: u32,
    /// Only good items yield any.
    pub aether: u32,
}

impl std::iter::Sum for Worth {
    fn sum<I: Iterator<Item = Self>>(worths: I) -> Self {
        worths.fold(Self::default(), |sum, next| Self {
            crux: sum.crux.saturating_add(next.crux),
            aether: sum.aether.saturating_add(next.aether),
        })
    }
}

/// An item.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemCard {
    /// Which one.
    pub id: ItemId,
    /// With its affixes.
    pub name: String,
    /// Its art.
    pub icon: String,
    /// Where it is worn.
    pub slot: Slot,
    /// How rare it is.
    pub rarity: Rarity,
    /// Everything that it does.
    pub stats: Vec<StatLine>,
    /// One entry for each augment slot, with what is in it.
    pub augments: Vec<Option<String>>,
    /// What makes a unique item so; empty for any other.
    pub note: String,
    /// At the town's compactor, or in a [`crate::Loadout`] at the dungeon's.
    pub worth: Worth,
    /// A rough measure of its strength, for sorting.
    pub power: u16,
    /// Whether it belongs to the free kit.
    pub starter: bool,
    /// Whether its owner has guarded it against being sold or discarded.
    pub locked: bool,
}

/// A class that a new character can take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassCard {
    /// For [`crate::Request::Create`].
    pub id: String,
    /// As shown.
    pub name: String,
    /// How it plays.
    pub blurb: String,
    /// The art of each look.
    pub looks: Vec<String>,
}

/// A gift that a class offers at some level. A character has one of those of each level, and can change it in town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerkCard {
    /// For [`crate::Request::Learn`].
    pub id: String,
    /// As shown.
    pub name: String,
    /// From which level it can be had.
    pub level: u8,
    /// What it adds, in a few words.
    pub gives: String,
    /// What those words mean.
    pub about: String,
    /// Whether the character has it.
    pub chosen: bool,
}

/// A character, as listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CharacterCard {
    /// Which one.
    pub id: CharacterId,
    /// Unique on its server, whatever the case.
    pub name: String,
    /// The name of its class.
    pub class: String,
    /// Its look.
    pub art: String,
    /// From 1.
    pub level: u8,
    /// Whether it is inside a dungeon or the Tower.
    pub in_run: bool,
}

/// What a device can play on a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lobby {
    /// The characters of every account that the device is logged in to.
    pub characters: Vec<CharacterCard>,
    /// Whether the device can make another.
    pub has_room: bool,
    /// Those whose deletion can still be undone, each with the seconds that are left for that.
    pub deleted: Vec<(CharacterCard, u32)>,
    /// A character of an account that has logged this device out, until the device logs in again or makes a character.
    pub logged_out_of: Option<String>,
    /// What a new character can be.
    pub classes: Vec<ClassCard>,
}

/// Whom a player, or a party, wants to go through a portal with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Escort {
    /// Nobody: the run starts at once.
    Nobody,
    /// Bot allies: the run starts at once.
    Bots,
    /// Whoever else is queueing.
    Anyone,
}

/// A choice of run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// The tier.
    pub portal: String,
    /// The type of run, such as `pve`.
    pub ruleset: String,
    /// With whom.
    pub escort: Escort,
}

/// One way to take a portal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryCard {
    /// For [`crate::Request::Enter`].
    pub entry: Entry,
    /// The type of run, as shown.
    pub name: String,
    /// What to expect.
    pub blurb: String,
    /// Whether other heroes are out to kill this one.
    pub rivals: bool,
}

/// A portal tier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortalCard {
    /// As shown.
    pub name: String,
    /// Its emblem.
    pub art: String,
    /// What to expect.
    pub blurb: String,
    /// `None` when it is free.
    pub cost: Option<Price>,
    /// Until it closes.
    pub minutes: u16,
    /// Why this character cannot enter.
    pub barred: Option<String>,
    /// The ways to take it.
    pub entries: Vec<EntryCard>,
}
