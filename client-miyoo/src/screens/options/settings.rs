//! The settings screen.

use super::remap::Remap;
use super::view::ViewScreen;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::bindings::Bindings;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, GOLD, LIME, SHADE};
use crate::ui::{List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints};

const MAX_VOLUME: u8 = 10;

#[derive(Clone, Copy)]
enum Setting {
    Music,
    Effects,
    Shake,
    Flashes,
    Rumble,
    BatterySaver,
    Buttons,
    LagGraph,
    Hints,
    View,
}

const ROWS: [(Setting, &str); 10] = [
    (Setting::Music, "Music"),
    (Setting::Effects, "Sounds"),
    (Setting::Shake, "Screen shake"),
    (Setting::Flashes, "Flashes"),
    (Setting::Rumble, "Rumble"),
    (Setting::BatterySaver, "Battery saver"),
    (Setting::Buttons, "Buttons"),
    (Setting::LagGraph, "Lag graph"),
    (Setting::Hints, "Show the hints again"),
    (Setting::View, "Style, zoom and pack"),
];

#[derive(Default)]
pub(crate) struct SettingsScreen(List);

impl Screen for SettingsScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Settings
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.0.update(&context.input, ROWS.len(), &mut context.sound);
        let settings = &mut context.saves.settings;
        let delta = context.input.menu_step().0;
        if delta != 0 || context.input.confirms() {
            let adjust = |volume: &mut u8| *volume = volume.saturating_add_signed(delta as i8).min(MAX_VOLUME);
            match ROWS[self.0.cursor].0 {
                Setting::Music => adjust(&mut settings.music),
                Setting::Effects => adjust(&mut settings.effects),
                Setting::Shake => settings.shake ^= true,
                Setting::Flashes => settings.flashes ^= true,
                Setting::Rumble => {
                    settings.rumble ^= true;
                    context.sound.rumble(200);
                }
                Setting::BatterySaver => settings.battery_saver ^= true,
                Setting::Buttons => {
                    context.sound.play(Sound::MenuConfirm);
                    return Transition::open(Remap::default());
                }
                Setting::LagGraph => settings.lag_graph ^= true,
                Setting::Hints => settings.learnt.clear(),
                Setting::View => {
                    context.sound.play(Sound::MenuConfirm);
                    return Transition::open(ViewScreen::new(context));
                }
            }
            context.sound.play(Sound::MenuConfirm);
        }
        if context.input.pressed(Button::X) {
            context.is_report_due = true;
            context.sound.play(Sound::Page);
        }
        let is_done = context.cancels();
        if is_done {
            context.saves.store();
        }
        Transition::close_if(is_done)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let settings = &context.saves.settings;
        let inside = ui.panel(Rect::centred(12, 440, ROWS.len() as i32 * ROW_HEIGHT + 2 * PADDING + 34));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Settings");
        for (index, (setting, label)) in ROWS.into_iter().enumerate() {
            let rest = self.0.draw_text_row(ui, inside.inset_top(34), index, label);
            match setting {
                Setting::Music => draw_volume(ui, rest, settings.music),
                Setting::Effects => draw_volume(ui, rest, settings.effects),
                Setting::Shake => draw_switch(ui, rest, settings.shake, ["Off", "On"]),
                Setting::Flashes => draw_switch(ui, rest, settings.flashes, ["Off", "On"]),
                Setting::Rumble => draw_switch(ui, rest, settings.rumble, ["Off", "On"]),
                Setting::BatterySaver => draw_switch(ui, rest, settings.battery_saver, ["Off", "30 fps"]),
                Setting::Buttons => {
                    draw_switch(ui, rest, settings.buttons != Bindings::default(), ["Usual", "Your own"])
                }
                Setting::LagGraph => draw_switch(ui, rest, settings.lag_graph, ["Off", "On"]),
                Setting::Hints => draw_switch(ui, rest, settings.learnt.is_empty(), ["", "Done"]),
                Setting::View => draw_switch(ui, rest, true, ["", context.appearance.style.label()]),
            }
        }
        button_hints::draw_bar(ui, &[(Button::Left, "Change"), (Button::X, "Save a report"), (Button::B, "Back")]);
    }
}

fn draw_volume(ui: &mut Painter, area: Rect, volume: u8) {
    ui.text(area.right(), area.y, TextStyle::PLAIN.right(), volume);
    for step in 0..i32::from(MAX_VOLUME) {
        let bar = Rect::new(area.right() - 176 + 14 * step, area.y + 12 - (step & !1), 10, 4 + (step & !1));
        ui.fill(bar, if step < volume.into() { GOLD } else { SHADE });
    }
}

fn draw_switch(ui: &mut Painter, area: Rect, is_on: bool, labels: [&str; 2]) {
    ui.text(area.right(), area.y, TextStyle::new(if is_on { LIME } else { ASH }).right(), labels[usize::from(is_on)]);
}
