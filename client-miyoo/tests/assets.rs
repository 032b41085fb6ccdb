//! A name that finds no sprite or sound fails quietly in the game, so here every one is looked up.

use std::fs;
use std::path::{Path, PathBuf};

use blackthorn::art::Atlas;
use blackthorn::audio::Library;
use toml::Value;

fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        None => files(path.to_str().unwrap(), extension),
        Some(found) if found == extension => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    entries.flat_map(read).collect()
}

/// Each string under `value`, with the key that says what it names.
fn strings<'a>(key: &'a str, value: &'a Value) -> Vec<(&'a str, &'a str)> {
    match value {
        Value::String(text) => vec![(key, text)],
        Value::Array(values) => values.iter().flat_map(|value| strings(key, value)).collect(),
        Value::Table(table) => {
            table.iter().flat_map(|(inner, value)| strings(if key == "sounds" { key } else { inner }, value)).collect()
        }
        _ => Vec::new(),
    }
}

fn has_art(atlas: &Atlas, name: &str) -> bool {
    atlas.find(name).is_some()
        || ["idle", "idle.down", "top", "e"].iter().any(|part| atlas.find_part(name, part).is_some())
}

#[test]
fn everything_that_the_content_and_the_maps_name_exists() {
    let (atlas, library, mut checked) = (Atlas::embedded().unwrap(), Library::embedded().unwrap(), 0);
    for (path, text) in [files("../assets/content", "toml"), files("../assets/maps", "toml")].concat() {
        for (key, name) in strings("", &Value::Table(text.parse().unwrap())) {
            let exists = match key {
                "art" | "icon" | "effect" | "missile" | "looks" => has_art(&atlas, name),
                "sound" | "sounds" => library.sound(name).is_some(),
                "music" => library.music(name).is_some(),
                _ => continue,
            };
            assert!(exists, "{}: {key} = {name}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 150);
}

#[test]
fn everything_that_the_code_names_exists() {
    const FAMILIES: [&str; 12] =
        ["ui.", "icon.", "button.", "slot.", "fx.", "action.", "title.", "result.", "loot.", "exit.", "mark.", "ping."];
    let (atlas, library, mut checked) = (Atlas::embedded().unwrap(), Library::embedded().unwrap(), 0);
    for (path, text) in [files("src", "rs"), files("../game/src", "rs")].concat() {
        let pieces: Vec<&str> = text.split('"').collect();
        for pair in pieces.windows(2).filter(|pair| !pair[1].contains(' ') && !pair[1].ends_with(".toml")) {
            let exists = match (pair[0], pair[1]) {
                (before, name) if before.ends_with("sound.play(") => library.sound(name).is_some(),
                (_, name) if FAMILIES.iter().any(|family| name.starts_with(family)) => has_art(&atlas, name),
                _ => continue,
            };
            assert!(exists, "{}: {}", path.display(), pair[1]);
            checked += 1;
        }
    }
    assert!(checked > 100);
}
