//! Tests that every affix, augment, perk and unique item has an effect, by running the same long fight with each.

use super::*;
use crate::character::{Entrant, Progress};
use crate::stats::Stats;

const FOES: [&str; 6] = ["rattler", "bonebow", "inkblot", "cryptbat", "slagmaw", "stinger"];
const TICKS: u32 = 9000;

/// Everything that a player could observe in a fight, apart from their own stat values.
#[derive(PartialEq)]
struct Trace {
    effects: Effects,
    places: Vec<Point>,
}

impl Trace {
    /// Returns the total damage that the hero dealt, or else the total that it took.
    fn damage(&self, by_the_hero: bool) -> u32 {
        let amount = |(_, effect): &(Seat, Effect)| match effect {
            &Effect::Cue(Cue::Hit { amount, mine, .. }) if mine == by_the_hero => u32::from(amount),
            _ => 0,
        };
        self.effects.iter().map(amount).sum()
    }
}

/// Runs a scripted fight against four respawning enemies. The hero stands and attacks, dodges, uses each move, walks
/// over loot and drinks potions. It is kept alive until near the end.
fn fight(content: &Arc<Content>, class: &str, boons: Stats, dress: impl Fn(&mut Entrant)) -> Trace {
    let mut table = Table::at(content.clone(), |setup, content| {
        let worn = vec![Item::plain(ItemId(1), "rusty_sword", content)];
        setup.roster[0] = Entrant { experience: Progress::experience_at(20), worn, ..crate::trial::newcomer(class, 0) };
        dress(&mut setup.roster[0]);
    });
    table.go_to_the_lair();
    (table.hero().boons, table.hero().gear.crux) = (boons, 500);
    table.hero().refit(content);
    let (mut places, mut foes) = (Vec::new(), FOES.iter().cycle().enumerate());
    for tick in 0..TICKS {
        let Dungeon { levels, stage, heroes, .. } = &mut table.dungeon;
        let (hero, enemies) = (&mut heroes[0], &mut levels[0].enemies);
        if enemies.iter().filter(|enemy| enemy.is_alive()).count() < 4 {
            let (nth, id) = foes.next().unwrap();
            let (elite, at) =
                (content.elites.values().next().filter(|_| nth % 5 == 0), Angle(nth as u8).times(2 * TILE));
            enemies.push(Enemy::new(&content.enemies[*id], elite, PLAIN, table.lair + at, stage));
        }
        assert!(hero.is_up() || tick > TICKS - 300, "the hero died early");
        if hero.health < 45 && tick < TICKS - 300 {
            (hero.health, hero.gear.potions) = (hero.stats[Stat::Hp], 1);
        } else if tick == TICKS - 300 {
            hero.health = 1;
        }
        let living = enemies.iter().filter(|enemy| enemy.is_alive()).map(|enemy| enemy.thing.position);
        let here = hero.body.position;
        let at_the_foe = Controls::towards(here.angle_to(living.clone().min_by_key(|&at| here.distance(at)).unwrap()));
        places.extend(living.chain([here]));
        let controls = match tick % 200 {
            _ if tick > TICKS - 300 => Controls::NONE,
            0..20 | 90..100 | 110..130 => at_the_foe | Controls::ATTACK,
            20..90 => Controls::ATTACK,
            100..110 => at_the_foe | Controls::DODGE,
            130..150 => at_the_foe | Controls::ABILITY,
            150..160 => at_the_foe | Controls::SKILL,
            _ => Controls::towards(here.angle_to(table.lair)),
        };
        let drinks = 2 * hero.health < hero.stats[Stat::Hp] && tick % 20 == 0 && tick < TICKS - 300;
        table.hold(if drinks { controls | Controls::POTION } else { controls }, 1);
    }
    table.effects.retain(|(_, effect)| matches!(effect, Effect::Cue(_)));
    Trace { effects: table.effects, places }
}

/// Asserts that each case changes the fight, first as a player would get it, and then through each of its stats alone.
fn check(content: &Arc<Content>, class: &str, things: impl Iterator<Item = (String, Stats, impl Fn(&mut Entrant))>) {
    let plain = fight(content, class, Stats::default(), |_| {});
    assert!(plain == fight(content, class, Stats::default(), |_| {}), "the fight does not repeat");
    let mut count = 0;
    for (id, stats, dress) in things {
        assert!(fight(content, class, Stats::default(), dress) != plain, "{id} does nothing");
        let parts: Vec<Stat> = Stat::ALL.into_iter().filter(|&stat| stats[stat] != 0).collect();
        for &stat in parts.iter().filter(|_| parts.len() > 1) {
            assert!(
                fight(content, class, Stats::only(stat, stats[stat]), |_| {}) != plain,
                "{id}'s {stat:?} does nothing"
            );
        }
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn every_affix_changes_a_fight_at_its_lowest_roll() {
    let content = content();
    let affixes = content.affixes.iter().map(|(id, affix)| {
        let least = i32::from(affix.roll.0);
        (id.clone(), Stats::only(affix.stat, least) + affix.with, move |hero: &mut Entrant| {
            hero.worn[0].affixes.push((id.clone(), least))
        })
    });
    check(&content, "warden", affixes);
}

#[test]
fn every_augment_changes_a_fight_at_its_lowest_roll() {
    let content = content();
    let augments = content.augments.iter().map(|(id, augment)| {
        let least = i32::from(augment.roll.0);
        (id.clone(), Stats::only(augment.stat, least), move |hero: &mut Entrant| {
            hero.worn[0].augments.push(Some((id.clone(), least)))
        })
    });
    check(&content, "warden", augments);
}

#[test]
fn every_perk_changes_its_classs_fight() {
    let content = content();
    for (class, it) in &content.classes {
        let perks = it
            .perks
            .iter()
            .map(|(id, perk)| (id.clone(), perk.stats, |hero: &mut Entrant| hero.perks.push(id.clone())));
        check(&content, class, perks);
    }
}

#[test]
fn every_unique_changes_a_fight_for_every_class() {
    let content = content();
    for class in content.classes.keys() {
        let uniques = content.uniques.iter().map(|(id, unique)| {
            let item = Item::plain(ItemId(2), id, &content);
            (id.clone(), unique.stats, move |hero: &mut Entrant| hero.worn.push(item.clone()))
        });
        check(&content, class, uniques);
    }
}

#[test]
fn more_of_a_stat_is_better() {
    use Stat::*;
    let content = content();
    let with = |stat, amount| fight(&content, "warden", Stats::only(stat, amount), |_| {});
    let plain = with(Hp, 0);
    for stat in [
        Atk, Crit, Cooldown, Thorns, Execute, Opener, Slayer, Fury, Riposte, Poise, Might, Avarice, Echo, Wave, Chain,
        Burst,
    ] {
        assert!(with(stat, 100).damage(true) > plain.damage(true), "{stat:?}");
    }
    for stat in [Def, Block, Aegis, Ward, Resist, Stun] {
        assert!(with(stat, 100).damage(false) < plain.damage(false), "{stat:?}");
    }
}

#[test]
fn each_class_hurts_a_foe_with_each_move_and_only_two_do_so_from_afar() {
    let content = content();
    let hurts = |class: &str, controls, tiles| {
        let mut table = Table::at(content.clone(), |setup, _| setup.roster[0].class = class.into());
        table.go_to_the_lair();
        table.summon("spitvalve").ready = u32::MAX;
        table.enemy().thing.position = table.lair + Point::new(tiles * TILE, 0);
        table.hold(Controls::EAST, 1);
        table.hold(controls, 1);
        table.hold(Controls::NONE, 20);
        table.enemy().health < table.enemy().most_health
    };
    for class in content.classes.keys() {
        assert_eq!(
            [Controls::ATTACK, Controls::ABILITY, Controls::SKILL].map(|it| hurts(class, it, 1)),
            [true; 3],
            "{class}"
        );
        assert_eq!(hurts(class, Controls::ATTACK, 5), ["ranger", "mage"].contains(&class.as_str()), "{class}");
        assert!(!hurts(class, Controls::DODGE, 1), "{class}");
    }
}

#[test]
fn a_fan_hits_a_foe_once() {
    let mut table = Table::at(content(), |setup, _| setup.roster[0].class = "ranger".into());
    table.go_to_the_lair();
    table.summon("rimebrute").ready = u32::MAX;
    table.hold(Controls::ABILITY, 1);
    table.hold(Controls::NONE, 20);
    assert_eq!(table.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Cue(Cue::Hit { .. }))).count(), 1);
}

#[test]
fn rebirth_cheats_one_death() {
    let mut table = Table::wearing(&["phoenix_feather"]);
    for is_dead in [false, true] {
        table.dungeon.heroes[0].hurt(1000, "Rattler", &mut table.effects);
        table.hold(Controls::NONE, 1);
        assert_eq!(table.settlement().is_some(), is_dead);
    }
}
