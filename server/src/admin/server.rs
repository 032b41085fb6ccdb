//! The admin socket's server side: receives and executes admin commands.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use nostr::key::PublicKey;
use protocol::Password;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::timeout;

use super::client::{AdminCommand, Reply, SOCKET_NAME, with_socket_path};
use super::cosmetics::change_account;
use super::invoices;
use super::table::table_reply;
use crate::connectors::nostr::npub;
use crate::net::listener;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::state::ServerState;
use crate::session::disconnect::Disconnect;
use crate::social::chat;
use crate::store::StoreError;
use crate::store::accounts::moderation::{self, Sanction};
use crate::store::accounts::{nostr_keys, roster};
use crate::store::cosmetics::entitlements::AdminChange;

/// The timeout for reading a command, and for writing its reply.
const IO_TIMEOUT: Duration = Duration::from_secs(2);
const SOCKET_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MAX_COMMAND_BYTES: u64 = 4096;
const GENERATED_PASSWORD_CHARS: usize = 10;

/// Binds the admin socket. The caller must hold the data folder's lock, because an existing socket is removed as stale.
pub(crate) fn bind_socket(folder: &Path) -> io::Result<UnixListener> {
    remove_socket(folder);
    let listener = with_socket_path(folder, UnixListener::bind)?;
    fs::set_permissions(folder.join(SOCKET_NAME), fs::Permissions::from_mode(0o600)).map(|()| listener)
}

pub(crate) fn remove_socket(folder: &Path) {
    // The error is ignored, because the socket usually does not exist.
    let _ = fs::remove_file(folder.join(SOCKET_NAME));
}

/// Serves one command at a time, and never returns. Recreates the socket if it is deleted.
pub(crate) async fn serve(server: Arc<ServerState>, folder: PathBuf, mut listener: UnixListener) {
    loop {
        let accepted = timeout(SOCKET_CHECK_INTERVAL, listener::accept_with_retry(|| listener.accept())).await;
        if let Ok((stream, _)) = accepted {
            if let Err(error) = handle_connection(&server, stream).await {
                tracing::warn!("an admin connection failed: {error}");
            }
        } else if !folder.join(SOCKET_NAME).exists() {
            listener = bind_socket(&folder).unwrap_or(listener);
        }
    }
}

async fn handle_connection(server: &ServerState, mut stream: UnixStream) -> io::Result<()> {
    let mut line = String::new();
    timeout(IO_TIMEOUT, BufReader::new((&mut stream).take(MAX_COMMAND_BYTES)).read_line(&mut line)).await??;
    let reply = match serde_json::from_str(&line) {
        Ok(command) => execute(server, command).await.map_err(|error| error.to_string()),
        Err(error) => Err(format!("the running server does not understand that command: {error}")),
    };
    timeout(IO_TIMEOUT, stream.write_all(&serde_json::to_vec(&reply)?)).await?
}

pub(crate) async fn execute(server: &ServerState, command: AdminCommand) -> Result<Reply, RequestError> {
    if !command.is_listing() {
        tracing::info!("admin command: {command:?}");
    }
    let done = |text: String| Ok(Reply::done(text));
    match command {
        AdminCommand::Players => Ok(list_players(server)),
        AdminCommand::Instances => Ok(list_instances(server)),
        AdminCommand::Bans => {
            let bans = server.store.call(moderation::bans).await?;
            Ok(table_reply(["name", "reason"], bans.into_iter().map(|(name, reason)| [name.into(), reason.into()])))
        }
        AdminCommand::Announce { text } => {
            let recipients = chat::announce(&server.social.lock(), &text)?;
            done(format!("Players told: {recipients}."))
        }
        AdminCommand::Kick { name } => {
            if !apply_sanction(server, &name, Sanction::Kick).await? {
                return Err(Refusal::NotPlaying { name }.into());
            }
            done(format!("{name} is disconnected."))
        }
        AdminCommand::Mute { name, minutes } => {
            apply_sanction(server, &name, Sanction::Mute(minutes.saturating_mul(60))).await?;
            done(format!("{name} is muted for {minutes} min."))
        }
        AdminCommand::Unmute { name } => {
            apply_sanction(server, &name, Sanction::Mute(0)).await?;
            done(format!("{name} can chat."))
        }
        AdminCommand::Ban { name, reason } => {
            let reason = if reason.is_empty() { "" } else { chat::validate(&reason)? };
            apply_sanction(server, &name, Sanction::Ban(reason.into())).await?;
            done(format!("{name} is banned."))
        }
        AdminCommand::Unban { name } => {
            apply_sanction(server, &name, Sanction::Unban).await?;
            done(format!("{name} can play."))
        }
        AdminCommand::Rename { name, new_name } => {
            let text = format!("{name} is now called {new_name}.");
            let renamed = server.store.call(move |tx| {
                let (character, _) = moderation::find_target(tx, &name)?;
                roster::rename(tx, character, &new_name).map(|()| character)
            });
            let character = renamed.await?;
            server.social.lock().presence.notify_phase_change(character);
            done(text)
        }
        AdminCommand::Delete { name } => {
            let text = format!("{name} is deleted. That can be undone for a week.");
            let deleted = server.store.call(move |tx| {
                let (character, _) = moderation::find_target(tx, &name)?;
                Ok((character, roster::delete(tx, character)?))
            });
            let (character, affected) = deleted.await?;
            server.social.lock().remove_deleted(character, &affected);
            done(text)
        }
        AdminCommand::Undelete { name } => {
            let name = server.store.call(move |tx| roster::undelete(tx, roster::last_deleted(tx, &name)?)).await?;
            done(format!("{name} is back."))
        }
        AdminCommand::Credits { name, amount } => {
            change_account(server, name, amount.map(AdminChange::AddCredits)).await
        }
        AdminCommand::Grant { name, cosmetic, days, revoke } => {
            let seconds = days.map(|days| i64::from(days) * 24 * 60 * 60);
            let change = if revoke { AdminChange::Revoke(cosmetic) } else { AdminChange::Grant(cosmetic, seconds) };
            change_account(server, name, Some(change)).await
        }
        AdminCommand::Tier { name, tier } => change_account(server, name, Some(AdminChange::SetTier(tier))).await,
        AdminCommand::Invoice { name, package, chain } => invoices::open(server, name, package, &chain).await,
        AdminCommand::Invoices(command) => invoices::list_or_settle(server, command).await,
        AdminCommand::World => Ok(list_world_lines(server)?),
        AdminCommand::ResetPassword { name } => {
            let password = server.entropy.typable_code(GENERATED_PASSWORD_CHARS);
            let hash = server.passwords.hash(Password(password.clone()), server.entropy.bytes()).await?;
            apply_sanction(server, &name, Sanction::ResetPassword(hash)).await?;
            let text = format!("{name} is logged out of every device, and can log in with the password {password}");
            Ok(Reply { text, json: json!({ "password": password }) })
        }
    }
}

/// Stores a sanction, and applies it to the account's characters. Returns whether any of them was connected. For a ban
/// or a mute, `name` may be a Nostr key, which is longer than any character's name.
async fn apply_sanction(server: &ServerState, name: &str, sanction: Sanction) -> Result<bool, StoreError> {
    if let (Ok(key), Sanction::Mute(_) | Sanction::Ban(_) | Sanction::Unban) = (PublicKey::parse(name), &sanction) {
        return server.store.call(move |tx| nostr_keys::apply(tx, &npub(&key), &sanction)).await.map(|()| false);
    }
    let name = name.to_owned();
    let stored = server.store.call(move |tx| Ok((moderation::apply(tx, &name, &sanction)?, sanction)));
    let (characters, sanction) = stored.await?;
    let presence = &server.social.lock().presence;
    for &character in &characters {
        match &sanction {
            Sanction::Kick => presence.kick(character, Disconnect::Kicked),
            Sanction::Ban(reason) => presence.kick(character, Disconnect::Banned { reason: reason.clone() }),
            Sanction::ResetPassword(_) => presence.kick(character, Disconnect::PasswordReset),
            &Sanction::Mute(seconds) => server.chat_limiter.mute(character, seconds),
            Sanction::Unban => {}
        }
    }
    Ok(characters.iter().any(|&character| presence.is_connected(character)))
}

fn list_players(server: &ServerState) -> Reply {
    let social = server.social.lock();
    let rows = social.presence.connected().map(|(card, peer)| {
        let place = social.location_name(card.id);
        [json!(card.name), json!(card.class), json!(card.level), json!(place), json!(peer.to_string())]
    });
    table_reply(["name", "class", "level", "place", "address"], rows)
}

fn list_instances(server: &ServerState) -> Reply {
    let rows = server.instances.active_runs().into_iter().map(|(run, info)| {
        [json!(run.0), json!(info.title), json!(info.started_at.elapsed().as_secs()), json!(info.players)]
    });
    table_reply(["run", "title", "seconds", "players"], rows)
}

/// Lists the newest lines from the relays with their keys, under the server's own key.
fn list_world_lines(server: &ServerState) -> Result<Reply, Refusal> {
    let world = server.services.world_chat.as_ref().ok_or(Refusal::NoWorldChannel)?;
    let rows = world.recent_lines().into_iter().map(|(key, line)| [key.into(), line.speaker.into(), line.text.into()]);
    let Reply { text, json } = table_reply(["key", "speaker", "text"], rows);
    let key = &world.server_key;
    Ok(Reply { text: format!("This server's key: {key}\n{text}"), json: json!({ "key": key, "lines": json }) })
}
