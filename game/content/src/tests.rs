//! Tests of content errors, and of what the content digest covers.

use super::*;

/// Replaces the first `from` in `file` with `to`, and asserts that loading fails with `cause`, under both Linux and
/// Windows line endings. The error must be on the line that contains `heading`, or else on the edited line.
fn check(file: &str, from: &str, to: &str, heading: Option<&str>, cause: &str) {
    let original = Sources::embedded().get(file).unwrap().to_owned();
    let line = 1 + original[..original.find(heading.unwrap_or(from)).unwrap()].matches('\n').count();
    let text = original.replacen(from, to, 1);
    for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
        let mut sources = Sources::embedded();
        sources.override_file(file, text.as_bytes()).unwrap();
        let error = Content::load(&sources).unwrap_err();
        assert_eq!((error.file.as_str(), error.line), (file, Some(line)), "{error}");
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_mistake_is_named_with_its_file_line_and_cause() {
    check(ENEMIES.path, "speed = 46", "sped = 46", None, "unknown field `sped`");
    check(ENEMIES.path, "speed = 46", "speed = 900", None, "under 480");
    check(ENEMIES.path, "speed = 46", "speed = \"fast\"", None, "invalid type");
    check(ENEMIES.path, "windup = 500", "windup = 200", Some("[rattler]"), "at least 400");
    check(ENEMIES.path, "enemy = \"cryptbat\"", "enemy = \"crypt\"", None, "is not in content/enemies.toml");
    check(ENEMIES.path, "enemy = \"cryptbat\"", "enemy = \"scrivener\"", None, "must not summon");
    check(BIOMES.path, "rattler =", "ratler =", None, "is not in content/enemies.toml");
    check(BIOMES.path, "\"wyrm\"", "\"worm\"", None, "is not in content/bosses.toml");
    check(BIOMES.path, "[rime]", "[rhyme]", None, "there is no maps/rhyme.toml");
    check(CLASSES.path, "\"bent_bow\"", "\"bow\"", None, "is not in content/items.toml");
    check(AFFIXES.path, "[1, 4]", "[4, 1]", None, "smaller number first");
    check(AFFIXES.path, "\"atk\"", "\"attack\"", None, "unknown variant `attack`");
    check(PORTALS.path, "rooms = [5, 5]", "rooms = [5, 50]", None, "2 to 10 rooms");
    check(TRADE.path, "shortsword = 90", "shortsword = 9", None, "must cost more");
    check(UNIQUES.path, "[dawnrazor]", "[mace]", None, "is also in");
    check(TOWER.path, "\"gargoyle\"", "\"gargle\"", None, "is not in content/tower_foes.toml");
    check(TOWER.path, "[0, 70, 25, 5, 0]", "[0, 70, 25, 6, 0]", None, "add up to 100");
    check(TOWER.path, "[\"deep_focus\"]", "[\"focus\"]", None, "is not in the supplies");
    check(TOWER.path, "[\"gargoyle\"],", "[\"statue\"],", None, "cannot hold a boss");
    check(TOWER.path, "[\"gargoyle\"],", "[],", None, "1 to 4 enemies");
    check(ANIMALS.path, "every = 4", "every = 1", None, "every 2 to 8 attacks");
    check(TOWER_FOES.path, "windup = 1000", "windup = 100", None, "at least 600");
    check(CANDY.path, "usual = 180", "usual = 181", None, "one of the values in `from`");
    check(CHAINS.path, "usual = \"WOW\"", "usual = \"WAU\"", None, "there is no chain");
    check("content/rulesets/race.toml", "wins = \"exit\"", "wins = \"first\"", None, "unknown variant `first`");
    check("content/rulesets/coop.toml", "exits = 0", "exits = 1", None, "has 0 exits");
    check("maps/crypt.toml", "mark = \"door\"", "mark = \"dor\"", Some("\"Ossuary\""), "has no door");
}

#[test]
fn an_attack_or_a_split_that_could_not_work_is_refused() {
    const STORY: &str = "content/enemies/story.toml";
    for (from, to, cause) in [
        ("enemy = \"shardling\"", "enemy = \"hailstone\"", "must not split"),
        ("\"shardling\", count = 3", "\"shardling\", count = 9", "1 to 4 pieces"),
        ("lasts = 1800", "lasts = 0", "at least one tick"),
        ("degrees = 100, lasts = 1300", "degrees = 100, lasts = 300", "at most 150 degrees per second"),
        ("degrees = 100, lasts", "degrees = 200, lasts", "1 to 180 degrees"),
        ("count = 2, lasts", "count = 7, lasts", "1 to 6 pools"),
        ("hook\" } }\nrange = 88", "hook\" } }\nrange = 30", "a hook's range"),
        ("radius = 30, degrees = 100", "radius = 12, degrees = 100", "a blink's shape must reach"),
    ] {
        let mut sources = Sources::embedded();
        let text = sources.get(STORY).unwrap().replacen(from, to, 1);
        sources.override_file(STORY, text.as_bytes()).unwrap();
        let error = Content::load(&sources).unwrap_err();
        assert!(error.file == STORY && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_file_in_a_tables_folder_adds_rows_and_its_errors_name_it() {
    let rattler = Sources::embedded().get(ENEMIES.path).unwrap().split("[gravehound]").next().unwrap().to_owned();
    let load = |text: String| {
        let mut sources = Sources::embedded();
        sources.override_file("content/enemies/mine.toml", text.as_bytes()).unwrap();
        Content::load(&sources)
    };
    assert!(load(rattler.replace("[rattler", "[mine")).unwrap().enemies.contains_key("mine"));
    assert_eq!(load(rattler.replace("hp = 62", "hp = 1")).unwrap().enemies["rattler"].stats.hp, 62);
    let error = load(rattler.replace("[rattler", "[mine").replace("[1, 2]", "[1, 20]")).unwrap_err();
    assert_eq!((error.file.as_str(), error.cause.as_str()), ("content/enemies/mine.toml", "a pack is at most 8"));
}

#[test]
fn a_stray_empty_or_unreadable_file_is_refused() {
    let error_for = |path, bytes| Sources::embedded().override_file(path, bytes).unwrap_err().to_string();
    assert!(error_for("content/enemys.toml", b"").starts_with("content/enemys.toml: the game reads no file"));
    let long = |key: &str, bytes| format!("[a]\n{key} = '{}'", "x".repeat(bytes));
    for (text, cause) in [
        (long("note", 1001), "line 2: note is at most 1000 bytes"),
        (long("name", 101), "name is at most 100"),
        (long(&"k".repeat(101), 1), "an id is at most 100"),
        (long("note", 1 << 18), "at most 256 KB"),
    ] {
        assert!(
            Sources::embedded().override_file(UNIQUES.path, text.as_bytes()).unwrap_err().to_string().contains(cause),
            "{cause}"
        );
    }
    assert!(error_for(AUGMENTS.path, b"\r\n").contains("the file is empty"));
    assert_eq!(error_for(ITEMS.path, b"\n# caf\xe9"), "content/items.toml, line 2: the file must be saved as UTF-8");
}

#[test]
fn files_saved_on_windows_are_the_same_content() {
    let mut sources = Sources::embedded();
    for (file, text) in Sources::embedded().files() {
        sources.override_file(file, format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()).unwrap();
    }
    assert_eq!(Content::load(&sources).unwrap().digest, Content::embedded().unwrap().digest);
}

#[test]
fn an_error_is_at_the_faulty_value_even_if_the_same_word_comes_earlier() {
    check(TOWER.path, "crates = [\"fabled\"]", "crates = [\"enemies\"]", None, "is not in the crates");
    check(TOWER_FOES.path, "hp = 170", "hp = 0", None, "needs some hp");
    check("maps/crypt.toml", "corridor_light = \"t\"", "corridor_light = \"é\"", None, "is not in the legend");
}

#[test]
fn an_error_in_a_default_value_is_at_the_table_that_omits_it() {
    let mut sources = Sources::embedded();
    sources.set(TOWER_FOES.path, &format!("\n\n[extra]\n{}", sources.get(TOWER_FOES.path).unwrap()));
    let mut loader = Loader::new(&sources);
    loader.read::<toml::Table>(&TOWER_FOES).unwrap();
    assert_eq!(loader.root(TOWER_FOES.path).key("extra").key("absent").error("").line, Some(3));
}

/// Returns whether replacing the first `from` in `file` changes the content digest.
fn changes_digest(file: &str, from: &str, to: &str) -> bool {
    let mut sources = Sources::embedded();
    let text = sources.get(file).unwrap();
    assert!(text.contains(from), "{file} has no {from}");
    sources.set(file, &text.replacen(from, to, 1));
    Content::load(&sources).unwrap().digest != Content::embedded().unwrap().digest
}

#[test]
fn layout_and_cosmetic_keys_leave_the_digest_unchanged() {
    for (file, from, to) in [
        (LOOT.path, "bag = 10\nstash = 40", "stash=4_0 # Reordered.\n\n  bag = 0x0a"),
        (ITEMS.path, "stats = { atk = 6 }", "stats.atk = 6"),
        (ITEMS.path, "slot = \"weapon\"", "'slot' = 'weapon'\nnote = \"A new note.\""),
        (BOSSES.path, "sound = \"hex\"", "sound = \"slam\""),
        (TOWN.path, "art = \"cat\"", "art = \"smith\""),
        (TOWN_MAP.path, "\n####", "\n\n    ####"),
        ("maps/crypt.toml", "art = \"crypt.banner\"", "art = \"crypt.chains\", flat = true"),
    ] {
        assert!(!changes_digest(file, from, to), "{file}: {to}");
    }
}

#[test]
fn a_figure_an_id_an_order_or_a_map_cell_changes_the_digest() {
    for (file, from, to) in [
        (ENEMIES.path, "speed = 46", "speed = 47"),
        (ENEMIES.path, "speed = 46", "speed = 46\nstance = \"shy\""),
        (ENEMIES.path, "deed = \"swing\"", "deed = \"swing\"\nsound = \"hex\""),
        (AFFIXES.path, "[keen]", "[sharp]"),
        (TOWER.path, "[\"ratguard\", \"gargoyle\"]", "[\"gargoyle\", \"ratguard\"]"),
        (CLASSES.path, "order = 1", "order = 9"),
        (TOWN.path, "art = \"cat\"", "art = \"\""),
        (TOWN_MAP.path, "##...::", "##..:::"),
        ("maps/crypt.toml", "{ art = \"crypt.banner\" }", "{}"),
    ] {
        assert!(changes_digest(file, from, to), "{file}: {to}");
    }
}

#[test]
fn an_id_that_is_spelt_like_a_cosmetic_key_counts() {
    let digest = |weight: u16| {
        let text = format!("[crypt]\nname = 'Crypt'\nenemies = {{ name = {weight} }}");
        let root = toml::de::DeValue::Table(toml::de::DeTable::parse(&text).unwrap().into_inner());
        digest::digest_file(&root, &BIOMES)
    };
    assert_ne!(digest(1), digest(2));
}
