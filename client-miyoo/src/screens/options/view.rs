//! The screen that chooses the style, the zoom and the pack. It leaves the world in view, so each change shows at once.

use protocol::CosmeticKind;
use strum::VariantArray;

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::packs::{DEFAULT_PACK, PackListing};
use crate::saves::{StyleId, Zoom};
use crate::screens::appearance::is_locked;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD};
use crate::ui::{List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints, wrap_index};

const ROWS: [&str; 3] = ["Style", "Zoom", "Pack"];
const PANEL_HEIGHT: i32 = ROWS.len() as i32 * ROW_HEIGHT + 2 * PADDING;
const PANEL: Rect = Rect::centred(button_hints::BAR.y - PANEL_HEIGHT - 2, 440, PANEL_HEIGHT);
/// The most characters of a pack's name that are shown. A broken pack goes by its file's name, which may be long.
const MAX_NAME_CHARS: usize = 20;

pub(crate) struct ViewScreen {
    list: List,
    packs: Vec<PackListing>,
}

impl ViewScreen {
    pub fn new(context: &Context) -> Self {
        let mut packs = context.appearance.packs.list();
        packs.insert(0, PackListing { id: DEFAULT_PACK.into(), name: "Blackthorn".into() });
        Self { list: List::default(), packs }
    }

    /// Moves the row under the cursor on to its next choice that is not locked. Returns whether it has another.
    fn change(&self, step: i32, context: &mut Context) -> bool {
        let Context { appearance, saves, session, .. } = context;
        let (settings, profile) = (&mut saves.settings, session.profile.as_ref());
        match self.list.cursor {
            0 => {
                let is_open = |style: &StyleId| !is_locked(profile, CosmeticKind::Style, style.as_ref());
                let Some(&style) = next(StyleId::VARIANTS, |&it| it == appearance.style, step, is_open) else {
                    return false;
                };
                (settings.style, appearance.launch.style) = (style, None);
            }
            1 => {
                let Some(&zoom) = next(Zoom::VARIANTS, |&it| it == appearance.zoom, step, |_| true) else {
                    return false;
                };
                (settings.zoom, appearance.launch.zoom) = (zoom, None);
            }
            _ => {
                let is_open = |pack: &PackListing| !is_locked(profile, CosmeticKind::Pack, &pack.id);
                let pack = next(&self.packs, |it| it.id == settings.pack, step, is_open);
                let Some(pack) = pack.filter(|_| session.phase.can_change_pack()) else { return false };
                settings.pack.clone_from(&pack.id);
            }
        }
        true
    }
}

/// Returns the first open choice after the current one, in the direction of `step`, wrapping at the ends.
fn next<T>(choices: &[T], is_current: impl Fn(&T) -> bool, step: i32, is_open: impl Fn(&T) -> bool) -> Option<&T> {
    let current = choices.iter().position(is_current);
    let others = 1..choices.len() as i32 + i32::from(current.is_none());
    others.map(|count| &choices[wrap_index(current.unwrap_or(0), count * step, choices.len())]).find(|it| is_open(it))
}

impl Screen for ViewScreen {
    fn id(&self) -> ScreenId {
        ScreenId::View
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.list.update(&context.input, ROWS.len(), &mut context.sound);
        let step = if context.input.confirms() { 1 } else { context.input.menu_step().0 };
        if step != 0 {
            context.toasts.clear();
            let sound = if self.change(step, context) { Sound::MenuTab } else { Sound::MenuDeny };
            context.sound.play(sound);
        }
        let is_done = context.cancels();
        if is_done {
            context.saves.store();
        }
        Transition::close_if(is_done)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Context { appearance, session, .. } = context;
        let inside = ui.panel(PANEL);
        let shown = appearance.broken_pack.as_ref().unwrap_or(&appearance.pack);
        let pack = self.packs.iter().find(|pack| pack.id == *shown).map_or(shown, |pack| &pack.name);
        let pack_colour = match &appearance.broken_pack {
            Some(_) => CORAL,
            None if session.phase.can_change_pack() => GOLD,
            None => ASH,
        };
        let values = [
            (appearance.style.label(), GOLD),
            (appearance.zoom.pick(["Far", "Middle", "Near"]), GOLD),
            (pack, pack_colour),
        ];
        for (index, (label, (value, colour))) in ROWS.into_iter().zip(values).enumerate() {
            let rest = self.list.draw_text_row(ui, inside, index, label);
            ui.text(rest.right(), rest.y, TextStyle::new(colour).right(), format_args!("{value:.MAX_NAME_CHARS$}"));
        }
        button_hints::draw_bar(ui, &[(Button::Left, "Change"), (Button::B, "Back")]);
        let note = if !session.phase.can_change_pack() {
            "Change the pack in town."
        } else if session.profile.as_ref().is_some_and(|profile| !profile.locked_styles_and_packs.is_empty()) {
            "The Tailor has more."
        } else {
            return;
        };
        ui.text_if_clear(button_hints::BAR.right() - 10, button_hints::BAR.y + 8, TextStyle::new(ASH).right(), note);
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(PANEL.y)
    }
}
