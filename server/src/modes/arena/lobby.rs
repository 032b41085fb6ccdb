//! Arena lobbies. A lobby persists between matches, so that its members can play again at once.

use game::content::Content;
use game::modes::arena::lobby::{self, LobbySettings, MAX_PLAYERS};
use protocol::{ArenaLobby, CharacterCard, CharacterId};

pub(crate) struct Lobby {
    /// The members, in joining order.
    pub members: Vec<CharacterId>,
    pub settings: LobbySettings,
}

/// A lobby member's availability.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemberStatus {
    InTown,
    /// In a match, or reading its result.
    Busy,
    Disconnected,
}

#[derive(Default)]
pub(crate) struct Lobbies(Vec<Lobby>);

impl Lobby {
    /// Returns the host: the first connected member, so that a disconnected host blocks nobody.
    pub fn host(&self, status: impl Fn(CharacterId) -> MemberStatus) -> CharacterId {
        let connected = self.members.iter().find(|&&member| status(member) != MemberStatus::Disconnected);
        *connected.unwrap_or(&self.members[0])
    }

    /// Returns the members who would play if the match started now.
    pub fn players(&self, status: impl Fn(CharacterId) -> MemberStatus) -> Vec<CharacterId> {
        self.members.iter().copied().filter(|&member| status(member) == MemberStatus::InTown).collect()
    }

    /// Returns the lobby's settings, with the bot count zeroed if the server allows no bots.
    pub fn effective_settings(&self, has_bots: bool) -> LobbySettings {
        let mut settings = self.settings.clone();
        settings.bots *= u8::from(has_bots);
        settings
    }

    /// Builds the lobby's view. `members` has each member's card and whether they are in town, host first.
    pub fn card(&self, members: Vec<(CharacterCard, bool)>, has_bots: bool, content: &Content) -> ArenaLobby {
        let (plan, player_count) =
            (self.effective_settings(has_bots), members.iter().filter(|(_, is_in_town)| *is_in_town).count() as u8);
        let [_, art, blurb] = plan.description(content).map(String::from);
        let (settings, bots, blocker) = (
            plan.rows(player_count, has_bots, content),
            plan.bot_count(player_count, content),
            plan.validate(player_count, content),
        );
        ArenaLobby { art, blurb, settings, members, bots, blocker }
    }
}

impl Lobbies {
    pub fn all(&self) -> &[Lobby] {
        &self.0
    }

    pub fn lobby_of(&self, member: CharacterId) -> Option<&Lobby> {
        self.0.iter().find(|lobby| lobby.members.contains(&member))
    }

    pub fn lobby_of_mut(&mut self, member: CharacterId) -> Option<&mut Lobby> {
        self.0.iter_mut().find(|lobby| lobby.members.contains(&member))
    }

    pub fn create(&mut self, host: CharacterId, content: &Content) {
        if self.lobby_of(host).is_none() {
            self.0.push(Lobby { members: vec![host], settings: LobbySettings::new(lobby::CANDY_ID, content) });
        }
    }

    pub fn join(&mut self, guest: CharacterId, member: CharacterId) -> Result<(), &'static str> {
        if self.lobby_of(guest).is_some() {
            return Err("You are in a lobby already.");
        }
        let lobby = self.lobby_of_mut(member).ok_or("That lobby has closed.")?;
        if lobby.members.len() >= MAX_PLAYERS.into() {
            return Err("That lobby is full.");
        }
        lobby.members.push(guest);
        Ok(())
    }

    pub fn leave(&mut self, member: CharacterId) {
        self.0.retain_mut(|lobby| {
            lobby.members.retain(|&other| other != member);
            !lobby.members.is_empty()
        });
    }
}
