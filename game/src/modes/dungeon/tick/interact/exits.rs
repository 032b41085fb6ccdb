//! Finding and unlocking exits, and extracting at them.

use protocol::{DijkstraMap, ExitLock, NoticeKind, TILE, Tile};

use super::InteractContext;
use crate::content::TICK_RATE;
use crate::modes::dungeon::hero::{Activity, Channel, HeroState};
use crate::modes::dungeon::level::exits::EXIT_RADIUS;
use crate::modes::dungeon::level::visual_effects::Fx;
use crate::modes::dungeon::objective::Objective;

const EXIT_DISCOVERY_RANGE: i32 = 9 * TILE;
/// The walking distance from an exit at which its wave of enemies appears, in tiles.
const WAVE_STEPS: u16 = 5;

impl InteractContext<'_> {
    /// Records the exits that the hero sees for the first time. If the whole map is shown from the start, it sees them
    /// all.
    pub(super) fn discover_exits(&mut self, objective: &mut dyn Objective) {
        let here = self.hero.body.position;
        for exit in self.level.exits.iter().filter(|exit| !exit.is_closed()).map(|exit| exit.thing.position) {
            let is_seen = !self.level.zone.is_dark || self.level.is_in_view(here, exit, EXIT_DISCOVERY_RANGE);
            if is_seen && self.hero.exploration.find_exit(exit.tile()) {
                objective.on_exit_found(self.hero, self.effects);
            }
        }
    }

    /// Pays what a locked exit asks for, if the hero has it. The exit then stays open for everyone.
    pub(super) fn unlock_exit(&mut self, index: usize) {
        let inventory = &mut self.hero.inventory;
        match self.level.exits[index].lock() {
            Some(ExitLock::Key) if inventory.has_key => inventory.has_key = false,
            Some(ExitLock::Toll(crux)) if inventory.crux >= crux => inventory.crux -= crux,
            Some(ExitLock::Key) => return self.refuse("Locked. An elite guards the key."),
            Some(ExitLock::Toll(_)) => return self.refuse("You have not found enough Crux."),
            Some(ExitLock::Lever) | None => return self.refuse("The bars hold. Find the lever."),
        }
        let exit = &mut self.level.exits[index];
        exit.set_lock(None, self.sim);
        self.level.visuals.spawn_effect(Fx::new("fx.unseal", "toll"), exit.thing.position, self.sim);
        self.hero.notify("The exit is unlocked.", NoticeKind::ExitsOpen, None, self.effects);
    }

    /// Starts or cancels the hero's extraction.
    pub(super) fn update_extraction(&mut self, wants_to_extract: bool) {
        let here = self.hero.body.position;
        let now = self.sim.now;
        let opens_at = self.rules.ruleset.exits_open.0;
        let is_standing = self.hero.state == HeroState::Playing(Activity::Standing);
        self.hero.recall.take_if(|_| is_standing);
        match self.level.exits.iter().position(|exit| exit.is_usable() && here.within(exit.thing.position, EXIT_RADIUS))
        {
            _ if self.hero.recall.is_some() => {}
            None => drop(self.hero.state.cancel_extraction()),
            Some(_) if wants_to_extract && now < opens_at => {
                self.refuse(&format!("The exit wakes in {} s.", (opens_at - now).div_ceil(TICK_RATE)));
            }
            Some(exit) if wants_to_extract && is_standing => {
                self.hero.state = HeroState::Playing(Activity::Extracting(Channel::start(now, self.hero.client_tick)));
                self.draw_wave(exit);
            }
            Some(_) => {}
        }
    }

    /// Summons a wave of enemies around an exit of a collapsing dungeon, unless one came there lately.
    fn draw_wave(&mut self, index: usize) {
        let rules = &self.rules.content.collapse.exits;
        let exit = &mut self.level.exits[index];
        let packs = rules.wave_packs[usize::from(self.rules.stage(self.sim.now))];
        if self.rules.collapse.is_none() || self.sim.now < exit.next_wave_at || packs == 0 {
            return;
        }
        exit.next_wave_at = self.sim.now + rules.wave_rest.0;
        let centre = exit.thing.position.tile();
        let distances = DijkstraMap::from_walkable(&self.level.terrain, [centre], WAVE_STEPS);
        let is_spot =
            |&tile: &Tile| distances.distance(tile) == Some(WAVE_STEPS) && self.level.terrain.in_sight(centre, tile);
        let mut spots: Vec<Tile> = centre.around(WAVE_STEPS.into()).filter(is_spot).collect();
        self.sim.ai_rng.shuffle(&mut spots);
        for spot in spots.into_iter().take(packs.into()) {
            self.level.summon_pack(spot.centre(), false, self.rules, self.sim);
        }
        self.hero.notify("They heard that. Hold on!", NoticeKind::Wave, None, self.effects);
    }
}
