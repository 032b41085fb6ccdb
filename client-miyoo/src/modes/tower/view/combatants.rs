//! Draws a Tower battle's animals and enemies, and the visual cues (tells) of a boss's mechanic.

use protocol::{
    BATTLE_TICK_MS, BattleEnemyState, BattlePlayerCard, BattlePlayerState, CounterPotion, SafeWindow, Target, Tell,
    TickSpan,
};

use super::animations::{Animation, Animations, flash_id, idle_offset_ms};
use super::backdrop::{BattlePose, SHADOW_RADIUS, draw_with_shadow, pose_sprite, target_position};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, WorldDrawList};
use crate::gfx::effects::FixedCameraEffects;
use crate::modes::tower::state::ClientBattle;
use crate::ui::colour::INK;

/// The length of an attack or hurt animation.
const ANIMATION_MS: u32 = 320;
/// How far an attacker lunges.
const LUNGE_PIXELS: i32 = 26;
/// How far a combatant is knocked back by a hit.
const RECOIL_PIXELS: i32 = 4;
const ENEMY_SHADOW_RADIUS: i32 = 13;
const BOSS_SHADOW_RADIUS: i32 = 30;
/// The boss takes its warning pose this long before a mechanic's countdown ends.
const TELL_LEAD_MS: u32 = 1500;
/// How high a boss and its copies float during the `Illusion` mechanic, so that the real one's shadow can be seen.
const HOVER_PIXELS: i32 = 8;
/// The height of an animal's centre above its feet, in world pixels.
pub(super) const ANIMAL_CENTRE_HEIGHT: i32 = 12;

/// What is needed to draw a battle's combatants and their tells for one frame.
pub(super) struct BattleFrame<'a> {
    pub atlas: &'a Atlas,
    pub battle: &'a ClientBattle,
    pub animations: &'a Animations,
    /// The source of hit flashes, unless the player has turned them off.
    pub flash_effects: Option<&'a FixedCameraEffects>,
    pub now_ms: u32,
    /// The battle time, extrapolated from the last state.
    pub clock_ms: u32,
    /// Whether the player's own guard is up, which the server may not know yet.
    pub is_guarding: bool,
}

impl BattleFrame<'_> {
    pub fn draw(&self, world: &mut WorldDrawList) {
        let ClientBattle { card, state, .. } = self.battle;
        for (player, (BattlePlayerCard { animals, .. }, team)) in (0..).zip(card.players.iter().zip(&state.players)) {
            for (animal, (combatant, &health)) in (0..).zip(animals.iter().zip(&team.health)) {
                let (at, primitive) = self.sprite(Target::Animal { player, animal }, &combatant.art, health > 0, None);
                draw_with_shadow(world, at, SHADOW_RADIUS, primitive);
                if health > 0 {
                    self.draw_overlays(world, at, player, team, animal == team.lead);
                }
            }
        }
        for (index, (combatant, enemy)) in (0..).zip(card.enemies.iter().zip(&state.enemies)) {
            self.draw_enemy(world, index, &combatant.art, enemy);
        }
        self.draw_tells(world);
    }

    /// Draws the shields and markers on one of a player's living animals.
    fn draw_overlays(
        &self,
        world: &mut WorldDrawList,
        (x, y): (i32, i32),
        player: u8,
        team: &BattlePlayerState,
        is_lead: bool,
    ) {
        let ClientBattle { card, state, .. } = self.battle;
        if state.tick < team.barrier_until {
            self.draw_in_air(world, "fx.barrier", (x, y), ANIMAL_CENTRE_HEIGHT);
        }
        let is_guarding = if player == card.me { self.is_guarding } else { state.tick < team.guard_until };
        if is_guarding {
            self.draw_in_air(world, "fx.guard", (x + 16, y), ANIMAL_CENTRE_HEIGHT);
        }
        if is_lead {
            self.draw_in_air(world, "tower.flag", (x - 17, y), 6);
        }
        match state.tell() {
            Some(Tell::Strings(SafeWindow::Closing | SafeWindow::Shut, _)) => {
                self.draw_in_air(world, "tell.strings", (x, y), ANIMAL_CENTRE_HEIGHT);
            }
            Some(Tell::Mark(marked)) if marked == player => self.draw_in_air(world, "tell.mark", (x, y), 34),
            _ => {}
        }
    }

    fn draw_enemy(&self, world: &mut WorldDrawList, index: u8, art: &str, enemy: &BattleEnemyState) {
        let Some(health) = enemy.health else { return };
        let (at, primitive) = self.sprite(Target::Enemy(index), art, health > 0, self.held_pose(enemy));
        match self.battle.state.tell() {
            Some(Tell::Illusion { is_shuffling: true }) if health > 0 => {
                let (left, _) = target_position(&self.battle.card, Target::Enemy(0));
                let percent = (self.now_ms / 12 + 33 * u32::from(index)) % 100;
                let x = left + 2 * percent.abs_diff(50) as i32;
                world.push_lifted(Layer::Standing, (x, at.1), HOVER_PIXELS, primitive);
            }
            Some(Tell::Illusion { is_shuffling: false }) if health > 0 => {
                world.push_lifted(Layer::Standing, at, HOVER_PIXELS, primitive);
                if enemy.has_shadow {
                    draw_illusion_shadow(world, at);
                }
            }
            Some(_) => draw_with_shadow(world, at, BOSS_SHADOW_RADIUS, primitive),
            None => draw_with_shadow(world, at, ENEMY_SHADOW_RADIUS, primitive),
        }
    }

    /// Returns a target's position and sprite. `held_pose` is a pose to show instead of idling.
    fn sprite(
        &self,
        target: Target,
        art: &str,
        is_alive: bool,
        held_pose: Option<BattlePose>,
    ) -> ((i32, i32), Primitive) {
        let is_enemy = matches!(target, Target::Enemy(_));
        let (pose, age_ms, advance) = match (self.animations.latest(target, self.now_ms), held_pose) {
            (Some((Animation::Death, age_ms)), _) if !is_alive => (BattlePose::Die, age_ms, 0),
            _ if !is_alive => (BattlePose::Die, u32::MAX, 0),
            (Some((Animation::Attack, age_ms @ ..ANIMATION_MS)), _) => {
                let pose = if held_pose == Some(BattlePose::Tell) { BattlePose::Tell } else { BattlePose::Attack };
                (pose, age_ms, out_and_back(age_ms, LUNGE_PIXELS))
            }
            (Some((Animation::Hurt, age_ms @ ..ANIMATION_MS)), _) => {
                (held_pose.unwrap_or(BattlePose::Hurt), age_ms, -out_and_back(age_ms, RECOIL_PIXELS))
            }
            (_, Some(held_pose)) => (held_pose, self.now_ms, 0),
            // A boss's copies idle in sync, so that their timing does not give away the real one.
            _ if is_enemy && self.battle.state.tell().is_some() => (BattlePose::Idle, self.now_ms, 0),
            _ => (BattlePose::Idle, self.now_ms + idle_offset_ms(target), 0),
        };
        let (x, y) = target_position(&self.battle.card, target);
        let x = if is_enemy { x - advance } else { x + advance };
        let flash = self.flash_effects.and_then(|effects| effects.flash_colour(flash_id(target)));
        let frame = pose_sprite(self.atlas, art, pose).frame_at(age_ms);
        ((x, y), Primitive::Sprite(frame, SpriteStyle { silhouette: flash, ..SpriteStyle::default() }))
    }

    /// Returns the pose that an enemy shows instead of idling, if any. A boss mechanic's warning pose takes priority
    /// over an attack's windup, which the HUD also shows as a bar.
    fn held_pose(&self, enemy: &BattleEnemyState) -> Option<BattlePose> {
        let is_near = |end: u32| self.clock_ms + TELL_LEAD_MS >= end.saturating_mul(BATTLE_TICK_MS);
        let is_telling = match self.battle.state.tell() {
            Some(Tell::Regrowth { is_interrupted: true, .. }) if enemy.attack.is_none() => {
                return Some(BattlePose::Broken);
            }
            Some(
                Tell::Gaze(TickSpan { end, .. })
                | Tell::Regrowth { is_interrupted: false, span: TickSpan { end, .. }, .. },
            ) => is_near(end),
            Some(Tell::Hearing) => !self.battle.has_counter(CounterPotion::Stealth),
            Some(Tell::Mark(_)) => enemy.attack.is_some(),
            Some(Tell::Shame { is_enraged }) => is_enraged,
            Some(Tell::Lag { .. }) => enemy.attack.is_none() && self.battle.would_extend_cooldowns(),
            Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) => window != SafeWindow::Open,
            Some(Tell::Illusion { is_shuffling }) => is_shuffling,
            _ => false,
        };
        let is_winding_up =
            enemy.attack.is_some_and(|attack| self.clock_ms < attack.windup.end.saturating_mul(BATTLE_TICK_MS));
        let has_lunged = enemy.attack.is_some() && !is_winding_up;
        if is_telling && !(has_lunged && self.battle.is_anyone_marked()) {
            Some(BattlePose::Tell)
        } else {
            is_winding_up.then_some(BattlePose::Windup)
        }
    }

    /// Draws the floating cues of the boss's `Gaze` and `Hearing` mechanics.
    fn draw_tells(&self, world: &mut WorldDrawList) {
        match self.battle.state.tell() {
            Some(Tell::Gaze(span)) => {
                let passed_ticks =
                    self.clock_ms.saturating_sub(span.start.saturating_mul(BATTLE_TICK_MS)) / BATTLE_TICK_MS;
                let total_ticks = span.ticks().max(1);
                let frame = self.atlas.sprite("tell.eye").nth((passed_ticks * 11 / 2 / total_ticks).min(5));
                world.push(Layer::Air, (160, 74), Primitive::sprite(frame));
            }
            Some(Tell::Hearing) if !self.battle.has_counter(CounterPotion::Stealth) => {
                self.draw_in_air(world, "tell.sound", (180, 120), 0)
            }
            _ => {}
        }
    }

    fn draw_in_air(&self, world: &mut WorldDrawList, art: &str, at: (i32, i32), lift: i32) {
        world.push_lifted(Layer::Air, at, lift, Primitive::sprite(self.atlas.sprite(art).frame_at(self.now_ms)));
    }
}

/// Returns the offset of a movement that goes out to `reach` and back within one animation.
fn out_and_back(age_ms: u32, reach: i32) -> i32 {
    reach * (age_ms.min(ANIMATION_MS - age_ms) * 3).min(ANIMATION_MS) as i32 / ANIMATION_MS as i32
}

/// Draws the real boss's shadow during the `Illusion` mechanic. The shadow is how a player picks the boss out from its
/// copies, so it is solid black, which shows on any floor.
fn draw_illusion_shadow(world: &mut WorldDrawList, (x, y): (i32, i32)) {
    for (half, rows) in [(20, 2), (17, 3), (12, 4)] {
        world.push(
            Layer::Decals,
            (x - half, y - rows),
            Primitive::Fill { colour: INK, width: 2 * half, height: 2 * rows },
        );
    }
}
