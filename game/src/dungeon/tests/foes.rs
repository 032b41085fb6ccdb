//! Tests of enemies: attacks and telegraphs, behaviours, status effects, elites and bosses.

use std::collections::BTreeSet;

use protocol::{Marks, Rank};

use super::super::assault::LEAP_TICKS;
use super::super::enemy::Doing;
use super::*;
use crate::content::Deed;

fn table_with(id: &str) -> Table {
    let mut table = Table::new();
    table.go_to_the_lair();
    table.summon(id);
    table
}

fn living(table: &Table) -> usize {
    table.dungeon.levels[0].enemies.iter().filter(|enemy| enemy.is_alive()).count()
}

fn damage_of(table: &mut Table, controls: Controls) -> i32 {
    let before = table.enemy().health;
    table.hold(controls, 1);
    before - table.enemy().health
}

#[test]
fn there_is_as_much_content_as_the_game_promises() {
    let content = content();
    let behaviours: BTreeSet<_> = content.enemies.values().map(|species| species.behaviour()).collect();
    let bases = content.bases.values().filter(|base| base.weight > 0).count();
    let counts =
        [content.classes.len(), content.biomes.len(), content.enemies.len(), behaviours.len(), content.bosses.len()];
    let counts = counts.into_iter().chain([bases, content.affixes.len(), content.uniques.len()]);
    assert!(
        counts.clone().zip([4, 5, 30, 10, 5, 40, 40, 15]).all(|(count, least)| count >= least),
        "{:?}",
        Vec::from_iter(counts)
    );
    for id in content.enemies.keys() {
        let has_a_home = |(biome, _): &(crate::content::Biome, _)| {
            biome.enemies.contains_key(id) || biome.mimic.as_ref() == Some(id)
        };
        assert!(content.biomes.values().any(has_a_home), "{id}");
    }
}

/// Tests each attack of each phase separately, by forcing the enemy to use it.
#[test]
fn every_attack_warns_for_400_ms_hurts_a_hero_who_stands_still_and_can_be_dodged() {
    let content = content();
    for species in content.enemies.values().chain(content.bosses.values()) {
        let phases = [&species.attacks].into_iter().chain(species.phases.iter().map(|phase| &phase.attacks));
        for (phase, attacks) in phases.enumerate() {
            let is_harmful = |(_, attack): &(usize, &crate::content::Attack)| {
                !matches!(attack.deed, Deed::Summon { .. } | Deed::Mend { .. })
            };
            for ((turn, attack), dodges) in
                attacks.iter().enumerate().filter(is_harmful).flat_map(|it| [(it, false), (it, true)])
            {
                let (mut table, what) =
                    (table_with(&species.id), format!("{}, phase {phase}, attack {turn}", species.id));
                (table.enemy().phase, table.enemy().turn) = (phase as u8, (turn as u8).wrapping_sub(1));
                table.until_warned();
                assert_eq!(usize::from(table.enemy().turn), turn, "{what}");
                let lands = attack.windup.0 + if matches!(attack.deed, Deed::Leap) { LEAP_TICKS } else { 0 };
                table.hold(Controls::NONE, lands - 2);
                assert!(lands >= 12 && !table.is_hurt(), "{what}");
                table.hold(if dodges { Controls::DODGE | Controls::EAST } else { Controls::NONE }, 8);
                assert_eq!(table.is_hurt(), !dodges, "{what}");
            }
        }
    }
}

/// Volleys that fly in all directions are exempt: they are slow, and their telegraph is only a circle.
#[test]
fn no_attack_hurts_a_hero_who_stands_off_its_marks() {
    let content = content();
    for species in content.enemies.values().chain(content.bosses.values()) {
        let phases = [&species.attacks].into_iter().chain(species.phases.iter().map(|phase| &phase.attacks));
        for (phase, (turn, attack)) in
            phases.enumerate().flat_map(|(phase, it)| it.iter().enumerate().map(move |it| (phase, it)))
        {
            match attack.deed {
                Deed::Shoot { count, degrees, .. } if u32::from(count) * u32::from(degrees) >= 180 => continue,
                Deed::Summon { .. } | Deed::Mend { .. } => continue,
                _ => {}
            }
            let mut table = table_with(&species.id);
            (table.enemy().phase, table.enemy().turn) = (phase as u8, (turn as u8).wrapping_sub(1));
            table.until_warned();
            let view = table.dungeon.view(Seat(0)).unwrap();
            let is_marked = |spot| {
                view.things.iter().any(|thing| match view.figures[usize::from(thing.figure.0)].role {
                    Role::Warning { shape, .. } => shape.touches(thing.position, thing.angle, spot, 2 * PIXEL),
                    _ => false,
                })
            };
            while table.dungeon.levels[0].dangers.hazards.is_empty() {
                table.hold(Controls::NONE, 1);
            }
            for hazard in &table.dungeon.levels[0].dangers.hazards {
                let rim = |at: Point| {
                    (0..16)
                        .map(move |way| Angle(way * 16))
                        .flat_map(move |way| (1..60).map(move |far| at + way.times(far * PIXEL)))
                };
                for at in (hazard.ticks.0 + u32::from(hazard.missile.is_some()) * 3..=hazard.ticks.1)
                    .map(|tick| hazard.position(tick))
                {
                    let mut hurt = rim(at).filter(|&spot| hazard.shape.touches(at, hazard.angle, spot, -2 * PIXEL));
                    assert!(hurt.all(is_marked), "{}, phase {phase}, attack {turn}", species.id);
                }
            }
        }
    }
}

#[test]
fn a_boss_that_can_see_nobody_heals() {
    let mut table = table_with("boneking");
    table.enemy().health /= 2;
    let wounded = table.enemy().health;
    table.hold(Controls::NONE, 10);
    assert_eq!(table.enemy().health, wounded);
    table.teleport(table.dungeon.levels[0].spawns[0]);
    table.hold(Controls::NONE, 25 * TICK_RATE);
    assert_eq!(table.enemy().thing.wounds, 0);
}

#[test]
fn a_shield_stops_attacks_from_the_front_but_not_abilities_or_blows_while_it_strikes() {
    let mut table = table_with("huscarl");
    table.enemy().ready = u32::MAX;
    table.enemy().doing = Doing::Hunting { lost: 0 };
    table.hold(Controls::NONE, 2);
    let guarded = damage_of(&mut table, Controls::ATTACK);
    table.hold(Controls::NONE, 15);
    table.enemy().ready = 0;
    table.until_warned();
    assert!(guarded > 0 && damage_of(&mut table, Controls::ATTACK) > 3 * guarded);

    let mut table = table_with("huscarl");
    table.hold(Controls::NONE, 1);
    assert!(damage_of(&mut table, Controls::ABILITY) > 3 * guarded);
}

#[test]
fn an_ambusher_is_no_foe_to_a_client_until_a_hero_comes_near() {
    let mut table = table_with("mimic");
    table.enemy().thing.position = table.lair + Point::new(3 * TILE, 0);
    let foes = |table: &Table| table.things(|role| matches!(role, Role::Foe { .. })).len();
    table.hold(Controls::NONE, 100);
    assert_eq!((foes(&table), table.hero().met.len()), (0, 1));
    table.hold(Controls::EAST, 15);
    assert_eq!((foes(&table), table.hero().met.len()), (1, 2));
}

#[test]
fn a_healer_mends_its_kin() {
    let mut table = table_with("mossmonk");
    table.summon("spitvalve");
    let patient = &mut table.dungeon.levels[0].enemies[1];
    (patient.health, patient.ready, patient.doing) = (1, u32::MAX, Doing::Hunting { lost: 0 });
    table.hold(Controls::NONE, 60);
    assert!(table.dungeon.levels[0].enemies[1].health > 10);
}

#[test]
fn the_summoned_are_few_are_worth_nothing_and_fall_with_their_master() {
    let mut table = table_with("gravecaller");
    for _ in 0..600 {
        table.hero().health = 100;
        table.hold(Controls::NONE, 1);
    }
    assert_eq!(living(&table), 3);
    table.slay(1);
    assert_eq!((living(&table), table.hero().kills, table.hero().experience.1), (2, 0, 0));
    table.slay(0);
    assert_eq!((living(&table), table.hero().kills), (0, 1));
}

#[test]
fn ailments_show_on_a_hero_and_each_has_its_cure() {
    let ail = |ailment, controls| {
        let mut table = Table::new();
        table.go_to_the_lair();
        table.hero().health -= 1;
        table.hero().afflict(ailment, 40, ("Slagmaw", None));
        table.hold(Controls::NONE, 1);
        let (marks, health) = (table.things(|role| *role == Role::Hero)[0].marks, table.hero().health);
        table.hold(controls, 15);
        let walked = table.hero().body.position.x - table.lair.x;
        table.hold(Controls::NONE, 90);
        (marks, table.hero().health < health, walked)
    };
    assert_eq!(ail(Ailment::Burn, Controls::NONE), (Marks::BURNING, true, 0));
    assert_eq!(ail(Ailment::Poison, Controls::NONE), (Marks::POISONED, true, 0));
    assert!(!ail(Ailment::Burn, Controls::DODGE).1 && !ail(Ailment::Poison, Controls::POTION).1);
    let [free, slowed, stunned] = [Ailment::Poison, Ailment::Slow, Ailment::Stun].map(|it| ail(it, Controls::EAST));
    assert_eq!((slowed.0, stunned), (Marks::SLOWED, (Marks::STUNNED, false, 0)));
    assert!((1..free.2 * 2 / 3).contains(&slowed.2));
}

#[test]
fn every_elite_shows_and_fights_differently_from_the_others() {
    let (content, mut traces) = (content(), BTreeSet::new());
    for elite in content.elites.values() {
        let mut table = Table::new();
        table.go_to_the_lair();
        let enemy = Enemy::new(
            &content.enemies["rattler"],
            Some(elite),
            PLAIN,
            table.lair + Point::new(0, TILE),
            &mut table.dungeon.stage,
        );
        assert!(enemy.most_health > content.enemies["rattler"].stats.hp.into());
        table.dungeon.levels[0].enemies.push(enemy);
        assert_eq!(
            table.things(|role| matches!(role, Role::Foe { rank: Rank::Elite(art), .. } if *art == elite.art)).len(),
            1
        );
        let (is_armoured, wounded) = (damage_of(&mut table, Controls::ATTACK) < 9, table.enemy().health);
        let (mut marks, mut blows) = (0, 0);
        for _ in 0..10 * TICK_RATE {
            table.hero().health = 100;
            table.hold(Controls::NONE, 1);
            marks |= table.hero().thing.marks.0;
            let Thing { pose, since, .. } = table.enemy().thing;
            blows += usize::from(pose == Pose::Attack && since == table.dungeon.tick());
        }
        let facts = (marks, table.enemy().health > wounded, is_armoured, blows > 9);
        table.hero().health = 100;
        table.hero().ailments = Default::default();
        table.slay(0);
        table.hold(Controls::NONE, 30);
        let trace = (facts, table.hero().health < 100);
        assert!(trace != Default::default() && traces.insert(trace), "{}", elite.name);
    }
}

#[test]
fn a_boss_goes_through_its_phases_and_its_death_gives_a_core_and_unseals_its_chest() {
    for (id, boss) in &content().bosses {
        let mut table = Table::at(content(), |setup, _| setup.portal = "stable".into());
        table.go_to_the_lair();
        table.summon(id);
        for phase in &boss.phases {
            assert!(!table.was_told(&phase.cry));
            table.enemy().health = table.enemy().most_health * i32::from(phase.below) / 100;
            for _ in 0..120 {
                table.hero().health = 100;
                table.hold(Controls::NONE, 1);
            }
            assert!(table.was_told(&phase.cry), "{id}");
        }
        let chest = table.dungeon.levels[0].treasure.chests.iter().position(|chest| chest.seal.is_some()).unwrap();
        let open = |table: &mut Table| {
            (table.hero().health, table.hero().body.stunned) = (100, 0);
            table.stand_beside(table.dungeon.levels[0].treasure.chests[chest].thing.position);
            table.hold(Controls::USE, 1);
            table.dungeon.levels[0].treasure.chests[chest].thing.pose == Pose::Open
        };
        assert!(!open(&mut table) && table.was_told("sealed"));
        table.teleport(table.lair + Point::new(0, 3 * TILE));
        table.slay(0);
        table.dungeon.levels[0].treasure.items.clear();
        assert!(open(&mut table) && table.hero().gear.cores == 1, "{id}");
        table.send(Input::GiveUp);
        assert_eq!(table.settlement().unwrap().met[&(Subject::Foe, id.clone())], 1);
    }
}
