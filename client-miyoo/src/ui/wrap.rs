//! Word wrapping.

use std::ops::Range;

/// Returns the byte range of the first line of `text` that fits `max_width`, and the offset of the next line. A word
/// that is too long for a line is split.
pub(super) fn first_line(text: &str, max_width: i32, width_of: impl Fn(char) -> i32) -> (Range<usize>, usize) {
    let mut width = 0;
    let mut last_space = None;
    for (at, ch) in text.char_indices() {
        width += width_of(ch);
        match (ch, last_space) {
            ('\n', _) => return (0..at, at + 1),
            (' ', _) => last_space = Some(at),
            (_, Some(space)) if width > max_width => return (0..space, space + 1),
            (_, None) if width > max_width && at > 0 => return (0..at, at),
            _ => {}
        }
    }
    (0..text.len(), text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(mut text: &str, max_width: i32) -> Vec<&str> {
        let mut lines = Vec::new();
        while !text.is_empty() {
            let (line, next) = first_line(text, max_width, |_| 1);
            lines.push(&text[line]);
            text = &text[next..];
        }
        lines
    }

    #[test]
    fn lines_break_at_spaces_and_only_then_inside_words() {
        assert_eq!(lines("one two three\nfour", 7), ["one two", "three", "four"]);
        assert_eq!(lines("in /a/très/long/path", 7), ["in", "/a/très", "/long/p", "ath"]);
        assert_eq!(lines("да нет здравствуйте", 6), ["да нет", "здравс", "твуйте"]);
        assert_eq!(lines("ab", 0), ["a", "b"]);
    }
}
