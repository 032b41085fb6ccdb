//! Test helpers for runs with several players.

use protocol::RunStatus;

use super::*;
use crate::trial::muster;

pub(super) const GEAR: [&str; 4] = ["mace", "plank_shield", "patched_tunic", "iron_helm"];

impl Table {
    /// Starts a run with human players on these teams, side by side from west to east. Seat N wears non-starter gear
    /// with ids from 10 N + 1.
    pub(super) fn of(ruleset: &str, teams: &[u8]) -> Self {
        let mut table = Self::at(content(), |setup, content| {
            *setup = muster(1.into(), "unstable", ruleset, &vec![1; teams.len()], false, content);
            for ((first, entrant), &team) in (1..).step_by(10).zip(&mut setup.roster).zip(teams) {
                entrant.worn = (first..).zip(GEAR).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
                entrant.team = team;
            }
        });
        let centre = table.hero().body.position;
        table.dungeon.levels[0].treasure.chests.clear();
        for seat in 0..teams.len() {
            table.act(seat, Input::Connected);
        }
        for (place, hero) in (0..).zip(&mut table.dungeon.heroes) {
            hero.body.position = centre + Point::new(place * 6 * PIXEL, 0);
        }
        table.pass(20);
        table
    }

    /// Steps one tick. Every seat with no controls in `inputs` sends an input with no buttons.
    pub(super) fn all(&mut self, inputs: &[(usize, Input)]) {
        let idle = (0..self.dungeon.heroes.len()).map(|seat| (seat, press(Controls::NONE)));
        let inputs: Vec<_> =
            inputs.iter().cloned().chain(idle).map(|(seat, input)| (Seat(seat as u8), input)).collect();
        self.dungeon.step(&inputs, &mut self.effects);
    }

    pub(super) fn act(&mut self, seat: usize, input: Input) {
        self.all(&[(seat, input)]);
    }

    pub(super) fn pass(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.all(&[]));
    }

    pub(super) fn fell(&mut self, seat: usize) {
        self.dungeon.heroes[seat].hurt(1000, "Rattler", &mut self.effects);
        self.pass(1);
    }

    pub(super) fn bury(&mut self, seat: usize) {
        self.act(seat, Input::GiveUp);
        self.act(seat, Input::Settled);
    }

    pub(super) fn go_to_exit(&mut self, seat: usize) {
        self.dungeon.stage.now += self.dungeon.rules.ruleset.exits_open.0;
        self.dungeon.heroes[seat].body.position = self.dungeon.levels[0].exits[0].position;
    }

    pub(super) fn extract(&mut self, seat: usize) -> Settlement {
        self.go_to_exit(seat);
        self.act(seat, press(Controls::EXTRACT));
        self.pass(self.dungeon.rules.ruleset.extraction.0);
        self.result(seat).unwrap().clone()
    }

    pub(super) fn result(&self, seat: usize) -> Option<&Settlement> {
        self.effects.iter().find_map(|(to, effect)| match effect {
            Effect::Settle(settlement) if to.index() == seat => Some(&**settlement),
            _ => None,
        })
    }

    pub(super) fn view(&self, seat: usize) -> View {
        self.dungeon.view(Seat(seat as u8)).unwrap()
    }

    pub(super) fn status(&self, seat: usize) -> RunStatus {
        self.view(seat).status.run.unwrap()
    }

    pub(super) fn pile(&mut self, seat: usize) -> Vec<ItemId> {
        self.act(seat, Input::Search);
        self.view(seat).pile.iter().map(|find| find.item.id).collect()
    }

    pub(super) fn is_whole(&self, seat: usize) -> bool {
        self.status(seat).health.0 == self.status(seat).health.1
    }
}

pub(super) fn press(controls: Controls) -> Input {
    Input::Controls { controls, lag: 0 }
}

pub(super) const SWING_EAST: Controls = Controls(Controls::ATTACK.0 | Controls::EAST.0);
