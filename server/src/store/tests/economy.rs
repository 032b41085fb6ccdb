//! A property test of the economy: random trades and runs, checked against a model that knows only what the player was
//! shown.

use std::collections::BTreeMap;

use proptest::prelude::*;
use protocol::{Goods, ItemCard, Request, SellValue};

use super::*;
use crate::session::request_context::RequestContext;
use crate::{Server, ServerDeps, Settings};

#[derive(Clone, Debug)]
enum Step {
    Buy(usize),
    Sell(Vec<usize>),
    Deposit(u32),
    Withdraw(u32),
    Forge(usize, u8, usize),
    Claim(usize),
    Wear(usize),
    Lock(usize),
    /// Repeats an earlier request, with the same id.
    Repeat(usize),
    Run {
        finds: i64,
        sells: bool,
        ending: Ending,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Extracts,
    Dies,
    IsAborted,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let any = || 0..100usize;
    let ending = prop::sample::select(&[Ending::Extracts, Ending::Extracts, Ending::Dies, Ending::IsAborted]);
    let amount = || prop_oneof![0..300u32, Just(u32::MAX)];
    let step = prop_oneof![
        2 => any().prop_map(Step::Buy),
        2 => prop::collection::vec(any(), 0..3).prop_map(Step::Sell),
        1 => amount().prop_map(Step::Deposit),
        1 => amount().prop_map(Step::Withdraw),
        2 => (any(), 0..2u8, any()).prop_map(|(item, slot, recipe)| Step::Forge(item, slot, recipe)),
        2 => any().prop_map(Step::Claim),
        1 => any().prop_map(Step::Wear),
        1 => any().prop_map(Step::Lock),
        2 => any().prop_map(Step::Repeat),
        3 => (0..5i64, prop::bool::ANY, ending).prop_map(|(finds, sells, ending)| Step::Run { finds, sells, ending }),
    ];
    prop::collection::vec(step, 40..60)
}

/// A character's currency and items, excluding starter gear.
#[derive(Clone, Debug, PartialEq)]
struct Holdings {
    purse: i64,
    bank: i64,
    aether: i64,
    cores: i64,
    items: BTreeMap<ItemId, SellValue>,
}

impl Holdings {
    fn of(profile: &Profile) -> Self {
        let [purse, bank, aether, cores] =
            [profile.crux, profile.bank, profile.aether, profile.cores].map(u64::cast_signed);
        let items = owned(profile).filter(|item| !item.is_starter).map(|item| (item.id, item.sell_value)).collect();
        Self { purse, bank, aether, cores, items }
    }

    fn spend(&mut self, crux: u32) {
        self.bank -= (i64::from(crux) - self.purse).max(0);
        self.purse -= self.purse.min(crux.into());
    }

    fn earn(&mut self, SellValue { crux, aether }: SellValue) {
        self.purse += i64::from(crux);
        self.aether += i64::from(aether);
    }

    /// Adds the one item that is in `after` and not in `self`.
    fn receive(&mut self, after: &Self) {
        let new: Vec<_> = after.items.iter().filter(|(id, _)| !self.items.contains_key(id)).collect();
        assert_eq!(new.len(), 1);
        self.items.extend(new);
    }

    /// Returns twice the total value in Crux and in Aether. Items count at 1.5 times their town price, as when sold in
    /// a dungeon, and doubling keeps that a whole number.
    fn wealth(&self) -> [i64; 2] {
        let SellValue { crux, aether } = self.items.values().copied().sum();
        [2 * (self.purse + self.bank) + 3 * i64::from(crux), 2 * self.aether + 3 * i64::from(aether)]
    }
}

fn owned(profile: &Profile) -> impl Iterator<Item = &ItemCard> + Clone {
    profile.stash.iter().chain(&profile.worn)
}

fn request(step: &Step, shown: &Profile) -> Option<Request> {
    let market = &shown.market;
    let item = |pick: &usize| owned(shown).cycle().nth(*pick).unwrap().id;
    Some(match step {
        Step::Buy(pick) => Request::Buy(market.wares.get(pick % 20).map_or("dawnrazor".into(), |ware| ware.id.clone())),
        Step::Sell(picks) => Request::Sell(picks.iter().map(item).collect()),
        &Step::Deposit(amount) => Request::Deposit(amount),
        &Step::Withdraw(amount) => Request::Withdraw(amount),
        Step::Forge(pick, slot, recipe) => {
            Request::Forge { item: item(pick), slot: *slot, recipe: market.recipes[recipe % 7].id.clone() }
        }
        Step::Claim(pick) => Request::ClaimBounty(market.bounties[pick % 3].id),
        Step::Wear(pick) => Request::Wear(item(pick)),
        Step::Lock(pick) => Request::Lock { item: item(pick), locked: pick % 2 == 0 },
        Step::Repeat(_) | Step::Run { .. } => return None,
    })
}

/// Returns the holdings expected after a successful request.
fn expected_holdings(request: &Request, shown: &Profile, after: &Holdings) -> Holdings {
    let mut model = Holdings::of(shown);
    let market = &shown.market;
    match request {
        Request::Buy(id) => {
            let ware = market.wares.iter().find(|ware| ware.id == *id).unwrap();
            model.spend(ware.price);
            if matches!(ware.goods, Goods::Gear(_)) {
                model.receive(after);
            }
        }
        Request::Sell(ids) => {
            for id in ids {
                assert!(shown.stash.iter().any(|item| item.id == *id && !item.is_locked));
                let worth = model.items.remove(id).unwrap();
                model.earn(worth);
            }
        }
        &Request::Deposit(amount) => {
            model.purse -= i64::from(amount);
            model.bank += i64::from(amount) * 9 / 10;
        }
        &Request::Withdraw(amount) => {
            model.purse += i64::from(amount);
            model.bank -= i64::from(amount);
        }
        Request::Forge { recipe, .. } => {
            let cost = &market.recipes.iter().find(|it| it.id == *recipe).unwrap().cost;
            model.aether -= i64::from(cost[0].amount);
            model.spend(cost[1].amount);
        }
        Request::ClaimBounty(id) => {
            let bounty = market.bounties.iter().find(|bounty| bounty.id == *id && bounty.is_claimable()).unwrap();
            match bounty.reward.split_once(' ').map(|(amount, what)| (amount.parse::<i64>(), what)).unwrap() {
                (Ok(amount), "Crux") => model.purse += amount,
                (Ok(amount), "Aether") => model.aether += amount,
                (Ok(amount), _) => model.cores += amount,
                (Err(_), _) => model.receive(after),
            }
        }
        _ => {}
    }
    model
}

/// Plays a run of the Stable portal in the store, if the hero can enter it, and returns the expected holdings.
async fn play_run(world: &TestWorld, id: u64, finds: i64, sells: bool, ending: Ending) -> Holdings {
    let mut model = Holdings::of(&world.profile().await);
    let Ok(Some((run, setup))) = world.enter(id, "stable").await else { return model };
    let mut result =
        RunResult { kills: 200, finds_by_rarity: [3; 5], cores: 1, ..world.extraction_result(&setup, finds) };
    if let Some(item) = result.worn.extract_if(.., |item| sells && !item.starter).next() {
        model.items.remove(&item.id);
        result.brought.retain(|&id| id != item.id);
        result.sold.push(item.clone());
        world.store.call(move |tx| runs::sell(tx, run, &item)).await.unwrap();
    }
    match ending {
        Ending::IsAborted => world.refund(run).await,
        Ending::Extracts => {
            model.earn(SellValue { crux: result.crux, aether: result.aether });
            model.aether -= 20;
            model.cores += 1;
            model.items.extend(result.carried.iter().map(|item| (item.id, item.sell_value(&world.content))));
        }
        Ending::Dies => {
            model.purse -= model.purse / 4;
            model.aether -= 20;
            model.items.retain(|id, _| !result.brought.contains(id));
            result.destroyed = std::mem::take(&mut result.worn);
            result.left_behind = std::mem::take(&mut result.carried);
            result.outcome = RunOutcome::Died { killer: "Rattler".into() };
            result.purse_lost_percent = 25;
        }
    }
    world.commit_result(run, result.clone()).await;
    world.commit_result(run, result).await;
    world.take_report().await;
    model
}

/// Runs the steps, checking the model after each. Returns the kinds of request that succeeded.
async fn run_steps(steps: Vec<Step>) -> Vec<std::mem::Discriminant<Request>> {
    let folder = tempfile::tempdir().unwrap();
    let content = content();
    let entropy = Entropy::from_seed([0; 32]);
    let database = Database::open(folder.path(), StorageKind::Disk, || 0, &entropy).unwrap();
    let writer = WriterMode::Task;
    let instance_runtime = tokio::runtime::Handle::current();
    let deps = ServerDeps {
        content,
        database,
        writer,
        instance_runtime,
        entropy,
        settings: Settings::default(),
        updates: Default::default(),
        is_offline: false,
    };
    let server = Server::start(deps).await.unwrap();
    let world = TestWorld::in_store(server.0.store.clone(), folder, 400, 300).await;
    world.call(bounties::refresh).await.unwrap();
    let permit = server.0.address_limiter.try_admit(None).unwrap();
    let context = |id| RequestContext {
        server: &server.0,
        permit: &permit,
        device: DEVICE,
        character: Some(world.hero),
        id: RequestId(id),
    };
    let mut granted: Vec<(u64, Request)> = Vec::new();
    for (id, step) in (0..).zip(steps) {
        let shown = world.profile().await;
        let expected = match (&step, request(&step, &shown)) {
            (&Step::Run { finds, sells, ending }, _) => play_run(&world, id, finds, sells, ending).await,
            (_, Some(request)) if context(id).handle(request.clone()).await.is_ok() => {
                let before = Holdings::of(&shown);
                let after = Holdings::of(&world.profile().await);
                let is_no_richer = (0..2).all(|currency| after.wealth()[currency] <= before.wealth()[currency]);
                assert!(is_no_richer || matches!(request, Request::ClaimBounty(_)), "{request:?} made a profit");
                granted.push((id, request.clone()));
                expected_holdings(&request, &shown, &after)
            }
            _ => {
                if let (Step::Repeat(pick), false) = (&step, granted.is_empty()) {
                    let (id, request) = granted[pick % granted.len()].clone();
                    context(id).handle(request).await.unwrap();
                }
                assert_eq!(world.profile().await, shown, "{step:?} was refused or repeated, and changed something");
                Holdings::of(&shown)
            }
        };
        assert_eq!(Holdings::of(&world.profile().await), expected, "{step:?}");
        let sql = "SELECT count(*) FROM items WHERE holder <> 'destroyed' AND NOT starter";
        let in_the_world: u32 = world.store.call(move |tx| tx.value(sql, [])).await.unwrap();
        assert_eq!(in_the_world as usize, expected.items.len(), "{step:?}");
    }
    granted.iter().map(|(_, request)| std::mem::discriminant(request)).collect()
}

#[test]
fn trades_runs_and_repeats_conserve_items_and_currency_and_no_trade_makes_a_profit() {
    check_random_trades(8);
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn many_trades_runs_and_repeats_conserve_items_and_currency() {
    check_random_trades(24);
}

fn check_random_trades(cases: u32) {
    let config = ProptestConfig { cases, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() };
    let kinds = std::cell::RefCell::new(std::collections::HashSet::new());
    proptest!(config, |(steps in steps())| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build().unwrap();
        kinds.borrow_mut().extend(runtime.block_on(run_steps(steps)));
    });
    assert_eq!(kinds.borrow().len(), 8, "some kind of request was never granted");
}
