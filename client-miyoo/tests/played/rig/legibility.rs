//! Checks that no text on a screen is clipped, overlapped or truncated.

use blackthorn::app::App;
use blackthorn::scene::{Mark, Rect};

pub fn assert_legible(app: &App) {
    assert_eq!(flaws(app), [""; 0], "on the screen {}", app.screen());
}

/// Describes each piece of text that leaves the screen or its frame, overlaps other text, or is truncated.
pub fn flaws(app: &App) -> Vec<String> {
    let (scene, mut flaws) = (app.scene(), Vec::new());
    let (mut lines, mut frames, mut drawn) = (Vec::<(Rect, &str)>::new(), vec![Rect::SCREEN], 0);
    for &(rect, ref mark) in &scene.marks {
        match mark {
            // Text that a dialog or a toast covers is meant to be hidden.
            Mark::Border(_) => {
                lines.retain(|&(line, _)| !line.meets(rect));
                frames.push(rect);
            }
            Mark::Veil(_) => lines.retain(|&(line, _)| !rect.holds(line)),
            Mark::Text { text, scale, .. } if rect.width > 0 => {
                // Ignore the text's last pixel row, which is only its shadow.
                let (text, rect) = (scene.text(text), Rect { height: rect.height - scale, ..rect });
                let frame = frames.iter().rfind(|&&frame| frame.meets(rect));
                if !frame.is_some_and(|&frame| frame.holds(rect) && Rect::SCREEN.holds(rect)) {
                    flaws.push(format!("\"{text}\" leaves its frame"));
                }
                let beneath = lines.iter().filter(|&&(line, _)| line.meets(rect));
                flaws.extend(beneath.map(|(_, other)| format!("\"{text}\" lies over \"{other}\"")));
                lines.push((rect, text));
                drawn += letters(text);
            }
            _ => {}
        }
    }
    if drawn != scene.strings().map(letters).sum::<usize>() {
        flaws.push(format!("text is cut short among {:?}", scene.strings().collect::<Vec<_>>()));
    }
    flaws
}

fn letters(text: &str) -> usize {
    text.chars().filter(|letter| !letter.is_whitespace()).count()
}
