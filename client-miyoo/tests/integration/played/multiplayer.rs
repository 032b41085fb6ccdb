//! Multiplayer tests with several real clients on one server: parties, queues, chat and shared runs.

use std::collections::{BTreeMap, BTreeSet};

use blackthorn::app::ScreenId;
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::gfx::rng::Rng;
use blackthorn::input::button::Button;
use blackthorn::net::session::Phase;
use game::content::Sources;
use game::modes::dungeon::bot::{Bot, Stay};
use protocol::{CollapseSchedule, Currency, CurrencyAmount, ItemCard, Profile, RunOutcome, RunReport};
use rand::RngExt;
use tempfile::TempDir;

use crate::rig::{self, GIVE_UP, Host, Player, Wifi, autoplay_all_until, play_all, play_all_until, shows};

const NAMES: [&str; 8] = ["Ash", "Birch", "Cinder", "Dusk", "Elder", "Fen", "Gorse", "Holly"];
const QUEUE_FOR_PVE: &str = "autoplay entry; wait 300; tap Down; tap Down; tap A";
const QUEUE_FOR_PVPVE: &str = "autoplay entry; wait 300; tap Up; tap A";

struct Fixture {
    host: Host,
    players: Vec<Player>,
    folder: TempDir,
}

impl Fixture {
    /// Puts `count` players in the hub, each with 100 Crux, 20 Aether and three pieces of non-starter gear.
    async fn new(count: usize, seed: u8) -> Self {
        Self::with(count, seed, &Wifi::new(60, 20), &rig::easy_content()).await
    }

    async fn with(count: usize, seed: u8, wifi: &Wifi, sources: &Sources) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).via(wifi).at_30_fps();
        host.restart_with(seed, sources).await;
        let mut players = Vec::new();
        for name in &NAMES[..count] {
            players.push(host.launch(&folder.path().join(name), Some(name)));
            play_all(&mut players, &["until hub"]).await;
        }
        host.stop().await;
        host.database()
            .execute_batch("UPDATE items SET starter = 0; UPDATE characters SET crux = 100, aether = 20")
            .unwrap();
        host.restart_with(seed, sources).await;
        play_all(&mut players, &["wait 2000"]).await;
        Self { host, players, folder }
    }

    async fn play(&mut self, scripts: &[&str]) {
        play_all(&mut self.players, scripts).await;
    }

    /// Has the first player invite the second, who accepts.
    async fn form_party(&mut self) {
        self.play(&["tap L2; wait 400; tap A; tap B", "wait 1000"]).await;
        assert!(self.shows(1, "An invitation from"));
        self.play(&["wait 600", "tap L2; tap A; wait 300; tap B", ""]).await;
    }

    fn shows(&self, player: usize, needle: &str) -> bool {
        shows(&self.players[player].app, needle)
    }

    fn profiles(&self) -> Vec<Profile> {
        self.players.iter().map(|player| player.app.session().profile.clone().unwrap()).collect()
    }

    fn report(&self, player: usize) -> RunReport {
        match &self.players[player].app.session().phase {
            Phase::Result(report) => (**report).clone(),
            phase => panic!("no result, but {phase:?}"),
        }
    }

    /// Stops the server, and asserts that each player's earlier profile plus their run report equals their current
    /// profile, and that the database holds exactly that. `rescued` maps a player's index to the ids of the items that
    /// teammates brought back for them.
    async fn audit(&self, before: &[Profile], reports: &[RunReport], rescued: &BTreeMap<usize, BTreeSet<i64>>) {
        self.host.stop().await;
        let database = self.host.database();
        let numbers = |sql: &str| -> BTreeSet<i64> {
            database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
        };
        let mut all_owned = BTreeSet::new();
        for (player, ((before, report), after)) in before.iter().zip(reports).zip(self.profiles()).enumerate() {
            let id = after.character.id.0;
            let expected = &(&(&owned(before) | &ids(&report.items_gained)) - &ids(&report.items_lost))
                | rescued.get(&player).unwrap_or(&BTreeSet::new());
            assert_eq!(owned(&after), expected, "{}", after.character.name);
            for (holder, shown) in [("worn", &after.worn), ("stash", &after.stash)] {
                let stored =
                    numbers(&format!("SELECT id FROM items WHERE holder = '{holder}' AND character_id = {id}"));
                assert_eq!(stored, shown.iter().map(|item| item.id.0).collect());
            }
            assert!(all_owned.is_disjoint(&expected));
            all_owned.extend(expected);

            // The Crux reported lost on death includes what was found in the run, which never reached the balance.
            let balances = [(Currency::Crux, before.crux, after.crux), (Currency::Aether, before.aether, after.aether)];
            for (currency, before, after) in balances {
                let gained = amount(&report.gained, currency);
                let lost = amount(&report.lost, currency);
                match (&report.outcome, currency) {
                    (RunOutcome::Died { .. }, Currency::Crux) => {
                        assert!((20..=30).contains(&(before - after)) && before - after <= lost)
                    }
                    _ => assert_eq!(after, before + gained),
                }
            }
            for (currency, shown) in [("crux", after.crux), ("aether", after.aether), ("potion", after.potions.into())]
            {
                let ledger =
                    format!("SELECT sum(amount) FROM ledger WHERE character_id = {id} AND currency = '{currency}'");
                let stored = numbers(&format!("SELECT {currency} FROM characters WHERE id = {id} UNION {ledger}"));
                assert_eq!(stored, [shown as i64].into());
            }
        }
        assert_eq!(numbers("SELECT id FROM items WHERE holder <> 'destroyed' AND NOT starter"), all_owned);
        let lost: BTreeSet<i64> = reports.iter().flat_map(|report| ids(&report.items_lost)).collect();
        assert_eq!(numbers("SELECT id FROM items WHERE holder = 'destroyed' AND NOT starter"), &lost - &all_owned);
        assert_eq!(numbers("SELECT count(*) FROM runs UNION SELECT sum(state = 'finished') FROM runs"), [1].into());
    }
}

fn ids(items: &[ItemCard]) -> BTreeSet<i64> {
    items.iter().filter(|item| !item.is_starter).map(|item| item.id.0).collect()
}

fn owned(profile: &Profile) -> BTreeSet<i64> {
    &ids(&profile.worn) | &ids(&profile.stash)
}

fn amount(prices: &[CurrencyAmount], currency: Currency) -> u64 {
    prices.iter().filter(|price| price.currency == currency).map(|price| u64::from(price.amount)).sum()
}

#[tokio::test(start_paused = true)]
async fn eight_players_finish_a_pvpve_run_and_the_database_matches_their_reports() {
    // Audit runs until one includes the hard cases: a player killed by another, and a player's gear looted.
    for seed in 1..=8 {
        if fight_and_audit(seed).await {
            return;
        }
    }
    panic!("no corpse was looted by a rival in eight runs");
}

async fn fight_and_audit(seed: u8) -> bool {
    let mut fixture = Fixture::new(8, seed).await;
    let before = fixture.profiles();
    fixture.play(&[&format!("{QUEUE_FOR_PVPVE}; until dungeon 3000; autoplay result")]).await;
    let reports: Vec<RunReport> = (0..8).map(|player| fixture.report(player)).collect();
    let was_killed_by_player =
        |report: &RunReport| matches!(&report.outcome, RunOutcome::Died { killer } if NAMES.contains(&&**killer));
    let looted: BTreeSet<i64> = reports.iter().flat_map(|report| ids(&report.items_gained)).collect();
    fixture.play(&["wait 400; tap A; until hub"]).await;
    fixture.audit(&before, &reports, &BTreeMap::new()).await;
    reports.iter().any(was_killed_by_player) && before.iter().any(|profile| !owned(profile).is_disjoint(&looted))
}

#[tokio::test(start_paused = true)]
async fn eight_players_stay_through_the_last_stage_of_a_short_run_over_a_bad_link() {
    stay_until_someone_extracts(4).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "long: `make test-long` runs it"]
async fn eight_players_stay_through_the_last_stage_of_a_full_run_over_a_bad_link() {
    stay_until_someone_extracts(10).await;
}

async fn stay_until_someone_extracts(minutes: u32) {
    // Both teams end at the same exit, where their blows may stop every extraction.
    for seed in 2..=5 {
        if stay_and_audit(seed, minutes).await > 0 {
            return;
        }
    }
    panic!("nobody extracted in the last stage of four runs");
}

/// Plays PvPvE with a 150 ms round trip, 50 ms of jitter, a stall every 20 s and a cut during the cave-ins. The
/// heroes have ten times their health and barely hurt each other, so that most live to see the last stage.
/// Returns how many extract in it.
async fn stay_and_audit(seed: u8, minutes: u32) -> usize {
    let clock = format!("minutes = {minutes}");
    let mut sources = rig::edit_content(rig::easy_content(), "content/portals.toml", "minutes = 10", &clock);
    let classes = sources.get("content/classes.toml").unwrap().replacen("stats = { hp = ", "stats = { hp = 9", 1);
    sources.set("content/classes.toml", &classes.replacen("against_rivals = ", "against_rivals = 1 # ", 1));
    let wifi = Wifi::new(150, 50);
    let mut fixture = Fixture::with(8, seed, &wifi, &sources).await;
    let before = fixture.profiles();
    fixture.play(&[&format!("{QUEUE_FOR_PVPVE}; until dungeon 5000")]).await;
    let schedule = fixture.players[0].app.session().replica().loadout().collapse.unwrap();
    let stay = |seed: u64| Autoplay::with_bot(Bot::new(seed.into(), 0).staying(Stay::Until(CollapseSchedule::FINAL)));
    let mut autoplays: Vec<Autoplay> = (0..8).map(stay).collect();
    let cut_frame = schedule.start_of(CollapseSchedule::CAVE_INS) + 300;
    let mut frame = 0;
    let disturb = |_: &[Player]| {
        frame += 1;
        if frame == cut_frame {
            wifi.cut(1500);
        } else if frame % 600 == 0 {
            wifi.stall(700);
        }
        false
    };
    autoplay_all_until(&mut fixture.players, &mut autoplays, disturb).await;

    let reports: Vec<RunReport> = (0..8).map(|player| fixture.report(player)).collect();
    let endings: Vec<_> = reports.iter().map(|report| (&report.outcome, report.seconds)).collect();
    let late = endings.iter().filter(|&&(_, seconds)| schedule.stage_at(30 * seconds) == CollapseSchedule::FINAL);
    println!("{endings:?}");
    assert!(late.clone().count() >= 6, "{endings:?}");
    fixture.play(&["wait 400; tap A; until hub"]).await;
    fixture.audit(&before, &reports, &BTreeMap::new()).await;
    late.filter(|it| *it.0 == RunOutcome::Extracted).count()
}

#[tokio::test(start_paused = true)]
async fn players_in_town_see_each_others_names_and_not_their_own() {
    let mut fixture = Fixture::new(2, 1).await;
    fixture.play(&["hold Left 500; wait 300", ""]).await;
    assert!(fixture.shows(0, "Birch") && fixture.shows(1, "Ash") && !fixture.shows(0, "Ash"));
}

#[tokio::test(start_paused = true)]
async fn a_team_rescues_a_dead_players_gear_and_the_database_agrees() {
    let mut fixture = Fixture::new(4, 1).await;
    let before = fixture.profiles();
    fixture.play(&[&format!("{QUEUE_FOR_PVE}; until dungeon 3000; wait 500")]).await;
    fixture.play(&[&format!("{GIVE_UP}; wait 2500"), ""]).await;
    assert!(fixture.shows(0, "Watching Birch") && fixture.shows(1, "Ash has fallen"));
    fixture.play(&["tap A; wait 500", ""]).await;
    assert!(fixture.shows(0, "Watching Cinder"));
    fixture.play(&["tap B; until result", ""]).await;
    assert_eq!(fixture.players[0].app.session().profile.as_ref().map(owned), Some(BTreeSet::new()));
    let mut reports = vec![fixture.report(0)];
    let shows_rescue = |players: &[Player]| shows(&players[0].app, "brought back");
    assert!(
        play_all_until(&mut fixture.players, &["wait 400; tap A; until hub", "autoplay result"], shows_rescue).await
    );
    fixture.play(&["", "autoplay result"]).await;
    reports.extend((1..4).map(|player| fixture.report(player)));
    fixture.play(&["", "wait 400; tap A; until hub"]).await;

    let back = owned(&fixture.profiles()[0]);
    assert!(back.len() == 2 && back.is_subset(&owned(&before[0])));
    assert_eq!((reports[0].recoverable_count, reports.iter().map(|report| report.rescued_count).sum()), (2, 2));
    fixture.audit(&before, &reports, &[(0, back)].into()).await;
}

#[tokio::test(start_paused = true)]
async fn two_players_form_a_party_give_a_gift_and_each_pay_the_entry_fee() {
    let mut fixture = Fixture::new(2, 1).await;
    fixture.form_party().await;
    let before = fixture.profiles();
    fixture
        .play(&["tap Select; tap Y; wait 300; tap R1; tap R2; until gift; tap A; until stash; tap B; wait 200", ""])
        .await;
    assert!(fixture.shows(1, "Ash gave you"));
    let after = fixture.profiles();
    assert_eq!((after[1].stash.len(), &owned(&before[0]) - &owned(&after[0])), (1, ids(&after[1].stash)));

    let call = "autoplay portal; wait 300; tap Right; tap A; tap A; until queue; wait 500";
    fixture.play(&[call, "until call"]).await;
    assert!(fixture.shows(0, "Waiting for Birch") && fixture.shows(1, "It costs 20 Aether"));
    assert_eq!(fixture.profiles().iter().map(|profile| profile.aether).collect::<Vec<_>>(), [0, 20]);
    fixture.play(&["tap B; until hub", "until hub"]).await;
    assert_eq!(fixture.profiles()[0].aether, 20);

    fixture.play(&[&format!("{call}; until dungeon"), "until call; tap Down; tap A; until dungeon"]).await;
    fixture.play(&["wait 500; tap R2; wait 300; tap Right; tap A; wait 500", ""]).await;
    assert!(fixture.shows(1, "Ash: Danger!") && fixture.profiles().iter().all(|profile| profile.aether == 0));
}

#[tokio::test(start_paused = true)]
async fn going_alone_against_rivals_warns_first() {
    let mut fixture = Fixture::new(1, 1).await;
    fixture.play(&["autoplay entry; wait 300; tap Up; tap Up; tap A"]).await;
    assert!(fixture.shows(0, "no teammates"));
    fixture.play(&["tap A; wait 1000; until entry 0; tap A; tap Down; tap A; until dungeon 500"]).await;
}

#[tokio::test(start_paused = true)]
async fn what_is_typed_is_shown_as_typed_until_its_speaker_is_muted() {
    let mut fixture = Fixture::new(2, 1).await;
    fixture.play(&["tap R2; tap X; type {0} <b>%s; tap Start; wait 300", ""]).await;
    assert!(fixture.shows(1, "Ash: {0} <b>%s"));
    fixture.play(&["", "tap R2; tap Y; tap A; tap B; tap B"]).await;
    fixture.play(&["tap A; tap B; tap L2; wait 400; tap A; wait 400", ""]).await;
    assert!(fixture.shows(0, "has been invited") && !fixture.shows(1, "Ash"));
    fixture.play(&["", "tap R2; tap Y; tap A; tap B"]).await;
    assert!(fixture.shows(1, "Hello!") && fixture.shows(1, "{0} <b>%s"));
}

#[tokio::test(start_paused = true)]
async fn a_second_device_finds_the_server_logs_in_by_password_and_takes_over_the_run() {
    let mut fixture = Fixture::new(1, 1).await;
    fixture
        .play(&[
            "tap Start; tap Down; tap Down; tap Down; tap A; until password; type sloe gin; tap Start; until pause",
        ])
        .await;
    fixture.play(&["autoplay dungeon; wait 500"]).await;
    fixture.players.push(fixture.host.launch(&fixture.folder.path().join("another"), None));
    let log_in = "until title; tap Down; tap Down; tap A; until find; tap A; until create; tap X; type Ash; tap Start";
    fixture.play(&["", &format!("{log_in}; type sloe gun; tap Start; wait 500")]).await;
    assert!(fixture.shows(1, "No account here"));
    fixture.play(&["", "tap B; tap B; type in; tap Start; until characters; tap A; until dungeon; wait 5000"]).await;
    assert!(fixture.players[0].app.screen() == ScreenId::Error && fixture.shows(0, "logged in somewhere else"));
    assert!(fixture.players[1].app.replica_and_body().is_some());
}

#[tokio::test(start_paused = true)]
async fn buttons_pressed_at_random_by_a_party_break_nothing_and_strand_nothing() {
    let mut fixture = Fixture::new(3, 1).await;
    fixture.form_party().await;
    let mut rng = Rng::new(5);
    let mut visited = BTreeSet::new();
    for round in 0..2500 {
        let mut scripts = [(); 3].map(|()| format!("tap {:?}", Button::ALL[rng.random_range(0..Button::ALL.len())]));
        for ((player, name), script) in fixture.players.iter_mut().zip(NAMES).zip(&mut scripts) {
            if player.app.has_quit() || !matches!(player.app.session().phase, Phase::World | Phase::Result(_)) {
                *player = fixture.host.launch(&fixture.folder.path().join(name), Some(name));
                *script = "wait 1000".into();
            } else if round % 100 == 0 && player.app.screen() == ScreenId::Hub {
                *script = "hold Up 1500; tap A; tap A; tap Up; tap A".into();
            }
            visited.insert(player.app.screen().to_string());
        }
        fixture.play(&scripts.each_ref().map(String::as_str)).await;
    }
    assert!(
        ["people", "chat", "mute", "entry", "queue", "dungeon"].iter().all(|&it| visited.contains(it)),
        "{visited:?}"
    );
    fixture.host.stop().await;
    let unbalanced = "SELECT count(*) FROM characters c
                      WHERE aether <> (SELECT total(amount) FROM ledger WHERE character_id = c.id AND currency = 'aether')
                         OR (SELECT count(*) FROM items WHERE holder = 'run') > 0";
    assert_eq!(fixture.host.database().query_row(unbalanced, [], |row| row.get(0)), Ok(0));
}

#[tokio::test(start_paused = true)]
async fn invitations_and_ready_checks_reach_a_player_in_the_stash_and_a_refusal_is_shown() {
    let mut fixture = Fixture::new(2, 1).await;
    fixture.play(&["wait 300; tap L2; wait 400; tap A; tap B; wait 600", "tap Select; until stash"]).await;
    assert!(fixture.shows(1, "Ash asks you into a party"));
    fixture.play(&["", "tap B; tap L2; wait 300; tap A; wait 300; tap B; tap Select; until stash"]).await;
    for _ in 0..2 {
        fixture
            .play(&[
                &format!("{QUEUE_FOR_PVE}; until queue"),
                "until call 60000; wait 300; tap A; until stash; wait 500",
            ])
            .await;
        assert!(fixture.shows(0, "Birch is not coming yet"));
        fixture.play(&["tap B; until hub; wait 4000", ""]).await;
    }

    fixture.play(&["tap Start; tap Up; tap Up; tap A; until title; wait 600", ""]).await;
    assert!(fixture.players[1].app.session().social.party.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_ready_check_waits_for_typing_keeps_its_cursor_and_ignores_a_late_answer() {
    let mut fixture = Fixture::new(3, 1).await;
    fixture.play(&["tap L2; wait 600; tap Up; tap A; type Birch; tap Start; wait 300; tap B", ""]).await;
    fixture
        .play(&[&format!("tap L2; wait 600; tap Up; tap A; type {}; tap Start; wait 300; tap B", NAMES[2]), ""])
        .await;
    fixture.play(&["wait 1500", "wait 500; tap L2; wait 600; tap A; wait 300; tap B"]).await;
    fixture.play(&["", "tap R2; tap X", "tap Select; until stash"]).await;
    fixture.play(&[&format!("{QUEUE_FOR_PVE}; until queue; wait 500"), ""]).await;
    assert!(fixture.players[1].app.is_typing() && fixture.shows(1, "Ash is waiting for you"));

    // One member's acceptance must not move the other's cursor.
    fixture.play(&["", "tap Menu; until call; tap Down", ""]).await;
    fixture.play(&["", "wait 800; tap A; until dungeon 60000", "tap Down; tap A"]).await;
    fixture.play(&["autoplay result; autoplay hub; wait 1000"]).await;

    fixture.play(&[&format!("{QUEUE_FOR_PVE}; until queue"), "autoplay stash; until call 60000", ""]).await;
    fixture.play(&["tap B", "wait 500; tap A", ""]).await;
    assert!(fixture.shows(1, "Nobody is waiting"));
    fixture.play(&["", "until stash 1000", ""]).await;
}
