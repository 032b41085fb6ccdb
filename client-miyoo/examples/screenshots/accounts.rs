//! Screenshots of character editing, text entry, being logged out, updating and recovery from a damaged world.

use std::fs;
use std::path::Path;

use anyhow::Result;
use game::content::Sources;

use crate::rig::{Host, play_all};
use crate::{GroupCamera, SoloCamera};

pub async fn capture_online(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("server"), Some("192.168.1.20"));
    host.restart(1).await;
    let players = ["Wrenlock", "Ashford"].map(|name| host.launch(&scratch.join(name), Some(name)));
    let mut group = GroupCamera { folder, players: players.into() };
    play_all(&mut group.players, &["until hub; wait 9000"]).await;
    play_all(&mut group.players, &["tap L2; wait 400; tap A; tap B", "wait 1000"]).await;
    play_all(&mut group.players, &["wait 600", "tap L2; tap A; wait 300; tap B"]).await;
    let greet = "tap R2; tap X; type Łódź, déjà vu? Ça va, señor Müller!; tap Start; tap B";
    let answer = "tap R2; wait 900; tap X; type Привет! Идём в подземелье?; tap Start; wait 500";
    group.capture_after(&[answer, greet], "languages").await;
    group.capture_after(&[&format!("tap X; type Ещё раз; {}", "tap R1;".repeat(5)), ""], "cyrillic").await;

    // Leak the client so that its connection stays open and silent, like a handheld that is switched off.
    std::mem::forget(group.players.pop());
    group.capture_after(&["tap Menu; tap B; wait 15000"], "away").await;
    let mut camera = SoloCamera { folder: folder.into(), player: group.players.remove(0) };
    camera.capture_after("tap Start; tap Down; tap Down; tap Down; tap A; type my-pass_@1; tap R1", "password").await;
    camera.player.play("tap Start; until pause; wait 5000").await;
    host.stop().await;
    host.database().execute_batch("UPDATE logins SET is_logged_out = 1")?;
    host.restart(1).await;
    camera.capture_after("until error; tap A; until loggedout; wait 400", "logged-out").await;
    Ok(())
}

pub async fn capture_update(folder: &Path, scratch: &Path) {
    let mut host = Host::new(&scratch.join("server"), Some("192.168.1.20"));
    host.updater.version = Some("0.2.1");
    host.restart(1).await;
    let mut camera = SoloCamera { folder: folder.into(), player: host.launch(&scratch.join("device"), Some("Wren")) };
    camera.capture_after("until update; tap Down", "update-offer").await;
    camera.player.play("tap A; wait 800").await;
    host.updater.report_percent(62);
    camera.capture_after("wait 100", "update").await;
}

pub async fn capture_offline(folder: &Path, scratch: &Path) -> Result<()> {
    let world = scratch.join("offline");
    let device = scratch.join("device");
    let host = Host::new(&world, None);
    let mut camera = SoloCamera {
        folder: folder.into(),
        player: host.launch_veteran(&device, "ranger", &Sources::embedded()).await,
    };
    camera.capture_after("autoplay compactor; tap Y; tap Down; tap A; wait 5000; tap R1; tap Right", "buy-back").await;
    camera.player.play("tap B; tap Start; tap Up; tap Up; tap Up; tap A; until characters; wait 400").await;
    camera.capture_after("tap Y; until edit", "edit").await;
    camera.capture_after("tap Down; tap A", "delete").await;
    camera.capture_after("tap Down; tap A; until characters; wait 300; tap Down", "deleted").await;
    camera.player.play("tap A; wait 300; tap A; until hub").await;

    host.restart_with(1, &crate::rig::easy_content()).await;
    camera.player = host.launch(&device, Some("Wren"));
    camera.player.play("autoplay result; autoplay hub").await;
    host.stop().await;
    for name in ["blackthorn.db", "backup-a.db"] {
        fs::write(world.join(name), "")?;
    }
    host.restart(1).await;
    camera.player = host.launch(&device, Some("Wren"));
    camera.capture_after("until losses; wait 1500", "losses").await;
    Ok(())
}
