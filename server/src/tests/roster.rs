//! Tests of renaming and deleting characters, and of characters surviving a change of content.

use game::content::Sources;
use protocol::{ItemCard, Password};

use super::*;
use crate::admin::client::AdminCommand;
use crate::admin::server::execute;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

fn create(name: &str) -> Request {
    Request::CreateCharacter { name: name.into(), class: "warden".into(), look: 0 }
}

async fn profile_of(server: &Server, device: u8) -> Profile {
    let mut client = TestClient::connect(server, device).await;
    client.select_character(false);
    wait_for!(client, ServerMessage::Profile(profile) => *profile)
}

#[tokio::test(start_paused = true)]
async fn a_player_renames_and_deletes_only_their_own_characters_and_undelete_restores_all() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let (mut playing, before) = TestClient::new_player(&server).await;
    let mut stranger = TestClient::connect(&server, 2).await;
    let id = before.character.id;
    let mut owner = TestClient::connect(&server, 1).await;
    stranger.request(create("Ash")).await.unwrap();
    for request in [Request::Rename(id, "Mine".into()), Request::Delete(id), Request::Undelete(id)] {
        assert!(stranger.request(request).await.unwrap_err().contains("no such character"));
    }
    for (name, refusal) in [("ash", "is taken"), ("#1", "made of")] {
        assert!(owner.request(Request::Rename(id, name.into())).await.unwrap_err().contains(refusal));
    }
    for name in ["Wrne", "wren", "Wren"] {
        owner.request(Request::Rename(id, name.into())).await.unwrap();
        assert_eq!(owner.character_list().characters[0].name, name);
    }

    owner.request(Request::Delete(id)).await.unwrap();
    assert!(wait_for!(playing, ServerMessage::Goodbye { reason, .. } => reason).contains("deleted"));
    assert!(
        owner.character_list().characters.is_empty()
            && stranger.request(create("Wren")).await.unwrap_err().contains("taken")
    );
    owner.request(Request::Undelete(id)).await.unwrap();
    assert_eq!(profile_of(&server, 1).await, before);

    for request in [Request::Delete(id), create("Wren"), Request::Undelete(id)] {
        owner.request(request).await.unwrap();
    }
    assert_eq!(owner.character_list().characters.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["Wren2", "Wren"]);
}

#[tokio::test(start_paused = true)]
async fn the_owner_renames_and_deletes_and_after_a_week_the_name_is_free_and_the_deletion_final() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let admin = async |command| execute(&server.0, command).await.map(drop).map_err(|error| error.to_string());
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    admin(AdminCommand::Rename { name: "p0".into(), new_name: "Wren".into() }).await.unwrap();
    assert_eq!(wait_for!(clients[0], ServerMessage::Profile(profile) => profile.character.name), "Wren");
    clients[1].enter_run().await.unwrap();
    assert!(admin(AdminCommand::Delete { name: "P1".into() }).await.unwrap_err().contains("in a run"));

    for (wait, can_undo) in [(WEEK - Duration::from_secs(60), true), (WEEK, false)] {
        admin(AdminCommand::Delete { name: "Wren".into() }).await.unwrap();
        tokio::time::advance(wait).await;
        assert_eq!(TestClient::connect(&server, 1).await.character_list().deleted.len(), usize::from(can_undo));
        assert_eq!(admin(AdminCommand::Undelete { name: "Wren".into() }).await.is_ok(), can_undo);
    }
    assert_eq!(TestClient::connect(&server, 3).await.request(create("Wren")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_banned_account_takes_no_new_name_and_no_other_login() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let log_in = |name: &str| Request::LogIn { name: name.into(), password: Password("sloe gin".into()) };
    for client in &mut TestClient::new_players::<2>(&server).await {
        client.request(Request::SetPassword(Password("sloe gin".into()))).await.unwrap();
    }
    execute(&server.0, AdminCommand::Ban { name: "P0".into(), reason: String::new() }).await.unwrap();
    let mut banned = TestClient::connect(&server, 1).await;
    let id = CharacterId(1);
    for request in [create("Other"), Request::Rename(id, "Other".into()), Request::Delete(id), log_in("P1")] {
        assert!(banned.request(request).await.unwrap_err().contains("You are banned"));
    }
    let mut fresh = TestClient::connect(&server, 3).await;
    assert!(fresh.request(log_in("P0")).await.unwrap_err().contains("You are banned"));
    assert_eq!(fresh.request(create("Other")).await, Ok(()));
}

fn edit_content(edits: &[(&str, &str, &str)]) -> Content {
    let mut sources = Sources::embedded();
    for (file, from, to) in edits {
        let text = sources.get(file).unwrap().replace(from, to);
        sources.override_file(file, text.as_bytes()).unwrap();
    }
    Content::load(&sources).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_starter_kit_whose_content_was_removed_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let weapon = Content::embedded().unwrap().classes["warden"].kit[0].clone();
    let content = edit_content(&[("content/classes.toml", &weapon, "gone"), ("content/items.toml", &weapon, "gone")]);
    let server = start_with_content(folder.path(), Settings::default(), content).await;
    TestClient::new_player(&server).await;
    server.stop().await;

    let server = start(folder.path()).await;
    let kit = |profile: Profile| {
        let mut kit: Vec<_> =
            profile.worn.into_iter().map(|ItemCard { slot, name, stats, .. }| (slot, name, stats)).collect();
        kit.sort_by_key(|(slot, ..)| *slot);
        kit
    };
    assert_eq!(kit(profile_of(&server, 1).await), kit(TestClient::new_named_player(&server, 2, "Ash").await.1));
}

#[tokio::test(start_paused = true)]
async fn the_longest_texts_and_an_overfull_stash_lock_nobody_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    TestClient::new_player(&server).await;
    server.stop().await;
    let relics = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n LIMIT 500)
                  INSERT INTO items (id, base, slot, rarity, rolls, starter, locked, holder, character_id)
                  SELECT i, 'wordy', 'charm', 'legendary', '{\"affixes\":[],\"augments\":[]}', 0, 0, 'stash', 1 FROM n;
                  UPDATE world SET next_item_id = 1000";
    rusqlite::Connection::open(folder.path().join("blackthorn.db")).unwrap().execute_batch(relics).unwrap();
    let [name, long] = [100, 1000].map(|bytes| "x".repeat(bytes));
    let wordy = format!(
        "[wordy]\nname = '{name}'\nicon = '{long}'\nnote = '{long}'\nslot = 'charm'\nweight = 1\nstats = {{}}\n[dawnrazor]"
    );
    let server = start_with_content(
        folder.path(),
        Settings::default(),
        edit_content(&[("content/uniques.toml", "[dawnrazor]", &wordy)]),
    )
    .await;

    let mut client = TestClient::connect(&server, 1).await;
    client.select_character(false);
    let stash = wait_for!(client, ServerMessage::Profile(profile) => profile.stash);
    client.send(ClientMessage::Request(RequestId(1), Request::Sell(stash.iter().map(|item| item.id).collect())));
    let profile = wait_for!(client, ServerMessage::Profile(profile) => profile);
    assert_eq!((profile.stash.len(), profile.market.sold.len(), &profile.stash[0].note), (170, 170, &long));
    assert_eq!(wait_for!(client, ServerMessage::Answer(_, answer) => answer), Ok(()));
    assert_eq!(client.request(Request::LeaveQueue).await, Ok(()));
}
