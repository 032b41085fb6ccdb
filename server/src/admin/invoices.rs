//! The admin commands that open, list and settle invoices.

use std::time::Duration;

use game::content::Content;
use serde_json::{Value, json};

use super::client::{InvoicesCommand, Reply};
use super::table::table_reply;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::state::ServerState;
use crate::store::Tx;
use crate::store::accounts::moderation;
use crate::store::payments::invoice::Invoice;
use crate::store::payments::owner::{self, Settlement};

const ADDRESS_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long `admin invoice` waits for the provider. It is less than the admin client waits for the reply.
const ADDRESS_TIMEOUT: Duration = Duration::from_secs(25);

/// Opens an invoice as the named character would, and waits for its address.
pub(super) async fn open(
    server: &ServerState,
    name: String,
    package: String,
    chain: &str,
) -> Result<Reply, RequestError> {
    let registry = server.services.payments.clone().ok_or(Refusal::NothingForSale)?;
    let chain = server.content.chains.find_as_typed(chain).map_or(chain, |it| &it.id);
    let chain_id = chain.to_owned();
    let open = move |tx: &Tx| registry.open_invoice(tx, moderation::find_target(tx, &name)?.0, package, chain_id);
    let id = server.store.call(open).await?;

    let deadline = tokio::time::Instant::now() + ADDRESS_TIMEOUT;
    let (address, due) = loop {
        match server.store.call(move |tx| owner::find(tx, id)).await? {
            Invoice { address: Some(address), report, .. } => break (address, report.due),
            Invoice { failure: Some(cause), .. } => return Err(Refusal::InvoiceNotOpened { id, cause }.into()),
            _ if tokio::time::Instant::now() > deadline => {
                return Err(Refusal::InvoiceNotOpened { id, cause: "its provider has not answered yet".into() }.into());
            }
            _ => tokio::time::sleep(ADDRESS_POLL_INTERVAL).await,
        }
    };
    let uri = server.content.chains.get(chain).payment_uri(&address, due);
    Ok(Reply {
        text: format!("Invoice {id}: {uri}"),
        json: json!({ "id": id, "address": address, "amount": due.to_string(), "uri": uri }),
    })
}

pub(super) async fn list_or_settle(server: &ServerState, command: InvoicesCommand) -> Result<Reply, RequestError> {
    let (id, settlement) = match command {
        InvoicesCommand { grant: Some(id), to, .. } => (id, Settlement::Grant { to }),
        InvoicesCommand { reverse: Some(id), .. } => (id, Settlement::Reverse),
        InvoicesCommand { dismiss: Some(id), .. } => (id, Settlement::Dismiss),
        InvoicesCommand { review, .. } => {
            let mut invoices = server.store.call(owner::list).await?;
            invoices.retain(|invoice| !review || invoice.review.is_some());
            return Ok(list(&invoices, &server.content));
        }
    };
    let (invoice, characters) = server.store.call(move |tx| owner::settle(tx, id, settlement)).await?;
    server.social.lock().presence.mark_profiles_dirty(&characters);
    Ok(Reply::done(format!("Invoice {id}, for {} credits, is {}.", invoice.order.credits, <&str>::from(invoice.state))))
}

/// Lists invoices. The table shows whole coins. The JSON has the smallest unit, as `admin invoice` does, and the
/// address.
fn list(invoices: &[Invoice], content: &Content) -> Reply {
    let headings =
        ["id", "name", "package", "credits", "chain", "amount", "received", "confirmations", "state", "review"];
    let row = |Invoice { order, report, state, review, .. }: &Invoice| {
        let coins = |amount: u128| content.chains.find(&order.chain).map(|chain| chain.format_amount(amount));
        [
            json!(order.id),
            json!(order.name),
            json!(order.package),
            json!(order.credits),
            json!(order.chain),
            json!(coins(order.amount)),
            json!(coins(report.received)),
            json!(report.confirmations),
            json!(<&str>::from(state)),
            json!(review.map(<&str>::from)),
        ]
    };
    let mut reply = table_reply(headings, invoices.iter().map(row));
    for (object, invoice) in reply.json.as_array_mut().into_iter().flatten().zip(invoices) {
        object["amount"] = invoice.order.amount.to_string().into();
        object["received"] = invoice.report.received.to_string().into();
        object["address"] = Value::from(invoice.address.clone());
        object["provider"] = invoice.provider.to_string().into();
    }
    reply
}
