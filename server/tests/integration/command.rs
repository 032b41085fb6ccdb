//! End-to-end tests of the `content`, `simulate` and `verify` subcommands.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Runs the server binary. Returns its stdout on success, or its stderr on failure.
fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_blackthorn-server"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn json(folder: &Path, arguments: &str) -> Value {
    serde_json::from_str(&run(folder, arguments).unwrap()).unwrap()
}

fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(from));
    fs::write(file, text.replacen(from, to, 1)).unwrap();
}

#[test]
fn an_exported_folder_overrides_the_content_even_when_saved_on_windows() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let enemies = folder.path().join("mine/content/enemies.toml");
    run(here, "content --export mine").unwrap();
    let built_in = json(here, "content --json");
    for table in ["classes", "biomes", "enemies", "bosses", "item_bases", "affixes", "uniques", "rulesets"] {
        assert!(built_in[table][0]["id"].is_string(), "{table}");
    }
    fs::write(&enemies, format!("\u{feff}{}", fs::read_to_string(&enemies).unwrap().replace('\n', "\r\n"))).unwrap();
    fs::write(here.join("mine/content/._enemies.toml"), [0xff]).unwrap();
    assert_eq!(json(here, "content --json --content mine"), built_in);

    edit(&enemies, "\"Rattler\"", "\"Clatterer\"");
    assert!(run(here, "content --export mine").unwrap().starts_with("Wrote 0 files"));
    let listing = run(here, "--content mine content").unwrap();
    let files = game::content::Sources::embedded().files().count();
    assert!(listing.contains("Clatterer") && listing.contains(&format!("in use from mine: {files}\n")), "{listing}");
}

#[test]
fn a_mistake_stops_every_command_with_one_line_that_names_file_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    fs::create_dir_all(here.join("mine/content")).unwrap();
    fs::write(here.join("mine/content/augments.toml"), "# Mine.\r\n\r\n[edge]\r\nnmae = \"Edge\"\r\n").unwrap();
    for command in ["content", "simulate dungeon", "--listen 127.0.0.1:0"] {
        let error = run(here, &format!("--content mine {command}")).unwrap_err();
        assert!(
            error.starts_with("blackthorn-server: in mine: content/augments.toml, line 4: unknown field `nmae`"),
            "{error}"
        );
        assert_eq!(error.lines().count(), 1);
    }
    assert!(!here.join("blackthorn-data").exists());
    assert!(run(here, "content --content yours").unwrap_err().contains("yours does not exist"));
    assert!(run(here, "simulate dungeon --class bard").unwrap_err().contains("choose from warden, rogue"));
}

#[test]
fn an_owners_catalogue_is_listed_and_a_mistake_in_it_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (here, file) = (folder.path(), folder.path().join("mine.toml"));
    assert!(json(here, "content --json")["cosmetics"].as_array().unwrap().len() >= 40);
    fs::write(&file, "[[cosmetic]]\nid = \"bold\"\nkind = \"title\"\nname = \"the Bold\"\ncredits = 5\n").unwrap();
    let listed = json(here, "content --json --catalogue mine.toml");
    assert_eq!((listed["cosmetics"].as_array().unwrap().len(), &listed["cosmetics"][0]["id"]), (1, &"bold".into()));
    edit(&file, "credits", "credit");
    let error = run(here, "content --catalogue mine.toml").unwrap_err();
    assert!(error.contains("mine.toml") && error.contains("line 5") && error.contains("credit"), "{error}");
}

#[test]
fn a_simulation_repeats_itself_and_follows_the_content() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let command = "simulate dungeon --runs 2 --portal unstable --class rogue --content mine";
    run(here, "content --export mine").unwrap();
    let portals = here.join("mine/content/portals.toml");
    edit(&portals, "\nstrength = {", "\nstrength = { health = 100, attack = 1 } # {");
    let table = run(here, command).unwrap();
    assert!(table.contains("100.0%") && table.contains("#|#") && table.contains("too easy"), "{table}");
    assert_eq!(run(here, command).unwrap(), table);
    edit(&portals, "{ health = 100, attack = 1 }", "{ health = 2000, attack = 2000 }");
    let row = &json(here, &format!("{command} --json"))["rows"][0];
    assert_eq!((&row["runs"], &row["deaths"]), (&2.into(), &2.into()));
}

#[test]
fn verify_prints_a_replays_outcome_and_names_the_fault_of_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let content = std::sync::Arc::new(game::content::Content::embedded().unwrap());
    let log = game::sim::headless::play_dungeon(
        &game::sim::headless::first_run_setup(1.into(), "unstable", &content),
        0,
        &content,
    )
    .unwrap()
    .log;
    fs::write(folder.path().join("whole"), &log).unwrap();
    fs::write(folder.path().join("torn"), &log[..log.len() - 1]).unwrap();
    let report = run(folder.path(), "verify whole").unwrap();
    assert!(report.contains("seat 0: ") && report.ends_with("agree.\n"), "{report}");
    for (file, fault) in [("torn", "torn does not verify: the file is damaged"), ("gone", "cannot read gone")] {
        let error = run(folder.path(), &format!("verify {file}")).unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}
