//! The dungeon HUD: health, currency, minimap, timer, compass, boss bar and cooldowns.

use std::fmt::Display;

use protocol::{Currency, Move, Replica, RunStatus, TILE, Thing};

use super::chart::Chart;
use crate::button::Button;
use crate::scene::{Colour, HEIGHT, Rect, WIDTH};
use crate::screens::Context;
use crate::screens::prompt::PROMPT_Y;
use crate::ui::colour::{AETHER, ASH, BLOOD, CORAL, CREAM, FLAME, PURPLE, RED, SILVER, WHITE};
use crate::ui::{Clock, Painter, Pen, hints, purse};

const HEALTH: Rect = Rect::new(34, 10, 184, 24);
const MINIMAP: Rect = Rect::new(WIDTH - 8 - 128, 8, 128, 104);
const ACTIONS_Y: i32 = HEIGHT - 68;
/// The time left at which the end-of-run warning starts.
const LAST_SECONDS: u32 = 60;
const HEARTBEAT_MS: u32 = 900;
/// The number of unacknowledged inputs at which the "Poor link" warning appears.
const POOR_LINK: usize = 14;

#[derive(Default)]
pub(super) struct Hud {
    /// A delayed copy of the hero's health, in thousandths of a point, so that damage leaves a trail on the bar.
    trail: u32,
    seconds_left: u32,
    potion_wait: Option<(u32, u32)>,
    heartbeat_ms: u32,
}

impl Hud {
    pub fn update(&mut self, context: &mut Context) {
        let Context { session, sound, elapsed_ms, .. } = context;
        let Some(run) = session.replica.status().run.as_ref().filter(|_| session.is_live()) else { return };
        self.trail =
            self.trail.saturating_sub(*elapsed_ms * u32::from(run.health.1) / 3).max(1000 * u32::from(run.health.0));
        if self.potion_wait.replace(run.potion_wait).is_some_and(|before| before != run.potion_wait) {
            sound.play("potion");
        }
        let left = run.deadline.map_or(u32::MAX, |deadline| seconds_until(deadline, &session.replica));
        if std::mem::replace(&mut self.seconds_left, left) != left && (1..=10).contains(&left) {
            sound.play("tick");
        }
        self.heartbeat_ms = self.heartbeat_ms.saturating_sub(*elapsed_ms);
        if is_near_death(run) && self.heartbeat_ms == 0 {
            self.heartbeat_ms = HEARTBEAT_MS;
            sound.play("heartbeat");
        }
    }

    /// Draws the HUD. `free_y` is the first unused y at the left of the screen.
    pub fn draw(&self, ui: &mut Painter, context: &Context, run: &RunStatus, free: i32) {
        let replica = &context.session.replica;
        if is_near_death(run) {
            let width = if context.saves.settings.flashes { 2 + 2 * (self.heartbeat_ms / 300) as i32 } else { 4 };
            for side in [
                (0, 0, WIDTH, width),
                (0, HEIGHT - width, WIDTH, width),
                (0, 0, width, HEIGHT),
                (WIDTH - width, 0, width, HEIGHT),
            ] {
                ui.fill(Rect::new(side.0, side.1, side.2, side.3), BLOOD);
            }
        }
        if run.watching.is_none() {
            self.draw_holdings(ui, replica, run);
        }

        ui.border(MINIMAP, "ui.inset");
        let chart = Chart::around(MINIMAP.inset(6), context.field.body().position.tile());
        chart.draw(ui, context);
        chart.draw_dots(ui, context);
        draw_clock(ui, MINIMAP.x - 12, 14, run, replica);
        draw_way_out(ui, context, run);
        if let Some((boss, name, _)) = context.field.boss(replica) {
            draw_boss(ui, boss, name, is_last_minute(replica));
        }
        if context.field.unanswered() >= POOR_LINK {
            ui.labelled(10, free, "icon.link", Pen::of(FLAME), "Poor link");
        }
        if run.watching.is_none() {
            draw_actions(ui, context, run);
        }
    }

    fn draw_holdings(&self, ui: &mut Painter, replica: &Replica, run: &RunStatus) {
        draw_health(ui, run, self.trail / 1000);
        let veil = ui.scene.marks.len();
        ui.veil(Rect::new(6, 40, 0, 26));
        let end = purse::row(ui, 10, 44, [(Currency::Crux, run.crux.into()), (Currency::Aether, run.aether.into())]);
        let (held, room) = (replica.loadout().bag.len(), usize::from(replica.loadout().bag_size));
        let bag = ui.labelled(
            end + 14,
            44,
            "icon.bag",
            Pen::of(if held < room { SILVER } else { CORAL }),
            format_args!("{held}/{room}"),
        );
        let extras = [
            ("icon.core", run.cores.into()),
            ("icon.key", run.has_key.into()),
            ("icon.paw", run.animals.into()),
            ("icon.rescue", replica.loadout().rescued),
        ];
        ui.scene.marks[veil].0.width = extras
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .fold(bag.right(), |end, (icon, count)| ui.labelled(end + 14, 44, icon, Pen::of(CREAM), count).right());
    }
}

fn is_near_death(run: &RunStatus) -> bool {
    (1..=run.health.1 / 4).contains(&run.health.0)
}

pub(super) fn seconds_until(tick: u32, replica: &Replica) -> u32 {
    tick.saturating_sub(replica.tick()).div_ceil(replica.zone().tick_rate.max(1).into())
}

/// Returns whether the run's time limit is at most `TIME_WARNING_SECS` away.
pub fn is_last_minute(replica: &Replica) -> bool {
    let deadline = replica.status().run.as_ref().and_then(|run| run.deadline);
    deadline.is_some_and(|deadline| seconds_until(deadline, replica) <= LAST_SECONDS)
}

/// Draws health, a title and the timer at the top of a screen that is open during a run.
pub(super) fn draw_header(ui: &mut Painter, context: &Context, title: &str) {
    let replica = &context.session.replica;
    if let Some(run) = &replica.status().run {
        draw_health(ui, run, 0);
        ui.text((HEALTH.right() + WIDTH - 80) / 2, 14, Pen::of(CREAM).centred(), title);
        draw_clock(ui, WIDTH - 12, 14, run, replica);
    }
}

/// Draws a labelled progress bar below the hero, for a timed action that spans the ticks `from` to `until`.
pub(super) fn draw_progress(
    ui: &mut Painter,
    words: impl Display,
    colour: Colour,
    now: u32,
    (from, until): (u32, u32),
) {
    let plate = Rect::centred(PROMPT_Y, 340, 56);
    ui.border(plate, "ui.inset");
    ui.text(plate.middle(), plate.y + 10, Pen::of(colour).centred(), words);
    ui.bar(Rect::centred(plate.y + 32, 312, 14), (now.saturating_sub(from), until.saturating_sub(from)), colour);
}

pub(super) fn draw_sleeping_exit(ui: &mut Painter, seconds: u32) {
    let plate = Rect::centred(PROMPT_Y, 280, 36);
    ui.border(plate, "ui.inset");
    ui.text(
        plate.middle(),
        plate.y + 11,
        Pen::of(SILVER).centred(),
        format_args!("The exit wakes in {}", Clock(seconds)),
    );
}

fn draw_health(ui: &mut Painter, run: &RunStatus, trail: u32) {
    let (health, most) = (u32::from(run.health.0), u32::from(run.health.1));
    ui.picture(10, HEALTH.y + 2, "icon.heart");
    ui.bar(HEALTH, (trail, most), CREAM);
    ui.gauge(HEALTH.inset(2), (health, most), RED);
    ui.text(HEALTH.middle(), HEALTH.y + 4, Pen::PLAIN.centred(), format_args!("{health} / {most}"));
}

/// Draws the boss's health between the hero's health and the timer. In the last minute the timer is larger, so the
/// boss's name is omitted.
fn draw_boss(ui: &mut Painter, boss: &Thing, name: &str, is_late: bool) {
    let bar = Rect { x: HEALTH.right() + 10, width: if is_late { 140 } else { 192 }, ..HEALTH };
    ui.bar(bar, (Thing::SLAIN.saturating_sub(boss.wounds).into(), Thing::SLAIN.into()), PURPLE);
    if !is_late {
        ui.text(bar.middle(), bar.y + 4, Pen::PLAIN.centred(), name);
    }
}

fn draw_clock(ui: &mut Painter, right: i32, y: i32, run: &RunStatus, replica: &Replica) {
    let Some(deadline) = run.deadline else { return };
    let pen = if is_last_minute(replica) { Pen::of(CORAL).large() } else { Pen::of(WHITE) };
    ui.labelled(
        right,
        y - if is_last_minute(replica) { 4 } else { 0 },
        "icon.clock",
        pen.right(),
        Clock(seconds_until(deadline, replica)),
    );
}

/// Draws the direction and distance to the arena objective or the nearest known exit, below the minimap.
fn draw_way_out(ui: &mut Painter, context: &Context, run: &RunStatus) {
    let here = context.field.body().position;
    let exit = run.exits.iter().map(|exit| (exit.centre(), "icon.exit")).min_by_key(|&(exit, _)| here.distance(exit));
    let goal = run.contest.and_then(|contest| contest.goal).map(|goal| (goal.centre(), "icon.flag"));
    let Some((exit, icon)) = goal.or(exit) else { return };
    let pen = Pen::of(if context.field.tick() >= run.exits_open { AETHER } else { ASH }).right();
    let label = ui.labelled(
        MINIMAP.right() - 26,
        MINIMAP.bottom() + 8,
        icon,
        pen,
        format_args!("{} m", here.distance(exit) / TILE),
    );
    ui.frame(
        label.right() + 6,
        label.y - 2,
        ui.atlas.sprite("icon.arrow").nth(u32::from(here.angle_to(exit).snapped().0 / 32)),
        2,
    );
}

/// Draws the action icons in the bottom right corner, each dimmed in proportion to its remaining cooldown.
fn draw_actions(ui: &mut Painter, context: &Context, run: &RunStatus) {
    const PITCH: i32 = 54;
    let (loadout, tick) = (context.session.replica.loadout(), context.session.replica.tick());
    let of = |which: Move| {
        let wait = (
            context.field.body().cooldowns[which as usize].into(),
            loadout.tuning.moves[which as usize].cooldown.into(),
        );
        (loadout.actions[which as usize].icon.as_str(), wait)
    };
    let (drunk, ready) = run.potion_wait;
    let potion_wait =
        if run.potions.0 == 0 { (1, 1) } else { (ready.saturating_sub(tick), ready.saturating_sub(drunk)) };
    let actions = [
        (Button::B, 1, of(Move::Dodge)),
        (Button::B, 2, of(Move::Skill)),
        (Button::Y, 1, of(Move::Ability)),
        (Button::X, 1, ("action.potion", potion_wait)),
    ];
    for (x, (button, presses, (icon, (left, whole)))) in (WIDTH - 4 * PITCH..).step_by(PITCH as usize).zip(actions) {
        let slot = ui.picture(x, ACTIONS_Y, "ui.slot");
        let art = ui.picture(slot.x + 4, slot.y + 4, icon);
        let height = 2 * (left.min(whole) * art.height as u32 / 2).div_ceil(whole.max(1)) as i32;
        ui.veil(Rect { height, ..art });
        let start = (slot.middle() - presses * hints::glyph_width(ui, button) / 2) & !1;
        (0..presses).fold(start, |x, _| hints::glyph(ui, x, slot.bottom() + 6, button));
        if button == Button::X {
            ui.text(slot.right() + 4, slot.bottom() - 16, Pen::PLAIN.right(), run.potions.0);
        }
    }
}
