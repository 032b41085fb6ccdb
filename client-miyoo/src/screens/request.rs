//! What a screen holds before and after it sends a request: the question to confirm, and the receipt to show.

use protocol::Request;

use crate::audio::Sound;
use crate::ui::Dialog;

/// A request that is sent only if the player answers yes.
pub(crate) struct Confirmation {
    pub request: Request,
    pub dialog: Dialog,
}

/// The sound and the toast for when a pending request is granted.
pub(crate) struct Receipt {
    pub sound: Sound,
    pub text: String,
}
