//! Every client and server message. A test pins their bytes: read `docs/protocol.md` before changing one.

use serde::{Deserialize, Serialize};

use crate::fairness::{Pledge, RunId, SeedReveal};
use crate::modes::arena::{ArenaGameCard, ArenaLobbyListing, ArenaOrder};
use crate::modes::candy::CandySnapshot;
use crate::modes::tower::battle::{BattleAction, BattleCard, BattleState};
use crate::modes::tower::{Leaderboard, TowerCard, TowerOrder};
use crate::net::pooled_vec::PooledVec;
use crate::notice::NoticeKind;
use crate::progression::character::{CharacterCard, CharacterId, CharacterList};
use crate::progression::codex::CodexChapter;
use crate::progression::item::ItemId;
use crate::registry::{Channel, GameEvent, SocialState};
use crate::snapshot::format::Snapshot;
use crate::town::chat::ChatLine;
use crate::town::cosmetics::{CosmeticCard, CosmeticKind};
use crate::town::journal::Journal;
use crate::town::market::BountyId;
use crate::town::party::PartyOrder;
use crate::town::payments::Checkout;
use crate::town::portal::RunChoice;
use crate::town::profile::Profile;
use crate::town::report::RunReport;
use crate::town::services::KeyLink;
use crate::world::controls::Controls;
use crate::world::team::PingKind;

/// The maximum length of a character's name, in Unicode characters.
pub const MAX_NAME_CHARS: usize = 12;

/// A random idempotency key, which makes a repeated [`Request`] take effect once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// An account's password, used to log in from another device. Its `Debug` output omits the text, to keep it out of
/// logs.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(pub String);

impl Password {
    /// The allowed length, in characters.
    pub const LENGTH: std::ops::RangeInclusive<usize> = 6..=32;
}

impl std::fmt::Debug for Password {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Password")
    }
}

/// A player's input for one tick.
///
/// A client may leave out a single input whose buttons repeat those of the one before. The server fills in such a gap
/// in the sequence numbers, and catches up within the same tick, so the input after the gap is not delayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The sequence number, which wraps. Snapshots acknowledge the last one applied.
    pub sequence: u8,
    /// The buttons held.
    pub controls: Controls,
    /// The low byte of the world tick that was on the player's screen. Lag compensation resolves hits and dodges at
    /// this tick.
    pub client_tick: u8,
    /// The number of snapshots received on this connection, which wraps. The server stops sending snapshots while too
    /// many are unacknowledged.
    pub snapshots_received: u8,
}

/// A request to change the server's stored state.
///
/// `CreateCharacter`, `LogIn`, `Rename`, `Delete` and `Undelete` are allowed only at character selection. All others
/// except `Tower` are allowed only in town, though `Wear`, `WearAll` and `Sell` are also allowed while a report is
/// shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Creates a character.
    CreateCharacter {
        /// The name, of at most [`MAX_NAME_CHARS`] characters.
        name: String,
        /// The id of one of [`CharacterList::classes`].
        class: String,
        /// An index into the class's `looks`.
        look: u8,
    },
    /// Equips an item from the stash.
    Wear(ItemId),
    /// Moves a worn item to the stash.
    TakeOff(ItemId),
    /// Locks an item against being sold or discarded, or unlocks it.
    Lock {
        /// The item to lock or unlock.
        item: ItemId,
        /// `true` to lock the item, `false` to unlock it.
        locked: bool,
    },
    /// Destroys an item in the stash.
    Discard(ItemId),
    /// Pays a portal's (dungeon tier's) entry fee and joins its matchmaking queue.
    JoinQueue(RunChoice),
    /// Leaves the queue. The fee is refunded.
    LeaveQueue,
    /// Moves an item from the stash to a party member's stash.
    Give {
        /// The item to give.
        item: ItemId,
        /// The recipient's name.
        to: String,
    },
    /// Sets the account's password. Changing an existing password logs out every other device.
    SetPassword(Password),
    /// Logs this device in to an account. The device keeps its other accounts.
    LogIn {
        /// The name of any of the account's characters.
        name: String,
        /// The account's password.
        password: Password,
    },
    /// Sells these stash items to the Town Compactor, the shop that buys gear. Either all are sold or none.
    Sell(Vec<ItemId>),
    /// Buys one [`crate::Ware`] by id. Its price in Crux is taken from the purse first, and then from the bank.
    Buy(String),
    /// Moves this much Crux from the purse to the bank, which deducts a fee.
    Deposit(u32),
    /// Moves this much Crux from the bank to the purse.
    Withdraw(u32),
    /// Buys an augment (a stat bonus with a random value) for one of an item's augment slots. If the slot is filled,
    /// the new augment waits in [`crate::Market::forge_choice`].
    Forge {
        /// A worn or stashed item.
        item: ItemId,
        /// An index into [`crate::ItemCard::augments`].
        slot: u8,
        /// The id of one of [`crate::Market::recipes`].
        recipe: String,
    },
    /// Claims the reward of a completed bounty.
    ClaimBounty(BountyId),
    /// Chooses a [`crate::PerkCard`] by id, replacing any other perk of its level.
    LearnPerk(String),
    /// A Tower request. Allowed in town, and in the Tower between fights.
    Tower(TowerOrder),
    /// Buys back one of [`crate::Market::sold`], at the price that it was sold for.
    BuyBack(ItemId),
    /// Renames one of the device's characters.
    Rename(CharacterId, String),
    /// Deletes one of the device's characters. It stays in [`CharacterList::deleted`] for a week.
    Delete(CharacterId),
    /// Restores a deleted character, with everything that it owned.
    Undelete(CharacterId),
    /// Chooses a [`crate::AbilityCard`] by id.
    ChooseAbility(String),
    /// Equips several items from the stash, in order. Either all are equipped or none.
    WearAll(Vec<ItemId>),
    /// Saves the worn gear as the one of [`crate::Profile::gear_sets`] with this index.
    SaveGearSet(u8),
    /// Settles [`crate::Market::forge_choice`]: `true` takes the new augment, and `false` keeps the old one.
    ChooseAugment(bool),
    /// Accepts an offered quest, by its id.
    AcceptQuest(String),
    /// Hands in a quest whose goal has been met, and takes its rewards.
    FinishQuest(String),
    /// Makes the HUD follow a quest.
    TrackQuest(String),
    /// Takes all of [`crate::CampaignCard::unclaimed`].
    CollectRewards,
    /// Buys a town upgrade, by its id.
    Build(String),
    /// Starts the daily run, alone.
    StartDailyRun,
    /// Wears a [`CosmeticCard`] by id, in place of any other of its kind. A locked one is refused.
    WearCosmetic(String),
    /// Takes off the cosmetic of this kind.
    TakeOffCosmetic(CosmeticKind),
    /// Opens an invoice for credits. It is refused while the account has a different one open.
    OpenInvoice {
        /// The id of one of [`Checkout::packages`].
        package: String,
        /// The chain of one of that package's prices.
        chain: String,
    },
    /// Closes the account's open invoice, if nothing has been paid to it.
    CancelInvoice,
    /// Links the account to the key of a [`KeyLink::Answered`].
    LinkKey(String),
    /// Removes the account's linked key, or rejects the one that has answered its challenge.
    UnlinkKey,
}

/// A player's action in a match, other than the buttons of an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Equips an item from the bag.
    Wear(ItemId),
    /// Drops a worn or carried item on the ground.
    Drop(ItemId),
    /// Gives up. In a dungeon run this counts as a death, in a Tower battle it kills the player's animals, and in the
    /// arena it forfeits the match.
    GiveUp,
    /// Lists the loot in reach in [`crate::Replica::nearby_loot`], until the hero next moves.
    Search,
    /// Takes an item in reach, from the ground or a corpse.
    Take(ItemId),
    /// Pings the hero's position for the team.
    Ping(PingKind),
    /// After a death: spectates the next teammate or, in the arena, the next hero of any team.
    SpectateNext,
    /// After a death: stops spectating, and goes to the result.
    StopSpectating,
    /// Sells a worn or carried item to the Dungeon Compactor, a machine in some dungeons that buys gear. It must be in
    /// reach.
    Sell(ItemId),
    /// Performs a battle action. One that arrives slightly before its cooldown ends is buffered.
    Act(BattleAction),
    /// Takes an item in reach and equips it. What it replaces goes in the bag or, if that is full, on the ground.
    TakeAndWear(ItemId),
    /// Chooses the boon of this [`crate::BoonCard::number`] from [`crate::RunBuild::offer`].
    ChooseBoon(u16),
    /// Uses one consumable of this [`crate::ConsumableCard::number`].
    Consume(u16),
}

/// A message from a client. A message that is not allowed in the connection's current phase is ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// A keep-alive, sent after a second in which the client has sent nothing else.
    Heartbeat,
    /// One tick of input, in town, a run or Candy Cannon.
    Input(Input),
    /// A request to change stored state. Answered by [`ServerMessage::Answer`].
    Request(RequestId, Request),
    /// At character selection: selects a character. The player goes to wherever that character is: the town, a match,
    /// the Tower, or a result that they have not yet dismissed.
    Play {
        /// One of [`CharacterList::characters`].
        character: CharacterId,
        /// Whether this is an automatic reconnect, which never takes the character over from another device.
        resuming: bool,
    },
    /// In town: returns to character selection.
    Leave,
    /// A command, in any match.
    Command(Command),
    /// In any match: pauses (`true`) or resumes the game, if the server allows it (the offline server does).
    Pause(bool),
    /// After a [`ServerMessage::Report`]: closes the result, and goes to the town.
    DismissReport,
    /// In town or in the Tower: asks for a [`ServerMessage::PlayerList`].
    GetPlayerList,
    /// In town: a party action. A refusal comes as a [`ServerMessage::Notice`].
    Party(PartyOrder),
    /// Sends a chat message, anywhere but character selection. A refusal comes as a [`ServerMessage::Notice`].
    Chat(Channel, String),
    /// In town: asks for a new [`ServerMessage::Profile`], with any new bounties.
    GetProfile,
    /// In town: asks for the [`ServerMessage::Codex`].
    GetCodex,
    /// In town or in the Tower: asks for the [`ServerMessage::Leaderboard`].
    GetLeaderboard,
    /// In town: an arena lobby action. A refusal comes as a [`ServerMessage::Notice`].
    Arena(ArenaOrder),
    /// Answers a [`ServerMessage::Pledge`] with a fresh random contribution to the seed.
    ContributeSeed(RunId, [u8; 32]),
    /// Anywhere but character selection: asks for a match's [`ServerMessage::Reveal`], which is sent if the match has
    /// ended.
    GetSeedReveal(RunId),
    /// The player is closing the connection on purpose, so their party and squad need not wait for them.
    Quit,
    /// In town: asks for the [`ServerMessage::Journal`].
    GetJournal,
    /// In town: the player has been shown the [`crate::KeeperLine`] with this id. A new profile follows.
    MarkLineHeard(String),
    /// In town: asks for the [`ServerMessage::Cosmetics`].
    GetCosmetics,
    /// In town: asks for the [`ServerMessage::Checkout`], if the server sells credits.
    GetCheckout,
    /// In town: asks for the [`ServerMessage::KeyLink`], if the server has the World channel.
    GetKeyLink,
}

/// A message from a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerMessage {
    /// A keep-alive, sent once per second unless views of the world are being sent.
    Heartbeat,
    /// A delta update of the world.
    Snapshot(Snapshot),
    /// A request's result: committed, or refused for this reason. Any state that it changed is sent first.
    Answer(RequestId, Result<(), String>),
    /// The device's characters. The connection is now at character selection.
    CharacterList(CharacterList),
    /// Everything that the character now owns.
    Profile(Box<Profile>),
    /// The committed result of a run that has ended.
    Report(RunReport),
    /// The connection is about to close.
    Goodbye {
        /// The reason, to show to the player.
        reason: String,
        /// Whether the client should reconnect automatically.
        reconnect: bool,
    },
    /// The player's party, invitations, queue and arena lobby, and the server's services. Sent when a character is
    /// selected, and after each change.
    Social(Box<SocialState>),
    /// The other connected players who are not in a match or the Tower. A long list is truncated.
    PlayerList(Vec<CharacterCard>),
    /// A chat message on a channel that this player receives.
    Chat(ChatLine),
    /// A notification for the player, such as the reason why a party action was refused.
    Notice {
        /// The text to show.
        text: String,
        /// The notification's category, which selects its sound and colour.
        kind: NoticeKind,
    },
    /// The character's codex: an encyclopedia whose entries are discovered through play.
    Codex(Vec<CodexChapter>),
    /// The character's Tower state, sent after each `Profile` in town and in the Tower. If [`TowerCard::landing`] is
    /// set, the player is in the Tower, between fights.
    Tower(Box<TowerCard>),
    /// An update of a Tower battle.
    Battle {
        /// The battle's fixed data, sent with its first state on each connection.
        card: Option<Box<BattleCard>>,
        /// The battle's complete state at the current tick.
        state: BattleState,
        /// The events since the previous update.
        events: PooledVec<GameEvent>,
    },
    /// The Tower's leaderboard.
    Leaderboard(Leaderboard),
    /// The arena's menu, in answer to `ArenaOrder::Browse`.
    ArenaLobbies {
        /// The games that a lobby can play, in menu order.
        games: Vec<ArenaGameCard>,
        /// The lobbies that are open.
        lobbies: Vec<ArenaLobbyListing>,
    },
    /// An update of a Candy Cannon match.
    Candy {
        /// The match's state, without the parts that have not changed since the previous update.
        snapshot: CandySnapshot,
        /// The last [`Input::sequence`] that the server applied.
        acked_input: Option<u8>,
        /// The events since the previous update.
        events: PooledVec<GameEvent>,
    },
    /// The server's commitment to its secret for the seed of a match that is about to begin.
    Pledge(Pledge),
    /// The inputs to a finished match's seed, with which a client can verify the match's `Pledge`.
    Reveal {
        /// The match's id.
        run: RunId,
        /// The server's secret and the players' contributions. It has no contributions if the match was aborted before
        /// they were collected.
        reveal: SeedReveal,
        /// Whether the match was aborted.
        is_aborted: bool,
    },
    /// Answers a [`ClientMessage::GetSeedReveal`] for a match that the server has no record of, such as after its
    /// database was restored from a backup.
    UnknownRun(RunId),
    /// The named player has invited this one to a Tower squad. Sent only to a player who is not in town: in town,
    /// [`TowerCard::invitations`] lists the invitation instead.
    SquadInvitation(String),
    /// The character's scenes, trophies and level gifts, and the server's records.
    Journal(Box<Journal>),
    /// The server's catalogue of cosmetics.
    Cosmetics(Vec<CosmeticCard>),
    /// The credits for sale, and the account's invoice.
    Checkout(Box<Checkout>),
    /// The account's linked Nostr key, or how to link one.
    KeyLink(KeyLink),
}
