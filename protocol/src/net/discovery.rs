//! LAN server discovery over UDP. An answer is never longer than its query, which prevents traffic amplification.

use serde::{Deserialize, Serialize};

use crate::net::codec::{decode, encode};

const QUERY_PREFIX: &[u8] = b"BLKT?";
const ANSWER_PREFIX: &[u8] = b"BLKT!";
const QUERY_BYTES: usize = 128;

/// A server's answer to a discovery query. The server accepts TCP on the address and port that the answer came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beacon {
    /// The server's display name.
    pub name: String,
    /// The number of players online.
    pub player_count: u16,
}

impl Beacon {
    /// The maximum length of the name, in characters. A longer one is truncated.
    pub const MAX_NAME_CHARS: usize = 24;

    /// Returns the query datagram.
    pub fn query() -> Vec<u8> {
        let mut query = QUERY_PREFIX.to_vec();
        query.resize(QUERY_BYTES, 0);
        query
    }

    /// Returns the datagram to send back, if `datagram` is a valid query.
    pub fn answer(&self, datagram: &[u8]) -> Option<Vec<u8>> {
        let mut answer = ANSWER_PREFIX.to_vec();
        encode(&self.sanitised(), &mut answer);
        (datagram.starts_with(QUERY_PREFIX) && answer.len() <= datagram.len()).then_some(answer)
    }

    /// Parses `datagram`, if it is a valid answer.
    pub fn parse(datagram: &[u8]) -> Option<Self> {
        decode::<Self>(datagram.strip_prefix(ANSWER_PREFIX)?).ok().map(|beacon| beacon.sanitised())
    }

    fn sanitised(&self) -> Self {
        let name = self.name.chars().filter(|character| !character.is_control()).take(Self::MAX_NAME_CHARS).collect();
        Self { name, ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_keeps_its_bytes_and_is_never_longer_than_its_query() {
        let beacon = Beacon { name: "Pi".into(), player_count: 3 };
        let answer = beacon.answer(&Beacon::query()).unwrap();
        assert_eq!((&answer[..], Beacon::parse(&answer)), (&b"BLKT!\x02Pi\x03"[..], Some(beacon.clone())));
        assert_eq!([b"BLKT?", &answer[..], &[0; 128]].map(|datagram| beacon.answer(datagram)), [None, None, None]);

        let longest = Beacon { name: "🦀".repeat(99), player_count: u16::MAX };
        assert!(longest.answer(&Beacon::query()).is_some());
    }
}
