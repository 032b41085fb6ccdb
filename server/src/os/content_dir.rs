//! Loads and exports a custom content folder, whose files override the embedded ones.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use game::content::{Catalogue, Content, EXTENSIBLE_FOLDERS, Sources};
use walkdir::WalkDir;

/// The path of the cosmetic catalogue in a content folder.
pub const CATALOGUE: &str = "catalogue.toml";
/// The maximum folder depth searched for misplaced files.
const MAX_DEPTH: usize = 4;
/// File name suffixes that mark a backup copy or a disabled file.
const IGNORED_SUFFIXES: [&str; 8] = ["~", ".bak", ".old", ".orig", ".off", ".disabled", ".swp", ".save"];

/// Loads the embedded content, with `folder`'s changes. Each `.toml` file under its `content` and `maps` replaces the
/// embedded file of the same path, or adds a ruleset, a map or rows of a table.
pub fn load(folder: Option<&Path>) -> Result<Content> {
    let Some(folder) = folder else { return Ok(Content::embedded()?) };
    ensure!(folder.is_dir(), "the content folder {} does not exist", folder.display());
    read(folder).with_context(|| format!("in {}", folder.display()))
}

/// Returns the number of files in `folder` that [`load`] uses.
pub fn count_tables(folder: &Path) -> usize {
    list_files(folder).map_or(0, |files| files.iter().filter(|path| is_table(path)).count())
}

/// Returns the log line that says how many of `folder`'s files are in use.
pub fn describe(folder: &Path) -> String {
    format!("Content files in use from {}: {}", folder.display(), count_tables(folder))
}

/// Lists the files under a content folder, as relative paths. Skips hidden files and backup copies, which editors and
/// macOS leave beside the real ones.
pub fn list_files(folder: &Path) -> Result<Vec<String>> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder)
        .max_depth(MAX_DEPTH)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
    {
        let relative = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned();
        match entry {
            Ok(entry) if entry.file_type().is_file() => paths.push(relative(entry.path())),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().map(relative).unwrap_or_default();
                let is_needed =
                    ["", "content", "maps", "sprites"].contains(&path.split('/').next().unwrap_or_default());
                ensure!(!is_needed, "cannot read {path}: {error}");
            }
        }
    }
    paths.retain(|path| !IGNORED_SUFFIXES.iter().any(|suffix| path.to_lowercase().ends_with(suffix)));
    Ok(paths)
}

fn read(folder: &Path) -> Result<Content> {
    let built_in = Sources::embedded();
    let mut paths = list_files(folder)?;
    paths.retain(|path| !is_a_catalogue(path));
    let mut sources = built_in.clone();
    for path in &paths {
        match expected_path(path, &built_in) {
            Some(expected) if expected != *path => bail!("{}", misplaced_message(folder, path, &expected)),
            _ if is_table(path) => {
                sources.override_file(
                    path,
                    &fs::read(folder.join(path)).with_context(|| format!("cannot read {path}"))?,
                )?;
            }
            _ => {}
        }
    }
    let content = Content::load(&sources)?;
    for path in paths.iter().filter(|path| is_table(path) && built_in.get(path).is_none()) {
        if let Some(biome) = path.strip_prefix("maps/").and_then(|name| name.strip_suffix(".toml")) {
            ensure!(content.biomes.contains_key(biome), "{path} is not used: content/biomes.toml has no [{biome}]");
        }
    }
    Ok(content)
}

/// Returns whether a file is clearly meant as the cosmetic catalogue. One in a folder that takes any name is not.
pub(super) fn is_a_catalogue(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let name = name.to_lowercase();
    !EXTENSIBLE_FOLDERS.contains(&folder)
        && ["catalogue.toml", "catalog.toml"].iter().any(|known| name.starts_with(known))
}

/// Returns the subfolders of a content folder that hold TOML content files, here called tables.
fn table_folders() -> impl Iterator<Item = &'static str> {
    std::iter::once("content").chain(EXTENSIBLE_FOLDERS)
}

fn is_table(path: &str) -> bool {
    path.rsplit_once('/')
        .is_some_and(|(folder, name)| table_folders().any(|known| known == folder) && name.ends_with(".toml"))
}

/// Returns the correct path for a file that is clearly meant as a table, or `None` for any other file.
fn expected_path(path: &str, built_in: &Sources) -> Option<String> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    let is_toml = extension.to_lowercase().contains("toml");
    let inner = folder.rsplit('/').next().unwrap_or_default().to_lowercase();
    let table_folder = table_folders().find(|table_folder| table_folder.rsplit('/').next() == Some(&inner));
    // A wrong extension such as `.txt` marks a table only inside a table folder, because elsewhere a sprite sheet may
    // share a table's name, as `sprites/items.txt` does.
    let has_table_extension =
        is_toml || table_folder.is_some() && ["", "txt", "tml", "tom"].contains(&&*extension.to_lowercase());
    let file_suffix = format!("/{}.toml", stem.to_lowercase());
    // Of tables that share a name, such as `tower.toml` and `dialogue/tower.toml`, the outer one is meant.
    let namesakes = built_in.files().map(|(path, _)| path).filter(|path| path.ends_with(&file_suffix));
    let known = namesakes.min_by_key(|path| path.len());
    match (known, table_folder) {
        // A file in a subfolder of `content` may have any lower-case name, even that of a table in another folder.
        _ if is_table(path) && folder.starts_with("content/") && extension == "toml" && stem == stem.to_lowercase() => {
            Some(path.into())
        }
        (Some(known), _) if has_table_extension => Some(known.into()),
        (None, Some(table_folder)) if is_toml => Some(format!("{table_folder}/{stem}.toml")),
        _ => None,
    }
}

/// Returns the error message for a file at `path` that belongs at `expected`.
pub fn misplaced_message(folder: &Path, path: &str, expected: &str) -> String {
    let full = folder.canonicalize().unwrap_or_default().join(path);
    let is_in_known_folder =
        ["content/", "maps/", "sprites/"].iter().any(|table_folder| path.starts_with(table_folder));
    match full.to_str().and_then(|full| full.strip_suffix(&format!("/{expected}"))).filter(|_| !is_in_known_folder) {
        Some(root) => {
            format!("{path} is not used, because the content folder that it belongs to is {root}; name that one")
        }
        None => format!("{path} is not used; it belongs at {expected}"),
    }
}

/// Writes the embedded files to `folder` for editing, skipping any that exist. Returns the number written.
pub fn export(folder: &Path) -> Result<usize> {
    let mut count = 0;
    for (path, text) in Sources::embedded().files().chain([(CATALOGUE, Catalogue::embedded_text())]) {
        let path = folder.join(path);
        if !path.exists() {
            let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
            count += 1;
        }
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load_with(path: &str, text: &str, inner: &str) -> Result<usize, String> {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
        let folder = folder.path().join(inner);
        load(Some(&folder)).map(|_| count_tables(&folder)).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_content_file_is_loaded_or_reported_with_its_expected_path() {
        let built_in = Sources::embedded();
        let items = built_in.get("content/items.toml").unwrap();
        let crypt = built_in.get("maps/crypt.toml").unwrap();
        for (path, expected) in [
            ("items.toml", "content/items.toml"),
            ("content/items.toml.txt", "content/items.toml"),
            ("content/items.toml.toml", "content/items.toml"),
            ("content/items.txt", "content/items.toml"),
            ("content/Items.TOML", "content/items.toml"),
            ("Content/items.toml", "content/items.toml"),
            ("contents/items.toml", "content/items.toml"),
            ("maps/items.toml", "content/items.toml"),
            ("content/crypt.toml", "maps/crypt.toml"),
            ("content/maps/cave.toml", "maps/cave.toml"),
            ("content/pve.toml", "content/rulesets/pve.toml"),
            ("content/rulesets/PvE.toml", "content/rulesets/pve.toml"),
            ("rulesets/mine.toml", "content/rulesets/mine.toml"),
            ("content/rulesets/mine.toml.txt", "content/rulesets/mine.toml"),
        ] {
            let error_text = load_with(path, items, "").unwrap_err();
            assert!(error_text.ends_with(&format!("{path} is not used; it belongs at {expected}")), "{error_text}");
        }
        for (path, inner) in [("content/items.toml", "content"), ("mine/content/items.toml", "")] {
            assert!(load_with(path, items, inner).unwrap_err().contains("the content folder that it belongs to is"));
        }
        assert!(load_with("content/items (1).toml", items, "").unwrap_err().contains("no file of this name"));
        assert!(load_with("maps/cave.toml", crypt, "").unwrap_err().contains("biomes.toml has no [cave]"));
        assert_eq!(load_with("content/items.toml", items, ""), Ok(1));
        for other in [
            "blackthorn.toml",
            "content/README.md",
            "content/items.toml~",
            "content/items.toml.bak",
            "sprites/items.txt",
            ".git/items.toml",
        ] {
            assert_eq!(load_with(other, items, ""), Ok(0), "{other}");
        }
    }
}
