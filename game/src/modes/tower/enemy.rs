//! A Tower enemy's stats and attack cycle: rest, wind up against a target, then hit.

use protocol::{IncomingAttack, TickSpan};

use super::floor::Floor;
use super::player::Player;
use crate::content::{Content, TowerEnemyDef};
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;

/// The delay from the end of a windup to its damage. It lets a guard that was in time on the player's screen reach the
/// server.
const HIT_DELAY_TICKS: u32 = 2;
/// This cap keeps all combat arithmetic within 32 bits, whatever the content says.
const MAX_HEALTH: u64 = 10_000_000;

#[derive(Debug)]
pub(super) struct Enemy {
    pub health: u32,
    pub max_health: u32,
    pub base_damage: u32,
    /// The attack in progress, if any.
    pub attack: Option<IncomingAttack>,
    windup_ticks: u32,
    rest_ticks: u32,
    next_windup_tick: u32,
}

impl Enemy {
    /// Creates an enemy scaled for the floor and squad. Its health and its rest between attacks are scaled so that each
    /// squad member faces the same total health, and about as many attacks, as a solo player would.
    pub fn new(def: &TowerEnemyDef, floor: Floor, players: u32, content: &Content) -> Self {
        let growth = &content.tower.growth;
        let solo_total = floor.enemy_count(1) * players;
        let enemy_count = floor.enemy_count(players);
        let health = (floor.scale_stat(def.hp, growth.health) * u64::from(solo_total) / u64::from(enemy_count))
            .clamp(1, MAX_HEALTH) as u32;
        let squad_percent = 100 + u64::from(growth.attack_per_player) * u64::from(players - 1);
        let base_damage = (floor.scale_stat(def.atk, growth.attack) * squad_percent / 100).min(MAX_HEALTH / 100) as u32;
        let rest_ticks = def.rest.0 * enemy_count / solo_total;
        Self {
            health,
            max_health: health,
            base_damage,
            attack: None,
            windup_ticks: def.windup.0,
            rest_ticks,
            next_windup_tick: 0,
        }
    }

    /// Cancels any attack in progress, and idles until `tick`.
    pub fn pause(&mut self, tick: u32) {
        self.attack = None;
        self.next_windup_tick = tick;
    }

    /// Runs one tick, and returns the attack that lands in that tick, if any. If a boss mechanic has `marked` a seat,
    /// every attack targets all of that player's animals.
    pub fn update(
        &mut self,
        now: u32,
        players: &[Player],
        marked: Option<u8>,
        rng: &mut Rng,
    ) -> Option<IncomingAttack> {
        if self.health == 0 {
            self.attack = None;
        } else if self.attack.is_none() && now >= self.next_windup_tick {
            let alive: Vec<_> = players.iter().filter(|player| player.is_alive()).collect();
            let target = rng.pick(&alive)?;
            let animal = rng.pick(&target.living().collect::<Vec<_>>()).copied();
            self.attack = Some(IncomingAttack {
                windup: TickSpan { start: now, end: now + self.windup_ticks },
                player: marked.unwrap_or(target.seat),
                animal: if marked.is_some() { None } else { animal },
            });
        }
        let attack = self.attack.take_if(|attack| now >= attack.windup.end + HIT_DELAY_TICKS)?;
        // A marked player takes the attacks meant for the whole squad, so the boss waits longer between them, to match
        // the rate that a solo player faces.
        let rest_ticks = self.rest_ticks * if marked.is_some() { players.len() as u32 } else { 1 };
        self.next_windup_tick = now + rest_ticks + rng.below(rest_ticks / 3 + 1);
        Some(attack)
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        hasher.number(self.health).number(self.next_windup_tick).number(self.attack.is_some());
        if let Some(attack) = self.attack {
            hasher.number(attack.windup.start).number(attack.player).numbers(attack.animal);
        }
    }
}
