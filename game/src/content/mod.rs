//! The game's data, read from TOML and checked as a whole before anything uses it.

mod maps;
mod source;
mod tables;
mod units;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use maps::{LARGEST_ROOM, block};
pub use maps::{Plan, Room, Tileset, TownMap};
pub use source::{ContentError, Sources};
pub use tables::*;
pub use units::*;

const CLASSES: &str = "content/classes.toml";
const ENEMIES: &str = "content/enemies.toml";
const BIOMES: &str = "content/biomes.toml";
const PORTALS: &str = "content/portals.toml";
const ITEMS: &str = "content/items.toml";
const AFFIXES: &str = "content/affixes.toml";
const LOOT: &str = "content/loot.toml";
const TOWN: &str = "content/town.toml";
const RULESETS: &str = "content/rulesets/";
const TOWN_MAP: &str = "maps/hollow.toml";

/// Every enemy attack is announced for at least this many milliseconds.
const SHORTEST_WINDUP: u32 = 400;

/// Tables by id. Every id that one table names is in another.
#[derive(Debug)]
pub struct Content {
    pub digest: [u8; 32],
    pub classes: BTreeMap<String, Arc<Class>>,
    pub enemies: BTreeMap<String, Arc<Species>>,
    pub biomes: BTreeMap<String, (Biome, Tileset)>,
    pub portals: Vec<PortalTier>,
    pub rulesets: BTreeMap<String, Ruleset>,
    pub bases: BTreeMap<String, ItemBase>,
    pub affixes: BTreeMap<String, Affix>,
    pub loot: LootRules,
    pub town: Town,
    pub town_map: TownMap,
}

impl Content {
    pub fn embedded() -> Result<Self, ContentError> {
        Self::load(&Sources::embedded())
    }

    pub fn load(sources: &Sources) -> Result<Self, ContentError> {
        let biome = |(id, biome): (String, Biome)| {
            let file = format!("maps/{id}.toml");
            let tileset = sources.parse::<maps::BiomeFile>(&file)?.build();
            Ok((id, (biome, tileset.map_err(|(word, cause)| sources.blame(&file, &word, cause))?)))
        };
        let ruleset = |id: &str| Ok((id.to_owned(), sources.parse(&format!("{RULESETS}{id}.toml"))?));
        let town: Town = sources.parse(TOWN)?;
        let places = town.places.iter().map(|(id, place)| (id.as_str(), !place.art.is_empty()));
        let town_map = sources.parse::<maps::TownFile>(TOWN_MAP)?.build(places);
        let content = Self {
            digest: sources.digest(),
            classes: shared(sources.parse(CLASSES)?),
            enemies: shared(sources.parse(ENEMIES)?),
            biomes: sources.parse::<BTreeMap<_, _>>(BIOMES)?.into_iter().map(biome).collect::<Result<_, _>>()?,
            portals: sources.parse::<Portals>(PORTALS)?.portal,
            rulesets: sources.stems(RULESETS).map(ruleset).collect::<Result<_, _>>()?,
            bases: sources.parse(ITEMS)?,
            affixes: sources.parse(AFFIXES)?,
            loot: sources.parse(LOOT)?,
            town_map: town_map.map_err(|cause| sources.blame(TOWN_MAP, "", cause))?,
            town,
        };
        content.check(sources)?;
        Ok(content)
    }

    /// A stored character whose class has since been removed plays as the first one.
    pub fn class(&self, id: &str) -> &Arc<Class> {
        self.classes.get(id).or(self.classes.values().next()).expect("content has at least one class")
    }

    pub fn portal(&self, id: &str) -> Option<&PortalTier> {
        self.portals.iter().find(|portal| portal.id == id)
    }

    fn check(&self, sources: &Sources) -> Result<(), ContentError> {
        let require = |holds: bool, file: &str, word: &str, cause: &str| {
            if holds { Ok(()) } else { Err(sources.blame(file, word, cause)) }
        };
        let refer = |found: bool, file: &str, id: &str, table: &str| {
            require(found, file, id, &format!("\"{id}\" is not in {table}"))
        };
        require(!self.classes.is_empty(), CLASSES, "", "there must be at least one class")?;
        require(!self.biomes.is_empty(), BIOMES, "", "there must be at least one biome")?;
        require(self.bases.values().any(|base| base.weight > 0), ITEMS, "", "at least one base must have a weight")?;
        for id in self.classes.values().flat_map(|class| &class.kit) {
            refer(self.bases.contains_key(id), CLASSES, id, ITEMS)?;
        }
        for (id, species) in &self.enemies {
            let cause = format!("the windup of \"{id}\" must be at least {SHORTEST_WINDUP}");
            require(species.windup >= SHORTEST_WINDUP.into(), ENEMIES, &format!("[{id}]"), &cause)?;
        }
        for id in self.biomes.values().flat_map(|(biome, _)| biome.enemies.keys()) {
            refer(self.enemies.contains_key(id), BIOMES, id, ENEMIES)?;
        }
        for portal in &self.portals {
            let name = format!("\"{}\"", portal.id);
            require(!portal.rulesets.is_empty(), PORTALS, &name, "a portal has at least one ruleset")?;
            for id in &portal.rulesets {
                refer(self.rulesets.contains_key(id), PORTALS, id, RULESETS)?;
                let fits = self.rulesets[id].rooms(portal).iter().all(|side| (2..=10).contains(side));
                require(fits, PORTALS, &name, "a map is 2 to 10 rooms across, with its ruleset's extra rooms")?;
            }
        }
        for (id, ruleset) in &self.rulesets {
            let file = format!("{RULESETS}{id}.toml");
            let seats = if ruleset.rivals { 2..=8 } else { 1..=4 };
            require(seats.contains(&ruleset.seats), &file, "seats", "a run has 1 to 4 seats, or 2 to 8 with rivals")?;
            require(
                ruleset.bots_fill_to <= ruleset.seats,
                &file,
                "bots_fill_to",
                "bots cannot fill more than the seats",
            )?;
            require((1..=16).contains(&ruleset.levels), &file, "levels", "a dungeon has 1 to 16 levels")?;
            require((1..=3).contains(&ruleset.exits), &file, "exits", "a level has 1 to 3 exits")?;
            require(ruleset.worn_destroyed <= 100, &file, "worn_destroyed", "a share is at most 100")?;
            require(ruleset.purse_lost.1 <= 100, &file, "purse_lost", "a share is at most 100")?;
        }
        for chest in &self.loot.chest {
            require(chest.items.0 > 0, LOOT, &chest.name, "a chest drops at least one item")?;
        }
        Ok(())
    }
}

fn shared<T>(table: BTreeMap<String, T>) -> BTreeMap<String, Arc<T>> {
    table.into_iter().map(|(id, row)| (id, Arc::new(row))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Loads the content with one edit, and expects an error on the edited line or its heading.
    fn check(file: &str, from: &str, to: &str, line_holds: &str, cause_holds: &str) {
        let mut sources = Sources::embedded();
        let text = sources.get(file).unwrap().replacen(from, to, 1);
        sources.set(file, &text);
        let error = Content::load(&sources).unwrap_err();
        assert_eq!(error.file, file);
        assert!(text.lines().nth(error.line.unwrap() - 1).unwrap().contains(line_holds), "{error}");
        assert!(error.cause.contains(cause_holds), "{error}");
    }

    #[test]
    fn a_mistake_is_named_with_its_file_and_line() {
        check(ENEMIES, "speed = 46", "sped = 46", "sped", "unknown field `sped`");
        check(ENEMIES, "speed = 46", "speed = 900", "900", "under 480");
        check(ENEMIES, "windup = 500", "windup = 200", "[rattler]", "at least 400");
        check(BIOMES, "rattler", "ratler", "ratler", "is not in content/enemies.toml");
        check(AFFIXES, "[1, 4]", "[4, 1]", "[4, 1]", "smaller number first");
        check("maps/crypt.toml", "mark = \"door\"", "mark = \"dor\"", "name", "has no door");
    }

    #[test]
    fn a_file_saved_on_windows_is_the_same_content() {
        let mut sources = Sources::embedded();
        for file in [ITEMS, TOWN_MAP] {
            let windows = format!("\u{feff}{}", sources.get(file).unwrap().replace('\n', "\r\n"));
            sources.set(file, &windows);
        }
        assert_eq!(Content::load(&sources).unwrap().digest, Content::embedded().unwrap().digest);
    }
}
