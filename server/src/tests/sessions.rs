//! Tests of one player's session: phases, logins, server crashes and instance panics.

use game::dungeon::Dungeon;
use game::mode::{Effects, Input, Mode, Seat};

use super::*;

#[tokio::test(start_paused = true)]
async fn a_message_out_of_its_phase_does_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut stranger = Client::connect(&server, 2).await;
    stranger.send(ClientMessage::Dismiss);
    assert!(stranger.enter().await.unwrap_err().contains("in town"));

    let (mut client, before) = Client::newcomer(&server).await;
    client.send(ClientMessage::Command(Command::GiveUp));
    client.enter().await.unwrap();
    client.send(ClientMessage::Leave);
    assert!(client.ask(Request::TakeOff(before.worn[0].id)).await.unwrap_err().contains("in town"));
    client.send(ClientMessage::Pause(true));
    client.send(ClientMessage::Command(Command::GiveUp));
    assert!(matches!(client.result().await.1, Fate::Died { .. }));

    stranger.play(false);
    assert!(hear!(stranger, ServerMessage::Goodbye { reason, .. } => reason).contains("does not have that character"));
}

#[tokio::test(start_paused = true)]
async fn a_second_login_takes_over_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut first, _) = Client::newcomer(&server).await;
    first.enter().await.unwrap();
    let mut second = Client::connect(&server, 1).await;
    second.play(false);
    assert!(hear!(second, ServerMessage::Profile(profile) => profile.character.in_run));
    assert!(!hear!(first, ServerMessage::Goodbye { come_back, .. } => come_back));
}

#[tokio::test(start_paused = true)]
async fn a_hero_left_alone_withdraws_with_what_it_brought() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut client, before) = Client::newcomer(&server).await;
    client.enter().await.unwrap();
    drop(client);
    tokio::time::sleep(Duration::from_secs(65)).await;
    let mut client = Client::connect(&server, 1).await;
    client.play(true);
    let (after, fate) = client.result().await;
    assert_eq!((after.worn, fate), (before.worn, Fate::Withdrew));
}

#[test]
fn a_server_that_dies_in_mid_run_refunds_it_when_it_starts_again() {
    let folder = tempfile::tempdir().unwrap();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    // Dropping the runtime aborts every task, which simulates a crash.
    let before = runtime().block_on(async {
        let (mut client, before) = Client::newcomer(&start(folder.path()).await).await;
        client.enter().await.map(|()| before).unwrap()
    });
    runtime().block_on(async {
        let mut client = Client::connect(&start(folder.path()).await, 1).await;
        client.play(true);
        assert_eq!(client.result().await, (before, Fate::Refunded));
    });
}

/// A dungeon that panics at tick 10.
struct Doomed(Dungeon);

impl Mode for Doomed {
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

    fn show(&self, seat: Seat) -> Option<game::mode::Shown> {
        self.0.show(seat)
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
    let (mut client, before) = Client::newcomer(&server).await;
    client.enter().await.unwrap();
    let content = server.0.content.clone();
    let dungeon = Dungeon::new(&game::trial::first_run(0.into(), "unstable", &content), content).unwrap();
    // The new instance replaces the run's entry in the registry, so the next login joins it.
    let (run, bill) = server.0.runs().remove(0);
    server.0.supervise(run, bill, false, async |journal, door| {
        Ok((crate::instance::Instance::new(Box::new(Doomed(dungeon)), Vec::new(), Some(journal), false), door))
    });
    let mut client = Client::connect(&server, 1).await;
    client.play(false);
    hear!(client, ServerMessage::Snapshot(snapshot) => snapshot);
    assert_eq!(client.result().await, (before, Fate::Refunded));
    client.send(ClientMessage::Dismiss);
    assert_eq!(client.ask(Request::Enter(entry("pve", Escort::Nobody))).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_begins_as_the_server_stops_is_refunded_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let _client = Client::newcomer(&server).await;
    let (realm, entry, began) = (server.0.clone(), entry("pvpve", Escort::Nobody), Instant::now());
    let begun = realm.store.call(move |tx| {
        queues::join(tx, CharacterId(1), &entry)?;
        store::runs::begin(tx, &entry, &[vec![CharacterId(1)]], true, 1.into())
    });
    let (run, setup) = begun.await.unwrap();
    realm.stopping.send_replace(true);
    realm.begin_run(run, game::matches::Match::Dungeon(setup), 1.into());
    server.stop().await;
    assert!(began.elapsed() < Duration::from_secs(1));

    let mut client = Client::connect(&start(folder.path()).await, 1).await;
    client.play(true);
    assert_eq!(client.result().await.1, Fate::Refunded);
}
