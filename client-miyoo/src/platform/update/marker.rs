//! A slot's marker: one line that says what the slot holds. `toolchain/handheld/launch.sh` reads it too, and no update
//! replaces that script, so the format must never change.

use std::fmt;

/// The length of a marker's file. It is constant, so that a marker is replaced by writing one sector in place.
const MARKER_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum SlotState {
    /// The files have their full sizes, and are being downloaded.
    Loading,
    /// The files are verified, and the program has not had a good start yet.
    New,
    Good,
    /// The program did not start.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Marker {
    pub serial: u64,
    pub state: SlotState,
    /// The bytes that are on the card while `Loading`. After that, the launcher's attempts since a good start.
    pub count: u64,
    pub version: String,
}

impl Marker {
    /// Parses a marker. Any other text, such as the blank line that a package ships, means an empty slot.
    pub fn parse(text: &str) -> Option<Self> {
        let [serial, state, count, version] = Vec::from_iter(text.split_whitespace())[..] else { return None };
        Some(Self {
            serial: serial.parse().ok()?,
            state: state.parse().ok()?,
            count: count.parse().ok()?,
            version: version.into(),
        })
    }

    /// Returns the contents of a marker's file, which for `None` is blank.
    pub fn to_text(marker: Option<&Self>) -> String {
        format!("{:1$}\n", marker.map(Self::to_string).unwrap_or_default(), MARKER_BYTES - 1)
    }

    /// Whether the launcher would try to start the slot.
    pub fn is_installed(&self) -> bool {
        matches!(self.state, SlotState::New | SlotState::Good)
    }
}

/// The serial has leading zeros, so that the launcher can sort markers as text.
impl fmt::Display for Marker {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:020} {} {} {}", self.serial, self.state, self.count, self.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_marker_fits_and_anything_else_is_an_empty_slot() {
        let count = 16 * u64::from(u32::MAX);
        let longest = Marker { serial: u64::MAX, state: SlotState::Loading, count, version: "9".repeat(16) };
        let text = Marker::to_text(Some(&longest));
        assert_eq!((text.len(), Marker::parse(&text)), (MARKER_BYTES, Some(longest)));

        let blank = Marker::to_text(None);
        assert_eq!(blank.len(), MARKER_BYTES);
        assert_eq!([&blank, "\0\0\0\0", "7 good 0", "7 fine 0 1.0"].map(Marker::parse), [const { None }; 4]);
    }
}
