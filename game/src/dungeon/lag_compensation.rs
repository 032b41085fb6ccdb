//! Lag compensation: each world tick is simulated for a hero exactly once, in order, up to [`MAX_REWIND_TICKS`] ticks
//! late.
//!
//! A tick consists of one movement step, the hero's attacks against rewound targets, and that tick's hazards and status
//! effects. The client's lag decides only which tick an input applies to, and a tick with no input is simulated with no
//! buttons. So whatever lag a client claims, and whatever inputs it withholds, its hero behaves as it would with a
//! steady lag and the same buttons on the same ticks.

use std::ops::Range;

use protocol::{Controls, Move, Terrain};

use super::fight::Fight;
use super::hero::Hero;
use super::{defence, offence};
use crate::cast::follow_body;
use crate::content::Ailment;
use crate::mode::MOST_LAG;

/// The client ticks to simulate for a hero in one server tick.
struct Schedule {
    /// The ticks that get no input, because the client skipped them or they cannot be delayed any longer.
    idle: Range<u32>,
    /// The tick that the input applies to, and its buttons.
    input: Option<(u32, Controls)>,
}

impl Schedule {
    fn of(hero: &Hero, buttons: Option<(Controls, u8)>, terrain: &Terrain, now: u32) -> Self {
        let oldest = now.saturating_sub(MOST_LAG.into());
        // Tick 0 is the initial world state, which the first input responds to.
        let first = if now > 1 { oldest.max(hero.seen + 1) } else { 0 };
        let Some((controls, lag)) = buttons else {
            return Self { idle: first..(now + 1).saturating_sub(MOST_LAG.into()), input: None };
        };
        let claimed = now.saturating_sub(lag.into()).max(oldest);
        // An input for a tick that is already simulated takes the next tick. An input that changes nothing needs no
        // tick, which lets the lag grow.
        let needs_no_tick = claimed < first && is_at_rest(hero, controls, terrain);
        Self { idle: first..claimed, input: (!needs_no_tick).then_some((claimed.max(first), controls)) }
    }
}

/// Simulates the hero's ticks that are due, given this server tick's buttons and the lag claimed with them.
pub(super) fn catch_up(fight: &mut Fight, buttons: Option<(Controls, u8)>) {
    let now = fight.stage.now;
    let Schedule { idle, input } = Schedule::of(fight.hero, buttons, &fight.level.terrain, now);
    if buttons.is_some() && input.is_none() {
        follow_body(&mut fight.hero.thing, &fight.hero.body, None, now);
    }
    for (tick, controls) in idle.map(|tick| (tick, Controls::NONE)).chain(input) {
        fight.hero.seen = tick;
        let begun = step_body(fight.hero, controls, &fight.level.terrain, now);
        offence::attack(fight, begun);
        defence::suffer(fight);
        defence::endure(fight);
        if fight.hero.health <= 0 {
            break;
        }
    }
}

/// Advances the client tick of a hero who is downed or out of the run, so that its lag stays the same.
pub(super) fn keep_pace(hero: &mut Hero, now: u32) {
    hero.seen = (hero.seen + 1).clamp(now.saturating_sub(MOST_LAG.into()), now);
}

/// Returns whether `controls` would leave the movement state unchanged, with no projectiles in flight.
fn is_at_rest(hero: &Hero, controls: Controls, terrain: &Terrain) -> bool {
    let mut body = hero.body;
    body.step(controls, &hero.loadout.tuning, terrain);
    body == hero.body && hero.shots.is_empty()
}

fn step_body(hero: &mut Hero, controls: Controls, terrain: &Terrain, now: u32) -> Option<Move> {
    let begun = hero.body.step(controls, &hero.loadout.tuning, terrain);
    if hero.thing.position != hero.body.position {
        hero.knacks.moved = hero.seen;
    }
    follow_body(&mut hero.thing, &hero.body, begun, now);
    if let Some(dash @ (Move::Dodge | Move::Skill)) = begun {
        begin_dash(hero, dash, now);
    }
    if hero.body.current() == Some(Move::Dodge) {
        hero.knacks.dodged = Some(hero.seen);
        hero.ailments.cure(Ailment::Burn);
    }
    begun
}

/// Starts the i-frames of a dash. Hazards are tested on the hero's clock and rivals' attacks on the server's, so the
/// i-frames are timed on both.
fn begin_dash(hero: &mut Hero, dash: Move, now: u32) {
    let tuning = hero.loadout.tuning.moves[dash as usize];
    hero.untouchable_until = hero.untouchable_until.max(hero.seen + u32::from(tuning.ticks));
    hero.dash_cover = now..now + u32::from(tuning.ticks);
    if dash == Move::Dodge {
        hero.dash_cover.start = now.max(hero.dodge_cover_ready);
        hero.dodge_cover_ready = hero.dash_cover.start + u32::from(tuning.cooldown);
    }
}
