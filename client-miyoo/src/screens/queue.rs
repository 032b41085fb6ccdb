//! The matchmaking queue screen, shown while a run fills.

use protocol::{QueueCard, Request};

use super::chat::Chat;
use super::entry::{Destination, look_up};
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{AETHER, ASH, CREAM, GOLD, SILVER, STONE};
use crate::ui::{Clock, Dialog, Painter, Pen, hints};

const SEAT: (i32, i32) = (294, 62);

#[derive(Default)]
pub struct Queue {
    /// The latest queue status. It is kept after the queue ends, and shown until the run starts.
    card: Option<QueueCard>,
    leaving: Option<Dialog>,
}

impl Screen for Queue {
    fn name(&self) -> Name {
        Name::Queue
    }

    fn update(&mut self, context: &mut Context) -> Step {
        context.is_granted();
        if let Some(dialog) = &mut self.leaving {
            let answer = dialog.update(&context.pad, &mut context.sound);
            self.leaving.take_if(|_| answer.is_some() || context.session.outage.is_none());
            if answer == Some(true) {
                context.disconnect();
            }
            return Step::Stay;
        }
        if let Some(queue) = context.session.company.queue.as_ref().filter(|&queue| self.card.as_ref() != Some(queue))
            && self.card.replace(queue.clone()).is_some_and(|before| before.waiting.len() < queue.waiting.len())
        {
            context.sound.play("queue");
        }
        if context.pad.pressed(Button::R2) {
            return Chat::open(context);
        }
        if context.cancels() {
            match context.session.outage {
                Some(_) => {
                    let text = "Your run may have begun. If so, your hero fights alone for a minute, and then the run is lost.";
                    self.leaving = Some(Dialog::new("Stop reconnecting?", text, "Keep trying", "Stop"));
                }
                None => context.session.ask(Request::StopWaiting),
            }
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(dialog) = &self.leaving {
            return dialog.draw(ui);
        }
        let (Some(queue), Some(profile)) = (&self.card, &context.session.profile) else { return };
        let rows = i32::from(queue.seats.min(8).div_ceil(2));
        let height = 138 + rows * SEAT.1;
        let inside = ui.panel(Rect::centred(((hints::BAR.y - height) / 2) & !1, 2 * SEAT.0 + 32, height));
        if let Some(place) = look_up(&queue.entry, profile) {
            ui.text(inside.x + 4, inside.y + 6, Pen::of(GOLD), Destination(place));
        }
        let count = format_args!("{} / {}", queue.waiting.len(), queue.seats);
        ui.labelled(inside.right() - 4, inside.y + 6, "icon.party", Pen::of(CREAM).right(), count);
        for index in 0..i32::from(queue.seats.min(8)) {
            let (x, y) = (inside.x + index % 2 * SEAT.0, inside.y + 36 + index / 2 * SEAT.1);
            let seat = Rect::new(x, y, SEAT.0, SEAT.1).inset(2);
            ui.border(seat, "ui.inset");
            let Some((who, seconds)) = queue.waiting.get(index as usize) else {
                ui.text(seat.middle(), seat.y + 22, Pen::of(STONE).centred(), "Open");
                continue;
            };
            let pen = if who.id == profile.character.id { Pen::of(GOLD) } else { Pen::PLAIN };
            ui.portrait(seat.x + 30, seat.bottom() - 8, &who.art, "idle", 2);
            ui.text(seat.x + 60, seat.y + 10, pen, &who.name);
            ui.text(seat.x + 60, seat.y + 32, Pen::of(ASH), format_args!("Level {} {}", who.level, who.class));
            ui.text(seat.right() - 10, seat.y + 10, Pen::of(SILVER).right(), Clock((*seconds).into()));
        }
        let foot = inside.below(52 + rows * SEAT.1);
        match (&queue.held, queue.starts_in) {
            (Some(reason), _) => ui.paragraph(foot, Pen::of(CREAM).centred(), reason),
            (None, seconds) => {
                let words = format_args!("The portal opens in {}", Clock(seconds.unwrap_or(0).into()));
                ui.paragraph(foot.below(12), Pen::of(AETHER).centred(), words)
            }
        };
        let leave = if context.session.outage.is_some() { "Title" } else { "Leave the queue" };
        hints::bar(ui, &[(Button::B, leave), (Button::R2, "Chat")]);
    }

    fn is_asking(&self) -> bool {
        self.leaving.is_some()
    }
}
