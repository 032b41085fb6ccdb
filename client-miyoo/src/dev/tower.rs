//! `autoplay` for Tower battles: turns the Tower bot's decisions into button presses.

use game::modes::tower::{Bot, BotStyle};
use protocol::Act;

use crate::app::App;
use crate::input::button::{Button, Buttons};

pub(crate) struct TowerAutoplay {
    bot: Bot,
    /// The tick of the bot's last decision, and the act that it chose.
    plan: (u32, Option<Act>),
    /// Whether this frame releases all buttons. Such a frame follows each press.
    is_releasing: bool,
}

impl Default for TowerAutoplay {
    fn default() -> Self {
        Self { bot: Bot::new(0.into(), BotStyle::Careful), plan: (0, None), is_releasing: false }
    }
}

impl TowerAutoplay {
    pub fn buttons(&mut self, app: &App) -> Buttons {
        self.is_releasing = !self.is_releasing;
        let Some(battle) = app.session().battle().filter(|_| !self.is_releasing) else { return Buttons::NONE };
        if self.plan.0 != battle.state.tick {
            self.plan = (battle.state.tick, self.bot.think(&battle.card, &battle.state));
        }
        let view = app.battle_view();
        let is_ready =
            |act: &Act| act.cooldown().is_none_or(|cooldown| view.cooldown_ms(cooldown, &battle.state).0 == 0);
        let button = match (self.plan.1.filter(is_ready).filter(|_| view.queued_act.is_none()), &view.menu) {
            (Some(act), Some((choices, cursor))) if choices[*cursor].act == act => Button::A,
            (Some(act), Some((choices, _))) if choices.iter().any(|choice| choice.act == act) => Button::Right,
            (_, Some(_)) => Button::Y,
            (Some(Act::Attack(enemy)), None) => {
                if enemy == view.target {
                    Button::A
                } else {
                    Button::Down
                }
            }
            (Some(Act::Defend), None) => Button::B,
            (Some(Act::Heal(player)), None) => {
                if player == battle.card.me {
                    Button::X
                } else {
                    Button::R2
                }
            }
            (Some(Act::Use { .. }), None) => Button::Y,
            (Some(Act::Lead(_)) | None, None) => return Buttons::NONE,
        };
        button.into()
    }
}
