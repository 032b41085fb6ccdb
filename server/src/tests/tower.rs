//! Tests of Tower squads, timers and chat commands, through the protocol.

use game::modes::tower::{Bot, BotStyle};
use protocol::{Channel, ClimbCard, Landing, LandingKind, SquadInvitation, TowerCard, TowerOrder};

use super::*;

impl TestClient {
    async fn tower_order(&mut self, order: TowerOrder) -> Result<(), String> {
        self.request(Request::Tower(order)).await
    }

    fn tower(&self) -> &TowerCard {
        let mut cards =
            self.received.iter().filter_map(|it| if let ServerMessage::Tower(it) = it { Some(it) } else { None });
        cards.next_back().unwrap()
    }

    fn landing(&self) -> &Landing {
        self.tower().landing.as_ref().unwrap()
    }

    fn climb(&self) -> &ClimbCard {
        &self.landing().climb
    }

    fn leader(&self) -> &str {
        &self.climb().members[usize::from(self.climb().leader)].name
    }
}

/// Sends `text` from the first client on the Tower channel, and returns the chat that this client then receives.
async fn tower_chat(clients: &mut [TestClient], text: &str) -> String {
    clients[0].received.retain(|message| !matches!(message, ServerMessage::Chat(_)));
    clients[0].send(ClientMessage::Chat(Channel::Tower, text.into()));
    advance_time(clients, 2).await;
    let lines = clients[0]
        .received
        .iter()
        .filter_map(|it| if let ServerMessage::Chat(line) = it { Some(&*line.text) } else { None });
    lines.collect::<Vec<_>>().join(" ")
}

/// Creates a squad that P0 leads, and that the others join by its code.
async fn create_squad<const N: usize>(server: &Server) -> [TestClient; N] {
    let mut squad: [TestClient; N] = TestClient::new_players(server).await;
    squad[0].tower_order(TowerOrder::Enter { solo: N == 1 }).await.unwrap();
    let code = squad[0].climb().code.to_lowercase();
    for member in &mut squad[1..] {
        member.tower_order(TowerOrder::Join(code.clone())).await.unwrap();
    }
    advance_time(&mut squad, 1).await;
    squad
}

/// Starts the server with a squad already on `floor`.
async fn start_with_squad_on<const N: usize>(
    folder: &Path,
    floor: u8,
    settings: Settings,
) -> (Server, [TestClient; N]) {
    let server = start(folder).await;
    create_squad::<N>(&server).await;
    server.stop().await;
    let sql = format!("UPDATE climbs SET floor = {floor}, tally = 500");
    rusqlite::Connection::open(folder.join("blackthorn.db")).unwrap().execute_batch(&sql).unwrap();
    let server = start_with_settings(folder, settings).await;
    let mut squad = Vec::new();
    for device in 1..=N as u8 {
        squad.push(reconnect(&server, device).await);
    }
    (server, squad.try_into().ok().unwrap())
}

async fn reconnect(server: &Server, device: u8) -> TestClient {
    let mut client = TestClient::connect(server, device).await;
    client.select_character(true);
    wait_for!(client, ServerMessage::Tower(_) | ServerMessage::Battle { .. } => client)
}

async fn start_battle(squad: &mut [TestClient]) {
    for member in &mut squad[1..] {
        member.tower_order(TowerOrder::Ready(true)).await.unwrap();
    }
    squad[0].tower_order(TowerOrder::StartBattle).await.unwrap();
}

/// Plays the current battle to its end. With no `style`, the players give up.
async fn play_battle(squad: &mut [TestClient], style: Option<BotStyle>) {
    let mut players: Vec<_> =
        squad.iter_mut().map(|client| (client, style.map(|it| Bot::new(1.into(), it)), None)).collect();
    while !players.is_empty() {
        let (client, mut bot, mut battle) = players.remove(0);
        match client.next_event().await {
            ClientEvent::Message(ServerMessage::Tower(_)) if battle.is_some() => continue,
            ClientEvent::Message(ServerMessage::Battle { card, state, .. }) => {
                let cards = client.received.iter().rev();
                let mut cards = cards
                    .filter_map(|it| if let ServerMessage::Battle { card, .. } = it { card.clone() } else { None });
                let card = battle.insert(card.or(battle.clone()).or_else(|| cards.next()).unwrap());
                let command =
                    bot.as_mut().map_or(Some(Command::GiveUp), |bot| bot.think(card, &state).map(Command::Act));
                if let Some(command) = command {
                    client.send(ClientMessage::Command(command));
                }
            }
            _ => {}
        }
        players.push((client, bot, battle));
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_leader_invites_starts_and_kicks_and_all_must_be_ready() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut all: [TestClient; 4] = TestClient::new_players(&server).await;
    all[0].tower_order(TowerOrder::Enter { solo: false }).await.unwrap();
    for guest in ["p1", "P2", "P3"] {
        all[0].tower_order(TowerOrder::Invite(guest.into())).await.unwrap();
    }
    advance_time(&mut all, 1).await;
    let SquadInvitation { host, code } = all[1].tower().invitations[0].clone();
    all[1].tower_order(TowerOrder::Join(code.clone())).await.unwrap();
    all[2].tower_order(TowerOrder::Decline(code.clone())).await.unwrap();
    assert_eq!((&*host, all[1].tower().invitations.len(), all[2].tower().invitations.len()), ("P0", 0, 0));
    for order in [
        TowerOrder::Invite("P2".into()),
        TowerOrder::StartBattle,
        TowerOrder::Kick("P0".into()),
        TowerOrder::ReturnToCheckpoint,
    ] {
        assert_eq!(all[1].tower_order(order).await, Err("Only the leader can do that.".into()));
    }
    all[2].tower_order(TowerOrder::Join(code.clone())).await.unwrap();
    assert_eq!(all[3].tower_order(TowerOrder::Join(code.clone())).await, Err("The squad is full.".into()));
    assert_eq!(all[0].tower_order(TowerOrder::StartBattle).await, Err("Waiting for P1 and P2.".into()));

    all[0].tower_order(TowerOrder::Kick("P2".into())).await.unwrap();
    advance_time(&mut all, 1).await;
    assert!(all[2].tower().climbs.is_empty() && all[2].has_notice("put you out") && all[2].enter_run().await.is_ok());
    start_battle(&mut all[..2]).await;
    play_battle(&mut all[..2], Some(BotStyle::Careful)).await;
    assert_eq!((all[1].climb().floor, all[1].tower().tokens, all[1].climb().members[1].is_ready), (2, 90, false));
    assert_eq!(all[3].tower_order(TowerOrder::Join(code)).await, Err("A squad can only be joined on floor 1.".into()));
}

#[tokio::test(start_paused = true)]
async fn the_leader_is_replaced_on_quitting_stepping_out_or_disconnecting() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut first, mut second, mut third] = create_squad(&server).await;
    first.tower_order(TowerOrder::ReturnToTown).await.unwrap();
    first.tower_order(TowerOrder::Enter { solo: false }).await.unwrap();
    assert_eq!(first.leader(), "P1");
    second.tower_order(TowerOrder::Quit { solo: false }).await.unwrap();
    first.tower_order(TowerOrder::Ready(true)).await.unwrap();
    assert_eq!((first.leader(), first.climb().members.len()), ("P0", 2));

    drop(first);
    advance_time(std::slice::from_mut(&mut third), 7).await;
    assert_eq!(third.leader(), "P0");
    advance_time(std::slice::from_mut(&mut third), 2).await;
    assert_eq!((third.leader(), third.climb().members[0].is_ready), ("P2", false));
}

#[tokio::test(start_paused = true)]
async fn a_solo_player_has_fifteen_seconds_to_reconnect_to_a_battle() {
    for (away, is_in_time) in [(14, true), (18, false)] {
        let folder = tempfile::tempdir().unwrap();
        let (server, [mut player]) = start_with_squad_on(folder.path(), 3, Settings::default()).await;
        player.tower_order(TowerOrder::StartBattle).await.unwrap();
        let before = wait_for!(player, ServerMessage::Battle { state: state @ protocol::BattleState { tick: 20.., .. }, .. } => state);
        drop(player);
        tokio::time::sleep(Duration::from_secs(away)).await;
        let mut player = reconnect(&server, 1).await;
        if is_in_time {
            assert!(wait_for!(player, ServerMessage::Battle { state, .. } => state.tick) < before.tick + 5);
            play_battle(std::slice::from_mut(&mut player), Some(BotStyle::Careful)).await;
        }
        assert_eq!((player.climb().floor, player.landing().wipe_cooldown_secs), (if is_in_time { 4 } else { 1 }, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_squad_fights_on_without_a_player_who_can_rejoin_and_is_paid() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut pair = create_squad::<2>(&server).await;
    start_battle(&mut pair).await;
    let [mut leader, dropped] = pair;
    drop(dropped);
    let state = wait_for!(leader, ServerMessage::Battle { state: state @ protocol::BattleState { tick: 40.., .. }, .. } => state);
    assert!(state.players[1].is_disconnected);
    let mut pair = [leader, reconnect(&server, 2).await];
    play_battle(&mut pair, Some(BotStyle::Careful)).await;
    assert_eq!(pair.map(|member| (member.climb().floor, member.tower().tokens)), [(2, 90); 2]);
}

#[tokio::test(start_paused = true)]
async fn six_idle_minutes_return_to_the_checkpoint_and_any_order_resets_the_timer() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, mut pair) = start_with_squad_on::<2>(folder.path(), 14, Settings::default()).await;
    advance_time(&mut pair, 300).await;
    pair[1].tower_order(TowerOrder::Ready(true)).await.unwrap();
    advance_time(&mut pair, 358).await;
    assert_eq!(pair[0].climb().floor, 14);
    advance_time(&mut pair, 3).await;
    assert_eq!((pair[0].climb().floor, pair[1].climb().tokens, pair[0].landing().wipe_cooldown_secs), (11, 0, 0));
    assert!(pair.iter().all(|member| member.has_notice("six minutes")));
}

#[tokio::test(start_paused = true)]
async fn a_boss_gives_one_retry_and_then_a_cooldown_that_outlasts_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, mut pair) =
        start_with_squad_on::<2>(folder.path(), 9, Settings { boss_wait: 100, ..Settings::default() }).await;
    start_battle(&mut pair).await;
    play_battle(&mut pair, None).await;
    let is_healed = |member: &TestClient| {
        member.climb().members.iter().flat_map(|it| &it.animals).all(|it| it.health.current == it.health.max)
    };
    assert_eq!((pair[0].landing().kind, pair[0].climb().floor, is_healed(&pair[0])), (LandingKind::Retry, 9, true));
    assert_eq!(pair[0].tower_order(TowerOrder::StartBattle).await, Err("Waiting for P1.".into()));
    start_battle(&mut pair).await;
    play_battle(&mut pair, None).await;
    assert_eq!((pair[1].climb().floor, pair[1].tower().record.boss_wipes, is_healed(&pair[1])), (1, 2, true));

    pair[1].tower_order(TowerOrder::Quit { solo: false }).await.unwrap();
    pair[1].tower_order(TowerOrder::Enter { solo: true }).await.unwrap();
    advance_time(&mut pair, 95).await;
    assert!(pair[1].tower_order(TowerOrder::StartBattle).await.unwrap_err().contains("must rest"));
    advance_time(&mut pair, 5).await;
    pair[1].tower_order(TowerOrder::StartBattle).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn declining_or_abandoning_a_retry_starts_the_cooldown() {
    for way_out in [TowerOrder::ReturnToCheckpoint, TowerOrder::Quit { solo: true }] {
        let folder = tempfile::tempdir().unwrap();
        let (_server, mut alone) = start_with_squad_on::<1>(folder.path(), 9, Settings::default()).await;
        start_battle(&mut alone).await;
        play_battle(&mut alone, None).await;
        alone[0].tower_order(way_out).await.unwrap();
        alone[0].tower_order(TowerOrder::Enter { solo: true }).await.ok();
        assert_eq!((alone[0].climb().floor, alone[0].landing().wipe_cooldown_secs), (1, 180));
    }
}

/// A kill is simulated by copying the database files in mid-battle, since they are all that a killed process leaves.
#[tokio::test(start_paused = true)]
async fn a_server_killed_at_any_moment_of_a_fight_resumes_with_all_of_it_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut alone = create_squad::<1>(&server).await;
    for _ in 2..=4 {
        start_battle(&mut alone).await;
        play_battle(&mut alone, Some(BotStyle::Careful)).await;
    }
    let [mut player] = alone;
    player.tower_order(TowerOrder::Buy("barrier_1".into())).await.unwrap();
    let progress = |card: &TowerCard| (card.climbs[0].floor, card.tokens, card.supplies[3].owned, card.crates[0].owned);
    let before = progress(player.tower());
    let wounds = player.climb().members.clone();

    player.tower_order(TowerOrder::StartBattle).await.unwrap();
    player.send(ClientMessage::Command(Command::Act(protocol::BattleAction::Use { supply: 3, player: 0 })));
    let mut bot = Bot::new(1.into(), BotStyle::Careful);
    let mut battle = None;
    let mut images = Vec::new();
    while let ServerMessage::Battle { card, state, .. } =
        wait_for!(player, it @ (ServerMessage::Battle { .. } | ServerMessage::Tower(_)) => it)
    {
        let card = battle.insert(card.or(battle.clone()).unwrap());
        if let Some(act) = bot.think(card, &state) {
            player.send(ClientMessage::Command(Command::Act(act)));
        }
        if state.tick.is_multiple_of(15) || state.enemies.iter().all(|foe| foe.health == Some(0)) {
            let image = tempfile::tempdir().unwrap();
            for file in ["blackthorn.db", "blackthorn.db-wal"] {
                std::fs::copy(folder.path().join(file), image.path().join(file)).unwrap();
            }
            images.push((image, state.stage == protocol::BattleStage::Won));
        }
    }
    let after = progress(player.tower());
    assert_eq!((before, after), ((4, 90 + 110 + 130 - 120, 1, 0), (5, before.1 + 151, 0, 1)));
    assert!(!images[0].1 && images.iter().any(|image| image.1));
    for (image, was_announced) in images {
        let server = start(image.path()).await;
        let mut alone = [reconnect(&server, 1).await];
        if !was_announced && progress(alone[0].tower()) != after {
            assert_eq!((progress(alone[0].tower()), &alone[0].climb().members), (before, &wounds));
            start_battle(&mut alone).await;
            play_battle(&mut alone, Some(BotStyle::Careful)).await;
        }
        assert_eq!((alone[0].tower().tokens, alone[0].tower().crates[0].owned), (after.1, 1));
        server.stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_towers_chat_reaches_climbers_and_answers_commands() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut all: [TestClient; 3] = TestClient::new_players(&server).await;
    assert_eq!(tower_chat(&mut all, ".tower status").await, "You are not in a Tower run.");
    for climber in &mut all[..2] {
        climber.tower_order(TowerOrder::Enter { solo: true }).await.unwrap();
    }
    for _ in 2..=5 {
        start_battle(&mut all[..1]).await;
        let (climber, others) = all.split_at_mut(1);
        tokio::select! {
            () = play_battle(climber, Some(BotStyle::Careful)) => {}
            () = advance_time(others, 100) => panic!("the fight never ended"),
        }
    }
    let status = format!("Run {}: floor 5, 481 tokens so far. Squad: P0", all[0].climb().code);
    assert_eq!(tower_chat(&mut all, ".tower status").await, status);
    assert_eq!(
        tower_chat(&mut all, " .TOWER stats").await,
        "Rank F. Highest floor 5. Cycles 0. Boss wipes 0. Tokens 481."
    );
    assert!(
        tower_chat(&mut all, ".tower").await.contains("1 crates")
            && tower_chat(&mut all, ".tower help").await.contains("infinity")
    );
    let opened = tower_chat(&mut all, ".mythic crate").await;
    assert!(opened.contains(&all[0].tower().prizes[0].name));
    assert_eq!(tower_chat(&mut all, ".mythic crate").await, "You have no Mythic Crate.");
    assert_eq!(tower_chat(&mut all, ".towering").await, ".towering");
    advance_time(&mut all, 1).await;
    let lines = |client: &TestClient| client.received.iter().filter(|it| matches!(it, ServerMessage::Chat(_))).count();
    assert_eq!([lines(&all[1]), lines(&all[2])], [1, 0]);
}

#[tokio::test(start_paused = true)]
async fn timers_that_fall_due_while_the_database_is_locked_fire_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, [leader, member]) = start_with_squad_on(folder.path(), 3, Settings::default()).await;
    let mut member = [member];
    let lock = lock_database(folder.path());
    drop(leader);
    advance_time(&mut member, 400).await;
    drop(lock);
    advance_time(&mut member, 3).await;
    assert!(member[0].has_notice("six minutes") && member[0].leader() == "P1");
}

#[tokio::test(start_paused = true)]
async fn a_leader_who_quits_hands_over_at_once_and_an_invitation_reaches_a_player_in_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut pair: [TestClient; 2] = create_squad(&server).await;
    pair[0].send(ClientMessage::Quit);
    advance_time(&mut pair, 1).await;
    assert_eq!(pair[1].leader(), "P1");

    let (mut guest, _) = TestClient::new_named_player(&server, 9, "Guest").await;
    guest.enter_run().await.unwrap();
    pair[1].tower_order(TowerOrder::Invite("Guest".into())).await.unwrap();
    assert_eq!(wait_for!(guest, ServerMessage::SquadInvitation(host) => host), "P1");
}
