//! Tests of the ordinary enemies' traits, and of the floors' formations.

use std::collections::{BTreeSet, HashSet};

use protocol::{EnemyStatus, IncomingAttackKind};

use super::*;

/// Starts a battle against these enemies, with a team whose move changes no damage dealt.
fn against(enemies: &[&str], health_scale: u32) -> TestBattle {
    TestBattle::start_with(content_with(enemies, health_scale), 2, vec![team_of("toad")])
}

fn guard(fight: &mut TestBattle) {
    fight.act(0, BattleAction::Defend);
}

#[test]
fn each_hall_introduces_one_new_trait_and_no_two_floors_are_alike() {
    let content = content();
    let mut kinds = HashSet::new();
    let mut formations = BTreeSet::new();
    let mut halls = Vec::new();
    for floor in Floor::all().filter(|floor| !floor.is_safe() && !floor.has_boss()) {
        let enemies = floor.pick_enemies(1, &content, &mut Rng::new(1.into(), RngStream::Combat));
        assert!(formations.insert(enemies.iter().map(|def| &def.name).collect::<Vec<_>>()), "{floor:?}");
        if let Some(def) = enemies.iter().find(|def| floor.introduces_trait(def, &content)) {
            assert!(kinds.insert(std::mem::discriminant(&def.enemy_trait.as_ref().unwrap().rule)));
            halls.push(floor.number() / 10);
        }
    }
    assert_eq!(halls, (0..10).collect::<Vec<_>>());
}

#[test]
fn without_formations_a_floor_takes_the_halls_enemies_in_turn() {
    let mut sources = Sources::embedded();
    let mut tower: toml::Table = sources.get("content/tower.toml").unwrap().parse().unwrap();
    tower["hall"][0].as_table_mut().unwrap().remove("formations");
    sources.set("content/tower.toml", &tower.to_string());
    let content = Content::load(&sources).unwrap();
    let enemies = floor(7).pick_enemies(1, &content, &mut Rng::new(1.into(), RngStream::Combat));
    assert!(enemies.len() == 3 && enemies[0].name != enemies[1].name && floor(7).preview(1, &content).is_empty());
}

#[test]
fn armour_opens_for_a_while_after_a_guarded_blow() {
    let mut fight = against(&["gargoyle"], 14);
    fight.meet_blow(0, |_| ());
    let armoured = hits(&fight.attack(0))[0];
    fight.meet_blow(0, guard);
    let open = hits(&fight.attack(0))[0];
    assert!(armoured.2 == HitKind::Guarded && open.1 > armoured.1 * 3 / 2, "{armoured:?} {open:?}");
    fight.advance(50);
    assert_eq!(fight.state().enemies[0].status, EnemyStatus::RESISTING);
}

#[test]
fn a_mender_heals_neither_menders_nor_the_poisoned() {
    let content = content_with(&["ratguard", "mycelid", "mycelid"], 14);
    let healed = |species, targets: &[u8]| {
        let mut fight = TestBattle::start_with(content.clone(), 2, vec![team_of(species)]);
        for &target in targets {
            fight.attack(target);
        }
        fight.events.clear();
        fight.advance(30);
        fight.events.iter().any(|event| matches!(event, BattleEvent::Healed(Target::Enemy(_), _)))
    };
    assert_eq!([healed("toad", &[1, 1, 0]), healed("toad", &[1]), healed("adder", &[1, 1, 0])], [true, false, false]);
}

#[test]
fn a_riposte_answers_only_an_attack_well_into_the_windup() {
    let mut fight = against(&["gaoler"], 14);
    let ripostes = [1, 8].map(|ticks| {
        fight
            .advance_until(|state| state.enemies[0].attack.is_some_and(|blow| blow.windup.start + ticks == state.tick));
        let is_hurt = damage_taken(&fight.attack(0)) > 0;
        fight.meet_blow(0, guard);
        is_hurt
    });
    assert_eq!((ripostes, damage_taken(&fight.attack(0))), ([false, true], 0));
}

#[test]
fn a_fuse_burns_down_and_then_hurts_every_animal() {
    let mut fight = against(&["candlewick"], 14);
    fight.advance_until(|state| state.enemies[0].trait_percent > Some(97));
    fight.events.clear();
    fight.advance(2);
    let blasted = fight.events.iter().filter(|event| matches!(event, BattleEvent::Hurt(_, _, HitKind::Penalty)));
    assert_eq!(blasted.count(), 3);
    assert!(fight.state().enemies[0].trait_percent < Some(5));
}

#[test]
fn momentum_builds_until_the_enemy_is_attacked() {
    let mut fight = against(&["cogling"], 14);
    fight.advance(80);
    let ignored = damage_taken(&fight.meet_blow(0, |_| ()));
    let tapped = damage_taken(&fight.meet_blow(0, |fight| _ = fight.attack(0)));
    assert!(ignored > 2 * tapped, "{ignored} {tapped}");
}

#[test]
fn a_brittle_enemy_bursts_unless_it_is_left_till_last() {
    let content = content_with(&["shardwing", "ratguard"], 1);
    let bursts = [[0, 1], [1, 0]].map(|order| {
        let mut fight = TestBattle::start_with(content.clone(), 2, vec![with_supplies(TeamPreset::Best)]);
        order.map(|enemy| fight.attack(enemy).contains(&BattleEvent::TraitTriggered(0)))
    });
    assert_eq!(bursts, [[true, false], [false, false]]);
}

#[test]
fn a_distant_enemy_resists_except_during_its_windup() {
    let mut fight = against(&["astrolabe"], 14);
    fight.advance_until(|state| state.enemies[0].attack.is_some());
    let near = hits(&fight.attack(0))[0];
    fight.meet_blow(0, |_| ());
    assert_eq!((near.2, hits(&fight.attack(0))[0].2), (HitKind::Normal, HitKind::Guarded));
}

#[test]
fn a_feint_does_nothing_and_the_real_blow_follows_at_once() {
    let mut fight = against(&["jackbox"], 14);
    assert_eq!(fight.meet_blow(0, |_| ()), [BattleEvent::TraitTriggered(0)]);
    fight.advance(1);
    assert_eq!(fight.state().enemies[0].attack.map(|blow| blow.kind), Some(IncomingAttackKind::Normal));
    assert!(damage_taken(&fight.meet_blow(0, |_| ())) > 0);
}

#[test]
fn a_stalker_misses_if_the_lead_changes() {
    let mut fight = against(&["topiary"], 14);
    let lead = Target::Animal { player: 0, animal: 0 };
    assert!(matches!(fight.meet_blow(0, |_| ())[..], [BattleEvent::Hurt(target, ..)] if target == lead));
    assert_eq!(fight.meet_blow(0, |fight| fight.act(0, BattleAction::Lead(2))), [BattleEvent::Missed(lead)]);
}

#[test]
fn a_guard_breaker_hurts_more_through_a_guard() {
    let mut fight = against(&["scarlet_knight"], 14);
    let open = damage_taken(&fight.meet_blow(0, |_| ()));
    assert!(damage_taken(&fight.meet_blow(0, guard)) > open * 3 / 2);
}
