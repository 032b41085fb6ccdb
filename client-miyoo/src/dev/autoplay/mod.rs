//! `autoplay`: plays the game through the buttons, using the game's bots.

mod commands;
pub(super) mod mode;

use game::modes::dungeon::bot::{Bot, Navigator};
use protocol::{Command, Controls, MoveState, QuestStage, Replica, TILE, Thing, Tile};

use self::commands::PressQueue;
use self::mode::{Decision, Entrance, ModeAutoplay, to_buttons};
use super::registry::new_mode_autoplays;
use crate::app::{App, ScreenId};
use crate::input::button::{Button, Buttons};
use crate::screens::ScreenFlags;
use crate::screens::town::vendors;

const THINK_INTERVAL_MS: u32 = 33;
/// How long each tap holds its button, and then how long it releases it.
const PRESS_MS: u32 = 150;
/// How long autoplay tries to take all of a loot pile, plus `LOOTING_MS_PER_ITEM` for each item in it.
const LOOTING_MS: u32 = 1000;
const LOOTING_MS_PER_ITEM: u32 = 150;
/// In a dungeon, autoplay walks to its goal only when no enemy is within this distance, in world units.
const SAFE_DISTANCE: i32 = 7 * TILE;
/// The places from which autoplay looks for a keeper, in tenths of the town's width and height, and the time for each.
const TOWN_VIEWPOINTS: [(i32, i32); 3] = [(5, 5), (2, 5), (8, 5)];
const VIEWPOINT_MS: u32 = 8000;

/// Navigates to a goal screen. It walks to the entity that opens the screen, if there is one. Otherwise it takes the
/// first choice of each menu on the way to a run, and backs out of any other menu.
pub struct Autoplay {
    /// The bot that plays dungeon runs. It is dropped between runs, and created when needed.
    bot: Option<Bot>,
    /// The tick of the run at which the bot was last updated.
    bot_tick: u32,
    /// The bot's last decision.
    plan: Controls,
    /// The presses that give the bot's last menu command.
    presses: PressQueue,
    navigator: Navigator,
    modes: Vec<Box<dyn ModeAutoplay>>,
    now_ms: u32,
    looting_ms: u32,
}

impl Default for Autoplay {
    fn default() -> Self {
        Self {
            bot: None,
            bot_tick: 0,
            plan: Controls::NONE,
            presses: PressQueue::default(),
            navigator: Navigator::default(),
            modes: new_mode_autoplays(),
            now_ms: 0,
            looting_ms: 0,
        }
    }
}

impl Autoplay {
    /// Creates an autoplayer that uses `bot` for the dungeon run that is in progress.
    pub fn with_bot(bot: Bot) -> Self {
        Self { bot: Some(bot), ..Self::default() }
    }

    /// Returns the buttons to hold in this frame, under the player's bindings.
    pub fn buttons(&mut self, app: &App, goal: ScreenId, elapsed_ms: u32) -> Buttons {
        let before_ms = self.now_ms;
        self.now_ms = before_ms.wrapping_add(elapsed_ms);
        let is_decision_due = before_ms / THINK_INTERVAL_MS != self.now_ms / THINK_INTERVAL_MS;
        let decision = match (app.screen(), app.replica_and_body()) {
            (screen, _) if screen != ScreenId::Dungeon && !self.presses.is_empty() => {
                Decision::Hold(self.presses.advance(screen, elapsed_ms))
            }
            (ScreenId::Boon, _) => self.choose_boon(app),
            (ScreenId::Hub, Some((world, body))) if goal == ScreenId::Talk => self.walk_to_quest(app, world, body),
            (ScreenId::Hub, Some((world, body))) => self.walk_in_town(goal, world, body),
            (ScreenId::Dungeon, Some((world, body))) => {
                let decision = self.play_run(app, goal, world, body, is_decision_due);
                match self.presses.is_empty() {
                    true => decision,
                    false => Decision::Hold(self.presses.advance(ScreenId::Dungeon, elapsed_ms)),
                }
            }
            // A resumed offline run stays paused until any button is pressed.
            (ScreenId::Hub | ScreenId::Dungeon, None) => Decision::Tap(Button::Up),
            (ScreenId::Loot, world) => self.loot(world.map_or(0, |(world, _)| world.nearby_loot().len()), elapsed_ms),
            _ => self.modes.iter_mut().find_map(|mode| mode.decide(app, goal)).unwrap_or_else(|| navigate_menu(app)),
        };
        let is_tap_down = app.is_screen_ready() && (self.now_ms / PRESS_MS).is_multiple_of(2);
        app.bindings().bound_buttons(match decision {
            Decision::Hold(buttons) => buttons,
            Decision::Steer(controls) => to_buttons(app.client_world().to_screen_controls(controls)),
            Decision::Tap(button) => Buttons::NONE.with(button, is_tap_down),
            Decision::StartMatch => {
                self.reset_bots();
                Buttons::NONE.with(Button::A, is_tap_down)
            }
        })
    }

    fn reset_bots(&mut self) {
        self.bot = None;
        for mode in &mut self.modes {
            mode.reset();
        }
    }

    /// Walks to the entity that leads to `goal`, or to the portal if there is none, and uses it.
    fn walk_in_town(&mut self, goal: ScreenId, world: &Replica, body: &MoveState) -> Decision {
        self.bot = None;
        let entrance = self.modes.iter().find_map(|mode| mode.entrance(goal)).unwrap_or_else(|| {
            Entrance::near_town_square(if vendors::find(goal).is_some() { goal } else { ScreenId::Portal })
        });
        if let Some(opener) = find_opener(entrance.screen, world) {
            return self.walk_to_and_use(opener, Button::A, world, body);
        }
        self.walk_to_viewpoint(entrance.viewpoint, world, body)
    }

    /// Walks to the keeper who offers or takes back the journal's first such quest, and talks.
    fn walk_to_quest(&mut self, app: &App, world: &Replica, body: &MoveState) -> Decision {
        let mut quests = app.session().profile.iter().flat_map(|profile| &profile.campaign.quests);
        let quest = quests.find(|quest| matches!(quest.stage, QuestStage::Offered | QuestStage::Done));
        if let Some(keeper) = quest.and_then(|quest| world.thing(quest.keeper)) {
            return self.walk_to_and_use(keeper, Button::Y, world, body);
        }
        let viewpoint = TOWN_VIEWPOINTS[(self.now_ms / VIEWPOINT_MS) as usize % TOWN_VIEWPOINTS.len()];
        self.walk_to_viewpoint(viewpoint, world, body)
    }

    fn walk_to_viewpoint(&mut self, (east, south): (i32, i32), world: &Replica, body: &MoveState) -> Decision {
        let (width, height) = world.terrain().size();
        let viewpoint = Tile::new(i32::from(width) * east / 10, i32::from(height) * south / 10).centre();
        Decision::Steer(self.navigator.step_towards(body.position, viewpoint, world).unwrap_or_default())
    }

    fn play_run(
        &mut self,
        app: &App,
        goal: ScreenId,
        world: &Replica,
        body: &MoveState,
        is_decision_due: bool,
    ) -> Decision {
        if world.status().run.as_ref().is_some_and(|run| run.spectating.is_some()) {
            return Decision::Tap(Button::B);
        }
        self.looting_ms = 0;
        // A script can move from one run to the next without autoplay seeing the town, so a tick that goes backwards
        // resets the bot.
        if world.tick() < self.bot_tick {
            self.bot = None;
        }
        self.bot_tick = world.tick();
        let is_safe =
            !app.client_world().enemy_positions(world).any(|enemy| body.position.within(enemy, SAFE_DISTANCE));
        if is_decision_due {
            // To find the Dungeon Compactor (a vendor inside the dungeon), the bot must keep exploring, so it gets a
            // chest quota that it can never meet. For any other goal it heads for an exit as soon as it can.
            let chest_quota = if goal == ScreenId::Compactor { usize::MAX } else { 0 };
            let bot = self.bot.get_or_insert_with(|| Bot::new(0.into(), chest_quota));
            self.plan = bot.think(world, body);
            // A menu is opened only by a hero who can spare the time.
            let is_idle = is_safe && world.status().run.as_ref().is_some_and(|run| run.extracting.is_none());
            let is_free =
                is_idle && !self.plan.has(Controls::EXTRACT) && world.cave_in_tick(body.position.tile()).is_none();
            if let Some(command) = bot.command(world).filter(|it| is_free || matches!(it, Command::Consume(_)))
                && self.presses.is_empty()
            {
                self.presses.push_command(command, app, world);
            }
        }
        match find_opener(goal, world) {
            Some(opener) if is_safe => self.walk_to_and_use(opener, Button::R1, world, body),
            // The bot's strafing can be as brief as a tap, which picks from the belt. The potion is then picked again.
            _ if self.plan.has(Controls::POTION) && self.presses.push_potion(app, world) => {
                Decision::Hold(Buttons::NONE)
            }
            _ => Decision::Steer(self.plan),
        }
    }

    fn choose_boon(&mut self, app: &App) -> Decision {
        let world = app.session().replica();
        if let Some(number) = self.bot.get_or_insert_with(|| Bot::new(0.into(), 0)).choose_boon(world) {
            self.presses.push_command(Command::ChooseBoon(number), app, world);
        }
        Decision::Hold(Buttons::NONE)
    }

    fn loot(&mut self, item_count: usize, elapsed_ms: u32) -> Decision {
        self.looting_ms += elapsed_ms;
        self.plan = Controls::NONE;
        let is_taking = self.looting_ms < LOOTING_MS + LOOTING_MS_PER_ITEM * item_count as u32;
        Decision::Tap(if is_taking { Button::X } else { Button::B })
    }

    /// Walks towards `opener`, and taps `button` once it is within reach.
    fn walk_to_and_use(&mut self, opener: &Thing, button: Button, world: &Replica, body: &MoveState) -> Decision {
        if world.nearest_usable(body.position).is_some_and(|(thing, _)| thing.id == opener.id) {
            return Decision::Tap(button);
        }
        Decision::Steer(self.navigator.step_towards(body.position, opener.position, world).unwrap_or_default())
    }
}

/// Confirms, waits on or backs out of a menu, as its flags say.
fn navigate_menu(app: &App) -> Decision {
    let flags = app.screen_flags();
    if flags.contains(ScreenFlags::AUTOPLAY_WAITS) {
        Decision::Hold(Buttons::NONE)
    } else if flags.contains(ScreenFlags::AUTOPLAY_CONFIRMS) && !app.is_typing() {
        Decision::Tap(Button::A)
    } else {
        Decision::Tap(Button::Menu)
    }
}

/// Returns the visible entity that opens `screen`.
fn find_opener(screen: ScreenId, world: &Replica) -> Option<&Thing> {
    world.visible_things().find(|(_, archetype)| ScreenId::opened_by(archetype) == Some(screen)).map(|(thing, _)| thing)
}
