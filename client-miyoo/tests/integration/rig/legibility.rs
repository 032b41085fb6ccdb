//! Checks that no text on a screen is clipped, overlapped or truncated.

use blackthorn::app::App;
use blackthorn::gfx::draw_list::{Rect, UiCommand};

pub fn assert_legible(app: &App) {
    assert_eq!(text_problems(app), [""; 0], "on the screen {}", app.screen());
}

/// Describes each piece of text that leaves the screen or its panel's border, overlaps other text, or is truncated.
pub fn text_problems(app: &App) -> Vec<String> {
    let draw_list = app.draw_list();
    let mut problems = Vec::new();
    let mut lines = Vec::<(Rect, &str)>::new();
    let mut frames = vec![Rect::SCREEN];
    let mut drawn = 0;
    for &(rect, ref command) in &draw_list.ui_commands {
        match command {
            // Text that a dialog or a toast covers is meant to be hidden.
            UiCommand::Border(_) => {
                lines.retain(|&(line, _)| !line.intersects(rect));
                frames.push(rect);
            }
            UiCommand::Overlay(_) => lines.retain(|&(line, _)| !rect.contains(line)),
            UiCommand::Text { text, scale, .. } if rect.width > 0 => {
                // Ignore the text's last pixel row, which is only its shadow.
                let text = draw_list.text(text);
                let rect = Rect { height: rect.height - scale, ..rect };
                let frame = frames.iter().rfind(|&&frame| frame.intersects(rect));
                if !frame.is_some_and(|&frame| frame.contains(rect) && Rect::SCREEN.contains(rect)) {
                    problems.push(format!("\"{text}\" leaves its frame"));
                }
                let beneath = lines.iter().filter(|&&(line, _)| line.intersects(rect));
                problems.extend(beneath.map(|(_, other)| format!("\"{text}\" lies over \"{other}\"")));
                lines.push((rect, text));
                drawn += count_visible_chars(text);
            }
            _ => {}
        }
    }
    if drawn != draw_list.strings().map(count_visible_chars).sum::<usize>() {
        problems.push(format!("text is cut short among {:?}", draw_list.strings().collect::<Vec<_>>()));
    }
    problems
}

fn count_visible_chars(text: &str) -> usize {
    text.chars().filter(|letter| !letter.is_whitespace()).count()
}
