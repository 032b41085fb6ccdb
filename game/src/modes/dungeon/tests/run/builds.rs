//! Plays one scripted fight with each weapon family, ability, boon and consumable in the content, and without it.

use std::collections::BTreeSet;

use super::*;
use crate::content::{Stance, TICK_RATE};
use crate::progression::character::{CharacterSetup, LevelProgress};
use crate::progression::pouch;

/// The hero stands still for this long, and then the enemies come.
const QUIET_TICKS: u32 = 7 * TICK_RATE;
const FIGHT_TICKS: u32 = 40 * TICK_RATE;
const CROWD_SIZE: usize = 4;

/// What a player would notice of a fight.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Outcome {
    damage_dealt: i32,
    damage_taken: i32,
    /// The sum over all ticks of the hero's health.
    health_over_time: i32,
    has_left: bool,
}

/// Returns the buttons for one tick: mostly attacks, with every other move in turn.
fn script(tick: u32, is_attack_due: bool) -> Controls {
    match tick {
        _ if tick % 300 == 250 => Controls::POTION,
        _ if tick % 200 == 100 => Controls::SKILL | if tick % 400 == 100 { Controls::EAST } else { Controls::WEST },
        _ if is_attack_due && tick % 200 > 110 => {
            Controls::DODGE | if tick.is_multiple_of(2) { Controls::NORTH } else { Controls::SOUTH }
        }
        _ if tick.is_multiple_of(15) => Controls::ABILITY,
        _ => Controls::ATTACK,
    }
}

/// Fights a crowd that is kept up to strength, beside an ambusher. A consumable is used before the fight, and in it.
fn fight(content: &Arc<Content>, change: impl Fn(&mut CharacterSetup)) -> Outcome {
    let mut run = TestRun::with_content(content.clone(), |setup, _| {
        setup.roster[0].experience = LevelProgress::experience_at(5);
        setup.roster[0].potions = 3;
        change(&mut setup.roster[0]);
    });
    run.dungeon.world.sim.now = run.dungeon.world.rules.ruleset.exits_open.0;
    run.go_to_boss_room();
    let ambusher = content.enemies.values().find(|kind| kind.stance == Stance::Ambush).unwrap();
    spawn(&mut run, &ambusher.id, Point::new(0, -3 * TILE));

    let mut outcome = Outcome::default();
    for tick in 0..QUIET_TICKS + FIGHT_TICKS {
        let living = run.level().enemies.iter().filter(|enemy| enemy.is_alive()).count();
        if tick >= QUIET_TICKS && living <= CROWD_SIZE && tick % 10 == 0 {
            spawn(&mut run, "rattler", Angle((tick * 7) as u8).vector(TILE * 3 / 2));
        }
        if let Some(card) = run.hero().build_card.pouch.first().filter(|_| tick % (2 * QUIET_TICKS) == 0) {
            let command = Command::Consume(card.number);
            run.send(Input::Command(command));
        }
        let view = run.dungeon.view(Seat(0)).unwrap();
        let is_attack_due =
            view.things.iter().any(|thing| match view.archetypes[usize::from(thing.archetype.0)].role {
                Role::Telegraph { ticks, .. } => thing.pose_tick + u32::from(ticks) == view.tick + 2,
                _ => false,
            });
        run.hold(tick.checked_sub(QUIET_TICKS).map_or(Controls::NONE, |tick| script(tick, is_attack_due)), 1);
        let me = run.hero().thing.id;
        for (_, effect) in run.effects.drain(..) {
            if let Effect::Event(GameEvent::Hit { target, amount, .. }) = effect {
                *if target == me { &mut outcome.damage_taken } else { &mut outcome.damage_dealt } += i32::from(amount);
            }
        }
        let hero = run.hero();
        if !hero.is_playing() {
            outcome.has_left = true;
            break;
        }
        outcome.health_over_time += hero.vitals.health;
        if hero.vitals.health < hero.stats[Stat::Hp] / 2 {
            hero.vitals.health = hero.stats[Stat::Hp] * 3 / 4;
        }
    }
    outcome
}

fn spawn(run: &mut TestRun, id: &str, offset: Point) {
    let World { rules, sim, levels, heroes, .. } = &mut run.dungeon.world;
    let at = protocol::move_and_slide(&levels[0].terrain, heroes[0].body.position, offset);
    let strength = EnemyScaling { health: 400, attack: 60 };
    levels[0].enemies.push(Enemy::new(&rules.content.enemies[id], None, strength, at, sim));
}

#[test]
fn each_weapon_family_fights_differently() {
    let content = content();
    let mut outcomes = BTreeSet::new();
    for (id, family) in &content.weapons.families {
        // Each weapon is given the first one's stats, so that only its family differs.
        let mut sources = Sources::embedded();
        let items =
            sources.get("content/items.toml").unwrap().replace("family = \"sword\"", &format!("family = \"{id}\""));
        sources.set("content/items.toml", &items);
        let outcome = fight(&Arc::new(Content::load(&sources).unwrap()), |_| {});
        assert!(outcome.damage_dealt > 0 && outcomes.insert(outcome), "{}", family.name);
    }
    assert!(outcomes.len() >= 8);
}

#[test]
fn each_ability_of_a_class_fights_differently() {
    let content = content();
    for (id, class) in &content.classes {
        let with = |ability: &str| {
            fight(&content, |hero| {
                hero.class = id.clone();
                hero.ability = ability.into();
            })
        };
        let outcomes: BTreeSet<Outcome> = class.all_abilities().into_iter().map(|(ability, _)| with(ability)).collect();
        assert_eq!(outcomes.len(), 3, "{id}: {outcomes:?}");
    }
}

#[test]
fn each_boon_changes_a_fight_and_one_that_only_makes_a_noise_does_not() {
    let mut sources = Sources::embedded();
    let noise = "[boon.noise]\nname = 'N'\nicon = 'i'\ntext = 'T.'\nfamily = 'ember'\non = 'hit'\nspell.sound = 'hit'";
    sources.set("content/boons.toml", &format!("{}\n{noise}", sources.get("content/boons.toml").unwrap()));
    let content = Arc::new(Content::load(&sources).unwrap());
    let plain = fight(&content, |_| {});
    let is_idle = |id: &&String| fight(&content, |hero| hero.boons = vec![id.to_string()]) == plain;
    assert_eq!(Vec::from_iter(content.boons.boons.keys().filter(is_idle)), ["noise"]);
    assert!(content.boons.boons.len() > 60);
}

#[test]
fn each_consumable_changes_a_fight() {
    let content = content();
    let plain = fight(&content, |_| {});
    for (_, id, _) in pouch::kinds(&content) {
        let outcome = fight(&content, |hero| hero.pouch = [(id.to_owned(), 2)].into_iter().collect());
        assert_ne!(outcome, plain, "{id}");
    }
    assert!(pouch::kinds(&content).count() >= 8);
}

#[test]
fn the_weapon_decides_the_attack_whatever_the_class() {
    let shots = |base: &'static str| {
        let mut run = TestRun::with_content(content(), |setup, content| {
            setup.roster[0].class = "ranger".into();
            setup.roster[0].worn = vec![Item::plain(ItemId(1), base, content)];
        });
        run.go_to_boss_room();
        run.hold(Controls::ATTACK, 4);
        run.things(|role| *role == Role::Projectile).len()
    };
    assert_eq!([shots("bent_bow"), shots("hatchet")], [1, 0]);
}

#[test]
fn a_boon_is_chosen_once_and_only_from_the_offer() {
    let mut run = TestRun::new();
    run.hero().build.boons.choices_waiting = 1;
    run.hold(Controls::NONE, 2);
    let offer: Vec<u16> = run.hero().build_card.offer.iter().map(|boon| boon.number).collect();
    assert_eq!(offer.len(), 3);
    let other = (0..).find(|number| !offer.contains(number)).unwrap();
    for number in [other, offer[1], offer[0]] {
        run.send(Input::Command(Command::ChooseBoon(number)));
        run.hold(Controls::NONE, 1);
    }
    let build = &run.hero().build_card;
    assert_eq!((Vec::from_iter(build.boons.iter().map(|boon| boon.number)), build.offer.len()), (vec![offer[1]], 0));
}

#[test]
fn wearing_from_the_floor_with_a_full_bag_drops_the_old_item_and_costs_no_health() {
    let mut run = TestRun::wearing(&["chainmail"]);
    let content = content();
    let filler = (10..).take(content.loot.bag.into()).map(|id| Item::plain(ItemId(id), "mace", &content));
    run.hero().inventory.bag.extend(filler);
    let health = run.hero().vitals.health;
    run.spawn_item(90, "chainmail");
    run.send(Input::Command(Command::TakeAndWear(ItemId(90))));
    assert_eq!((run.hero().inventory.worn[&Slot::Body].id, run.hero().vitals.health), (ItemId(90), health));
    assert!(run.level().loot.items.len() == 1 && run.was_notified("is on the floor"));
}
