//! The matchmaking queue: groups tickets into matches, and decides when each can start. Each player joins and pays
//! separately, and a party is matched once all its members have joined.

use std::collections::BTreeMap;

use game::content::Ruleset;
use protocol::{CharacterId, Entry, Escort};

use super::parties::Party;
use super::time::{Beats, seconds};

/// How long a match waits for more players before it starts.
const PATIENCE: Beats = seconds(20);

/// One player's entry in the matchmaking queue.
pub(super) struct Place {
    pub entry: Entry,
    /// The party when the player joined. They agreed to play with these members, so the ticket expires if it changes.
    pub party: Party,
    pub since: Beats,
    /// The id that distinguishes one prompt for the party to join the queue from the next. It is sent in
    /// [`protocol::QueueCard`].
    pub call: u32,
}

/// The queued parties that would make up one run.
pub(super) struct Line {
    pub entry: Entry,
    /// The parties, longest waiting first.
    pub parties: Vec<Party>,
    since: Beats,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Prospect {
    Now,
    In(Beats),
    Held(&'static str),
}

impl Line {
    pub fn people(&self) -> impl Iterator<Item = CharacterId> {
        self.parties.iter().flat_map(|party| party.members.iter().copied())
    }

    /// Returns the groups of players that must each stay on one team.
    pub fn bands(&self, ruleset: &Ruleset) -> Vec<Vec<CharacterId>> {
        let size = |party: &Party| if party.sparring && ruleset.rivals { 1 } else { party.members.len() };
        self.parties.iter().flat_map(|party| party.members.chunks(size(party)).map(<[_]>::to_vec)).collect()
    }

    pub fn prospect(&self, now: Beats, ruleset: &Ruleset, bots: bool, has_room: bool) -> Prospect {
        let is_open = self.entry.escort == Escort::Anyone && self.people().count() < ruleset.seats.into();
        match (self.since + PATIENCE).saturating_sub(now) {
            _ if ruleset.rivals && !bots && self.bands(ruleset).len() < 2 => {
                Prospect::Held("There is nobody to fight yet, and this server has no bot rivals.")
            }
            left if is_open && left > 0 => Prospect::In(left),
            _ if !has_room => {
                Prospect::Held("The server is running all the dungeons it can. Yours starts when one ends.")
            }
            _ => Prospect::Now,
        }
    }
}

/// Groups the parties whose members are all queued and connected into matches, first come first served. The oldest
/// match comes first.
pub(super) fn lines(
    places: &BTreeMap<CharacterId, Place>,
    is_present: impl Fn(CharacterId) -> bool,
    seats: impl Fn(&Entry) -> usize,
) -> Vec<Line> {
    let leaders = places.iter().filter(|&(&character, place)| place.party.members[0] == character);
    let complete_since = |place: &Place| {
        place.party.members.iter().try_fold(0, |since: Beats, &member| {
            let theirs = places.get(&member).filter(|it| it.entry == place.entry && it.party == place.party)?;
            is_present(member).then_some(since.max(theirs.since))
        })
    };
    let mut ready: Vec<(Beats, &Place)> =
        leaders.filter_map(|(_, place)| Some((complete_since(place)?, place))).collect();
    ready.sort_by_key(|&(since, _)| since);

    let mut lines: Vec<Line> = Vec::new();
    for (since, Place { entry, party, .. }) in ready {
        let takes = |line: &&mut Line| {
            entry.escort == Escort::Anyone
                && line.entry == *entry
                && line.people().count() + party.members.len() <= seats(entry)
        };
        match lines.iter_mut().find(takes) {
            Some(line) => line.parties.push(party.clone()),
            None => lines.push(Line { entry: entry.clone(), parties: vec![party.clone()], since }),
        }
    }
    lines
}
