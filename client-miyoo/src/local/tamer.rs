//! `autoplay` for Tower battles: turns the Tower bot's decisions into button presses.

use game::tower::{Bot, Style};
use protocol::Act;

use crate::app::App;
use crate::button::{Button, Buttons};

pub(super) struct Tamer {
    bot: Bot,
    /// The tick of the bot's last decision, and the act that it chose.
    plan: (u32, Option<Act>),
    /// Whether this frame releases all buttons. Such a frame follows each press.
    is_lifting: bool,
}

impl Default for Tamer {
    fn default() -> Self {
        Self { bot: Bot::new(0.into(), Style::Wary), plan: (0, None), is_lifting: false }
    }
}

impl Tamer {
    pub fn fight(&mut self, app: &App) -> Buttons {
        self.is_lifting = !self.is_lifting;
        let Some(fight) = app.session().fight().filter(|_| !self.is_lifting) else { return Buttons::NONE };
        if self.plan.0 != fight.state.tick {
            self.plan = (fight.state.tick, self.bot.think(&fight.card, &fight.state));
        }
        let theatre = app.theatre();
        let is_ready = |act: &Act| act.cooldown().is_none_or(|cooldown| theatre.wait(cooldown, &fight.state).0 == 0);
        let button = match (self.plan.1.filter(is_ready).filter(|_| theatre.chosen.is_none()), &theatre.choosing) {
            (Some(act), Some((choices, cursor))) if choices[*cursor].act == act => Button::A,
            (Some(act), Some((choices, _))) if choices.iter().any(|choice| choice.act == act) => Button::Right,
            (_, Some(_)) => Button::Y,
            (Some(Act::Attack(foe)), None) => {
                if foe == theatre.focus {
                    Button::A
                } else {
                    Button::Down
                }
            }
            (Some(Act::Defend), None) => Button::B,
            (Some(Act::Heal(player)), None) => {
                if player == fight.card.me {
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
