//! Arena lobby settings: what the host can choose, and the `MatchSetup` that they produce.

use protocol::{ArenaGameCard, ItemId, LobbySetting};

use crate::content::{ArenaRules, CandyRules, Chain, Choices, Content, Deadline, Difficulty, Ruleset};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::core::text::format_duration;
use crate::mode::setup::MatchSetup;
use crate::mode::teams::bot_names;
use crate::modes::candy;
use crate::modes::dungeon::{self, MatchOptions};
use crate::progression::character::{CharacterSetup, LevelProgress};
use crate::progression::item::Item;

pub const CANDY_ID: &str = CandyRules::ID;
pub const MAX_PLAYERS: u8 = 8;
const LIVE_BLURB: &str = "Live: after a safe start, the roof falls on the chain's next real block, for everyone who is inside at that moment.";
/// The number of bots that a Candy Cannon lobby starts with.
const DEFAULT_CANDY_BOTS: u8 = 5;
/// The number of item ids reserved for each seat's starter gear.
const KIT_IDS_PER_SEAT: i64 = 10;
/// The id of the first item that drops in a match. It is above every seat's starter gear.
const FIRST_DROP_ID: ItemId = ItemId(100);

/// The game, game options and bots that an arena lobby's host has chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LobbySettings {
    pub(crate) game: String,
    /// The number of bots requested. Fewer join if there are not enough free seats.
    pub bots: u8,
    pub difficulty: Difficulty,
    /// The selected value's index, for each of the game's own options.
    pub(crate) choices: Vec<usize>,
    /// The ids of the chains whose paces are also offered live.
    pub(crate) live_chains: Vec<String>,
}

/// One value of the setting that chooses a hidden deadline.
#[derive(Clone, Copy)]
struct Pace<'a> {
    chain: &'a Chain,
    is_live: bool,
}

impl Pace<'_> {
    fn label(self) -> String {
        let Chain { name, id, mean_seconds, .. } = self.chain;
        let time = if self.is_live { "live".into() } else { format_duration((*mean_seconds).into()) };
        format!("{name} {time} ({id})").trim().into()
    }
}

/// The setting that a row of the lobby's screen changes. The order must match `LobbySettings::rows`.
enum Row {
    Game,
    /// One of the game's own options, by its index.
    Option(usize),
    Bots,
    BotSkill,
}

/// A human or bot in an arena dungeon match, before being given a team and starter gear.
struct Entrant {
    name: String,
    is_bot: bool,
    class: String,
    look: u8,
}

/// A setting that is specific to one game, such as its time limit.
struct GameOption {
    label: &'static str,
    values: Vec<String>,
    default_index: usize,
}

impl GameOption {
    fn from_choices(
        label: &'static str,
        Choices { default, options }: &Choices,
        format_value: impl Fn(u16) -> String,
    ) -> Self {
        Self {
            label,
            values: options.iter().map(|&value| format_value(value)).collect(),
            default_index: options.iter().position(|it| it == default).unwrap_or(0),
        }
    }
}

/// Returns the ids of the arena's games, in menu order.
pub fn game_ids(content: &Content) -> Vec<&str> {
    let mut rulesets: Vec<_> =
        content.rulesets.iter().filter_map(|(id, it)| Some((it.arena.as_ref()?.order, id.as_str()))).collect();
    rulesets.sort_unstable();
    [CANDY_ID].into_iter().chain(rulesets.into_iter().map(|(_, id)| id)).collect()
}

pub fn game_cards(content: &Content) -> Vec<ArenaGameCard> {
    let card = |id: &str| {
        let [name, art, blurb] = LobbySettings::new(id, content).description(content).map(String::from);
        ArenaGameCard { id: id.into(), name, art, blurb }
    };
    game_ids(content).into_iter().map(card).collect()
}

impl LobbySettings {
    /// Returns the default settings for one of the [`game_ids`].
    pub fn new(game: &str, content: &Content) -> Self {
        Self::with_live_chains(game, Vec::new(), content)
    }

    /// Returns the default settings for a server that follows these chains.
    pub fn with_live_chains(game: &str, live_chains: Vec<String>, content: &Content) -> Self {
        let (bots, difficulty) = (DEFAULT_CANDY_BOTS, Difficulty::Normal);
        let mut settings = Self { game: game.into(), bots, difficulty, choices: Vec::new(), live_chains };
        settings.bots = settings
            .arena_ruleset(content)
            .map_or(settings.bots, |(ruleset, _)| ruleset.bots_fill_to.saturating_sub(1));
        Self { choices: settings.game_options(content).iter().map(|option| option.default_index).collect(), ..settings }
    }

    /// Switches to a game's default options. It ignores the current game, and an id that is not one of the
    /// [`game_ids`].
    pub fn choose_game(&mut self, game: &str, content: &Content) {
        if game != self.game && game_ids(content).contains(&game) {
            let defaults = Self::with_live_chains(game, self.live_chains.clone(), content);
            *self = Self { difficulty: self.difficulty, ..defaults };
        }
    }

    pub fn game(&self) -> &str {
        &self.game
    }

    /// Returns the game's name, emblem art and blurb.
    pub fn description<'a>(&self, content: &'a Content) -> [&'a str; 3] {
        match self.arena_ruleset(content) {
            Some((ruleset, arena)) if self.live_chain(content).is_some() => [&ruleset.name, &arena.art, LIVE_BLURB],
            Some((ruleset, arena)) => [&ruleset.name, &arena.art, &ruleset.blurb],
            None => [&content.candy.name, &content.candy.art, &content.candy.blurb],
        }
    }

    /// Returns the id of the chain whose real blocks would decide the match, if a live pace is chosen.
    pub fn live_chain<'a>(&self, content: &'a Content) -> Option<&'a str> {
        let Deadline::Chain = self.arena_ruleset(content)?.1.deadline else { return None };
        let Pace { chain, is_live } = self.paces(content)[self.choices[0]];
        is_live.then_some(&chain.id)
    }

    pub fn seats(&self, content: &Content) -> u8 {
        self.arena_ruleset(content).map_or(MAX_PLAYERS, |(ruleset, _)| ruleset.seats)
    }

    /// Returns the number of bots that would join this many humans.
    pub fn bot_count(&self, humans: u8, content: &Content) -> u8 {
        self.bots.min(self.seats(content).saturating_sub(humans))
    }

    /// Returns the reason why this many humans cannot start the game, or `None` if they can.
    pub fn start_refusal(&self, humans: u8, content: &Content) -> Option<String> {
        let seats = self.seats(content);
        let has_rivals = self.arena_ruleset(content).is_none_or(|(ruleset, _)| ruleset.rivals);
        if humans > seats {
            Some(format!("This game is for {seats} at most."))
        } else if has_rivals && humans + self.bot_count(humans, content) < 2 {
            Some("This game needs a rival.".into())
        } else {
            None
        }
    }

    /// Returns the settings to display: the game, its own options, then the bot settings if `has_bots` and the game has
    /// more than one seat.
    pub fn rows(&self, humans: u8, has_bots: bool, content: &Content) -> Vec<LobbySetting> {
        let row = |label: &str, value: &str| LobbySetting { label: label.into(), value: value.into() };
        let mut rows = vec![row("Game", self.description(content)[0])];
        rows.extend(
            self.game_options(content).iter().zip(&self.choices).map(|(it, &choice)| row(it.label, &it.values[choice])),
        );
        if has_bots && self.seats(content) > 1 {
            rows.extend([
                row("Bots", &self.bot_count(humans, content).to_string()),
                row("Bot skill", self.difficulty.name()),
            ]);
        }
        rows
    }

    /// Changes one of the [`Self::rows`] to its next or previous value, wrapping at the ends.
    pub fn cycle_row(&mut self, row: usize, forwards: bool, humans: u8, content: &Content) {
        let next = |at: usize, count: usize| (at + if forwards { 1 } else { count - 1 }) % count;
        let options = (0..self.choices.len()).map(Row::Option);
        let Some(row) = [Row::Game].into_iter().chain(options).chain([Row::Bots, Row::BotSkill]).nth(row) else {
            return;
        };
        match row {
            Row::Game => {
                let games = game_ids(content);
                let game = games[next(games.iter().position(|&game| game == self.game).unwrap_or(0), games.len())];
                self.choose_game(game, content);
            }
            Row::Option(option_index) => {
                self.choices[option_index] =
                    next(self.choices[option_index], self.game_options(content)[option_index].values.len())
            }
            Row::Bots => {
                let free_seats = self.seats(content).saturating_sub(humans);
                self.bots = next(self.bots.min(free_seats).into(), usize::from(free_seats) + 1) as u8;
            }
            Row::BotSkill => self.difficulty = Difficulty::ALL[next(self.difficulty as usize, Difficulty::ALL.len())],
        }
    }

    /// Builds the match. The humans take the first seats, and only each one's name, class and look are used.
    /// [`Self::start_refusal`] must return `None` for their number.
    pub fn build_match(&self, humans: Vec<CharacterSetup>, seed: Seed, content: &Content) -> MatchSetup {
        let mut rng = Rng::new(seed, RngStream::Roster);
        let bots = bot_names(&mut rng).take(self.bot_count(humans.len() as u8, content).into());
        let Some((ruleset, arena)) = self.arena_ruleset(content) else {
            let rules = [&content.candy.seconds, &content.candy.volley_seconds, &content.candy.shots];
            let [seconds, volley_seconds, shots] =
                std::array::from_fn(|option_index| rules[option_index].options[self.choices[option_index]]);
            let roster = humans
                .into_iter()
                .map(|it| (it.name, None))
                .chain(bots.map(|name| (name, Some(self.difficulty))))
                .collect();
            return MatchSetup::Candy(candy::Setup { seed, roster, seconds, volley_seconds, shots });
        };
        let classes: Vec<&String> = content.classes.keys().collect();
        let mut entrants: Vec<Entrant> = humans
            .into_iter()
            .map(|it| Entrant { name: it.name, is_bot: false, class: it.class, look: it.look })
            .collect();
        for name in bots {
            let class = classes[rng.below(classes.len() as u32) as usize].clone();
            entrants.push(Entrant { name, is_bot: true, class, look: rng.below(4) as u8 });
        }
        let teams = if ruleset.rivals { entrants.len().div_ceil(ruleset.team_size.into()).max(2) } else { 1 };
        let character_setup = |(seat, Entrant { name, is_bot, class, look }): (usize, Entrant)| {
            let kit = (KIT_IDS_PER_SEAT * seat as i64..).zip(&content.class(&class).kit);
            CharacterSetup {
                worn: kit.map(|(id, base)| Item::starter(ItemId(id), base, content)).collect(),
                name,
                bot: is_bot,
                class,
                look,
                team: (seat % teams) as u8,
                experience: LevelProgress::experience_at(arena.kit.level),
                potions: arena.kit.potions,
                ..CharacterSetup::default()
            }
        };
        let (minutes, chain) = match &arena.deadline {
            Deadline::Minutes(minutes) => (minutes.options[self.choices[0]], String::new()),
            Deadline::Chain => (0, self.paces(content)[self.choices[0]].chain.id.clone()),
        };
        MatchSetup::Dungeon(dungeon::Setup {
            seed,
            ruleset: self.game.clone(),
            portal: arena.portal.clone(),
            first_item: FIRST_DROP_ID,
            roster: entrants.into_iter().enumerate().map(character_setup).collect(),
            options: MatchOptions {
                minutes,
                chain,
                is_live: self.live_chain(content).is_some(),
                bot_difficulty: self.difficulty,
                ..MatchOptions::default()
            },
        })
    }

    /// Returns the game's ruleset, or `None` for Candy Cannon.
    fn arena_ruleset<'a>(&self, content: &'a Content) -> Option<(&'a Ruleset, &'a ArenaRules)> {
        content.rulesets.get(&self.game).and_then(|ruleset| Some((ruleset, ruleset.arena.as_ref()?)))
    }

    fn game_options(&self, content: &Content) -> Vec<GameOption> {
        let candy = &content.candy;
        match self.arena_ruleset(content).map(|(_, arena)| &arena.deadline) {
            None => vec![
                GameOption::from_choices("Length", &candy.seconds, |seconds| format_duration(seconds.into())),
                GameOption::from_choices("Volley every", &candy.volley_seconds, |seconds| format!("{seconds} s")),
                GameOption::from_choices("Shots in each", &candy.shots, |shots| shots.to_string()),
            ],
            Some(Deadline::Minutes(minutes)) => {
                vec![GameOption::from_choices("Time limit", minutes, |minutes| {
                    format_duration(60 * u32::from(minutes))
                })]
            }
            Some(Deadline::Chain) => {
                let paces = self.paces(content);
                vec![GameOption {
                    label: "Pace",
                    values: paces.iter().map(|pace| pace.label()).collect(),
                    default_index: paces.iter().position(|it| it.chain.id == content.chains.default).unwrap_or(0),
                }]
            }
        }
    }

    /// Returns each chain's pace, followed by its live version if that is offered.
    fn paces<'a>(&self, content: &'a Content) -> Vec<Pace<'a>> {
        let all = content.chains.chain.iter().flat_map(|chain| [false, true].map(|is_live| Pace { chain, is_live }));
        all.filter(|pace| !pace.is_live || self.live_chains.contains(&pace.chain.id)).collect()
    }
}
