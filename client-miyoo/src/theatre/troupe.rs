//! Animates and draws a Tower battle's animals and enemies, and a boss's tells.

use protocol::{BATTLE_TICK_MS, Counter, FoeState, Target, Tell, ThingId, Window};

use super::set::{self, index, offbeat, posed};
use crate::art::Atlas;
use crate::effects::Effects;
use crate::scene::{Layer, Look, Style, World};
use crate::session::Fight;
use crate::ui::colour::INK;

/// The length of an attack or hurt animation.
const MOVE_MS: u32 = 320;
/// How far an attacker lunges.
const LUNGE: i32 = 26;
/// How long before its countdown ends a boss shows its tell.
const LAST_MOMENTS_MS: u32 = 1500;
/// How high an illusion's copies float, so that the real boss's shadow can be seen.
const HOVER: i32 = 8;
/// The height of an animal's centre above its feet, in pixels.
pub(super) const HEART: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Attack,
    Hurt,
    Fall,
}

#[derive(Default)]
pub(super) struct Troupe {
    /// Each target's latest animation and its start time, indexed by `target_index`.
    moves: [Option<(Move, u32)>; 13],
    /// The player who acted last.
    pub striker: u8,
}

/// Everything needed to draw one frame of a battle.
pub(super) struct Moment<'a> {
    pub atlas: &'a Atlas,
    pub fight: &'a Fight,
    pub flashes: Option<&'a Effects>,
    pub now: u32,
    /// The battle time, extrapolated from the last state.
    pub clock: u32,
    /// Whether the player's own guard is up, which the server may not know yet.
    pub guards: bool,
}

pub(super) fn thing(target: Target) -> ThingId {
    ThingId(index(target) as u16)
}

impl Troupe {
    pub fn start(&mut self, target: Target, what: Move, now: u32) {
        self.moves[index(target)] = Some((what, now));
    }

    pub fn draw(&self, world: &mut World, moment: &Moment) {
        let Fight { card, state, .. } = moment.fight;
        for (player, ((_, animals), fighters)) in (0..).zip(card.players.iter().zip(&state.players)) {
            let guards = if player == card.me { moment.guards } else { state.tick < fighters.guard };
            for (animal, (combatant, &health)) in (0..).zip(animals.iter().zip(&fighters.health)) {
                let target = Target::Animal(player, animal);
                let (at, look) = self.figure(target, &combatant.art, health > 0, None, moment);
                set::stand(world, at, 10, look);
                let is_strung = matches!(state.tell, Some((_, Tell::Strings(Window::Closing | Window::Shut, _))));
                let worn = [
                    (state.tick < fighters.barrier, "fx.barrier", (0, HEART)),
                    (guards, "fx.guard", (16, HEART)),
                    (animal == fighters.lead, "tower.flag", (-17, 6)),
                    (is_strung, "tell.strings", (0, HEART)),
                    (matches!(state.tell, Some((_, Tell::Mark(marked))) if marked == player), "tell.mark", (0, 34)),
                ];
                for (_, art, (ahead, lift)) in worn.into_iter().filter(|it| it.0 && health > 0) {
                    moment.hang(world, art, (at.0 + ahead, at.1), lift);
                }
            }
        }
        for (place, (combatant, foe)) in (0..).zip(card.foes.iter().zip(&state.foes)) {
            let Some(health) = foe.health else { continue };
            let (at, look) = self.figure(Target::Foe(place), &combatant.art, health > 0, moment.stance(foe), moment);
            match state.tell {
                Some((_, Tell::Illusion { is_shuffling })) if health > 0 => {
                    let sway = if is_shuffling { (moment.now / 12 + 33 * u32::from(place)) % 100 } else { 50 };
                    let x = if is_shuffling {
                        set::spot(card, Target::Foe(0)).0 + 2 * sway.abs_diff(50) as i32
                    } else {
                        at.0
                    };
                    world.raise(Layer::Standing, (x, at.1), HOVER, look);
                    if foe.has_shadow && !is_shuffling {
                        draw_the_one_shadow(world, at);
                    }
                }
                Some(_) => set::stand(world, at, 30, look),
                None => set::stand(world, at, 13, look),
            }
        }
        moment.draw_omens(world);
    }

    /// Returns a target's position and sprite. `held_pose` is a pose to show instead of idling.
    fn figure(
        &self,
        target: Target,
        art: &str,
        is_alive: bool,
        stance: Option<&str>,
        moment: &Moment,
    ) -> ((i32, i32), Look) {
        let (last, (x, y)) = (
            self.moves[index(target)].map(|(what, since)| (what, moment.now - since)),
            set::spot(&moment.fight.card, target),
        );
        let ahead = if matches!(target, Target::Foe(_)) { -1 } else { 1 };
        // The offset of a lunge, which goes out and back.
        let swing = |age: u32, reach: i32| reach * (age.min(MOVE_MS - age) * 3).min(MOVE_MS) as i32 / MOVE_MS as i32;
        let (pose, age, step) = match (last, stance) {
            (Some((Move::Fall, age)), _) if !is_alive => ("die", age, 0),
            _ if !is_alive => ("die", u32::MAX, 0),
            (Some((Move::Attack, age @ ..MOVE_MS)), _) => {
                (stance.filter(|&it| it == "tell").unwrap_or("attack"), age, swing(age, LUNGE))
            }
            (Some((Move::Hurt, age @ ..MOVE_MS)), _) => (stance.unwrap_or("hurt"), age, -swing(age, 4)),
            (_, Some(stance)) => (stance, moment.now, 0),
            // A boss's copies idle in sync, so that their timing does not give away the real one.
            _ if moment.fight.state.tell.is_some() && ahead < 0 => ("idle", moment.now, 0),
            _ => ("idle", moment.now + offbeat(target), 0),
        };
        let style =
            Style { flash: moment.flashes.and_then(|effects| effects.flash(thing(target))), ..Style::default() };
        ((x + ahead * step, y), Look::Sprite(posed(moment.atlas, art, pose).at(age), style))
    }
}

impl Moment<'_> {
    /// Returns the pose that an enemy holds. A boss mechanic's tell takes priority over a windup, which has its own
    /// bar.
    fn stance(&self, foe: &FoeState) -> Option<&'static str> {
        let is_near = |end: u32| self.clock + LAST_MOMENTS_MS >= end.saturating_mul(BATTLE_TICK_MS);
        let is_telling = match self.fight.state.tell.map(|(_, tell)| tell) {
            Some(Tell::Regrowth { is_broken: true, .. }) if foe.blow.is_none() => return Some("broken"),
            Some(Tell::Gaze((_, end)) | Tell::Regrowth { is_broken: false, span: (_, end), .. }) => is_near(end),
            Some(Tell::Hearing) => !self.fight.has_drunk(Counter::Stealth),
            Some(Tell::Mark(_)) => foe.blow.is_some(),
            Some(Tell::Shame { is_enraged }) => is_enraged,
            Some(Tell::Lag { .. }) => foe.blow.is_none() && self.fight.would_be_hasty(),
            Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) => window != Window::Open,
            Some(Tell::Illusion { is_shuffling }) => is_shuffling,
            _ => false,
        };
        let is_winding_up = foe.blow.is_some_and(|blow| self.clock < blow.windup.1.saturating_mul(BATTLE_TICK_MS));
        let has_lunged = foe.blow.is_some() && !is_winding_up;
        if is_telling && !(has_lunged && self.fight.is_marked()) {
            Some("tell")
        } else {
            is_winding_up.then_some("windup")
        }
    }

    /// Draws the tells that float in front of a boss.
    fn draw_omens(&self, world: &mut World) {
        match self.fight.state.tell {
            Some((_, Tell::Gaze((start, end)))) => {
                let (gone, whole) =
                    (self.clock.saturating_sub(start.saturating_mul(BATTLE_TICK_MS)), end.saturating_sub(start).max(1));
                let frame = self.atlas.sprite("tell.eye").nth((gone / BATTLE_TICK_MS * 11 / 2 / whole).min(5));
                world.stamp(Layer::Air, (160, 74), Look::Sprite(frame, Style::default()));
            }
            Some((_, Tell::Hearing)) if !self.fight.has_drunk(Counter::Stealth) => {
                self.hang(world, "tell.sound", (180, 120), 0)
            }
            _ => {}
        }
    }

    fn hang(&self, world: &mut World, art: &str, (x, y): (i32, i32), lift: i32) {
        let look = Look::Sprite(self.atlas.sprite(art).at(self.now), Style::default());
        world.raise(Layer::Air, (x, y), lift, look);
    }
}

/// Draws the real boss's shadow during an illusion. It is the tell, so it is solid black to show on any floor.
fn draw_the_one_shadow(world: &mut World, (x, y): (i32, i32)) {
    for (half, rows) in [(20, 2), (17, 3), (12, 4)] {
        world.stamp(
            Layer::Markings,
            (x - half, y - rows),
            Look::Block { colour: INK, width: 2 * half, height: 2 * rows },
        );
    }
}
