//! `TowerChange`: what a Tower job reports to the rest of the server.

use game::modes::tower::Setup;
use protocol::{CharacterId, RunId};

use super::climbs::ClimbId;

/// The effects of a change to the Tower that the rest of the server must act on.
#[derive(Debug, Default)]
pub struct TowerChange {
    /// The characters whose view of the Tower has changed.
    pub affected: Vec<CharacterId>,
    /// The climb whose six-minute idle timer restarts.
    pub active_climb: Option<ClimbId>,
    /// A new squad invitation, as (inviter, invitee).
    pub invitation: Option<(CharacterId, CharacterId)>,
    /// A battle that has been stored, and whose instance must now be started.
    pub battle: Option<(RunId, Setup)>,
}
