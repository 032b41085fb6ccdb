//! Social state outside any instance: presence, parties, matchmaking queues, arena lobbies and chat. It is all in
//! memory, and nothing here blocks.

pub(crate) mod fairground;
mod mailbox;
mod parties;
mod queues;
mod speech;
mod tents;
mod time;
mod vigils;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use game::content::{Content, Ruleset};
use protocol::{
    Channel, CharacterCard, CharacterId, ChatLine, Company, Entry, Escort, PartyOrder, QueueCard, ServerMessage,
};

pub(crate) use self::mailbox::{Mail, Mailbox};
use self::parties::{Parties, Party};
use self::queues::{Line, Place, Prospect};
use self::speech::Breath;
pub(crate) use self::speech::check_line;
use self::tents::Tents;
pub(crate) use self::time::BEAT;
use self::time::{BEATS_A_SECOND, Beats, seconds};
use self::vigils::{ABSENCE, Vigils};
use crate::bell::Bell;
use crate::peer::Peer;
use crate::settings::Settings;
use crate::store::tower::Stir;
use crate::store::{ClimbId, RunId};

/// How long a disconnected player keeps their party and their queue ticket.
const GRACE: Beats = seconds(60);
const MOST_TOWNSFOLK: usize = 24;
/// The speaker name on admin announcements. No character can have this name.
const OWNER: &str = "[Server]";

/// A match that is ready to start. Its players have been removed from the queue.
pub(crate) struct Departure {
    pub entry: Entry,
    pub parties: Vec<Vec<CharacterId>>,
    pub bots: bool,
}

/// The group that receives a player's team chat, in place of their party.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Team {
    Dungeon(RunId, u8),
    Tower(ClimbId),
}

/// A player who is connected, or who disconnected less than `RECONNECT_GRACE_TICKS` ago.
struct Person {
    card: CharacterCard,
    peer: Peer,
    /// The connection's mailbox, or the tick at which the player disconnected.
    mailbox: Result<Mailbox, Beats>,
    is_in_town: bool,
    /// Whether the player closed the connection on purpose.
    has_quit: bool,
    team: Option<Team>,
    /// The social state that was last sent to the player.
    company: Option<Company>,
    breath: Breath,
}

#[derive(Clone)]
pub(crate) struct Shared(Arc<Mutex<Commons>>);

impl Shared {
    pub fn new(content: Arc<Content>, settings: Settings) -> Self {
        let (folk, winded, parties, places, vigils, tents) = Default::default();
        Self(Arc::new(Mutex::new(Commons {
            content,
            settings,
            now: 0,
            calls: 0,
            has_room: true,
            folk,
            winded,
            parties,
            places,
            vigils,
            tents,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Commons> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Marks a character as connected. The caller must hold its `CharacterLock` for as long as the guard lives.
    pub fn visit(&self, card: CharacterCard, peer: Peer, bell: Bell) -> Visit {
        let (character, mailbox, mut commons) = (card.id, Mailbox::new(bell), self.lock());
        let (team, breath) = match commons.folk.remove(&character) {
            Some(person) => (person.team, person.breath),
            None => (None, commons.winded.remove(&character).unwrap_or_default()),
        };
        let person = Person {
            card,
            peer,
            mailbox: Ok(mailbox.clone()),
            is_in_town: false,
            has_quit: false,
            team,
            company: None,
            breath,
        };
        commons.folk.insert(character, person);
        commons.publish_to([character]);
        Visit { commons: self.clone(), character, mailbox }
    }
}

/// A guard that keeps a character marked as connected. Dropping it starts the reconnect grace period.
pub(crate) struct Visit {
    commons: Shared,
    pub character: CharacterId,
    pub mailbox: Mailbox,
}

impl Drop for Visit {
    fn drop(&mut self) {
        let commons = &mut *self.commons.lock();
        if let Some(person) = commons.folk.get_mut(&self.character) {
            person.mailbox = Err(commons.now);
            if let Some(Team::Tower(climb)) = person.team {
                commons.vigils.note_a_change(climb, commons.now);
            }
        }
    }
}

pub(crate) struct Commons {
    content: Arc<Content>,
    settings: Settings,
    now: Beats,
    /// A wrapping count of queue joins, which supplies each `Ticket::prompt_id`.
    calls: u32,
    /// Whether the server had capacity for another run at the last check.
    has_room: bool,
    folk: BTreeMap<CharacterId, Person>,
    /// The chat limiters of players who left just after chatting, so that reconnecting does not reset the rate limit.
    winded: BTreeMap<CharacterId, Breath>,
    parties: Parties,
    places: BTreeMap<CharacterId, Place>,
    vigils: Vigils,
    tents: Tents,
}

impl Commons {
    pub fn beat(&mut self) {
        self.now += 1;
        self.parties.expire(self.now);
        self.winded.retain(|_, breath| !breath.is_rested());
        let is_gone = |person: &Person| person.mailbox.as_ref().is_err_and(|since| self.now >= since + GRACE);
        let gone: Vec<_> = self.folk.values().filter(|person| is_gone(person)).map(|person| person.card.id).collect();
        gone.into_iter().for_each(|character| self.forget(character));
    }

    pub fn forget(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.tents.leave(character);
        self.winded.extend(self.folk.remove(&character).map(|person| (character, person.breath)));
    }

    /// Handles a player who leaves on purpose. They get no grace period, though their hero stays in any run.
    pub fn quit(&mut self, character: CharacterId) {
        self.leave_party(character);
        self.tents.leave(character);
        let Some(person) = self.folk.get_mut(&character) else { return };
        person.has_quit = true;
        if let Some(Team::Tower(climb)) = person.team {
            self.vigils.call_roll_at(climb, self.now);
        }
    }

    /// Disconnects and removes a character that has been deleted. `squad_mates` were in its Tower squad.
    pub fn remove_deleted(&mut self, character: CharacterId, mates: &[CharacterId]) {
        self.dismiss(character, "This character has been deleted. It can be brought back for a week.");
        self.forget(character);
        mates.iter().for_each(|&mate| self.refresh(mate));
    }

    pub fn population(&self) -> usize {
        self.folk.values().filter(|person| person.mailbox.is_ok()).count()
    }

    /// Updates a player's card and location, and clears their chat team once they leave a run. Spectators keep theirs.
    pub fn update(&mut self, card: &CharacterCard, is_in_town: bool, is_watching: bool) {
        if let Some(person) = self.folk.get_mut(&card.id) {
            person.team = person.team.filter(|_| card.in_run || is_watching);
            (person.card, person.is_in_town) = (card.clone(), is_in_town);
        }
    }

    /// Makes a character's session resend its profile and any notices.
    pub fn refresh(&self, character: CharacterId) {
        self.mailbox(character).into_iter().for_each(|mailbox| mailbox.post(|mail| mail.is_stale = true));
    }

    /// Makes a character's session move to the phase that the store now records.
    pub fn call(&self, character: CharacterId) {
        self.mailbox(character).into_iter().for_each(|mailbox| mailbox.post(|mail| mail.is_called = true));
    }

    /// Records that a character is in the Tower, and schedules a presence check for its squad.
    pub fn climb(&mut self, character: CharacterId, climb: ClimbId) {
        self.folk.get_mut(&character).into_iter().for_each(|person| person.team = Some(Team::Tower(climb)));
        self.vigils.note_a_change(climb, self.now);
    }

    /// Notifies the players affected by a change in the Tower, and restarts the squad's idle timer.
    pub fn stir(&mut self, stir: &Stir) {
        stir.people.iter().for_each(|&character| self.refresh(character));
        if let Some((host, guest)) = stir.invitation {
            self.refresh(guest);
            // The Tower's card, which lists invitations, is sent only in town and on a landing.
            if let Some(mailbox) = self.mailbox(guest).filter(|_| !self.folk[&guest].is_in_town) {
                mailbox.send(ServerMessage::SquadInvitation(self.name(host).into()));
            }
        }
        stir.climb.into_iter().for_each(|climb| self.vigils.stir(climb, self.now));
    }

    pub fn idle_climbs(&mut self) -> Vec<ClimbId> {
        self.vigils.take_idle(self.now)
    }

    pub fn retry_idle_timer(&mut self, climb: ClimbId) {
        self.vigils.retry_idle(climb, self.now);
    }

    pub fn retry_roll(&mut self, climb: ClimbId) {
        self.vigils.retry_roll(climb, self.now);
    }

    /// Takes the squads whose presence check is due, each with its members who are connected or only briefly
    /// disconnected.
    pub fn rolls_to_call(&mut self) -> Vec<(ClimbId, Vec<CharacterId>)> {
        let due = self.vigils.take_rolls(self.now);
        let is_near = |person: &&Person| {
            !person.has_quit && person.mailbox.as_ref().err().is_none_or(|since| self.now < since + ABSENCE)
        };
        let members = |climb| self.folk.values().filter(move |it| it.team == Some(Team::Tower(climb))).filter(is_near);
        due.into_iter().map(|climb| (climb, members(climb).map(|person| person.card.id).collect())).collect()
    }

    /// Counts one action against a character's chat rate limit, and fails if the limit is reached.
    pub fn spend_breath(&mut self, character: CharacterId) -> Result<(), String> {
        self.folk.get_mut(&character).map_or(Ok(()), |person| person.breath.spend())
    }

    pub fn townsfolk(&self, asker: CharacterId) -> Vec<CharacterCard> {
        let in_town = self.folk.values().filter(|it| it.mailbox.is_ok() && !it.card.in_run && it.card.id != asker);
        in_town.take(MOST_TOWNSFOLK).map(|person| person.card.clone()).collect()
    }

    pub fn say(&mut self, speaker: CharacterId, channel: Channel, text: &str) -> Result<(), String> {
        let text = check_line(text)?.into();
        let Some(person) = self.folk.get_mut(&speaker) else { return Ok(()) };
        person.breath.speak()?;
        let (line, team) = (ChatLine { channel, speaker: person.card.name.clone(), text }, person.team);
        let party =
            self.tents.of(speaker).map_or_else(|| self.parties.of(speaker).members, |tent| tent.members.clone());
        let hears = |person: &&Person| match (channel, team) {
            (Channel::Everyone, _) => true,
            (Channel::Tower, _) => matches!(person.team, Some(Team::Tower(_))) || person.card.id == speaker,
            (Channel::Team, Some(_)) => person.team == team,
            (Channel::Team, None) => party.contains(&person.card.id),
        };
        let mailboxes = self.folk.values().filter(hears).flat_map(|person| &person.mailbox);
        mailboxes.for_each(|mailbox| mailbox.send(ServerMessage::Chat(line.clone())));
        Ok(())
    }

    /// Sends an admin announcement to everyone. Returns the number of recipients.
    pub fn announce(&self, text: &str) -> usize {
        let line = ChatLine { channel: Channel::Everyone, speaker: OWNER.into(), text: text.into() };
        let mailboxes = self.folk.values().flat_map(|person| &person.mailbox);
        mailboxes.for_each(|mailbox| mailbox.send(ServerMessage::Chat(line.clone())));
        self.population()
    }

    /// Disconnects a character. Returns whether it was connected.
    pub fn dismiss(&self, character: CharacterId, reason: &str) -> bool {
        self.mailbox(character).inspect(|mailbox| mailbox.post(|mail| mail.dismissal = Some(reason.into()))).is_some()
    }

    /// Mutes a character. Returns whether it is online or within its grace period.
    pub fn mute(&mut self, character: CharacterId, seconds: u32) -> bool {
        self.folk.get_mut(&character).map(|person| person.breath.mute(seconds)).is_some()
    }

    /// Returns each connected player's card, peer and location ("run", "tower", "queue" or "town").
    pub fn roll(&self) -> impl Iterator<Item = (CharacterCard, Peer, &'static str)> {
        let place = |person: &Person| match person.team {
            Some(Team::Dungeon(..)) => "run",
            Some(Team::Tower(_)) => "tower",
            None if self.is_waiting(person.card.id) => "queue",
            None => "town",
        };
        self.folk.values().filter(|it| it.mailbox.is_ok()).map(move |it| (it.card.clone(), it.peer, place(it)))
    }

    pub fn arrange(&mut self, me: CharacterId, order: &PartyOrder) -> Result<(), String> {
        match order {
            PartyOrder::Invite(name) => {
                let guest = self.named(name)?;
                self.spend_breath(me)?;
                self.parties.invite(me, guest, self.now)?;
                self.tell([me], &format!("{} has been invited.", self.name(guest)), "menu_confirm");
            }
            PartyOrder::Accept(name) => {
                self.parties.accept(me, self.named(name)?)?;
                self.tell(self.parties.of(me).members, &format!("{} has joined the party.", self.name(me)), "queue");
            }
            PartyOrder::Decline(name) => {
                let host = self.named(name)?;
                if self.parties.decline(me, host) {
                    self.tell([host], &format!("{} will not join the party.", self.name(me)), "notice");
                }
            }
            PartyOrder::DeclineCall => {
                self.spend_breath(me)?;
                let waiting = self.parties.of(me).members.into_iter().filter(|&it| it != me && self.is_waiting(it));
                self.tell(waiting, &format!("{} is not coming yet.", self.name(me)), "notice");
            }
            PartyOrder::Leave => self.leave_party(me),
            PartyOrder::Expel(name) => {
                self.require_leader(me)?;
                let member = self.named(name)?;
                self.parties.expel(me, member)?;
                self.tell([member], "You are no longer in the party.", "notice");
            }
            &PartyOrder::Spar(sparring) => {
                self.require_leader(me)?;
                self.parties.spar(me, sparring);
                let news = if sparring {
                    "In PvPvE, your party may now be each other's rivals."
                } else {
                    "Your party is one team again."
                };
                self.tell(self.parties.of(me).members, news, "notice");
            }
        }
        Ok(())
    }

    /// Returns the party's leader: its first connected member, so that a disconnected leader blocks nobody.
    fn leader(&self, party: &Party) -> CharacterId {
        party.members.iter().copied().find(|&member| self.mailbox(member).is_some()).unwrap_or(party.members[0])
    }

    fn require_leader(&self, me: CharacterId) -> Result<(), &'static str> {
        if self.leader(&self.parties.of(me)) == me { Ok(()) } else { Err("Only the party's leader can do that.") }
    }

    /// Finds another member of `me`'s party by name.
    pub fn party_member(&self, me: CharacterId, name: &str) -> Option<CharacterId> {
        self.named(name).ok().filter(|other| *other != me && self.parties.of(me).members.contains(other))
    }

    /// Returns the reason, if any, that `me`'s party prevents queueing for `choice`.
    pub fn objection(&self, me: CharacterId, entry: &Entry) -> Option<&'static str> {
        let (party, ruleset) = (self.parties.of(me), self.content.rulesets.get(&entry.ruleset)?);
        let lacks_rivals = ruleset.rivals && !party.sparring && !self.settings.has_bots(ruleset, entry.escort);
        if party.members.iter().filter_map(|member| self.places.get(member)).any(|place| place.entry != *entry) {
            Some("Your party is waiting for another run. Join them, or leave the party.")
        } else if party.members.len() > ruleset.seats.into() {
            Some("Your party is too large for that run.")
        } else if lacks_rivals && entry.escort != Escort::Anyone {
            Some("This server has no bot rivals, so there would be nobody to fight. Go with other players.")
        } else {
            None
        }
    }

    /// Adds a character to the matchmaking queue. The store must already have accepted `choice`.
    pub fn wait(&mut self, character: CharacterId, entry: Entry) {
        self.calls = self.calls.wrapping_add(1);
        let party = self.parties.of(character);
        let mut mates = party.members.iter().filter_map(|member| self.places.get(member));
        let call = mates.find(|place| place.entry == entry).map_or(self.calls, |place| place.call);
        self.places.insert(character, Place { entry, party, since: self.now, call });
    }

    pub fn is_waiting(&self, character: CharacterId) -> bool {
        self.places.contains_key(&character)
    }

    pub fn stop_waiting(&mut self, character: CharacterId) {
        self.places.remove(&character);
    }

    /// Removes the tickets of players who have left or whose party has changed, and returns them with the reason.
    pub fn strays(&mut self) -> Vec<(CharacterId, &'static str)> {
        let reason = |(&character, place): (&CharacterId, &Place)| match self.folk.get(&character) {
            None => Some((character, "You were away.")),
            Some(_) => (place.party != self.parties.of(character)).then_some((character, "Your party changed.")),
        };
        let strays: Vec<_> = self.places.iter().filter_map(reason).collect();
        strays.iter().for_each(|(character, _)| drop(self.places.remove(character)));
        strays
    }

    pub fn next_departure(&mut self, has_room: bool) -> Option<Departure> {
        self.has_room = has_room;
        let line = self.lines().into_iter().find(|line| self.prospect(line) == Prospect::Now)?;
        line.people().for_each(|character| drop(self.places.remove(&character)));
        let ruleset = self.ruleset(&line.entry);
        let (parties, bots) = (line.bands(ruleset), self.settings.has_bots(ruleset, line.entry.escort));
        Some(Departure { entry: line.entry, parties, bots })
    }

    pub fn send_in(&mut self, character: CharacterId, run: RunId, team: u8) {
        if let Some(person) = self.folk.get_mut(&character) {
            person.team = Some(Team::Dungeon(run, team));
        }
        self.call(character);
    }

    /// Sends an update to every player whose party, invitations, queue or lobby has changed.
    pub fn publish(&mut self) {
        self.publish_to(self.folk.keys().copied().collect::<Vec<_>>());
    }

    /// Sends any update to the given players only, without waiting for the next tick. One player's request must not
    /// cost a scan of every player.
    pub fn publish_to(&mut self, people: impl IntoIterator<Item = CharacterId>) {
        let lines = self.lines();
        let in_line: BTreeMap<_, _> = lines.iter().flat_map(|line| line.people().map(move |it| (it, line))).collect();
        for character in people {
            let company = self.company(character, in_line.get(&character).copied());
            let person = self.folk.get_mut(&character);
            let Some(person) = person.filter(|it| it.company.as_ref() != Some(&company)) else { continue };
            person.mailbox.iter().for_each(|mailbox| mailbox.post(|mail| mail.company = Some(company.clone())));
            person.company = Some(company);
        }
    }

    fn company(&self, me: CharacterId, line: Option<&Line>) -> Company {
        let party = self.parties.of(me);
        let card = |character| self.folk.get(&character).map(|person| person.card.clone());
        let waiter = |character| {
            let waited = (self.now - self.places.get(&character)?.since) / BEATS_A_SECOND;
            Some((card(character)?, waited.min(u16::MAX.into()) as u16))
        };
        let place = self.places.get(&me).or_else(|| party.members.iter().find_map(|member| self.places.get(member)));
        let queue = place.map(|Place { entry, .. }| {
            let is_missing = |member: &&CharacterId| !self.is_waiting(**member) || self.mailbox(**member).is_none();
            let (starts_in, held) = match line.map(|line| self.prospect(line)) {
                Some(Prospect::Now) => (Some(0), None),
                Some(Prospect::In(beats)) => (Some(beats.div_ceil(BEATS_A_SECOND) as u16), None),
                Some(Prospect::Held(reason)) => (None, Some(reason.into())),
                None => {
                    let name =
                        |&it| format!("{}{}", self.name(it), if self.mailbox(it).is_none() { " (away)" } else { "" });
                    let names: Vec<String> = party.members.iter().filter(is_missing).map(name).collect();
                    (None, Some(format!("Waiting for {}.", names.join(", "))))
                }
            };
            let people = line.map_or_else(|| party.members.clone(), |line| line.people().collect());
            QueueCard {
                entry: entry.clone(),
                joined: self.is_waiting(me),
                call: party.members.iter().filter_map(|it| Some(self.places.get(it)?.call)).max().unwrap_or(0),
                waiting: people.into_iter().filter_map(waiter).collect(),
                seats: self.ruleset(entry).seats,
                starts_in,
                held,
            }
        });
        let mut members = if party.members.len() > 1 { party.members.clone() } else { Vec::new() };
        members.sort_by_key(|&member| member != self.leader(&party));
        Company {
            away: members.iter().copied().filter(|&member| self.mailbox(member).is_none()).collect(),
            party: members.into_iter().filter_map(card).collect(),
            sparring: party.sparring,
            invitations: self.parties.hosts(me).filter_map(card).collect(),
            queue,
            tent: fairground::card(self, me),
        }
    }

    fn lines(&self) -> Vec<Line> {
        queues::lines(&self.places, |it| self.mailbox(it).is_some(), |entry| self.ruleset(entry).seats.into())
    }

    fn prospect(&self, line: &Line) -> Prospect {
        let ruleset = self.ruleset(&line.entry);
        line.prospect(self.now, ruleset, self.settings.has_bots(ruleset, line.entry.escort), self.has_room)
    }

    fn ruleset(&self, entry: &Entry) -> &Ruleset {
        &self.content.rulesets[&entry.ruleset]
    }

    fn leave_party(&mut self, member: CharacterId) {
        let others = self.parties.of(member).members.into_iter().filter(|&other| other != member);
        self.tell(others, &format!("{} has left the party.", self.name(member)), "notice");
        self.parties.leave(member);
    }

    fn tell(&self, people: impl IntoIterator<Item = CharacterId>, text: &str, sound: &str) {
        for mailbox in people.into_iter().filter_map(|character| self.mailbox(character)) {
            mailbox.send(ServerMessage::Notice { text: text.into(), sound: sound.into() });
        }
    }

    fn mailbox(&self, character: CharacterId) -> Option<&Mailbox> {
        self.folk.get(&character)?.mailbox.as_ref().ok()
    }

    pub fn name(&self, character: CharacterId) -> &str {
        self.folk.get(&character).map_or("Someone", |person| &person.card.name)
    }

    fn named(&self, name: &str) -> Result<CharacterId, &'static str> {
        let person = self.folk.values().find(|person| person.card.name.eq_ignore_ascii_case(name));
        person.map(|person| person.card.id).ok_or("Nobody of that name is playing.")
    }
}
