//! A folder of content files that take the place of the embedded ones.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use game::content::{Content, Sources};

/// The embedded content, with every `.toml` file of `folder`'s `content` and `maps` in place of its namesake.
pub fn load(folder: Option<&Path>) -> Result<Content> {
    let Some(folder) = folder else { return Ok(Content::embedded()?) };
    ensure!(folder.is_dir(), "the content folder {} does not exist", folder.display());
    let mut sources = Sources::embedded();
    let read =
        ["content", "content/rulesets", "maps"].into_iter().try_for_each(|inner| add(folder, inner, &mut sources));
    read.and_then(|()| Ok(Content::load(&sources)?)).with_context(|| format!("in {}", folder.display()))
}

/// Writes the embedded files, to be edited. One that is already there is left as it is. Returns how many are new.
pub fn export(folder: &Path) -> Result<usize> {
    let sources = Sources::embedded();
    let missing = sources.files().map(|(path, text)| (folder.join(path), text)).filter(|(path, _)| !path.exists());
    let write = |(path, text): (std::path::PathBuf, &str)| {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.map(|()| 1).with_context(|| format!("cannot write {}", path.display()))
    };
    missing.map(write).sum()
}

fn add(folder: &Path, inner: &str, sources: &mut Sources) -> Result<()> {
    if !folder.join(inner).exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder.join(inner)).with_context(|| format!("cannot read {inner}"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        // Editors and macOS leave hidden files beside the real ones.
        if name.to_lowercase().ends_with(".toml") && !name.starts_with('.') {
            let path = format!("{inner}/{name}");
            sources.replace(&path, &fs::read(folder.join(&path)).with_context(|| format!("cannot read {path}"))?)?;
        }
    }
    Ok(())
}
