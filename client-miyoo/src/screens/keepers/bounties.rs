//! The Bounty Board screen: progress on bounties, and claiming their rewards.

use std::fmt::{self, Display};

use protocol::{BountyCard, ClientMessage, Request};

use super::{Keeper, draw_title};
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{List, Painter, Pen, hints};

const ROWS: usize = 3;
const ROW: i32 = 94;
/// The interval between refresh requests while a bounty has expired.
const RETRY_MS: u32 = 1000;

pub(super) struct Bounties {
    keeper: Keeper,
    list: List,
    /// The seconds left on the first bounty to expire, as last received, and the milliseconds since then.
    heard: Option<(u32, u32)>,
    wait_ms: u32,
}

impl Bounties {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, list: List::default(), heard: None, wait_ms: 0 }
    }

    fn seconds_left(&self, bounty: &BountyCard) -> u32 {
        bounty.seconds_left.saturating_sub(self.heard.map_or(0, |(_, ago_ms)| ago_ms / 1000))
    }

    /// Advances the countdown. Requests a refresh when the screen opens and whenever a bounty has expired.
    fn keep_time(&mut self, context: &mut Context) {
        let board = context.session.profile.iter().flat_map(|profile| &profile.market.bounties);
        let (soonest, is_new) =
            (board.map(|bounty| bounty.seconds_left).min().unwrap_or(u32::MAX), self.heard.is_none());
        let ago_ms =
            self.heard.filter(|&(left, _)| left == soonest).map_or(0, |(_, ms)| ms.saturating_add(context.elapsed_ms));
        (self.heard, self.wait_ms) = (Some((soonest, ago_ms)), self.wait_ms.saturating_sub(context.elapsed_ms));
        if is_new || ago_ms / 1000 >= soonest && self.wait_ms == 0 {
            context.session.send(&ClientMessage::Refresh);
            self.wait_ms = RETRY_MS;
        }
    }

    fn draw_bounty(&self, ui: &mut Painter, row: Rect, bounty: &BountyCard) {
        let (inside, (done, target)) = (row.inset(16), bounty.progress);
        let pen = |colour| Pen::of(if bounty.claimed { ASH } else { colour });
        let icon = if bounty.claimed { "icon.check" } else { &bounty.reward_icon };
        ui.frame(inside.x, inside.y + 12, ui.atlas.sprite(icon).nth(0), 4);
        let x = inside.x + 52;
        ui.text(x, inside.y - 2, pen(WHITE), &bounty.task);
        ui.text(inside.right(), inside.y - 2, pen(GOLD).right(), &bounty.reward);
        let bar = Rect::new(x, inside.y + 22, inside.right() - x, 16);
        ui.bar(
            bar,
            bounty.progress,
            if bounty.claimed {
                ASH
            } else if done < target {
                SKY
            } else {
                LIME
            },
        );
        match bounty.claimed {
            true => ui.text(x, inside.y + 46, pen(ASH), "Paid"),
            false if done < target => ui.text(x, inside.y + 46, pen(SILVER), format_args!("{done} / {target}")),
            false => ui.text(x, inside.y + 46, pen(LIME), "Done! Claim your pay."),
        };
        let left = format_args!("{}, {} left", bounty.period, Span(self.seconds_left(bounty)));
        ui.labelled(inside.right(), inside.y + 46, "icon.clock", Pen::of(ASH).right(), left);
    }
}

/// Displays a number of seconds in its two largest units, such as "3 h 20 min".
struct Span(u32);

impl Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.0 / 86_400, self.0 / 3600 % 24, self.0 / 60 % 60) {
            (0, 0, minutes) => write!(formatter, "{minutes} min {} s", self.0 % 60),
            (0, hours, minutes) => write!(formatter, "{hours} h {minutes} min"),
            (days, hours, _) => write!(formatter, "{days} d {hours} h"),
        }
    }
}

impl Screen for Bounties {
    fn name(&self) -> Name {
        Name::Bounties
    }

    fn update(&mut self, context: &mut Context) -> Step {
        // The server sends its own notice of a payment, so only a refusal needs showing here.
        context.is_granted();
        self.keep_time(context);
        let Some(board) = context.session.profile.as_ref().map(|profile| &profile.market.bounties) else {
            return Step::Close;
        };
        self.list.update(&context.pad, board.len(), &mut context.sound);
        self.list.scroll(ROWS);
        if let Some(bounty) = board.get(self.list.cursor).filter(|_| context.pad.confirms()) {
            context.session.ask(Request::Claim(bounty.id));
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(board) = context.session.profile.as_ref().map(|profile| &profile.market.bounties) else { return };
        draw_title(ui, "icon.scroll", "Bounty Board");
        let inside = ui.panel(Rect::centred(50, 636, 394));
        let area = self.keeper.draw(ui, inside);
        for (index, bounty) in self.list.in_view(board, ROWS) {
            let row = self.list.row(ui, area, ROW, index);
            self.draw_bounty(ui, row, bounty);
        }
        let can_claim = board.get(self.list.cursor).is_some_and(BountyCard::is_owed);
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, if can_claim { "Claim" } else { "" })]);
    }
}
