//! The Tower's autoplay, which turns its bot's decisions into button presses, and its benchmark scene.

use std::sync::Arc;

use anyhow::Result;
use game::content::Content;
use game::core::rng::{Rng, RngStream};
use game::mode::{GameMode, Input, Seat};
use game::modes::tower::{Battle, Bot, BotStyle, Floor, Setup};
use game::sim::tower::{TeamPreset, player_setup, shop};
use protocol::BattleAction;

use super::autoplay::mode::{Decision, Entrance, ModeAutoplay};
use super::bench::scene::{BenchInput, BenchScene, DEFAULT_VIEW};
use super::bench::server::{BenchServer, SEED, Scenario};
use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};
use crate::modes::tower::BattleScreen;

pub(super) struct TowerAutoplay {
    bot: Bot,
    /// The bot's last decision, made on `plan_tick`.
    plan: Option<BattleAction>,
    plan_tick: u32,
    /// Whether this frame releases all buttons. Such a frame follows each press.
    is_releasing: bool,
}

impl Default for TowerAutoplay {
    fn default() -> Self {
        Self { bot: Bot::new(0.into(), BotStyle::Careful), plan: None, plan_tick: 0, is_releasing: false }
    }
}

impl TowerAutoplay {
    fn battle_buttons(&mut self, app: &App) -> Buttons {
        self.is_releasing = !self.is_releasing;
        let Some(battle) = app.session().battle().filter(|_| !self.is_releasing) else { return Buttons::NONE };
        if self.plan_tick != battle.state.tick {
            self.plan = self.bot.think(&battle.card, &battle.state);
            self.plan_tick = battle.state.tick;
        }
        let Some(BattleScreen { view }) = app.base_screen() else { return Buttons::NONE };
        let is_ready =
            |act: &BattleAction| act.cooldown().is_none_or(|cooldown| view.cooldown_ms(cooldown, &battle.state).0 == 0);
        let button = match (self.plan.filter(is_ready).filter(|_| view.queued_act.is_none()), &view.menu) {
            (Some(act), Some((choices, cursor))) if choices[*cursor].act == act => Button::A,
            (Some(act), Some((choices, _))) if choices.iter().any(|choice| choice.act == act) => Button::Right,
            (_, Some(_)) => Button::Y,
            (Some(BattleAction::Attack(enemy)), None) => {
                if enemy == view.target {
                    Button::A
                } else {
                    Button::Down
                }
            }
            (Some(BattleAction::Defend), None) => Button::B,
            (Some(BattleAction::Heal(player)), None) => {
                if player == battle.card.me {
                    Button::X
                } else {
                    Button::R2
                }
            }
            (Some(BattleAction::Use { .. }), None) => Button::Y,
            (Some(BattleAction::Lead(animal)), None) => match battle.me() {
                Some(me) if me.lead == animal => return Buttons::NONE,
                Some(me) if usize::from(me.lead + 1) % me.health.len() == usize::from(animal) => Button::R1,
                _ => Button::L1,
            },
            (None, None) => return Buttons::NONE,
        };
        button.into()
    }
}

fn is_climb_screen(screen: ScreenId) -> bool {
    matches!(screen, ScreenId::Landing | ScreenId::Battle)
}

impl ModeAutoplay for TowerAutoplay {
    fn entrance(&self, goal: ScreenId) -> Option<Entrance> {
        // The Tower's entrance is out of sight of the town square, so it needs its own viewpoint.
        (goal == ScreenId::Tower || is_climb_screen(goal))
            .then_some(Entrance { screen: ScreenId::Tower, viewpoint: (8, 4) })
    }

    fn decide(&mut self, app: &App, goal: ScreenId) -> Option<Decision> {
        match app.screen() {
            ScreenId::Battle => Some(Decision::Hold(self.battle_buttons(app))),
            ScreenId::Tower | ScreenId::Landing if is_climb_screen(goal) && !app.is_typing() => {
                Some(Decision::Tap(Button::A))
            }
            _ => None,
        }
    }
}

pub(super) const SCENE: BenchScene = BenchScene {
    name: "tower",
    screen: ScreenId::Battle,
    view: DEFAULT_VIEW,
    input: BenchInput::Autoplay,
    make_server: TowerScenario::server,
};

/// A squad of three, with the best animals, against the last boss.
struct TowerScenario {
    battle: Battle,
    /// The other two players' bots.
    bots: [(Seat, Bot); 2],
}

impl TowerScenario {
    fn server() -> Result<BenchServer> {
        let content = Arc::new(Content::embedded()?);
        let mut rng = Rng::new(SEED.into(), RngStream::Roster);
        let mut squad = Vec::new();
        for _ in 0..3 {
            let mut player = player_setup(TeamPreset::Best, &content, &mut rng);
            let mut tokens = u32::MAX;
            shop(&mut player, &mut tokens, Floor::TOP, &content);
            squad.push(player);
        }
        let battle = Battle::new(&Setup { seed: SEED.into(), floor: Floor::TOP.number(), squad }, content)?;
        let friends = [1, 2].map(|seat| (Seat(seat), Bot::new(u64::from(seat).into(), BotStyle::Careful)));
        Ok(BenchServer::new(Self { battle, bots: friends }, [const { Input::Connected }; 3]))
    }
}

impl Scenario for TowerScenario {
    fn prepare_tick(&mut self, inputs: &mut Vec<(Seat, Input)>) -> &mut dyn GameMode {
        for (seat, bot) in &mut self.bots {
            inputs.extend(bot.next_input(&self.battle, *seat));
        }
        &mut self.battle
    }

    fn frames_per_tick(&self) -> Option<u32> {
        Some(6)
    }
}
