//! The Bounty Board screen: progress on bounties, and claiming their rewards.

use std::fmt::{self, Display};

use protocol::{BountyCard, ClientMessage, Gauge, Request};

use super::keeper::{Keeper, draw_title};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 3;
const ROW_HEIGHT: i32 = 94;
/// The interval between requests for new bounties, for as long as an expired one is on the board.
const RETRY_MS: u32 = 1000;

/// The time left on the first bounty to expire.
#[derive(Clone, Copy)]
struct Countdown {
    /// The time left, as last received.
    seconds_left: u32,
    /// The time since that was received.
    age_ms: u32,
}

pub(super) struct Bounties {
    keeper: Keeper,
    list: List,
    countdown: Option<Countdown>,
    retry_in_ms: u32,
}

impl Bounties {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, list: List::default(), countdown: None, retry_in_ms: 0 }
    }

    fn seconds_left(&self, bounty: &BountyCard) -> u32 {
        bounty.seconds_left.saturating_sub(self.countdown.map_or(0, |countdown| countdown.age_ms / 1000))
    }

    /// Advances the countdown. Requests a refresh when the screen opens and whenever a bounty has expired.
    fn update_countdown(&mut self, context: &mut Context) {
        let board = context.session.profile.iter().flat_map(|profile| &profile.market.bounties);
        let seconds_left = board.map(|bounty| bounty.seconds_left).min().unwrap_or(u32::MAX);
        let is_new = self.countdown.is_none();
        let unchanged = self.countdown.filter(|countdown| countdown.seconds_left == seconds_left);
        let age_ms = unchanged.map_or(0, |countdown| countdown.age_ms.saturating_add(context.elapsed_ms));
        self.countdown = Some(Countdown { seconds_left, age_ms });
        self.retry_in_ms = self.retry_in_ms.saturating_sub(context.elapsed_ms);
        if is_new || age_ms / 1000 >= seconds_left && self.retry_in_ms == 0 {
            context.session.send(&ClientMessage::GetProfile);
            self.retry_in_ms = RETRY_MS;
        }
    }

    fn draw_bounty(&self, ui: &mut Painter, row: Rect, bounty: &BountyCard) {
        let inside = row.inset(16);
        let Gauge { current: done, max: target } = bounty.progress;
        let style = |colour| TextStyle::new(if bounty.is_claimed { ASH } else { colour });
        let icon = if bounty.is_claimed { "icon.check" } else { &bounty.reward_icon };
        ui.sprite_frame(inside.x, inside.y + 12, ui.atlas.sprite(icon).nth(0), 4);
        let x = inside.x + 52;
        ui.text(x, inside.y - 2, style(WHITE), &bounty.task);
        ui.text(inside.right(), inside.y - 2, style(GOLD).right(), &bounty.reward);
        let bar = Rect::new(x, inside.y + 22, inside.right() - x, 16);
        ui.bar(
            bar,
            bounty.progress,
            if bounty.is_claimed {
                ASH
            } else if done < target {
                SKY
            } else {
                LIME
            },
        );
        match bounty.is_claimed {
            true => ui.text(x, inside.y + 46, style(ASH), "Paid"),
            false if done < target => ui.text(x, inside.y + 46, style(SILVER), format_args!("{done} / {target}")),
            false => ui.text(x, inside.y + 46, style(LIME), "Done! Claim your pay."),
        };
        let left = format_args!("{}, {} left", bounty.period, TimeLeft(self.seconds_left(bounty)));
        ui.icon_text(inside.right(), inside.y + 46, "icon.clock", TextStyle::new(ASH).right(), left);
    }
}

/// Displays a number of seconds in its two largest units, such as "3 h 20 min".
struct TimeLeft(u32);

impl Display for TimeLeft {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.0 / 86_400, self.0 / 3600 % 24, self.0 / 60 % 60) {
            (0, 0, minutes) => write!(formatter, "{minutes} min {} s", self.0 % 60),
            (0, hours, minutes) => write!(formatter, "{hours} h {minutes} min"),
            (days, hours, _) => write!(formatter, "{days} d {hours} h"),
        }
    }
}

impl Screen for Bounties {
    fn id(&self) -> ScreenId {
        ScreenId::Bounties
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        // This call shows any refusal. Its result is unused, because the server announces a payment with its own
        // notice.
        context.poll_granted();
        self.update_countdown(context);
        let Some(board) = context.session.profile.as_ref().map(|profile| &profile.market.bounties) else {
            return Transition::Close;
        };
        self.list.update(&context.input, board.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if let Some(bounty) = board.get(self.list.cursor).filter(|_| context.input.confirms()) {
            context.session.request(Request::ClaimBounty(bounty.id));
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(board) = context.session.profile.as_ref().map(|profile| &profile.market.bounties) else { return };
        draw_title(ui, "icon.scroll", "Bounty Board");
        let inside = ui.panel(Rect::centred(50, 636, 394));
        let area = self.keeper.draw(ui, inside);
        for (index, bounty) in self.list.visible(board, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, area, ROW_HEIGHT, index);
            self.draw_bounty(ui, row, bounty);
        }
        let can_claim = board.get(self.list.cursor).is_some_and(BountyCard::is_claimable);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, if can_claim { "Claim" } else { "" })]);
    }
}
