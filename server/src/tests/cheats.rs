//! Anti-cheat tests: clients that inspect every message, flood inputs or name other players' items.

use std::collections::BTreeSet;

use game::modes::dungeon::bot::Bot;
use protocol::{
    ArchetypeId, ClientLink, GameEvent, ItemId, LinkEvent, PIXEL, Predictor, SIGHT_RANGE, StatusFlags, TILE,
};
use tokio::time::timeout;

use super::*;

const TICK: Duration = Duration::from_micros(33_333);

/// A cheater's client. It reads the link itself, because [`Client`] applies each snapshot without exposing the message.
struct Sniffer {
    stream: DuplexStream,
    link: ClientLink,
    replica: Replica,
}

impl Sniffer {
    /// Creates the player `P{number}`, and queues it for PvPvE.
    async fn join_queue(server: &Server, number: u8) -> Self {
        let device = number + 1;
        let (_, profile) = TestClient::new_named_player(server, device, &format!("P{number}")).await;
        let link = ClientLink::connect(SecretKey([device; 32]));
        let mut sniffer = Self { stream: open_stream(server), link, replica: Replica::default() };
        while !matches!(sniffer.next_message().await, ServerMessage::CharacterList(_)) {}
        sniffer.send(ClientMessage::Play { character: profile.character.id, resuming: false });
        sniffer.send(ClientMessage::Request(RequestId(1), Request::JoinQueue(run_choice("pvpve", FillMode::Anyone))));
        loop {
            if let ServerMessage::Answer(_, answer) = sniffer.next_message().await {
                answer.unwrap();
                return sniffer;
            }
        }
    }

    fn send(&mut self, message: ClientMessage) {
        self.link.send(&message).unwrap();
    }

    async fn next_message(&mut self) -> ServerMessage {
        let mut bytes = [0; 4096];
        let message = loop {
            match self.link.poll().unwrap() {
                Some(LinkEvent::Message(message)) => break message,
                Some(LinkEvent::Authenticated(_)) => self.link.trust().unwrap(),
                None if self.link.outgoing().is_empty() => {
                    let count = self.stream.read(&mut bytes).await.unwrap();
                    assert_ne!(count, 0, "the server closed the connection");
                    self.link.receive(&bytes[..count]);
                }
                None => {
                    let count = self.stream.write(self.link.outgoing()).await.unwrap();
                    self.link.mark_sent(count);
                }
            }
        };
        match &message {
            ServerMessage::Pledge(pledge) => self.send(ClientMessage::ContributeSeed(pledge.run, [7; 32])),
            ServerMessage::Snapshot(snapshot) => self.replica.apply(snapshot.clone()).unwrap(),
            _ => {}
        }
        message
    }

    /// Passes every message that has already arrived to `on_message`.
    async fn drain(&mut self, mut on_message: impl FnMut(&ServerMessage, &Replica)) {
        while let Ok(message) = timeout(Duration::ZERO, self.next_message()).await {
            on_message(&message, &self.replica);
        }
    }
}

/// Auditing every message covers every byte sent, because a byte outside a message would make the link fail.
#[tokio::test(start_paused = true)]
async fn no_message_reveals_a_rival_that_is_neither_seen_nor_heard() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_with_settings(folder.path(), Settings { bots: BotPolicy::None, ..Settings::default() }).await;
    let mut clients = Vec::new();
    for number in 0..8 {
        clients.push(Sniffer::join_queue(&server, number).await);
    }
    let mut players: Vec<_> = (0..8)
        .map(|seed| (Bot::new(seed.into(), 20), Predictor::default(), BTreeSet::new(), BTreeSet::new()))
        .collect();
    let mut with_rivals = 0;
    let mut without = 0;
    for _ in 0..90 * 30 {
        for (number, (client, (bot, predictor, seen_things, seen_archetypes))) in
            clients.iter_mut().zip(&mut players).enumerate()
        {
            let audit = |message: &ServerMessage, world: &Replica| {
                if world.status().run.is_none() {
                    return;
                }
                let is_ours =
                    |name: &str| name == format!("P{number}") || world.loadout().team.iter().any(|it| it.name == name);
                // A snapshot's text is read from the replica, once it has been decoded.
                let archetypes: Vec<_> = world.things().iter().map(|thing| world.archetype(thing.archetype)).collect();
                let text = format!("{:?}", (message, world.loadout(), world.nearby_loot(), world.events(), archetypes));
                let names = (0..8).map(|other| format!("P{other}")).filter(|name| text.contains(name.as_str()));
                let may_name_killer = matches!(message, ServerMessage::Report(_))
                    || matches!(message, ServerMessage::Profile(profile) if !profile.character.is_in_run);
                assert!(may_name_killer || names.into_iter().all(|name| is_ours(&name)), "{text}");
                if !matches!(message, ServerMessage::Snapshot(_)) {
                    return;
                }
                let is_rival = |id| world.thing(id).is_some_and(|thing| thing.flags.has(StatusFlags::RIVAL));
                assert!(world.team().count() < 4 && !world.team().any(|(mate, _)| is_rival(mate.thing)));
                let viewer = world.body().position;
                assert!(world.things().iter().all(|thing| viewer.within(thing.position, SIGHT_RANGE + 2 * PIXEL)));
                // A rival's position can be a snapshot or two old, so the surrounding tiles count too.
                for rival in world.things().iter().filter(|thing| thing.flags.has(StatusFlags::RIVAL)) {
                    let is_perceived =
                        |from| rival.position.tile().around(2).any(|to| world.terrain().in_sight_or_earshot(from, to));
                    assert!(viewer.tile().around(1).any(is_perceived), "{rival:?} from {viewer:?}");
                }
                for event in world.events() {
                    // An event can be one snapshot older than the view, so its target may have just left range.
                    let was_in_range = |id| world.thing(id).is_some() || seen_things.contains(&id);
                    assert!(!matches!(*event, GameEvent::Hit { target, .. } if !was_in_range(target)), "{event:?}");
                }
                seen_things.extend(world.things().iter().map(|thing| thing.id));
                seen_archetypes.extend(world.things().iter().map(|thing| thing.archetype));
                assert!(
                    (0..500).map(ArchetypeId).all(|id| world.archetype(id).is_none() || seen_archetypes.contains(&id))
                );
                let sees_a_rival = world.things().iter().any(|thing| thing.flags.has(StatusFlags::RIVAL));
                if sees_a_rival {
                    with_rivals += 1;
                } else {
                    without += 1;
                }
            };
            client.drain(audit).await;
            predictor.reconcile(&client.replica);
            let input =
                predictor.predict(bot.think(&client.replica, predictor.body()), client.replica.tick(), &client.replica);
            client.send(ClientMessage::Input(input));
        }
        tokio::time::sleep(TICK).await;
    }
    assert!(with_rivals > 200 && without > 200, "{with_rivals} {without}");
}

#[tokio::test(start_paused = true)]
async fn a_client_that_floods_inputs_moves_no_faster() {
    let mut distances = Vec::new();
    for inputs_per_tick in [1, 3, 50] {
        let folder = tempfile::tempdir().unwrap();
        let server = start(folder.path()).await;
        let mut client = TestClient::new_player(&server).await.0;
        client.enter_run().await.unwrap();
        client.wait_for_snapshot().await;
        let from = client.replica().body().position;
        let since = client.replica().tick();
        while client.replica().tick() < since + 10 {
            for _ in 0..inputs_per_tick {
                client.send_input(Controls::EAST);
            }
            while timeout(Duration::ZERO, client.next_event()).await.is_ok() {}
            tokio::time::sleep(TICK).await;
        }
        distances.push(client.replica().body().position.x - from.x);
        assert!(
            distances.iter().all(|&distance| distance > TILE
                && distance <= 10 * i32::from(client.replica().loadout().move_config.walk_speed)),
            "{distances:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_names_someone_elses_item_gets_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut thief, before) = TestClient::new_player(&server).await;
    let (_victim, theirs) = TestClient::new_named_player(&server, 2, "Ash").await;
    let item = theirs.worn[0].id;
    for request in [Request::Wear(item), Request::TakeOff(item), Request::Give { item, to: "Wren".into() }] {
        thief.request(request).await.unwrap_err();
    }
    let gift = Request::Give { item: before.worn[0].id, to: "Ash".into() };
    assert!(thief.request(gift).await.unwrap_err().contains("in your party"));

    thief.enter_run().await.unwrap();
    for item in (0..40).map(ItemId) {
        thief.send(ClientMessage::Command(Command::Take(item)));
        thief.send(ClientMessage::Command(Command::Wear(item)));
        thief.send_input(Controls::NONE);
        thief.wait_for_snapshot().await;
    }
    assert_eq!(
        (thief.replica().loadout().worn.len(), &thief.replica().loadout().bag[..]),
        (before.worn.len(), &[][..])
    );
}
