//! The dungeon's gameplay screen: maps buttons to controls, and draws the HUD and prompts.

use protocol::{ClientMessage, Command, Controls, RunStatus, TILE, Use};

use super::bag::Bag;
use super::hud::{self, Hud};
use super::loot::Loot;
use super::map::Map;
use super::tutor::{self, Tutor};
use super::{contest, team};
use crate::button::Button;
use crate::screens::chat::Chat;
use crate::screens::prompt::{self, Spot};
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::Painter;
use crate::ui::colour::{AETHER, WHITE};

/// A second press of B within this time triggers the movement skill.
const DOUBLE_TAP_MS: u32 = 250;
/// Holding Select for this long in an exit starts extraction. A shorter press opens the bag.
const EXTRACT_HOLD_MS: u32 = 300;
/// With an enemy within this distance, in sub-pixels, A attacks even if a usable object is in reach.
const DANGER: i32 = 3 * TILE;

pub struct Dungeon {
    since_dodge_ms: u32,
    /// Whether Select was pressed in an exit, and is not yet known to be a tap (open the bag) or a hold (extract).
    is_select_undecided: bool,
    hud: Hud,
    tutor: Tutor,
}

impl Default for Dungeon {
    fn default() -> Self {
        Self { since_dodge_ms: u32::MAX, is_select_undecided: false, hud: Hud::default(), tutor: Tutor::default() }
    }
}

impl Dungeon {
    fn controls(&mut self, context: &mut Context) -> Controls {
        let mut controls = prompt::walking(&context.pad);
        let can_use = context.session.replica.at_hand(context.field.body().position).is_some();
        if context.pad.pressed(Button::A) && can_use && !is_in_danger(context) {
            context.pad.forget(Button::A);
            controls |= Controls::USE;
        }
        let pad = &context.pad;
        controls |= prompt::held(pad, &[(Button::A, Controls::ATTACK), (Button::L1, Controls::KEEP_FACING)]);
        self.since_dodge_ms = self.since_dodge_ms.saturating_add(context.elapsed_ms);
        let dash = if self.since_dodge_ms <= DOUBLE_TAP_MS { Controls::SKILL } else { Controls::DODGE };
        let taps = [
            (Button::B, dash),
            (Button::X, Controls::POTION),
            (Button::Y, Controls::ABILITY),
            (Button::R1, Controls::USE),
        ];
        taps.into_iter().filter(|&(button, _)| pad.pressed(button)).for_each(|(_, tapped)| controls |= tapped);
        if pad.pressed(Button::B) {
            self.since_dodge_ms = 0;
        }
        if self.is_select_undecided && pad.held_for(Button::Select) >= EXTRACT_HOLD_MS {
            self.is_select_undecided = false;
            controls |= Controls::EXTRACT;
        }
        controls
    }

    fn wants_bag(&mut self, context: &Context, run: &RunStatus) -> bool {
        if context.pad.pressed(Button::Select) {
            self.is_select_undecided = is_in_exit(context, run);
            return !self.is_select_undecided;
        }
        !context.pad.held(Button::Select) && std::mem::take(&mut self.is_select_undecided)
    }
}

fn compactor_at_hand(context: &Context) -> Option<Bag> {
    let replica = &context.session.replica;
    let (_, figure) = replica.at_hand(context.field.body().position)?;
    let Some((_, Use::Screen { name, greeting })) = &figure.usable else { return None };
    (name == "compactor").then(|| Bag::at_the_compactor(replica.loadout(), &figure.art, greeting))
}

fn has_company(context: &Context) -> bool {
    !context.session.is_offline() || !context.session.replica.loadout().team.is_empty()
}

fn is_in_danger(context: &Context) -> bool {
    let here = context.field.body().position;
    context.field.foes(&context.session.replica).any(|foe| here.within(foe, DANGER))
}

fn is_in_exit(context: &Context, run: &RunStatus) -> bool {
    run.exits.iter().any(|exit| context.field.body().position.within(exit.centre(), run.exit_radius.into()))
}

impl Screen for Dungeon {
    fn name(&self) -> Name {
        Name::Dungeon
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let is_watching = context.session.replica.status().run.as_ref().is_some_and(|run| run.watching.is_some());
        for (button, command) in [(Button::A, Command::Watch), (Button::B, Command::Depart)] {
            if is_watching && context.pad.pressed(button) {
                context.session.send(&ClientMessage::Command(command));
                context.sound.play("menu_tab");
            }
        }
        let controls = if context.field.is_leaving() { Controls::NONE } else { self.controls(context) };
        if controls.has(Controls::USE) && Loot::is_at_hand(context) {
            context.sound.play("rummage");
            return Step::open(Loot::default());
        }
        if controls.has(Controls::USE)
            && let Some(compactor) = compactor_at_hand(context)
        {
            context.sound.play("menu_confirm");
            return Step::open(compactor);
        }
        context.field.steer(controls);
        self.hud.update(context);
        // The tutorial is about portal runs and their risks, so the arena skips it.
        if !context.session.in_arena() {
            self.tutor.update(context, controls);
        }
        let (pad, replica) = (&context.pad, &context.session.replica);
        let step = match &replica.status().run {
            Some(run) if !is_watching && self.wants_bag(context, run) => Step::open(Bag::new(replica.loadout())),
            _ if pad.pressed(Button::L2) => Step::open(Map),
            _ if pad.pressed(Button::R2) && has_company(context) => return Chat::open(context),
            _ => return Step::Stay,
        };
        context.sound.play("menu_tab");
        step
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let replica = &context.session.replica;
        let Some(run) = &replica.status().run else { return };
        let free = contest::draw(ui, if run.watching.is_some() { 14 } else { 74 }, context, run);
        let free = team::draw_mates(ui, free, context);
        self.hud.draw(ui, context, run, free);
        if team::draw_plight(ui, context, run) || context.field.is_leaving() {
            return;
        }
        self.tutor.draw(ui, context);
        if context.awaits_press {
            prompt::draw(ui, Spot::under_the_hero(context), (Button::A, "Go on with your run"), ("", WHITE));
        } else if let Some(span) = run.extracting {
            hud::draw_progress(ui, "Extracting", AETHER, replica.tick(), span);
        } else if is_in_exit(context, run) && replica.tick() >= run.exits_open {
            prompt::draw(ui, Spot::under_the_hero(context), (Button::Select, "Hold to"), ("extract", AETHER));
        } else if is_in_exit(context, run) {
            hud::draw_sleeping_exit(ui, hud::seconds_until(run.exits_open, replica));
        } else {
            prompt::draw_at_hand(ui, context, if is_in_danger(context) { Button::R1 } else { Button::A });
        }
    }

    fn prompts(&self) -> Option<i32> {
        Some(tutor::TOP)
    }
}
