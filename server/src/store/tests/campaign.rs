//! Tests of the campaign in the store: the story from end to end, one-time rewards, upgrades and records.

use game::content::Counter;
use game::progression::campaign::AwardKind;
use protocol::{Goods, QuestCard, QuestStage, RewardCard};

use super::*;
use crate::store::campaign::{awards, progress, requests};
use crate::store::runs::daily;

const SERVER_OF_RELEASE_1: &[u8] = include_bytes!("../../../tests/release-1/blackthorn.db");

fn choice(portal: &str, place: Option<String>) -> RunChoice {
    RunChoice { portal: portal.into(), ruleset: "pve".into(), fill: FillMode::Nobody, place, vows: Vec::new() }
}

impl TestWorld {
    async fn begin(&self, choice: RunChoice) -> Result<(RunId, Setup)> {
        self.call(move |tx, hero| {
            queue_fees::join(tx, hero, &choice, false)?;
            runs::begin(tx, &choice, &[vec![hero]], false, 1.into())
        })
        .await
    }

    /// Returns the result of a hero who extracts with a step of each goal done, and much experience.
    fn success(&self, setup: &Setup, seat: usize, finds: i64) -> RunResult {
        let hero = &setup.roster[seat];
        RunResult {
            summary: RunSummary { portal: setup.portal.clone(), goals: goals_met(hero), ..RunSummary::default() },
            brought: hero.worn.iter().map(|item| item.id).collect(),
            worn: hero.worn.clone(),
            experience: 30_000,
            aether: 100,
            ..self.extraction_result(setup, finds)
        }
    }

    async fn finish_run(&self, run: RunId, result: RunResult) -> RunReport {
        self.commit_result(run, result).await;
        self.take_report().await
    }

    async fn main_quest(&self) -> (Option<QuestCard>, Profile) {
        let profile = self.call(profile::load).await.unwrap();
        (profile.campaign.quests.iter().find(|quest| quest.is_main).cloned(), profile)
    }

    /// Takes the next step of the main story, as the profile shows it. A hero who cannot go on earns in the free
    /// portal. Returns `false` once the story is over.
    async fn advance_story(&self) -> bool {
        let (Some(QuestCard { id, stage, portals, place, .. }), profile) = self.main_quest().await else {
            return false;
        };
        match stage {
            QuestStage::Offered => self.call(move |tx, me| requests::accept_quest(tx, me, &id)).await.unwrap(),
            QuestStage::Done => self.call(move |tx, me| requests::finish_quest(tx, me, &id)).await.unwrap(),
            QuestStage::Active | QuestStage::NeedsLevel => {
                let surplus =
                    profile.stash.iter().filter(|it| !it.is_locked).map(|it| it.id).take(30).collect::<Vec<_>>();
                if profile.stash.len() > profile.stash_size.into() {
                    self.call(move |tx, me| trade::sell(tx, me, &surplus)).await.unwrap();
                    return true;
                }
                let is_solo = |card: &&protocol::PortalCard| card.choices.iter().any(|it| it.choice.ruleset == "pve");
                let mut open = profile.portals.iter().filter(is_solo).filter(|it| it.blocker.is_none());
                let portal = open.find(|it| portals.contains(&it.id));
                let choice = portal.map_or(choice("unstable", None), |portal| choice(&portal.id, place));
                let (run, setup) = self.begin(choice).await.unwrap();
                self.finish_run(run, self.success(&setup, 0, 0)).await;
            }
        }
        true
    }

    async fn play_story_until(&self, quest: &str, stage: QuestStage) {
        while self.main_quest().await.0.is_some_and(|it| (it.id.as_str(), it.stage) != (quest, stage)) {
            self.advance_story().await;
        }
    }

    async fn finish_story(&self) {
        for _ in 0..400 {
            if !self.advance_story().await {
                let profile = self.profile().await;
                return assert!(profile.campaign.daily.is_some() && !profile.campaign.vows.is_empty());
            }
        }
        panic!("the story is stuck at {:?}", self.main_quest().await.0);
    }

    /// Adds quests to the hero's awards, without playing them.
    async fn skip_quests(&self, ids: &'static [&str]) {
        let skip =
            move |tx: &Tx, me| ids.iter().try_for_each(|id| awards::grant(tx, me, AwardKind::Quest, id, &[]).map(drop));
        self.call(skip).await.unwrap();
    }

    async fn counter(&self, counter: Counter) -> u32 {
        self.call(move |tx, me| Ok(progress::load(tx, me)?.counter(counter, tx.content))).await.unwrap()
    }
}

#[tokio::test]
async fn no_death_sale_or_full_stash_blocks_the_story() {
    let world = TestWorld::with_balances(0, 0).await;
    let mut last = String::new();
    while let (Some(quest), _) = world.main_quest().await {
        if quest.stage == QuestStage::Active && std::mem::replace(&mut last, quest.id.clone()) != quest.id {
            // The hero dies in all its gear, and then sells and spends everything that it has left.
            let (run, setup) = world.begin(choice("unstable", None)).await.unwrap();
            let outcome = RunOutcome::Died { killer: "Rattler".into() };
            let destroyed = setup.roster[0].worn.clone();
            let death = RunResult {
                outcome,
                worn: vec![],
                destroyed,
                summary: <_>::default(),
                ..world.extraction_result(&setup, 0)
            };
            world.finish_run(run, death).await;
            let ruin = |tx: &Tx, me| {
                let stash = Vec::from_iter(items::stashed(tx, me)?.iter().map(|item| item.id));
                stash.chunks(30).try_for_each(|ids| trade::sell(tx, me, ids))?;
                [Currency::Crux, Currency::Aether, Currency::Core].into_iter().try_for_each(|currency| {
                    ledger::post(tx, me, currency, -ledger::balance(tx, me, currency)?, TestReason)
                })
            };
            world.call(ruin).await.unwrap();
            assert_eq!(world.main_quest().await.0, Some(quest));
        } else if quest.stage == QuestStage::Done {
            let (run, setup) = world.begin(choice("unstable", None)).await.unwrap();
            world.finish_run(run, world.extraction_result(&setup, world.content.loot.stash.into())).await;
            let before = world.main_quest().await.1.stash.len();
            world.advance_story().await;
            let items = quest.rewards.iter().filter(|reward| matches!(reward, RewardCard::Item(_))).count();
            assert_eq!(world.main_quest().await.1.stash.len(), before + items);
            while world.main_quest().await.1.stash.len() > 10 {
                let ids = Vec::from_iter(world.main_quest().await.1.stash.iter().take(10).map(|item| item.id));
                world.call(move |tx, me| trade::sell(tx, me, &ids)).await.unwrap();
            }
            continue;
        }
        world.advance_story().await;
    }
    world.finish_story().await;
    assert_eq!(world.counter(Counter::Seals).await, 5);
}

#[tokio::test]
async fn the_characters_of_release_1_get_credit_for_their_records_and_can_finish_the_story() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("blackthorn.db"), SERVER_OF_RELEASE_1).unwrap();
    let store = Store::start(open(folder.path(), StorageKind::Disk).unwrap(), content(), WriterMode::Task).unwrap();
    let heroes = store.call(|tx| {
        runs::list_open(tx)?.into_iter().try_for_each(|(run, _)| runs::refund(tx, run))?;
        queue_fees::refund_all(tx)?;
        tx.rows("SELECT id FROM characters", [], |row| row.get(0).map(CharacterId))
    });
    let heroes = heroes.await.unwrap();
    assert_eq!(heroes.len(), 6);
    let mut world = TestWorld { store, content: content(), hero: heroes[0], folder, next_seed: Cell::new(0) };
    for hero in heroes {
        world.hero = hero;
        world.call(results::dismiss).await.unwrap();
        let sql = "SELECT count(*) FROM seats WHERE character_id = ? AND result LIKE '%\"extracted\"%'";
        let extractions: u32 = world.call(move |tx, me| tx.value(sql, [me.0])).await.unwrap();
        assert!(extractions > 0 && world.counter(Counter::Extractions).await == extractions);
        let (first, profile) = world.main_quest().await;
        assert!(first.unwrap().stage == QuestStage::Done && !profile.campaign.unclaimed.is_empty());
        assert!(profile.campaign.prologue.is_none());
        world.finish_story().await;
    }
}

#[tokio::test]
async fn each_reward_is_paid_once_across_repeats_a_restart_and_a_restore() {
    let mut world = TestWorld::on_sd_card(20_000).await;
    world.play_story_until("seal_bone", QuestStage::Done).await;
    let (live, backup) = (world.folder.path().to_owned(), tempfile::tempdir().unwrap());
    world.store.close().await;
    crate::admin::backup::back_up(&live, &backup.path().join("before")).unwrap();
    world.reopen().await;

    let ware = world.profile().await.market.stock[0].id.clone();
    let mut after_first = None;
    for attempt in ["first", "repeat", "restart", "restore"] {
        match attempt {
            "restart" => world.reopen().await,
            "restore" => {
                world.store.close().await;
                crate::admin::backup::restore(&live, &backup.path().join("before"), false).unwrap();
                world.reopen().await;
            }
            _ => {}
        }
        let ware = ware.clone();
        let granted = [
            world.call(|tx, me| requests::finish_quest(tx, me, "seal_bone")).await,
            world.call(|tx, me| requests::build(tx, me, "shelves")).await,
            world.call(move |tx, me| trade::buy(tx, me, &ware)).await,
            world.call(requests::collect_rewards).await,
        ];
        // The restore undoes the awards together with their rewards, so they can be had again.
        assert_eq!(granted.map(|it| it.is_ok()), [matches!(attempt, "first" | "restore"); 4], "{attempt}");
        let Profile { crux, aether, cores, stash, .. } = world.profile().await;
        let holdings = (crux, aether, cores, stash.len());
        assert_eq!(*after_first.get_or_insert(holdings), holdings, "{attempt}");
    }

    let pay_again = |tx: &Tx, me| {
        ledger::post(tx, me, Currency::Aether, 40, ledger::Reason::Award)?;
        Ok(audit::audit_in_transaction(tx.db)?.faults)
    };
    assert!(world.call(pay_again).await.unwrap().concat().contains("in rewards, and its awards gave"));
}

#[tokio::test]
async fn a_party_follows_each_members_quest_and_only_that_members_story_advances() {
    let mut world = TestWorld::with_balances(0, 0).await;
    let veteran = world.hero;
    world.play_story_until("clocking_off", QuestStage::Active).await;
    let novice = world.store.call(|tx| roster::create(tx, PublicKey([2; 32]), "Ash", "mage", 0)).await.unwrap();
    world.hero = novice;
    world.play_story_until("the_usher", QuestStage::Active).await;

    for (leader, follower) in [(novice, veteran), (veteran, novice)] {
        world.hero = follower;
        let followers_quest = world.main_quest().await.0;
        world.hero = leader;
        let quest = world.main_quest().await.0.unwrap();
        let choice = choice(&quest.portals[0], quest.place);
        let begun = world.store.call(move |tx| {
            queue_fees::join(tx, leader, &choice, false)?;
            queue_fees::join(tx, follower, &choice, true)?;
            runs::begin(tx, &choice, &[vec![leader, follower]], false, 1.into())
        });
        let (run, setup) = begun.await.unwrap();
        for (seat, hero) in [(0, leader), (1, follower)] {
            let result = world.success(&setup, seat.into(), 0);
            let commit =
                move |tx: &Tx| runs::commit_result(tx, run, Seat(seat), &result).and(results::dismiss(tx, hero));
            world.store.call(commit).await.unwrap();
        }
        assert_eq!(world.main_quest().await.0.unwrap().stage, QuestStage::Done);
        world.hero = follower;
        assert_eq!(world.main_quest().await.0, followers_quest);
    }
}

#[tokio::test]
async fn upgrades_are_built_in_order_and_give_no_edge_against_rivals() {
    let world = TestWorld::with_balances(400_000, 100).await;
    let before = world.profile().await;
    let build = |id: String| world.call(move |tx, me| requests::build(tx, me, &id));
    assert_eq!(refusal(build("cellar".into()).await), StoreRefusal::UpgradeNeeds { name: "Shelves".into() });
    for upgrade in &before.campaign.upgrades {
        build(upgrade.id.clone()).await.unwrap();
    }
    while world.call(|tx, me| trade::buy(tx, me, "potion")).await.is_ok() {}
    let after = world.profile().await;
    assert!(after.stash_size > before.stash_size && after.potions > world.content.loot.max_potions);
    assert!(after.market.stock.len() > before.market.stock.len() && after.stats != before.stats);
    assert!(after.campaign.scenery.props.len() >= after.campaign.upgrades.len());

    let (run, setup) = world.begin(RunChoice { ruleset: "pvpve".into(), ..choice("stable", None) }).await.unwrap();
    let hero = &setup.roster[0];
    assert_eq!((hero.potions, hero.extra_belt), (world.content.loot.max_potions, 0));
    assert!(hero.worn.iter().all(|item| item.rarity == protocol::Rarity::Common));
    world.refund(run).await;
    world.take_report().await;
    let refunded = world.profile().await;
    assert_eq!((refunded.potions, refunded.stats), (after.potions, after.stats));
}

#[tokio::test]
async fn the_traders_stock_has_a_unique_and_each_item_is_sold_once() {
    let world = TestWorld::with_balances(100_000, 0).await;
    let stock = world.profile().await.market.stock;
    for ware in stock.clone() {
        world.call(move |tx, me| trade::buy(tx, me, &ware.id)).await.unwrap();
    }
    let profile = world.profile().await;
    let names = stock.iter().map(|ware| if let Goods::Gear(item) = &ware.goods { &item.name } else { panic!() });
    assert!(names.eq(profile.stash.iter().map(|item| &item.name)) && profile.market.stock.is_empty());
    assert_eq!(profile.crux, 100_000 - stock.iter().map(|ware| u64::from(ware.price)).sum::<u64>());
    assert_eq!(world.counter(Counter::Uniques).await, 1);
}

#[tokio::test]
async fn vows_open_after_the_ending_and_the_best_run_of_a_class_is_its_record() {
    let world = TestWorld::with_balances(0, 0).await;
    let under =
        |vows: &[&str]| RunChoice { vows: vows.iter().map(|&id| id.into()).collect(), ..choice("unstable", None) };
    assert_eq!(refusal(world.begin(under(&["vow_haste"])).await), StoreRefusal::ChallengesClosed);
    world.skip_quests(&["morning"]).await;
    for vows in [["vow_haste", "vow_haste"], ["gilded", "vow_haste"]] {
        assert_eq!(refusal(world.begin(under(&vows)).await), StoreRefusal::NoSuchVow);
    }
    for (vows, seconds, boss) in [(2, 300, "wyrm"), (2, 200, "wyrm"), (1, 100, "wyrm"), (3, 100, "gaoler")] {
        let (run, setup) = world.begin(under(&["vow_crowds", "vow_haste", "vow_lead"][..vows])).await.unwrap();
        let mut result = RunResult { seconds, ..world.success(&setup, 0, 0) };
        (result.summary.vows, result.summary.major_kills) = (setup.options.vows.len() as u8, vec![boss.into()]);
        world.finish_run(run, result).await;
    }
    let records = world.call(requests::journal).await.unwrap().vow_records;
    assert_eq!(Vec::from_iter(records.iter().map(|it| (it.class.as_str(), it.vows, it.seconds))), [("Warden", 2, 200)]);
}

#[tokio::test]
async fn the_daily_run_keeps_the_best_score_pays_once_and_gives_none_of_its_loot() {
    let world = TestWorld::with_balances(0, 0).await;
    let begin = || world.call(|tx, me| daily::begin(tx, me, 1.into()));
    assert_eq!(refusal(begin().await), StoreRefusal::ChallengesClosed);
    world.skip_quests(&["morning"]).await;
    let before = world.profile().await;
    world.refund(begin().await.unwrap().0).await;
    world.take_report().await;
    for score in [500, 900, 700] {
        let (run, setup) = begin().await.unwrap();
        let mut result = world.success(&setup, 0, 3);
        result.summary.daily_score = Some(score);
        assert_eq!(world.finish_run(run, result).await.daily_score, Some(score));
    }
    let after = world.profile().await;
    assert_eq!((after.aether, after.campaign.daily.unwrap().reward), (120, None));
    assert_eq!((after.crux, after.experience, after.worn, after.stash), (0, before.experience, before.worn, vec![]));
    let journal = world.call(requests::journal).await.unwrap();
    assert_eq!((journal.best_daily_score, journal.daily_scores.len(), journal.daily_scores[0].score), (900, 1, 900));
}
