//! The Tower's battle HUD: health bars, attack telegraphs, the boss mechanic's banner and the action bar.

mod moves;
mod traits;

use protocol::{
    ActiveMechanic, BATTLE_TICK_MS, BattlePlayerCard, BattleStage, Cooldown, EnemyStatus, Gauge, IncomingAttack,
    IncomingAttackKind, SafeWindow, SupplyKind, Target, Tell, TickSpan,
};

use super::common::{ACTION_BAR, TOP_BAR, draw_floor_bar, draw_health};
use super::item_menu;
use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::input::button::Button;
use crate::modes::tower::state::ClientBattle;
use crate::modes::tower::view::backdrop::{animal_position, target_position};
use crate::modes::tower::view::{BattleView, Choice};
use crate::ui::colour::{AETHER, ASH, CORAL, CREAM, FLAME, GOLD, INK, LIME, RED, SILVER, SKY, WHITE};
use crate::ui::{Painter, TextStyle, button_hints};

/// The y from which toasts stack upwards, which is above the animals.
pub(super) const TOASTS_Y: i32 = 214;
const MECHANIC_BANNER: Rect = Rect::new(4, 46, WIDTH - 8, 46);
const NARROW_SLOT_WIDTH: i32 = 126;
/// The number of item menu choices that are visible at once.
const VISIBLE_CHOICES: usize = 7;

pub(super) fn draw(ui: &mut Painter, battle: &ClientBattle, battle_view: &BattleView) {
    let clock_ms = battle_view.clock_ms(&battle.state);
    draw_floor_bar(ui, battle.card.floor, &battle.card.scenery.name);
    draw_squad(ui, battle);
    let row_y = if !battle.card.mechanics.is_empty() {
        MECHANIC_BANNER.bottom() + 2
    } else if battle.card.enemies.iter().any(|enemy| enemy.enemy_trait.is_some()) {
        traits::BANNER.bottom() + 2
    } else {
        TOP_BAR.bottom() + 2
    };
    let is_over = matches!(battle.state.stage, BattleStage::Won | BattleStage::Lost);
    let has_plate = !is_over && moves::draw_plate(ui, battle, row_y);
    draw_active_supplies(ui, battle, if has_plate { row_y + moves::PLATE_HEIGHT + 2 } else { row_y });
    draw_enemies(ui, battle, battle_view.target, clock_ms);
    draw_boss_mechanic(ui, battle, clock_ms);
    traits::draw_banner(ui, battle, battle_view.target);
    battle_view.draw_callouts(ui, battle);
    if let Some((words, colour)) = match battle.state.stage {
        BattleStage::Won => Some(("Floor cleared!", GOLD)),
        BattleStage::Lost => Some(("Defeated", CORAL)),
        BattleStage::Intermission | BattleStage::Fighting => None,
    } {
        ui.dim(Rect::new(0, 100, WIDTH, 60));
        ui.text(WIDTH / 2, 114, TextStyle::new(colour).large().centred(), words);
    }
    ui.fill(ACTION_BAR, INK);
    if let Some((choices, cursor)) = &battle_view.menu {
        draw_item_menu(ui, choices, *cursor);
        return button_hints::draw_bar(ui, &[(Button::A, "Use"), (Button::Left, "Choose"), (Button::B, "Back")]);
    }
    draw_actions(ui, battle, battle_view);
    let target =
        if battle.state.enemies.iter().filter(|enemy| enemy.health > Some(0)).count() > 1 { "Target" } else { "" };
    button_hints::draw_bar(
        ui,
        &[(Button::R1, "Lead animal"), (Button::L2, "Chat"), (Button::Start, "Menu"), (Button::Up, target)],
    );
}

/// Returns the elapsed time out of the total time of `span`, in milliseconds.
fn progress(span: TickSpan, clock_ms: u32) -> Gauge<u32> {
    let ms = |ticks: u32| ticks.saturating_mul(BATTLE_TICK_MS);
    Gauge::new(clock_ms.saturating_sub(ms(span.start)), ms(span.ticks()))
}

fn draw_squad(ui: &mut Painter, ClientBattle { card, state }: &ClientBattle) {
    let players = card.players.len();
    for (player, (BattlePlayerCard { name, animals }, fighters)) in (0..).zip(card.players.iter().zip(&state.players)) {
        for (animal, (combatant, &left)) in (0..).zip(animals.iter().zip(&fighters.health)) {
            draw_health(ui, animal_position(players, player, animal), Gauge::new(left, combatant.max_health), LIME);
        }
        let (x, y) = animal_position(players, player, fighters.lead);
        moves::draw_team_status(ui, fighters.status, (2 * x - 28, 2 * y + 14));
        if players > 1 {
            let y = 2 * animal_position(players, player, 0).1;
            let colour = if player == card.me { GOLD } else { SILVER };
            ui.text(4, y - 20, TextStyle::new(if fighters.is_disconnected { ASH } else { colour }), name);
            if fighters.is_disconnected {
                ui.icon_text(4, y + 2, "icon.link", TextStyle::new(CORAL), "Away");
            }
        }
    }
}

/// Draws the barrier and potions that are in effect, in a row with its top at `y`.
fn draw_active_supplies(ui: &mut Painter, ClientBattle { card, state }: &ClientBattle, y: i32) {
    let Some(me) = state.players.get(usize::from(card.me)) else { return };
    let timed = [(SupplyKind::Barrier, Some(me.barrier_until)), (SupplyKind::Speed, Some(me.speed_until))];
    let buffs = timed.into_iter().chain(me.counter_potions.iter().map(|&counter| (SupplyKind::Counter(counter), None)));
    let mut x = 6;
    for (kind, until) in buffs.filter(|(_, until)| until.is_none_or(|until| until > state.tick)) {
        let Some(supply) = card.supplies.iter().find(|supply| supply.kind == kind) else { continue };
        ui.fill(Rect::new(x - 2, y, if until.is_some() { 64 } else { 36 }, 34), INK);
        x = ui.sprite(x, y, &supply.icon).right() + 4;
        if let Some(until) = until {
            ui.text(
                x + 10,
                y + 10,
                TextStyle::new(SKY).centred(),
                (until - state.tick).div_ceil(1000 / BATTLE_TICK_MS),
            );
            x += 28;
        }
    }
}

fn draw_enemies(ui: &mut Painter, battle: &ClientBattle, target: u8, clock_ms: u32) {
    let ClientBattle { card, state } = battle;
    let is_boss = !battle.card.mechanics.is_empty();
    for (place, (combatant, enemy)) in (0..).zip(card.enemies.iter().zip(&state.enemies)) {
        let Some(left @ 1..) = enemy.health else { continue };
        let at = target_position(card, Target::Enemy(place));
        let health = Gauge::new(left, combatant.max_health);
        let colour = if enemy.status.contains(EnemyStatus::RESISTING) { SILVER } else { RED };
        let under =
            if is_boss { Rect::new(2 * at.0 - 40, 2 * at.1 + 4, 80, 10) } else { draw_health(ui, at, health, colour) };
        traits::draw_badges(ui, under, enemy, battle.trait_of(place));
        if let Some(attack) = enemy.attack {
            let colour = if attack.player == card.me { FLAME } else { SILVER };
            ui.bar(Rect { y: under.bottom() - 2, height: 12, ..under }, progress(attack.windup, clock_ms), colour);
            if enemy.has_shadow {
                draw_telegraph(ui, battle, attack, clock_ms);
            }
        }
        if place != target {
            continue;
        }
        ui.text(WIDTH - 8, 6, TextStyle::PLAIN.right(), &combatant.name);
        if is_boss {
            let bar = Rect::new(4, TOP_BAR.bottom(), WIDTH - 8, 18);
            ui.bar(bar, health, RED);
            let mechanics = card.mechanics.len() as i32;
            for nth in 1..mechanics {
                ui.fill(Rect { x: (bar.x + bar.width * nth / mechanics) & !1, width: 2, ..bar }, INK);
            }
        }
        if !is_boss || matches!(state.tell(), Some(Tell::Illusion { .. })) {
            let frame = ui.atlas.frame(
                ui.atlas.find_suffixed(&combatant.art, "idle").unwrap_or_else(|| ui.atlas.sprite("unknown")).nth(0),
            );
            let top = 2 * (at.1 - frame.anchor.1) - if is_boss { 54 } else { 40 };
            ui.sprite_frame(
                2 * at.0 - 22,
                top.max(MECHANIC_BANNER.bottom() + 2),
                ui.atlas.sprite("tower.target").frame_at(ui.now_ms),
                4,
            );
        }
    }
}

/// Marks the animal that an attack targets. On the player's own animal it also shows the guard button, from the moment
/// when a guard would last until the attack lands. The button is left out if guarding would be useless or harmful, and
/// is the one that changes the lead if that would dodge the attack.
fn draw_telegraph(ui: &mut Painter, battle: &ClientBattle, attack: IncomingAttack, clock_ms: u32) {
    let (x, y) =
        target_position(&battle.card, Target::Animal { player: attack.player, animal: attack.animal.unwrap_or(0) });
    let Gauge { current: elapsed, max: whole } = progress(attack.windup, clock_ms);
    let guard_window_ms = u32::from(battle.state.guard_ticks.saturating_sub(3)) * BATTLE_TICK_MS;
    ui.sprite(2 * x + 14, 2 * y - 46, "tower.warn");
    if attack.player != battle.card.me || is_acting_fatal(battle) {
        return;
    }
    let is_guard_in_time = (elapsed..=elapsed + guard_window_ms).contains(&whole);
    let button = match attack.kind {
        IncomingAttackKind::Stalking if battle.living_animals(attack.player).count() > 1 => {
            (attack.animal == battle.me().map(|me| me.lead)).then_some(Button::R1)
        }
        IncomingAttackKind::Normal | IncomingAttackKind::Stalking => is_guard_in_time.then_some(Button::B),
        IncomingAttackKind::Feint | IncomingAttackKind::GuardBreaking => None,
    };
    if let Some(button) = button {
        button_hints::draw_glyph(ui, 2 * x + 34, 2 * y - 40, button);
    }
}

/// Returns whether the boss's `Shame` mechanic would kill the player for any action except drinking a potion.
fn is_acting_fatal(battle: &ClientBattle) -> bool {
    matches!(battle.state.tell(), Some(Tell::Shame { .. })) && item_menu::needed_supply(battle).is_some()
}

fn draw_boss_mechanic(ui: &mut Painter, battle: &ClientBattle, clock_ms: u32) {
    let Some(ActiveMechanic { index, tell }) =
        battle.state.mechanic.filter(|_| battle.state.enemies.iter().any(|enemy| enemy.health > Some(0)))
    else {
        return;
    };
    let Some(mechanic) = battle.card.mechanics.get(usize::from(index)) else { return };
    let needs_counter = matches!(item_menu::needed_supply(battle), Some(SupplyKind::Counter(_)));
    let left = |span| {
        let Gauge { current: elapsed, max: whole } = progress(span, clock_ms);
        Gauge::new(whole.saturating_sub(elapsed), whole)
    };
    let gauge: Option<(Gauge<u32>, Colour)> = match tell {
        Tell::Gaze(span) => Some((left(span), if needs_counter { RED } else { SKY })),
        Tell::Mirror(window, span) | Tell::Strings(window, span) => {
            Some((left(span), [LIME, GOLD, RED][window as usize]))
        }
        Tell::Regrowth { is_interrupted: true, span, .. } => Some((left(span), SKY)),
        Tell::Regrowth { interrupt_percent: break_percent, .. } => Some((Gauge::new(break_percent.into(), 100), GOLD)),
        Tell::Hearing | Tell::Mark(_) | Tell::Shame { .. } | Tell::Lag { .. } | Tell::Illusion { .. } => None,
    };
    let is_urgent = (needs_counter && battle.card.knows_answer || battle.state.stage == BattleStage::Intermission)
        && (ui.now_ms / 300).is_multiple_of(2);
    ui.border(MECHANIC_BANNER, if is_urgent { "ui.focus" } else { "ui.inset" });
    let words = Rect::new(
        MECHANIC_BANNER.x + 48,
        MECHANIC_BANNER.y + if gauge.is_some() { 8 } else { 15 },
        MECHANIC_BANNER.width - 58,
        20,
    );
    ui.sprite(MECHANIC_BANNER.x + 8, MECHANIC_BANNER.y + 7, &mechanic.icon);
    ui.paragraph(words, TextStyle::new(CREAM), &mechanic.hint);
    if let Some((part, colour)) = gauge {
        ui.bar(Rect { y: words.y + 20, height: 12, ..words }, part, colour);
    }
    let (icon, before, value, after) = match tell {
        Tell::Lag { cooldown_percent, .. } => ("icon.cooldown", "", cooldown_percent.into(), "%"),
        Tell::Regrowth { is_interrupted: false, span, .. } => {
            ("icon.heart", "in ", left(span).current.div_ceil(1000), "")
        }
        _ => return,
    };
    let plate = Rect::new(MECHANIC_BANNER.right() - 96, MECHANIC_BANNER.bottom() + 2, 96, 32);
    ui.border(plate, "ui.inset");
    ui.icon_text(
        plate.centre_x(),
        plate.y + 8,
        icon,
        TextStyle::new(SKY).centred(),
        format_args!("{before}{value}{after}"),
    );
}

fn draw_actions(ui: &mut Painter, battle: &ClientBattle, battle_view: &BattleView) {
    let orbs = item_menu::count_supplies(battle, |kind| kind == SupplyKind::Orb);
    let knows_answer = battle.card.knows_answer;
    let needed = item_menu::needed_supply(battle)
        .filter(|&kind| knows_answer && item_menu::count_supplies(battle, |other| other == kind) > 0);
    let attack = match battle.state.tell().filter(|_| knows_answer) {
        Some(Tell::Mirror(window, _) | Tell::Strings(window, _)) if window != SafeWindow::Open => ("Don't", CORAL),
        Some(Tell::Hearing | Tell::Shame { .. }) if item_menu::needed_supply(battle).is_some() => ("Don't", CORAL),
        Some(Tell::Lag { .. }) if battle.would_extend_cooldowns() => ("Wait", CORAL),
        Some(Tell::Lag { .. }) => ("Now!", GOLD),
        _ if battle.would_riposte(battle_view.target) => ("Wait", CORAL),
        _ if battle.charged_move().is_some() => ("Special", GOLD),
        _ => ("Hit", WHITE),
    };
    let unless_fatal = |label| if knows_answer && is_acting_fatal(battle) { ("Don't", CORAL) } else { (label, WHITE) };
    let mut incoming = battle.state.enemies.iter().filter_map(|enemy| enemy.attack);
    let is_guard_unsafe =
        incoming.any(|attack| attack.player == battle.card.me && attack.kind == IncomingAttackKind::GuardBreaking);
    let guard = if is_guard_unsafe { ("Don't", CORAL) } else { unless_fatal("Guard") };
    let slots = [
        Some((Button::A, "action.strike", attack, Cooldown::Attack, None)),
        Some((Button::B, "action.defend", guard, Cooldown::Defend, None)),
        Some((Button::X, "action.heal", unless_fatal("Heal"), Cooldown::Heal, Some(orbs))),
        (battle.card.players.len() > 1).then_some((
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
        let slot = Rect::new(x, ACTION_BAR.y + 2, width - 2, ACTION_BAR.height - 2);
        let (left, whole) = battle_view.cooldown_ms(cooldown, &battle.state);
        let is_ready = left == 0 && count != Some(0);
        ui.border(slot, if is_ready && colour == GOLD { "ui.focus" } else { "ui.inset" });
        let picture = ui.sprite(slot.x + 6, slot.y + 6, icon);
        if !is_ready {
            ui.dim(picture);
        }
        let words = ui.text(
            picture.right() + 4,
            slot.y + 8,
            TextStyle::new(if is_ready || colour == CORAL { colour } else { ASH }),
            label,
        );
        let glyph = button_hints::glyph_width(ui, button);
        button_hints::draw_glyph(
            ui,
            slot.right() - 4 - glyph,
            slot.y + if width > NARROW_SLOT_WIDTH { 14 } else { 24 },
            button,
        );
        let bar_area = Rect::new(words.x, slot.y + 30, slot.right() - 8 - glyph - words.x, 10);
        match count {
            Some(count) if left == 0 => {
                _ = ui.text(
                    bar_area.x,
                    bar_area.y - 4,
                    TextStyle::new(if count > 0 { LIME } else { ASH }),
                    format_args!("x{count}"),
                )
            }
            _ => ui.bar(bar_area, Gauge::new(whole.saturating_sub(left), whole), if is_ready { AETHER } else { ASH }),
        }
    }
}

fn draw_item_menu(ui: &mut Painter, choices: &[Choice], cursor: usize) {
    let first = (cursor + 1).saturating_sub(VISIBLE_CHOICES);
    let mut x = 6;
    for (place, choice) in choices.iter().enumerate().skip(first).take(VISIBLE_CHOICES) {
        let slot = Rect::new(x, ACTION_BAR.y + 2, 44, ACTION_BAR.height - 2);
        ui.border(slot, if place == cursor { "ui.focus" } else { "ui.inset" });
        ui.sprite(slot.x + 6, slot.y + 6, &choice.icon);
        x = slot.right() + 2;
    }
    let Choice { label, count, .. } = &choices[cursor];
    ui.text(x + 8, ACTION_BAR.y + 6, TextStyle::new(GOLD), label);
    ui.text(x + 8, ACTION_BAR.y + 28, TextStyle::new(SILVER), format_args!("{count} left"));
}
