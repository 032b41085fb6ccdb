//! Types that accompany a server request: a confirmation dialog before it is sent, and a receipt once it is granted.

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
