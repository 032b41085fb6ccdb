//! The Tower's battle screen: maps buttons to battle actions.

use protocol::{BattleAction, BattleStage, Cooldown};

use super::{hud, item_menu};
use crate::audio::Sound;
use crate::input::button::Button;
use crate::input::state::InputState;
use crate::modes::tower::state::ClientBattle;
use crate::modes::tower::view::BattleView;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::{Painter, wrap_index};

/// A Guard or Heal press is retried for this long while held, so that one made just before its cooldown ends is not
/// lost.
const INPUT_BUFFER_MS: u32 = 150;

pub struct BattleScreen {
    pub view: BattleView,
}

impl BattleScreen {
    pub(crate) fn new(context: &Context) -> Self {
        Self { view: BattleView::new(context.atlas.clone()) }
    }
}

/// Returns the action that this frame's input requests while the item menu is closed, or the reason that it is
/// impossible. Guarding takes priority over a held attack.
fn action_from_input(
    input: &InputState,
    view: &BattleView,
    battle: &ClientBattle,
) -> Result<Option<BattleAction>, &'static str> {
    let me = battle.card.me;
    let can_fight = battle.state.stage == BattleStage::Fighting && battle.living_animals(me).next().is_some();
    let delta = i32::from(input.pressed(Button::R1)) - i32::from(input.pressed(Button::L1));
    let is_buffered = |button, cooldown| {
        input.held(button)
            && input.held_ms(button) < INPUT_BUFFER_MS
            && view.cooldown_ms(cooldown, &battle.state).0 == 0
    };
    Ok(match battle.me() {
        _ if can_fight && is_buffered(Button::B, Cooldown::Defend) => Some(BattleAction::Defend),
        _ if is_buffered(Button::X, Cooldown::Heal) => Some(item_menu::heal_action(battle, me)?),
        Some(fighters) if delta != 0 => {
            let count = fighters.health.len() as i32;
            let mut others = (1..count).map(|steps| (i32::from(fighters.lead) + delta * steps).rem_euclid(count));
            others.find(|&animal| fighters.health[animal as usize] > 0).map(|animal| BattleAction::Lead(animal as u8))
        }
        // Do not attack while a chosen item waits for its cooldown: that potion may be what makes attacking safe.
        _ => (can_fight && input.held(Button::A) && view.queued_act.is_none())
            .then_some(BattleAction::Attack(view.target)),
    })
}

fn update_item_menu(view: &mut BattleView, context: &mut Context) {
    let Context { input, sound, .. } = context;
    let Some((choices, cursor)) = &mut view.menu else { return };
    let (dx, dy) = input.menu_step();
    if dx + dy != 0 {
        *cursor = wrap_index(*cursor, dx + dy, choices.len());
        sound.play(Sound::MenuMove);
    }
    let act = choices[*cursor].act;
    let is_closed = [Button::B, Button::Y, Button::R2].into_iter().any(|button| input.pressed(button));
    if input.pressed(Button::A) || is_closed {
        view.queued_act = (!is_closed).then_some(act);
        view.menu = None;
        input.consume(Button::A);
        input.consume(Button::B);
    }
}

impl Screen for BattleScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Battle
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::PLAYER_BINDINGS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.input.pressed(Button::L2) {
            return Transition::OpenChat;
        }
        let is_choosing = self.view.menu.is_some();
        update_item_menu(&mut self.view, context);
        if let Some(act) = self.view.queued_act
            && self.view.try_act(act, &mut context.session, &mut context.sound)
        {
            self.view.queued_act = None;
        }
        if is_choosing {
            return Transition::Stay;
        }
        let Some(battle) = context.session.battle() else { return Transition::Stay };
        let (dx, dy) = context.input.menu_step();
        if dx + dy != 0 && battle.state.enemies.len() > 1 {
            self.view.cycle_target((dx + dy).signum(), battle);
            context.sound.play(Sound::MenuMove);
        }
        let menu = if context.input.pressed(Button::Y) {
            Some(item_menu::supply_menu(battle))
        } else if context.input.pressed(Button::R2) && battle.card.players.len() > 1 {
            Some(item_menu::ally_menu(battle))
        } else {
            None
        };
        match (menu, action_from_input(&context.input, &self.view, battle)) {
            (Some(Err(reason)), _) => context.show_error(reason),
            (None, Err(reason)) => {
                // A press stays buffered for several frames, and would fail again on each.
                context.input.consume(Button::X);
                context.show_error(reason);
            }
            (Some(Ok(menu)), _) => {
                self.view.menu = Some(menu);
                context.input.consume(Button::A);
                context.sound.play(Sound::MenuTab);
            }
            (None, Ok(Some(act))) => _ = self.view.try_act(act, &mut context.session, &mut context.sound),
            (None, Ok(None)) => {}
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(battle) = context.session.battle() {
            hud::draw(ui, battle, &self.view);
        }
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(hud::TOASTS_Y)
    }

    fn draw_overlay(&self, ui: &mut Painter, _: &Context) {
        self.view.draw_numbers(ui);
    }
}

impl BaseScreen for BattleScreen {
    fn update_world(&mut self, context: &mut Context, elapsed_ms: u32) {
        let Context { session, saves, sound, toasts, .. } = context;
        self.view.update(elapsed_ms, session, &saves.settings, sound, toasts);
    }

    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        if let Some(battle) = context.session.battle() {
            self.view.draw(&mut ui.draw_list.world, battle, &context.saves.settings);
        }
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(context.session.battle().map(|battle| &battle.card.scenery.music).as_slice());
    }
}
