//! The Quartermaster's screen, for building town upgrades.

use protocol::{Currency, Profile, Request, UpgradeCard};

use super::keeper::{Keeper, can_afford, draw_balances, draw_title};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Receipt, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, LIME, SILVER, WHITE};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{Dialog, List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 42;

pub(super) struct Upgrades {
    keeper: Keeper,
    list: List,
    confirmation: Option<Confirmation>,
    receipt: Option<Receipt>,
}

impl Upgrades {
    /// Opens on the cheapest upgrade that has not been built.
    pub fn new(keeper: Keeper, profile: Option<&Profile>) -> Self {
        let first = profile.and_then(|profile| profile.campaign.upgrades.iter().position(|it| !it.is_built));
        Self { keeper, list: List::at(first.unwrap_or(0)), confirmation: None, receipt: None }
    }

    fn draw_row(&self, ui: &mut Painter, row: Rect, upgrade: &UpgradeCard, is_chosen: bool, profile: &Profile) {
        ui.sprite(row.x + 8, row.y + 6, &upgrade.icon);
        ui.text(row.x + 50, row.y + 13, TextStyle::new(if is_chosen { WHITE } else { SILVER }), &upgrade.name);
        let (right, y) = (row.right() - 12, row.y + 13);
        if upgrade.is_built {
            ui.icon_text(right, y, "icon.check", TextStyle::new(LIME).right(), "Built");
        } else {
            let style = TextStyle::new(if can_build(upgrade, profile) { GOLD } else { ASH }).right();
            let icon = if upgrade.needs.is_some() { "icon.lock" } else { "icon.crux" };
            ui.icon_text(right, y, icon, style, upgrade.price);
        }
    }
}

fn can_build(upgrade: &UpgradeCard, profile: &Profile) -> bool {
    !upgrade.is_built && upgrade.needs.is_none() && can_afford(profile, Currency::Crux, upgrade.price)
}

fn draw_card(ui: &mut Painter, upgrade: &UpgradeCard) {
    let inside = ui.panel(CARD_PANEL);
    let picture = Rect { height: 130, ..inside };
    ui.border(picture, "ui.inset");
    ui.fit_sprite(picture.inset(6), &upgrade.art, false);
    let mut y = picture.bottom() + 10;
    let needs = upgrade.needs.as_deref();
    for (colour, text) in [(GOLD, &upgrade.name), (LIME, &upgrade.effect)] {
        y = ui.paragraph(inside.inset_top(y - inside.y), TextStyle::new(colour), text) + 6;
    }
    let rest = inside.inset_top(y - inside.y);
    match needs {
        Some(name) => ui.paragraph(rest, TextStyle::new(CORAL), format_args!("Needs the {name}.")),
        None => ui.paragraph(rest, TextStyle::new(SILVER), &upgrade.text),
    };
}

impl Screen for Upgrades {
    fn id(&self) -> ScreenId {
        ScreenId::Upgrades
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted()
            && let Some(receipt) = self.receipt.take()
        {
            context.show_receipt(&receipt);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        let Context { input, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return Transition::Close };
        self.list.update(input, profile.campaign.upgrades.len(), sound);
        self.list.scroll(VISIBLE_ROWS);
        if let Some(upgrade) =
            profile.campaign.upgrades.get(self.list.cursor).filter(|it| input.confirms() && !it.is_built)
        {
            let request = Request::Build(upgrade.id.clone());
            self.receipt =
                Some(Receipt { sound: Sound::Build, text: format!("Built: {}. Go and look.", upgrade.name) });
            if can_build(upgrade, profile) {
                let text = format!("{}, for {} Crux. {}", upgrade.name, upgrade.price, upgrade.effect);
                self.confirmation =
                    Some(Confirmation { request, dialog: Dialog::new("Build it?", text, "Not yet", "Build it") });
                sound.play(Sound::MenuConfirm);
            } else {
                // The server's refusal says what is missing.
                session.request(request);
            }
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        draw_title(ui, "icon.build", "Works");
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        draw_balances(ui, area, profile);
        let upgrades = &profile.campaign.upgrades;
        let rows = Rect { width: area.width - 4, ..area };
        for (index, upgrade) in self.list.visible(upgrades, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, rows, ROW_HEIGHT, index);
            self.draw_row(ui, row, upgrade, index == self.list.cursor, profile);
        }
        self.list.draw_scroll_bar(ui, rows, upgrades.len(), VISIBLE_ROWS, ROW_HEIGHT);
        let chosen = upgrades.get(self.list.cursor);
        if let Some(upgrade) = chosen {
            draw_card(ui, upgrade);
        }
        let build = if chosen.is_some_and(|it| !it.is_built) { "Build" } else { "" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, build)]);
    }
}
