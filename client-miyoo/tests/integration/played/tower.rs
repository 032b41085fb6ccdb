//! Tests of the Tower, through real clients.

use blackthorn::app::{App, ScreenId};
use blackthorn::audio::{AudioCommand, Clip, Sound};
use blackthorn::input::button::{Button, RawInput};
use protocol::{Landing, LandingKind};

use crate::rig::{FRAME_MS, Host, Player, Wifi, assert_legible, play_all, play_all_until, shows};

const NAMES: [&str; 3] = ["Ash", "WWWWWWWWWWWW", "Cinder"];
const FIGHT: &str = "until battle 3000; autoplay landing; wait 300";
/// A script that buys the shop's default item and returns to the landing (the screen between battles). The default is
/// the supply that the next boss is known to require, or else the smallest healing orb.
const BUY: &str = "tap Right; tap A; until shop; tap A; wait 500; tap B; tap Left";

fn landing(player: &Player) -> &Landing {
    player.app.session().landing().unwrap()
}

/// Plays the scripts and asserts that text is legible, except in frames where damage numbers or toasts may cover it.
async fn play_checking_text(players: &mut [Player], scripts: &[&str]) {
    let check = |players: &[Player]| {
        let is_still = |app: &&App| app.is_screen_ready() && !app.has_toast() && !app.session().is_in_gameplay();
        for app in players.iter().map(|player| &player.app).filter(is_still) {
            assert_legible(app);
        }
        false
    };
    play_all_until(players, scripts, check).await;
}

/// Readies the members, has the leader start the battle, and then plays the `fight` script.
async fn start_battle(players: &mut [Player], fight: &str) {
    play_checking_text(players, &[&format!("wait 600; tap A; {fight}"), &format!("tap A; {fight}")]).await;
}

#[tokio::test(start_paused = true)]
async fn three_players_invite_ready_climb_past_the_first_boss_wipe_wait_and_resume() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).via(&Wifi::new(150, 30));
    host.restart(1).await;
    let mut players = Vec::new();
    for name in NAMES {
        players.push(host.launch(&folder.path().join(name), Some(name)));
        play_all(&mut players, &["until hub"]).await;
    }
    let invite = "tap Down; tap A; until landing; wait 300; tap Left; tap Left; tap A; until squad; wait 600; \
                  tap Down; tap A; wait 600; tap Down; tap A; wait 600; tap B; tap Right; tap Right";
    play_checking_text(&mut players, &["autoplay tower", "wait 1"]).await;
    play_checking_text(&mut players, &[invite, "wait 1"]).await;
    assert!(shows(&players[1].app, "Ash asks you into a squad"));
    play_checking_text(&mut players, &["wait 1", "autoplay tower; tap Down; tap Down; tap A; until landing; wait 600"])
        .await;
    assert!(players.iter().all(|player| landing(player).climb.members.len() == 3));
    play_checking_text(&mut players, &["tap A; wait 600", "wait 1"]).await;
    assert!(shows(&players[0].app, "Waiting for") && players[0].app.screen() == ScreenId::Landing);

    for floor in 2..=10 {
        if floor == 10 {
            // Nobody has lost to the boss, so the shop does not start on its potion.
            play_checking_text(
                &mut players,
                &[&BUY.replace("until shop;", &format!("until shop; {}", "tap Up;".repeat(5)))],
            )
            .await;
        } else if floor == 5 || floor >= 8 {
            play_checking_text(&mut players, &[BUY]).await;
        }
        start_battle(&mut players, FIGHT).await;
        assert!(players.iter().all(|player| shows(&player.app, &format!("Floor {floor} cleared"))), "floor {floor}");
    }
    assert_eq!((landing(&players[2]).climb.floor, landing(&players[2]).kind), (11, LandingKind::SafeFloor));
    let run_tokens = landing(&players[0]).climb.tokens;
    let wallet = players[0].app.session().tower().tokens;

    // Clear one more floor, then press nothing so that the squad wipes.
    start_battle(&mut players, FIGHT).await;
    start_battle(&mut players, "until battle 3000; until landing 200000; wait 300").await;
    let climb = &landing(&players[0]).climb;
    assert_eq!((climb.floor, climb.tokens, players[0].app.session().tower().tokens), (11, run_tokens, wallet + 295));
    assert!(
        players
            .iter()
            .all(|player| shows(&player.app, "Beaten on floor 13") && shows(&player.app, "must rest for 2:5"))
    );
    play_checking_text(&mut players, &["wait 170000; tap A; wait 600", "tap A"]).await;
    assert!(players[0].app.screen() == ScreenId::Landing && shows(&players[0].app, "s more."));
    play_checking_text(&mut players, &[&format!("wait 9000; tap A; {FIGHT}"), "until battle 12000; autoplay landing"])
        .await;
    assert!(players.iter().all(|player| landing(player).climb.floor == 12));
}

#[tokio::test(start_paused = true)]
async fn offline_a_new_player_climbs_opens_a_crate_trains_and_comes_back_another_day() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None);
    host.restart(1).await;
    let mut alone = [host.launch(folder.path(), Some("Wren"))];
    play_checking_text(&mut alone, &["autoplay landing; wait 300"]).await;
    for _ in 2..=5 {
        start_battle(&mut alone, FIGHT).await;
    }
    play_checking_text(&mut alone, &["tap Right; tap Right; tap A; until crates; tap A; wait 2500"]).await;
    let prize = alone[0].app.session().tower().prizes[0].clone();
    assert!(shows(&alone[0].app, &prize.name) && prize.source == "Mythic Crate");

    // The pause menu stops a battle, and so does quitting the game.
    play_checking_text(
        &mut alone,
        &["tap A; tap B; tap Left; tap Left; wait 400000; tap A; until battle; wait 3000; tap Start; wait 300"],
    )
    .await;
    let paused = alone[0].app.session().battle().cloned();
    play_checking_text(&mut alone, &["wait 30000"]).await;
    assert_eq!(alone[0].app.session().battle().cloned(), paused);
    host.restart(1).await;
    let mut alone = [host.launch(folder.path(), Some("Wren"))];
    play_checking_text(&mut alone, &["until landing; wait 300"]).await;
    assert!(landing(&alone[0]).climb.floor == 5 && shows(&alone[0].app, "cost you nothing"));

    let retreat = "tap Left; tap A; tap Down; tap A; wait 300";
    play_checking_text(
        &mut alone,
        &[&format!("{retreat}; tap Left; tap Left; tap A; until stable; tap X; wait 200; tap B")],
    )
    .await;
    assert_eq!(alone[0].app.session().tower().animals[0].level.current, 2);
    play_checking_text(
        &mut alone,
        &["tap Right; tap A; until hub; autoplay tower; tap L1; until records; wait 300; tap Right; wait 50"],
    )
    .await;
    assert!(shows(&alone[0].app, "Wren") && shows(&alone[0].app, "5"));
    play_checking_text(&mut alone, &["tap B; autoplay stable; tap Y; until armoury; tap B; tap B; autoplay result"])
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_heal_that_cannot_be_made_plays_one_error_sound() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None);
    host.restart(1).await;
    let mut player = host.launch(folder.path(), Some("Wren"));
    player.play("autoplay landing; wait 600; tap A; until battle 3000; wait 600").await;

    let error = Clip::sound(Sound::MenuDeny.as_ref()).unwrap();
    let is_error = |command: &AudioCommand| matches!(command, AudioCommand::Play(clip, _) if *clip == error);
    let mut errors = 0;
    for _ in 0..20 {
        player.app.frame(&RawInput { held: Button::X.into(), ..RawInput::default() }, FRAME_MS, None);
        errors += player.app.drain_audio_commands().filter(is_error).count();
    }
    assert_eq!(errors, 1);
}

#[tokio::test(start_paused = true)]
async fn offline_a_player_tends_an_animal_learns_a_bosss_answer_by_losing_and_never_waits() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None);
    host.restart(1).await;
    host.launch(folder.path(), Some("Wren"))
        .play("autoplay landing; wait 600; tap A; until battle; autoplay landing")
        .await;
    host.stop().await;
    host.database().execute_batch("UPDATE climbs SET floor = 9; UPDATE climbers SET wounds = '[0, 200]'").unwrap();
    host.restart(1).await;
    let mut alone = [host.launch(folder.path(), Some("Wren"))];
    let tend = "tap Left; tap Left; tap A; until supplies; tap A; wait 300; tap B; tap Right; tap Right";
    play_checking_text(&mut alone, &[&format!("until landing; wait 600; {BUY}; {tend}")]).await;
    assert!(landing(&alone[0]).climb.members[0].animals.iter().all(|it| it.health.current == it.health.max));

    for is_told in [false, true] {
        assert_eq!(shows(&alone[0].app, "Deep Focus"), is_told);
        play_checking_text(&mut alone, &["tap A; until battle; wait 300"]).await;
        assert_eq!(shows(&alone[0].app, "Deep Focus"), is_told);
        play_checking_text(&mut alone, &["until landing; wait 600"]).await;
    }
    assert_eq!(landing(&alone[0]).climb.floor, 1);
    play_checking_text(&mut alone, &["tap A; until battle 1000"]).await;
}
