//! The client's view of a Tower battle: a side view of the squad and its enemies, with predicted cooldowns.

mod animations;
pub mod backdrop;
mod callouts;
mod combatants;
mod feedback;

use std::rc::Rc;

use protocol::{BATTLE_TICK_MS, BattleAction, BattleState, ClientMessage, Command, Cooldown, CooldownState, GameEvent};

use self::animations::Animations;
use self::callouts::Callouts;
use self::combatants::BattleFrame;
use self::feedback::Feedback;
use crate::audio::AudioQueue;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::WorldDrawList;
use crate::gfx::effects::FixedCameraEffects;
use crate::modes::tower::state::ClientBattle;
use crate::net::session::Session;
use crate::saves::Settings;
use crate::ui::{Painter, Toasts};

/// The maximum time that the battle clock advances past the last state from the server.
const MAX_EXTRAPOLATION_MS: u32 = 2 * BATTLE_TICK_MS;
/// How long before the server's cooldown ends an act may be sent. The server buffers it until then.
const SEND_AHEAD_MS: u32 = 3 * BATTLE_TICK_MS;

/// One entry of a battle's item menu (opened with Y) or heal-an-ally menu (R2).
pub struct Choice {
    pub act: BattleAction,
    pub icon: String,
    pub label: String,
    pub count: u16,
}

pub struct BattleView {
    atlas: Rc<Atlas>,
    /// The animation clock. It stops while the battle is paused.
    now_ms: u32,
    /// The last state received.
    last_state: Option<BattleState>,
    /// The time since a state with a new tick was received.
    state_age_ms: u32,
    /// The value of `now_ms` at which each `Cooldown` ends, predicted from the player's own presses.
    ready_at_ms: [u32; 4],
    /// The value of `now_ms` at which the player's guard ends, predicted from their own press.
    guard_until_ms: u32,
    /// The index of the enemy that attacks are aimed at.
    pub target: u8,
    /// The open battle menu's entries, and the cursor's index.
    pub menu: Option<(Vec<Choice>, usize)>,
    /// The act chosen from the menu, queued until its cooldown ends.
    pub queued_act: Option<BattleAction>,
    animations: Animations,
    callouts: Callouts,
    effects: FixedCameraEffects,
}

impl BattleView {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            atlas,
            now_ms: 0,
            last_state: None,
            state_age_ms: 0,
            ready_at_ms: [0; _],
            guard_until_ms: 0,
            target: 0,
            menu: None,
            queued_act: None,
            animations: Animations::default(),
            callouts: Callouts::default(),
            effects: FixedCameraEffects::default(),
        }
    }

    /// Returns the battle time to draw: `state`'s tick, extrapolated by at most `MAX_EXTRAPOLATION_MS`.
    pub fn clock_ms(&self, state: &BattleState) -> u32 {
        state.tick.saturating_mul(BATTLE_TICK_MS).saturating_add(self.state_age_ms.min(MAX_EXTRAPOLATION_MS))
    }

    /// Returns a cooldown's remaining time and its full length.
    pub fn cooldown_ms(&self, cooldown: Cooldown, state: &BattleState) -> (u32, u32) {
        let CooldownState { ready_tick, next_ticks } = state.cooldowns[cooldown as usize];
        let ready_at_ms =
            self.ready_at_ms[cooldown as usize].max(if cooldown == Cooldown::Attack { self.guard_until_ms } else { 0 });
        let server_left_ms = ready_tick
            .saturating_mul(BATTLE_TICK_MS)
            .saturating_sub(self.clock_ms(state).saturating_add(SEND_AHEAD_MS));
        (ready_at_ms.saturating_sub(self.now_ms).max(server_left_ms), u32::from(next_ticks) * BATTLE_TICK_MS)
    }

    /// Sends an act and plays its feedback at once, unless it is on cooldown or the connection is down. Returns whether
    /// it was sent.
    pub fn try_act(&mut self, act: BattleAction, session: &mut Session, sound: &mut AudioQueue) -> bool {
        let Some(battle) = session.battle().filter(|_| session.outage.is_none()) else { return false };
        if let Some(cooldown) = act.cooldown() {
            let (0, length) = self.cooldown_ms(cooldown, &battle.state) else { return false };
            self.ready_at_ms[cooldown as usize] = self.now_ms + length;
        }
        if act == BattleAction::Defend {
            self.guard_until_ms = self.now_ms + u32::from(battle.state.guard_ticks) * BATTLE_TICK_MS;
        }
        self.feedback(battle, sound).on_act(battle.card.me, act);
        session.send(&ClientMessage::Command(Command::Act(act)));
        true
    }

    pub fn update(
        &mut self,
        elapsed_ms: u32,
        session: &mut Session,
        settings: &Settings,
        sound: &mut AudioQueue,
        toasts: &mut Toasts,
    ) {
        let elapsed_ms = if session.is_paused() { 0 } else { elapsed_ms };
        let Some((battle, events)) = session.battle_with_events() else { return };
        let before = self.last_state.as_ref().map(|last_state| self.clock_ms(last_state));
        self.now_ms += elapsed_ms;
        self.state_age_ms = self.state_age_ms.saturating_add(elapsed_ms);
        if self.last_state.as_ref() != Some(&battle.state) {
            let last_state = self.last_state.take();
            if last_state.as_ref().is_none_or(|last_state| last_state.tick != battle.state.tick) {
                self.state_age_ms = 0;
            }
            self.feedback(battle, sound).on_state_change(last_state.as_ref());
            self.last_state = Some(battle.state.clone());
        }
        let clock = self.clock_ms(&battle.state);
        self.feedback(battle, sound).on_time_passed(before.unwrap_or(clock)..clock);
        for event in events {
            match event {
                GameEvent::Battle(battle_event) => self.feedback(battle, sound).on_event(battle_event),
                GameEvent::Notice { text, kind, .. } => {
                    toasts.show(&text, None);
                    sound.play(kind.sound());
                }
                _ => {}
            }
        }
        if !battle.is_targetable(self.target) {
            self.cycle_target(1, battle);
        }
        self.effects.update(elapsed_ms, settings.shake);
    }

    /// Moves the target to the next living enemy, or to the previous one if `delta` is -1.
    pub fn cycle_target(&mut self, delta: i32, battle: &ClientBattle) {
        let count = battle.state.enemies.len() as i32;
        let mut others = (1..=count).map(|steps| (i32::from(self.target) + delta * steps).rem_euclid(count) as u8);
        self.target = others.find(|&enemy| battle.is_targetable(enemy)).unwrap_or(self.target);
    }

    pub fn draw(&self, world: &mut WorldDrawList, battle: &ClientBattle, settings: &Settings) {
        backdrop::draw(world, &self.atlas, &battle.card.scenery, self.now_ms);
        let battle_frame = BattleFrame {
            atlas: &self.atlas,
            battle,
            animations: &self.animations,
            flash_effects: settings.flashes.then_some(&self.effects),
            now_ms: self.now_ms,
            clock_ms: self.clock_ms(&battle.state),
            is_guarding: self.now_ms < self.guard_until_ms,
        };
        battle_frame.draw(world);
        self.effects.draw(world);
    }

    pub fn draw_callouts(&self, ui: &mut Painter, battle: &ClientBattle) {
        self.callouts.draw(ui, battle, self.now_ms);
    }

    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui);
    }

    fn feedback<'a>(&'a mut self, battle: &'a ClientBattle, sound: &'a mut AudioQueue) -> Feedback<'a> {
        let Self { atlas, now_ms, animations, callouts, effects, .. } = self;
        Feedback { battle, atlas, now_ms: *now_ms, animations, callouts, effects, sound }
    }
}
