//! Tests of the animals' moves.

use std::collections::HashSet;

use protocol::{EnemyStatus, TeamStatus};

use super::*;

/// Starts a battle against two tough enemies with no trait.
fn against_rats(squad: Vec<PlayerSetup>) -> TestBattle {
    static RATS: LazyLock<Arc<Content>> = LazyLock::new(|| content_with(&["ratguard", "ratguard"], 14));
    TestBattle::start_with(RATS.clone(), 2, squad)
}

fn is_move(event: &BattleEvent) -> bool {
    matches!(event, BattleEvent::MoveUsed { .. })
}

impl TestBattle {
    /// Attacks the first enemy until the lead uses its move, and returns the events from the move to the tick's end.
    fn use_move(&mut self) -> Vec<BattleEvent> {
        let events = (0..8).map(|_| self.attack(0)).find(|events| events.iter().any(is_move));
        events.unwrap().into_iter().skip_while(|event| !is_move(event)).collect()
    }
}

/// Returns a battle in which a team of this species has just used its move, and the move's events.
fn after_move(species: &str) -> (TestBattle, Vec<BattleEvent>) {
    let mut fight = against_rats(vec![team_of(species)]);
    let events = fight.use_move();
    (fight, events)
}

/// Returns a hit's damage as a percentage of the ATK of three of this species, without any critical bonus.
fn power(species: &str, (_, damage, kind): (u8, u32, HitKind)) -> u32 {
    let attack = 3 * content().animals[species].stats[crate::content::Stat::Atk].cast_unsigned();
    damage * if kind == HitKind::Critical { 50 } else { 100 } / attack
}

#[test]
fn every_species_has_a_move_of_a_different_kind() {
    let content = content();
    let kinds = content.animals.values().map(|def| std::mem::discriminant(&def.lead_move.as_ref().unwrap().effect));
    assert_eq!(kinds.collect::<HashSet<_>>().len(), 20);
}

#[test]
fn the_charge_is_kept_when_the_lead_changes_and_the_new_lead_spends_it() {
    let mut fight = against_rats(vec![with_supplies(TeamPreset::Starter)]);
    assert!((0..2).all(|_| !fight.attack(0).iter().any(is_move)));
    fight.act(0, BattleAction::Lead(1));
    assert!(fight.attack(1).contains(&BattleEvent::MoveUsed { player: 0, animal: 1, enemy: 1 }));
    assert_eq!(fight.state().players[0].charge, 0);
}

#[test]
fn damaging_moves_hit_as_their_cards_say() {
    let targets = |species| hits(&after_move(species).1).iter().map(|hit| hit.0).collect::<Vec<_>>();
    assert_eq!((targets("hare"), targets("stag")), (vec![0, 0, 0], vec![0, 1]));

    let (_, events) = after_move("boar");
    assert!(power("boar", hits(&events)[0]) > 165 && damage_taken(&events) >= 18, "{events:?}");

    let mut badgers = team_of("badger");
    for (_, wounds) in &mut badgers.animals {
        *wounds = 230;
    }
    assert!(power("badger", hits(&against_rats(vec![badgers]).use_move())[0]) > 180);

    let (mut fight, events) = after_move("stoat");
    assert!(power("stoat", hits(&events)[0]) < 110);
    let strongest = std::iter::from_fn(|| {
        (fight.state().enemies[0].health > Some(0)).then(|| power("stoat", hits(&fight.attack(0))[0]))
    });
    assert!(strongest.max() > Some(160));

    let mut fight = against_rats(vec![team_of("lynx")]);
    for _ in 0..3 {
        fight.attack(1);
    }
    fight.advance(15);
    fight.meet_blow(0, |_| ());
    assert_eq!(hits(&fight.attack(0))[0].2, HitKind::Critical);
}

#[test]
fn poison_and_fire_deal_their_damage_once_per_second() {
    for (species, ticks_per_enemy) in [("adder", [5, 0]), ("drake", [4, 4])] {
        let (mut fight, _) = after_move(species);
        fight.advance(80);
        let count =
            |enemy| hits(&fight.events).iter().filter(|hit| (hit.0, hit.2) == (enemy, HitKind::Indirect)).count();
        assert_eq!([0, 1].map(count), ticks_per_enemy, "{species}");
    }
}

#[test]
fn an_exposed_enemy_takes_more_and_a_rallied_squad_deals_more() {
    for species in ["owl", "wolf"] {
        let (mut fight, _) = after_move(species);
        assert!(power(species, hits(&fight.attack(0))[0]) > 110, "{species}");
    }
    let mut fight = against_rats(vec![team_of("wolf"), team_of("fox")]);
    fight.use_move();
    assert_eq!(fight.state().players[1].status, TeamStatus::RALLIED);
}

#[test]
fn defensive_moves_change_the_next_blow() {
    static LONE_RAT: LazyLock<Arc<Content>> = LazyLock::new(|| content_with(&["ratguard"], 14));
    let blows = |species| {
        let mut fight = TestBattle::start_with(LONE_RAT.clone(), 2, vec![team_of(species)]);
        let plain = damage_taken(&fight.meet_blow(0, |_| ()));
        // The move is held back until a windup starts, so that its effect outlasts the blow.
        for _ in 1..content().animals[species].lead_move.as_ref().unwrap().every {
            fight.attack(0);
        }
        fight.advance(15);
        fight.advance_until(|state| state.enemies[0].attack.is_some_and(|blow| blow.windup.start == state.tick));
        fight.use_move();
        let status = fight.state().enemies[0];
        let events = fight.meet_blow(0, |_| ());
        (damage_taken(&events) * 100 / plain, events, status)
    };
    assert!(matches!(blows("fox").1[..], [BattleEvent::Missed(_)]));
    assert!([blows("raven").0, blows("tortoise").0].iter().all(|percent| (45..=52).contains(percent)));
    let (percent, events, _) = blows("bear");
    assert!(
        (60..=68).contains(&percent) && matches!(events[..], [BattleEvent::Hurt(Target::Animal { animal: 0, .. }, ..)])
    );
    assert!(matches!(hits(&blows("hedgehog").1)[..], [(0, 36, HitKind::Indirect)]));
    let (.., stunned) = blows("ram");
    assert_eq!((stunned.attack, stunned.status), (None, EnemyStatus::STUNNED));
}

#[test]
fn healing_moves_reach_the_hurt_and_a_move_revives_once() {
    let hurt = |species, wounds: [u32; 3]| {
        let mut player = team_of(species);
        for (animal, wounds) in player.animals.iter_mut().zip(wounds) {
            animal.1 = wounds;
        }
        player
    };
    let heals = |events: &[BattleEvent], player, animal| {
        events
            .iter()
            .any(|event| matches!(*event, BattleEvent::Healed(it, _) if it == Target::Animal { player, animal }))
    };
    assert!(heals(&against_rats(vec![hurt("toad", [0, 0, 250])]).use_move(), 0, 2));
    let events = against_rats(vec![team_of("unicorn"), hurt("fox", [0, 100, 9999])]).use_move();
    assert!(heals(&events, 1, 1) && !heals(&events, 1, 2));

    let mut fight = against_rats(vec![hurt("firebird", [0, 9999, 9999])]);
    let revivals = [(); 2].map(|()| fight.use_move().iter().any(|event| matches!(event, BattleEvent::Revived(_))));
    assert_eq!(revivals, [true, false]);
}

#[test]
fn a_stoop_switches_off_a_trait_before_it_lands() {
    let mut fight = TestBattle::start_with(content_with(&["gargoyle"], 14), 2, vec![team_of("griffin")]);
    assert!(power("griffin", hits(&fight.use_move())[0]) > 130);
    assert_eq!(fight.state().enemies[0].status, EnemyStatus::SUPPRESSED);
}

#[test]
fn a_boss_cannot_be_stunned_twice_running() {
    let mut fight = TestBattle::start(30, vec![team_of("ram")]);
    fight.use_supply(0, "barrier_3", 0);
    let stuns = [(); 2].map(|()| {
        fight.use_move();
        fight.state().enemies[0].status.contains(EnemyStatus::STUNNED)
    });
    assert_eq!(stuns, [true, false]);
}
