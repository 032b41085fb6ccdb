//! Screenshots of the collapse, of boons and offers, and of the screens for gear and results.

use std::path::Path;

use anyhow::{Result, ensure};
use blackthorn::app::{App, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use game::modes::dungeon::bot::{Bot, Stay};
use protocol::{CollapseSchedule, EnemyRank};

use crate::rig::{self, Host, shows};
use crate::{SoloCamera, WantedShot, enemies_near};

pub async fn capture_all(folder: &Path, scratch: &Path) -> Result<()> {
    let sources = rig::edit_content(rig::easy_content(), "content/portals.toml", "health = 80", "health = 300");
    let host = Host::new(&scratch.join("server"), None).at_30_fps();
    let player = host.launch_veteran(&scratch.join("device"), "warden", &sources).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    camera.capture_after("autoplay stash; tap L1; tap A; until slot; tap Down; wait 200", "slot").await;
    camera.capture_after("tap L2; until terms", "terms").await;
    camera.capture_after("tap B; tap B; tap Up; tap A; until sets; wait 200; tap Y; wait 3000", "sets").await;
    camera.capture_after("tap B; tap L1; tap Down; tap A; wait 300", "abilities").await;
    camera.player.play("tap B; autoplay trader; tap Up; tap A; wait 300; tap Up; tap A; wait 300; tap B").await;
    camera.capture_after("autoplay dungeon; tap L1; wait 800", "arrival").await;

    let mut wanted: Vec<WantedShot> = vec![
        ("boon", |app| app.screen() == ScreenId::Boon && app.is_screen_ready() && boon_count(app) > 0),
        ("offer", |app| shows(app, "Price:")),
        ("hunter", |app| enemies_near(app, 3).any(|rank| *rank == EnemyRank::Hunter)),
    ];
    let mut autoplay = Autoplay::with_bot(Bot::new(1.into(), 0).staying(Stay::Until(CollapseSchedule::FINAL)));
    let due = |app: &App, wanted: &[WantedShot]| wanted.iter().position(|(_, is_due)| is_due(app));
    while camera.player.autoplay_until(&mut autoplay, |app| due(app, &wanted).is_some()).await {
        if let Some(index) = due(&camera.player.app, &wanted) {
            camera.capture_after("", wanted.remove(index).0).await;
        }
    }
    camera.capture_after("wait 2500", "result").await;
    ensure!(wanted.is_empty(), "no picture of {}", wanted[0].0);
    capture_cave_in(folder, scratch).await
}

/// Loots under a short clock, and stands still from the start of the cave-ins until the roof is about to fall.
async fn capture_cave_in(folder: &Path, scratch: &Path) -> Result<()> {
    let sources = rig::edit_content(rig::easy_content(), "content/portals.toml", "minutes = 10", "minutes = 4");
    let sources = rig::edit_content(sources, "content/portals.toml", "attack = 12 }", "attack = 1 }");
    let host = Host::new(&scratch.join("short"), None);
    let player = host.launch_veteran(&scratch.join("device"), "mage", &sources).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    camera.player.play("autoplay entry; wait 300; tap Right; tap A; until dungeon").await;
    let mut autoplay = Autoplay::with_bot(Bot::new(1.into(), 0).staying(Stay::Until(CollapseSchedule::FINAL)));
    camera.player.autoplay_until(&mut autoplay, |app| shows(app, "Cave-ins") || shows(app, "The roof falls")).await;
    ensure!(
        camera.player.play_until("wait 70000", |app| shows(app, "The roof falls in 7")).await,
        "no picture of a cave-in"
    );
    camera.capture_after("", "cave-in").await;
    Ok(())
}

fn boon_count(app: &App) -> usize {
    app.session().replica().build().boons.len()
}
