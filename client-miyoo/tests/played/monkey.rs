//! A monkey test: random button presses must cause no panic and reach no dead end.

use std::collections::BTreeSet;

use blackthorn::app::Name;
use blackthorn::button::Button;
use blackthorn::render::Renderer;

use crate::rig::{self, Host, Player};

const PRESSES: u32 = 100_000;
/// The length of a round. After each, the client must be able to return to the hub, and starts again elsewhere.
const SPELL: u32 = 125;

/// Scripts that lead from the hub to screens that random presses would seldom reach.
const PLACES: [&str; 16] = [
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

/// Returns a script for one random press. Half are the D-pad or A, or deep menus would never be reached.
fn any_press(chance: &mut fastrand::Rng) -> String {
    let arrow = [Button::Up, Button::Down, Button::Left, Button::Right, Button::A][chance.usize(..5)];
    let button = Button::ALL[chance.usize(..Button::ALL.len())];
    match chance.u8(..16) {
        0 => format!("hold {arrow:?}+{button:?} {}", chance.u32(..300)),
        1..8 => format!("hold {arrow:?} 17; wait 17"),
        _ => format!("hold {button:?} 17; wait 17"),
    }
}

/// Returns to the hub through each screen's normal exit. Panics if it cannot.
async fn go_home(player: &mut Player) {
    const GIVE_UP: &str = "tap Start; until pause; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A; wait 4000";
    for _ in 0..30 {
        player.play("wait 400").await;
        let way_out = match player.0.screen() {
            Name::Hub => return,
            Name::Title => "tap B; tap Down; tap A",
            Name::Characters => "tap Down; tap A",
            Name::Create if player.0.session().lobby.iter().all(|it| it.characters.is_empty()) => "tap Down; tap A",
            Name::Result => "tap A",
            Name::Dungeon | Name::Candy | Name::Battle => GIVE_UP,
            Name::Landing => "tap Left; tap A; tap Down; tap A",
            _ => "tap Menu",
        };
        player.play(way_out).await;
    }
    panic!("there is no way out of {:?}", player.0.state());
}

#[tokio::test(start_paused = true)]
async fn buttons_pressed_at_random_break_nothing_and_reach_no_dead_end() {
    let folder = tempfile::tempdir().unwrap();
    let (host, device) = (Host::new(&folder.path().join("server"), None), folder.path().join("device"));
    let mut player = host.launch_a_veteran(&device, "rogue", &rig::gentle()).await;
    let (mut renderer, mut chance) = (Renderer::new(player.0.atlas()), fastrand::Rng::with_seed(7));
    let mut visited = BTreeSet::new();
    for press in 0..PRESSES {
        if press % SPELL == 0 {
            go_home(&mut player).await;
            player.play(PLACES[chance.usize(..PLACES.len())]).await;
        }
        player.play(&any_press(&mut chance)).await;
        if player.0.has_quit() {
            player = host.launch(&device, Some("Wren"));
        }
        if press % 25 == 0 {
            renderer.render(player.0.scene()).lines(false, |_| {});
        }
        visited.insert(player.0.screen().to_string());
    }
    assert!(visited.len() >= 36, "only {} screens: {visited:?}", visited.len());
}
