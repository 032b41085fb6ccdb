//! Handles each client message, in the phases that allow it.

use protocol::{Channel, CharacterId, ClientMessage, Request, RequestId, ServerMessage};

use super::disconnect::Disconnect;
use super::phase::Phase;
use super::request_context::RequestContext;
use super::{Session, services};
use crate::modes::registry::Modes;
use crate::refusal::refusal_notice;
use crate::runtime::state::ServerState;
use crate::social::{chat, party_orders};
use crate::store::campaign::requests as campaign;
use crate::store::cosmetics::wardrobe;
use crate::store::runs::{results, seeds};
use crate::store::town::{codex, profile};

impl Session {
    /// Handles one message. A message for another phase is ignored, because it may have been sent just before the phase
    /// changed.
    pub async fn handle_message(&mut self, message: ClientMessage) -> Result<(), Disconnect> {
        if is_activity(&message) {
            self.permit.idle_timer.record_activity();
        }
        match (message, self.character()) {
            (ClientMessage::Request(id, request), _) => self.handle_request(id, request).await,
            (ClientMessage::Play { character, resuming }, None) => self.select_character(character, resuming).await,
            (message, Some(me)) => self.handle_player_message(me, message).await,
            (_, None) => Ok(()),
        }
    }

    async fn handle_player_message(&mut self, me: CharacterId, message: ClientMessage) -> Result<(), Disconnect> {
        let server = &self.server;
        match (message, &self.phase) {
            (
                message @ (ClientMessage::Input(_) | ClientMessage::Command(_)),
                Phase::Town { instance, .. } | Phase::Match { instance, .. },
            ) => instance.push_message(message),
            (ClientMessage::Pause(paused), Phase::Match { instance, .. }) => instance.set_paused(paused),
            (ClientMessage::ContributeSeed(run, value), Phase::Match { instance, .. }) => {
                instance.contribute_seed(run, value);
            }
            (ClientMessage::DismissReport, Phase::Result) => {
                server.store.call(move |tx| results::dismiss(tx, me)).await?;
                self.sync_phase().await?;
            }
            (ClientMessage::Leave, Phase::Town { .. }) => self.deselect_character(me).await?,
            (ClientMessage::GetProfile, Phase::Town { .. }) => self.send_profile().await?,
            (ClientMessage::GetCodex, Phase::Town { .. }) => {
                let chapters = server.store.call(move |tx| codex::read(tx, me)).await?;
                self.outbox.push(ServerMessage::Codex(chapters));
            }
            (ClientMessage::GetJournal, Phase::Town { .. }) => {
                let journal = server.store.call(move |tx| campaign::journal(tx, me)).await?;
                self.outbox.push(ServerMessage::Journal(Box::new(journal)));
            }
            (ClientMessage::GetCosmetics, Phase::Town { .. }) => {
                let cards = server.store.call(move |tx| wardrobe::list(tx, me)).await?;
                self.outbox.push(ServerMessage::Cosmetics(cards));
            }
            (ClientMessage::GetCheckout, Phase::Town { .. }) => {
                self.outbox.extend(services::checkout(server, me).await?)
            }
            (ClientMessage::GetKeyLink, Phase::Town { .. }) => {
                self.outbox.extend(services::key_link(server, me).await?)
            }
            (ClientMessage::MarkLineHeard(line), Phase::Town { .. }) => {
                // If the store cannot be written, the keeper only says the line again.
                if server.store.call(move |tx| campaign::hear(tx, me, &line)).await.is_ok() {
                    server.social.lock().presence.mark_profiles_dirty(&[me]);
                }
            }
            (ClientMessage::Party(order), Phase::Town { .. }) => {
                let outcome = party_orders::handle(&mut server.social.lock(), &server.chat_limiter, me, &order);
                self.outbox.extend(outcome.err().map(refusal_notice));
            }
            (ClientMessage::GetPlayerList, phase) if phase.is_in_town_or_intermission() => {
                self.outbox.push(ServerMessage::PlayerList(server.social.lock().presence.player_list(me)));
            }
            (ClientMessage::GetSeedReveal(run), _) => {
                let store = server.store.clone();
                let reveal = async move { store.call(move |tx| seeds::reveal(tx, run)).await.map(Vec::from_iter) };
                self.reply(reveal).await?;
            }
            (ClientMessage::Chat(channel, text), _) => self.handle_chat(me, channel, &text).await?,
            (ClientMessage::Quit, _) => server.social.lock().quit(me),
            (message, phase) => {
                let reply = self.modes.handle_message(server, &self.permit, me, phase, message).await?;
                self.outbox.extend(reply);
            }
        }
        Ok(())
    }

    async fn handle_chat(&mut self, me: CharacterId, channel: Channel, text: &str) -> Result<(), Disconnect> {
        if let Some(command) = self.modes.chat_command(&self.server, me, channel, text) {
            return self.reply(async move { Ok(command.await) }).await;
        }
        let ServerState { social, chat_limiter, services, .. } = &*self.server;
        let outcome = chat::send(&social.lock(), chat_limiter, services.world_chat.as_ref(), me, channel, text);
        self.outbox.extend(outcome.err().map(refusal_notice));
        Ok(())
    }

    async fn handle_request(&mut self, id: RequestId, request: Request) -> Result<(), Disconnect> {
        let server = self.server.clone();
        let modes = self.modes.clone();
        let permit = self.permit.clone();
        let device = self.device;
        let character = self.character();
        let answer = async move {
            let request_guard = permit.lock_requests().await;
            let context = RequestContext { server: &server, permit: &permit, device, character, id };
            let outcome = modes.handle_request(context, request).await;
            drop(request_guard);

            let mut messages = Vec::new();
            match (&outcome, character) {
                // Mark the profile dirty instead of sending it now. A request that starts a run also changes the phase,
                // which sends a profile, and the mailbox merges the two into one.
                (Ok(()), Some(me)) => server.social.lock().presence.mark_profiles_dirty(&[me]),
                (Ok(()), None) => {
                    let characters = server.store.call(move |tx| profile::character_list(tx, device)).await?;
                    messages.push(ServerMessage::CharacterList(characters));
                }
                (Err(error), _) if error.is_refusal() => {}
                (Err(error), _) => tracing::error!("{error}"),
            }
            messages.push(ServerMessage::Answer(id, outcome.map_err(|error| error.to_string())));
            Ok(messages)
        };
        self.reply(answer).await?;
        self.update_eviction_class();
        Ok(())
    }
}

/// Returns whether a message comes from a player's action rather than a timer in the client.
fn is_activity(message: &ClientMessage) -> bool {
    match message {
        // The transport notes these, since an instance reads most of them.
        ClientMessage::Input(_) | ClientMessage::Command(_) => false,
        ClientMessage::Heartbeat
        | ClientMessage::GetPlayerList
        | ClientMessage::GetProfile
        | ClientMessage::GetCheckout
        | ClientMessage::GetKeyLink
        | ClientMessage::GetSeedReveal(_) => false,
        message => !Modes::is_sent_on_timer(message),
    }
}
