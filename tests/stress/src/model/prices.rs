//! The expected cost and effect of each request, computed from the prices and offers that the player was shown.

use protocol::{Currency, Goods, QuestStage, Request, RewardCard, TowerOrder};

use super::holdings::{Change, Choices, Resource, ShownState};

/// Returns the request's expected effect, or `None` if the player was shown no such offer, in which case the server
/// must refuse.
pub fn expected_change(request: &Request, state: &ShownState) -> Option<Change> {
    let ShownState { profile, tower } = state;
    let market = &profile.market;
    let counts = |counts: Vec<(Resource, i64)>| Change { counts, ..Change::default() };
    // A price is paid from the purse first, then from the bank.
    let pay = |price: u32| {
        let from_purse = profile.crux.min(price.into()).cast_signed();
        vec![(Resource::Purse, -from_purse), (Resource::Bank, from_purse - i64::from(price))]
    };
    let with = |mut counts: Vec<(Resource, i64)>, resource, count| {
        counts.push((resource, count));
        counts
    };
    let rewarded = |rewards: &[RewardCard]| {
        let mut change = Change::default();
        for reward in rewards {
            match reward {
                RewardCard::Currency(it) => change.counts.push((it.currency.into(), it.amount.into())),
                RewardCard::Item(_) => change.new_items += 1,
            }
        }
        change
    };
    let animal = |id| tower.animals.iter().find(|animal| animal.id == id);
    Some(match request {
        &Request::Discard(item) => Change { removed: vec![item], ..Change::default() },
        Request::Sell(items) => {
            let cards = items.iter().map(|&id| profile.stash.iter().find(|card| card.id == id));
            let values = cards.collect::<Option<Vec<_>>>()?.into_iter().map(|card| card.sell_value);
            let proceeds =
                values.flat_map(|it| [(Resource::Purse, it.crux.into()), (Resource::Aether, it.aether.into())]);
            Change { removed: items.clone(), ..counts(proceeds.collect()) }
        }
        &Request::BuyBack(item) => {
            let value = market.sold.iter().find(|card| card.id == item)?.sell_value;
            Change {
                bought_back: Some(item),
                ..counts(with(pay(value.crux), Resource::Aether, -i64::from(value.aether)))
            }
        }
        Request::Buy(id) => {
            let ware = market.wares.iter().chain(&market.stock).find(|ware| ware.id == *id)?;
            match &ware.goods {
                Goods::Gear(_) => Change { new_items: 1, ..counts(pay(ware.price)) },
                Goods::Potion { .. } => counts(with(pay(ware.price), Resource::Potions, 1)),
                Goods::Consumable(card) => counts(with(pay(ware.price), Resource::Consumable(card.number), 1)),
            }
        }
        Request::ChooseAbility(id) => {
            profile.abilities.iter().find(|it| it.id == *id && it.level <= profile.character.level)?;
            Change { choices: Some(Choices { ability: id.clone(), ..state.choices() }), ..Change::default() }
        }
        &Request::SaveGearSet(number) => {
            let mut choices = state.choices();
            *choices.gear_sets.get_mut(usize::from(number))? =
                profile.worn.iter().filter(|item| !item.is_starter).map(|item| item.id).collect();
            Change { choices: Some(choices), ..Change::default() }
        }
        &Request::Deposit(amount) => {
            let fee = (amount * u32::from(market.bank_fee_percent)).div_ceil(100);
            counts(vec![(Resource::Purse, -i64::from(amount)), (Resource::Bank, (amount - fee).into())])
        }
        &Request::Withdraw(amount) => {
            counts(vec![(Resource::Bank, -i64::from(amount)), (Resource::Purse, amount.into())])
        }
        Request::Forge { recipe, .. } => {
            let cost = market.recipes.iter().find(|card| card.id == *recipe)?.cost.iter();
            let debit = |price: &protocol::CurrencyAmount| match price.currency {
                Currency::Crux => pay(price.amount),
                other => vec![(other.into(), -i64::from(price.amount))],
            };
            counts(cost.flat_map(debit).collect())
        }
        &Request::ClaimBounty(id) => {
            let (amount, what) = market.bounties.iter().find(|card| card.id == id)?.reward.split_once(' ')?;
            match (amount.parse(), what) {
                (Ok(amount), "Crux") => counts(vec![(Resource::Purse, amount)]),
                (Ok(amount), "Aether") => counts(vec![(Resource::Aether, amount)]),
                (Ok(amount), _) => counts(vec![(Resource::Cores, amount)]),
                (Err(_), _) => Change { new_items: 1, ..Change::default() },
            }
        }
        Request::FinishQuest(id) => {
            let quests = &profile.campaign.quests;
            rewarded(&quests.iter().find(|quest| quest.id == *id && quest.stage == QuestStage::Done)?.rewards)
        }
        Request::CollectRewards => rewarded(&profile.campaign.unclaimed),
        Request::Build(id) => {
            counts(pay(profile.campaign.upgrades.iter().find(|upgrade| upgrade.id == *id && !upgrade.is_built)?.price))
        }
        Request::JoinQueue(choice) => {
            let portal = profile
                .portals
                .iter()
                .find(|it| it.choices.iter().any(|card| card.choice.shares_queue_with(choice)))?;
            counts(portal.cost.iter().map(|cost| (cost.currency.into(), -i64::from(cost.amount))).collect())
        }
        Request::Tower(TowerOrder::Exchange) => {
            counts(with(pay(tower.exchange.crux), Resource::Tokens, tower.exchange.tokens.into()))
        }
        Request::Tower(TowerOrder::Buy(id)) => {
            let card = tower.supplies.iter().map(|supply| &supply.card).find(|card| card.id == *id)?;
            counts(vec![(Resource::Tokens, -i64::from(card.price)), (Resource::Supply(id.clone()), 1)])
        }
        Request::Tower(TowerOrder::OpenCrate(id)) => {
            let card = tower.crates.iter().find(|card| card.id == *id)?;
            Change { prizes: 1, ..counts(vec![(Resource::Crate(card.art.clone()), -1)]) }
        }
        &Request::Tower(TowerOrder::Train(id)) => counts(vec![(Resource::Tokens, -i64::from(animal(id)?.train_cost?))]),
        &Request::Tower(TowerOrder::Release(id)) => {
            counts(vec![(Resource::Tokens, animal(id)?.release_value.into()), (Resource::Animals, -1)])
        }
        _ => Change::default(),
    })
}
