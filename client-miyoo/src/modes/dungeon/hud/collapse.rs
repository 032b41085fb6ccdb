//! The HUD's display of the collapse: the stages under the clock, title cards, and the warning of a cave-in.

use protocol::{CollapseSchedule, Gauge, Replica, RunStatus, StatusFlags};

use super::clock::seconds_until;
use crate::audio::Sound;
use crate::gfx::draw_list::{Colour, Rect, UiCommand, WIDTH};
use crate::screens::Context;
use crate::ui::colour::{ASH, CORAL, CREAM, FLAME, GOLD, PINK, RED, STONE, WHITE};
use crate::ui::{Painter, TextStyle};

const TRACK: Rect = Rect::new(342, 52, 152, 8);
/// The top of the level's title, and of the plates that may show during a fight, which keep further from the hero.
const LEVEL_TITLE_Y: i32 = 148;
const WARNING_Y: i32 = 94;
const TITLE_MS: u32 = 3200;

struct Stage {
    title: &'static str,
    icon: &'static str,
    colour: Colour,
}

const STAGES: [Stage; CollapseSchedule::STAGES] = [
    Stage { title: "Patrols", icon: "icon.patrol", colour: GOLD },
    Stage { title: "The Hunter", icon: "icon.hunter", colour: FLAME },
    Stage { title: "Cave-ins", icon: "icon.cave_in", colour: CORAL },
    Stage { title: "Get out!", icon: "icon.skull", colour: RED },
];

fn stage_style(stage: u8) -> Option<&'static Stage> {
    STAGES.get(usize::from(stage).checked_sub(1)?)
}

pub(in crate::modes::dungeon) fn stage(replica: &Replica) -> u8 {
    replica.loadout().collapse.map_or(0, |schedule| schedule.stage_at(replica.tick()))
}

fn is_hunted(replica: &Replica) -> bool {
    replica.thing(replica.status().me).is_some_and(|me| me.flags.has(StatusFlags::HUNTED))
}

/// The large text that names the level on arrival, and then each stage as it begins.
#[derive(Default)]
pub(in crate::modes::dungeon) struct TitleCard {
    /// The stage at the last update, or `None` before the first.
    last_stage: Option<u8>,
    /// The stage that is being named, or `None` for the level.
    stage: Option<&'static Stage>,
    left_ms: u32,
}

impl TitleCard {
    pub fn update(&mut self, context: &mut Context) {
        let replica = context.session.replica();
        self.left_ms = self.left_ms.saturating_sub(context.elapsed_ms);
        match self.last_stage.replace(stage(replica)) {
            None if replica.loadout().contest.is_none() => {
                self.left_ms = TITLE_MS;
                context.sound.play(Sound::Arrive);
            }
            Some(before) if before != stage(replica) => {
                self.stage = stage_style(stage(replica));
                self.left_ms = TITLE_MS;
            }
            _ => {}
        }
    }

    pub fn is_showing(&self) -> bool {
        self.left_ms > 0
    }

    pub fn draw(&self, ui: &mut Painter, replica: &Replica) {
        // The warning of a cave-in takes the place of a stage's title.
        if !self.is_showing() || self.stage.is_some() && replica.cave_in_tick(replica.body().position.tile()).is_some()
        {
            return;
        }
        let zone = replica.zone();
        let (title, subtitle, colour) =
            self.stage.map_or((zone.name.as_str(), zone.subtitle.as_str(), CREAM), |it| (it.title, "", it.colour));
        let width = (2 * ui.text_width(title)).max(ui.text_width(subtitle)).min(WIDTH - 48) + 48;
        let plate = Rect::centred(
            if self.stage.is_some() { WARNING_Y } else { LEVEL_TITLE_Y },
            width & !3,
            52 + ui.text_height(subtitle, width - 48),
        );
        // The plate opens from its middle, and closes again at the end.
        let open_ms = self.left_ms.min(TITLE_MS - self.left_ms) as i32;
        let shown = Rect::centred(plate.y, plate.width.min(4 * open_ms) & !3, plate.height);
        ui.dim(shown);
        ui.fill(Rect { height: 2, ..shown }, colour);
        ui.fill(Rect { y: shown.bottom() - 2, height: 2, ..shown }, colour);
        if shown == plate {
            ui.text(plate.centre_x(), plate.y + 10, TextStyle::new(colour).large().centred(), title);
            ui.paragraph(
                Rect { x: plate.x + 22, width: plate.width - 44, ..plate.inset_top(48) },
                TextStyle::PLAIN.centred(),
                subtitle,
            );
        }
    }
}

/// Draws the clock as a bar, with an icon where each stage begins. A stage's icon is grey until then.
pub(super) fn draw_stages(ui: &mut Painter, replica: &Replica, run: &RunStatus) {
    let (Some(schedule), Some(deadline)) = (replica.loadout().collapse, run.deadline) else { return };
    let current = stage(replica);
    let height = if is_hunted(replica) { 46 } else { 24 };
    ui.dim(Rect::new(TRACK.x - 6, TRACK.y - 8, TRACK.width + 12, height));
    ui.bar(TRACK, Gauge::new(replica.tick(), deadline), stage_style(current).map_or(ASH, |stage| stage.colour));
    for (number, Stage { icon, .. }) in (1..).zip(&STAGES) {
        let along = i64::from(TRACK.width) * i64::from(schedule.start_of(number)) / i64::from(deadline.max(1));
        let frame = ui.atlas.sprite(icon).nth(0);
        let icon = ui.sprite_frame((TRACK.x + along as i32 - 9) & !1, TRACK.y - 6, frame, 2);
        if number > current {
            ui.push(icon, UiCommand::Silhouette { frame, scale: 2, colour: STONE });
        }
    }
    if is_hunted(replica) {
        let colour = if ui.now_ms % 1000 < 700 { CORAL } else { PINK };
        ui.text(TRACK.centre_x(), TRACK.y + 18, TextStyle::new(colour).centred(), "Hunted!");
    }
}

/// Draws the time left until the roof falls on the hero, if it is about to.
pub(super) fn draw_cave_in_warning(ui: &mut Painter, replica: &Replica) {
    let Some(tick) = replica.cave_in_tick(replica.body().position.tile()) else { return };
    let plate = Rect::centred(WARNING_Y, 264, 36);
    ui.border(plate, "ui.inset");
    ui.outline(plate, RED);
    let style = TextStyle::new(if ui.now_ms % 500 < 250 { CORAL } else { WHITE });
    let text = format_args!("The roof falls in {}", seconds_until(tick, replica));
    ui.icon_text(plate.centre_x(), plate.y + 11, "icon.cave_in", style.centred(), text);
}
