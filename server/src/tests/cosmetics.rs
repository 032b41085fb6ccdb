//! Tests of who is shown in which cosmetics, and of the admin commands that unlock them.

use game::content::Tier;
use protocol::{CosmeticKind, Role};
use serde_json::{Value, json};

use super::*;
use crate::admin::client::AdminCommand;
use crate::admin::server::execute;

/// A locked cosmetic of each kind that a Warden can wear.
const LOCKED: [&str; 4] = ["warden_gilded", "trail_stars", "pet_wyrmling", "title_well_dressed"];

async fn admin(server: &Server, command: AdminCommand) -> Value {
    execute(&server.0, command).await.unwrap().json
}

fn grant(cosmetic: &str, days: Option<u16>, revoke: bool) -> AdminCommand {
    AdminCommand::Grant { name: "P0".into(), cosmetic: cosmetic.into(), days, revoke }
}

async fn wear(client: &mut TestClient, id: &str) -> Result<(), String> {
    client.request(Request::WearCosmetic(id.into())).await
}

/// Returns the art of every outfit, trail and pet, and every title, on the heroes that a client sees.
fn cosmetics_seen_by(client: &TestClient) -> Vec<String> {
    let replica = client.replica();
    let archetypes = replica.things().iter().map(|thing| replica.archetype(thing.archetype).unwrap());
    let heroes: Vec<_> = archetypes.filter(|it| it.role == Role::Hero).collect();
    assert_eq!(heroes.len(), 2);
    let art = heroes.into_iter().flat_map(|hero| [&hero.art, &hero.trail, &hero.pet]);
    let titles = replica.loadout().name_tags.iter().map(|tag| &tag.title);
    art.chain(titles).filter(|name| !name.is_empty() && !name.starts_with("warden")).cloned().collect()
}

/// Lets `seconds` pass. The clients send inputs, which acknowledge snapshots, so that they go on receiving them.
async fn stand_still(clients: &mut [TestClient], seconds: u64) {
    for _ in 0..seconds {
        clients.iter_mut().for_each(|client| client.send_input(Controls::default()));
        advance_time(clients, 1).await;
    }
}

/// Puts both clients into one run.
async fn enter_run_together(clients: &mut [TestClient; 2]) {
    for client in &mut *clients {
        client.request(Request::JoinQueue(run_choice("pve", FillMode::Anyone))).await.unwrap();
    }
    while clients.iter().any(|client| client.replica().status().run.is_none()) {
        stand_still(clients, 1).await;
    }
}

async fn start_without_bots(folder: &Path) -> Server {
    start_with_settings(folder, Settings { bots: BotPolicy::None, ..Settings::default() }).await
}

#[tokio::test(start_paused = true)]
async fn a_client_that_claims_a_locked_cosmetic_is_refused_and_not_shown_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_without_bots(folder.path()).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    for id in LOCKED {
        assert!(wear(&mut clients[0], id).await.unwrap_err().contains("locked"), "{id}");
    }
    admin(&server, grant("rogue_fox", None, false)).await;
    for id in ["rogue_fox", "style_iso", "outfit_warden_gilded", ""] {
        assert!(wear(&mut clients[0], id).await.is_err(), "{id}");
    }
    stand_still(&mut clients, 2).await;
    assert_eq!(clients.each_ref().map(cosmetics_seen_by), [[""; 0]; 2]);
    enter_run_together(&mut clients).await;
    assert_eq!(clients.each_ref().map(cosmetics_seen_by), [[""; 0]; 2]);
}

#[tokio::test(start_paused = true)]
async fn others_see_unlocked_cosmetics_in_town_and_in_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let server = start_without_bots(folder.path()).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    admin(&server, AdminCommand::Tier { name: "P0".into(), tier: Tier::Premium }).await;
    for id in LOCKED {
        wear(&mut clients[0], id).await.unwrap();
    }
    stand_still(&mut clients, 2).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), ["outfit_warden_gilded", "pet_wyrmling", "the Well Dressed"]);

    admin(&server, AdminCommand::Tier { name: "P0".into(), tier: Tier::Supporter }).await;
    clients[0].request(Request::TakeOffCosmetic(CosmeticKind::Title)).await.unwrap();
    stand_still(&mut clients, 2).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), ["outfit_warden_gilded"]);

    admin(&server, AdminCommand::Credits { name: "P0".into(), amount: Some(400) }).await;
    enter_run_together(&mut clients).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), ["outfit_warden_gilded", "trail_stars"]);
}

#[tokio::test(start_paused = true)]
async fn a_cosmetic_stops_being_shown_when_its_grant_expires_or_is_revoked() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let mut clients: [TestClient; 2] = TestClient::new_players(&server).await;
    admin(&server, grant("pet_toad", None, false)).await;
    let account = admin(&server, grant("warden_ossuary", Some(1), false)).await;
    let grants = json!([
        { "cosmetic": "pet_toad", "seconds_left": null },
        { "cosmetic": "warden_ossuary", "seconds_left": 86_400 },
    ]);
    assert_eq!(account, json!({ "credits": 0, "tier": "none", "grants": grants }));
    for id in ["pet_toad", "warden_ossuary"] {
        wear(&mut clients[0], id).await.unwrap();
    }
    // All but the last ten seconds of the day are skipped.
    let skip = "UPDATE cosmetic_grants SET expires_at = expires_at - 86390";
    server.0.store.call(move |tx| tx.execute(skip, [])).await.unwrap();
    stand_still(&mut clients, 2).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), ["outfit_warden_ossuary", "pet_toad"]);
    assert!(clients[0].has_notice("New at the Tailor"));

    stand_still(&mut clients, 70).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), ["pet_toad"]);
    assert!(wear(&mut clients[0], "warden_ossuary").await.is_err());
    admin(&server, grant("pet_toad", None, true)).await;
    stand_still(&mut clients, 2).await;
    assert_eq!(cosmetics_seen_by(&clients[1]), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_admin_command_with_a_wrong_name_or_id_says_which() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path()).await;
    let _clients: [TestClient; 1] = TestClient::new_players(&server).await;
    for (command, expected) in [
        (AdminCommand::Credits { name: "Nobody".into(), amount: Some(5) }, "no character is called \"Nobody\""),
        (grant("pet_dragon", None, false), "pet_dragon"),
        (grant("pet_toad", None, true), "pet_toad"),
    ] {
        let error = execute(&server.0, command).await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
