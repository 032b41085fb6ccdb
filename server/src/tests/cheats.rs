//! Anti-cheat tests: clients that inspect every message, flood inputs or name other players' items.

use std::collections::BTreeSet;

use game::bot::Bot;
use protocol::{Controls, Cue, FigureId, ItemId, Marks, PIXEL, Predictor, SIGHT_RANGE, TILE};

use super::*;

const TICK: Duration = Duration::from_micros(33_333);

impl Client {
    /// Passes every message that has already arrived to `on_message`.
    async fn drain(&mut self, mut on_message: impl FnMut(&ServerMessage, &Replica)) {
        while let Ok(message) = tokio::time::timeout(Duration::ZERO, self.next()).await {
            on_message(&message, &self.replica);
        }
    }
}

/// Checking every message covers every byte sent, because a byte outside a message would make the link fail.
#[tokio::test(start_paused = true)]
async fn no_byte_sent_to_a_player_tells_of_a_rival_that_is_neither_seen_nor_heard() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with(folder.path(), Settings { bots: Bots::None, ..Settings::default() }).await;
    let mut clients: [Client; 8] = Client::crowd(&server).await;
    for client in &mut clients {
        client.ask(Request::Enter(entry("pvpve", Escort::Anyone))).await.unwrap();
    }
    let mut players: Vec<_> =
        (0..8).map(|seed| (Bot::new(seed.into(), 20), Predictor::default(), BTreeSet::new())).collect();
    let (mut with_rivals, mut without) = (0, 0);
    for _ in 0..90 * 30 {
        for (number, (client, (bot, predictor, figures))) in clients.iter_mut().zip(&mut players).enumerate() {
            let audit = |message: &ServerMessage, world: &Replica| {
                if world.status().run.is_none() {
                    return;
                }
                let is_ours =
                    |name: &str| name == format!("P{number}") || world.loadout().team.iter().any(|it| it.name == name);
                let words = format!("{message:?}");
                let names = (0..8).map(|other| format!("P{other}")).filter(|name| words.contains(name.as_str()));
                let is_killer = matches!(message, ServerMessage::Report(_));
                assert!(is_killer || names.into_iter().all(|name| is_ours(&name)), "{words}");
                if !matches!(message, ServerMessage::Snapshot(_)) {
                    return;
                }
                let is_rival = |id| world.thing(id).is_some_and(|thing| thing.marks.has(Marks::RIVAL));
                assert!(world.team().count() < 4 && !world.team().any(|(mate, _)| is_rival(mate.thing)));
                let eye = world.body().position;
                assert!(world.things().iter().all(|thing| eye.within(thing.position, SIGHT_RANGE + 2 * PIXEL)));
                // A rival's position can be a snapshot or two old, so the surrounding tiles count too.
                for rival in world.things().iter().filter(|thing| thing.marks.has(Marks::RIVAL)) {
                    let is_perceived =
                        |from| rival.position.tile().around(2).any(|to| world.terrain().in_sight_or_earshot(from, to));
                    assert!(eye.tile().around(1).any(is_perceived), "{rival:?} from {eye:?}");
                }
                for cue in world.cues() {
                    // An event can be one snapshot older than the view, so its target may have just left range.
                    let was_in_range = |id| world.thing(id).is_some() || figures.contains(&Err(id));
                    assert!(!matches!(*cue, Cue::Hit { target, .. } if !was_in_range(target)), "{cue:?}");
                }
                figures.extend(world.things().iter().flat_map(|thing| [Ok(thing.figure), Err(thing.id)]));
                assert!((0..500).map(FigureId).all(|id| world.figure(id).is_none() || figures.contains(&Ok(id))));
                let sees_a_rival = world.things().iter().any(|thing| thing.marks.has(Marks::RIVAL));
                *if sees_a_rival { &mut with_rivals } else { &mut without } += 1;
            };
            client.drain(audit).await;
            predictor.reconcile(&client.replica);
            let input =
                predictor.play(bot.think(&client.replica, predictor.body()), client.replica.tick(), &client.replica);
            client.send(ClientMessage::Input(input));
            client.heard.clear();
        }
        tokio::time::sleep(TICK).await;
    }
    assert!(with_rivals > 200 && without > 200, "{with_rivals} {without}");
}

#[tokio::test(start_paused = true)]
async fn a_client_that_floods_inputs_moves_no_faster() {
    let mut walks = Vec::new();
    for inputs_a_tick in [1, 3, 50] {
        let folder = tempfile::tempdir().unwrap();
        let server = start(folder.path()).await;
        let (mut client, mut predictor) = (Client::newcomer(&server).await.0, Predictor::default());
        client.enter().await.unwrap();
        hear!(client, ServerMessage::Snapshot(snapshot) => snapshot);
        let (from, since) = (client.replica.body().position, client.replica.tick());
        while client.replica.tick() < since + 10 {
            for _ in 0..inputs_a_tick {
                client.send(ClientMessage::Input(predictor.play(Controls::EAST, 0, &client.replica)));
            }
            client.drain(|_, _| {}).await;
            tokio::time::sleep(TICK).await;
        }
        walks.push(client.replica.body().position.x - from.x);
        assert!(
            walks.iter().all(|&walk| walk > TILE && walk <= 10 * i32::from(client.replica.loadout().tuning.walk)),
            "{walks:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_names_someone_elses_item_gets_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut thief, before) = Client::newcomer(&server).await;
    let (_victim, theirs) = Client::named(&server, 2, "Ash").await;
    let item = theirs.worn[0].id;
    for request in [Request::Wear(item), Request::TakeOff(item), Request::Give { item, to: "Wren".into() }] {
        thief.ask(request).await.unwrap_err();
    }
    let gift = Request::Give { item: before.worn[0].id, to: "Ash".into() };
    assert!(thief.ask(gift).await.unwrap_err().contains("in your party"));

    thief.enter().await.unwrap();
    for item in (0..40).map(ItemId) {
        thief.send(ClientMessage::Command(Command::Take(item)));
        thief.send(ClientMessage::Command(Command::Wear(item)));
        thief.send(ClientMessage::Input(Predictor::default().play(Controls::NONE, 0, &thief.replica)));
        hear!(thief, ServerMessage::Snapshot(snapshot) => snapshot);
    }
    assert_eq!((thief.replica.loadout().worn.len(), &thief.replica.loadout().bag[..]), (before.worn.len(), &[][..]));
}
