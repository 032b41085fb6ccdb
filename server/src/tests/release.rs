//! Tests that a database from each release, copied in the middle of play, still loads without loss.

use std::fmt::Write;
use std::path::Path;

use protocol::{CosmeticKind, ItemCard, Password, QuestStage};

use super::*;

/// Describes a character's stored possessions. Item names and stats are left out, because they come from the content,
/// which may change.
async fn describe_possessions(server: &Server, key: SecretKey) -> String {
    let mut client = TestClient::with_key(server, key);
    wait_for!(client, ServerMessage::CharacterList(_) => client.select_character(false));
    let items = |cards: &[ItemCard]| {
        cards.iter().map(|it| (it.id.0, it.rarity, it.augments.iter().flatten().count())).collect::<Vec<_>>()
    };
    let mut text = String::new();
    let mut profile = None;
    let tower = loop {
        let ClientEvent::Message(message) = client.next_event().await else { continue };
        match message {
            ServerMessage::Goodbye { reason, .. } => return reason,
            ServerMessage::Report(report) => {
                write!(text, "{:?} with {:?}; ", report.outcome, items(&report.items_gained)).unwrap();
                client.send(ClientMessage::DismissReport);
            }
            ServerMessage::Profile(latest) => profile = Some(latest),
            ServerMessage::Tower(tower) => break tower,
            _ => {}
        }
    };
    let Profile { character, crux, bank, aether, cores, worn, stash, .. } = *profile.unwrap();
    let worn = items(&worn.into_iter().filter(|item| !item.is_starter).collect::<Vec<_>>());
    let stash = items(&stash);
    let animals =
        tower.animals.iter().map(|it| (it.id.0, it.level.current, it.team_slot, it.weapon.as_ref().map(|it| it.id.0)));
    let climbs: Vec<_> = tower.climbs.iter().map(|climb| (&climb.code, climb.floor)).collect();
    let balances = [crux, bank, aether, cores, tower.tokens];
    let animals = animals.collect::<Vec<_>>();
    format!(
        "{text}{} has {balances:?}, wears {worn:?}, stashes {stash:?}, keeps {animals:?}, climbs {climbs:?}",
        character.name
    )
}

/// Describes what release 2 added to a character: the story, the town, gear sets, the pouch and cosmetics.
async fn describe_progress(server: &Server, key: SecretKey) -> String {
    let mut client = TestClient::with_key(server, key);
    wait_for!(client, ServerMessage::CharacterList(_) => client.select_character(false));
    let profile = wait_for!(client, ServerMessage::Profile(profile) => profile);
    client.send(ClientMessage::GetCosmetics);
    let cosmetics = wait_for!(client, ServerMessage::Cosmetics(cosmetics) => cosmetics);
    let Profile { character, campaign, gear_sets, pouch, .. } = *profile;
    let quests = campaign.quests.iter().filter(|it| matches!(it.stage, QuestStage::Active | QuestStage::Done));
    let quests = Vec::from_iter(quests.map(|it| (&it.id, it.progress.current)));
    let built = Vec::from_iter(campaign.upgrades.iter().filter(|it| it.is_built).map(|it| &it.id));
    let gear_sets = gear_sets.map(|set| Vec::from_iter(set.iter().map(|item| item.0)));
    let pouch = Vec::from_iter(pouch.iter().map(|it| it.count));
    let pets =
        Vec::from_iter(cosmetics.iter().filter(|it| it.kind == CosmeticKind::Pet && it.is_unlocked).map(|it| &it.id));
    format!(
        "level {}, quests {quests:?}, built {built:?}, sets {gear_sets:?}, pouch {pouch:?}, pets {pets:?}",
        character.level
    )
}

/// Returns each line of a fixture's list: a device's secret key, and a description of its character.
fn devices(list: &str) -> impl Iterator<Item = (SecretKey, &str)> {
    let lines = list.lines().map(|line| line.split_once(' ').unwrap());
    lines.map(|(key, description)| (SecretKey(hex::FromHex::from_hex(key).unwrap()), description))
}

/// Starts a server on a release's database, and checks what each character has once the open runs are refunded.
async fn start_and_check(folder: &Path, database: &[u8], holdings: &str) -> Server {
    std::fs::write(folder.join("blackthorn.db"), database).unwrap();
    assert!(store::backup::archive::audit_path(folder).unwrap().open_runs > 0);
    let server = start(folder).await;
    for (key, expected) in devices(holdings) {
        assert_eq!(describe_possessions(&server, key).await, expected);
    }
    assert_eq!(store::backup::archive::audit_path(folder).unwrap().faults, [""; 0]);
    server
}

#[tokio::test(start_paused = true)]
async fn the_first_releases_database_loads_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    let database = include_bytes!("../../tests/release-1/blackthorn.db");
    let server = start_and_check(folder.path(), database, include_str!("../../tests/release-1/holdings.txt")).await;
    assert_eq!(server.public_key().to_string(), "AE5A-914E-F702-A4E6-E1A3");
    let log_in = Request::LogIn { name: "Actor0".into(), password: Password("sloe gin".into()) };
    assert_eq!(TestClient::connect(&server, 1).await.request(log_in).await, Ok(()));
    assert_eq!(store::backup::archive::audit_path(folder.path()).unwrap().faults, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn the_second_releases_database_loads_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    let database = include_bytes!("../../tests/release-2/blackthorn.db");
    let server = start_and_check(folder.path(), database, include_str!("../../tests/release-2/holdings.txt")).await;
    for (key, expected) in devices(include_str!("../../tests/release-2/progress.txt")) {
        assert_eq!(describe_progress(&server, key).await, expected);
    }
    assert_eq!(server.public_key().to_string(), "AE5A-914E-F702-A4E6-E1A3");
}
