//! Tower balance simulation: bots play whole climbs with no server.

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{AnimalId, ItemId, Prospect, Rarity};

use super::ascent::{Ascent, Setback};
use super::battle::{Battle, Setup};
use super::bot::{Bot, Style};
use super::floor::Floor;
use super::player::Challenger;
use super::prizes::weapon;
use crate::animal::Animal;
use crate::chance::{Dice, Seed, Stream};
use crate::content::{Content, Remedy, Supply};
use crate::mode::{Effect, Ending, Input, Mode, Seat, Verdict};
use crate::stats::Stat;

/// A squad has stalled once it has been sent back to the same checkpoint this many times.
pub const PATIENCE: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    /// The starting animals, without weapons. They are trained with the tokens left after shopping.
    Starter,
    /// The starting species at this rarity, fully trained, with weapons of the same rarity.
    Of(Rarity),
    /// The three strongest species, legendary and fully trained, with legendary weapons.
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Climb {
    /// The highest floor cleared.
    pub highest: u8,
    pub wipes: u32,
    /// The time spent in battles.
    pub seconds: u32,
}

/// Simulates a climb until the top floor is cleared or the squad stalls. No crates are opened.
pub fn climb(content: &Arc<Content>, team: Team, players: usize, style: Style, seed: u64) -> Climb {
    let mut dice = Dice::new(seed.into(), Stream::Muster);
    let mut squad: Vec<_> = (0..players).map(|_| challenger(team, content, &mut dice)).collect();
    let (mut ascent, mut wallets) = (Ascent::START, vec![0; players]);
    let (mut climb, mut setbacks) = (Climb { highest: 0, wipes: 0, seconds: 0 }, 0);
    while let Some(floor) = ascent.floor.above().filter(|_| setbacks < PATIENCE) {
        for (challenger, wallet) in squad.iter_mut().zip(&mut wallets) {
            if ascent.prospect() != Prospect::Onward {
                challenger.animals.iter_mut().for_each(|(_, wounds)| *wounds = 0);
            }
            shop(challenger, wallet, floor, content);
            if ascent.prospect() == Prospect::Rest {
                train(challenger, wallet, content);
            }
        }
        let seed = Seed(std::array::from_fn(|_| dice.below(256) as u8));
        let (verdict, ticks) = fight(&Setup { seed, floor: floor.number(), squad: squad.clone() }, style, content);
        climb.seconds += ticks / 10;
        for (challenger, (wounds, spent)) in squad.iter_mut().zip(verdict.players) {
            challenger.animals.iter_mut().zip(wounds).for_each(|((_, carried), wounds)| *carried = wounds);
            challenger.supplies.iter_mut().for_each(|(id, held)| *held -= spent.get(id).unwrap_or(&0));
        }
        if verdict.ending == Ending::Cleared {
            ascent.clear(content);
            wallets.iter_mut().for_each(|wallet| *wallet += floor.tokens(content));
            (climb.highest, setbacks) =
                (climb.highest.max(floor.number()), if floor.has_boss() { 0 } else { setbacks });
        } else {
            climb.wipes += 1;
            setbacks += u32::from(ascent.wipe() != Setback::Retry);
        }
    }
    climb
}

/// Plays one battle with bots, and returns its result and length in ticks.
pub fn fight(setup: &Setup, style: Style, content: &Arc<Content>) -> (Verdict, u32) {
    let mut battle = Battle::new(setup, content.clone()).expect("the setup is a battle");
    let seats = (0..setup.squad.len() as u8).map(Seat);
    let mut bots: Vec<_> = seats.map(|seat| (seat, Bot::new(setup.seed.for_seat(seat.0), style))).collect();
    let (mut inputs, mut effects): (Vec<_>, _) = (bots.iter().map(|it| (it.0, Input::Connected)).collect(), Vec::new());
    loop {
        battle.step(&std::mem::take(&mut inputs), &mut effects);
        for (_, effect) in effects.drain(..) {
            if let Effect::Conclude(verdict) = effect {
                return (*verdict, battle.tick());
            }
        }
        inputs.extend(bots.iter_mut().filter_map(|(seat, bot)| bot.play(&battle, *seat)));
    }
}

pub fn challenger(team: Team, content: &Content, dice: &mut Dice) -> Challenger {
    let mut strongest: Vec<_> = content.animals.iter().collect();
    strongest.sort_by_key(|(_, breed)| -breed.stats[Stat::Hp] * breed.stats[Stat::Atk]);
    let stable = &content.tower.stable;
    let animal = |place: usize| {
        let (id, starter) = (AnimalId(place as i64), &stable.starters[place]);
        let (species, rarity) = match team {
            Team::Starter => {
                return (Animal { id, species: starter.clone(), rarity: Rarity::Common, level: 1, weapon: None }, 0);
            }
            Team::Of(rarity) => (starter, rarity),
            Team::Best => (strongest[place % strongest.len()].0, Rarity::Legendary),
        };
        let (level, weapon) = (stable.top_level[rarity as usize], Some(weapon(ItemId(id.0), rarity, content, dice)));
        (Animal { id, species: species.clone(), rarity, level, weapon }, 0)
    };
    Challenger {
        name: "Climber".into(),
        animals: (0..stable.starters.len()).map(animal).collect(),
        supplies: BTreeMap::new(),
    }
}

/// Buys the supplies that the shopkeeper advises for a boss, then orbs and staffs. On the hall's earlier floors it
/// saves tokens for the advised supplies.
pub fn shop(challenger: &mut Challenger, wallet: &mut u32, floor: Floor, content: &Content) {
    let supplies = &content.tower.supply;
    let advised = || floor.hall(content).buy.iter().filter_map(|id| supplies.iter().find(|supply| supply.id == *id));
    let wound = challenger.animals.iter().map(|(animal, _)| animal.health(content)).max().unwrap_or(0) / 2;
    let fit = |supply: &&Supply| {
        if let Remedy::Heal(most) = supply.does { u32::from(most).abs_diff(wound) } else { u32::MAX }
    };
    let (orb, staff) =
        (supplies.iter().min_by_key(fit), supplies.iter().rfind(|it| matches!(it.does, Remedy::Raise(_))));
    let lot = |supply: &Supply| if matches!(supply.does, Remedy::Counter(_)) { 1 } else { 4 };
    let saved = if floor.has_boss() { 0 } else { advised().map(|supply| u32::from(supply.price)).sum() };
    let for_the_boss = advised().filter(|_| floor.has_boss()).map(|supply| (supply, lot(supply)));
    let satchel = u16::from(content.tower.satchel);
    let (orbs, staffs) = if floor.has_boss() { (satchel, 3) } else { (4, 1) };
    for (supply, wanted) in for_the_boss.chain(orb.map(|it| (it, orbs))).chain(staff.map(|it| (it, staffs))) {
        let (held, price) = (challenger.supplies.entry(supply.id.clone()).or_default(), u32::from(supply.price));
        while *held < wanted.min(satchel) && *wallet >= price + saved * u32::from(floor.number() % 10) / 10 {
            (*held, *wallet) = (*held + 1, *wallet - price);
        }
    }
}

/// Levels up the animals evenly, spending up to three quarters of the wallet.
fn train(challenger: &mut Challenger, wallet: &mut u32, content: &Content) {
    let kept = *wallet / 4;
    while let Some((animal, _)) = challenger.animals.iter_mut().min_by_key(|(animal, _)| animal.level)
        && let Some(price) = animal.training(content).filter(|price| *wallet >= kept + price)
    {
        (animal.level, *wallet) = (animal.level + 1, *wallet - price);
    }
}
