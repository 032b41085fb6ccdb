//! `Typewriter`: reveals a text word by word.

use crate::audio::Sound;
use crate::screens::Context;

const CHAR_MS: u32 = 14;

#[derive(Default)]
pub(super) struct Typewriter {
    age_ms: u32,
}

impl Typewriter {
    /// Returns the revealed part of `text`. It grows by whole words, so that no word jumps to the next row.
    pub fn revealed<'a>(&self, text: &'a str) -> &'a str {
        let mut hidden = text.char_indices().skip((self.age_ms / CHAR_MS) as usize);
        &text[..hidden.find(|&(_, ch)| ch == ' ').map_or(text.len(), |(at, _)| at)]
    }

    /// Advances the text. Confirm reveals the rest or, once all is revealed, restarts and returns `true`.
    pub fn update(&mut self, text: &str, context: &mut Context) -> bool {
        let before = self.revealed(text).len();
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        if self.revealed(text).len() != before {
            context.sound.play(Sound::Talk);
        }
        if !context.confirms() {
            return false;
        }
        let is_finished = self.revealed(text).len() == text.len();
        self.age_ms = if is_finished { 0 } else { u32::MAX };
        is_finished
    }
}
