//! The packs that ship with the game, and those in the data folder's `packs`. `docs/packs.md` has the format.

mod files;
mod manifest;
mod wav;

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};

use self::files::{MANIFEST, PackFiles};
use self::manifest::Manifest;
use super::art_folder::{MAX_SHEET_BYTES, read_overrides};
use crate::audio::{Clip, PackAudio};
use crate::gfx::atlas::{Atlas, Overrides, PackArt, decode_png};
use crate::packs::{DEFAULT_PACK, Pack, PackLibrary, PackListing};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/packs");

const FOLDER: &str = "packs";
const PALETTE: &str = "palette.txt";
/// The limit on the manifest and on the palette.
const MAX_TEXT_BYTES: u64 = 64_000;
const MAX_PNG_BYTES: u64 = 8_000_000;
/// The limit on all of a pack's sound effects together, which stay in memory.
const MAX_SOUND_BYTES: u64 = 8_000_000;

pub struct PackFolder {
    data_folder: PathBuf,
    /// The content folder, whose sprites replace those of any pack.
    custom: Option<PathBuf>,
}

impl PackFolder {
    pub fn new(data_folder: &Path, custom: Option<PathBuf>) -> Self {
        Self { data_folder: data_folder.into(), custom }
    }

    /// Returns a message for each pack that is where the game cannot use it.
    pub fn misplaced(&self) -> Vec<String> {
        let packs = self.data_folder.join(FOLDER);
        let mut messages = Vec::new();
        for path in entries(&packs) {
            let name = file_name(&path);
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.eq_ignore_ascii_case(MANIFEST) {
                messages.push(format!("{FOLDER}/{name} is not used; a pack needs a folder of its own in {FOLDER}."));
            } else if ["rar", "7z", "tar", "gz"].contains(&&*extension) {
                messages.push(format!("{FOLDER}/{name} is not used; a pack is a folder or a zip."));
            } else if pack_id(&path).is_some_and(|id| BUILT_IN.contains(id)) {
                messages.push(format!("{FOLDER}/{name} is not used; a built-in pack has that name, so rename it."));
            }
        }
        let beside = entries(&self.data_folder).into_iter().filter(|path| *path != packs);
        for path in beside.chain(self.custom.iter().flat_map(|custom| entries(custom))) {
            if path.join(MANIFEST).is_file()
                || path.is_file() && pack_id(&path).is_some() && PackFiles::open(&path).is_ok()
            {
                let shown = path.strip_prefix(&self.data_folder).unwrap_or(&path).display();
                messages.push(format!("The pack {shown} is not used; it belongs in the folder {FOLDER}."));
            }
        }
        messages
    }

    /// Returns the id and the path of each of the player's packs.
    fn installed(&self) -> Vec<(String, PathBuf)> {
        let named =
            entries(&self.data_folder.join(FOLDER)).into_iter().filter_map(|path| Some((pack_id(&path)?, path)));
        let mut installed: Vec<_> = named.filter(|(id, _)| !BUILT_IN.contains(id)).collect();
        // A zip that has been unpacked beside itself is one pack.
        installed.sort();
        installed.dedup_by(|(later, _), (earlier, _)| later == earlier);
        installed
    }

    fn build(&self, art: PackArt, audio: PackAudio) -> Result<Pack> {
        let custom = self.custom.as_deref().map(read_overrides).transpose()?.unwrap_or_default();
        Ok(Pack { atlas: Atlas::with_pack(art, custom)?, audio })
    }
}

impl PackLibrary for PackFolder {
    fn list(&self) -> Vec<PackListing> {
        let built_in = BUILT_IN.dirs().map(|dir| (file_name(dir.path()), PackFiles::embedded(dir)));
        let installed = self.installed().into_iter().map(|(id, path)| (id, PackFiles::open(&path)));
        let listing = |(id, files): (String, Result<PackFiles>)| {
            let name = files.and_then(|files| read_manifest(&files)).map_or_else(|_| id.clone(), |it| it.name);
            PackListing { id, name }
        };
        built_in.chain(installed).map(listing).collect()
    }

    fn load(&self, id: &str) -> Result<Pack> {
        if id == DEFAULT_PACK {
            return self.build(PackArt::default(), PackAudio::default());
        }
        let (place, files) =
            match (BUILT_IN.dirs().find(|dir| dir.path() == id), self.installed().into_iter().find(|it| it.0 == id)) {
                (Some(dir), _) => (id.to_owned(), PackFiles::embedded(dir)),
                (None, Some((_, path))) => (format!("{FOLDER}/{}", file_name(&path)), PackFiles::open(&path)),
                (None, None) => bail!("{FOLDER} has no folder or zip called {id}"),
            };
        files.and_then(|files| read_pack(&files)).and_then(|(art, audio)| self.build(art, audio)).context(place)
    }
}

/// Returns the files and folders in `folder` that are not hidden, in order.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !files::is_hidden(&file_name(path)));
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the id of the pack at `path`, if that is a folder or a zip.
fn pack_id(path: &Path) -> Option<String> {
    if path.is_dir() {
        return Some(file_name(path));
    }
    path.extension()?.eq_ignore_ascii_case("zip").then(|| file_name(&path.with_extension("")))
}

fn read_manifest(files: &PackFiles) -> Result<Manifest> {
    Manifest::parse(&files.read_text(MANIFEST, MAX_TEXT_BYTES)?).context(MANIFEST)
}

/// Reads a pack. Art or sound in the wrong place is an error that says where it belongs. Other files are ignored.
fn read_pack(files: &PackFiles) -> Result<(PackArt, PackAudio)> {
    let mut art = PackArt { picture: read_manifest(files)?.picture, ..PackArt::default() };
    let mut audio = PackAudio::default();
    let (mut sheet_bytes, mut sound_bytes) = (0, 0);
    for (path, size) in files.list() {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let belongs_at = |expected: &str| format!("{path} is not used; it belongs at {expected}");
        match (folder, &*extension.to_lowercase()) {
            _ if path == PALETTE => art.palette = files.read_text(path, MAX_TEXT_BYTES)?,
            _ if file.to_lowercase().starts_with(PALETTE) => bail!(belongs_at(PALETTE)),
            ("sprites", "png") => add_png(&mut art.sprites, files, path, name),
            ("sprites", "txt") => {
                sheet_bytes += size;
                ensure!(sheet_bytes <= MAX_SHEET_BYTES, "{path}: all sheets together are at most 16 MB");
                art.sprites.sheets.push((file.into(), files.read_text(path, size)?));
            }
            ("sounds", "wav") if Clip::sound(name).is_some() => {
                sound_bytes += size;
                ensure!(sound_bytes <= MAX_SOUND_BYTES, "{path}: all sounds together are at most 8 MB");
                audio.sounds.insert(name.into(), wav::read_sound(files, path, size)?);
            }
            ("music", "wav") if Clip::music(name).is_some() => {
                audio.music.insert(name.into(), wav::open_music(files, path, size)?);
            }
            (_, "wav") if Clip::sound(name).is_some() => bail!(belongs_at(&format!("sounds/{file}"))),
            (_, "wav") if Clip::music(name).is_some() => bail!(belongs_at(&format!("music/{file}"))),
            (_, "wav") => bail!("{path} is not used; the game has no sound or music called {name}"),
            (_, "ogg" | "mp3" | "flac" | "m4a") => bail!("{path} is not used; save it as a WAV"),
            (_, "png") if Atlas::is_built_in(name) => bail!(belongs_at(&format!("sprites/{file}"))),
            (_, "txt") if folder.to_lowercase().contains("sprite") => bail!(belongs_at(&format!("sprites/{file}"))),
            ("sprites", "jpg" | "jpeg" | "gif" | "bmp" | "webp") => bail!("{path} is not used; save it as a PNG"),
            _ => {}
        }
    }
    Ok((art, audio))
}

fn add_png(sprites: &mut Overrides, files: &PackFiles, path: &str, name: &str) {
    let (files, path) = (files.clone(), path.to_owned());
    sprites.strips.insert(name.into(), Box::new(move || decode_png(Cursor::new(files.read(&path, MAX_PNG_BYTES)?))));
}

#[cfg(test)]
mod tests;
