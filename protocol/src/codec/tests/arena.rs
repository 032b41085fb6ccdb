//! A sample of each arena message, for the wire format tests.

use std::sync::Arc;

use crate::*;

pub fn podium() -> Podium {
    Podium { game: "G".into(), heading: "H".into(), is_won: true, rows: vec![(1, "Ash".into(), "300".into())] }
}

pub fn tent(host: CharacterCard) -> TentCard {
    let dials = vec![Dial { label: "L".into(), value: "V".into() }];
    TentCard {
        art: "a".into(),
        blurb: "b".into(),
        dials,
        members: vec![(host, true)],
        bots: 3,
        barred: Some("no".into()),
    }
}

pub fn client_messages() -> Vec<ClientMessage> {
    use ArenaOrder::*;
    let orders = [Browse, Host, Join("Ash".into()), Leave, Turn(2, true), Expel("Rue".into()), Start];
    let draws = [ClientMessage::Contribute(RunId(300), [5; 32]), ClientMessage::Audit(RunId(300))];
    orders.into_iter().map(ClientMessage::Arena).chain(draws).collect()
}

pub fn server_messages() -> Vec<ServerMessage> {
    let (cell, players, phases) = (Cell(3, 19), vec![("Ash".into(), "a".into())], vec!["P".into()]);
    let (pace, shot) = (Pace { stride: 6, cleanses: 5 }, Shot { corner: cell, size: (1, 2), lands: 400 });
    let card = CandyCard { players, me: 0, span: (90, 5490), phases, pace, refill: 240, flight: 30, music: "m".into() };
    let runner = Runner {
        cell,
        facing: Way::West,
        stride: 2,
        has_cleanser: true,
        cleansing: 4,
        is_trapped: false,
        is_stunned: true,
    };
    let players = vec![Contestant { runner, score: 190, place: 1, is_charged: true, is_out: false }];
    let hand = Hand { pattern: [0, 1, 2, 3, 0, 1, 2, 3, 0], filled: 5, smack: 6, free: 7 };
    let state = CandyState { tick: 380, players: players.into(), shots: [shot].into(), hand };
    let view = CandyView { card: Arc::new(card), sticky: shot.cells().collect(), sweets: [(cell, 2)].into(), state };
    let mishaps = [
        Mishap::Collected(1),
        Mishap::Finished(1, 100),
        Mishap::Landed(shot),
        Mishap::Smacked(1, 2, cell),
        Mishap::Clashed(1, 2),
    ];
    vec![
        ServerMessage::Tents(vec![TentListing { host: "Ash".into(), game: "G".into(), people: 2, is_playing: true }]),
        ServerMessage::Candy {
            snapshot: CandySnapshot::new(None, &view),
            answered: None,
            cues: mishaps.map(Cue::Candy).into(),
        },
        ServerMessage::Candy { snapshot: CandySnapshot::new(Some(&view), &view), answered: Some(9), cues: [].into() },
        ServerMessage::Pledge(Pledge { run: RunId(300), title: "T".into(), roster: vec!["Ash".into()], hash: [1; 32] }),
        ServerMessage::UnknownRun(RunId(3)),
        ServerMessage::Reveal {
            run: RunId(300),
            draw: Draw { secret: [2; 32], values: vec![Some([5; 32]), None] },
            is_aborted: true,
        },
    ]
}
