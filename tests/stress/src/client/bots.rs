//! How a test client plays a world or a battle: the game's own bots choose its input, and it adds occasional random
//! commands.

use game::content::Difficulty;
use game::core::rng::{Rng, Seed};
use game::modes::dungeon::bot::Bot;
use game::modes::{candy, tower};
use protocol::{BattleCard, BattleState, CandyView, Client, Command, Replica, Role, ServerMessage};

/// The number of client ticks in one battle tick.
const TICKS_PER_BATTLE_TICK: u32 = 3;

/// The bot that plays the current world or battle, with any state that the `Client` does not keep.
#[derive(Default)]
pub(super) enum ActiveBot {
    #[default]
    Idle,
    World(Box<Bot>),
    Battle(Box<BattleBot>),
    Candy(Box<CandyBot>),
}

pub(super) struct BattleBot {
    bot: tower::Bot,
    card: BattleCard,
    state: BattleState,
}

pub(super) struct CandyBot {
    bot: candy::Bot,
    view: CandyView,
}

impl ActiveBot {
    /// Starts a new bot if the snapshot is the first of a zone.
    pub fn on_snapshot(&mut self, replica: &Replica, rng: &mut Rng) {
        if replica.just_entered_zone() {
            *self = Self::World(Box::new(Bot::new(random_seed(rng), 1)));
        }
    }

    /// Applies an update of a battle or of Candy Cannon, and starts a new bot if it is the first.
    pub fn handle_message(&mut self, message: ServerMessage, rng: &mut Rng) {
        match message {
            ServerMessage::Battle { card: Some(card), state, .. } => {
                let bot = tower::Bot::new(random_seed(rng), tower::BotStyle::Careful);
                *self = Self::Battle(Box::new(BattleBot { bot, card: *card, state }));
            }
            ServerMessage::Battle { state, .. } => {
                if let Self::Battle(battle) = self {
                    battle.state = state;
                }
            }
            ServerMessage::Candy { snapshot, .. } => {
                if let Self::Candy(candy) = self {
                    if let Some(view) = snapshot.apply(Some(&candy.view)) {
                        candy.view = view;
                    }
                } else if let Some(view) = snapshot.apply(None) {
                    let bot = candy::Bot::new(random_seed(rng), Difficulty::Normal);
                    *self = Self::Candy(Box::new(CandyBot { bot, view }));
                }
            }
            _ => {}
        }
    }

    /// Sends this tick's input, if the mode takes one. Returns a command, which the caller records and sends.
    pub fn tick(&mut self, tick: u32, client: &mut Client, rng: &mut Rng) -> Option<Command> {
        match self {
            Self::Idle => None,
            Self::World(bot) => {
                let replica = client.replica();
                let controls = bot.think(replica, replica.body());
                client.send_input(controls, client.replica().tick());
                bot.command(client.replica()).or_else(|| random_command(client.replica(), rng))
            }
            Self::Battle(battle) if tick.is_multiple_of(TICKS_PER_BATTLE_TICK) => {
                battle.bot.think(&battle.card, &battle.state).map(Command::Act)
            }
            Self::Battle(_) => None,
            Self::Candy(candy) => {
                let controls = candy.bot.think(&candy.view, &candy.view.me()?.runner);
                client.send_input(controls, candy.view.state.tick);
                None
            }
        }
    }
}

fn random_seed(rng: &mut Rng) -> Seed {
    Seed::from(u64::from(rng.below(u32::MAX)))
}

/// Occasionally returns a command that moves items or ends the run: sell, drop, wear, consume, give up or stop
/// spectating.
fn random_command(world: &Replica, rng: &mut Rng) -> Option<Command> {
    let run = world.status().run.as_ref()?;
    let loadout = world.loadout();
    let gear: Vec<_> = loadout.worn.iter().chain(&loadout.bag).filter(|it| !it.is_starter).map(|it| it.id).collect();
    let is_by_the_compactor =
        world.nearest_usable(world.body().position).is_some_and(|(_, it)| it.role == Role::Fixture);
    match rng.below(1500) {
        ..100 if run.spectating.is_some() => Some(Command::StopSpectating),
        ..300 if is_by_the_compactor => rng.pick(&gear).copied().map(Command::Sell),
        0 => Some(Command::GiveUp),
        1..5 => rng.pick(&gear).copied().map(Command::Drop),
        5..12 => rng.pick(&world.build().pouch).map(|card| Command::Consume(card.number)),
        ..400 if !world.nearby_loot().is_empty() => Some(Command::TakeAndWear(world.nearby_loot()[0].item.id)),
        12..60 => Some(Command::Search),
        _ => None,
    }
}
