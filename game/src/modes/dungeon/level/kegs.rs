//! Powder kegs: a hit lights one, and its blast hurts everyone and lights the kegs near it.

use protocol::Pose;

use super::Level;
use super::hazards::Hazard;
use super::visual_effects::Fx;
use crate::content::TICK_RATE;
use crate::core::entities::set_pose;
use crate::modes::dungeon::world::{Rules, SimContext};

const FUSE_TICKS: u32 = TICK_RATE;

impl Level {
    /// Lights a keg's fuse, unless it is lit already, and telegraphs the blast.
    pub fn light_keg(&mut self, index: usize, rules: &Rules, sim: &mut SimContext) {
        let keg = &mut self.props.kegs[index];
        if keg.explodes_at.is_some() {
            return;
        }
        let tick = sim.now + FUSE_TICKS;
        let at = keg.thing.position;
        keg.explodes_at = Some(tick);
        set_pose(&mut keg.thing, Pose::Windup, sim.now);
        let def = &rules.content.special_rooms.keg;
        let blast = Hazard::environmental(def.radius.0, at, tick, def.atk, "A powder keg", self.tuning.enemy_scaling);
        self.visuals.spawn_effect(Fx::sound_only("fuse"), at, sim);
        self.hazards.schedule(blast, Fx::new("fx.bomb", "bomb"), &mut self.visuals, sim);
    }

    /// Destroys the kegs whose fuses have run out, and lights those in their blasts.
    pub(super) fn explode_kegs(&mut self, rules: &Rules, sim: &mut SimContext) {
        for index in 0..self.props.kegs.len() {
            let keg = &mut self.props.kegs[index];
            if keg.thing.pose == Pose::Die || keg.explodes_at.is_none_or(|tick| sim.now < tick) {
                continue;
            }
            set_pose(&mut keg.thing, Pose::Die, sim.now);
            let at = keg.thing.position;
            for other in 0..self.props.kegs.len() {
                if at.within(self.props.kegs[other].thing.position, rules.content.special_rooms.keg.radius.0) {
                    self.light_keg(other, rules, sim);
                }
            }
        }
    }
}
