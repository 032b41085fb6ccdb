//! Parties and party invitations.

use std::collections::BTreeMap;

use game::mode::teams::MAX_TEAM_SIZE;
use protocol::CharacterId;

use super::tick::{SocialTicks, secs_to_ticks};
use crate::refusal::Refusal;

const INVITATION_TIMEOUT_TICKS: SocialTicks = secs_to_ticks(60);
/// The maximum number of pending invitations to one player. The oldest is dropped for a new one.
const MAX_INVITATIONS: usize = 4;

/// A group of players who queue together. A solo player is a party of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Party {
    /// The members, in joining order. The first who is connected is the leader.
    pub members: Vec<CharacterId>,
    /// Whether the members have asked to be split among rival teams, so that they can fight each other.
    pub is_sparring: bool,
}

struct Invitation {
    host: CharacterId,
    sent_at: SocialTicks,
}

#[derive(Default)]
pub(crate) struct Parties {
    /// A copy of the party for each of its members. Parties of one are not stored.
    by_member: BTreeMap<CharacterId, Party>,
    /// Each guest's pending invitations, newest first.
    invitations: BTreeMap<CharacterId, Vec<Invitation>>,
}

impl Parties {
    pub fn party_of(&self, member: CharacterId) -> Party {
        self.by_member.get(&member).cloned().unwrap_or_else(|| Party { members: vec![member], is_sparring: false })
    }

    pub(super) fn inviters(&self, guest: CharacterId) -> impl Iterator<Item = CharacterId> {
        self.invitations.get(&guest).into_iter().flatten().map(|invitation| invitation.host)
    }

    pub(super) fn invite(&mut self, host: CharacterId, guest: CharacterId, now: SocialTicks) -> Result<(), Refusal> {
        self.check_can_join(host, guest)?;
        self.remove_invitation(guest, host);
        let invitations = self.invitations.entry(guest).or_default();
        invitations.truncate(MAX_INVITATIONS - 1);
        invitations.insert(0, Invitation { host, sent_at: now });
        Ok(())
    }

    pub(super) fn accept(&mut self, guest: CharacterId, host: CharacterId) -> Result<(), Refusal> {
        if !self.remove_invitation(guest, host) {
            return Err(Refusal::InvitationExpired);
        }
        self.check_can_join(host, guest)?;
        self.leave(guest);
        let mut party = self.party_of(host);
        party.members.push(guest);
        self.insert(&party);
        Ok(())
    }

    /// Removes an invitation. Returns whether it existed.
    pub(super) fn remove_invitation(&mut self, guest: CharacterId, host: CharacterId) -> bool {
        let Some(invitations) = self.invitations.get_mut(&guest) else { return false };
        invitations.extract_if(.., |invitation| invitation.host == host).count() > 0
    }

    /// Removes a member from their party. If they led it, the next in joining order takes over.
    pub(super) fn leave(&mut self, member: CharacterId) {
        if let Some(mut party) = self.by_member.remove(&member) {
            party.members.retain(|&other| other != member);
            self.insert(&party);
        }
    }

    pub(super) fn kick(&mut self, leader: CharacterId, member: CharacterId) -> Result<(), Refusal> {
        if !self.party_of(leader).members.contains(&member) {
            return Err(Refusal::NotInParty);
        }
        self.leave(member);
        Ok(())
    }

    pub(super) fn set_sparring(&mut self, leader: CharacterId, is_sparring: bool) {
        self.insert(&Party { is_sparring, ..self.party_of(leader) });
    }

    pub(super) fn expire_invitations(&mut self, now: SocialTicks) {
        self.invitations.retain(|_, invitations| {
            invitations.retain(|invitation| now < invitation.sent_at + INVITATION_TIMEOUT_TICKS);
            !invitations.is_empty()
        });
    }

    fn check_can_join(&self, host: CharacterId, guest: CharacterId) -> Result<(), Refusal> {
        match self.party_of(host).members {
            members if members.contains(&guest) => Err(Refusal::AlreadyInParty),
            members if members.len() == MAX_TEAM_SIZE => Err(Refusal::PartyFull),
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
