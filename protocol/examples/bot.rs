//! A bot that creates a character, plays one dungeon run alone, and prints how it ended. It uses only this crate.
//!
//! `cargo run -p blackthorn-protocol --example bot -- HOST:PORT`

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use blackthorn_protocol::ClientEvent::{Answer, Message, ServerKey};
use blackthorn_protocol::*;

const TICK: Duration = Duration::from_micros(33_333);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut socket = TcpStream::connect(std::env::args().nth(1).ok_or("give the server's HOST:PORT")?)?;
    socket.set_nodelay(true).and(socket.set_nonblocking(true))?;
    let (mut client, mut key, mut has_queued) = (Client::default(), [0; 32], false);
    getrandom::fill(&mut key)?;
    client.connect(SecretKey(key));
    loop {
        std::thread::sleep(TICK);
        client.advance(TICK);
        let mut bytes = Vec::new();
        let is_open = socket.read_to_end(&mut bytes).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        client.receive(&bytes);
        while let Some(event) = client.poll()? {
            match event {
                ServerKey(_) => client.trust_server(),
                Message(ServerMessage::CharacterList(list)) => match list.characters.first() {
                    Some(card) => client.send(&ClientMessage::Play { character: card.id, resuming: false }),
                    None => {
                        let (name, class) = (format!("Bot{}", getrandom::u32()? >> 8), list.classes[0].id.clone());
                        client.request(RequestId(1), Request::CreateCharacter { name, class, look: 0 });
                    }
                },
                Message(ServerMessage::Profile(profile)) if !std::mem::replace(&mut has_queued, true) => {
                    client.request(RequestId(2), Request::JoinQueue(profile.portals[0].choices[0].choice.clone()));
                }
                Message(ServerMessage::Pledge(pledge)) => {
                    getrandom::fill(&mut key)?;
                    client.send(&ClientMessage::ContributeSeed(pledge.run, key));
                }
                Message(ServerMessage::Report(report)) => {
                    return Ok(writeln!(std::io::stdout(), "{:?}", report.outcome)?);
                }
                Message(ServerMessage::Goodbye { reason, .. }) | Answer { result: Err(reason), .. } => Err(reason)?,
                _ => {}
            }
        }
        is_open.then_some(()).ok_or("the connection has closed")?;
        if let Some(controls) = choose_buttons(client.replica(), client.predictor().body().position) {
            client.send_input(controls, client.replica().tick());
        }
        let written = socket.write(client.outgoing())?;
        client.mark_sent(written);
    }
}

/// Fights what is in reach, explores until it has found an exit with no lock, and leaves by that.
fn choose_buttons(world: &Replica, here: Point) -> Option<Controls> {
    let (run, terrain) = (world.status().run.as_ref()?, world.terrain());
    let is_in_reach = |thing: &Thing| here.within(thing.position, world.loadout().move_config.attack_reach.into());
    if let Some((enemy, _)) = world.visible_things().find(|(it, kind)| it.is_hostile(kind) && is_in_reach(it)) {
        let potion = if run.health.current < run.health.max / 3 { Controls::POTION } else { Controls::NONE };
        return Some(Controls::towards(here.angle_to(enemy.position)) | Controls::ATTACK | potion);
    }
    let exit = run.exits.iter().find(|exit| exit.lock.is_none()).map(|exit| exit.tile);
    let is_unexplored = |tile| !terrain.kind(tile).solid && world.visibility().get(tile) == Visibility::Hidden;
    let goals = terrain.tiles().filter(|&tile| exit.map_or_else(|| is_unexplored(tile), |exit| exit == tile));
    Some(match DijkstraMap::from_walkable(terrain, goals, u16::MAX).next_step(here.tile()) {
        Some(next) => Controls::towards(here.angle_to(next.centre())),
        None if run.extracting.is_none() => Controls::EXTRACT,
        None => Controls::NONE,
    })
}
