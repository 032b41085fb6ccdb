//! Animates and draws a Tower battle's animals and enemies, and a boss's tells.

use protocol::{BATTLE_TICK_MS, BattleEnemyState, CounterPotion, SafeWindow, Target, Tell, ThingId};

use super::backdrop::{self, idle_offset_ms, pose_sprite, target_index};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, WorldDrawList};
use crate::gfx::effects::Effects;
use crate::net::session::ClientBattle;
use crate::ui::colour::INK;

/// The length of an attack or hurt animation.
const ANIMATION_MS: u32 = 320;
/// How far an attacker lunges.
const LUNGE_PIXELS: i32 = 26;
/// How long before its countdown ends a boss shows its tell.
const TELL_LEAD_MS: u32 = 1500;
/// How high an illusion's copies float, so that the real boss's shadow can be seen.
const HOVER_PIXELS: i32 = 8;
/// The height of an animal's centre above its feet, in pixels.
pub(super) const CENTRE_HEIGHT: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Animation {
    Attack,
    Hurt,
    Fall,
}

#[derive(Default)]
pub(super) struct Animations {
    /// Each target's latest animation and its start time, indexed by `target_index`.
    latest: [Option<(Animation, u32)>; 13],
    /// The player who acted last.
    pub last_actor: u8,
}

/// Everything needed to draw one frame of a battle.
pub(super) struct BattleFrame<'a> {
    pub atlas: &'a Atlas,
    pub battle: &'a ClientBattle,
    pub flashes: Option<&'a Effects>,
    pub now_ms: u32,
    /// The battle time, extrapolated from the last state.
    pub clock_ms: u32,
    /// Whether the player's own guard is up, which the server may not know yet.
    pub is_guarding: bool,
}

pub(super) fn flash_id(target: Target) -> ThingId {
    ThingId(target_index(target) as u16)
}

impl Animations {
    pub fn start(&mut self, target: Target, animation: Animation, now_ms: u32) {
        self.latest[target_index(target)] = Some((animation, now_ms));
    }

    pub fn draw(&self, world: &mut WorldDrawList, battle_frame: &BattleFrame) {
        let ClientBattle { card, state, .. } = battle_frame.battle;
        for (player, ((_, animals), fighters)) in (0..).zip(card.players.iter().zip(&state.players)) {
            let is_guarding =
                if player == card.me { battle_frame.is_guarding } else { state.tick < fighters.guard_until };
            for (animal, (combatant, &health)) in (0..).zip(animals.iter().zip(&fighters.health)) {
                let target = Target::Animal(player, animal);
                let (at, primitive) = self.combatant_sprite(target, &combatant.art, health > 0, None, battle_frame);
                backdrop::draw_with_shadow(world, at, 10, primitive);
                let is_strung =
                    matches!(state.tell, Some((_, Tell::Strings(SafeWindow::Closing | SafeWindow::Shut, _))));
                let overlays = [
                    (state.tick < fighters.barrier_until, "fx.barrier", (0, CENTRE_HEIGHT)),
                    (is_guarding, "fx.guard", (16, CENTRE_HEIGHT)),
                    (animal == fighters.lead, "tower.flag", (-17, 6)),
                    (is_strung, "tell.strings", (0, CENTRE_HEIGHT)),
                    (matches!(state.tell, Some((_, Tell::Mark(marked))) if marked == player), "tell.mark", (0, 34)),
                ];
                for (_, art, (ahead, lift)) in overlays.into_iter().filter(|it| it.0 && health > 0) {
                    battle_frame.draw_in_air(world, art, (at.0 + ahead, at.1), lift);
                }
            }
        }
        for (index, (combatant, enemy)) in (0..).zip(card.enemies.iter().zip(&state.enemies)) {
            let Some(health) = enemy.health else { continue };
            let (at, primitive) = self.combatant_sprite(
                Target::Enemy(index),
                &combatant.art,
                health > 0,
                battle_frame.held_pose(enemy),
                battle_frame,
            );
            match state.tell {
                Some((_, Tell::Illusion { is_shuffling })) if health > 0 => {
                    let sway = if is_shuffling { (battle_frame.now_ms / 12 + 33 * u32::from(index)) % 100 } else { 50 };
                    let x = if is_shuffling {
                        backdrop::target_position(card, Target::Enemy(0)).0 + 2 * sway.abs_diff(50) as i32
                    } else {
                        at.0
                    };
                    world.push_lifted(Layer::Standing, (x, at.1), HOVER_PIXELS, primitive);
                    if enemy.has_shadow && !is_shuffling {
                        draw_illusion_shadow(world, at);
                    }
                }
                Some(_) => backdrop::draw_with_shadow(world, at, 30, primitive),
                None => backdrop::draw_with_shadow(world, at, 13, primitive),
            }
        }
        battle_frame.draw_tells(world);
    }

    /// Returns a target's position and sprite. `held_pose` is a pose to show instead of idling.
    fn combatant_sprite(
        &self,
        target: Target,
        art: &str,
        is_alive: bool,
        held_pose: Option<&str>,
        battle_frame: &BattleFrame,
    ) -> ((i32, i32), Primitive) {
        let (last, (x, y)) = (
            self.latest[target_index(target)].map(|(animation, since)| (animation, battle_frame.now_ms - since)),
            backdrop::target_position(&battle_frame.battle.card, target),
        );
        let ahead = if matches!(target, Target::Enemy(_)) { -1 } else { 1 };
        // The offset of a lunge, which goes out and back.
        let swing = |age: u32, reach: i32| {
            reach * (age.min(ANIMATION_MS - age) * 3).min(ANIMATION_MS) as i32 / ANIMATION_MS as i32
        };
        let (pose, age, step) = match (last, held_pose) {
            (Some((Animation::Fall, age)), _) if !is_alive => ("die", age, 0),
            _ if !is_alive => ("die", u32::MAX, 0),
            (Some((Animation::Attack, age @ ..ANIMATION_MS)), _) => {
                (held_pose.filter(|&it| it == "tell").unwrap_or("attack"), age, swing(age, LUNGE_PIXELS))
            }
            (Some((Animation::Hurt, age @ ..ANIMATION_MS)), _) => (held_pose.unwrap_or("hurt"), age, -swing(age, 4)),
            (_, Some(held_pose)) => (held_pose, battle_frame.now_ms, 0),
            // A boss's copies idle in sync, so that their timing does not give away the real one.
            _ if battle_frame.battle.state.tell.is_some() && ahead < 0 => ("idle", battle_frame.now_ms, 0),
            _ => ("idle", battle_frame.now_ms + idle_offset_ms(target), 0),
        };
        let style = SpriteStyle {
            flash: battle_frame.flashes.and_then(|effects| effects.flash_colour(flash_id(target))),
            ..SpriteStyle::default()
        };
        ((x + ahead * step, y), Primitive::Sprite(pose_sprite(battle_frame.atlas, art, pose).at(age), style))
    }
}

impl BattleFrame<'_> {
    /// Returns the pose that an enemy holds. A boss mechanic's tell takes priority over a windup, which has its own
    /// bar.
    fn held_pose(&self, enemy: &BattleEnemyState) -> Option<&'static str> {
        let is_near = |end: u32| self.clock_ms + TELL_LEAD_MS >= end.saturating_mul(BATTLE_TICK_MS);
        let is_telling = match self.battle.state.tell.map(|(_, tell)| tell) {
            Some(Tell::Regrowth { is_broken: true, .. }) if enemy.attack.is_none() => return Some("broken"),
            Some(Tell::Gaze((_, end)) | Tell::Regrowth { is_broken: false, span: (_, end), .. }) => is_near(end),
            Some(Tell::Hearing) => !self.battle.has_counter(CounterPotion::Stealth),
            Some(Tell::Mark(_)) => enemy.attack.is_some(),
            Some(Tell::Shame { is_enraged }) => is_enraged,
            Some(Tell::Lag { .. }) => enemy.attack.is_none() && self.battle.would_extend_cooldowns(),
            Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) => window != SafeWindow::Open,
            Some(Tell::Illusion { is_shuffling }) => is_shuffling,
            _ => false,
        };
        let is_winding_up =
            enemy.attack.is_some_and(|attack| self.clock_ms < attack.windup.1.saturating_mul(BATTLE_TICK_MS));
        let has_lunged = enemy.attack.is_some() && !is_winding_up;
        if is_telling && !(has_lunged && self.battle.is_marked()) {
            Some("tell")
        } else {
            is_winding_up.then_some("windup")
        }
    }

    /// Draws the tells that float in front of a boss.
    fn draw_tells(&self, world: &mut WorldDrawList) {
        match self.battle.state.tell {
            Some((_, Tell::Gaze((start, end)))) => {
                let (gone, whole) = (
                    self.clock_ms.saturating_sub(start.saturating_mul(BATTLE_TICK_MS)),
                    end.saturating_sub(start).max(1),
                );
                let frame = self.atlas.sprite("tell.eye").nth((gone / BATTLE_TICK_MS * 11 / 2 / whole).min(5));
                world.push(Layer::Air, (160, 74), Primitive::Sprite(frame, SpriteStyle::default()));
            }
            Some((_, Tell::Hearing)) if !self.battle.has_counter(CounterPotion::Stealth) => {
                self.draw_in_air(world, "tell.sound", (180, 120), 0)
            }
            _ => {}
        }
    }

    fn draw_in_air(&self, world: &mut WorldDrawList, art: &str, (x, y): (i32, i32), lift: i32) {
        let primitive = Primitive::Sprite(self.atlas.sprite(art).at(self.now_ms), SpriteStyle::default());
        world.push_lifted(Layer::Air, (x, y), lift, primitive);
    }
}

/// Draws the real boss's shadow during an illusion. It is the tell, so it is solid black to show on any floor.
fn draw_illusion_shadow(world: &mut WorldDrawList, (x, y): (i32, i32)) {
    for (half, rows) in [(20, 2), (17, 3), (12, 4)] {
        world.push(
            Layer::Decals,
            (x - half, y - rows),
            Primitive::Block { colour: INK, width: 2 * half, height: 2 * rows },
        );
    }
}
