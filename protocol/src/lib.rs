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

pub use arena::{ArenaOrder, ContestCard, ContestStatus, Dial, Podium, TentCard, TentListing, Victory};
pub use battle::{
    Act, BATTLE_TICK_MS, BattleCard, BattleStage, BattleState, Blow, Combatant, Cooldown, Fighters, FoeState,
    Happening, Impact, Riddle, Target, Tell, Window,
};
pub use candy::{CandyCard, CandySnapshot, CandyState, CandyView, Contestant, Hand, Mishap, Shot};
pub use card::{
    CharacterCard, CharacterId, ClassCard, Currency, Entry, EntryCard, Escort, ItemCard, ItemId, Lobby, PerkCard,
    PortalCard, Price, Rarity, Slot, StatLine, Worth,
};
pub use chart::{Chart, Sight};
pub use codec::Malformed;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use codec::decode;
pub use company::{CHAT_LENGTH, Channel, ChatLine, Company, PartyOrder, QueueCard};
pub use delta::Snapshot;
pub use discovery::Beacon;
pub use encoder::Encoder;
pub use fairness::{Draw, Pledge, RunId};
pub use geometry::{Angle, PIXEL, Point, Shape, TILE, Tile};
pub use grid::{Cell, Cells, Pace, Runner, Way};
pub use key::{PublicKey, SecretKey};
pub use link::{ClientLink, DEFAULT_PORT, Link, LinkError, LinkEvent, ServerLink, Versions};
pub use list::List;
pub use market::{BountyCard, BountyId, CodexChapter, CodexPage, Goods, Market, RecipeCard, Ware};
pub use message::{ClientMessage, Command, Input, NAME_LENGTH, Password, Request, RequestId, ServerMessage};
pub use movement::{Body, Controls, Move, MoveTuning, Tuning, aim, slide};
pub use pose::Pose;
pub use prediction::Predictor;
pub use profile::{Fate, Profile, Report};
pub use rebuff::Rebuff;
pub use replica::Replica;
pub use team::{Mate, MateStatus, Ping, Signal, Standing};
pub use terrain::{Glow, Terrain, TileKind};
pub use thing::{Figure, FigureId, Marks, Rank, Role, Thing, ThingId, Use};
pub use tower::{
    Aftermath, AnimalCard, AnimalId, ClimbCard, Climber, Counter, CrateCard, Landing, Leaderboard, Placing, Prize,
    Prospect, Scenery, SupplyCard, SupplyKind, TEAM_SIZE, TOP_FLOOR, TowerCard, TowerOrder, TowerRecord,
};
pub use view::{ActionCard, Cue, Find, Loadout, RunStatus, SIGHT_RANGE, Status, View, Zone};
