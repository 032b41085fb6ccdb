//! The item menu in a Tower battle: which supplies the player can use, and on whom.

use protocol::{Act, Counter, SupplyCard, SupplyKind, Tell};

use crate::session::Fight;
use crate::theatre::Choice;

/// A menu's choices (at least one) and its initial cursor, or the reason that there are no choices.
type Strip = Result<(Vec<Choice>, usize), &'static str>;

pub(super) fn count(fight: &Fight, is_wanted: impl Fn(SupplyKind) -> bool) -> u16 {
    held(fight).filter(|(_, supply, _)| is_wanted(supply.kind)).fold(0, |sum, (.., count)| sum.saturating_add(count))
}

/// Returns the supply that counters the boss's current mechanic, unless it is already in effect.
pub(super) fn called_for(fight: &Fight) -> Option<SupplyKind> {
    let (me, now) = (fight.me()?, fight.state.tick);
    let kind = match fight.state.tell?.1 {
        Tell::Gaze(_) => SupplyKind::Counter(Counter::DeepFocus),
        Tell::Hearing => SupplyKind::Counter(Counter::Stealth),
        Tell::Shame { .. } => SupplyKind::Counter(Counter::MindSight),
        Tell::Mark(player) if player == fight.card.me && me.barrier <= now => SupplyKind::Barrier,
        Tell::Lag { .. } | Tell::Regrowth { .. } if me.speed <= now => SupplyKind::Speed,
        _ => return None,
    };
    (!is_drunk(fight, kind)).then_some(kind)
}

pub(super) fn heal(fight: &Fight, player: u8) -> Result<Act, &'static str> {
    match () {
        () if count(fight, |kind| kind == SupplyKind::Orb) == 0 => Err("You have no orbs."),
        () if !health(fight, player).any(|(left, most)| (1..most).contains(&left)) => Err("Nobody is hurt."),
        () => Ok(Act::Heal(player)),
    }
}

pub(super) fn allies(fight: &Fight) -> Strip {
    let (count, others) = (count(fight, |kind| kind == SupplyKind::Orb), (0..).zip(&fight.card.players));
    let choice = |(player, (name, _)): (u8, &(String, _))| {
        Some(Choice { act: heal(fight, player).ok()?, icon: "action.aid".into(), label: format!("Heal {name}"), count })
    };
    let choices: Vec<_> = others.filter(|(player, _)| *player != fight.card.me).filter_map(choice).collect();
    match choices.len() {
        0 if count == 0 => Err("You have no orbs."),
        0 => Err("No ally is hurt."),
        _ => Ok((choices, 0)),
    }
}

/// Builds the menu of usable supplies. A staff is listed once for each player who has a fallen animal.
pub(super) fn supplies(fight: &Fight) -> Strip {
    let (mut choices, mut cursor, me) = (Vec::new(), 0, fight.card.me);
    for (supply, SupplyCard { name, icon, kind, .. }, count) in held(fight) {
        if called_for(fight) == Some(*kind) {
            cursor = choices.len();
        }
        let has_fallen = |&(player, _): &(u8, _)| health(fight, player).any(|(left, _)| left == 0);
        let mut offer =
            |player, label| choices.push(Choice { act: Act::Use { supply, player }, icon: icon.clone(), label, count });
        match kind {
            SupplyKind::Staff => (0..).zip(&fight.card.players).filter(has_fallen).for_each(|(player, (whose, _))| {
                offer(player, if player == me { name.clone() } else { format!("{name} on {whose}") });
            }),
            SupplyKind::Orb => {}
            _ if is_drunk(fight, *kind) => {}
            _ => offer(me, name.clone()),
        }
    }
    if choices.is_empty() { Err("Nothing in your satchel would help just now.") } else { Ok((choices, cursor)) }
}

fn is_drunk(fight: &Fight, kind: SupplyKind) -> bool {
    matches!(kind, SupplyKind::Counter(counter) if fight.has_drunk(counter))
}

fn held(fight: &Fight) -> impl Iterator<Item = (u8, &SupplyCard, u16)> {
    let supplies = (0..=u8::MAX).zip(fight.card.supplies.iter().zip(&fight.state.supplies));
    supplies.map(|(place, (supply, &count))| (place, supply, count)).filter(|&(.., count)| count > 0)
}

/// Returns the current and maximum health of each of a player's animals.
fn health(fight: &Fight, player: u8) -> impl Iterator<Item = (u32, u32)> {
    let both = fight.state.players.iter().zip(&fight.card.players).nth(player.into());
    both.into_iter()
        .flat_map(|(fighters, (_, animals))| fighters.health.iter().zip(animals).map(|(&left, it)| (left, it.health)))
}
