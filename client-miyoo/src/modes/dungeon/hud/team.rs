//! The HUD's teammate list, and its displays for being downed, reviving and spectating.

use protocol::{Gauge, RunStatus, Teammate, TeammateState, TeammateStatus, Thing};

use super::clock::seconds_until;
use super::progress::draw_progress;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::colour::{AETHER, ASH, CORAL, CREAM, FLAME, LIME, WHITE};
use crate::ui::{Painter, TextStyle, button_hints};

const ROW_HEIGHT: i32 = 34;

/// Draws the teammates down the left of the screen from `top`, and returns the next free y.
pub(in crate::modes::dungeon) fn draw_teammates(ui: &mut Painter, top: i32, context: &Context) -> i32 {
    let mut y = top;
    for (mate, status) in context.session.replica().team() {
        draw_teammate(ui, y, mate, status, context);
        y += ROW_HEIGHT;
    }
    y
}

fn draw_teammate(ui: &mut Painter, y: i32, mate: &Teammate, status: &TeammateStatus, context: &Context) {
    let (icon, colour) = match status.state {
        TeammateState::Active => (if mate.is_bot { "icon.bot" } else { "icon.person" }, WHITE),
        TeammateState::Disconnected => ("icon.link", FLAME),
        TeammateState::Downed => ("mark.downed", if ui.now_ms % 600 < 300 { CORAL } else { WHITE }),
        TeammateState::Dead(Some(_)) => ("icon.rescue", CREAM),
        TeammateState::Dead(None) => ("icon.corpse", ASH),
        TeammateState::LeftAlive => ("icon.exit", AETHER),
    };
    let name = ui.icon_text(10, y, icon, TextStyle::new(colour), &mate.name);
    if status.state.is_in_run() {
        let health = u32::from(Thing::MAX_HEALTH_LOST.saturating_sub(status.health_lost));
        ui.bar(Rect::new(34, y + 18, 84, 10), Gauge::new(health, Thing::MAX_HEALTH_LOST.into()), LIME);
    }
    if let Some(bearing) = status.bearing {
        super::arrow::draw(ui, context, (name.right() + 6, y - 2), bearing);
    }
}

/// Draws the revive bar, the downed timer or the spectator's controls. Returns whether one of them applies, in which
/// case no other prompt should be drawn.
pub(in crate::modes::dungeon) fn draw_revive_or_spectate(ui: &mut Painter, context: &Context, run: &RunStatus) -> bool {
    let replica = context.session.replica();
    if let Some(span) = run.reviving {
        draw_progress(
            ui,
            if run.downed.is_some() { "Being helped up" } else { "Helping up" },
            LIME,
            replica.tick(),
            span,
        );
    } else if let Some(span) = run.downed {
        let recovers = replica.loadout().contest.as_ref().is_some_and(|contest| contest.self_revives);
        let text = format_args!(
            "Down! {} in {} s",
            if recovers { "Up again" } else { "Help must come" },
            seconds_until(span.end, replica)
        );
        draw_progress(ui, text, CORAL, (span.start + span.end).saturating_sub(replica.tick()), span);
    } else if let Some(watched) = run.spectating {
        let name = replica.team().find(|(mate, _)| mate.thing == watched).map_or("a rival", |(mate, _)| &mate.name);
        let next = if run.contest.is_some() || replica.team().filter(|(_, status)| status.state.is_in_run()).count() > 1
        {
            "Next"
        } else {
            ""
        };
        button_hints::draw_bar(ui, &[(Button::A, next), (Button::R2, "Chat"), (Button::B, "Leave")]);
        ui.icon_text(
            WIDTH - 10,
            button_hints::BAR.y + 8,
            "icon.eye",
            TextStyle::new(CREAM).right(),
            format_args!("Watching {name}"),
        );
    }
    run.reviving.is_some() || run.downed.is_some() || run.spectating.is_some()
}
