//! The character sets of text fields. A field accepts exactly what its on-screen keyboard can type with a D-pad.

/// A page of the on-screen keyboard.
pub(super) struct Page {
    pub label: &'static str,
    /// The page's keys, with letters as they are typed without shift. At most 40 fit.
    pub keys: &'static str,
}

const NAME_PAGE: Page = Page { label: "abc", keys: "abcdefghijklmnopqrstuvwxyz-'._1234567890" };
const ADDRESS_PAGE: Page = Page { label: "abc", keys: "1234567890.:-_abcdefghijklmnopqrstuvwxyz" };
const ADDRESS_SYMBOLS_PAGE: Page = Page { label: "[/]", keys: r##"[]/!"#$%&'()*+,;<=>?@\^`{|}~"## };
const TEXT_PAGES: [Page; 9] = [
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
    /// The Latin and Cyrillic letters, the digits and the common symbols that the font can draw.
    Text,
    /// Any character except control characters, because a password may have been set on another keyboard.
    Password,
}

impl Alphabet {
    pub fn pages(self) -> &'static [Page] {
        match self {
            Self::Name => &[NAME_PAGE],
            Self::Address => &[ADDRESS_PAGE, ADDRESS_SYMBOLS_PAGE],
            Self::Text => &TEXT_PAGES[..TEXT_PAGES.len() - 1],
            Self::Password => &TEXT_PAGES,
        }
    }

    /// Returns whether `page` is the one that enters a character by its Unicode code point.
    pub fn is_code_point_page(self, page: usize) -> bool {
        self == Self::Password && page == TEXT_PAGES.len() - 1
    }

    /// Returns `ch` as the field stores it, or the reason for rejecting it.
    pub fn accept(self, ch: char) -> Result<char, &'static str> {
        let has_key =
            |ch| self.pages().iter().flat_map(|page| page.keys.chars()).any(|key| key == ch || to_upper(key) == ch);
        match self {
            _ if ch.is_control() => Err("A tab or a control character cannot be used."),
            Self::Password => Ok(ch),
            Self::Address if ch.is_whitespace() => Err("An address has no spaces. A port follows a colon: pi:7420."),
            Self::Address if has_key(ch) => Ok(ch.to_ascii_lowercase()),
            _ if ch.is_whitespace() => Ok(' '),
            _ if has_key(ch) => Ok(ch),
            Self::Name => Err("A name is made of A to Z, digits, spaces and - _ ' ."),
            Self::Address => Err("An address is made of A to Z, digits and signs, with no accents."),
            Self::Text => Err("Only Latin and Cyrillic letters, digits and common signs can be shown."),
        }
    }
}

/// Converts a character to upper case, except for four letters that have no capital of their own in the font.
pub(super) fn to_upper(ch: char) -> char {
    if "ßŉµſ".contains(ch) { ch } else { ch.to_uppercase().next().unwrap_or(ch) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_takes_all_of_latin_1_latin_extended_a_and_cyrillic() {
        let blocks = ('!'..='~').chain('¡'..='ſ').chain('Ѐ'..='џ').chain(['Ґ', 'ґ']);
        let refused: String = blocks.filter(|&ch| Alphabet::Text.accept(ch) != Ok(ch)).collect();
        assert_eq!(refused, "\u{ad}", "only the soft hyphen, which is invisible");
    }

    #[test]
    fn every_page_fits_the_keyboard() {
        for page in [Alphabet::Name, Alphabet::Address, Alphabet::Password].into_iter().flat_map(Alphabet::pages) {
            assert!(page.keys.chars().count() <= 40, "{}", page.label);
        }
    }
}
