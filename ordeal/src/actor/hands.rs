//! A test client's controls inside a world: the game's own bots press the buttons, plus occasional random commands.

use game::bot::Bot;
use game::chance::{Dice, Seed};
use game::content::Skill;
use game::{candy, tower};
use protocol::{BattleCard, BattleState, CandyView, ClientMessage, Command, Input, Replica, Role, ServerMessage};

/// The latest world state from the server, and the bot that plays it. Lasts for one connection.
#[derive(Default)]
pub(super) struct Hands {
    replica: Replica,
    received: u8,
    inputs: u16,
    scene: Scene,
}

#[derive(Default)]
enum Scene {
    #[default]
    Nothing,
    World(Box<Bot>),
    Battle(Box<(tower::Bot, BattleCard, BattleState)>),
    Candy(Box<(candy::Bot, CandyView)>),
}

impl Hands {
    /// Applies a world update, and starts the right bot when a new world or battle begins.
    pub fn watch(&mut self, message: ServerMessage, dice: &mut Dice) -> anyhow::Result<()> {
        let mut seed = || Seed::from(u64::from(dice.below(u32::MAX)));
        match (message, &mut self.scene) {
            (ServerMessage::Snapshot(snapshot), scene) => {
                self.replica.apply(snapshot)?;
                self.received = self.received.wrapping_add(1);
                if self.replica.just_arrived() {
                    *scene = Scene::World(Box::new(Bot::new(seed(), 1)));
                }
            }
            (ServerMessage::Battle { card: Some(card), state, .. }, scene) => {
                *scene = Scene::Battle(Box::new((tower::Bot::new(seed(), tower::Style::Wary), *card, state)));
            }
            (ServerMessage::Battle { state, .. }, Scene::Battle(battle)) => battle.2 = state,
            (ServerMessage::Candy { snapshot, .. }, Scene::Candy(candy)) => {
                snapshot.apply(Some(&candy.1)).into_iter().for_each(|view| candy.1 = view);
            }
            (ServerMessage::Candy { snapshot, .. }, scene) if let Some(view) = snapshot.clone().apply(None) => {
                *scene = Scene::Candy(Box::new((candy::Bot::new(seed(), Skill::Normal), view)));
            }
            (ServerMessage::Report(_), scene) => *scene = Scene::Nothing,
            _ => {}
        }
        Ok(())
    }

    /// Returns the messages to send this tick.
    pub fn play(&mut self, dice: &mut Dice) -> Vec<ClientMessage> {
        self.inputs = self.inputs.wrapping_add(1);
        let (world, number, received) = (&self.replica, self.inputs, self.received);
        let input = |controls| ClientMessage::Input(Input { number, controls, seen: world.tick(), received });
        match &mut self.scene {
            Scene::Nothing => Vec::new(),
            Scene::World(bot) => {
                let command = command(world, dice).map(ClientMessage::Command);
                [input(bot.think(world, world.body()))].into_iter().chain(command).collect()
            }
            Scene::Battle(battle) => {
                let (bot, card, state) = &mut **battle;
                let act = number.is_multiple_of(3).then(|| bot.think(card, state)).flatten();
                act.map(|act| ClientMessage::Command(Command::Act(act))).into_iter().collect()
            }
            Scene::Candy(candy) => {
                let (bot, view) = &mut **candy;
                view.me().map(|me| input(bot.think(view, &me.runner))).into_iter().collect()
            }
        }
    }
}

/// Occasionally returns a command that moves items or ends the run: sell, drop, wear, give up or depart.
fn command(world: &Replica, dice: &mut Dice) -> Option<Command> {
    let (run, loadout) = (world.status().run.as_ref()?, world.loadout());
    let gear: Vec<_> = loadout.worn.iter().chain(&loadout.bag).filter(|it| !it.starter).map(|it| it.id).collect();
    let is_by_the_compactor = world.at_hand(world.body().position).is_some_and(|(_, it)| it.role == Role::Fixture);
    match dice.below(1500) {
        ..100 if run.watching.is_some() => Some(Command::Depart),
        ..300 if is_by_the_compactor => dice.pick(&gear).copied().map(Command::Sell),
        0 => Some(Command::GiveUp),
        1..5 => dice.pick(&gear).copied().map(Command::Drop),
        5..40 => Bot::upgrade(world).map(Command::Wear),
        _ => None,
    }
}
