//! Tests of one player's session: phases, logins, server crashes and instance panics.

use game::mode::{Effects, GameMode, Input, Seat};
use game::modes::dungeon::Dungeon;

use super::*;
use crate::instance::{Instance, supervisor};

#[tokio::test(start_paused = true)]
async fn a_message_out_of_its_phase_does_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut stranger = TestClient::connect(&server, 2).await;
    stranger.send(ClientMessage::DismissReport);
    assert!(stranger.enter_run().await.unwrap_err().contains("in town"));

    let (mut client, before) = TestClient::new_player(&server).await;
    client.send(ClientMessage::Command(Command::GiveUp));
    client.enter_run().await.unwrap();
    client.send(ClientMessage::Leave);
    assert!(client.request(Request::TakeOff(before.worn[0].id)).await.unwrap_err().contains("in town"));
    client.send(ClientMessage::Pause(true));
    client.send(ClientMessage::Command(Command::GiveUp));
    assert!(matches!(client.wait_for_result().await.1, RunOutcome::Died { .. }));

    stranger.select_character(false);
    assert!(
        wait_for!(stranger, ServerMessage::Goodbye { reason, .. } => reason).contains("does not have that character")
    );
}

#[tokio::test(start_paused = true)]
async fn a_second_login_takes_over_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut first, _) = TestClient::new_player(&server).await;
    first.enter_run().await.unwrap();
    let mut second = TestClient::connect(&server, 1).await;
    second.select_character(false);
    assert!(wait_for!(second, ServerMessage::Profile(profile) => profile.character.is_in_run));
    assert!(!wait_for!(first, ServerMessage::Goodbye { reconnect, .. } => reconnect));
}

#[tokio::test(start_paused = true)]
async fn a_disconnected_hero_withdraws_with_the_gear_that_it_brought() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = TestClient::new_player(&server).await;
    client.enter_run().await.unwrap();
    drop(client);
    tokio::time::sleep(Duration::from_secs(65)).await;
    let mut client = TestClient::connect(&server, 1).await;
    client.select_character(true);
    let (after, outcome) = client.wait_for_result().await;
    assert_eq!((after.worn, outcome), (before.worn, RunOutcome::Withdrew));
}

#[test]
fn a_server_that_dies_in_mid_run_refunds_it_when_it_starts_again() {
    let folder = tempfile::tempdir().unwrap();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    // Dropping the runtime aborts every task, which simulates a crash.
    let before = runtime().block_on(async {
        let (mut client, before) = TestClient::new_player(&start(folder.path()).await).await;
        client.enter_run().await.map(|()| before).unwrap()
    });
    runtime().block_on(async {
        let mut client = TestClient::connect(&start(folder.path()).await, 1).await;
        client.select_character(true);
        assert_eq!(client.wait_for_result().await, (before, RunOutcome::Refunded));
    });
}

/// A dungeon that panics at tick 10.
struct PanickingMode(Dungeon);

impl GameMode for PanickingMode {
    fn tick_rate(&self) -> u32 {
        self.0.tick_rate()
    }

    fn tick(&self) -> u32 {
        self.0.tick()
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        assert!(self.tick() < 10, "a bug");
        self.0.step(inputs, effects);
    }

    fn player_view(&self, seat: Seat) -> Option<game::mode::PlayerView> {
        self.0.player_view(seat)
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn digest(&self) -> u64 {
        self.0.digest()
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_an_instance_refunds_its_player_and_leaves_the_server_up() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = TestClient::new_player(&server).await;
    client.enter_run().await.unwrap();
    let content = server.0.content.clone();
    let dungeon = Dungeon::new(&game::sim::headless::first_run_setup(0.into(), "unstable", &content), content).unwrap();
    // The new instance replaces the run's entry in the registry, so the next login joins it.
    let (run, info) = server.0.instances.active_runs().remove(0);
    supervisor::supervise(&server.0, run, info, false, async |writer, joins| {
        Ok((Instance::new(Box::new(PanickingMode(dungeon)), Vec::new(), Some(writer), false), joins))
    });
    let mut client = TestClient::connect(&server, 1).await;
    client.select_character(false);
    client.wait_for_snapshot().await;
    assert_eq!(client.wait_for_result().await, (before, RunOutcome::Refunded));
    client.send(ClientMessage::DismissReport);
    assert_eq!(client.request(Request::JoinQueue(run_choice("pve", FillMode::Nobody))).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_begins_as_the_server_stops_is_refunded_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let _client = TestClient::new_player(&server).await;
    let state = server.0.clone();
    let choice = run_choice("pvpve", FillMode::Nobody);
    let began = Instant::now();
    let begun = state.store.call(move |tx| {
        queue_fees::join(tx, CharacterId(1), &choice, false)?;
        store::runs::begin(tx, &choice, &[vec![CharacterId(1)]], true, 1.into())
    });
    let (run, setup) = begun.await.unwrap();
    state.shutdown.begin();
    supervisor::begin_run(&state, run, game::mode::setup::MatchSetup::Dungeon(setup), 1.into());
    server.stop().await;
    assert!(began.elapsed() < Duration::from_secs(1));

    let mut client = TestClient::connect(&start(folder.path()).await, 1).await;
    client.select_character(true);
    assert_eq!(client.wait_for_result().await.1, RunOutcome::Refunded);
}
