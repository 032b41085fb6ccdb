//! Content validation that field types cannot express: references between tables, ranges, and values that must agree.

mod arena;
mod tower;

use protocol::WinCondition;

use super::*;
use crate::progression::stats::Stat;

/// The minimum telegraph time for every enemy attack and trap.
const MIN_WINDUP_MS: u32 = 400;

type ValidationResult = Result<(), ContentError>;

/// The entry of a content file that is being validated, which locates its errors.
struct Entry<'a> {
    sources: &'a Sources,
    file: &'a str,
    /// Text on the entry's first line, such as `[id]`. Empty for the whole file.
    heading: String,
}

impl Entry<'_> {
    /// Fails with `cause` unless `condition` holds. `word` is a keyword on the offending line.
    fn require(&self, condition: bool, word: &str, cause: &str) -> ValidationResult {
        if condition { Ok(()) } else { Err(self.sources.error_at(self.file, &[&self.heading, word], cause)) }
    }

    /// Fails unless `id` is a key of `table`, which the error calls `name`.
    fn require_id<T>(&self, id: &str, table: &BTreeMap<String, T>, name: &str) -> ValidationResult {
        self.require(table.contains_key(id), id, &format!("\"{id}\" is not in {name}"))
    }

    fn require_windup(&self, windup: Ticks) -> ValidationResult {
        let cause = format!("every windup of {} must be at least {MIN_WINDUP_MS}", self.heading);
        self.require(windup >= MIN_WINDUP_MS.into(), "", &cause)
    }
}

pub(super) fn check(content: &Content, sources: &Sources) -> ValidationResult {
    let entry = |file, id: &str| Entry { sources, file, heading: format!("[{id}]") };
    let file = |file| Entry { sources, file, heading: String::new() };
    file(CLASSES).require(!content.classes.is_empty(), "", "there must be at least one class")?;
    file(BIOMES).require(!content.biomes.is_empty(), "", "there must be at least one biome")?;
    file(PORTALS).require(!content.portals.is_empty(), "", "there must be at least one portal")?;
    file(PORTALS).require(content.portals.len() <= 32, "", "there are at most 32 portals")?;
    file(ITEMS).require(content.bases.values().any(|base| base.weight > 0), "", "some base must have a weight")?;
    for (id, it) in &content.classes {
        validate_class(it, &entry(CLASSES, id), content)?;
    }
    for (name, table) in [(ENEMIES, &content.enemies), (BOSSES, &content.bosses)] {
        table.iter().try_for_each(|(id, it)| validate_enemy(it, &entry(name, id), content))?;
    }
    for (id, it) in &content.elites {
        entry(ELITES, id).require(it.pace > 0, "pace", "a pace is at least 1")?;
    }
    for (id, (it, _)) in &content.biomes {
        validate_biome(it, &entry(BIOMES, id), content)?;
    }
    for (id, trap) in &content.traps {
        entry(TRAPS, id).require_windup(trap.windup)?;
    }
    for id in content.uniques.keys() {
        entry(UNIQUES, id).require(!content.bases.contains_key(id), "", &format!("\"{id}\" is also in {ITEMS}"))?;
    }
    for it in &content.portals {
        validate_portal(it, &Entry { sources, file: PORTALS, heading: format!("id = \"{}\"", it.id) }, content)?;
    }
    for (id, it) in &content.rulesets {
        let entry = Entry { sources, file: &format!("{RULESETS}{id}.toml"), heading: String::new() };
        validate_ruleset(it, &entry)?;
        arena::validate_ruleset(id, it, &entry, content)?;
    }
    for chest in &content.loot.chest {
        let entry = Entry { sources, file: LOOT, heading: chest.name.clone() };
        entry.require(chest.items.0 > 0, "items", "a chest drops at least one item")?;
    }
    file(LOOT).require((1..=80).contains(&content.loot.stash), "stash", "a stash holds 1 to 80 items")?;
    file(LOOT).require((1..=12).contains(&content.loot.bag), "bag", "a bag holds 1 to 12 items")?;
    let Bounties { daily, weekly } = &content.bounties;
    let has_targets = daily.iter().chain(weekly).all(|bounty| bounty.target > 0);
    file(BOUNTIES).require(has_targets, "target = 0", "a target is at least 1")?;
    validate_trade(&file(TRADE), content)?;
    arena::check(content, sources)?;
    tower::check(content, sources)
}

fn validate_class(class: &Class, entry: &Entry, content: &Content) -> ValidationResult {
    class.kit.iter().try_for_each(|id| entry.require_id(id, &content.bases, ITEMS))?;
    let slots: std::collections::BTreeSet<_> = class.kit.iter().map(|id| content.bases[id].slot).collect();
    entry.require(slots.len() == class.kit.len(), "kit", "a kit has one item for a slot")?;
    entry.require(class.stats[Stat::Hp] > 0, "stats", "a class needs some hp")?;
    for strike in protocol::Move::ALL.into_iter().filter_map(|which| class.action(which).strike.as_ref()) {
        if let Delivery::Shot(projectile) = &strike.lands {
            let is_valid = matches!(strike.shape, HitArea::Lane { .. }) && projectile.speed.0 > 0;
            entry.require(is_valid, &projectile.missile, "a shot needs a speed, and a lane for its shape")?;
        }
    }
    Ok(())
}

fn validate_enemy(def: &EnemyDef, entry: &Entry, content: &Content) -> ValidationResult {
    let is_boss = entry.file == BOSSES;
    entry.require(def.is_boss() == is_boss, "", "a boss has at least one phase, and no other enemy has any")?;
    let has_attacks = !def.attacks.is_empty() && def.phases.iter().all(|phase| !phase.attacks.is_empty());
    entry.require(has_attacks, "attack", "an enemy, and each of its phases, has at least one attack")?;
    entry.require(def.phases.iter().all(|phase| phase.pace > 0), "pace = 0", "a pace is at least 1")?;
    let is_descending = def.phases.is_sorted_by(|first, second| first.below > second.below);
    entry.require(is_descending, "below", "each phase begins below the one before")?;
    entry.require(def.pack.1 <= 8, "pack", "a pack is at most 8")?;
    for attack in def.all_attacks() {
        entry.require_windup(attack.windup)?;
        let has_lane = matches!(attack.shape, HitArea::Lane { .. });
        match &attack.deed {
            AttackKind::Charge { .. } => {
                let can_charge = has_lane && def.stance != Stance::Rooted;
                entry.require(can_charge, "charge", "a charge has a lane for its shape, and is not for the rooted")?;
            }
            AttackKind::Leap => {
                entry.require(matches!(attack.shape, HitArea::Circle { .. }), "leap", "a leap lands in a circle")?
            }
            AttackKind::Burst => entry.require(!is_boss, "burst", "a boss cannot burst")?,
            AttackKind::Shoot { .. } => entry.require(has_lane, "shoot", "a shot has a lane for its shape")?,
            AttackKind::Summon { enemy, .. } => {
                entry.require_id(enemy, &content.enemies, ENEMIES)?;
                let summons =
                    content.enemies[enemy].all_attacks().any(|it| matches!(it.deed, AttackKind::Summon { .. }));
                entry.require(!summons, "summon", "what is summoned must not summon")?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn validate_biome(biome: &Biome, entry: &Entry, content: &Content) -> ValidationResult {
    biome.enemies.keys().chain(&biome.mimic).try_for_each(|id| entry.require_id(id, &content.enemies, ENEMIES))?;
    entry.require_id(&biome.boss, &content.bosses, BOSSES)?;
    [&biome.hazard, &biome.trap].into_iter().try_for_each(|id| entry.require_id(id, &content.traps, TRAPS))
}

fn validate_portal(portal: &PortalTier, entry: &Entry, content: &Content) -> ValidationResult {
    entry.require((1..=16).contains(&portal.rulesets.len()), "rulesets", "a portal has 1 to 16 rulesets")?;
    for id in &portal.rulesets {
        entry.require_id(id, &content.rulesets, RULESETS)?;
        entry.require(content.rulesets[id].arena.is_none(), "rulesets", &format!("\"{id}\" is for the arena"))?;
        let fits = content.rulesets[id].rooms(portal).iter().all(|side| (2..=10).contains(side));
        entry.require(fits, "rooms", "a map is 2 to 10 rooms across, with its ruleset's extra rooms")?;
    }
    let strength_in_range =
        [portal.strength.health, portal.strength.attack].iter().all(|percent| (1..=2000).contains(percent));
    entry.require(strength_in_range, "strength", "strength is from 1 to 2000")?;
    let newcomers_in_range =
        portal.newcomers.iter().flat_map(|it| [it.health, it.attack]).all(|it| (1..=100).contains(&it));
    entry.require(newcomers_in_range, "newcomers", "newcomers meet from 1 to 100 percent of the strength")
}

fn validate_ruleset(ruleset: &Ruleset, entry: &Entry) -> ValidationResult {
    let seats = if ruleset.rivals { 2..=8 } else { 1..=4 };
    entry.require(seats.contains(&ruleset.seats), "seats", "a run has 1 to 4 seats, or 2 to 8 with rivals")?;
    entry.require(ruleset.bots_fill_to <= ruleset.seats, "bots_fill_to", "bots cannot fill more than the seats")?;
    entry.require((1..=16).contains(&ruleset.levels), "levels", "a dungeon has 1 to 16 levels")?;
    let needs_exits =
        ruleset.arena.as_ref().is_none_or(|it| matches!(it.wins, WinCondition::Exit | WinCondition::Treasure));
    let cause =
        if needs_exits { "a level has 1 to 3 exits" } else { "a contest that is not won by leaving has 0 exits" };
    entry.require(if needs_exits { 1..=3 } else { 0..=0 }.contains(&ruleset.exits), "exits", cause)?;
    entry.require((1..=4).contains(&ruleset.team_size), "team_size", "a team has 1 to 4 heroes")?;
    entry.require(
        ruleset.team_size == 4 || ruleset.arena.is_some(),
        "team_size",
        "a portal keeps parties of 4 together",
    )?;
    entry.require(ruleset.worn_destroyed <= 100, "worn_destroyed", "a share is at most 100")?;
    entry.require(ruleset.purse_lost.1 <= 100, "purse_lost", "a share is at most 100")
}

/// Validates prices. Only the trader's stock can be bought and resold, so these checks rule out any profitable trading
/// loop.
fn validate_trade(entry: &Entry, content: &Content) -> ValidationResult {
    let Trade { compactor, trader } = &content.trade;
    entry.require(trader.bank_fee < 100, "bank_fee", "the bank's fee is under 100")?;
    entry.require(trader.augment_slots <= 3, "augment_slots", "an item has at most 3 augment slots")?;
    entry.require(compactor.aether[0] == 0, "aether", "common items yield no Aether, or Crux could buy it")?;
    let resale = u32::from(compactor.crux[0]) * u32::from(compactor.dungeon_rate.max(100)) / 100;
    for (id, &price) in &trader.gear {
        entry.require_id(id, &content.bases, ITEMS)?;
        entry.require(
            u32::from(price) > resale,
            id,
            &format!("it must cost more than the {resale} that it sells for"),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Loads the content with one edit, with both Linux and Windows line endings. Expects an error on the line that
    /// contains `heading`, or on the edited line if there is no `heading`.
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
        check(ENEMIES, "speed = 46", "sped = 46", None, "unknown field `sped`");
        check(ENEMIES, "speed = 46", "speed = 900", None, "under 480");
        check(ENEMIES, "speed = 46", "speed = \"fast\"", None, "invalid type");
        check(ENEMIES, "windup = 500", "windup = 200", Some("[rattler]"), "at least 400");
        check(ENEMIES, "enemy = \"cryptbat\"", "enemy = \"crypt\"", None, "is not in content/enemies.toml");
        check(ENEMIES, "enemy = \"cryptbat\"", "enemy = \"scrivener\"", None, "must not summon");
        check(BIOMES, "rattler =", "ratler =", None, "is not in content/enemies.toml");
        check(BIOMES, "\"wyrm\"", "\"worm\"", None, "is not in content/bosses.toml");
        check(BIOMES, "[rime]", "[rhyme]", None, "there is no maps/rhyme.toml");
        check(CLASSES, "\"bent_bow\"", "\"bow\"", None, "is not in content/items.toml");
        check(AFFIXES, "[1, 4]", "[4, 1]", None, "smaller number first");
        check(AFFIXES, "\"atk\"", "\"attack\"", None, "unknown variant `attack`");
        check(PORTALS, "rooms = [5, 5]", "rooms = [5, 50]", None, "2 to 10 rooms");
        check(TRADE, "shortsword = 90", "shortsword = 9", None, "must cost more");
        check(UNIQUES, "[dawnrazor]", "[mace]", None, "is also in");
        check(TOWER, "\"gargoyle\"", "\"gargle\"", None, "is not in content/tower_foes.toml");
        check(TOWER, "[0, 70, 25, 5, 0]", "[0, 70, 25, 6, 0]", None, "add up to 100");
        check(TOWER, "[\"deep_focus\"]", "[\"focus\"]", None, "is not in the supplies");
        check(TOWER_FOES, "windup = 1000", "windup = 100", None, "at least 600");
        check(CANDY, "usual = 180", "usual = 181", None, "one of those to choose from");
        check(CHAINS, "usual = \"WOW\"", "usual = \"WAU\"", None, "there is no chain");
        check("content/rulesets/race.toml", "wins = \"exit\"", "wins = \"first\"", None, "unknown variant `first`");
        check("content/rulesets/coop.toml", "exits = 0", "exits = 1", None, "has 0 exits");
        check("maps/crypt.toml", "mark = \"door\"", "mark = \"dor\"", Some("\"Ossuary\""), "has no door");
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
                Sources::embedded().override_file(UNIQUES, text.as_bytes()).unwrap_err().to_string().contains(cause),
                "{cause}"
            );
        }
        assert!(error_for(AUGMENTS, b"\r\n").contains("the file is empty"));
        assert_eq!(error_for(ITEMS, b"\n# caf\xe9"), "content/items.toml, line 2: the file must be saved as UTF-8");
    }

    #[test]
    fn files_saved_on_windows_are_the_same_content() {
        let mut sources = Sources::embedded();
        for (file, text) in Sources::embedded().files() {
            sources.override_file(file, format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()).unwrap();
        }
        assert_eq!(Content::load(&sources).unwrap().digest, Content::embedded().unwrap().digest);
    }
}
