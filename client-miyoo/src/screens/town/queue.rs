//! The matchmaking queue screen, shown while waiting for enough players to start a run.

use protocol::{QueueCard, QueuedPlayer, Request};

use super::portal::run_select::Destination;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::colour::{AETHER, ASH, CREAM, GOLD, SILVER, STONE};
use crate::ui::{Dialog, MinSec, Painter, TextStyle, button_hints};

const MAX_SHOWN_SEATS: u8 = 8;
const SEAT_SIZE: (i32, i32) = (294, 62);

#[derive(Default)]
pub(crate) struct QueueScreen {
    /// The latest queue status. It is kept after the queue ends, and shown until the run starts.
    card: Option<QueueCard>,
    leave_dialog: Option<Dialog>,
}

impl Screen for QueueScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Queue
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_WAITS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        context.poll_granted();
        if let Some(dialog) = &mut self.leave_dialog {
            let answer = dialog.update(&context.input, &mut context.sound);
            self.leave_dialog.take_if(|_| answer.is_some() || context.session.outage.is_none());
            if answer == Some(true) {
                context.session.quit();
            }
            return Transition::Stay;
        }
        if let Some(queue) = context.session.social.queue.as_ref().filter(|&queue| self.card.as_ref() != Some(queue))
            && self.card.replace(queue.clone()).is_some_and(|before| before.waiting.len() < queue.waiting.len())
        {
            context.sound.play(Sound::Queue);
        }
        if context.input.pressed(Button::R2) {
            return Transition::OpenChat;
        }
        if context.cancels() {
            match context.session.outage {
                Some(_) => {
                    let text = "Your run may have begun. If so, your hero fights alone for a minute, and then the run is lost.";
                    self.leave_dialog = Some(Dialog::new("Stop reconnecting?", text, "Keep trying", "Stop"));
                }
                None => context.session.request(Request::LeaveQueue),
            }
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(dialog) = &self.leave_dialog {
            return dialog.draw(ui);
        }
        let (Some(queue), Some(profile)) = (&self.card, &context.session.profile) else { return };
        let rows = i32::from(queue.seats.min(MAX_SHOWN_SEATS).div_ceil(2));
        let height = 138 + rows * SEAT_SIZE.1;
        let inside = ui.panel(Rect::centred(((button_hints::BAR.y - height) / 2) & !1, 2 * SEAT_SIZE.0 + 32, height));
        if let Some(destination) = Destination::find(&queue.choice, profile) {
            ui.text(inside.x + 4, inside.y + 6, TextStyle::new(GOLD), destination);
        }
        let count = format_args!("{} / {}", queue.waiting.len(), queue.seats);
        ui.icon_text(inside.right() - 4, inside.y + 6, "icon.party", TextStyle::new(CREAM).right(), count);
        for index in 0..i32::from(queue.seats.min(MAX_SHOWN_SEATS)) {
            let (x, y) = (inside.x + index % 2 * SEAT_SIZE.0, inside.y + 36 + index / 2 * SEAT_SIZE.1);
            let seat = Rect::new(x, y, SEAT_SIZE.0, SEAT_SIZE.1).inset(2);
            ui.border(seat, "ui.inset");
            let Some(QueuedPlayer { character: who, waited_secs }) = queue.waiting.get(index as usize) else {
                ui.text(seat.centre_x(), seat.y + 22, TextStyle::new(STONE).centred(), "Open");
                continue;
            };
            let style = if who.id == profile.character.id { TextStyle::new(GOLD) } else { TextStyle::PLAIN };
            ui.hero(seat.x + 30, seat.bottom() - 8, [&who.art, &who.weapon], "idle", 2);
            ui.text(seat.x + 60, seat.y + 10, style, &who.name);
            ui.text(seat.x + 60, seat.y + 32, TextStyle::new(ASH), format_args!("Level {} {}", who.level, who.class));
            ui.text(seat.right() - 10, seat.y + 10, TextStyle::new(SILVER).right(), MinSec((*waited_secs).into()));
        }
        let footer = inside.inset_top(52 + rows * SEAT_SIZE.1);
        match (&queue.blocker, queue.starts_in_secs) {
            (Some(reason), _) => ui.paragraph(footer, TextStyle::new(CREAM).centred(), reason),
            (None, seconds) => {
                let text = format_args!("The portal opens in {}", MinSec(seconds.unwrap_or(0).into()));
                ui.paragraph(footer.inset_top(12), TextStyle::new(AETHER).centred(), text)
            }
        };
        let leave = if context.session.outage.is_some() { "Title" } else { "Leave the queue" };
        button_hints::draw_bar(ui, &[(Button::B, leave), (Button::R2, "Chat")]);
    }
}

impl BaseScreen for QueueScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.play_zone_music();
    }

    fn has_dialog(&self) -> bool {
        self.leave_dialog.is_some()
    }

    fn must_stay_awake(&self, _: &Session) -> bool {
        true
    }
}
