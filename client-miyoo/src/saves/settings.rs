//! The player's settings (`settings.toml`): options, bindings, mutes, hints seen and known servers.

use protocol::PublicKey;
use serde::{Deserialize, Serialize};

use super::toml_file::parse_toml;
use super::view::{StyleId, Zoom};
use crate::input::bindings::Bindings;

/// The saved settings. A missing key gets its default and an unknown key is ignored, so any release can read any
/// other's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The music volume, from 0 to 10.
    pub music: u8,
    /// The sound effects' volume, from 0 to 10.
    pub effects: u8,
    pub shake: bool,
    pub flashes: bool,
    pub rumble: bool,
    /// Whether to run at 30 frames per second instead of 60.
    pub battery_saver: bool,
    pub lag_graph: bool,
    pub style: StyleId,
    pub zoom: Zoom,
    /// The id of the pack of art and sound. It is empty for the game's own.
    pub pack: String,
    /// Whether the public World channel is shown, on a server that has one.
    pub world_chat: bool,
    /// The names of muted characters, on any server.
    pub muted: Vec<String>,
    /// The ids of the town tips and tutorial prompts that the player is done with, which are not shown again.
    pub learnt: Vec<String>,
    pub buttons: Bindings,
    /// The known servers, most recently used first.
    pub servers: Vec<KnownServer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownServer {
    pub address: String,
    pub key: PublicKey,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            music: 8,
            effects: 9,
            shake: true,
            flashes: true,
            rumble: true,
            battery_saver: false,
            lag_graph: false,
            style: StyleId::default(),
            zoom: Zoom::default(),
            pack: String::new(),
            world_chat: true,
            muted: Vec::new(),
            learnt: Vec::new(),
            buttons: Bindings::default(),
            servers: Vec::new(),
        }
    }
}

impl Settings {
    pub fn key_of(&self, address: &str) -> Option<PublicKey> {
        self.servers.iter().find(|server| server.address == address).map(|server| server.key)
    }

    pub fn is_muted(&self, name: &str) -> bool {
        self.muted.iter().any(|muted| is_same_speaker(muted, name))
    }

    pub fn toggle_mute(&mut self, name: &str) {
        if self.muted.extract_if(.., |muted| is_same_speaker(muted, name)).count() == 0 {
            self.muted.push(name.into());
        }
    }

    pub fn has_learnt(&self, hint: &str) -> bool {
        self.learnt.iter().any(|learnt| learnt == hint)
    }

    pub fn remember_server(&mut self, address: &str, key: PublicKey) {
        self.servers.retain(|server| server.address != address);
        self.servers.insert(0, KnownServer { address: address.into(), key });
    }

    /// Returns these settings merged with the changes that `theirs` has made since `base`.
    pub(super) fn merged(&self, base: &Self, theirs: &Self) -> serde_json::Result<Self> {
        let [base, ours, theirs] =
            [base, self, theirs].map(|it| serde_json::to_value(it).and_then(serde_json::from_value));
        serde_json::from_value(super::merge::tables(&base?, &ours?, &theirs?).into())
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let settings: Self = parse_toml(text)?;
        if settings.music.max(settings.effects) > 10 { Err("a volume is from 0 to 10".into()) } else { Ok(settings) }
    }
}

/// A stranger on the World channel can change their name at will, but not the mark of their key that follows its `#`.
fn is_same_speaker(one: &str, other: &str) -> bool {
    match (one.split_once('#'), other.split_once('#')) {
        (Some((_, one)), Some((_, other))) => one == other,
        _ => one == other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mute_follows_a_strangers_key_through_a_change_of_name() {
        let mut settings = Settings::default();
        settings.toggle_mute("Troll@Nostr#q7x2ma");
        let names = ["Other@Far#q7x2ma", "Troll@Nostr#zzzzzz", "q7x2ma"];
        assert_eq!(names.map(|name| settings.is_muted(name)), [true, false, false]);
        settings.toggle_mute(names[0]);
        assert!(settings.muted.is_empty());
    }
}
