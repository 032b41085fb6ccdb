//! The ability tab of the town's inventory screen.

use protocol::{AbilityCard, Profile, Request};

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::colour::{ASH, GOLD, LIME, SILVER, WHITE};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 3;
const ROW_HEIGHT: i32 = 120;

#[derive(Default)]
pub(super) struct Abilities(List);

fn can_choose(ability: &AbilityCard, profile: &Profile) -> bool {
    ability.level <= profile.character.level && !ability.is_chosen
}

impl Abilities {
    pub fn update(&mut self, context: &mut Context) -> Option<Request> {
        let abilities = &context.session.profile.as_ref()?.abilities;
        self.0.update(&context.input, abilities.len(), &mut context.sound);
        self.0.scroll(VISIBLE_ROWS);
        let ability = abilities.get(self.0.cursor).filter(|it| context.input.confirms() && !it.is_chosen)?;
        Some(Request::ChooseAbility(ability.id.clone()))
    }

    pub fn draw(&self, ui: &mut Painter, profile: &Profile) {
        let inside = ui.panel(Rect::centred(50, 636, 394));
        for (index, ability) in self.0.visible(&profile.abilities, VISIBLE_ROWS) {
            let row = self.0.draw_row(ui, inside, ROW_HEIGHT, index);
            let is_learnt = ability.level <= profile.character.level;
            let icon = ui.sprite_frame(row.x + 16, row.y + 28, ui.atlas.sprite(&ability.icon).nth(0), 4);
            let words = Rect::new(icon.right() + 18, row.y + 18, row.right() - icon.right() - 34, 4 * LINE_HEIGHT + 4);
            let style = |colour| TextStyle::new(if is_learnt { colour } else { ASH });
            ui.text(words.x, words.y, style(GOLD), &ability.name);
            let body = style(if ability.is_chosen { WHITE } else { SILVER });
            ui.paragraph(words.inset_top(LINE_HEIGHT + 4), body, &ability.description);
            if ability.is_chosen {
                ui.icon_text(words.right(), words.y, "icon.check", style(LIME).right(), "Chosen");
            } else if !is_learnt {
                ui.dim(icon);
                let level = format_args!("Level {}", ability.level);
                ui.icon_text(words.right(), words.y, "icon.lock", style(ASH).right(), level);
            }
        }
        let is_open = profile.abilities.get(self.0.cursor).is_some_and(|ability| can_choose(ability, profile));
        let take = if is_open { "Take it. You can change it later" } else { "" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, take)]);
    }
}
