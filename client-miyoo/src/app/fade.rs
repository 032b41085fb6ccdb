//! The fade through black between two base screens.

const FADE_OUT_MS: u32 = 120;
const FADE_IN_MS: u32 = 200;

pub(super) struct Fade {
    /// The time since the old screen was at full brightness.
    age_ms: u32,
}

impl Fade {
    pub const FROM_BLACK: Self = Self { age_ms: FADE_OUT_MS };

    /// Starts a fade from the current darkness, so that quick changes do not flicker.
    pub fn from_darkness(darkness: u8) -> Self {
        Self { age_ms: u32::from(darkness) * FADE_OUT_MS / 255 }
    }

    pub fn advance(&mut self, elapsed_ms: u32) {
        self.age_ms = self.age_ms.saturating_add(elapsed_ms);
    }

    /// Returns how dark the picture is, from 0 to 255 for black.
    pub fn darkness(&self) -> u8 {
        match self.age_ms.checked_sub(FADE_OUT_MS) {
            None => (255 * self.age_ms / FADE_OUT_MS) as u8,
            Some(fade_in_ms) => (255 * FADE_IN_MS.saturating_sub(fade_in_ms) / FADE_IN_MS) as u8,
        }
    }

    /// Whether the old screen's last picture is still showing.
    pub fn is_fading_out(&self) -> bool {
        self.age_ms < FADE_OUT_MS
    }

    /// Whether the new screen is at full brightness.
    pub fn is_over(&self) -> bool {
        self.age_ms >= FADE_OUT_MS + FADE_IN_MS
    }

    /// Whether more than the fade's whole length has passed. Unlike `is_over`, this is false at the exact end.
    pub fn has_settled(&self) -> bool {
        self.age_ms > FADE_OUT_MS + FADE_IN_MS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fade_goes_through_black_and_restarts_from_its_darkness() {
        let mut fade = Fade::from_darkness(0);
        let darkness = [60, 60, 100, 100].map(|ms| {
            fade.advance(ms);
            fade.darkness()
        });
        assert_eq!(darkness, [127, 255, 127, 0]);
        assert!(fade.is_over());
        assert_eq!(Fade::from_darkness(170).darkness(), 170);
    }
}
