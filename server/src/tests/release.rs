//! Tests that a database from the first release, copied in the middle of play, still loads without loss.

use std::fmt::Write;

use protocol::{ItemCard, Password};

use super::*;

/// One line for each device: its secret key, and what its character had once the open runs were refunded.
const EXPECTED_POSSESSIONS: &str = include_str!("../../tests/release-1/holdings.txt");
const DATABASE: &[u8] = include_bytes!("../../tests/release-1/blackthorn.db");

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

#[tokio::test(start_paused = true)]
async fn the_first_releases_database_loads_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("blackthorn.db"), DATABASE).unwrap();
    assert!(store::backup::archive::audit_path(folder.path()).unwrap().open_runs > 0);
    let server = start(folder.path()).await;
    assert_eq!(server.public_key().to_string(), "AE5A-914E-F702-A4E6-E1A3");
    for (key, expected) in EXPECTED_POSSESSIONS.lines().map(|line| line.split_once(' ').unwrap()) {
        assert_eq!(describe_possessions(&server, SecretKey(hex::FromHex::from_hex(key).unwrap())).await, expected);
    }
    let log_in = Request::LogIn { name: "Actor0".into(), password: Password("sloe gin".into()) };
    assert_eq!(TestClient::connect(&server, 1).await.request(log_in).await, Ok(()));
    assert_eq!(store::backup::archive::audit_path(folder.path()).unwrap().faults, [""; 0]);
}
