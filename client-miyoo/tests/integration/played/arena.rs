//! Tests of arena lobbies, matches and seed verification, through real clients.

use std::path::Path;

use blackthorn::app::{App, ScreenId};
use blackthorn::net::session::Phase;
use blackthorn::platform::data_folder::open_saves;
use blackthorn::saves::FairnessStatus;
use game::content::Sources;
use protocol::RunReport;

use crate::rig::{Host, Player, Wifi, assert_legible, play_all, play_all_until, shows};

const NAMES: [&str; 8] = ["Ash", "WWWWWWWWWWWW", "Cinder", "Dock", "Elder", "Fern", "Gorse", "Haw"];
const GIVE_UP: &str = "tap Start; until pause; tap Up; tap Up; tap Up; tap A; tap Down; tap A";

fn report(player: &Player) -> &RunReport {
    let Phase::Result(report) = &player.app.session().phase else { panic!("there is no result") };
    report
}

fn fairness_statuses(device: &Path) -> Vec<FairnessStatus> {
    open_saves(device).history.entries().iter().map(|entry| entry.fairness).collect()
}

/// Launches a client for each name. The first creates an arena lobby, and the others join it.
async fn fill_lobby(host: &Host, folder: &Path, names: &[&str]) -> Vec<Player> {
    let mut players = Vec::new();
    for name in names {
        players.push(host.launch(&folder.join(name), Some(name)));
        play_all(&mut players, &["until hub"]).await;
    }
    play_all(&mut players, &["autoplay lobby", "autoplay arena"]).await;
    play_all(&mut players, &["wait 3000", "wait 2000; tap Down; tap A; until lobby; wait 20000"]).await;
    players
}

#[tokio::test(start_paused = true)]
async fn eight_players_finish_a_match_over_a_slow_link_and_each_verifies_the_seed() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).via(&Wifi::new(150, 30)).at_30_fps();
    host.restart(1).await;
    let mut players = fill_lobby(&host, folder.path(), &NAMES).await;
    for player in players.iter() {
        assert_legible(&player.app);
    }
    play_all(
        &mut players,
        &["tap A; until candy; autoplay result; wait 2000", "until candy; autoplay result; wait 2000"],
    )
    .await;

    let rows = &report(&players[0]).podium.as_ref().unwrap().rows;
    assert!(rows.len() == 8 && rows.iter().all(|row| row.score.parse::<u32>().unwrap() >= 300), "{rows:?}");
    for (player, name) in players.iter().zip(NAMES) {
        let report = report(player);
        let place = rows.iter().position(|row| row.name == name).unwrap();
        assert_eq!((&report.podium.as_ref().unwrap().rows, report.seconds), (rows, 180));
        assert_eq!(u64::from(report.gained[0].amount), [90, 60, 45, 30, 20, 15, 10, 10][place]);
        assert!(
            shows(&player.app, "Fair draw") && fairness_statuses(&folder.path().join(name)) == [FairnessStatus::Fair]
        );
        assert_legible(&player.app);
    }
    play_all(&mut players, &["tap A; until lobby; wait 1000; tap A; until candy", "tap A; until candy"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_guest_can_leave_a_match_and_be_kicked_and_the_lobby_outlives_its_host() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).at_30_fps();
    host.restart(1).await;
    let mut players = fill_lobby(&host, folder.path(), &NAMES[..3]).await;
    play_all(&mut players, &["tap Down; tap Left; tap Left; wait 300", "tap Right; tap A; wait 600"]).await;
    assert!(players.iter().all(|player| player.app.screen() == ScreenId::Lobby && shows(&player.app, "1:00")));

    play_all(
        &mut players,
        &["tap A; until candy", &format!("until candy; wait 5000; {GIVE_UP}; until result; wait 500"), ""],
    )
    .await;
    assert!(
        shows(&players[1].app, "You left")
            && shows(&players[1].app, "Sealed")
            && report(&players[1]).gained.iter().all(|it| it.amount == 0)
    );
    play_all(&mut players, &["autoplay result; autoplay lobby; wait 15000"]).await;
    assert_eq!(fairness_statuses(&folder.path().join(NAMES[1])), [FairnessStatus::Fair]);

    play_all(&mut players, &["tap Up; tap Y; wait 300; tap B; until hub; wait 300", ""]).await;
    let left: Vec<_> = players.iter().filter_map(|player| player.app.session().social.lobby.as_ref()).collect();
    assert!(left.len() == 1 && left[0].members.len() == 1, "{left:?}");
}

#[tokio::test(start_paused = true)]
async fn offline_every_game_can_be_played_to_its_podium_and_costs_no_gear() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None).at_30_fps();
    host.restart(1).await;
    let mut player = host.launch(folder.path(), Some("Wren"));
    player.play("autoplay lobby; wait 300").await;
    let mut before = player.app.session().profile.clone().unwrap();
    for game in ["Candy Cannon", "Race", "Last Alive", "Score Attack", "Co-op", "The Delve"] {
        assert_legible(&player.app);
        player.play("tap Down; tap Left; tap Up; tap A; wait 1000; autoplay result; wait 1000").await;
        assert!(shows(&player.app, game) && shows(&player.app, "Fair draw"), "{game}");
        assert_legible(&player.app);
        before.crux += report(&player).gained.iter().map(|price| u64::from(price.amount)).sum::<u64>();
        player.play("tap A; until lobby; tap Right; wait 300").await;
    }
    let after = player.app.session().profile.clone().unwrap();
    assert_eq!(protocol::Profile { market: before.market.clone(), ..after }, before);
}

#[tokio::test(start_paused = true)]
async fn a_ruleset_that_is_only_a_file_is_offered_and_played() {
    let ruleset = r#"
        name = "Coin Dash"
        blurb = "Pairs, one minute, and mind your swing."
        rivals = true
        seats = 4
        bots_fill_to = 4
        team_size = 2
        friendly_fire = true
        exits = 0

        [arena]
        art = "mode.other"
        order = 0
        wins = "score"
        aim = "Grab the coins"
        deadline = { minutes = { usual = 1, from = [1] } }
        pay = [77, 33]
        portal = "unstable"
        rooms = [3, 3]
        packs = [0, 1]
        strength = { health = 50, attack = 10 }
        kit = { level = 3, potions = 1 }
        points = { crux = 1, kill = 5 }
        recovers = 2000
    "#;
    let folder = tempfile::tempdir().unwrap();
    let mut sources = Sources::embedded();
    sources.set("content/rulesets/coin_dash.toml", ruleset);
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).at_30_fps();
    host.restart_with(1, &sources).await;
    let mut player = host.launch(folder.path(), Some("Wren"));
    player.play("autoplay lobby; tap Right; wait 300").await;
    assert!(shows(&player.app, "Coin Dash") && shows(&player.app, "Pairs, one minute"));
    assert!(player.play_until("tap A; until dungeon; wait 3000", |app| shows(app, "Grab the coins")).await);
    player.play("autoplay result").await;
    let report = report(&player);
    let podium = report.podium.as_ref().unwrap();
    assert_eq!(
        (&*podium.game, report.seconds, podium.rows.iter().map(|row| row.place).collect()),
        ("Coin Dash", 60, vec![1, 1, 2, 2])
    );
    assert_eq!(report.gained[0].amount, if podium.is_won { 77 } else { 33 });
}

#[tokio::test(start_paused = true)]
async fn an_aborted_match_is_recorded_and_a_false_secret_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).at_30_fps();
    host.restart(1).await;
    let mut alone = [host.launch(folder.path(), Some("Wren"))];
    for cheats in [false, true] {
        play_all(&mut alone, &["autoplay candy; wait 4000"]).await;
        host.stop().await;
        if cheats {
            host.database().execute("UPDATE runs SET secret = zeroblob(32)", []).unwrap();
        }
        host.restart(2).await;
        let is_warned = |app: &App| shows(app, "false secret");
        assert_eq!(play_all_until(&mut alone, &["wait 8000"], |all| is_warned(&all[0].app)).await, cheats);
    }
    assert_eq!(fairness_statuses(folder.path()), [FairnessStatus::Broken, FairnessStatus::Aborted]);
    play_all(&mut alone, &["wait 8000; autoplay arena; tap Y; until history"]).await;
    assert!(shows(&alone[0].app, "False secret") && shows(&alone[0].app, "Called off"));
    assert_legible(&alone[0].app);
}

#[tokio::test(start_paused = true)]
async fn a_guest_who_misses_the_seed_exchange_delays_nobody_and_is_notified() {
    let folder = tempfile::tempdir().unwrap();
    let wifi = Wifi::new(60, 10);
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).at_30_fps();
    host.restart(1).await;
    let mut players = fill_lobby(&host, folder.path(), &NAMES[..1]).await;
    let mut lagging_host = host.via(&wifi);
    lagging_host.seed_contribution = [4; 32];
    players.push(lagging_host.launch(&folder.path().join("late"), Some("Rue")));
    play_all(&mut players, &["", "autoplay arena; wait 2000; tap Down; tap A; until lobby; wait 500"]).await;
    wifi.cut(5000);
    play_all(&mut players, &["tap A; until candy 3500", ""]).await;
    play_all(&mut players, &["until candy; autoplay result; wait 2000"]).await;
    assert_eq!(
        [NAMES[0], "late"].map(|device| fairness_statuses(&folder.path().join(device))),
        [[FairnessStatus::Fair], [FairnessStatus::LeftOut]]
    );
    assert!(shows(&players[1].app, "Left out"));
}
