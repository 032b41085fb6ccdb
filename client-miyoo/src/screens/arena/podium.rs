//! The result screen of an arena match.

use protocol::Report;

use super::draw_last_seal;
use crate::audio::Soundtrack;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Phase;
use crate::ui::colour::{ASH, CREAM, GOLD, SHADE, SILVER, WHITE};
use crate::ui::{Clock, Painter, Pen, hints, purse};

const ROW: i32 = 34;

pub struct Podium;

impl Podium {
    pub fn new(podium: &protocol::Podium, sound: &mut Soundtrack) -> Self {
        sound.play(if podium.is_won { "podium" } else { "notice" });
        Self
    }
}

impl Screen for Podium {
    fn name(&self) -> Name {
        Name::Result
    }

    fn update(&mut self, context: &mut Context) -> Step {
        context.dismiss_a_result();
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Phase::Result(Report { podium: Some(podium), gained, seconds, .. }) = &context.session.phase else {
            return;
        };
        let height = 32 + 112 + ROW * podium.rows.len().min(8) as i32;
        let inside = ui.panel(Rect::centred(((hints::BAR.y - height) / 2) & !1, 596, height));
        let art = match podium.is_won {
            true => "result.won",
            false if gained.iter().all(|price| price.amount == 0) => "result.died",
            false => "result.placed",
        };
        let picture = ui.picture(inside.x + 6, inside.y + 4, art);
        let x = picture.right() + 16;
        ui.text(x, inside.y + 4, Pen::of(SILVER), &podium.game);
        ui.text(x, inside.y + 30, Pen::of(if podium.is_won { GOLD } else { CREAM }).large(), &podium.heading);
        let end = ui.labelled(x, inside.y + 78, "icon.clock", Pen::PLAIN, Clock(*seconds)).right();
        purse::row(ui, end + 24, inside.y + 78, gained.iter().map(|price| (price.currency, price.amount.into())));

        let (me, is_a_ranking) =
            (context.session.profile.as_ref().map(|it| &it.character.name), podium.rows.iter().any(|row| row.0 > 1));
        for (y, (place, name, score)) in (inside.y + 112..).step_by(ROW as usize).zip(podium.rows.iter().take(8)) {
            let (row, is_me) = (Rect { y, height: ROW, ..inside }, Some(name) == me);
            if is_me {
                ui.fill(row, SHADE);
            }
            match ["medal.1", "medal.2", "medal.3"].get(usize::from(*place).wrapping_sub(1)) {
                _ if !is_a_ranking => {}
                Some(medal) => _ = ui.picture(row.x + 8, y + 2, medal),
                None => _ = ui.text(row.x + 24, y + 9, Pen::of(ASH).centred(), place),
            }
            ui.text(row.x + 56, y + 9, Pen::of(if is_me { GOLD } else { SILVER }), name);
            ui.text(row.right() - 12, y + 9, Pen::of(WHITE).right(), score);
        }
        let onward = if context.session.company.tent.is_some() { "To the lobby" } else { "To the Hollow" };
        hints::bar(ui, &[(Button::A, onward), (Button::B, context.session.outage.as_ref().map_or("", |_| "Title"))]);
        draw_last_seal(ui, context);
    }
}
