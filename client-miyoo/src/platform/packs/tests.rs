//! Tests of finding and loading packs.

use std::io::Write;

use zip::write::SimpleFileOptions;

use super::*;
use crate::audio::{AudioCommand, AudioQueue};

const NAMED: (&str, &[u8]) = ("pack.toml", b"name = 'Mine'");

fn wav(channels: u16, sample_rate: u32, samples: &[i16]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

fn zipped(prefix: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(format!("{prefix}{path}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Returns a data folder that holds these files under `prefix`, and its library.
fn library(prefix: &str, files: &[(&str, &[u8])]) -> (tempfile::TempDir, PackFolder) {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(format!("{prefix}{path}"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let custom = Some(folder.path().join("custom")).filter(|custom| custom.exists());
    let packs = PackFolder::new(folder.path(), custom);
    (folder, packs)
}

fn pixels(pack: &Pack, sprite: &str) -> Vec<u32> {
    pack.atlas.frame(pack.atlas.sprite(sprite).nth(0)).pixels().iter().map(|pixel| pixel & 0xff_ffff).collect()
}

#[test]
fn a_folder_and_a_zip_as_people_make_them_replace_sprites_colours_sounds_and_music() {
    let (sound, track) = (wav(1, 22_050, &[5, 6]), wav(1, 22_050, &[7, 8]));
    let files: [(&str, &[u8]); 7] = [
        (
            "pack.toml",
            "\u{feff}name = \"Mine\"\r\nauthor = \"me\"\r\nshades = [\"#000000\", \"FFFFFF\"]\r\n".as_bytes(),
        ),
        ("palette.txt", b"7 white 123456\r\n"),
        ("sprites/mine.txt", b"@ cat\n7\n@ unknown\n70"),
        ("sounds/hit.WAV", &sound),
        ("music/title.wav", &track),
        ("sounds/._hit.wav", b"left by macOS"),
        ("README.md", b"Enjoy."),
    ];
    let [plain, wrapped] = ["", "Mine v2/"].map(|prefix| zipped(prefix, &files));
    for (_folder, packs) in [
        library("packs/mine/", &files),
        library("packs/mine/mine/", &files),
        library("packs/", &[("mine.zip", &plain)]),
        library("packs/", &[("mine.ZIP", &wrapped)]),
    ] {
        assert_eq!(packs.list().last(), Some(&PackListing { id: "mine".into(), name: "Mine".into() }));
        assert_eq!(packs.misplaced(), [""; 0]);
        let pack = packs.load("mine").unwrap();
        assert_eq!(pixels(&pack, "unknown"), [0x123456, 0x0f0b1a]);
        assert_eq!((pack.atlas.ui_colour(0xf4f1e8), &pack.atlas.picture().shades[..]), (0x123456, &[0, 0xffffff][..]));

        let mut queue = AudioQueue::default();
        queue.set_pack(pack.audio);
        queue.play("hit");
        queue.set_music(&["title"]);
        let commands: Vec<_> = queue.drain_commands().collect();
        let [AudioCommand::Play(sound, _), AudioCommand::Music([Some(track), None])] = &commands[..] else { panic!() };
        let read = |clip: &Clip| {
            let mut samples = [0; 3];
            clip.read(0, &mut samples, true);
            samples
        };
        assert_eq!(read(sound), [5, 6, 5]);
        assert_eq!(std::iter::repeat_with(|| read(track)).find(|samples| *samples != [0; 3]), Some([7, 8, 7]));
    }
}

#[test]
fn a_broken_or_huge_pack_is_refused_with_its_file_and_the_cause() {
    let mut cut_short = wav(1, 22_050, &[1; 500]);
    cut_short.truncate(300);
    let cases: [(&str, &[u8], &str); 18] = [
        ("pack.toml", b"name = 'Mine'\nshade = []", "pack.toml: line 2: unknown field `shade`"),
        ("pack.toml", b"", "pack.toml: line 1: missing field `name`"),
        ("pack.toml", b"name = 'Mine'\nshades = ['green', 'red']", "pack.toml: the shade \"green\" is not six hex"),
        ("pack.toml", b"\xff\xfen\0", "pack.toml: save it as UTF-8"),
        ("pack.toml", &[b'#'; 70_000], "pack.toml: it is over its limit of 64 kB"),
        ("palette.txt", b"7 white fff", "palette.txt: line 1: a colour is six hex digits"),
        ("palette.txt.txt", b"", "palette.txt.txt is not used; it belongs at palette.txt"),
        ("sprites/a.txt", b"@ cat\n7?", "sprites/a.txt: line 1: cat: '?' is not in the palette"),
        ("sprites/unknown.png", b"GIF89a", "sprites/unknown.png: it is not a valid PNG"),
        ("sprites/big.txt", &vec![b'#'; 16_000_001], "sprites/big.txt: all sheets together are at most 16 MB"),
        ("art/unknown.png", b"", "art/unknown.png is not used; it belongs at sprites/unknown.png"),
        ("hit.wav", b"", "hit.wav is not used; it belongs at sounds/hit.wav"),
        ("sounds/hti.wav", b"", "sounds/hti.wav is not used; the game has no sound or music called hti"),
        ("music/title.ogg", b"", "music/title.ogg is not used; save it as a WAV"),
        (
            "sounds/hit.wav",
            &wav(2, 44_100, &[0; 2]),
            "sounds/hit.wav: save it as 16-bit mono at 22050 Hz; it is 16-bit, in 2",
        ),
        ("sounds/hit.wav", &vec![0; 8_000_001], "sounds/hit.wav: all sounds together are at most 8 MB"),
        ("music/title.wav", &cut_short, "music/title.wav: it is cut short"),
        ("music/title.wav", &vec![0; 8_000_001], "music/title.wav: a track is at most 8 MB"),
    ];
    let error = |packs: &PackFolder| format!("{:#}", packs.load("mine").err().unwrap());
    for (path, bytes, expected) in cases {
        let files = [(path, bytes), NAMED];
        let files = &files[..if path == NAMED.0 { 1 } else { 2 }];
        let found = error(&library("packs/mine/", files).1);
        assert!(found.starts_with(&format!("packs/mine: {expected}")), "{found}");
        if bytes.len() < 100_000 {
            let found = error(&library("packs/", &[("mine.zip", &zipped("", files))]).1);
            assert!(found.starts_with(&format!("packs/mine.zip: {expected}")), "{found}");
        }
    }
    let half = &zipped("", &[NAMED])[..40];
    assert!(error(&library("packs/", &[("mine.zip", half)]).1).starts_with("packs/mine.zip: it is not a whole zip"));
    assert_eq!(error(&library("packs/mine/", &[("a.txt", b"")]).1), "packs/mine: it has no pack.toml");
    let renamed = library("packs/mine/", &[("pack.toml.txt", b"")]);
    assert_eq!(error(&renamed.1), "packs/mine: pack.toml.txt must be called pack.toml");
    assert_eq!(error(&library("", &[]).1), "packs has no folder or zip called mine");
}

#[test]
fn a_misplaced_pack_is_reported_with_where_it_belongs() {
    let zip = zipped("", &[NAMED]);
    for (path, bytes, expected) in [
        ("mine.zip", &zip[..], "The pack mine.zip is not used; it belongs in the folder packs."),
        ("mine/pack.toml", b"", "The pack mine is not used; it belongs in the folder packs."),
        ("custom/mine.zip", &zip, "The pack custom/mine.zip is not used; it belongs in the folder packs."),
        ("custom/pack.toml", b"", "The pack custom is not used; it belongs in the folder packs."),
        ("packs/pack.toml", b"", "packs/pack.toml is not used; a pack needs a folder of its own in packs."),
        ("packs/mine.7z", b"", "packs/mine.7z is not used; a pack is a folder or a zip."),
        ("packs/green.zip", &zip, "packs/green.zip is not used; a built-in pack has that name, so rename it."),
    ] {
        assert_eq!(library("", &[(path, bytes)]).1.misplaced(), [expected]);
    }
}

#[test]
fn the_content_folders_sprites_replace_a_packs() {
    let (_folder, packs) = library(
        "",
        &[
            ("packs/mine/pack.toml", NAMED.1),
            ("packs/mine/sprites/a.txt", b"@ unknown\n0\n@ cat\n0"),
            ("custom/sprites/a.txt", b"@ unknown\n7\n@ new\n7"),
        ],
    );
    let pack = packs.load("mine").unwrap();
    assert_eq!(["unknown", "new", "cat"].map(|sprite| pixels(&pack, sprite)), [[0xf4f1e8], [0xf4f1e8], [0x0f0b1a]]);
}

#[test]
fn both_built_in_packs_load_and_change_the_picture() {
    let (_folder, packs) = library("", &[]);
    let ids: Vec<_> = packs.list().into_iter().map(|listing| listing.id).collect();
    assert_eq!(ids, ["contrast", "green"]);
    for id in ids {
        assert_ne!(*packs.load(&id).unwrap().atlas.picture(), Default::default());
    }
}
