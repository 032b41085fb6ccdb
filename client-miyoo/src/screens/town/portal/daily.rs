//! The daily run's screen: the day's dungeon and hero, and the scores.

use protocol::{DailyCard, Journal, Request};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const RUN_PANEL: Rect = Rect::new(2, 2, 330, 442);
const SCORES_PANEL: Rect = Rect::new(334, 2, 304, 442);
const SCORE_PITCH: i32 = 34;

#[derive(Default)]
pub(super) struct DailyScreen {
    request: ListingRequest,
}

fn draw_run(ui: &mut Painter, daily: &DailyCard) {
    let inside = ui.panel(RUN_PANEL);
    ui.icon_text(inside.centre_x(), inside.y, "icon.daily", TextStyle::new(GOLD).centred(), "The daily run");
    let picture = Rect { height: 110, ..inside.inset_top(28) };
    ui.border(picture, "ui.inset");
    ui.fit_sprite(Rect { width: picture.width - 90, ..picture }.inset(6), &daily.art, false);
    let [hero, weapon] = &daily.hero_art;
    ui.hero(picture.right() - 54, picture.bottom() - 14, [hero, weapon], "idle", 4);
    let mut y = picture.bottom() + 10;
    ui.text(inside.x, y, TextStyle::new(WHITE), &daily.place);
    y += LINE_HEIGHT;
    ui.text(inside.x, y, TextStyle::new(SILVER), format_args!("A level {} {}, lent", daily.level, daily.class));
    for vow in &daily.vows {
        y += LINE_HEIGHT;
        ui.icon_text(inside.x, y, "icon.vow", TextStyle::new(SILVER), vow);
    }
    let text =
        "The same for everyone, and nothing at stake. Loot and kills score, if you get out. Try as often as you like.";
    ui.paragraph(inside.inset_top(y + LINE_HEIGHT + 10 - inside.y), TextStyle::new(CREAM), text);
    match daily.reward {
        Some(reward) => {
            ui.text(inside.x, inside.bottom() - 16, TextStyle::new(LIME), format_args!("Get out for {reward}"))
        }
        None => ui.icon_text(inside.x, inside.bottom() - 16, "icon.check", TextStyle::new(ASH), "Paid for today"),
    };
}

fn draw_scores(ui: &mut Painter, journal: Option<&Journal>, me: &str) {
    let inside = ui.panel(SCORES_PANEL);
    ui.icon_text(inside.centre_x(), inside.y, "icon.trophy", TextStyle::new(GOLD).centred(), "Today's best");
    let Some(journal) = journal else { return };
    for (y, score) in (inside.y + 40..).step_by(SCORE_PITCH as usize).zip(&journal.daily_scores) {
        let style = TextStyle::new(if score.name == me { LIME } else { SILVER });
        ui.text(inside.x + 30, y, style.right(), score.place);
        ui.text(inside.x + 42, y, style, &score.name);
        ui.text(inside.right(), y, style.right(), score.score);
    }
    if journal.daily_scores.is_empty() {
        ui.text(inside.centre_x(), inside.y + 60, TextStyle::new(ASH).centred(), "No score yet.");
    }
    let best = format_args!("Your best of any day: {}", journal.best_daily_score);
    ui.text(inside.centre_x(), inside.bottom() - 16, TextStyle::new(CREAM).centred(), best);
}

impl Screen for DailyScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Daily
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        context.poll_granted();
        self.request.update_journal(context);
        if context.input.confirms() && !context.session.has_pending_request() {
            context.sound.play(Sound::Portal);
            context.session.last_run = None;
            context.session.request(Request::StartDailyRun);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        let Some(daily) = &profile.campaign.daily else { return };
        draw_run(ui, daily);
        draw_scores(ui, context.session.listings.journal.as_ref(), &profile.character.name);
        button_hints::draw_bar(ui, &[(Button::A, "Enter, alone"), (Button::B, "Back")]);
    }
}
