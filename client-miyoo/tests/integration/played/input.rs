//! Tests of input handling: the order of presses, what they act on, and the pause menu in a match.

use std::collections::BTreeSet;
use std::time::Duration;

use blackthorn::app::{App, ScreenId};
use blackthorn::gfx::render::{Renderer, Scaler};
use blackthorn::input::button::{Button, RawInput};
use tempfile::TempDir;

use crate::rig::{self, FRAME_MS, Host, Player, shows};

const NAME_KEYBOARD: &str = "until title; tap A; until create; tap Down; tap A";
const SAVE_AND_QUIT: &str = "tap Start; until pause; tap Up; tap A";

async fn offline_world() -> (TempDir, Host) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None);
    host.restart(6).await;
    (folder, host)
}

/// Opens the Town Compactor (the shop that buys items) with the cursor on the newest item. That item and its neighbour
/// are cheap enough to sell without confirmation.
async fn open_compactor() -> (TempDir, Host, Player) {
    let (folder, host) = offline_world().await;
    let mut player = host.launch_veteran(&folder.path().join("device"), "rogue", &rig::easy_content()).await;
    player.play("autoplay compactor").await;
    (folder, host, player)
}

/// Returns the stash's item ids, newest first, which is their order on the selling screen.
fn stash_ids(player: &Player) -> Vec<i64> {
    let mut ids: Vec<i64> = player.app.session().profile.as_ref().unwrap().stash.iter().map(|item| item.id.0).collect();
    ids.sort_by_key(|id| -id);
    ids
}

/// Plays one frame in which each of `buttons` is pressed and released in turn, and then lets the server work.
async fn one_frame(player: &mut Player, buttons: &[Button]) {
    let mut input = RawInput::default();
    for &button in buttons {
        input.set(button, true);
        input.set(button, false);
    }
    player.app.frame(&input, FRAME_MS, None);
    tokio::time::sleep(Duration::from_millis(FRAME_MS.into())).await;
}

fn tick(app: &App) -> u32 {
    let session = app.session();
    let other = session.candy().map(|it| it.state.tick).or(session.battle().map(|it| it.state.tick));
    other.unwrap_or_else(|| session.replica().tick())
}

/// Asserts that Start opens the pause menu over `screen`, that the game stops, and that closing the menu returns there.
async fn assert_start_pauses(player: &mut Player, screen: ScreenId) {
    assert_eq!(player.app.screen(), screen);
    player.play("tap Start; wait 300").await;
    assert_eq!(player.app.screen(), ScreenId::Pause, "from {screen}");
    let before = tick(&player.app);
    player.play("wait 3000").await;
    assert_eq!(tick(&player.app), before, "time runs behind the menu over {screen}");
    player.play("tap B; wait 300").await;
    assert_eq!(player.app.screen(), screen);
}

#[tokio::test(start_paused = true)]
async fn buttons_pressed_at_once_type_the_letter_that_was_shown() {
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), None);
    let script = format!("{NAME_KEYBOARD}; hold A+Right 50; hold Down+A 50; tap A; tap Start; tap A; until hub");
    assert_eq!(player.play(&script).await["name"], "Abl");
}

#[tokio::test(start_paused = true)]
async fn presses_within_one_frame_all_count_in_their_order() {
    use Button::{A, B, Down, Right};
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), None);
    player.play(NAME_KEYBOARD).await;
    one_frame(&mut player, &[A, Right, Right, A, A, B, Down, A]).await;
    assert_eq!(player.play("tap Start; tap A; until hub").await["name"], "Acm");
}

#[tokio::test(start_paused = true)]
async fn a_press_acts_before_a_key_repeat_in_the_same_frame() {
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), None);
    player.play(NAME_KEYBOARD).await;
    let mut input = RawInput { held: Button::Right.into(), ..RawInput::default() };
    player.app.frame(&input, FRAME_MS, None);
    input.set(Button::A, true);
    player.app.frame(&input, 360, None);
    assert_eq!(player.play("wait 50; tap A; tap Start; tap A; wait 1000").await["name"], "Bc");
}

#[tokio::test(start_paused = true)]
async fn the_scrapper_buys_the_item_that_was_shown() {
    let (_folder, _host, mut player) = open_compactor().await;
    let before = stash_ids(&player);
    player.play("hold A+Right 50; wait 500").await;
    assert_eq!(stash_ids(&player), before[1..]);
    one_frame(&mut player, &[Button::Left, Button::A]).await;
    player.play("wait 500").await;
    assert_eq!(stash_ids(&player), before[1..]);
}

#[tokio::test(start_paused = true)]
async fn a_press_does_not_act_on_a_list_that_has_changed_since_it_was_drawn() {
    let (_folder, _host, mut player) = open_compactor().await;
    let before = stash_ids(&player);
    one_frame(&mut player, &[Button::A]).await;
    // The reply has arrived and will move the neighbour under the cursor, but the screen still shows the sold item.
    one_frame(&mut player, &[Button::A]).await;
    player.play("wait 500").await;
    assert_eq!(stash_ids(&player), before[1..]);
}

#[tokio::test(start_paused = true)]
async fn a_dialog_or_a_screen_takes_no_press_before_it_is_drawn() {
    use Button::{A, Down, Select, Y};
    let (_folder, _host, mut player) = open_compactor().await;
    let before = stash_ids(&player);
    one_frame(&mut player, &[Y, Down, A]).await;
    assert!(shows(&player.app, "Sell them all?"));
    player.play("tap A; tap B; until hub").await;
    one_frame(&mut player, &[Select, A]).await;
    player.play("until stash; wait 500; tap B; tap Start; tap Up; tap Up; tap Up").await;
    assert_eq!(stash_ids(&player), before);
}

#[tokio::test(start_paused = true)]
async fn presses_made_while_the_last_screen_fades_do_not_reach_the_next() {
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), None);
    player.play("until title").await;
    for _ in 0..100 {
        let is_drawn = shows(&player.app, "A stranger comes");
        one_frame(&mut player, if is_drawn { &[] } else { &[Button::A] }).await;
    }
    assert_eq!(player.app.screen(), ScreenId::Create);
}

#[tokio::test(start_paused = true)]
async fn start_opens_the_menu_and_stops_time_on_every_screen_of_a_run() {
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    // Enter with bots, because a solo run has no chat.
    player.play("autoplay entry; tap Down; tap A; until dungeon").await;
    for (script, screen) in [
        ("", ScreenId::Dungeon),
        ("tap Select", ScreenId::Bag),
        ("tap B; tap L2", ScreenId::Map),
        ("tap B; tap R2", ScreenId::Chat),
        ("tap Y", ScreenId::Mute),
    ] {
        player.play(script).await;
        assert_start_pauses(&mut player, screen).await;
    }
    let drop_two = "tap Select; until bag; tap Y; wait 200; tap Left; tap Y; wait 200; tap B; tap R1; until loot";
    let has_two = |app: &App| app.screen() == ScreenId::Dungeon && app.session().replica().loadout().bag.len() >= 2;
    while !player.play_until("autoplay dungeon; autoplay result", has_two).await {}
    player.play(drop_two).await;
    assert_start_pauses(&mut player, ScreenId::Loot).await;
}

#[tokio::test(start_paused = true)]
async fn start_opens_the_menu_on_every_screen_of_the_tower_and_the_arena() {
    let (folder, host) = offline_world().await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    for (script, screen) in [
        ("autoplay candy; wait 5000", ScreenId::Candy),
        ("autoplay result; autoplay hub; autoplay landing", ScreenId::Landing),
        ("tap Right; tap A", ScreenId::Shop),
        ("tap R1", ScreenId::Crates),
        ("tap R1", ScreenId::Records),
        ("tap B; tap Right; tap Right; tap A", ScreenId::Stable),
        ("tap Y", ScreenId::Armoury),
        ("tap B; tap B; tap Left; tap Left; tap Left; tap A; until battle", ScreenId::Battle),
        ("tap L2", ScreenId::Chat),
    ] {
        player.play(script).await;
        assert_start_pauses(&mut player, screen).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_resumed_match_is_drawn_and_stays_paused_until_a_press() {
    for screen in [ScreenId::Dungeon, ScreenId::Candy] {
        let (folder, host) = offline_world().await;
        let device = folder.path().join("device");
        host.launch(&device, Some("Wren")).play(&format!("autoplay {screen}; wait 5000; {SAVE_AND_QUIT}")).await;
        host.restart(7).await;
        let mut player = host.launch(&device, Some("Wren"));
        player.play(&format!("until {screen}; wait 500")).await;
        let before = tick(&player.app);
        player.play("wait 3000").await;
        assert_eq!(tick(&player.app), before, "{screen} did not wait");

        // Sample the area around the hero, clear of the HUD.
        let mut colours = BTreeSet::<u32>::new();
        let mut y = 0;
        Renderer::new(player.app.atlas()).render(player.app.draw_list()).for_each_line(
            &mut Scaler::default(),
            |line| {
                if (160..290).contains(&y) {
                    colours.extend(&line[220..420]);
                }
                y += 1;
            },
        );
        assert!(colours.len() > 15, "{screen} shows {} colours", colours.len());
        player.play("tap A; wait 500").await;
        assert!(tick(&player.app) > before);
    }
}
