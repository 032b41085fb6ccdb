//! What the Tower's screens share: the player's place in the squad, sending an order, and small widgets.

use protocol::{Currency, Gauge, Prize, Request, SquadMemberCard, TowerOrder};

use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::net::session::Session;
use crate::screens::Context;
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER};
use crate::ui::{Painter, TextStyle, currency};

/// The bar along the top of the Tower's backdrop, which shows the floor.
pub(super) const TOP_BAR: Rect = Rect::new(0, 0, WIDTH, 28);
pub(super) const ACTION_BAR: Rect = Rect::new(0, 400, WIDTH, 48);

/// The current landing (the stop between two battles), and this player's role in the squad.
pub(super) struct LandingState<'a> {
    pub landing: &'a protocol::Landing,
    pub me: &'a SquadMemberCard,
    pub is_leader: bool,
    /// The seconds that the squad must still wait after a defeat before it may fight again.
    pub wipe_cooldown_secs: u32,
}

impl<'a> LandingState<'a> {
    pub fn from_session(session: &'a Session) -> Option<Self> {
        let landing = session.landing()?;
        let name = &session.profile.as_ref()?.character.name;
        let (place, me) = (0..).zip(&landing.climb.members).find(|(_, member)| member.name == *name)?;
        Some(Self {
            landing,
            me,
            is_leader: place == landing.climb.leader,
            wipe_cooldown_secs: landing.wipe_cooldown_secs.saturating_sub(session.tower_age_ms() / 1000),
        })
    }
}

/// An icon and a word for a squad member's status.
pub(super) struct MemberStatus {
    pub icon: &'static str,
    pub label: &'static str,
    pub colour: Colour,
}

impl MemberStatus {
    pub fn of(member: &SquadMemberCard, is_leader: bool) -> Self {
        if !member.is_in_tower {
            Self { icon: "icon.exit", label: "In town", colour: ASH }
        } else if is_leader {
            Self { icon: "icon.crown", label: "Leader", colour: GOLD }
        } else if member.is_ready {
            Self { icon: "icon.check", label: "Ready", colour: LIME }
        } else {
            Self { icon: "icon.wait", label: "Not ready", colour: SILVER }
        }
    }
}

pub(super) fn send_order(context: &mut Context, order: TowerOrder) {
    context.session.request(Request::Tower(order));
}

/// Draws a token count, right-aligned at `right`, and returns its left edge.
pub(super) fn draw_tokens(ui: &mut Painter, right: i32, y: i32, tokens: u64) -> i32 {
    let style = TextStyle::new(currency::colour(Currency::Token)).right();
    ui.icon_text(right, y, currency::icon(Currency::Token), style, currency::ShortAmount(tokens)).x
}

pub(super) fn draw_floor_bar(ui: &mut Painter, floor: u8, scenery_name: &str) {
    ui.dim(TOP_BAR);
    let end = ui.icon_text(8, 6, "icon.tower", TextStyle::new(GOLD), format_args!("Floor {floor}")).right();
    ui.text(end + 14, 6, TextStyle::new(CREAM), scenery_name);
}

/// Draws a health bar below a combatant whose feet are at (`x`, `y`) in world pixels, and returns its bounds.
pub(super) fn draw_health(ui: &mut Painter, (x, y): (i32, i32), health: Gauge<u32>, colour: Colour) -> Rect {
    let bar = Rect::new(2 * x - 28, 2 * y + 4, 56, 10);
    ui.bar(bar, health, if colour == LIME && health.current < health.max.div_ceil(3) { CORAL } else { colour });
    bar
}

/// Draws a prize's 16×16 icon.
pub(super) fn draw_prize_icon(ui: &mut Painter, x: i32, y: i32, Prize { art, is_animal, .. }: &Prize) {
    if *is_animal {
        ui.small_icon(x, y, art)
    } else {
        ui.sprite(x, y, art)
    };
}
