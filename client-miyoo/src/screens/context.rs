//! `Context`: the state that all screens share, and the actions that many of them take on it.

use std::rc::Rc;

use protocol::{CharacterCard, ClientMessage};

use super::appearance::Appearance;
use super::request::{Confirmation, Receipt};
use crate::audio::{AudioQueue, Sound};
use crate::battery::{self, Battery};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::WIDTH;
use crate::gfx::rng::Rng;
use crate::input::state::InputState;
use crate::net::discovery::ServerDiscovery;
use crate::net::session::Session;
use crate::net::updater::{Rejoin, Updater};
use crate::saves::Saves;
use crate::ui::{Painter, Toasts, colour};
use crate::world::ClientWorld;

/// The client state that all screens share, and that outlives them.
pub(crate) struct Context {
    pub input: InputState,
    /// The character that this update delivers from a physical keyboard or a script, if any.
    pub typed: String,
    /// The time since the previous frame. It is zero in an update that delivers input.
    pub elapsed_ms: u32,
    /// Whether a resumed offline match is paused until the player presses a button.
    pub is_waiting_to_resume: bool,
    /// Whether the player has asked, on a result screen, to repeat the run as soon as they are back in town.
    pub is_going_again: bool,
    /// Whether the player has just created a character with the buttons, and has yet to dismiss its prologue.
    pub is_prologue_due: bool,
    /// Whether the player has asked for a device report, which the platform has yet to write.
    pub is_report_due: bool,
    /// Where to return to, once an update is installed and the game is ending to restart.
    pub restart: Option<Rejoin>,
    pub updater: Box<dyn Updater>,
    pub saves: Saves,
    pub session: Session,
    pub discovery: ServerDiscovery,
    pub world: ClientWorld,
    pub appearance: Appearance,
    pub atlas: Rc<Atlas>,
    /// The source of cosmetic choices, such as suggested names.
    pub rng: Rng,
    pub battery: Option<Battery>,
    pub sound: AudioQueue,
    pub toasts: Toasts,
    /// The server address that was last typed, kept so that a typo can be corrected.
    pub last_address: String,
}

impl Context {
    /// Returns whether the player pressed confirm, and plays its sound if so.
    pub fn confirms(&mut self) -> bool {
        let confirms = self.input.confirms();
        if confirms {
            self.sound.play(Sound::MenuConfirm);
        }
        confirms
    }

    /// Returns whether the player pressed back, and plays its sound if so.
    pub fn cancels(&mut self) -> bool {
        let cancels = self.input.cancels();
        if cancels {
            self.sound.play(Sound::MenuCancel);
        }
        cancels
    }

    /// Shows an error toast and plays the error sound.
    pub fn show_error(&mut self, reason: &str) {
        self.toasts.error(reason);
        self.sound.play(Sound::MenuDeny);
    }

    /// Takes the server's reply to the pending request, if it has arrived, and returns whether the request was granted.
    /// A refusal is shown as an error.
    pub fn poll_granted(&mut self) -> bool {
        let answer = self.session.take_answer();
        if let Some(Err(reason)) = &answer {
            self.show_error(reason);
        }
        answer == Some(Ok(()))
    }

    /// Passes input to the confirmation dialog, if there is one, and sends its request on "yes". Returns whether there
    /// was a dialog, in which case the caller should ignore this input.
    pub fn update_confirmation(&mut self, confirmation: &mut Option<Confirmation>) -> bool {
        let Some(Confirmation { dialog, .. }) = confirmation else { return false };
        if let Some(is_confirmed) = dialog.update(&self.input, &mut self.sound)
            && let Some(Confirmation { request, .. }) = confirmation.take()
            && is_confirmed
        {
            self.session.request(request);
        }
        true
    }

    /// Plays a receipt's sound and shows its text, replacing any earlier toasts.
    pub fn show_receipt(&mut self, receipt: &Receipt) {
        self.sound.play(receipt.sound);
        self.toasts.clear();
        self.toasts.show(&receipt.text, Some(colour::GOLD));
    }

    /// Returns the unmuted players who have invited this player to a party.
    pub fn invitations(&self) -> impl Iterator<Item = &CharacterCard> {
        self.session.social.invitations.iter().filter(|host| !self.saves.settings.is_muted(&host.name))
    }

    pub fn toggle_mute(&mut self, name: &str) {
        self.saves.settings.toggle_mute(name);
        self.saves.store();
        self.sound.play(Sound::MenuConfirm);
    }

    /// Handles input on a result screen. Confirm dismisses it; while reconnecting, back returns to the title.
    pub fn handle_result_input(&mut self) {
        if self.confirms() {
            self.session.send(&ClientMessage::DismissReport);
        } else if self.session.outage.is_some() && self.cancels() {
            self.session.quit();
        }
    }

    /// Plays the music of the town or dungeon.
    pub fn play_zone_music(&mut self) {
        self.sound.set_music(&self.session.replica().zone().music);
    }

    /// Draws the battery indicator in the top right corner, if the device has a battery.
    pub fn draw_battery(&self, ui: &mut Painter) {
        if let Some(battery) = self.battery {
            battery.draw(ui, battery::DEFAULT_RECT);
        }
    }

    /// Draws the network latency graph, if the player has turned it on.
    pub fn draw_lag_graph(&self, ui: &mut Painter) {
        if self.saves.settings.lag_graph {
            self.world.net_graph.draw(ui, WIDTH - 8, 146);
        }
    }
}
