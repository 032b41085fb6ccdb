//! Lag compensation: each world tick is simulated for a hero exactly once, in order, up to [`MAX_REWIND_TICKS`] ticks
//! late.
//!
//! A tick consists of one movement step, the hero's attacks against rewound targets, and that tick's hazards and status
//! effects. The client's lag decides only which tick an input applies to, and a tick with no input is simulated with no
//! buttons. So whatever lag a client claims, and whatever inputs it withholds, its hero behaves as it would with a
//! steady lag and the same buttons on the same ticks.

use std::ops::Range;

use protocol::{Controls, Move, Terrain};

use super::context::CombatContext;
use super::{hero_attack, hero_damage};
use crate::content::StatusKind;
use crate::core::entities::sync_with_movement;
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;

/// One tick of buttons, pressed while the client showed the world of `lag` ticks ago.
#[derive(Clone, Copy)]
pub(crate) struct LaggedControls {
    pub controls: Controls,
    pub lag: u8,
}

/// The client ticks to simulate for a hero in one server tick.
struct TickSchedule {
    /// The ticks that get no input, because the client skipped them or they cannot be delayed any longer.
    idle: Range<u32>,
    /// The tick that the input applies to, and its buttons.
    input: Option<(u32, Controls)>,
}

impl TickSchedule {
    fn of(hero: &Hero, received: Option<LaggedControls>, terrain: &Terrain, now: u32) -> Self {
        let oldest = now.saturating_sub(MAX_REWIND_TICKS.into());
        // On the first server tick, the client is showing the initial world, so its input can apply to tick 0.
        let first = if now > 1 { oldest.max(hero.client_tick + 1) } else { 0 };
        let Some(LaggedControls { controls, lag }) = received else {
            return Self { idle: first..(now + 1).saturating_sub(MAX_REWIND_TICKS.into()), input: None };
        };
        let claimed = now.saturating_sub(lag.into()).max(oldest);
        // When a client's lag grows, it claims a tick that is already simulated, and its input applies to the next tick
        // instead. If that input would change nothing, no tick is simulated. The hero's `client_tick` then pauses while
        // the server's tick advances, until the gap matches the higher lag.
        let needs_no_tick = claimed < first && is_at_rest(hero, controls, terrain);
        Self { idle: first..claimed, input: (!needs_no_tick).then_some((claimed.max(first), controls)) }
    }
}

/// Simulates the hero's ticks that are due, given this server tick's buttons and the lag claimed with them.
pub(crate) fn catch_up(ctx: &mut CombatContext, received: Option<LaggedControls>) {
    let now = ctx.sim.now;
    let TickSchedule { idle, input } = TickSchedule::of(ctx.hero, received, &ctx.level.terrain, now);
    if received.is_some() && input.is_none() {
        sync_with_movement(&mut ctx.hero.thing, &ctx.hero.body, None, now);
    }
    for (tick, controls) in idle.map(|tick| (tick, Controls::NONE)).chain(input) {
        ctx.hero.client_tick = tick;
        let begun = step_body(ctx.hero, controls, ctx.level, now);
        hero_attack::resolve_attacks(ctx, begun);
        hero_damage::resolve_hazards(ctx);
        hero_damage::tick_status(ctx);
        if ctx.hero.vitals.health <= 0 {
            // A fallen hero takes no more steps, so its client must not go on predicting a pull.
            ctx.hero.body.pull_ticks = 0;
            break;
        }
    }
}

/// Advances the client tick of a hero who is downed or out of the run, so that its lag stays the same.
pub(crate) fn advance_inactive_clock(hero: &mut Hero, now: u32) {
    hero.client_tick = (hero.client_tick + 1).clamp(now.saturating_sub(MAX_REWIND_TICKS.into()), now);
}

/// Returns whether `controls` would leave the movement state unchanged, with no projectile or area effect in play.
fn is_at_rest(hero: &Hero, controls: Controls, terrain: &Terrain) -> bool {
    let mut body = hero.body;
    body.step(controls, &hero.loadout.move_config, terrain);
    body == hero.body && hero.attacks.is_idle()
}

fn step_body(hero: &mut Hero, controls: Controls, level: &Level, now: u32) -> Option<Move> {
    let blockers = level.blockers(hero.body.position, hero.client_tick, now);
    let begun = hero.body.step_among(blockers, controls, &hero.loadout.move_config, &level.terrain);
    hero.passives.can_evade &= matches!(hero.body.current_move(), Some(Move::Dodge | Move::Skill));
    if hero.thing.position != hero.body.position {
        hero.passives.last_moved_at = hero.client_tick;
    }
    sync_with_movement(&mut hero.thing, &hero.body, begun, now);
    if let Some(dash @ (Move::Dodge | Move::Skill)) = begun {
        begin_dash(hero, dash, now);
    }
    if hero.body.current_move() == Some(Move::Dodge) {
        hero.passives.last_dodged_at = Some(hero.client_tick);
        hero.vitals.statuses.cure(StatusKind::Burn);
    }
    begun
}

/// Starts the i-frames of a dash (a dodge or a skill). Hazards are tested at the hero's `client_tick` and rivals'
/// attacks against server ticks, so the i-frames are timed in both.
fn begin_dash(hero: &mut Hero, dash: Move, now: u32) {
    let tuning = hero.loadout.move_config.moves[dash as usize];
    hero.vitals.invulnerable_until = hero.vitals.invulnerable_until.max(hero.client_tick + u32::from(tuning.ticks));
    hero.passives.can_evade = true;
    hero.pvp.iframes = now..now + u32::from(tuning.ticks);
    if dash == Move::Dodge {
        hero.pvp.iframes.start = now.max(hero.pvp.dodge_ready_at);
        hero.pvp.dodge_ready_at = hero.pvp.iframes.start + u32::from(tuning.cooldown);
    }
}
