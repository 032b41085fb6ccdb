//! The context of one client request, which runs the request's change as a single idempotent store job.

use protocol::{CharacterId, PublicKey, RequestId};

use crate::limits::address::ConnectionPermit;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::state::ServerState;
use crate::store::db::idempotency;
use crate::store::runs::activity;
use crate::store::{self, StoreError, Tx};

/// The sender and id of the request being handled, and the server state that it acts on.
#[derive(Clone, Copy)]
pub(crate) struct RequestContext<'a> {
    pub server: &'a ServerState,
    pub permit: &'a ConnectionPermit,
    pub device: PublicKey,
    /// The character being played, or `None` during character selection.
    pub character: Option<CharacterId>,
    pub id: RequestId,
}

impl RequestContext<'_> {
    pub fn require_character(self) -> Result<CharacterId, Refusal> {
        self.character.ok_or(Refusal::OnlyInTown)
    }

    /// Runs a store job like [`Self::run_once`], but refuses it unless the character is in town and not in a queue.
    pub async fn run_in_town<T: Send + 'static>(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<T, RequestError> + Send + 'static,
    ) -> Result<Option<T>, RequestError> {
        let me = self.require_character()?;
        let job = move |tx: &Tx| {
            activity::require_town(tx, me)?;
            work(tx, me)
        };
        self.run_once(job).await
    }

    /// Runs a store job at most once per request id. Returns `None`, without running `work`, if this request has
    /// already succeeded.
    ///
    /// Return any [`Refusal`] from inside `work`, even one that was decided beforehand. A repeat of a successful
    /// request then skips that refusal along with `work`, and succeeds again. Like any error, a refusal rolls the job
    /// back.
    pub async fn run_once<T: Send + 'static>(
        self,
        work: impl FnOnce(&Tx) -> Result<T, RequestError> + Send + 'static,
    ) -> Result<Option<T>, RequestError> {
        let Self { device, id, .. } = self;
        let work = move |tx: &Tx| {
            work(tx).map_err(|error| match error {
                RequestError::Refused(refusal) => StoreError::Refused(store::StoreRefusal::other(refusal)),
                RequestError::Store(error) => error,
            })
        };
        Ok(self.server.store.call(move |tx| idempotency::run_once(tx, device, id, work)).await?)
    }
}
