//! Tests of choosing a style, a zoom, a pack and cosmetics with the buttons, and of playing with them.

use blackthorn::app::{App, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::gfx::draw_list::Shading;
use blackthorn::gfx::render::Renderer;
use blackthorn::saves::{StyleId, Zoom};
use game::modes::dungeon::bot::Bot;
use strum::VariantArray;
use tempfile::TempDir;

use crate::rig::{self, Host, Player, assert_legible, shows};

const OPEN_VIEW: &str = "tap Start; wait 200; tap X; until view; wait 100";
const CLOSE_VIEW: &str = "tap B; wait 200; tap B; wait 200";

async fn veteran() -> (TempDir, Host, Player) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None).at_30_fps();
    let player = host.launch_veteran(&folder.path().join("device"), "warden", &rig::easy_content()).await;
    (folder, host, player)
}

/// Returns a `should_stop` that never stops, and renders every `interval`th frame. The rig alone makes only draw lists.
fn rendering(app: &App, interval: u32) -> impl FnMut(&App) -> bool + use<> {
    let (mut renderer, mut frame) = (Renderer::new(app.atlas()), 0_u32);
    move |app| {
        frame += 1;
        if frame.is_multiple_of(interval) {
            renderer.render(app.draw_list());
        }
        false
    }
}

/// Starts a run in the default style for each zoom, changes to `style` in the pause menu, and plays to the exit.
async fn finish_a_run_at_each_zoom(style: &str, presses: usize, shading: Shading) {
    for (zoom, change_zoom) in [("Far", "tap Left"), ("Middle", ""), ("Near", "tap Right")] {
        let (_folder, _host, mut player) = veteran().await;
        let change_style = "tap Right;".repeat(presses);
        player.play(&format!("autoplay dungeon; wait 500; {OPEN_VIEW}; {change_style} tap Down; {change_zoom}")).await;
        assert!(shows(&player.app, style) && shows(&player.app, zoom));
        player.play(CLOSE_VIEW).await;
        assert_eq!((player.app.screen(), player.app.draw_list().world.shading), (ScreenId::Dungeon, shading));

        let render = rendering(&player.app, 12);
        player.autoplay_until(&mut Autoplay::with_bot(Bot::new(1.into(), 1)), render).await;
        player.play("wait 1500").await;
        assert!(shows(&player.app, "Extracted"), "{style}, {zoom}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_is_finished_in_the_tiled_style() {
    finish_a_run_at_each_zoom("Tiled", 0, Shading::PerPixel).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_is_finished_in_the_ascii_style() {
    finish_a_run_at_each_zoom("ASCII", 1, Shading::PerCell).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_is_finished_in_the_isometric_style() {
    finish_a_run_at_each_zoom("Isometric", 2, Shading::Warped).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_is_finished_in_the_3d_style() {
    finish_a_run_at_each_zoom("3D", 3, Shading::Warped).await;
}

#[tokio::test(start_paused = true)]
async fn the_far_corners_of_the_town_are_reached_in_every_style_and_zoom() {
    let (_folder, _host, mut player) = veteran().await;
    let tour = ["tower", "arena", "stable", "trader"].map(|place| format!("autoplay {place}; autoplay hub;")).concat();
    for (&style, &zoom) in StyleId::VARIANTS.iter().flat_map(|style| Zoom::VARIANTS.iter().map(move |it| (style, it))) {
        player.app.set_view(style, zoom);
        let render = rendering(&player.app, 4);
        player.play_until(&tour, render).await;
        assert_eq!(player.app.screen(), ScreenId::Hub);
    }
}

#[tokio::test(start_paused = true)]
async fn the_d_pad_moves_the_hero_along_the_screen_in_every_style_and_the_style_is_kept() {
    let (folder, host, mut player) = veteran().await;
    let position = |app: &App| app.client_world().body().position;
    for _ in 0..4 {
        for (button, direction) in [("Left", (-1, 0)), ("Right", (1, 0)), ("Up", (0, -1)), ("Down", (0, 1))] {
            let start = position(&player.app);
            player.play(&format!("hold {button} 200; wait 300")).await;
            let [from, to] = [start, position(&player.app)].map(|point| player.app.client_world().to_screen(point));
            // A step is some tens of pixels, and rounding may add a few across it.
            assert_eq!((((to.0 - from.0) / 6).signum(), ((to.1 - from.1) / 6).signum()), direction, "{button}");
        }
        player.play(&format!("{OPEN_VIEW}; tap Right; {CLOSE_VIEW}")).await;
    }
    player.play(&format!("{OPEN_VIEW}; tap Right; {CLOSE_VIEW}")).await;
    drop(player);
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    player.play("until hub; wait 300").await;
    assert_eq!(player.app.draw_list().world.shading, Shading::PerCell);
}

#[tokio::test(start_paused = true)]
async fn the_tailor_says_how_to_unlock_a_cosmetic_and_puts_on_an_unlocked_one() {
    let (_folder, _host, mut player) = veteran().await;
    let worn = |player: &Player| player.app.session().profile.as_ref().unwrap().worn_cosmetics.clone();
    player.play("autoplay tailor; wait 300; tap Down; tap Down; tap A; wait 300").await;
    assert!(shows(&player.app, "To unlock") && worn(&player).is_empty());
    player.play("tap Up; tap Up; tap A; wait 300").await;
    assert_legible(&player.app);
    assert_eq!(worn(&player), ["warden_thorn"]);

    player.play("tap B; autoplay dungeon; wait 300").await;
    let replica = player.app.session().replica();
    let hero = replica.thing(replica.status().me).unwrap();
    assert_eq!(replica.archetype(hero.archetype).unwrap().art, "outfit_warden_thorn");
}

#[tokio::test(start_paused = true)]
async fn a_broken_pack_is_named_with_its_cause_and_the_game_keeps_its_own_art() {
    let (folder, _host, mut player) = veteran().await;
    let pack = folder.path().join("device/packs/wobbly");
    std::fs::create_dir_all(pack.join("sounds")).unwrap();
    std::fs::write(pack.join("pack.toml"), "name = \"Wobbly\"").unwrap();
    std::fs::write(pack.join("sounds/hit.wav"), "not a sound").unwrap();
    player.play(&format!("{OPEN_VIEW}; tap Up; tap Left; wait 300")).await;
    assert!(shows(&player.app, "hit.wav") && shows(&player.app, "WAV"));
    assert_legible(&player.app);
    player.play(&format!("{CLOSE_VIEW}; autoplay dungeon")).await;
}
