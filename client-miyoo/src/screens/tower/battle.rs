//! A fight in the Tower: what the buttons do.

use protocol::{Act, BattleStage};

use super::{hud, satchel};
use crate::button::Button;
use crate::screens::chat::Chat;
use crate::screens::pause::Pause;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Fight;
use crate::ui::Painter;

/// A press counts for this long, so that one a moment before its cooldown ends is not lost.
const FORGIVEN_MS: u32 = 150;

pub struct Battle;

/// What the player asks for in this frame, outside the strip. A guard comes before the attack that is held down.
fn wish(context: &Context, fight: &Fight) -> Result<Option<Act>, &'static str> {
    let (pad, me) = (&context.pad, fight.card.me);
    let can_fight = fight.state.stage == BattleStage::Fighting && fight.living(me).next().is_some();
    let turn = i32::from(pad.pressed(Button::R1)) - i32::from(pad.pressed(Button::L1));
    Ok(match fight.me() {
        _ if can_fight && pad.held(Button::B) && pad.held_for(Button::B) < FORGIVEN_MS => Some(Act::Defend),
        _ if pad.pressed(Button::X) => Some(satchel::heal(fight, me)?),
        Some(fighters) if turn != 0 => {
            let count = fighters.health.len() as i32;
            let mut others = (1..count).map(|steps| (i32::from(fighters.lead) + turn * steps).rem_euclid(count));
            others.find(|&animal| fighters.health[animal as usize] > 0).map(|animal| Act::Lead(animal as u8))
        }
        _ => (can_fight && pad.held(Button::A)).then_some(Act::Attack(context.theatre.focus)),
    })
}

fn choose(context: &mut Context) {
    let Context { pad, theatre, session, sound, .. } = context;
    let Some((choices, cursor)) = &mut theatre.choosing else { return };
    let (across, down) = pad.nudge();
    if across + down != 0 {
        *cursor = (*cursor as i32 + across + down).rem_euclid(choices.len() as i32) as usize;
        sound.play("menu_move");
    }
    let act = choices[*cursor].act;
    let is_closed = [Button::B, Button::Y, Button::R2].into_iter().any(|button| pad.pressed(button));
    // A choice made a moment before its cooldown ends waits for it, as long as the button stays down.
    if pad.held(Button::A) && theatre.act(act, session, sound) || is_closed {
        theatre.choosing = None;
        [Button::A, Button::B].into_iter().for_each(|button| pad.forget(button));
    }
}

impl Screen for Battle {
    fn name(&self) -> Name {
        Name::Battle
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.pad.pressed(Button::Start) || context.pad.pressed(Button::Menu) {
            context.sound.play("menu_confirm");
            return Step::open(Pause::new(&context.session));
        }
        if context.pad.pressed(Button::L2) {
            return Chat::open(context);
        }
        if context.theatre.choosing.is_some() {
            choose(context);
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
