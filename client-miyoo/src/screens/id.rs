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
    Address,
    Connecting,
    Trust,
    Error,
    Characters,
    Create,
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
    Find,
    Login,
    Password,
    Entry,
    Call,
    Queue,
    People,
    Gift,
    Chat,
    Mute,
    Loot,
    Compactor,
    Trader,
    Forge,
    Bounties,
    Codex,
    Tower,
    Stable,
    Armoury,
    Shop,
    Crates,
    Records,
    Squad,
    Landing,
    Battle,
    Arena,
    Lobby,
    Candy,
    History,
    Buttons,
    Losses,
    LoggedOut,
    Edit,
}

impl ScreenId {
    /// Returns the screen that using an entity opens, if it opens one that this client knows.
    pub(crate) fn opened_by(archetype: &Archetype) -> Option<Self> {
        let Interaction::Screen { name, .. } = &archetype.prompt.as_ref()?.interaction else { return None };
        name.parse().ok()
    }
}
