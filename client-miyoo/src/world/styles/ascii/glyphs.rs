//! Chooses the ASCII style's glyphs, and lists them for the legend.

use protocol::{Archetype, EnemyRank, Role};
use serde::Deserialize;

pub(super) const WALL: char = '#';
pub(super) const FLOOR: char = '·';
pub(super) const IMPASSABLE: char = '≈';
pub(super) const SOLID_PROP: char = '&';
pub(super) const LIT_PROP: char = '☼';
pub(super) const CLUTTER: char = ',';
pub(super) const HERO: char = '@';
pub(super) const REMAINS: char = '%';
pub(super) const OPEN_DOOR: char = '\'';
pub(super) const CRACK: char = '±';
pub(super) const PING: char = '▼';
pub(super) const RING: char = '░';
pub(super) const POOL: char = '~';
pub(super) const SPARK: char = '*';
pub(super) const BURROW: char = '∴';
const CHEST: char = '■';
const EXIT: char = 'Ω';
const STAIRS: char = '>';
const TRAP: char = '^';
const BREAKABLE: char = '0';
const SHRINE: char = '◊';
const DOOR: char = '+';
const CAGE: char = '□';
const LEVER: char = '¶';
const CORPSE: char = '☠';
const QUEST_TARGET: char = '●';
const GUIDE: char = '○';

/// The legend's rows for what the glyph table does not hold.
const ROLE_LEGEND: [(char, &str); 22] = [
    (HERO, "Hero or keeper"),
    ('s', "Foe, by initial"),
    ('S', "Elite or boss"),
    (BURROW, "Burrowing foe"),
    (EXIT, "Exit or portal"),
    (STAIRS, "Stairs"),
    (CHEST, "Chest"),
    (TRAP, "Trap"),
    (CRACK, "Cave-in coming"),
    (BREAKABLE, "Breakable"),
    (SHRINE, "Shrine or offer"),
    (DOOR, "Door or gate"),
    (LEVER, "Lever"),
    (CAGE, "Cage"),
    (CORPSE, "Fallen hero"),
    (REMAINS, "Remains"),
    (QUEST_TARGET, "Quest target"),
    (GUIDE, "Guiding light"),
    (PING, "Ping"),
    (RING, "Closing ring"),
    (WALL, "Wall"),
    (FLOOR, "Floor"),
];

/// A glyph and what it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LegendRow {
    pub glyph: char,
    pub label: String,
}

#[derive(Deserialize)]
struct Row {
    glyph: char,
    label: String,
    words: Vec<String>,
}

/// The rows of one kind of art, in order of priority.
#[derive(Deserialize)]
pub(super) struct Rows(Vec<Row>);

impl Rows {
    /// Returns the glyph of the first row that lists a word of `art`.
    pub fn find(&self, art: &str) -> Option<char> {
        let has_word = |word: &String| art.split(['.', '_']).any(|part| part == word);
        self.0.iter().find(|row| row.words.iter().any(has_word)).map(|row| row.glyph)
    }
}

/// The contents of `assets/glyphs.toml`.
#[derive(Deserialize)]
pub(super) struct GlyphTable {
    pub ground: Rows,
    pub prop: Rows,
    item: Rows,
}

impl GlyphTable {
    pub fn embedded() -> Self {
        toml::from_str(include_str!("../../../../../assets/glyphs.toml")).expect("the tests parse the embedded table")
    }

    pub fn of_item(&self, art: &str) -> char {
        self.item.find(art).unwrap_or(SPARK)
    }

    pub fn of_archetype(&self, archetype: &Archetype) -> char {
        match &archetype.role {
            Role::Hero => HERO,
            Role::Enemy { rank: EnemyRank::Common, .. } => enemy_glyph(&archetype.name, false),
            // An elite's name starts with its trait.
            Role::Enemy { rank: EnemyRank::Elite(_), .. } => {
                enemy_glyph(archetype.name.split_once(' ').map_or(&archetype.name, |(_, kind)| kind), true)
            }
            Role::Enemy { .. } => enemy_glyph(&archetype.name, true),
            Role::Loot(_) | Role::Pickup => self.of_item(&archetype.art),
            Role::Chest | Role::SealedChest { .. } => CHEST,
            Role::Exit => EXIT,
            Role::Stairs => STAIRS,
            // An enemy in ambush passes for an object.
            Role::Fixture if archetype.art.ends_with(".hidden") => self.prop.find(&archetype.art).unwrap_or(SOLID_PROP),
            Role::Fixture => self.prop.find(&archetype.art).unwrap_or(HERO),
            Role::Corpse => CORPSE,
            Role::Trap => TRAP,
            Role::Breakable => BREAKABLE,
            Role::Shrine | Role::Offer(_) => SHRINE,
            Role::Gate | Role::Door => DOOR,
            Role::Cage => CAGE,
            Role::Lever => LEVER,
            Role::CrackedWall | Role::CaveIn(_) => CRACK,
            Role::Guide => GUIDE,
            Role::QuestTarget => QUEST_TARGET,
            Role::Telegraph { .. } | Role::AreaEffect { .. } => POOL,
            Role::Projectile | Role::Effect => SPARK,
        }
    }
}

/// Returns the initial of an enemy's name, not counting "The". It is a capital for an elite or a boss.
fn enemy_glyph(name: &str, is_capital: bool) -> char {
    let initial = name.strip_prefix("The ").unwrap_or(name).chars().find(char::is_ascii_alphabetic).unwrap_or('m');
    if is_capital { initial.to_ascii_uppercase() } else { initial.to_ascii_lowercase() }
}

/// Returns the initial of the last word of a pet's art name.
pub(super) fn pet_glyph(art: &str) -> char {
    enemy_glyph(art.rsplit(['.', '_']).next().unwrap_or(art), false)
}

/// Returns every glyph that the style draws, with its meaning.
pub fn legend() -> Vec<LegendRow> {
    let GlyphTable { ground, prop, item } = GlyphTable::embedded();
    let mut legend: Vec<_> = ROLE_LEGEND.map(|(glyph, label)| LegendRow { glyph, label: label.into() }).into();
    for Row { glyph, label, .. } in [item, ground, prop].into_iter().flat_map(|rows| rows.0) {
        let row = LegendRow { glyph, label };
        if !legend.contains(&row) {
            legend.push(row);
        }
    }
    legend
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gfx::atlas::Atlas;

    #[test]
    fn each_font_has_every_glyph_of_the_legend() {
        let atlas = Atlas::embedded().unwrap();
        for size in [8, 12, 16] {
            for LegendRow { glyph, .. } in legend() {
                assert!(atlas.find(&format!("glyph{size}.{}", u32::from(glyph))).is_some(), "{glyph} at {size}");
            }
        }
    }

    #[test]
    fn an_enemy_is_the_initial_of_its_kind() {
        let glyph = |name: &str, rank| {
            let role = Role::Enemy { radius: 80, rank };
            GlyphTable::embedded().of_archetype(&Archetype { name: name.into(), ..Archetype::new("new", role) })
        };
        assert_eq!(glyph("Bone Archer", EnemyRank::Common), 'b');
        assert_eq!(glyph("Swift Bone Archer", EnemyRank::Elite(String::new())), 'B');
        assert_eq!(glyph("The Ossuary King", EnemyRank::Boss { music: String::new() }), 'O');
        assert_eq!(glyph("Жук", EnemyRank::Common), 'm');
    }
}
