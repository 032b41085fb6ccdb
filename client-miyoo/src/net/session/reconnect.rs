//! Keeps a session connected: opens connections, checks the server's key, and reconnects or gives up after an error.

use std::time::Duration;

use protocol::{ClientEvent, LinkError, PublicKey, Replica, SecretKey};

use super::{LocalServer, Phase, Session, UpdatePhase};
use crate::net::connection::{ConnectOutcome, Connection, ConnectionError};
use crate::net::transport::{Network, OpenedStream, ServerTarget};
use crate::saves::Saves;

const RECONNECT_DELAY_MS: u32 = 200;
/// How long a server may be silent before the connection is dropped.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(6);
/// The silence timeout during real-time play. It can be short because a dungeon's server sends 15 times per second, and
/// reconnecting is quicker than waiting for TCP to retransmit. It is just longer than the stall that a Wi-Fi scan
/// causes.
const MATCH_SILENCE_TIMEOUT: Duration = Duration::from_millis(1300);
/// The client stops reconnecting after this many connections in a row are each closed by the server within
/// `SHORT_CONNECTION_MS`.
const MAX_SHORT_CONNECTIONS: u8 = 8;
const SHORT_CONNECTION_MS: u32 = 2000;

impl Session {
    /// Advances the connection and handles received messages. `on_snapshot` is called after each snapshot is applied.
    pub(crate) fn update(
        &mut self,
        elapsed_ms: u32,
        network: &mut dyn Network,
        saves: &mut Saves,
        mut on_snapshot: impl FnMut(&Replica),
    ) {
        if matches!(self.phase, Phase::Idle | Phase::Failed(_) | Phase::Untrusted { .. } | Phase::Updating(_)) {
            return;
        }
        for state in &mut self.modes.states {
            state.advance(elapsed_ms);
        }
        let silence_timeout = self.silence_timeout();
        self.client.set_silence_timeout(silence_timeout);
        match self.connection.update(elapsed_ms, network, &self.target, &mut self.client) {
            Some(ConnectOutcome::Opened(opened)) => self.on_connected(opened, saves),
            Some(ConnectOutcome::Failed(reason)) => self.reconnect(reason, RECONNECT_DELAY_MS),
            Some(ConnectOutcome::Abandoned) => self.fail("The connection could not be started.".into()),
            None => {}
        }
        while let Connection::Open(connection) = &mut self.connection {
            match connection.poll(&mut self.client) {
                Ok(None) => break,
                Ok(Some(ClientEvent::ServerKey(key))) => self.verify_server_key(key, saves),
                Ok(Some(ClientEvent::Snapshot { .. })) => {
                    if self.login.character.is_some() {
                        self.phase = Phase::World;
                        on_snapshot(self.replica());
                    }
                }
                Ok(Some(ClientEvent::Answer { result, .. })) => self.requests.answer = Some(result),
                Ok(Some(ClientEvent::Message(message))) => self.handle_message(message, network, saves),
                Err(error) => self.on_error(&error),
            }
        }
        let audited_server = self.server_key.filter(|_| self.profile.is_some() && !self.is_in_gameplay());
        self.seed_audit.update(elapsed_ms, audited_server, &saves.history, &mut self.client);
    }

    /// Reconnects at once if logged in to a remote server. Used after sleep, when the old connection is probably dead.
    pub(crate) fn reconnect_now(&mut self) {
        if !self.is_local() && matches!(self.connection, Connection::Open(_)) && self.character_list.is_some() {
            self.reconnect("the handheld was asleep".into(), 0);
        }
    }

    fn silence_timeout(&self) -> Option<Duration> {
        if self.is_local() {
            None
        } else if self.is_in_gameplay() && !self.login.is_resuming {
            Some(MATCH_SILENCE_TIMEOUT)
        } else {
            Some(SILENCE_TIMEOUT)
        }
    }

    fn on_connected(
        &mut self,
        OpenedStream { stream, notice, data_losses: losses, hosted_at }: OpenedStream,
        saves: &mut Saves,
    ) {
        self.local_server = LocalServer { hosted_at, data_losses: losses };
        saves.errors.extend(notice);
        let key = if self.is_local() { Ok(SecretKey::LOCAL) } else { saves.device_key() };
        match key {
            Ok(key) => {
                self.client.connect(key);
                self.connection = Connection::open(stream);
            }
            Err(reason) => self.fail(reason),
        }
    }

    /// Continues the handshake and stores the server's key (trust on first use). If a different key is stored for this
    /// address, disconnects and enters `Phase::Untrusted` instead.
    fn verify_server_key(&mut self, offered: PublicKey, saves: &mut Saves) {
        if let ServerTarget::Server(address) = &self.target {
            let address = address.to_string();
            // Another running client that shares this data folder may already have stored the server's key.
            saves.sync_settings();
            if let Some(remembered) = saves.settings.key_of(&address).filter(|&remembered| remembered != offered) {
                return self.stop(Phase::Untrusted { remembered, offered });
            }
            saves.settings.remember_server(&address, offered);
            saves.store();
        }
        self.server_key = Some(offered);
        self.client.trust_server();
    }

    fn on_error(&mut self, error: &ConnectionError) {
        let server_name = match &self.target {
            ServerTarget::Offline | ServerTarget::Host => "the offline world".into(),
            ServerTarget::Server(address) => address.to_string(),
        };
        let lost = || format!("The connection to {server_name} was lost: {error}.");
        match error {
            ConnectionError::Link(LinkError::Version { ours, theirs }) => {
                let versions = format!("{server_name} speaks protocol {theirs}, and this game speaks protocol {ours}.");
                if theirs.newest > ours.newest {
                    self.stop(Phase::Updating(UpdatePhase::Required(format!("This game is too old: {versions}"))));
                } else {
                    self.fail(format!("The server is too old: {versions} Ask its owner to upgrade it."));
                }
            }
            ConnectionError::Link(LinkError::WrongProtocol) => self.fail(format!(
                "What answers at {server_name} is not a Blackthorn server. Check the address and the port."
            )),
            ConnectionError::Link(LinkError::Rejected(reason)) => {
                self.reconnect(reason.to_string(), RECONNECT_DELAY_MS)
            }
            _ if self.character_list.is_none() => self.fail(format!(
                "No Blackthorn server could be reached at {server_name}: {error}. Check the address and the port."
            )),
            // A timeout has already waited long enough, so reconnect at once.
            ConnectionError::TimedOut => self.reconnect(lost(), 0),
            ConnectionError::Io(_) => self.reconnect(lost(), RECONNECT_DELAY_MS),
            ConnectionError::Closed | ConnectionError::Link(_) => self.on_server_close(lost()),
        }
    }

    /// Reconnects after the server has ended the connection. If that keeps happening soon after connecting, the session
    /// fails instead, since retrying would only hide the cause.
    pub(super) fn on_server_close(&mut self, reason: String) {
        // An outage lasts until a character list arrives. A connection that closes before that belongs to the same
        // outage, so it is not counted.
        if self.outage.is_none() {
            let was_short = matches!(&self.connection, Connection::Open(open) if open.age_ms < SHORT_CONNECTION_MS);
            self.login.short_connections = if was_short { self.login.short_connections + 1 } else { 0 };
        }
        if self.login.short_connections < MAX_SHORT_CONNECTIONS {
            self.reconnect(reason, RECONNECT_DELAY_MS);
        } else {
            self.fail(format!("{reason} This keeps happening; the server's log may say why."));
        }
    }

    /// Schedules a reconnection, which is retried until the player quits. Fails instead if the server is local or was
    /// never reached.
    fn reconnect(&mut self, reason: String, delay_ms: u32) {
        if self.character_list.is_none() || self.is_local() {
            return self.fail(reason);
        }
        if self.outage.is_none() {
            tracing::info!("reconnecting: {reason}");
            self.outage = Some(reason);
        }
        self.close_connection(delay_ms);
        self.login.is_resuming = false;
        self.is_paused = false;
    }

    pub(crate) fn fail(&mut self, reason: String) {
        tracing::error!("{reason}");
        self.stop(Phase::Failed(reason));
    }

    /// Disconnects, and enters a phase that only the player can end.
    pub(super) fn stop(&mut self, phase: Phase) {
        self.close_connection(0);
        self.outage = None;
        self.phase = phase;
    }

    fn close_connection(&mut self, delay_ms: u32) {
        self.client.disconnect();
        self.connection = Connection::Waiting { delay_ms };
    }
}
