//! The game's side of the outside services: payments, live chains and the World channel. By default there are none.
//!
//! Nothing here does I/O or waits for a service. The tasks in `connectors` talk to the services, and meet the game in
//! these types.

pub(crate) mod checkout;
pub(crate) mod health;
pub(crate) mod live_chains;
pub(crate) mod world_chat;

use std::sync::Arc;

use protocol::ServicesCard;

use self::checkout::ProviderRegistry;
use self::health::ServiceHealth;
use self::live_chains::LiveChains;
use self::world_chat::WorldChat;

#[derive(Default)]
pub(crate) struct Services {
    /// `None` unless a package has a price in a chain that has a provider.
    pub payments: Option<ProviderRegistry>,
    pub chains: Arc<LiveChains>,
    pub world_chat: Option<WorldChat>,
    pub health: ServiceHealth,
}

impl Services {
    pub fn card(&self) -> ServicesCard {
        ServicesCard {
            sells_credits: self.payments.is_some(),
            has_world_chat: self.world_chat.is_some(),
            chains: self.chains.cards(),
        }
    }
}
