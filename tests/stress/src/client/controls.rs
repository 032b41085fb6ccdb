//! A test client's controls inside a world: the game's own bots press the buttons, plus occasional random commands.

use game::content::Difficulty;
use game::core::rng::{Rng, Seed};
use game::modes::dungeon::bot::Bot;
use game::modes::{candy, tower};
use protocol::{BattleCard, BattleState, CandyView, ClientMessage, Command, Input, Replica, Role, ServerMessage};

/// The latest world state from the server, and the bot that plays it. Lasts for one connection.
#[derive(Default)]
pub(super) struct Controls {
    replica: Replica,
    snapshots_received: u8,
    input_number: u16,
    active_bot: ActiveBot,
}

#[derive(Default)]
enum ActiveBot {
    #[default]
    Idle,
    World(Box<Bot>),
    Battle(Box<(tower::Bot, BattleCard, BattleState)>),
    Candy(Box<(candy::Bot, CandyView)>),
}

impl Controls {
    /// Applies a world update, and starts the right bot when a new world or battle begins.
    pub fn handle_message(&mut self, message: ServerMessage, rng: &mut Rng) -> anyhow::Result<()> {
        let mut seed = || Seed::from(u64::from(rng.below(u32::MAX)));
        match (message, &mut self.active_bot) {
            (ServerMessage::Snapshot(snapshot), active_bot) => {
                self.replica.apply(snapshot)?;
                self.snapshots_received = self.snapshots_received.wrapping_add(1);
                if self.replica.just_entered_zone() {
                    *active_bot = ActiveBot::World(Box::new(Bot::new(seed(), 1)));
                }
            }
            (ServerMessage::Battle { card: Some(card), state, .. }, active_bot) => {
                *active_bot =
                    ActiveBot::Battle(Box::new((tower::Bot::new(seed(), tower::BotStyle::Careful), *card, state)));
            }
            (ServerMessage::Battle { state, .. }, ActiveBot::Battle(battle)) => battle.2 = state,
            (ServerMessage::Candy { snapshot, .. }, ActiveBot::Candy(candy)) => {
                snapshot.apply(Some(&candy.1)).into_iter().for_each(|view| candy.1 = view);
            }
            (ServerMessage::Candy { snapshot, .. }, active_bot) if let Some(view) = snapshot.clone().apply(None) => {
                *active_bot = ActiveBot::Candy(Box::new((candy::Bot::new(seed(), Difficulty::Normal), view)));
            }
            (ServerMessage::Report(_), active_bot) => *active_bot = ActiveBot::Idle,
            _ => {}
        }
        Ok(())
    }

    /// Returns the messages to send this tick.
    pub fn tick(&mut self, rng: &mut Rng) -> Vec<ClientMessage> {
        self.input_number = self.input_number.wrapping_add(1);
        let (world, sequence, snapshots_received) = (&self.replica, self.input_number, self.snapshots_received);
        let input = |controls| {
            ClientMessage::Input(Input { sequence, controls, client_tick: world.tick(), snapshots_received })
        };
        match &mut self.active_bot {
            ActiveBot::Idle => Vec::new(),
            ActiveBot::World(bot) => {
                let command = random_command(world, rng).map(ClientMessage::Command);
                [input(bot.think(world, world.body()))].into_iter().chain(command).collect()
            }
            ActiveBot::Battle(battle) => {
                let (bot, card, state) = &mut **battle;
                let act = sequence.is_multiple_of(3).then(|| bot.think(card, state)).flatten();
                act.map(|act| ClientMessage::Command(Command::Act(act))).into_iter().collect()
            }
            ActiveBot::Candy(candy) => {
                let (bot, view) = &mut **candy;
                view.me().map(|me| input(bot.think(view, &me.runner))).into_iter().collect()
            }
        }
    }
}

/// Occasionally returns a command that moves items or ends the run: sell, drop, wear, give up or depart.
fn random_command(world: &Replica, rng: &mut Rng) -> Option<Command> {
    let (run, loadout) = (world.status().run.as_ref()?, world.loadout());
    let gear: Vec<_> = loadout.worn.iter().chain(&loadout.bag).filter(|it| !it.starter).map(|it| it.id).collect();
    let is_by_the_compactor =
        world.nearest_usable(world.body().position).is_some_and(|(_, it)| it.role == Role::Fixture);
    match rng.below(1500) {
        ..100 if run.spectating.is_some() => Some(Command::StopSpectating),
        ..300 if is_by_the_compactor => rng.pick(&gear).copied().map(Command::Sell),
        0 => Some(Command::GiveUp),
        1..5 => rng.pick(&gear).copied().map(Command::Drop),
        5..40 => Bot::find_upgrade(world).map(Command::Wear),
        _ => None,
    }
}
