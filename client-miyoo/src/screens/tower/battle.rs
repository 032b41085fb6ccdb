//! The Tower's battle screen: maps buttons to battle actions.

use protocol::{Act, BattleStage, Cooldown};

use super::{hud, satchel};
use crate::button::Button;
use crate::screens::chat::Chat;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Fight;
use crate::ui::Painter;

/// A held press stays valid for this long, so that one made just before a cooldown ends is not lost.
const FORGIVEN_MS: u32 = 150;

pub struct Battle;

/// Returns the action that this frame's input requests while the item menu is closed, or the reason that it is
/// impossible. Guarding takes priority over a held attack.
fn wish(context: &Context, fight: &Fight) -> Result<Option<Act>, &'static str> {
    let (pad, me) = (&context.pad, fight.card.me);
    let can_fight = fight.state.stage == BattleStage::Fighting && fight.living(me).next().is_some();
    let turn = i32::from(pad.pressed(Button::R1)) - i32::from(pad.pressed(Button::L1));
    let asks = |button, cooldown| {
        pad.held(button) && pad.held_for(button) < FORGIVEN_MS && context.theatre.wait(cooldown, &fight.state).0 == 0
    };
    Ok(match fight.me() {
        _ if can_fight && asks(Button::B, Cooldown::Defend) => Some(Act::Defend),
        _ if asks(Button::X, Cooldown::Heal) => Some(satchel::heal(fight, me)?),
        Some(fighters) if turn != 0 => {
            let count = fighters.health.len() as i32;
            let mut others = (1..count).map(|steps| (i32::from(fighters.lead) + turn * steps).rem_euclid(count));
            others.find(|&animal| fighters.health[animal as usize] > 0).map(|animal| Act::Lead(animal as u8))
        }
        // Do not attack while a chosen item waits for its cooldown: that potion may be what makes attacking safe.
        _ => (can_fight && pad.held(Button::A) && context.theatre.chosen.is_none())
            .then_some(Act::Attack(context.theatre.focus)),
    })
}

fn choose(context: &mut Context) {
    let Context { pad, theatre, sound, .. } = context;
    let Some((choices, cursor)) = &mut theatre.choosing else { return };
    let (across, down) = pad.nudge();
    if across + down != 0 {
        *cursor = (*cursor as i32 + across + down).rem_euclid(choices.len() as i32) as usize;
        sound.play("menu_move");
    }
    let act = choices[*cursor].act;
    let is_closed = [Button::B, Button::Y, Button::R2].into_iter().any(|button| pad.pressed(button));
    if pad.pressed(Button::A) || is_closed {
        theatre.chosen = (!is_closed).then_some(act);
        theatre.choosing = None;
        [Button::A, Button::B].into_iter().for_each(|button| pad.forget(button));
    }
}

impl Screen for Battle {
    fn name(&self) -> Name {
        Name::Battle
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.pad.pressed(Button::L2) {
            return Chat::open(context);
        }
        let is_choosing = context.theatre.choosing.is_some();
        choose(context);
        if context.theatre.chosen.is_some_and(|act| context.theatre.act(act, &mut context.session, &mut context.sound))
        {
            context.theatre.chosen = None;
        }
        if is_choosing {
            return Step::Stay;
        }
        let Some(fight) = context.session.fight() else { return Step::Stay };
        let (across, down) = context.pad.nudge();
        if across + down != 0 && fight.state.foes.len() > 1 {
            context.theatre.turn_focus((across + down).signum(), fight);
            context.sound.play("menu_move");
        }
        let strip = match () {
            () if context.pad.pressed(Button::Y) => Some(satchel::supplies(fight)),
            () if context.pad.pressed(Button::R2) && fight.card.players.len() > 1 => Some(satchel::allies(fight)),
            () => None,
        };
        match (strip, wish(context, fight)) {
            (Some(Err(reason)), _) | (None, Err(reason)) => context.refuse(reason),
            (Some(Ok(strip)), _) => {
                context.theatre.choosing = Some(strip);
                context.pad.forget(Button::A);
                context.sound.play("menu_tab");
            }
            (None, Ok(Some(act))) => _ = context.theatre.act(act, &mut context.session, &mut context.sound),
            (None, Ok(None)) => {}
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(fight) = context.session.fight() {
            hud::draw(ui, fight, &context.theatre);
        }
    }

    fn prompts(&self) -> Option<i32> {
        Some(hud::TOASTS)
    }
}
