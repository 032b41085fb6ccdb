//! Bandwidth benchmark: measures the bytes that each of eight players sends and receives over the real `Link`, in a
//! fight with forty enemies. It fails if any client's mean exceeds a limit, or if a thing near a client is missing or
//! misplaced in its replica.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use blackthorn_game::content::{Content, TICK_RATE};
use blackthorn_game::mode::{Commit, Effect, GameMode, Input, Seat};
use blackthorn_game::modes::dungeon::Dungeon;
use blackthorn_game::modes::dungeon::bot::Bot;
use blackthorn_game::sim::headless;
use protocol::{
    Client, ClientEvent, ClientMessage, Encoder, GameEvent, LinkEvent, SecretKey, ServerLink, ServerMessage, TILE,
};

const ENEMIES: usize = 40;
/// The first seconds carry the map and the archetypes, so they are left out of the mean.
const WARM_UP_SECONDS: usize = 2;
/// The measured time. It ends before the exits open at one minute, when bots could leave.
const SECONDS: usize = 55;
const MAX_DOWN_BYTES_PER_SECOND: usize = 1500;
const MAX_UP_BYTES_PER_SECOND: usize = 1000;
const PLAYERS: u8 = 8;
/// The distance within which a thing counts as on screen, in world units.
const SCREEN_RANGE: i32 = 10 * TILE;
/// The limit on the distance between a thing on screen and a client's copy of it, in world units.
const MAX_ERROR: i32 = TILE / 4;
const TICKS_PER_SNAPSHOT: u32 = 2;

struct Player {
    client: Client,
    server: ServerLink,
    encoder: Encoder,
    bot: Bot,
    events: Vec<GameEvent>,
    last_input: Option<u8>,
    /// The bytes downloaded in each second.
    down_bytes: Vec<usize>,
    /// The bytes uploaded in each second.
    up_bytes: Vec<usize>,
    /// How far each thing on screen was from its true position after each snapshot, in world units.
    errors: Vec<i32>,
}

impl Player {
    fn connect(seat: u8) -> Result<Self, Box<dyn Error>> {
        let mut player = Self {
            client: Client::default(),
            server: ServerLink::accept(SecretKey([9; 32])),
            encoder: Encoder::default(),
            bot: Bot::new(u64::from(seat).into(), 0),
            events: Vec::new(),
            last_input: None,
            down_bytes: Vec::new(),
            up_bytes: Vec::new(),
            errors: Vec::new(),
        };
        player.client.connect(SecretKey([seat; 32]));
        while !player.server.is_open() {
            player.download()?;
            player.upload()?;
        }
        Ok(player)
    }

    /// Delivers the server's outgoing bytes, and returns their count.
    fn download(&mut self) -> Result<usize, Box<dyn Error>> {
        let count = self.server.outgoing().len();
        self.client.receive(self.server.outgoing());
        self.server.mark_sent(count);
        while let Some(event) = self.client.poll()? {
            if let ClientEvent::ServerKey(_) = event {
                self.client.trust_server();
            }
        }
        Ok(count)
    }

    /// Delivers the client's outgoing bytes, and returns their count.
    fn upload(&mut self) -> Result<usize, Box<dyn Error>> {
        let count = self.client.outgoing().len();
        self.server.receive(self.client.outgoing());
        self.client.mark_sent(count);
        while let Some(event) = self.server.poll()? {
            if let LinkEvent::Message(ClientMessage::Input(input)) = event {
                self.last_input = Some(input.sequence);
            }
        }
        Ok(count)
    }

    fn play(&mut self, seat: Seat, dungeon: &Dungeon, inputs: &mut Vec<(Seat, Input)>) -> Result<(), Box<dyn Error>> {
        let second = (dungeon.tick() / TICK_RATE) as usize;
        self.down_bytes.resize(second + 1, 0);
        self.up_bytes.resize(second + 1, 0);
        self.client.advance(Duration::from_secs(1) / TICK_RATE);
        if dungeon.tick().is_multiple_of(TICKS_PER_SNAPSHOT) {
            let view = dungeon.view(seat).ok_or("a hero has left the fight")?;
            let snapshot = self.encoder.encode(&view, self.last_input, &std::mem::take(&mut self.events));
            self.server.send(&ServerMessage::Snapshot(snapshot))?;
            self.down_bytes[second] += self.download()?;
            for thing in view.things.iter().filter(|thing| view.body.position.within(thing.position, SCREEN_RANGE)) {
                let copy = self.client.replica().thing(thing.id).ok_or("a thing on screen has not been sent")?;
                self.errors.push(copy.position.distance(thing.position));
            }
        }
        let controls = self.bot.think(self.client.replica(), self.client.predictor().body());
        self.client.send_input(controls, self.client.replica().tick());
        self.up_bytes[second] += self.upload()?;
        inputs.push((seat, Input::Controls { controls, lag: 2 }));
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
    let errors: Vec<i32> = players.iter().flat_map(|player| player.errors.iter().copied()).collect();
    let worst = errors.iter().copied().max().unwrap_or(0);
    let tiles = |units: f64| units / f64::from(TILE);
    let mean = errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64;
    println!("error in position within 10 tiles: mean {:.3} tiles, worst {:.3}", tiles(mean), tiles(worst.into()));
    if worst > MAX_ERROR {
        return Err("a thing on screen is over a quarter of a tile from its place".into());
    }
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
