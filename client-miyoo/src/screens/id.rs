//! `ScreenId`: the name of every screen.

use protocol::{Archetype, Interaction};
use serde::Serialize;
use strum::{AsRefStr, Display, EnumString, VariantNames};

/// Identifies a screen. Scripts and the town's content use these names in lower case, so variants may be added but
/// never renamed or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, AsRefStr, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ScreenId {
    Title,
    /// The keyboard for typing a server's address.
    Address,
    Connecting,
    /// The warning that a server's key has changed.
    Trust,
    /// A connection error.
    Error,
    Characters,
    Create,
    /// The town itself, in which the player walks around.
    Hub,
    Talk,
    Stash,
    Portal,
    Dungeon,
    Bag,
    Map,
    Pause,
    Settings,
    Help,
    Result,
    /// The server browser.
    Find,
    Login,
    Password,
    /// The choice of how to play a portal's run, such as alone or with other players.
    Entry,
    /// The prompt to join a party member who has queued for a run.
    Call,
    Queue,
    /// The party screen, which also lists the other players in town.
    People,
    Gift,
    Chat,
    Mute,
    Loot,
    /// Selling items, at the Town Compactor or from the bag at a Dungeon Compactor.
    Compactor,
    Trader,
    Forge,
    Bounties,
    Codex,
    /// The entrance tab of the Tower's menu.
    Tower,
    Stable,
    Armoury,
    Shop,
    Crates,
    Records,
    Squad,
    Landing,
    /// Using orbs and staffs on a Tower landing.
    Supplies,
    Battle,
    /// The arena's lobby browser.
    Arena,
    Lobby,
    Candy,
    History,
    /// The button remapping screen.
    Buttons,
    /// The notice of what a damaged offline save has lost.
    Losses,
    LoggedOut,
    /// The screen for renaming or deleting a character.
    Edit,
    /// The choice of one boon from three.
    Boon,
    /// The list of a hero's boons and consumables.
    Build,
    /// The explanation of an item card's terms.
    Terms,
    /// The list of the stashed items that fit one gear slot.
    Slot,
    /// The saved gear sets.
    Sets,
    Journal,
    /// An illustrated scene of the story.
    Story,
    Credits,
    /// The town upgrades that can be built.
    Upgrades,
    Vows,
    /// The daily run and its scores.
    Daily,
    /// The choice of style, zoom and pack.
    View,
    Tailor,
    /// The choice of a package of credits to buy.
    Support,
    Invoice,
    /// Linking a Nostr key to the account.
    KeyLink,
    /// The offer and the download of a newer version of the game.
    Update,
    /// The notice that a newer version did not start.
    Rollback,
}

impl ScreenId {
    /// Returns the screen that using an entity opens, if it opens one that this client knows.
    pub(crate) fn opened_by(archetype: &Archetype) -> Option<Self> {
        let Interaction::Screen { name, .. } = &archetype.prompt.as_ref()?.interaction else { return None };
        name.parse().ok()
    }
}
