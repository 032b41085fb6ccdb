//! The result screen of a dungeon run. From it the player can wear what they found, sell the junk and go again.

use protocol::{ClientMessage, CurrencyAmount, ItemCard, Profile, Request, RunOutcome, RunReport};

use super::result_summary::{self, FillingBar, OUTCOME_PANEL};
use crate::audio::Sound;
use crate::gfx::draw_list::{Colour, Rect};
use crate::input::button::Button;
use crate::screens::history::draw_last_fairness;
use crate::screens::town::gear::wear_best_request;
use crate::screens::town::vendors::{sale_receipt, sell_all_dialog};
use crate::screens::{BaseScreen, Confirmation, Context, Receipt, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::colour::{ASH, CORAL, LIME, SILVER};
use crate::ui::item::{self, SLOT_PITCH};
use crate::ui::{Grid, Outfit, Painter, TextStyle, button_hints, currency};

const COLUMNS: usize = 8;
const VISIBLE_ROWS: usize = 2;
const ITEMS_PANEL: Rect = Rect::new(2, OUTCOME_PANEL.bottom() + 2, 380, 284);
const CARD_PANEL: Rect = Rect { x: 384, width: 254, ..ITEMS_PANEL };
/// The time between two ticks of sound while the experience bar fills.
const XP_TICK_MS: u32 = 70;
const GO_AGAIN_GUARD_MS: u32 = 1000;

pub(crate) struct RunResultScreen {
    grid: Grid,
    age_ms: u32,
    confirmation: Option<Confirmation>,
    receipt: Option<Receipt>,
}

/// The currency and items that a run gained or lost, and their heading.
struct GainOrLoss<'a> {
    heading: &'static str,
    colour: Colour,
    amounts: &'a [CurrencyAmount],
    items: &'a [ItemCard],
}

impl<'a> GainOrLoss<'a> {
    fn of(report: &'a RunReport) -> Self {
        let gained = |heading| Self { heading, colour: LIME, amounts: &report.gained, items: &report.items_gained };
        match report.outcome {
            RunOutcome::Extracted => gained("Brought home"),
            RunOutcome::Refunded => gained("Returned to you"),
            RunOutcome::Died { .. } | RunOutcome::Withdrew => {
                Self { heading: "Lost", colour: CORAL, amounts: &report.lost, items: &report.items_lost }
            }
        }
    }
}

fn report(context: &Context) -> Option<&RunReport> {
    context.session.phase.report()
}

fn is_among(item: &ItemCard, items: &[ItemCard]) -> bool {
    items.iter().any(|other| other.id == item.id)
}

/// Returns the items from this run that are in the stash and are junk.
fn junk<'a>(report: &'a RunReport, profile: &'a Profile) -> impl Iterator<Item = &'a ItemCard> {
    let is_new =
        move |item: &&ItemCard| report.outcome == RunOutcome::Extracted && is_among(item, &report.items_gained);
    profile.stash.iter().filter(is_new).filter(move |item| Outfit::from(profile).is_junk(item))
}

impl RunResultScreen {
    pub fn new(context: &mut Context) -> Self {
        let has_died = matches!(report(context), Some(RunReport { outcome: RunOutcome::Died { .. }, .. }));
        context.sound.play(if has_died { Sound::Defeat } else { Sound::Notice });
        context.is_going_again = false;
        Self { grid: Grid::new(COLUMNS), age_ms: 0, confirmation: None, receipt: None }
    }

    /// Advances the experience bar, and plays its sounds.
    fn fill_bar(&mut self, context: &mut Context) {
        let before_ms = self.age_ms;
        self.age_ms = before_ms.saturating_add(context.elapsed_ms);
        let Some(bars) = report(context).map(|report| &report.experience_bars) else { return };
        let [Some(before), Some(now)] = [before_ms, self.age_ms].map(|ms| FillingBar::at(bars, ms)) else { return };
        if now.level > before.level {
            context.sound.play(Sound::LevelUp);
        } else if now != before && self.age_ms / XP_TICK_MS != before_ms / XP_TICK_MS {
            context.sound.play(Sound::XpTick);
        }
    }

    /// Returns the selected item, if it is in the stash.
    fn wearable<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        let profile = context.session.profile.as_ref()?;
        self.shown_item(context).filter(|item| is_among(item, &profile.stash))
    }

    fn handle_gear_input(&mut self, context: &mut Context) {
        let (Some(report), Some(profile)) = (report(context), &context.session.profile) else { return };
        let wearing = |text: String| Some(Receipt { sound: Sound::Equip, text });
        if let Some(item) = self.wearable(context).filter(|_| context.input.pressed(Button::Y)) {
            let request = Request::Wear(item.id);
            self.receipt = wearing(format!("You wear {}.", item.name));
            context.session.request(request);
        } else if context.input.pressed(Button::R1) {
            self.receipt = wearing("You wear your best.".into());
            match wear_best_request(profile) {
                Ok(request) => context.session.request(request),
                Err(reason) => context.show_error(reason),
            }
        } else if context.input.pressed(Button::Select) && junk(report, profile).next().is_some() {
            let items: Vec<&ItemCard> = junk(report, profile).collect();
            let request = Request::Sell(items.iter().map(|item| item.id).collect());
            self.receipt = Some(sale_receipt(&items));
            self.confirmation = Some(Confirmation { request, dialog: sell_all_dialog(&items, "junk") });
            context.sound.play(Sound::MenuConfirm);
        }
    }

    fn draw_items(&self, ui: &mut Painter, area: Rect, report: &RunReport, profile: Option<&Profile>) {
        let GainOrLoss { heading, colour, amounts, items } = GainOrLoss::of(report);
        ui.text(area.x, area.y, TextStyle::new(colour), heading);
        currency::draw_row(ui, area.x, area.y + 24, amounts.iter().map(|it| (it.currency, it.amount.into())));
        for (nth, animal) in (1..).zip(&report.animals) {
            ui.small_icon(area.right() + 2 - 36 * nth, area.y, &animal.art);
            item::draw_rarity_pips(ui, (area.right() - 2 - 36 * nth, area.y), animal.rarity);
        }
        if items.is_empty() {
            ui.text(area.centre_x(), area.y + 86, TextStyle::new(ASH).centred(), "No items");
        }
        for (cell, column, row) in self.grid.visible_cells(items.len(), VISIBLE_ROWS) {
            let (x, y) = (area.x + column * SLOT_PITCH, area.y + 52 + row * SLOT_PITCH);
            let item = &items[cell];
            item::draw_slot(ui, (x, y), Some(item), None, cell == self.grid.cursor);
            match profile.filter(|_| report.outcome == RunOutcome::Extracted) {
                Some(profile) if is_among(item, &profile.worn) => _ = ui.sprite(x + 22, y, "icon.check"),
                Some(profile) if !is_among(item, &profile.stash) => ui.dim(Rect::new(x, y, 40, 40)),
                Some(profile) if Outfit::from(profile).is_upgrade(item) => {
                    ui.text(x + 40, y, TextStyle::new(LIME).right(), '▲');
                }
                Some(profile) if junk(report, profile).any(|other| other.id == item.id) => {
                    ui.sprite(x + 22, y, "icon.compactor");
                }
                _ => {}
            }
        }
    }
}

impl Screen for RunResultScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Result
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::IGNORES_EARLY_CONFIRM | ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.fill_bar(context);
        if context.poll_granted()
            && let Some(receipt) = &self.receipt
        {
            context.show_receipt(receipt);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        let count = report(context).map_or(0, |report| GainOrLoss::of(report).items.len());
        self.grid.update(&context.input, count, &mut context.sound);
        self.grid.scroll(VISIBLE_ROWS);
        if !context.session.has_pending_request() {
            self.handle_gear_input(context);
        }
        // The potion button is ignored at first, since a dying player is likely to be pressing it.
        if context.input.pressed(Button::X) && can_go_again(context) && self.age_ms >= GO_AGAIN_GUARD_MS {
            context.is_going_again = true;
            context.sound.play(Sound::MenuConfirm);
            context.session.send(&ClientMessage::DismissReport);
        }
        context.is_going_again &= !context.input.confirms();
        context.handle_result_input();
        Transition::Stay
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        GainOrLoss::of(report(context)?).items.get(self.grid.cursor).filter(|_| self.confirmation.is_none())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(report) = report(context) else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let profile = context.session.profile.as_ref();
        let outfit = profile.map(Outfit::from).unwrap_or_default();
        result_summary::draw_outcome(ui, report, profile.map(|profile| &profile.character));
        let inside = ui.panel(ITEMS_PANEL);
        result_summary::draw_progress(ui, inside.inset_top(2), report, self.age_ms);
        self.draw_items(ui, inside.inset_top(82), report, profile);
        item::draw_card_in(ui, CARD_PANEL, self.shown_item(context), outfit, "");

        let has_junk = profile.is_some_and(|profile| junk(report, profile).next().is_some());
        let hints = [(self.wearable(context).is_some(), Button::Y, "Wear"), (has_junk, Button::Select, "Sell junk")];
        let mut x = inside.x;
        for (_, button, label) in hints.into_iter().filter(|&(is_shown, ..)| is_shown) {
            x = button_hints::draw_hint(ui, x, inside.bottom() - 18, (button, label), TextStyle::new(SILVER)) + 18;
        }
        if has_junk {
            ui.sprite(x - 12, inside.bottom() - 20, "icon.compactor");
        }
        let again = if can_go_again(context) { "Go again" } else { "" };
        let has_upgrade = profile.is_some_and(|profile| outfit.best_upgrades(&profile.stash).next().is_some());
        let third = match context.session.outage {
            Some(_) => (Button::B, "Title"),
            None => (Button::R1, if has_upgrade { "Wear best" } else { "" }),
        };
        button_hints::draw_bar(ui, &[(Button::A, "To the Hollow"), (Button::X, again), third]);
        draw_last_fairness(ui, context);
    }
}

fn can_go_again(context: &Context) -> bool {
    context.session.last_run.is_some() && context.session.outage.is_none()
}

impl BaseScreen for RunResultScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn has_dialog(&self) -> bool {
        self.confirmation.is_some()
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(&[""; 0]);
    }
}
