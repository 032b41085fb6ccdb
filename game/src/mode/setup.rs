//! `MatchSetup`: the starting state of a recorded match in any mode.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::{GameMode, Seat, SetupError};
use crate::modes::candy::{self, Candy};
use crate::modes::dungeon::bot::{Bot, ServerBot};
use crate::modes::dungeon::{self, Dungeon};
use crate::modes::tower::{self, Battle};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchSetup {
    Dungeon(dungeon::Setup),
    Tower(tower::Setup),
    Candy(candy::Setup),
}

impl MatchSetup {
    /// Creates the world for this match.
    pub fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        Ok(match self {
            Self::Dungeon(setup) => Box::new(Dungeon::new(setup, content)?),
            Self::Tower(setup) => Box::new(Battle::new(setup, content)?),
            Self::Candy(setup) => Box::new(Candy::new(setup, content)?),
        })
    }

    pub fn seed_mut(&mut self) -> &mut Seed {
        let (Self::Dungeon(dungeon::Setup { seed, .. })
        | Self::Tower(tower::Setup { seed, .. })
        | Self::Candy(candy::Setup { seed, .. })) = self;
        seed
    }

    pub fn title(&self, content: &Content) -> String {
        match self {
            Self::Dungeon(setup) => match (content.rulesets.get(&setup.ruleset), content.portal(&setup.portal)) {
                (Some(ruleset), Some(portal)) if ruleset.arena.is_none() => format!("{} {}", portal.name, ruleset.name),
                (ruleset, _) => ruleset.map_or(&setup.ruleset, |it| &it.name).clone(),
            },
            Self::Tower(setup) => format!("Tower floor {}", setup.floor),
            Self::Candy(_) => content.candy.name.clone(),
        }
    }

    /// Returns the players' names, indexed by seat.
    pub fn names(&self) -> Vec<String> {
        self.roster().into_iter().map(|(name, _)| name.into()).collect()
    }

    /// Returns the seats that humans play.
    pub fn human_seats(&self) -> Vec<Seat> {
        (0..)
            .map(Seat)
            .zip(self.roster())
            .filter(|(_, (_, difficulty))| difficulty.is_none())
            .map(|(seat, _)| seat)
            .collect()
    }

    /// Returns each seat's team, which decides who receives its team chat.
    pub fn teams(&self) -> Vec<u8> {
        match self {
            Self::Dungeon(setup) => setup.roster.iter().map(|character| character.team).collect(),
            _ => vec![0; self.roster().len()],
        }
    }

    /// Creates a bot for each bot seat. Bot inputs are logged like any others, so a replay runs no bots.
    pub fn bots(&self) -> Vec<ServerBot> {
        (0..)
            .map(Seat)
            .zip(self.roster())
            .filter_map(|(seat, (_, difficulty))| Some(self.bot(seat, difficulty?)))
            .collect()
    }

    /// Creates a bot that can play `seat` in this mode.
    pub fn bot(&self, seat: Seat, difficulty: Difficulty) -> ServerBot {
        let seat_seed = |seed: Seed| seed.for_seat(seat.0);
        match self {
            Self::Dungeon(setup) => {
                let bot = Bot::companion(seat_seed(setup.seed), difficulty);
                let has_rivals = setup.roster.iter().any(|other| other.team != setup.roster[0].team);
                ServerBot::new(seat, if has_rivals { bot.hunting_rivals() } else { bot })
            }
            Self::Tower(setup) => {
                ServerBot::Tower(seat, Box::new(tower::Bot::new(seat_seed(setup.seed), tower::BotStyle::Careful)))
            }
            Self::Candy(setup) => ServerBot::Candy(seat, Box::new(candy::Bot::new(seat_seed(setup.seed), difficulty))),
        }
    }

    /// Returns each player's name, with a difficulty if the player is a bot.
    fn roster(&self) -> Vec<(&str, Option<Difficulty>)> {
        match self {
            Self::Dungeon(setup) => {
                setup.roster.iter().map(|it| (&*it.name, it.bot.then_some(setup.terms.skill))).collect()
            }
            Self::Tower(setup) => setup.squad.iter().map(|it| (&*it.name, None)).collect(),
            Self::Candy(setup) => setup.roster.iter().map(|(name, difficulty)| (&**name, *difficulty)).collect(),
        }
    }
}
