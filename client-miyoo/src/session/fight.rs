//! The state of a Tower battle, as received from the server.

use protocol::{BattleCard, BattleState, Counter, Fighters, Target, Tell};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fight {
    pub card: BattleCard,
    pub state: BattleState,
}

impl Fight {
    pub fn me(&self) -> Option<&Fighters> {
        self.state.players.get(usize::from(self.card.me))
    }

    /// Returns a player's living animals.
    pub fn living(&self, player: u8) -> impl Iterator<Item = Target> {
        let health = self.state.players.get(usize::from(player)).into_iter().flat_map(|fighters| &fighters.health);
        (0..=u8::MAX)
            .zip(health)
            .filter(|(_, health)| **health > 0)
            .map(move |(animal, _)| Target::Animal(player, animal))
    }

    pub fn is_a_target(&self, foe: u8) -> bool {
        self.state.foes.get(usize::from(foe)).is_some_and(|foe| foe.health.is_some_and(|health| health > 0))
    }

    pub fn has_drunk(&self, counter: Counter) -> bool {
        self.me().is_some_and(|me| me.counters.contains(&counter))
    }

    /// Whether the boss has marked anyone.
    pub fn is_marked(&self) -> bool {
        matches!(self.state.tell, Some((_, Tell::Mark(_))))
    }

    /// Whether an attack now would stretch the player's cooldowns.
    pub fn would_be_hasty(&self) -> bool {
        matches!(self.state.tell, Some((_, Tell::Lag { patience, .. })) if self.state.tick < patience)
    }
}
