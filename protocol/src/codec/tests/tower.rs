//! A sample of each Tower message, for the wire format tests.

use super::item;
use crate::*;

const ACTS: [Act; 5] = [Act::Attack(1), Act::Defend, Act::Heal(2), Act::Use { supply: 3, player: 1 }, Act::Lead(2)];

pub(super) fn prize() -> Prize {
    Prize { name: "Fox".into(), art: "f".into(), rarity: Rarity::Rare, is_animal: true, source: "s".into() }
}

pub(super) fn client_messages() -> Vec<ClientMessage> {
    let orders = [
        TowerOrder::Enter { solo: true },
        TowerOrder::Join("c".into()),
        TowerOrder::Decline("c".into()),
        TowerOrder::Quit { solo: false },
        TowerOrder::StepOut,
        TowerOrder::Invite("a".into()),
        TowerOrder::Kick("a".into()),
        TowerOrder::Ready(true),
        TowerOrder::Advance,
        TowerOrder::Retreat,
        TowerOrder::Buy("b".into()),
        TowerOrder::Exchange,
        TowerOrder::Open("o".into()),
        TowerOrder::Place(AnimalId(1), Some(2)),
        TowerOrder::Arm(AnimalId(3), Some(ItemId(4))),
        TowerOrder::Train(AnimalId(5)),
        TowerOrder::Release(AnimalId(6)),
    ];
    let requests = orders.map(|order| ClientMessage::Request(RequestId(1), Request::Tower(order)));
    let acts = ACTS.map(|act| ClientMessage::Command(Command::Act(act)));
    [&requests[..], &acts, &[ClientMessage::Compare, ClientMessage::Say(Channel::Tower, "hi".into())]].concat()
}

pub(super) fn server_messages() -> Vec<ServerMessage> {
    let placing = |record| Placing { names: vec!["a".into()], floor: 7, record };
    let leaderboard = Leaderboard { active: vec![placing(None)], all_time: vec![placing(Some((2, "b".into())))] };
    let towers = [Prospect::Rest, Prospect::Onward, Prospect::Retry, Prospect::Summit].map(tower);
    [&towers[..], &battles(), &[ServerMessage::Leaderboard(leaderboard)]].concat()
}

fn scenery() -> Scenery {
    Scenery { name: "n".into(), art: "a".into(), mote: "o".into(), music: "m".into() }
}

fn supply(kind: SupplyKind) -> SupplyCard {
    SupplyCard { id: "i".into(), name: "n".into(), icon: "c".into(), blurb: "b".into(), kind, price: 90 }
}

fn tower(prospect: Prospect) -> ServerMessage {
    let member = Climber { name: "a".into(), is_inside: true, is_ready: false, animals: vec![("f".into(), (1, 2))] };
    let climb = ClimbCard {
        code: "c".into(),
        is_solo: true,
        floor: 3,
        checkpoint: 1,
        tokens: 4,
        members: vec![member],
        leader: 0,
    };
    let aftermath =
        Aftermath { heading: "h".into(), is_won: true, tokens: 5, crates: vec!["c".into()], prize: Some(prize()) };
    let animal = AnimalCard {
        id: AnimalId(6),
        name: "n".into(),
        art: "a".into(),
        blurb: "b".into(),
        rarity: Rarity::Epic,
        level: (7, 8),
        stats: item().stats,
        weapon: Some(item()),
        place: Some(1),
        training: Some(9),
        release: 10,
    };
    let odds = [1, 2, 3, 4, 90];
    ServerMessage::Tower(Box::new(TowerCard {
        tokens: 11,
        exchange: (12, 13),
        animals: vec![animal],
        stalls: 14,
        supplies: vec![(supply(SupplyKind::Orb), 15)],
        crates: vec![CrateCard {
            id: "i".into(),
            name: "n".into(),
            art: "a".into(),
            held: 16,
            odds,
            animal: 17,
            exclusive: 18,
        }],
        prizes: vec![prize()],
        record: TowerRecord { highest: 19, cycles: 20, boss_wipes: 21, rank: "r".into(), badge: "b".into() },
        climbs: vec![climb.clone()],
        invitations: vec![("a".into(), "c".into())],
        landing: Some(Landing {
            climb,
            scenery: scenery(),
            prospect,
            hint: Some("h".into()),
            advice: "a".into(),
            advised: vec!["s".into()],
            rest: 22,
            aftermath: Some(aftermath),
        }),
    }))
}

fn battles() -> Vec<ServerMessage> {
    let (combatant, counters) = (
        Combatant { name: "n".into(), art: "a".into(), health: 1 },
        [Counter::DeepFocus, Counter::Stealth, Counter::MindSight],
    );
    let kinds = [SupplyKind::Barrier, SupplyKind::Staff, SupplyKind::Counter(Counter::Stealth), SupplyKind::Speed];
    let mut card = Some(Box::new(BattleCard {
        floor: 10,
        scenery: scenery(),
        players: vec![("a".into(), vec![combatant.clone()])],
        me: 0,
        foes: vec![combatant],
        riddles: vec![Riddle { sign: "s".into(), words: "w".into() }],
        supplies: kinds.map(supply).into(),
    }));
    let hurts = [Impact::Plain, Impact::Critical, Impact::Guarded, Impact::Punishing]
        .map(|it| Happening::Hurt(Target::Foe(1), 2, it));
    let others = [
        Happening::Acted(1, Act::Defend),
        Happening::Healed(Target::Animal(1, 2), 3),
        Happening::Raised(Target::Foe(0)),
    ];
    let mut cues: Vec<Cue> = hurts.into_iter().chain(others).map(Cue::Battle).collect();
    let tells = [
        Tell::Gaze((1, 2)),
        Tell::Hearing,
        Tell::Mark(1),
        Tell::Shame { is_enraged: true },
        Tell::Lag { stretch: 3, patience: 4 },
        Tell::Mirror(Window::Open, (5, 6)),
        Tell::Mirror(Window::Closing, (5, 6)),
        Tell::Illusion { is_shuffling: true },
        Tell::Strings(Window::Shut, (7, 8)),
        Tell::Regrowth { is_broken: true, span: (9, 10), burst: 11 },
    ];
    let battle = |(tell, stage)| {
        let fighters = Fighters {
            health: [1].into(),
            lead: 2,
            guard: 3,
            barrier: 4,
            speed: 5,
            counters: counters.into(),
            is_away: true,
        };
        let blow = Some(Blow { windup: (6, 7), player: 1, animal: Some(2) });
        let state = BattleState {
            tick: 8,
            stage,
            players: [fighters].into(),
            foes: [FoeState { health: Some(9), blow, has_shadow: true }].into(),
            tell: Some((1, tell)),
            cooldowns: [(1, 2), (3, 4), (5, 6), (7, 8)],
            guard_ticks: 9,
            supplies: [10].into(),
        };
        ServerMessage::Battle { card: card.take(), state, cues: std::mem::take(&mut cues).into() }
    };
    let stages = [BattleStage::Lull, BattleStage::Fighting, BattleStage::Won, BattleStage::Lost];
    tells.into_iter().zip(stages.into_iter().cycle()).map(battle).collect()
}
