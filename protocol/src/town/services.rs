//! What a server's owner has connected it to: payments, blockchains and the World channel.

use serde::{Deserialize, Serialize};

/// The outside services that a server offers. By default it has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServicesCard {
    /// Whether the server sells credits. [`crate::ClientMessage::GetCheckout`] lists the packages.
    pub sells_credits: bool,
    /// Whether the server has [`crate::Channel::World`].
    pub has_world_chat: bool,
    /// The blockchains that the server is following now.
    pub chains: Vec<ChainCard>,
}

/// A blockchain that the server follows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChainCard {
    /// The chain's id, such as `XMR`.
    pub id: String,
    /// The height of its newest block.
    pub height: u64,
    /// A wrapping count of new blocks. A reorganisation, or a node that is catching up, changes only `height`.
    pub new_blocks: u8,
}

/// An account's link to a Nostr key, whose lines on the World channel show under the character's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyLink {
    /// No key is linked. The player proves one by posting a note with it.
    Challenge {
        /// The text to post.
        note: String,
        /// The hosts of the relays that the server reads.
        relays: Vec<String>,
    },
    /// This key, as an `npub`, has posted the challenge. [`crate::Request::LinkKey`] accepts it.
    Answered(String),
    /// A key is linked.
    Linked {
        /// The key, as an `npub`.
        key: String,
        /// The hashtag that makes a note from that key a line on the channel.
        hashtag: String,
    },
}
