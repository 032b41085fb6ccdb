//! The task that keeps one provider's invoices in one chain up to date. It polls, since a server behind NAT gets no
//! webhooks. All of its state is in the store, so it can be killed at any point.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use protocol::InvoiceState;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::provider::Provider;
use crate::connectors::http::off_thread;
use crate::os::clock::system_wall_clock;
use crate::runtime::state::ServerState;
use crate::services::health::printable;
use crate::store::Tx;
use crate::store::payments::invoice::{Invoice, ProviderKind};
use crate::store::payments::provider::{self as jobs, Opened};

/// The time between rounds while an invoice is open or has just changed, and otherwise.
const BUSY_INTERVAL: Duration = Duration::from_secs(2);
const IDLE_INTERVAL: Duration = Duration::from_secs(20);
/// The pause after each round, even if a player has opened an invoice meanwhile.
const MIN_INTERVAL: Duration = Duration::from_millis(200);
/// How long after a change the rounds stay frequent, in seconds.
const BUSY_SECS: i64 = 10 * 60;
/// The closed invoices that are checked in each round, in turn.
const CLOSED_CHECKS_PER_ROUND: usize = 10;

pub(in crate::connectors) struct Poller {
    pub(super) kind: ProviderKind,
    pub(super) chain: String,
    pub(super) wakeup: Arc<Notify>,
    provider: Arc<dyn Provider>,
    has_looked_for_lost: bool,
    /// The id of the closed invoice that was checked last.
    closed_cursor: i64,
}

impl Poller {
    pub(super) fn new(kind: ProviderKind, chain: &str, provider: Arc<dyn Provider>) -> Self {
        Self {
            kind,
            chain: chain.into(),
            wakeup: Arc::default(),
            provider,
            has_looked_for_lost: false,
            closed_cursor: 0,
        }
    }

    pub async fn run(mut self, server: Arc<ServerState>) {
        let flag = if self.kind == ProviderKind::Wallet { "wallet-rpc" } else { "btcpay" };
        let (health, service) = (&server.services.health, format!("{flag} {}", self.chain));
        health.register(&service);
        loop {
            let outcome = self.round(&server).await;
            match &outcome {
                Ok(_) => health.report_working(&service),
                Err(cause) => health.report_failure(&service, cause),
            }
            sleep(MIN_INTERVAL).await;
            let _ = timeout(outcome.unwrap_or(BUSY_INTERVAL), self.wakeup.notified()).await;
        }
    }

    /// Opens the new invoices and checks the others. Returns the time to wait for the next round.
    async fn round(&mut self, server: &ServerState) -> Result<Duration> {
        let synced = self.sync(server).await;
        let (kind, chain) = (self.kind, self.chain.clone());
        let (invoices, now) = server.store.call(move |tx| Ok((jobs::active(tx, kind, &chain)?, tx.now))).await?;
        let is_busy = invoices.iter().any(|it| it.state.is_open() || now - it.changed_at < BUSY_SECS);
        let (opened, unopened): (Vec<_>, Vec<_>) = invoices.into_iter().partition(|it| it.reference.is_some());

        let mut first_error = None;
        for invoice in unopened {
            let id = invoice.order.id;
            let outcome = match &synced {
                Ok(()) => self.open(server, invoice).await,
                Err(cause) => Err(anyhow::anyhow!("{cause:#}")),
            };
            if let Err(cause) = outcome {
                let text = printable(&format!("{cause:#}"));
                tracing::warn!("invoice {id} could not be opened: {text}");
                server.store.call(move |tx| jobs::fail(tx, id, text)).await?;
                first_error.get_or_insert(cause);
            }
        }
        synced?;
        for invoice in self.due_for_a_check(opened) {
            let id = invoice.order.id;
            // One invoice that cannot be checked must not hold up the others.
            if let Err(cause) = self.check(server, invoice).await {
                first_error.get_or_insert(cause.context(format!("invoice {id}")));
            }
        }
        first_error.map_or(Ok(if is_busy { BUSY_INTERVAL } else { IDLE_INTERVAL }), Err)
    }

    /// Brings the provider up to date. The first time, also adds the invoices that the database lacks.
    async fn sync(&mut self, server: &ServerState) -> Result<()> {
        off_thread(&self.provider, |provider| provider.sync()).await?;
        if !self.has_looked_for_lost {
            for opened in off_thread(&self.provider, |provider| provider.list()).await? {
                if opened.order.chain == self.chain {
                    self.attach(server, opened).await?;
                }
            }
            self.has_looked_for_lost = true;
        }
        Ok(())
    }

    async fn open(&self, server: &ServerState, Invoice { order, .. }: Invoice) -> Result<()> {
        let kind = self.kind;
        let load = move |tx: &Tx| Ok((jobs::past_addresses(tx, kind, &order)?, order));
        let (past, order) = server.store.call(load).await?;
        self.attach(server, off_thread(&self.provider, move |provider| provider.open(order, &past)).await?).await
    }

    async fn attach(&self, server: &ServerState, opened: Opened) -> Result<()> {
        let kind = self.kind;
        Ok(server.store.call(move |tx| jobs::attach(tx, kind, opened, system_wall_clock())).await?)
    }

    /// Returns every open invoice, and the next few closed ones.
    fn due_for_a_check(&mut self, invoices: Vec<Invoice>) -> Vec<Invoice> {
        let (mut due, mut closed): (Vec<_>, Vec<_>) = invoices.into_iter().partition(|it| it.state.is_open());
        let checked = closed.partition_point(|it| it.order.id <= self.closed_cursor);
        closed.rotate_left(checked);
        closed.truncate(CLOSED_CHECKS_PER_ROUND);
        self.closed_cursor = closed.last().map_or(0, |it| it.order.id);
        due.append(&mut closed);
        due
    }

    async fn check(&self, server: &ServerState, before: Invoice) -> Result<()> {
        let (id, state, review) = (before.order.id, before.state, before.review);
        let report = off_thread(&self.provider, move |provider| provider.check(&before)).await?;
        let (after, characters) = server.store.call(move |tx| jobs::record(tx, id, report)).await?;
        server.social.lock().presence.mark_profiles_dirty(&characters);
        if after.state == InvoiceState::Paid && state != InvoiceState::Paid {
            tracing::info!("invoice {id} is paid, and {} has {} more credits", after.order.name, after.order.credits);
        }
        if let Some(reason) = after.review.filter(|&reason| Some(reason) != review) {
            tracing::warn!("invoice {id} needs a review ({}); see `admin invoices`", <&str>::from(reason));
        }
        Ok(())
    }
}
