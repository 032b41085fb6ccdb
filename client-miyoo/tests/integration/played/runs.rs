//! Tests of what a player does around a run with the buttons: places, the belt, boons, gear and going again.

use blackthorn::app::{App, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use game::content::Sources;
use game::modes::dungeon::bot::Bot;
use protocol::{ItemId, Profile, Rarity, RunBuild, Slot};
use tempfile::TempDir;

use crate::rig::{self, Host, Player, assert_legible, shows};

async fn veteran(sources: &Sources) -> (TempDir, Host, Player) {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None).at_30_fps();
    let player = host.launch_veteran(&folder.path().join("device"), "ranger", sources).await;
    (folder, host, player)
}

fn profile(player: &Player) -> &Profile {
    player.app.session().profile.as_ref().unwrap()
}

fn build(app: &App) -> &RunBuild {
    app.session().replica().build()
}

fn worn(player: &Player) -> Vec<ItemId> {
    profile(player).worn.iter().map(|item| item.id).collect()
}

#[tokio::test(start_paused = true)]
async fn the_chosen_place_is_entered_and_named_with_its_modifier() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    let place = profile(&player).places[2].clone();
    player.play("autoplay entry; wait 300; tap Left").await;
    assert!(shows(&player.app, "Co-op") && shows(&player.app, "Rivals") && shows(&player.app, "Nobody will help"));
    assert!(shows(&player.app, &place.modifier));
    assert_legible(&player.app);
    player.play("tap A; until dungeon; wait 1000").await;
    assert!(shows(&player.app, &place.name) && shows(&player.app, &place.modifier));
    assert_legible(&player.app);
}

#[tokio::test(start_paused = true)]
async fn a_bought_consumable_is_picked_with_a_tap_and_used_instead_of_a_potion() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    player.play("autoplay trader; tap Up; tap A; wait 300; tap A; wait 300; tap B; autoplay dungeon; wait 500").await;
    let count = |player: &Player| build(&player.app).pouch.iter().map(|card| card.count).sum::<u8>();
    assert_eq!(count(&player), 2);
    player.play("hold L1 600; tap X; wait 300; tap L1; wait 9000; tap X; wait 300").await;
    assert_eq!(count(&player), 2, "a long hold picks nothing, and a pick does not last");
    player.play("tap L1; wait 100").await;
    assert!(shows(&player.app, &build(&player.app).pouch[0].name));
    player.play("tap X; wait 300; tap X; wait 300").await;
    assert_eq!(count(&player), 1);
}

#[tokio::test(start_paused = true)]
async fn a_boon_waits_for_calm_pauses_an_offline_run_and_can_be_chosen_later() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    player.play("autoplay dungeon").await;
    let mut autoplay = Autoplay::with_bot(Bot::new(1.into(), 20));
    assert!(player.autoplay_until(&mut autoplay, |app| app.screen() == ScreenId::Boon).await);
    player.play("wait 600").await;
    assert_legible(&player.app);
    let tick = player.app.session().replica().tick();
    player.play("wait 2000").await;
    assert_eq!(player.app.session().replica().tick(), tick);

    let second = build(&player.app).offer[1].clone();
    player.play("tap B; until dungeon 300").await;
    assert!(!player.play_until("wait 1500", |app| app.screen() == ScreenId::Boon).await);
    player.play("tap Select; until bag; tap R1; until boon; wait 600; tap Right; tap A; wait 500").await;
    assert_eq!(build(&player.app).boons.last(), Some(&second));
}

#[tokio::test(start_paused = true)]
async fn the_result_screen_wears_the_best_sells_only_junk_and_goes_again() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), None).at_30_fps();
    host.restart(2).await;
    let mut player = host.launch(&folder.path().join("device"), Some("Wren"));
    player.play("autoplay entry; wait 300; tap Right; tap A; until dungeon").await;
    let place = player.app.session().replica().zone().name.clone();
    player.autoplay_until(&mut Autoplay::with_bot(Bot::new(1.into(), 6)), |_| false).await;
    player.play("wait 3500; tap R1; wait 400").await;
    assert!(shows(&player.app, "Extracted") && shows(&player.app, "Level "));

    let before = profile(&player).clone();
    player.play("tap Select; wait 200; tap Down; tap A; wait 400").await;
    let after = profile(&player);
    let sold: Vec<_> = before.stash.iter().filter(|item| !after.stash.contains(item)).collect();
    assert!(!sold.is_empty() && sold.iter().all(|item| item.rarity < Rarity::Rare));
    assert_eq!(after.crux, before.crux + sold.iter().map(|item| u64::from(item.sell_value.crux)).sum::<u64>());
    assert_eq!(after.worn, before.worn);

    player.play("tap X; until dungeon 5000").await;
    assert_eq!(player.app.session().replica().zone().name, place);
}

#[tokio::test(start_paused = true)]
async fn a_slot_lists_what_fits_and_a_saved_set_comes_back_after_wear_best() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    let first = worn(&player);
    player.play("autoplay stash; tap L1; tap Up; tap A; until sets; wait 200; tap Y; wait 400").await;
    assert!(shows(&player.app, "Worn"));
    player.play("tap B; tap Down; tap A; until slot; wait 200; tap L2; until terms").await;
    let best = profile(&player).stash.iter().filter(|item| item.slot == Slot::Weapon);
    let best = best.rev().max_by_key(|item| item.rating(&profile(&player).favoured)).unwrap().clone();
    assert!(shows(&player.app, &best.name) && shows(&player.app, &best.family));
    assert_legible(&player.app);
    player.play("tap B; wait 200; tap A; until stash").await;
    assert!(worn(&player).contains(&best.id));

    player.play("tap Up; tap Up; tap A; wait 400").await;
    assert!(worn(&player).iter().filter(|item| !first.contains(item)).count() > 1);
    player.play("tap Down; tap A; until sets; wait 200; tap A; wait 400").await;
    assert_eq!(worn(&player), first);
}

#[tokio::test(start_paused = true)]
async fn the_ability_chosen_in_town_is_the_one_on_the_button() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    player.play("autoplay stash; tap L1; tap L1; tap Up; tap A; wait 400").await;
    assert_legible(&player.app);
    let third = profile(&player).abilities[2].name.clone();
    player.play("tap B; autoplay dungeon").await;
    assert_eq!(player.app.session().replica().loadout().actions[protocol::Move::Ability as usize].name, third);
}

#[tokio::test(start_paused = true)]
async fn the_arena_opens_a_lobby_for_the_game_whose_picture_is_chosen() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    player.play("autoplay arena; wait 300; tap Left").await;
    assert!(shows(&player.app, "The Delve"));
    assert_legible(&player.app);
    player.play("tap A; until lobby; wait 400").await;
    assert!(shows(&player.app, "The Delve") && shows(&player.app, "Pace"));
}

#[tokio::test(start_paused = true)]
async fn every_ware_fits_its_card() {
    let (_folder, _host, mut player) = veteran(&rig::easy_content()).await;
    player.play("autoplay trader").await;
    for _ in 0..profile(&player).market.wares.len() {
        player.play("tap Down").await;
        assert_legible(&player.app);
    }
}
