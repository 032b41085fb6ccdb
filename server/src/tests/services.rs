//! Tests of the game's side of the outside services. The tests here stand in for the connectors.

use game::mode::Block;
use protocol::{ArenaOrder, Channel, KeyLink};

use super::*;
use crate::services::live_chains::LiveChains;
use crate::services::world_chat::WorldChat;

async fn start_with_services(folder: &Path, services: Services) -> Server {
    Server::start_with_services(deps(folder, Settings::default(), Content::embedded().unwrap()), services)
        .await
        .unwrap()
}

#[tokio::test(start_paused = true)]
async fn by_default_nothing_is_offered_and_each_request_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients = TestClient::new_players::<1>(&server).await;
    let open = Request::OpenInvoice { package: "small".into(), chain: "XMR".into() };
    assert_eq!(clients[0].request(open).await, Err("This server has nothing for sale.".into()));
    clients[0].send(ClientMessage::Chat(Channel::World, "hello".into()));
    advance_time(&mut clients, 1).await;
    assert!(clients[0].has_notice("no World channel"));
    assert_eq!(clients[0].social.services, Default::default());
}

#[tokio::test(start_paused = true)]
async fn only_moderated_world_lines_leave_the_server_and_only_a_proved_key_is_linked() {
    let folder = tempfile::tempdir().unwrap();
    let (world, mut outgoing) = WorldChat::new("npub-server".into(), "tag".into(), Vec::new());
    let server = start_with_services(folder.path(), Services { world_chat: Some(world), ..Services::default() }).await;
    let mut clients = TestClient::new_players::<2>(&server).await;
    server.0.chat_limiter.mute(clients[1].character.unwrap(), 60);
    clients[1].send(ClientMessage::Chat(Channel::World, "muted".into()));
    for channel in [Channel::Everyone, Channel::Team, Channel::Tower, Channel::World, Channel::World] {
        clients[0].send(ClientMessage::Chat(channel, format!("{channel:?}")));
    }
    advance_time(&mut clients, 1).await;
    assert_eq!(outgoing.try_recv().map(|it| it.line.text), Ok("World".into()));
    assert!(outgoing.try_recv().is_err());

    let [me, other] = &mut clients;
    me.send(ClientMessage::GetKeyLink);
    let note = wait_for!(me, ServerMessage::KeyLink(KeyLink::Challenge { note, .. }) => note);
    let world = server.0.services.world_chat.as_ref().unwrap();
    world.answer("forger", &note, || false);
    for (key, note) in [("guesser", "#blackthornlink aaaaaaaa"), ("mine", &note.to_uppercase()), ("copier", &note)] {
        world.answer(key, note, || true);
    }
    assert!(other.request(Request::LinkKey("mine".into())).await.is_err());
    for (key, is_linked) in [("forger", false), ("guesser", false), ("copier", false), ("mine", true)] {
        assert_eq!(me.request(Request::LinkKey(key.into())).await.is_ok(), is_linked, "{key}");
    }
    me.send(ClientMessage::GetKeyLink);
    assert_eq!(
        wait_for!(me, ServerMessage::KeyLink(link) => link),
        KeyLink::Linked { key: "mine".into(), hashtag: "tag".into() }
    );
}

#[tokio::test(start_paused = true)]
async fn a_live_delve_starts_only_on_a_live_chain_and_its_replay_holds_the_block() {
    let folder = tempfile::tempdir().unwrap();
    let chains = Arc::new(LiveChains::new(["WOW".into()]));
    let server = start_with_services(folder.path(), Services { chains: chains.clone(), ..Services::default() }).await;
    let mut clients = TestClient::new_players::<1>(&server).await;
    let next_pace = ArenaOrder::CycleSetting { index: 1, forwards: true };
    for order in [ArenaOrder::Host, ArenaOrder::ChooseGame("delve".into()), next_pace, ArenaOrder::Start] {
        clients[0].send(ClientMessage::Arena(order));
    }
    advance_time(&mut clients, 1).await;
    assert!(clients[0].has_notice("The WOW chain is quiet"));

    chains.set_height("WOW", Some(7));
    chains.announce("WOW", Block { height: 7, hash: [7; 32] });
    clients[0].send(ClientMessage::Arena(ArenaOrder::Start));
    advance_time(&mut clients, 35).await;
    assert_eq!(clients[0].social.services.chains[0].height, 7);
    let block = Block { height: 8, hash: [8; 32] };
    chains.announce("WOW", block);
    let heading = wait_for!(clients[0], ServerMessage::Report(report) => report.podium.unwrap().heading);
    assert_eq!(heading, "Buried");
    server.stop().await;

    let log = std::fs::read(folder.path().join("replays/run-1.replay")).unwrap();
    let replayed = game::mode::replay::verify(&log, Content::embedded().unwrap().into()).unwrap();
    assert!(matches!(replayed.chain_events[..], [(_, game::mode::ChainEvent::Block(it))] if it == block));
}

#[tokio::test(start_paused = true)]
async fn a_match_gives_up_on_a_daemon_that_answers_but_never_has_a_new_block() {
    let chains = LiveChains::new(["GRIN".into()]);
    chains.set_height("GRIN", Some(7));
    let mut feed = chains.feed(Content::embedded().unwrap().chains.get("GRIN"));
    for (seconds, expected) in [(719, None), (1, Some(game::mode::ChainEvent::Lost)), (1, None)] {
        tokio::time::advance(Duration::from_secs(seconds)).await;
        assert_eq!(feed.poll(), expected);
    }
}
