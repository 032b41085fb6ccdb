//! The `admin` subcommand: sends a command to the running server over the Unix socket in its data folder, as one line
//! of JSON each way.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use game::content::Tier;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantNames;

pub(crate) const SOCKET_NAME: &str = "admin.sock";
/// The kernel's limit on the length of a Unix socket's path.
const MAX_SOCKET_PATH_BYTES: usize = 107;
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: AdminCommand,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// An admin command. All that take one character's name apply to its whole account, except renaming and deleting.
#[derive(clap::Subcommand, Debug, Serialize, Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub(crate) enum AdminCommand {
    /// List who is playing
    Players,
    /// List the dungeons, Tower battles and arena matches in progress
    Instances,
    /// Send a chat line to everyone
    Announce { text: String },
    /// Disconnect a player, who may reconnect
    Kick { name: String },
    /// Block a player, or a Nostr key, from chat
    Mute {
        name: String,
        /// The mute's duration
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=5_256_000))]
        minutes: u32,
    },
    /// Let a player or a key chat again
    Unmute { name: String },
    /// Disconnect a player, and block their account, which keeps what it owns. Or block a Nostr key
    Ban {
        name: String,
        /// The reason shown to the player
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Lift an account's or a key's ban
    Unban { name: String },
    /// List who is banned
    Bans,
    /// Log an account out of all its devices, and print a new password to log in with
    ResetPassword { name: String },
    /// Rename one character
    Rename { name: String, new_name: String },
    /// Delete one character. Its player, or `undelete`, can restore it for a week
    Delete { name: String },
    /// Restore a character that was deleted in the last week, with all that it owned
    Undelete { name: String },
    /// Show an account's credits, tier and grants, after adding credits if an amount is given
    Credits {
        name: String,
        /// The credits to add. They cannot be taken back
        #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
        amount: Option<u32>,
    },
    /// Unlock one cosmetic for an account
    Grant {
        name: String,
        /// The cosmetic's id in the catalogue
        cosmetic: String,
        /// How long the grant lasts [default: for good]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
        days: Option<u16>,
        /// Take back an admin's grant instead. What the player has earned stays
        #[arg(long, conflicts_with = "days")]
        revoke: bool,
    },
    /// Set an account's tier, which unlocks the cosmetics of that tier and of those below
    Tier {
        name: String,
        #[arg(value_parser = PossibleValuesParser::new(Tier::VARIANTS).try_map(|name| name.parse::<Tier>()))]
        tier: Tier,
    },
    /// Open an invoice for credits, as the player would
    Invoice {
        name: String,
        /// The package's id in the catalogue
        package: String,
        chain: String,
    },
    /// List the invoices, or settle one
    Invoices(InvoicesCommand),
    /// Show this server's Nostr key, and the newest World lines from outside with their keys
    World,
}

impl AdminCommand {
    /// Returns whether the command only lists something, and so is not worth logging.
    pub fn is_listing(&self) -> bool {
        match self {
            Self::Invoices(it) => it.grant.or(it.reverse).or(it.dismiss).is_none(),
            command => matches!(command, Self::Players | Self::Instances | Self::Bans | Self::World),
        }
    }
}

#[derive(clap::Args, Debug, Default, Serialize, Deserialize)]
pub(crate) struct InvoicesCommand {
    /// List only the invoices that wait for a decision
    #[arg(long, group = "action")]
    pub review: bool,
    /// Grant an invoice's credits, whatever was paid
    #[arg(long, value_name = "ID", group = "action")]
    pub grant: Option<i64>,
    /// The character who gets them, if a restore has lost the invoice's account
    #[arg(long, value_name = "NAME", requires = "grant")]
    pub to: Option<String>,
    /// Take back a paid invoice's credits
    #[arg(long, value_name = "ID", group = "action")]
    pub reverse: Option<i64>,
    /// Close an invoice's review, and leave its credits as they are
    #[arg(long, value_name = "ID", group = "action")]
    pub dismiss: Option<i64>,
}

/// A command's result, both as text and as JSON.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub text: String,
    pub json: Value,
}

impl Reply {
    /// Returns the reply of a command that has only a confirmation to give.
    pub fn done(text: String) -> Self {
        Self { json: serde_json::json!({ "done": text }), text }
    }
}

pub fn run(options: &Options, folder: &Path) -> Result<String> {
    let mut stream = match with_socket_path(folder, UnixStream::connect) {
        Ok(stream) => stream,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
            bail!("no server is running in {}; start one, or name its folder with --data-dir", folder.display())
        }
        Err(error) => bail!("cannot reach the server in {}: {error}; run this as its user or root", folder.display()),
    };
    stream.set_read_timeout(Some(REPLY_TIMEOUT))?;
    writeln!(stream, "{}", serde_json::to_string(&options.command)?)?;
    let reply: Result<Reply, String> =
        serde_json::from_reader(io::BufReader::new(stream)).context("the server did not answer")?;
    let Reply { text, json } = reply.map_err(|refusal| anyhow!(refusal))?;
    Ok(if options.json { json.to_string() } else { text } + "\n")
}

/// Calls `open` with a path to the folder's admin socket, going through `/proc` if the real path is too long.
pub(crate) fn with_socket_path<T>(folder: &Path, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(SOCKET_NAME);
    if path.as_os_str().len() <= MAX_SOCKET_PATH_BYTES {
        return open(path);
    }
    let folder = File::open(folder)?;
    open(format!("/proc/self/fd/{}/{SOCKET_NAME}", folder.as_raw_fd()).into())
}
