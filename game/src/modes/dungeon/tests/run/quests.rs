//! Tests of quests' goals inside a run.

use protocol::TrackerStep;

use super::*;
use crate::content::{Goal, QuestDef};
use crate::modes::dungeon::hero::goals::GoalState;
use crate::progression::goal::{GoalOwner, RunGoal};
use crate::sim::headless::run_setup;

fn goal(quest: &QuestDef) -> RunGoal {
    let owner = GoalOwner::Quest(quest.id.clone());
    RunGoal { owner, task: quest.task.clone(), goal: quest.goal.clone(), done: 0, count: quest.count.into() }
}

impl TestRun {
    /// Starts a run to the first quest's place, with one hero for each quest. Only the goals' enemies are left.
    fn on_quests(ids: &[&str]) -> Self {
        let content = content();
        let quests: Vec<_> = ids.iter().map(|id| content.campaign.quest(id).unwrap()).collect();
        let portal = content.portals.iter().find(|portal| content.portal_counts_for(quests[0], portal)).unwrap();
        let mut setup = run_setup(1.into(), &portal.id, "pve", &[ids.len()], false, &content);
        setup.options.biome.clone_from(&quests[0].biome);
        for (hero, quest) in setup.roster.iter_mut().zip(&quests) {
            hero.goals = vec![goal(quest)];
        }
        let mut dungeon = Dungeon::new(&setup, content.clone()).unwrap();
        let World { sim, levels, heroes, .. } = &mut dungeon.world;
        let hunted = heroes.iter().filter_map(|hero| match hero.goals[0].state {
            GoalState::Hunting { enemy, .. } => Some(enemy),
            _ => None,
        });
        let hunted: Vec<_> = hunted.collect();
        levels[0].enemies.retain(|enemy| hunted.contains(&enemy.thing.id));
        levels[0].props.traps.clear();
        for exit in &mut levels[0].exits {
            exit.set_lock(None, sim);
            exit.next_wave_at = u32::MAX;
        }
        let mut run = Self { dungeon, effects: Vec::new(), boss_room: Point::default() };
        (0..ids.len()).for_each(|seat| run.send_as(seat, Input::Connected));
        run
    }

    fn step(&self, seat: usize) -> TrackerStep {
        self.status(seat).tracker.unwrap().step
    }

    /// Has the first hero kill every enemy.
    fn kill_all(&mut self) {
        while let Some(index) = self.level().enemies.iter().position(Enemy::is_alive) {
            self.level().enemies[index].reveal();
            self.kill_enemy(index);
            self.wait(1);
        }
    }

    /// Teleports a hero to its tracker's target, which it must be able to walk to.
    fn go_to_target(&mut self, seat: usize) {
        let target = self.status(seat).tracker.unwrap().target.unwrap();
        let level = self.level();
        let distances = protocol::DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
        assert!(distances.distance(target).is_some());
        self.dungeon.world.heroes[seat].body.position = target.centre();
        self.wait(2);
    }

    /// Walks the first hero to the exit, no faster than a prisoner can follow.
    fn lead_to_exit(&mut self) {
        let level = self.level();
        let route = protocol::DijkstraMap::from_walkable(&level.terrain, [level.exits[0].thing.position.tile()], 999);
        while let Some(next) = route.next_step(self.hero().body.position.tile()) {
            self.teleport(next.centre());
            self.wait(12);
            self.level().enemies.clear();
        }
    }
}

fn amount(result: &RunResult) -> u32 {
    result.summary.goals.iter().map(|goal| goal.amount).sum()
}

#[test]
fn the_goal_of_every_quest_is_met_by_following_the_tracker() {
    for quest in content().campaign.quests.iter().filter(|quest| !matches!(quest.goal, Goal::Counter(_))) {
        let mut run = TestRun::on_quests(&[&quest.id]);
        if let Goal::Kill(enemy) = &quest.goal {
            run.spawn_enemy(enemy);
        }
        run.kill_all();
        run.wait(10);
        if run.step(0) == TrackerStep::Reach {
            run.go_to_target(0);
        }
        if matches!(quest.goal, Goal::Escort { .. }) {
            run.lead_to_exit();
        }
        assert_eq!(amount(&run.extract(0)), 1, "{}", quest.id);
    }
}

#[test]
fn a_seal_needs_no_room_in_the_bag_and_counts_only_if_it_is_carried_out() {
    let with_seal_dropped = || {
        let mut run = TestRun::on_quests(&["seal_bone"]);
        assert_eq!(run.step(0), TrackerStep::KillBoss);
        run.hero().inventory.bag_size = 0;
        run.kill_all();
        run
    };
    assert_eq!(amount(&with_seal_dropped().extract(0)), 0);
    for survives in [false, true] {
        let mut run = with_seal_dropped();
        run.go_to_target(0);
        assert!(run.step(0) == TrackerStep::Extract && run.was_notified("The Bone Seal"));
        if survives {
            run.extract(0);
        } else {
            run.deal_lethal_damage(0);
            run.wait(200);
        }
        assert_eq!(amount(run.result(0).unwrap()), u32::from(survives));
    }
}

#[test]
fn a_prisoner_who_is_left_behind_does_not_count() {
    let mut run = TestRun::on_quests(&["lost_lad"]);
    run.go_to_target(0);
    assert_eq!(run.step(0), TrackerStep::Extract);
    run.go_to_exit(0);
    run.wait(1);
    assert_eq!(run.step(0), TrackerStep::Reach);
    assert_eq!(amount(&run.extract(0)), 0);
}

#[test]
fn teammates_at_different_points_of_the_story_each_advance_in_one_run() {
    let quests = ["the_usher", "seal_bone", "seal_bone", "the_dowager"];
    let mut run = TestRun::on_quests(&quests);
    assert_eq!(run.level().enemies.len(), 3);
    run.kill_all();
    run.go_to_target(1);
    assert_eq!([1, 2].map(|seat| run.step(seat)), [TrackerStep::Extract, TrackerStep::Reach]);
    run.go_to_target(2);
    for (seat, quest) in quests.into_iter().enumerate() {
        let goals = run.extract(seat).summary.goals;
        assert_eq!((goals.len(), &goals[0].owner, goals[0].amount), (1, &GoalOwner::Quest(quest.into()), 1));
    }
}
