//! Visits every screen with the widest names and the largest numbers, and checks the text layout in every frame drawn.

use std::collections::BTreeSet;

use blackthorn::app::ScreenId;
use blackthorn::net::updater::InstallEvent;
use game::content::Content;
use game::progression::character::LevelProgress;
use protocol::{Beacon, MAX_CHAT_CHARS};
use strum::VariantNames;
use tempfile::TempDir;

use crate::rig::{self, GIVE_UP, Host, Player, play_all_until, text_problems};

/// The widest possible names: no letter is wider than W or M.
const NAMES: [&str; 4] = ["WWWWWWWWWWWW", "MMMMMMMMMMMM", "WMWMWMWMWMWM", "MWMWMWMWMWMW"];
const VERSION: &str = "10.20.30-beta.40";
const ADDRESS: &str = "192.168.100.200";
/// Half of the largest balance that the database can hold, so that there is room to earn more.
const LARGE_BALANCE: i64 = i64::MAX / 2;
/// A large value for counters that rise by one at a time.
const LARGE_COUNT: u32 = 999_999;
const RETURN_TO_HUB: &str = "tap B; tap B; tap B; until hub";
const SERVICE_FLAGS: &str = "--wallet-rpc XMR=http://127.0.0.1:1,WOW=http://127.0.0.1:1 --confirmations 1000 \
                             --nostr-relay ws://127.0.0.1:1,ws://127.0.0.1:2";
const PACKAGES: &str = "[[package]]\nid = 'a'\ncredits = 888888\nbonus = 111111\n\
                        price = { XMR = '8888.888888888888', WOW = '8888888.88888888888' }";

struct ScreenTour {
    folder: TempDir,
    host: Host,
    players: Vec<Player>,
    seen: BTreeSet<String>,
    problems: BTreeSet<String>,
}

impl ScreenTour {
    async fn play(&mut self, scripts: &[&str]) {
        self.play_until(scripts, |_| false).await;
    }

    async fn play_until(&mut self, scripts: &[&str], should_stop: impl Fn(&[Player]) -> bool) -> bool {
        let check_frame = |players: &[Player]| {
            for Player { app } in players.iter().filter(|it| it.app.draw_list().fade == 0) {
                self.seen.insert(app.screen().to_string());
                for problem in text_problems(app).iter().map(|problem| format!("{}: {problem}", app.screen())) {
                    if self.problems.insert(problem.clone()) {
                        println!("{problem}");
                    }
                }
            }
            should_stop(players)
        };
        play_all_until(&mut self.players, scripts, check_frame).await
    }

    /// Plays a script for the first player while the others idle.
    async fn play_first(&mut self, script: &str) {
        self.play(&[script, ""]).await;
    }

    fn launch(&self, name: &str, is_direct: bool) -> Player {
        self.host.launch(&self.folder.path().join(name), is_direct.then_some(name))
    }

    async fn restart_with_sql(&mut self, sql: &str) {
        self.host.stop().await;
        self.host.database().execute_batch(sql).unwrap();
        self.play(&["wait 500"]).await;
        self.host.restart(1).await;
        self.play(&["wait 4000"]).await;
    }

    async fn visit_start_screens(&mut self) {
        self.host.launch_veteran(&self.folder.path().join(NAMES[0]), "mage", &rig::easy_content()).await;
        self.players = vec![self.launch(NAMES[1], false)];
        let address = "w".repeat(60);
        let password = "W".repeat(*protocol::Password::LENGTH.end());
        let name = NAMES[1];
        let rows = taps("Down", 9);
        self.play_first(&format!(
            "until title; wait 300; tap Up; tap Up; tap A; until settings; tap Up; tap Up; tap Up; tap Up; tap A;
             until buttons; tap A; tap X; {rows} tap B; tap B; tap Up; tap A; type {address}; tap Start; until error;
             wait 500; tap B; until title; wait 400; tap Down; tap Down; tap A; until find; wait 500; tap A;
             until create; wait 400; tap X; type {name}; tap Start; type {password}; wait 100; tap Start; wait 2000"
        ))
        .await;
        self.restart_with_sql(&format!("UPDATE characters SET name = '{}'", NAMES[0])).await;
        self.players.clear();
        for name in NAMES {
            std::fs::remove_file(self.folder.path().join(name).join("settings.toml")).ok();
            self.players.push(self.launch(name, true));
            self.play(&["until hub"]).await;
        }
        let experience = LevelProgress::experience_at(29) + 1;
        self.restart_with_sql(&format!(
            "UPDATE characters SET crux = {LARGE_BALANCE}, bank = {LARGE_BALANCE}, aether = {LARGE_BALANCE}, token = {LARGE_BALANCE},
                 core = {LARGE_COUNT}, experience = {experience}, highest = 100, cycles = 999;
             UPDATE codex SET count = {LARGE_COUNT}"
        ))
        .await;
        self.play_first(&format!(
            "tap Start; tap Down; tap Down; tap A; until help; {} tap B; tap Down; tap A; until password;
             type {password}; tap Start; wait 2000; autoplay hub; tap Start; tap Up; tap Up; tap Up; tap A;
             until characters; wait 500; tap Y; until edit; wait 300; tap A; wait 300; tap B; tap Down; tap A; wait 300;
             tap Down; tap A; until characters; wait 300; tap Down; tap A; wait 500; autoplay hub",
            taps("R1", 11)
        ))
        .await;
    }

    async fn visit_town(&mut self) {
        let grid_row = taps("Right", 7) + "tap Down;";
        let rows = taps("Down", 12);
        let grid_rows = grid_row.repeat(6);
        for visit in [
            "hold Up 400; hold Right 700; hold Up 250; tap A; until talk; wait 3000".into(),
            format!("autoplay stash; {grid_rows} tap A; wait 300; {}", format!("tap R1; {grid_row} {rows}").repeat(5)),
            format!(
                "autoplay stash; tap L1; tap A; until slot; {}",
                "tap L2; until terms; tap Up; tap B; tap Down;".repeat(12)
            ),
            "autoplay stash; tap L1; tap Up; tap A; until sets; tap Y; wait 300; tap Y; wait 300".into(),
            format!("autoplay compactor; {grid_rows} tap Y; wait 100; tap Down; tap A; wait 4000; tap R1; {grid_row}"),
            format!("autoplay trader; {rows} tap R1; hold Left 9000; hold Right 15000; tap A; wait 500"),
            format!("autoplay forge; {grid_row} tap A; tap A; wait 4000; {rows}"),
            format!("autoplay bounties; {rows}"),
            format!("autoplay codex; {}", format!("{} tap R1;", taps("Down", 45)).repeat(6)),
            format!("autoplay tailor; wait 300; {}", format!("{rows} tap A; wait 200; tap R1;").repeat(5)),
            format!("tap Start; tap X; until view; {}", format!("{} tap Down;", taps("Right", 12)).repeat(3)),
            format!(
                "autoplay portal; {}",
                format!("wait 300; tap A; until entry; {rows} tap Right; tap Right; tap B; tap Right; tap Down;")
                    .repeat(3)
            ),
        ] {
            self.play_first(&format!("{visit}; {RETURN_TO_HUB}")).await;
        }
        let says =
            format!("tap R2; wait 300; tap X; type {}; tap Start; wait 2500; tap B;", "W".repeat(MAX_CHAT_CHARS));
        self.play(&[&says.repeat(2)]).await;
        self.play_first(&format!("tap R2; {rows} tap Y; until mute; tap A; tap Down; tap A; tap B; tap B")).await;
    }

    async fn visit_campaign(&mut self) {
        let rows = taps("Down", 52);
        let pages = format!("tap X; until journal; wait 300; {} tap B;", format!("{rows} tap R1;").repeat(4));
        self.play_first(&format!("{pages} autoplay upgrades; {rows} tap A; wait 300; {RETURN_TO_HUB}")).await;

        let story = rig::skip_story_to("morning");
        self.restart_with_sql(&format!(
            "{story}
             INSERT INTO daily_scores SELECT 0, id, {LARGE_COUNT} FROM characters;
             INSERT INTO vow_records SELECT id, 'unstable', 15, 1199 FROM characters"
        ))
        .await;
        self.play_first(&format!(
            "autoplay talk; tap B; until story; autoplay credits; autoplay hub; wait 500; {pages}
             autoplay portal; tap X; until daily; wait 500; tap B; tap A; until entry; tap Y; until vows; wait 500;
             {} tap X; tap B; tap B; {} tap A; until entry; wait 300; {RETURN_TO_HUB}",
            "tap A; tap Down;".repeat(15),
            taps("Right", 4)
        ))
        .await;
    }

    async fn visit_dungeon(&mut self) {
        for name in &NAMES[1..] {
            self.play_first(&format!(
                "tap L2; until people; wait 600; tap Up; tap A; type {name}; tap Start; wait 300; tap B"
            ))
            .await;
        }
        self.play(&["wait 1500", "wait 500; tap L2; wait 600; tap A; wait 300; tap B"]).await;
        self.play_first(&format!(
            "autoplay stash; tap R2; until gift; tap Down; tap A; tap Down; tap A; wait 500; {RETURN_TO_HUB}"
        ))
        .await;
        let call = "autoplay entry; wait 300; tap Down; tap Down; tap A";
        self.play(&[call, "until call 60000; wait 300; tap Down; tap A"]).await;
        self.play(&["until dungeon; wait 500"]).await;
        self.play_first(
            "tap L2; until map; tap B; tap Select; until bag; tap R1; tap R1; tap B; tap R2; wait 300; tap B",
        )
        .await;
        self.play(&["wait 4000", &format!("{GIVE_UP}; wait 3000"), ""]).await;
        self.play_until(&["autoplay result", ""], |players| players[0].app.screen() == ScreenId::Loot).await;
        self.play(&["autoplay result; wait 3000; autoplay hub"]).await;
    }

    async fn visit_tower(&mut self) {
        self.play_first("autoplay tower; tap Down; tap A; until landing; wait 300").await;
        let code = self.players[0].app.session().tower().climbs[0].code.clone();
        let join = format!("autoplay tower; tap Up; tap A; type {code}; tap Start; until landing; wait 300; tap A");
        self.play(&["", &join, &join, ""]).await;
        let tower = Content::embedded().unwrap().tower;
        let stock =
            format!("INSERT OR REPLACE INTO stock SELECT id, 'supply', 'ID', {} FROM characters;", tower.max_supplies);
        let stock: String = tower.supply.iter().map(|supply| stock.replace("ID", &supply.id)).collect();
        self.restart_with_sql(&format!(
            "UPDATE climbs SET floor = 99, tally = {LARGE_COUNT}; UPDATE animals SET level = 50, rarity = 'legendary'; {stock}"
        ))
        .await;
        let browse = format!("{} {}", taps("Down", 20), taps("Right", 4));
        let pages = format!("{browse} tap R1;").repeat(4);
        self.play_first(&format!("tap Right; tap A; until shop; {pages} tap B; tap Left; tap Left; tap Left; tap A; until squad; {browse} tap B; tap Right; tap Right"))
            .await;
        self.restart_with_sql("UPDATE climbers SET wounds = '[1, 99999]'").await;
        self.play_first(&format!(
            "{} tap A; until supplies; {browse} tap A; wait 300; tap B; {}",
            taps("Right", 3),
            taps("Left", 3)
        ))
        .await;
        let fight = format!("autoplay battle; wait 3000; tap Y; {browse} tap B; autoplay landing; wait 999");
        self.play(&[&fight, &fight, &fight, ""]).await;
        self.players.swap(0, 3);
        self.play_first(&format!(
            "autoplay hub; autoplay tower; {pages} autoplay hub; autoplay stable; {browse} tap Y; until armoury; {browse} autoplay hub"
        ))
        .await;
        self.restart_with_sql("DELETE FROM climbers; DELETE FROM climbs").await;
    }

    async fn visit_arena(&mut self) {
        self.play(&["autoplay lobby", "autoplay arena"]).await;
        self.play(&["", "wait 2000; tap Down; tap A; until lobby"]).await;
        for _game_for_four in 0..5 {
            self.play(&["wait 2000; tap A; autoplay result; wait 3000", "until result 900000; wait 3000"]).await;
            self.play(&["tap A; until lobby; tap Right", "tap A; until lobby"]).await;
        }
        self.play(&["wait 2000; tap A; autoplay result; wait 3000; tap A; until lobby", "wait 500; tap B"]).await;
        self.play_first(&format!("tap B; autoplay arena; tap Y; until history; {}", taps("Down", 6))).await;
    }

    async fn visit_services(&mut self) {
        self.host.services = Some((SERVICE_FLAGS, PACKAGES));
        self.restart_with_sql("").await;
        let (link, off_and_on) = ("tap L2; until keylink; wait 600; tap B", "tap Select; wait 100; tap Select");
        self.play_first(&format!(
            "{RETURN_TO_HUB}; tap R2; until chat; tap L1; tap L1; tap A; {link}; {off_and_on}; tap B"
        ))
        .await;
        let buy = "autoplay tailor; wait 300; tap X; until support; wait 600; tap Right; tap Down; tap Up; tap A";
        self.play_first(&format!("{buy}; until invoice; wait 600; tap Y; wait 200; tap B")).await;
        for change in [
            format!("address = '{}'", "W".repeat(97)),
            "received = '1'".into(),
            "state = 'processing', confirmations = 1000".into(),
            "state = 'expired'".into(),
            "state = 'invalid'".into(),
            "decision = 'reversed'".into(),
            "failure = ''".into(),
        ] {
            self.restart_with_sql(&format!("UPDATE invoices SET {change}")).await;
            assert_eq!(self.players[0].app.screen(), ScreenId::Invoice);
        }
        let link = format!("INSERT INTO nostr_links SELECT 'npub1{}', account_id, id FROM characters", "m".repeat(58));
        self.restart_with_sql(&format!("{link} WHERE name = '{}'", self.players[0].app.script_state().name.unwrap()))
            .await;
        self.play_first(&format!(
            "{RETURN_TO_HUB}; tap R2; until chat; tap L1; tap L1; tap L2; until keylink; wait 600"
        ))
        .await;
        assert!(rig::shows(&self.players[0].app, "is linked"));
        self.play_first("tap B; tap B; until hub").await;
    }

    async fn visit_logged_out(&mut self) {
        self.restart_with_sql("UPDATE logins SET is_logged_out = 1").await;
        self.play_first("until error; wait 500; tap A; until loggedout; wait 500").await;
    }

    async fn visit_update(&mut self) {
        let mut host = self.host.clone();
        host.updater.version = Some(VERSION);
        let newcomer = host.launch(&self.folder.path().join("outdated"), Some("Outdated"));
        let players = std::mem::replace(&mut self.players, vec![newcomer]);
        self.play_first("until update; tap Down; tap A; wait 800").await;
        host.updater.report(InstallEvent::FoundSavedRun);
        self.play_first("wait 300; tap Down; tap A").await;
        host.updater.report_percent(99);
        let unreachable =
            format!("No server is running at {ADDRESS}. Check the address and the port, or start the server.");
        for event in [InstallEvent::Interrupted(unreachable), InstallEvent::Verifying, InstallEvent::Installed] {
            self.play_first("wait 100").await;
            host.updater.report(event);
        }
        self.play_first("wait 1500").await;
        let rejoin = self.players[0].app.take_restart().unwrap();
        assert_eq!((rejoin.server.as_str(), rejoin.character.as_deref()), (ADDRESS, Some("Outdated")));

        self.players = vec![self.launch("outdated", false)];
        self.players[0].app.show_rollback(VERSION.into());
        self.play_first("until rollback; tap A; until title").await;
        self.players = players;
    }

    async fn visit_losses(&mut self) {
        self.host.stop().await;
        let offline = self.folder.path().join("offline");
        self.host = Host::new(&offline, None);
        self.host.launch_veteran(&self.folder.path().join("alone"), "mage", &rig::easy_content()).await;
        self.host.stop().await;
        for name in ["blackthorn.db", "backup-a.db", "backup-b.db"].iter() {
            std::fs::write(offline.join(name), "").unwrap();
        }
        self.host.restart(1).await;
        self.players = vec![self.launch(NAMES[0], true)];
        self.play_first("until losses; wait 1500; tap A; wait 100").await;
    }

    async fn visit_changed_key_warning(&mut self) {
        self.host = Host::new(&self.folder.path().join("impostor"), Some(ADDRESS));
        self.host.restart(2).await;
        self.players = vec![self.launch(NAMES[0], true)];
        self.play_first("until trust; wait 500").await;
    }
}

fn taps(button: &str, count: usize) -> String {
    format!("tap {button};").repeat(count)
}

#[tokio::test(start_paused = true)]
async fn no_text_is_clipped_or_overlaid_on_any_screen() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = Host::new(&folder.path().join("server"), Some(ADDRESS)).at_30_fps();
    host.name = "W".repeat(Beacon::MAX_NAME_CHARS);
    let mut tour =
        ScreenTour { folder, host, players: Vec::new(), seen: Default::default(), problems: Default::default() };
    tour.visit_start_screens().await;
    tour.visit_town().await;
    tour.visit_campaign().await;
    tour.visit_dungeon().await;
    tour.visit_tower().await;
    tour.visit_arena().await;
    tour.visit_services().await;
    tour.visit_update().await;
    tour.visit_logged_out().await;
    tour.visit_losses().await;
    tour.visit_changed_key_warning().await;

    let all = ScreenId::VARIANTS.iter().map(ToString::to_string);
    let unseen: Vec<String> = all.filter(|name| !tour.seen.contains(name)).collect();
    assert!(tour.problems.is_empty(), "{} text layout problems, printed above", tour.problems.len());
    assert_eq!(unseen, [""; 0]);
}
