//! The Tower's battle screen: maps buttons to battle actions.

use protocol::{Act, BattleStage, Cooldown};

use super::{hud, item_menu};
use crate::audio::Sound;
use crate::input::button::Button;
use crate::modes::tower::state::ClientBattle;
use crate::screens::chat::Chat;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::Painter;

/// A held press stays valid for this long, so that one made just before a cooldown ends is not lost.
const INPUT_BUFFER_MS: u32 = 150;

pub struct BattleScreen;

/// Returns the action that this frame's input requests while the item menu is closed, or the reason that it is
/// impossible. Guarding takes priority over a held attack.
fn action_from_input(context: &Context, fight: &ClientBattle) -> Result<Option<Act>, &'static str> {
    let (input, me) = (&context.input, fight.card.me);
    let can_fight = fight.state.stage == BattleStage::Fighting && fight.living_animals(me).next().is_some();
    let delta = i32::from(input.pressed(Button::R1)) - i32::from(input.pressed(Button::L1));
    let is_buffered = |button, cooldown| {
        input.held(button)
            && input.held_ms(button) < INPUT_BUFFER_MS
            && context.battle_view.cooldown_ms(cooldown, &fight.state).0 == 0
    };
    Ok(match fight.me() {
        _ if can_fight && is_buffered(Button::B, Cooldown::Defend) => Some(Act::Defend),
        _ if is_buffered(Button::X, Cooldown::Heal) => Some(item_menu::heal_action(fight, me)?),
        Some(fighters) if delta != 0 => {
            let count = fighters.health.len() as i32;
            let mut others = (1..count).map(|steps| (i32::from(fighters.lead) + delta * steps).rem_euclid(count));
            others.find(|&animal| fighters.health[animal as usize] > 0).map(|animal| Act::Lead(animal as u8))
        }
        // Do not attack while a chosen item waits for its cooldown: that potion may be what makes attacking safe.
        _ => (can_fight && input.held(Button::A) && context.battle_view.queued_act.is_none())
            .then_some(Act::Attack(context.battle_view.target)),
    })
}

fn update_item_menu(context: &mut Context) {
    let Context { input, battle_view, sound, .. } = context;
    let Some((choices, cursor)) = &mut battle_view.menu else { return };
    let (dx, dy) = input.nav();
    if dx + dy != 0 {
        *cursor = (*cursor as i32 + dx + dy).rem_euclid(choices.len() as i32) as usize;
        sound.play(Sound::MenuMove);
    }
    let act = choices[*cursor].act;
    let is_closed = [Button::B, Button::Y, Button::R2].into_iter().any(|button| input.pressed(button));
    if input.pressed(Button::A) || is_closed {
        battle_view.queued_act = (!is_closed).then_some(act);
        battle_view.menu = None;
        [Button::A, Button::B].into_iter().for_each(|button| input.consume(button));
    }
}

impl Screen for BattleScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Battle
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.input.pressed(Button::L2) {
            return Chat::open(context);
        }
        let is_choosing = context.battle_view.menu.is_some();
        update_item_menu(context);
        if context
            .battle_view
            .queued_act
            .is_some_and(|act| context.battle_view.try_act(act, &mut context.session, &mut context.sound))
        {
            context.battle_view.queued_act = None;
        }
        if is_choosing {
            return Transition::Stay;
        }
        let Some(fight) = context.session.battle() else { return Transition::Stay };
        let (dx, dy) = context.input.nav();
        if dx + dy != 0 && fight.state.enemies.len() > 1 {
            context.battle_view.cycle_target((dx + dy).signum(), fight);
            context.sound.play(Sound::MenuMove);
        }
        let menu = match () {
            () if context.input.pressed(Button::Y) => Some(item_menu::supply_menu(fight)),
            () if context.input.pressed(Button::R2) && fight.card.players.len() > 1 => {
                Some(item_menu::ally_menu(fight))
            }
            () => None,
        };
        match (menu, action_from_input(context, fight)) {
            (Some(Err(reason)), _) | (None, Err(reason)) => context.show_error(reason),
            (Some(Ok(menu)), _) => {
                context.battle_view.menu = Some(menu);
                context.input.consume(Button::A);
                context.sound.play(Sound::MenuTab);
            }
            (None, Ok(Some(act))) => _ = context.battle_view.try_act(act, &mut context.session, &mut context.sound),
            (None, Ok(None)) => {}
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(fight) = context.session.battle() {
            hud::draw(ui, fight, &context.battle_view);
        }
    }

    fn prompts_top(&self) -> Option<i32> {
        Some(hud::TOASTS_Y)
    }
}
