//! Test content in which items and currency change hands quickly: small maps, weak enemies, rich loot and cheap
//! portals.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use game::content::Sources;

/// A content edit: `replacement` replaces every line of `file` that starts with `prefix`.
struct Edit {
    file: &'static str,
    prefix: &'static str,
    replacement: &'static str,
}

const fn edit(file: &'static str, prefix: &'static str, replacement: &'static str) -> Edit {
    Edit { file, prefix, replacement }
}

const EDITS: &[Edit] = &[
    edit("content/portals.toml", "rooms =", "rooms = [3, 2]"),
    edit("content/portals.toml", "packs =", "packs = [1, 2]"),
    edit("content/portals.toml", "strength =", "strength = { health = 30, attack = 40 }"),
    edit("content/portals.toml", "riches =", "riches = { crux = 1000, aether = 1000 }"),
    edit("content/portals.toml", "compactor_chance =", "compactor_chance = 100"),
    edit("content/portals.toml", "cost = { currency = \"aether\"", "cost = { currency = \"aether\", amount = 3 }"),
    edit("content/portals.toml", "cost = { currency = \"core\"", "cost = { currency = \"crux\", amount = 7 }"),
    edit("content/loot.toml", "item_chance =", "item_chance = 70"),
    edit("content/loot.toml", "aether_chance =", "aether_chance = 50"),
    edit("content/rulesets/pve.toml", "exits_open =", "exits_open = 4000"),
    edit("content/rulesets/pve.toml", "extraction =", "extraction = 500"),
    edit("content/rulesets/pve.toml", "grace =", "grace = 12000"),
    edit("content/rulesets/pvpve.toml", "exits_open =", "exits_open = 4000"),
    edit("content/rulesets/pvpve.toml", "extraction =", "extraction = 500"),
    edit("content/rulesets/pvpve.toml", "grace =", "grace = 12000"),
    edit("content/rulesets/pvpve.toml", "bots_fill_to =", "bots_fill_to = 2"),
    edit("content/candy.toml", "seconds =", "seconds = { usual = 30, from = [30] }"),
];

/// Writes the edited tables into `folder`, for use with `--content`.
pub(crate) fn write(folder: &Path) -> Result<()> {
    let mut sources = Sources::embedded();
    fs::create_dir_all(folder.join("content/rulesets"))?;
    for &Edit { file, prefix, replacement } in EDITS {
        let text = sources.get(file).unwrap_or_default();
        ensure!(text.lines().any(|old| old.starts_with(prefix)), "{file} has no line that starts with {prefix}");
        let edited = text
            .lines()
            .map(|old| if old.starts_with(prefix) { replacement } else { old })
            .collect::<Vec<_>>()
            .join("\n");
        fs::write(folder.join(file), &edited)?;
        sources.set(file, &edited);
    }
    Ok(())
}
