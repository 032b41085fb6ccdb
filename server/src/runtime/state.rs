//! The state that all of a server's tasks share.

use std::sync::Arc;

use game::content::Content;
use protocol::SecretKey;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::instance::persistence::ModePersistence;
use crate::instance::registry::InstanceRegistry;
use crate::limits::address::AddressLimiter;
use crate::limits::chat::ChatLimiter;
use crate::os::entropy::Entropy;
use crate::runtime::shutdown::Shutdown;
use crate::services::Services;
use crate::session::character_lock::CharacterLocks;
use crate::session::passwords::Passwords;
use crate::settings::Settings;
use crate::social::SocialHandle;
use crate::store::Store;
use crate::updates::Updates;

const OFFLINE_REPLAY_MB: u32 = 16;
const BYTES_PER_MB: u64 = 1_000_000;

pub(crate) struct ServerState {
    pub content: Arc<Content>,
    pub settings: Settings,
    pub updates: Updates,
    /// Whether this is the offline world, inside its one player's client.
    pub is_offline: bool,
    pub key: SecretKey,
    pub entropy: Entropy,
    pub shutdown: Shutdown,

    pub store: Store,
    pub mode_persistence: Arc<dyn ModePersistence>,
    pub instances: InstanceRegistry,
    pub instance_runtime: Handle,

    pub address_limiter: AddressLimiter,
    pub chat_limiter: ChatLimiter,
    /// The permits that limit how many rejected connections are being sent their reason at once.
    pub reject_slots: Arc<Semaphore>,
    pub character_locks: CharacterLocks,
    pub passwords: Passwords,

    pub services: Services,
    pub social: SocialHandle,
    /// The lock held while a player joins a queue, leaves it or moves into a match. Each of those changes the store and
    /// the state in memory in separate steps, so code that needs the two to agree takes this lock first.
    pub matchmaking_lock: tokio::sync::Mutex<()>,
}

impl ServerState {
    /// Returns whether fewer than `max_runs` runs are active.
    pub fn can_start_run(&self) -> bool {
        self.instances.run_count() < self.settings.max_runs.into()
    }

    /// Returns the disk budget for replays. It is smaller offline, because a handheld's card has other uses.
    pub fn max_replay_bytes(&self) -> u64 {
        let configured_mb = self.settings.replay_mb;
        let budget_mb = if self.is_offline { configured_mb.min(OFFLINE_REPLAY_MB) } else { configured_mb };
        u64::from(budget_mb) * BYTES_PER_MB
    }
}
