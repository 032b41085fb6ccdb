//! Tests of progression through the real client: vendors, bounties, the forge, the bank, perks and portals.

use std::fs;

use blackthorn::app::{App, ScreenId};
use game::content::{Content, Sources};
use game::modes::dungeon::bot::Bot;
use protocol::{BountyCard, GameEvent, Profile, Rarity};

use crate::rig::{self, Host, Player, assert_legible, shows};

fn profile(player: &Player) -> &Profile {
    player.app.session().profile.as_ref().unwrap()
}

/// Returns the script that moves an item grid's cursor from the first cell to cell `index`.
fn moves_to_cell(index: usize) -> String {
    "tap Down;".repeat(index / 8) + &"tap Right;".repeat(index % 8)
}

/// Equips every stashed item that is stronger than what is worn, and sells the rest of the stash in town.
async fn equip_and_sell_loot(player: &mut Player) {
    loop {
        let Profile { stash, worn, .. } = profile(player);
        let is_better = |item: &protocol::ItemCard| worn.iter().all(|on| on.slot != item.slot || on.power < item.power);
        let Some(index) = stash.iter().rev().position(is_better) else { break };
        player.play(&format!("autoplay stash; {} tap A; wait 100; tap B", moves_to_cell(index))).await;
    }
    player.play("autoplay compactor").await;
    while let Some(newest) = profile(player).stash.last().cloned() {
        let before = profile(player).crux;
        let count = profile(player).stash.iter().filter(|it| it.rarity == newest.rarity).count();
        player.play("tap Y; wait 100").await;
        assert!(shows(&player.app, &format!("{count} unlocked")));
        player.play("tap Down; tap A; wait 100").await;
        assert_eq!(profile(player).crux, before + count as u64 * u64::from(newest.sell_value.crux));
    }
    player.play("tap B").await;
}

/// Restarts the server, autoplays a run, and returns the damage of each hit in the first tick in which the hero lands
/// one.
async fn first_hit_damage(host: &Host, device: &std::path::Path) -> Vec<u16> {
    host.restart_with(9, &Sources::embedded()).await;
    let mut player = host.launch(device, Some("Wren"));
    let mut hits = Vec::new();
    let mut tick = 0;
    let has_struck = |app: &App| {
        let world = app
            .replica_and_body()
            .map(|(world, _)| world)
            .filter(|world| std::mem::replace(&mut tick, world.tick()) != world.tick());
        hits.extend(world.iter().flat_map(|world| world.events()).filter_map(|event| match event {
            &GameEvent::Hit { amount, is_own_hit: true, .. } => Some(amount),
            _ => None,
        }));
        !hits.is_empty()
    };
    assert!(player.play_until("autoplay result", has_struck).await);
    host.stop().await;
    hits
}

fn truncate_last_chunk(log: &std::path::Path) {
    let bytes = fs::read(log).unwrap();
    let next = |&at: &usize| {
        Some(at + 8 + u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize).filter(|&it| it < bytes.len())
    };
    fs::write(log, &bytes[..std::iter::successors(Some(0), next).last().unwrap()]).unwrap();
}

/// This test uses the unmodified game content and never edits the database, so the player must earn everything.
#[tokio::test(start_paused = true)]
async fn a_new_player_earns_a_stable_run_finishes_a_bounty_sells_to_both_compactors_and_forges_more_damage() {
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("world");
    let device = folder.path().join("device");
    let host = Host::new(&world, None).at_30_fps();
    host.restart_with(1, &Sources::embedded()).await;
    let mut player = host.launch(&device, Some("Wren"));
    player.play("autoplay portal; tap Right; tap A").await;
    assert!(player.app.screen() == ScreenId::Portal && shows(&player.app, "You need 20 more Aether"));
    player.play("tap B").await;

    let mut has_claimed = false;
    let mut has_sold_inside = false;
    for run in 0.. {
        assert!(run < 60, "sixty runs were not enough");
        let aether = profile(&player).aether;
        let crux = profile(&player).crux;
        if has_claimed && has_sold_inside && aether >= 8 && crux >= 130 {
            break;
        } else if aether >= 20 && !has_sold_inside {
            player.play("autoplay portal; tap Right; tap A; until entry; tap A; until dungeon").await;
            assert_eq!(profile(&player).aether, aether - 20);
            if !player.play_until("autoplay compactor", |app| app.screen() == ScreenId::Result).await {
                let found = |app: &App| {
                    app.replica_and_body().map(|(world, _)| world.status().run.as_ref().unwrap().crux).unwrap()
                };
                let before = found(&player.app);
                let item = player.app.replica_and_body().unwrap().0.loadout().bag.last().unwrap().clone();
                player
                    .play(if item.rarity >= Rarity::Rare {
                        "tap A; tap Down; tap A; wait 200"
                    } else {
                        "tap A; wait 200"
                    })
                    .await;
                assert!(shows(&player.app, "Sold for") && found(&player.app) >= before + item.sell_value.crux);
                assert!(player.app.replica_and_body().unwrap().0.loadout().bag.iter().all(|other| other.id != item.id));
                has_sold_inside = true;
            }
        }
        player.play("autoplay result; autoplay hub").await;
        equip_and_sell_loot(&mut player).await;
        if let Some(index) = profile(&player).market.bounties.iter().position(BountyCard::is_claimable) {
            player.play(&format!("autoplay bounties; {} tap A; wait 100", "tap Down;".repeat(index))).await;
            assert!(shows(&player.app, "The Reeve pays") && profile(&player).market.bounties[index].is_claimed);
            player.play("tap B").await;
            has_claimed = true;
        }
    }

    player.play("autoplay trader; tap Down; tap A; wait 100; tap B; autoplay stash; tap A; wait 100; tap B").await;
    let sword = profile(&player).worn.iter().find(|item| item.slot == protocol::Slot::Weapon).unwrap().clone();
    assert_eq!(sword.augments, [None]);
    host.stop().await;
    let unforged = folder.path().join("unforged");
    fs::create_dir(&unforged).unwrap();
    fs::copy(world.join("blackthorn.db"), unforged.join("blackthorn.db")).unwrap();

    host.restart_with(2, &Sources::embedded()).await;
    let mut player = host.launch(&device, Some("Wren"));
    player.play("autoplay forge").await;
    let index =
        profile(&player).worn.iter().filter(|item| !item.augments.is_empty()).position(|item| item.id == sword.id);
    player.play(&format!("{} tap A", moves_to_cell(index.unwrap()))).await;
    assert!(shows(&player.app, "+1 to +3 ATK"));
    player.play("tap A; wait 100").await;
    assert!(shows(&player.app, "Forged: +"));
    drop(player);

    let plain = first_hit_damage(&Host::new(&unforged, None), &device).await;
    let forged = first_hit_damage(&host, &device).await;
    assert!(forged[0] > plain[0], "{plain:?} became {forged:?}");
}

#[tokio::test(start_paused = true)]
async fn a_stable_boss_gives_a_core_and_a_core_opens_the_empowered_portal() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None).at_30_fps();
    let device = folder.path().join("device");
    let mut player = host.launch_veteran(&device, "mage", &rig::easy_content()).await;
    player.play("autoplay portal; tap Right; tap A; until entry; tap A; until dungeon").await;
    let sees_the_boss =
        |app: &App| app.client_world().boss(app.session().replica()).is_some_and(|(_, name, _)| shows(app, name));
    let mut autoplay = blackthorn::dev::autoplay::Autoplay::with_bot(Bot::boss_hunter(1.into()));
    assert!(player.autoplay_until(&mut autoplay, sees_the_boss).await);
    player.autoplay_until(&mut autoplay, |_| false).await;
    assert!(shows(&player.app, "Extracted") && profile(&player).cores == 1);

    player.play("autoplay portal; tap Left; tap A; until entry; tap A; tap Down; tap A; until dungeon").await;
    assert_eq!(profile(&player).cores, 0);
    player.play("wait 1500").await;
    assert!(shows(&player.app, "19:5"));
}

#[tokio::test(start_paused = true)]
async fn a_sale_in_a_dungeon_is_final_whether_the_run_is_resumed_or_aborted() {
    // A power cut can lose the end of the replay log. Losing one chunk drops the store's confirmation of the sale, and
    // losing two also drops the sale itself.
    for (address, lost_chunks) in [(None, 0), (None, 1), (None, 2), (Some("pi"), 0)] {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("world"), address).at_30_fps();
        let device = folder.path().join("device");
        let sources = rig::edit_content(
            rig::easy_content(),
            "content/portals.toml",
            "compactor_chance = 0",
            "compactor_chance = 100",
        );
        let mut player = host.launch_veteran(&device, "warden", &sources).await;
        let before = player.play("autoplay dungeon").await["items"].as_array().unwrap().clone();
        player.play("autoplay compactor").await;
        while !shows(&player.app, "Worn") || player.app.draw_list().strings().filter(|text| *text == "Worn").count() < 2
        {
            player.play("tap Up").await;
        }
        let after = player.play("tap A; tap Down; tap A; wait 200").await["items"].as_array().unwrap().clone();
        let sold: Vec<_> = before.iter().filter(|id| !after.contains(id)).collect();
        assert_eq!(sold.len(), 1);
        let found = |app: &App| app.session().replica().status().run.as_ref().map(|run| run.crux);
        let paid = found(&player.app);
        drop(player);
        host.stop().await;
        let log = folder.path().join("world/replays/run-1.replay");
        for _ in 0..lost_chunks {
            truncate_last_chunk(&log);
        }

        host.restart_with(2, &sources).await;
        let mut player = host.launch(&device, Some("Wren"));
        let is_resumed = address.is_none() && lost_chunks < 2;
        if is_resumed {
            player.play("until dungeon; tap L1; wait 200").await;
            assert_eq!(found(&player.app), paid);
        }
        let end = player.play("autoplay result").await;
        assert!(shows(&player.app, if is_resumed { "Extracted" } else { "Called off" }), "{lost_chunks}: {end}");
        assert_eq!(before.iter().filter(|id| !end["items"].as_array().unwrap().contains(id)).collect::<Vec<_>>(), sold);
    }
}

#[tokio::test(start_paused = true)]
async fn the_bank_and_the_perks_work_from_their_pages() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("world"), None).at_30_fps();
    let mut player = host.launch_veteran(&folder.path().join("device"), "rogue", &rig::easy_content()).await;
    assert!(shows(&player.app, "Choose a new"));
    player.play("tap Select; tap Right; tap A; wait 100; tap Left; tap A; wait 100; tap B").await;
    let chosen: Vec<bool> = profile(&player).perks.iter().map(|perk| perk.is_chosen).collect();
    assert_eq!(chosen[..3], [true, false, false]);

    let crux = profile(&player).crux;
    player.play("autoplay trader; tap R1; tap Left; tap Left; tap A; wait 100").await;
    assert_eq!((profile(&player).crux, profile(&player).bank), (20, (crux - 20) * 9 / 10));
    player.play("tap L1; tap A; wait 100; tap R1; tap Down; tap A; wait 100").await;
    assert_eq!((profile(&player).crux, profile(&player).bank), ((crux - 20) * 9 / 10 - 10, 0));
}

#[tokio::test(start_paused = true)]
async fn every_word_of_the_content_fits_the_screen_that_shows_it() {
    let content = Content::embedded().unwrap();
    for (index, class) in content.classes.keys().enumerate() {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("world"), None).at_30_fps();
        let mut player = host.launch_veteran(&folder.path().join("device"), class, &Sources::embedded()).await;
        let mut tour = vec![("tap Select", "", 1), ("tap L1", "wait 3000", 2), ("tap B", "", 1)];
        if index == 0 {
            let rows =
                "tap Right; tap Right; tap Right; tap Right; tap Right; tap Right; tap Right; tap Right; tap Down";
            tour.extend([("autoplay stash", rows, 5), ("tap B; autoplay compactor", rows, 5), ("tap Y", "", 1)]);
            tour.extend([("tap B; tap B; autoplay trader", "tap Down", 16), ("tap R1", "tap Down", 2)]);
            tour.extend([
                ("tap B; autoplay forge", "", 1),
                ("tap A", "tap Down", 10),
                ("tap B; tap B; autoplay bounties", "", 1),
            ]);
            tour.extend([
                ("tap B; autoplay codex; wait 100", "tap Down", content.enemies.len()),
                ("tap R1", "tap Down", content.bosses.len() + content.hunters.len()),
                ("tap R1", "tap Down", content.biomes.len()),
            ]);
            tour.extend([("tap R1", "tap Down", content.uniques.len()), ("tap R1", "tap Down", 50)]);
        }
        for (open_script, step, times) in tour {
            player.play(open_script).await;
            for step in step.split(';').cycle().take(times * step.split(';').count()) {
                assert_legible(&player.app);
                player.play(step).await;
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_sale_is_bought_back_at_the_compactor() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    let mut player = host.launch_veteran(folder.path(), "mage", &rig::easy_content()).await;
    let before = profile(&player).clone();
    player.play("autoplay compactor; tap Y; tap Down; tap A; wait 200; tap R1; wait 100").await;
    let sold = profile(&player).market.sold.len();
    assert!(
        sold > 1 && profile(&player).stash.len() == before.stash.len() - sold && shows(&player.app, "Yours again for")
    );
    player.play(&"tap A; wait 200;".repeat(sold)).await;
    let after = profile(&player);
    assert_eq!((&after.stash, after.crux, after.aether), (&before.stash, before.crux, before.aether));
    assert!(after.market.sold.is_empty());
}
