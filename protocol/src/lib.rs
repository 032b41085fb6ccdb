//! The network protocol that Blackthorn's client and server share. This crate does no I/O and reads no clock.
//!
//! A game or a bot feeds its socket's bytes to a [`Client`] and gets [`ClientEvent`]s back. The client is built from
//! parts that also work alone: a [`ClientLink`] turns bytes into [`ServerMessage`]s, a [`Replica`] applies each
//! [`Snapshot`], and a [`Predictor`] predicts the hero's movement. A server uses a [`ServerLink`], and delta-encodes
//! each [`View`] into a snapshot with an [`Encoder`].

#![warn(missing_docs)]

mod client;
mod fairness;
mod gauge;
mod message;
mod modes;
mod net;
mod notice;
mod progression;
mod registry;
mod snapshot;
mod tick_span;
mod town;
mod update;
mod world;

pub use client::{Client, ClientError, ClientEvent};
pub use fairness::{Pledge, RunId, SeedReveal};
pub use gauge::Gauge;
pub use message::{ClientMessage, Command, Input, MAX_NAME_CHARS, Password, Request, RequestId, ServerMessage};
pub use modes::arena::{ArenaGameCard, ArenaLobby, ArenaLobbyListing, ArenaOrder, LobbyMember, LobbySetting};
pub use modes::candy::grid::{CandyTuning, Cell, CellSet, Direction, Runner};
pub use modes::candy::{
    CandyCard, CandyEvent, CandyPlayerCard, CandyPlayerState, CandyPrivateState, CandySnapshot, CandyState, CandyView,
    Shot, Sweet,
};
pub use modes::tower::battle::{
    ActiveMechanic, BATTLE_TICK_MS, BattleAction, BattleCard, BattleEnemyState, BattleEvent, BattlePlayerCard,
    BattlePlayerState, BattleStage, BattleState, Combatant, Cooldown, CooldownState, HitKind, IncomingAttack,
    IncomingAttackKind, MAX_BATTLE_ENEMIES, MechanicCard, SafeWindow, Target, Tell,
};
pub use modes::tower::status::{EnemyStatus, TeamStatus, TraitCard, TraitKind};
pub use modes::tower::{
    BattleSummary, ClimbCard, CounterPotion, CrateCard, ExchangeRate, Landing, LandingKind, Leaderboard,
    LeaderboardRecord, LeaderboardRow, NextEnemy, OwnedSupply, Scenery, SquadAnimalCard, SquadInvitation,
    SquadMemberCard, SupplyCard, SupplyKind, TEAM_SIZE, TOP_FLOOR, TowerCard, TowerOrder, TowerRecord,
};
pub use net::codec::Malformed;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use net::codec::decode;
pub use net::discovery::Beacon;
pub use net::key::{PublicKey, SecretKey};
pub use net::link::error::LinkError;
pub use net::link::version::Versions;
pub use net::link::{ClientLink, DEFAULT_PORT, Link, LinkEvent, ServerLink};
pub use net::pooled_vec::PooledVec;
pub use net::reject::RejectReason;
pub use notice::NoticeKind;
pub use progression::animal::{AnimalCard, AnimalId, MoveCard, MoveRole, Prize};
pub use progression::character::{
    AbilityCard, CharacterCard, CharacterId, CharacterList, ClassCard, DeletedCharacterCard, PerkCard,
};
pub use progression::codex::{CodexChapter, CodexPage};
pub use progression::currency::{Currency, CurrencyAmount};
pub use progression::item::{ItemCard, ItemId, Rarity, SellValue, Slot, StatLine};
pub use registry::{Channel, GameEvent, SocialState};
pub use snapshot::encoder::Encoder;
pub use snapshot::encoder::things::MAX_POSITION_ERROR;
pub use snapshot::format::Snapshot;
pub use snapshot::prediction::Predictor;
pub use snapshot::replica::Replica;
pub use tick_span::TickSpan;
pub use town::campaign::{
    CampaignCard, DailyCard, KeeperLine, QuestCard, QuestStage, RewardCard, Scene, ScenePage, SceneryProp, TownScenery,
    UpgradeCard, VowCard,
};
pub use town::chat::{ChatLine, MAX_CHAT_CHARS};
pub use town::cosmetics::{CosmeticCard, CosmeticKind};
pub use town::journal::{DailyScore, Journal, MilestoneCard, VowRecord};
pub use town::market::{BountyCard, BountyId, ForgeChoice, Goods, Market, RecipeCard, Ware};
pub use town::party::{PartyOrder, QueueCard, QueuedPlayer};
pub use town::payments::{Checkout, CoinAmount, InvoiceCard, InvoiceState, PackageCard, PaymentRequest, QrCode};
pub use town::portal::{Danger, FillMode, PlaceCard, PortalCard, RunChoice, RunChoiceCard};
pub use town::profile::{GEAR_SETS, Profile};
pub use town::report::{
    Companion, CompanionFate, ExperienceBar, Podium, PodiumRow, RunOutcome, RunReport, TaskProgress,
};
pub use town::services::{ChainCard, KeyLink, ServicesCard};
pub use update::{FileReply, FileRequest, Manifest, ManifestError, ManifestFile};
pub use world::build::{BoonCard, BoonFamilyCard, ConsumableCard, ConsumableUse, RunBuild};
pub use world::collapse::{CaveIn, CollapseSchedule, ExitLock, KnownExit};
pub use world::controls::Controls;
pub use world::entity::{
    Archetype, ArchetypeId, EnemyRank, Interaction, OfferTerms, Role, StatusFlags, Thing, ThingId, UsePrompt,
};
pub use world::geometry::{Angle, PIXEL, Point, Shape, TILE, Tile};
pub use world::movement::{
    ActiveMove, Blocker, HOOK_SPEED, Move, MoveConfig, MoveState, MoveTuning, auto_aim, can_stand_at, move_and_slide,
};
pub use world::objective::{ContestCard, ContestStatus, WinCondition};
pub use world::pathfinding::DijkstraMap;
pub use world::pose::Pose;
pub use world::team::{Ping, PingKind, Teammate, TeammateState, TeammateStatus};
pub use world::terrain::{Glow, Terrain, TileKind};
pub use world::tracker::{Tracker, TrackerStep};
pub use world::view::{ActionCard, Loadout, LootEntry, NameTag, RunStatus, SIGHT_RANGE, Status, View, Zone};
pub use world::visibility::{Visibility, VisibilityMap};
