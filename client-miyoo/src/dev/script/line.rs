//! Parses the lines of a `--script` file. `docs/commands.md` describes them.

use std::path::PathBuf;

use strum::VariantNames;

use crate::app::ScreenId;
use crate::input::button::Buttons;

const TAP_MS: u32 = 50;
const UNTIL_TIMEOUT_MS: u32 = 20_000;
/// The default timeout of `autoplay`, which is longer than any dungeon run's fixed time limit. An arena game's random
/// limit can be longer.
const AUTOPLAY_TIMEOUT_MS: u32 = 25 * 60_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ScriptLine {
    Hold(Buttons, u32),
    Wait(u32),
    Type(String),
    Until(ScreenId, u32),
    Autoplay(ScreenId, u32),
    Shot(PathBuf),
    State,
}

impl ScriptLine {
    /// Parses one line. Returns `None` for a blank line or a comment.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (verb, rest) = text.split_once(char::is_whitespace).map_or((text, ""), |(verb, rest)| (verb, rest.trim()));
        let words: Vec<&str> = rest.split_whitespace().collect();
        Ok(Some(match (verb, &words[..]) {
            _ if verb.is_empty() || verb.starts_with('#') => return Ok(None),
            ("tap", [buttons]) => Self::Hold(buttons.parse()?, TAP_MS),
            ("hold", [buttons, ms]) => Self::Hold(buttons.parse()?, parse_ms(ms)?),
            ("wait", [ms]) => Self::Wait(parse_ms(ms)?),
            ("type", [_, ..]) => Self::Type(rest.into()),
            ("until", [name]) => Self::Until(parse_screen(name)?, UNTIL_TIMEOUT_MS),
            ("until", [name, ms]) => Self::Until(parse_screen(name)?, parse_ms(ms)?),
            ("autoplay", [name]) => Self::Autoplay(parse_screen(name)?, AUTOPLAY_TIMEOUT_MS),
            ("autoplay", [name, ms]) => Self::Autoplay(parse_screen(name)?, parse_ms(ms)?),
            ("shot", [_, ..]) => Self::Shot(rest.into()),
            ("state", []) => Self::State,
            _ => return Err(usage(verb)),
        }))
    }
}

fn usage(verb: &str) -> String {
    const FORMS: [&str; 8] = [
        "tap BUTTONS",
        "hold BUTTONS MS",
        "wait MS",
        "type TEXT",
        "until SCREEN [MS]",
        "autoplay SCREEN [MS]",
        "shot FILE.png",
        "state",
    ];
    match FORMS.iter().find(|form| form.split(' ').next() == Some(verb)) {
        Some(form) => format!("write it as \"{form}\""),
        None => format!("\"{verb}\" is not a script line; use one of: {}", FORMS.join(", ")),
    }
}

fn parse_ms(word: &str) -> Result<u32, String> {
    word.parse().map_err(|_| format!("\"{word}\" is not a whole number of milliseconds"))
}

fn parse_screen(word: &str) -> Result<ScreenId, String> {
    word.to_ascii_lowercase()
        .parse()
        .map_err(|_| format!("\"{word}\" is not a screen; use one of: {}", ScreenId::VARIANTS.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::button::Button;

    #[test]
    fn lines_are_read_whatever_their_spacing() {
        let lines = [
            (
                "\u{feff}hold  up+Left\t500\r",
                Some(ScriptLine::Hold(Buttons::from(Button::Up) | Button::Left.into(), 500)),
            ),
            ("type Sir # Not a comment", Some(ScriptLine::Type("Sir # Not a comment".into()))),
            ("shot my shots/a.png", Some(ScriptLine::Shot("my shots/a.png".into()))),
            ("until hub", Some(ScriptLine::Until(ScreenId::Hub, UNTIL_TIMEOUT_MS))),
            ("  # tap A", None),
        ];
        for (text, line) in lines {
            assert_eq!(ScriptLine::parse(text), Ok(line));
        }
    }

    #[test]
    fn an_error_says_how_to_fix_the_line() {
        let errors = [
            ("jump", "use one of: tap BUTTONS"),
            ("hold A", "write it as \"hold BUTTONS MS\""),
            ("tap Z", "\"Z\" is not one of"),
            ("wait -1", "milliseconds"),
            ("until town", "title, address"),
        ];
        for (text, remedy) in errors {
            assert!(ScriptLine::parse(text).unwrap_err().contains(remedy), "{text}");
        }
    }
}
