//! Tests of the story, played with the buttons.

use blackthorn::app::ScreenId;
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::net::session::Phase;
use game::content::Sources;
use game::modes::dungeon::bot::Bot;
use protocol::{Profile, QuestCard, QuestStage};

use crate::rig::{self, Host, Player, assert_legible, play_all, play_all_until, shows};

/// The main quests that `short_content` keeps: one for each kind of goal, and the one that opens the Heartwood.
const SHORT_STORY: [&str; 5] = ["first_light", "the_usher", "lost_lad", "seal_ink", "morning"];

fn edit_rows(sources: &mut Sources, file: &str, key: &str, mut change: impl FnMut(&mut toml::Table)) {
    let mut table: toml::Table = sources.get(file).unwrap().parse().unwrap();
    table[key].as_array_mut().unwrap().iter_mut().for_each(|row| change(row.as_table_mut().unwrap()));
    sources.set(file, &table.to_string());
}

/// Returns content with a short main story, in small dungeons that cost nothing and have few, weak enemies.
pub fn short_content() -> Sources {
    let mut sources = rig::easy_content();
    for file in ["content/portals.toml", "content/portals/story.toml"] {
        edit_rows(&mut sources, file, "portal", |portal| {
            portal.remove("cost");
            let small = "rooms = [3, 2]\npacks = [1, 1]\nstrength = { health = 15, attack = 5 }";
            portal.extend(small.parse::<toml::Table>().unwrap());
        });
    }
    let mut previous = Vec::new();
    edit_rows(&mut sources, "content/quests.toml", "quest", |quest| {
        let id = quest["id"].as_str().unwrap().to_owned();
        if SHORT_STORY.contains(&id.as_str()) {
            quest.retain(|key, _| key != "level" && (key != "portal" || id == "morning"));
            quest.insert("after".into(), std::mem::replace(&mut previous, vec![id]).into());
        } else {
            quest.remove("main");
        }
    });
    rig::edit_content(sources, "content/rulesets/pve.toml", "exits_open = ", "exits_open = 1000 # ")
}

fn profile(player: &Player) -> &Profile {
    player.app.session().profile.as_ref().unwrap()
}

fn main_quest(player: &Player) -> QuestCard {
    profile(player).campaign.quests.iter().find(|quest| quest.is_main).unwrap().clone()
}

/// Does what the journal says, until the credits roll.
pub async fn play_to_the_credits(player: &mut Player) {
    for _ in 0..6 * SHORT_STORY.len() {
        let quest = main_quest(player);
        player.play("tap X; until journal; wait 200").await;
        assert!(shows(&player.app, &quest.name));
        player.play("tap B").await;
        if quest.stage == QuestStage::Active {
            let portal = profile(player).portals.iter().position(|it| it.id == quest.portals[0]).unwrap();
            let choose = "tap Right;".repeat(portal);
            player.play(&format!("autoplay portal; wait 300; {choose} tap A; until entry; autoplay dungeon")).await;
            player.autoplay_until(&mut Autoplay::with_bot(Bot::new(1.into(), 0).following_tracker()), |_| false).await;
            player.play("autoplay hub").await;
            continue;
        }
        player.play("autoplay talk 60000").await;
        while !matches!(player.app.screen(), ScreenId::Hub | ScreenId::Credits) {
            player.play("tap A; wait 200").await;
        }
        if player.app.screen() == ScreenId::Credits {
            return;
        }
        player.play("wait 300").await;
    }
    panic!("the story is stuck at {:?}", main_quest(player));
}

#[tokio::test(start_paused = true)]
async fn a_new_character_plays_to_the_credits_and_then_the_daily_run() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    host.restart_with(1, &short_content()).await;
    let mut player = host.launch(folder.path(), None);
    player.play("until title; wait 300; tap A; until create; wait 300; tap A; until hub; wait 500").await;
    assert!(shows(&player.app, "Begin"));
    player.play("tap B").await;
    let night = profile(&player).campaign.scenery.clone();

    play_to_the_credits(&mut player).await;
    player.play("until hub 120000; wait 500; tap X; until journal; wait 300; tap X; wait 500; tap B").await;
    let campaign = &profile(&player).campaign;
    assert!(campaign.quests.iter().all(|quest| !quest.is_main) && campaign.unclaimed.is_empty());
    assert!(campaign.scenery.ambient != night.ambient && campaign.scenery.props.len() > night.props.len());

    let before = player.play("autoplay portal; wait 300; tap X; until daily; wait 300").await;
    player.play("tap A; until dungeon; autoplay result; wait 3000").await;
    let Phase::Result(report) = &player.app.session().phase else { panic!("the run has no result") };
    assert!(shows(&player.app, &report.daily_score.unwrap().to_string()));
    assert_eq!(player.play("autoplay hub").await["items"], before["items"]);
    assert_eq!(profile(&player).campaign.daily.as_ref().unwrap().reward, None);
}

#[tokio::test(start_paused = true)]
async fn every_quest_and_scene_fits_the_screens_that_show_it() {
    let mut sources = Sources::embedded();
    edit_rows(&mut sources, "content/portals/story.toml", "portal", |portal| drop(portal.remove("after")));
    edit_rows(&mut sources, "content/quests.toml", "quest", |quest| {
        // Every quest is open at once, and its keeper says the offer as well when taking it back.
        let pages = ["offer", "thanks"].into_iter().filter_map(|key| quest.remove(key)?.try_into().ok());
        let pages = pages.collect::<Vec<Vec<String>>>().concat();
        quest.retain(|key, _| !["after", "level", "reward"].contains(&key));
        quest.insert("thanks".into(), pages.into());
        quest.insert("keeper".into(), "portalkeeper".into());
    });
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("offline"), None).at_30_fps();
    host.restart_with(1, &sources).await;
    let mut player = host.launch(folder.path(), Some("WWWWWWWWWWWW"));
    player.play("until hub; tap X; until journal; wait 300").await;
    for _ in 0..profile(&player).campaign.quests.len() {
        assert_legible(&player.app);
        player.play("tap Down").await;
    }

    host.stop().await;
    edit_rows(&mut sources, "content/quests.toml", "quest", |quest| {
        quest.extend("goal = { counter = 'level' }\ncount = 1".parse::<toml::Table>().unwrap());
    });
    host.restart_with(1, &sources).await;
    let mut player = host.launch(folder.path(), Some("WWWWWWWWWWWW"));
    player.play("until hub; autoplay talk").await;
    while !profile(&player).campaign.quests.is_empty() {
        player.play(if player.app.screen() == ScreenId::Hub { "tap Y" } else { "tap A" }).await;
        assert_legible(&player.app);
    }
}

#[tokio::test(start_paused = true)]
async fn party_members_at_different_points_of_the_story_both_advance_and_a_closed_portal_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new(&folder.path().join("server"), Some("pi")).at_30_fps();
    host.restart_with(1, &short_content()).await;
    host.launch(&folder.path().join("Ash"), Some("Ash")).play("until hub").await;
    host.stop().await;
    let last_quest = rig::skip_story_to("morning") + "UPDATE progress SET value = 0;
        INSERT INTO progress VALUES (1, 'quest', 'the_dowager', 0); UPDATE characters SET tracked_quest = 'the_dowager'";
    host.database().execute_batch(&last_quest).unwrap();
    host.restart_with(1, &short_content()).await;
    let mut players = ["Ash", "Birch"].map(|name| host.launch(&folder.path().join(name), Some(name)));
    play_all(&mut players, &["until hub; wait 1000"]).await;
    play_all(&mut players, &["tap L2; wait 400; tap A; tap B", "wait 1000"]).await;
    play_all(&mut players, &["wait 600", "tap L2; tap A; wait 300; tap B"]).await;

    let heartwood = "autoplay portal; wait 300; tap Left; tap A; until entry; wait 300; tap A; wait 3000";
    let is_told = |players: &[Player]| shows(&players[1].app, "your story has not opened");
    assert!(play_all_until(&mut players, &[heartwood, ""], is_told).await);
    play_all(&mut players, &["until queue; wait 500; tap B; autoplay hub; wait 1000", ""]).await;

    let call = "autoplay entry; wait 300; tap A; until dungeon 90000";
    play_all(&mut players, &[call, "until call 60000; wait 300; tap Down; tap A; until dungeon 90000"]).await;
    let mut autoplays = [1, 2].map(|seed| Autoplay::with_bot(Bot::new(seed.into(), 0).following_tracker()));
    rig::autoplay_all_until(&mut players, &mut autoplays, |_| false).await;
    play_all(&mut players, &["autoplay hub"]).await;
    for (player, id) in players.iter().zip(["the_dowager", "first_light"]) {
        let quest = &profile(player).campaign.quests[0];
        assert_eq!((quest.id.as_str(), quest.stage), (id, QuestStage::Done));
    }
}
