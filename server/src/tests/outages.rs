//! Tests with a slow or locked database: no match waits for it, and no failed write is lost.

use protocol::{Channel, Controls, Predictor, RunId};

use super::*;

/// Plays for a second, and returns how many snapshots came.
async fn snapshots_in_a_second(client: &mut Client, controls: Controls) -> usize {
    let (mut predictor, before) = (Predictor::default(), client.heard.len());
    for _ in 0..30 {
        let input = predictor.play(controls, 0, &client.replica);
        client.send(ClientMessage::Input(input));
        let _ = tokio::time::timeout(Duration::from_millis(33), async {
            loop {
                client.next().await;
            }
        })
        .await;
    }
    client.heard[before..].iter().filter(|message| matches!(message, ServerMessage::Snapshot(_))).count()
}

async fn in_a_run(server: &Server) -> Client {
    let (mut client, _) = Client::newcomer(server).await;
    client.enter().await.unwrap();
    snapshots_in_a_second(&mut client, Controls::NONE).await;
    client
}

#[tokio::test(start_paused = true)]
async fn a_match_goes_on_while_its_players_jobs_wait_for_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut client = in_a_run(&server).await;
    let request = ClientMessage::Request(RequestId(9), Request::Deposit(1));
    for message in [ClientMessage::Audit(RunId(99)), request, ClientMessage::Say(Channel::Tower, ".tower".into())] {
        let whole_queue: Vec<_> = std::iter::from_fn(|| server.0.store.try_reserve()).collect();
        // Mark the profile as dirty, as receiving a gift does.
        server.0.commons.lock().refresh(CharacterId(1));
        client.send(message);
        assert!(snapshots_in_a_second(&mut client, Controls::NONE).await >= 14);
        drop(whole_queue);
        hear!(client, ServerMessage::UnknownRun(_) | ServerMessage::Answer(..) | ServerMessage::Chat(_) => true);
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_outwaits_its_run_still_stands() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut client = in_a_run(&server).await;
    let lock = lock_database(folder.path());
    client.send(ClientMessage::Command(Command::GiveUp));
    assert!(hear!(client, ServerMessage::Goodbye { reason, .. } => reason).contains("locked"));
    drop(lock);
    let mut client = Client::connect(&server, 1).await;
    client.play(true);
    assert!(matches!(client.result().await.1, Fate::Died { .. }));
}

#[tokio::test(start_paused = true)]
async fn a_place_in_a_queue_that_lapses_under_a_lock_is_given_up_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with(folder.path(), Settings { bots: Bots::None, ..Settings::default() }).await;
    let (mut client, profile) = Client::newcomer(&server).await;
    client.ask(Request::Enter(entry("pvpve", Escort::Anyone))).await.unwrap();
    let lock = lock_database(folder.path());
    drop(client);
    tokio::time::sleep(Duration::from_secs(70)).await;
    drop(lock);
    let activity = server.0.store.call(move |tx| store::results::activity(tx, profile.character.id)).await;
    assert_eq!(activity, Ok(store::results::Activity::Town));
}

#[tokio::test(start_paused = true)]
async fn a_player_whose_data_cannot_be_read_is_told_so_and_not_asked_to_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    Client::newcomer(&server).await;
    let damage = "UPDATE items SET rarity = 'bommon'";
    rusqlite::Connection::open(folder.path().join("blackthorn.db")).unwrap().execute_batch(damage).unwrap();
    let mut client = Client::connect(&server, 1).await;
    client.play(false);
    assert!(hear!(client, ServerMessage::Goodbye { reason, come_back: false } => reason).contains("damaged"));
    assert!(server.0.store.trouble().await.unwrap().contains("blackthorn-server restore"));
}
