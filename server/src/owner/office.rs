//! The admin socket's server side: receives and executes admin commands.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use protocol::Password;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::timeout;

use super::admin::{Order, Reply, SOCKET, at_socket};
use crate::commons::check_line;
use crate::doorway;
use crate::realm::Realm;
use crate::store::sanctions::{self, Sanction};
use crate::store::{StoreError, refuse, roster};

/// The timeout for reading a command, and for writing its reply.
const PATIENCE: Duration = Duration::from_secs(2);
const SOCKET_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_ORDER: u64 = 4096;
/// The characters of a generated password: easy to type on a D-pad keyboard, with none that look alike.
const PASSWORD_LETTERS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

/// Binds the admin socket. The caller must hold the data folder's lock, because an existing socket is removed as stale.
pub(super) fn open(folder: &Path) -> io::Result<UnixListener> {
    close(folder);
    let listener = at_socket(folder, UnixListener::bind)?;
    fs::set_permissions(folder.join(SOCKET), fs::Permissions::from_mode(0o600)).map(|()| listener)
}

pub(super) fn close(folder: &Path) {
    // The socket usually does not exist.
    let _ = fs::remove_file(folder.join(SOCKET));
}

/// Serves one command at a time, and never returns. Recreates the socket if it is deleted.
pub(super) async fn serve(realm: Arc<Realm>, folder: PathBuf, mut listener: UnixListener) {
    loop {
        if let Ok((stream, _)) = timeout(SOCKET_CHECK_INTERVAL, doorway::next(|| listener.accept())).await {
            attend(&realm, stream)
                .await
                .unwrap_or_else(|error| tracing::warn!("an admin's order was cut off: {error}"));
        } else if !folder.join(SOCKET).exists() {
            listener = open(&folder).unwrap_or(listener);
        }
    }
}

async fn attend(realm: &Realm, mut stream: UnixStream) -> io::Result<()> {
    let mut line = String::new();
    timeout(PATIENCE, BufReader::new((&mut stream).take(LONGEST_ORDER)).read_line(&mut line)).await??;
    let reply = match serde_json::from_str(&line) {
        Ok(order) => obey(realm, order).await.map_err(|error| error.to_string()),
        Err(error) => Err(format!("the running server does not understand that order: {error}")),
    };
    timeout(PATIENCE, stream.write_all(&serde_json::to_vec(&reply)?)).await?
}

pub(crate) async fn obey(realm: &Realm, order: Order) -> Result<Reply, StoreError> {
    if !matches!(order, Order::Players | Order::Instances | Order::Bans) {
        tracing::info!("the owner orders {order:?}");
    }
    let done = |text: String| Ok(Reply { json: json!({ "done": text }), text });
    match order {
        Order::Players => Ok(players(realm)),
        Order::Instances => Ok(instances(realm)),
        Order::Bans => {
            let bans = realm.store.call(sanctions::bans).await?;
            Ok(table(["name", "reason"], bans.into_iter().map(|(name, reason)| [name.into(), reason.into()])))
        }
        Order::Announce { text } => {
            let hearers = realm.commons.lock().announce(check_line(&text).or_else(refuse)?);
            done(format!("Players told: {hearers}."))
        }
        Order::Kick { name } => match impose(realm, &name, Sanction::Kick).await? {
            0 => refuse(format!("{name} is not playing")),
            _ => done(format!("{name} is disconnected.")),
        },
        Order::Mute { name, minutes } => {
            impose(realm, &name, Sanction::Mute(minutes.saturating_mul(60))).await?;
            done(format!("{name} is muted for {minutes} min."))
        }
        Order::Unmute { name } => impose(realm, &name, Sanction::Mute(0)).await.and(done(format!("{name} can chat."))),
        Order::Ban { name, reason } => {
            let reason = if reason.is_empty() { "" } else { check_line(&reason).or_else(refuse)? };
            impose(realm, &name, Sanction::Ban(reason.into())).await.and(done(format!("{name} is banned.")))
        }
        Order::Unban { name } => impose(realm, &name, Sanction::Unban).await.and(done(format!("{name} can play."))),
        Order::Rename { name, new_name } => {
            let text = format!("{name} is now called {new_name}.");
            let renamed = realm.store.call(move |tx| {
                let (character, _) = sanctions::named(tx, &name)?;
                roster::rename(tx, character, &new_name).map(|()| character)
            });
            let character = renamed.await?;
            realm.commons.lock().call(character);
            done(text)
        }
        Order::Delete { name } => {
            let text = format!("{name} is deleted. That can be undone for a week.");
            let deleted = realm.store.call(move |tx| {
                let (character, _) = sanctions::named(tx, &name)?;
                Ok((character, roster::delete(tx, character)?))
            });
            let (character, mates) = deleted.await?;
            realm.commons.lock().remove_deleted(character, &mates);
            done(text)
        }
        Order::Undelete { name } => {
            let name = realm.store.call(move |tx| roster::undelete(tx, roster::last_deleted(tx, &name)?)).await?;
            done(format!("{name} is back."))
        }
        Order::ResetPassword { name } => {
            let letter = |byte: &u8| char::from(PASSWORD_LETTERS[usize::from(byte % 32)]);
            let password: String = realm.entropy.bytes()[..10].iter().map(letter).collect();
            let hash = realm.passwords.hash(Password(password.clone()), realm.entropy.bytes()).await?;
            impose(realm, &name, Sanction::ResetPassword(hash)).await?;
            let text = format!("{name} is logged out of every device, and can log in with the password {password}");
            Ok(Reply { text, json: json!({ "password": password }) })
        }
    }
}

/// Stores a sanction, and applies it to the account's online characters. Returns how many it reached.
async fn impose(realm: &Realm, name: &str, sanction: Sanction) -> Result<usize, StoreError> {
    let name = name.to_owned();
    let imposed = realm.store.call(move |tx| Ok((sanctions::impose(tx, &name, &sanction)?, sanction)));
    let (characters, sanction) = imposed.await?;
    let mut commons = realm.commons.lock();
    let reach = |&character: &_| match &sanction {
        Sanction::Kick => commons.dismiss(character, "The server's owner has disconnected you."),
        Sanction::Ban(reason) => commons.dismiss(character, &sanctions::ban_message(reason)),
        Sanction::ResetPassword(_) => commons.dismiss(character, "Your password was reset. Log in with the new one."),
        &Sanction::Mute(seconds) => commons.mute(character, seconds),
        Sanction::Unban => false,
    };
    Ok(characters.iter().map(reach).filter(|&is_on| is_on).count())
}

fn players(realm: &Realm) -> Reply {
    let row = |(card, peer, place): (protocol::CharacterCard, crate::Peer, &str)| {
        [card.name.into(), card.class.into(), card.level.into(), place.into(), peer.to_string().into()]
    };
    table(["name", "class", "level", "place", "address"], realm.commons.lock().roll().map(row))
}

fn instances(realm: &Realm) -> Reply {
    let row = |(run, bill): (protocol::RunId, crate::realm::Bill)| {
        [run.0.into(), bill.title.into(), bill.since.elapsed().as_secs().into(), bill.people.into()]
    };
    table(["run", "title", "seconds", "players"], realm.runs().into_iter().map(row))
}

/// Formats rows as aligned text columns, and as a JSON array of objects keyed by the headings.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [Value; N]>) -> Reply {
    fn plain(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(values) => values.iter().map(plain).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
    let rows: Vec<_> = rows.collect();
    let cells = rows.iter().map(|row| row.each_ref().map(plain));
    let lines: Vec<[String; N]> = [headings.map(str::to_uppercase)].into_iter().chain(cells).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| lines.iter().map(|it| it[at].chars().count()).fold(0, usize::max));
    let align = |line: &[String; N]| {
        line.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    let object = |row: [Value; N]| Value::Object(headings.map(String::from).into_iter().zip(row).collect());
    Reply { text: lines.iter().map(align).collect::<Vec<_>>().join("\n"), json: rows.into_iter().map(object).collect() }
}
