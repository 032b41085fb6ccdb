//! Parses the lines of a `--script` file. `docs/commands.md` describes them.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::app::Name;
use crate::button::Buttons;

const TAP_MS: u32 = 50;
const UNTIL_MS: u32 = 20_000;
/// The default timeout of `autoplay`, which is longer than any portal stays open.
const AUTOPLAY_MS: u32 = 25 * 60_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Line {
    Hold(Buttons, u32),
    Wait(u32),
    Type(String),
    Until(Name, u32),
    Autoplay(Name, u32),
    Shot(PathBuf),
    State,
}

impl Line {
    /// Parses one line. Returns `None` for a blank line or a comment.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (verb, rest) = text.split_once(char::is_whitespace).map_or((text, ""), |(verb, rest)| (verb, rest.trim()));
        let words: Vec<&str> = rest.split_whitespace().collect();
        Ok(Some(match (verb, &words[..]) {
            _ if verb.is_empty() || verb.starts_with('#') => return Ok(None),
            ("tap", [buttons]) => Self::Hold(buttons.parse()?, TAP_MS),
            ("hold", [buttons, ms]) => Self::Hold(buttons.parse()?, time(ms)?),
            ("wait", [ms]) => Self::Wait(time(ms)?),
            ("type", [_, ..]) => Self::Type(rest.into()),
            ("until", [name]) => Self::Until(screen(name)?, UNTIL_MS),
            ("until", [name, ms]) => Self::Until(screen(name)?, time(ms)?),
            ("autoplay", [name]) => Self::Autoplay(screen(name)?, AUTOPLAY_MS),
            ("autoplay", [name, ms]) => Self::Autoplay(screen(name)?, time(ms)?),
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

fn time(word: &str) -> Result<u32, String> {
    word.parse().map_err(|_| format!("\"{word}\" is not a whole number of milliseconds"))
}

fn screen(word: &str) -> Result<Name, String> {
    Name::from_str(word, true).map_err(|_| {
        let names: Vec<String> = Name::value_variants().iter().map(Name::to_string).collect();
        format!("\"{word}\" is not a screen; use one of: {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::button::Button;

    #[test]
    fn lines_are_read_whatever_their_spacing() {
        let lines = [
            ("\u{feff}hold  up+Left\t500\r", Some(Line::Hold(Buttons::from(Button::Up) | Button::Left.into(), 500))),
            ("type Sir # Not a comment", Some(Line::Type("Sir # Not a comment".into()))),
            ("shot my shots/a.png", Some(Line::Shot("my shots/a.png".into()))),
            ("until hub", Some(Line::Until(Name::Hub, UNTIL_MS))),
            ("  # tap A", None),
        ];
        for (text, line) in lines {
            assert_eq!(Line::parse(text), Ok(line));
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_remedy() {
        let mistakes = [
            ("jump", "use one of: tap BUTTONS"),
            ("hold A", "write it as \"hold BUTTONS MS\""),
            ("tap Z", "\"Z\" is not one of"),
            ("wait -1", "milliseconds"),
            ("until town", "title, address"),
        ];
        for (text, remedy) in mistakes {
            assert!(Line::parse(text).unwrap_err().contains(remedy), "{text}");
        }
    }
}
