//! The hooks through which a mode follows its players' presence, and takes part in chat and the social state.

use protocol::{Channel, CharacterId, SocialState};

use super::presence::Presence;
use super::tick::SocialTicks;

/// The callbacks through which `Social` informs and consults a mode. Each is called with the social lock held, and by
/// default does nothing.
pub(crate) trait SocialHooks: Send + Sync {
    /// Called when a character's connection ends. It may reconnect during its grace period.
    fn on_disconnect(&self, _character: CharacterId, _now: SocialTicks) {}

    /// Called when a client sends `Quit`, which means that it is disconnecting on purpose.
    fn on_quit(&self, _character: CharacterId, _now: SocialTicks) {}

    /// Called when a character is removed from presence: it was deselected or deleted, or did not reconnect in time.
    fn on_remove(&self, _character: CharacterId) {}

    /// Called whenever a character's team in a run is set or cleared, even if it is unchanged.
    fn on_team_set(&self, _character: CharacterId) {}

    /// Returns who receives a chat line, if this mode decides that.
    fn chat_recipients(&self, _speaker: CharacterId, _channel: Channel) -> Option<Vec<CharacterId>> {
        None
    }

    /// Fills in this mode's part of the state that is sent to a player.
    fn extend_state(&self, _character: CharacterId, _presence: &Presence, _state: &mut SocialState) {}

    /// Returns the location that `admin players` prints for a character who is in this mode.
    fn location_name(&self, _character: CharacterId) -> Option<&'static str> {
        None
    }
}
