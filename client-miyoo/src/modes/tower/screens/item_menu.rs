//! The item menu in a Tower battle: which supplies the player can use, and on whom.

use protocol::{BattleAction, BattlePlayerCard, CounterPotion, Gauge, SupplyCard, SupplyKind, Tell};

use crate::modes::tower::state::ClientBattle;
use crate::modes::tower::view::Choice;

/// A menu's choices (at least one) and its initial cursor, or the reason that there are no choices.
type ItemMenu = Result<(Vec<Choice>, usize), &'static str>;

pub(super) fn count_supplies(battle: &ClientBattle, is_wanted: impl Fn(SupplyKind) -> bool) -> u16 {
    held_supplies(battle)
        .filter(|(_, supply, _)| is_wanted(supply.kind))
        .fold(0, |sum, (.., count)| sum.saturating_add(count))
}

/// Returns the supply that counters the boss's current mechanic, unless it is already in effect.
pub(super) fn needed_supply(battle: &ClientBattle) -> Option<SupplyKind> {
    let me = battle.me()?;
    let now = battle.state.tick;
    let kind = match battle.state.tell()? {
        Tell::Gaze(_) => SupplyKind::Counter(CounterPotion::DeepFocus),
        Tell::Hearing => SupplyKind::Counter(CounterPotion::Stealth),
        Tell::Shame { .. } => SupplyKind::Counter(CounterPotion::MindSight),
        Tell::Mark(player) if player == battle.card.me && me.barrier_until <= now => SupplyKind::Barrier,
        Tell::Lag { .. } | Tell::Regrowth { .. } if me.speed_until <= now => SupplyKind::Speed,
        _ => return None,
    };
    (!is_counter_active(battle, kind)).then_some(kind)
}

pub(super) fn heal_action(battle: &ClientBattle, player: u8) -> Result<BattleAction, &'static str> {
    if count_supplies(battle, |kind| kind == SupplyKind::Orb) == 0 {
        Err("You have no orbs.")
    } else if !animal_health(battle, player).any(|health| (1..health.max).contains(&health.current)) {
        Err("Nobody is hurt.")
    } else {
        Ok(BattleAction::Heal(player))
    }
}

pub(super) fn ally_menu(battle: &ClientBattle) -> ItemMenu {
    let count = count_supplies(battle, |kind| kind == SupplyKind::Orb);
    let others = (0..).zip(&battle.card.players);
    let choice = |(player, card): (u8, &BattlePlayerCard)| {
        Some(Choice {
            act: heal_action(battle, player).ok()?,
            icon: "action.aid".into(),
            label: format!("Heal {}", card.name),
            count,
        })
    };
    let choices: Vec<_> = others.filter(|(player, _)| *player != battle.card.me).filter_map(choice).collect();
    match choices.len() {
        0 if count == 0 => Err("You have no orbs."),
        0 => Err("No ally is hurt."),
        _ => Ok((choices, 0)),
    }
}

/// Builds the menu of usable supplies, except healing orbs, which have their own button. A staff, which revives, is
/// listed once for each player who has a fallen animal.
pub(super) fn supply_menu(battle: &ClientBattle) -> ItemMenu {
    let mut choices = Vec::new();
    let mut cursor = 0;
    let me = battle.card.me;
    for (supply, SupplyCard { name, icon, kind, .. }, count) in held_supplies(battle) {
        if battle.card.knows_answer && needed_supply(battle) == Some(*kind) {
            cursor = choices.len();
        }
        let has_fallen = |&(player, _): &(u8, _)| animal_health(battle, player).any(|health| health.current == 0);
        let mut offer = |player, label| {
            choices.push(Choice { act: BattleAction::Use { supply, player }, icon: icon.clone(), label, count })
        };
        match kind {
            SupplyKind::Staff => {
                for (player, owner) in (0..).zip(&battle.card.players).filter(has_fallen) {
                    offer(player, if player == me { name.clone() } else { format!("{name} on {}", owner.name) });
                }
            }
            SupplyKind::Orb => {}
            _ if is_counter_active(battle, *kind) => {}
            _ => offer(me, name.clone()),
        }
    }
    if choices.is_empty() { Err("Nothing in your satchel would help just now.") } else { Ok((choices, cursor)) }
}

fn is_counter_active(battle: &ClientBattle, kind: SupplyKind) -> bool {
    matches!(kind, SupplyKind::Counter(counter) if battle.has_counter(counter))
}

fn held_supplies(battle: &ClientBattle) -> impl Iterator<Item = (u8, &SupplyCard, u16)> {
    let supplies = (0..=u8::MAX).zip(battle.card.supplies.iter().zip(&battle.state.supplies));
    supplies.map(|(index, (supply, &count))| (index, supply, count)).filter(|&(.., count)| count > 0)
}

/// Returns the health of each of a player's animals.
fn animal_health(battle: &ClientBattle, player: u8) -> impl Iterator<Item = Gauge<u32>> {
    let both = battle.state.players.iter().zip(&battle.card.players).nth(player.into());
    both.into_iter().flat_map(|(fighters, card)| {
        fighters.health.iter().zip(&card.animals).map(|(&left, it)| Gauge::new(left, it.max_health))
    })
}
