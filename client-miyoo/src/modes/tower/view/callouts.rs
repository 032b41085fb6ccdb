//! Callouts: the words that float briefly over a combatant, such as the name of an animal's move.

use protocol::{Target, TraitKind};

use super::backdrop::target_position;
use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::modes::tower::state::ClientBattle;
use crate::ui::colour::{CORAL, GOLD, INK, LIME, SILVER, SKY};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle};

const CALLOUT_MS: u32 = 1100;
/// How long a callout takes to rise into place.
const RISE_MS: u32 = 120;
const MAX_CALLOUTS: usize = 6;
/// The height of a callout's top above a combatant's feet, in screen pixels. It clears the attack warnings.
const HEIGHT: i32 = 76;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callout {
    /// An animal has used its move.
    Move,
    /// An attack has missed an animal.
    Miss,
    /// An enemy's trait has taken effect.
    Trait,
}

#[derive(Clone, Copy)]
struct Shown {
    target: Target,
    callout: Callout,
    start_ms: u32,
}

/// The latest callouts, newest first.
#[derive(Default)]
pub(super) struct Callouts([Option<Shown>; MAX_CALLOUTS]);

impl Callouts {
    /// Starts a callout, in place of the target's last one or else of the oldest.
    pub fn start(&mut self, target: Target, callout: Callout, now_ms: u32) {
        let same_target = self.0.iter().position(|shown| shown.is_some_and(|shown| shown.target == target));
        self.0[..=same_target.unwrap_or(MAX_CALLOUTS - 1)].rotate_right(1);
        self.0[0] = Some(Shown { target, callout, start_ms: now_ms });
    }

    /// Draws the callouts that have not ended. One that would overlap a newer one is left out.
    pub fn draw(&self, ui: &mut Painter, battle: &ClientBattle, now_ms: u32) {
        let mut drawn = [None::<Rect>; MAX_CALLOUTS];
        for (index, &Shown { target, callout, start_ms }) in self.0.iter().flatten().enumerate() {
            let age_ms = now_ms - start_ms;
            let Some((text, colour)) = words(battle, target, callout).filter(|_| age_ms < CALLOUT_MS) else { continue };
            let (x, y) = target_position(&battle.card, target);
            let width = (ui.text_width(text) + 12).min(WIDTH);
            let sink = (RISE_MS.saturating_sub(age_ms) / 10) as i32;
            let left = (2 * x - width / 2).clamp(0, WIDTH - width);
            let plate = Rect::new(left & !1, (2 * y - HEIGHT + sink) & !1, width, LINE_HEIGHT + 4);
            if drawn.iter().flatten().all(|other| !other.intersects(plate)) {
                drawn[index] = Some(plate);
                ui.fill(plate, INK);
                ui.outline(plate, colour);
                ui.text_if_clear(plate.x + 6, plate.y + 4, TextStyle::new(colour), text);
            }
        }
    }
}

fn words(battle: &ClientBattle, target: Target, callout: Callout) -> Option<(&str, Colour)> {
    Some(match (callout, target) {
        (Callout::Move, Target::Animal { player, animal }) => {
            (&battle.move_of(player, animal)?.name, if player == battle.card.me { GOLD } else { SILVER })
        }
        (Callout::Trait, Target::Enemy(enemy)) => match battle.trait_of(enemy)? {
            card if card.kind == TraitKind::Armour => ("Cracked!", LIME),
            card => (&card.name, CORAL),
        },
        (Callout::Miss, _) => ("Miss", SKY),
        _ => return None,
    })
}
