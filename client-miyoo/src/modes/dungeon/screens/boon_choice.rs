//! The screen that offers a choice of boons, and the rule for when it opens by itself. It pauses only an offline run.

use protocol::{BoonCard, ClientMessage, Command, Role, RunBuild, TILE};

use super::build::BuildScreen;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::dungeon::hud::draw_header;
use crate::screens::options::pause::PauseMenu;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CREAM, GOLD, SILVER, SLATE, WHITE};
use crate::ui::{Grid, LINE_HEIGHT, Painter, TextStyle, button_hints};

const COLUMNS: usize = 3;
const CARD: Rect = Rect::new(4, 54, 208, 306);
/// The screen opens by itself once no enemy has been within this distance, in world units, for `CALM_MS`.
const CALM_RANGE: i32 = 8 * TILE;
const CALM_MS: u32 = 700;
/// Online, it closes by itself if the hero is hurt, or an enemy comes within this distance.
const DANGER_RANGE: i32 = 4 * TILE;
/// A and B are ignored for this long, since the screen can open just as the player presses one.
const PRESS_GUARD_MS: u32 = 450;

/// Returns whether an enemy, a warning of an attack or a cave-in is within `range` of the hero.
fn is_threatened(context: &Context, range: i32) -> bool {
    let replica = context.session.replica();
    let here = context.world.body().position;
    let mut near = context.world.visible_things(replica).filter(|(thing, _)| here.within(thing.position, range));
    near.any(|(thing, archetype)| thing.is_hostile(archetype) || matches!(archetype.role, Role::Telegraph { .. }))
        || replica.cave_in_tick(here.tile()).is_some()
}

/// Decides when to open the choice. It opens once for each offer, or again if an enemy closed it. The bag can always
/// open it.
#[derive(Default)]
pub(in crate::modes::dungeon) struct BoonOfferWatcher {
    calm_ms: u32,
    /// The number of boons that the hero had when the choice last opened. Each offer comes at a different count.
    shown_at_count: Option<usize>,
    /// Whether the last update opened the choice.
    has_just_opened: bool,
}

impl BoonOfferWatcher {
    /// Returns whether the choice should open now.
    pub fn update(&mut self, context: &Context) -> bool {
        let replica = context.session.replica();
        let build = replica.build();
        if std::mem::take(&mut self.has_just_opened)
            && !context.session.is_offline()
            && is_threatened(context, CALM_RANGE)
        {
            self.shown_at_count = None;
        }
        let is_busy = replica.status().run.as_ref().is_none_or(|run| run.extracting.or(run.reviving).is_some());
        let is_due = !build.offer.is_empty() && self.shown_at_count != Some(chosen_count(build));
        let is_acting = [Button::A, Button::B, Button::X, Button::Y].into_iter().any(|it| context.input.held(it));
        let is_calm =
            is_due && !is_busy && !is_acting && context.session.can_send_input() && !is_threatened(context, CALM_RANGE);
        self.calm_ms = if is_calm { self.calm_ms + context.elapsed_ms } else { 0 };
        self.has_just_opened = self.calm_ms >= CALM_MS;
        if self.has_just_opened {
            self.mark_seen(build);
        }
        self.has_just_opened
    }

    /// Stops the choice from opening by itself for the offer that is waiting, if one is.
    pub fn mark_seen(&mut self, build: &RunBuild) {
        if !build.offer.is_empty() {
            self.shown_at_count = Some(chosen_count(build));
        }
    }
}

/// Returns the number of the hero's boons, without its curses.
fn chosen_count(build: &RunBuild) -> usize {
    build.boons.iter().filter(|boon| boon.family.is_some()).count()
}

pub(in crate::modes::dungeon) struct BoonChoice {
    grid: Grid,
    age_ms: u32,
    /// The hero's health at the last update, or `None` before the first.
    health: Option<u16>,
}

impl Default for BoonChoice {
    fn default() -> Self {
        Self { grid: Grid::new(COLUMNS), age_ms: 0, health: None }
    }
}

impl Screen for BoonChoice {
    fn id(&self) -> ScreenId {
        ScreenId::Boon
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::PAUSES_GAME
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        let health = context.session.replica().status().run.as_ref().map(|run| run.health.current);
        if self.health.is_none() {
            // A direction that is still held from walking must not move the cursor.
            context.input.consume(Button::Left);
            context.input.consume(Button::Right);
        }
        let is_hurt = health < std::mem::replace(&mut self.health, health);
        let is_ready = self.age_ms >= PRESS_GUARD_MS;
        let offer = &context.session.replica().build().offer;
        self.grid.update(&context.input, offer.len(), &mut context.sound);
        let Some(boon) = offer.get(self.grid.cursor) else { return Transition::Close };
        if context.input.pressed(Button::A) && is_ready {
            context.session.send(&ClientMessage::Command(Command::ChooseBoon(boon.number)));
            context.sound.play(Sound::MenuConfirm);
            return Transition::Close;
        }
        if context.input.pressed(Button::Start) {
            return Transition::open(PauseMenu::new(&context.session));
        }
        if context.input.pressed(Button::R1) {
            context.sound.play(Sound::Page);
            return Transition::open(BuildScreen::default());
        }
        let must_fight = !context.session.is_offline() && (is_hurt || is_threatened(context, DANGER_RANGE));
        if must_fight {
            context.toasts.show("Your boon waits until you are safe.", None);
        }
        Transition::close_if(must_fight || is_ready && context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let build = context.session.replica().build();
        draw_header(ui, context, "Choose a boon");
        for (index, column, _) in self.grid.visible_cells(build.offer.len(), 1) {
            let is_chosen = index == self.grid.cursor;
            let (x, y) = (CARD.x + column * (CARD.width + 4), CARD.y - if is_chosen { 6 } else { 0 });
            draw_card(ui, Rect { x, y, ..CARD }, &build.offer[index], build, is_chosen);
        }
        let family = build.offer.get(self.grid.cursor).and_then(|boon| boon.family);
        if let Some(family) = family.and_then(|index| build.families.get(usize::from(index))) {
            let inside = ui.panel(Rect::centred(CARD.bottom() + 4, 632, 80));
            let text = format_args!("With {} {} boons: {}", family.set_size, family.name, family.bonus);
            ui.paragraph(inside.inset_top(2), TextStyle::new(colour::from_rgb(family.colour)).centred(), text);
        }
        button_hints::draw_bar(
            ui,
            &[(Button::Left, "Choose"), (Button::A, "Take it"), (Button::B, "Later"), (Button::R1, "Your boons")],
        );
    }
}

fn draw_card(ui: &mut Painter, card: Rect, boon: &BoonCard, build: &RunBuild, is_chosen: bool) {
    ui.border(card, if is_chosen { "ui.panel" } else { "ui.inset" });
    let inside = card.inset(14);
    ui.sprite_frame(card.centre_x() - 32, inside.y + 4, ui.atlas.sprite(&boon.icon).nth(0), 4);
    let name = TextStyle::new(if is_chosen { GOLD } else { CREAM }).centred();
    let y = ui.paragraph(inside.inset_top(76), name, &boon.name);
    let text = Rect { y: y + 6, height: inside.bottom() - LINE_HEIGHT - y - 6, ..inside };
    ui.paragraph(text, TextStyle::new(if is_chosen { WHITE } else { SILVER }).centred(), &boon.text);
    let Some((index, family)) = boon.family.and_then(|it| Some((it, build.families.get(usize::from(it))?))) else {
        return;
    };
    let tint = colour::from_rgb(family.colour);
    let y = inside.bottom() - 18;
    ui.icon_text(inside.x + 2, y, &family.icon, TextStyle::new(if is_chosen { tint } else { ASH }), &family.name);
    // One pip for each boon that the family's bonus needs. The one that this boon would fill blinks.
    let held = build.count_in_family(index);
    for pip in 0..usize::from(family.set_size) {
        let is_lit = pip < held || pip == held && is_chosen && ui.now_ms % 600 < 400;
        let x = inside.right() - 14 * (i32::from(family.set_size) - pip as i32);
        ui.fill(Rect::new(x, y + 2, 10, 10), if is_lit { tint } else { SLATE });
    }
}

#[cfg(test)]
mod tests {
    use game::content::Content;

    use super::*;
    use crate::gfx::atlas::Atlas;
    use crate::gfx::draw_list::{DrawList, UiCommand};

    #[test]
    fn every_boons_text_fits_its_card() {
        let atlas = Atlas::embedded().unwrap();
        for boon in Content::embedded().unwrap().boons.boons.values() {
            let draw_list = &mut DrawList::default();
            let ui =
                &mut Painter { draw_list, atlas: &atlas, key_names: None, bindings: Default::default(), now_ms: 0 };
            let (name, text) = (boon.name.clone(), boon.text.clone());
            let card = BoonCard { number: 0, name, icon: boon.icon.clone(), text, family: None, second_family: None };
            draw_card(ui, CARD, &card, &RunBuild::default(), true);
            let Some((_, UiCommand::Text { text: last_line, .. })) = draw_list.ui_commands.last() else { panic!() };
            assert!(boon.text.ends_with(draw_list.text(last_line)), "{}", boon.name);
        }
    }
}
