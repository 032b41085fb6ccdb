//! Reads art overrides from a content folder on disk, and exports the sprites to one.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use server::os::content_dir::{list_files, misplaced_message};

use crate::gfx::atlas::{Atlas, Overrides, decode_png, encode_png};

/// The limit on all text sheets together, which are in memory only during loading.
pub(super) const MAX_SHEET_BYTES: u64 = 16_000_000;
const UNSUPPORTED_IMAGE_EXTENSIONS: [&str; 6] = ["jpg", "jpeg", "gif", "bmp", "webp", "tga"];

impl Atlas {
    /// Loads the embedded art, replacing sprites with those of the same name in `folder/sprites`.
    pub fn with_overrides(folder: &Path) -> Result<Self> {
        read_overrides(folder).and_then(Self::embedded_with).with_context(|| format!("in {}", folder.display()))
    }

    /// Loads only the art in `folder/sprites`. This is much faster, for fuzzing.
    pub fn from_folder_only(folder: &Path) -> Result<Self> {
        Self::from_overrides_only(read_overrides(folder)?)
    }

    /// Writes each sprite as a PNG for editing, and returns how many were written. Existing files are not overwritten.
    pub fn export(&self, folder: &Path) -> Result<usize> {
        let folder = folder.join("sprites");
        fs::create_dir_all(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        let mut count = 0;
        for (name, frames) in self.all_sprites() {
            let path = folder.join(format!("{name}.png"));
            if !path.exists() {
                let write = || encode_png(frames, BufWriter::new(File::create(&path)?));
                write().with_context(|| format!("cannot write {}", path.display()))?;
                count += 1;
            }
        }
        Ok(count)
    }
}

/// Finds the art files in `folder/sprites`. Art anywhere else in `folder` is an error that says where it belongs.
pub(super) fn read_overrides(folder: &Path) -> Result<Overrides> {
    let mut overrides = Overrides::default();
    let mut sheet_bytes = 0;
    for path in list_files(folder)? {
        let (inner, file) = path.rsplit_once('/').unwrap_or(("", &path));
        let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let full = folder.join(&path);
        let extension = extension.to_lowercase();
        let is_among_sprites = inner.split('/').any(|part| part.eq_ignore_ascii_case("sprites"));
        let belongs_at = |file: &str| misplaced_message(folder, &path, &format!("sprites/{file}"));
        match &*extension {
            "png" | "txt" if name.to_lowercase().ends_with(".png") => bail!(belongs_at(name)),
            "png" if inner == "sprites" => {
                overrides.strips.insert(name.into(), Box::new(move || decode_png(BufReader::new(File::open(full)?))));
            }
            "txt" if inner == "sprites" => {
                sheet_bytes += fs::metadata(&full)?.len();
                ensure!(sheet_bytes <= MAX_SHEET_BYTES, "{path}: all sheets together are at most 16 MB");
                overrides.sheets.push((file.into(), fs::read_to_string(full).with_context(|| path.clone())?));
            }
            "png" if is_among_sprites || Atlas::is_built_in(name) => bail!(belongs_at(file)),
            "txt" if is_a_sheet(&full) => bail!(belongs_at(file)),
            _ if is_among_sprites && UNSUPPORTED_IMAGE_EXTENSIONS.contains(&&*extension) => {
                bail!("{path} is not used; save it as a PNG, at sprites/{name}.png")
            }
            _ => {}
        }
    }
    Ok(overrides)
}

/// Whether a text file's first line that is not blank or a comment is a sprite header.
fn is_a_sheet(path: &Path) -> bool {
    let lines = File::open(path).map(|file| BufReader::new(file).lines().map_while(Result::ok));
    let mut lines = lines.into_iter().flatten().map(|line| line.trim_start_matches('\u{feff}').trim().to_owned());
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| line.starts_with("@ "))
}
