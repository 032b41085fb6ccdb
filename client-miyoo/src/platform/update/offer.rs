//! Fetches a server's manifest, and decides whether it may be installed. The server is not trusted with any of that.

use std::cmp::Ordering;
use std::fs;

use minisign_verify::{PublicKey, Signature};
use protocol::Manifest;

use super::download::{DownloadConnection, DownloadError};
use super::launcher::Launcher;
use crate::net::transport::Address;
use crate::net::updater::{NoOffer, Offer};

/// The release's public keys in minisign's format, one after another. Without this file, updating is off.
const KEYS_FILE: &str = "update.pub";
const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");
const OWN_TARGET: &str = env!("BLACKTHORN_TARGET");

/// The reason why an update is not installed, as a sentence for the player.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Download(#[from] DownloadError),
    #[error("This server has version {0} of the game, and yours is {OWN_VERSION}. This copy does not update itself.")]
    UpdatingIsOff(String),
    #[error("The server's update is the version that you have.")]
    SameVersion,
    #[error("The server's update is refused: {KEYS_FILE} holds no key. Unzip the game again.")]
    NoKeys,
    #[error("The server's update is refused: it is signed with a key that this game does not know.")]
    UnknownKey,
    #[error("The server's update is refused: it has been changed since it was signed.")]
    BadSignature,
    #[error("The server's update is refused: its manifest is not valid, since {0}.")]
    BadManifest(String),
    #[error("The server's update is refused: it is for another program or kind of device.")]
    WrongTarget,
    #[error("The server is too old: its update, version {0}, is older than this game.")]
    Older(String),
}

pub(super) fn check(server: &Address, launcher: Option<&Launcher>) -> Result<Offer, NoOffer> {
    let refuse = |refusal: Refusal, is_notable| {
        tracing::info!("no update from {server}: {refusal}");
        NoOffer { reason: refusal.to_string(), is_notable }
    };
    let fetch = |mut connection: DownloadConnection| Ok((connection.fetch_small_file(Manifest::FILE)?, connection));
    let (json, connection) = DownloadConnection::open(server).and_then(fetch).map_err(|it| refuse(it.into(), false))?;
    // A server that was built from source has this same version under its owner's key, which is nothing to report.
    let names_own_version = parse(&json).is_ok_and(|manifest| manifest.version == OWN_VERSION);
    decide(&json, connection, launcher).map_err(|refusal| refuse(refusal, !names_own_version))
}

fn decide(json: &[u8], mut connection: DownloadConnection, launcher: Option<&Launcher>) -> Result<Offer, Refusal> {
    let keys = launcher.and_then(|launcher| fs::read(launcher.game_folder().join(KEYS_FILE)).ok());
    let (Some(launcher), Some(keys)) = (launcher, keys) else {
        let version = parse(json)?.version;
        return Err(if version == OWN_VERSION { Refusal::SameVersion } else { Refusal::UpdatingIsOff(version) });
    };
    verify(json, &connection.fetch_small_file(Manifest::SIGNATURE_FILE)?, &keys)?;

    let manifest = parse(json)?;
    if manifest.product != Manifest::PRODUCT || manifest.target != OWN_TARGET {
        return Err(Refusal::WrongTarget);
    }
    match manifest.serial.cmp(&launcher.serial()) {
        Ordering::Less => Err(Refusal::Older(manifest.version)),
        Ordering::Equal => Err(Refusal::SameVersion),
        Ordering::Greater => Ok(Offer { has_failed_before: launcher.has_failed(manifest.serial), manifest }),
    }
}

/// Returns whether a server's manifest and signature would be accepted under these keys. The fuzzer calls it.
pub fn is_authentic(json: &[u8], signature: &[u8], keys: &[u8]) -> bool {
    parse(json).is_ok() & verify(json, signature, keys).is_ok()
}

fn verify(json: &[u8], signature: &[u8], keys: &[u8]) -> Result<(), Refusal> {
    let signature = Signature::decode(&String::from_utf8_lossy(signature)).or(Err(Refusal::BadSignature))?;
    let mut refusal = Refusal::NoKeys;
    for word in String::from_utf8_lossy(keys).trim_start_matches('\u{feff}').split_whitespace() {
        let Ok(key) = PublicKey::from_base64(word) else { continue };
        match key.verify(json, &signature, false) {
            Ok(()) => return Ok(()),
            Err(minisign_verify::Error::UnexpectedKeyId) => refusal = Refusal::UnknownKey,
            Err(_) => return Err(Refusal::BadSignature),
        }
    }
    Err(refusal)
}

fn parse(json: &[u8]) -> Result<Manifest, Refusal> {
    let manifest: Manifest = serde_json::from_slice(json).or(Err(Refusal::BadManifest("it cannot be read".into())))?;
    manifest.validate().map_err(|error| Refusal::BadManifest(error.to_string()))?;
    Ok(manifest)
}
