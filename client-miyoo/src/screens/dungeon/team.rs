//! The HUD's teammate list, and its displays for being downed, reviving and spectating.

use protocol::{Mate, MateStatus, RunStatus, Standing, Thing};

use super::hud::{draw_progress, seconds_until};
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::screens::Context;
use crate::ui::colour::{AETHER, ASH, CORAL, CREAM, FLAME, LIME, WHITE};
use crate::ui::{Painter, Pen, hints};

const PITCH: i32 = 34;

/// Draws the teammates down the left of the screen from `top`, and returns the next free y.
pub(super) fn draw_mates(ui: &mut Painter, top: i32, context: &Context) -> i32 {
    context.session.replica.team().fold(top, |y, (mate, status)| {
        draw_mate(ui, y, mate, status);
        y + PITCH
    })
}

fn draw_mate(ui: &mut Painter, y: i32, mate: &Mate, status: &MateStatus) {
    let (icon, colour) = match status.standing {
        Standing::Up => (if mate.bot { "icon.bot" } else { "icon.person" }, WHITE),
        Standing::Away => ("icon.link", FLAME),
        Standing::Downed => ("mark.downed", if ui.now % 600 < 300 { CORAL } else { WHITE }),
        Standing::Dead(Some(_)) => ("icon.rescue", CREAM),
        Standing::Dead(None) => ("icon.corpse", ASH),
        Standing::Out => ("icon.exit", AETHER),
    };
    let name = ui.labelled(10, y, icon, Pen::of(colour), &mate.name);
    if status.standing.is_inside() {
        let health = u32::from(Thing::SLAIN.saturating_sub(status.wounds));
        ui.bar(Rect::new(34, y + 18, 84, 10), (health, Thing::SLAIN.into()), LIME);
    }
    if let Some(bearing) = status.bearing {
        ui.frame(name.right() + 6, y - 2, ui.atlas.sprite("icon.arrow").nth(u32::from(bearing.0 / 32)), 2);
    }
}

/// Draws the revive bar, the downed timer or the spectator's controls. Returns whether one of them applies, in which
/// case no other prompt should be drawn.
pub(super) fn draw_plight(ui: &mut Painter, context: &Context, run: &RunStatus) -> bool {
    let replica = &context.session.replica;
    if let Some(span) = run.helping {
        draw_progress(
            ui,
            if run.downed.is_some() { "Being helped up" } else { "Helping up" },
            LIME,
            replica.tick(),
            span,
        );
    } else if let Some((from, until)) = run.downed {
        let recovers = replica.loadout().contest.as_ref().is_some_and(|contest| contest.recovers);
        let words = format_args!(
            "Down! {} in {} s",
            if recovers { "Up again" } else { "Help must come" },
            seconds_until(until, replica)
        );
        draw_progress(ui, words, CORAL, (from + until).saturating_sub(replica.tick()), (from, until));
    } else if let Some(watched) = run.watching {
        let name = replica.team().find(|(mate, _)| mate.thing == watched).map_or("a rival", |(mate, _)| &mate.name);
        let next =
            if run.contest.is_some() || replica.team().filter(|(_, status)| status.standing.is_inside()).count() > 1 {
                "Next"
            } else {
                ""
            };
        hints::bar(ui, &[(Button::A, next), (Button::R2, "Chat"), (Button::B, "Leave")]);
        ui.labelled(WIDTH - 10, hints::BAR.y + 8, "icon.eye", Pen::of(CREAM).right(), format_args!("Watching {name}"));
    }
    run.helping.is_some() || run.downed.is_some() || run.watching.is_some()
}
