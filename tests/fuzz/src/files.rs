//! The fuzz targets for the client's files: scripts, sprite sheets, PNGs and packs.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use blackthorn::dev::script::Script;
use blackthorn::gfx::atlas::Atlas;
use blackthorn::packs::PackLibrary;
use blackthorn::platform::packs::PackFolder;
use hound::{SampleFormat, WavSpec, WavWriter};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn script(bytes: &[u8]) -> bool {
    Script::from_text("fuzz", &String::from_utf8_lossy(bytes)).is_ok()
}

pub fn script_seeds() -> Vec<Vec<u8>> {
    let every_line =
        "# Mine.\ntap A\nhold Up+Left 500\nwait 3\ntype Ash\nuntil hub 9\nautoplay result\nshot a.png\nstate\n";
    vec![every_line.into(), include_bytes!("../../../toolchain/scripts/demo.txt").into()]
}

/// Splits the input at its first zero byte. Loads the first part as a sprite sheet, and the rest as a PNG that
/// overrides the sprite `unknown`.
pub fn sprites(bytes: &[u8]) -> bool {
    static FOLDER: LazyLock<std::path::PathBuf> =
        LazyLock::new(|| std::env::temp_dir().join(format!("blackthorn-fuzz-{}", std::process::id())));
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    fs::create_dir_all(FOLDER.join("sprites")).expect("the temporary folder is writable");
    for (name, part) in ["sheet.txt", "unknown.png"].into_iter().zip(&mut parts) {
        fs::write(FOLDER.join("sprites").join(name), part).expect("the temporary folder is writable");
    }
    let atlas = Atlas::from_folder_only(&FOLDER);
    fs::remove_dir_all(&*FOLDER).expect("the temporary folder can be removed");
    let Ok(atlas) = atlas else { return false };
    let sprite = atlas.sprite("unknown");
    let frame = atlas.frame(sprite.frame_at(sprite.duration_ms()));
    assert_eq!(frame.pixels().len(), (frame.width * frame.height) as usize);
    atlas.text_width("Aé") > 0
}

pub fn sprite_seeds() -> Vec<Vec<u8>> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 4, 2);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&[200; 32]))
        .expect("a 4×2 PNG can be encoded");
    vec![SHEET.into(), [SHEET.as_bytes(), &[0], &png].concat()]
}

const SHEET: &str =
    "# Mine.\n@ unknown anchor=1,1 ms=90 once\n01 2.\n.3 10\n@ copy from=unknown swap=0123\n@ font.65\n7\n";

/// The files that the input's parts become, in a pack's folder.
const PACK_FILES: [&str; 4] = ["pack.toml", "palette.txt", "sounds/hit.wav", "music/title.wav"];
const ZIP_MAGIC: &[u8] = b"PK";

/// Loads the input as a zipped pack, or else splits it at "|" into `PACK_FILES`. Plays the start of its sound effects.
pub fn pack(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let write = |path: &str, bytes: &[u8]| {
        let path = folder.path().join("packs").join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(&path, bytes));
        written.expect("the temporary folder is writable");
    };
    if bytes.starts_with(ZIP_MAGIC) {
        write("mine.zip", bytes);
    } else {
        for (name, part) in PACK_FILES.into_iter().zip(bytes.splitn(PACK_FILES.len(), |&byte| byte == b'|')) {
            write(&format!("mine/{name}"), part);
        }
    }
    let Ok(pack) = PackFolder::new(folder.path(), None).load("mine") else { return false };
    for clip in pack.audio.sounds.values() {
        clip.read(0, &mut [0; 64], true);
    }
    true
}

pub fn pack_seeds() -> Vec<Vec<u8>> {
    let mut wav = Cursor::new(Vec::new());
    let format = WavSpec { channels: 1, sample_rate: 22_050, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let written = WavWriter::new(&mut wav, format).and_then(|mut writer| writer.write_sample(9_i16));
    written.expect("a WAV can be written to memory");
    let manifest = b"name = 'Mine'\nshades = ['#000000', 'ffffff']\nmin_light = 9\nfloor_brightness = 80\n";
    let parts = [&manifest[..], b"0 ink 101010\n", wav.get_ref(), wav.get_ref()];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in PACK_FILES.into_iter().zip(parts) {
        zip.start_file(name, SimpleFileOptions::default()).expect("a zip can be written to memory");
        zip.write_all(part).expect("a zip can be written to memory");
    }
    vec![parts.join(&b'|'), zip.finish().expect("a zip can be written to memory").into_inner()]
}
