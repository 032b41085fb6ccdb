//! The fuzz targets for the client's files: scripts, sprite sheets, PNGs and packs.

use std::fs;
use std::sync::LazyLock;

use blackthorn::dev::script::Script;
use blackthorn::gfx::atlas::Atlas;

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
