//! The state of the blockchains that the server follows, as the town, the lobbies and live matches read it.

use std::collections::BTreeMap;
use std::time::Duration;

use game::content::Chain;
use game::mode::{Block, ChainEvent};
use protocol::ChainCard;
use tokio::sync::watch;
use tokio::time::Instant;

/// How many mean block times a match waits for its block, even if the daemon seems to work. By chance a chain takes
/// that long once in 160,000 blocks.
const MAX_WAIT_BLOCK_TIMES: u64 = 12;

#[derive(Clone, Copy, Default)]
struct ChainState {
    /// The height of the newest block, or `None` while the server cannot tell when a block comes.
    height: Option<u64>,
    /// The last block that counted as new, and a wrapping count of those.
    new_block: Option<Block>,
    new_block_count: u8,
}

/// Each followed chain's state, by its id.
#[derive(Default)]
pub(crate) struct LiveChains(BTreeMap<String, watch::Sender<ChainState>>);

impl LiveChains {
    pub fn new(ids: impl IntoIterator<Item = String>) -> Self {
        Self(ids.into_iter().map(|id| (id, watch::Sender::default())).collect())
    }

    /// Returns the chains that have a daemon, whether or not it is working.
    pub fn ids(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn is_live(&self, id: &str) -> bool {
        self.0.get(id).is_some_and(|state| state.borrow().height.is_some())
    }

    pub fn cards(&self) -> Vec<ChainCard> {
        let card = |(id, state): (&String, &watch::Sender<ChainState>)| {
            let ChainState { height, new_block_count, .. } = *state.borrow();
            Some(ChainCard { id: id.clone(), height: height?, new_blocks: new_block_count })
        };
        self.0.iter().filter_map(card).collect()
    }

    /// Records a chain's height, or `None` if it has gone quiet.
    pub fn set_height(&self, id: &str, height: Option<u64>) {
        self.0[id].send_modify(|state| state.height = height);
    }

    pub fn announce(&self, id: &str, block: Block) {
        self.0[id].send_modify(|state| {
            state.new_block = Some(block);
            state.new_block_count = state.new_block_count.wrapping_add(1);
        });
    }

    /// Starts to follow a chain for one match. A chain that has no daemon is lost at once.
    pub fn feed(&self, Chain { id, mean_seconds, .. }: &Chain) -> ChainFeed {
        let state = self.0.get(id).map_or_else(|| watch::Sender::default().subscribe(), watch::Sender::subscribe);
        let seen_count = state.borrow().new_block_count;
        let gives_up_at = Instant::now() + Duration::from_secs(MAX_WAIT_BLOCK_TIMES * u64::from(*mean_seconds));
        ChainFeed { state: Some(state), seen_count, gives_up_at }
    }
}

/// One match's view of a chain.
pub(crate) struct ChainFeed {
    /// `None` once the chain has been lost, which lasts for the rest of the match.
    state: Option<watch::Receiver<ChainState>>,
    seen_count: u8,
    gives_up_at: Instant,
}

impl ChainFeed {
    /// Returns the news since the last call, without waiting.
    pub fn poll(&mut self) -> Option<ChainEvent> {
        let ChainState { height, new_block, new_block_count } = *self.state.as_ref()?.borrow();
        if height.is_none() || Instant::now() >= self.gives_up_at {
            self.state = None;
            return Some(ChainEvent::Lost);
        }
        let is_new = std::mem::replace(&mut self.seen_count, new_block_count) != new_block_count;
        new_block.filter(|_| is_new).map(ChainEvent::Block)
    }
}
