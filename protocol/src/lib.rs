//! The network protocol that Blackthorn's client and server share. This crate does no I/O and reads no clock.
//!
//! A client feeds its socket's bytes to a [`ClientLink`] and gets [`ServerMessage`]s back. It applies each [`Snapshot`]
//! to a [`Replica`], and predicts its own hero's movement with a [`Predictor`]. A server uses a [`ServerLink`], and
//! delta-encodes each [`View`] into a snapshot with an [`Encoder`].

#![warn(missing_docs)]

mod arena;
mod battle;
mod bits;
mod candy;
mod card;
mod chart;
mod codec;
mod company;
mod delta;
mod discovery;
mod encoder;
mod fairness;
mod geometry;
mod grid;
mod key;
mod link;
mod list;
mod market;
mod message;
mod movement;
mod pose;
mod prediction;
mod profile;
mod rebuff;
mod replica;
mod team;
mod terrain;
mod thing;
mod tower;
mod view;

pub use arena::{
    ArenaLobby, ArenaLobbyListing, ArenaOrder, ContestCard, ContestStatus, LobbySetting, Podium, WinCondition,
};
pub use battle::{
    Act, BATTLE_TICK_MS, BattleCard, BattleEnemyState, BattleEvent, BattlePlayerState, BattleStage, BattleState,
    Combatant, Cooldown, Impact, IncomingAttack, MechanicCard, SafeWindow, Target, Tell,
};
pub use candy::{
    CandyCard, CandyEvent, CandyPlayerState, CandyPrivateState, CandySnapshot, CandyState, CandyView, Shot,
};
pub use card::{
    CharacterCard, CharacterId, CharacterList, ClassCard, Currency, FillMode, ItemCard, ItemId, PerkCard, PortalCard,
    Price, Rarity, RunChoice, RunChoiceCard, SellValue, Slot, StatLine,
};
pub use chart::{Visibility, VisibilityMap};
pub use codec::Malformed;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use codec::decode;
pub use company::{Channel, ChatLine, MAX_CHAT_CHARS, PartyOrder, QueueCard, SocialState};
pub use delta::Snapshot;
pub use discovery::Beacon;
pub use encoder::Encoder;
pub use fairness::{Pledge, RunId, SeedReveal};
pub use geometry::{Angle, PIXEL, Point, Shape, TILE, Tile};
pub use grid::{CandyTuning, Cell, CellSet, Direction, Runner};
pub use key::{PublicKey, SecretKey};
pub use link::{ClientLink, DEFAULT_PORT, Link, LinkError, LinkEvent, ServerLink, Versions};
pub use list::PooledVec;
pub use market::{BountyCard, BountyId, CodexChapter, CodexPage, Goods, Market, RecipeCard, Ware};
pub use message::{ClientMessage, Command, Input, MAX_NAME_CHARS, Password, Request, RequestId, ServerMessage};
pub use movement::{Controls, Move, MoveConfig, MoveState, MoveTuning, auto_aim, move_and_slide};
pub use pose::Pose;
pub use prediction::Predictor;
pub use profile::{Profile, RunOutcome, RunReport};
pub use rebuff::RejectReason;
pub use replica::Replica;
pub use team::{Ping, PingKind, Teammate, TeammateState, TeammateStatus};
pub use terrain::{Glow, Terrain, TileKind};
pub use thing::{Archetype, ArchetypeId, EnemyRank, Interaction, Role, StatusFlags, Thing, ThingId};
pub use tower::{
    AnimalCard, AnimalId, BattleSummary, CounterPotion, CrateCard, Landing, LandingKind, Leaderboard, LeaderboardRow,
    Prize, Scenery, SquadMemberCard, SupplyCard, SupplyKind, TEAM_SIZE, TOP_FLOOR, TowerCard, TowerOrder, TowerRecord,
    TowerRunCard,
};
pub use view::{ActionCard, GameEvent, Loadout, LootEntry, RunStatus, SIGHT_RANGE, Status, View, Zone};
