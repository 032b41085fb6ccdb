//! What the campaign's bot owns, and what it does in town. It ignores bounties, the forge and the bank, and buys no
//! consumables.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use protocol::{Currency, Danger, ItemId, QuestStage, RewardCard, RunOutcome, Slot};

use crate::content::{Benefit, Content, Counter, PortalTier, Reward};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::modes::dungeon::RunResult;
use crate::progression::campaign::awards::{self, reward_card};
use crate::progression::campaign::benefits::{Benefits, missing_prerequisite};
use crate::progression::campaign::{AwardKind, Progress, quests, run};
use crate::progression::character::{self, CharacterSetup, LevelProgress};
use crate::progression::codex::CodexSubject;
use crate::progression::item::Item;
use crate::progression::moveset::favoured_names;
use crate::progression::{portal, stock};
use crate::sim::headless;

/// The play time after which the bot's day ends, and the places and the stock change.
const SECONDS_PER_SITTING: u32 = 60 * 60;
/// The number of items that the bot keeps for each slot. It sells the rest.
const KEPT_PER_SLOT: usize = 4;
/// The bot buys from the stock only what raises a slot's rating by this percentage.
const WORTHWHILE_PERCENT: u32 = 30;

/// Returns the time on the world's clock after this much play, in seconds.
pub(super) fn game_time(play_seconds: u32) -> i64 {
    i64::from(play_seconds / SECONDS_PER_SITTING) * 24 * 60 * 60
}

pub(super) struct Character<'a> {
    pub progress: Progress,
    hero: CharacterSetup,
    /// The items that are not worn.
    stash: Vec<Item>,
    balances: BTreeMap<Currency, u32>,
    seed: Seed,
    rng: Rng,
    content: &'a Content,
}

impl<'a> Character<'a> {
    pub fn new(class: &str, seed: u64, content: &'a Content) -> Self {
        let progress = Progress { class: class.into(), counters: [(Counter::Level, 1)].into(), ..Progress::default() };
        let (hero, rng) = (headless::new_character(class, 0), Rng::new(seed.into(), RngStream::Town));
        Self { progress, hero, stash: Vec::new(), balances: BTreeMap::new(), seed: seed.into(), rng, content }
    }

    /// Returns whether a portal is open, affordable, and has no rivals under its first ruleset.
    pub fn can_enter(&self, portal: &PortalTier) -> bool {
        self.progress.is_past(portal.after.as_ref())
            && !self.content.rulesets[&portal.rulesets[0]].rivals
            && self.benefits().portal_fee(portal).is_none_or(|fee| self.balance(fee.currency) >= fee.amount)
    }

    pub fn danger(&self, portal: &PortalTier) -> Danger {
        let CharacterSetup { class, experience, perks, worn, .. } = &self.hero;
        let class = self.content.class(class);
        let stats = character::stats(class, *experience, perks, worn, self.content);
        portal::danger(portal, false, class, LevelProgress::from_experience(*experience).level, stats, self.content)
    }

    /// Pays a portal's fee, and returns the hero who goes in.
    pub fn enter(&mut self, portal: &PortalTier) -> CharacterSetup {
        let benefits = self.benefits();
        if let Some(fee) = benefits.portal_fee(portal) {
            self.spend(fee.currency, fee.amount);
        }
        let (extra_bag, extra_belt) = (benefits.get(Benefit::Bag), benefits.get(Benefit::Belt));
        CharacterSetup { extra_bag, extra_belt, ..self.hero.clone() }
    }

    pub fn come_home(&mut self, result: RunResult) {
        run::apply(&result, &mut self.progress, self.content);
        if result.outcome == RunOutcome::Extracted {
            self.earn(Currency::Crux, result.crux);
            self.earn(Currency::Aether, result.aether);
        } else {
            let penalty = self.balance(Currency::Crux) * u32::from(result.purse_lost_percent) / 100;
            self.spend(Currency::Crux, self.benefits().discounted(Benefit::DeathDiscount, penalty));
        }
        self.hero.experience += result.experience;
        self.progress.raise(Counter::Level, LevelProgress::from_experience(self.hero.experience).level.into());
        self.hero.potions = result.potions.max(1);
        self.hero.pouch = result.pouch;
        self.hero.worn = result.worn;
        self.stash.extend(result.carried);
    }

    /// Hands in and accepts every quest, collects rewards, dresses, fills the belt, and spends what is left.
    pub fn visit_town(&mut self, play_seconds: u32) {
        let class = self.content.class(&self.hero.class);
        self.hero.perks =
            character::random_perks(class, self.hero.experience, &mut Rng::new(self.seed, RngStream::Bot));
        self.settle_quests();
        self.dress();
        let benefits = self.benefits();
        let price = benefits.potion_price(self.content);
        while self.hero.potions < benefits.belt_size(self.content) && self.spend(Currency::Crux, price) {
            self.hero.potions += 1;
        }
        self.shop(game_time(play_seconds));
        self.build();
        self.settle_quests();
        self.dress();
    }

    fn settle_quests(&mut self) {
        let needs_keeper = |(_, stage): &(_, QuestStage)| matches!(stage, QuestStage::Offered | QuestStage::Done);
        while let Some((quest, stage)) = quests::open(&self.progress, self.content).into_iter().find(needs_keeper) {
            if stage == QuestStage::Offered {
                self.progress.accepted.insert(quest.id.clone(), 0);
            } else {
                self.take_award(AwardKind::Quest, &quest.id, &quest.reward);
            }
        }
        for award in awards::unclaimed(&self.progress, self.content) {
            self.take_award(award.kind, &award.id, &[award.reward]);
        }
    }

    fn take_award(&mut self, kind: AwardKind, id: &str, rewards: &[Reward]) {
        self.progress.add_award(kind, id);
        for &reward in rewards {
            match reward_card(reward) {
                RewardCard::Currency(it) => self.earn(it.currency, it.amount),
                RewardCard::Item(rarity) => {
                    let item = Item::roll_with_rarity(ItemId(0), rarity, self.content, &mut self.rng);
                    self.receive(item);
                }
            }
        }
    }

    fn receive(&mut self, item: Item) {
        if self.content.uniques.contains_key(&item.base) {
            self.progress.encounters.insert((CodexSubject::Unique, item.base.clone()), 1);
        }
        self.stash.push(item);
    }

    /// Wears the best item for each slot, or else the starter kit. Keeps the next best, and sells the rest.
    fn dress(&mut self) {
        let benefits = self.benefits();
        let mut items = std::mem::take(&mut self.stash);
        items.extend(self.hero.worn.drain(..).filter(|item| !item.starter));
        items.sort_by_cached_key(|item| Reverse(self.rating(item)));
        for slot in Slot::ALL {
            let mut fitting = items.extract_if(.., |item| item.slot == slot);
            self.hero.worn.extend(fitting.next());
            self.stash.extend(fitting.by_ref().take(KEPT_PER_SLOT - 1));
            for value in fitting.map(|item| benefits.sell_value(&item, self.content)) {
                self.earn(Currency::Crux, value.crux);
                self.earn(Currency::Aether, value.aether);
            }
        }
        let kit = character::missing_kit(self.content.class(&self.hero.class), &self.hero.worn, self.content);
        let starter = |base| Item { rarity: benefits.kit_rarity(), ..Item::starter(ItemId(0), base, self.content) };
        self.hero.worn.extend(kit.into_iter().map(starter));
        for (id, item) in (1..).zip(&mut self.hero.worn) {
            item.id = ItemId(id);
        }
    }

    /// Buys each item of the trader's stock that is clearly better than what is worn.
    fn shop(&mut self, now: i64) {
        let class = self.content.class(&self.hero.class);
        for offer in stock::on_offer(now, self.seed, class, &self.benefits(), self.content) {
            let worn = self.hero.worn.iter().find(|worn| worn.slot == offer.item.slot);
            let to_beat = worn.map_or(0, |worn| self.rating(worn) * (100 + WORTHWHILE_PERCENT) / 100);
            if self.rating(&offer.item) > to_beat
                && !self.progress.has(AwardKind::Stock, &offer.id)
                && self.spend(Currency::Crux, offer.price)
            {
                self.progress.add_award(AwardKind::Stock, &offer.id);
                self.receive(offer.item);
            }
        }
    }

    /// Builds the cheapest upgrade, if it can pay for it.
    fn build(&mut self) {
        let candidates = self.content.campaign.upgrades.iter().filter(|(id, upgrade)| {
            !self.progress.has(AwardKind::Upgrade, id)
                && missing_prerequisite(upgrade, &self.progress, self.content).is_none()
        });
        if let Some((id, upgrade)) = candidates.min_by_key(|(_, upgrade)| upgrade.price)
            && self.spend(Currency::Crux, upgrade.price)
        {
            self.progress.add_award(AwardKind::Upgrade, id);
        }
    }

    fn rating(&self, item: &Item) -> u32 {
        item.card(self.content).rating(&favoured_names(self.content.class(&self.hero.class), self.content))
    }

    fn benefits(&self) -> Benefits {
        Benefits::of(&self.progress, self.content)
    }

    fn balance(&self, currency: Currency) -> u32 {
        self.balances.get(&currency).copied().unwrap_or(0)
    }

    fn earn(&mut self, currency: Currency, amount: u32) {
        *self.balances.entry(currency).or_default() += amount;
    }

    /// Pays `amount` if the character has it, and returns whether it did.
    fn spend(&mut self, currency: Currency, amount: u32) -> bool {
        let rest = self.balance(currency).checked_sub(amount);
        self.balances.extend(rest.map(|rest| (currency, rest)));
        rest.is_some()
    }
}
