//! The battle HUD's display of enemy traits and status effects: the banner that explains one, and badges on each enemy.

use protocol::{BattleEnemyState, BattleStage, EnemyStatus, Gauge, TraitCard};

use crate::gfx::draw_list::{Rect, WIDTH};
use crate::modes::tower::state::ClientBattle;
use crate::ui::colour::{ARCANE, CREAM, GOLD, INK, SILVER};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle};

pub(super) const BANNER: Rect = Rect::new(4, 30, WIDTH - 8, 58);
const STATUS_ICONS: [(EnemyStatus, &str); 5] = [
    (EnemyStatus::STUNNED, "icon.stun"),
    (EnemyStatus::POISONED, "icon.poison"),
    (EnemyStatus::BURNING, "icon.burn"),
    (EnemyStatus::EXPOSED, "icon.eye"),
    (EnemyStatus::WEAKENED, "icon.curse"),
];

/// Explains one living enemy's trait: a new one before the fight starts, and otherwise the target's if it has one.
pub(super) fn draw_banner(ui: &mut Painter, battle: &ClientBattle, target: u8) {
    let introduced = battle.card.new_trait.filter(|_| battle.state.stage == BattleStage::Intermission);
    let candidates = introduced.into_iter().chain([target]).chain(0..battle.card.enemies.len() as u8);
    let mut living = candidates.filter(|&enemy| battle.is_targetable(enemy));
    let Some((enemy, card)) = living.find_map(|enemy| Some((enemy, battle.trait_of(enemy)?))) else { return };
    let is_flashing = introduced.is_some() && (ui.now_ms / 300).is_multiple_of(2);
    ui.border(BANNER, if is_flashing { "ui.focus" } else { "ui.inset" });
    ui.sprite_frame(BANNER.x + 8, BANNER.y + 10, ui.atlas.sprite(&card.icon).nth(0), 4);
    let words = Rect::new(BANNER.x + 52, BANNER.y + 9, BANNER.width - 60, LINE_HEIGHT);
    let name = &battle.card.enemies[usize::from(enemy)].name;
    ui.paragraph(words, TextStyle::new(GOLD), format_args!("{name}: {}", card.name));
    ui.paragraph(Rect { y: words.y + LINE_HEIGHT, ..words }, TextStyle::new(CREAM), &card.blurb);
}

/// Draws an enemy's trait to the left of its health bar, and its status effects to the right.
pub(super) fn draw_badges(ui: &mut Painter, health_bar: Rect, enemy: &BattleEnemyState, card: Option<&TraitCard>) {
    if let Some(card) = card {
        let badge = Rect::new(health_bar.x - 24, health_bar.y - 10, 22, 22);
        ui.fill(badge, INK);
        let icon = ui.sprite(badge.x + 2, badge.y + 2, &card.icon);
        if enemy.status.contains(EnemyStatus::SUPPRESSED) {
            ui.dim(icon);
        } else if enemy.status.contains(EnemyStatus::RESISTING) {
            ui.outline(badge.inset(-2), SILVER);
        }
        if let Some(percent) = enemy.trait_percent {
            let gauge = Rect { y: badge.bottom() - 2, height: 8, ..badge };
            ui.bar(gauge, Gauge::new(percent.into(), 100), ARCANE);
        }
    }
    let icons = STATUS_ICONS.iter().filter(|(flag, _)| enemy.status.contains(*flag));
    for (nth, (_, icon)) in (0..).zip(icons) {
        ui.sprite(health_bar.right() + 2, health_bar.y - 4 - 18 * nth, icon);
    }
}
