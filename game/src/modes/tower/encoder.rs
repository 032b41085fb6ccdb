//! Encodes one player's views of a battle as messages.

use protocol::{BattleCard, BattleState, GameEvent, ServerMessage};

/// Builds battle messages. The `BattleCard` never changes, so only the first message carries it.
#[derive(Default)]
pub(crate) struct BattleEncoder {
    has_sent_card: bool,
}

impl BattleEncoder {
    pub fn encode(&mut self, card: &BattleCard, state: BattleState, events: Vec<GameEvent>) -> ServerMessage {
        let card = (!self.has_sent_card).then(|| Box::new(card.clone()));
        self.has_sent_card = true;
        ServerMessage::Battle { card, state, events: events.into() }
    }
}
