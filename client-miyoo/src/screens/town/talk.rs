//! The dialogue screen: an NPC's lines, revealed word by word.

use protocol::Archetype;

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::GOLD;
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const CHAR_MS: u32 = 14;

pub(crate) struct Talk {
    speaker: String,
    art: String,
    /// The remaining lines in reverse order, so the current line is last.
    lines: Vec<String>,
    reveal_ms: u32,
}

impl Talk {
    pub fn new(archetype: &Archetype, first_line: Option<&str>, lines: &[String]) -> Self {
        let lines = lines.iter().rev().cloned().chain(first_line.map(Into::into)).collect();
        Self { speaker: archetype.name.clone(), art: archetype.art.clone(), lines, reveal_ms: 0 }
    }

    /// Returns the revealed part of the current line. It grows by whole words, so that no word jumps to the next row.
    fn revealed_text(&self) -> &str {
        let line = self.lines.last().map_or("", String::as_str);
        let mut hidden = line.char_indices().skip((self.reveal_ms / CHAR_MS) as usize);
        &line[..hidden.find(|&(_, ch)| ch == ' ').map_or(line.len(), |(at, _)| at)]
    }

    fn has_finished_line(&self) -> bool {
        self.lines.last().is_none_or(|line| line.len() == self.revealed_text().len())
    }
}

/// Draws an NPC's portrait at the bottom of `frame`, or its whole sprite if it has no portrait.
pub(crate) fn draw_portrait(ui: &mut Painter, frame: Rect, art: &str) {
    const IDLE_MS: u32 = 2400;
    let Some(face) = ui.atlas.find_suffixed(art, "portrait") else { return ui.fit_sprite(frame.inset(4), art, false) };
    let ms = (ui.now_ms % (IDLE_MS + face.duration_ms())).saturating_sub(IDLE_MS);
    ui.anchored_frame(frame.centre_x(), frame.bottom() - 4, face.frame_at(ms), 2);
}

impl Screen for Talk {
    fn id(&self) -> ScreenId {
        ScreenId::Talk
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let before = self.revealed_text().len();
        self.reveal_ms = self.reveal_ms.saturating_add(context.elapsed_ms);
        if self.revealed_text().len() != before {
            context.sound.play(Sound::Talk);
        }
        match (context.confirms(), self.has_finished_line()) {
            (true, true) => {
                self.lines.pop();
                self.reveal_ms = 0;
            }
            (true, false) => self.reveal_ms = u32::MAX,
            (false, _) => {}
        }
        Transition::close_if(self.lines.is_empty() || context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let inside = ui.panel(Rect::centred(button_hints::BAR.y - 128, 624, 124));
        let portrait_box = Rect { width: 92, ..inside };
        ui.border(portrait_box, "ui.inset");
        draw_portrait(ui, portrait_box, &self.art);
        let text_area = Rect { x: portrait_box.right() + 14, width: inside.width - portrait_box.width - 14, ..inside };
        ui.text(text_area.x, text_area.y + 2, TextStyle::new(GOLD), &self.speaker);
        ui.paragraph(text_area.inset_top(LINE_HEIGHT + 6), TextStyle::PLAIN, self.revealed_text());
        button_hints::draw_bar(
            ui,
            &[(Button::A, if self.lines.len() > 1 { "More" } else { "Done" }), (Button::B, "Leave")],
        );
    }
}
