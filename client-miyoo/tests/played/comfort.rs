//! Tests of onboarding and comfort features: tips, the easier first run, button remapping and the battery display.

use blackthorn::app::{App, Name};
use blackthorn::battery::Battery;
use game::content::Sources;
use tempfile::TempDir;

use crate::rig::{self, Host, Player, shows};

const SETTINGS: &str = "tap Start; tap Down; tap A; until settings";

async fn newcomer(sources: &Sources) -> (TempDir, Host, Player) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None);
    host.restart_with(6, sources).await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    player.play("until hub").await;
    (folder, host, player)
}

#[tokio::test(start_paused = true)]
async fn the_keeper_says_what_to_do_next_and_does_not_repeat_himself() {
    let (folder, host, mut player) = newcomer(&rig::gentle()).await;
    player.play("wait 1000").await;
    assert!(shows(&player.0, "Welcome to the Hollow"));
    player.play("wait 9000").await;
    drop(player);
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    assert!(!player.play_until("until hub; wait 3000", |app| shows(app, "Welcome to the Hollow")).await);
    player.play("autoplay result; autoplay hub; wait 1000").await;
    assert!(shows(&player.0, "You own better than you wear"), "{:?}", player.0.state().text);
}

#[tokio::test(start_paused = true)]
async fn the_first_run_hurts_less() {
    async fn worst_wound(sources: &Sources) -> u16 {
        let (_folder, _host, mut player) = newcomer(sources).await;
        let wound =
            |app: &App| app.session().replica.status().run.as_ref().map_or(0, |run| run.health.1 - run.health.0);
        let (mut before, mut worst) = (0, 0);
        let watch = |app: &App| {
            worst = worst.max(wound(app).saturating_sub(std::mem::replace(&mut before, wound(app))));
            false
        };
        player.play_until("autoplay result", watch).await;
        worst
    }
    let with = |attack: &str| rig::edited(Sources::embedded(), "content/portals.toml", "80, attack = 33 }", attack);
    let (gentle, whole) = (worst_wound(&Sources::embedded()).await, worst_wound(&with("80, attack = 100 }")).await);
    assert!(gentle < whole, "{gentle} against {whole}");
}

/// This uses `autoplay`, which is closer to a new player than the simulation's bot: it sees the world with a delay, and
/// never changes its gear.
#[tokio::test(start_paused = true)]
async fn nearly_every_first_run_is_survived_with_the_buttons_alone() {
    let mut deaths = Vec::new();
    for seed in 1..=60 {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), None);
        host.restart_with(seed, &Sources::embedded()).await;
        let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
        player.play("until hub; autoplay result; wait 1500").await;
        deaths.extend((!shows(&player.0, "Extracted")).then_some(seed));
        host.stop().await;
    }
    println!("died on the seeds {deaths:?}");
    assert!(deaths.len() <= 3);
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_given_to_an_action_does_it_in_a_fight_and_is_remembered() {
    let (folder, host, mut player) = newcomer(&rig::gentle()).await;
    let map_on_x = "tap Up; tap Up; tap Up; tap A; until buttons; tap Up; tap Up; tap Up; tap A; tap X; tap B; tap B";
    player.play(&format!("{SETTINGS}; {map_on_x}")).await;
    drop(player);
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    assert_eq!(player.play("autoplay dungeon; tap L2; wait 300").await["screen"], Name::Dungeon.to_string());
    player.play("tap X; until map; tap B; until dungeon").await;
}

#[tokio::test(start_paused = true)]
async fn the_battery_is_shown_warns_once_and_can_be_saved() {
    let (_folder, _host, mut player) = newcomer(&rig::gentle()).await;
    for (left, warns) in [(80, false), (15, true), (14, false), (5, true)] {
        player.0.set_battery(Some(Battery::Percent(left)));
        player.play("wait 100").await;
        assert!(shows(&player.0, &format!("{left}%")));
        assert_eq!(shows(&player.0, "The battery is down"), warns, "at {left}%");
        player.play("wait 5000").await;
    }
    assert_eq!(player.0.frames_a_second(), 60);
    player.play(&format!("{SETTINGS}; tap Up; tap Up; tap Up; tap Up; tap A")).await;
    assert_eq!(player.0.frames_a_second(), 30);
}
