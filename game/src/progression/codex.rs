//! The codex: the in-game encyclopaedia. It has an entry (a page) for each enemy, biome and unique item, which stays
//! blank until the character has encountered it.

use std::collections::BTreeMap;

use protocol::{CodexChapter, CodexPage};

use crate::content::{Content, EnemyDef, Stat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodexSubject {
    Enemy,
    Biome,
    Unique,
}

/// A count for each subject and id encountered: kills of an enemy, visits to a biome, or finds of a unique.
pub type Encounters = BTreeMap<(CodexSubject, String), u32>;

pub fn chapters(encounters: &Encounters, content: &Content) -> Vec<CodexChapter> {
    let page = |subject, id: &str, art: &str, describe: &dyn Fn(u32) -> (String, Vec<String>, String)| {
        let unknown = CodexPage { art: art.into(), ..CodexPage::default() };
        let Some((name, facts, text)) = encounters.get(&(subject, id.into())).map(|&count| describe(count)) else {
            return unknown;
        };
        CodexPage { name: Some(name), facts, text, ..unknown }
    };
    let enemy_page = |enemy: &EnemyDef| {
        page(CodexSubject::Enemy, &enemy.id, &enemy.art, &|kills| {
            let behaviour = if content.hunters.contains_key(&enemy.id) { "hunter" } else { enemy.behaviour_name() };
            let kind = format!("{}{}", behaviour[..1].to_uppercase(), &behaviour[1..]);
            let facts = vec![home_biome(enemy, content).into(), kind, format!("Slain: {kills}")];
            (enemy.name.clone(), facts, enemy.lore.clone())
        })
    };
    let mut enemies: Vec<&EnemyDef> = content.enemies.values().map(AsRef::as_ref).collect();
    enemies.sort_by_key(|enemy| home_biome(enemy, content));
    let biomes = content.biomes.iter().map(|(id, (biome, _))| {
        page(CodexSubject::Biome, id, &biome.art, &|visits| {
            let facts = vec![format!("Beware: {}", content.traps[&biome.hazard].name), format!("Runs: {visits}")];
            (biome.name.clone(), facts, biome.lore.clone())
        })
    });
    let uniques = content.uniques.iter().map(|(id, unique)| {
        let page = page(CodexSubject::Unique, id, &unique.icon, &|_| {
            (unique.name.clone(), unique.stats.format_bonuses(), unique.note.clone())
        });
        let source = match (&unique.boss, &unique.set) {
            (Some(boss), _) => format!(" Dropped only by {}.", content.bosses[boss].name),
            (_, Some(set)) => format!(" Set: {}.", content.sets[set].name),
            (None, None) => String::new(),
        };
        CodexPage { text: format!("{}{source}", page.text).trim_start().into(), ..page }
    });
    let chapter = |name: &str, pages| CodexChapter { name: name.into(), pages };
    vec![
        chapter("Foes", enemies.into_iter().map(enemy_page).collect()),
        chapter(
            "Bosses",
            content.bosses.values().chain(content.hunters.values()).map(|boss| enemy_page(boss)).collect(),
        ),
        chapter("Places", biomes.collect()),
        chapter("Uniques", uniques.collect()),
        chapter("Terms", glossary(content)),
    ]
}

/// Returns a page for each stat, weapon family and kind of elite. These are always unlocked.
pub fn glossary(content: &Content) -> Vec<CodexPage> {
    let term = |art, name, text: &str| CodexPage { art, name: Some(name), facts: Vec::new(), text: text.into() };
    let stats = Stat::ALL.map(|stat| term(stat.line(0).icon, stat.line(0).label, stat.description()));
    let elites =
        content.elites.values().map(|it| term(format!("{}.badge", it.art), format!("{} elite", it.name), &it.lore));
    let families = content.weapons.families.iter().map(|(id, family)| {
        let classes = content.classes_in_order().into_iter().filter(|(_, class)| class.favours.contains(id));
        let classes: Vec<&str> = classes.map(|(_, class)| class.name.as_str()).collect();
        let bonus = format!(" {}% more damage for a {}.", content.weapons.favoured_bonus, classes.join(" or "));
        let text = format!("{}{}", family.blurb, if classes.is_empty() { "" } else { &bonus });
        term(family.held.clone(), family.name.clone(), &text)
    });
    stats.into_iter().chain(families).chain(elites).collect()
}

fn home_biome<'a>(enemy: &EnemyDef, content: &'a Content) -> &'a str {
    let mut biomes = content.biomes.values().map(|(biome, _)| biome);
    biomes
        .find(|it| {
            let mut own = [Some(&it.boss), it.second_boss.as_ref(), it.hunter.as_ref()].into_iter().flatten();
            own.any(|id| *id == enemy.id) || it.enemies.contains_key(&enemy.id)
        })
        .map_or("Wherever greed is", |it| &it.name)
}
