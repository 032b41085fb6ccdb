//! Item widgets: slots, stat lists, and the card that compares an item with the equipped one.

use protocol::{ItemCard, Loadout, Rarity, Slot, StatLine};

use super::colour::{self, ASH, CORAL, CREAM, LIME, SILVER};
use super::{LINE, Painter, Pen};
use crate::scene::Rect;

/// The distance between adjacent slots, in pixels.
pub const PITCH: i32 = 44;
/// The left panel of an item screen, which holds the slots. `CARD_PANEL`, on its right, describes the selected item.
pub const SLOTS_PANEL: Rect = Rect::new(2, 50, 380, 394);
pub const CARD_PANEL: Rect = Rect::new(384, 50, 254, 394);

pub fn slot_name(slot: Slot) -> &'static str {
    ["weapon", "off-hand", "head", "body", "boots", "charm"][slot as usize]
}

pub fn in_slot(worn: &[ItemCard], slot: Slot) -> Option<&ItemCard> {
    worn.iter().find(|item| item.slot == slot)
}

/// Draws pips along the bottom of a slot, so that rarity can be read without relying on colour.
pub fn pips(ui: &mut Painter, (x, y): (i32, i32), rarity: Rarity) {
    for pip in 0..rarity as i32 {
        ui.fill(Rect::new(x + 2 + 6 * pip, y + 30, 8, 8), colour::INK);
        ui.fill(Rect::new(x + 4 + 6 * pip, y + 32, 4, 4), colour::of(rarity));
    }
}

/// Draws an item slot. If it is empty and `gear_slot` is given, it shows which kind of gear goes there.
pub fn slot(ui: &mut Painter, (x, y): (i32, i32), item: Option<&ItemCard>, meant_for: Option<Slot>, chosen: bool) {
    ui.picture(x, y, "ui.slot");
    if let Some(item) = item {
        ui.picture(x + 4, y + 4, &item.icon);
        pips(ui, (x, y), item.rarity);
        if item.locked {
            ui.picture(x + 22, y, "icon.lock");
        }
    } else if let Some(slot) = meant_for {
        let art = ["slot.weapon", "slot.offhand", "slot.head", "slot.body", "slot.boots", "slot.charm"];
        ui.picture(x + 4, y + 4, art[slot as usize]);
    }
    if chosen {
        ui.picture(x - 4, y - 4, "ui.cursor");
    }
}

/// Draws an item's name in `room`, which is two lines tall. A two-line name starts half a line higher, to stay level
/// with its slot.
pub fn name(ui: &mut Painter, room: Rect, item: &ItemCard) {
    let y = room.y - (ui.height(&item.name, room.width).min(2 * LINE) - LINE) / 4 * 2;
    ui.paragraph(Rect { y, ..room }, Pen::of(colour::of(item.rarity)), &item.name);
}

/// Draws the bag's item count and capacity.
pub fn bag_count(ui: &mut Painter, x: i32, y: i32, loadout: &Loadout) {
    let (held, room) = (loadout.bag.len(), usize::from(loadout.bag_size));
    ui.labelled(
        x,
        y,
        "icon.bag",
        Pen::of(if held < room { SILVER } else { CORAL }),
        format_args!("Bag {held} / {room}"),
    );
}

/// Draws an item's details in [`CARD_PANEL`], or `placeholder` if there is no item. Unless the item is among `worn`,
/// each stat shows how wearing it would change that stat.
pub fn card(ui: &mut Painter, item: Option<&ItemCard>, worn: &[ItemCard], otherwise: &str) {
    let inside = ui.panel(CARD_PANEL);
    let Some(item) = item else {
        ui.paragraph(inside.below(140), Pen::of(ASH).centred(), otherwise);
        return;
    };
    ui.frame(inside.x, inside.y, ui.atlas.sprite(&item.icon).nth(0), 4);
    let pen = Pen::of(colour::of(item.rarity));
    ui.text(inside.x + 76, inside.y + 10, pen, if item.starter { "Starter" } else { item.rarity.name() });
    ui.text(inside.x + 76, inside.y + 10 + LINE, Pen::of(SILVER), slot_name(item.slot));
    let mut y = ui.paragraph(inside.below(74), pen, &item.name) + 8;
    if !item.note.is_empty() {
        y = ui.paragraph(Rect { y, ..inside }, Pen::of(CREAM), &item.note) + 8;
    }

    let rival = in_slot(worn, item.slot).map_or(&[][..], |rival| &rival.stats);
    let is_worn = worn.iter().any(|other| other.id == item.id);
    let value = |lines: &[StatLine], label| lines.iter().find(|line| line.label == label).map(|line| line.value);
    let only_in_rival = rival.iter().filter(|line| value(&item.stats, &*line.label).is_none());
    let lines = item.stats.iter().chain(only_in_rival);
    let shown =
        page(ui, lines.clone().count(), (inside.bottom() - y) / LINE - 1, (inside.middle(), inside.bottom() - 16));
    for line in lines.skip(shown.start).take(shown.len()) {
        let [ours, theirs] = [&item.stats[..], rival].map(|lines| value(lines, &*line.label).unwrap_or(0));
        let pen = Pen::of(if ours == 0 { ASH } else { colour::WHITE });
        let end = ui.labelled(inside.x, y, &line.icon, pen, format_args!("{ours}{} {}", line.unit, line.label)).right();
        if !is_worn && ours != theirs {
            let (arrow, pen) = if ours > theirs { ('▲', Pen::of(LIME)) } else { ('▼', Pen::of(CORAL)) };
            // After a long label there is space only for the arrow.
            let digits = ours.abs_diff(theirs).ilog10() as i32 + 1;
            match end + 16 + 12 * digits <= inside.right() {
                true => ui.text(inside.right(), y, pen.right(), format_args!("{arrow}{}", ours.abs_diff(theirs))),
                false => ui.text(inside.right() + 6, y, pen.right(), arrow),
            };
        }
        y += LINE;
    }
    for (socket, augment) in (0..).zip(item.augments.iter().rev()) {
        let art = if augment.is_some() { "icon.augment" } else { "icon.socket" };
        ui.picture(inside.right() - 18 - 20 * socket, inside.bottom() - 18, art);
    }
    if is_worn || item.locked {
        ui.text(inside.x, inside.bottom() - 16, Pen::of(ASH), if item.locked { "Locked" } else { "Worn" });
    }
}

/// Draws stats, one per line, `pitch` pixels apart.
pub fn stats(ui: &mut Painter, area: Rect, pitch: i32, lines: &[StatLine]) {
    let rows = area.height / pitch - i32::from(lines.len() as i32 > area.height / pitch);
    let shown = page(ui, lines.len(), rows, (area.middle(), area.y + rows * pitch));
    for (y, line) in (area.y..).step_by(pitch as usize).zip(&lines[shown]) {
        ui.labelled(area.x, y, &line.icon, Pen::of(SILVER), &line.label);
        ui.text(area.right(), y, Pen::PLAIN.right(), format_args!("{}{}", line.value, line.unit));
    }
}

/// Returns which of `count` lines to show in `rows` rows. If they do not all fit, the pages cycle on a timer and the
/// page number is drawn at (`x`, `y`).
fn page(ui: &mut Painter, count: usize, rows: i32, (x, y): (i32, i32)) -> std::ops::Range<usize> {
    const PAGE_MS: u32 = 3000;
    let rows = rows.max(1) as usize;
    let pages = count.div_ceil(rows).max(1);
    let open = (ui.now / PAGE_MS) as usize % pages;
    if pages > 1 {
        ui.text(x, y, Pen::of(ASH).centred(), format_args!("{}/{pages}", open + 1));
    }
    open * rows..count.min((open + 1) * rows)
}
