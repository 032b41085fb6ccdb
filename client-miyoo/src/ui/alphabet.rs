//! The character sets of text fields. A field accepts exactly what its on-screen keyboard can type with a D-pad.

/// A page of the on-screen keyboard.
pub(super) struct Page {
    pub label: &'static str,
    /// The page's keys, in lower case. The maximum is 40.
    pub keys: &'static str,
}

const NAME: Page = Page { label: "abc", keys: "abcdefghijklmnopqrstuvwxyz-'._1234567890" };
const ADDRESS: Page = Page { label: "abc", keys: "1234567890.:-_abcdefghijklmnopqrstuvwxyz" };
const ADDRESS_SIGNS: Page = Page { label: "[/]", keys: r##"[]/!"#$%&'()*+,;<=>?@\^`{|}~"## };
const TEXT: [Page; 9] = [
    Page { label: "abc", keys: "abcdefghijklmnopqrstuvwxyz.,!?1234567890" },
    Page { label: "#@", keys: r##"-_@#$%&*+=.,:;!?'"/\()[]{}<>^~`|‘’“”„"## },
    Page { label: "àé", keys: "àáâãäåæçðèéêëìíîïñòóôõöøœßþùúûüýÿ" },
    Page { label: "āł", keys: "āăąćĉċčďđēĕėęěĝğġģĥħĩīĭįıİĳĵķĸĺļľŀł" },
    Page { label: "ńž", keys: "ńņňŉŋōŏőŕŗřśŝşšſţťŧũūŭůűųŵŷźżž" },
    Page { label: "аб", keys: "абвгдеёжзийклмнопрстуфхцчшщъыьэюяґєіїў.," },
    Page { label: "ђћ", keys: "ђѓѐѕѝјљњћќџ" },
    Page { label: "¿€", keys: "¡¿«»–—…·§¶€£¥¢¤©®№°µ±×÷¬¦¹²³¼½¾ªº¨¯´¸" },
    // Hexadecimal digits for entering a code point. Only passwords use this page, and it must stay last.
    Page { label: "U+", keys: "0123456789ABCDEF" },
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Name,
    Address,
    /// Every character that the font can draw.
    Text,
    /// Any character, because a password may have been set on another keyboard and never has to be drawn.
    Password,
}

impl Alphabet {
    pub fn pages(self) -> &'static [Page] {
        match self {
            Self::Name => &[NAME],
            Self::Address => &[ADDRESS, ADDRESS_SIGNS],
            Self::Text => &TEXT[..TEXT.len() - 1],
            Self::Password => &TEXT,
        }
    }

    /// Returns whether `page` is the one that enters a character by its Unicode code point.
    pub fn is_code_page(self, page: usize) -> bool {
        self == Self::Password && page == TEXT.len() - 1
    }

    /// Returns `ch` as the field stores it, or the reason for rejecting it.
    pub fn accept(self, letter: char) -> Result<char, &'static str> {
        let has_key = |letter| {
            self.pages().iter().flat_map(|page| page.keys.chars()).any(|key| key == letter || capital(key) == letter)
        };
        match self {
            _ if letter.is_control() => Err("A tab or a control character cannot be used."),
            Self::Password => Ok(letter),
            Self::Address if letter.is_whitespace() => {
                Err("An address has no spaces. A port follows a colon: pi:7420.")
            }
            Self::Address if has_key(letter) => Ok(letter.to_ascii_lowercase()),
            _ if letter.is_whitespace() => Ok(' '),
            _ if has_key(letter) => Ok(letter),
            Self::Name => Err("A name is made of A to Z, digits, spaces and - _ ' ."),
            Self::Address => Err("An address is made of A to Z, digits and signs, with no accents."),
            Self::Text => Err("Only Latin and Cyrillic letters, digits and common signs can be shown."),
        }
    }
}

/// Converts a character to upper case, unless the font has no single capital for it.
pub(super) fn capital(letter: char) -> char {
    if "ßŉµſ".contains(letter) { letter } else { letter.to_uppercase().next().unwrap_or(letter) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_takes_all_of_latin_1_latin_extended_a_and_cyrillic() {
        let blocks = ('!'..='~').chain('¡'..='ſ').chain('Ѐ'..='џ').chain(['Ґ', 'ґ']);
        let refused: String = blocks.filter(|&letter| Alphabet::Text.accept(letter) != Ok(letter)).collect();
        assert_eq!(refused, "\u{ad}", "only the soft hyphen, which is invisible");
    }

    #[test]
    fn every_page_fits_the_keyboard() {
        for page in [Alphabet::Name, Alphabet::Address, Alphabet::Password].into_iter().flat_map(Alphabet::pages) {
            assert!(page.keys.chars().count() <= 40, "{}", page.label);
        }
    }
}
