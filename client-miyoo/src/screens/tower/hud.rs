//! The Tower's battle HUD: health bars, attack telegraphs, the boss mechanic's banner and the five actions.

use protocol::{BATTLE_TICK_MS, BattleStage, Blow, Cooldown, SupplyKind, Target, Tell, Window};

use super::{ACTIONS, TOP_BAR, draw_floor, draw_health, satchel};
use crate::button::Button;
use crate::scene::{Colour, Rect, WIDTH};
use crate::session::Fight;
use crate::theatre::set::{animal_spot, spot};
use crate::theatre::{Choice, Theatre};
use crate::ui::colour::{AETHER, ASH, CORAL, CREAM, FLAME, GOLD, INK, LIME, RED, SILVER, SKY, WHITE};
use crate::ui::{Painter, Pen, hints};

/// The y from which toasts stack upwards, which is above the animals.
pub(super) const TOASTS: i32 = 190;
const RIDDLE: Rect = Rect::new(4, 46, WIDTH - 8, 46);
const SLOT_WIDTH: i32 = 126;
/// The number of item menu choices that are visible at once.
const IN_VIEW: usize = 7;

pub(super) fn draw(ui: &mut Painter, fight: &Fight, theatre: &Theatre) {
    let clock = theatre.clock(&fight.state);
    draw_floor(ui, fight.card.floor, &fight.card.scenery.name);
    draw_squad(ui, fight);
    draw_foes(ui, fight, theatre.focus, clock);
    draw_riddle(ui, fight, clock);
    if let Some((words, colour)) = match fight.state.stage {
        BattleStage::Won => Some(("Floor cleared!", GOLD)),
        BattleStage::Lost => Some(("Defeated", CORAL)),
        BattleStage::Lull | BattleStage::Fighting => None,
    } {
        ui.veil(Rect::new(0, 100, WIDTH, 60));
        ui.text(WIDTH / 2, 114, Pen::of(colour).large().centred(), words);
    }
    ui.fill(ACTIONS, INK);
    if let Some((choices, cursor)) = &theatre.choosing {
        draw_strip(ui, choices, *cursor);
        return hints::bar(ui, &[(Button::A, "Use"), (Button::Left, "Choose"), (Button::B, "Back")]);
    }
    draw_actions(ui, fight, theatre);
    let target = if fight.state.foes.iter().filter(|foe| foe.health > Some(0)).count() > 1 { "Target" } else { "" };
    hints::bar(ui, &[(Button::R1, "Lead animal"), (Button::L2, "Chat"), (Button::Start, "Menu"), (Button::Up, target)]);
}

/// Returns the elapsed and total time of the tick span `start` to `end`, both in milliseconds.
fn progress((start, end): (u32, u32), clock: u32) -> (u32, u32) {
    let ms = |ticks: u32| ticks.saturating_mul(BATTLE_TICK_MS);
    (clock.saturating_sub(ms(start)), ms(end.saturating_sub(start)))
}

fn draw_squad(ui: &mut Painter, Fight { card, state }: &Fight) {
    let players = card.players.len();
    for (player, ((name, animals), fighters)) in (0..).zip(card.players.iter().zip(&state.players)) {
        for (animal, (combatant, &left)) in (0..).zip(animals.iter().zip(&fighters.health)) {
            draw_health(ui, animal_spot(players, player, animal), (left, combatant.health), LIME);
        }
        if players > 1 {
            let (y, colour) = (2 * animal_spot(players, player, 0).1, if player == card.me { GOLD } else { SILVER });
            ui.text(4, y - 20, Pen::of(if fighters.is_away { ASH } else { colour }), name);
            if fighters.is_away {
                ui.labelled(4, y + 2, "icon.link", Pen::of(CORAL), "Away");
            }
        }
    }
    let Some(me) = state.players.get(usize::from(card.me)) else { return };
    let timed = [(SupplyKind::Barrier, Some(me.barrier)), (SupplyKind::Speed, Some(me.speed))];
    let boons = timed.into_iter().chain(me.counters.iter().map(|&counter| (SupplyKind::Counter(counter), None)));
    let mut x = 6;
    for (kind, until) in boons.filter(|(_, until)| until.is_none_or(|until| until > state.tick)) {
        let Some(supply) = card.supplies.iter().find(|supply| supply.kind == kind) else { continue };
        let y = if card.riddles.is_empty() { TOP_BAR.bottom() + 4 } else { RIDDLE.bottom() + 2 };
        ui.fill(Rect::new(x - 2, y, if until.is_some() { 64 } else { 36 }, 34), INK);
        x = ui.picture(x, y, &supply.icon).right() + 4;
        if let Some(until) = until {
            ui.text(x + 10, y + 10, Pen::of(SKY).centred(), (until - state.tick).div_ceil(1000 / BATTLE_TICK_MS));
            x += 28;
        }
    }
}

fn draw_foes(ui: &mut Painter, fight: &Fight, focus: u8, clock: u32) {
    let (Fight { card, state }, is_boss) = (fight, !fight.card.riddles.is_empty());
    for (place, (combatant, foe)) in (0..).zip(card.foes.iter().zip(&state.foes)) {
        let Some(left @ 1..) = foe.health else { continue };
        let (at, health) = (spot(card, Target::Foe(place)), (left, combatant.health));
        let under =
            if is_boss { Rect::new(2 * at.0 - 40, 2 * at.1 + 4, 80, 10) } else { draw_health(ui, at, health, RED) };
        if let Some(blow) = foe.blow {
            let colour = if blow.player == card.me { FLAME } else { SILVER };
            ui.bar(Rect { y: under.bottom() - 2, height: 12, ..under }, progress(blow.windup, clock), colour);
            if foe.has_shadow {
                draw_warning(ui, fight, blow, clock);
            }
        }
        if place != focus {
            continue;
        }
        ui.text(WIDTH - 8, 6, Pen::PLAIN.right(), &combatant.name);
        if is_boss {
            let bar = Rect::new(4, TOP_BAR.bottom(), WIDTH - 8, 18);
            ui.bar(bar, health, RED);
            let riddles = card.riddles.len() as i32;
            (1..riddles)
                .for_each(|nth| ui.fill(Rect { x: (bar.x + bar.width * nth / riddles) & !1, width: 2, ..bar }, INK));
        }
        if !is_boss || matches!(state.tell, Some((_, Tell::Illusion { .. }))) {
            let frame = ui
                .atlas
                .frame(ui.atlas.find_part(&combatant.art, "idle").unwrap_or_else(|| ui.atlas.sprite("unknown")).nth(0));
            let top = 2 * (at.1 - frame.anchor.1) - if is_boss { 54 } else { 40 };
            ui.frame(2 * at.0 - 22, top.max(RIDDLE.bottom() + 2), ui.atlas.sprite("tower.target").at(ui.now), 4);
        }
    }
}

/// Marks the animal that an attack targets. On the player's own animal it also shows the guard button, once a guard
/// would last until the attack lands.
fn draw_warning(ui: &mut Painter, fight: &Fight, blow: Blow, clock: u32) {
    let (x, y) = spot(&fight.card, Target::Animal(blow.player, blow.animal.unwrap_or(0)));
    let (gone, whole) = progress(blow.windup, clock);
    let in_time = u32::from(fight.state.guard_ticks.saturating_sub(3)) * BATTLE_TICK_MS;
    ui.picture(2 * x + 14, 2 * y - 46, "tower.warn");
    if blow.player == fight.card.me && !is_anything_fatal(fight) && (gone..=gone + in_time).contains(&whole) {
        hints::glyph(ui, 2 * x + 34, 2 * y - 40, Button::B);
    }
}

/// Returns whether any action except drinking a potion would be fatal.
fn is_anything_fatal(fight: &Fight) -> bool {
    matches!(fight.state.tell, Some((_, Tell::Shame { .. }))) && satchel::called_for(fight).is_some()
}

fn draw_riddle(ui: &mut Painter, fight: &Fight, clock: u32) {
    let Some((place, tell)) = fight.state.tell.filter(|_| fight.state.foes.iter().any(|foe| foe.health > Some(0)))
    else {
        return;
    };
    let Some(riddle) = fight.card.riddles.get(usize::from(place)) else { return };
    let is_unanswered = matches!(satchel::called_for(fight), Some(SupplyKind::Counter(_)));
    let left = |span| {
        let (gone, whole) = progress(span, clock);
        (whole.saturating_sub(gone), whole)
    };
    let gauge: Option<((u32, u32), Colour)> = match tell {
        Tell::Gaze(span) => Some((left(span), if is_unanswered { RED } else { SKY })),
        Tell::Mirror(window, span) | Tell::Strings(window, span) => {
            Some((left(span), [LIME, GOLD, RED][window as usize]))
        }
        Tell::Regrowth { is_broken: true, span, .. } => Some((left(span), SKY)),
        Tell::Regrowth { burst, .. } => Some(((burst.into(), 100), GOLD)),
        Tell::Hearing | Tell::Mark(_) | Tell::Shame { .. } | Tell::Lag { .. } | Tell::Illusion { .. } => None,
    };
    let is_urgent = (is_unanswered || fight.state.stage == BattleStage::Lull) && (ui.now / 300).is_multiple_of(2);
    ui.border(RIDDLE, if is_urgent { "ui.focus" } else { "ui.inset" });
    let words = Rect::new(RIDDLE.x + 48, RIDDLE.y + if gauge.is_some() { 8 } else { 15 }, RIDDLE.width - 58, 20);
    ui.picture(RIDDLE.x + 8, RIDDLE.y + 7, &riddle.sign);
    ui.paragraph(words, Pen::of(CREAM), &riddle.words);
    if let Some((part, colour)) = gauge {
        ui.bar(Rect { y: words.y + 20, height: 12, ..words }, part, colour);
    }
    let (icon, before, figure, after) = match tell {
        Tell::Lag { stretch, .. } => ("icon.cooldown", "", stretch.into(), "%"),
        Tell::Regrowth { is_broken: false, span, .. } => ("icon.heart", "in ", left(span).0.div_ceil(1000), ""),
        _ => return,
    };
    let plate = Rect::new(RIDDLE.right() - 96, RIDDLE.bottom() + 2, 96, 32);
    ui.border(plate, "ui.inset");
    ui.labelled(plate.middle(), plate.y + 8, icon, Pen::of(SKY).centred(), format_args!("{before}{figure}{after}"));
}

fn draw_actions(ui: &mut Painter, fight: &Fight, theatre: &Theatre) {
    let orbs = satchel::count(fight, |kind| kind == SupplyKind::Orb);
    let needed = satchel::called_for(fight).filter(|&kind| satchel::count(fight, |other| other == kind) > 0);
    let attack = match fight.state.tell {
        Some((_, Tell::Mirror(window, _) | Tell::Strings(window, _))) if window != Window::Open => ("Don't", CORAL),
        Some((_, Tell::Hearing | Tell::Shame { .. })) if satchel::called_for(fight).is_some() => ("Don't", CORAL),
        Some((_, Tell::Lag { .. })) if fight.would_be_hasty() => ("Wait", CORAL),
        Some((_, Tell::Lag { .. })) => ("Now!", GOLD),
        _ => ("Hit", WHITE),
    };
    let unless_fatal = |label| if is_anything_fatal(fight) { ("Don't", CORAL) } else { (label, WHITE) };
    let slots = [
        Some((Button::A, "action.strike", attack, Cooldown::Attack, None)),
        Some((Button::B, "action.defend", unless_fatal("Guard"), Cooldown::Defend, None)),
        Some((Button::X, "action.heal", unless_fatal("Heal"), Cooldown::Heal, Some(orbs))),
        (fight.card.players.len() > 1).then_some((
            Button::R2,
            "action.aid",
            unless_fatal("Ally"),
            Cooldown::Heal,
            Some(orbs),
        )),
        Some((
            Button::Y,
            "action.satchel",
            if needed.is_some() { ("Use!", GOLD) } else { ("Items", WHITE) },
            Cooldown::Use,
            None,
        )),
    ];
    let width = ((WIDTH - 10) / slots.iter().flatten().count() as i32) & !1;
    for (x, (button, icon, (label, colour), cooldown, count)) in
        (6..).step_by(width as usize).zip(slots.into_iter().flatten())
    {
        let (slot, (left, whole)) =
            (Rect::new(x, ACTIONS.y + 2, width - 2, ACTIONS.height - 2), theatre.wait(cooldown, &fight.state));
        let is_ready = left == 0 && count != Some(0);
        ui.border(slot, if is_ready && colour == GOLD { "ui.focus" } else { "ui.inset" });
        let picture = ui.picture(slot.x + 6, slot.y + 6, icon);
        if !is_ready {
            ui.veil(picture);
        }
        let words = ui.text(
            picture.right() + 4,
            slot.y + 8,
            Pen::of(if is_ready || colour == CORAL { colour } else { ASH }),
            label,
        );
        let glyph = hints::glyph_width(ui, button);
        hints::glyph(ui, slot.right() - 4 - glyph, slot.y + if width > SLOT_WIDTH { 14 } else { 24 }, button);
        let room = Rect::new(words.x, slot.y + 30, slot.right() - 8 - glyph - words.x, 10);
        match count {
            Some(count) if left == 0 => {
                _ = ui.text(room.x, room.y - 4, Pen::of(if count > 0 { LIME } else { ASH }), format_args!("x{count}"))
            }
            _ => ui.bar(room, (whole.saturating_sub(left), whole), if is_ready { AETHER } else { ASH }),
        }
    }
}

fn draw_strip(ui: &mut Painter, choices: &[Choice], cursor: usize) {
    let first = (cursor + 1).saturating_sub(IN_VIEW);
    let mut x = 6;
    for (place, choice) in choices.iter().enumerate().skip(first).take(IN_VIEW) {
        let slot = Rect::new(x, ACTIONS.y + 2, 44, ACTIONS.height - 2);
        ui.border(slot, if place == cursor { "ui.focus" } else { "ui.inset" });
        ui.picture(slot.x + 6, slot.y + 6, &choice.icon);
        x = slot.right() + 2;
    }
    let Choice { label, count, .. } = &choices[cursor];
    ui.text(x + 8, ACTIONS.y + 6, Pen::of(GOLD), label);
    ui.text(x + 8, ACTIONS.y + 28, Pen::of(SILVER), format_args!("{count} left"));
}
