//! Finding servers: one UDP query to a server's port, and an answer that is never longer, so that it amplifies nothing.

use serde::{Deserialize, Serialize};

use crate::codec::{decode, encode};

const ASKING: &[u8] = b"BLKT?";
const ANSWERING: &[u8] = b"BLKT!";
const QUERY_LENGTH: usize = 128;

/// What a server says of itself. It serves TCP on the address and port that the answer came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beacon {
    /// As shown.
    pub name: String,
    /// How many are playing.
    pub players: u16,
}

impl Beacon {
    /// The most letters of a name that are sent.
    pub const NAME_LENGTH: usize = 24;

    /// The datagram that asks.
    pub fn query() -> Vec<u8> {
        let mut query = ASKING.to_vec();
        query.resize(QUERY_LENGTH, 0);
        query
    }

    /// The datagram to send back, if `datagram` is a query.
    pub fn answer(&self, datagram: &[u8]) -> Option<Vec<u8>> {
        let mut answer = ANSWERING.to_vec();
        encode(&self.tidied(), &mut answer);
        (datagram.starts_with(ASKING) && answer.len() <= datagram.len()).then_some(answer)
    }

    /// The beacon in `datagram`, if it is an answer.
    pub fn read(datagram: &[u8]) -> Option<Self> {
        decode::<Self>(datagram.strip_prefix(ANSWERING)?).ok().map(|beacon| beacon.tidied())
    }

    fn tidied(&self) -> Self {
        let name = self.name.chars().filter(|letter| !letter.is_control()).take(Self::NAME_LENGTH).collect();
        Self { name, ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_keeps_its_bytes_and_is_never_longer_than_its_query() {
        let beacon = Beacon { name: "Pi".into(), players: 3 };
        let answer = beacon.answer(&Beacon::query()).unwrap();
        assert_eq!((&answer[..], Beacon::read(&answer)), (&b"BLKT!\x02Pi\x03"[..], Some(beacon.clone())));
        assert_eq!([b"BLKT?", &answer[..], &[0; 128]].map(|datagram| beacon.answer(datagram)), [None, None, None]);

        let longest = Beacon { name: "🦀".repeat(99), players: u16::MAX };
        assert!(longest.answer(&Beacon::query()).is_some());
    }
}
