//! The arena outside its matches: the lobbies, and the views of them that players are sent.

mod lobby;
mod orders;

use std::sync::Arc;

use game::content::Content;
use parking_lot::Mutex;
use protocol::{ArenaLobbyListing, Channel, CharacterId, SocialState};

use self::lobby::Lobbies;
use crate::services::live_chains::LiveChains;
use crate::settings::{BotPolicy, Settings};
use crate::social::hooks::SocialHooks;
use crate::social::presence::Presence;
use crate::social::tick::SocialTicks;

const MAX_LISTED_LOBBIES: usize = 30;

pub(super) struct Arena {
    content: Arc<Content>,
    allows_bots: bool,
    chains: Arc<LiveChains>,
    lobbies: Mutex<Lobbies>,
}

impl Arena {
    pub fn new(content: Arc<Content>, settings: &Settings, chains: Arc<LiveChains>) -> Self {
        Self { content, allows_bots: settings.bots != BotPolicy::None, chains, lobbies: Mutex::default() }
    }

    /// Lists the lobbies for the browser, with those that are not in a match first.
    fn listings(&self, presence: &Presence) -> Vec<ArenaLobbyListing> {
        let mut listings: Vec<_> = self.lobbies.lock().iter().map(|it| it.listing(presence, &self.content)).collect();
        listings.sort_by_key(|listing| listing.is_playing);
        listings.truncate(MAX_LISTED_LOBBIES);
        listings
    }

    /// Returns the members of a character's lobby, if it is in one.
    fn lobby_members(&self, character: CharacterId) -> Option<Vec<CharacterId>> {
        self.lobbies.lock().lobby_of(character).map(|lobby| lobby.members().to_vec())
    }
}

impl SocialHooks for Arena {
    fn on_quit(&self, character: CharacterId, _now: SocialTicks) {
        self.lobbies.lock().leave(character);
    }

    fn on_remove(&self, character: CharacterId) {
        self.lobbies.lock().leave(character);
    }

    fn chat_recipients(&self, speaker: CharacterId, channel: Channel) -> Option<Vec<CharacterId>> {
        if channel == Channel::Team { self.lobby_members(speaker) } else { None }
    }

    fn extend_state(&self, character: CharacterId, presence: &Presence, state: &mut SocialState) {
        let lobbies = self.lobbies.lock();
        state.lobby = lobbies
            .lobby_of(character)
            .map(|lobby| lobby.card(presence, self.allows_bots, &self.chains, &self.content));
    }
}
