//! The client's view of a Tower battle: a side view of the squad and its enemies, with predicted cooldowns.

mod feedback;
pub mod set;
mod troupe;

use std::rc::Rc;

use protocol::{Act, BATTLE_TICK_MS, BattleState, ClientMessage, Command, Cooldown, Cue};

use self::feedback::Feedback;
use self::troupe::Troupe;
use crate::art::Atlas;
use crate::audio::Soundtrack;
use crate::effects::Effects;
use crate::saves::Settings;
use crate::scene::World;
use crate::session::{Fight, Session};
use crate::ui::{Painter, Toasts};

/// How far the battle clock runs on without a new state from the server.
const COAST_MS: u32 = 2 * BATTLE_TICK_MS;
/// How long before the server's cooldown ends an act may be sent. The server buffers it until then.
const LEAD_MS: u32 = 3 * BATTLE_TICK_MS;

/// One entry of the battle menu that Y or R2 opens.
pub struct Choice {
    pub act: Act,
    pub icon: String,
    pub label: String,
    pub count: u16,
}

pub struct Theatre {
    atlas: Rc<Atlas>,
    /// The animation clock. It stops while the battle is paused.
    now: u32,
    /// The last state received.
    seen: Option<BattleState>,
    /// The time since that state's tick was received.
    age_ms: u32,
    /// When each cooldown ends, predicted from the player's own presses.
    ready: [u32; 4],
    /// When the player's guard drops, predicted likewise.
    guard: u32,
    /// The index of the enemy that attacks are aimed at.
    pub focus: u8,
    /// The open battle menu's entries, and the cursor's index.
    pub choosing: Option<(Vec<Choice>, usize)>,
    /// The act chosen from the menu, queued until its cooldown ends.
    pub chosen: Option<Act>,
    troupe: Troupe,
    effects: Effects,
    shake: (i32, i32),
}

impl Theatre {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        let (now, seen, age_ms, ready, guard, focus, choosing, chosen, troupe, effects, shake) = Default::default();
        Self { atlas, now, seen, age_ms, ready, guard, focus, choosing, chosen, troupe, effects, shake }
    }

    /// Resets all state for a new battle.
    pub fn clear(&mut self) {
        *self = Self::new(self.atlas.clone());
    }

    /// Returns the battle time that is being drawn.
    pub fn clock(&self, state: &BattleState) -> u32 {
        state.tick.saturating_mul(BATTLE_TICK_MS).saturating_add(self.age_ms.min(COAST_MS))
    }

    /// Returns a cooldown's remaining time and its full length.
    pub fn wait(&self, cooldown: Cooldown, state: &BattleState) -> (u32, u32) {
        let (ends, ticks) = state.cooldowns[cooldown as usize];
        let ready = self.ready[cooldown as usize].max(if cooldown == Cooldown::Attack { self.guard } else { 0 });
        let told = ends.saturating_mul(BATTLE_TICK_MS).saturating_sub(self.clock(state).saturating_add(LEAD_MS));
        (ready.saturating_sub(self.now).max(told), u32::from(ticks) * BATTLE_TICK_MS)
    }

    /// Sends an act and shows it at once, if its cooldown is over. Returns whether it was sent.
    pub fn act(&mut self, act: Act, session: &mut Session, sound: &mut Soundtrack) -> bool {
        let Some(fight) = session.fight().filter(|_| session.outage.is_none()) else { return false };
        if let Some(cooldown) = act.cooldown() {
            let (0, length) = self.wait(cooldown, &fight.state) else { return false };
            self.ready[cooldown as usize] = self.now + length;
        }
        if act == Act::Defend {
            self.guard = self.now + u32::from(fight.state.guard_ticks) * BATTLE_TICK_MS;
        }
        self.feedback(fight, sound).act(fight.card.me, act);
        session.send(&ClientMessage::Command(Command::Act(act)));
        true
    }

    pub fn update(
        &mut self,
        elapsed_ms: u32,
        session: &mut Session,
        settings: &Settings,
        sound: &mut Soundtrack,
        toasts: &mut Toasts,
    ) {
        let elapsed_ms = if session.is_paused() { 0 } else { elapsed_ms };
        let Some((fight, cues)) = session.fight_and_its_cues() else { return };
        let before = self.seen.as_ref().map(|seen| self.clock(seen));
        (self.now, self.age_ms) = (self.now + elapsed_ms, self.age_ms.saturating_add(elapsed_ms));
        if self.seen.as_ref() != Some(&fight.state) {
            let seen = self.seen.take();
            self.age_ms = if seen.as_ref().is_some_and(|seen| seen.tick == fight.state.tick) { self.age_ms } else { 0 };
            self.feedback(fight, sound).change(seen.as_ref());
            self.seen = Some(fight.state.clone());
        }
        let clock = self.clock(&fight.state);
        self.feedback(fight, sound).keep_time(before.unwrap_or(clock)..clock);
        for cue in cues {
            match cue {
                Cue::Battle(happening) => self.feedback(fight, sound).happening(happening),
                Cue::Notice { text, sound: name, .. } => {
                    toasts.say(&text, None);
                    sound.play(&name);
                }
                _ => {}
            }
        }
        if !fight.is_a_target(self.focus) {
            self.turn_focus(1, fight);
        }
        self.effects.update(elapsed_ms);
        self.shake = if settings.shake { self.effects.shake() } else { (0, 0) };
    }

    /// Moves the target to the next living enemy, or to the previous one if `by` is -1.
    pub fn turn_focus(&mut self, by: i32, fight: &Fight) {
        let count = fight.state.foes.len() as i32;
        let mut others = (1..=count).map(|steps| (i32::from(self.focus) + by * steps).rem_euclid(count) as u8);
        self.focus = others.find(|&foe| fight.is_a_target(foe)).unwrap_or(self.focus);
    }

    pub fn draw(&self, world: &mut World, fight: &Fight, settings: &Settings) {
        set::draw(world, &self.atlas, &fight.card.scenery, self.now);
        world.camera = self.shake;
        let flashes = Some(&self.effects).filter(|_| settings.flashes);
        let (now, clock, guards) = (self.now, self.clock(&fight.state), self.now < self.guard);
        self.troupe.draw(world, &troupe::Moment { atlas: &self.atlas, fight, flashes, now, clock, guards });
        self.effects.draw(world, (0, 0));
    }

    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui, (0, 0));
    }

    fn feedback<'a>(&'a mut self, fight: &'a Fight, sound: &'a mut Soundtrack) -> Feedback<'a> {
        let Self { atlas, now, troupe, effects, .. } = self;
        Feedback { fight, atlas, now: *now, troupe, effects, sound }
    }
}
