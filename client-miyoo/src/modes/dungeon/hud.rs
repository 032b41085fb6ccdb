//! The dungeon HUD: health, currency, minimap, timer, compass, boss bar and cooldowns.

use std::fmt::Display;

use protocol::{Currency, Gauge, Move, Replica, RunStatus, TILE, Thing, TickSpan};

use super::minimap::Minimap;
use crate::audio::Sound;
use crate::gfx::draw_list::{Colour, HEIGHT, Rect, WIDTH};
use crate::input::button::Button;
use crate::screens::Context;
use crate::screens::prompt::PROMPT_Y;
use crate::ui::colour::{AETHER, ASH, BLOOD, CORAL, CREAM, FLAME, PURPLE, RED, SILVER, WHITE};
use crate::ui::{MinSec, Painter, TextStyle, button_hints, currency};

const HEALTH_BAR: Rect = Rect::new(34, 10, 184, 24);
const MINIMAP: Rect = Rect::new(WIDTH - 8 - 128, 8, 128, 104);
const ACTIONS_Y: i32 = HEIGHT - 68;
/// The time left at which the end-of-run warning starts.
const TIME_WARNING_SECS: u32 = 60;
const HEARTBEAT_MS: u32 = 900;
/// The number of unacknowledged inputs at which the "Poor link" warning appears.
const POOR_LINK_UNACKED_INPUTS: usize = 14;

#[derive(Default)]
pub(super) struct Hud {
    /// A delayed copy of the hero's health, in thousandths of a point, so that damage leaves a trail on the bar.
    health_trail: u32,
    last_seconds_left: u32,
    last_potion_cooldown: Option<TickSpan>,
    heartbeat_in_ms: u32,
}

impl Hud {
    pub fn update(&mut self, context: &mut Context) {
        let Context { session, sound, elapsed_ms, .. } = context;
        let Some(run) = session.replica().status().run.as_ref().filter(|_| session.can_send_input()) else { return };
        self.health_trail = self
            .health_trail
            .saturating_sub(*elapsed_ms * u32::from(run.health.max) / 3)
            .max(1000 * u32::from(run.health.current));
        if self.last_potion_cooldown.replace(run.potion_cooldown).is_some_and(|before| before != run.potion_cooldown) {
            sound.play(Sound::Potion);
        }
        let left = run.deadline.map_or(u32::MAX, |deadline| seconds_until(deadline, session.replica()));
        if std::mem::replace(&mut self.last_seconds_left, left) != left && (1..=10).contains(&left) {
            sound.play(Sound::Tick);
        }
        self.heartbeat_in_ms = self.heartbeat_in_ms.saturating_sub(*elapsed_ms);
        if is_low_health(run) && self.heartbeat_in_ms == 0 {
            self.heartbeat_in_ms = HEARTBEAT_MS;
            sound.play(Sound::Heartbeat);
        }
    }

    /// Draws the HUD. `free_y` is the first unused y at the left of the screen, where the connection warning goes.
    pub fn draw(&self, ui: &mut Painter, context: &Context, run: &RunStatus, free_y: i32) {
        let replica = context.session.replica();
        if is_low_health(run) {
            let width = if context.saves.settings.flashes { 2 + 2 * (self.heartbeat_in_ms / 300) as i32 } else { 4 };
            for side in [
                (0, 0, WIDTH, width),
                (0, HEIGHT - width, WIDTH, width),
                (0, 0, width, HEIGHT),
                (WIDTH - width, 0, width, HEIGHT),
            ] {
                ui.fill(Rect::new(side.0, side.1, side.2, side.3), BLOOD);
            }
        }
        if run.spectating.is_none() {
            self.draw_hero_status(ui, replica, run);
        }

        ui.border(MINIMAP, "ui.inset");
        let minimap = Minimap::around(MINIMAP.inset(6), context.world.body().position.tile());
        minimap.draw_terrain(ui, context);
        minimap.draw_dots(ui, context);
        draw_timer(ui, MINIMAP.x - 12, 14, run, replica);
        draw_compass(ui, context, run);
        if let Some((boss, name, _)) = context.world.boss(replica) {
            draw_boss_bar(ui, boss, name, is_last_minute(replica));
        }
        if context.world.unacked_inputs() >= POOR_LINK_UNACKED_INPUTS {
            ui.icon_text(10, free_y, "icon.link", TextStyle::new(FLAME), "Poor link");
        }
        if run.spectating.is_none() {
            draw_actions(ui, context, run);
        }
    }

    fn draw_hero_status(&self, ui: &mut Painter, replica: &Replica, run: &RunStatus) {
        draw_health(ui, run, self.health_trail / 1000);
        ui.dim(Rect::new(6, 40, 0, 26));
        let background = ui.last_command();
        let end =
            currency::draw_row(ui, 10, 44, [(Currency::Crux, run.crux.into()), (Currency::Aether, run.aether.into())]);
        let held = replica.loadout().bag.len();
        let capacity = usize::from(replica.loadout().bag_size);
        let bag = ui.icon_text(
            end + 14,
            44,
            "icon.bag",
            TextStyle::new(if held < capacity { SILVER } else { CORAL }),
            format_args!("{held}/{capacity}"),
        );
        let extras = [
            ("icon.core", run.cores.into()),
            ("icon.key", run.has_key.into()),
            ("icon.paw", run.animals.into()),
            ("icon.rescue", replica.loadout().rescued_count),
        ];
        let mut right = bag.right();
        for (icon, count) in extras {
            if count > 0 {
                right = ui.icon_text(right + 14, 44, icon, TextStyle::new(CREAM), count).right();
            }
        }
        ui.rect_mut(background).width = right;
    }
}

fn is_low_health(run: &RunStatus) -> bool {
    (1..=run.health.max / 4).contains(&run.health.current)
}

pub(crate) fn seconds_until(tick: u32, replica: &Replica) -> u32 {
    tick.saturating_sub(replica.tick()).div_ceil(replica.zone().tick_rate.max(1).into())
}

/// Returns whether the run's time limit is at most `TIME_WARNING_SECS` away.
pub(super) fn is_last_minute(replica: &Replica) -> bool {
    let deadline = replica.status().run.as_ref().and_then(|run| run.deadline);
    deadline.is_some_and(|deadline| seconds_until(deadline, replica) <= TIME_WARNING_SECS)
}

/// Draws health, a title and the timer at the top of a screen that is open during a run.
pub(super) fn draw_header(ui: &mut Painter, context: &Context, title: &str) {
    let replica = context.session.replica();
    if let Some(run) = &replica.status().run {
        draw_health(ui, run, 0);
        ui.text((HEALTH_BAR.right() + WIDTH - 80) / 2, 14, TextStyle::new(CREAM).centred(), title);
        draw_timer(ui, WIDTH - 12, 14, run, replica);
    }
}

/// Draws a labelled progress bar below the hero, for a timed action that lasts for `span`.
pub(super) fn draw_progress(ui: &mut Painter, label: impl Display, colour: Colour, tick: u32, span: TickSpan) {
    let plate = Rect::centred(PROMPT_Y, 340, 56);
    ui.border(plate, "ui.inset");
    ui.text(plate.centre_x(), plate.y + 10, TextStyle::new(colour).centred(), label);
    ui.bar(Rect::centred(plate.y + 32, 312, 14), Gauge::new(tick.saturating_sub(span.start), span.ticks()), colour);
}

pub(super) fn draw_exit_countdown(ui: &mut Painter, seconds: u32) {
    let plate = Rect::centred(PROMPT_Y, 280, 36);
    ui.border(plate, "ui.inset");
    ui.text(
        plate.centre_x(),
        plate.y + 11,
        TextStyle::new(SILVER).centred(),
        format_args!("The exit wakes in {}", MinSec(seconds)),
    );
}

fn draw_health(ui: &mut Painter, run: &RunStatus, trail: u32) {
    let health = u32::from(run.health.current);
    let max = u32::from(run.health.max);
    ui.sprite(10, HEALTH_BAR.y + 2, "icon.heart");
    ui.bar(HEALTH_BAR, Gauge::new(trail, max), CREAM);
    ui.bar_fill(HEALTH_BAR.inset(2), Gauge::new(health, max), RED);
    ui.text(HEALTH_BAR.centre_x(), HEALTH_BAR.y + 4, TextStyle::PLAIN.centred(), format_args!("{health} / {max}"));
}

/// Draws the boss's health between the hero's health and the timer. `is_in_last_minute` means the run's last minute, when the
/// timer is larger, so the bar is narrower and omits the boss's name.
fn draw_boss_bar(ui: &mut Painter, boss: &Thing, name: &str, is_in_last_minute: bool) {
    let bar = Rect { x: HEALTH_BAR.right() + 10, width: if is_in_last_minute { 140 } else { 192 }, ..HEALTH_BAR };
    ui.bar(
        bar,
        Gauge::new(Thing::MAX_HEALTH_LOST.saturating_sub(boss.health_lost).into(), Thing::MAX_HEALTH_LOST.into()),
        PURPLE,
    );
    if !is_in_last_minute {
        ui.text(bar.centre_x(), bar.y + 4, TextStyle::PLAIN.centred(), name);
    }
}

fn draw_timer(ui: &mut Painter, right: i32, y: i32, run: &RunStatus, replica: &Replica) {
    let Some(deadline) = run.deadline else { return };
    let style = if is_last_minute(replica) { TextStyle::new(CORAL).large() } else { TextStyle::new(WHITE) };
    ui.icon_text(
        right,
        y - if is_last_minute(replica) { 4 } else { 0 },
        "icon.clock",
        style.right(),
        MinSec(seconds_until(deadline, replica)),
    );
}

/// Draws the direction and distance to the arena match's goal, or else to the nearest known exit, below the minimap.
fn draw_compass(ui: &mut Painter, context: &Context, run: &RunStatus) {
    let here = context.world.body().position;
    let exit = run.exits.iter().map(|exit| (exit.centre(), "icon.exit")).min_by_key(|&(exit, _)| here.distance(exit));
    let goal = run.contest.and_then(|contest| contest.goal).map(|goal| (goal.centre(), "icon.flag"));
    let Some((exit, icon)) = goal.or(exit) else { return };
    let style = TextStyle::new(if context.world.tick() >= run.exits_open_tick { AETHER } else { ASH }).right();
    let label = ui.icon_text(
        MINIMAP.right() - 26,
        MINIMAP.bottom() + 8,
        icon,
        style,
        format_args!("{} m", here.distance(exit) / TILE),
    );
    ui.sprite_frame(
        label.right() + 6,
        label.y - 2,
        ui.atlas.sprite("icon.arrow").nth(u32::from(here.angle_to(exit).snapped().0 / 32)),
        2,
    );
}

/// Draws the action icons in the bottom right corner, each dimmed in proportion to its remaining cooldown.
fn draw_actions(ui: &mut Painter, context: &Context, run: &RunStatus) {
    const ACTION_PITCH: i32 = 54;
    let loadout = context.session.replica().loadout();
    let tick = context.session.replica().tick();
    let action_of = |which: Move| {
        let cooldown = (
            context.world.body().cooldowns[which as usize].into(),
            loadout.move_config.moves[which as usize].cooldown.into(),
        );
        (loadout.actions[which as usize].icon.as_str(), cooldown)
    };
    let potion_cooldown = if run.potions.current == 0 {
        (1, 1)
    } else {
        (run.potion_cooldown.end.saturating_sub(tick), run.potion_cooldown.ticks())
    };
    let actions = [
        (Button::B, 1, action_of(Move::Dodge)),
        (Button::B, 2, action_of(Move::Skill)),
        (Button::Y, 1, action_of(Move::Ability)),
        (Button::X, 1, ("action.potion", potion_cooldown)),
    ];
    for (x, (button, presses, (icon, (left, whole)))) in
        (WIDTH - 4 * ACTION_PITCH..).step_by(ACTION_PITCH as usize).zip(actions)
    {
        let slot = ui.sprite(x, ACTIONS_Y, "ui.slot");
        let art = ui.sprite(slot.x + 4, slot.y + 4, icon);
        let height = 2 * (left.min(whole) * art.height as u32 / 2).div_ceil(whole.max(1)) as i32;
        ui.dim(Rect { height, ..art });
        let mut glyph_x = (slot.centre_x() - presses * button_hints::glyph_width(ui, button) / 2) & !1;
        for _ in 0..presses {
            glyph_x = button_hints::draw_glyph(ui, glyph_x, slot.bottom() + 6, button);
        }
        if button == Button::X {
            ui.text(slot.right() + 4, slot.bottom() - 16, TextStyle::PLAIN.right(), run.potions.current);
        }
    }
}
