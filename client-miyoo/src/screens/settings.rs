//! The settings screen.

use super::remap::Remap;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::layout::Layout;
use crate::scene::Rect;
use crate::ui::colour::{ASH, GOLD, LIME, SHADE};
use crate::ui::{List, PADDING, Painter, Pen, ROW, hints};

const LOUDEST: u8 = 10;

#[derive(Clone, Copy)]
enum Setting {
    Music,
    Effects,
    Shake,
    Flashes,
    Rumble,
    Saver,
    Buttons,
    LagGraph,
    Hints,
}

const ROWS: [(Setting, &str); 9] = [
    (Setting::Music, "Music"),
    (Setting::Effects, "Sounds"),
    (Setting::Shake, "Screen shake"),
    (Setting::Flashes, "Flashes"),
    (Setting::Rumble, "Rumble"),
    (Setting::Saver, "Battery saver"),
    (Setting::Buttons, "Buttons"),
    (Setting::LagGraph, "Lag graph"),
    (Setting::Hints, "Show the hints again"),
];

#[derive(Default)]
pub(super) struct Options(List);

impl Screen for Options {
    fn name(&self) -> Name {
        Name::Settings
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.0.update(&context.pad, ROWS.len(), &mut context.sound);
        let (settings, by) = (&mut context.saves.settings, context.pad.nudge().0);
        if by != 0 || context.pad.confirms() {
            let turn = |volume: &mut u8| *volume = volume.saturating_add_signed(by as i8).min(LOUDEST);
            match ROWS[self.0.cursor].0 {
                Setting::Music => turn(&mut settings.music),
                Setting::Effects => turn(&mut settings.effects),
                Setting::Shake => settings.shake ^= true,
                Setting::Flashes => settings.flashes ^= true,
                Setting::Rumble => {
                    settings.rumble ^= true;
                    context.sound.rumble(200);
                }
                Setting::Saver => settings.battery_saver ^= true,
                Setting::Buttons => {
                    context.sound.play("menu_confirm");
                    return Step::open(Remap::default());
                }
                Setting::LagGraph => settings.lag_graph ^= true,
                Setting::Hints => settings.learnt.clear(),
            }
            context.sound.play("menu_confirm");
        }
        let is_done = context.cancels();
        if is_done {
            context.saves.store();
        }
        Step::close_if(is_done)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let settings = &context.saves.settings;
        let inside = ui.panel(Rect::centred(30, 440, ROWS.len() as i32 * ROW + 2 * PADDING + 34));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Settings");
        for (index, (setting, label)) in ROWS.into_iter().enumerate() {
            let rest = self.0.line(ui, inside.below(34), index, label);
            match setting {
                Setting::Music => draw_volume(ui, rest, settings.music),
                Setting::Effects => draw_volume(ui, rest, settings.effects),
                Setting::Shake => draw_switch(ui, rest, settings.shake, ["Off", "On"]),
                Setting::Flashes => draw_switch(ui, rest, settings.flashes, ["Off", "On"]),
                Setting::Rumble => draw_switch(ui, rest, settings.rumble, ["Off", "On"]),
                Setting::Saver => draw_switch(ui, rest, settings.battery_saver, ["Off", "30 fps"]),
                Setting::Buttons => draw_switch(ui, rest, settings.buttons != Layout::default(), ["Usual", "Your own"]),
                Setting::LagGraph => draw_switch(ui, rest, settings.lag_graph, ["Off", "On"]),
                Setting::Hints => draw_switch(ui, rest, settings.learnt.is_empty(), ["", "Done"]),
            }
        }
        hints::bar(ui, &[(Button::Left, "Change"), (Button::B, "Back")]);
    }
}

fn draw_volume(ui: &mut Painter, room: Rect, volume: u8) {
    ui.text(room.right(), room.y, Pen::PLAIN.right(), volume);
    for step in 0..i32::from(LOUDEST) {
        let bar = Rect::new(room.right() - 176 + 14 * step, room.y + 12 - (step & !1), 10, 4 + (step & !1));
        ui.fill(bar, if step < volume.into() { GOLD } else { SHADE });
    }
}

fn draw_switch(ui: &mut Painter, room: Rect, is_on: bool, words: [&str; 2]) {
    ui.text(room.right(), room.y, Pen::of(if is_on { LIME } else { ASH }).right(), words[usize::from(is_on)]);
}
