//! The fuzz targets for content files and the catalogue. Any content that passes validation must then be playable.

use std::sync::{Arc, LazyLock};

use game::content::{Content, Difficulty, Sources};
use game::sim::registry;

static SOURCES: LazyLock<Sources> = LazyLock::new(Sources::embedded);
const TICKS: u32 = 90;
const EXTREMES: [&str; 8] = ["0", "1", "-1", "100", "255", "32767", "65535", "4294967295"];

/// Applies the input as edits to the built-in files, because random text rarely gets past the parser. Each line is one
/// edit:
///
/// - a text line holds a file name, the text to find and its replacement, separated by tabs;
/// - any other line starts with four bytes, which select a file, a number in it, and an extreme value to replace it
///   with.
///
/// With `FUZZ_EXPLAIN` set, every edit is printed in the text form, which stays valid when the files change.
pub fn run(bytes: &[u8]) -> bool {
    let mut sources = SOURCES.clone();
    for line in bytes.split(|&byte| byte == b'\n') {
        let Some([file, old, new]) = parse_text_edit(line).or_else(|| parse_binary_edit(line)) else { continue };
        if std::env::var_os("FUZZ_EXPLAIN").is_some() {
            println!("{file}\t{}\t{}", old.escape_debug(), new.escape_debug());
        }
        if let Some(edited) = sources.get(&file).map(|text| text.replacen(&old, &new, 1)) {
            sources.set(&file, &edited);
        }
    }
    let Ok(content) = Content::load(&sources).map(Arc::new) else { return false };
    for (_, setup) in registry::sample_matches(&content) {
        let mut bots = setup.bots();
        let mut inputs = Vec::new();
        let mut effects = Vec::new();
        bots.extend(setup.human_seats().into_iter().map(|seat| setup.bot(seat, Difficulty::Hard)));
        let Ok(mut mode) = setup.start(content.clone()) else { return false };
        for _ in 0..TICKS {
            for bot in &mut bots {
                bot.push_inputs(mode.as_ref(), &mut inputs);
            }
            mode.step(&inputs, &mut effects);
            inputs.clear();
        }
    }
    true
}

fn parse_text_edit(line: &[u8]) -> Option<[String; 3]> {
    let words: Vec<String> = str::from_utf8(line).ok()?.split('\t').map(String::from).collect();
    words.try_into().ok()
}

fn parse_binary_edit(line: &[u8]) -> Option<[String; 3]> {
    let &[file, low, high, extreme, ..] = line else { return None };
    let (file, text) = SOURCES.files().nth(usize::from(file) % SOURCES.files().count())?;
    let is_digit = |character: char| character.is_ascii_digit();
    let numbers = text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| {
        let starts = line.match_indices(is_digit).filter(|&(at, _)| line[..at].ends_with([' ', '[']));
        starts.map(move |(at, _)| (line, at))
    });
    let numbers: Vec<_> = numbers.collect();
    let (line, at) = numbers.get(usize::from(u16::from_le_bytes([low, high])).checked_rem(numbers.len())?)?;
    let new = [&line[..*at], EXTREMES[usize::from(extreme) % EXTREMES.len()], line[*at..].trim_start_matches(is_digit)];
    Some([file.into(), (*line).into(), new.concat()])
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![b"content/loot.toml\tbag = 10\tbag = 9\n".into()]
}

/// Parses the input as an owner's catalogue of cosmetics.
pub fn catalogue(bytes: &[u8]) -> bool {
    static CONTENT: LazyLock<Content> = LazyLock::new(|| Content::embedded().expect("the built-in content is valid"));
    CONTENT.parse_catalogue("fuzz", bytes).is_ok()
}

pub fn catalogue_seeds() -> Vec<Vec<u8>> {
    let package = "[[package]]\nid = 'small'\ncredits = 50\nprice = { XMR = '0.01', BTC = '0.0001' }\n";
    vec![include_bytes!("../../../assets/catalogue.toml").into(), package.into()]
}
