//! The prologue: one picture over the town, for a character that has just been created.
//!
//! It is not a screen, so that the town is `hub` from its first frame, and the press that ends it still acts there.

use protocol::ScenePage;

use super::scene::draw_page;
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::{Painter, button_hints};

fn page(context: &Context) -> Option<&ScenePage> {
    context.session.profile.as_ref()?.campaign.prologue.as_ref()?.pages.first().filter(|_| context.is_prologue_due)
}

/// Ends the prologue at any press. Returns whether it is still showing.
pub(crate) fn update(context: &mut Context) -> bool {
    if context.session.profile.is_some() {
        // A host needs to see its address at once. The journal has the prologue too.
        let is_hosting = context.session.local_server.hosted_at.is_some();
        let is_dismissed = is_hosting || Button::ALL.iter().any(|&it| context.input.pressed(it));
        context.is_prologue_due = page(context).is_some() && !is_dismissed;
    }
    context.is_prologue_due
}

/// Draws the prologue, and returns whether it is showing.
pub(crate) fn draw(ui: &mut Painter, context: &Context) -> bool {
    let Some(page) = page(context) else { return false };
    draw_page(ui, &page.art, &page.text);
    button_hints::draw_bar(ui, &[(Button::A, "Begin")]);
    true
}
