//! End-to-end tests of the `blackthorn` binary: its flags and error messages.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_blackthorn");
const NOBODY_UID: u32 = 65534;

struct Outcome {
    code: i32,
    states: Vec<Value>,
    stderr: String,
}

impl Outcome {
    /// Returns all the on-screen text in the last state that was printed.
    fn text(&self) -> String {
        self.states.last().unwrap_or_else(|| panic!("no state: {}", self.stderr))["text"].to_string()
    }
}

fn start(mut command: Command, folder: &Path, arguments: &str, script: &str) -> Child {
    command
        .args(["--display", "headless", "--script", "-", "--data-dir"])
        .arg(folder)
        .args(arguments.split_whitespace());
    // Keep hosting and discovery on loopback, whatever the script presses.
    if !arguments.contains("--lan") {
        command.args(["--lan", "127.0.0.1:0"]);
    }
    if !arguments.contains("--audio") {
        command.args(["--audio", "none"]);
    }
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Ignore the error: the process may already have rejected its flags and exited.
    let _ = writeln!(child.stdin.as_ref().unwrap(), "{}", script.replace(';', "\n"));
    child
}

fn finish(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let states = output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    Outcome { code: output.status.code().unwrap(), states, stderr: String::from_utf8(output.stderr).unwrap() }
}

fn play(folder: &Path, arguments: &str, script: &str) -> Outcome {
    finish(start(Command::new(PROGRAM), folder, arguments, script))
}

/// Connects to a fake server on loopback that sends `reply`, and returns the error screen's text.
fn connection_error(reply: &'static [u8]) -> String {
    connection_error_with_scheme("", reply)
}

fn connection_error_with_scheme(scheme: &str, reply: &'static [u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments = format!("--server {scheme}{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(reply).and_then(|()| stream.read_to_end(&mut Vec::new()))
    });
    play(tempfile::tempdir().unwrap().path(), &arguments, "until error; state").text()
}

fn list_assets(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { list_assets(&path) } else { vec![(path.clone(), fs::read(path).unwrap())] })
        .collect();
    all.sort();
    all
}

#[test]
fn with_no_server_it_says_so_and_offline_play_is_still_there() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let outcome =
        play(folder.path(), &format!("--server {address}"), "until error; tap B; until title; tap A; until create");
    assert_eq!(outcome.code, 0);
    let message = format!("No server is running at {address}");
    assert!(outcome.stderr.contains(&message), "{}", outcome.stderr);
    assert!(fs::read_to_string(folder.path().join("blackthorn.log")).unwrap().contains(&message));
}

#[test]
fn a_wrong_address_is_refused_with_the_right_form() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = play(folder.path(), "--server 127.0.1", "");
    assert!(
        outcome.code != 0 && outcome.stderr.lines().count() == 1 && outcome.stderr.contains("four numbers"),
        "{}",
        outcome.stderr
    );
    let typed = play(
        folder.path(),
        "",
        "until title; tap Up; tap Up; tap Up; tap A; type 127.0.0.1:port; tap Start; until address; state",
    );
    assert!(typed.text().contains("127.0.0.1:port") && typed.text().contains("from 1 to 65535"));
    assert!(connection_error(b"HTTP/1.1 400 Bad Request\r\n\r\n").contains("is not a Blackthorn server"));
}

#[test]
fn an_address_pasted_as_a_url_is_accepted() {
    assert!(
        connection_error_with_scheme("tcp://", b"HTTP/1.1 400 Bad Request\r\n\r\n")
            .contains("What answers at 127.0.0.1:")
    );
}

#[test]
fn a_version_mismatch_names_both_versions_and_the_end_that_is_too_old() {
    let text = connection_error(b"\x08\x00BLKT\x07\x00\x09\x00");
    assert!(text.contains("This game is too old") && text.contains("protocol 7 to 9, and this game speaks protocol 2"));
    let text = connection_error(b"\x08\x00BLKT\x01\x00\x01\x00");
    assert!(text.contains("The server is too old") && text.contains("protocol 1, and this game speaks protocol 2"));
}

#[test]
fn settings_saves_a_report_without_the_device_key() {
    let folder = tempfile::tempdir().unwrap();
    let key = "a29631dacaa9afeae8cf04328edf39d250e17c331f925e6f6bf2b4f161b08ca0";
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release-1/device.key"), folder.path().join("device.key"))
        .unwrap();
    let outcome = play(folder.path(), "", "until title; tap Up; tap Up; tap A; until settings; tap X; wait 100; state");
    assert!(outcome.text().contains("blackthorn-report.txt"), "{}", outcome.text());
    let report = fs::read_to_string(folder.path().join("blackthorn-report.txt")).unwrap();
    assert!(report.contains("sound output: Silence") && report.contains("MemTotal") && !report.contains(key));
}

#[test]
fn damaged_settings_are_named_on_the_screen_and_the_choices_survive() {
    let folder = tempfile::tempdir().unwrap();
    let open_settings = "until title; tap Up; tap Up; tap A; until settings";
    play(folder.path(), "", &format!("{open_settings}; hold Left 1200; tap Right; tap Right; tap Right; tap B"));
    let chosen = fs::read_to_string(folder.path().join("settings.toml")).unwrap();
    assert!(chosen.contains("music = 3"), "{chosen}");
    fs::write(folder.path().join("settings.toml"), "music = = 3").unwrap();
    assert!(play(folder.path(), "", "until title; state").text().contains("settings.toml is damaged (line 1"));
    assert_eq!(fs::read_to_string(folder.path().join("settings.toml")).unwrap(), chosen);
}

#[test]
fn a_style_and_a_zoom_on_the_command_line_last_for_one_launch() {
    let folder = tempfile::tempdir().unwrap();
    let show_view = "until title; tap Up; tap Up; tap A; until settings; tap Up; tap A; until view; state";
    let flagged = play(folder.path(), "--style iso --zoom 3", show_view).text();
    assert!(flagged.contains("Isometric") && flagged.contains("Near"), "{flagged}");
    let plain = play(folder.path(), "", show_view).text();
    assert!(plain.contains("Tiled") && plain.contains("Middle"), "{plain}");
    for (flags, cause) in [("--style vector", "tiled, ascii, iso, 3d"), ("--zoom 4", "1")] {
        let outcome = play(folder.path(), flags, "");
        assert!(outcome.code != 0 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_broken_pack_or_catalogue_is_named_and_the_game_goes_on() {
    for (file, text, cause) in
        [("packs/mine.zip", "This is no zip.", "zip"), ("custom/catalogue.toml", "[[cosmetic]]\nid = 7", "line 2")]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::write(folder.path().join("settings.toml"), "pack = \"mine\"".repeat(file.starts_with("packs").into()))
            .unwrap();
        let outcome = play(folder.path(), "--offline --name Wren", "until hub; state");
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            outcome.code == 0 && outcome.stderr.contains(name) && outcome.stderr.contains(cause),
            "{}",
            outcome.stderr
        );
        assert!(outcome.text().contains(name), "{}", outcome.text());
    }
}

#[test]
fn with_no_sound_device_it_says_so_and_plays_and_records_all_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(PROGRAM);
    let recording = folder.path().join("sound.wav");
    // With no configuration ALSA knows no device, whatever this machine has.
    command.env("ALSA_CONFIG_PATH", "/dev/null").arg("--record-audio").arg(&recording);
    let outcome = finish(start(command, folder.path(), "--audio alsa", "until title; wait 1500; state"));
    assert!(outcome.code == 0 && outcome.text().contains("No sound device works"), "{}", outcome.text());
    assert!(outcome.stderr.contains("ALSA"), "{}", outcome.stderr);
    assert!(hound::WavReader::open(recording).unwrap().samples::<i16>().any(|sample| sample.unwrap() > 200));
}

#[test]
fn a_read_only_folder_is_named_and_left_as_it_was() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("data");
    let program = home.path().join("blackthorn");
    let before = play(&folder, "--offline --name Wren", "until hub; state").states;
    // Root ignores permissions, so under root the test runs the game as `nobody`, from a copy that any user can read.
    assert!(Command::new("cp").arg(PROGRAM).arg(&program).status().unwrap().success());
    fs::set_permissions(home.path(), Permissions::from_mode(0o755)).unwrap();
    let chmod = |mode| assert!(Command::new("chmod").args(["-R", mode]).arg(&folder).status().unwrap().success());
    chmod("a+rX,a-w");
    let stored = list_assets(&folder);
    let mut command = Command::new(program);
    if geteuid().is_root() {
        command.uid(NOBODY_UID).gid(NOBODY_UID);
    }
    let text = finish(start(command, &folder, "--offline", "until error; state")).text();
    assert!(text.contains("Make that folder writable") && text.contains("Permission denied"), "{text}");
    assert!(list_assets(&folder) == stored);
    chmod("u+w");
    assert_eq!(play(&folder, "--offline --name Wren", "until hub; state").states[0]["items"], before[0]["items"]);
}

#[test]
fn a_run_is_resumed_after_sigterm_and_a_period_of_hosting() {
    let folder = tempfile::tempdir().unwrap();
    let script = "autoplay dungeon; hold Left 300; hold Up 300; wait 500; tap Start; until pause; state; wait 60000";
    let mut child = start(Command::new(PROGRAM), folder.path(), "--offline --name Wren", script);
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(finish(child).code, 0);
    let before: Value = serde_json::from_str(&line).unwrap();
    play(folder.path(), "--host", "until characters; wait 300");
    let after = play(folder.path(), "--offline --name wren", "until dungeon; state").states.remove(0);
    assert_eq!((&after["position"], &after["items"]), (&before["position"], &before["items"]));
}

#[test]
fn a_friend_finds_a_hosted_world_on_loopback_and_it_is_the_hosts_offline_world() {
    let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let script = "until title; tap Down; tap A; until create; tap A; until hub; state; wait 600000";
    let mut host = start(Command::new(PROGRAM), ours.path(), "", script);
    let state = BufReader::new(host.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let port: String = state.split("127.0.0.1:").nth(1).unwrap().chars().take_while(char::is_ascii_digit).collect();
    let lan = format!("--lan 127.0.0.1:{port}");
    assert!(play(theirs.path(), &format!("--host {lan}"), "until error; state").text().contains("cannot listen on"));

    let script = "until title; tap Down; tap Down; tap A; until find; wait 1600; state; tap A; until hub; tap L2; wait 1000; state";
    let friend = play(theirs.path(), &format!("--name Ash {lan}"), script);
    kill_process(Pid::from_child(&host), Signal::TERM).unwrap();
    assert_eq!(finish(host).code, 0);
    let name = serde_json::from_str::<Value>(&state).unwrap()["name"].to_string();
    assert!(friend.states[0]["text"].to_string().contains("A friend's game") && friend.text().contains(&name));
    assert_eq!(
        play(ours.path(), "--offline", "until characters; tap A; until hub; state").states[0]["name"].to_string(),
        name
    );
}

#[test]
fn a_script_that_goes_wrong_exits_with_one_line_that_says_where() {
    let folder = tempfile::tempdir().unwrap();
    let mistakes = [
        ("wait 1; jump", "line 2: \"jump\""),
        ("until hub 100", "title shows: Play offline"),
        ("type Wren", "no keyboard is open"),
    ];
    for (script, cause) in mistakes {
        let Outcome { code, stderr, .. } = play(folder.path(), "", script);
        assert!(code == 1 && stderr.lines().count() == 1 && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_damaged_offline_world_is_recovered_and_the_losses_are_shown() {
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("offline");
    let enter = "--offline --name Wren";
    let before = play(folder.path(), enter, "until hub; state").states.remove(0);
    let truncate = |name| fs::File::options().write(true).open(world.join(name)).unwrap().set_len(9000).unwrap();
    truncate("blackthorn.db");
    let after = play(folder.path(), enter, "until hub; state");
    assert!(after.text().contains("back from its backup") && after.states[0]["items"] == before["items"]);

    for name in ["blackthorn.db", "backup-a.db", "backup-b.db"] {
        truncate(name);
    }
    let outcome = play(folder.path(), enter, "until losses; tap A; tap A; state; autoplay hub 20000");
    assert!(outcome.code == 0 && outcome.text().contains("Wren, level 1, is gone"), "{}", outcome.text());
    assert!(fs::read_to_string(world.join("damaged-2.txt")).unwrap().contains("Wren, level 1, is gone"));
}
