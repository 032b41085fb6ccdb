//! Screenshots of quests, the journal, the town's upgrades, what follows the ending, and the story's bosses.

use std::path::Path;

use anyhow::{Result, ensure};
use blackthorn::app::App;
use blackthorn::dev::autoplay::Autoplay;
use game::modes::dungeon::bot::Bot;

use crate::rig::{self, Host, shows};
use crate::{SoloCamera, WantedShot, capture_in_runs, is_a_biome_shot, is_a_boss_fight, only_biome};

pub async fn capture_town(folder: &Path, scratch: &Path) -> Result<()> {
    let (host, device) = (Host::new(&scratch.join("world"), None), scratch.join("device"));
    let player = host.launch_veteran(&device, "warden", &rig::easy_content()).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    let restart_with_sql = async |camera: &mut SoloCamera, sql: String| {
        host.stop().await;
        host.database().execute_batch(&sql)?;
        host.restart(1).await;
        camera.player = host.launch(&device, Some("Wren"));
        camera.player.play("until hub; wait 9000").await;
        anyhow::Ok(())
    };

    restart_with_sql(&mut camera, rig::skip_story_to("cuttings")).await?;
    camera.capture_after("autoplay talk; tap B; wait 4000; autoplay talk; wait 3000", "quest").await;
    let track =
        "UPDATE characters SET tracked_quest = 'lost_lad'; INSERT INTO progress VALUES (1, 'quest', 'lost_lad', 0)";
    restart_with_sql(&mut camera, track.into()).await?;
    camera.capture_after("tap X; until journal; wait 300", "journal").await;
    camera.capture_after("tap R1; tap R1; tap Down; tap Down", "trophies").await;
    camera
        .capture_after(
            "tap B; autoplay upgrades; tap A; tap Down; tap A; wait 4000; autoplay upgrades; tap Down; tap Down",
            "upgrades",
        )
        .await;
    camera.capture_after("tap B; autoplay trader; tap L1; tap Down", "rarities").await;
    camera.player.play("tap B; autoplay portal; wait 300; tap Right; tap A; until entry; autoplay dungeon").await;
    let mut autoplay = Autoplay::with_bot(Bot::new(1.into(), 0).following_tracker());
    let is_escorting = |app: &App| shows(app, "Lead them to an exit") && !shows(app, "follows you");
    ensure!(camera.player.autoplay_until(&mut autoplay, is_escorting).await, "no picture of an escort");
    camera.capture_after("", "escort").await;
    camera.player.autoplay_until(&mut autoplay, |_| false).await;
    camera.player.play("autoplay hub").await;

    let built = game::content::Content::embedded()?.campaign.upgrades.into_keys();
    let built = built.map(|id| format!("INSERT OR IGNORE INTO awards VALUES (1, 'upgrade', '{id}', 0, 0);"));
    let side = "INSERT OR IGNORE INTO awards VALUES (1, 'quest', 'a_roof', 0, 0);";
    restart_with_sql(&mut camera, built.collect::<String>() + side + &rig::skip_story_to("morning")).await?;
    camera.capture_after("hold Up 500; wait 500", "town-built").await;
    camera.player.play("autoplay talk; autoplay credits; autoplay hub; wait 6000").await;
    camera.capture_after("autoplay portal; wait 300; tap X; until daily; wait 500", "daily").await;
    let vows = "tap B; tap A; until entry; tap Y; until vows; tap A; tap Down; tap Down; tap A; wait 300";
    camera.capture_after(vows, "vows").await;
    Ok(())
}

pub async fn capture_bosses(folder: &Path, scratch: &Path) -> Result<()> {
    for (biome, key, name, class) in [
        ("crypt", "second_boss", "dowager", "mage"),
        ("thornwood", "second_boss", "beekeeper", "ranger"),
        ("foundry", "second_boss", "shiftbell", "rogue"),
        ("rime", "second_boss", "host", "ranger"),
        ("archive", "second_boss", "index", "mage"),
        ("heartwood", "boss", "gardener", "ranger"),
    ] {
        let sources = only_biome(biome, key)?;
        let mut wanted: Vec<WantedShot> = vec![(name, is_a_boss_fight)];
        if biome == "heartwood" {
            wanted.push((biome, is_a_biome_shot));
        }
        capture_in_runs(folder, &scratch.join(biome), class, &sources, wanted, &mut Vec::new()).await?;
    }
    Ok(())
}
