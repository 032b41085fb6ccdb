//! Bandwidth benchmark: measures the bytes that each of eight players sends and receives over the real `Link`, in a
//! fight with forty enemies. It fails if any client's mean exceeds a limit.

use std::error::Error;
use std::sync::Arc;

use blackthorn_game::content::{Content, TICK_RATE};
use blackthorn_game::mode::{Commit, Effect, GameMode, Input, Seat};
use blackthorn_game::modes::dungeon::Dungeon;
use blackthorn_game::modes::dungeon::bot::Bot;
use blackthorn_game::sim::headless;
use protocol::{
    ClientLink, ClientMessage, Encoder, GameEvent, Link, LinkEvent, Predictor, Replica, SecretKey, ServerLink,
    ServerMessage, TILE,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const ENEMIES: usize = 40;
/// The first seconds carry the map and the archetypes, so they are left out of the mean.
const WARM_UP_SECONDS: usize = 2;
/// The measured time. It ends before the exits open at one minute, when bots could leave.
const SECONDS: usize = 55;
/// The limits for download and upload.
const MAX_BYTES_PER_SECOND: [usize; 2] = [3000, 1000];

struct Player {
    client: ClientLink,
    server: ServerLink,
    encoder: Encoder,
    replica: Replica,
    predictor: Predictor,
    bot: Bot,
    events: Vec<GameEvent>,
    last_input: Option<u16>,
    /// The bytes downloaded and uploaded in each second.
    bytes: Vec<[usize; 2]>,
    /// Totals over all snapshots: the on-screen things that were up to date, and all on-screen things.
    fresh: (usize, usize),
}

/// Moves one end's outgoing bytes to the other end, and returns their count.
fn transfer<A: Serialize + DeserializeOwned, B: Serialize + DeserializeOwned>(
    from: &mut Link<A, B>,
    to: &mut Link<B, A>,
) -> usize {
    let count = from.outgoing().len();
    to.receive(from.outgoing());
    from.mark_sent(count);
    count
}

impl Player {
    fn connect(seat: u8) -> Result<Self, Box<dyn Error>> {
        let (mut client, mut server) =
            (ClientLink::connect(SecretKey([seat; 32])), ServerLink::accept(SecretKey([9; 32])));
        while !server.is_open() {
            transfer(&mut client, &mut server);
            server.poll()?;
            transfer(&mut server, &mut client);
            if let Some(LinkEvent::Authenticated(_)) = client.poll()? {
                client.trust()?;
            }
        }
        let (encoder, replica, predictor, events, last_input, bytes, fresh) = Default::default();
        Ok(Self {
            client,
            server,
            encoder,
            replica,
            predictor,
            bot: Bot::new(u64::from(seat).into(), 0),
            events,
            last_input,
            bytes,
            fresh,
        })
    }

    fn play(&mut self, seat: Seat, dungeon: &Dungeon, inputs: &mut Vec<(Seat, Input)>) -> Result<(), Box<dyn Error>> {
        if dungeon.tick().is_multiple_of(TICK_RATE) {
            self.bytes.push([0, 0]);
            self.server.send(&ServerMessage::Heartbeat)?;
            self.client.send(&ClientMessage::Heartbeat)?;
        }
        if dungeon.tick().is_multiple_of(2) {
            let view = dungeon.view(seat).ok_or("a hero has left the fight")?;
            let snapshot = self.encoder.encode(&view, self.last_input, std::mem::take(&mut self.events));
            self.server.send(&ServerMessage::Snapshot(snapshot.clone()))?;
            self.replica.apply(snapshot)?;
            self.predictor.reconcile(&self.replica);
            for thing in view.things.iter().filter(|thing| view.body.position.within(thing.position, 10 * TILE)) {
                let is_fresh =
                    self.replica.thing(thing.id).is_some_and(|ours| ours.position == thing.position.to_pixel());
                self.fresh = (self.fresh.0 + usize::from(is_fresh), self.fresh.1 + 1);
            }
        }
        let controls = self.bot.think(&self.replica, self.predictor.body());
        let input = self.predictor.predict(controls, self.replica.tick(), &self.replica);
        self.client.send(&ClientMessage::Input(input))?;
        self.last_input = Some(input.sequence);
        inputs.push((seat, Input::Controls { controls, lag: 2 }));

        let second = self.bytes.last_mut().ok_or("no second has begun")?;
        second[0] += transfer(&mut self.server, &mut self.client);
        second[1] += transfer(&mut self.client, &mut self.server);
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let content = Arc::new(Content::embedded()?);
    let mut dungeon =
        Dungeon::new(&headless::run_setup(1.into(), "unstable", "pvpve", &[4, 4], false, &content), content)?;
    let mut players = (0..8).map(Player::connect).collect::<Result<Vec<_>, _>>()?;
    let (mut inputs, mut effects): (Vec<_>, _) =
        ((0..8).map(|seat| (Seat(seat), Input::Connected)).collect(), Vec::new());
    for _ in 0..(WARM_UP_SECONDS + SECONDS) as u32 * TICK_RATE {
        dungeon.maintain_bench_crowd(ENEMIES);
        (0..).zip(&mut players).try_for_each(|(seat, player)| player.play(Seat(seat), &dungeon, &mut inputs))?;
        dungeon.step(&std::mem::take(&mut inputs), &mut effects);
        for (seat, effect) in effects.drain(..) {
            match effect {
                Effect::Event(event) => players[seat.index()].events.push(event),
                Effect::Commit(Commit::Run(_)) => return Err("a hero has left the fight".into()),
                Effect::Commit(_) | Effect::Release => {}
            }
        }
    }
    let fresh = players.iter().map(|player| 100 * player.fresh.0 / player.fresh.1).min().unwrap_or(0);
    println!("things within 10 tiles that a snapshot brings up to date, worst client: {fresh} %");
    println!("bytes a second, worst client     mean   busiest second   first second");
    for (direction, (name, limit)) in ["down", "up"].into_iter().zip(MAX_BYTES_PER_SECOND).enumerate() {
        let worst =
            |of: &dyn Fn(&[[usize; 2]]) -> usize| players.iter().map(|player| of(&player.bytes)).max().unwrap_or(0);
        let mean =
            worst(&|bytes| bytes[WARM_UP_SECONDS..].iter().map(|second| second[direction]).sum::<usize>() / SECONDS);
        let busiest =
            worst(&|bytes| bytes[WARM_UP_SECONDS..].iter().map(|second| second[direction]).max().unwrap_or(0));
        println!("{name:30}{mean:7}{busiest:17}{:15}", worst(&|bytes| bytes[0][direction]));
        if mean > limit {
            return Err(format!("{name} is over {limit} bytes a second").into());
        }
    }
    Ok(())
}
