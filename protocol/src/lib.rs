//! What both ends of a Blackthorn connection share. Nothing here does I/O or reads a clock.
//!
//! A client feeds the bytes of its socket to a [`ClientLink`] and gets [`ServerMessage`]s back. It applies each
//! [`Snapshot`] to a [`Replica`], and moves its own hero ahead of the server with a [`Predictor`].
//! A server does the same through a [`ServerLink`], and turns each [`View`] into a snapshot with an [`Encoder`].

#![warn(missing_docs)]

mod bits;
mod card;
mod chart;
mod codec;
mod delta;
mod encoder;
mod geometry;
mod key;
mod link;
mod message;
mod movement;
mod pose;
mod prediction;
mod replica;
mod terrain;
mod view;

pub use card::{
    CharacterCard, CharacterId, ClassCard, Currency, Fate, ItemCard, ItemId, Lobby, PortalCard, Price, Profile, Rarity,
    Report, Slot, StatLine,
};
pub use chart::{Chart, Sight};
pub use codec::Malformed;
pub use delta::Snapshot;
pub use encoder::Encoder;
pub use geometry::{Angle, PIXEL, Point, Shape, TILE, Tile};
pub use key::{PublicKey, SecretKey};
pub use link::{ClientLink, DEFAULT_PORT, Link, LinkError, LinkEvent, ServerLink, Versions};
pub use message::{ClientMessage, Command, Input, NAME_LENGTH, Request, RequestId, ServerMessage};
pub use movement::{Body, Controls, Move, MoveTuning, Tuning, aim, slide};
pub use pose::Pose;
pub use prediction::Predictor;
pub use replica::Replica;
pub use terrain::{Glow, Terrain, TileKind};
pub use view::{
    ActionCard, Cue, Figure, FigureId, Loadout, Marks, Role, RunStatus, SIGHT_RANGE, Status, Thing, ThingId, Use, View,
    Zone,
};
