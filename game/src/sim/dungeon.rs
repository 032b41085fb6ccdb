//! Dungeon balance simulation: single runs by a portal's reference hero, and whole careers from a new character.

use std::sync::Arc;

use protocol::{CollapseSchedule, Currency, CurrencyAmount, ItemId, Rarity, RunOutcome, SellValue, Slot};

use crate::content::{Content, PortalTier};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::Seat;
use crate::mode::setup::MatchSetup;
use crate::mode::teams::RosterBuilder;
use crate::modes::dungeon::bot::{Bot, Stay};
use crate::modes::dungeon::{RunResult, Setup};
use crate::progression::character::{CharacterSetup, LevelProgress, missing_kit, random_perks};
use crate::progression::codex::CodexSubject;
use crate::progression::item::{self, Item};
use crate::progression::moveset::favoured_names;
use crate::sim::headless;

const AETHER_IN_CRUX: i64 = item::AETHER_IN_CRUX as i64;
/// The worth of an Aether Core in Crux. It cannot be bought, so this is a convention: three Stable portal fees.
const CORE_IN_CRUX: i64 = 300;
/// The time assumed for the town visit between runs.
pub const TOWN_SECONDS: u32 = 60;
/// A simulated career stops after this much play time, even if it cannot yet afford the last portal.
const MAX_CAREER_SECONDS: u32 = 10 * 60 * 60;

/// A bot's goal for a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunGoal {
    /// Open one chest for every two rooms, and avoid the boss. Wait for the sealed chests of the first two stages of
    /// the collapse, if any have been seen.
    Middling,
    /// Open one chest for every two rooms, and then leave at once.
    LootHalfMap,
    /// Stay until the boss is dead.
    KillBoss,
    /// Leave by the first exit that can be used.
    LeaveAtOnce,
    /// Stay until this stage of the collapse, whatever happens, and open its chests.
    StayUntil(u8),
}

/// A hero and its bot's habits, for a simulated run. A field that is `None` is left to the class or to chance.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub class: &'a str,
    pub goal: RunGoal,
    /// The id of the weapon family that the hero starts with, and keeps to.
    pub weapon: Option<&'a str>,
    pub ability: Option<&'a str>,
    /// The id of a boon that the hero starts with.
    pub boon: Option<&'a str>,
    /// The id of the family whose boons the bot picks when it can.
    pub boon_family: Option<&'a str>,
}

impl<'a> Trial<'a> {
    pub fn new(class: &'a str, goal: RunGoal) -> Self {
        Self { class, goal, weapon: None, ability: None, boon: None, boon_family: None }
    }
}

pub struct SimulatedRun {
    pub run: RunResult,
    pub biome: String,
    pub killed_boss: bool,
    /// The profit in Crux: the value brought out, minus the gear and potions taken in and the portal's fee. Items count
    /// at their sale price in town.
    pub profit: i64,
}

/// How long a new character takes to reach each milestone. A value is `None` if it was never reached.
#[derive(Clone, Copy, Debug, Default)]
pub struct Career {
    pub survived_first_run: bool,
    /// The number of runs that the character left alive before it could afford the second portal.
    pub extractions_to_second_portal: Option<u32>,
    /// The play time, including town visits, until the character could afford the last portal that no quest opens.
    pub seconds_to_last_portal: Option<u32>,
}

/// Simulates one solo run by a hero of this class, with the level, gear and potions that the portal is balanced for
/// (`par` in `portals.toml`). The run never uses the weaker enemies that new players get.
pub fn run(content: &Arc<Content>, portal: &PortalTier, trial: Trial, seed: u64) -> SimulatedRun {
    let par = portal.reference_hero;
    let mut rng = Rng::new(seed.into(), RngStream::Town);
    let mut worn = Vec::new();
    for (id, slot) in (1..).map(ItemId).zip(Slot::ALL) {
        worn.extend(reference_item(id, slot, par.gear, trial, content, &mut rng));
    }
    let hero = CharacterSetup {
        experience: LevelProgress::experience_at(par.level),
        ability: trial.ability.unwrap_or_default().into(),
        boons: trial.boon.into_iter().map(String::from).collect(),
        potions: par.potions,
        worn,
        ..headless::new_character(trial.class, 0)
    };
    play(content, portal, hero, trial, seed, |setup| setup)
}

/// Rolls a reference hero's item for one slot, or returns `None` to leave the slot to the starter kit. A weapon is of
/// the trial's family, or else of one that the class favours.
fn reference_item(
    id: ItemId,
    slot: Slot,
    rarity: Option<Rarity>,
    trial: Trial,
    content: &Content,
    rng: &mut Rng,
) -> Option<Item> {
    let favoured = &content.class(trial.class).favours;
    let is_suitable = |family: &String| trial.weapon.map_or(favoured.contains(family), |wanted| wanted == family);
    let bases =
        content.item_bases.iter().filter(|(_, it)| it.slot == slot && it.family.as_ref().is_none_or(is_suitable));
    let base = rng.weighted(bases.map(|(id, base)| (id, base.weight)))?;
    let rarity = rarity.or((slot == Slot::Weapon && trial.weapon.is_some()).then_some(Rarity::Common))?;
    Some(Item::plain(id, base, content).with_affixes(rarity, content, rng))
}

/// Simulates consecutive runs from a new character. Between runs the bot equips its best items, sells the rest and buys
/// potions. It takes the second portal once it has the fee and the gear, and fights the boss there. It ignores
/// bounties.
pub fn career(content: &Arc<Content>, class: &str, seed: u64) -> Career {
    let open: Vec<&PortalTier> = content.portals.iter().filter(|portal| portal.after.is_none()).collect();
    let [first, second, .., last] = open[..] else { return Career::default() };
    let mut hero = headless::new_character(class, 0);
    let mut career = Career::default();
    let mut purse = SellValue::default();
    let mut cores = 0;
    let mut seconds = 0;
    let mut extractions = 0;
    for number in 0.. {
        let can_pay = |portal: &PortalTier| match portal.cost {
            Some(CurrencyAmount { currency: Currency::Core, amount }) => cores >= amount,
            Some(CurrencyAmount { currency: Currency::Aether, amount }) => purse.aether >= amount,
            cost => cost.is_none_or(|cost| purse.crux >= cost.amount),
        };
        career.extractions_to_second_portal =
            career.extractions_to_second_portal.or(can_pay(second).then_some(extractions));
        career.seconds_to_last_portal = can_pay(last).then_some(seconds);
        if career.seconds_to_last_portal.is_some() || seconds > MAX_CAREER_SECONDS {
            break;
        }
        let rarity_rank = |rarity: Rarity| rarity as usize;
        let has_par_gear = hero.worn.iter().map(|item| rarity_rank(item.rarity)).sum::<usize>()
            >= Slot::ALL.len() * second.reference_hero.gear.map_or(0, rarity_rank);
        let (portal, goal) =
            if can_pay(second) && has_par_gear { (second, RunGoal::KillBoss) } else { (first, RunGoal::Middling) };
        let fee = portal.cost.filter(|cost| cost.currency == Currency::Aether).map_or(0, |cost| cost.amount);
        purse.aether = purse.aether.saturating_sub(fee);

        let SimulatedRun { run, .. } =
            play(content, portal, hero.clone(), Trial::new(class, goal), seed << 16 | number, |it| {
                it.with_newcomer_easing(content)
            });
        career.survived_first_run |= number == 0 && run.outcome == RunOutcome::Extracted;
        seconds += run.seconds + TOWN_SECONDS;
        hero.experience += run.experience;
        hero.pouch = run.pouch;
        let (worn, sold) = keep_best_gear([run.worn, run.carried].concat(), class, content);
        hero.worn = worn;
        if run.outcome == RunOutcome::Extracted {
            purse = [purse, SellValue { crux: run.crux, aether: run.aether }, sold].into_iter().sum();
            cores += u32::from(run.cores);
            extractions += 1;
        } else {
            purse.crux -= purse.crux * u32::from(run.purse_lost_percent) / 100;
        }
        let price = u32::from(content.trade.trader.potion).max(1);
        let bought = (purse.crux / price).min(content.loot.max_potions.saturating_sub(run.potions.max(1)).into());
        hero.potions = run.potions.max(1) + bought as u8;
        purse.crux -= bought * price;
    }
    career
}

/// Returns the strongest item for each slot, with new ids, and the sale value of the rest.
fn keep_best_gear(mut items: Vec<Item>, class: &str, content: &Content) -> (Vec<Item>, SellValue) {
    let favoured = favoured_names(content.class(class), content);
    items.retain(|item| !item.starter);
    items.sort_by_cached_key(|item| (item.slot, std::cmp::Reverse(item.card(content).rating(&favoured))));
    let slots = || items.chunk_by(|first, second| first.slot == second.slot);
    let worn = (1..).zip(slots()).map(|(id, items)| Item { id: ItemId(id), ..items[0].clone() });
    (worn.collect(), slots().flat_map(|items| &items[1..]).map(|item| item.sell_value(content)).sum())
}

fn play(
    content: &Arc<Content>,
    portal: &PortalTier,
    mut hero: CharacterSetup,
    trial: Trial,
    seed: u64,
    adjust: impl Fn(Setup) -> Setup,
) -> SimulatedRun {
    let class = content.class(&hero.class);
    hero.perks = random_perks(class, hero.experience, &mut Rng::new(seed.into(), RngStream::Bot));
    let kit = missing_kit(class, &hero.worn, content);
    hero.worn.extend((50..).zip(kit).map(|(id, base)| Item::starter(ItemId(id), base, content)));
    let value = |SellValue { crux, aether }| i64::from(crux) + AETHER_IN_CRUX * i64::from(aether);
    let inventory_value = |items: &[Item], potions: u8| {
        let bought = i64::from(potions.saturating_sub(1)) * i64::from(content.trade.trader.potion);
        value(items.iter().map(|item| item.sell_value(content)).sum()) + bought
    };
    let fee = portal.cost.map_or(0, |CurrencyAmount { currency, amount }| {
        i64::from(amount)
            * match currency {
                Currency::Core => CORE_IN_CRUX,
                Currency::Aether => AETHER_IN_CRUX,
                _ => 1,
            }
    });
    let invested = inventory_value(&hero.worn, hero.potions) + fee;

    let run = play_solo(content, portal, hero, |seed| bot(trial, portal, seed, content), seed, adjust);

    let found = value(SellValue { crux: run.crux, aether: run.aether }) + CORE_IN_CRUX * i64::from(run.cores);
    let kept = inventory_value(&[&run.worn[..], &run.carried].concat(), run.potions);
    let encounters_of = |wanted| {
        run.encounters.iter().filter(move |((subject, _), _)| *subject == wanted).map(|((_, id), &count)| (id, count))
    };
    SimulatedRun {
        biome: encounters_of(CodexSubject::Biome).map(|(id, _)| id.clone()).next().unwrap_or_default(),
        killed_boss: encounters_of(CodexSubject::Enemy).any(|(id, kills)| kills > 0 && content.bosses.contains_key(id)),
        profit: kept + if run.outcome == RunOutcome::Extracted { found } else { 0 } - invested,
        run,
    }
}

/// Plays one run under the portal's first ruleset, with the bot that `make_bot` builds from a seed as the only player.
pub(super) fn play_solo(
    content: &Arc<Content>,
    portal: &PortalTier,
    hero: CharacterSetup,
    make_bot: impl Fn(Seed) -> Bot,
    seed: u64,
    adjust: impl Fn(Setup) -> Setup,
) -> RunResult {
    let seed = Seed::from(seed);
    let ruleset = &portal.rulesets[0];
    let builder = RosterBuilder {
        seed,
        portal,
        ruleset,
        parties: vec![vec![hero]],
        fill_with_bots: content.rulesets[ruleset].rivals,
        first_item: ItemId(100),
    };
    let make_stand_in = |_: &MatchSetup, seat: Seat| make_bot(seed.for_seat(seat.0)).into_server_bot(seat);
    let result = headless::run(&MatchSetup::Dungeon(adjust(builder.build(content))), make_stand_in, None, content)
        .expect("the portal is in the content");
    result.run_results.into_iter().next().expect("every run gives its human a result")
}

/// Returns the number of chests that counts as having looted half of a portal's map.
pub(super) fn half_map_chests(portal: &PortalTier) -> usize {
    portal.rooms.map(usize::from).iter().product::<usize>() / 2
}

fn bot(trial: Trial, portal: &PortalTier, seed: Seed, content: &Content) -> Bot {
    let half_map = half_map_chests(portal);
    let bot = match trial.goal {
        RunGoal::Middling => {
            Bot::new(seed, half_map).staying(Stay::ForChests(CollapseSchedule::HUNTER)).sometimes_descending()
        }
        RunGoal::LootHalfMap => Bot::new(seed, half_map),
        RunGoal::KillBoss => Bot::boss_hunter(seed),
        RunGoal::LeaveAtOnce => Bot::new(seed, 0),
        RunGoal::StayUntil(stage) => Bot::new(seed, 0).staying(Stay::Until(stage)),
    };
    let family = content.boons.families.keys().position(|id| Some(id.as_str()) == trial.boon_family);
    let bot = bot.favouring_boons(family.map(|index| index as u8));
    if trial.weapon.is_some() { bot.keeping_weapon_family() } else { bot }
}
