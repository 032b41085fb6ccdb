//! Tests of matchmaking queues, parties and chat.

use protocol::{Channel, PartyOrder, QueueCard};

use super::*;

/// Has the first client invite the others, who accept.
async fn form_party(clients: &mut [TestClient], names: &[&str]) {
    for (guest, name) in names.iter().enumerate().skip(1) {
        clients[0].send(ClientMessage::Party(PartyOrder::Invite(name.to_lowercase())));
        advance_time(clients, 1).await;
        clients[guest].send(ClientMessage::Party(PartyOrder::Accept(names[0].into())));
        advance_time(clients, 1).await;
    }
}

async fn join_queue(clients: &mut [TestClient], ruleset: &str, fill_mode: FillMode) {
    for client in &mut *clients {
        client.request(Request::JoinQueue(run_choice(ruleset, fill_mode))).await.unwrap();
    }
    advance_time(clients, 1).await;
}

fn queue_card(client: &TestClient) -> &QueueCard {
    client.social.queue.as_ref().unwrap()
}

fn is_blocked(client: &TestClient, needle: &str) -> bool {
    !client.is_in_a_run() && queue_card(client).blocker.as_ref().is_some_and(|reason| reason.contains(needle))
}

/// Returns the names of the client's teammates. It sends an input first, because the server sends further snapshots
/// only to a client that acknowledges them.
async fn teammate_names(client: &mut TestClient) -> Vec<String> {
    client.send_input(Controls::NONE);
    advance_time(std::slice::from_mut(client), 1).await;
    assert!(client.replica().status().run.is_some());
    client.replica().loadout().team.iter().map(|mate| mate.name.clone()).collect()
}

fn chat_lines(client: &TestClient) -> Vec<&str> {
    client
        .received
        .iter()
        .filter_map(|it| if let ServerMessage::Chat(line) = it { Some(&*line.text) } else { None })
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_queue_starts_when_it_is_full_or_after_twenty_seconds_and_shows_who_waits() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 7] = TestClient::new_players(&server).await;
    join_queue(&mut clients[6..], "pvpve", FillMode::Anyone).await;
    join_queue(&mut clients[..6], "pve", FillMode::Anyone).await;
    advance_time(&mut clients, 9).await;
    assert_eq!(clients.each_ref().map(TestClient::is_in_a_run), [true, true, true, true, false, false, false]);
    let QueueCard { waiting, seats, starts_in_secs, .. } = queue_card(&clients[4]);
    let waiting: Vec<_> = waiting.iter().map(|it| (it.character.name.as_str(), it.waited_secs)).collect();
    assert_eq!((waiting, *seats, *starts_in_secs), (vec![("P4", 10), ("P5", 10)], 4, Some(10)));

    clients[5].request(Request::LeaveQueue).await.unwrap();
    advance_time(&mut clients, 11).await;
    assert_eq!([4, 5, 6].map(|who| clients[who].is_in_a_run()), [true, false, true]);
    assert_eq!((teammate_names(&mut clients[0]).await.len(), teammate_names(&mut clients[4]).await.len()), (3, 0));
    assert_eq!(clients[5].social, SocialState::default());
}

#[tokio::test(start_paused = true)]
async fn a_party_goes_in_once_all_of_it_has_agreed_and_is_split_only_if_it_asks() {
    for sparring in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let server = start(folder.path()).await;
        let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
        form_party(&mut clients, &["P0", "P1"]).await;
        clients[1].send(ClientMessage::Party(PartyOrder::Spar(true)));
        advance_time(&mut clients, 1).await;
        assert!(clients[1].has_notice("Only the party's leader"));
        clients[0].send(ClientMessage::Party(PartyOrder::Spar(sparring)));

        join_queue(&mut clients[..1], "pvpve", FillMode::Nobody).await;
        advance_time(&mut clients, 30).await;
        assert!(is_blocked(&clients[0], "Waiting for P1") && !queue_card(&clients[1]).has_joined);
        assert!(clients[1].enter_run().await.unwrap_err().contains("waiting for another run"));
        join_queue(&mut clients[1..], "pvpve", FillMode::Nobody).await;
        assert_eq!(teammate_names(&mut clients[0]).await, if sparring { vec![] } else { vec!["P1"] });
    }
}

#[tokio::test(start_paused = true)]
async fn a_party_holds_four_and_a_change_to_it_takes_its_members_out_of_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 5] = TestClient::new_players(&server).await;
    form_party(&mut clients, &["P0", "P1", "P2", "P3", "P4"]).await;
    assert!(clients[0].has_notice("The party is full") && clients[4].has_notice("has lapsed"));
    join_queue(&mut clients[1..3], "pve", FillMode::Nobody).await;
    clients[0].send(ClientMessage::Party(PartyOrder::Kick("P3".into())));
    clients[0].send(ClientMessage::Party(PartyOrder::Leave));
    advance_time(&mut clients, 1).await;
    let SocialState { party, queue, .. } = &clients[2].social;
    assert_eq!((party.iter().map(|card| &*card.name).collect::<Vec<_>>(), queue), (vec!["P1", "P2"], &None));
    assert!(clients[2].has_notice("Your party changed") && !clients[2].is_in_a_run());
}

#[tokio::test(start_paused = true)]
async fn a_queue_ticket_survives_a_disconnect_for_a_minute_and_starts_nothing_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    for (device, away, goes_in) in [(1, 50, true), (2, 70, false)] {
        let mut client = [TestClient::new_named_player(&server, device, &format!("P{device}")).await.0];
        join_queue(&mut client, "pvpve", FillMode::Anyone).await;
        drop(client);
        tokio::time::sleep(Duration::from_secs(away)).await;
        assert!(server.0.store.call(store::runs::list_open).await.unwrap().is_empty());
        let mut client = [TestClient::connect(&server, device).await];
        client[0].select_character(true);
        advance_time(&mut client, 1).await;
        assert_eq!((client[0].is_in_a_run(), client[0].has_notice("You were away")), (goes_in, !goes_in));
    }
}

#[tokio::test(start_paused = true)]
async fn logging_in_by_hand_leaves_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    join_queue(&mut TestClient::new_players::<1>(&server).await, "pvpve", FillMode::Anyone).await;
    let mut client = [TestClient::connect(&server, 1).await];
    client[0].select_character(false);
    advance_time(&mut client, 30).await;
    assert!(!client[0].is_in_a_run() && client[0].enter_run().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn at_max_runs_players_wait_and_are_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_settings(folder.path(), Settings { max_runs: 1, ..Settings::default() }).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    join_queue(&mut clients, "pve", FillMode::Bots).await;
    assert!(is_blocked(&clients[1], "all the dungeons it can"));
    clients[0].send(ClientMessage::Command(Command::GiveUp));
    advance_time(&mut clients, 3).await;
    assert!(teammate_names(&mut clients[1]).await.iter().map(|name| name.ends_with("(bot)")).eq([true, true]));
}

#[tokio::test(start_paused = true)]
async fn without_bots_a_queue_waits_for_a_second_team_and_a_stop_refunds_whoever_still_waits() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_settings(folder.path(), Settings { bots: BotPolicy::None, ..Settings::default() }).await;
    let mut clients: [TestClient; 3] = TestClient::new_players(&server).await;
    assert!(
        clients[0]
            .request(Request::JoinQueue(run_choice("pve", FillMode::Bots)))
            .await
            .unwrap_err()
            .contains("no such run")
    );
    assert!(
        clients[0]
            .request(Request::JoinQueue(run_choice("pvpve", FillMode::Nobody)))
            .await
            .unwrap_err()
            .contains("nobody to fight")
    );
    join_queue(&mut clients[..1], "pvpve", FillMode::Anyone).await;
    advance_time(&mut clients, 40).await;
    assert!(is_blocked(&clients[0], "no bot rivals"));
    join_queue(&mut clients[1..2], "pvpve", FillMode::Anyone).await;
    join_queue(&mut clients[2..], "pvpve", FillMode::Anyone).await;
    advance_time(&mut clients, 1).await;
    assert_eq!(clients.each_ref().map(TestClient::is_in_a_run), [true, true, false]);

    server.stop().await;
    let mut client = TestClient::connect(&start(folder.path()).await, 3).await;
    client.select_character(true);
    assert_eq!(client.wait_for_result().await.1, RunOutcome::Refunded);
}

#[tokio::test(start_paused = true)]
async fn chat_reaches_its_channel_unchanged_and_is_rate_limited() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 3] = TestClient::new_players(&server).await;
    form_party(&mut clients, &["P0", "P1"]).await;
    let say = |channel, text: &str| ClientMessage::Chat(channel, text.into());
    let odd = "'); DROP TABLE items;-- {0} %s <b>";
    for message in [
        say(Channel::Team, "ours"),
        say(Channel::Everyone, odd),
        say(Channel::Everyone, "a\u{1b}[2J"),
        say(Channel::Team, &"a".repeat(61)),
    ] {
        clients[1].send(message);
    }
    for _ in 0..9 {
        clients[2].send(say(Channel::Team, "spam"));
    }
    advance_time(&mut clients, 1).await;
    assert_eq!(
        (chat_lines(&clients[0]), chat_lines(&clients[2])),
        (vec!["ours", odd], vec![odd, "spam", "spam", "spam", "spam"])
    );
    assert!(
        clients[1].has_notice("control characters")
            && clients[1].has_notice("1 to 60")
            && clients[2].has_notice("so fast")
    );

    clients[0].send(ClientMessage::Party(PartyOrder::Spar(true)));
    join_queue(&mut clients[..2], "pvpve", FillMode::Nobody).await;
    clients[1].send(say(Channel::Team, "secret"));
    advance_time(&mut clients, 1).await;
    assert_eq!([0, 1].map(|who| chat_lines(&clients[who]).contains(&"secret")), [false, true]);
}

#[cfg(feature = "cli")]
#[tokio::test(start_paused = true)]
async fn the_load_tool_fills_runs_finishes_them_and_queues_again() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let options = crate::tools::load::Options { server: String::new(), players: 8, seconds: 240 };
    let report =
        crate::tools::load::run(&options, &Entropy::from_seed([1; 32]), || async { Ok(open_stream(&server)) }).await;
    assert_eq!((report.players_peak, report.errors), (8, 0));
    assert!(report.runs_finished >= 8 && (4.0..=8.0).contains(&report.players_alive_mean), "{report:?}");
    assert!(report.down_bytes_per_s > 300.0 && (66..=68).contains(&report.snapshot_gap_p99_ms), "{report:?}");
}

#[tokio::test(start_paused = true)]
async fn a_disconnected_leader_is_replaced_at_once_and_nobody_waits_for_one_who_has_quit() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 3] = TestClient::new_players(&server).await;
    form_party(&mut clients, &["P0", "P1", "P2"]).await;
    let [lost, second, third] = clients;
    let names = |client: &TestClient| client.social.party.iter().map(|card| card.name.clone()).collect::<Vec<_>>();
    let mut rest = [second, third];
    drop(lost);
    join_queue(&mut rest[1..], "pve", FillMode::Nobody).await;
    assert_eq!(
        (names(&rest[1]), &rest[1].social.disconnected),
        (["P1", "P0", "P2"].map(String::from).into(), &vec![CharacterId(1)])
    );
    assert!(is_blocked(&rest[1], "P0 (away)"));

    rest[0].send(ClientMessage::Party(PartyOrder::Kick("P0".into())));
    rest[0].send(ClientMessage::Quit);
    advance_time(&mut rest, 1).await;
    assert!(names(&rest[1]).is_empty() && rest[1].enter_run().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_host_is_told_of_a_declined_invitation() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    clients[0].send(ClientMessage::Party(PartyOrder::Invite("P1".into())));
    advance_time(&mut clients, 1).await;
    clients[1].send(ClientMessage::Party(PartyOrder::Decline("P0".into())));
    advance_time(&mut clients, 1).await;
    assert!(clients[0].has_notice("P1 will not join"));
}
