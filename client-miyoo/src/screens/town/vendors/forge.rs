//! The Aether Forge screen, for adding augments (stat bonuses) to gear: choose an item, a slot and a recipe.

use protocol::{ForgeChoice, ItemCard, ItemId, Profile, RecipeCard, Request};

use super::keeper::{Keeper, can_afford, draw_balances, draw_title};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{AETHER, ASH, CORAL, SILVER, WHITE};
use crate::ui::item::{self, SLOT_PITCH, SLOTS_PANEL};
use crate::ui::{Dialog, Grid, LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints, currency, wrap_index};

const COLUMNS: usize = 8;
const ITEM_ROWS: usize = 4;
const RECIPE_ROWS: usize = 5;

/// One augment slot of an item.
#[derive(Clone, Copy)]
struct Socket {
    item: ItemId,
    slot: usize,
}

pub(super) struct Forge {
    keeper: Keeper,
    grid: Grid,
    /// The augment slot for which a recipe is being chosen, or `None` while choosing an item.
    target: Option<Socket>,
    recipes: List,
    /// The dialog that settles a waiting reroll.
    choice: Option<Dialog>,
}

/// Returns the items that have an augment slot, worn ones first.
fn forgeable_items(profile: &Profile) -> impl Iterator<Item = &ItemCard> {
    profile.worn.iter().chain(&profile.stash).filter(|item| !item.augments.is_empty())
}

impl Forge {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, grid: Grid::new(COLUMNS), target: None, recipes: List::default(), choice: None }
    }

    fn selected_item<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        match self.target {
            Some(socket) => forgeable_items(profile).find(|item| item.id == socket.item),
            None => forgeable_items(profile).nth(self.grid.cursor),
        }
    }

    fn choose_item(&mut self, context: &mut Context) -> Transition {
        let Some(profile) = &context.session.profile else { return Transition::Close };
        self.grid.update(&context.input, forgeable_items(profile).count(), &mut context.sound);
        self.grid.scroll(ITEM_ROWS);
        let chosen = self
            .selected_item(profile)
            .map(|item| Socket { item: item.id, slot: item.augments.iter().position(Option::is_none).unwrap_or(0) });
        if chosen.is_some() && context.confirms() {
            self.target = chosen;
        }
        Transition::close_if(context.cancels())
    }

    fn choose_recipe(&mut self, context: &mut Context, slot: usize) {
        let Some((profile, item)) = context.session.profile.as_ref().and_then(|it| Some((it, self.selected_item(it)?)))
        else {
            self.target = None;
            return;
        };
        self.recipes.update(&context.input, profile.market.recipes.len(), &mut context.sound);
        self.recipes.scroll(RECIPE_ROWS);
        let delta = if context.session.has_pending_request() { 0 } else { context.input.menu_step().0 };
        let new_slot = wrap_index(slot, delta, item.augments.len());
        if new_slot != slot {
            context.sound.play(Sound::MenuMove);
        }
        self.target = Some(Socket { item: item.id, slot: new_slot });
        if let Some(recipe) = profile.market.recipes.get(self.recipes.cursor).filter(|_| context.input.confirms()) {
            let request = Request::Forge { item: item.id, slot: new_slot as u8, recipe: recipe.id.clone() };
            context.session.request(request);
        } else if context.cancels() {
            self.target = None;
        }
    }

    /// Asks about the waiting reroll, if there is one, and returns whether there is.
    fn choose_augment(&mut self, context: &mut Context) -> bool {
        let waiting = context.session.profile.as_ref().and_then(|profile| profile.market.forge_choice.as_ref());
        let can_answer = !context.session.has_pending_request() && context.session.outage.is_none();
        let Some(ForgeChoice { item, old, new }) = waiting.filter(|_| can_answer) else {
            self.choice = None;
            return false;
        };
        let dialog = self.choice.get_or_insert_with(|| {
            Dialog::new(
                "Which one stays?",
                format!("{item} has {old}. The new roll is {new}."),
                "Keep the old",
                "Take the new",
            )
        });
        if let Some(takes_new) = dialog.update(&context.input, &mut context.sound) {
            context.session.request(Request::ChooseAugment(takes_new));
        }
        true
    }

    fn draw_items(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let area = self.keeper.draw(ui, area);
        let count = forgeable_items(profile).count();
        ui.text(area.x, area.y + 4, TextStyle::new(SILVER), "Your items with augment slots");
        for (cell, column, row) in self.grid.visible_cells(count.max(COLUMNS * ITEM_ROWS), ITEM_ROWS) {
            let at = (area.x + column * SLOT_PITCH, area.y + 32 + row * SLOT_PITCH);
            let item = forgeable_items(profile).nth(cell);
            item::draw_slot(ui, at, item, None, cell == self.grid.cursor && item.is_some());
        }
        let choose = if count > 0 { "To the anvil" } else { "" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, choose)]);
    }

    fn draw_recipes(&self, ui: &mut Painter, area: Rect, profile: &Profile, item: &ItemCard, slot: usize) {
        let sockets_box = Rect { height: 76, ..area };
        ui.border(sockets_box, "ui.inset");
        for (index, augment) in item.augments.iter().enumerate() {
            let x = sockets_box.centre_x() - 22 * item.augments.len() as i32 + 44 * index as i32 + 4;
            let art = ui.atlas.sprite(if augment.is_some() { "icon.augment" } else { "icon.socket" });
            ui.sprite_frame(x, sockets_box.y + 8, art.frame_at(ui.now_ms), 4);
            if index == slot {
                ui.sprite(x - 6, sockets_box.y + 2, "ui.cursor");
            }
        }
        let (colour, label) = item.augments[slot].as_deref().map_or((ASH, "An empty slot"), |label| (AETHER, label));
        ui.text(sockets_box.centre_x(), sockets_box.y + 52, TextStyle::new(colour).centred(), label);

        let rows = Rect { width: area.width - 4, ..area.inset_top(82) };
        let recipes = &profile.market.recipes;
        for (index, recipe) in self.recipes.visible(recipes, RECIPE_ROWS) {
            let rest = self.recipes.draw_text_row(ui, rows, index, &recipe.name);
            let mut right = rest.right();
            for cost in recipe.cost.iter().rev() {
                let colour =
                    if can_afford(profile, cost.currency, cost.amount) { currency::colour(cost.currency) } else { ASH };
                let style = TextStyle::new(colour).right();
                right = ui.icon_text(right, rest.y, currency::icon(cost.currency), style, cost.amount).x - 10;
            }
        }
        self.recipes.draw_scroll_bar(ui, rows, recipes.len(), RECIPE_ROWS, ROW_HEIGHT);
        if let Some(recipe) = recipes.get(self.recipes.cursor) {
            let y = rows.y + RECIPE_ROWS as i32 * ROW_HEIGHT + 8;
            ui.icon_text(area.centre_x(), y, &recipe.min_stat.icon, TextStyle::new(WHITE).centred(), RollRange(recipe));
            match recipe.cost.iter().find(|cost| !can_afford(profile, cost.currency, cost.amount)) {
                Some(missing) => {
                    let text = format_args!("Not enough {}", missing.currency.name());
                    ui.text(area.centre_x(), y + LINE_HEIGHT + 6, TextStyle::new(CORAL).centred(), text);
                }
                None => draw_odds(ui, Rect { y: y + LINE_HEIGHT + 2, ..area }, recipe),
            }
        }
        let slot_hint = if item.augments.len() > 1 { "Slot" } else { "" };
        let forge = if item.augments[slot].is_some() { "Reroll" } else { "Forge" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, forge), (Button::Left, slot_hint)]);
    }
}

/// Draws each value that a recipe can roll over its chance, unless there are too many to fit.
fn draw_odds(ui: &mut Painter, area: Rect, recipe: &RecipeCard) {
    const PITCH: i32 = 56;
    let count = recipe.odds.len() as i32;
    if count * PITCH <= area.width {
        for (nth, percent) in (0..).zip(&recipe.odds) {
            let x = area.centre_x() + PITCH * (2 * nth + 1 - count) / 2;
            ui.text(x, area.y, TextStyle::new(AETHER).centred(), format_args!("{:+}", recipe.min_stat.value + nth));
            ui.text(x, area.y + LINE_HEIGHT, TextStyle::new(SILVER).centred(), format_args!("{percent}%"));
        }
    }
}

/// Displays the range that a recipe can roll, such as "+1 to +3 ATK".
struct RollRange<'a>(&'a RecipeCard);

impl std::fmt::Display for RollRange<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let RecipeCard { min_stat: min, max_value: max, .. } = self.0;
        write!(formatter, "{:+} to {max:+}{} {}", min.value, min.unit, min.label)
    }
}

impl Screen for Forge {
    fn id(&self) -> ScreenId {
        ScreenId::Forge
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(Sound::Forge);
            let settled = context.session.profile.as_ref().filter(|profile| profile.market.forge_choice.is_none());
            let item = settled.and_then(|profile| self.selected_item(profile));
            if let Some(made) =
                item.zip(self.target).and_then(|(item, Socket { slot, .. })| item.augments.get(slot)?.as_ref())
            {
                context.toasts.clear();
                context.toasts.show(&format!("Forged: {made}"), Some(AETHER));
            }
        }
        if self.choose_augment(context) {
            return Transition::Stay;
        }
        match self.target {
            Some(Socket { slot, .. }) => self.choose_recipe(context, slot),
            None => return self.choose_item(context),
        }
        Transition::Stay
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        self.selected_item(context.session.profile.as_ref()?)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some(dialog) = &self.choice {
            return dialog.draw(ui);
        }
        draw_title(ui, "icon.anvil", "Aether Forge");
        let inside = ui.panel(SLOTS_PANEL);
        let item = self.selected_item(profile);
        match item.zip(self.target) {
            Some((item, Socket { slot, .. })) => self.draw_recipes(ui, inside, profile, item, slot),
            None => self.draw_items(ui, inside, profile),
        }
        draw_balances(ui, inside, profile);
        item::draw_card(ui, item, profile.into(), "Nothing of yours has a slot. The trader's gear does.");
    }
}
