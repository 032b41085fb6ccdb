//! Item widgets: slots, stat lists, and the card that compares an item with the equipped one.

use std::fmt::Display;

use protocol::{ItemCard, Loadout, Rarity, Slot, StatLine};

use super::colour::{self, ASH, CORAL, CREAM, GOLD, LIME, SILVER};
use super::{LINE_HEIGHT, Outfit, Painter, TextStyle, button_hints};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;

/// The distance between adjacent slots, in pixels.
pub const SLOT_PITCH: i32 = 44;
/// The left panel of an item screen, which holds the slots.
pub const SLOTS_PANEL: Rect = Rect::new(2, 50, 380, 394);
/// The right panel of an item screen, which describes the selected item.
pub const CARD_PANEL: Rect = Rect::new(384, 50, 254, 394);

/// The button that explains the terms on the card that is showing.
pub const TERMS_BUTTON: Button = Button::L2;

pub fn slot_name(slot: Slot) -> &'static str {
    ["Weapon", "Off-hand", "Head", "Body", "Boots", "Charm"][slot as usize]
}

/// Draws pips along the bottom of a slot, so that rarity can be read without relying on colour.
pub fn draw_rarity_pips(ui: &mut Painter, (x, y): (i32, i32), rarity: Rarity) {
    for pip in 0..rarity as i32 {
        ui.fill(Rect::new(x + 2 + 6 * pip, y + 30, 8, 8), colour::INK);
        ui.fill(Rect::new(x + 4 + 6 * pip, y + 32, 4, 4), colour::of_rarity(rarity));
    }
}

/// Draws an item slot. If it is empty and `gear_slot` is given, it shows which kind of gear goes there.
pub fn draw_slot(
    ui: &mut Painter,
    (x, y): (i32, i32),
    item: Option<&ItemCard>,
    gear_slot: Option<Slot>,
    is_selected: bool,
) {
    let slot = ui.sprite(x, y, "ui.slot");
    if let Some(item) = item {
        if item.rarity > Rarity::Common {
            ui.outline(slot, colour::of_rarity(item.rarity));
        }
        ui.sprite(x + 4, y + 4, &item.icon);
        draw_rarity_pips(ui, (x, y), item.rarity);
        if item.is_locked {
            ui.sprite(x + 22, y, "icon.lock");
        }
    } else if let Some(slot) = gear_slot {
        let art = ["slot.weapon", "slot.offhand", "slot.head", "slot.body", "slot.boots", "slot.charm"];
        ui.sprite(x + 4, y + 4, art[slot as usize]);
    }
    if is_selected {
        ui.sprite(x - 4, y - 4, "ui.cursor");
    }
}

/// Draws an item's name in the rectangle `area`, which is two lines tall. A two-line name starts half a line higher, so
/// that it stays centred on the item's slot.
pub fn draw_name(ui: &mut Painter, area: Rect, item: &ItemCard) {
    let y = area.y - (ui.text_height(&item.name, area.width).min(2 * LINE_HEIGHT) - LINE_HEIGHT) / 4 * 2;
    ui.paragraph(Rect { y, ..area }, TextStyle::new(colour::of_rarity(item.rarity)), &item.name);
}

/// Draws the bag's item count and capacity.
pub fn draw_bag_count(ui: &mut Painter, x: i32, y: i32, loadout: &Loadout) {
    let held = loadout.bag.len();
    let room = usize::from(loadout.bag_size);
    ui.icon_text(
        x,
        y,
        "icon.bag",
        TextStyle::new(if held < room { SILVER } else { CORAL }),
        format_args!("Bag {held} / {room}"),
    );
}

/// Draws an item's details in [`CARD_PANEL`], or `placeholder` if there is no item. Unless the item is worn, each stat
/// shows how wearing it would change that stat.
pub fn draw_card(ui: &mut Painter, item: Option<&ItemCard>, outfit: Outfit, placeholder: &str) {
    draw_card_in(ui, CARD_PANEL, item, outfit, placeholder);
}

/// Draws an item's card as [`draw_card`] does, in another panel.
pub fn draw_card_in(ui: &mut Painter, panel: Rect, item: Option<&ItemCard>, outfit: Outfit, placeholder: &str) {
    let inside = ui.panel(panel);
    let Some(item) = item else {
        ui.paragraph(inside.inset_top((inside.height * 2 / 5) & !1), TextStyle::new(ASH).centred(), placeholder);
        return;
    };
    let is_worn = outfit.worn.iter().any(|other| other.id == item.id);
    let style = TextStyle::new(colour::of_rarity(item.rarity));
    if item.rarity > Rarity::Common {
        ui.outline(panel.inset(6), colour::of_rarity(item.rarity));
    }
    draw_card_header(ui, inside, item, outfit, is_worn);
    let mut y = ui.paragraph(inside.inset_top(74), style, &item.name) + 8;
    if !item.note.is_empty() && panel == CARD_PANEL {
        y = ui.paragraph(Rect { y, ..inside }, TextStyle::new(CREAM), &item.note) + 8;
    }

    let equipped = outfit.in_slot(item.slot).map_or(&[][..], |equipped| &equipped.stats);
    let value = |lines: &[StatLine], label| lines.iter().find(|line| line.label == label).map(|line| line.value);
    let only_in_equipped = equipped.iter().filter(|line| value(&item.stats, &*line.label).is_none());
    let lines = item.stats.iter().chain(only_in_equipped);
    let shown = auto_page(
        ui,
        lines.clone().count(),
        (inside.bottom() - y) / LINE_HEIGHT - 1,
        (inside.centre_x() + 10, inside.bottom() - 16),
    );
    for line in lines.skip(shown.start).take(shown.len()) {
        let [ours, theirs] = [&item.stats[..], equipped].map(|lines| value(lines, &*line.label).unwrap_or(0));
        let style = TextStyle::new(if ours == 0 { ASH } else { colour::WHITE });
        let end =
            ui.icon_text(inside.x, y, &line.icon, style, format_args!("{ours}{} {}", line.unit, line.label)).right();
        if !is_worn && ours != theirs {
            let (arrow, style) =
                if ours > theirs { ('▲', TextStyle::new(LIME)) } else { ('▼', TextStyle::new(CORAL)) };
            // After a long label there is space only for the arrow.
            let digits = ours.abs_diff(theirs).ilog10() as i32 + 1;
            match end + 16 + 12 * digits <= inside.right() {
                true => ui.text(inside.right(), y, style.right(), format_args!("{arrow}{}", ours.abs_diff(theirs))),
                false => ui.text(inside.right() + 6, y, style.right(), arrow),
            };
        }
        y += LINE_HEIGHT;
    }
    for (socket, augment) in (0..).zip(item.augments.iter().rev()) {
        let art = if augment.is_some() { "icon.augment" } else { "icon.socket" };
        ui.sprite(inside.right() - 18 - 20 * socket, inside.bottom() - 18, art);
    }
    button_hints::draw_hint(ui, inside.x, inside.bottom() - 16, (TERMS_BUTTON, "Terms"), TextStyle::new(ASH));
}

/// Draws an item's icon, and beside it its rarity, its kind, and whether it is locked, worn or favoured.
fn draw_card_header(ui: &mut Painter, inside: Rect, item: &ItemCard, outfit: Outfit, is_worn: bool) {
    ui.sprite_frame(inside.x, inside.y, ui.atlas.sprite(&item.icon).nth(0), 4);
    let (x, y) = (inside.x + 76, inside.y + 2);
    let rarity = if item.is_starter { "Starter" } else { item.rarity.name() };
    ui.text(x, y, TextStyle::new(colour::of_rarity(item.rarity)), rarity);
    let kind = if item.family.is_empty() { slot_name(item.slot) } else { &item.family };
    let is_favoured = item.is_favoured(outfit.favoured);
    let kind = ui.text(x, y + LINE_HEIGHT, TextStyle::new(if is_favoured { GOLD } else { SILVER }), kind);
    if is_favoured {
        ui.sprite(kind.right() + 6, kind.y - 2, "icon.star");
    }
    if is_worn || item.is_locked {
        ui.text(x, y + 2 * LINE_HEIGHT, TextStyle::new(ASH), if item.is_locked { "Locked" } else { "Worn" });
    }
}

/// Draws the card of something that is used up, in [`CARD_PANEL`]. `stock` says how many the hero has.
pub fn draw_supply_card(ui: &mut Painter, [icon, name, text]: [&str; 3], stock: impl Display) {
    let inside = ui.panel(CARD_PANEL);
    ui.sprite_frame(inside.x, inside.y, ui.atlas.sprite(icon).nth(0), 4);
    ui.text(inside.x + 76, inside.y + 24, TextStyle::new(SILVER), stock);
    let y = ui.paragraph(inside.inset_top(74), TextStyle::new(CORAL), name);
    ui.paragraph(inside.inset_top(y + 8 - inside.y), TextStyle::PLAIN, text);
}

/// Draws stats, one per line, `pitch` pixels apart.
pub fn draw_stats(ui: &mut Painter, area: Rect, pitch: i32, lines: &[StatLine]) {
    let rows = area.height / pitch - i32::from(lines.len() as i32 > area.height / pitch);
    let shown = auto_page(ui, lines.len(), rows, (area.centre_x(), area.y + rows * pitch));
    for (y, line) in (area.y..).step_by(pitch as usize).zip(&lines[shown]) {
        ui.icon_text(area.x, y, &line.icon, TextStyle::new(SILVER), &line.label);
        ui.text(area.right(), y, TextStyle::PLAIN.right(), format_args!("{}{}", line.value, line.unit));
    }
}

/// Returns which of `count` lines to show in `rows` rows. If they do not all fit, the pages cycle on a timer and the
/// page number is drawn at (`x`, `y`).
fn auto_page(ui: &mut Painter, count: usize, rows: i32, (x, y): (i32, i32)) -> std::ops::Range<usize> {
    const PAGE_MS: u32 = 3000;
    let rows = rows.max(1) as usize;
    let pages = count.div_ceil(rows).max(1);
    let current = (ui.now_ms / PAGE_MS) as usize % pages;
    if pages > 1 {
        ui.text(x, y, TextStyle::new(ASH).centred(), format_args!("{}/{pages}", current + 1));
    }
    current * rows..count.min((current + 1) * rows)
}
