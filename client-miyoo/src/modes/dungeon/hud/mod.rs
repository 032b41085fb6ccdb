//! The dungeon HUD: health, currency, compass and boss bar. Its other parts each have a file.

mod actions;
mod arrow;
mod belt;
mod clock;
mod collapse;
mod minimap;
pub(super) mod progress;
pub(super) mod team;
pub(super) mod tracker;
pub(super) mod tutorial;

use std::cell::RefCell;

use protocol::{Currency, Gauge, Replica, RunStatus, TILE, Thing, TickSpan};

use self::actions::draw_actions;
pub(super) use self::belt::Belt;
use self::clock::draw_timer;
pub(super) use self::clock::is_last_minute;
pub(crate) use self::clock::seconds_until;
use self::collapse::TitleCard;
pub(super) use self::collapse::stage;
pub(super) use self::minimap::{Minimap, TerrainCache, hunter};
use crate::audio::Sound;
use crate::gfx::draw_list::{HEIGHT, Rect, WIDTH};
use crate::screens::Context;
use crate::ui::colour::{AETHER, ASH, BLOOD, CORAL, CREAM, FLAME, PURPLE, RED, SILVER, SKY};
use crate::ui::{Painter, TextStyle, currency};

const HEALTH_BAR: Rect = Rect::new(34, 10, 184, 24);
const MINIMAP: Rect = Rect::new(WIDTH - 8 - 128, 8, 128, 104);
const HEARTBEAT_MS: u32 = 900;
/// The number of unacknowledged inputs at which the "Poor link" warning appears.
const POOR_LINK_UNACKED_INPUTS: usize = 14;

#[derive(Default)]
pub(super) struct Hud {
    minimap_cache: RefCell<TerrainCache>,
    /// A delayed copy of the hero's health, in thousandths of a point, so that damage leaves a trail on the bar.
    health_trail: u32,
    last_seconds_left: u32,
    last_potion_cooldown: Option<TickSpan>,
    heartbeat_in_ms: u32,
    pub title_card: TitleCard,
    pub belt: Belt,
}

impl Hud {
    pub fn update(&mut self, context: &mut Context) {
        if context.session.can_send_input() {
            self.title_card.update(context);
            self.belt.update(context);
        }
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
        let minimap = Minimap::around(MINIMAP.inset(6), context);
        minimap.draw_terrain(ui, context, &mut self.minimap_cache.borrow_mut());
        minimap.draw_dots(ui, context);
        draw_timer(ui, MINIMAP.x - 12, 14, run, replica);
        collapse::draw_stages(ui, replica, run);
        draw_compass(ui, context, run);
        if let Some((boss, name, _)) = context.world.boss(replica) {
            draw_boss_bar(ui, boss, name, is_last_minute(replica));
        }
        if context.world.unacked_inputs() >= POOR_LINK_UNACKED_INPUTS {
            ui.icon_text(10, free_y, "icon.link", TextStyle::new(FLAME), "Poor link");
        }
        if run.spectating.is_none() {
            draw_actions(ui, context, run, self.belt.picked(replica.build()));
            collapse::draw_cave_in_warning(ui, replica);
        }
        self.title_card.draw(ui, replica);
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

/// Draws health, a title and the timer at the top of a screen that is open during a run.
pub(super) fn draw_header(ui: &mut Painter, context: &Context, title: &str) {
    let replica = context.session.replica();
    if let Some(run) = &replica.status().run {
        draw_health(ui, run, 0);
        ui.text((HEALTH_BAR.right() + WIDTH - 80) / 2, 14, TextStyle::new(CREAM).centred(), title);
        draw_timer(ui, WIDTH - 12, 14, run, replica);
    }
}

fn draw_health(ui: &mut Painter, run: &RunStatus, trail: u32) {
    let health = u32::from(run.health.current);
    let max = u32::from(run.health.max);
    ui.sprite(10, HEALTH_BAR.y + 2, "icon.heart");
    ui.bar(HEALTH_BAR, Gauge::new(trail, max), CREAM);
    ui.bar_fill(HEALTH_BAR.inset(2), Gauge::new(health, max), RED);
    if run.barrier > 0 {
        let strip = Rect { y: HEALTH_BAR.bottom() - 6, height: 4, ..HEALTH_BAR.inset(2) };
        ui.bar_fill(strip, Gauge::new(run.barrier.into(), max), SKY);
    }
    ui.text(HEALTH_BAR.centre_x(), HEALTH_BAR.y + 4, TextStyle::PLAIN.centred(), format_args!("{health} / {max}"));
}

/// Draws the boss's health between the hero's health and the timer. `is_in_last_minute` means the run's last minute,
/// when the timer is larger, so the bar is narrower and omits the boss's name.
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

/// Draws the direction and distance to the arena match's goal, or else to the nearest known exit, below the minimap. An
/// exit that the hero cannot unlock is shown only if no other is known.
fn draw_compass(ui: &mut Painter, context: &Context, run: &RunStatus) {
    let here = context.world.body().position;
    let nearest = run.exits.iter().min_by_key(|exit| (!run.can_unlock(exit), here.distance(exit.tile.centre())));
    let exit = nearest.map(|exit| (exit.tile.centre(), minimap::exit_icon(exit)));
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
    arrow::draw(ui, context, (label.right() + 6, label.y - 2), here.angle_to(exit));
}
