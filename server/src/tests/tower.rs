//! Tests of Tower squads, timers and chat commands, through the protocol.

use game::tower::{Bot, Style};
use protocol::{Channel, ClimbCard, Landing, Prospect, TowerCard, TowerOrder};

use super::*;

impl Client {
    async fn order(&mut self, order: TowerOrder) -> Result<(), String> {
        self.ask(Request::Tower(order)).await
    }

    fn tower(&self) -> &TowerCard {
        let mut cards =
            self.heard.iter().filter_map(|it| if let ServerMessage::Tower(it) = it { Some(it) } else { None });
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
async fn consult(clients: &mut [Client], text: &str) -> String {
    clients[0].heard.retain(|message| !matches!(message, ServerMessage::Chat(_)));
    clients[0].send(ClientMessage::Say(Channel::Tower, text.into()));
    pass(clients, 2).await;
    let lines = clients[0]
        .heard
        .iter()
        .filter_map(|it| if let ServerMessage::Chat(line) = it { Some(&*line.text) } else { None });
    lines.collect::<Vec<_>>().join(" ")
}

/// Creates a squad that P0 leads, and that the others join by its code.
async fn squad<const N: usize>(server: &Server) -> [Client; N] {
    let mut squad: [Client; N] = Client::crowd(server).await;
    squad[0].order(TowerOrder::Enter { solo: N == 1 }).await.unwrap();
    let code = squad[0].climb().code.to_lowercase();
    for member in &mut squad[1..] {
        member.order(TowerOrder::Join(code.clone())).await.unwrap();
    }
    pass(&mut squad, 1).await;
    squad
}

/// Starts the server with a squad already on `floor`.
async fn squad_on<const N: usize>(folder: &Path, floor: u8, settings: Settings) -> (Server, [Client; N]) {
    let server = start(folder).await;
    squad::<N>(&server).await;
    server.stop().await;
    let sql = format!("UPDATE climbs SET floor = {floor}, tally = 500");
    rusqlite::Connection::open(folder.join("blackthorn.db")).unwrap().execute_batch(&sql).unwrap();
    let (server, mut squad) = (start_with(folder, settings).await, Vec::new());
    for device in 1..=N as u8 {
        squad.push(come_back(&server, device).await);
    }
    (server, squad.try_into().ok().unwrap())
}

async fn come_back(server: &Server, device: u8) -> Client {
    let mut client = Client::connect(server, device).await;
    client.play(true);
    hear!(client, ServerMessage::Tower(_) | ServerMessage::Battle { .. } => client)
}

async fn advance(squad: &mut [Client]) {
    for member in &mut squad[1..] {
        member.order(TowerOrder::Ready(true)).await.unwrap();
    }
    squad[0].order(TowerOrder::Advance).await.unwrap();
}

/// Plays the current battle until every player is back on a landing. With no `style`, they give up.
async fn fight(squad: &mut [Client], style: Option<Style>) {
    let mut players: Vec<_> =
        squad.iter_mut().map(|client| (client, style.map(|it| Bot::new(1.into(), it)), None)).collect();
    while !players.is_empty() {
        let (client, mut bot, mut battle) = players.remove(0);
        match client.next().await {
            ServerMessage::Tower(_) if battle.is_some() => continue,
            ServerMessage::Battle { card, state, .. } => {
                let cards = client.heard.iter().rev();
                let mut cards = cards
                    .filter_map(|it| if let ServerMessage::Battle { card, .. } = it { card.clone() } else { None });
                let card = battle.insert(card.or(battle.clone()).or_else(|| cards.next()).unwrap());
                let command =
                    bot.as_mut().map_or(Some(Command::GiveUp), |bot| bot.think(card, &state).map(Command::Act));
                command.into_iter().for_each(|command| client.send(ClientMessage::Command(command)));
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
    let mut all: [Client; 4] = Client::crowd(&server).await;
    all[0].order(TowerOrder::Enter { solo: false }).await.unwrap();
    for guest in ["p1", "P2", "P3"] {
        all[0].order(TowerOrder::Invite(guest.into())).await.unwrap();
    }
    pass(&mut all, 1).await;
    let (host, code) = all[1].tower().invitations[0].clone();
    all[1].order(TowerOrder::Join(code.clone())).await.unwrap();
    all[2].order(TowerOrder::Decline(code.clone())).await.unwrap();
    assert_eq!((&*host, all[1].tower().invitations.len(), all[2].tower().invitations.len()), ("P0", 0, 0));
    for order in
        [TowerOrder::Invite("P2".into()), TowerOrder::Advance, TowerOrder::Kick("P0".into()), TowerOrder::Retreat]
    {
        assert_eq!(all[1].order(order).await, Err("Only the leader can do that.".into()));
    }
    all[2].order(TowerOrder::Join(code.clone())).await.unwrap();
    assert_eq!(all[3].order(TowerOrder::Join(code.clone())).await, Err("The squad is full.".into()));
    assert_eq!(all[0].order(TowerOrder::Advance).await, Err("Waiting for P1 and P2.".into()));

    all[0].order(TowerOrder::Kick("P2".into())).await.unwrap();
    pass(&mut all, 1).await;
    assert!(all[2].tower().climbs.is_empty() && all[2].was_told("put you out") && all[2].enter().await.is_ok());
    advance(&mut all[..2]).await;
    fight(&mut all[..2], Some(Style::Wary)).await;
    assert_eq!((all[1].climb().floor, all[1].tower().tokens, all[1].climb().members[1].is_ready), (2, 90, false));
    assert_eq!(all[3].order(TowerOrder::Join(code)).await, Err("A squad can only be joined on floor 1.".into()));
}

#[tokio::test(start_paused = true)]
async fn the_lead_passes_on_when_the_leader_quits_steps_out_or_drops() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let [mut first, mut second, mut third] = squad(&server).await;
    first.order(TowerOrder::StepOut).await.unwrap();
    first.order(TowerOrder::Enter { solo: false }).await.unwrap();
    assert_eq!(first.leader(), "P1");
    second.order(TowerOrder::Quit { solo: false }).await.unwrap();
    first.order(TowerOrder::Ready(true)).await.unwrap();
    assert_eq!((first.leader(), first.climb().members.len()), ("P0", 2));

    drop(first);
    pass(std::slice::from_mut(&mut third), 7).await;
    assert_eq!(third.leader(), "P0");
    pass(std::slice::from_mut(&mut third), 2).await;
    assert_eq!((third.leader(), third.climb().members[0].is_ready), ("P2", false));
}

#[tokio::test(start_paused = true)]
async fn a_lone_player_has_fifteen_seconds_to_come_back_to_a_fight() {
    for (away, is_in_time) in [(14, true), (18, false)] {
        let folder = tempfile::tempdir().unwrap();
        let (server, [mut player]) = squad_on(folder.path(), 3, Settings::default()).await;
        player.order(TowerOrder::Advance).await.unwrap();
        let before = hear!(player, ServerMessage::Battle { state: state @ protocol::BattleState { tick: 20.., .. }, .. } => state);
        drop(player);
        tokio::time::sleep(Duration::from_secs(away)).await;
        let mut player = come_back(&server, 1).await;
        if is_in_time {
            assert!(hear!(player, ServerMessage::Battle { state, .. } => state.tick) < before.tick + 5);
            fight(std::slice::from_mut(&mut player), Some(Style::Wary)).await;
        }
        assert_eq!((player.climb().floor, player.landing().rest), (if is_in_time { 4 } else { 1 }, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_squad_fights_on_without_a_player_who_can_rejoin_and_is_paid() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut pair = squad::<2>(&server).await;
    advance(&mut pair).await;
    let [mut leader, dropped] = pair;
    drop(dropped);
    let state =
        hear!(leader, ServerMessage::Battle { state: state @ protocol::BattleState { tick: 40.., .. }, .. } => state);
    assert!(state.players[1].is_away);
    let mut pair = [leader, come_back(&server, 2).await];
    fight(&mut pair, Some(Style::Wary)).await;
    assert_eq!(pair.map(|member| (member.climb().floor, member.tower().tokens)), [(2, 90); 2]);
}

#[tokio::test(start_paused = true)]
async fn six_idle_minutes_lead_back_to_the_checkpoint_and_any_order_starts_them_again() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, mut pair) = squad_on::<2>(folder.path(), 14, Settings::default()).await;
    pass(&mut pair, 300).await;
    pair[1].order(TowerOrder::Ready(true)).await.unwrap();
    pass(&mut pair, 358).await;
    assert_eq!(pair[0].climb().floor, 14);
    pass(&mut pair, 3).await;
    assert_eq!((pair[0].climb().floor, pair[1].climb().tokens, pair[0].landing().rest), (11, 0, 0));
    assert!(pair.iter().all(|member| member.was_told("six minutes")));
}

#[tokio::test(start_paused = true)]
async fn a_boss_gives_one_retry_and_then_a_wait_that_outlasts_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, mut pair) = squad_on::<2>(folder.path(), 9, Settings { boss_wait: 100, ..Settings::default() }).await;
    advance(&mut pair).await;
    fight(&mut pair, None).await;
    let is_healed =
        |member: &Client| member.climb().members.iter().flat_map(|it| &it.animals).all(|(_, it)| it.0 == it.1);
    assert_eq!((pair[0].landing().prospect, pair[0].climb().floor, is_healed(&pair[0])), (Prospect::Retry, 9, true));
    assert_eq!(pair[0].order(TowerOrder::Advance).await, Err("Waiting for P1.".into()));
    advance(&mut pair).await;
    fight(&mut pair, None).await;
    assert_eq!((pair[1].climb().floor, pair[1].tower().record.boss_wipes, is_healed(&pair[1])), (1, 2, true));

    pair[1].order(TowerOrder::Quit { solo: false }).await.unwrap();
    pair[1].order(TowerOrder::Enter { solo: true }).await.unwrap();
    pass(&mut pair, 95).await;
    assert!(pair[1].order(TowerOrder::Advance).await.unwrap_err().contains("must rest"));
    pass(&mut pair, 5).await;
    pair[1].order(TowerOrder::Advance).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_is_declined_or_walked_away_from_costs_the_wait() {
    for way_out in [TowerOrder::Retreat, TowerOrder::Quit { solo: true }] {
        let folder = tempfile::tempdir().unwrap();
        let (_server, mut alone) = squad_on::<1>(folder.path(), 9, Settings::default()).await;
        advance(&mut alone).await;
        fight(&mut alone, None).await;
        alone[0].order(way_out).await.unwrap();
        alone[0].order(TowerOrder::Enter { solo: true }).await.ok();
        assert_eq!((alone[0].climb().floor, alone[0].landing().rest), (1, 180));
    }
}

/// A kill is simulated by copying the database files in mid-battle, since they are all that a killed process leaves.
#[tokio::test(start_paused = true)]
async fn a_server_killed_at_any_moment_of_a_fight_resumes_with_all_of_it_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut alone = squad::<1>(&server).await;
    for _ in 2..=4 {
        advance(&mut alone).await;
        fight(&mut alone, Some(Style::Wary)).await;
    }
    let [mut player] = alone;
    player.order(TowerOrder::Buy("barrier_1".into())).await.unwrap();
    let holdings = |card: &TowerCard| (card.climbs[0].floor, card.tokens, card.supplies[3].1, card.crates[0].held);
    let (before, wounds) = (holdings(player.tower()), player.climb().members.clone());

    player.order(TowerOrder::Advance).await.unwrap();
    player.send(ClientMessage::Command(Command::Act(protocol::Act::Use { supply: 3, player: 0 })));
    let (mut bot, mut battle, mut images) = (Bot::new(1.into(), Style::Wary), None, Vec::new());
    while let ServerMessage::Battle { card, state, .. } =
        hear!(player, it @ (ServerMessage::Battle { .. } | ServerMessage::Tower(_)) => it)
    {
        let card = battle.insert(card.or(battle.clone()).unwrap());
        bot.think(card, &state).into_iter().for_each(|act| player.send(ClientMessage::Command(Command::Act(act))));
        if state.tick.is_multiple_of(15) || state.foes.iter().all(|foe| foe.health == Some(0)) {
            let image = tempfile::tempdir().unwrap();
            for file in ["blackthorn.db", "blackthorn.db-wal"] {
                std::fs::copy(folder.path().join(file), image.path().join(file)).unwrap();
            }
            images.push((image, state.stage == protocol::BattleStage::Won));
        }
    }
    let after = holdings(player.tower());
    assert_eq!((before, after), ((4, 90 + 110 + 130 - 120, 1, 0), (5, before.1 + 151, 0, 1)));
    assert!(!images[0].1 && images.iter().any(|image| image.1));
    for (image, was_announced) in images {
        let server = start(image.path()).await;
        let mut alone = [come_back(&server, 1).await];
        if !was_announced && holdings(alone[0].tower()) != after {
            assert_eq!((holdings(alone[0].tower()), &alone[0].climb().members), (before, &wounds));
            advance(&mut alone).await;
            fight(&mut alone, Some(Style::Wary)).await;
        }
        assert_eq!((alone[0].tower().tokens, alone[0].tower().crates[0].held), (after.1, 1));
        server.stop().await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_towers_chat_reaches_climbers_and_answers_commands() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut all: [Client; 3] = Client::crowd(&server).await;
    assert_eq!(consult(&mut all, ".tower status").await, "You are not in a Tower run.");
    for climber in &mut all[..2] {
        climber.order(TowerOrder::Enter { solo: true }).await.unwrap();
    }
    for _ in 2..=5 {
        advance(&mut all[..1]).await;
        let (climber, others) = all.split_at_mut(1);
        tokio::select! {
            () = fight(climber, Some(Style::Wary)) => {}
            () = pass(others, 100) => panic!("the fight never ended"),
        }
    }
    let status = format!("Run {}: floor 5, 481 tokens so far. Squad: P0", all[0].climb().code);
    assert_eq!(consult(&mut all, ".tower status").await, status);
    assert_eq!(
        consult(&mut all, " .TOWER stats").await,
        "Rank F. Highest floor 5. Cycles 0. Boss wipes 0. Tokens 481."
    );
    assert!(
        consult(&mut all, ".tower").await.contains("1 crates")
            && consult(&mut all, ".tower help").await.contains("infinity")
    );
    let opened = consult(&mut all, ".mythic crate").await;
    assert!(opened.contains(&all[0].tower().prizes[0].name));
    assert_eq!(consult(&mut all, ".mythic crate").await, "You have no Mythic Crate.");
    assert_eq!(consult(&mut all, ".towering").await, ".towering");
    pass(&mut all, 1).await;
    let lines = |client: &Client| client.heard.iter().filter(|it| matches!(it, ServerMessage::Chat(_))).count();
    assert_eq!([lines(&all[1]), lines(&all[2])], [1, 0]);
}

#[tokio::test(start_paused = true)]
async fn timers_that_fall_due_while_the_database_is_locked_fire_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let (_server, [leader, member]) = squad_on(folder.path(), 3, Settings::default()).await;
    let mut member = [member];
    let lock = lock_database(folder.path());
    drop(leader);
    pass(&mut member, 400).await;
    drop(lock);
    pass(&mut member, 3).await;
    assert!(member[0].was_told("six minutes") && member[0].leader() == "P1");
}

#[tokio::test(start_paused = true)]
async fn a_leader_who_quits_hands_over_at_once_and_an_invitation_reaches_a_player_in_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut pair: [Client; 2] = squad(&server).await;
    pair[0].send(ClientMessage::Quit);
    pass(&mut pair, 1).await;
    assert_eq!(pair[1].leader(), "P1");

    let (mut guest, _) = Client::named(&server, 9, "Guest").await;
    guest.enter().await.unwrap();
    pair[1].order(TowerOrder::Invite("Guest".into())).await.unwrap();
    assert_eq!(hear!(guest, ServerMessage::SquadInvitation(host) => host), "P1");
}
