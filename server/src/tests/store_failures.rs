//! Tests with a slow or locked database: no match waits for it, and no failed write is lost.

use protocol::{Channel, RunId};

use super::*;

/// Plays for a second, and returns the number of snapshots received.
async fn snapshots_in_a_second(client: &mut TestClient, controls: Controls) -> usize {
    let before = client.snapshot_count;
    for _ in 0..30 {
        client.send_input(controls);
        let tick_end = Instant::now() + Duration::from_millis(33);
        while tokio::time::timeout_at(tick_end, client.next_event()).await.is_ok() {}
    }
    client.snapshot_count - before
}

async fn in_a_run(server: &Server) -> TestClient {
    let (mut client, _) = TestClient::new_player(server).await;
    client.enter_run().await.unwrap();
    snapshots_in_a_second(&mut client, Controls::NONE).await;
    client
}

#[tokio::test(start_paused = true)]
async fn a_match_goes_on_while_its_players_jobs_wait_for_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut client = in_a_run(&server).await;
    let request = ClientMessage::Request(RequestId(9), Request::Deposit(1));
    for message in
        [ClientMessage::GetSeedReveal(RunId(99)), request, ClientMessage::Chat(Channel::Tower, ".tower".into())]
    {
        let whole_queue: Vec<_> = std::iter::from_fn(|| server.0.store.try_reserve()).collect();
        // Mark the profile as dirty, as receiving a gift does.
        server.0.social.lock().presence.mark_profiles_dirty(&[CharacterId(1)]);
        client.send(message);
        assert!(snapshots_in_a_second(&mut client, Controls::NONE).await >= 14);
        drop(whole_queue);
        wait_for!(client, ServerMessage::UnknownRun(_) | ServerMessage::Answer(..) | ServerMessage::Chat(_) => true);
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_committed_after_its_run_has_ended_still_counts() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut client = in_a_run(&server).await;
    let lock = lock_database(folder.path());
    client.send(ClientMessage::Command(Command::GiveUp));
    assert!(wait_for!(client, ServerMessage::Goodbye { reason, .. } => reason).contains("locked"));
    drop(lock);
    let mut client = TestClient::connect(&server, 1).await;
    client.select_character(true);
    assert!(matches!(client.wait_for_result().await.1, RunOutcome::Died { .. }));
}

#[tokio::test(start_paused = true)]
async fn a_queue_ticket_that_expires_while_the_database_is_locked_is_cancelled_afterwards() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_settings(folder.path(), Settings { bots: BotPolicy::None, ..Settings::default() }).await;
    let (mut client, profile) = TestClient::new_player(&server).await;
    client.request(Request::JoinQueue(run_choice("pvpve", FillMode::Anyone))).await.unwrap();
    let lock = lock_database(folder.path());
    drop(client);
    tokio::time::sleep(Duration::from_secs(70)).await;
    drop(lock);
    let activity = server.0.store.call(move |tx| store::runs::activity::activity(tx, profile.character.id)).await;
    assert_eq!(activity, Ok(store::Activity::Town));
}

#[tokio::test(start_paused = true)]
async fn unreadable_player_data_causes_a_permanent_disconnect_with_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    TestClient::new_player(&server).await;
    let damage = "UPDATE items SET rarity = 'bommon'";
    rusqlite::Connection::open(folder.path().join("blackthorn.db")).unwrap().execute_batch(damage).unwrap();
    let mut client = TestClient::connect(&server, 1).await;
    client.select_character(false);
    assert!(wait_for!(client, ServerMessage::Goodbye { reason, reconnect: false } => reason).contains("damaged"));
    assert!(server.0.store.health_error().await.unwrap().contains("blackthorn-server restore"));
}
