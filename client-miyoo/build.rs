//! Build script: joins the sprites into one file and the WAV files into another, for embedding, and indexes both.

#[path = "src/gfx/atlas/sheet.rs"]
#[expect(dead_code, reason = "the game reads the rest of a header")]
mod sheet;

use std::fmt::Write;
use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const ASSETS: &str = "../assets";

fn main() -> Result<()> {
    println!("cargo::rustc-env=BLACKTHORN_TARGET={}", std::env::var("TARGET")?);
    // The library embeds this folder as it is.
    println!("cargo::rerun-if-changed={ASSETS}/packs");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut pixels = Vec::new();
    fs::write(out.join("sprites.rs"), pack_sprites(&mut pixels)?)?;
    fs::write(out.join("pixels.bin"), pixels)?;
    let mut wav_files = Vec::new();
    for folder in ["sounds", "music"] {
        fs::write(out.join(format!("{folder}.rs")), append_clips(folder, &mut wav_files)?)?;
    }
    Ok(fs::write(out.join("wav_files.bin"), wav_files)?)
}

/// Returns the name and path of each file with this extension in an asset folder, sorted by name.
fn list_assets(folder: &str, extension: &str) -> Result<Vec<(String, PathBuf)>> {
    println!("cargo::rerun-if-changed={ASSETS}/{folder}");
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(ASSETS).join(folder))? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(extension)).map(str::to_owned);
        files.extend(name.filter(|name| !name.starts_with('.')).map(|name| (name, path)));
    }
    files.sort();
    Ok(files)
}

/// Appends every sprite's run-length encoded frames to `pixels`. Returns Rust source for a slice of `atlas::Packed`.
fn pack_sprites(pixels: &mut Vec<u8>) -> Result<String> {
    println!("cargo::rerun-if-changed={ASSETS}/palette.txt");
    let palette =
        sheet::Palette::parse(&fs::read_to_string(format!("{ASSETS}/palette.txt"))?).context("palette.txt")?;
    let mut code = String::new();
    for (name, path) in list_assets("sprites", ".txt")? {
        let file = format!("{name}.txt");
        for sheet::Entry { line, header, drawing, .. } in sheet::entries(&file, &fs::read_to_string(path)?, &palette)? {
            let sheet::Drawing { size, frames } = drawing.unwrap_or_default();
            let mut offsets = vec![pixels.len()];
            for frame in frames {
                pixels.extend_from_slice(&frame);
                offsets.push(pixels.len());
            }
            writeln!(
                code,
                "Packed {{ file: {file:?}, line: {line}, header: {header:?}, size: {size:?}, offsets: &{offsets:?} }},"
            )?;
        }
    }
    Ok(format!("&[{code}]"))
}

/// Appends a folder's WAV files, unchanged, to `wav_files`. Returns Rust source for a slice of each clip's name and
/// the range of its samples there.
fn append_clips(folder: &str, wav_files: &mut Vec<u8>) -> Result<String> {
    let mut code = String::new();
    for (name, path) in list_assets(folder, ".wav")? {
        let wav = fs::read(&path)?;
        let samples = find_samples(&wav).with_context(|| path.display().to_string())?;
        writeln!(code, "({name:?}, {}..{}),", wav_files.len() + samples.start, wav_files.len() + samples.end)?;
        wav_files.extend(wav);
    }
    Ok(format!("&[{code}]"))
}

/// Checks a WAV file's format, and returns the range of the bytes that are its samples.
fn find_samples(wav: &[u8]) -> Result<Range<usize>> {
    let reader = hound::WavReader::new(Cursor::new(wav))?;
    let hound::WavSpec { channels, sample_rate, bits_per_sample, .. } = reader.spec();
    ensure!((channels, bits_per_sample, sample_rate) == (1, 16, 22_050), "it must be 16-bit mono PCM at 22,050 Hz");
    let length = size_of::<i16>() * reader.len() as usize;
    let start = reader.into_inner().position() as usize;
    ensure!(length > 0, "it is empty");
    ensure!(start + length <= wav.len(), "it is cut short");
    Ok(start..start + length)
}
