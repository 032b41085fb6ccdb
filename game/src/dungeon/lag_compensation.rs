//! Lag compensation: a hero plays each tick of the world exactly once, in order, up to [`MOST_LAG`] ticks late.
//!
//! A tick is one step of the body, its attacks against rewound targets, and the hazards and ailments of that tick. The
//! client's lag decides only which tick an input falls on, and a tick that gets no input is played with no buttons. So
//! whatever lag a client claims, and whatever it withholds, its hero does what one with a steady lag would do with the
//! same buttons on the same ticks.

use std::ops::Range;

use protocol::{Controls, Move, Terrain};

use super::fight::Fight;
use super::hero::Hero;
use super::{defence, offence};
use crate::cast::follow_body;
use crate::content::Ailment;
use crate::mode::MOST_LAG;

/// The ticks that a hero plays in one step of the server.
struct Schedule {
    /// The ticks that get no input: the client has jumped over them, or they can be put off no longer.
    idle: Range<u32>,
    /// The tick of the input, and its buttons.
    input: Option<(u32, Controls)>,
}

impl Schedule {
    fn of(hero: &Hero, buttons: Option<(Controls, u8)>, terrain: &Terrain, now: u32) -> Self {
        let oldest = now.saturating_sub(MOST_LAG.into());
        // Tick 0 is the world as it was made, which the first input answers.
        let first = if now > 1 { oldest.max(hero.seen + 1) } else { 0 };
        let Some((controls, lag)) = buttons else {
            return Self { idle: first..(now + 1).saturating_sub(MOST_LAG.into()), input: None };
        };
        let claimed = now.saturating_sub(lag.into()).max(oldest);
        // An input for a tick that has been played takes the next one. If it changes nothing it needs none, and the
        // lag can grow.
        let needs_no_tick = claimed < first && is_at_rest(hero, controls, terrain);
        Self { idle: first..claimed, input: (!needs_no_tick).then_some((claimed.max(first), controls)) }
    }
}

/// Plays the ticks that are due, given this step's buttons and the lag claimed with them.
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

/// Keeps the lag of a hero who is downed or out of the run as it was.
pub(super) fn keep_pace(hero: &mut Hero, now: u32) {
    hero.seen = (hero.seen + 1).clamp(now.saturating_sub(MOST_LAG.into()), now);
}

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

/// Hazards are judged on the hero's clock and rivals' blows on the server's, so a dash is timed on both.
fn begin_dash(hero: &mut Hero, dash: Move, now: u32) {
    let tuning = hero.loadout.tuning.moves[dash as usize];
    hero.untouchable_until = hero.untouchable_until.max(hero.seen + u32::from(tuning.ticks));
    hero.dash_cover = now..now + u32::from(tuning.ticks);
    if dash == Move::Dodge {
        hero.dash_cover.start = now.max(hero.dodge_cover_ready);
        hero.dodge_cover_ready = hero.dash_cover.start + u32::from(tuning.cooldown);
    }
}
