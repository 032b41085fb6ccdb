//! NPC dialogue: a keeper's lines, revealed with a typewriter effect.

use protocol::Figure;

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::GOLD;
use crate::ui::{LINE, Painter, Pen, hints};

const LETTER_MS: u32 = 14;

pub(super) struct Talk {
    speaker: String,
    art: String,
    /// The remaining lines in reverse order, so the current line is last.
    lines: Vec<String>,
    spoken_ms: u32,
}

impl Talk {
    pub fn new(figure: &Figure, opening: Option<&str>, lines: &[String]) -> Self {
        let lines = lines.iter().rev().cloned().chain(opening.map(Into::into)).collect();
        Self { speaker: figure.name.clone(), art: figure.art.clone(), lines, spoken_ms: 0 }
    }

    /// Returns the revealed part of the current line. It grows by whole words, so that no word jumps to the next row.
    fn spoken(&self) -> &str {
        let line = self.lines.last().map_or("", String::as_str);
        let mut unspoken = line.char_indices().skip((self.spoken_ms / LETTER_MS) as usize);
        &line[..unspoken.find(|&(_, letter)| letter == ' ').map_or(line.len(), |(at, _)| at)]
    }

    fn has_finished_line(&self) -> bool {
        self.lines.last().is_none_or(|line| line.len() == self.spoken().len())
    }
}

/// Draws a keeper's portrait at the bottom of `frame`, or the whole sprite if the keeper has no portrait.
pub(super) fn draw_face(ui: &mut Painter, frame: Rect, art: &str) {
    const REST_MS: u32 = 2400;
    let Some(face) = ui.atlas.find_part(art, "portrait") else { return ui.fit(frame.inset(4), art, false) };
    let ms = (ui.now % (REST_MS + face.duration_ms())).saturating_sub(REST_MS);
    ui.anchored(frame.middle(), frame.bottom() - 4, face.at(ms), 2);
}

impl Screen for Talk {
    fn name(&self) -> Name {
        Name::Talk
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let before = self.spoken().len();
        self.spoken_ms = self.spoken_ms.saturating_add(context.elapsed_ms);
        if self.spoken().len() != before {
            context.sound.play("talk");
        }
        match (context.confirms(), self.has_finished_line()) {
            (true, true) => {
                self.lines.pop();
                self.spoken_ms = 0;
            }
            (true, false) => self.spoken_ms = u32::MAX,
            (false, _) => {}
        }
        Step::close_if(self.lines.is_empty() || context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let inside = ui.panel(Rect::centred(hints::BAR.y - 128, 624, 124));
        let stage = Rect { width: 92, ..inside };
        ui.border(stage, "ui.inset");
        draw_face(ui, stage, &self.art);
        let words = Rect { x: stage.right() + 14, width: inside.width - stage.width - 14, ..inside };
        ui.text(words.x, words.y + 2, Pen::of(GOLD), &self.speaker);
        ui.paragraph(words.below(LINE + 6), Pen::PLAIN, self.spoken());
        hints::bar(ui, &[(Button::A, if self.lines.len() > 1 { "More" } else { "Done" }), (Button::B, "Leave")]);
    }
}
