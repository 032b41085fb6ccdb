//! Arena lobbies. A lobby persists between matches, so that its members can play again at once.

use game::content::Content;
use game::modes::arena::lobby::{self, LobbySettings, MAX_PLAYERS};
use protocol::{ArenaLobby, ArenaLobbyListing, CharacterId, LobbyMember};

use crate::refusal::Refusal;
use crate::services::live_chains::LiveChains;
use crate::social::presence::Presence;
use crate::store::StoreError;

/// Why a lobby order has failed. It displays as the text that the player is shown.
#[derive(Debug, thiserror::Error)]
pub(super) enum LobbyError {
    #[error("You are in a lobby already.")]
    AlreadyInLobby,
    #[error("That lobby has closed.")]
    Closed,
    #[error("That lobby is full.")]
    Full,
    #[error("Only a lobby's host can do that.")]
    NotHost,
    #[error("The {0} chain is quiet just now.")]
    ChainQuiet(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub(super) struct Lobby {
    /// The members, in joining order. The first who is connected is the host.
    members: Vec<CharacterId>,
    settings: LobbySettings,
}

impl Lobby {
    pub fn members(&self) -> &[CharacterId] {
        &self.members
    }

    /// Returns the members who are connected and in town. When the match starts, the store also leaves out any of them
    /// who are in a portal's queue.
    pub fn members_in_town(&self, presence: &Presence) -> Vec<CharacterId> {
        self.members.iter().copied().filter(|&member| presence.is_in_town(member)).collect()
    }

    /// Returns the lobby's settings, with the bot count zeroed if the server allows no bots.
    pub fn effective_settings(&self, allows_bots: bool) -> LobbySettings {
        let mut settings = self.settings.clone();
        if !allows_bots {
            settings.bots = 0;
        }
        settings
    }

    pub fn cycle_setting(&mut self, row: usize, forwards: bool, presence: &Presence, content: &Content) {
        let player_count = self.members_in_town(presence).len() as u8;
        self.settings.cycle_row(row, forwards, player_count, content);
    }

    pub fn choose_game(&mut self, game: &str, content: &Content) {
        self.settings.choose_game(game, content);
    }

    /// Fails if a live pace is chosen, and the server cannot tell now when its chain has a block.
    pub fn require_live_chain(&self, chains: &LiveChains, content: &Content) -> Result<(), LobbyError> {
        match self.settings.live_chain(content) {
            Some(id) if !chains.is_live(id) => Err(LobbyError::ChainQuiet(id.into())),
            _ => Ok(()),
        }
    }

    /// Builds the view of the lobby that its members are sent.
    pub fn card(&self, presence: &Presence, allows_bots: bool, chains: &LiveChains, content: &Content) -> ArenaLobby {
        let host = presence.leader_of(&self.members);
        let member_row = |&member: &CharacterId| {
            Some(LobbyMember { character: presence.card(member)?, is_in_town: presence.is_in_town(member) })
        };
        let mut members: Vec<_> = self.members.iter().filter_map(member_row).collect();
        members.sort_by_key(|member| member.character.id != host);

        let player_count = self.members_in_town(presence).len() as u8;
        let settings = self.effective_settings(allows_bots);
        let [_, art, blurb] = settings.description(content).map(String::from);
        let quiet_chain = self.require_live_chain(chains, content).err().map(|error| error.to_string());
        ArenaLobby {
            art,
            blurb,
            settings: settings.rows(player_count, allows_bots, content),
            members,
            bot_count: settings.bot_count(player_count, content),
            blocker: settings.start_refusal(player_count, content).or(quiet_chain),
        }
    }

    /// Builds the lobby's row in the list of lobbies that players browse.
    pub fn listing(&self, presence: &Presence, content: &Content) -> ArenaLobbyListing {
        let host = presence.leader_of(&self.members);
        let [game, ..] = self.settings.description(content);
        ArenaLobbyListing {
            host: presence.name(host).into(),
            game: game.into(),
            player_count: self.members.len() as u8,
            is_playing: !presence.is_in_town(host),
        }
    }
}

#[derive(Default)]
pub(super) struct Lobbies(Vec<Lobby>);

impl Lobbies {
    pub fn iter(&self) -> impl Iterator<Item = &Lobby> {
        self.0.iter()
    }

    pub fn lobby_of(&self, member: CharacterId) -> Option<&Lobby> {
        self.iter().find(|lobby| lobby.members.contains(&member))
    }

    pub fn hosted_by(&mut self, host: CharacterId, presence: &Presence) -> Result<&mut Lobby, LobbyError> {
        let lobby = self.lobby_of_mut(host).filter(|lobby| presence.leader_of(&lobby.members) == host);
        lobby.ok_or(LobbyError::NotHost)
    }

    pub fn create(&mut self, host: CharacterId, chains: &LiveChains, content: &Content) {
        if self.lobby_of(host).is_none() {
            let settings = LobbySettings::with_live_chains(lobby::CANDY_ID, chains.ids(), content);
            self.0.push(Lobby { members: vec![host], settings });
        }
    }

    /// Adds `guest` to the lobby that `member` is in, and returns that lobby.
    pub fn join(&mut self, guest: CharacterId, member: CharacterId) -> Result<&Lobby, LobbyError> {
        if self.lobby_of(guest).is_some() {
            return Err(LobbyError::AlreadyInLobby);
        }
        let lobby = self.lobby_of_mut(member).ok_or(LobbyError::Closed)?;
        if lobby.members.len() >= MAX_PLAYERS.into() {
            return Err(LobbyError::Full);
        }
        lobby.members.push(guest);
        Ok(lobby)
    }

    pub fn leave(&mut self, member: CharacterId) {
        for lobby in &mut self.0 {
            lobby.members.retain(|&other| other != member);
        }
        self.0.retain(|lobby| !lobby.members.is_empty());
    }

    fn lobby_of_mut(&mut self, member: CharacterId) -> Option<&mut Lobby> {
        self.0.iter_mut().find(|lobby| lobby.members.contains(&member))
    }
}
