//! A Tower enemy's stats and attack cycle: rest, wind up against a target, then hit.

use protocol::Blow;

use super::floor::Floor;
use super::player::Player;
use crate::chance::Dice;
use crate::content::{Content, TowerFoe};

/// The delay from the end of a windup to its damage. It lets a guard that was in time on the player's screen reach the
/// server.
const LUNGE: u32 = 2;
/// This cap keeps all combat arithmetic within 32 bits, whatever the content says.
const MOST: u64 = 10_000_000;

#[derive(Debug, Hash)]
pub(super) struct Foe {
    pub health: u32,
    pub most_health: u32,
    pub force: u32,
    /// The attack in progress, if any.
    pub blow: Option<Blow>,
    windup: u32,
    rest: u32,
    wakes: u32,
}

impl Foe {
    /// Creates an enemy scaled for the floor and squad. However many enemies there are, each player faces the same
    /// total health and about as many attacks.
    pub fn new(kind: &TowerFoe, floor: Floor, players: u32, content: &Content) -> Self {
        let (growth, (load, crowd)) = (&content.tower.growth, (floor.crowd(1) * players, floor.crowd(players)));
        let health = (floor.grown(kind.hp, growth.health) * u64::from(load) / u64::from(crowd)).clamp(1, MOST) as u32;
        let for_the_squad = 100 + u64::from(growth.attack_a_player) * u64::from(players - 1);
        let force = (floor.grown(kind.atk, growth.attack) * for_the_squad / 100).min(MOST / 100) as u32;
        let rest = kind.rest.0 * crowd / load;
        Self { health, most_health: health, force, blow: None, windup: kind.windup.0, rest, wakes: 0 }
    }

    /// Cancels any attack in progress, and idles until `tick`.
    pub fn pause(&mut self, tick: u32) {
        (self.blow, self.wakes) = (None, tick);
    }

    /// Runs one tick, and returns the attack that lands on it, if any. An attack on a `marked` player hits all of their
    /// animals.
    pub fn stir(&mut self, now: u32, players: &[Player], marked: Option<u8>, dice: &mut Dice) -> Option<Blow> {
        if self.health == 0 {
            self.blow = None;
        } else if self.blow.is_none() && now >= self.wakes {
            let standing: Vec<_> = players.iter().filter(|player| player.is_standing()).collect();
            let victim = dice.pick(&standing)?;
            let animal = dice.pick(&victim.living().collect::<Vec<_>>()).copied().filter(|_| marked.is_none());
            self.blow = Some(Blow { windup: (now, now + self.windup), player: marked.unwrap_or(victim.place), animal });
        }
        let blow = self.blow.take_if(|blow| now >= blow.windup.1 + LUNGE)?;
        // A marked player takes every attack, so the rest is lengthened to match the solo rate.
        let rest = self.rest * if marked.is_some() { players.len() as u32 } else { 1 };
        self.wakes = now + rest + dice.below(rest / 3 + 1);
        Some(blow)
    }
}
