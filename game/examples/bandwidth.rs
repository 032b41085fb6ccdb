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
const MAX_DOWN_BYTES_PER_SECOND: usize = 3000;
const MAX_UP_BYTES_PER_SECOND: usize = 1000;
const PLAYERS: u8 = 8;
/// The distance within which a thing counts as on screen, in world units.
const SCREEN_RANGE: i32 = 10 * TILE;
const TICKS_PER_SNAPSHOT: u32 = 2;

struct Player {
    client: ClientLink,
    server: ServerLink,
    encoder: Encoder,
    replica: Replica,
    predictor: Predictor,
    bot: Bot,
    events: Vec<GameEvent>,
    last_input: Option<u16>,
    /// The bytes downloaded in each second.
    down_bytes: Vec<usize>,
    /// The bytes uploaded in each second.
    up_bytes: Vec<usize>,
    /// The number of things on screen, summed over all snapshots.
    things_on_screen: usize,
    /// How many of `things_on_screen` were at their current position in the replica after the snapshot.
    things_up_to_date: usize,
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
        let mut client = ClientLink::connect(SecretKey([seat; 32]));
        let mut server = ServerLink::accept(SecretKey([9; 32]));
        while !server.is_open() {
            transfer(&mut client, &mut server);
            server.poll()?;
            transfer(&mut server, &mut client);
            if let Some(LinkEvent::Authenticated(_)) = client.poll()? {
                client.trust()?;
            }
        }
        Ok(Self {
            client,
            server,
            encoder: Encoder::default(),
            replica: Replica::default(),
            predictor: Predictor::default(),
            bot: Bot::new(u64::from(seat).into(), 0),
            events: Vec::new(),
            last_input: None,
            down_bytes: Vec::new(),
            up_bytes: Vec::new(),
            things_on_screen: 0,
            things_up_to_date: 0,
        })
    }

    fn play(&mut self, seat: Seat, dungeon: &Dungeon, inputs: &mut Vec<(Seat, Input)>) -> Result<(), Box<dyn Error>> {
        if dungeon.tick().is_multiple_of(TICK_RATE) {
            self.down_bytes.push(0);
            self.up_bytes.push(0);
            self.server.send(&ServerMessage::Heartbeat)?;
            self.client.send(&ClientMessage::Heartbeat)?;
        }
        if dungeon.tick().is_multiple_of(TICKS_PER_SNAPSHOT) {
            let view = dungeon.view(seat).ok_or("a hero has left the fight")?;
            let snapshot = self.encoder.encode(&view, self.last_input, std::mem::take(&mut self.events));
            self.server.send(&ServerMessage::Snapshot(snapshot.clone()))?;
            self.replica.apply(snapshot)?;
            self.predictor.reconcile(&self.replica);
            for thing in view.things.iter().filter(|thing| view.body.position.within(thing.position, SCREEN_RANGE)) {
                let is_up_to_date =
                    self.replica.thing(thing.id).is_some_and(|ours| ours.position == thing.position.floor_to_pixel());
                self.things_on_screen += 1;
                self.things_up_to_date += usize::from(is_up_to_date);
            }
        }
        let controls = self.bot.think(&self.replica, self.predictor.body());
        let input = self.predictor.predict(controls, self.replica.tick(), &self.replica);
        self.client.send(&ClientMessage::Input(input))?;
        self.last_input = Some(input.sequence);
        inputs.push((seat, Input::Controls { controls, lag: 2 }));

        let second = (dungeon.tick() / TICK_RATE) as usize;
        self.down_bytes[second] += transfer(&mut self.server, &mut self.client);
        self.up_bytes[second] += transfer(&mut self.client, &mut self.server);
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let content = Arc::new(Content::embedded()?);
    let mut dungeon =
        Dungeon::new(&headless::run_setup(1.into(), "unstable", "pvpve", &[4, 4], false, &content), content)?;
    let mut players = (0..PLAYERS).map(Player::connect).collect::<Result<Vec<_>, _>>()?;
    let mut inputs: Vec<_> = (0..PLAYERS).map(|seat| (Seat(seat), Input::Connected)).collect();
    let mut effects = Vec::new();
    for _ in 0..(WARM_UP_SECONDS + SECONDS) as u32 * TICK_RATE {
        dungeon.maintain_bench_crowd(ENEMIES);
        for (seat, player) in (0..).zip(&mut players) {
            player.play(Seat(seat), &dungeon, &mut inputs)?;
        }
        dungeon.step(&std::mem::take(&mut inputs), &mut effects);
        for (seat, effect) in effects.drain(..) {
            match effect {
                Effect::Event(event) => players[seat.index()].events.push(event),
                Effect::Commit(Commit::Run(_)) => return Err("a hero has left the fight".into()),
                Effect::Commit(_) | Effect::Release => {}
            }
        }
    }
    let percents = players.iter().map(|player| 100 * player.things_up_to_date / player.things_on_screen);
    let percent = percents.min().unwrap_or(0);
    println!("things within 10 tiles that a snapshot brings up to date, worst client: {percent} %");
    println!("bytes per second, worst client   mean   busiest second   first second");
    report("down", players.iter().map(|player| &player.down_bytes[..]), MAX_DOWN_BYTES_PER_SECOND)?;
    report("up", players.iter().map(|player| &player.up_bytes[..]), MAX_UP_BYTES_PER_SECOND)
}

/// Prints the worst of the clients' figures in one direction, and fails if a client's mean is over `limit`.
fn report<'a>(direction: &str, clients: impl Iterator<Item = &'a [usize]>, limit: usize) -> Result<(), Box<dyn Error>> {
    let mut mean = 0;
    let mut busiest = 0;
    let mut first = 0;
    for bytes in clients {
        let measured = &bytes[WARM_UP_SECONDS..];
        mean = mean.max(measured.iter().sum::<usize>() / SECONDS);
        busiest = measured.iter().copied().fold(busiest, usize::max);
        first = first.max(bytes[0]);
    }
    println!("{direction:30}{mean:7}{busiest:17}{first:15}");
    if mean > limit {
        return Err(format!("{direction} is over {limit} bytes per second").into());
    }
    Ok(())
}
