//! Handles a player's requests to the outside services: invoices, and linking a Nostr key. None waits for a service.

use protocol::{CharacterId, KeyLink, ServerMessage};

use super::request_context::RequestContext;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::state::ServerState;
use crate::store::StoreError;
use crate::store::accounts::nostr_keys;

type Answer = Result<Option<ServerMessage>, StoreError>;

pub(super) async fn checkout(server: &ServerState, me: CharacterId) -> Answer {
    let Some(registry) = server.services.payments.clone() else { return Ok(None) };
    let checkout = server.store.call(move |tx| registry.checkout(tx, me)).await?;
    Ok(Some(ServerMessage::Checkout(Box::new(checkout))))
}

pub(super) async fn key_link(server: &ServerState, me: CharacterId) -> Answer {
    let Some(world) = &server.services.world_chat else { return Ok(None) };
    let linked = server.store.call(move |tx| nostr_keys::linked_key(tx, me)).await?;
    Ok(Some(ServerMessage::KeyLink(match linked {
        Some(key) => KeyLink::Linked { key, hashtag: world.hashtag.clone() },
        None => world.challenge(me, &server.entropy),
    })))
}

impl RequestContext<'_> {
    pub(super) async fn open_invoice(self, package: String, chain: String) -> Result<(), RequestError> {
        let registry = self.server.services.payments.clone().ok_or(Refusal::NothingForSale)?;
        self.run_in_town(move |tx, me| Ok(registry.open_invoice(tx, me, package, chain)?)).await.map(drop)
    }

    /// Links the key that has answered the character's challenge or, with `None`, unlinks. Either ends the challenge.
    pub(super) async fn set_linked_key(self, key: Option<String>) -> Result<(), RequestError> {
        let world = self.server.services.world_chat.as_ref().ok_or(Refusal::NoWorldChannel)?;
        let me = self.require_character()?;
        let is_proved = key.as_ref().is_some_and(|key| world.has_answered(me, key));
        self.run_in_town(move |tx, me| match key {
            Some(key) if is_proved => Ok(nostr_keys::link(tx, me, &key)?),
            Some(_) => Err(Refusal::KeyNotProved.into()),
            None => Ok(nostr_keys::unlink(tx, me)?),
        })
        .await?;
        world.end_challenge(me);
        Ok(())
    }
}
