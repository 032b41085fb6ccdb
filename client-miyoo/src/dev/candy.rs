//! Candy Cannon's autoplay and benchmark scene.

use std::sync::Arc;

use anyhow::Result;
use game::content::{Content, Difficulty};
use game::mode::{GameMode, Input, Seat, ServerBot};
use game::modes::candy::{Bot, Candy};
use game::sim::candy::candy_with_bots;

use super::autoplay::mode::{Decision, ModeAutoplay, to_buttons};
use super::bench::scene::{BenchInput, BenchScene, DEFAULT_VIEW};
use super::bench::server::{BenchServer, SEED, Scenario};
use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};
use crate::modes::candy::CandyScreen;

#[derive(Default)]
pub(super) struct CandyAutoplay {
    bot: Option<Bot>,
    /// The sequence number of the client's latest input at the time of the bot's last decision.
    last_sequence: u8,
}

impl CandyAutoplay {
    /// Returns the bot's buttons, or `None` if it has already decided since the client last sent an input.
    fn buttons(&mut self, app: &App) -> Option<Buttons> {
        let view = app.session().candy()?;
        let (runner, input) = app.base_screen::<CandyScreen>()?.client.runner_and_sequence()?;
        let bot = self.bot.get_or_insert_with(|| Bot::new(u64::from(view.card.me).into(), Difficulty::Hard));
        if input == self.last_sequence {
            return None;
        }
        self.last_sequence = input;
        Some(to_buttons(bot.think(view, runner)))
    }
}

impl ModeAutoplay for CandyAutoplay {
    fn decide(&mut self, app: &App, _: ScreenId) -> Option<Decision> {
        match app.screen() {
            // A resumed offline match stays paused until any button is pressed. L1 has no side effect.
            ScreenId::Candy if app.session().is_paused() => Some(Decision::Tap(Button::L1)),
            ScreenId::Candy => Some(Decision::Hold(self.buttons(app).unwrap_or(Buttons::NONE))),
            _ => None,
        }
    }

    fn reset(&mut self) {
        *self = Self::default();
    }
}

pub(super) const SCENE: BenchScene = BenchScene {
    name: "arena",
    screen: ScreenId::Candy,
    view: DEFAULT_VIEW,
    input: BenchInput::Autoplay,
    make_server: CandyScenario::server,
};

/// A match of eight players, two minutes in.
struct CandyScenario {
    game: Candy,
    /// The other players' bots.
    bots: Vec<Box<dyn ServerBot>>,
}

impl CandyScenario {
    fn server() -> Result<BenchServer> {
        let (mut game, mut bots) = candy_with_bots(&[Difficulty::Normal; 8], SEED, &Arc::new(Content::embedded()?));
        while game.tick() < 120 * game.tick_rate() {
            let mut inputs = Vec::new();
            for bot in &mut bots {
                bot.push_inputs(&game, &mut inputs);
            }
            game.step(&inputs, &mut Vec::new());
        }
        Ok(BenchServer::new(Self { game, bots: bots.split_off(1) }, [Input::Connected]))
    }
}

impl Scenario for CandyScenario {
    fn prepare_tick(&mut self, inputs: &mut Vec<(Seat, Input)>) -> &mut dyn GameMode {
        for bot in &mut self.bots {
            bot.push_inputs(&self.game, inputs);
        }
        &mut self.game
    }
}
