//! Invoices for credits. `invoice` has the rules, and `table` stores an invoice together with its credits. The other
//! files are the jobs of the three parties: the player, the payment provider and the server's owner.

pub mod audit;
pub mod invoice;
pub mod owner;
pub mod player;
pub mod provider;
mod refusal;
mod table;

pub use refusal::InvoiceRefusal;
