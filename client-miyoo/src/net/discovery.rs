//! The progress and results of a search for servers on the local network, run when the player asks.

use std::io;
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, TryRecvError};

use protocol::Beacon;

const MAX_SERVERS: usize = 32;

/// Yields each server's address and beacon, or the error that ended the search. It closes when the search is over.
pub type DiscoveryReceiver = Receiver<io::Result<(SocketAddr, Beacon)>>;

#[derive(Default)]
pub struct ServerDiscovery {
    pub found: Vec<(SocketAddr, Beacon)>,
    pub error: Option<io::ErrorKind>,
    is_requested: bool,
    search: Option<DiscoveryReceiver>,
}

impl ServerDiscovery {
    pub fn start(&mut self) {
        *self = Self { is_requested: true, ..Self::default() };
    }

    pub fn is_searching(&self) -> bool {
        self.is_requested || self.search.is_some()
    }

    pub fn update(&mut self, begin: impl FnOnce() -> DiscoveryReceiver) {
        if std::mem::take(&mut self.is_requested) {
            self.search = Some(begin());
        }
        while let Some(search) = &self.search {
            match search.try_recv() {
                Ok(Ok(answer)) if self.found.len() < MAX_SERVERS && self.found.iter().all(|it| it.0 != answer.0) => {
                    self.found.push(answer);
                }
                Ok(Ok(_)) => {}
                Ok(Err(error)) => self.error = Some(error.kind()),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.search = None,
            }
        }
    }
}
