//! A monkey test: random button presses must cause no panic and reach no dead end.

use std::collections::BTreeSet;

use blackthorn::app::ScreenId;
use blackthorn::gfx::render::{Renderer, Scaler};
use blackthorn::gfx::rng::Rng;
use blackthorn::input::button::Button;
use rand::RngExt;

use crate::rig::{self, Host, Player};

/// After this many presses the client must be able to return to the hub. It then runs a random one of `START_SCRIPTS`.
const PRESSES_PER_ROUND: u32 = 125;

/// Scripts that lead from the hub to screens that random presses would seldom reach.
const START_SCRIPTS: [&str; 16] = [
    "tap Start",
    "autoplay stash",
    "autoplay compactor",
    "autoplay trader",
    "autoplay forge",
    "autoplay bounties",
    "autoplay codex",
    "autoplay entry",
    "autoplay tower",
    "autoplay stable",
    "autoplay landing",
    "autoplay arena",
    "autoplay lobby",
    "autoplay candy",
    "tap L2",
    "tap Start; tap Up; tap Up; tap A",
];

/// Returns a script for one random press. At least half use the D-pad or A, or deep menus would never be reached.
fn random_press(rng: &mut Rng) -> String {
    let menu_button = [Button::Up, Button::Down, Button::Left, Button::Right, Button::A][rng.random_range(0..5_usize)];
    let button = Button::ALL[rng.random_range(0..Button::ALL.len())];
    match rng.random_range(0..16_u8) {
        0 => format!("hold {menu_button:?}+{button:?} {}", rng.random_range(0..300_u32)),
        1..8 => format!("hold {menu_button:?} 17; wait 17"),
        _ => format!("hold {button:?} 17; wait 17"),
    }
}

/// Returns to the hub through each screen's normal exit. Panics if it cannot.
async fn return_to_hub(player: &mut Player) {
    const GIVE_UP: &str = "tap Start; until pause; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A; wait 4000";
    for _ in 0..30 {
        player.play("wait 400").await;
        let exit_script = match player.app.screen() {
            ScreenId::Hub => return,
            ScreenId::Title => "tap B; tap Down; tap A",
            ScreenId::Characters => "tap Down; tap A",
            ScreenId::Create if player.app.session().character_list.iter().all(|it| it.characters.is_empty()) => {
                "tap Down; tap A"
            }
            ScreenId::Result => "tap A",
            ScreenId::Dungeon | ScreenId::Candy | ScreenId::Battle => GIVE_UP,
            ScreenId::Landing => "tap Left; tap A; tap Down; tap A",
            _ => "tap Menu",
        };
        player.play(exit_script).await;
    }
    panic!("there is no way out of {:?}", player.app.script_state());
}

#[tokio::test(start_paused = true)]
async fn buttons_pressed_at_random_break_nothing_and_reach_no_dead_end() {
    press_at_random(5_000, 30).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "long: `make test-long` runs it"]
async fn a_hundred_thousand_random_presses_break_nothing_and_reach_no_dead_end() {
    press_at_random(100_000, 36).await;
}

/// Makes `presses` random presses, which must visit at least `min_screens` screens.
async fn press_at_random(presses: u32, min_screens: usize) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None);
    let device = folder.path().join("device");
    let mut player = host.launch_veteran(&device, "rogue", &rig::easy_content()).await;
    let mut renderer = Renderer::new(player.app.atlas());
    let mut rng = Rng::new(7);
    let mut visited = BTreeSet::new();
    for press in 0..presses {
        if press % PRESSES_PER_ROUND == 0 {
            return_to_hub(&mut player).await;
            player.play(START_SCRIPTS[rng.random_range(0..START_SCRIPTS.len())]).await;
        }
        player.play(&random_press(&mut rng)).await;
        if player.app.has_quit() {
            player = host.launch(&device, Some("Wren"));
        }
        if press % 25 == 0 {
            renderer.render(player.app.draw_list()).for_each_line(&mut Scaler::default(), |_| {});
        }
        visited.insert(player.app.screen().to_string());
    }
    assert!(visited.len() >= min_screens, "only {} screens: {visited:?}", visited.len());
}
