//! Tower balance simulation: bots play whole climbs with no server.

use std::collections::BTreeMap;
use std::sync::Arc;

use protocol::{AnimalId, ItemId, LandingKind, Rarity};

use crate::content::{BattleTicks, Content, Stat, Supply, SupplyEffect};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::{Commit, Effect, GameMode, Input, Seat};
use crate::modes::tower::{
    Battle, BattleOutcome, BattleResult, Bot, BotStyle, DefeatPenalty, Floor, PlayerSetup, Progress, Setup, roll_weapon,
};
use crate::progression::animal::Animal;

/// A squad has stalled once it has been sent back to the same checkpoint this many times.
pub const MAX_CHECKPOINT_RESETS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TeamPreset {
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
pub fn climb(content: &Arc<Content>, team: TeamPreset, players: usize, style: BotStyle, seed: u64) -> Climb {
    let mut rng = Rng::new(seed.into(), RngStream::Roster);
    let mut squad: Vec<_> = (0..players).map(|_| player_setup(team, content, &mut rng)).collect();
    let mut progress = Progress::START;
    let mut wallets = vec![0; players];
    let mut climb = Climb { highest: 0, wipes: 0, seconds: 0 };
    let mut resets = 0;
    while let Some(floor) = progress.floor.above()
        && resets < MAX_CHECKPOINT_RESETS
    {
        for (player, wallet) in squad.iter_mut().zip(&mut wallets) {
            if progress.landing_kind() != LandingKind::BetweenFights {
                for (_, wounds) in &mut player.animals {
                    *wounds = 0;
                }
            }
            shop(player, wallet, floor, content);
            if progress.landing_kind() == LandingKind::SafeFloor {
                train(player, wallet, content);
            }
        }
        let seed = Seed(std::array::from_fn(|_| rng.below(256) as u8));
        let (result, ticks) = play_battle(&Setup { seed, floor: floor.number(), squad: squad.clone() }, style, content);
        climb.seconds += ticks / BattleTicks::PER_SECOND;
        for (player, (wounds, spent)) in squad.iter_mut().zip(result.players) {
            for ((_, carried), wounds) in player.animals.iter_mut().zip(wounds) {
                *carried = wounds;
            }
            for (id, held) in &mut player.supplies {
                *held -= spent.get(id).unwrap_or(&0);
            }
        }
        if result.outcome == BattleOutcome::Cleared {
            progress.record_win(content);
            for wallet in &mut wallets {
                *wallet += floor.tokens(content);
            }
            climb.highest = climb.highest.max(floor.number());
            if floor.has_boss() {
                resets = 0;
            }
        } else {
            climb.wipes += 1;
            resets += u32::from(progress.record_defeat() != DefeatPenalty::Retry);
        }
    }
    climb
}

/// Plays one battle with bots, and returns its result and length in ticks.
pub fn play_battle(setup: &Setup, style: BotStyle, content: &Arc<Content>) -> (BattleResult, u32) {
    let mut battle = Battle::new(setup, content.clone()).expect("the setup is a battle");
    let seats = (0..setup.squad.len() as u8).map(Seat);
    let mut bots: Vec<_> = seats.map(|seat| (seat, Bot::new(setup.seed.for_seat(seat.0), style))).collect();
    let mut inputs: Vec<_> = bots.iter().map(|&(seat, _)| (seat, Input::Connected)).collect();
    let mut effects = Vec::new();
    loop {
        battle.step(&std::mem::take(&mut inputs), &mut effects);
        for (_, effect) in effects.drain(..) {
            if let Effect::Commit(Commit::Battle(result)) = effect {
                return (*result, battle.tick());
            }
        }
        for (seat, bot) in &mut bots {
            inputs.extend(bot.next_input(&battle, *seat));
        }
    }
}

/// Returns an early battle for one player with the starting animals.
pub(super) fn sample_battle(seed: Seed, content: &Content) -> Setup {
    let player = player_setup(TeamPreset::Starter, content, &mut Rng::new(seed, RngStream::Roster));
    Setup { seed, floor: 4, squad: vec![player] }
}

pub fn player_setup(team: TeamPreset, content: &Content, rng: &mut Rng) -> PlayerSetup {
    let mut strongest: Vec<_> = content.animals.iter().collect();
    strongest.sort_by_key(|(_, def)| -def.stats[Stat::Hp] * def.stats[Stat::Atk]);
    let stable = content.stable();
    let animal = |index: usize| {
        let id = AnimalId(index as i64);
        let starter = &stable.starters[index];
        let (species, rarity) = match team {
            TeamPreset::Starter => {
                return (Animal { id, species: starter.clone(), rarity: Rarity::Common, level: 1, weapon: None }, 0);
            }
            TeamPreset::Of(rarity) => (starter, rarity),
            TeamPreset::Best => (strongest[index % strongest.len()].0, Rarity::Legendary),
        };
        let level = stable.max_level[rarity as usize];
        let weapon = Some(roll_weapon(ItemId(id.0), rarity, content, rng));
        (Animal { id, species: species.clone(), rarity, level, weapon }, 0)
    };
    PlayerSetup {
        name: "Climber".into(),
        animals: (0..stable.starters.len()).map(animal).collect(),
        supplies: BTreeMap::new(),
        knows_answer: true,
    }
}

/// Buys healing orbs and resurrection staffs for `floor`. For a boss floor it first buys the hall's advised supplies
/// (`Hall::recommended_supplies`); on earlier floors it saves tokens towards them.
pub fn shop(player: &mut PlayerSetup, wallet: &mut u32, floor: Floor, content: &Content) {
    let supplies = &content.tower.supply;
    let advised = || {
        floor.hall(content).recommended_supplies.iter().filter_map(|id| supplies.iter().find(|supply| supply.id == *id))
    };
    let half_health = player.animals.iter().map(|(animal, _)| animal.max_health(content)).max().unwrap_or(0) / 2;
    let mismatch = |supply: &&Supply| {
        if let SupplyEffect::Heal(max_heal) = supply.effect {
            u32::from(max_heal).abs_diff(half_health)
        } else {
            u32::MAX
        }
    };
    let orb = supplies.iter().min_by_key(mismatch);
    let staff = supplies.iter().rfind(|it| matches!(it.effect, SupplyEffect::Revive(_)));
    let quantity = |supply: &Supply| if matches!(supply.effect, SupplyEffect::Counter(_)) { 1 } else { 4 };
    let reserve = if floor.has_boss() { 0 } else { advised().map(|supply| u32::from(supply.price)).sum() };
    let boss_supplies = advised().filter(|_| floor.has_boss()).map(|supply| (supply, quantity(supply)));
    let satchel = u16::from(content.tower.max_supplies);
    let (orbs, staffs) = if floor.has_boss() { (satchel, 3) } else { (4, 1) };
    for (supply, wanted) in boss_supplies.chain(orb.map(|it| (it, orbs))).chain(staff.map(|it| (it, staffs))) {
        let held = player.supplies.entry(supply.id.clone()).or_default();
        let price = u32::from(supply.price);
        while *held < wanted.min(satchel) && *wallet >= price + reserve * u32::from(floor.number() % 10) / 10 {
            *held += 1;
            *wallet -= price;
        }
    }
}

/// Levels up the animals evenly, spending up to three quarters of the wallet.
fn train(player: &mut PlayerSetup, wallet: &mut u32, content: &Content) {
    let kept = *wallet / 4;
    while let Some((animal, _)) = player.animals.iter_mut().min_by_key(|(animal, _)| animal.level)
        && let Some(price) = animal.training_cost(content).filter(|price| *wallet >= kept + price)
    {
        animal.level += 1;
        *wallet -= price;
    }
}
