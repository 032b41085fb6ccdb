//! Arena lobby settings: what the host can choose, and the `MatchSetup` that they produce.

use protocol::{Dial, ItemId};

use crate::candy;
use crate::chance::{Dice, Seed, Stream};
use crate::character::{Entrant, Progress};
use crate::content::{ArenaRules, CandyRules, Choices, Content, Deadline, Ruleset, Skill};
use crate::dungeon::{self, Terms};
use crate::item::Item;
use crate::matches::Match;
use crate::mode::clock;
use crate::muster::bot_names;

pub const CANDY: &str = CandyRules::ID;
pub const MOST_PLAYERS: u8 = 8;

/// A lobby's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub(crate) game: String,
    /// The number of bots requested. Fewer join if there are not enough free seats.
    pub bots: u8,
    pub skill: Skill,
    /// The selected value's index, for each of the game's own options.
    pub(crate) choices: Vec<usize>,
}

/// A setting that is specific to one game, such as its time limit.
struct Setting {
    label: &'static str,
    values: Vec<String>,
    usual: usize,
}

impl Setting {
    fn of(label: &'static str, Choices { usual, from }: &Choices, word: impl Fn(u16) -> String) -> Self {
        Self {
            label,
            values: from.iter().map(|&value| word(value)).collect(),
            usual: from.iter().position(|it| it == usual).unwrap_or(0),
        }
    }
}

/// Returns the ids of the arena's games, in menu order.
pub fn games(content: &Content) -> Vec<&str> {
    let mut contests: Vec<_> =
        content.rulesets.iter().filter_map(|(id, it)| Some((it.arena.as_ref()?.order, id.as_str()))).collect();
    contests.sort_unstable();
    [CANDY].into_iter().chain(contests.into_iter().map(|(_, id)| id)).collect()
}

impl Plan {
    /// Returns the default settings for one of the [`game_ids`].
    pub fn new(game: &str, content: &Content) -> Self {
        let mut plan = Self { game: game.into(), bots: 5, skill: Skill::Normal, choices: Vec::new() };
        plan.bots = plan.contest(content).map_or(plan.bots, |(ruleset, _)| ruleset.bots_fill_to.saturating_sub(1));
        Self { choices: plan.settings(content).iter().map(|setting| setting.usual).collect(), ..plan }
    }

    pub fn game(&self) -> &str {
        &self.game
    }

    /// Returns the game's name, emblem art and blurb.
    pub fn poster<'a>(&self, content: &'a Content) -> [&'a str; 3] {
        match self.contest(content) {
            Some((ruleset, arena)) => [&ruleset.name, &arena.art, &ruleset.blurb],
            None => [&content.candy.name, &content.candy.art, &content.candy.blurb],
        }
    }

    pub fn seats(&self, content: &Content) -> u8 {
        self.contest(content).map_or(MOST_PLAYERS, |(ruleset, _)| ruleset.seats)
    }

    /// Returns the number of bots that would join this many humans.
    pub fn bots_beside(&self, people: u8, content: &Content) -> u8 {
        self.bots.min(self.seats(content).saturating_sub(people))
    }

    /// Returns the reason why this many humans cannot start the game, or `None` if they can.
    pub fn objection(&self, people: u8, content: &Content) -> Option<String> {
        let (seats, has_rivals) =
            (self.seats(content), self.contest(content).is_none_or(|(ruleset, _)| ruleset.rivals));
        match people + self.bots_beside(people, content) {
            _ if people > seats => Some(format!("This game is for {seats} at most.")),
            ..2 if has_rivals => Some("This game needs a rival.".into()),
            _ => None,
        }
    }

    /// Returns the settings to display: the game, its own options, then the bot settings if `has_bots` and the game has
    /// more than one seat.
    pub fn dials(&self, people: u8, has_bots: bool, content: &Content) -> Vec<Dial> {
        let dial = |label: &str, value: &str| Dial { label: label.into(), value: value.into() };
        let mut dials = vec![dial("Game", self.poster(content)[0])];
        dials.extend(
            self.settings(content).iter().zip(&self.choices).map(|(it, &choice)| dial(it.label, &it.values[choice])),
        );
        if has_bots && self.seats(content) > 1 {
            dials.extend([
                dial("Bots", &self.bots_beside(people, content).to_string()),
                dial("Bot skill", self.skill.name()),
            ]);
        }
        dials
    }

    /// Changes one of the [`Self::rows`] to its next or previous value, wrapping at the ends.
    pub fn turn(&mut self, dial: usize, forwards: bool, people: u8, content: &Content) {
        let next = |at: usize, count: usize| (at + if forwards { 1 } else { count - 1 }) % count;
        match dial.checked_sub(1).map(|own| (own, own.checked_sub(self.choices.len()))) {
            None => {
                let games = games(content);
                let game = games[next(games.iter().position(|&game| game == self.game).unwrap_or(0), games.len())];
                *self = Self { skill: self.skill, ..Self::new(game, content) };
            }
            Some((own, None)) => self.choices[own] = next(self.choices[own], self.settings(content)[own].values.len()),
            Some((_, Some(0))) => {
                let room = self.seats(content).saturating_sub(people);
                self.bots = next(self.bots.min(room).into(), usize::from(room) + 1) as u8;
            }
            Some((_, Some(1))) => self.skill = Skill::ALL[next(self.skill as usize, Skill::ALL.len())],
            Some(_) => {}
        }
    }

    /// Builds the match. The humans take the first seats, and their number must pass [`Self::validate`]. Only each
    /// one's name, class and look are used.
    pub fn call(&self, people: Vec<Entrant>, seed: Seed, content: &Content) -> Match {
        let mut dice = Dice::new(seed, Stream::Muster);
        let bots = bot_names(&mut dice).take(self.bots_beside(people.len() as u8, content).into());
        let Some((ruleset, arena)) = self.contest(content) else {
            let rules = [&content.candy.seconds, &content.candy.volley_seconds, &content.candy.shots];
            let [seconds, volley_seconds, shots] = std::array::from_fn(|own| rules[own].from[self.choices[own]]);
            let roster =
                people.into_iter().map(|it| (it.name, None)).chain(bots.map(|name| (name, Some(self.skill)))).collect();
            return Match::Candy(candy::Setup { seed, roster, seconds, volley_seconds, shots });
        };
        let classes: Vec<&String> = content.classes.keys().collect();
        let people = people.into_iter().map(|it| (it.name, false, it.class, it.look));
        let bots = bots
            .map(|name| (name, true, classes[dice.below(classes.len() as u32) as usize].clone(), dice.below(4) as u8));
        let all: Vec<_> = people.chain(bots).collect();
        let teams = if ruleset.rivals { all.len().div_ceil(ruleset.team_size.into()).max(2) } else { 1 };
        let entrant = |(seat, (name, bot, class, look)): (usize, (_, _, String, _))| {
            let kit = (10 * seat as i64..).zip(&content.class(&class).kit);
            let worn = kit.map(|(id, base)| Item::starter(ItemId(id), base, content)).collect();
            let (experience, potions) = (Progress::experience_at(arena.kit.level), arena.kit.potions);
            Entrant { name, bot, class, look, team: (seat % teams) as u8, experience, perks: Vec::new(), potions, worn }
        };
        let (minutes, chain) = match &arena.deadline {
            Deadline::Minutes(minutes) => (minutes.from[self.choices[0]], String::new()),
            Deadline::Chain => (0, content.chains.chain[self.choices[0]].id.clone()),
        };
        Match::Dungeon(dungeon::Setup {
            seed,
            ruleset: self.game.clone(),
            portal: arena.portal.clone(),
            first_item: ItemId(100),
            roster: all.into_iter().enumerate().map(entrant).collect(),
            terms: Terms { minutes, chain, skill: self.skill, is_gentle: false },
        })
    }

    /// Returns the game's ruleset, or `None` for Candy Cannon.
    fn contest<'a>(&self, content: &'a Content) -> Option<(&'a Ruleset, &'a ArenaRules)> {
        content.rulesets.get(&self.game).and_then(|ruleset| Some((ruleset, ruleset.arena.as_ref()?)))
    }

    fn settings(&self, content: &Content) -> Vec<Setting> {
        let (candy, chains) = (&content.candy, &content.chains);
        match self.contest(content).map(|(_, arena)| &arena.deadline) {
            None => vec![
                Setting::of("Length", &candy.seconds, |seconds| clock(seconds.into())),
                Setting::of("Volley every", &candy.volley_seconds, |seconds| format!("{seconds} s")),
                Setting::of("Shots in each", &candy.shots, |shots| shots.to_string()),
            ],
            Some(Deadline::Minutes(minutes)) => {
                vec![Setting::of("Time limit", minutes, |minutes| clock(60 * u32::from(minutes)))]
            }
            Some(Deadline::Chain) => vec![Setting {
                label: "Pace",
                values: chains.chain.iter().map(|it| format!("{}, {}", it.id, clock(it.mean_seconds.into()))).collect(),
                usual: chains.chain.iter().position(|it| it.id == chains.usual).unwrap_or(0),
            }],
        }
    }
}
