//! Tests of onboarding and comfort features: tips, the easier first run, button remapping and the battery display.

use blackthorn::app::{App, ScreenId};
use blackthorn::battery::Battery;
use blackthorn::dev::autoplay::Autoplay;
use game::content::Sources;
use game::modes::dungeon::bot::{Bot, Stay};
use tempfile::TempDir;

use crate::rig::{self, Host, Player, Wifi, shows};

const SETTINGS: &str = "tap Start; tap Down; tap A; until settings";

async fn new_player(sources: &Sources) -> (TempDir, Host, Player) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None);
    host.restart_with(6, sources).await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    player.play("until hub").await;
    (folder, host, player)
}

#[tokio::test(start_paused = true)]
async fn tips_say_what_to_do_next_and_are_not_repeated() {
    let (folder, host, mut player) = new_player(&rig::easy_content()).await;
    player.play("wait 1000").await;
    assert!(shows(&player.app, "Welcome to the Hollow"));
    player.play("wait 9000").await;
    drop(player);
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    assert!(!player.play_until("until hub; wait 3000", |app| shows(app, "Welcome to the Hollow")).await);
    player.play("autoplay result; autoplay hub; wait 1000").await;
    assert!(shows(&player.app, "A perk waits"), "{:?}", player.app.script_state().text);
}

#[tokio::test(start_paused = true)]
async fn the_first_run_hurts_less() {
    async fn biggest_hit(sources: &Sources) -> u16 {
        let (_folder, _host, mut player) = new_player(sources).await;
        let missing_health = |app: &App| {
            app.session().replica().status().run.as_ref().map_or(0, |run| run.health.max - run.health.current)
        };
        let mut before = 0;
        let mut worst = 0;
        let watch = |app: &App| {
            worst = worst.max(missing_health(app).saturating_sub(std::mem::replace(&mut before, missing_health(app))));
            false
        };
        player.play_until("autoplay result", watch).await;
        worst
    }
    let with =
        |attack: &str| rig::edit_content(Sources::embedded(), "content/portals.toml", "70, attack = 35 }", attack);
    let reduced = biggest_hit(&Sources::embedded()).await;
    let full = biggest_hit(&with("70, attack = 100 }")).await;
    assert!(reduced < full, "{reduced} against {full}");
}

/// This test uses `autoplay`, which is closer to a new player than the balance simulation's bot: `autoplay` sees the
/// world with a delay, and needs time for its menus.
#[tokio::test(start_paused = true)]
async fn a_first_run_is_survived_with_the_buttons_alone() {
    assert_eq!(fatal_seeds(3).await, [0; 0]);
}

#[tokio::test(start_paused = true)]
#[ignore = "long: `make test-long` runs it"]
async fn nearly_every_first_run_is_survived_with_the_buttons_alone() {
    let deaths = fatal_seeds(60).await;
    assert!(deaths.len() <= 3, "died on the seeds {deaths:?}");
}

/// Autoplays a new character's first run on each seed from 1 to `seeds`, and returns those that it did not survive.
async fn fatal_seeds(seeds: u8) -> Vec<u8> {
    let mut deaths = Vec::new();
    for seed in 1..=seeds {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), None);
        host.restart_with(seed, &Sources::embedded()).await;
        let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
        player.play("until hub; autoplay result; wait 1500").await;
        deaths.extend((!shows(&player.app, "Extracted")).then_some(seed));
        host.stop().await;
    }
    deaths
}

#[tokio::test(start_paused = true)]
#[ignore = "long: `make test-long` runs it"]
async fn most_second_to_fifth_runs_are_survived_with_the_buttons_and_lag() {
    let mut survived = [0; 5];
    for seed in 101..=124 {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), Some("pi")).via(&Wifi::new(150, 50)).at_30_fps();
        host.restart_with(seed, &Sources::embedded()).await;
        let mut player = host.launch(&folder.path().join("device"), None);
        let class = "tap Right; ".repeat(usize::from(seed % 4));
        let create = format!("until create; tap Up; tap Up; {class}tap Down; tap Down; tap A; until hub");
        player.play(&format!("until title; tap Up; tap Up; tap Up; tap A; type pi; tap Start; {create}")).await;
        for (run, count) in (0..).zip(&mut survived) {
            player.play("autoplay dungeon").await;
            let middling = Bot::new((u64::from(seed) << 8 | run).into(), 10).staying(Stay::ForChests(2));
            player.autoplay_until(&mut Autoplay::with_bot(middling), |_| false).await;
            *count += u32::from(shows(&player.app, "Extracted"));
            player.play("wait 500; tap R1; wait 800; autoplay hub").await;
            sell_stash(&mut player).await;
        }
        host.stop().await;
    }
    println!("of 24 characters, these survived each run: {survived:?}");
    assert!(survived[1..].iter().sum::<u32>() * 100 >= 70 * 4 * 24, "{survived:?}");
}

/// Sells items one by one while the stash is too full for a portal.
async fn sell_stash(player: &mut Player) {
    while player.app.session().profile.as_ref().is_some_and(|it| it.stash.len() > it.stash_size.into()) {
        player.play("autoplay compactor; wait 300; tap Y; wait 200; tap Down; tap A; wait 800").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_remapped_button_works_in_a_dungeon_and_is_saved() {
    let (folder, host, mut player) = new_player(&rig::easy_content()).await;
    let map_on_x =
        "tap Up; tap Up; tap Up; tap Up; tap A; until buttons; tap Up; tap Up; tap Up; tap A; tap X; tap B; tap B";
    player.play(&format!("{SETTINGS}; {map_on_x}")).await;
    drop(player);
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    assert_eq!(player.play("autoplay dungeon; tap L2; wait 300").await["screen"], ScreenId::Dungeon.to_string());
    player.play("tap X; until map; tap B; until dungeon").await;
}

#[tokio::test(start_paused = true)]
async fn the_battery_is_shown_and_warns_once_and_the_saver_halves_the_frame_rate() {
    let (_folder, _host, mut player) = new_player(&rig::easy_content()).await;
    for (left, warns) in [(80, false), (15, true), (14, false), (5, true)] {
        player.app.set_battery(Some(Battery::Percent(left)));
        player.play("wait 100").await;
        assert!(shows(&player.app, &format!("{left}%")));
        assert_eq!(shows(&player.app, "The battery is down"), warns, "at {left}%");
        player.play("wait 5000").await;
    }
    assert_eq!(player.app.frames_per_second(), 60);
    player.play(&format!("{SETTINGS}; tap Up; tap Up; tap Up; tap Up; tap Up; tap A")).await;
    assert_eq!(player.app.frames_per_second(), 30);
}
