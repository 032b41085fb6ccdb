//! Tests of teammates and rivals: PvP, reviving, looting corpses, spectating, pings and bots.

use protocol::{Encoder, Marks, Signal, Standing};

use super::crowd::{GEAR, SWING_EAST, press};
use super::*;
use crate::matches::Match;
use crate::trial::muster;

#[test]
fn a_swing_hurts_rivals_and_spares_teammates_and_the_diamonds_say_which() {
    let marks = |table: &Table| -> Vec<Marks> {
        table.things(|role| *role == Role::Hero).iter().map(|thing| thing.marks).collect()
    };
    let mut table = Table::of("pvpve", &[0, 0, 1]);
    table.act(0, press(SWING_EAST));
    assert_eq!([0, 1, 2].map(|seat| table.is_whole(seat)), [true, true, false]);
    assert_eq!(marks(&table), [Marks::default(), Marks::ALLY, Marks::RIVAL]);
    assert_eq!(marks(&Table::of("pve", &[0, 0])), [Marks::default(); 2]);
}

#[test]
fn with_friendly_fire_a_swing_hurts_a_teammate() {
    let mut table = Table::of("pve", &[0, 0]);
    table.dungeon.rules.ruleset.friendly_fire = true;
    table.act(0, press(SWING_EAST));
    assert_eq!([0, 1].map(|seat| table.is_whole(seat)), [true, false]);
}

#[test]
fn a_rival_is_hit_where_the_screen_showed_it_unless_it_was_shown_rolling() {
    for (lag, hits) in [(13, true), (10, false), (0, false)] {
        let mut table = Table::of("pvpve", &[0, 1]);
        let lagging = |controls| (0, Input::Controls { controls, lag });
        (0..20).for_each(|_| table.all(&[lagging(Controls::NONE)]));
        table.all(&[lagging(Controls::NONE), (1, press(Controls::DODGE | Controls::EAST))]);
        (0..11).for_each(|_| table.all(&[lagging(Controls::NONE), (1, press(Controls::EAST))]));
        table.all(&[lagging(SWING_EAST)]);
        assert_eq!(table.is_whole(1), !hits, "{lag}");
    }
}

#[test]
fn two_rivals_can_kill_each_other_on_one_tick() {
    let mut table = Table::of("pvpve", &[0, 1]);
    table.dungeon.heroes.iter_mut().for_each(|hero| hero.health = 1);
    table.all(&[(0, press(SWING_EAST)), (1, press(Controls::ATTACK | Controls::WEST))]);
    assert_eq!([0, 1].map(|seat| table.result(seat).unwrap().fate.clone()), [died("Hero 2"), died("Hero 1")]);
}

#[test]
fn a_hero_is_downed_and_helped_up_once_a_run() {
    let mut table = Table::of("pve", &[0, 0]);
    table.fell(0);
    table.pass(400);
    assert_eq!((table.result(0), table.view(1).team[0].standing), (None, Standing::Downed));
    table.act(0, Input::Drop(ItemId(1)));
    table.act(1, press(Controls::USE));
    table.pass(team::HELP_TICKS + 100);
    assert!(table.hero().is_up() && table.hero().health > 0 && table.hero().gear.worn.len() == GEAR.len());
    table.fell(0);
    assert_eq!(table.result(0).unwrap().fate, died("Rattler"));
}

#[test]
fn a_downed_hero_dies_when_time_runs_out_or_nobody_is_left_to_help() {
    let mut table = Table::of("pve", &[0, 0]);
    table.fell(0);
    table.act(1, press(Controls::USE));
    (0..25).for_each(|_| table.act(1, press(Controls::EAST)));
    table.pass(15 * TICK_RATE - 27);
    assert_eq!(table.result(0), None);
    table.pass(1);
    assert_eq!(table.result(0).unwrap().fate, died("Rattler"));

    let mut table = Table::of("pve", &[0, 0]);
    table.fell(0);
    table.fell(1);
    table.pass(1);
    assert!(table.result(0).is_some() && table.result(1).is_some());
}

#[test]
fn a_teammates_gear_takes_no_room_cannot_be_worn_and_goes_home_with_whoever_carries_it_last() {
    let mut table = Table::of("pve", &[0, 0, 0]);
    table.act(0, Input::GiveUp);
    assert_eq!(table.pile(1), []);
    table.act(0, Input::Settled);
    let (spared, pile) = (ids(&table.result(0).unwrap().left), table.pile(1));
    assert_eq!((spared.len(), table.view(1).pile[0].owner.as_deref()), (2, Some("Hero 1")));
    assert!(matches!(table.view(1).team[0].standing, Standing::Dead(Some(_))));
    for id in pile {
        table.all(&[(1, Input::Take(id)), (1, Input::Wear(id)), (1, Input::Drop(id))]);
    }
    let loadout = table.view(1).loadout;
    assert_eq!((loadout.rescued, loadout.bag.len(), loadout.worn[0].id), (2, 0, ItemId(11)));

    table.bury(1);
    table.pile(2).into_iter().for_each(|id| table.act(2, Input::Take(id)));
    let home = table.extract(2);
    let owed = |seat| home.rescued.iter().filter(|(to, _)| *to == Seat(seat)).map(|(_, id)| id.0).collect::<Vec<_>>();
    assert_eq!((owed(0), owed(1).len(), home.carried.len()), (spared, 2, 0));
}

#[test]
fn among_rivals_everything_lies_on_the_corpse_for_whoever_comes_first() {
    let mut table = Table::of("pvpve", &[0, 0, 1]);
    table.fell(0);
    table.act(0, Input::Settled);
    assert_eq!(table.pile(2).len(), GEAR.len());
    table.act(1, Input::Take(ItemId(1)));
    (1..=4).for_each(|id| table.act(2, Input::Take(ItemId(id))));
    assert_eq!((ids(&table.extract(1).carried), ids(&table.extract(2).carried)), (vec![1], vec![2, 3, 4]));
}

#[test]
fn naming_a_far_or_foreign_item_gets_nothing() {
    let mut table = Table::of("pve", &[0, 0, 0, 1]);
    table.bury(0);
    let on_the_corpse = table.pile(1)[0];
    table.dungeon.heroes[1].body.position.y += 2 * TILE;
    let before = [1, 3].map(|seat| table.view(seat).loadout);
    for id in [on_the_corpse, ItemId(21), ItemId(-1)] {
        for seat in [1, 3] {
            table.all(&[(seat, Input::Take(id)), (seat, Input::Wear(id)), (seat, Input::Drop(id))]);
        }
    }
    assert_eq!(([1, 3].map(|seat| table.view(seat).loadout), table.pile(2)[0]), (before, on_the_corpse));
}

#[test]
fn the_dead_watch_each_teammate_in_turn_and_never_a_rival() {
    let mut table = Table::of("pvpve", &[0, 1, 0, 0]);
    table.bury(0);
    table.pass(DEPARTURE_TICKS);
    let heroes: Vec<_> = table.dungeon.heroes.iter().map(|hero| (Some(hero.thing.id), hero.body)).collect();
    for seat in [2, 3, 2] {
        assert_eq!((table.status(0).watching, table.view(0).body), heroes[seat]);
        table.act(0, Input::Watch);
    }
    table.bury(2);
    table.bury(3);
    table.pass(DEPARTURE_TICKS + 1);
    assert!(table.dungeon.view(Seat(0)).is_none() && !table.dungeon.is_over());
}

#[test]
fn a_ping_reaches_the_team_alone_and_not_more_than_once_a_second() {
    let mut table = Table::of("pvpve", &[0, 0, 1]);
    table.act(0, Input::Ping(Signal::Danger));
    table.act(0, Input::Ping(Signal::Loot));
    let signals = |table: &Table, seat| table.status(seat).pings.iter().map(|ping| ping.signal).collect::<Vec<_>>();
    assert_eq!([1, 2].map(|seat| signals(&table, seat)), [vec![Signal::Danger], vec![]]);
    table.pass(team::PING_TICKS);
    assert_eq!(signals(&table, 1), []);
}

#[test]
fn nothing_that_a_far_rival_does_changes_what_a_player_is_sent() {
    let sent = |is_far: bool, is_busy: bool| {
        let (mut table, mut encoder) = (Table::of("pvpve", &[0, 1, 1]), Encoder::default());
        if is_far {
            let spawn = table.dungeon.levels[0].spawns[1];
            table.dungeon.heroes[1..].iter_mut().for_each(|hero| hero.body.position = spawn);
        }
        let deeds =
            [press(SWING_EAST), Input::Drop(ItemId(11)), Input::Ping(Signal::Here), Input::GiveUp, Input::Settled];
        let tick = |deed: Input| {
            table.effects.clear();
            if is_busy {
                table.act(1, deed)
            } else {
                table.pass(1)
            }
            let cues = table.effects.iter().filter_map(|effect| match effect {
                (Seat(0), Effect::Cue(cue)) => Some(cue.clone()),
                _ => None,
            });
            encoder.encode(&table.view(0), None, cues.collect())
        };
        deeds.map(tick)
    };
    assert_eq!(sent(true, true), sent(true, false));
    assert_ne!(sent(false, true), sent(false, false));
}

#[test]
fn a_run_ends_when_its_people_have_gone_though_its_bots_have_not() {
    let mut table = Table::with(Sources::embedded(), |setup, content| {
        *setup = muster(1.into(), "unstable", "pvpve", &[1], true, content);
    });
    table.fell(1);
    table.pass(1);
    let corpse = &table.dungeon.levels[0].treasure.corpses[0];
    assert!(table.settlement().is_none() && !corpse.spoils.is_empty());
    table.bury(0);
    table.pass(DEPARTURE_TICKS);
    assert!(table.dungeon.is_over() && table.dungeon.heroes[2].is_up());
}

/// Starts a run with one idle human player and bots in the other seats. The first bot is `distance` to the east. The
/// returned closure plays that bot for a number of ticks.
fn among_bots(ruleset: &str, distance: i32) -> (Table, impl FnMut(&mut Table, u32)) {
    let setup = muster(1.into(), "unstable", ruleset, &[1], true, &Content::embedded().unwrap());
    let mut table = Table::with(Sources::embedded(), |blank, _| *blank = setup.clone());
    table.dungeon.heroes[1].body.position = table.hero().body.position + Point::new(distance, 0);
    let mut bots = Match::Dungeon(setup).bots();
    let play = move |table: &mut Table, ticks| {
        for _ in 0..ticks {
            let mut inputs = Vec::new();
            bots[0].play(&table.dungeon, &mut inputs);
            table.dungeon.step(&inputs, &mut table.effects);
        }
    };
    (table, play)
}

#[test]
fn a_bot_ally_helps_a_person_up_leaves_them_the_loot_and_extracts_beside_them() {
    let (mut table, mut play) = among_bots("pve", 3 * TILE);
    table.lay(90, "mace");
    table.fell(0);
    play(&mut table, 4 * TICK_RATE);
    assert!(table.hero().is_up() && table.was_told("(bot) helped you up"));
    assert_eq!(table.dungeon.levels[0].treasure.items.len(), 1);

    table.go_to_exit(0);
    table.dungeon.heroes[1].body.position = table.hero().body.position + Point::new(2 * TILE, 0);
    table.act(0, press(Controls::EXTRACT));
    play(&mut table, 4 * TICK_RATE);
    assert_eq!(table.dungeon.heroes[1].fate, Some(Fate::Extracted));
}

#[test]
fn a_bot_rival_attacks_and_loots_when_it_is_well_and_runs_when_it_is_beaten() {
    let (mut table, mut play) = among_bots("pvpve", 2 * TILE);
    (table.dungeon.heroes[1].health, table.dungeon.heroes[1].gear.potions) = (10, 0);
    table.pass(1);
    play(&mut table, 2 * TICK_RATE);
    let there = table.dungeon.heroes[1].body.position;
    assert!(table.is_whole(0) && !table.hero().body.position.within(there, 3 * TILE));

    let (mut table, mut play) = among_bots("pvpve", 2 * TILE);
    table.dungeon.heroes[2].body.position = table.hero().body.position;
    table.dungeon.heroes[0].body.position = table.dungeon.levels[0].exits[0].position;
    let prize = table.dungeon.heroes[2].gear.worn.values().find(|item| !item.starter).unwrap().id;
    table.pass(1);
    play(&mut table, 20 * TICK_RATE);
    let (victor, victim) = (&table.dungeon.heroes[1], &table.dungeon.heroes[2]);
    assert!(victim.is_dead() && victor.gear.worn.values().chain(&victor.gear.bag).any(|item| item.id == prize));
}

#[test]
fn a_rival_whose_inputs_stop_in_mid_roll_is_soon_open_to_a_blow() {
    let mut table = Table::of("pvpve", &[0, 1]);
    table.hold(Controls::EAST, 1);
    table.act(1, press(Controls::DODGE | Controls::EAST));
    table.hold(Controls::ATTACK, 1);
    assert!(table.is_whole(1));
    table.hold(Controls::ATTACK, 30);
    assert!(!table.is_whole(1));
}

#[test]
fn a_rival_who_dies_of_poison_is_the_poisoners_kill() {
    let mut table = Table::of("pvpve", &[0, 1]);
    let victim = &mut table.dungeon.heroes[1];
    victim.health = 1;
    victim.afflict(Ailment::Poison, 10, ("Hero 1", Some(Seat(0))));
    table.pass(TICK_RATE);
    assert_eq!((&table.result(1).unwrap().fate, table.dungeon.heroes[0].kills), (&died("Hero 1"), 1));
}
