//! The result screen of an arena match.

use protocol::{PodiumRow, RunReport};

use super::state::MAX_PLAYERS;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::history::draw_last_fairness;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::colour::{ASH, CREAM, GOLD, SHADE, SILVER, WHITE};
use crate::ui::{MinSec, Painter, TextStyle, button_hints, currency};

const ROW_HEIGHT: i32 = 34;

pub(crate) struct ArenaResultScreen;

impl ArenaResultScreen {
    pub fn new(context: &mut Context) -> Self {
        let is_won =
            matches!(context.session.phase.report(), Some(RunReport { podium: Some(podium), .. }) if podium.is_won);
        context.sound.play(if is_won { Sound::Podium } else { Sound::Notice });
        Self
    }
}

impl Screen for ArenaResultScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Result
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::IGNORES_EARLY_CONFIRM | ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        context.handle_result_input();
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(RunReport { podium: Some(podium), gained, seconds, .. }) = context.session.phase.report() else {
            return;
        };
        let height = 32 + 112 + ROW_HEIGHT * podium.rows.len().min(MAX_PLAYERS) as i32;
        let inside = ui.panel(Rect::centred(((button_hints::BAR.y - height) / 2) & !1, 596, height));
        let art = match podium.is_won {
            true => "result.won",
            false if gained.iter().all(|price| price.amount == 0) => "result.died",
            false => "result.placed",
        };
        let picture = ui.sprite(inside.x + 6, inside.y + 4, art);
        let x = picture.right() + 16;
        ui.text(x, inside.y + 4, TextStyle::new(SILVER), &podium.game);
        ui.text(x, inside.y + 30, TextStyle::new(if podium.is_won { GOLD } else { CREAM }).large(), &podium.heading);
        let end = ui.icon_text(x, inside.y + 78, "icon.clock", TextStyle::PLAIN, MinSec(*seconds)).right();
        currency::draw_row(
            ui,
            end + 24,
            inside.y + 78,
            gained.iter().map(|price| (price.currency, price.amount.into())),
        );

        let me = context.session.profile.as_ref().map(|it| &it.character.name);
        let is_ranked = podium.rows.iter().any(|row| row.place > 1);
        for (y, PodiumRow { place, name, score }) in
            (inside.y + 112..).step_by(ROW_HEIGHT as usize).zip(podium.rows.iter().take(MAX_PLAYERS))
        {
            let row = Rect { y, height: ROW_HEIGHT, ..inside };
            let is_me = Some(name) == me;
            if is_me {
                ui.fill(row, SHADE);
            }
            match ["medal.1", "medal.2", "medal.3"].get(usize::from(*place).wrapping_sub(1)) {
                _ if !is_ranked => {}
                Some(medal) => _ = ui.sprite(row.x + 8, y + 2, medal),
                None => _ = ui.text(row.x + 24, y + 9, TextStyle::new(ASH).centred(), place),
            }
            ui.text(row.x + 56, y + 9, TextStyle::new(if is_me { GOLD } else { SILVER }), name);
            ui.text(row.right() - 12, y + 9, TextStyle::new(WHITE).right(), score);
        }
        let onward = if context.session.social.lobby.is_some() { "To the lobby" } else { "To the Hollow" };
        button_hints::draw_bar(
            ui,
            &[(Button::A, onward), (Button::B, context.session.outage.as_ref().map_or("", |_| "Title"))],
        );
        draw_last_fairness(ui, context);
    }
}

impl BaseScreen for ArenaResultScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(&[""; 0]);
    }
}
