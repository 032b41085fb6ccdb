//! Tests of autoplay, the bot that scripts use to press the buttons.

use blackthorn::app::ScreenId;
use protocol::TILE;

use crate::rig::{Host, Player, play_all, play_all_until};

/// Autoplay must reset its bot for a new run even if it never saw the town in between. To test that, each player keeps
/// one script across both runs, and crosses the town with scripted presses.
#[tokio::test(start_paused = true)]
async fn a_party_on_autoplay_leaves_the_first_room_of_its_second_run() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("pi")).at_30_fps();
    host.restart(1).await;
    let mut players = ["Ash", "Birch"].map(|name| host.launch(&folder.path().join(name), Some(name)));
    play_all(&mut players, &["until hub; wait 1000"]).await;
    play_all(&mut players, &["tap L2; wait 400; tap A; tap B", "wait 1000"]).await;
    play_all(&mut players, &["wait 600", "tap L2; tap A; wait 300; tap B"]).await;

    let twice = |enter: &str| {
        format!("{enter}; until dungeon 90000; autoplay result; wait 900; tap A; until hub 900000;").repeat(2)
    };
    let leader =
        twice("wait 240000; hold Up 1500; tap A; until portal; wait 300; tap A; until entry; wait 300; tap Up; tap A");
    let member = twice("until call 900000; tap Down; tap A");
    let mut runs = 0;
    let mut start = None;
    let mut has_left = [false; 2];
    let watch = |players: &[Player]| {
        match players[0].app.replica_and_body().filter(|(world, _)| world.status().run.is_some()) {
            Some((world, body)) => {
                runs += usize::from(start.is_none());
                let start = *start.get_or_insert(body.position);
                for (has_left, player) in has_left.iter_mut().zip(players).filter(|_| runs == 2 && world.tick() > 30) {
                    *has_left |= !player.app.client_world().body().position.within(start, 10 * TILE);
                }
                return runs == 2 && (has_left == [true; 2] || world.tick() > 60 * 30);
            }
            None if players[0].app.screen() == ScreenId::Hub && !players[0].app.session().in_run() => start = None,
            None => {}
        }
        false
    };
    assert!(play_all_until(&mut players, &[&leader, &member], watch).await);
    assert_eq!(has_left, [true; 2]);
}
