//! Tests of which events from a relay reach the players.

use super::filter::Dropped;
use super::*;
use crate::connectors::options::Trust;

const START: u64 = 1_800_000_000;

fn keys(number: u8) -> Keys {
    Keys::new(SecretKey::from_slice(&[number; 32]).unwrap())
}

fn line(author: u8, text: &str, seconds: u64) -> Event {
    let tags = [["t", "world"], [NAME_TAG, "[Server]"], [ORIGIN_TAG, "Far@Away#1"]].map(|tag| Tag::parse(tag).unwrap());
    let builder = EventBuilder::new(Kind::from(9), text).tags(tags);
    builder.custom_created_at(Timestamp::from_secs(seconds)).finalize(&keys(author)).unwrap()
}

/// Returns the filter of a server whose own key is number 1, and which trusts number 2 by name.
fn filter(trusts_any: bool) -> EventFilter {
    let trust = [Trust::Key(keys(2).public_key())].into_iter().chain(trusts_any.then_some(Trust::Any)).collect();
    let channel = ChannelId { hashtag: "world".into(), kind: Kind::from(9) };
    EventFilter::new(keys(1).public_key(), channel, trust, Timestamp::from_secs(START))
}

fn speaker(filter: &mut EventFilter, event: &Event, known: &KnownKeys, now: u64) -> Result<String, Dropped> {
    match filter.check(event, known, Timestamp::from_secs(now))? {
        Accepted::Line(line) => Ok(line.speaker),
        Accepted::UnverifiedLinkNote => panic!("it is not a link note"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_line_is_shown_once_if_it_is_fresh_genuine_and_from_a_trusted_or_linked_key() {
    let [linked, silenced] = [4, 5].map(|number| npub(&keys(number).public_key()));
    let names = [(linked, "Wren".into()), (silenced.clone(), "Ash".into())].into();
    let known = KnownKeys { names, silenced: [silenced].into() };
    let genuine = line(2, "hello", START);
    let mut forged = genuine.clone();
    forged.content = "goodbye".into();
    let mut filter = filter(false);
    for (event, now, expected) in [
        (forged, START, Err(Dropped::Forged)),
        (genuine.clone(), START, Ok("Server@FarAway1")),
        (genuine.clone(), START + 120, Err(Dropped::Repeated)),
        (genuine, START + 121, Err(Dropped::Stale)),
        (line(2, "before the start", START - 1), START, Err(Dropped::Stale)),
        (line(2, "early", START + 121), START, Err(Dropped::Stale)),
        (line(1, "own", START), START, Err(Dropped::Echo)),
        (line(2, &"é".repeat(61), START), START, Err(Dropped::Unfit)),
        (line(2, "two\nlines", START), START, Err(Dropped::Unfit)),
        (line(3, "stranger", START), START, Err(Dropped::Untrusted)),
        (line(4, "linked", START), START, Ok("Wren")),
        (line(5, "silenced", START), START, Err(Dropped::Silenced)),
    ] {
        assert_eq!(speaker(&mut filter, &event, &known, now), expected.map(String::from), "{}", event.content);
    }
}

#[tokio::test(start_paused = true)]
async fn a_key_that_the_owner_has_not_named_cannot_pass_for_one_that_is() {
    let mark = &npub(&keys(3).public_key())[5..11];
    let name = speaker(&mut filter(true), &line(3, "hello", START), &KnownKeys::default(), START);
    assert_eq!(name, Ok(format!("Server@FarAway1#{mark}")));
}

#[tokio::test(start_paused = true)]
async fn no_key_and_no_crowd_of_strangers_takes_all_120_lines_of_a_minute() {
    // Each author offers a line each second for a minute. Those up to number 9 are trusted.
    let shown = async |authors: &[u8]| {
        let authors: Vec<_> = authors.iter().map(|&number| (keys(number).public_key(), number <= 9)).collect();
        let (mut limit, mut counts) = (LineLimit::default(), [0; 2]);
        for _ in 0..60 {
            for &(key, is_trusted) in &authors {
                if limit.has_room(&key, is_trusted) {
                    limit.record(key, is_trusted);
                    counts[usize::from(is_trusted)] += 1;
                }
            }
            tokio::time::advance(Duration::from_secs(1)).await;
        }
        counts
    };
    assert_eq!(shown(&[2]).await, [0, 40]);
    assert_eq!(shown(&[2, 3, 4, 5, 6]).await, [0, 120]);
    assert_eq!(shown(&Vec::from_iter((10..200).chain([2]))).await, [90, 30]);
}
