//! Arena lobbies. A lobby persists between matches, so that its members can play again at once.

use game::arena::{self, MOST_PLAYERS, Plan};
use game::content::Content;
use protocol::{CharacterCard, CharacterId, TentCard};

pub(super) struct Tent {
    /// The members, in joining order.
    pub members: Vec<CharacterId>,
    pub plan: Plan,
}

/// A lobby member's availability.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Whereabouts {
    Here,
    /// In a match, or reading its result.
    Busy,
    Disconnected,
}

#[derive(Default)]
pub(super) struct Tents(Vec<Tent>);

impl Tent {
    /// Returns the host: the first connected member, so that a disconnected host blocks nobody.
    pub fn host(&self, whereabouts: impl Fn(CharacterId) -> Whereabouts) -> CharacterId {
        let connected = self.members.iter().find(|&&member| whereabouts(member) != Whereabouts::Disconnected);
        *connected.unwrap_or(&self.members[0])
    }

    /// Returns the members who would play if the match started now.
    pub fn players(&self, whereabouts: impl Fn(CharacterId) -> Whereabouts) -> Vec<CharacterId> {
        self.members.iter().copied().filter(|&member| whereabouts(member) == Whereabouts::Here).collect()
    }

    /// Returns the lobby's settings, with the bot count zeroed if the server allows no bots.
    pub fn plan(&self, has_bots: bool) -> Plan {
        let mut plan = self.plan.clone();
        plan.bots *= u8::from(has_bots);
        plan
    }

    /// Builds the lobby's view. `members` has each member's card and whether they are in town, host first.
    pub fn card(&self, members: Vec<(CharacterCard, bool)>, has_bots: bool, content: &Content) -> TentCard {
        let (plan, people) = (self.plan(has_bots), members.iter().filter(|(_, is_here)| *is_here).count() as u8);
        let [_, art, blurb] = plan.poster(content).map(String::from);
        let (dials, bots, barred) =
            (plan.dials(people, has_bots, content), plan.bots_beside(people, content), plan.objection(people, content));
        TentCard { art, blurb, dials, members, bots, barred }
    }
}

impl Tents {
    pub fn all(&self) -> &[Tent] {
        &self.0
    }

    pub fn of(&self, member: CharacterId) -> Option<&Tent> {
        self.0.iter().find(|tent| tent.members.contains(&member))
    }

    pub fn of_mut(&mut self, member: CharacterId) -> Option<&mut Tent> {
        self.0.iter_mut().find(|tent| tent.members.contains(&member))
    }

    pub fn pitch(&mut self, host: CharacterId, content: &Content) {
        if self.of(host).is_none() {
            self.0.push(Tent { members: vec![host], plan: Plan::new(arena::CANDY, content) });
        }
    }

    pub fn join(&mut self, guest: CharacterId, member: CharacterId) -> Result<(), &'static str> {
        if self.of(guest).is_some() {
            return Err("You are in a lobby already.");
        }
        let tent = self.of_mut(member).ok_or("That lobby has closed.")?;
        if tent.members.len() >= MOST_PLAYERS.into() {
            return Err("That lobby is full.");
        }
        tent.members.push(guest);
        Ok(())
    }

    pub fn leave(&mut self, member: CharacterId) {
        self.0.retain_mut(|tent| {
            tent.members.retain(|&other| other != member);
            !tent.members.is_empty()
        });
    }
}
