//! Build script: packs the sprites and sounds for embedding, so that the binary is small and starts quickly.

#[path = "src/audio/packing.rs"]
#[expect(dead_code, reason = "only the game unpacks")]
mod packing;
#[path = "src/gfx/atlas/sheet.rs"]
#[expect(dead_code, reason = "the game reads the rest of a header")]
mod sheet;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::packing::Packing;

const ASSETS: &str = "../assets";

fn main() -> Result<()> {
    println!("cargo::rustc-env=BLACKTHORN_TARGET={}", std::env::var("TARGET")?);
    // The library embeds this folder as it is.
    println!("cargo::rerun-if-changed={ASSETS}/packs");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("sprites.rs"), pack_sprites()?)?;
    for (folder, packing) in [("sounds", Packing::Codes), ("music", Packing::Differences)] {
        fs::write(out.join(format!("{folder}.rs")), pack_clips(folder, packing, &out)?)?;
    }
    Ok(())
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

/// Returns Rust source for a slice of `atlas::Packed`, one for each sprite.
fn pack_sprites() -> Result<String> {
    println!("cargo::rerun-if-changed={ASSETS}/palette.txt");
    let palette =
        sheet::Palette::parse(&fs::read_to_string(format!("{ASSETS}/palette.txt"))?).context("palette.txt")?;
    let mut code = String::new();
    for (name, path) in list_assets("sprites", ".txt")? {
        let file = format!("{name}.txt");
        for sheet::Entry { line, header, drawing, .. } in sheet::entries(&file, &fs::read_to_string(path)?, &palette)? {
            let sheet::Drawing { size, frames } = drawing.unwrap_or_default();
            let frames: Vec<String> = frames.iter().map(|keys| format!("b\"{}\"", keys.escape_ascii())).collect();
            let frames = frames.join(", ");
            writeln!(
                code,
                "Packed {{ file: {file:?}, line: {line}, header: {header:?}, size: {size:?}, frames: &[{frames}] }},"
            )?;
        }
    }
    Ok(format!("&[{code}]"))
}

/// Returns Rust source for a slice of clip names and samples.
fn pack_clips(folder: &str, packing: Packing, out: &Path) -> Result<String> {
    let mut code = String::new();
    for (name, path) in list_assets(folder, ".wav")? {
        let packed = out.join(format!("{folder}-{name}.bin"));
        fs::write(&packed, pack_wav(&path, packing).with_context(|| path.display().to_string())?)?;
        writeln!(code, "({name:?}, include_bytes!({packed:?})),")?;
    }
    Ok(format!("&[{code}]"))
}

fn pack_wav(wav: &Path, packing: Packing) -> Result<Vec<u8>> {
    let reader = hound::WavReader::open(wav)?;
    let hound::WavSpec { channels, sample_rate, bits_per_sample, .. } = reader.spec();
    ensure!((channels, bits_per_sample, sample_rate) == (1, 16, 22_050), "it must be 16-bit mono PCM at 22,050 Hz");
    ensure!(reader.len() > 0, "it is empty");
    Ok(packing.pack(&reader.into_samples().collect::<Result<Vec<_>, _>>()?))
}
