//! Multiplayer tests with several real clients on one server: parties, queues, chat and shared runs.

use std::collections::{BTreeMap, BTreeSet};

use blackthorn::app::Name;
use blackthorn::button::Button;
use blackthorn::session::Phase;
use protocol::{Currency, Fate, ItemCard, Price, Profile, Report};
use tempfile::TempDir;

use crate::rig::{Host, Player, Wifi, shows, together, together_until};

const NAMES: [&str; 8] = ["Ash", "Birch", "Cinder", "Dusk", "Elder", "Fen", "Gorse", "Holly"];
const QUEUE_FOR_PVE: &str = "autoplay entry; wait 300; tap Down; tap Down; tap A";
const QUEUE_FOR_PVPVE: &str = "autoplay entry; wait 300; tap Up; tap A";

struct Table {
    host: Host,
    players: Vec<Player>,
    folder: TempDir,
}

impl Table {
    /// Puts `count` players in the hub, each with 100 Crux, 20 Aether and three pieces of non-starter gear.
    async fn of(count: usize, seed: u8) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), Some("10.0.0.2")).over(&Wifi::new(60, 20));
        host.restart(seed).await;
        let mut players = Vec::new();
        for name in &NAMES[..count] {
            players.push(host.launch(&folder.path().join(name), Some(name)));
            together(&mut players, &["until hub"]).await;
        }
        host.stop().await;
        host.database()
            .execute_batch("UPDATE items SET starter = 0; UPDATE characters SET crux = 100, aether = 20")
            .unwrap();
        host.restart(seed).await;
        together(&mut players, &["wait 2000"]).await;
        Self { host, players, folder }
    }

    async fn play(&mut self, scripts: &[&str]) {
        together(&mut self.players, scripts).await;
    }

    /// Has the first player invite the second, who accepts.
    async fn pair_up(&mut self) {
        self.play(&["tap L2; wait 400; tap A; tap B", "wait 1000"]).await;
        assert!(self.shows(1, "An invitation from"));
        self.play(&["wait 600", "tap L2; tap A; wait 300; tap B", ""]).await;
    }

    fn shows(&self, player: usize, words: &str) -> bool {
        shows(&self.players[player].0, words)
    }

    fn profiles(&self) -> Vec<Profile> {
        self.players.iter().map(|player| player.0.session().profile.clone().unwrap()).collect()
    }

    fn report(&self, player: usize) -> Report {
        match &self.players[player].0.session().phase {
            Phase::Result(report) => report.clone(),
            phase => panic!("no result, but {phase:?}"),
        }
    }

    /// Checks that each player's earlier profile plus their run report equals their current profile, and that the
    /// database holds exactly that. `rescued` maps a player to the items that teammates brought back for them.
    async fn audit(&self, before: &[Profile], reports: &[Report], rescued: &BTreeMap<usize, BTreeSet<i64>>) {
        self.host.stop().await;
        let database = self.host.database();
        let numbers = |sql: &str| -> BTreeSet<i64> {
            database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
        };
        let mut everyones = BTreeSet::new();
        for (player, ((before, report), after)) in before.iter().zip(reports).zip(self.profiles()).enumerate() {
            let id = after.character.id.0;
            let told = &(&(&owned(before) | &ids(&report.items_gained)) - &ids(&report.items_lost))
                | rescued.get(&player).unwrap_or(&BTreeSet::new());
            assert_eq!(owned(&after), told, "{}", after.character.name);
            for (holder, shown) in [("worn", &after.worn), ("stash", &after.stash)] {
                let stored =
                    numbers(&format!("SELECT id FROM items WHERE holder = '{holder}' AND character_id = {id}"));
                assert_eq!(stored, shown.iter().map(|item| item.id.0).collect());
            }
            assert!(everyones.is_disjoint(&told));
            everyones.extend(told);

            // The Crux reported lost on death includes what was found in the run, which never reached the balance.
            let purses = [(Currency::Crux, before.crux, after.crux), (Currency::Aether, before.aether, after.aether)];
            for (currency, before, after) in purses {
                let (gained, lost) = (amount(&report.gained, currency), amount(&report.lost, currency));
                match (&report.fate, currency) {
                    (Fate::Died { .. }, Currency::Crux) => {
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
        assert_eq!(numbers("SELECT id FROM items WHERE holder <> 'destroyed' AND NOT starter"), everyones);
        let lost: BTreeSet<i64> = reports.iter().flat_map(|report| ids(&report.items_lost)).collect();
        assert_eq!(numbers("SELECT id FROM items WHERE holder = 'destroyed' AND NOT starter"), &lost - &everyones);
        assert_eq!(numbers("SELECT count(*) FROM runs UNION SELECT sum(state = 'finished') FROM runs"), [1].into());
    }
}

fn ids(items: &[ItemCard]) -> BTreeSet<i64> {
    items.iter().filter(|item| !item.starter).map(|item| item.id.0).collect()
}

fn owned(profile: &Profile) -> BTreeSet<i64> {
    &ids(&profile.worn) | &ids(&profile.stash)
}

fn amount(prices: &[Price], currency: Currency) -> u64 {
    prices.iter().filter(|price| price.currency == currency).map(|price| u64::from(price.amount)).sum()
}

#[tokio::test(start_paused = true)]
async fn eight_players_fight_a_run_to_its_end_and_the_database_agrees_with_what_they_were_told() {
    // Audit runs until one includes the hard cases: a player killed by another, and a player's gear looted.
    for seed in 1..=8 {
        if fight_and_audit(seed).await {
            return;
        }
    }
    panic!("nobody was robbed in eight runs");
}

async fn fight_and_audit(seed: u8) -> bool {
    let mut table = Table::of(8, seed).await;
    let before = table.profiles();
    table.play(&[&format!("{QUEUE_FOR_PVPVE}; until dungeon 3000; autoplay result")]).await;
    let reports: Vec<Report> = (0..8).map(|player| table.report(player)).collect();
    let was_murdered = |report: &Report| matches!(&report.fate, Fate::Died { killer } if NAMES.contains(&&**killer));
    let plunder: BTreeSet<i64> = reports.iter().flat_map(|report| ids(&report.items_gained)).collect();
    table.play(&["wait 400; tap A; until hub"]).await;
    table.audit(&before, &reports, &BTreeMap::new()).await;
    reports.iter().any(was_murdered) && before.iter().any(|profile| !owned(profile).is_disjoint(&plunder))
}

#[tokio::test(start_paused = true)]
async fn four_players_bring_a_fallen_friends_gear_home_and_the_database_agrees() {
    let mut table = Table::of(4, 1).await;
    let before = table.profiles();
    table.play(&[&format!("{QUEUE_FOR_PVE}; until dungeon 3000; wait 500")]).await;
    table.play(&["tap Start; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A; wait 2500", ""]).await;
    assert!(table.shows(0, "Watching Birch") && table.shows(1, "Ash has fallen"));
    table.play(&["tap A; wait 500", ""]).await;
    assert!(table.shows(0, "Watching Cinder"));
    table.play(&["tap B; until result", ""]).await;
    assert_eq!(table.players[0].0.session().profile.as_ref().map(owned), Some(BTreeSet::new()));
    let mut reports = vec![table.report(0)];
    let is_thanked = |players: &[Player]| shows(&players[0].0, "brought back");
    assert!(together_until(&mut table.players, &["wait 400; tap A; until hub", "autoplay result"], is_thanked).await);
    table.play(&["", "autoplay result"]).await;
    reports.extend((1..4).map(|player| table.report(player)));
    table.play(&["", "wait 400; tap A; until hub"]).await;

    let back = owned(&table.profiles()[0]);
    assert!(back.len() == 2 && back.is_subset(&owned(&before[0])));
    assert_eq!((reports[0].recoverable, reports.iter().map(|report| report.rescued).sum()), (2, 2));
    table.audit(&before, &reports, &[(0, back)].into()).await;
}

#[tokio::test(start_paused = true)]
async fn two_friends_make_a_party_give_a_gift_and_go_in_together_each_paying_their_way() {
    let mut table = Table::of(2, 1).await;
    table.pair_up().await;
    let before = table.profiles();
    table
        .play(&["tap Select; tap A; wait 300; tap R1; tap R2; until gift; tap A; until stash; tap B; wait 200", ""])
        .await;
    assert!(table.shows(1, "Ash gave you"));
    let after = table.profiles();
    assert_eq!((after[1].stash.len(), &owned(&before[0]) - &owned(&after[0])), (1, ids(&after[1].stash)));

    let call = "autoplay portal; wait 300; tap Right; tap A; tap A; until queue; wait 500";
    table.play(&[call, "until call"]).await;
    assert!(table.shows(0, "Waiting for Birch") && table.shows(1, "It costs 20 Aether"));
    assert_eq!(table.profiles().iter().map(|profile| profile.aether).collect::<Vec<_>>(), [0, 20]);
    table.play(&["tap B; until hub", "until hub"]).await;
    assert_eq!(table.profiles()[0].aether, 20);

    table.play(&[&format!("{call}; until dungeon"), "until call; tap Down; tap A; until dungeon"]).await;
    table.play(&["wait 500; tap R2; wait 300; tap Right; tap A; wait 500", ""]).await;
    assert!(table.shows(1, "Ash: Danger!") && table.profiles().iter().all(|profile| profile.aether == 0));
}

#[tokio::test(start_paused = true)]
async fn going_alone_against_rivals_warns_first() {
    let mut table = Table::of(1, 1).await;
    table.play(&["autoplay entry; wait 300; tap Up; tap Up; tap A"]).await;
    assert!(table.shows(0, "no teammates"));
    table.play(&["tap A; wait 1000; until entry 0; tap A; tap Down; tap A; until dungeon 500"]).await;
}

#[tokio::test(start_paused = true)]
async fn what_is_typed_is_shown_as_typed_until_its_speaker_is_muted() {
    let mut table = Table::of(2, 1).await;
    table.play(&["tap R2; tap X; type {0} <b>%s; tap Start; wait 300", ""]).await;
    assert!(table.shows(1, "Ash: {0} <b>%s"));
    table.play(&["", "tap R2; tap Y; tap A; tap B; tap B"]).await;
    table.play(&["tap A; tap B; tap L2; wait 400; tap A; wait 400", ""]).await;
    assert!(table.shows(0, "has been invited") && !table.shows(1, "Ash"));
    table.play(&["", "tap R2; tap Y; tap A; tap B"]).await;
    assert!(table.shows(1, "Hello!") && table.shows(1, "{0} <b>%s"));
}

#[tokio::test(start_paused = true)]
async fn a_second_device_finds_the_server_logs_in_by_password_and_takes_over_the_run() {
    let mut table = Table::of(1, 1).await;
    table
        .play(&[
            "tap Start; tap Down; tap Down; tap Down; tap A; until password; type sloe gin; tap Start; until pause",
        ])
        .await;
    table.play(&["autoplay dungeon; wait 500"]).await;
    table.players.push(table.host.launch(&table.folder.path().join("another"), None));
    let log_in = "until title; tap Down; tap Down; tap A; until find; tap A; until create; tap X; type Ash; tap Start";
    table.play(&["", &format!("{log_in}; type sloe gun; tap Start; wait 500")]).await;
    assert!(table.shows(1, "No account here"));
    table.play(&["", "tap B; tap B; type in; tap Start; until characters; tap A; until dungeon; wait 5000"]).await;
    assert!(table.players[0].0.screen() == Name::Error && table.shows(0, "logged in somewhere else"));
    assert!(table.players[1].0.world().is_some());
}

#[tokio::test(start_paused = true)]
async fn buttons_pressed_at_random_by_a_party_break_nothing_and_strand_nothing() {
    let mut table = Table::of(3, 1).await;
    table.pair_up().await;
    let (mut chance, mut visited) = (fastrand::Rng::with_seed(5), BTreeSet::new());
    for round in 0..2500 {
        let mut scripts = [(); 3].map(|()| format!("tap {:?}", Button::ALL[chance.usize(..Button::ALL.len())]));
        for ((player, name), script) in table.players.iter_mut().zip(NAMES).zip(&mut scripts) {
            if player.0.has_quit() || !matches!(player.0.session().phase, Phase::World | Phase::Result(_)) {
                (*player, *script) =
                    (table.host.launch(&table.folder.path().join(name), Some(name)), "wait 1000".into());
            } else if round % 100 == 0 && player.0.screen() == Name::Hub {
                *script = "hold Up 1500; tap A; tap A; tap Up; tap A".into();
            }
            visited.insert(player.0.screen().to_string());
        }
        table.play(&scripts.each_ref().map(String::as_str)).await;
    }
    assert!(
        ["people", "chat", "mute", "entry", "queue", "dungeon"].iter().all(|&it| visited.contains(it)),
        "{visited:?}"
    );
    table.host.stop().await;
    let unbalanced = "SELECT count(*) FROM characters c
                      WHERE aether <> (SELECT total(amount) FROM ledger WHERE character_id = c.id AND currency = 'aether')
                         OR (SELECT count(*) FROM items WHERE holder = 'run') > 0";
    assert_eq!(table.host.database().query_row(unbalanced, [], |row| row.get(0)), Ok(0));
}

#[tokio::test(start_paused = true)]
async fn invitations_and_each_new_call_reach_a_player_in_the_stash_and_the_caller_hears_a_refusal() {
    let mut table = Table::of(2, 1).await;
    table.play(&["wait 300; tap L2; wait 400; tap A; tap B; wait 600", "tap Select; until stash"]).await;
    assert!(table.shows(1, "Ash asks you into a party"));
    table.play(&["", "tap B; tap L2; wait 300; tap A; wait 300; tap B; tap Select; until stash"]).await;
    for _ in 0..2 {
        table
            .play(&[
                &format!("{QUEUE_FOR_PVE}; until queue"),
                "until call 60000; wait 300; tap A; until stash; wait 500",
            ])
            .await;
        assert!(table.shows(0, "Birch is not coming yet"));
        table.play(&["tap B; until hub; wait 4000", ""]).await;
    }

    table.play(&["tap Start; tap Up; tap Up; tap A; until title; wait 600", ""]).await;
    assert!(table.players[1].0.session().company.party.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_for_a_keyboard_keeps_its_cursor_and_passes_no_late_answer_on() {
    let mut table = Table::of(3, 1).await;
    table.play(&["tap L2; wait 600; tap Up; tap A; type Birch; tap Start; wait 300; tap B", ""]).await;
    table.play(&[&format!("tap L2; wait 600; tap Up; tap A; type {}; tap Start; wait 300; tap B", NAMES[2]), ""]).await;
    table.play(&["wait 1500", "wait 500; tap L2; wait 600; tap A; wait 300; tap B"]).await;
    table.play(&["", "tap R2; tap X", "tap Select; until stash"]).await;
    table.play(&[&format!("{QUEUE_FOR_PVE}; until queue; wait 500"), ""]).await;
    assert!(table.players[1].0.is_typing() && table.shows(1, "Ash is waiting for you"));

    // One member's acceptance must not move the other's cursor.
    table.play(&["", "tap Menu; until call; tap Down", ""]).await;
    table.play(&["", "wait 800; tap A; until dungeon 60000", "tap Down; tap A"]).await;
    table.play(&["autoplay result; autoplay hub; wait 1000"]).await;

    table.play(&[&format!("{QUEUE_FOR_PVE}; until queue"), "autoplay stash; until call 60000", ""]).await;
    table.play(&["tap B", "wait 500; tap A", ""]).await;
    assert!(table.shows(1, "Nobody is waiting"));
    table.play(&["", "until stash 1000", ""]).await;
}
