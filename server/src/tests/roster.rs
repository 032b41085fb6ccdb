//! Tests of renaming and deleting characters, and of characters surviving a change of content.

use game::content::Sources;
use protocol::{ItemCard, Password};

use super::*;
use crate::owner::admin::Order;
use crate::owner::office::obey;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

fn create(name: &str) -> Request {
    Request::Create { name: name.into(), class: "warden".into(), look: 0 }
}

async fn profile_of(server: &Server, device: u8) -> Profile {
    let mut client = Client::connect(server, device).await;
    client.play(false);
    hear!(client, ServerMessage::Profile(profile) => *profile)
}

#[tokio::test(start_paused = true)]
async fn a_player_renames_and_deletes_only_their_own_and_a_deletion_is_undone_whole() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let ((mut playing, before), mut stranger) = (Client::newcomer(&server).await, Client::connect(&server, 2).await);
    let (id, mut owner) = (before.character.id, Client::connect(&server, 1).await);
    stranger.ask(create("Ash")).await.unwrap();
    for request in [Request::Rename(id, "Mine".into()), Request::Delete(id), Request::Undelete(id)] {
        assert!(stranger.ask(request).await.unwrap_err().contains("no such character"));
    }
    for (name, refusal) in [("ash", "is taken"), ("#1", "made of")] {
        assert!(owner.ask(Request::Rename(id, name.into())).await.unwrap_err().contains(refusal));
    }
    for name in ["Wrne", "wren", "Wren"] {
        owner.ask(Request::Rename(id, name.into())).await.unwrap();
        assert_eq!(owner.lobby().characters[0].name, name);
    }

    owner.ask(Request::Delete(id)).await.unwrap();
    assert!(hear!(playing, ServerMessage::Goodbye { reason, .. } => reason).contains("deleted"));
    assert!(owner.lobby().characters.is_empty() && stranger.ask(create("Wren")).await.unwrap_err().contains("taken"));
    owner.ask(Request::Undelete(id)).await.unwrap();
    assert_eq!(profile_of(&server, 1).await, before);

    for request in [Request::Delete(id), create("Wren"), Request::Undelete(id)] {
        owner.ask(request).await.unwrap();
    }
    assert_eq!(owner.lobby().characters.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["Wren2", "Wren"]);
}

#[tokio::test(start_paused = true)]
async fn the_owner_renames_and_deletes_and_after_a_week_the_name_is_free_and_the_deletion_final() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let order = async |order| obey(&server.0, order).await.map(drop).map_err(|error| error.to_string());
    let mut clients: [Client; 2] = Client::crowd(&server).await;
    order(Order::Rename { name: "p0".into(), new_name: "Wren".into() }).await.unwrap();
    assert_eq!(hear!(clients[0], ServerMessage::Profile(profile) => profile.character.name), "Wren");
    clients[1].enter().await.unwrap();
    assert!(order(Order::Delete { name: "P1".into() }).await.unwrap_err().contains("in a run"));

    for (wait, can_undo) in [(WEEK - Duration::from_secs(60), true), (WEEK, false)] {
        order(Order::Delete { name: "Wren".into() }).await.unwrap();
        tokio::time::advance(wait).await;
        assert_eq!(Client::connect(&server, 1).await.lobby().deleted.len(), usize::from(can_undo));
        assert_eq!(order(Order::Undelete { name: "Wren".into() }).await.is_ok(), can_undo);
    }
    assert_eq!(Client::connect(&server, 3).await.ask(create("Wren")).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_banned_account_takes_no_new_name_and_no_other_login() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let log_in = |name: &str| Request::LogIn { name: name.into(), password: Password("sloe gin".into()) };
    for client in &mut Client::crowd::<2>(&server).await {
        client.ask(Request::SetPassword(Password("sloe gin".into()))).await.unwrap();
    }
    obey(&server.0, Order::Ban { name: "P0".into(), reason: String::new() }).await.unwrap();
    let (mut banned, id) = (Client::connect(&server, 1).await, CharacterId(1));
    for request in [create("Other"), Request::Rename(id, "Other".into()), Request::Delete(id), log_in("P1")] {
        assert!(banned.ask(request).await.unwrap_err().contains("You are banned"));
    }
    let mut fresh = Client::connect(&server, 3).await;
    assert!(fresh.ask(log_in("P0")).await.unwrap_err().contains("You are banned"));
    assert_eq!(fresh.ask(create("Other")).await, Ok(()));
}

fn edited(edits: &[(&str, &str, &str)]) -> Content {
    let mut sources = Sources::embedded();
    for (file, from, to) in edits {
        let text = sources.get(file).unwrap().replace(from, to);
        sources.replace(file, text.as_bytes()).unwrap();
    }
    Content::load(&sources).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_starter_kit_whose_content_has_gone_makes_way_for_the_present_one() {
    let folder = tempfile::tempdir().unwrap();
    let weapon = Content::embedded().unwrap().classes["warden"].kit[0].clone();
    let content = edited(&[("content/classes.toml", &weapon, "gone"), ("content/items.toml", &weapon, "gone")]);
    let server = start_in(folder.path(), Settings::default(), content).await;
    Client::newcomer(&server).await;
    server.stop().await;

    let server = start(folder.path()).await;
    let kit = |profile: Profile| {
        let mut kit: Vec<_> =
            profile.worn.into_iter().map(|ItemCard { slot, name, stats, .. }| (slot, name, stats)).collect();
        kit.sort_by_key(|(slot, ..)| *slot);
        kit
    };
    assert_eq!(kit(profile_of(&server, 1).await), kit(Client::named(&server, 2, "Ash").await.1));
}

#[tokio::test(start_paused = true)]
async fn the_longest_texts_and_more_belongings_than_are_listed_lock_nobody_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    Client::newcomer(&server).await;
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
    let server =
        start_in(folder.path(), Settings::default(), edited(&[("content/uniques.toml", "[dawnrazor]", &wordy)])).await;

    let mut client = Client::connect(&server, 1).await;
    client.play(false);
    let stash = hear!(client, ServerMessage::Profile(profile) => profile.stash);
    client.send(ClientMessage::Request(RequestId(1), Request::Sell(stash.iter().map(|item| item.id).collect())));
    let profile = hear!(client, ServerMessage::Profile(profile) => profile);
    assert_eq!((profile.stash.len(), profile.market.sold.len(), &profile.stash[0].note), (90, 90, &long));
    assert_eq!(client.ask(Request::StopWaiting).await, Ok(()));
}
