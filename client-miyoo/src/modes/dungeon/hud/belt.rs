//! The belt: which potion or consumable the potion button uses. A tap of L1 picks the next one.

use protocol::{ConsumableCard, RunBuild};

use crate::audio::Sound;
use crate::input::button::Button;
use crate::screens::Context;

/// L1 counts as tapped if it is released within this time. Held for longer, it only keeps the hero's facing.
const TAP_MS: u32 = 250;
/// The belt returns to the potion after this long, so that the potion button never surprises a player in a hurry.
const RETURN_MS: u32 = 8000;

#[derive(Default)]
pub(in crate::modes::dungeon) struct Belt {
    /// The [`ConsumableCard::number`] that is picked, or `None` for the potion.
    picked: Option<u16>,
    since_pick_ms: u32,
    /// How long L1 has been down, while it could still be a tap.
    tap_ms: Option<u32>,
}

impl Belt {
    pub fn update(&mut self, context: &mut Context) {
        let Context { input, session, sound, elapsed_ms, .. } = context;
        let build = session.replica().build();
        if self.picked(build).is_none() {
            self.picked = None;
        }
        if input.pressed(Button::L1) {
            self.tap_ms = Some(0);
        }
        // A step or an attack that begins while L1 is down is strafing, however brief it is.
        let is_strafing = Button::ALL.into_iter().any(|it| (it.is_direction() || it == Button::A) && input.pressed(it));
        self.tap_ms = self.tap_ms.map(|ms| ms + *elapsed_ms).filter(|&ms| ms <= TAP_MS && !is_strafing);
        if !input.held(Button::L1) && self.tap_ms.take().is_some() && !build.pouch.is_empty() {
            let current = build.pouch.iter().position(|card| Some(card.number) == self.picked);
            self.picked = build.pouch.get(current.map_or(0, |index| index + 1)).map(|card| card.number);
            self.since_pick_ms = 0;
            sound.play(Sound::Belt);
        }
    }

    /// Counts the time since the last pick. Call it in every frame, whichever screen is on top.
    pub fn advance(&mut self, elapsed_ms: u32) {
        self.since_pick_ms = self.since_pick_ms.saturating_add(elapsed_ms);
        self.picked.take_if(|_| self.since_pick_ms > RETURN_MS);
    }

    /// Returns the consumable that is picked, or `None` if the potion is.
    pub fn picked<'a>(&self, build: &'a RunBuild) -> Option<&'a ConsumableCard> {
        build.pouch.iter().find(|card| Some(card.number) == self.picked)
    }

    /// Returns the number of the consumable that is picked, if one is, and goes back to the potion.
    pub fn take(&mut self) -> Option<u16> {
        self.picked.take()
    }
}
