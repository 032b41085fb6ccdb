//! Whether all the text on a screen can be read.

use blackthorn::app::App;
use blackthorn::scene::{Mark, Rect};

/// Panics if any text leaves the screen, lies over other text, or has been cut short.
pub fn assert_legible(app: &App) {
    let (scene, screen) = (app.scene(), app.screen());
    let lines = scene.marks.iter().filter_map(|(rect, mark)| match mark {
        Mark::Text { text, .. } => Some((*rect, scene.text(text))),
        _ => None,
    });
    let lines: Vec<(Rect, &str)> = lines.collect();
    for (index, &(rect, text)) in lines.iter().enumerate() {
        assert!(rect.x >= 0 && rect.right() <= Rect::SCREEN.width, "\"{text}\" leaves the screen {screen}");
        for (other, over) in &lines[index + 1..] {
            let is_apart = other.x >= rect.right()
                || rect.x >= other.right()
                || other.y >= rect.bottom()
                || rect.y >= other.bottom();
            assert!(is_apart, "\"{over}\" lies over \"{text}\" on the screen {screen}");
        }
    }
    let letters = |text: &str| text.chars().filter(|letter| !letter.is_whitespace()).count();
    let (written, drawn): (usize, usize) =
        (scene.strings().map(letters).sum(), lines.iter().map(|it| letters(it.1)).sum());
    assert_eq!(written, drawn, "text is cut short on the screen {screen}: {:?}", scene.strings().collect::<Vec<_>>());
}
