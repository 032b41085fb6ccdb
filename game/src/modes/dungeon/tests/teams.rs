//! Tests of teammates and rivals: PvP, reviving, looting corpses, spectating, pings and bots.

use protocol::{Encoder, PingKind, StatusFlags, TeammateState};

use super::crowd::{GEAR, SWING_EAST, press};
use super::*;
use crate::mode::setup::MatchSetup;
use crate::modes::dungeon::hero::Ending;
use crate::sim::headless::run_setup;

#[test]
fn a_swing_hurts_rivals_and_spares_teammates_and_the_flags_say_which() {
    let flags = |run: &TestRun| -> Vec<StatusFlags> {
        run.things(|role| *role == Role::Hero).iter().map(|thing| thing.flags).collect()
    };
    let mut run = TestRun::with_teams("pvpve", &[0, 0, 1]);
    run.send_as(0, press(SWING_EAST));
    assert_eq!([0, 1, 2].map(|seat| run.has_full_health(seat)), [true, true, false]);
    assert_eq!(flags(&run), [StatusFlags::default(), StatusFlags::ALLY, StatusFlags::RIVAL]);
    assert_eq!(flags(&TestRun::with_teams("pve", &[0, 0])), [StatusFlags::default(); 2]);
}

#[test]
fn with_friendly_fire_a_swing_hurts_a_teammate() {
    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.dungeon.world.rules.ruleset.friendly_fire = true;
    run.send_as(0, press(SWING_EAST));
    assert_eq!([0, 1].map(|seat| run.has_full_health(seat)), [true, false]);
}

#[test]
fn a_rival_is_hit_where_the_screen_showed_it_unless_it_was_shown_rolling() {
    for (lag, hits) in [(13, true), (10, false), (0, false)] {
        let mut run = TestRun::with_teams("pvpve", &[0, 1]);
        let lagging = |controls| (0, Input::Controls { controls, lag });
        for _ in 0..20 {
            run.step_all(&[lagging(Controls::NONE)]);
        }
        run.step_all(&[lagging(Controls::NONE), (1, press(Controls::DODGE | Controls::EAST))]);
        for _ in 0..11 {
            run.step_all(&[lagging(Controls::NONE), (1, press(Controls::EAST))]);
        }
        run.step_all(&[lagging(SWING_EAST)]);
        assert_eq!(run.has_full_health(1), !hits, "{lag}");
    }
}

#[test]
fn two_rivals_can_kill_each_other_on_one_tick() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    for hero in &mut run.dungeon.world.heroes {
        hero.vitals.health = 1;
    }
    run.step_all(&[(0, press(SWING_EAST)), (1, press(Controls::ATTACK | Controls::WEST))]);
    assert_eq!([0, 1].map(|seat| run.result(seat).unwrap().outcome.clone()), [died("Hero 2"), died("Hero 1")]);
}

#[test]
fn a_hero_is_downed_and_revived_once_per_run() {
    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.deal_lethal_damage(0);
    run.wait(400);
    assert_eq!((run.result(0), run.view(1).team[0].state), (None, TeammateState::Downed));
    run.send_as(0, Input::Command(Command::Drop(ItemId(1))));
    run.send_as(1, press(Controls::USE));
    run.wait(team::REVIVE_TICKS + 100);
    assert!(run.hero().is_up() && run.hero().vitals.health > 0 && run.hero().inventory.worn.len() == GEAR.len());
    run.deal_lethal_damage(0);
    assert_eq!(run.result(0).unwrap().outcome, died("Rattler"));
}

#[test]
fn a_downed_hero_dies_when_time_runs_out_or_nobody_is_left_to_help() {
    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.deal_lethal_damage(0);
    run.send_as(1, press(Controls::USE));
    for _ in 0..25 {
        run.send_as(1, press(Controls::EAST));
    }
    run.wait(15 * TICK_RATE - 27);
    assert_eq!(run.result(0), None);
    run.wait(1);
    assert_eq!(run.result(0).unwrap().outcome, died("Rattler"));

    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.deal_lethal_damage(0);
    run.deal_lethal_damage(1);
    run.wait(1);
    assert!(run.result(0).is_some() && run.result(1).is_some());
}

#[test]
fn a_teammates_gear_takes_no_room_cannot_be_worn_and_goes_home_with_whoever_carries_it_last() {
    let mut run = TestRun::with_teams("pve", &[0, 0, 0]);
    run.send_as(0, Input::Command(Command::GiveUp));
    assert_eq!(run.search_loot(1), []);
    run.send_as(0, Input::ResultCommitted);
    let spared = ids(&run.result(0).unwrap().left_behind);
    let pile = run.search_loot(1);
    assert_eq!((spared.len(), run.view(1).nearby_loot[0].owner.as_deref()), (2, Some("Hero 1")));
    assert!(matches!(run.view(1).team[0].state, TeammateState::Dead(Some(_))));
    for id in pile {
        run.step_all(&[
            (1, Input::Command(Command::Take(id))),
            (1, Input::Command(Command::Wear(id))),
            (1, Input::Command(Command::Drop(id))),
        ]);
    }
    let loadout = run.view(1).loadout;
    assert_eq!((loadout.rescued_count, loadout.bag.len(), loadout.worn[0].id), (2, 0, ItemId(11)));

    run.give_up_and_commit(1);
    for id in run.search_loot(2) {
        run.send_as(2, Input::Command(Command::Take(id)));
    }
    let home = run.extract(2);
    let owed = |seat| home.rescued.iter().filter(|(to, _)| *to == Seat(seat)).map(|(_, id)| id.0).collect::<Vec<_>>();
    assert_eq!((owed(0), owed(1).len(), home.carried.len()), (spared, 2, 0));
}

#[test]
fn among_rivals_everything_lies_on_the_corpse_for_whoever_comes_first() {
    let mut run = TestRun::with_teams("pvpve", &[0, 0, 1]);
    run.deal_lethal_damage(0);
    run.send_as(0, Input::ResultCommitted);
    assert_eq!(run.search_loot(2).len(), GEAR.len());
    run.send_as(1, Input::Command(Command::Take(ItemId(1))));
    for id in 1..=4 {
        run.send_as(2, Input::Command(Command::Take(ItemId(id))));
    }
    assert_eq!((ids(&run.extract(1).carried), ids(&run.extract(2).carried)), (vec![1], vec![2, 3, 4]));
}

#[test]
fn naming_a_far_or_foreign_item_gets_nothing() {
    let mut run = TestRun::with_teams("pve", &[0, 0, 0, 1]);
    run.give_up_and_commit(0);
    let on_the_corpse = run.search_loot(1)[0];
    run.dungeon.world.heroes[1].body.position.y += 2 * TILE;
    let before = [1, 3].map(|seat| run.view(seat).loadout);
    for id in [on_the_corpse, ItemId(21), ItemId(-1)] {
        for seat in [1, 3] {
            run.step_all(&[
                (seat, Input::Command(Command::Take(id))),
                (seat, Input::Command(Command::Wear(id))),
                (seat, Input::Command(Command::Drop(id))),
            ]);
        }
    }
    assert_eq!(([1, 3].map(|seat| run.view(seat).loadout), run.search_loot(2)[0]), (before, on_the_corpse));
}

#[test]
fn the_dead_spectate_each_teammate_in_turn_and_never_a_rival() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1, 0, 0]);
    run.give_up_and_commit(0);
    run.wait(LEAVE_TICKS);
    let heroes: Vec<_> = run.dungeon.world.heroes.iter().map(|hero| (Some(hero.thing.id), hero.body)).collect();
    for seat in [2, 3, 2] {
        assert_eq!((run.status(0).spectating, run.view(0).body), heroes[seat]);
        run.send_as(0, Input::Command(Command::SpectateNext));
    }
    run.give_up_and_commit(2);
    run.give_up_and_commit(3);
    run.wait(LEAVE_TICKS + 1);
    assert!(run.dungeon.view(Seat(0)).is_none() && !run.dungeon.is_over());
}

#[test]
fn a_ping_reaches_only_the_team_and_is_rate_limited_to_one_per_second() {
    let mut run = TestRun::with_teams("pvpve", &[0, 0, 1]);
    run.send_as(0, Input::Command(Command::Ping(PingKind::Danger)));
    run.send_as(0, Input::Command(Command::Ping(PingKind::Loot)));
    let signals = |run: &TestRun, seat| run.status(seat).pings.iter().map(|ping| ping.kind).collect::<Vec<_>>();
    assert_eq!([1, 2].map(|seat| signals(&run, seat)), [vec![PingKind::Danger], vec![]]);
    run.wait(team::PING_TICKS);
    assert_eq!(signals(&run, 1), []);
}

#[test]
fn nothing_that_a_far_rival_does_changes_what_a_player_is_sent() {
    let sent = |is_far: bool, is_busy: bool| {
        let mut run = TestRun::with_teams("pvpve", &[0, 1, 1]);
        let mut encoder = Encoder::default();
        if is_far {
            let spawn = run.dungeon.world.levels[0].spawns[1];
            for hero in &mut run.dungeon.world.heroes[1..] {
                hero.body.position = spawn;
            }
        }
        let inputs = [
            press(SWING_EAST),
            Input::Command(Command::Drop(ItemId(11))),
            Input::Command(Command::Ping(PingKind::Here)),
            Input::Command(Command::GiveUp),
            Input::ResultCommitted,
        ];
        let tick = |input: Input| {
            run.effects.clear();
            if is_busy {
                run.send_as(1, input)
            } else {
                run.wait(1)
            }
            let events = run.effects.iter().filter_map(|effect| match effect {
                (Seat(0), Effect::Event(event)) => Some(event.clone()),
                _ => None,
            });
            encoder.encode(&run.view(0), None, &Vec::from_iter(events))
        };
        inputs.map(tick)
    };
    assert_eq!(sent(true, true), sent(true, false));
    assert_ne!(sent(false, true), sent(false, false));
}

#[test]
fn a_run_ends_when_its_players_have_left_even_if_bots_remain() {
    let mut run = TestRun::with_sources(Sources::embedded(), |setup, content| {
        *setup = run_setup(1.into(), "unstable", "pvpve", &[1], true, content);
    });
    run.deal_lethal_damage(1);
    run.wait(1);
    let corpse = &run.dungeon.world.levels[0].loot.corpses[0];
    assert!(run.first_result().is_none() && !corpse.items.is_empty());
    run.give_up_and_commit(0);
    run.wait(LEAVE_TICKS);
    assert!(run.dungeon.is_over() && run.dungeon.world.heroes[2].is_up());
}

/// Starts a run with one idle human player and bots in the other seats. The first bot is `distance` to the east. The
/// returned closure plays that bot for a number of ticks.
fn run_with_bots(ruleset: &str, distance: i32) -> (TestRun, impl FnMut(&mut TestRun, u32)) {
    let setup = run_setup(1.into(), "unstable", ruleset, &[1], true, &Content::embedded().unwrap());
    let mut run = TestRun::with_sources(Sources::embedded(), |blank, _| *blank = setup.clone());
    run.dungeon.world.heroes[1].body.position = run.hero().body.position + Point::new(distance, 0);
    let mut bots = MatchSetup::Dungeon(setup).bots();
    let play = move |run: &mut TestRun, ticks| {
        for _ in 0..ticks {
            let mut inputs = Vec::new();
            bots[0].push_inputs(&run.dungeon, &mut inputs);
            run.dungeon.step(&inputs, &mut run.effects);
        }
    };
    (run, play)
}

#[test]
fn a_bot_ally_revives_a_player_leaves_them_the_loot_and_extracts_beside_them() {
    let (mut run, mut play) = run_with_bots("pve", 3 * TILE);
    run.spawn_item(90, "mace");
    run.deal_lethal_damage(0);
    play(&mut run, 4 * TICK_RATE);
    assert!(run.hero().is_up() && run.was_notified("(bot) helped you up"));
    assert_eq!(run.dungeon.world.levels[0].loot.items.len(), 1);

    run.go_to_exit(0);
    run.dungeon.world.heroes[1].body.position = run.hero().body.position + Point::new(2 * TILE, 0);
    run.send_as(0, press(Controls::EXTRACT));
    play(&mut run, 4 * TICK_RATE);
    assert_eq!(run.dungeon.world.heroes[1].state.ending(), Some(Ending::Extracted));
}

#[test]
fn a_bot_rival_attacks_and_loots_when_healthy_and_flees_at_low_health() {
    let (mut run, mut play) = run_with_bots("pvpve", 2 * TILE);
    run.dungeon.world.heroes[1].vitals.health = 10;
    run.dungeon.world.heroes[1].inventory.potions = 0;
    run.wait(1);
    play(&mut run, 2 * TICK_RATE);
    let there = run.dungeon.world.heroes[1].body.position;
    assert!(run.has_full_health(0) && !run.hero().body.position.within(there, 3 * TILE));

    let (mut run, mut play) = run_with_bots("pvpve", 2 * TILE);
    run.dungeon.world.heroes[2].body.position = run.hero().body.position;
    run.dungeon.world.heroes[0].body.position = run.dungeon.world.levels[0].exits[0].thing.position;
    let prize = run.dungeon.world.heroes[2].inventory.worn.values().find(|item| !item.starter).unwrap().id;
    run.wait(1);
    play(&mut run, 20 * TICK_RATE);
    let victor = &run.dungeon.world.heroes[1];
    let victim = &run.dungeon.world.heroes[2];
    assert!(
        victim.is_dead() && victor.inventory.worn.values().chain(&victor.inventory.bag).any(|item| item.id == prize)
    );
}

#[test]
fn a_rival_whose_inputs_stop_mid_dodge_can_soon_be_hit() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    run.hold(Controls::EAST, 1);
    run.send_as(1, press(Controls::DODGE | Controls::EAST));
    run.hold(Controls::ATTACK, 1);
    assert!(run.has_full_health(1));
    run.hold(Controls::ATTACK, 30);
    assert!(!run.has_full_health(1));
}

#[test]
fn a_rival_who_dies_of_poison_is_the_poisoners_kill() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    let victim = &mut run.dungeon.world.heroes[1];
    victim.vitals.health = 1;
    victim.apply_status(StatusKind::Poison, 10, "Hero 1", Some(Seat(0)));
    run.wait(TICK_RATE);
    assert_eq!((&run.result(1).unwrap().outcome, run.dungeon.world.heroes[0].record.kills), (&died("Hero 1"), 1));
}
