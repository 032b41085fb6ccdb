//! Tests of sprites, sounds, the font and custom art. A missing sprite or sound fails silently in the game, so every
//! name is looked up here.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use blackthorn::audio::Clip;
use blackthorn::gfx::atlas::{Atlas, GLYPH_HEIGHT};
use protocol::CosmeticKind;
use toml::Value;

fn list_assets(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        None => list_assets(path.to_str().unwrap(), extension),
        Some(found) if found == extension => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    entries.flat_map(read).collect()
}

/// Returns every string under `value`, each with the key that says which kind of asset it names.
fn collect_strings<'a>(key: &'a str, value: &'a Value) -> Vec<(&'a str, &'a str)> {
    match value {
        Value::String(text) => vec![(key, text)],
        Value::Array(values) => values.iter().flat_map(|value| collect_strings(key, value)).collect(),
        Value::Table(table) => table
            .iter()
            .flat_map(|(inner, value)| {
                collect_strings(if matches!(key, "sounds" | "music") { key } else { inner }, value)
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn has_art(atlas: &Atlas, name: &str) -> bool {
    atlas.find(name).is_some()
        || ["idle", "idle.down", "top", "e"].iter().any(|part| atlas.find_suffixed(name, part).is_some())
}

#[test]
fn everything_that_the_content_and_the_maps_name_exists() {
    let atlas = Atlas::embedded().unwrap();
    let mut checked = 0;
    for (path, text) in [list_assets("../assets/content", "toml"), list_assets("../assets/maps", "toml")].concat() {
        for (key, name) in collect_strings("", &Value::Table(text.parse().unwrap())) {
            let exists = match key {
                "art" | "icon" | "effect" | "missile" | "looks" | "breakable" | "mote" => has_art(&atlas, name),
                "sound" | "sounds" => Clip::sound(name).is_some(),
                "music" => Clip::music(name).is_some(),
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
    const SPRITE_PREFIXES: [&str; 22] = [
        "candy.", "mode.", "medal.", "gate.", "item.", "missile.", "ui.", "icon.", "button.", "slot.", "fx.",
        "action.", "title.", "result.", "loot.", "exit.", "mark.", "ping.", "tell.", "tower.", "hall.", "pedlar",
    ];
    let atlas = Atlas::embedded().unwrap();
    let mut checked = 0;
    for (path, text) in [list_assets("src", "rs"), list_assets("../game/src", "rs")].concat() {
        let pieces: Vec<&str> = text.split('"').collect();
        for pair in pieces.windows(2).filter(|pair| !pair[1].contains(' ') && !pair[1].ends_with(".toml")) {
            let exists = match (pair[0], pair[1]) {
                (before, name) if before.ends_with("set_music(&[") => name.is_empty() || Clip::music(name).is_some(),
                (_, name) if name.contains('{') => continue,
                (_, name) if SPRITE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => has_art(&atlas, name),
                _ => continue,
            };
            assert!(exists, "{}: {}", path.display(), pair[1]);
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn every_actor_has_its_poses_and_no_two_things_share_their_art() {
    let atlas = Atlas::embedded().unwrap();
    let content = game::content::Content::embedded().unwrap();
    let require = |art: &str, parts: &[&str]| {
        for part in parts.iter() {
            assert!(atlas.find_suffixed(art, part).is_some(), "{art}.{part}");
        }
    };
    for species in content.enemies.values().chain(content.bosses.values()) {
        require(&species.art, &["idle", "walk", "windup", "attack", "die"]);
        match species.behaviour_name() {
            "boss" => require(&species.art, &["ability", "skill"]),
            "leaper" | "burrower" => require(&species.art, &["hurt", "skill"]),
            "ambusher" => require(&species.art, &["hurt", "hidden"]),
            _ => require(&species.art, &["hurt"]),
        }
    }
    let art_of = |kind| content.catalogue.cosmetics.iter().filter(move |it| it.kind == kind).map(|it| &it.art);
    for pet in art_of(CosmeticKind::Pet) {
        require(pet, &["idle", "walk"]);
    }
    for trail in art_of(CosmeticKind::Trail) {
        assert!(has_art(&atlas, trail), "{trail}");
    }
    for look in content.classes.values().flat_map(|class| &class.looks).chain(art_of(CosmeticKind::Outfit)) {
        for pose in ["idle", "walk", "attack", "hurt", "dodge", "skill", "ability"] {
            require(&format!("{look}.{pose}"), &["down", "up", "side"]);
        }
        require(look, &["die"]);
    }
    for animal in content.animals.values() {
        require(&animal.art, &["idle", "attack", "hurt", "die", "icon"]);
    }
    for kind in content.tower.crates.iter() {
        require(&kind.art, &["idle", "open", "icon"]);
    }
    for enemy in content.tower_foes.values() {
        require(
            &enemy.art,
            &["idle", "windup", "attack", "die", "tell"][..if enemy.mechanics.is_empty() { 4 } else { 5 }],
        );
    }
    require("rank", &["f", "e", "d", "c", "b", "a", "s", "ss"]);
    for elite in content.elites.values() {
        require(&elite.art, &["badge"]);
    }
    for shrine in content.shrines.values() {
        require(&shrine.art, &["idle", "open"]);
    }
    for (biome, _) in content.biomes.values() {
        require(&biome.breakable, &["idle", "die"]);
    }

    let enemy_art = content.enemies.values().chain(content.bosses.values()).map(|it| &it.art);
    let tower_art = content.tower_foes.values().map(|it| &it.art).chain(content.animals.values().map(|it| &it.art));
    let enemy_art = enemy_art.chain(tower_art).map(|art| format!("{art}.idle"));
    let mut outlines = std::collections::HashSet::new();
    for art in
        enemy_art.chain(content.item_bases.values().chain(content.uniques.values()).map(|base| base.icon.clone()))
    {
        let frame = atlas.frame(atlas.sprite(&art).nth(0));
        assert!(
            outlines.insert(frame.pixels().iter().map(|&pixel| pixel != 0).collect::<Vec<_>>()),
            "{art} is a recolour"
        );
    }
}

fn font_chars() -> impl Iterator<Item = char> {
    let ranges = [' '..='~', '\u{a0}'..='\u{17f}', '\u{400}'..='\u{45f}'];
    ranges.into_iter().flatten().chain("Ґґ‘’“”„–—…€№".chars())
}

#[test]
fn every_letter_has_a_glyph_that_fits_its_line_and_any_other_has_the_replacement() {
    let atlas = Atlas::embedded().unwrap();
    let replacement = atlas.find("font.65533").unwrap().nth(0);
    for letter in font_chars() {
        assert_ne!(atlas.glyph(letter), replacement, "{letter} has no glyph");
        let glyph = atlas.frame(atlas.glyph(letter));
        assert_eq!(glyph.height - atlas.glyph_rise(letter), GLYPH_HEIGHT, "{letter} is off its line");
        assert_eq!(glyph.pixels().iter().all(|&pixel| pixel == 0), letter.is_whitespace(), "{letter}");
    }
    for letter in ['\0', '\u{7f}', '\u{9f}', '\u{180}', '\u{301}', '\u{460}', '你', '😀', char::MAX] {
        assert_eq!(atlas.glyph(letter), replacement, "{letter:?}");
    }
}

#[test]
fn letters_that_differ_have_different_pixels() {
    // Pairs of characters that look the same in any font, and so may have the same pixels.
    const HOMOGLYPHS: &str = " \u{a0}AАBВCСEЕHНIІJЈKКMМOОPРSЅTТXХaаcсeеiіjјoоpрsѕxхyуÐĐĸкÈЀËЁÏЇèѐëёïї";
    let atlas = Atlas::embedded().unwrap();
    let mut seen = HashMap::new();
    let homoglyphs: Vec<char> = HOMOGLYPHS.chars().collect();
    for letter in font_chars().chain([char::REPLACEMENT_CHARACTER]) {
        let glyph = atlas.frame(atlas.glyph(letter));
        if let Some(other) = seen.insert((glyph.width, glyph.pixels()), letter) {
            assert!(homoglyphs.chunks(2).any(|pair| pair == [other, letter]), "{letter} looks like {other}");
        }
    }
}

#[test]
fn looking_up_a_glyph_allocates_nothing() {
    let atlas = Atlas::embedded().unwrap();
    let count = allocation_counter::measure(|| assert!(atlas.text_width("éèçê привет № 你😀") > 0)).count_total;
    assert_eq!(count, 0);
}

/// Game rules and `NoticeKind` name their sounds in string literals, so this test scans their source. On a line that
/// contains one of `MARKERS`, every lowercase one-word literal must be the name of a sound.
#[test]
fn every_sound_that_a_run_asks_for_exists() {
    const MARKERS: [&str; 7] =
        [".spawn_effect(", ".schedule(", "Fx::", "sound:", "sounds:", "sounds = ", "#[strum(serialize = "];
    let mut sources = list_assets("../game/src/modes/dungeon", "rs");
    sources.extend(list_assets("../game/src/modes/arena", "rs"));
    sources.retain(|(path, _)| !path.to_str().unwrap().contains("tests"));
    sources.push(("notice.rs".into(), include_str!("../../../protocol/src/notice.rs").into()));
    let mut checked = 0;
    for (path, text) in sources {
        let names_a_sound = |line: &&str| MARKERS.iter().any(|marker| line.contains(marker));
        let words = text.lines().filter(names_a_sound).flat_map(|line| line.split('"').skip(1).step_by(2));
        for name in words.filter(|word| !word.is_empty() && word.chars().all(|it| it.is_ascii_lowercase() || it == '_'))
        {
            assert!(Clip::sound(name).is_some(), "{}: {name}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 20 && Clip::music("boss").is_some());
}

#[test]
fn exported_art_loads_back_the_same_and_a_changed_png_replaces_a_sprite_and_its_copies() {
    let folder = tempfile::tempdir().unwrap();
    let built_in = Atlas::embedded().unwrap();
    assert!(built_in.export(folder.path()).unwrap() > 1000);
    let frames = |atlas: &Atlas, name| {
        [0, 1].map(|nth| atlas.frame(atlas.sprite(name).nth(nth))).map(|it| (it.pixels(), it.anchor))
    };
    let loaded = Atlas::with_overrides(folder.path()).unwrap();
    for name in ["wickwraith.attack", "warden2.walk.up", "ui.panel", "font.65"] {
        assert_eq!(frames(&loaded, name), frames(&built_in, name), "{name}");
    }

    let own = tempfile::tempdir().unwrap();
    let png = |name: &str| folder.path().join(format!("sprites/{name}.png"));
    let sprite_path = |name: &str| own.path().join("sprites").join(name);
    fs::create_dir(own.path().join("sprites")).unwrap();
    fs::copy(png("mage.walk.down"), sprite_path("warden.walk.down.png")).unwrap();
    fs::copy(png("mage.walk.down"), sprite_path("bard.walk.png")).unwrap();
    fs::write(sprite_path("mine.txt"), "\u{feff}@ bard.walk frames=4 ms=100\r\n@ item.mace\r\n77\r\n").unwrap();
    let loaded = Atlas::with_overrides(own.path()).unwrap();
    for name in ["warden0.walk.down", "bard.walk"] {
        assert_eq!(frames(&loaded, name)[1].0, frames(&built_in, "mage.walk.down")[1].0, "{name}");
    }
    assert_eq!(frames(&loaded, "item.mace")[0].0.len(), 2);

    for (name, bytes, cause) in [
        ("item.mase.png", fs::read(png("item.mace")).unwrap(), "item.mase.png: there is no sprite of that name"),
        ("rattler.walk.png", fs::read(png("icon.heart")).unwrap(), "rattler.walk.png must hold 4 frames"),
        ("cat.idle.png", b"GIF89a".to_vec(), "cat.idle.png: it is not a valid PNG"),
        ("more.txt", b"\n@ lute frames=2".to_vec(), "more.txt: line 2: lute: there is no sprites/lute.png"),
    ] {
        fs::write(sprite_path(name), bytes).unwrap();
        let error = format!("{:#}", Atlas::with_overrides(own.path()).err().unwrap());
        assert!(error.contains(cause), "{error}");
        fs::remove_file(sprite_path(name)).unwrap();
    }
}

fn write_png(path: &Path, width: u32, height: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = png::Encoder::new(fs::File::create(path).unwrap(), width, height).write_header().unwrap();
    writer.write_image_data(&vec![9; (width * height) as usize]).unwrap();
}

fn load_error(folder: &Path) -> String {
    format!("{:#}", Atlas::with_overrides(folder).err().expect("the art should be refused"))
}

#[test]
fn misplaced_art_is_named_with_where_it_belongs() {
    for path in [
        "unknown.png",
        "content/unknown.png",
        "Sprites/unknown.png",
        "sprites/mine/unknown.png",
        "sprites/unknown.png.png",
        "sprites/unknown.gif",
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_png(&folder.path().join(path), 16, 16);
        let error = load_error(folder.path());
        assert!(error.contains(&format!("{path} is not used")) && error.ends_with(" sprites/unknown.png"), "{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("my screenshot.png"), 16, 16);
    write_png(&folder.path().join("sprites/unknown.png"), 16, 16);
    assert_eq!(Atlas::with_overrides(folder.path()).unwrap().override_file_count(), 1);
    assert!(load_error(&folder.path().join("sprites")).contains("the content folder that it belongs to is"));
    fs::write(folder.path().join("mine.txt"), "# Mine.\n@ dot\n.").unwrap();
    assert!(load_error(folder.path()).ends_with("it belongs at sprites/mine.txt"));
}

#[test]
fn sprites_are_limited_singly_together_and_through_their_copies() {
    let folder = tempfile::tempdir().unwrap();
    let sheet = folder.path().join("sprites/mine.txt");
    let sprite = |n| folder.path().join(format!("sprites/big{n}.png"));
    write_png(&sprite(0), 8192, 1024);
    fs::write(&sheet, "@ big0 frames=1").unwrap();
    assert!(load_error(folder.path()).contains("sprites/big0.png: a PNG has at most 1048576 pixels"));

    write_png(&sprite(0), 1024, 1024);
    fs::write(&sheet, (0..8).fold("@ big0 frames=1\n".to_owned(), |text, n| text + &format!("@ copy{n} from=big0\n")))
        .unwrap();
    assert!(load_error(folder.path()).contains("all sprites together may take at most 28 MB"));

    for n in 1..8 {
        write_png(&sprite(n), 1024, 1024);
    }
    fs::write(&sheet, (0..8).map(|n| format!("@ big{n} frames=1\n")).collect::<String>()).unwrap();
    assert!(load_error(folder.path()).contains("all sprites together may take at most 28 MB"));
}
