//! `admin`: an order to the running server, as one line of JSON each way over the socket in its data folder.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const SOCKET: &str = "admin.sock";
/// The kernel takes no longer path for a socket.
const LONGEST_PATH: usize = 107;
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    order: Order,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// A sanction names any character of an account, and holds for all of them.
#[derive(clap::Subcommand, Debug, Serialize, Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub(crate) enum Order {
    /// List who is playing
    Players,
    /// List the dungeons, Tower battles and arena matches under way
    Instances,
    /// Show a line to everyone
    Announce { text: String },
    /// Disconnect a player, who may come back
    Kick { name: String },
    /// Keep a player out of chat
    Mute {
        name: String,
        /// For how long
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=5_256_000))]
        minutes: u32,
    },
    /// Let a player chat again
    Unmute { name: String },
    /// Disconnect a player, and keep their account out. It keeps what it owns
    Ban {
        name: String,
        /// What they are told
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Let an account back in
    Unban { name: String },
    /// List who is banned
    Bans,
    /// Log an account out of all its devices, and print a new password to log in with
    ResetPassword { name: String },
    /// Give one character another name
    Rename { name: String, new_name: String },
    /// Delete one character. Its player, or `undelete`, can bring it back for a week
    Delete { name: String },
    /// Bring back a character that was deleted in the last week, with all that it had
    Undelete { name: String },
}

/// For people and for programs.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub text: String,
    pub json: Value,
}

pub fn run(options: &Options, folder: &Path) -> Result<String> {
    let mut stream = match at_socket(folder, UnixStream::connect) {
        Ok(stream) => stream,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
            bail!("no server is running in {}; start one, or name its folder with --data-dir", folder.display())
        }
        Err(error) => bail!("cannot reach the server in {}: {error}; run this as its user or root", folder.display()),
    };
    stream.set_read_timeout(Some(PATIENCE))?;
    writeln!(stream, "{}", serde_json::to_string(&options.order)?)?;
    let reply: Result<Reply, String> =
        serde_json::from_reader(io::BufReader::new(stream)).context("the server did not answer")?;
    let Reply { text, json } = reply.map_err(|refusal| anyhow!(refusal))?;
    Ok(if options.json { json.to_string() } else { text } + "\n")
}

/// Binds or connects to a folder's socket, however long the folder's path is.
pub(super) fn at_socket<T>(folder: &Path, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(SOCKET);
    if path.as_os_str().len() <= LONGEST_PATH {
        return open(path);
    }
    let folder = File::open(folder)?;
    open(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into())
}
