//! Smacks: a player who has charged one pushes and stuns an adjacent player. If two neighbours charged at nearly the
//! same time, they clash instead, and both are stunned.
//!
//! A smack cannot hit until the time allowed for a clash has passed (`smack.clash` in `candy.toml`). Otherwise the
//! first player to press would stun the second before that one could answer.

use protocol::{CandyEvent, CellSet, Direction};

use super::board::Board;
use super::player::Player;
use crate::content::CandyRules;

pub(super) fn resolve(
    players: &mut [Player],
    board: &mut Board,
    now: u32,
    rules: &CandyRules,
    events: &mut Vec<CandyEvent>,
) {
    let mut charged: Vec<(u32, usize)> =
        (0..players.len()).filter_map(|seat| Some((players[seat].charged_since?, seat))).collect();
    charged.sort_unstable();
    for (since, seat) in charged {
        let me = &players[seat];
        if me.charged_since.is_none() || !me.can_act() {
            continue;
        }
        let neighbour = |direction: Direction| {
            let other =
                players.iter().position(|it| it.can_act() && it.runner.cell == me.runner.cell.neighbour(direction))?;
            Some((other, direction))
        };
        let near: Vec<(usize, Direction)> =
            [me.runner.facing].into_iter().chain(Direction::ALL).filter_map(neighbour).collect();
        let clashes = |&&(other, _): &&(usize, Direction)| {
            players[other].charged_since.is_some_and(|it| it.abs_diff(since) <= rules.smack.clash.0)
        };
        if let Some(&(other, _)) = near.iter().find(clashes) {
            for player in [seat, other] {
                players[player].stun(now, rules);
                players[player].private.smack_ready_tick = now + rules.smack.cooldown.0;
            }
            events.push(CandyEvent::Clashed { first: seat as u8, second: other as u8 });
        } else if let Some(&(victim, direction)) = near.first().filter(|_| now >= since + rules.smack.clash.0) {
            players[seat].charged_since = None;
            let cell = players[victim].runner.cell;
            events.push(CandyEvent::Smacked { attacker: seat as u8, victim: victim as u8, cell });
            push(players, victim, direction, board, now, rules);
        }
    }
}

/// Pushes and stuns the victim. A wall, the cannon or another player stops the push early. So does candy, which also
/// traps.
fn push(players: &mut [Player], victim: usize, direction: Direction, board: &mut Board, now: u32, rules: &CandyRules) {
    let open: CellSet =
        !players.iter().filter(|player| !player.is_out).map(|player| player.runner.cell).collect::<CellSet>();
    let victim = &mut players[victim];
    for _ in 0..rules.smack.push {
        let next = victim.runner.cell.neighbour(direction);
        if !open.has(next) || board.sticky.has(victim.runner.cell) {
            break;
        }
        victim.runner.cell = next;
    }
    victim.stun(now, rules);
    victim.trap_if_in_candy(now, rules, board);
}
