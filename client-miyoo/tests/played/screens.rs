//! Visits every screen with the widest names and the largest numbers, and checks the text layout in every frame.

use std::collections::BTreeSet;

use blackthorn::app::Name;
use clap::ValueEnum;
use game::character::Progress;
use game::content::Content;
use protocol::{Beacon, CHAT_LENGTH};
use tempfile::TempDir;

use crate::rig::{self, Host, Player, flaws, together_until};

/// The widest possible names: no letter is wider than W or M.
const NAMES: [&str; 4] = ["WWWWWWWWWWWW", "MMMMMMMMMMMM", "WMWMWMWMWMWM", "MWMWMWMWMWMW"];
const ADDRESS: &str = "192.168.100.200";
/// Half of the largest balance that the database can hold, so that there is room to earn more.
const FORTUNE: i64 = i64::MAX / 2;
/// A large value for counters that rise by one at a time.
const TALLY: u32 = 999_999;
const HOME: &str = "tap B; tap B; tap B; until hub";
const GIVE_UP: &str = "tap Start; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A";

struct Tour {
    folder: TempDir,
    host: Host,
    players: Vec<Player>,
    seen: BTreeSet<String>,
    flaws: BTreeSet<String>,
}

impl Tour {
    async fn play(&mut self, scripts: &[&str]) {
        self.play_until(scripts, |_| false).await;
    }

    async fn play_until(&mut self, scripts: &[&str], is_enough: impl Fn(&[Player]) -> bool) -> bool {
        let look = |players: &[Player]| {
            for Player(app) in players.iter().filter(|it| it.0.scene().fade == 0) {
                self.seen.insert(app.screen().to_string());
                for flaw in flaws(app).iter().map(|flaw| format!("{}: {flaw}", app.screen())) {
                    if self.flaws.insert(flaw.clone()) {
                        println!("{flaw}");
                    }
                }
            }
            is_enough(players)
        };
        together_until(&mut self.players, scripts, look).await
    }

    /// Plays a script for the first player while the others idle.
    async fn lead(&mut self, script: &str) {
        self.play(&[script, ""]).await;
    }

    fn launch(&self, name: &str, is_direct: bool) -> Player {
        self.host.launch(&self.folder.path().join(name), is_direct.then_some(name))
    }

    async fn rewrite(&mut self, sql: &str) {
        self.host.stop().await;
        self.host.database().execute_batch(sql).unwrap();
        self.play(&["wait 500"]).await;
        self.host.restart(1).await;
        self.play(&["wait 4000"]).await;
    }

    async fn arrive(&mut self) {
        self.host.launch_a_veteran(&self.folder.path().join(NAMES[0]), "mage", &rig::gentle()).await;
        self.players = vec![self.launch(NAMES[1], false)];
        let (address, password) = ("w".repeat(60), "W".repeat(*protocol::Password::LENGTH.end()));
        let (name, rows) = (NAMES[1], walk("Down", 9));
        self.lead(&format!(
            "until title; wait 300; tap Up; tap Up; tap A; until settings; {rows} tap Up; tap Up; tap Up; tap A;
             until buttons; tap A; tap X; {rows} tap B; tap B; tap Up; tap A; type {address}; tap Start; until error;
             wait 500; tap B; until title; wait 400; tap Down; tap Down; tap A; until find; wait 500; tap A;
             until create; wait 400; tap X; type {name}; tap Start; type {password}; wait 100; tap Start; wait 2000"
        ))
        .await;
        self.rewrite(&format!("UPDATE characters SET name = '{}'", NAMES[0])).await;
        self.players.clear();
        for name in NAMES {
            std::fs::remove_file(self.folder.path().join(name).join("settings.toml")).ok();
            self.players.push(self.launch(name, true));
            self.play(&["until hub"]).await;
        }
        let experience = Progress::experience_at(29) + 1;
        self.rewrite(&format!(
            "UPDATE characters SET crux = {FORTUNE}, bank = {FORTUNE}, aether = {FORTUNE}, token = {FORTUNE},
                 core = {TALLY}, experience = {experience}, highest = 100, cycles = 999;
             UPDATE codex SET count = {TALLY}"
        ))
        .await;
        self.lead(&format!(
            "tap Start; tap Down; tap Down; tap A; until help; {} tap B; tap Down; tap A; until password;
             type {password}; tap Start; wait 2000; autoplay hub; tap Start; tap Up; tap Up; tap Up; tap A;
             until characters; wait 500; tap Y; until edit; wait 300; tap A; wait 300; tap B; tap Down; tap A; wait 300;
             tap Down; tap A; until characters; wait 300; tap Down; tap A; wait 500; autoplay hub",
            walk("R1", 9)
        ))
        .await;
    }

    async fn town(&mut self) {
        let (shelf, rows) = (walk("Right", 7) + "tap Down;", walk("Down", 12));
        let shelves = shelf.repeat(6);
        for visit in [
            "hold Up 400; hold Right 700; hold Up 250; tap A; until talk; wait 3000".into(),
            format!("autoplay stash; {shelves} tap A; wait 300; {}", format!("tap R1; {shelf} {rows}").repeat(4)),
            format!("autoplay compactor; {shelves} tap Y; wait 100; tap Down; tap A; wait 4000; tap R1; {shelf}"),
            format!("autoplay trader; {rows} tap R1; hold Left 9000; hold Right 15000; tap A; wait 500"),
            format!("autoplay forge; {shelf} tap A; tap A; wait 4000; {rows}"),
            format!("autoplay bounties; {rows}"),
            format!("autoplay codex; {}", format!("{} tap R1;", walk("Down", 45)).repeat(5)),
            format!(
                "autoplay portal; {}",
                format!("wait 300; tap A; until entry; {rows} tap B; tap Right; tap Down;").repeat(3)
            ),
        ] {
            self.lead(&format!("{visit}; {HOME}")).await;
        }
        let says = format!("tap R2; wait 300; tap X; type {}; tap Start; wait 2500; tap B;", "W".repeat(CHAT_LENGTH));
        self.play(&[&says.repeat(2)]).await;
        self.lead(&format!("tap R2; {rows} tap Y; until mute; tap A; tap Down; tap A; tap B; tap B")).await;
    }

    async fn run(&mut self) {
        for name in &NAMES[1..] {
            self.lead(&format!(
                "tap L2; until people; wait 600; tap Up; tap A; type {name}; tap Start; wait 300; tap B"
            ))
            .await;
        }
        self.play(&["wait 1500", "wait 500; tap L2; wait 600; tap A; wait 300; tap B"]).await;
        self.lead(&format!("autoplay stash; tap R2; until gift; tap Down; tap A; tap Down; tap A; wait 500; {HOME}"))
            .await;
        let call = "autoplay entry; wait 300; tap Down; tap Down; tap A";
        self.play(&[call, "until call 60000; wait 300; tap Down; tap A"]).await;
        self.play(&["until dungeon; wait 500"]).await;
        self.lead("tap L2; until map; tap B; tap Select; until bag; tap R1; tap R1; tap B; tap R2; wait 300; tap B")
            .await;
        self.play(&["wait 4000", &format!("{GIVE_UP}; wait 3000"), ""]).await;
        self.play_until(&["autoplay result", ""], |players| players[0].0.screen() == Name::Loot).await;
        self.play(&["autoplay result; wait 3000; autoplay hub"]).await;
    }

    async fn tower(&mut self) {
        self.lead("autoplay tower; tap Down; tap A; until landing; wait 300").await;
        let code = self.players[0].0.session().tower.climbs[0].code.clone();
        let join = format!("autoplay tower; tap Up; tap A; type {code}; tap Start; until landing; wait 300; tap A");
        self.play(&["", &join, &join, ""]).await;
        let tower = Content::embedded().unwrap().tower;
        let stock =
            format!("INSERT OR REPLACE INTO stock SELECT id, 'supply', 'ID', {} FROM characters;", tower.satchel);
        let stock: String = tower.supply.iter().map(|supply| stock.replace("ID", &supply.id)).collect();
        self.rewrite(&format!(
            "UPDATE climbs SET floor = 99, tally = {TALLY}; UPDATE animals SET level = 50, rarity = 'legendary'; {stock}"
        ))
        .await;
        let browse = format!("{} {}", walk("Down", 20), walk("Right", 4));
        let pages = format!("{browse} tap R1;").repeat(4);
        self.lead(&format!("tap Right; tap A; until shop; {pages} tap B; tap Left; tap Left; tap Left; tap A; until squad; {browse} tap B; tap Right; tap Right"))
            .await;
        let fight = format!("autoplay battle; wait 3000; tap Y; {browse} tap B; autoplay landing; wait 999");
        self.play(&[&fight, &fight, &fight, ""]).await;
        self.players.swap(0, 3);
        self.lead(&format!(
            "autoplay hub; autoplay tower; {pages} autoplay hub; autoplay stable; {browse} tap Y; until armoury; {browse} autoplay hub"
        ))
        .await;
        self.rewrite("DELETE FROM climbers; DELETE FROM climbs").await;
    }

    async fn arena(&mut self) {
        self.play(&["autoplay lobby", "autoplay arena"]).await;
        self.play(&["", "wait 2000; tap Down; tap A; until lobby"]).await;
        for _game_for_four in 0..5 {
            self.play(&["wait 2000; tap A; autoplay result; wait 3000", "until result 900000; wait 3000"]).await;
            self.play(&["tap A; until lobby; tap Right", "tap A; until lobby"]).await;
        }
        self.play(&["wait 2000; tap A; autoplay result; wait 3000; tap A; until lobby", "wait 500; tap B"]).await;
        self.lead(&format!("tap B; autoplay arena; tap Y; until history; {}", walk("Down", 6))).await;
    }

    async fn be_logged_out(&mut self) {
        self.rewrite("UPDATE logins SET is_logged_out = 1").await;
        self.lead("until error; wait 500; tap A; until loggedout; wait 500").await;
    }

    async fn lose_a_world(&mut self) {
        self.host.stop().await;
        let offline = self.folder.path().join("offline");
        self.host = Host::new(&offline, None);
        self.host.launch_a_veteran(&self.folder.path().join("alone"), "mage", &rig::gentle()).await;
        self.host.stop().await;
        ["blackthorn.db", "backup-a.db", "backup-b.db"]
            .iter()
            .for_each(|name| std::fs::write(offline.join(name), "").unwrap());
        self.host.restart(1).await;
        self.players = vec![self.launch(NAMES[0], true)];
        self.lead("until losses; wait 1500; tap A; wait 100").await;
    }

    async fn meet_an_impostor(&mut self) {
        self.host = Host::new(&self.folder.path().join("impostor"), Some(ADDRESS));
        self.host.restart(2).await;
        self.players = vec![self.launch(NAMES[0], true)];
        self.lead("until trust; wait 500").await;
    }
}

fn walk(way: &str, steps: usize) -> String {
    format!("tap {way};").repeat(steps)
}

#[tokio::test(start_paused = true)]
async fn no_text_is_clipped_or_overlaid_on_any_screen() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = Host::new(&folder.path().join("server"), Some(ADDRESS));
    host.name = "W".repeat(Beacon::NAME_LENGTH);
    let (players, seen, flaws) = Default::default();
    let mut tour = Tour { folder, host, players, seen, flaws };
    tour.arrive().await;
    tour.town().await;
    tour.run().await;
    tour.tower().await;
    tour.arena().await;
    tour.be_logged_out().await;
    tour.lose_a_world().await;
    tour.meet_an_impostor().await;

    let all = Name::value_variants().iter().map(Name::to_string);
    let unseen: Vec<String> = all.filter(|name| !tour.seen.contains(name)).collect();
    assert!(tour.flaws.is_empty(), "{} flaws, printed above", tour.flaws.len());
    assert_eq!(unseen, [""; 0]);
}
