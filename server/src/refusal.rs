//! Why a request fails: the server refuses it, or the store does.

use crate::store::StoreError;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RequestError {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T, RequestError> {
    Err(RequestError::Refused(reason.into()))
}
