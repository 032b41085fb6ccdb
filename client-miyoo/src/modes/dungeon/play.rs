//! The dungeon's gameplay screen: maps buttons to controls, and draws the HUD and prompts.

use protocol::{ClientMessage, CollapseSchedule, Command, Controls, Interaction, Replica, RunStatus, TILE};

use super::hud::tutorial::{self, Tutorial};
use super::hud::{self, Hud, progress, team};
use super::screens::{Bag, BoonChoice, BoonOfferWatcher, LootScreen, MapScreen};
use crate::audio::Sound;
use crate::battery;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::registry::active_mode;
use crate::screens::prompt::{self, PromptPosition};
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::Painter;
use crate::ui::colour::{AETHER, GOLD, WHITE};

/// A second press of B within this time triggers the movement skill.
const DOUBLE_TAP_MS: u32 = 250;
/// Holding Select for this long in an exit starts extraction. A shorter press opens the bag.
const EXTRACT_HOLD_MS: u32 = 300;
/// With an enemy within this distance, in world units, the A button attacks even if a usable object is in reach.
const COMBAT_RADIUS: i32 = 3 * TILE;
/// The hunter's music plays on for this long after it was last near, so that a chase does not keep switching tracks.
const HUNTER_MUSIC_MS: u32 = 12_000;
const LOW_BATTERY_RECT: Rect = Rect { y: 370, ..battery::DEFAULT_RECT };

pub(crate) struct DungeonScreen {
    since_dodge_ms: u32,
    /// Whether Select was pressed in an exit, and is not yet known to be a tap (open the bag) or a hold (extract).
    is_select_undecided: bool,
    hud: Hud,
    tutorial: Tutorial,
    boon_offers: BoonOfferWatcher,
    /// How much longer the hunter's music plays, now that the hunter is out of range.
    hunter_music_ms: u32,
}

impl Default for DungeonScreen {
    fn default() -> Self {
        Self {
            since_dodge_ms: u32::MAX,
            is_select_undecided: false,
            hud: Hud::default(),
            tutorial: Tutorial::default(),
            boon_offers: BoonOfferWatcher::default(),
            hunter_music_ms: 0,
        }
    }
}

impl DungeonScreen {
    /// Returns the number of the consumable that the potion button would use, or `None` if it would use a potion.
    pub fn picked_consumable(&self, replica: &Replica) -> Option<u16> {
        self.hud.belt.picked(replica.build()).map(|card| card.number)
    }

    fn controls(&mut self, context: &mut Context) -> Controls {
        let mut controls = prompt::movement_controls(context);
        let can_use = context.session.replica().nearest_usable(context.world.body().position).is_some();
        if context.input.pressed(Button::A) && can_use && !is_enemy_near(context) {
            context.input.consume(Button::A);
            controls |= Controls::USE;
        }
        if context.input.pressed(Button::X)
            && let Some(number) = self.hud.belt.take()
        {
            context.input.consume(Button::X);
            context.session.send(&ClientMessage::Command(Command::Consume(number)));
        }
        let input = &context.input;
        controls |= prompt::held_controls(input, &[(Button::A, Controls::ATTACK), (Button::L1, Controls::KEEP_FACING)]);
        self.since_dodge_ms = self.since_dodge_ms.saturating_add(context.elapsed_ms);
        let dash = if self.since_dodge_ms <= DOUBLE_TAP_MS { Controls::SKILL } else { Controls::DODGE };
        let taps = [
            (Button::B, dash),
            (Button::X, Controls::POTION),
            (Button::Y, Controls::ABILITY),
            (Button::R1, Controls::USE),
        ];
        for (button, tapped) in taps {
            if input.pressed(button) {
                controls |= tapped;
            }
        }
        if input.pressed(Button::B) {
            self.since_dodge_ms = 0;
        }
        if self.is_select_undecided && input.held_ms(Button::Select) >= EXTRACT_HOLD_MS {
            self.is_select_undecided = false;
            controls |= Controls::EXTRACT;
        }
        controls
    }

    fn wants_bag(&mut self, context: &Context, run: &RunStatus) -> bool {
        if context.input.pressed(Button::Select) {
            self.is_select_undecided = is_in_exit(context, run);
            return !self.is_select_undecided;
        }
        !context.input.held(Button::Select) && std::mem::take(&mut self.is_select_undecided)
    }
}

fn nearby_compactor_screen(context: &Context) -> Option<Bag> {
    let replica = context.session.replica();
    let (_, archetype) = replica.nearest_usable(context.world.body().position)?;
    let Interaction::Screen { greeting, .. } = &archetype.prompt.as_ref()?.interaction else { return None };
    (ScreenId::opened_by(archetype) == Some(ScreenId::Compactor))
        .then(|| Bag::at_compactor(replica.loadout(), &archetype.art, greeting))
}

fn can_chat(context: &Context) -> bool {
    !context.session.is_offline() || !context.session.replica().loadout().team.is_empty()
}

fn is_enemy_near(context: &Context) -> bool {
    let here = context.world.body().position;
    context.world.enemy_positions(context.session.replica()).any(|enemy| here.within(enemy, COMBAT_RADIUS))
}

/// Returns whether the hero stands in an exit that has no lock.
fn is_in_exit(context: &Context, run: &RunStatus) -> bool {
    let here = context.world.body().position;
    run.exits.iter().any(|exit| exit.lock.is_none() && here.within(exit.tile.centre(), run.exit_radius.into()))
}

impl Screen for DungeonScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Dungeon
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::PLAYER_BINDINGS | ScreenFlags::EVERY_PRESS | ScreenFlags::WAITS_TO_RESUME
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let is_spectating = context.session.replica().status().run.as_ref().is_some_and(|run| run.spectating.is_some());
        for (button, command) in [(Button::A, Command::SpectateNext), (Button::B, Command::StopSpectating)] {
            if is_spectating && context.input.pressed(button) {
                context.session.send(&ClientMessage::Command(command));
                context.sound.play(Sound::MenuTab);
            }
        }
        let controls = if context.world.is_uncontrollable() { Controls::NONE } else { self.controls(context) };
        if controls.has(Controls::USE) && LootScreen::can_open(context) {
            context.sound.play(Sound::Rummage);
            return Transition::open(LootScreen::default());
        }
        if controls.has(Controls::USE)
            && let Some(compactor) = nearby_compactor_screen(context)
        {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(compactor);
        }
        context.world.add_controls(controls);
        self.hud.update(context);
        // The tutorial teaches ordinary dungeon runs, so arena matches skip it.
        if active_mode(&context.session).is_none() {
            self.tutorial.update(context, controls);
        }
        if !context.world.is_uncontrollable() && !self.hud.title_card.is_showing() && self.boon_offers.update(context) {
            context.sound.play(Sound::BoonOffer);
            return Transition::open(BoonChoice::default());
        }
        let input = &context.input;
        let replica = context.session.replica();
        let transition = match &replica.status().run {
            Some(run) if !is_spectating && self.wants_bag(context, run) => {
                self.boon_offers.mark_seen(replica.build());
                Transition::open(Bag::new(replica.loadout()))
            }
            _ if input.pressed(Button::L2) => Transition::open(MapScreen::default()),
            _ if input.pressed(Button::R2) && can_chat(context) => return Transition::OpenChat,
            _ => return Transition::Stay,
        };
        context.sound.play(Sound::MenuTab);
        transition
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let replica = context.session.replica();
        let Some(run) = &replica.status().run else { return };
        let mut free_y = if run.spectating.is_some() { 14 } else { 74 };
        if let Some(mode) = active_mode(&context.session) {
            free_y = mode.draw_objective(ui, free_y, context, run);
        }
        free_y = hud::tracker::draw(ui, free_y, context, run);
        free_y = team::draw_teammates(ui, free_y, context);
        self.hud.draw(ui, context, run, free_y);
        if team::draw_revive_or_spectate(ui, context, run) || context.world.is_uncontrollable() {
            return;
        }
        if !self.tutorial.draw(ui, context) && !replica.build().offer.is_empty() {
            prompt::draw(
                ui,
                PromptPosition::Corner(tutorial::PROMPT_TOP),
                (Button::Select, "You have won a"),
                ("boon", GOLD),
            );
        }
        if context.is_waiting_to_resume {
            prompt::draw(ui, PromptPosition::under_hero(context), (Button::A, "Go on with your run"), ("", WHITE));
        } else if let Some(span) = run.extracting {
            progress::draw_progress(ui, "Extracting", AETHER, replica.tick(), span);
        } else if is_in_exit(context, run) && replica.tick() >= run.exits_open_tick {
            prompt::draw(ui, PromptPosition::under_hero(context), (Button::Select, "Hold to"), ("extract", AETHER));
        } else if is_in_exit(context, run) {
            progress::draw_exit_countdown(ui, hud::seconds_until(run.exits_open_tick, replica));
        } else {
            prompt::draw_use_prompt(ui, context, if is_enemy_near(context) { Button::R1 } else { Button::A });
        }
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(tutorial::PROMPT_TOP)
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        context.world.draw_numbers(ui);
        context.draw_lag_graph(ui);
        if let Some(battery) = context.battery
            && battery.is_low()
        {
            battery.draw(ui, LOW_BATTERY_RECT);
        }
    }
}

impl BaseScreen for DungeonScreen {
    fn update_world(&mut self, context: &mut Context, elapsed_ms: u32) {
        self.hud.belt.advance(elapsed_ms);
        let is_near = hud::hunter(context.session.replica()).is_some();
        self.hunter_music_ms = if is_near { HUNTER_MUSIC_MS } else { self.hunter_music_ms.saturating_sub(elapsed_ms) };
    }

    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        let replica = context.session.replica();
        if hud::is_last_minute(replica) || hud::stage(replica) >= CollapseSchedule::CAVE_INS {
            context.sound.set_music(&["collapse"]);
        } else if let Some((_, _, music)) = context.world.boss(replica) {
            context.sound.set_music(&[music]);
        } else if self.hunter_music_ms > 0 {
            context.sound.set_music(&["hunted"]);
        } else {
            context.play_zone_music();
        }
    }
}
