//! Screenshots of the styles, the packs and the Tailor.

use std::path::Path;

use anyhow::{Result, bail};
use blackthorn::app::{App, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::saves::{StyleId, Zoom};
use game::content::Content;
use game::modes::dungeon::bot::Bot;
use protocol::{Pose, TILE};
use strum::VariantArray;

use crate::rig::{self, Host};
use crate::{SoloCamera, is_a_biome_shot, is_a_boss_fight, only_biome};

impl SoloCamera {
    /// Captures the present moment in every style, at each of `zooms`.
    async fn capture_in_every_style(&mut self, name: &str, zooms: &[Zoom]) {
        for &zoom in zooms {
            for &style in StyleId::VARIANTS {
                self.player.app.set_view(style, zoom);
                self.player.app.draw(None);
                let suffix = if zooms.len() > 1 { format!("-{}", u8::from(zoom)) } else { String::new() };
                self.capture_after("", &format!("{name}-{}{suffix}", style.as_ref())).await;
            }
        }
        self.player.app.set_view(StyleId::default(), Zoom::default());
    }
}

/// Plays runs in a biome until `is_good_frame`, and returns the client at that moment.
async fn play_until(
    folder: &Path,
    scratch: &Path,
    (biome, class): (&str, &str),
    is_good_frame: fn(&App) -> bool,
) -> Result<SoloCamera> {
    for run in 0..20 {
        let mut host = Host::new(&scratch.join(format!("{biome}-{run}")), None);
        host.seed_contribution = [run; 32];
        let mut player = host.launch_veteran(&scratch.join("device"), class, &only_biome(biome, "boss")?).await;
        player.play("autoplay dungeon; tap B; tap B; tap L2; tap B; tap Select; tap B; tap X; tap Y").await;
        let mut autoplay = Autoplay::with_bot(Bot::boss_hunter(1.into()));
        if player.autoplay_until(&mut autoplay, |app| app.screen() == ScreenId::Dungeon && is_good_frame(app)).await {
            return Ok(SoloCamera { folder: folder.into(), player });
        }
    }
    bail!("twenty runs gave no picture of {biome}")
}

/// Returns whether the boss is attacking in the open, with the hero on its feet and clear of the boss's sprite.
fn is_a_duel(app: &App) -> bool {
    let (replica, hero) = (app.session().replica(), app.client_world().body().position);
    let Some((boss, ..)) = app.client_world().boss(replica) else { return false };
    let is_standing =
        replica.thing(replica.status().me).is_some_and(|me| !matches!(me.pose, Pose::Dodge | Pose::Skill));
    is_a_boss_fight(app)
        && is_standing
        && hero.y > boss.position.y - TILE
        && !hero.within(boss.position, 2 * TILE)
        && boss.position.tile().around(2).all(|tile| !replica.terrain().kind(tile).wall)
}

pub async fn capture_all(folder: &Path, scratch: &Path) -> Result<()> {
    let mut camera = play_until(folder, scratch, ("thornwood", "ranger"), is_a_duel).await?;
    camera.capture_in_every_style("style", &[Zoom::default()]).await;
    camera.capture_after("tap Start; tap X; until view; tap Up; tap Right; wait 100", "pack-contrast").await;

    let host = Host::new(&scratch.join("town"), None);
    let device = scratch.join("town's");
    host.launch_veteran(&device, "rogue", &rig::easy_content()).await;
    host.restart(1).await;
    let mut camera = SoloCamera { folder: folder.into(), player: host.launch(&device, Some("Wren")) };
    camera.capture_after("until hub; wait 6000; autoplay tailor; wait 300; tap A; wait 300", "tailor").await;
    camera.capture_after("tap R1; tap A; wait 300; tap Down; wait 50", "tailor-trails").await;
    camera.capture_after("tap R1; tap A; wait 300; tap Down; tap Down; tap Down", "tailor-titles").await;
    camera.capture_after("tap R1; tap Down; tap A; wait 300", "tailor-pets").await;
    camera.capture_after("tap R1; tap Up; tap Y; wait 200", "pack-green").await;
    camera.capture_after("tap B; tap B; hold Left 900; wait 900", "pet").await;
    camera.capture_after("autoplay codex; wait 300; tap L1", "legend").await;
    Ok(())
}

/// Captures the town and each biome in every style at every zoom. These are for looking at after a change to a style
/// or to a biome's art, and are not in the docs.
pub async fn capture_survey(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("town"), None);
    let player = host.launch_veteran(&scratch.join("town's"), "warden", &rig::easy_content()).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    camera.player.play("wait 20000").await;
    camera.capture_in_every_style("town", Zoom::VARIANTS).await;
    let content = Content::embedded()?;
    for (biome, class) in content.biomes.keys().zip(content.classes.keys().cycle()) {
        let mut camera = play_until(folder, scratch, (biome, class), is_a_biome_shot).await?;
        camera.capture_in_every_style(biome, Zoom::VARIANTS).await;
    }
    Ok(())
}
