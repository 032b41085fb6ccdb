//! The state of a Tower battle, as received from the server.

use protocol::{BattleCard, BattlePlayerState, BattleState, CounterPotion, Target, Tell};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientBattle {
    pub card: BattleCard,
    pub state: BattleState,
}

impl ClientBattle {
    pub fn me(&self) -> Option<&BattlePlayerState> {
        self.state.players.get(usize::from(self.card.me))
    }

    /// Returns a player's living animals.
    pub fn living_animals(&self, player: u8) -> impl Iterator<Item = Target> {
        let health = self.state.players.get(usize::from(player)).into_iter().flat_map(|fighters| &fighters.health);
        (0..=u8::MAX)
            .zip(health)
            .filter(|(_, health)| **health > 0)
            .map(move |(animal, _)| Target::Animal(player, animal))
    }

    pub fn is_targetable(&self, enemy: u8) -> bool {
        self.state.enemies.get(usize::from(enemy)).is_some_and(|enemy| enemy.health.is_some_and(|health| health > 0))
    }

    pub fn has_counter(&self, counter: CounterPotion) -> bool {
        self.me().is_some_and(|me| me.counters.contains(&counter))
    }

    /// Whether the boss has marked anyone.
    pub fn is_marked(&self) -> bool {
        matches!(self.state.tell, Some((_, Tell::Mark(_))))
    }

    /// Whether an attack now would stretch the player's cooldowns.
    pub fn would_extend_cooldowns(&self) -> bool {
        matches!(self.state.tell, Some((_, Tell::Lag { penalty_until, .. })) if self.state.tick < penalty_until)
    }
}
