//! Starts a dungeon run, and its bots, from a `Setup`.

use std::sync::Arc;

use super::bot::Bot;
use super::{Dungeon, Setup};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::{GameMode, ModeSetup, RosterEntry, Seat, ServerBot, SetupError};
use crate::progression::character::CharacterSetup;

impl ModeSetup for Setup {
    fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        Ok(Box::new(Dungeon::new(self, content)?))
    }

    fn seed(&self) -> Seed {
        self.seed
    }

    fn title(&self, content: &Content) -> String {
        match (content.rulesets.get(&self.ruleset), content.portal(&self.portal)) {
            (Some(ruleset), Some(portal)) if ruleset.arena.is_none() => format!("{} {}", portal.name, ruleset.name),
            (Some(ruleset), _) => ruleset.name.clone(),
            (None, _) => self.ruleset.clone(),
        }
    }

    fn roster(&self) -> Vec<RosterEntry<'_>> {
        self.roster
            .iter()
            .map(|CharacterSetup { name, team, bot, .. }| RosterEntry {
                name,
                team: *team,
                bot: bot.then_some(self.terms.skill),
            })
            .collect()
    }

    fn bot(&self, seat: Seat, difficulty: Difficulty) -> Box<dyn ServerBot> {
        let bot = Bot::companion(self.seed.for_seat(seat.0), difficulty);
        let has_rivals = self.roster.iter().any(|other| other.team != self.roster[0].team);
        if has_rivals { bot.hunting_rivals().in_seat(seat) } else { bot.in_seat(seat) }
    }
}
