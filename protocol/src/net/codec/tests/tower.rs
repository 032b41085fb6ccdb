//! A sample of each Tower message, for the wire format tests.

use super::item;
use crate::*;

const ACTS: [BattleAction; 5] = [
    BattleAction::Attack(1),
    BattleAction::Defend,
    BattleAction::Heal(2),
    BattleAction::Use { supply: 3, player: 1 },
    BattleAction::Lead(2),
];

pub(super) fn prize() -> Prize {
    Prize { name: "Fox".into(), art: "f".into(), rarity: Rarity::Rare, is_animal: true, source: "s".into() }
}

pub(super) fn client_messages() -> Vec<ClientMessage> {
    let orders = [
        TowerOrder::Enter { solo: true },
        TowerOrder::Join("c".into()),
        TowerOrder::Decline("c".into()),
        TowerOrder::Quit { solo: false },
        TowerOrder::ReturnToTown,
        TowerOrder::Invite("a".into()),
        TowerOrder::Kick("a".into()),
        TowerOrder::Ready(true),
        TowerOrder::StartBattle,
        TowerOrder::ReturnToCheckpoint,
        TowerOrder::Buy("b".into()),
        TowerOrder::Exchange,
        TowerOrder::OpenCrate("o".into()),
        TowerOrder::SetTeamSlot(AnimalId(1), Some(2)),
        TowerOrder::SetWeapon(AnimalId(3), Some(ItemId(4))),
        TowerOrder::Train(AnimalId(5)),
        TowerOrder::Release(AnimalId(6)),
        TowerOrder::UseSupply { supply: "s".into(), member: "a".into(), animal: 2 },
    ];
    let requests = orders.map(|order| ClientMessage::Request(RequestId(1), Request::Tower(order)));
    let acts = ACTS.map(|act| ClientMessage::Command(Command::Act(act)));
    [&requests[..], &acts, &[ClientMessage::GetLeaderboard, ClientMessage::Chat(Channel::Tower, "hi".into())]].concat()
}

pub(super) fn server_messages() -> Vec<ServerMessage> {
    let row = |record| LeaderboardRow { names: vec!["a".into()], floor: 7, record };
    let leaderboard = Leaderboard {
        active: vec![row(None)],
        all_time: vec![row(Some(LeaderboardRecord { cycles: 2, badge: "b".into() }))],
    };
    let towers =
        [LandingKind::SafeFloor, LandingKind::BetweenFights, LandingKind::Retry, LandingKind::Summit].map(tower);
    [&towers[..], &battles(), &[ServerMessage::Leaderboard(leaderboard)]].concat()
}

fn scenery() -> Scenery {
    Scenery { name: "n".into(), art: "a".into(), particle: "o".into(), music: "m".into() }
}

fn supply(kind: SupplyKind) -> SupplyCard {
    SupplyCard { id: "i".into(), name: "n".into(), icon: "c".into(), blurb: "b".into(), kind, price: 90 }
}

fn lead_move() -> MoveCard {
    MoveCard {
        name: "n".into(),
        blurb: "b".into(),
        icon: "i".into(),
        effect: "e".into(),
        sound: "s".into(),
        every: 3,
        role: MoveRole::Control,
    }
}

fn enemy_trait() -> TraitCard {
    TraitCard { name: "n".into(), icon: "i".into(), blurb: "b".into(), kind: TraitKind::Fuse }
}

fn tower(kind: LandingKind) -> ServerMessage {
    let animals = vec![SquadAnimalCard { name: "n".into(), art: "f".into(), health: Gauge::new(1, 2) }];
    let member = SquadMemberCard { name: "a".into(), is_in_tower: true, is_ready: false, animals };
    let climb = ClimbCard {
        code: "c".into(),
        is_solo: true,
        floor: 3,
        checkpoint: 1,
        tokens: 4,
        members: vec![member],
        leader: 0,
    };
    let last_battle =
        BattleSummary { heading: "h".into(), is_won: true, tokens: 5, crates: vec!["c".into()], prize: Some(prize()) };
    let animal = AnimalCard {
        id: AnimalId(6),
        name: "n".into(),
        art: "a".into(),
        blurb: "b".into(),
        lead_move: Some(lead_move()),
        rarity: Rarity::Epic,
        level: Gauge::new(7, 8),
        stats: item().stats,
        weapon: Some(item()),
        team_slot: Some(1),
        train_cost: Some(9),
        release_value: 10,
    };
    let odds = [1, 2, 3, 4, 90];
    ServerMessage::Tower(Box::new(TowerCard {
        tokens: 11,
        exchange: ExchangeRate { crux: 12, tokens: 13 },
        animals: vec![animal],
        stable_size: 14,
        supplies: vec![OwnedSupply { card: supply(SupplyKind::Orb), owned: 15 }],
        crates: vec![CrateCard {
            id: "i".into(),
            name: "n".into(),
            art: "a".into(),
            owned: 16,
            odds,
            animal_percent: 17,
            exclusive_percent: 18,
        }],
        prizes: vec![prize()],
        record: TowerRecord { highest_floor: 19, cycles: 20, boss_wipes: 21, rank: "r".into(), badge: "b".into() },
        climbs: vec![climb.clone()],
        invitations: vec![SquadInvitation { host: "a".into(), code: "c".into() }],
        landing: Some(Landing {
            climb,
            scenery: scenery(),
            kind,
            hint: Some("h".into()),
            next_enemies: vec![NextEnemy { name: "n".into(), count: 2, enemy_trait: Some(enemy_trait()) }],
            advice: Some("a".into()),
            advised_supplies: vec!["s".into()],
            wipe_cooldown_secs: 22,
            last_battle: Some(last_battle),
        }),
    }))
}

fn battles() -> Vec<ServerMessage> {
    let combatant = Combatant {
        name: "n".into(),
        art: "a".into(),
        max_health: 1,
        lead_move: Some(lead_move()),
        enemy_trait: Some(enemy_trait()),
    };
    let counters = [CounterPotion::DeepFocus, CounterPotion::Stealth, CounterPotion::MindSight];
    let kinds =
        [SupplyKind::Barrier, SupplyKind::Staff, SupplyKind::Counter(CounterPotion::Stealth), SupplyKind::Speed];
    let mut card = Some(Box::new(BattleCard {
        floor: 10,
        scenery: scenery(),
        players: vec![BattlePlayerCard { name: "a".into(), animals: vec![combatant.clone()] }],
        me: 0,
        enemies: vec![combatant],
        mechanics: vec![MechanicCard { icon: "s".into(), hint: "w".into() }],
        knows_answer: true,
        new_trait: Some(0),
        supplies: kinds.map(supply).into(),
    }));
    let hurts = [HitKind::Normal, HitKind::Critical, HitKind::Guarded, HitKind::Penalty, HitKind::Indirect]
        .map(|it| BattleEvent::Hurt(Target::Enemy(1), 2, it));
    let others = [
        BattleEvent::Acted(1, BattleAction::Defend),
        BattleEvent::Healed(Target::Animal { player: 1, animal: 2 }, 3),
        BattleEvent::Revived(Target::Enemy(0)),
        BattleEvent::MoveUsed { player: 1, animal: 2, enemy: 3 },
        BattleEvent::Missed(Target::Animal { player: 1, animal: 2 }),
        BattleEvent::TraitTriggered(3),
    ];
    let mut events: Vec<GameEvent> = hurts.into_iter().chain(others).map(GameEvent::Battle).collect();
    let tells = [
        Tell::Gaze(TickSpan { start: 1, end: 2 }),
        Tell::Hearing,
        Tell::Mark(1),
        Tell::Shame { is_enraged: true },
        Tell::Lag { cooldown_percent: 3, penalty_until: 4 },
        Tell::Mirror(SafeWindow::Open, TickSpan { start: 5, end: 6 }),
        Tell::Mirror(SafeWindow::Closing, TickSpan { start: 5, end: 6 }),
        Tell::Illusion { is_shuffling: true },
        Tell::Strings(SafeWindow::Shut, TickSpan { start: 7, end: 8 }),
        Tell::Regrowth { is_interrupted: true, span: TickSpan { start: 9, end: 10 }, interrupt_percent: 11 },
    ];
    let battle = |(tell, stage)| {
        let player = BattlePlayerState {
            health: [1].into(),
            lead: 2,
            charge: 1,
            status: TeamStatus::THORNS,
            guard_until: 3,
            barrier_until: 4,
            speed_until: 5,
            counter_potions: counters.into(),
            is_disconnected: true,
        };
        let attack = Some(IncomingAttack {
            windup: TickSpan { start: 6, end: 7 },
            player: 1,
            animal: Some(2),
            kind: IncomingAttackKind::Stalking,
        });
        let state = BattleState {
            tick: 8,
            stage,
            players: [player].into(),
            enemies: [BattleEnemyState {
                health: Some(9),
                attack,
                has_shadow: true,
                status: EnemyStatus::STUNNED,
                trait_percent: Some(12),
            }]
            .into(),
            mechanic: Some(ActiveMechanic { index: 1, tell }),
            cooldowns: [(1, 2), (3, 4), (5, 6), (7, 8)]
                .map(|(ready_tick, next_ticks)| CooldownState { ready_tick, next_ticks }),
            guard_ticks: 9,
            supplies: [10].into(),
        };
        ServerMessage::Battle { card: card.take(), state, events: std::mem::take(&mut events).into() }
    };
    let stages = [BattleStage::Intermission, BattleStage::Fighting, BattleStage::Won, BattleStage::Lost];
    tells.into_iter().zip(stages.into_iter().cycle()).map(battle).collect()
}
