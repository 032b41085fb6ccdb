//! Game content: data loaded from TOML and validated as a whole before use. Every table is registered here.
//!
//! This is a crate of its own because parsing compiles slowly and seldom changes. `game` re-exports it as `content`.

mod catalogue;
mod content;
mod difficulty;
mod digest;
mod layout_plan;
mod limits;
mod loader;
mod location;
mod maps;
mod source;
mod spec;
mod stats;
mod tables;
#[cfg(test)]
mod tests;
mod units;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::catalogue::{Catalogue, CosmeticDef, Earnings, Package, Tier};
pub use self::content::Content;
pub use self::difficulty::Difficulty;
pub use self::layout_plan::{CorridorStyle, LayoutPlan, Pattern};
use self::loader::Loader;
use self::location::Validation;
use self::maps::{BIOME_MAPS, BiomeFile, TOWN_MAP, TownFile};
pub use self::maps::{MAX_ROOM_SIZE, MapTemplate, Room, Tileset, TownMap, make_solid};
pub use self::source::{ContentError, EXTENSIBLE_FOLDERS, Sources};
use self::spec::FileSpec;
pub use self::stats::{Stat, Stats};
pub use self::tables::*;
pub use self::units::*;

impl Content {
    pub fn embedded() -> Result<Self, ContentError> {
        Self::load(&Sources::embedded())
    }

    pub fn load(sources: &Sources) -> Result<Self, ContentError> {
        let mut loader = Loader::new(sources);
        let mut town = loader.read(&TOWN)?;
        let content = Self {
            classes: wrap_in_arcs(loader.read(&CLASSES)?),
            weapons: loader.read(&WEAPONS)?,
            boons: loader.read(&BOONS)?,
            consumables: loader.read(&CONSUMABLES)?,
            collapse: loader.read(&COLLAPSE)?,
            special_rooms: loader.read(&SPECIAL_ROOMS)?,
            modifiers: loader.read_rows(&MODIFIERS)?,
            hunters: read_enemies(&mut loader, &HUNTERS)?,
            enemies: read_enemies(&mut loader, &ENEMIES)?,
            bosses: read_enemies(&mut loader, &BOSSES)?,
            elites: wrap_in_arcs(loader.read(&ELITES)?),
            biomes: read_biomes(&mut loader)?,
            traps: wrap_in_arcs(loader.read_rows(&TRAPS)?),
            shrines: wrap_in_arcs(loader.read(&SHRINES)?),
            portals: loader.read_parts::<Portals>(&PORTALS)?.into_iter().flat_map(|part| part.portal).collect(),
            rulesets: loader.read_folder(&RULESETS)?,
            item_bases: loader.read(&ITEMS)?,
            uniques: loader.read_rows(&UNIQUES)?,
            sets: loader.read(&SETS)?,
            affixes: loader.read(&AFFIXES)?,
            augments: loader.read(&AUGMENTS)?,
            loot: loader.read(&LOOT)?,
            trade: loader.read(&TRADE)?,
            bounties: loader.read(&BOUNTIES)?,
            town_map: read_town_map(&mut loader, &mut town)?,
            town,
            campaign: Campaign::read(&mut loader)?,
            animals: loader.read(&ANIMALS)?,
            candy: loader.read(&CANDY)?,
            chains: loader.read(&CHAINS)?,
            tower: loader.read(&TOWER)?,
            tower_foes: wrap_in_arcs(loader.read(&TOWER_FOES)?),
            catalogue: Catalogue::embedded()?,
            // This must come last. A file that has not been read yet would be hashed as raw text, comments included.
            digest: loader.digest(),
        };
        content.validate(&loader)?;
        Ok(content)
    }

    fn validate(&self, loader: &Loader) -> Validation {
        let file = |spec: FileSpec| loader.root(spec.path);
        validate::economy::bases(file(ITEMS), &self.item_bases)?;
        validate::classes::classes(file(CLASSES), &self.classes, &self.item_bases, &self.weapons)?;
        validate::actions::weapons(file(WEAPONS), &self.weapons)?;
        validate::actions::weapon_families(file(ITEMS), &self.item_bases, &self.weapons)?;
        validate::actions::weapon_families(file(UNIQUES), &self.uniques, &self.weapons)?;
        validate::actions::boons(file(BOONS), &self.boons)?;
        validate::actions::consumables(file(CONSUMABLES), &self.consumables)?;
        validate::run::collapse(file(COLLAPSE), &self.collapse)?;
        validate::run::special_rooms(file(SPECIAL_ROOMS), &self.special_rooms)?;
        validate::run::modifiers(file(MODIFIERS), &self.modifiers)?;
        validate::enemies::enemies(file(ENEMIES), &self.enemies)?;
        validate::enemies::bosses(file(BOSSES), &self.bosses, &self.enemies)?;
        validate::enemies::hunters(file(HUNTERS), &self.hunters, &self.enemies)?;
        validate::enemies::elites(file(ELITES), &self.elites)?;
        validate::dungeon::biomes(file(BIOMES), &self.biomes, &self.enemies, &self.bosses, &self.traps)?;
        validate::run::biome_hunters(file(BIOMES), &self.biomes, &self.hunters)?;
        validate::enemies::traps(file(TRAPS), &self.traps)?;
        validate::economy::uniques(file(UNIQUES), &self.uniques, &self.item_bases)?;
        validate::dungeon::portals(file(PORTALS), &self.portals, &self.rulesets)?;
        for (id, ruleset) in &self.rulesets {
            let file = loader.root(&RULESETS.path_of(id));
            validate::dungeon::ruleset(file, ruleset)?;
            validate::arena::ruleset(file, id, ruleset, &self.portals, &self.loot)?;
        }
        validate::economy::loot(file(LOOT), &self.loot)?;
        validate::economy::bounties(file(BOUNTIES), &self.bounties)?;
        validate::economy::trade(file(TRADE), &self.trade, &self.item_bases)?;
        validate::economy::item_sources(file(ITEMS), &self.item_bases, &self.bosses, &self.sets)?;
        validate::economy::item_sources(file(UNIQUES), &self.uniques, &self.bosses, &self.sets)?;
        validate::campaign::bounty_goals(file(BOUNTIES), self)?;
        validate::campaign::portal_gates(file(PORTALS), self)?;
        validate::campaign::quests(file(QUESTS), self)?;
        validate::campaign::scenes(file(SCENES), &self.campaign)?;
        validate::campaign::dialogue(file(DIALOGUE), self)?;
        validate::campaign::upgrades(file(UPGRADES), self)?;
        validate::campaign::rewards(file(REWARDS), self)?;
        validate::campaign::challenges(file(CHALLENGES), self)?;
        validate::arena::candy(file(CANDY), &self.candy)?;
        validate::arena::chains(file(CHAINS), &self.chains)?;
        validate::tower::animals::animals(file(ANIMALS), &self.animals)?;
        validate::tower::animals::stable(file(TOWER).key("stable"), self.stable(), &self.animals)?;
        validate::tower::weapons(file(ITEMS), &self.item_bases)?;
        validate::tower::rules(file(TOWER), &self.tower, &self.tower_foes)?;
        validate::tower::enemies(file(TOWER_FOES), &self.tower_foes)
    }

    /// Returns the class with this id. An unknown id (a stored character's class may have been removed) gives the first
    /// class in menu order.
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

    /// Returns a species' definition. An unknown id (a stored animal's species may have been removed) gives the first
    /// starter species.
    pub fn animal_def(&self, id: &str) -> &AnimalDef {
        self.animals.get(id).unwrap_or_else(|| &self.animals[&self.stable().starters[0]])
    }

    /// Returns a biome's hunter.
    pub fn hunter(&self, biome: &Biome) -> &Arc<EnemyDef> {
        let own = biome.hunter.as_ref().map(|id| &self.hunters[id]);
        own.or(self.hunters.values().next()).expect("content has at least one hunter")
    }

    pub fn portal(&self, id: &str) -> Option<&PortalTier> {
        self.portals.iter().find(|portal| portal.id == id)
    }

    /// Looks up an item base or a unique.
    pub fn item_base(&self, id: &str) -> Option<&ItemBase> {
        self.item_bases.get(id).or_else(|| self.uniques.get(id))
    }
}

fn read_enemies(loader: &mut Loader, file: &FileSpec) -> Result<BTreeMap<String, Arc<EnemyDef>>, ContentError> {
    let table: BTreeMap<String, EnemyDef> = loader.read_rows(file)?;
    Ok(table.into_iter().map(|(id, def)| (id.clone(), Arc::new(EnemyDef { id, ..def }))).collect())
}

fn read_biomes(loader: &mut Loader) -> Result<BTreeMap<String, (Biome, Tileset)>, ContentError> {
    let mut biomes = BTreeMap::new();
    for (id, biome) in loader.read_rows::<Biome>(&BIOMES)? {
        let path = BIOME_MAPS.path_of(&id);
        loader.root(BIOMES.path).key(&id).require(loader.has_file(&path), &format!("there is no {path}"))?;
        let map: BiomeFile = loader.read_path(&path, &BIOME_MAPS)?;
        biomes.insert(id, (biome, map.build(loader.root(&path))?));
    }
    Ok(biomes)
}

/// Reads the town's map, and removes from `town` each optional place that the map has no mark for.
fn read_town_map(loader: &mut Loader, town: &mut TownDef) -> Result<TownMap, ContentError> {
    let map: TownFile = loader.read(&TOWN_MAP)?;
    town.places.retain(|id, place| !place.is_optional || map.has_mark(id));
    let places = town.places.iter().map(|(id, place)| (id.as_str(), !place.art.is_empty()));
    map.build(places).map_err(|cause| loader.root(TOWN_MAP.path).key("props").error(cause))
}

fn wrap_in_arcs<T>(table: BTreeMap<String, T>) -> BTreeMap<String, Arc<T>> {
    table.into_iter().map(|(id, row)| (id, Arc::new(row))).collect()
}
