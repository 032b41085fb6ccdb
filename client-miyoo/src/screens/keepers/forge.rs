//! The Aether Forge screen, for crafting augments: choose an item, then one of its augment slots and a recipe.

use protocol::{ItemCard, ItemId, Profile, RecipeCard, Request};

use super::{Keeper, can_afford, draw_means, draw_title};
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{AETHER, ASH, CORAL, SILVER, WHITE};
use crate::ui::item::{self, PITCH, SLOTS_PANEL};
use crate::ui::{Dialog, Grid, LINE, List, Painter, Pen, ROW, hints, purse};

const COLUMNS: usize = 8;
const ITEM_ROWS: usize = 4;
const RECIPE_ROWS: usize = 5;

pub(super) struct Forge {
    keeper: Keeper,
    grid: Grid,
    /// The item being forged and the index of its selected augment slot, or `None` while choosing an item.
    anvil: Option<(ItemId, usize)>,
    recipes: List,
    asking: Option<(Request, Dialog)>,
}

/// Returns the items that have an augment slot, worn ones first.
fn candidates(profile: &Profile) -> impl Iterator<Item = &ItemCard> {
    profile.worn.iter().chain(&profile.stash).filter(|item| !item.augments.is_empty())
}

impl Forge {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, grid: Grid::new(COLUMNS), anvil: None, recipes: List::default(), asking: None }
    }

    fn item<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        match self.anvil {
            Some((id, _)) => candidates(profile).find(|item| item.id == id),
            None => candidates(profile).nth(self.grid.cursor),
        }
    }

    fn choose_item(&mut self, context: &mut Context) -> Step {
        let Some(profile) = &context.session.profile else { return Step::Close };
        self.grid.update(&context.pad, candidates(profile).count(), &mut context.sound);
        self.grid.scroll(ITEM_ROWS);
        let chosen =
            self.item(profile).map(|item| (item.id, item.augments.iter().position(Option::is_none).unwrap_or(0)));
        self.anvil = chosen.filter(|_| context.confirms());
        Step::close_if(context.cancels())
    }

    fn choose_recipe(&mut self, context: &mut Context, slot: usize) {
        let Some((profile, item)) = context.session.profile.as_ref().and_then(|it| Some((it, self.item(it)?))) else {
            return self.anvil = None;
        };
        self.recipes.update(&context.pad, profile.market.recipes.len(), &mut context.sound);
        self.recipes.scroll(RECIPE_ROWS);
        let by = if context.session.is_asking() { 0 } else { context.pad.nudge().0 };
        let turned = (slot as i32 + by).rem_euclid(item.augments.len() as i32) as usize;
        if turned != slot {
            context.sound.play("menu_move");
        }
        self.anvil = Some((item.id, turned));
        if let Some(recipe) = profile.market.recipes.get(self.recipes.cursor).filter(|_| context.pad.confirms()) {
            let request = Request::Forge { item: item.id, slot: turned as u8, recipe: recipe.id.clone() };
            match &item.augments[turned] {
                Some(old) if recipe.cost.iter().all(|cost| can_afford(profile, cost.currency, cost.amount)) => {
                    let text = format!("{old} will be lost for {}, even if that rolls lower.", Range(recipe));
                    self.asking = Some((request, Dialog::new("Reroll it?", text, "Keep it", "Reroll it")));
                    context.sound.play("menu_confirm");
                }
                _ => context.session.ask(request),
            }
        } else if context.cancels() {
            self.anvil = None;
        }
    }

    fn draw_items(&self, ui: &mut Painter, area: Rect, profile: &Profile) {
        let (area, count) = (self.keeper.draw(ui, area), candidates(profile).count());
        ui.text(area.x, area.y + 4, Pen::of(SILVER), "Your items with augment slots");
        for (cell, column, row) in self.grid.cells(count.max(COLUMNS * ITEM_ROWS), ITEM_ROWS) {
            let (at, item) = ((area.x + column * PITCH, area.y + 32 + row * PITCH), candidates(profile).nth(cell));
            item::slot(ui, at, item, None, cell == self.grid.cursor && item.is_some());
        }
        let choose = if count > 0 { "To the anvil" } else { "" };
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, choose)]);
    }

    fn draw_recipes(&self, ui: &mut Painter, area: Rect, profile: &Profile, item: &ItemCard, slot: usize) {
        let well = Rect { height: 76, ..area };
        ui.border(well, "ui.inset");
        for (index, augment) in item.augments.iter().enumerate() {
            let x = well.middle() - 22 * item.augments.len() as i32 + 44 * index as i32 + 4;
            let art = ui.atlas.sprite(if augment.is_some() { "icon.augment" } else { "icon.socket" });
            ui.frame(x, well.y + 8, art.at(ui.now), 4);
            if index == slot {
                ui.picture(x - 6, well.y + 2, "ui.cursor");
            }
        }
        let (colour, words) = item.augments[slot].as_deref().map_or((ASH, "An empty slot"), |words| (AETHER, words));
        ui.text(well.middle(), well.y + 52, Pen::of(colour).centred(), words);

        let (rows, recipes) = (Rect { width: area.width - 4, ..area.below(82) }, &profile.market.recipes);
        for (index, recipe) in self.recipes.in_view(recipes, RECIPE_ROWS) {
            let rest = self.recipes.line(ui, rows, index, &recipe.name);
            recipe.cost.iter().rev().fold(rest.right(), |right, cost| {
                let colour =
                    if can_afford(profile, cost.currency, cost.amount) { purse::colour(cost.currency) } else { ASH };
                ui.labelled(right, rest.y, purse::icon(cost.currency), Pen::of(colour).right(), cost.amount).x - 10
            });
        }
        self.recipes.draw_scroll_bar(ui, rows, recipes.len(), RECIPE_ROWS, ROW);
        if let Some(recipe) = recipes.get(self.recipes.cursor) {
            let y = rows.y + RECIPE_ROWS as i32 * ROW + 12;
            ui.labelled(area.middle(), y, &recipe.least.icon, Pen::of(WHITE).centred(), Range(recipe));
            if let Some(short) = recipe.cost.iter().find(|cost| !can_afford(profile, cost.currency, cost.amount)) {
                ui.text(
                    area.middle(),
                    y + LINE + 2,
                    Pen::of(CORAL).centred(),
                    format_args!("Not enough {}", short.currency.name()),
                );
            }
        }
        let turn = if item.augments.len() > 1 { "Slot" } else { "" };
        let forge = if item.augments[slot].is_some() { "Reroll" } else { "Forge" };
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, forge), (Button::Left, turn)]);
    }
}

/// Displays the range that a recipe can roll, such as "+1 to +3 ATK".
struct Range<'a>(&'a RecipeCard);

impl std::fmt::Display for Range<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let RecipeCard { least, most, .. } = self.0;
        write!(formatter, "{:+} to {most:+}{} {}", least.value, least.unit, least.label)
    }
}

impl Screen for Forge {
    fn name(&self) -> Name {
        Name::Forge
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play("forge");
            let item = context.session.profile.as_ref().and_then(|profile| self.item(profile));
            if let Some(made) = item.zip(self.anvil).and_then(|(item, (_, slot))| item.augments.get(slot)?.as_ref()) {
                context.toasts.clear();
                context.toasts.say(&format!("Forged: {made}"), Some(AETHER));
            }
        }
        match self.anvil {
            _ if context.put(&mut self.asking) => {}
            Some((_, slot)) => self.choose_recipe(context, slot),
            None => return self.choose_item(context),
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        draw_title(ui, "icon.anvil", "Aether Forge");
        let (inside, item) = (ui.panel(SLOTS_PANEL), self.item(profile));
        match item.zip(self.anvil) {
            Some((item, (_, slot))) => self.draw_recipes(ui, inside, profile, item, slot),
            None => self.draw_items(ui, inside, profile),
        }
        draw_means(ui, inside, profile);
        item::card(ui, item, &profile.worn, "Nothing of yours has a slot. The trader's gear does.");
    }

    fn is_asking(&self) -> bool {
        self.asking.is_some()
    }
}
