//! The codex: a character's encounters, and the pages that they unlock.

use std::collections::BTreeMap;

use protocol::{CodexChapter, CodexPage};

use crate::content::{Content, Species};
use crate::stats::Stat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Foe,
    Biome,
    Unique,
}

/// A count for each subject and id encountered: kills of an enemy, visits to a biome, or finds of a unique.
pub type Encounters = BTreeMap<(Subject, String), u32>;

pub fn chapters(met: &Encounters, content: &Content) -> Vec<CodexChapter> {
    let page = |subject, id: &str, art: &str, write: &dyn Fn(u32) -> (String, Vec<String>, String)| {
        let unknown = CodexPage { art: art.into(), ..CodexPage::default() };
        let Some((name, facts, text)) = met.get(&(subject, id.into())).map(|&count| write(count)) else {
            return unknown;
        };
        CodexPage { name: Some(name), facts, text, ..unknown }
    };
    let foe = |species: &Species| {
        page(Subject::Foe, &species.id, &species.art, &|slain| {
            let kind = format!("{}{}", species.behaviour()[..1].to_uppercase(), &species.behaviour()[1..]);
            let facts = vec![home(species, content).into(), kind, format!("Slain: {slain}")];
            (species.name.clone(), facts, species.lore.clone())
        })
    };
    let mut enemies: Vec<&Species> = content.enemies.values().map(AsRef::as_ref).collect();
    enemies.sort_by_key(|species| home(species, content));
    let biomes = content.biomes.iter().map(|(id, (biome, _))| {
        page(Subject::Biome, id, &biome.art, &|visits| {
            let facts = vec![format!("Beware: {}", content.traps[&biome.hazard].name), format!("Runs: {visits}")];
            (biome.name.clone(), facts, biome.lore.clone())
        })
    });
    let uniques = content.uniques.iter().map(|(id, unique)| {
        page(Subject::Unique, id, &unique.icon, &|_| (unique.name.clone(), unique.stats.phrases(), unique.note.clone()))
    });
    let chapter = |name: &str, pages| CodexChapter { name: name.into(), pages };
    vec![
        chapter("Foes", enemies.into_iter().map(foe).collect()),
        chapter("Bosses", content.bosses.values().map(|boss| foe(boss)).collect()),
        chapter("Places", biomes.collect()),
        chapter("Uniques", uniques.collect()),
        chapter("Terms", terms(content)),
    ]
}

/// Returns a page for each stat and each kind of elite. These are always unlocked.
fn terms(content: &Content) -> Vec<CodexPage> {
    let term = |art, name, text: &str| CodexPage { art, name: Some(name), facts: Vec::new(), text: text.into() };
    let stats = Stat::ALL.map(|stat| term(stat.line(0).icon, stat.line(0).label, stat.meaning()));
    let elites =
        content.elites.values().map(|it| term(format!("{}.badge", it.art), format!("{} elite", it.name), &it.lore));
    stats.into_iter().chain(elites).collect()
}

fn home<'a>(species: &Species, content: &'a Content) -> &'a str {
    let mut biomes = content.biomes.values().map(|(biome, _)| biome);
    biomes
        .find(|it| it.boss == species.id || it.enemies.contains_key(&species.id))
        .map_or("Wherever greed is", |it| &it.name)
}
