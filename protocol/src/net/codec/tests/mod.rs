//! Wire format tests: a sample of every message, whose bytes are pinned by snapshot files.

mod arena;
mod campaign;
mod services;
mod tower;

use super::*;
use crate::*;

fn run_choice(fill: FillMode) -> RunChoice {
    RunChoice {
        portal: "unstable".into(),
        ruleset: "pve".into(),
        fill,
        place: Some("crypt".into()),
        vows: vec!["v".into()],
    }
}

pub(crate) fn item() -> ItemCard {
    ItemCard {
        id: ItemId(65_537),
        name: "Mace".into(),
        icon: "item.mace".into(),
        slot: Slot::Charm,
        family: "F".into(),
        rarity: Rarity::Epic,
        stats: vec![StatLine { icon: "i".into(), label: "ATK".into(), value: -3, unit: "%".into() }],
        augments: vec![None, Some("a".into())],
        note: "n".into(),
        sell_value: SellValue { crux: 55, aether: 2 },
        power: 300,
        is_starter: false,
        is_locked: true,
    }
}

pub(crate) fn consumable() -> ConsumableCard {
    ConsumableCard {
        number: 2,
        name: "Bomb".into(),
        icon: "i".into(),
        text: "t".into(),
        usage: ConsumableUse::Escape,
        count: 3,
    }
}

fn client_messages() -> Vec<ClientMessage> {
    let request = |request| ClientMessage::Request(RequestId(1 << 40), request);
    vec![
        ClientMessage::Heartbeat,
        ClientMessage::Input(Input { sequence: 200, controls: Controls::EAST, client_tick: 7, snapshots_received: 9 }),
        request(Request::CreateCharacter { name: "Ash".into(), class: "warden".into(), look: 2 }),
        request(Request::Wear(ItemId(1))),
        request(Request::TakeOff(ItemId(2))),
        request(Request::Lock { item: ItemId(3), locked: true }),
        request(Request::Discard(ItemId(4))),
        request(Request::JoinQueue(run_choice(FillMode::Nobody))),
        request(Request::JoinQueue(run_choice(FillMode::Bots))),
        request(Request::LeaveQueue),
        request(Request::Give { item: ItemId(8), to: "Ash".into() }),
        request(Request::SetPassword(Password("secret".into()))),
        request(Request::LogIn { name: "Ash".into(), password: Password("secret".into()) }),
        ClientMessage::Play { character: CharacterId(5), resuming: true },
        ClientMessage::Leave,
        ClientMessage::Command(Command::Wear(ItemId(6))),
        ClientMessage::Command(Command::Drop(ItemId(7))),
        ClientMessage::Command(Command::GiveUp),
        ClientMessage::Pause(true),
        ClientMessage::DismissReport,
        ClientMessage::Command(Command::Search),
        ClientMessage::Command(Command::Take(ItemId(9))),
        ClientMessage::Command(Command::Ping(PingKind::Exit)),
        ClientMessage::Command(Command::SpectateNext),
        ClientMessage::Command(Command::StopSpectating),
        ClientMessage::GetPlayerList,
        ClientMessage::Party(PartyOrder::Invite("a".into())),
        ClientMessage::Party(PartyOrder::Accept("a".into())),
        ClientMessage::Party(PartyOrder::Decline("a".into())),
        ClientMessage::Party(PartyOrder::Leave),
        ClientMessage::Party(PartyOrder::Kick("a".into())),
        ClientMessage::Party(PartyOrder::Spar(true)),
        ClientMessage::Chat(Channel::Team, "hi".into()),
        request(Request::Sell(vec![ItemId(10), ItemId(11)])),
        request(Request::Buy("potion".into())),
        request(Request::Deposit(12)),
        request(Request::Withdraw(13)),
        request(Request::Forge { item: ItemId(14), slot: 1, recipe: "edge".into() }),
        request(Request::ClaimBounty(BountyId(15))),
        request(Request::LearnPerk("p".into())),
        ClientMessage::Command(Command::Sell(ItemId(16))),
        ClientMessage::GetProfile,
        ClientMessage::GetCodex,
        request(Request::BuyBack(ItemId(17))),
        request(Request::Rename(CharacterId(18), "Elm".into())),
        request(Request::Delete(CharacterId(19))),
        request(Request::Undelete(CharacterId(20))),
        ClientMessage::Party(PartyOrder::DeclineQueue),
        ClientMessage::Quit,
        request(Request::ChooseAbility("a".into())),
        request(Request::WearAll(vec![ItemId(21), ItemId(22)])),
        request(Request::SaveGearSet(2)),
        ClientMessage::Command(Command::TakeAndWear(ItemId(23))),
        ClientMessage::Command(Command::ChooseBoon(24)),
        ClientMessage::Command(Command::Consume(25)),
    ]
}

fn market() -> Market {
    let goods =
        [Goods::Potion { blurb: "b".into(), belt_size: 3 }, Goods::Consumable(consumable()), Goods::Gear(item())];
    let cost = vec![CurrencyAmount { currency: Currency::Bank, amount: 4 }];
    Market {
        wares: goods.map(|goods| Ware { id: "w".into(), price: 25, goods }).into(),
        stock: vec![Ware { id: "s".into(), price: 26, goods: Goods::Gear(item()) }],
        forge_choice: Some(ForgeChoice { item: "I".into(), old: "o".into(), new: "n".into() }),
        recipes: vec![RecipeCard {
            id: "r".into(),
            name: "R".into(),
            min_stat: item().stats.remove(0),
            max_value: 5,
            odds: vec![60, 40],
            cost,
        }],
        bounties: vec![BountyCard {
            id: BountyId(6),
            task: "t".into(),
            period: "p".into(),
            progress: Gauge::new(7, 8),
            reward_icon: "i".into(),
            reward: "r".into(),
            seconds_left: 9,
            is_claimed: true,
        }],
        sold: vec![item()],
        bank_fee_percent: 10,
    }
}

fn server_messages() -> Vec<ServerMessage> {
    let character = CharacterCard {
        id: CharacterId(1),
        name: "Ash".into(),
        class: "Warden".into(),
        art: "w0".into(),
        weapon: "h".into(),
        level: 2,
        is_in_run: true,
    };
    let class =
        ClassCard { id: "w".into(), name: "W".into(), blurb: "b".into(), looks: vec!["w0".into()], weapon: "h".into() };
    let price = CurrencyAmount { currency: Currency::Aether, amount: 20 };
    let portal = PortalCard {
        id: "s".into(),
        place: None,
        name: "S".into(),
        art: "t".into(),
        blurb: "b".into(),
        cost: Some(price),
        minutes: 15,
        blocker: Some("no".into()),
        choices: vec![RunChoiceCard {
            choice: run_choice(FillMode::Anyone),
            name: "P".into(),
            blurb: "b".into(),
            has_rivals: true,
            danger: Danger::High,
        }],
    };
    let report = |outcome| {
        ServerMessage::Report(RunReport {
            outcome,
            seconds: 1,
            kills: 2,
            experience: 3,
            gained: vec![price],
            lost: vec![],
            items_gained: vec![],
            items_lost: vec![item()],
            recoverable_count: 4,
            rescued_count: 5,
            animals: vec![tower::prize()],
            podium: Some(arena::podium()),
            experience_bars: vec![ExperienceBar { level: 6, from: 7, to: 8, needed: 9 }],
            unlocks: vec!["u".into()],
            tasks: vec![TaskProgress { task: "t".into(), before: 10, after: 11, target: 12 }],
            daily_score: Some(13),
            teammates: vec![Companion {
                name: "Elm".into(),
                art: "a".into(),
                weapon: "h".into(),
                fate: CompanionFate::GotOut,
            }],
            boons: vec!["b".into()],
        })
    };
    let [first, second] = crate::snapshot::encoder::tests::two_snapshots();
    vec![
        ServerMessage::Heartbeat,
        ServerMessage::Snapshot(first),
        ServerMessage::Snapshot(second),
        ServerMessage::Answer(RequestId(1), Ok(())),
        ServerMessage::Answer(RequestId(2), Err("no".into())),
        ServerMessage::CharacterList(CharacterList {
            characters: vec![character.clone()],
            can_create: true,
            deleted: vec![DeletedCharacterCard { character: character.clone(), seconds_left: 60 }],
            logged_out_of: Some("Elm".into()),
            classes: vec![class],
            glossary: vec![CodexPage::default()],
        }),
        ServerMessage::Profile(Box::new(Profile {
            character: character.clone(),
            has_password: true,
            experience: Gauge::new(1, 2),
            crux: 3,
            bank: 4,
            aether: 5,
            cores: 6,
            potions: 7,
            stats: item().stats,
            worn: vec![item()],
            stash: vec![],
            stash_size: 48,
            pouch: vec![consumable()],
            pouch_size: 4,
            favoured: vec!["F".into()],
            gear_sets: [vec![ItemId(8)], vec![], vec![]],
            portals: vec![portal],
            places: vec![PlaceCard {
                id: "c".into(),
                name: "C".into(),
                art: "a".into(),
                modifier: "M".into(),
                modifier_text: "t".into(),
            }],
            abilities: vec![AbilityCard {
                id: "a".into(),
                name: "A".into(),
                icon: "i".into(),
                description: "d".into(),
                level: 2,
                is_chosen: true,
            }],
            perks: vec![PerkCard {
                id: "p".into(),
                name: "P".into(),
                level: 3,
                effect: "g".into(),
                description: "a".into(),
                is_chosen: true,
            }],
            market: market(),
            credits: 7,
            worn_cosmetics: vec!["w".into()],
            locked_styles_and_packs: vec![(crate::CosmeticKind::Pack, "p".into())],
            campaign: campaign::card(),
        })),
        report(RunOutcome::Extracted),
        report(RunOutcome::Died { killer: "Rattler".into() }),
        report(RunOutcome::Withdrew),
        report(RunOutcome::Refunded),
        ServerMessage::Goodbye { reason: "bye".into(), reconnect: true },
        ServerMessage::Social(Box::new(SocialState {
            party: vec![character.clone()],
            lobby: Some(arena::lobby(character.clone())),
            disconnected: vec![CharacterId(1)],
            is_sparring: true,
            services: services::card(),
            invitations: vec![],
            queue: Some(QueueCard {
                choice: run_choice(FillMode::Anyone),
                has_joined: true,
                prompt_id: 2,
                waiting: vec![QueuedPlayer { character: character.clone(), waited_secs: 7 }],
                seats: 8,
                starts_in_secs: Some(13),
                blocker: Some("h".into()),
            }),
        })),
        ServerMessage::PlayerList(vec![character]),
        ServerMessage::SquadInvitation("Ash".into()),
        ServerMessage::Chat(ChatLine { channel: Channel::Everyone, speaker: "Ash".into(), text: "hi".into() }),
        ServerMessage::Notice { text: "t".into(), kind: crate::NoticeKind::Info },
        ServerMessage::Codex(vec![CodexChapter {
            name: "C".into(),
            pages: vec![CodexPage {
                art: "a".into(),
                name: Some("N".into()),
                facts: vec!["f".into()],
                text: "t".into(),
            }],
        }]),
    ]
}

fn bytes(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(message, &mut bytes);
    bytes
}

/// Checks that each message round-trips, and returns a line for each: its variant's name and its bytes in hex.
fn hex_dump<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(messages: Vec<T>) -> String {
    let line = |message: &T| {
        assert_eq!(&decode::<T>(&bytes(message)).unwrap(), message);
        let name: String = format!("{message:?}").chars().take_while(char::is_ascii_alphabetic).collect();
        format!("{name} {}\n", hex::encode(bytes(message)))
    };
    messages.iter().map(line).collect()
}

#[test]
fn every_message_keeps_its_bytes() {
    insta::assert_snapshot!("client_messages", hex_dump(client_messages()));
    insta::assert_snapshot!("server_messages", hex_dump(server_messages()));
    insta::assert_snapshot!("tower_client_messages", hex_dump(tower::client_messages()));
    insta::assert_snapshot!("tower_server_messages", hex_dump(tower::server_messages()));
    insta::assert_snapshot!("arena_client_messages", hex_dump(arena::client_messages()));
    insta::assert_snapshot!("arena_server_messages", hex_dump(arena::server_messages()));
    insta::assert_snapshot!("campaign_client_messages", hex_dump(campaign::client_messages()));
    insta::assert_snapshot!("campaign_server_messages", hex_dump(campaign::server_messages()));
    insta::assert_snapshot!("services_client_messages", hex_dump(services::client_messages()));
    insta::assert_snapshot!("services_server_messages", hex_dump(services::server_messages()));
}

#[test]
fn every_message_of_release_2_still_decodes() {
    fn reencode<T: Serialize + DeserializeOwned>(frame: &[u8]) -> Result<Vec<u8>, Malformed> {
        decode::<T>(frame).map(|message| bytes(&message))
    }
    for line in include_str!("../../../../tests/release-2/messages.txt").lines().skip(1) {
        let frame = hex::decode(line.rsplit_once(' ').unwrap().1).unwrap();
        let reencode = if line.starts_with("client") { reencode::<ClientMessage> } else { reencode::<ServerMessage> };
        assert_eq!(reencode(&frame), Ok(frame), "{line}");
    }
}

#[test]
fn extensions_from_a_later_release_are_skipped() {
    let extensions: [Extension; 2] = [(1, b"new"), (900, &[7; 300])];
    let frame = [bytes(&ClientMessage::Pause(true)), bytes(&extensions)].concat();
    assert_eq!(decode(&frame), Ok(ClientMessage::Pause(true)));
    assert!(decode::<ClientMessage>(&frame[..frame.len() - 1]).is_err());
}

#[test]
fn a_huge_claimed_length_is_refused() {
    let frame = [vec![6], bytes(&u64::MAX)].concat();
    assert!(decode::<ServerMessage>(&frame).is_err());
}
