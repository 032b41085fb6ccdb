//! Parties and party invitations.

use std::collections::BTreeMap;

use game::mode::teams::MAX_TEAM_SIZE;
use protocol::CharacterId;

use super::tick::{Ticks, seconds};

const INVITATION_TIMEOUT_TICKS: Ticks = seconds(60);
/// The maximum number of pending invitations to one player. The oldest is dropped for a new one.
const MAX_INVITATIONS: usize = 4;

/// A group of players who queue together. A solo player is a party of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Party {
    /// The members, in joining order. The first who is connected is the leader.
    pub members: Vec<CharacterId>,
    pub sparring: bool,
}

#[derive(Default)]
pub(crate) struct Parties {
    /// A copy of the party for each of its members. Parties of one are not stored.
    by_member: BTreeMap<CharacterId, Party>,
    /// Each guest's pending invitations: the host, and the tick at which it was sent.
    invitations: BTreeMap<CharacterId, Vec<(CharacterId, Ticks)>>,
}

type Outcome = Result<(), &'static str>;

impl Parties {
    pub fn party_of(&self, member: CharacterId) -> Party {
        self.by_member.get(&member).cloned().unwrap_or_else(|| Party { members: vec![member], sparring: false })
    }

    pub fn inviters(&self, guest: CharacterId) -> impl Iterator<Item = CharacterId> {
        self.invitations.get(&guest).into_iter().flatten().map(|&(host, _)| host)
    }

    pub fn invite(&mut self, host: CharacterId, guest: CharacterId, now: Ticks) -> Outcome {
        self.check_can_join(host, guest)?;
        self.decline(guest, host);
        let hosts = self.invitations.entry(guest).or_default();
        hosts.truncate(MAX_INVITATIONS - 1);
        hosts.insert(0, (host, now));
        Ok(())
    }

    pub fn accept(&mut self, guest: CharacterId, host: CharacterId) -> Outcome {
        if !self.decline(guest, host) {
            return Err("That invitation has lapsed.");
        }
        self.check_can_join(host, guest)?;
        self.leave(guest);
        let mut party = self.party_of(host);
        party.members.push(guest);
        self.insert(&party);
        Ok(())
    }

    /// Removes an invitation. Returns whether it existed.
    pub fn decline(&mut self, guest: CharacterId, host: CharacterId) -> bool {
        let hosts = self.invitations.get_mut(&guest);
        hosts.is_some_and(|hosts| hosts.extract_if(.., |(other, _)| *other == host).count() > 0)
    }

    /// Removes a member from their party. If they led it, the next in joining order takes over.
    pub fn leave(&mut self, member: CharacterId) {
        if let Some(mut party) = self.by_member.remove(&member) {
            party.members.retain(|&other| other != member);
            self.insert(&party);
        }
    }

    pub fn expel(&mut self, leader: CharacterId, member: CharacterId) -> Outcome {
        if !self.party_of(leader).members.contains(&member) {
            return Err("They are not in your party.");
        }
        self.leave(member);
        Ok(())
    }

    pub fn set_sparring(&mut self, leader: CharacterId, sparring: bool) {
        self.insert(&Party { sparring, ..self.party_of(leader) });
    }

    pub fn expire(&mut self, now: Ticks) {
        self.invitations.retain(|_, hosts| {
            hosts.retain(|(_, since)| now < since + INVITATION_TIMEOUT_TICKS);
            !hosts.is_empty()
        });
    }

    fn check_can_join(&self, host: CharacterId, guest: CharacterId) -> Outcome {
        match self.party_of(host).members {
            members if members.contains(&guest) => Err("You are together already."),
            members if members.len() == MAX_TEAM_SIZE => Err("The party is full."),
            _ => Ok(()),
        }
    }

    fn insert(&mut self, party: &Party) {
        for &member in &party.members {
            match party.members.len() {
                1 => self.by_member.remove(&member),
                _ => self.by_member.insert(member, party.clone()),
            };
        }
    }
}
