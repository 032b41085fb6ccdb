//! The admin commands that show and change an account's credits, grants and tier.

use serde_json::{Value, json};

use super::client::Reply;
use crate::refusal::RequestError;
use crate::runtime::state::ServerState;
use crate::store::cosmetics::entitlements::{self, AdminChange};

/// Makes a change, if one is given, and replies with what the named character's account then has.
pub(super) async fn change_account(
    server: &ServerState,
    name: String,
    change: Option<AdminChange>,
) -> Result<Reply, RequestError> {
    let (target, is_changed) = (name.clone(), change.is_some());
    let stored = server.store.call(move |tx| Ok((entitlements::apply(tx, &target, change)?, tx.now)));
    let ((account, characters), now) = stored.await?;
    if is_changed {
        server.social.lock().presence.mark_profiles_dirty(&characters);
    }
    let seconds_left = account.grants.iter().map(|(id, end)| (id, end.map(|end| end - now)));
    let grants: Vec<_> = seconds_left.filter(|(_, left)| left.is_none_or(|left| left > 0)).collect();
    let words = |(id, left): &(&String, Option<i64>)| match left {
        Some(left) => format!("{id} ({} h left)", left.unsigned_abs().div_ceil(3600)),
        None => id.to_string(),
    };
    let listed =
        if grants.is_empty() { "none".into() } else { grants.iter().map(words).collect::<Vec<_>>().join(", ") };
    let grants: Value = grants.iter().map(|(id, left)| json!({ "cosmetic": id, "seconds_left": left })).collect();
    Ok(Reply {
        text: format!("{name} has {} credits. Tier: {}. Grants: {listed}.", account.credits, account.tier),
        json: json!({ "credits": account.credits, "tier": account.tier, "grants": grants }),
    })
}
