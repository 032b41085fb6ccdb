//! Handles a player's arena order: browsing, changing a lobby, or starting its match.

use game::core::rng::Seed;
use game::modes::arena::lobby::game_cards;
use protocol::{ArenaOrder, CharacterId, NoticeKind, ServerMessage};

use super::Arena;
use super::lobby::{Lobbies, LobbyError};
use crate::limits::address::ConnectionPermit;
use crate::matchmaking;
use crate::refusal::{Refusal, refusal_notice};
use crate::runtime::state::ServerState;
use crate::social::presence::Presence;
use crate::store::arena;

impl Arena {
    /// Handles an order from a player in town. Returns the list of lobbies or a refusal, if either is to be sent.
    pub async fn handle_order(
        &self,
        server: &ServerState,
        permit: &ConnectionPermit,
        me: CharacterId,
        order: ArenaOrder,
    ) -> Option<ServerMessage> {
        let outcome = match order {
            ArenaOrder::Browse => {
                let lobbies = self.listings(&server.social.lock().presence);
                return Some(ServerMessage::ArenaLobbies { games: game_cards(&self.content), lobbies });
            }
            ArenaOrder::Start => self.start_match(server, permit, me).await,
            ArenaOrder::Host => self.change_lobbies(server, me, |lobbies, _| {
                lobbies.create(me, &self.chains, &self.content);
                Ok(())
            }),
            ArenaOrder::Join(name) => self.change_lobbies(server, me, |lobbies, presence| {
                server.chat_limiter.acquire_token(me)?;
                let lobby = lobbies.join(me, presence.find_by_name(&name)?)?;
                let text = format!("{} has joined the lobby.", presence.name(me));
                presence.send_notice(lobby.members().iter().copied(), &text, NoticeKind::Joined);
                Ok(())
            }),
            ArenaOrder::Leave => self.change_lobbies(server, me, |lobbies, _| {
                lobbies.leave(me);
                Ok(())
            }),
            ArenaOrder::CycleSetting { index, forwards } => self.change_lobbies(server, me, |lobbies, presence| {
                lobbies.hosted_by(me, presence)?.cycle_setting(index.into(), forwards, presence, &self.content);
                Ok(())
            }),
            ArenaOrder::ChooseGame(game) => self.change_lobbies(server, me, |lobbies, presence| {
                lobbies.hosted_by(me, presence)?.choose_game(&game, &self.content);
                Ok(())
            }),
            ArenaOrder::Kick(name) => self.change_lobbies(server, me, |lobbies, presence| {
                let member = presence.find_by_name(&name)?;
                if lobbies.hosted_by(me, presence)?.members().contains(&member) {
                    lobbies.leave(member);
                    presence.send_notice([member], "The host has put you out of the lobby.", NoticeKind::Info);
                }
                Ok(())
            }),
        };
        outcome.err().map(refusal_notice)
    }

    /// Applies `change`, and sends the new social state to `me` and their lobby without waiting for the next social
    /// tick.
    fn change_lobbies(
        &self,
        server: &ServerState,
        me: CharacterId,
        change: impl FnOnce(&mut Lobbies, &Presence) -> Result<(), LobbyError>,
    ) -> Result<(), LobbyError> {
        let mut social = server.social.lock();
        change(&mut self.lobbies.lock(), &social.presence)?;
        social.publish_to(self.lobby_members(me).unwrap_or_else(|| vec![me]));
        Ok(())
    }

    async fn start_match(
        &self,
        server: &ServerState,
        permit: &ConnectionPermit,
        host: CharacterId,
    ) -> Result<(), LobbyError> {
        let _request_guard = permit.lock_requests().await;
        permit.acquire_run_token()?;
        let _matchmaking_guard = server.matchmaking_lock.lock().await;
        let secret = Seed(server.entropy.bytes());
        let (settings, players) = {
            let social = server.social.lock();
            let mut lobbies = self.lobbies.lock();
            let lobby = lobbies.hosted_by(host, &social.presence)?;
            lobby.require_live_chain(&self.chains, &self.content)?;
            (lobby.effective_settings(self.allows_bots), lobby.members_in_town(&social.presence))
        };
        if !server.can_start_run() {
            return Err(Refusal::ServerFull.into());
        }
        let (run, setup, players) = server.store.call(move |tx| arena::begin(tx, &settings, &players, secret)).await?;
        matchmaking::start_match(server, run, setup, secret, &players);
        Ok(())
    }
}
