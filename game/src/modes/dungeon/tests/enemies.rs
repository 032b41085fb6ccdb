//! Tests of enemies: attacks and telegraphs, behaviours, status effects, elites and bosses.

use std::collections::BTreeSet;

use protocol::{EnemyRank, MoveState, StatusFlags};

use super::*;
use crate::content::{AttackDef, AttackKind, EnemyDef};
use crate::core::rng::{Rng, RngStream};
use crate::modes::dungeon::enemy::AiState;
use crate::progression::codex::CodexSubject;

pub(super) fn run_with_enemy(id: &str) -> TestRun {
    let mut run = TestRun::new();
    run.go_to_boss_room();
    run.spawn_enemy(id);
    run
}

pub(super) fn living_count(run: &TestRun) -> usize {
    run.dungeon.world.levels[0].enemies.iter().filter(|enemy| enemy.is_alive()).count()
}

pub(super) fn damage_of(run: &mut TestRun, controls: Controls) -> i32 {
    let before = run.enemy().health;
    run.hold(controls, 1);
    before - run.enemy().health
}

#[test]
fn there_is_as_much_content_as_the_game_promises() {
    let content = content();
    let behaviours: BTreeSet<_> = content.enemies.values().map(|kind| kind.behaviour_name()).collect();
    let bases = content.item_bases.values().filter(|base| base.weight > 0).count();
    let counts =
        [content.classes.len(), content.biomes.len(), content.enemies.len(), behaviours.len(), content.bosses.len()];
    let counts = counts.into_iter().chain([bases, content.affixes.len(), content.uniques.len()]);
    assert!(
        counts.clone().zip([4, 5, 50, 19, 11, 40, 40, 15]).all(|(count, min_count)| count >= min_count),
        "{:?}",
        Vec::from_iter(counts)
    );
    for id in content.enemies.keys() {
        let has_a_home = |(biome, _): &(crate::content::Biome, _)| {
            biome.enemies.contains_key(id) || biome.mimic.as_ref() == Some(id)
        };
        let is_a_piece = content.enemies.values().any(|it| it.splits.as_ref().is_some_and(|split| split.enemy == *id));
        assert!(is_a_piece || content.biomes.values().any(has_a_home), "{id}");
    }
}

/// One attack of one enemy, by its place in the enemy's table.
struct AttackCase<'a> {
    kind: &'a EnemyDef,
    phase: usize,
    index: usize,
    attack: &'a AttackDef,
}

impl<'a> AttackCase<'a> {
    /// Returns every attack that deals damage, in every phase.
    fn all_harmful(content: &'a Content) -> impl Iterator<Item = Self> {
        let kinds = content.enemies.values().chain(content.bosses.values()).chain(content.hunters.values());
        let cases = kinds.flat_map(|kind| {
            let phases = [&kind.attacks].into_iter().chain(kind.phases.iter().map(|phase| &phase.attacks));
            phases.enumerate().flat_map(move |(phase, attacks)| {
                attacks.iter().enumerate().map(move |(index, attack)| Self { kind, phase, index, attack })
            })
        });
        cases.filter(|case| {
            !matches!(case.attack.kind, AttackKind::Summon { .. } | AttackKind::Heal { .. } | AttackKind::Ward { .. })
        })
    }

    /// Empties the boss's room, forces the enemy to use the attack there, and plays until its telegraph appears.
    fn begin(&self, run: &mut TestRun) {
        let level = &mut run.dungeon.world.levels[0];
        level.enemies.clear();
        level.hazards = Default::default();
        run.hero().body = MoveState::at(run.boss_room);
        run.hero().vitals = Default::default();
        run.hero().vitals.health = run.hero().stats[Stat::Hp];
        // Every case starts from the same tick and random state, so that a second try repeats the first.
        run.dungeon.world.sim.now = 20;
        run.hero().client_tick = 20;
        run.dungeon.world.sim.ai_rng = Rng::new(1.into(), RngStream::Ai);
        let enemy = run.spawn_enemy(&self.kind.id);
        enemy.phase = self.phase as u8;
        enemy.attack_index = (self.index as u8).wrapping_sub(1);
        if matches!(self.attack.kind, AttackKind::Hook { .. }) {
            enemy.thing.position.y += 2 * TILE;
        }
        enemy.reveal();
        enemy.alert();
        run.wait_for_telegraph();
        assert_eq!(usize::from(run.enemy().attack_index), self.index, "{}", self.name());
    }

    fn name(&self) -> String {
        format!("{}, phase {}, attack {}", self.kind.id, self.phase, self.index)
    }
}

#[test]
fn every_attack_is_telegraphed_for_400_ms_hurts_a_hero_who_stands_still_and_can_be_dodged() {
    let content = content();
    let mut run = TestRun::new();
    for case in AttackCase::all_harmful(&content) {
        case.begin(&mut run);
        let mut lands = 0;
        while !run.is_hurt() && lands < 3 * TICK_RATE {
            run.hold(Controls::NONE, 1);
            lands += 1;
        }
        assert!(lands >= case.attack.windup.0.max(12) && run.is_hurt(), "{}", case.name());

        // A beam comes from either side, and must be rolled through.
        let mut directions = [Controls::EAST, Controls::WEST].into_iter();
        let is_dodged = directions.any(|direction| {
            case.begin(&mut run);
            run.hold(Controls::NONE, lands - 2);
            run.hold(Controls::DODGE | direction, 8);
            !run.is_hurt()
        });
        assert!(is_dodged, "{}", case.name());
    }
}

/// Volleys that fly in all directions are exempt: they are slow, and their telegraph is only a circle.
#[test]
fn no_attack_hurts_a_hero_outside_its_telegraphs() {
    let content = content();
    let mut run = TestRun::new();
    for case in AttackCase::all_harmful(&content) {
        if let AttackKind::Shoot { count, degrees, .. } = case.attack.kind
            && u32::from(count) * u32::from(degrees) >= 180
        {
            continue;
        }
        case.begin(&mut run);
        let view = run.dungeon.view(Seat(0)).unwrap();
        let telegraph = |thing: &Thing| match view.archetypes[usize::from(thing.archetype.0)].role {
            Role::Telegraph { shape, .. } => Some((shape, *thing)),
            _ => None,
        };
        let telegraphs: Vec<_> = view.things.iter().filter_map(telegraph).collect();
        let is_telegraphed =
            |spot| telegraphs.iter().any(|(shape, thing)| shape.touches(thing.position, thing.angle, spot, 2 * PIXEL));
        while run.dungeon.world.levels[0].hazards.all.is_empty() {
            run.hold(Controls::NONE, 1);
        }
        for hazard in &run.dungeon.world.levels[0].hazards.all {
            let nearby_points = |at: Point| {
                (0..16)
                    .map(move |way| Angle(way * 16))
                    .flat_map(move |way| (1..60).map(move |far| at + way.vector(far * PIXEL)))
            };
            let first_tick = hazard.first_tick + u32::from(hazard.projectile.is_some()) * 3;
            let last_tick = if hazard.is_pool() { first_tick } else { hazard.last_tick };
            for tick in first_tick..=last_tick {
                let mut hurt =
                    nearby_points(hazard.position(tick)).filter(|&spot| hazard.touches(tick, spot, -2 * PIXEL));
                assert!(hurt.all(is_telegraphed), "{}", case.name());
            }
        }
    }
}

#[test]
fn a_boss_that_can_see_nobody_heals() {
    let mut run = run_with_enemy("boneking");
    run.enemy().health /= 2;
    let wounded = run.enemy().health;
    run.hold(Controls::NONE, 10);
    assert_eq!(run.enemy().health, wounded);
    run.teleport(run.dungeon.world.levels[0].spawns[0]);
    run.hold(Controls::NONE, 25 * TICK_RATE);
    assert_eq!(run.enemy().thing.health_lost, 0);
}

#[test]
fn a_shield_blocks_frontal_attacks_but_not_abilities_or_hits_during_its_wind_up() {
    let mut run = run_with_enemy("huscarl");
    run.enemy().attack_ready_at = u32::MAX;
    run.enemy().state = AiState::Chasing { unseen_ticks: 0 };
    run.hold(Controls::NONE, 2);
    let shielded = damage_of(&mut run, Controls::ATTACK);
    run.hold(Controls::NONE, 15);
    run.enemy().attack_ready_at = 0;
    run.wait_for_telegraph();
    assert!(shielded > 0 && damage_of(&mut run, Controls::ATTACK) > 3 * shielded);

    let mut run = run_with_enemy("huscarl");
    run.hold(Controls::NONE, 1);
    assert!(damage_of(&mut run, Controls::ABILITY) > 3 * shielded);
}

#[test]
fn an_ambusher_is_not_sent_as_an_enemy_until_a_hero_comes_near() {
    let mut run = run_with_enemy("mimic");
    run.enemy().thing.position = run.boss_room + Point::new(3 * TILE, 0);
    let visible_enemies = |run: &TestRun| run.things(|role| matches!(role, Role::Enemy { .. })).len();
    run.hold(Controls::NONE, 100);
    assert_eq!((visible_enemies(&run), run.hero().record.encounters.len()), (0, 1));
    run.hold(Controls::EAST, 15);
    assert_eq!((visible_enemies(&run), run.hero().record.encounters.len()), (1, 2));
}

#[test]
fn a_healer_heals_its_allies() {
    let mut run = run_with_enemy("mossmonk");
    run.spawn_enemy("spitvalve");
    let ally = &mut run.dungeon.world.levels[0].enemies[1];
    ally.health = 1;
    ally.attack_ready_at = u32::MAX;
    ally.state = AiState::Chasing { unseen_ticks: 0 };
    run.hold(Controls::NONE, 60);
    assert!(run.dungeon.world.levels[0].enemies[1].health > 10);
}

#[test]
fn minions_are_capped_give_no_reward_and_die_with_their_summoner() {
    let mut run = run_with_enemy("gravecaller");
    for _ in 0..600 {
        run.hero().vitals.health = 100;
        run.hold(Controls::NONE, 1);
    }
    assert_eq!(living_count(&run), 3);
    run.kill_enemy(1);
    assert_eq!((living_count(&run), run.hero().record.kills, run.hero().record.experience), (2, 0, 0));
    run.kill_enemy(0);
    assert_eq!((living_count(&run), run.hero().record.kills), (0, 1));
}

#[test]
fn status_effects_show_on_a_hero_and_each_has_its_cure() {
    let apply_status = |status, controls| {
        let mut run = TestRun::new();
        run.go_to_boss_room();
        run.hero().vitals.health -= 1;
        run.hero().apply_status(status, 40, "Slagmaw", None);
        run.hold(Controls::NONE, 1);
        let marks = run.things(|role| *role == Role::Hero)[0].flags;
        let health = run.hero().vitals.health;
        run.hold(controls, 15);
        let walked = run.hero().body.position.x - run.boss_room.x;
        run.hold(Controls::NONE, 90);
        (marks, run.hero().vitals.health < health, walked)
    };
    assert_eq!(apply_status(StatusKind::Burn, Controls::NONE), (StatusFlags::BURNING, true, 0));
    assert_eq!(apply_status(StatusKind::Poison, Controls::NONE), (StatusFlags::POISONED, true, 0));
    assert!(
        !apply_status(StatusKind::Burn, Controls::DODGE).1 && !apply_status(StatusKind::Poison, Controls::POTION).1
    );
    let [free, slowed, stunned] =
        [StatusKind::Poison, StatusKind::Slow, StatusKind::Stun].map(|it| apply_status(it, Controls::EAST));
    assert_eq!((slowed.0, stunned), (StatusFlags::SLOWED, (StatusFlags::STUNNED, false, 0)));
    assert!((1..free.2 * 2 / 3).contains(&slowed.2));
}

#[test]
fn every_elite_shows_and_fights_differently_from_the_others() {
    let content = content();
    let mut traces = BTreeSet::new();
    for elite in content.elites.values() {
        let mut run = TestRun::new();
        run.go_to_boss_room();
        let enemy = Enemy::new(
            &content.enemies["rattler"],
            Some(elite),
            BASE_STRENGTH,
            run.boss_room + Point::new(0, TILE),
            &mut run.dungeon.world.sim,
        );
        assert!(enemy.max_health > content.enemies["rattler"].stats.hp.into());
        run.dungeon.world.levels[0].enemies.push(enemy);
        assert_eq!(
            run.things(|role| matches!(role, Role::Enemy { rank: EnemyRank::Elite(art), .. } if *art == elite.art))
                .len(),
            1
        );
        let is_armoured = damage_of(&mut run, Controls::ATTACK) < 9;
        let wounded = run.enemy().health;
        let mut marks = 0;
        let mut attack_count = 0;
        for _ in 0..10 * TICK_RATE {
            run.hero().vitals.health = 100;
            run.hold(Controls::NONE, 1);
            marks |= run.hero().thing.flags.0;
            let Thing { pose, pose_tick, .. } = run.enemy().thing;
            attack_count += usize::from(pose == Pose::Attack && pose_tick == run.dungeon.tick());
        }
        let facts = (marks, run.enemy().health > wounded, is_armoured, attack_count > 9);
        run.hero().vitals.health = 100;
        run.hero().vitals.statuses = Default::default();
        run.kill_enemy(0);
        run.hold(Controls::NONE, 30);
        let trace = (facts, run.hero().vitals.health < 100);
        assert!(trace != Default::default() && traces.insert(trace), "{}", elite.name);
    }
}

#[test]
fn a_boss_goes_through_its_phases_and_its_death_gives_a_core_and_unseals_its_chest() {
    for (id, boss) in &content().bosses {
        let mut run = TestRun::with_content(content(), |setup, _| setup.portal = "stable".into());
        run.go_to_boss_room();
        run.spawn_enemy(id);
        for phase in &boss.phases {
            assert!(!run.was_notified(&phase.announcement));
            run.enemy().health = run.enemy().max_health * i32::from(phase.health_percent) / 100;
            for _ in 0..120 {
                run.hero().vitals.health = 100;
                run.hold(Controls::NONE, 1);
            }
            assert!(run.was_notified(&phase.announcement), "{id}");
        }
        let chest = run.dungeon.world.levels[0]
            .loot
            .chests
            .iter()
            .position(|chest| chest.seal.as_ref().is_some_and(|seal| seal.kind == level::loot::Seal::Boss))
            .unwrap();
        let open = |run: &mut TestRun| {
            run.hero().vitals.health = 100;
            run.hero().body.stun_ticks = 0;
            run.stand_beside(run.dungeon.world.levels[0].loot.chests[chest].thing.position);
            run.hold(Controls::USE, 1);
            run.dungeon.world.levels[0].loot.chests[chest].thing.pose == Pose::Open
        };
        assert!(!open(&mut run) && run.was_notified("sealed"));
        run.teleport(run.boss_room + Point::new(0, 3 * TILE));
        run.kill_enemy(0);
        run.dungeon.world.levels[0].loot.items.clear();
        assert!(open(&mut run) && run.hero().inventory.cores == 1, "{id}");
        run.send(Input::Command(Command::GiveUp));
        assert_eq!(run.first_result().unwrap().encounters[&(CodexSubject::Enemy, id.clone())], 1);
    }
}
