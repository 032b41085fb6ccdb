//! Offers a newer version to a player who can also go on without it.

use std::sync::mpsc::TryRecvError;

use crate::audio::Sound;
use crate::net::session::{Phase, UpdatePhase};
use crate::net::transport::{Address, ServerTarget};
use crate::net::updater::{Offer, PendingOffer};
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::{Dialog, Painter};

pub(super) const BYTES_PER_MB: f32 = 1e6;

/// Asks each server that the player joins for an update: once per launch, and again after an unfinished update.
#[derive(Default)]
pub(crate) struct OfferWatcher {
    checked: Vec<Address>,
    pending: Option<(Address, PendingOffer)>,
}

impl OfferWatcher {
    /// Returns the prompt to open, if an offer has come and the player `can_answer` it now.
    pub fn update(&mut self, context: &mut Context, can_answer: bool) -> Option<Box<dyn Screen>> {
        let ServerTarget::Server(server) = &context.session.target else { return None };
        if matches!(context.session.phase, Phase::Updating(_)) {
            self.checked.clear();
        } else if matches!(context.session.phase, Phase::CharacterSelect | Phase::World)
            && !self.checked.contains(server)
        {
            self.checked.push(server.clone());
            self.pending = Some((server.clone(), context.updater.check(server)));
        }
        let (_, pending) = self.pending.as_ref().filter(|(asked, _)| asked == server && can_answer)?;
        let outcome = match pending.try_recv() {
            Err(TryRecvError::Empty) => return None,
            outcome => outcome,
        };
        self.pending = None;
        match outcome.ok()? {
            Ok(offer) if !offer.has_failed_before => {
                context.sound.play(Sound::Notice);
                return Some(Box::new(OfferPrompt { dialog: offer_dialog(&offer, false), offer }));
            }
            Err(no_offer) if no_offer.is_notable => context.toasts.show(&no_offer.reason, None),
            Ok(_) | Err(_) => {}
        }
        None
    }
}

/// Returns the dialog that asks whether to install `offer`. If it `is_required`, the player cannot join without it.
pub(super) fn offer_dialog(offer: &Offer, is_required: bool) -> Dialog {
    let version = &offer.manifest.version;
    let megabytes = offer.manifest.total_bytes() as f32 / BYTES_PER_MB;
    let verb = if is_required { "needs" } else { "offers" };
    let note =
        if offer.has_failed_before { "It did not start when you last tried it." } else { "Your saves are kept." };
    let text = format!("This server {verb} version {version}.\nThe download is {megabytes:.1} MB.\n{note}");
    let dialog = Dialog::new("A new version", text, "Not now", "Update");
    if is_required && !offer.has_failed_before { dialog.starting_on_yes() } else { dialog }
}

struct OfferPrompt {
    offer: Offer,
    dialog: Dialog,
}

impl Screen for OfferPrompt {
    fn id(&self) -> ScreenId {
        ScreenId::Update
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::IGNORES_EARLY_CONFIRM
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let answer = self.dialog.update(&context.input, &mut context.sound);
        if answer == Some(true) {
            context.session.leave_for(UpdatePhase::Accepted(self.offer.clone()));
        }
        Transition::close_if(answer == Some(false))
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.dialog.draw(ui);
    }
}
