//! Runs the special rooms: announces each to a hero who enters it, and advances the lock-in fights.

use protocol::{CollapseSchedule, NoticeKind, Rarity};

use super::interact::InteractContext;
use crate::content::Entrance;
use crate::mode::Effects;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::offers::LockIn;
use crate::modes::dungeon::world::{Rules, SimContext, World};

/// The time between updates, which is short enough that no player notices the wait.
const INTERVAL_TICKS: u32 = 8;

pub(crate) fn update(World { rules, sim, levels, heroes, .. }: &mut World, effects: &mut Effects) {
    if !sim.now.is_multiple_of(INTERVAL_TICKS) {
        return;
    }
    for hero in heroes.iter_mut().filter(|hero| hero.is_up()) {
        announce_room(hero, &levels[usize::from(hero.depth)], effects);
    }
    for level in levels {
        for mut lock_in in std::mem::take(&mut level.lock_ins) {
            let mut fight = Fight { lock_in: &mut lock_in, level, heroes, rules, sim, effects };
            if !fight.advance() {
                level.lock_ins.push(lock_in);
            }
        }
    }
}

fn announce_room(hero: &mut Hero, level: &Level, effects: &mut Effects) {
    if let Some(room) = level.plan.room_at(hero.body.position.tile())
        && let Some(def) = &level.plan.rooms[room].special
        && hero.exploration.special_rooms.insert(room)
    {
        let kind = if def.entrance == Entrance::Cracked { NoticeKind::Secret } else { NoticeKind::Info };
        hero.notify(&def.announcement, kind, Some(Rarity::Rare), effects);
    }
}

/// The context for one lock-in fight.
struct Fight<'a> {
    lock_in: &'a mut LockIn,
    level: &'a mut Level,
    heroes: &'a mut [Hero],
    rules: &'a Rules,
    sim: &'a mut SimContext,
    effects: &'a mut Effects,
}

impl Fight<'_> {
    /// Sends the next wave once the last is dead, and gives the reward after the final one. Returns whether it has.
    ///
    /// The doors open early if no standing hero is inside, or when the cave-ins begin, so that they never trap anyone.
    fn advance(&mut self) -> bool {
        let inside = self.standing_heroes();
        if inside.is_empty() || self.rules.stage(self.sim.now) >= CollapseSchedule::CAVE_INS {
            self.open_doors();
        }
        self.return_strays();
        let is_wave_alive =
            self.level.enemies.iter().any(|it| it.is_alive() && self.lock_in.enemies.contains(&it.thing.id));
        if is_wave_alive || inside.is_empty() {
            return false;
        }
        if self.lock_in.waves_left > 0 {
            self.send_wave(&inside);
            return false;
        }
        self.open_doors();
        for (nth, &seat) in inside.iter().enumerate() {
            let Self { level, rules, sim, effects, .. } = self;
            let mut ctx = InteractContext { hero: &mut self.heroes[seat], level, rules, sim, effects };
            ctx.give_personal_reward(self.lock_in.offer);
            if nth == 0 {
                ctx.drop_reward(self.lock_in.offer);
            }
        }
        true
    }

    /// Puts back any enemy of the wave that has leapt over the bars, since the fight could not end without it.
    fn return_strays(&mut self) {
        let room = &self.level.plan.rooms[self.level.offers[self.lock_in.offer].room];
        for enemy in self.level.enemies.iter_mut().filter(|it| self.lock_in.enemies.contains(&it.thing.id)) {
            if !self.lock_in.doors.is_empty() && enemy.is_alive() && !room.area.contains(enemy.thing.position.tile()) {
                enemy.teleport(room.centre.centre());
            }
        }
    }

    /// Returns the indices of the heroes who are up and in the fight's room.
    fn standing_heroes(&self) -> Vec<usize> {
        let area = self.level.plan.rooms[self.level.offers[self.lock_in.offer].room].area;
        let is_inside =
            |it: &&Hero| it.is_up() && it.depth == self.level.zone.depth && area.contains(it.body.position.tile());
        self.heroes.iter().filter(is_inside).map(|hero| hero.seat.index()).collect()
    }

    fn send_wave(&mut self, inside: &[usize]) {
        let offer = &self.level.offers[self.lock_in.offer];
        let Some(def) = offer.def.price.fight else { return };
        let mut spots = self.level.plan.rooms[offer.room].enemy_spots.clone();
        self.sim.ai_rng.shuffle(&mut spots);
        self.lock_in.waves_left -= 1;
        self.lock_in.enemies.clear();
        let elites = if self.lock_in.waves_left == 0 { def.elites.into() } else { 0 };
        let packs = elites + self.sim.ai_rng.roll(def.packs);
        for (nth, spot) in (0..packs).zip(spots.iter().cycle()) {
            let pack = self.level.summon_pack(spot.centre(), nth < elites, self.rules, self.sim);
            self.lock_in.enemies.extend(pack.iter().map(|enemy| enemy.thing.id));
        }
        let text = match def.waves {
            ..=1 => "Fight!".into(),
            waves => format!("Wave {} of {waves}", waves - self.lock_in.waves_left),
        };
        for &seat in inside {
            self.heroes[seat].notify(&text, NoticeKind::Wave, None, self.effects);
        }
        if self.lock_in.waves_left + 1 == def.waves && self.rules.stage(self.sim.now) < CollapseSchedule::CAVE_INS {
            self.bar_doors();
        }
    }

    /// Bars the room's open doorways. Anyone who stands in one is moved to the middle of the room.
    fn bar_doors(&mut self) {
        let Level { plan, doors, terrain, offers, enemies, zone, .. } = &mut *self.level;
        let room = offers[self.lock_in.offer].room;
        let centre = plan.rooms[room].centre.centre();
        for (doorway, _) in plan.doorways(room) {
            if terrain.kind(doorway[0]).solid {
                continue;
            }
            self.lock_in.doors.push(doors.bar(doorway, None, terrain, self.sim));
            for enemy in enemies.iter_mut().filter(|it| it.is_alive() && doorway.contains(&it.thing.position.tile())) {
                enemy.teleport(centre);
            }
            for hero in self.heroes.iter_mut().filter(|hero| hero.depth == zone.depth && hero.is_playing()) {
                if doorway.contains(&hero.body.position.tile()) {
                    hero.body.position = centre;
                }
                hero.step_clear_of_walls(terrain);
            }
        }
    }

    fn open_doors(&mut self) {
        for door in self.lock_in.doors.drain(..) {
            self.level.doors.unbar(door, &mut self.level.terrain, self.sim.now);
        }
    }
}
