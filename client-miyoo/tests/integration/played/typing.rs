//! Tests of text entry, with the on-screen keyboard and with a real one.

use blackthorn::app::{App, ScreenId};
use blackthorn::gfx::draw_list::{Rect, UiCommand};
use tempfile::TempDir;

use crate::rig::{Host, Player, assert_legible, shows};

const SET_PASSWORD: &str = "tap Start; tap Down; tap Down; tap Down; tap A; until password";
const LOG_IN: &str =
    "until title; tap Down; tap Down; tap A; until find; tap A; until create; tap X; type Ash; tap Start";
const KEYBOARD_AREA: Rect = Rect::new(0, 210, 640, 230);
const SELECTED_KEY_COLOUR: u32 = 0xf4f1e8;

async fn in_town() -> (TempDir, Host, Player) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("192.168.1.20"));
    host.restart(6).await;
    let mut player = host.launch(&folder.path().join("first"), Some("Ash"));
    player.play("until hub").await;
    (folder, host, player)
}

/// Returns the label of each on-screen key, and whether the cursor is on it.
fn keys(app: &App) -> Vec<(&str, bool)> {
    let draw_list = app.draw_list();
    let labels = draw_list.ui_commands.iter().filter_map(|(rect, command)| match command {
        UiCommand::Text { text, colour, .. } if KEYBOARD_AREA.contains(*rect) => {
            Some((draw_list.text(text), *colour == SELECTED_KEY_COLOUR))
        }
        _ => None,
    });
    labels.collect()
}

/// Searches the on-screen keyboard's pages for `label`, as a player would, and presses it. With `is_code` it searches
/// only the page for entering a Unicode code point, and otherwise only the other pages. Returns whether the key was
/// found.
async fn press_key(player: &mut Player, label: &str, is_code: bool) -> bool {
    for next_page in ["tap Y", "tap Y; tap R1"].repeat(12) {
        assert_legible(&player.app);
        let is_code_page = keys(&player.app).iter().any(|key| key.0 == "Add");
        if let Some(wanted) = keys(&player.app).iter().position(|key| key.0 == label && is_code_page == is_code) {
            let cursor = |app: &App| keys(app).iter().position(|key| key.1).unwrap();
            while cursor(&player.app) != wanted {
                player.play(if cursor(&player.app) / 10 == wanted / 10 { "tap Right" } else { "tap Down" }).await;
            }
            player.play("tap A").await;
            return true;
        }
        player.play(next_page).await;
    }
    false
}

async fn type_with_the_dpad(player: &mut Player, text: &str) {
    for letter in text.chars() {
        if letter == ' ' {
            player.play("tap X").await;
        } else if !press_key(player, &letter.to_string(), false).await {
            for digit in format!("{:X}", u32::from(letter)).chars() {
                assert!(press_key(player, &digit.to_string(), true).await, "there is no way to type {letter}");
            }
            assert!(press_key(player, "Add", true).await);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn any_password_that_a_keyboard_can_set_is_entered_with_the_dpad() {
    let (folder, host, mut first) = in_town().await;
    let password = "my-pass_@1 É\\ж€猫";
    first.play(&format!("{SET_PASSWORD}; type {password}; tap Start; until pause")).await;
    let mut second = host.launch(&folder.path().join("second"), None);
    second.play(LOG_IN).await;
    type_with_the_dpad(&mut second, "猫").await;
    second.play("tap Start; wait 1000").await;
    assert!(shows(&second.app, "No account here"), "{:?}", second.app.script_state().text);
    second.play("tap B").await;
    type_with_the_dpad(&mut second, password).await;
    second.play("tap Start; wait 1000").await;
    assert_eq!(second.app.screen(), ScreenId::Characters, "{:?}", second.app.script_state().text);
}

#[tokio::test(start_paused = true)]
async fn a_password_is_hidden_until_it_is_shown() {
    let (folder, host, mut first) = in_town().await;
    let mut second = host.launch(&folder.path().join("second"), None);
    for (player, script) in [(&mut first, SET_PASSWORD), (&mut second, LOG_IN)] {
        let state = player.play(&format!("{script}; type sloe gin")).await.to_string();
        assert!(!state.contains("sloe") && state.contains("********"), "{state}");
        assert!(player.play("tap Select").await.to_string().contains("sloe gin"));
        assert!(!player.play("tap Select").await.to_string().contains("sloe"));
    }
}

#[tokio::test(start_paused = true)]
async fn the_dpad_types_latin_cyrillic_and_all_ascii_punctuation() {
    let (_folder, _host, mut player) = in_town().await;
    let punctuation: String = ('!'..='~').filter(char::is_ascii_punctuation).collect();
    player.play("tap R2").await;
    for line in ["éèçê Привет Łódź İß ¿Ёї?", &punctuation] {
        player.play("tap X").await;
        type_with_the_dpad(&mut player, line).await;
        player.play("tap Start; wait 300").await;
        assert_eq!(player.app.session().inbox.chat.back().unwrap().text, line);
    }
}

#[tokio::test(start_paused = true)]
async fn a_text_field_explains_why_it_rejects_input() {
    let (folder, host, mut first) = in_town().await;
    let mut second = host.launch(&folder.path().join("second"), None);
    let long = "w".repeat(61);
    for (script, kept, reason) in [
        ("tap R2; tap X; type a猫b", "ab", "Latin and Cyrillic"),
        (&format!("tap Menu; tap X; type {long}"), "www", "60 letters"),
        ("tap Menu; tap B; tap L2; wait 600; tap Up; tap A; type Zoë!x", "Zox", "A to Z"),
    ] {
        first.play(script).await;
        assert!(shows(&first.app, kept) && shows(&first.app, reason), "{:?}", first.app.script_state().text);
        assert_legible(&first.app);
    }
    second.play("until title; tap Up; tap Up; tap Up; tap A; type pi 7420").await;
    assert!(shows(&second.app, "no spaces"), "{:?}", second.app.script_state().text);
    second.play("tap B").await;
    assert!(!shows(&second.app, "no spaces"));
}

#[tokio::test(start_paused = true)]
async fn the_name_field_takes_the_letters_that_the_server_does() {
    let (folder, host, _first) = in_town().await;
    let mut player = host.launch(&folder.path().join("second"), None);
    player.play("until title; tap Down; tap Down; tap A; until find; tap A; until create; tap Down; tap A").await;
    // Skip the semicolon, which separates script lines in the test rig.
    for letter in (' '..='ÿ').filter(|&letter| letter != ';' && !letter.is_control() && letter != '\u{a0}') {
        let name = format!("a{letter}a");
        player.play(&format!("type {name}")).await;
        assert_eq!(
            shows(&player.app, "A name is made of"),
            game::progression::character::validate_name(&name).is_err(),
            "{name}"
        );
        player.play("tap Menu; tap A").await;
    }
}
