//! Changing a stopped world by SQL, to set a test up.

use std::ops::Deref;

use rusqlite::Connection;

use super::Host;

/// Dropping it books whatever it has given the characters, or the world would fail its audit and be refused.
pub struct Edit(Connection);

impl Host {
    pub fn edit(&self) -> Edit {
        Edit(self.database())
    }
}

impl Deref for Edit {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl Drop for Edit {
    fn drop(&mut self) {
        let book = |currency| {
            format!(
                "INSERT INTO ledger (character_id, currency, amount, reason, at)
                 SELECT id, '{currency}', {currency} - (SELECT ifnull(sum(amount), 0) FROM ledger
                     WHERE character_id = characters.id AND currency = '{currency}') AS unbooked, 'a test', 0
                 FROM characters WHERE unbooked <> 0;"
            )
        };
        let stock = "DELETE FROM stock_ledger;
                     INSERT INTO stock_ledger SELECT NULL, character_id, kind, id, count, 'a test', 0 FROM stock WHERE count > 0;
                     UPDATE world SET next_item_id = max(next_item_id, (SELECT ifnull(max(id), 0) + 1 FROM items));";
        self.0
            .execute_batch(&(["crux", "bank", "aether", "core", "potion", "token"].map(book).concat() + stock))
            .unwrap();
    }
}
