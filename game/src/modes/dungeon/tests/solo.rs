//! Tests of a solo run: combat, chests, the bag, potions, extraction, death and disconnection.

use super::*;

#[test]
fn a_dodge_that_is_in_time_on_a_lagging_screen_is_in_time() {
    for (pressed_at, hurt) in [(-1, false), (1, true)] {
        let mut run = TestRun::new();
        let windup = run.spawn_enemy("rattler").kind.attacks[0].windup.0;
        let on_screen = (run.wait_for_telegraph() + windup).saturating_add_signed(pressed_at);
        while run.dungeon.tick() < on_screen + 12 {
            let controls = if run.dungeon.tick() + 1 - 8 == on_screen { Controls::DODGE } else { Controls::NONE };
            run.send(Input::Controls { controls, lag: 8 });
        }
        assert_eq!(run.is_hurt(), hurt);
    }
}

#[test]
fn a_swing_hits_what_the_screen_showed_but_no_more_than_half_a_second_back() {
    for (gone_for, lag, hits) in [(5, 7, true), (5, 2, false), (14, 200, true), (18, 200, false)] {
        let mut run = TestRun::new();
        run.spawn_enemy("rattler").attack_ready_at = u32::MAX;
        for tick in 0..20 + gone_for {
            let away = if tick < 20 { 16 * PIXEL } else { 3 * TILE };
            run.enemy().thing.position = run.hero().body.position + Point::new(0, away);
            run.send(Input::Controls { controls: Controls::NONE, lag });
        }
        run.send(Input::Controls { controls: Controls::ATTACK, lag });
        assert_eq!(run.enemy().health < run.enemy().max_health, hits, "{gone_for} {lag}");
    }
}

#[test]
fn only_a_stun_interrupts_an_attack() {
    for (controls, hurt) in [(Controls::ATTACK, true), (Controls::ABILITY, false)] {
        let mut run = TestRun::new();
        run.spawn_enemy("rattler");
        run.wait_for_telegraph();
        run.hold(controls, 1);
        run.hold(Controls::NONE, 20);
        assert_eq!(run.is_hurt(), hurt);
    }
}

#[test]
fn many_inputs_in_one_tick_move_a_hero_one_step() {
    let mut run = TestRun::new();
    let start = run.hero().body.position;
    let flood = vec![(Seat(0), Input::Controls { controls: Controls::EAST, lag: 0 }); 20];
    run.dungeon.step(&flood, &mut run.effects);
    assert_eq!(run.hero().body.position - start, Point::new(run.hero().loadout.move_config.walk_speed.into(), 0));
}

#[test]
fn a_chest_opens_once_and_drops_an_item() {
    let mut run = TestRun::new();
    run.stand_beside(run.dungeon.world.levels[0].loot.chests[0].thing.position);
    run.hold(Controls::USE, 1);
    let dropped = run.things(|role| matches!(role, Role::Loot(_))).len();
    assert!(dropped >= 1);
    run.hold(Controls::USE, 40);
    assert!(run.things(|role| matches!(role, Role::Loot(_))).len() < dropped);
    assert!(run.hero().inventory.crux > 0);
}

#[test]
fn a_full_bag_leaves_the_item_on_the_floor_until_something_is_dropped() {
    let mut run = TestRun::new();
    for id in 1000..=1010 {
        run.spawn_item(id, "mace");
        run.hold(Controls::USE, 1);
    }
    assert!(run.was_notified("bag is full"));
    assert_eq!((run.hero().inventory.bag.len(), run.things(|role| *role == Role::Loot(Rarity::Common)).len()), (10, 1));

    let attack = run.hero().stats[Stat::Atk];
    run.send(Input::Command(Command::Wear(ItemId(1000))));
    assert!(run.hero().stats[Stat::Atk] > attack);
    run.send(Input::Command(Command::Drop(ItemId(1001))));
    run.send(Input::Command(Command::Drop(ItemId(1010))));
    assert_eq!(ids(&run.hero().inventory.bag), (1002..1010).collect::<Vec<_>>());
    assert_eq!(run.hero().inventory.worn[&Slot::Weapon].id, ItemId(1000));
    assert_eq!(run.things(|role| matches!(role, Role::Loot(_))).len(), 2);
}

#[test]
fn a_potion_heals_has_a_cooldown_and_is_reported_only_if_it_was_brought() {
    let mut run = TestRun::new();
    run.hero().vitals.health = 1;
    run.hero().inventory.potions = 2;
    let healed = run.hero().stats[Stat::Hp] * 45 / 100;
    run.hold(Controls::POTION, 100);
    assert_eq!((run.hero().vitals.health, run.hero().inventory.potions), (1 + healed, 1));
    run.hold(Controls::POTION, 100);
    assert_eq!((run.hero().vitals.health, run.hero().inventory.potions), (1 + 2 * healed, 0));
    assert_eq!(run.effects.iter().filter(|(_, effect)| *effect == Effect::Commit(Commit::PotionSpent)).count(), 1);
}

#[test]
fn extraction_needs_an_open_exit_and_three_unharmed_seconds() {
    let mut run = TestRun::new();
    let exit = run.dungeon.world.levels[0].exits[0].thing.position;
    run.teleport(exit);
    run.hold(Controls::EXTRACT, 200);
    assert!(run.first_result().is_none() && run.was_notified("wakes in"));

    run.hold(Controls::NONE, 1800);
    run.spawn_enemy("kegling");
    run.hold(Controls::EXTRACT, 1);
    run.hold(Controls::NONE, 120);
    assert!(run.first_result().is_none() && run.was_notified("interrupted"));

    run.spawn_item(1000, "mace");
    run.hold(Controls::USE | Controls::EXTRACT, 1);
    run.hold(Controls::NONE, 89);
    assert!(run.first_result().is_none());
    run.hold(Controls::NONE, 1);
    let result = run.first_result().unwrap();
    assert_eq!(
        (&result.outcome, ids(&result.worn), ids(&result.carried)),
        (&RunOutcome::Extracted, vec![1, 2, 3], vec![1000])
    );
}

#[test]
fn a_death_destroys_half_the_gear_and_is_not_shown_until_it_is_stored() {
    let mut run = TestRun::wearing(&["mace", "buckler", "iron_helm", "chainmail", "greaves"]);
    run.send(Input::Command(Command::GiveUp));
    run.hold(Controls::NONE, 200);
    let result = run.first_result().unwrap();
    assert_eq!((result.destroyed.len(), result.left_behind.len(), result.worn.len()), (2, 3, 0));
    assert!((20..=30).contains(&result.purse_lost_percent) && result.potions == 0);

    let shown =
        |run: &TestRun| (run.things(|role| *role == Role::Hero)[0].pose, run.dungeon.world.heroes[0].shown_health());
    assert_eq!(shown(&run), (Pose::Idle, 1));
    run.send(Input::ResultCommitted);
    assert_eq!(shown(&run), (Pose::Die, 0));
    run.hold(Controls::NONE, LEAVE_TICKS);
    assert!(run.dungeon.is_over() && run.effects.contains(&(Seat(0), Effect::Release)));
}

#[test]
fn a_hero_still_inside_at_the_deadline_dies() {
    let mut run = TestRun::new();
    run.dungeon.world.rules.collapse = None;
    run.hold(Controls::NONE, 10 * 60 * TICK_RATE - run.dungeon.tick() - 1);
    assert!(run.was_notified("One minute") && run.first_result().is_none());
    run.hold(Controls::NONE, 1);
    assert_eq!(run.first_result().unwrap().outcome, died("The closing portal"));
}

#[test]
fn a_disconnected_hero_defends_itself_then_leaves_with_what_it_brought() {
    let mut run = TestRun::wearing(&["mace"]);
    run.spawn_item(1000, "war_axe");
    run.hold(Controls::USE, 1);
    run.send(Input::Command(Command::Wear(ItemId(1000))));
    run.spawn_enemy("rattler");
    run.send(Input::Disconnected);
    run.hold(Controls::NONE, 60 * TICK_RATE);
    let result = run.first_result().unwrap();
    assert_eq!((&result.outcome, result.kills), (&RunOutcome::Withdrew, 1));
    assert_eq!((ids(&result.carried), ids(&result.left_behind)), (vec![1], vec![1000]));
}

#[test]
fn a_ruleset_with_two_levels_has_stairs_down() {
    let mut sources = Sources::embedded();
    let deep = sources.get("content/rulesets/pve.toml").unwrap().replace("levels = 1", "levels = 2");
    sources.set("content/rulesets/deep.toml", &deep);
    let mut run = TestRun::with_sources(sources, |setup, _| setup.ruleset = "deep".into());
    run.teleport(run.dungeon.world.levels[0].stairs.unwrap().position);
    run.hold(Controls::USE, 1);
    let view = run.dungeon.view(Seat(0)).unwrap();
    let below = &run.dungeon.world.levels[1];
    assert_eq!((view.zone.depth, view.body.position, below.stairs), (1, below.spawns[0], None));
}

#[test]
fn distant_enemies_are_neither_sent_nor_updated() {
    let content = Arc::new(Content::embedded().unwrap());
    let mut dungeon = Dungeon::new(&first_run_setup(1.into(), "unstable", &content), content).unwrap();
    let here = dungeon.world.heroes[0].body.position;
    let far = |dungeon: &Dungeon| -> Vec<Thing> {
        let things = dungeon.world.levels[0].enemies.iter().map(|enemy| enemy.thing);
        things.filter(|thing| !here.within(thing.position, 20 * TILE)).collect()
    };
    let before = far(&dungeon);
    for _ in 0..300 {
        dungeon.step(&[], &mut Vec::new());
    }
    assert!(before.len() > 10 && before == far(&dungeon));
    assert!(dungeon.view(Seat(0)).unwrap().things.iter().all(|thing| here.within(thing.position, SIGHT_RANGE)));
}
