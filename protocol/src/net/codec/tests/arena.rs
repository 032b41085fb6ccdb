//! A sample of each arena message, for the wire format tests.

use std::sync::Arc;

use crate::*;

pub fn podium() -> Podium {
    let rows = vec![PodiumRow { place: 1, name: "Ash".into(), score: "300".into() }];
    Podium { game: "G".into(), heading: "H".into(), is_won: true, rows }
}

pub fn lobby(host: CharacterCard) -> ArenaLobby {
    let settings = vec![LobbySetting { label: "L".into(), value: "V".into() }];
    ArenaLobby {
        art: "a".into(),
        blurb: "b".into(),
        settings,
        members: vec![LobbyMember { character: host, is_in_town: true }],
        bot_count: 3,
        blocker: Some("no".into()),
    }
}

pub fn client_messages() -> Vec<ClientMessage> {
    use ArenaOrder::*;
    let cycle = CycleSetting { index: 2, forwards: true };
    let orders = [Browse, Host, Join("Ash".into()), Leave, cycle, Kick("Rue".into()), Start, ChooseGame("g".into())];
    let seed_messages = [ClientMessage::ContributeSeed(RunId(300), [5; 32]), ClientMessage::GetSeedReveal(RunId(300))];
    orders.into_iter().map(ClientMessage::Arena).chain(seed_messages).collect()
}

pub fn server_messages() -> Vec<ServerMessage> {
    let cell = Cell(3, 19);
    let players = vec![CandyPlayerCard { name: "Ash".into(), art: "a".into() }];
    let phases = vec!["P".into()];
    let tuning = CandyTuning { step_ticks: 6, cleanser_steps: 5 };
    let shot = Shot { top_left: cell, size: (1, 2), land_tick: 400 };
    let card = CandyCard {
        players,
        me: 0,
        span: TickSpan { start: 90, end: 5490 },
        phases,
        tuning,
        smack_recharge_ticks: 240,
        flight_ticks: 30,
        music: "m".into(),
    };
    let runner = Runner {
        cell,
        facing: Direction::West,
        step_cooldown: 2,
        has_cleanser: true,
        cleanser_steps_left: 4,
        is_trapped: false,
        is_stunned: true,
    };
    let players = vec![CandyPlayerState { runner, score: 190, place: 1, is_charged: true, has_left: false }];
    let private = CandyPrivateState {
        pattern: [0, 1, 2, 3, 0, 1, 2, 3, 0],
        filled_mask: 5,
        smack_ready_tick: 6,
        trapped_until: 7,
    };
    let state = CandyState { tick: 380, players: players.into(), shots: [shot].into(), private };
    let sweets = [Sweet { cell, colour: 2 }].into();
    let view = CandyView { card: Arc::new(card), sticky: shot.cells().collect(), sweets, state };
    let events = [
        CandyEvent::Collected(1),
        CandyEvent::PatternCompleted { player: 1, points: 100 },
        CandyEvent::Landed(shot),
        CandyEvent::Smacked { attacker: 1, victim: 2, cell },
        CandyEvent::Clashed { first: 1, second: 2 },
    ];
    vec![
        ServerMessage::ArenaLobbies {
            games: vec![ArenaGameCard { id: "g".into(), name: "G".into(), art: "a".into(), blurb: "B".into() }],
            lobbies: vec![ArenaLobbyListing {
                host: "Ash".into(),
                game: "G".into(),
                player_count: 2,
                is_playing: true,
            }],
        },
        ServerMessage::Candy {
            snapshot: CandySnapshot::new(None, &view),
            acked_input: None,
            events: events.map(GameEvent::Candy).into(),
        },
        ServerMessage::Candy {
            snapshot: CandySnapshot::new(Some(&view), &view),
            acked_input: Some(9),
            events: [].into(),
        },
        ServerMessage::Pledge(Pledge { run: RunId(300), title: "T".into(), roster: vec!["Ash".into()], hash: [1; 32] }),
        ServerMessage::UnknownRun(RunId(3)),
        ServerMessage::Reveal {
            run: RunId(300),
            reveal: SeedReveal { secret: [2; 32], values: vec![Some([5; 32]), None] },
            is_aborted: true,
        },
    ]
}
