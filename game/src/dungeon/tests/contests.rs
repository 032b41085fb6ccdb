//! Tests of the arena's rulesets: each win condition, and the Delve's collapse.

use protocol::{Marks, Podium};

use super::*;
use crate::arena::Plan;
use crate::matches::Match;
use crate::trial::newcomer;

impl Table {
    /// Starts a match between human players, with no ordinary enemies, and runs it long enough to pay in full.
    fn contest(game: &str, people: u8) -> Self {
        let mut table = Self::fresh_contest(game, people);
        table.dungeon.rules.deadline = table.dungeon.rules.deadline.max(6000);
        table.hold(Controls::NONE, 2400);
        table
    }

    fn fresh_contest(game: &str, people: u8) -> Self {
        let mut plan = Plan::new(game, &content());
        plan.bots = 0;
        let people = (0..people).map(|seat| newcomer("warden", seat)).collect();
        let Match::Dungeon(setup) = plan.call(people, 3.into(), &content()) else { unreachable!() };
        let mut dungeon = Dungeon::new(&setup, content()).unwrap();
        for level in &mut dungeon.levels {
            level.enemies.retain(|enemy| game == "coop" && enemy.species.is_boss());
            level.fixtures.traps.clear();
        }
        let mut table = Self { dungeon, effects: Vec::new(), lair: Point::default() };
        let all: Vec<_> = (0..setup.roster.len() as u8).map(|seat| (Seat(seat), Input::Connected)).collect();
        table.dungeon.step(&all, &mut table.effects);
        table
    }

    /// Runs the match with no buttons until every player has a result. Returns each seat's heading and pay.
    fn outcome(mut self) -> Vec<(String, u32)> {
        let everyone = (0..self.dungeon.heroes.len() as u8)
            .map(|seat| (Seat(seat), Input::Controls { controls: Controls::NONE, lag: 0 }));
        let (everyone, mut placed): (Vec<_>, _) = (everyone.collect(), std::collections::BTreeMap::new());
        while placed.len() < everyone.len() {
            assert!(self.dungeon.tick() < 3600 * crate::content::TICK_RATE, "it never ends");
            self.dungeon.step(&everyone, &mut self.effects);
            for (seat, effect) in self.effects.drain(..) {
                assert!(!matches!(effect, Effect::Settle(_) | Effect::PotionSpent), "something was at stake");
                if let Effect::Place(placing) = effect {
                    let Podium { heading, .. } = placing.podium;
                    placed.insert(seat, (heading, placing.crux));
                }
            }
        }
        placed.into_values().collect()
    }

    fn leave_by_the_last_exit(&mut self, seat: usize) {
        let (depth, level) = self.dungeon.levels.iter().enumerate().next_back().unwrap();
        (self.dungeon.heroes[seat].depth, self.dungeon.heroes[seat].body.position) =
            (depth as u8, level.exits[0].position);
        let use_it = [(Seat(seat as u8), Input::Controls { controls: Controls::EXTRACT, lag: 0 })];
        (0..90).for_each(|_| self.dungeon.step(&use_it, &mut self.effects));
    }
}

fn said(results: &[(&str, u32)]) -> Vec<(String, u32)> {
    results.iter().map(|&(heading, crux)| (heading.into(), crux)).collect()
}

#[test]
fn a_race_goes_to_the_first_out_and_the_rest_are_placed_by_how_far_they_got() {
    let mut table = Table::contest("race", 3);
    (table.dungeon.heroes[2].depth, table.dungeon.heroes[2].body.position) = (1, table.dungeon.levels[1].spawns[0]);
    table.leave_by_the_last_exit(1);
    assert_eq!(table.outcome(), said(&[("3rd place", 20), ("You win!", 50), ("2nd place", 30)]));
}

#[test]
fn the_dark_leaves_alive_whoever_is_in_the_middle() {
    let mut table = Table::fresh_contest("last_alive", 2);
    table.dungeon.heroes[1].body.position = table.dungeon.levels[0].heart;
    assert_eq!(table.outcome(), said(&[("2nd place", 45), ("You win!", 80)]));
}

#[test]
fn nobody_is_a_rival_or_can_be_hurt_until_the_truce_is_over() {
    let mut table = Table::fresh_contest("last_alive", 2);
    let strike = |table: &mut Table| {
        table.teleport(table.dungeon.heroes[1].body.position + Point::new(0, -TILE / 2));
        table.hold(Controls::SOUTH | Controls::ATTACK, 40);
        let is_marked = table.things(|role| *role == Role::Hero).iter().any(|it| it.marks.has(Marks::RIVAL));
        let other = &table.dungeon.heroes[1];
        (is_marked, other.health < other.stats[Stat::Hp], table.was_told("truce is over"))
    };
    assert_eq!(strike(&mut table), (false, false, false));
    table.hold(Controls::NONE, 40 * 30);
    assert!(table.was_told("truce is about to end"));
    table.hold(Controls::NONE, 5 * 30);
    assert_eq!(strike(&mut table), (true, true, true));
}

#[test]
fn a_match_that_is_thrown_pays_next_to_nothing_and_whoever_threw_it_comes_below_the_dead() {
    let mut table = Table::fresh_contest("last_alive", 3);
    table.hold(Controls::NONE, 28);
    table.dungeon.heroes[2].health = 0;
    table.hold(Controls::NONE, 30);
    table.send(Input::GiveUp);
    assert_eq!(table.outcome(), said(&[("You left", 0), ("You win!", 4), ("2nd place", 2)]));
}

#[test]
fn an_extraction_outlasts_a_lost_connection_and_two_on_one_tick_share_the_win() {
    let finish = |seats: &[usize], abandoned_since| {
        let mut table = Table::contest("race", 3);
        let exit = table.dungeon.levels[2].exits[0].position;
        for &seat in seats {
            let hero = &mut table.dungeon.heroes[seat];
            (hero.depth, hero.body.position) = (2, exit);
            (hero.extracting_since, hero.abandoned_since) = (Some(0), abandoned_since);
        }
        table.outcome()
    };
    assert_eq!(finish(&[1], Some(2400))[1], ("You win!".into(), 50));
    assert_eq!(finish(&[1, 2], None), said(&[("3rd place", 20), ("You win!", 50), ("You win!", 50)]));
}

#[test]
fn score_attack_goes_to_the_most_treasure_at_the_bell() {
    let mut table = Table::contest("score_attack", 2);
    (table.dungeon.heroes[0].gear.crux, table.dungeon.heroes[1].gear.crux) = (40, 41);
    assert_eq!(table.outcome().iter().map(|it| &it.0).collect::<Vec<_>>(), ["2nd place", "You win!"]);
}

#[test]
fn in_co_op_all_win_or_lose_with_the_boss() {
    assert_eq!(Table::contest("coop", 2).outcome(), said(&[("Defeated", 0); 2]));
    let mut table = Table::contest("coop", 2);
    table.dungeon.levels.swap(0, 1);
    table.slay(0);
    table.dungeon.levels.swap(0, 1);
    assert!(table.outcome().iter().all(|(heading, crux)| heading == "Boss slain!" && *crux > 0));
}

#[test]
fn a_delver_is_paid_for_the_treasure_less_for_leaving_early_and_nothing_when_buried() {
    let leave = |has_treasure| {
        let mut table = Table::contest("delve", 1);
        table.hero().gear.has_treasure = has_treasure;
        table.leave_by_the_last_exit(0);
        table.outcome().remove(0)
    };
    let (with, without) = (leave(true), leave(false));
    assert!(
        (&*with.0, &*without.0) == ("Treasure!", "Escaped") && with.1 > without.1 && without.1 > 0,
        "{with:?} {without:?}"
    );
    assert_eq!(Table::contest("delve", 1).outcome(), said(&[("Buried", 0)]));
}

#[test]
fn a_delver_is_sent_nothing_that_depends_on_the_deadline() {
    let [soon, late] = [2000, 90_000].map(|deadline| {
        let mut table = Table::fresh_contest("delve", 1);
        table.dungeon.rules.deadline = deadline;
        table.hold(Controls::NONE, 1900);
        (table.dungeon.view(Seat(0)).map(|view| (view.status, view.things, view.loadout)), table.effects)
    });
    assert_eq!(soon, late);
}

/// Uses the Kolmogorov-Smirnov test, at the 1 % level.
#[test]
fn the_collapse_comes_at_exponentially_distributed_times() {
    const DRAWS: u64 = 2000;
    for (first, chain) in (0..).step_by(DRAWS as usize).zip(&content().chains.chain) {
        let mut ticks: Vec<u32> =
            (first..first + DRAWS).map(|seed| rules::collapse(chain.mean_seconds, seed.into())).collect();
        ticks.sort_unstable();
        let mean = f64::from(chain.mean_seconds) * f64::from(crate::content::TICK_RATE);
        let gap = |(below, tick): (u32, u32)| {
            ((f64::from(below) + 0.5) / DRAWS as f64 - (1.0 - (-f64::from(tick) / mean).exp())).abs()
        };
        let distance = (0..).zip(ticks).map(gap).fold(0.0, f64::max) + 0.5 / DRAWS as f64;
        assert!(distance < 1.63 / (DRAWS as f64).sqrt(), "{}: {distance}", chain.id);
    }
}
