//! Screenshots of the arena's screens and of each arena game.

use std::path::Path;

use anyhow::{Result, ensure};
use blackthorn::app::{App, ScreenId};
use game::content::Sources;

use crate::SoloCamera;
use crate::rig::{Host, play_all};

/// Returns whether a Candy Cannon match is past `seconds`, with at least four shots in flight and a player who is
/// charged or trapped.
fn is_busy_candy_scene(app: &App, seconds: u32) -> bool {
    app.session().candy().is_some_and(|view| {
        let is_eventful = view.state.players.iter().any(|it| it.is_charged || it.runner.is_trapped);
        view.state.tick > 30 * seconds && view.state.shots.len() >= 4 && is_eventful
    })
}

pub async fn capture_all(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("arena"), Some("192.168.1.20"));
    let mut players = Vec::new();
    host.restart_with(1, &Sources::embedded()).await;
    for name in ["Wrenlock", "Sloe", "Hawthornella"] {
        players.push(host.launch(&scratch.join("arena").join(name), Some(name)));
        play_all(&mut players, &["until hub"]).await;
    }
    let shot = |name| format!("shot {}/{name}.png", folder.display());
    play_all(&mut players, &["autoplay lobby", "autoplay arena"]).await;
    let join = "tap A; until lobby; wait 5000";
    play_all(
        &mut players,
        &["", &format!("wait 2000; tap Down; {}; {join}", shot("arena")), &format!("wait 3000; tap Down; {join}")],
    )
    .await;
    play_all(&mut players, &[&shot("lobby"), "tap B"]).await;

    let mut camera = SoloCamera { folder: folder.into(), player: players.remove(0) };
    camera
        .capture_after(
            "wait 300; tap Up; tap Up; tap Right; tap Right; tap Down; tap Down; tap A; until candy; wait 1200",
            "candy-start",
        )
        .await;
    for (seconds, name) in [(25, "candy-early"), (135, "candy")] {
        ensure!(
            camera.player.play_until("autoplay result", |app| is_busy_candy_scene(app, seconds)).await,
            "no picture of {name}"
        );
        camera.capture_after("", name).await;
    }
    camera.capture_after("autoplay result; wait 1000", "podium").await;
    for (name, seconds) in [("race", 6), ("last-alive", 30), ("score-attack", 40), ("co-op", 30), ("delve", 25)] {
        camera.player.play("tap A; until lobby; tap Right; wait 300; tap A; until dungeon").await;
        let is_due = |app: &App| app.screen() == ScreenId::Dungeon && app.session().replica().tick() >= 30 * seconds;
        camera.player.play_until("autoplay result", is_due).await;
        camera.capture_after("", name).await;
        camera.player.play("autoplay result; wait 1000").await;
    }
    camera.capture_after("", "delve-result").await;
    camera.capture_after("tap A; until lobby; tap B; autoplay arena; tap B; wait 4000", "arena-tent").await;
    camera.capture_after("autoplay arena; tap Y; until history", "history").await;
    Ok(())
}
