//! Screenshots of the Tower's screens and of each boss's tell (the visual cue for its mechanic).

use std::path::Path;

use anyhow::{Result, ensure};
use blackthorn::app::{App, ScreenId};
use blackthorn::gfx::draw_list::Primitive;
use blackthorn::modes::tower::BattleScreen;
use game::content::Sources;
use protocol::{BattleStage, SafeWindow, Tell, TickSpan};

use crate::rig::{Host, assert_legible, play_all};
use crate::{SoloCamera, count_primitives};

const SPECIES: [&str; 20] = [
    "hare", "toad", "hedgehog", "stoat", "raven", "tortoise", "adder", "boar", "lynx", "ram", "wolf", "stag", "bear",
    "griffin", "firebird", "drake", "unicorn", "fox", "badger", "owl",
];
const BOSSES: [&str; 10] =
    ["statue", "listener", "crusher", "weeper", "timekeeper", "mirror", "illusionist", "puppeteer", "wheel", "king"];
const SUPPLIES: [&str; 7] =
    ["healing_orb_3", "barrier_3", "resurrection_staff_2", "deep_focus", "stealth", "mind_sight", "speed"];

/// Edits the database to move every climb to `floor`, with animals of a suitable level and six of each of `SUPPLIES`,
/// and restarts the server.
async fn set_up_floor(host: &Host, floor: usize) {
    host.stop().await;
    let db = host.database();
    let level = 1 + floor * floor / 170 + floor / 8;
    let rarity = ["uncommon", "rare", "epic", "legendary"][(floor / 22).min(3)];
    let sql = format!(
        "UPDATE climbs SET floor = {floor}, run_id = NULL, retrying = 0; UPDATE climbers SET wounds = '[]';
         UPDATE characters SET rests_until = 0; DELETE FROM notices;
         UPDATE animals SET level = {level}, rarity = '{rarity}' WHERE place IS NOT NULL"
    );
    db.execute_batch(&sql).unwrap();
    for (nth, species) in SPECIES.iter().cycle().skip(floor / 10 * 3 + floor % 10 % 9).take(9).enumerate() {
        db.execute("UPDATE animals SET species = ? WHERE id = ?", (species, nth as i64 + 1)).unwrap();
    }
    for supply in SUPPLIES {
        db.execute("INSERT OR REPLACE INTO stock SELECT id, 'supply', ?, 6 FROM characters", [supply]).unwrap();
    }
    drop(db);
    host.restart_with(1, &Sources::embedded()).await;
}

fn is_showing_tell(app: &App) -> bool {
    let Some(state) = app.session().battle().map(|fight| &fight.state) else { return false };
    let is_winding_up =
        state.enemies.iter().any(|enemy| enemy.attack.is_some_and(|attack| attack.windup.end == state.tick + 3));
    let is_flashing =
        count_primitives(app, |look| matches!(look, Primitive::Sprite(_, style) if style.silhouette.is_some())) > 0;
    let is_late_mechanic = state.mechanic.is_some_and(|mechanic| mechanic.index >= 6);
    let is_good_frame = match state.tell().filter(|_| !is_late_mechanic) {
        None => is_winding_up && state.tick > 40,
        Some(_) if app.session().battle().is_some_and(|fight| fight.card.floor == 100) => false,
        Some(Tell::Gaze(TickSpan { end, .. })) => end == state.tick + 12,
        Some(Tell::Hearing | Tell::Shame { .. }) => state.stage == BattleStage::Fighting,
        Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) => window == SafeWindow::Shut,
        Some(Tell::Regrowth { is_interrupted: is_broken, interrupt_percent: break_percent, .. }) => {
            !is_broken && break_percent > 50
        }
        Some(Tell::Illusion { is_shuffling }) => !is_shuffling && state.tick > 90,
        Some(_) => is_winding_up,
    };
    let is_menu_closed = app.base_screen::<BattleScreen>().is_some_and(|screen| screen.view.menu.is_none());
    app.screen() == ScreenId::Battle && is_menu_closed && is_good_frame && !is_flashing
}

pub async fn capture_solo(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("tower"), Some("192.168.1.20"));
    let device = scratch.join("climber");
    let player = host.launch_veteran(&device, "mage", &Sources::embedded()).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    camera.player.play("autoplay landing").await;
    host.stop().await;
    for (species, rarity) in
        SPECIES.iter().take(17).zip(["uncommon", "rare", "common", "epic", "legendary"].iter().cycle())
    {
        host.database()
            .execute("INSERT INTO animals (character_id, species, rarity) VALUES (1, ?, ?)", [species, rarity])?;
    }
    host.database()
        .execute_batch("DELETE FROM items WHERE id % 4 = 0 AND holder = 'stash'; UPDATE characters SET token = 5200")?;

    for (hall, boss) in BOSSES.iter().enumerate() {
        set_up_floor(&host, 10 * hall + 9).await;
        camera.player = host.launch(&device, Some("Wren"));
        camera.player.play("until landing; wait 300").await;
        assert_legible(&camera.player.app);
        if hall == 0 {
            camera.capture_after("", "tower-hint").await;
            camera.capture_after("tap Right; tap A; until shop", "tower-shop").await;
            camera.capture_after("tap B; tap Left; tap A; until battle; tap Y", "tower-satchel").await;
        }
        // The listener and the weeper are captured before the potion that counters them is used. Attacking them without
        // it is fatal, so the script only waits.
        let play =
            if [1, 3].contains(&hall) { "autoplay battle; wait 9000" } else { "autoplay battle; autoplay landing" };
        ensure!(camera.player.play_until(play, is_showing_tell).await, "the {boss} showed no tell");
        camera.capture_after("", &format!("tower-{boss}")).await;
        camera.player.play("autoplay landing; wait 400").await;
        if hall == 4 {
            camera.capture_after("", "tower-landing").await;
        }
    }
    camera.capture_after("", "tower-summit").await;
    host.stop().await;
    host.database().execute_batch("UPDATE animals SET level = 41 WHERE level > 41")?;
    host.restart_with(1, &Sources::embedded()).await;
    camera.capture_after("wait 2000; tap Right; tap Right; tap A; until crates", "crates").await;
    camera.capture_after("tap A; wait 2500", "prize").await;
    camera.capture_after("tap A; tap R1; tap Left; wait 100", "prizes").await;
    camera.capture_after("tap B; tap Right; tap A; until stable; tap Y; tap Right", "armoury").await;
    camera.capture_after("tap A; until stable; wait 100", "stable").await;
    camera.capture_after("tap B; tap Left; tap Left; tap Left; tap A; until hub; autoplay tower", "tower").await;
    camera.capture_after("tap B; wait 4000", "tower-gate").await;
    Ok(())
}

pub async fn capture_squad(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("squad"), Some("192.168.1.20"));
    let mut squad = Vec::new();
    let shot = |name| format!("shot {}/{name}.png", folder.display());
    host.restart(1).await;
    for name in ["Wrenlock", "Sloe", "Hawthornella"] {
        squad.push(host.launch(&scratch.join(name), Some(name)));
        play_all(&mut squad, &["until hub"]).await;
    }
    play_all(&mut squad, &["autoplay tower; tap Down; tap A; until landing; wait 300", "wait 1"]).await;
    let code = squad[0].app.session().tower().climbs[0].code.clone();
    let join = format!("autoplay tower; tap Up; tap A; type {code}; tap Start; until landing; wait 300; tap A");
    play_all(&mut squad, &["wait 1", &join, "wait 1"]).await;
    play_all(
        &mut squad,
        &[&format!("tap Left; tap Left; tap A; wait 300; {}; tap B; tap Right; tap Right", shot("squad")), "wait 1"],
    )
    .await;
    play_all(&mut squad, &["wait 1", "wait 1", &join]).await;
    set_up_floor(&host, 46).await;
    play_all(&mut squad, &["wait 2000"]).await;
    play_all(&mut squad, &[&format!("wait 300; {}", shot("tower-squad"))]).await;
    let start = "autoplay battle; autoplay landing";
    let follow = "until battle; autoplay landing";
    let found = crate::rig::play_all_until(&mut squad, &[start, follow], |squad| is_showing_tell(&squad[0].app)).await;
    ensure!(found, "no enemy attacked the squad");
    play_all(&mut squad, &[&shot("tower-battle"), "wait 1"]).await;
    play_all(&mut squad, &["autoplay landing; wait 300"]).await;
    let look = format!("tap R2; tap L1; tap Right; tap Right; tap A; wait 200; {}; tap B", shot("tower-chat"));
    play_all(&mut squad, &[&format!("{look}; tap Right; tap A; tap L1; wait 200; {}", shot("records")), "wait 1"])
        .await;
    Ok(())
}
