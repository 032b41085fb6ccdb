//! The tutorial: prompts for each button when it is first needed, until the player has used it once.

use protocol::{Controls, Move, Role, TILE};

use crate::gfx::draw_list::HEIGHT;
use crate::input::button::Button;
use crate::screens::Context;
use crate::screens::prompt::{self, PromptPosition};
use crate::ui::Painter;
use crate::ui::colour::GOLD;

pub(in crate::modes::dungeon) const PROMPT_TOP: i32 = HEIGHT - 44;
/// The minimum time that a prompt stays, and the pause before the next prompt after a lesson is learnt.
const LINGER_MS: u32 = 1500;

struct Lesson {
    /// The id that the settings file records once the lesson is learnt.
    id: &'static str,
    button: Button,
    text: &'static str,
    /// The move whose name, which depends on the hero's loadout, is shown after `text`.
    named_move: Option<Move>,
    /// The control that completes the lesson. If it is `None`, pressing `button` completes it.
    control: Option<Controls>,
    is_due: fn(&Context) -> bool,
}

/// All lessons, highest priority first.
const LESSONS: [Lesson; 9] = [
    Lesson {
        id: "potion",
        button: Button::X,
        text: "Drink a potion",
        named_move: None,
        control: Some(Controls::POTION),
        is_due: needs_potion,
    },
    Lesson {
        id: "attack",
        button: Button::A,
        text: "Attack. Hold for a combo",
        named_move: None,
        control: Some(Controls::ATTACK),
        is_due: |context| enemies_within(context, 7) > 0,
    },
    Lesson {
        id: "dodge",
        button: Button::B,
        text: "Dodge out of the red",
        named_move: None,
        control: Some(Controls::DODGE),
        is_due: sees_telegraph,
    },
    Lesson {
        id: "ability",
        button: Button::Y,
        text: "Surrounded?",
        named_move: Some(Move::Ability),
        control: Some(Controls::ABILITY),
        is_due: |context| enemies_within(context, 3) > 1,
    },
    Lesson {
        id: "skill",
        button: Button::B,
        text: "twice, quickly:",
        named_move: Some(Move::Skill),
        control: Some(Controls::SKILL),
        is_due: |context| enemies_within(context, 7) > 0 && has_learnt(context, "dodge"),
    },
    Lesson {
        id: "bag",
        button: Button::Select,
        text: "See and wear your loot",
        named_move: None,
        control: None,
        is_due: |context| !context.session.replica().loadout().bag.is_empty() && enemies_within(context, 9) == 0,
    },
    Lesson {
        id: "pouch",
        button: Button::L1,
        text: "Tap to pick from your belt",
        named_move: None,
        control: None,
        is_due: |context| !context.session.replica().build().pouch.is_empty() && enemies_within(context, 9) == 0,
    },
    Lesson {
        id: "ping",
        button: Button::R2,
        text: "Ping and talk to your team",
        named_move: None,
        control: None,
        is_due: |context| {
            context.session.replica().loadout().team.iter().any(|mate| !mate.is_bot) && enemies_within(context, 9) == 0
        },
    },
    Lesson {
        id: "map",
        button: Button::L2,
        text: "Map. Find an exit in time",
        named_move: None,
        control: None,
        is_due: |context| can_extract(context) && enemies_within(context, 9) == 0,
    },
];

fn has_learnt(context: &Context, id: &str) -> bool {
    context.saves.settings.has_learnt(id)
}

fn needs_potion(context: &Context) -> bool {
    context
        .session
        .replica()
        .status()
        .run
        .as_ref()
        .is_some_and(|run| run.health.current < run.health.max / 2 && run.potions.current > 0)
}

fn can_extract(context: &Context) -> bool {
    let run = context.session.replica().status().run.as_ref();
    run.is_some_and(|run| context.world.tick() >= run.exits_open_tick && run.extracting.is_none())
}

fn enemies_within(context: &Context, tiles: i32) -> usize {
    let here = context.world.body().position;
    context.world.enemy_positions(context.session.replica()).filter(|&enemy| here.within(enemy, tiles * TILE)).count()
}

fn sees_telegraph(context: &Context) -> bool {
    context
        .world
        .visible_things(context.session.replica())
        .any(|(_, archetype)| matches!(archetype.role, Role::Telegraph { .. }))
}

#[derive(Default)]
pub(in crate::modes::dungeon) struct Tutorial {
    showing: Option<&'static Lesson>,
    /// The time until `showing` may change.
    hold_ms: u32,
}

impl Tutorial {
    pub fn update(&mut self, context: &mut Context, controls: Controls) {
        // L1 also keeps the hero's facing, which teaches nothing about the belt.
        let is_pressed = |lesson: &Lesson| {
            context.input.pressed(lesson.button) && (lesson.button != Button::L1 || (lesson.is_due)(context))
        };
        let is_done = |lesson: &&Lesson| lesson.control.map_or_else(|| is_pressed(lesson), |it| controls.has(it));
        if let Some(lesson) = LESSONS.iter().filter(is_done).find(|lesson| !has_learnt(context, lesson.id)) {
            context.saves.settings.learnt.push(lesson.id.into());
            if self.showing.take_if(|showing| showing.id == lesson.id).is_some() {
                self.hold_ms = LINGER_MS;
            }
        }
        self.hold_ms = self.hold_ms.saturating_sub(context.elapsed_ms);
        if self.hold_ms == 0 {
            self.showing = LESSONS.iter().find(|lesson| !has_learnt(context, lesson.id) && (lesson.is_due)(context));
            self.hold_ms = self.showing.map_or(0, |_| LINGER_MS);
        }
    }

    /// Draws the current lesson's prompt, and returns whether there is one.
    pub fn draw(&self, ui: &mut Painter, context: &Context) -> bool {
        if let Some(lesson) = self.showing {
            let named =
                lesson.named_move.map_or("", |which| &context.session.replica().loadout().actions[which as usize].name);
            prompt::draw(ui, PromptPosition::Corner(PROMPT_TOP), (lesson.button, lesson.text), (named, GOLD));
        }
        self.showing.is_some()
    }
}
