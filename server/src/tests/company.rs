//! Tests of matchmaking queues, parties and chat.

use protocol::{Channel, PartyOrder, QueueCard};

use super::*;

/// Has the first client invite the others, who accept.
async fn band_together(clients: &mut [Client], names: &[&str]) {
    for (guest, name) in names.iter().enumerate().skip(1) {
        clients[0].send(ClientMessage::Party(PartyOrder::Invite(name.to_lowercase())));
        pass(clients, 1).await;
        clients[guest].send(ClientMessage::Party(PartyOrder::Accept(names[0].into())));
        pass(clients, 1).await;
    }
}

async fn queue(clients: &mut [Client], ruleset: &str, escort: Escort) {
    for client in &mut *clients {
        client.ask(Request::Enter(entry(ruleset, escort))).await.unwrap();
    }
    pass(clients, 1).await;
}

fn card(client: &Client) -> &QueueCard {
    client.company.queue.as_ref().unwrap()
}

fn is_held(client: &Client, words: &str) -> bool {
    !client.is_in_a_run() && card(client).held.as_ref().is_some_and(|reason| reason.contains(words))
}

/// Returns the names of the client's teammates. It sends an input first, because the server sends further snapshots
/// only to a client that acknowledges them.
async fn team(client: &mut Client) -> Vec<String> {
    let input = protocol::Predictor::default().play(protocol::Controls::NONE, 0, &client.replica);
    client.send(ClientMessage::Input(input));
    pass(std::slice::from_mut(client), 1).await;
    assert!(client.replica.status().run.is_some());
    client.replica.loadout().team.iter().map(|mate| mate.name.clone()).collect()
}

fn chat(client: &Client) -> Vec<&str> {
    client
        .heard
        .iter()
        .filter_map(|it| if let ServerMessage::Chat(line) = it { Some(&*line.text) } else { None })
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_queue_starts_when_it_is_full_or_after_twenty_seconds_and_shows_who_waits() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [Client; 7] = Client::crowd(&server).await;
    queue(&mut clients[6..], "pvpve", Escort::Anyone).await;
    queue(&mut clients[..6], "pve", Escort::Anyone).await;
    pass(&mut clients, 9).await;
    assert_eq!(clients.each_ref().map(Client::is_in_a_run), [true, true, true, true, false, false, false]);
    let QueueCard { waiting, seats, starts_in, .. } = card(&clients[4]);
    let waiting: Vec<_> = waiting.iter().map(|(who, seconds)| (who.name.as_str(), *seconds)).collect();
    assert_eq!((waiting, *seats, *starts_in), (vec![("P4", 10), ("P5", 10)], 4, Some(10)));

    clients[5].ask(Request::StopWaiting).await.unwrap();
    pass(&mut clients, 11).await;
    assert_eq!([4, 5, 6].map(|who| clients[who].is_in_a_run()), [true, false, true]);
    assert_eq!((team(&mut clients[0]).await.len(), team(&mut clients[4]).await.len()), (3, 0));
    assert_eq!(clients[5].company, Company::default());
}

#[tokio::test(start_paused = true)]
async fn a_party_goes_in_once_all_of_it_has_agreed_and_is_split_only_if_it_asks() {
    for sparring in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let server = start(folder.path()).await;
        let mut clients: [Client; 2] = Client::crowd(&server).await;
        band_together(&mut clients, &["P0", "P1"]).await;
        clients[1].send(ClientMessage::Party(PartyOrder::Spar(true)));
        pass(&mut clients, 1).await;
        assert!(clients[1].was_told("Only the party's leader"));
        clients[0].send(ClientMessage::Party(PartyOrder::Spar(sparring)));

        queue(&mut clients[..1], "pvpve", Escort::Nobody).await;
        pass(&mut clients, 30).await;
        assert!(is_held(&clients[0], "Waiting for P1") && !card(&clients[1]).joined);
        assert!(clients[1].enter().await.unwrap_err().contains("waiting for another run"));
        queue(&mut clients[1..], "pvpve", Escort::Nobody).await;
        assert_eq!(team(&mut clients[0]).await, if sparring { vec![] } else { vec!["P1"] });
    }
}

#[tokio::test(start_paused = true)]
async fn a_party_holds_four_and_a_change_to_it_takes_its_members_out_of_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [Client; 5] = Client::crowd(&server).await;
    band_together(&mut clients, &["P0", "P1", "P2", "P3", "P4"]).await;
    assert!(clients[0].was_told("The party is full") && clients[4].was_told("has lapsed"));
    queue(&mut clients[1..3], "pve", Escort::Nobody).await;
    clients[0].send(ClientMessage::Party(PartyOrder::Expel("P3".into())));
    clients[0].send(ClientMessage::Party(PartyOrder::Leave));
    pass(&mut clients, 1).await;
    let Company { party, queue, .. } = &clients[2].company;
    assert_eq!((party.iter().map(|card| &*card.name).collect::<Vec<_>>(), queue), (vec!["P1", "P2"], &None));
    assert!(clients[2].was_told("Your party changed") && !clients[2].is_in_a_run());
}

#[tokio::test(start_paused = true)]
async fn a_place_in_a_queue_waits_a_minute_for_a_lost_connection_and_starts_nothing_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    for (device, away, goes_in) in [(1, 50, true), (2, 70, false)] {
        let mut client = [Client::named(&server, device, &format!("P{device}")).await.0];
        queue(&mut client, "pvpve", Escort::Anyone).await;
        drop(client);
        tokio::time::sleep(Duration::from_secs(away)).await;
        assert!(server.0.store.call(store::runs::open).await.unwrap().is_empty());
        let mut client = [Client::connect(&server, device).await];
        client[0].play(true);
        pass(&mut client, 1).await;
        assert_eq!((client[0].is_in_a_run(), client[0].was_told("You were away")), (goes_in, !goes_in));
    }
}

#[tokio::test(start_paused = true)]
async fn logging_in_by_hand_leaves_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    queue(&mut Client::crowd::<1>(&server).await, "pvpve", Escort::Anyone).await;
    let mut client = [Client::connect(&server, 1).await];
    client[0].play(false);
    pass(&mut client, 30).await;
    assert!(!client[0].is_in_a_run() && client[0].enter().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn at_the_cap_players_wait_and_are_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with(folder.path(), Settings { max_runs: 1, ..Settings::default() }).await;
    let mut clients: [Client; 2] = Client::crowd(&server).await;
    queue(&mut clients, "pve", Escort::Bots).await;
    assert!(is_held(&clients[1], "all the dungeons it can"));
    clients[0].send(ClientMessage::Command(Command::GiveUp));
    pass(&mut clients, 3).await;
    assert!(team(&mut clients[1]).await.iter().map(|name| name.ends_with("(bot)")).eq([true, true]));
}

#[tokio::test(start_paused = true)]
async fn without_bots_a_queue_waits_for_a_second_team_and_a_stop_refunds_whoever_still_waits() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with(folder.path(), Settings { bots: Bots::None, ..Settings::default() }).await;
    let mut clients: [Client; 3] = Client::crowd(&server).await;
    assert!(clients[0].ask(Request::Enter(entry("pve", Escort::Bots))).await.unwrap_err().contains("no such run"));
    assert!(
        clients[0].ask(Request::Enter(entry("pvpve", Escort::Nobody))).await.unwrap_err().contains("nobody to fight")
    );
    queue(&mut clients[..1], "pvpve", Escort::Anyone).await;
    pass(&mut clients, 40).await;
    assert!(is_held(&clients[0], "no bot rivals"));
    queue(&mut clients[1..2], "pvpve", Escort::Anyone).await;
    queue(&mut clients[2..], "pvpve", Escort::Anyone).await;
    pass(&mut clients, 1).await;
    assert_eq!(clients.each_ref().map(Client::is_in_a_run), [true, true, false]);

    server.stop().await;
    let mut client = Client::connect(&start(folder.path()).await, 3).await;
    client.play(true);
    assert_eq!(client.result().await.1, Fate::Refunded);
}

#[tokio::test(start_paused = true)]
async fn chat_reaches_its_channel_as_it_was_typed_and_not_too_often() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [Client; 3] = Client::crowd(&server).await;
    band_together(&mut clients, &["P0", "P1"]).await;
    let say = |channel, text: &str| ClientMessage::Say(channel, text.into());
    let odd = "'); DROP TABLE items;-- {0} %s <b>";
    [
        say(Channel::Team, "ours"),
        say(Channel::Everyone, odd),
        say(Channel::Everyone, "a\u{1b}[2J"),
        say(Channel::Team, &"a".repeat(61)),
    ]
    .into_iter()
    .for_each(|message| clients[1].send(message));
    (0..9).for_each(|_| clients[2].send(say(Channel::Team, "spam")));
    pass(&mut clients, 1).await;
    assert_eq!((chat(&clients[0]), chat(&clients[2])), (vec!["ours", odd], vec![odd, "spam", "spam", "spam", "spam"]));
    assert!(
        clients[1].was_told("control characters") && clients[1].was_told("1 to 60") && clients[2].was_told("so fast")
    );

    clients[0].send(ClientMessage::Party(PartyOrder::Spar(true)));
    queue(&mut clients[..2], "pvpve", Escort::Nobody).await;
    clients[1].send(say(Channel::Team, "secret"));
    pass(&mut clients, 1).await;
    assert_eq!([0, 1].map(|who| chat(&clients[who]).contains(&"secret")), [false, true]);
}

#[tokio::test(start_paused = true)]
async fn a_load_fills_runs_finishes_them_and_queues_again() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let options = load::Options { server: String::new(), players: 8, seconds: 240 };
    let figures = load::run(&options, &Entropy::from_seed([1; 32]), || async { Ok(pipe_to(&server)) }).await;
    assert_eq!((figures.players_peak, figures.errors), (8, 0));
    assert!(figures.runs_finished >= 8 && (4.0..=8.0).contains(&figures.players_alive_mean), "{figures:?}");
    assert!(figures.down_bytes_per_s > 300.0 && (66..=68).contains(&figures.snapshot_gap_p99_ms), "{figures:?}");
}

#[tokio::test(start_paused = true)]
async fn the_lead_passes_at_once_from_a_leader_who_is_lost_and_nobody_waits_for_one_who_has_quit() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [Client; 3] = Client::crowd(&server).await;
    band_together(&mut clients, &["P0", "P1", "P2"]).await;
    let [lost, second, third] = clients;
    let names = |client: &Client| client.company.party.iter().map(|card| card.name.clone()).collect::<Vec<_>>();
    let mut rest = [second, third];
    drop(lost);
    queue(&mut rest[1..], "pve", Escort::Nobody).await;
    assert_eq!(
        (names(&rest[1]), &rest[1].company.away),
        (["P1", "P0", "P2"].map(String::from).into(), &vec![CharacterId(1)])
    );
    assert!(is_held(&rest[1], "P0 (away)"));

    rest[0].send(ClientMessage::Party(PartyOrder::Expel("P0".into())));
    rest[0].send(ClientMessage::Quit);
    pass(&mut rest, 1).await;
    assert!(names(&rest[1]).is_empty() && rest[1].enter().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_host_is_told_of_a_declined_invitation() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [Client; 2] = Client::crowd(&server).await;
    clients[0].send(ClientMessage::Party(PartyOrder::Invite("P1".into())));
    pass(&mut clients, 1).await;
    clients[1].send(ClientMessage::Party(PartyOrder::Decline("P0".into())));
    pass(&mut clients, 1).await;
    assert!(clients[0].was_told("P1 will not join"));
}
