//! Every message. Their bytes are pinned by a test: see `docs/protocol.md` before changing one.

use serde::{Deserialize, Serialize};

use crate::arena::{ArenaOrder, TentListing};
use crate::battle::{Act, BattleCard, BattleState};
use crate::candy::CandySnapshot;
use crate::card::{CharacterCard, CharacterId, Entry, ItemId, Lobby};
use crate::company::{Channel, ChatLine, Company, PartyOrder};
use crate::delta::Snapshot;
use crate::fairness::{Draw, Pledge, RunId};
use crate::list::List;
use crate::market::{BountyId, CodexChapter};
use crate::movement::Controls;
use crate::profile::{Profile, Report};
use crate::team::Signal;
use crate::tower::{Leaderboard, TowerCard, TowerOrder};
use crate::view::Cue;

/// The most letters in a character's name.
pub const NAME_LENGTH: usize = 12;

/// A random number that makes a repeated [`Request`] take effect once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// What brings an account to another device. It is left out of logs.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(pub String);

impl Password {
    /// How many letters one may have.
    pub const LENGTH: std::ops::RangeInclusive<usize> = 6..=32;
}

impl std::fmt::Debug for Password {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Password")
    }
}

/// One tick of a player's buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Counts up and wraps; snapshots name the last one played.
    pub number: u16,
    /// The buttons.
    pub controls: Controls,
    /// The tick that was on the screen. Hits and dodges are judged there.
    pub seen: u32,
    /// How many snapshots have arrived on this connection, wrapping. The server sends few ahead of it.
    pub received: u8,
}

/// A change to what the server stores.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Makes a character. Legal in the lobby, like `LogIn`, `Rename`, `Delete` and `Undelete`; all others but the Tower's
    /// are legal in town alone.
    Create {
        /// Up to [`NAME_LENGTH`] letters.
        name: String,
        /// From [`Lobby::classes`].
        class: String,
        /// A place among the class's looks.
        look: u8,
    },
    /// Puts on an item from the stash.
    Wear(ItemId),
    /// Moves a worn item to the stash.
    TakeOff(ItemId),
    /// Guards an item against being sold or discarded, or stops doing so.
    Lock(ItemId, bool),
    /// Destroys an item in the stash.
    Discard(ItemId),
    /// Pays for a portal and joins its queue.
    Enter(Entry),
    /// Leaves the queue, and is refunded.
    StopWaiting,
    /// Moves an item from the stash to that of someone in the party.
    Give {
        /// Which.
        item: ItemId,
        /// Their name.
        to: String,
    },
    /// Sets the account's password. Changing one logs out every other device.
    SetPassword(Password),
    /// Joins this device to an account, beside any that it has.
    LogIn {
        /// Any of its characters.
        name: String,
        /// Its password.
        password: Password,
    },
    /// Sells these items from the stash to the Town Compactor: all of them, or none.
    Sell(Vec<ItemId>),
    /// Buys one [`crate::Ware`]. Crux is taken from the purse first, and then from the bank.
    Buy(String),
    /// Moves this much Crux from the purse to the bank, which keeps its fee.
    Deposit(u32),
    /// Moves this much Crux from the bank to the purse.
    Withdraw(u32),
    /// Rolls an augment into a slot of an item, in place of any that is there.
    Forge {
        /// Worn or stashed.
        item: ItemId,
        /// A place in [`crate::ItemCard::augments`].
        slot: u8,
        /// From [`crate::Market::recipes`].
        recipe: String,
    },
    /// Takes the pay for a finished bounty.
    Claim(BountyId),
    /// Takes a [`crate::PerkCard`], in place of any other of its level.
    Learn(String),
    /// In town, or in the Tower between fights.
    Tower(TowerOrder),
    /// Undoes the sale of one of [`crate::Market::sold`].
    BuyBack(ItemId),
    /// Gives one of the device's characters another name.
    Rename(CharacterId, String),
    /// Deletes one of the device's characters. For a week it is among [`Lobby::deleted`].
    Delete(CharacterId),
    /// Brings one of those back, with all that it had.
    Undelete(CharacterId),
}

/// Something done from a menu during a run, or in a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Puts on an item from the bag.
    Wear(ItemId),
    /// Leaves a worn or carried item on the ground.
    Drop(ItemId),
    /// Dies.
    GiveUp,
    /// Lists what can be taken from here in [`crate::Replica::pile`], until the hero next moves.
    Search,
    /// Takes an item that lies in reach, on the ground or on a corpse.
    Take(ItemId),
    /// Marks this spot for the team.
    Ping(Signal),
    /// After a death: watches the next teammate.
    Watch,
    /// After a death: stops watching, and goes on to the result.
    Depart,
    /// Sells a worn or carried item to the Dungeon Compactor, if that is in reach.
    Sell(ItemId),
    /// In a battle. One that comes a moment early waits for its cooldown.
    Act(Act),
}

/// From a client. A message that is not legal in the connection's phase does nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// Sent each second, always.
    Heartbeat,
    /// In town, a run or Candy Cannon.
    Input(Input),
    /// Answered by [`ServerMessage::Answer`].
    Request(RequestId, Request),
    /// In the lobby: takes a character to the town, its run, or a result that it has not seen.
    Play {
        /// One of the account's.
        character: CharacterId,
        /// Set by an automatic reconnect, which never takes over from another device.
        resuming: bool,
    },
    /// In town: back to the lobby.
    Leave,
    /// In a run or a battle.
    Command(Command),
    /// In a run or a battle on a server that allows it, as the offline one does: stops or restarts time.
    Pause(bool),
    /// After a [`ServerMessage::Report`]: on to the town.
    Dismiss,
    /// In town: answered by [`ServerMessage::Townsfolk`].
    Look,
    /// In town. A refusal comes as a [`ServerMessage::Notice`].
    Party(PartyOrder),
    /// Anywhere but the lobby. A refusal comes as a [`ServerMessage::Notice`].
    Say(Channel, String),
    /// In town: answered by [`ServerMessage::Profile`], with any new bounties.
    Refresh,
    /// In town: answered by [`ServerMessage::Codex`].
    Read,
    /// In town or in the Tower: answered by [`ServerMessage::Leaderboard`].
    Compare,
    /// In town. A refusal comes as a [`ServerMessage::Notice`].
    Arena(ArenaOrder),
    /// Answers a [`ServerMessage::Pledge`] with a fresh random value.
    Contribute(RunId, [u8; 32]),
    /// Anywhere but the lobby: answered by [`ServerMessage::Reveal`], if that match has ended.
    Audit(RunId),
    /// The player is closing the connection on purpose, so their party and squad need not wait for them.
    Quit,
}

/// From a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerMessage {
    /// Sent each second, always.
    Heartbeat,
    /// The world has moved on.
    Snapshot(Snapshot),
    /// A request has been committed, or refused for this reason. What it changed was sent first.
    Answer(RequestId, Result<(), String>),
    /// The connection is in the lobby.
    Lobby(Lobby),
    /// What the character now owns.
    Profile(Box<Profile>),
    /// The run is over, and this has been committed.
    Report(Report),
    /// The connection is about to close.
    Goodbye {
        /// For the player.
        reason: String,
        /// Whether to reconnect without asking.
        come_back: bool,
    },
    /// Sent when a character is played, and whenever its party, invitations or queue change.
    Company(Box<Company>),
    /// Some of the others who are in town.
    Townsfolk(Vec<CharacterCard>),
    /// Someone has spoken.
    Chat(ChatLine),
    /// A line to show.
    Notice {
        /// The line.
        text: String,
        /// The sound that goes with it.
        sound: String,
    },
    /// What the character has met.
    Codex(Vec<CodexChapter>),
    /// Follows each `Profile` in town and in the Tower. With a [`TowerCard::landing`], the player is in the Tower.
    Tower(Box<TowerCard>),
    /// A battle has moved on.
    Battle {
        /// With the first state of a battle on each connection.
        card: Option<Box<BattleCard>>,
        /// How it stands.
        state: BattleState,
        /// What has happened since the last.
        cues: List<Cue>,
    },
    /// The Tower's.
    Leaderboard(Leaderboard),
    /// The arena's lobbies.
    Tents(Vec<TentListing>),
    /// A match of Candy Cannon has moved on.
    Candy {
        /// How it stands.
        snapshot: CandySnapshot,
        /// The last [`Input::number`] that was played.
        answered: Option<u16>,
        /// What has happened since the last.
        cues: List<Cue>,
    },
    /// A match is about to begin.
    Pledge(Pledge),
    /// What a match's seed was drawn from.
    Reveal {
        /// Which match.
        run: RunId,
        /// With no values if it was called off before they were in.
        draw: Draw,
        /// Whether it was called off.
        is_aborted: bool,
    },
    /// Answers an [`ClientMessage::Audit`] of a match that the server has no record of, as after a restore.
    UnknownRun(RunId),
    /// The player of this name has just asked this one into a Tower squad, while this one is in a match or at a result.
    SquadInvitation(String),
}
