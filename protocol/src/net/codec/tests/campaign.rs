//! A sample of each campaign message, for the wire format tests.

use crate::*;

fn scene() -> Scene {
    let page = ScenePage { art: "a".into(), text: "t".into() };
    Scene { name: "S".into(), music: Some("m".into()), pages: vec![page.clone()], credits: vec![page] }
}

pub fn card() -> CampaignCard {
    let crux = RewardCard::Currency(CurrencyAmount { currency: Currency::Crux, amount: 1 });
    let quest = |stage| QuestCard {
        id: "q".into(),
        name: "Q".into(),
        is_main: true,
        stage,
        keeper: ThingId(2),
        keeper_art: "k".into(),
        next_step: "n".into(),
        directions: "d".into(),
        progress: Gauge::new(3, 4),
        place: Some("p".into()),
        portals: vec!["u".into()],
        pages: vec!["t".into()],
        scene: None,
        rewards: vec![RewardCard::Item(Rarity::Rare)],
    };
    let prop = SceneryProp { art: "a".into(), tile: Tile::new(5, 6), is_flat: true, glow: None };
    CampaignCard {
        quests: [QuestStage::NeedsLevel, QuestStage::Offered, QuestStage::Active, QuestStage::Done].map(quest).into(),
        lines: vec![KeeperLine {
            id: "l".into(),
            keeper: ThingId(7),
            text: "t".into(),
            is_fresh: true,
            is_reaction: false,
        }],
        scenery: TownScenery { props: vec![prop], ambient: Some([8, 9, 10]) },
        upgrades: vec![UpgradeCard {
            id: "u".into(),
            name: "U".into(),
            text: "t".into(),
            effect: "e".into(),
            icon: "i".into(),
            art: "a".into(),
            price: 11,
            needs: Some("N".into()),
            is_built: false,
        }],
        vows: vec![VowCard { id: "v".into(), name: "V".into(), text: "t".into(), pay_percent: 12 }],
        daily: Some(DailyCard {
            place: "P".into(),
            art: "a".into(),
            class: "C".into(),
            hero_art: ["h".into(), "w".into()],
            level: 13,
            vows: vec!["V".into()],
            reward: Some(crux),
        }),
        unclaimed: vec![crux],
        prologue: Some(scene()),
    }
}

pub fn client_messages() -> Vec<ClientMessage> {
    let requests = [
        Request::ChooseAugment(true),
        Request::AcceptQuest("q".into()),
        Request::FinishQuest("q".into()),
        Request::TrackQuest("q".into()),
        Request::CollectRewards,
        Request::Build("u".into()),
        Request::StartDailyRun,
        Request::WearCosmetic("c".into()),
        Request::TakeOffCosmetic(CosmeticKind::Pet),
    ];
    let requests = requests.into_iter().map(|request| ClientMessage::Request(RequestId(1), request));
    requests
        .chain([ClientMessage::GetJournal, ClientMessage::MarkLineHeard("l".into()), ClientMessage::GetCosmetics])
        .collect()
}

pub fn server_messages() -> Vec<ServerMessage> {
    let milestone = MilestoneCard {
        name: "M".into(),
        text: "t".into(),
        art: "a".into(),
        progress: Gauge::new(1, 2),
        reward: RewardCard::Item(Rarity::Epic),
        is_claimed: true,
    };
    let cosmetic = CosmeticCard {
        id: "c".into(),
        kind: CosmeticKind::Trail,
        name: "N".into(),
        text: "t".into(),
        art: "a".into(),
        other_class: Some("C".into()),
        is_unlocked: true,
        credits: Some(9),
        unlock: "u".into(),
    };
    vec![
        ServerMessage::Cosmetics(vec![cosmetic]),
        ServerMessage::Journal(Box::new(Journal {
            scenes: vec![scene()],
            levels: vec![milestone.clone()],
            trophies: vec![milestone],
            vow_records: vec![VowRecord {
                portal: "p".into(),
                class: "C".into(),
                name: "Ash".into(),
                vows: 3,
                seconds: 4,
            }],
            daily_scores: vec![DailyScore { place: 5, name: "Ash".into(), score: 6 }],
            best_daily_score: 7,
        })),
    ]
}
