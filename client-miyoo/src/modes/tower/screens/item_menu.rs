//! The item menu in a Tower battle: which supplies the player can use, and on whom.

use protocol::{Act, CounterPotion, SupplyCard, SupplyKind, Tell};

use crate::modes::tower::view::Choice;
use crate::modes::tower::state::ClientBattle;

/// A menu's choices (at least one) and its initial cursor, or the reason that there are no choices.
type ItemMenu = Result<(Vec<Choice>, usize), &'static str>;

pub(super) fn count(fight: &ClientBattle, is_wanted: impl Fn(SupplyKind) -> bool) -> u16 {
    held_supplies(fight)
        .filter(|(_, supply, _)| is_wanted(supply.kind))
        .fold(0, |sum, (.., count)| sum.saturating_add(count))
}

/// Returns the supply that counters the boss's current mechanic, unless it is already in effect.
pub(super) fn needed_supply(fight: &ClientBattle) -> Option<SupplyKind> {
    let (me, now) = (fight.me()?, fight.state.tick);
    let kind = match fight.state.tell?.1 {
        Tell::Gaze(_) => SupplyKind::Counter(CounterPotion::DeepFocus),
        Tell::Hearing => SupplyKind::Counter(CounterPotion::Stealth),
        Tell::Shame { .. } => SupplyKind::Counter(CounterPotion::MindSight),
        Tell::Mark(player) if player == fight.card.me && me.barrier_until <= now => SupplyKind::Barrier,
        Tell::Lag { .. } | Tell::Regrowth { .. } if me.speed_until <= now => SupplyKind::Speed,
        _ => return None,
    };
    (!is_counter_active(fight, kind)).then_some(kind)
}

pub(super) fn heal_action(fight: &ClientBattle, player: u8) -> Result<Act, &'static str> {
    match () {
        () if count(fight, |kind| kind == SupplyKind::Orb) == 0 => Err("You have no orbs."),
        () if !animal_health(fight, player).any(|(left, max)| (1..max).contains(&left)) => Err("Nobody is hurt."),
        () => Ok(Act::Heal(player)),
    }
}

pub(super) fn ally_menu(fight: &ClientBattle) -> ItemMenu {
    let (count, others) = (count(fight, |kind| kind == SupplyKind::Orb), (0..).zip(&fight.card.players));
    let choice = |(player, (name, _)): (u8, &(String, _))| {
        Some(Choice {
            act: heal_action(fight, player).ok()?,
            icon: "action.aid".into(),
            label: format!("Heal {name}"),
            count,
        })
    };
    let choices: Vec<_> = others.filter(|(player, _)| *player != fight.card.me).filter_map(choice).collect();
    match choices.len() {
        0 if count == 0 => Err("You have no orbs."),
        0 => Err("No ally is hurt."),
        _ => Ok((choices, 0)),
    }
}

/// Builds the menu of usable supplies. A staff is listed once for each player who has a fallen animal.
pub(super) fn supply_menu(fight: &ClientBattle) -> ItemMenu {
    let (mut choices, mut cursor, me) = (Vec::new(), 0, fight.card.me);
    for (supply, SupplyCard { name, icon, kind, .. }, count) in held_supplies(fight) {
        if needed_supply(fight) == Some(*kind) {
            cursor = choices.len();
        }
        let has_fallen = |&(player, _): &(u8, _)| animal_health(fight, player).any(|(left, _)| left == 0);
        let mut offer =
            |player, label| choices.push(Choice { act: Act::Use { supply, player }, icon: icon.clone(), label, count });
        match kind {
            SupplyKind::Staff => (0..).zip(&fight.card.players).filter(has_fallen).for_each(|(player, (owner, _))| {
                offer(player, if player == me { name.clone() } else { format!("{name} on {owner}") });
            }),
            SupplyKind::Orb => {}
            _ if is_counter_active(fight, *kind) => {}
            _ => offer(me, name.clone()),
        }
    }
    if choices.is_empty() { Err("Nothing in your satchel would help just now.") } else { Ok((choices, cursor)) }
}

fn is_counter_active(fight: &ClientBattle, kind: SupplyKind) -> bool {
    matches!(kind, SupplyKind::Counter(counter) if fight.has_counter(counter))
}

fn held_supplies(fight: &ClientBattle) -> impl Iterator<Item = (u8, &SupplyCard, u16)> {
    let supplies = (0..=u8::MAX).zip(fight.card.supplies.iter().zip(&fight.state.supplies));
    supplies.map(|(index, (supply, &count))| (index, supply, count)).filter(|&(.., count)| count > 0)
}

/// Returns the current and maximum health of each of a player's animals.
fn animal_health(fight: &ClientBattle, player: u8) -> impl Iterator<Item = (u32, u32)> {
    let both = fight.state.players.iter().zip(&fight.card.players).nth(player.into());
    both.into_iter().flat_map(|(fighters, (_, animals))| {
        fighters.health.iter().zip(animals).map(|(&left, it)| (left, it.max_health))
    })
}
