//! Tests that every affix, augment, perk and unique item has an effect, by running the same long fight with each.

use super::*;
use crate::content::Stats;
use crate::progression::character::{CharacterSetup, LevelProgress};

const ENEMIES: [&str; 6] = ["rattler", "bonebow", "inkblot", "cryptbat", "slagmaw", "stinger"];
const FIGHT_TICKS: u32 = 9000;

/// Everything that a player could observe in a fight, apart from their own stat values.
#[derive(PartialEq)]
struct Trace {
    effects: Effects,
    positions: Vec<Point>,
}

impl Trace {
    /// Returns the total damage that the hero dealt if `by_the_hero`, or otherwise the total that it took.
    fn damage(&self, by_the_hero: bool) -> u32 {
        let amount = |(_, effect): &(Seat, Effect)| match effect {
            &Effect::Event(GameEvent::Hit { amount, is_own_hit: mine, .. }) if mine == by_the_hero => u32::from(amount),
            _ => 0,
        };
        self.effects.iter().map(amount).sum()
    }
}

/// Runs a scripted fight against four respawning enemies. The hero stands and attacks, dodges, uses each move, walks
/// over loot and drinks potions. It is kept alive until near the end.
fn run_fight(content: &Arc<Content>, class: &str, buffs: Stats, customise: impl Fn(&mut CharacterSetup)) -> Trace {
    let mut run = TestRun::with_content(content.clone(), |setup, content| {
        let worn = vec![Item::plain(ItemId(1), &content.class(class).kit[0], content)];
        setup.roster[0] = CharacterSetup {
            experience: LevelProgress::experience_at(20),
            worn,
            ..crate::sim::headless::new_character(class, 0)
        };
        customise(&mut setup.roster[0]);
    });
    run.go_to_boss_room();
    run.dungeon.world.rules.collapse = None;
    run.hero().build.run_bonuses = buffs;
    run.hero().inventory.crux = 500;
    run.hero().recompute_stats(content);
    let mut positions = Vec::new();
    let mut enemy_ids = ENEMIES.iter().cycle().enumerate();
    for tick in 0..FIGHT_TICKS {
        let World { levels, sim, heroes, .. } = &mut run.dungeon.world;
        let hero = &mut heroes[0];
        let enemies = &mut levels[0].enemies;
        if enemies.iter().filter(|enemy| enemy.is_alive()).count() < 4 {
            let (nth, id) = enemy_ids.next().unwrap();
            let elite = content.elites.values().next().filter(|_| nth % 5 == 0);
            let at = Angle(nth as u8).vector(2 * TILE);
            enemies.push(Enemy::new(&content.enemies[*id], elite, BASE_STRENGTH, run.boss_room + at, sim));
        }
        assert!(hero.is_up() || tick > FIGHT_TICKS - 300, "the hero died early");
        if hero.vitals.health < 45 && tick < FIGHT_TICKS - 300 {
            hero.vitals.health = hero.stats[Stat::Hp];
            hero.inventory.potions = 1;
        } else if tick == FIGHT_TICKS - 300 {
            hero.vitals.health = 1;
        }
        let living = enemies.iter().filter(|enemy| enemy.is_alive()).map(|enemy| enemy.thing.position);
        let here = hero.body.position;
        let towards_enemy =
            Controls::towards(here.angle_to(living.clone().min_by_key(|&at| here.distance(at)).unwrap()));
        positions.extend(living.chain([here]));
        let controls = match tick % 200 {
            _ if tick > FIGHT_TICKS - 300 => Controls::NONE,
            0..20 | 90..100 | 110..130 => towards_enemy | Controls::ATTACK,
            20..90 => Controls::ATTACK,
            100..110 => towards_enemy | Controls::DODGE,
            130..150 => towards_enemy | Controls::ABILITY,
            150..160 => towards_enemy | Controls::SKILL,
            _ => Controls::towards(here.angle_to(run.boss_room)),
        };
        let drinks = 2 * hero.vitals.health < hero.stats[Stat::Hp] && tick % 20 == 0 && tick < FIGHT_TICKS - 300;
        run.hold(if drinks { controls | Controls::POTION } else { controls }, 1);
    }
    run.effects.retain(|(_, effect)| matches!(effect, Effect::Event(_)));
    Trace { effects: run.effects, positions }
}

/// Asserts that each case changes the fight when it is added to the character. If it has several stats, each of them
/// must also change the fight alone.
fn assert_each_changes_the_fight(
    content: &Arc<Content>,
    class: &str,
    cases: impl Iterator<Item = (String, Stats, impl Fn(&mut CharacterSetup))>,
) {
    let baseline = run_fight(content, class, Stats::default(), |_| {});
    assert!(baseline == run_fight(content, class, Stats::default(), |_| {}), "the fight does not repeat");
    let mut count = 0;
    for (id, stats, customise) in cases {
        assert!(run_fight(content, class, Stats::default(), customise) != baseline, "{id} does nothing");
        let parts: Vec<Stat> = Stat::ALL.into_iter().filter(|&stat| stats[stat] != 0).collect();
        for &stat in parts.iter().filter(|_| parts.len() > 1) {
            assert!(
                run_fight(content, class, Stats::only(stat, stats[stat]), |_| {}) != baseline,
                "{id}'s {stat:?} does nothing"
            );
        }
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn each_piece_of_a_set_after_the_first_adds_its_bonus() {
    let content = content();
    for (id, set) in &content.sets {
        let pieces = content.uniques.iter().filter(|(_, unique)| unique.set.as_ref() == Some(id));
        let pieces: Vec<Item> = pieces.map(|(base, _)| Item::plain(ItemId(0), base, &content)).collect();
        let stats =
            |worn: &[Item]| crate::progression::character::stats(content.class("warden"), 0, &[], worn, &content);
        assert_eq!((pieces.len(), set.bonuses.len()), (3, 2));
        assert_eq!(stats(&pieces[..1]), stats(&[]) + pieces[0].stats(&content));
        for (count, bonus) in (2..).zip(&set.bonuses) {
            let without_bonus = stats(&pieces[..count - 1]) + pieces[count - 1].stats(&content);
            assert_eq!(stats(&pieces[..count]), without_bonus + bonus.stats, "{id}");
        }
    }
}

#[test]
fn every_affix_changes_a_fight_at_its_lowest_roll() {
    let content = content();
    let affixes = content.affixes.iter().map(|(id, affix)| {
        let min_roll = i32::from(affix.roll.0);
        (id.clone(), Stats::only(affix.stat, min_roll) + affix.fixed_stats, move |hero: &mut CharacterSetup| {
            hero.worn[0].affixes.push((id.clone(), min_roll))
        })
    });
    assert_each_changes_the_fight(&content, "warden", affixes);
}

#[test]
fn every_augment_changes_a_fight_at_its_lowest_roll() {
    let content = content();
    let augments = content.augments.iter().map(|(id, augment)| {
        let min_roll = i32::from(augment.roll.0);
        (id.clone(), Stats::only(augment.stat, min_roll), move |hero: &mut CharacterSetup| {
            hero.worn[0].augments.push(Some((id.clone(), min_roll)))
        })
    });
    assert_each_changes_the_fight(&content, "warden", augments);
}

#[test]
fn every_perk_changes_its_classs_fight() {
    let content = content();
    for (class, it) in &content.classes {
        let perks = it
            .perks
            .iter()
            .map(|(id, perk)| (id.clone(), perk.stats, |hero: &mut CharacterSetup| hero.perks.push(id.clone())));
        assert_each_changes_the_fight(&content, class, perks);
    }
}

#[test]
fn every_unique_changes_a_fight_for_one_class() {
    assert_uniques_change_fights(content().classes.len());
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn every_unique_changes_a_fight_for_every_class() {
    assert_uniques_change_fights(1);
}

/// Tries every `stride`-th unique on each class, starting from a different one.
fn assert_uniques_change_fights(stride: usize) {
    let content = content();
    for (number, class) in content.classes.keys().enumerate() {
        let uniques = content.uniques.iter().skip(number % stride).step_by(stride).map(|(id, unique)| {
            let item = Item::plain(ItemId(2), id, &content);
            (id.clone(), unique.stats, move |hero: &mut CharacterSetup| hero.worn.push(item.clone()))
        });
        assert_each_changes_the_fight(&content, class, uniques);
    }
}

#[test]
fn more_of_a_stat_is_better() {
    use Stat::*;
    let content = content();
    let with = |stat, amount| run_fight(&content, "warden", Stats::only(stat, amount), |_| {});
    let baseline = with(Hp, 0);
    for stat in [
        Atk, Crit, Cooldown, Thorns, Execute, Opener, Slayer, Fury, Riposte, Poise, Might, Avarice, Echo, Wave, Chain,
        Burst,
    ] {
        assert!(with(stat, 100).damage(true) > baseline.damage(true), "{stat:?}");
    }
    for stat in [Def, Block, Aegis, Ward, Resist, Stun] {
        assert!(with(stat, 100).damage(false) < baseline.damage(false), "{stat:?}");
    }
}

#[test]
fn each_class_damages_an_enemy_with_each_move_and_only_two_attack_at_range() {
    let content = content();
    let hurts = |class: &str, controls, tiles| {
        let mut run = TestRun::with_content(content.clone(), |setup, content| {
            setup.roster[0].class = class.into();
            setup.roster[0].worn = vec![Item::starter(ItemId(1), &content.class(class).kit[0], content)];
        });
        run.go_to_boss_room();
        run.spawn_enemy("spitvalve").attack_ready_at = u32::MAX;
        run.enemy().thing.position = run.boss_room + Point::new(tiles * TILE, 0);
        run.hold(Controls::EAST, 1);
        run.hold(controls, 1);
        run.hold(Controls::NONE, 20);
        run.enemy().health < run.enemy().max_health
    };
    for class in content.classes.keys() {
        assert_eq!(
            [Controls::ATTACK, Controls::ABILITY, Controls::SKILL].map(|it| hurts(class, it, 1)),
            [true; 3],
            "{class}"
        );
        assert_eq!(hurts(class, Controls::ATTACK, 4), ["ranger", "mage"].contains(&class.as_str()), "{class}");
        assert!(!hurts(class, Controls::DODGE, 1), "{class}");
    }
}

#[test]
fn a_projectile_fan_hits_an_enemy_once() {
    let mut run = TestRun::with_content(content(), |setup, _| setup.roster[0].class = "ranger".into());
    run.go_to_boss_room();
    run.spawn_enemy("rimebrute").attack_ready_at = u32::MAX;
    run.hold(Controls::ABILITY, 1);
    run.hold(Controls::NONE, 20);
    assert_eq!(
        run.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Event(GameEvent::Hit { .. }))).count(),
        1
    );
}

#[test]
fn rebirth_prevents_one_death() {
    let mut run = TestRun::wearing(&["phoenix_feather"]);
    for is_dead in [false, true] {
        run.dungeon.world.heroes[0].take_damage(1000, "Rattler", &mut run.effects);
        run.hold(Controls::NONE, 1);
        assert_eq!(run.first_result().is_some(), is_dead);
    }
}
