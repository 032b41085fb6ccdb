//! Prepares a level for the collapse: the last exit, the order of the cave-ins, the exits' locks and the sealed chests.

use protocol::{CollapseSchedule, ExitLock};

use super::populator::Populator;
use crate::modes::dungeon::level::cave_ins::TICKS_PER_STEP;
use crate::modes::dungeon::level::doors::LeverTarget;
use crate::modes::dungeon::level::loot::Seal;

/// The number of rooms for which `collapse.toml` gives each stage's number of chests.
const ROOMS_PER_CHEST_COUNT: usize = 20;

impl Populator<'_> {
    pub(super) fn prepare_collapse(&mut self) {
        let plan = &self.level.plan;
        let exit_rooms: Vec<usize> =
            self.level.exits.iter().filter_map(|it| plan.room_at(it.thing.position.tile())).collect();
        let last_room = self.choose_last_room(exit_rooms.clone());
        self.level.plan.plan_cave_ins(last_room);
        self.lock_exits(&exit_rooms);
        for stage in 1..=CollapseSchedule::STAGES as u8 {
            self.place_sealed_chests(stage);
        }
    }

    /// Picks the room of the last exit: a random one that can be reached from everywhere with time to spare, or else
    /// the most central.
    fn choose_last_room(&mut self, mut exit_rooms: Vec<usize>) -> usize {
        let begins_at = self.rules.collapse.map_or(0, |schedule| schedule.start_of(CollapseSchedule::CAVE_INS));
        let easy_steps = self.rules.deadline.saturating_sub(begins_at) / TICKS_PER_STEP / 2;
        self.rng.shuffle(&mut exit_rooms);
        let last_room = exit_rooms.into_iter().min_by_key(|&room| self.level.plan.plan_cave_ins(room).max(easy_steps));
        last_room.expect("a portal's ruleset has at least one exit")
    }

    /// Locks some of the exits, each in a different way. One always stays free.
    fn lock_exits(&mut self, exit_rooms: &[usize]) {
        let rules = &self.rules.content.collapse.exits;
        let mut locks = [ExitLock::Key, ExitLock::Toll(self.rules.scale_price(rules.toll)), ExitLock::Lever];
        self.rng.shuffle(&mut locks);
        let free = self.rng.below(exit_rooms.len() as u32) as usize;
        for (exit, lock) in (0..exit_rooms.len()).filter(|&exit| exit != free).zip(locks) {
            if self.rng.percent(rules.lock_chance.into())
                && (lock != ExitLock::Lever || self.place_lever(exit_rooms[exit], LeverTarget::Exit(exit)))
            {
                self.level.exits[exit].set_lock(Some(lock), self.sim);
            }
        }
    }

    /// Places a stage's chests, each in a different room that will still be standing well after the stage begins.
    fn place_sealed_chests(&mut self, stage: u8) {
        let collapse = &self.rules.content.collapse;
        let Some(def) = collapse.stage(stage) else { return };
        let plan = &self.level.plan;
        let outer_rooms = plan.rooms.len() * usize::from(collapse.cave_ins.outer_rooms) / 100;
        let skipped = match stage {
            CollapseSchedule::FINAL => (outer_rooms + plan.rooms.len()) / 2 - 1,
            CollapseSchedule::CAVE_INS => outer_rooms / 2,
            _ => 0,
        };
        let mut rooms: Vec<usize> =
            plan.fall_order[skipped..].iter().copied().filter(|&room| plan.rooms[room].is_open_ground).collect();
        self.rng.shuffle(&mut rooms);
        rooms.truncate((usize::from(def.chests) * plan.rooms.len()).div_ceil(ROOMS_PER_CHEST_COUNT));
        for room in rooms {
            if let Some(tile) = self.take_prominent_tile(room) {
                let tier = self.level.lucky_tier(def.chest_tier);
                self.level.loot.add_sealed_chest(tier, Seal::Stage(stage), tile.centre(), self.rules, self.sim);
            }
        }
    }
}
