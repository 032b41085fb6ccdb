//! Draws the player's hero with one cosmetic, whether or not it is unlocked.

use protocol::{Angle, CosmeticCard, CosmeticKind, Profile};

use crate::gfx::draw_list::Rect;
use crate::ui::colour::{ASH, GOLD, SHADE};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle};

const SCALE: i32 = 4;
/// The views of a hero that take turns, and the time for each.
const TURNS: [&str; 4] = ["idle.down", "walk.down", "walk.side", "walk.up"];
const TURN_MS: u32 = 1200;
/// The time between two swings that show a trail, and how long after the last each of its motes appears.
const SWING_MS: u32 = 900;
const MOTE_STEP_MS: u32 = 40;

pub(super) fn draw(ui: &mut Painter, area: Rect, card: &CosmeticCard, profile: &Profile) {
    let hero = [profile.character.art.as_str(), &profile.character.weapon];
    let (x, feet) = (area.centre_x() & !1, area.bottom() - 6);
    if card.kind.is_worn() {
        ui.fill(Rect { y: feet - 8, height: 14, ..area }, SHADE);
    }
    match card.kind {
        CosmeticKind::Outfit => {
            ui.actor(x, feet, &card.art, TURNS[(ui.now_ms / TURN_MS) as usize % TURNS.len()], SCALE)
        }
        CosmeticKind::Trail => {
            ui.hero(x - 36, feet, hero, "idle.side", SCALE);
            draw_trail(ui, (x - 36, feet - 48), &card.art);
        }
        CosmeticKind::Title => {
            ui.text(x, area.y + 6, TextStyle::PLAIN.centred(), &profile.character.name);
            ui.text(x, area.y + 6 + LINE_HEIGHT, TextStyle::new(GOLD).centred(), &card.name);
            ui.hero(x, feet, hero, "idle", 2);
        }
        CosmeticKind::Pet => {
            ui.hero(x + 36, feet, hero, "walk.side", SCALE);
            ui.actor(x - 48, feet, &card.art, "walk", SCALE);
        }
        CosmeticKind::Style | CosmeticKind::Pack => {
            ui.fit_sprite(Rect { height: area.height / 2 + 10, ..area }, "icon.view", false);
            ui.paragraph(
                area.inset_top(area.height / 2 + 14),
                TextStyle::new(ASH).centred(),
                "Try it to see the town this way.",
            );
        }
    }
}

/// Draws a trail's motes along a swing to the right of `centre`.
fn draw_trail(ui: &mut Painter, (x, y): (i32, i32), art: &str) {
    let sprite = ui.atlas.sprite(art);
    for (nth, turn) in (0..).zip([-22, -11, 0, 11, 22]) {
        if let Some(ms) = (ui.now_ms % SWING_MS).checked_sub(nth * MOTE_STEP_MS).filter(|&ms| ms < sprite.duration_ms())
        {
            let offset = Angle::EAST.turned(turn).vector(76);
            ui.anchored_frame((x + offset.x) & !1, y + offset.y, sprite.frame_at(ms), SCALE);
        }
    }
}
