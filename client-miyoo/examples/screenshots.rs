//! Plays the real client against the real server, and saves a picture of every screen in the folder that it is given.

#[path = "../tests/rig/mod.rs"]
mod rig;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use blackthorn::app::{App, Name};
use blackthorn::scene::Look;

use self::rig::{Host, Player, shows};

struct Album {
    folder: PathBuf,
    player: Player,
}

impl Album {
    async fn after(&mut self, script: &str, name: &str) {
        self.player.play(&format!("{script}; shot {}/{name}.png", self.folder.display())).await;
    }

    /// Lets the bot play until the picture is worth taking.
    async fn when(&mut self, name: &str, is_worthy: impl Fn(&App) -> bool) -> Result<()> {
        let is_worthy = |app: &App| app.screen() == Name::Dungeon && app.is_ready() && is_worthy(app);
        for _ in 0..10 {
            if self.player.play_until("autoplay dungeon; autoplay result", &is_worthy).await {
                self.after("", name).await;
                return Ok(());
            }
        }
        bail!("ten runs gave no picture of {name}")
    }
}

fn count(app: &App, is_wanted: impl Fn(&Look) -> bool) -> usize {
    app.scene().world.stamps.iter().filter(|stamp| is_wanted(&stamp.look)).count()
}

fn is_a_good_fight(app: &App) -> bool {
    count(app, |look| matches!(look, Look::Warning { progress: 0.4.., .. })) >= 1
        && count(app, |look| matches!(look, Look::Shadow { .. })) >= 4
        && count(app, |look| matches!(look, Look::Block { width: ..3, .. })) >= 8
        && count(app, |look| matches!(look, Look::Sprite(_, style) if style.flash.is_some())) == 0
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name the folder for the pictures")?);
    std::fs::create_dir_all(&folder)?;
    let scratch = tempfile::tempdir()?;
    let (host, device) =
        (Host::new(&scratch.path().join("server"), Some("192.168.1.20")), scratch.path().join("device"));
    let mut album = Album { folder, player: host.launch(&device, None) };

    album.after("until title", "title").await;
    album.after("tap Down; tap A; type 192.168.1.20; wait 100", "address").await;
    album.after("tap Start; until error", "error").await;
    host.restart(3).await;
    album.after("tap A; until create; tap Down; tap A; type Wrenlock; wait 100", "keyboard").await;
    album.after("tap Start; wait 200", "create").await;
    album.after("tap A; until hub; wait 500", "hub").await;
    album.after("hold Up 400; hold Right 700; hold Up 250; tap A; until talk; wait 1500", "talk").await;
    album.after("tap B; autoplay portal", "portal").await;
    album.when("fight", is_a_good_fight).await?;
    album
        .when("loot", |app| shows(app, "Take") && app.world().is_some_and(|(world, _)| world.loadout().bag.len() > 1))
        .await?;
    album.after("tap R1; wait 200; tap Select; until bag", "bag").await;
    album.player.play_until("autoplay result", |app| shows(app, "Extracting")).await;
    album.after("wait 1500", "extracting").await;
    album.after("tap L2; until map", "map").await;
    album.after("tap B; autoplay result", "extracted").await;
    album.after("autoplay hub; tap Select; until stash", "equipment").await;
    album.after("tap R1; tap Right", "stash").await;
    album.after("tap A; wait 200; tap R1", "character").await;
    album.after("tap B; autoplay dungeon; tap Start; until pause", "pause").await;
    album.after("tap Down; tap A; until settings", "settings").await;
    album.after("tap B; tap Down; tap A; until help", "help").await;
    album.after("tap R1", "rules").await;
    album.after("tap B; tap Down; wait 300; tap A; tap Down", "give-up").await;
    album.after("tap A; until result", "died").await;
    album.player.play("tap A; until hub").await;
    host.stop().await;
    album.after("wait 500", "reconnecting").await;
    host.restart(3).await;
    album.after("wait 1500; tap Start; tap Up; tap Up; tap Up; tap A; until characters", "characters").await;

    let impostor = Host::new(&scratch.path().join("another"), Some("192.168.1.20"));
    impostor.restart(4).await;
    album.player = impostor.launch(&device, Some("Wrenlock"));
    album.after("until trust", "trust").await;
    Ok(())
}
