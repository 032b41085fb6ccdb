//! Tests of a solo run: combat, chests, the bag, potions, extraction, death and disconnection.

use super::*;

#[test]
fn a_dodge_that_is_in_time_on_a_lagging_screen_is_in_time() {
    for (pressed_at, hurt) in [(-1, false), (1, true)] {
        let mut table = Table::new();
        let windup = table.summon("rattler").species.attacks[0].windup.0;
        let on_screen = (table.until_warned() + windup).saturating_add_signed(pressed_at);
        while table.dungeon.tick() < on_screen + 12 {
            let controls = if table.dungeon.tick() + 1 - 8 == on_screen { Controls::DODGE } else { Controls::NONE };
            table.send(Input::Controls { controls, lag: 8 });
        }
        assert_eq!(table.is_hurt(), hurt);
    }
}

#[test]
fn a_swing_hits_what_the_screen_showed_but_no_more_than_half_a_second_back() {
    for (gone_for, lag, hits) in [(5, 7, true), (5, 2, false), (14, 200, true), (18, 200, false)] {
        let mut table = Table::new();
        table.summon("rattler").ready = u32::MAX;
        for tick in 0..20 + gone_for {
            let away = if tick < 20 { 16 * PIXEL } else { 3 * TILE };
            table.enemy().thing.position = table.hero().body.position + Point::new(0, away);
            table.send(Input::Controls { controls: Controls::NONE, lag });
        }
        table.send(Input::Controls { controls: Controls::ATTACK, lag });
        assert_eq!(table.enemy().health < table.enemy().most_health, hits, "{gone_for} {lag}");
    }
}

#[test]
fn only_a_stun_breaks_off_an_attack() {
    for (controls, hurt) in [(Controls::ATTACK, true), (Controls::ABILITY, false)] {
        let mut table = Table::new();
        table.summon("rattler");
        table.until_warned();
        table.hold(controls, 1);
        table.hold(Controls::NONE, 20);
        assert_eq!(table.is_hurt(), hurt);
    }
}

#[test]
fn many_inputs_in_one_tick_move_a_hero_one_step() {
    let mut table = Table::new();
    let start = table.hero().body.position;
    let flood = vec![(Seat(0), Input::Controls { controls: Controls::EAST, lag: 0 }); 20];
    table.dungeon.step(&flood, &mut table.effects);
    assert_eq!(table.hero().body.position - start, Point::new(table.hero().loadout.tuning.walk.into(), 0));
}

#[test]
fn a_chest_opens_once_and_drops_an_item() {
    let mut table = Table::new();
    table.stand_beside(table.dungeon.levels[0].treasure.chests[0].thing.position);
    table.hold(Controls::USE, 1);
    let dropped = table.things(|role| matches!(role, Role::Loot(_))).len();
    assert!(dropped >= 1);
    table.hold(Controls::USE, 40);
    assert!(table.things(|role| matches!(role, Role::Loot(_))).len() < dropped);
    assert!(table.hero().gear.crux > 0);
}

#[test]
fn a_full_bag_leaves_the_item_on_the_floor_until_something_is_dropped() {
    let mut table = Table::new();
    for id in 1000..=1010 {
        table.lay(id, "mace");
        table.hold(Controls::USE, 1);
    }
    assert!(table.was_told("bag is full"));
    assert_eq!((table.hero().gear.bag.len(), table.things(|role| *role == Role::Loot(Rarity::Common)).len()), (10, 1));

    let attack = table.hero().stats[Stat::Atk];
    table.send(Input::Wear(ItemId(1000)));
    assert!(table.hero().stats[Stat::Atk] > attack);
    table.send(Input::Drop(ItemId(1001)));
    table.send(Input::Drop(ItemId(1010)));
    assert_eq!(ids(&table.hero().gear.bag), (1002..1010).collect::<Vec<_>>());
    assert_eq!(table.hero().gear.worn[&Slot::Weapon].id, ItemId(1000));
    assert_eq!(table.things(|role| matches!(role, Role::Loot(_))).len(), 2);
}

#[test]
fn a_potion_heals_waits_and_is_reported_only_if_it_was_brought() {
    let mut table = Table::new();
    (table.hero().health, table.hero().gear.potions) = (1, 2);
    let draught = table.hero().stats[Stat::Hp] * 45 / 100;
    table.hold(Controls::POTION, 100);
    assert_eq!((table.hero().health, table.hero().gear.potions), (1 + draught, 1));
    table.hold(Controls::POTION, 100);
    assert_eq!((table.hero().health, table.hero().gear.potions), (1 + 2 * draught, 0));
    assert_eq!(table.effects.iter().filter(|(_, effect)| *effect == Effect::PotionSpent).count(), 1);
}

#[test]
fn extraction_needs_an_open_exit_and_three_unharmed_seconds() {
    let mut table = Table::new();
    let exit = table.dungeon.levels[0].exits[0].position;
    table.teleport(exit);
    table.hold(Controls::EXTRACT, 200);
    assert!(table.settlement().is_none() && table.was_told("wakes in"));

    table.hold(Controls::NONE, 1800);
    table.summon("kegling");
    table.hold(Controls::EXTRACT, 1);
    table.hold(Controls::NONE, 120);
    assert!(table.settlement().is_none() && table.was_told("interrupted"));

    table.lay(1000, "mace");
    table.hold(Controls::USE | Controls::EXTRACT, 1);
    table.hold(Controls::NONE, 89);
    assert!(table.settlement().is_none());
    table.hold(Controls::NONE, 1);
    let settlement = table.settlement().unwrap();
    assert_eq!(
        (&settlement.fate, ids(&settlement.worn), ids(&settlement.carried)),
        (&Fate::Extracted, vec![1, 2, 3], vec![1000])
    );
}

#[test]
fn a_death_destroys_half_the_gear_and_is_not_shown_until_it_is_stored() {
    let mut table = Table::wearing(&["mace", "buckler", "iron_helm", "chainmail", "greaves"]);
    table.send(Input::GiveUp);
    table.hold(Controls::NONE, 200);
    let settlement = table.settlement().unwrap();
    assert_eq!((settlement.destroyed.len(), settlement.left.len(), settlement.worn.len()), (2, 3, 0));
    assert!((20..=30).contains(&settlement.purse_lost_percent) && settlement.potions == 0);

    let shown =
        |table: &Table| (table.things(|role| *role == Role::Hero)[0].pose, table.dungeon.heroes[0].shown_health());
    assert_eq!(shown(&table), (Pose::Idle, 1));
    table.send(Input::Settled);
    assert_eq!(shown(&table), (Pose::Die, 0));
    table.hold(Controls::NONE, DEPARTURE_TICKS);
    assert!(table.dungeon.is_over() && table.effects.contains(&(Seat(0), Effect::Release)));
}

#[test]
fn whoever_is_inside_when_time_ends_dies() {
    let mut table = Table::new();
    table.hold(Controls::NONE, 10 * 60 * TICK_RATE - table.dungeon.tick() - 1);
    assert!(table.was_told("One minute") && table.settlement().is_none());
    table.hold(Controls::NONE, 1);
    assert_eq!(table.settlement().unwrap().fate, died("The closing portal"));
}

#[test]
fn an_abandoned_hero_defends_itself_then_leaves_with_what_it_brought() {
    let mut table = Table::wearing(&["mace"]);
    table.lay(1000, "war_axe");
    table.hold(Controls::USE, 1);
    table.send(Input::Wear(ItemId(1000)));
    table.summon("rattler");
    table.send(Input::Disconnected);
    table.hold(Controls::NONE, 60 * TICK_RATE);
    let settlement = table.settlement().unwrap();
    assert_eq!((&settlement.fate, settlement.kills), (&Fate::Withdrew, 1));
    assert_eq!((ids(&settlement.carried), ids(&settlement.left)), (vec![1], vec![1000]));
}

#[test]
fn a_ruleset_with_two_levels_has_stairs_down() {
    let mut sources = Sources::embedded();
    let deep = sources.get("content/rulesets/pve.toml").unwrap().replace("levels = 1", "levels = 2");
    sources.set("content/rulesets/deep.toml", &deep);
    let mut table = Table::with(sources, |setup, _| setup.ruleset = "deep".into());
    table.teleport(table.dungeon.levels[0].stairs.unwrap().position);
    table.hold(Controls::USE, 1);
    let (view, below) = (table.dungeon.view(Seat(0)).unwrap(), &table.dungeon.levels[1]);
    assert_eq!((view.zone.depth, view.body.position, below.stairs), (1, below.spawns[0], None));
}

#[test]
fn what_is_far_away_is_neither_shown_nor_awake() {
    let content = Arc::new(Content::embedded().unwrap());
    let mut dungeon = Dungeon::new(&first_run(1.into(), "unstable", &content), content).unwrap();
    let here = dungeon.heroes[0].body.position;
    let far = |dungeon: &Dungeon| -> Vec<Thing> {
        let things = dungeon.levels[0].enemies.iter().map(|enemy| enemy.thing);
        things.filter(|thing| !here.within(thing.position, 20 * TILE)).collect()
    };
    let before = far(&dungeon);
    (0..300).for_each(|_| dungeon.step(&[], &mut Vec::new()));
    assert!(before.len() > 10 && before == far(&dungeon));
    assert!(dungeon.view(Seat(0)).unwrap().things.iter().all(|thing| here.within(thing.position, SIGHT_RANGE)));
}
