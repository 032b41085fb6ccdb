//! Tests of the arena's rulesets: each win condition, and the hidden deadline of the Delve, a treasure hunt.

use protocol::{Podium, StatusFlags};

use super::*;
use crate::mode::setup::MatchSetup;
use crate::mode::{Block, ChainEvent};
use crate::modes::arena::hidden_deadline::{SAFE_TICKS, roll_collapse_tick};
use crate::modes::arena::lobby::LobbySettings;
use crate::modes::dungeon::hero::{Activity, Channel, HeroState};
use crate::sim::headless::new_character;

impl TestRun {
    /// Starts a match between human players, with no ordinary enemies. Pay is capped by how long a match has lasted, so
    /// this then runs it for long enough that the cap lowers no reward.
    fn contest(game: &str, people: u8) -> Self {
        let mut run = Self::fresh_contest(game, people);
        run.dungeon.world.rules.deadline = run.dungeon.world.rules.deadline.max(6000);
        run.hold(Controls::NONE, 2400);
        run
    }

    fn fresh_contest(game: &str, people: u8) -> Self {
        Self::from_lobby(LobbySettings::new(game, &content()), people)
    }

    /// Starts a Delve at the live version of the default pace.
    fn live_delve() -> Self {
        let mut settings = LobbySettings::with_live_chains("delve", vec!["WOW".into()], &content());
        assert_eq!(settings.live_chain(&content()), None);
        settings.cycle_row(1, true, 1, &content());
        assert_eq!(settings.rows(1, true, &content())[1].value, "Descent live (WOW)");
        Self::from_lobby(settings, 1)
    }

    /// Plays one tick with news of the chain, and returns the notices that it caused.
    fn hear_of_chain(&mut self, event: ChainEvent) -> Vec<String> {
        self.effects.clear();
        self.dungeon.step(&[(Seat(0), Input::Chain(event))], &mut self.effects);
        let text = |(_, effect)| match effect {
            Effect::Event(protocol::GameEvent::Notice { text, .. }) => Some(text),
            _ => None,
        };
        self.effects.drain(..).filter_map(text).collect()
    }

    fn from_lobby(mut settings: LobbySettings, people: u8) -> Self {
        let game = settings.game().to_owned();
        settings.bots = 0;
        let people = (0..people).map(|seat| new_character("warden", seat)).collect();
        let MatchSetup::Dungeon(setup) = settings.build_match(people, 3.into(), &content()) else { unreachable!() };
        let mut dungeon = Dungeon::new(&setup, content()).unwrap();
        for level in &mut dungeon.world.levels {
            level.enemies.retain(|enemy| game == "coop" && enemy.kind.is_boss());
            level.props.traps.clear();
        }
        let mut run = Self { dungeon, effects: Vec::new(), boss_room: Point::default() };
        let all: Vec<_> = (0..setup.roster.len() as u8).map(|seat| (Seat(seat), Input::Connected)).collect();
        run.dungeon.step(&all, &mut run.effects);
        run
    }

    /// Runs the match with no buttons until every player has a result. Returns each seat's heading and pay.
    fn outcome(mut self) -> Vec<(String, u32)> {
        let everyone = (0..self.dungeon.world.heroes.len() as u8)
            .map(|seat| (Seat(seat), Input::Controls { controls: Controls::NONE, lag: 0 }));
        let everyone: Vec<_> = everyone.collect();
        let mut placed = std::collections::BTreeMap::new();
        while placed.len() < everyone.len() {
            assert!(self.dungeon.tick() < 3600 * crate::content::TICK_RATE, "it never ends");
            self.dungeon.step(&everyone, &mut self.effects);
            for (seat, effect) in self.effects.drain(..) {
                assert!(
                    !matches!(effect, Effect::Commit(Commit::Run(_)) | Effect::Commit(Commit::PotionSpent)),
                    "something was at stake"
                );
                if let Effect::Commit(Commit::Arena(result)) = effect {
                    let Podium { heading, .. } = result.podium;
                    placed.insert(seat, (heading, result.crux));
                }
            }
        }
        placed.into_values().collect()
    }

    fn leave_by_the_last_exit(&mut self, seat: usize) {
        let (depth, level) = self.dungeon.world.levels.iter().enumerate().next_back().unwrap();
        self.dungeon.world.heroes[seat].depth = depth as u8;
        self.dungeon.world.heroes[seat].body.position = level.exits[0].thing.position;
        let use_it = [(Seat(seat as u8), Input::Controls { controls: Controls::EXTRACT, lag: 0 })];
        for _ in 0..90 {
            self.dungeon.step(&use_it, &mut self.effects);
        }
    }
}

fn expected(results: &[(&str, u32)]) -> Vec<(String, u32)> {
    results.iter().map(|&(heading, crux)| (heading.into(), crux)).collect()
}

#[test]
fn a_race_goes_to_the_first_out_and_the_rest_are_placed_by_how_far_they_got() {
    let mut run = TestRun::contest("race", 3);
    run.dungeon.world.heroes[2].depth = 1;
    run.dungeon.world.heroes[2].body.position = run.dungeon.world.levels[1].spawns[0];
    run.leave_by_the_last_exit(1);
    assert_eq!(run.outcome(), expected(&[("3rd place", 20), ("You win!", 50), ("2nd place", 30)]));
}

#[test]
fn the_ring_spares_the_hero_at_its_centre() {
    let mut run = TestRun::fresh_contest("last_alive", 2);
    run.dungeon.world.heroes[1].body.position = run.dungeon.world.levels[0].centre;
    assert_eq!(run.outcome(), expected(&[("2nd place", 45), ("You win!", 80)]));
}

#[test]
fn nobody_is_a_rival_or_can_be_hurt_until_the_truce_is_over() {
    let mut run = TestRun::fresh_contest("last_alive", 2);
    let strike = |run: &mut TestRun| {
        run.teleport(run.dungeon.world.heroes[1].body.position + Point::new(0, -TILE / 2));
        run.hold(Controls::SOUTH | Controls::ATTACK, 40);
        let is_marked = run.things(|role| *role == Role::Hero).iter().any(|it| it.flags.has(StatusFlags::RIVAL));
        let other = &run.dungeon.world.heroes[1];
        (is_marked, other.vitals.health < other.stats[Stat::Hp], run.was_notified("truce is over"))
    };
    assert_eq!(strike(&mut run), (false, false, false));
    run.hold(Controls::NONE, 40 * 30);
    assert!(run.was_notified("truce is about to end"));
    run.hold(Controls::NONE, 5 * 30);
    assert_eq!(strike(&mut run), (true, true, true));
}

#[test]
fn a_forfeited_match_pays_little_and_the_quitter_places_below_the_dead() {
    let mut run = TestRun::fresh_contest("last_alive", 3);
    run.hold(Controls::NONE, 28);
    run.dungeon.world.heroes[2].vitals.health = 0;
    run.hold(Controls::NONE, 30);
    run.send(Input::Command(Command::GiveUp));
    assert_eq!(run.outcome(), expected(&[("You left", 0), ("You win!", 4), ("2nd place", 2)]));
}

#[test]
fn an_extraction_outlasts_a_lost_connection_and_two_on_one_tick_share_the_win() {
    let finish = |seats: &[usize], abandoned_since| {
        let mut run = TestRun::contest("race", 3);
        let exit = run.dungeon.world.levels[2].exits[0].thing.position;
        for &seat in seats {
            let hero = &mut run.dungeon.world.heroes[seat];
            hero.depth = 2;
            hero.body.position = exit;
            hero.state = HeroState::Playing(Activity::Extracting(Channel::start(0, 0)));
            hero.player.disconnected_since = abandoned_since;
        }
        run.outcome()
    };
    assert_eq!(finish(&[1], Some(2400))[1], ("You win!".into(), 50));
    assert_eq!(finish(&[1, 2], None), expected(&[("3rd place", 20), ("You win!", 50), ("You win!", 50)]));
}

#[test]
fn score_attack_goes_to_the_most_treasure_at_the_deadline() {
    let mut run = TestRun::contest("score_attack", 2);
    run.dungeon.world.heroes[0].inventory.crux = 40;
    run.dungeon.world.heroes[1].inventory.crux = 41;
    assert_eq!(run.outcome().iter().map(|it| &it.0).collect::<Vec<_>>(), ["2nd place", "You win!"]);
}

#[test]
fn in_co_op_all_win_or_lose_with_the_boss() {
    assert_eq!(TestRun::contest("coop", 2).outcome(), expected(&[("Defeated", 0); 2]));
    let mut run = TestRun::contest("coop", 2);
    run.dungeon.world.levels.swap(0, 1);
    run.kill_enemy(0);
    run.dungeon.world.levels.swap(0, 1);
    assert!(run.outcome().iter().all(|(heading, crux)| heading == "Boss slain!" && *crux > 0));
}

#[test]
fn a_delver_is_paid_for_the_treasure_less_for_leaving_early_and_nothing_when_buried() {
    let leave = |has_treasure| {
        let mut run = TestRun::contest("delve", 1);
        run.hero().inventory.has_treasure = has_treasure;
        run.leave_by_the_last_exit(0);
        run.outcome().remove(0)
    };
    let with = leave(true);
    let without = leave(false);
    assert!(
        (&*with.0, &*without.0) == ("Treasure!", "Escaped") && with.1 > without.1 && without.1 > 0,
        "{with:?} {without:?}"
    );
    assert_eq!(TestRun::contest("delve", 1).outcome(), expected(&[("Buried", 0)]));
}

#[test]
fn a_delver_is_sent_nothing_that_depends_on_the_deadline() {
    let [soon, late] = [2000, 90_000].map(|deadline| {
        let mut run = TestRun::fresh_contest("delve", 1);
        run.dungeon.world.rules.deadline = deadline;
        run.hold(Controls::NONE, 1900);
        (run.dungeon.view(Seat(0)).map(|view| (view.status, view.things, view.loadout)), run.effects)
    });
    assert_eq!(soon, late);
}

fn block(height: u64) -> ChainEvent {
    ChainEvent::Block(Block { height, hash: [7; 32] })
}

#[test]
fn a_live_delve_outlasts_its_seeded_deadline_and_falls_on_the_first_block_after_the_safe_opening() {
    let seeded = TestRun::fresh_contest("delve", 1).dungeon.world.rules.deadline;
    let mut run = TestRun::live_delve();
    run.hold(Controls::NONE, SAFE_TICKS - 5);
    assert_eq!(run.hear_of_chain(block(8)), ["Block 8 came too soon. The roof holds."]);
    run.hold(Controls::NONE, seeded);
    assert_eq!(run.hear_of_chain(block(9)), ["Block 9! The roof comes down!"]);
    assert_eq!(run.outcome(), expected(&[("Buried", 0)]));
}

#[test]
fn a_delve_that_loses_its_chain_gets_the_whole_seeded_time_and_ignores_later_blocks() {
    let seeded = TestRun::fresh_contest("delve", 1).dungeon.world.rules.deadline;
    let mut run = TestRun::live_delve();
    run.hold(Controls::NONE, seeded + 1);
    assert_eq!(run.hear_of_chain(ChainEvent::Lost), ["The WOW chain has gone quiet. Now the roof falls by chance."]);
    assert_eq!(run.hear_of_chain(block(9)), [""; 0]);
    assert!(run.dungeon.world.rules.deadline > 2 * seeded);
    assert_eq!(run.outcome(), expected(&[("Buried", 0)]));
}

#[test]
fn the_block_that_ends_a_delve_is_part_of_its_digest() {
    let digest = |event| {
        let mut run = TestRun::live_delve();
        run.hold(Controls::NONE, SAFE_TICKS);
        run.hear_of_chain(event);
        run.dungeon.digest()
    };
    assert_ne!(digest(block(9)), digest(block(10)));
    assert_ne!(digest(block(9)), digest(ChainEvent::Block(Block { height: 9, hash: [8; 32] })));
}

/// Uses the Kolmogorov-Smirnov test, at the 1 % level.
#[test]
fn the_collapse_comes_at_exponentially_distributed_times_after_30_safe_seconds() {
    const DRAWS: u64 = 2000;
    for (first, chain) in (0..).step_by(DRAWS as usize).zip(&content().chains.chain) {
        let mut ticks: Vec<u32> =
            (first..first + DRAWS).map(|seed| roll_collapse_tick(chain.mean_seconds, seed.into())).collect();
        ticks.sort_unstable();
        assert!(ticks[0] > 30 * crate::content::TICK_RATE);
        let mean = f64::from(u32::from(chain.mean_seconds) * crate::content::TICK_RATE - SAFE_TICKS);
        let gap = |(below, tick): (u32, u32)| {
            ((f64::from(below) + 0.5) / DRAWS as f64 - (1.0 - (-f64::from(tick - SAFE_TICKS) / mean).exp())).abs()
        };
        let distance = (0..).zip(ticks).map(gap).fold(0.0, f64::max) + 0.5 / DRAWS as f64;
        assert!(distance < 1.63 / (DRAWS as f64).sqrt(), "{}: {distance}", chain.id);
    }
}
