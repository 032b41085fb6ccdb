//! Test helpers for runs with several players.

use protocol::RunStatus;

use super::*;
use crate::sim::headless::run_setup;

pub(crate) const GEAR: [&str; 4] = ["mace", "plank_shield", "patched_tunic", "iron_helm"];

impl TestRun {
    /// Starts a run with human players on these teams, side by side from west to east. Each wears `GEAR`, with item ids
    /// from 1 for seat 0, from 11 for seat 1, and so on.
    pub(crate) fn with_teams(ruleset: &str, teams: &[u8]) -> Self {
        let mut run = Self::with_content(content(), |setup, content| {
            *setup = run_setup(1.into(), "unstable", ruleset, &vec![1; teams.len()], false, content);
            for ((first, character), &team) in (1..).step_by(10).zip(&mut setup.roster).zip(teams) {
                character.worn = (first..).zip(GEAR).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
                character.team = team;
            }
        });
        let centre = run.hero().body.position;
        run.dungeon.world.levels[0].loot.chests.clear();
        for seat in 0..teams.len() {
            run.send_as(seat, Input::Connected);
        }
        for (place, hero) in (0..).zip(&mut run.dungeon.world.heroes) {
            hero.body.position = centre + Point::new(place * 6 * PIXEL, 0);
        }
        run.wait(20);
        run
    }

    /// Steps one tick. Every seat with no controls in `inputs` sends an input with no buttons.
    pub(crate) fn step_all(&mut self, inputs: &[(usize, Input)]) {
        let has_controls =
            |seat| inputs.iter().any(|(other, it)| *other == seat && matches!(it, Input::Controls { .. }));
        let idle = (0..self.dungeon.world.heroes.len())
            .filter(|&seat| !has_controls(seat))
            .map(|seat| (seat, press(Controls::NONE)));
        let inputs: Vec<_> =
            inputs.iter().cloned().chain(idle).map(|(seat, input)| (Seat(seat as u8), input)).collect();
        self.dungeon.step(&inputs, &mut self.effects);
    }

    pub(crate) fn send_as(&mut self, seat: usize, input: Input) {
        self.step_all(&[(seat, input)]);
    }

    pub(crate) fn wait(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.step_all(&[]);
        }
    }

    pub(crate) fn deal_lethal_damage(&mut self, seat: usize) {
        self.dungeon.world.heroes[seat].take_damage(1000, "Rattler", &mut self.effects);
        self.wait(1);
    }

    pub(crate) fn give_up_and_commit(&mut self, seat: usize) {
        self.send_as(seat, Input::Command(Command::GiveUp));
        self.send_as(seat, Input::ResultCommitted);
    }

    pub(crate) fn go_to_exit(&mut self, seat: usize) {
        self.dungeon.world.sim.now += self.dungeon.world.rules.ruleset.exits_open.0;
        self.dungeon.world.heroes[seat].body.position = self.dungeon.world.levels[0].exits[0].thing.position;
    }

    pub(crate) fn extract(&mut self, seat: usize) -> RunResult {
        self.go_to_exit(seat);
        self.send_as(seat, press(Controls::EXTRACT));
        self.wait(self.dungeon.world.rules.ruleset.extraction.0);
        self.result(seat).unwrap().clone()
    }

    pub(crate) fn result(&self, seat: usize) -> Option<&RunResult> {
        self.effects.iter().find_map(|(to, effect)| match effect {
            Effect::Commit(Commit::Run(result)) if to.index() == seat => Some(&**result),
            _ => None,
        })
    }

    pub(crate) fn view(&self, seat: usize) -> View {
        self.dungeon.view(Seat(seat as u8)).unwrap()
    }

    pub(crate) fn status(&self, seat: usize) -> RunStatus {
        self.view(seat).status.run.unwrap()
    }

    pub(crate) fn search_loot(&mut self, seat: usize) -> Vec<ItemId> {
        self.send_as(seat, Input::Command(Command::Search));
        self.view(seat).nearby_loot.iter().map(|entry| entry.item.id).collect()
    }

    pub(crate) fn has_full_health(&self, seat: usize) -> bool {
        self.status(seat).health.current == self.status(seat).health.max
    }
}

pub(crate) fn press(controls: Controls) -> Input {
    Input::Controls { controls, lag: 0 }
}

pub(crate) const SWING_EAST: Controls = Controls(Controls::ATTACK.0 | Controls::EAST.0);
