//! Test content in which items and currency change hands quickly: small maps, weak enemies, rich loot and cheap
//! portals.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use game::content::Sources;

/// (file, prefix, replacement): every line of the file that starts with the prefix is replaced.
const EDITS: &[(&str, &str, &str)] = &[
    ("content/portals.toml", "rooms =", "rooms = [3, 2]"),
    ("content/portals.toml", "packs =", "packs = [1, 2]"),
    ("content/portals.toml", "strength =", "strength = { health = 30, attack = 40 }"),
    ("content/portals.toml", "riches =", "riches = { crux = 1000, aether = 1000 }"),
    ("content/portals.toml", "compactor_chance =", "compactor_chance = 100"),
    ("content/portals.toml", "cost = { currency = \"aether\"", "cost = { currency = \"aether\", amount = 3 }"),
    ("content/portals.toml", "cost = { currency = \"core\"", "cost = { currency = \"crux\", amount = 7 }"),
    ("content/loot.toml", "item_chance =", "item_chance = 70"),
    ("content/loot.toml", "aether_chance =", "aether_chance = 50"),
    ("content/rulesets/pve.toml", "exits_open =", "exits_open = 4000"),
    ("content/rulesets/pve.toml", "extraction =", "extraction = 500"),
    ("content/rulesets/pve.toml", "grace =", "grace = 12000"),
    ("content/rulesets/pvpve.toml", "exits_open =", "exits_open = 4000"),
    ("content/rulesets/pvpve.toml", "extraction =", "extraction = 500"),
    ("content/rulesets/pvpve.toml", "grace =", "grace = 12000"),
    ("content/rulesets/pvpve.toml", "bots_fill_to =", "bots_fill_to = 2"),
    ("content/candy.toml", "seconds =", "seconds = { usual = 30, from = [30] }"),
];

/// Writes the edited tables into `folder`, for use with `--content`.
pub(crate) fn write(folder: &Path) -> Result<()> {
    let mut sources = Sources::embedded();
    fs::create_dir_all(folder.join("content/rulesets"))?;
    for &(file, start, line) in EDITS {
        let text = sources.get(file).unwrap_or_default();
        ensure!(text.lines().any(|old| old.starts_with(start)), "{file} has no line that starts with {start}");
        let edited =
            text.lines().map(|old| if old.starts_with(start) { line } else { old }).collect::<Vec<_>>().join("\n");
        fs::write(folder.join(file), &edited)?;
        sources.set(file, &edited);
    }
    Ok(())
}
