//! Handles a player's Tower order: checks the server's limits, runs its store job, and starts any battle.

use game::core::rng::Seed;
use game::mode::setup::MatchSetup;
use protocol::TowerOrder;

use super::Tower;
use crate::instance::supervisor;
use crate::refusal::{Refusal, RequestError};
use crate::session::request_context::RequestContext;
use crate::store::{Tx, tower};

impl Tower {
    pub async fn handle_order(&self, request: RequestContext<'_>, order: TowerOrder) -> Result<(), RequestError> {
        let server = request.server;
        let me = request.require_character()?;
        let seed = Seed(server.entropy.bytes());
        let cooldowns = self.cooldowns;
        let changes_phase = matches!(order, TowerOrder::Enter { .. } | TowerOrder::Join(_));

        // Hold the matchmaking lock until a battle's instance is registered, or a player could fail to find it.
        let starts_battle = order == TowerOrder::StartBattle;
        let _matchmaking_guard = if starts_battle { Some(server.matchmaking_lock.lock().await) } else { None };
        let check = match order {
            TowerOrder::StartBattle if !server.can_start_run() => Err(Refusal::ServerFull),
            TowerOrder::Invite(_) | TowerOrder::Join(_) => server.chat_limiter.acquire_token(me),
            _ => Ok(()),
        };
        let job = move |tx: &Tx| {
            check?;
            Ok(tower::handle_order(tx, me, &order, seed, cooldowns)?)
        };
        let Some(mut change) = request.run_once(job).await? else { return Ok(()) };
        if let Some((run, setup)) = change.battle.take() {
            supervisor::begin_run(server, run, MatchSetup::Tower(setup), seed);
        }

        let social = server.social.lock();
        self.apply_change(&social, &change);
        if changes_phase {
            social.presence.notify_phase_change(me);
        }
        Ok(())
    }
}
