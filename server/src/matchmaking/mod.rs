//! Matchmaking: moves players into and out of the queues, in both the store and memory, and starts their runs.

pub(crate) mod pending;
pub(crate) mod queue;

use game::core::rng::Seed;
use game::mode::setup::MatchSetup;
use protocol::{CharacterId, FillMode, NoticeKind, RunChoice, RunId};

use self::queue::{CancelReason, ReadyMatch};
use crate::instance::supervisor;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::state::ServerState;
use crate::session::request_context::RequestContext;
use crate::social::presence::Team;
use crate::store::Tx;
use crate::store::accounts::notices;
use crate::store::runs::{self, daily, queue_fees};

/// Returns whether this server has `choice`'s ruleset, and allows its `FillMode`. `Bots` needs a ruleset without rivals
/// and a bot policy that allows allies. `Anyone` needs other players, so the offline world does not offer it.
pub(crate) fn offers_run(server: &ServerState, choice: &RunChoice) -> bool {
    server.content.rulesets.get(&choice.ruleset).is_some_and(|ruleset| match choice.fill {
        FillMode::Nobody => true,
        FillMode::Bots => !ruleset.rivals && server.settings.bots.fills_seats(ruleset, choice.fill),
        FillMode::Anyone => !server.is_offline,
    })
}

/// Charges the entry fee, queues the player, and starts any match that is now ready. A repeat of a request that
/// succeeded neither charges nor queues again.
pub(crate) async fn join_queue(request: RequestContext<'_>, choice: RunChoice) -> Result<(), RequestError> {
    let server = request.server;
    let me = request.require_character()?;
    let matchmaking_guard = server.matchmaking_lock.lock().await;
    let check = check_can_join(request, me, &choice);
    let is_following = {
        let social = server.social.lock();
        social.queues.has_party_chosen(&social.parties.party_of(me), &choice)
    };
    let stored_choice = choice.clone();
    let pay_fee = move |tx: &Tx, me| {
        check?;
        Ok(queue_fees::join(tx, me, &stored_choice, is_following)?)
    };
    if request.run_in_town(pay_fee).await?.is_some() {
        server.social.lock().enqueue(me, choice);
    }
    drop(matchmaking_guard);
    start_ready_matches(server).await;
    Ok(())
}

fn check_can_join(request: RequestContext, me: CharacterId, choice: &RunChoice) -> Result<(), Refusal> {
    let social = request.server.social.lock();
    social.queues.check_party(&social.parties.party_of(me), choice)?;
    drop(social);
    if !offers_run(request.server, choice) {
        return Err(Refusal::NoSuchRun);
    }
    request.permit.acquire_run_token()
}

/// Starts the daily run for one player. It has no queue, so it is refused while the server is full.
pub(crate) async fn start_daily_run(request: RequestContext<'_>) -> Result<(), RequestError> {
    let server = request.server;
    let me = request.require_character()?;
    let _matchmaking_guard = server.matchmaking_lock.lock().await;
    let check = if server.can_start_run() { request.permit.acquire_run_token() } else { Err(Refusal::ServerFull) };
    let secret = Seed(server.entropy.bytes());
    let begin = move |tx: &Tx, me| {
        check?;
        Ok(daily::begin(tx, me, secret)?)
    };
    if let Some((run, setup)) = request.run_in_town(begin).await? {
        start_match(server, run, MatchSetup::Dungeon(setup), secret, &[me]);
    }
    Ok(())
}

pub(crate) async fn leave_queue(request: RequestContext<'_>) -> Result<(), RequestError> {
    let me = request.require_character()?;
    let _matchmaking_guard = request.server.matchmaking_lock.lock().await;
    if request.run_once(move |tx| Ok(queue_fees::leave(tx, me)?)).await?.is_some() {
        let mut social = request.server.social.lock();
        social.queues.leave(me);
        social.publish_to([me]);
    }
    Ok(())
}

/// Refunds expired tickets, starts every match that is ready, and sends players their updated queue status.
pub(crate) async fn start_ready_matches(server: &ServerState) {
    let _matchmaking_guard = server.matchmaking_lock.lock().await;
    let expired = server.social.lock().take_expired_tickets();
    for (character, reason) in expired {
        cancel_ticket(server, character, reason).await;
    }
    while !server.shutdown.has_begun() {
        let can_start_run = server.can_start_run();
        let Some(ready) = server.social.lock().take_ready_match(can_start_run) else { break };
        start_queued_run(server, ready).await;
    }
    server.social.lock().publish_all();
}

async fn start_queued_run(server: &ServerState, ReadyMatch { choice, groups, has_bots }: ReadyMatch) {
    let players = groups.concat();
    let secret = Seed(server.entropy.bytes());
    match server.store.call(move |tx| runs::begin(tx, &choice, &groups, has_bots, secret)).await {
        Ok((run, setup)) => start_match(server, run, MatchSetup::Dungeon(setup), secret, &players),
        Err(error) => {
            tracing::error!("a run could not start: {error}");
            for character in players {
                cancel_ticket(server, character, CancelReason::StartFailed).await;
            }
        }
    }
}

/// Starts the instance of a run that the store has created, and sends `players` to it. They occupy the first seats, in
/// order.
///
/// The caller must have held the matchmaking lock since before the run was created. Otherwise a session could find the
/// run in the store with no instance yet, and refund it.
pub(crate) fn start_match(server: &ServerState, run: RunId, setup: MatchSetup, secret: Seed, players: &[CharacterId]) {
    let teams = setup.teams();
    supervisor::begin_run(server, run, setup, secret);
    let mut social = server.social.lock();
    for (&character, number) in players.iter().zip(teams) {
        social.set_team(character, Some(Team { run, number }));
        social.presence.notify_phase_change(character);
    }
}

/// Refunds a queue ticket's fee, and tells the player why. The refund is retried while the disk is full or the database
/// is locked, and matchmaking does not wait for it.
async fn cancel_ticket(server: &ServerState, character: CharacterId, reason: CancelReason) {
    let refund = move |tx: &Tx| {
        queue_fees::leave(tx, character)?;
        notices::push(tx, character, &format!("{reason} You have left the queue, and paid nothing."), NoticeKind::Info)
    };
    let refunded = server.store.call_with_retries(refund).await;
    let social = server.social.clone();
    tokio::spawn(async move {
        if refunded.await.is_ok() {
            social.lock().presence.mark_profiles_dirty(&[character]);
        }
    });
}
