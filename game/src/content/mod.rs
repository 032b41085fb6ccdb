//! Game content: data loaded from TOML and validated as a whole before use.

mod difficulty;
mod limits;
mod maps;
mod source;
mod tables;
mod units;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use difficulty::Difficulty;
pub(crate) use maps::{MAX_ROOM_SIZE, make_solid};
pub use maps::{MapTemplate, Room, Tileset, TownMap};
pub use source::{ContentError, Sources};
pub use tables::*;
pub use units::*;

const CLASSES: &str = "content/classes.toml";
const ENEMIES: &str = "content/enemies.toml";
const BOSSES: &str = "content/bosses.toml";
const ELITES: &str = "content/elites.toml";
const BIOMES: &str = "content/biomes.toml";
const TRAPS: &str = "content/traps.toml";
const SHRINES: &str = "content/shrines.toml";
const PORTALS: &str = "content/portals.toml";
const ITEMS: &str = "content/items.toml";
const UNIQUES: &str = "content/uniques.toml";
const AFFIXES: &str = "content/affixes.toml";
const AUGMENTS: &str = "content/augments.toml";
const LOOT: &str = "content/loot.toml";
const TRADE: &str = "content/trade.toml";
const BOUNTIES: &str = "content/bounties.toml";
const TOWN: &str = "content/town.toml";
const ANIMALS: &str = "content/animals.toml";
const TOWER: &str = "content/tower.toml";
const TOWER_FOES: &str = "content/tower_foes.toml";
const CANDY: &str = "content/candy.toml";
const CHAINS: &str = "content/chains.toml";
const RULESETS: &str = "content/rulesets/";
const TOWN_MAP: &str = "maps/hollow.toml";

/// All content tables, mostly keyed by id. Validation guarantees that every reference between tables resolves.
#[derive(Debug)]
pub struct Content {
    pub digest: [u8; 32],
    pub classes: BTreeMap<String, Arc<Class>>,
    pub enemies: BTreeMap<String, Arc<EnemyDef>>,
    pub bosses: BTreeMap<String, Arc<EnemyDef>>,
    pub elites: BTreeMap<String, Arc<EliteDef>>,
    pub biomes: BTreeMap<String, (Biome, Tileset)>,
    pub traps: BTreeMap<String, Arc<TrapKind>>,
    pub shrines: BTreeMap<String, Arc<ShrineKind>>,
    pub portals: Vec<PortalTier>,
    pub rulesets: BTreeMap<String, Ruleset>,
    pub bases: BTreeMap<String, ItemBase>,
    pub uniques: BTreeMap<String, ItemBase>,
    pub affixes: BTreeMap<String, Affix>,
    pub augments: BTreeMap<String, Augment>,
    pub loot: LootRules,
    pub trade: Trade,
    pub bounties: Bounties,
    pub town: TownDef,
    pub town_map: TownMap,
    pub animals: BTreeMap<String, AnimalDef>,
    pub candy: CandyRules,
    pub chains: Chains,
    pub tower: TowerRules,
    pub tower_foes: BTreeMap<String, Arc<TowerEnemyDef>>,
}

impl Content {
    pub fn embedded() -> Result<Self, ContentError> {
        Self::load(&Sources::embedded())
    }

    pub fn load(sources: &Sources) -> Result<Self, ContentError> {
        let biome = |(id, biome): (String, Biome)| {
            let file = format!("maps/{id}.toml");
            if sources.get(&file).is_none() {
                return Err(sources.error_at(BIOMES, &[&format!("[{id}]")], format!("there is no {file}")));
            }
            let tileset = sources.parse::<maps::BiomeFile>(&file)?.build();
            Ok((id, (biome, tileset.map_err(|(word, cause)| sources.error_at(&file, &[&word], cause))?)))
        };
        let load_enemies = |file| {
            let named = |(id, def): (String, EnemyDef)| (id.clone(), Arc::new(EnemyDef { id, ..def }));
            Ok(sources.parse::<BTreeMap<_, _>>(file)?.into_iter().map(named).collect())
        };
        let ruleset = |id: &str| Ok((id.to_owned(), sources.parse(&format!("{RULESETS}{id}.toml"))?));
        let town: TownDef = sources.parse(TOWN)?;
        let places = town.places.iter().map(|(id, place)| (id.as_str(), !place.art.is_empty()));
        let town_map = sources.parse::<maps::TownFile>(TOWN_MAP)?.build(places);
        let content = Self {
            digest: sources.digest(),
            classes: wrap_in_arcs(sources.parse(CLASSES)?),
            enemies: load_enemies(ENEMIES)?,
            bosses: load_enemies(BOSSES)?,
            elites: wrap_in_arcs(sources.parse(ELITES)?),
            biomes: sources.parse::<BTreeMap<_, _>>(BIOMES)?.into_iter().map(biome).collect::<Result<_, _>>()?,
            traps: wrap_in_arcs(sources.parse(TRAPS)?),
            shrines: wrap_in_arcs(sources.parse(SHRINES)?),
            portals: sources.parse::<Portals>(PORTALS)?.portal,
            rulesets: sources.file_stems(RULESETS).map(ruleset).collect::<Result<_, _>>()?,
            bases: sources.parse(ITEMS)?,
            uniques: sources.parse(UNIQUES)?,
            affixes: sources.parse(AFFIXES)?,
            augments: sources.parse(AUGMENTS)?,
            loot: sources.parse(LOOT)?,
            trade: sources.parse(TRADE)?,
            bounties: sources.parse(BOUNTIES)?,
            town_map: town_map.map_err(|cause| sources.error_at(TOWN_MAP, &["props"], cause))?,
            town,
            animals: sources.parse(ANIMALS)?,
            candy: sources.parse(CANDY)?,
            chains: sources.parse(CHAINS)?,
            tower: sources.parse(TOWER)?,
            tower_foes: wrap_in_arcs(sources.parse(TOWER_FOES)?),
        };
        validate::check(&content, sources)?;
        Ok(content)
    }

    /// Returns a class. An unknown id, as of a stored character whose class was removed, gives the first class.
    pub fn class(&self, id: &str) -> &Arc<Class> {
        self.classes.get(id).unwrap_or_else(|| self.classes_in_order()[0].1)
    }

    /// Returns the classes in menu order. There is at least one.
    pub fn classes_in_order(&self) -> Vec<(&String, &Arc<Class>)> {
        let mut classes: Vec<_> = self.classes.iter().collect();
        classes.sort_by_key(|(_, class)| class.order);
        classes
    }

    pub fn stable(&self) -> &StableRules {
        &self.tower.stable
    }

    /// Returns an animal's definition. An unknown id, as of a stored animal whose species was removed, gives the first
    /// starter.
    pub fn animal_def(&self, id: &str) -> &AnimalDef {
        self.animals.get(id).unwrap_or_else(|| &self.animals[&self.stable().starters[0]])
    }

    pub fn portal(&self, id: &str) -> Option<&PortalTier> {
        self.portals.iter().find(|portal| portal.id == id)
    }

    /// Looks up an item base or a unique.
    pub fn base(&self, id: &str) -> Option<&ItemBase> {
        self.bases.get(id).or_else(|| self.uniques.get(id))
    }
}

fn wrap_in_arcs<T>(table: BTreeMap<String, T>) -> BTreeMap<String, Arc<T>> {
    table.into_iter().map(|(id, row)| (id, Arc::new(row))).collect()
}
