//! `App`: the whole client apart from its platform. Each frame it takes input, and produces a draw list and audio
//! commands.

mod appearance;
mod draw;
mod fade;
mod input;
mod notifications;
mod routing;
mod script_state;
mod stack;

use std::any::Any;
use std::rc::Rc;

use protocol::{MoveState, Replica};
use rand::RngExt;

use self::fade::Fade;
pub use self::script_state::ScriptState;
use self::stack::ScreenStack;
use crate::audio::{AudioCommand, AudioQueue, Sound};
use crate::battery::Battery;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::DrawList;
use crate::gfx::rng::Rng;
use crate::input::bindings::Bindings;
use crate::input::button::{Button, KeyNames, RawInput};
use crate::input::state::InputState;
use crate::modes::registry::new_mode_states;
use crate::net::discovery::ServerDiscovery;
use crate::net::session::{Phase, Session, UpdatePhase};
use crate::net::transport::{Network, ServerTarget};
use crate::net::updater::{Rejoin, Updater};
use crate::packs::PackLibrary;
use crate::saves::Saves;
pub use crate::screens::ScreenId;
use crate::screens::appearance::Appearance;
pub use crate::screens::appearance::LaunchView;
use crate::screens::start::create::auto_select;
use crate::screens::town::portal::run_select::JoinQueueWatcher;
use crate::screens::update::OfferWatcher;
use crate::screens::{Context, Route, ScreenFlags};
use crate::ui::Toasts;
use crate::world::ClientWorld;
use crate::world::styles::new_style;

/// What the platform hands to the app.
pub struct AppDeps {
    /// The art without a pack.
    pub atlas: Rc<Atlas>,
    pub packs: Box<dyn PackLibrary>,
    pub launch_view: LaunchView,
    pub saves: Saves,
    pub network: Box<dyn Network>,
    pub updater: Box<dyn Updater>,
    /// The seed of request ids and suggested names. It must differ on every launch.
    pub seed: u64,
}

pub struct App {
    network: Box<dyn Network>,
    context: Context,
    stack: ScreenStack,
    fade: Fade,
    /// The name of the character to select or create without asking (`--name`).
    auto_select_name: Option<String>,
    /// The name of the character that was being played before an update. It is selected only on that same server.
    rejoin_name: Option<String>,
    join_queue_watcher: JoinQueueWatcher,
    offer_watcher: OfferWatcher,
    draw_list: DrawList,
    /// The time since the app started. It wraps.
    now_ms: u32,
    has_quit: bool,
}

/// Creating the app, and running a frame.
impl App {
    /// Creates the app. With a `target`, it skips the title screen and connects. With a `name`, it selects or creates
    /// that character.
    pub fn new(deps: AppDeps, target: Option<ServerTarget>, name: Option<String>) -> Self {
        let AppDeps { atlas, packs, launch_view, saves, network, updater, seed } = deps;
        let appearance = Appearance::new(packs, launch_view, &saves.settings);
        let mut rng = Rng::new(seed);
        let mut session = Session::idle(new_mode_states, rng.random());
        if let Some(target) = target {
            session.connect(target);
        }
        let mut context = Context {
            input: InputState::default(),
            typed: String::new(),
            elapsed_ms: 0,
            is_waiting_to_resume: false,
            is_going_again: false,
            is_prologue_due: false,
            is_report_due: false,
            restart: None,
            updater,
            saves,
            session,
            discovery: ServerDiscovery::default(),
            world: ClientWorld::new(new_style(appearance.style, appearance.zoom, atlas.clone())),
            appearance,
            atlas,
            rng,
            battery: None,
            sound: AudioQueue::default(),
            toasts: Toasts::default(),
            last_address: String::new(),
        };
        Self {
            network,
            stack: ScreenStack::new(routing::TITLE, &mut context),
            context,
            fade: Fade::FROM_BLACK,
            auto_select_name: name,
            rejoin_name: None,
            join_queue_watcher: JoinQueueWatcher::default(),
            offer_watcher: OfferWatcher::default(),
            draw_list: DrawList::default(),
            now_ms: 0,
            has_quit: false,
        }
    }

    /// Runs one frame: updates everything, and rebuilds the draw list.
    pub fn frame(&mut self, raw_input: &RawInput, elapsed_ms: u32, key_names: Option<KeyNames>) {
        self.update(raw_input, elapsed_ms);
        self.draw(key_names);
    }

    /// Handles input, polls the network, and updates the top screen and the world.
    pub fn update(&mut self, raw_input: &RawInput, elapsed_ms: u32) {
        self.now_ms = self.now_ms.wrapping_add(elapsed_ms);
        self.fade.advance(elapsed_ms);
        self.stack.advance(elapsed_ms);
        self.context.sound.update(elapsed_ms);
        // Input is handled before server messages, so that it acts on what the last frame drew.
        self.handle_input(raw_input, elapsed_ms);
        self.poll_network(elapsed_ms);
        self.follow_session();
        self.update_appearance();
        self.update_screen(elapsed_ms);
        if !self.is_screen_shown() {
            // A screen that has just come to the top is updated once more before it is first drawn.
            self.update_screen(0);
        }
        self.update_world(elapsed_ms);
        self.context.session.flush();
        self.context.toasts.update(elapsed_ms);
        let settings = &self.context.saves.settings;
        self.context.sound.set_volumes(settings.music, settings.effects);
        match self.stack.top().music() {
            Some(music) => self.context.sound.set_music(&[music]),
            None => self.stack.base.play_music(&mut self.context),
        }
    }

    /// Handles the server's messages, and shows the errors and notifications that have come up.
    fn poll_network(&mut self, elapsed_ms: u32) {
        let Context { session, discovery, world, saves, sound, toasts, .. } = &mut self.context;
        session.update(elapsed_ms, self.network.as_mut(), saves, |replica| world.on_snapshot(replica, sound, toasts));
        for error in saves.errors.drain(..) {
            tracing::warn!("{error}");
            toasts.error(&error);
        }
        discovery.update(|| self.network.discover());
        notifications::show(&mut self.context, self.stack.top().flags());
    }

    /// Selects the `--name` character, if any, and opens the screens that the session's state requires: a new base
    /// screen, a prompt to join a party member at the portal, or the offer of an update.
    fn follow_session(&mut self) {
        if let Some(name) = &self.auto_select_name
            && self.context.session.local_server.data_losses.is_empty()
            && auto_select(name, &mut self.context)
        {
            self.auto_select_name = None;
        }
        self.select_rejoined_character();
        let current = self.stack.route;
        let route = routing::choose(&self.context.session, current, self.screen(), self.auto_select_name.is_some());
        if route.id != current.id || route.stage != current.stage {
            self.change_base_screen(route);
        }
        // No prompt opens over a keyboard, where further typing would be taken as its answer.
        let can_answer = self.stack.base.flags().contains(ScreenFlags::ALLOWS_JOIN_PROMPT) && !self.is_typing();
        if let Some(prompt) = self.join_queue_watcher.update(&mut self.context, can_answer) {
            // The answer to the prompt replaces a request to go again.
            self.context.is_going_again = false;
            self.stack.push_unique(prompt);
        }
        let is_idle = routing::allows_update_offer(route) && self.stack.is_base_uncovered() && !self.is_typing();
        if let Some(prompt) = self.offer_watcher.update(&mut self.context, is_idle && self.fade.is_over()) {
            self.stack.push(prompt);
        }
    }

    fn select_rejoined_character(&mut self) {
        let session = &mut self.context.session;
        if matches!(session.phase, Phase::Idle) {
            self.rejoin_name = None;
        } else if let Some(list) = &session.character_list
            && let Some(name) = self.rejoin_name.take()
            && let Some(character) = list.characters.iter().find(|character| character.name == name)
        {
            session.select_character(character.id);
        }
    }

    /// Replaces the whole screen stack, and starts the fade.
    fn change_base_screen(&mut self, route: Route) {
        let context = &mut self.context;
        let from = self.stack.route;
        self.stack = ScreenStack::new(route, context);
        context.is_waiting_to_resume = context.session.is_offline()
            && routing::is_login(from)
            && self.stack.base.flags().contains(ScreenFlags::WAITS_TO_RESUME);
        if routing::should_disconnect(route) {
            self.network.disconnect();
        }
        if routing::is_run_start(from, route) {
            context.sound.play(Sound::Portal);
        }
        context.saves.store();
        context.input.consume(Button::A);
        let has_drawn = !self.draw_list.ui_commands.is_empty();
        self.fade = if has_drawn { Fade::from_darkness(self.draw_list.fade) } else { Fade::FROM_BLACK };
    }

    /// Advances the town or dungeon, or the base screen's own view, and sends the inputs that are due.
    fn update_world(&mut self, elapsed_ms: u32) {
        let Context { session, world, saves, sound, is_waiting_to_resume, .. } = &mut self.context;
        session.set_paused(*is_waiting_to_resume || self.stack.pauses_game());
        if session.phase.is_world() {
            world.update(elapsed_ms, session, &saves.settings, sound);
        }
        self.stack.base.update_world(&mut self.context, elapsed_ms);
    }
}

/// The interface for the main loop and the platform.
impl App {
    /// Shows an error toast, for a failure outside the game itself.
    pub fn show_error(&mut self, error: &str) {
        self.context.toasts.error(error);
    }

    pub fn show_message(&mut self, message: &str) {
        self.context.toasts.show(message, None);
    }

    /// Shows a new version's first start, after which the app quits.
    pub fn show_first_start(&mut self) {
        self.context.session.leave_for(UpdatePhase::FirstStart);
    }

    /// Returns to the server and the character of before an update.
    pub fn rejoin(&mut self, rejoin: Rejoin) {
        if let Ok(server) = rejoin.server.parse() {
            self.context.session.connect(ServerTarget::Server(server));
            self.rejoin_name = rejoin.character;
        }
    }

    /// Tells the player that `failed_version` did not start, before joining any server.
    pub fn show_rollback(&mut self, failed_version: String) {
        let session = &mut self.context.session;
        let then_join = matches!(session.phase, Phase::Connecting).then(|| session.target.clone());
        session.leave_for(UpdatePhase::RolledBack { failed_version, then_join });
    }

    /// Returns where to return to, if the app has quit in order to restart as a newer version.
    pub fn take_restart(&mut self) -> Option<Rejoin> {
        self.context.restart.take()
    }

    /// Returns whether the player has asked for a device report since the last call.
    pub fn take_report_request(&mut self) -> bool {
        std::mem::take(&mut self.context.is_report_due)
    }

    /// Reconnects after the handheld has slept.
    pub fn on_wake(&mut self) {
        self.context.session.reconnect_now();
    }

    /// Opens the pause menu if an offline match is running. The main loop calls this while the window is minimised.
    pub fn pause_offline(&mut self) {
        let session = &self.context.session;
        let is_running = !self.context.is_waiting_to_resume && !self.stack.pauses_game();
        if session.is_offline() && session.is_in_gameplay() && is_running {
            self.open_pause_menu();
        }
    }

    pub fn set_battery(&mut self, battery: Option<Battery>) {
        let before = std::mem::replace(&mut self.context.battery, battery).map_or(0, Battery::warning_level);
        if let Some(Battery::Percent(left)) = battery.filter(|current| current.warning_level() > before) {
            self.context.toasts.error(&format!("The battery is down to {left}%."));
            self.context.sound.play(Sound::Notice);
        }
    }

    pub fn draw_list(&self) -> &DrawList {
        &self.draw_list
    }

    pub fn atlas(&self) -> Rc<Atlas> {
        self.context.atlas.clone()
    }

    pub fn drain_audio_commands(&mut self) -> impl Iterator<Item = AudioCommand> {
        self.context.sound.drain_commands()
    }

    pub fn is_rumbling(&self) -> bool {
        self.context.saves.settings.rumble && self.context.sound.is_rumbling()
    }

    pub fn frames_per_second(&self) -> u32 {
        if self.context.saves.settings.battery_saver { 30 } else { 60 }
    }

    pub fn is_typing(&self) -> bool {
        self.stack.top().is_typing()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether the handheld must not sleep, because it is hosting, is in an online match, or is on a base screen that
    /// forbids it, such as a queue.
    pub fn must_stay_awake(&self) -> bool {
        let session = &self.context.session;
        session.target == ServerTarget::Host
            || session.is_in_gameplay() && !session.is_offline()
            || self.stack.base.must_stay_awake(session)
    }
}

/// Read-only state for scripts, autoplay and tests.
impl App {
    pub fn screen(&self) -> ScreenId {
        self.stack.top().id()
    }

    pub(crate) fn screen_flags(&self) -> ScreenFlags {
        self.stack.top().flags()
    }

    /// Returns the base screen, if it is a `T`.
    pub fn base_screen<T: Any>(&self) -> Option<&T> {
        (self.stack.base.as_ref() as &dyn Any).downcast_ref()
    }

    /// Returns the top screen's button bindings.
    pub fn bindings(&self) -> Bindings {
        let is_remapped = self.screen_flags().contains(ScreenFlags::PLAYER_BINDINGS);
        if is_remapped { self.context.saves.settings.buttons } else { Bindings::default() }
    }

    /// Whether the top screen has been drawn. Until then presses are dropped, since they were meant for another screen.
    pub fn is_screen_shown(&self) -> bool {
        self.stack.is_top_shown
    }

    /// Whether the top screen has faded in and accepts every button.
    pub fn is_screen_ready(&self) -> bool {
        self.fade.is_over() && !self.stack.is_top_new()
    }

    /// Whether a toast covers part of the screen.
    pub fn has_toast(&self) -> bool {
        !self.context.toasts.is_empty()
    }

    /// Returns the session, which holds the state received from the server.
    pub fn session(&self) -> &Session {
        &self.context.session
    }

    /// Returns the client's predicted and interpolated view of the town or dungeon.
    pub fn client_world(&self) -> &ClientWorld {
        &self.context.world
    }

    /// Returns the replica and the hero's predicted movement state, or `None` unless the player is in a town or dungeon
    /// that is connected and not paused.
    pub fn replica_and_body(&self) -> Option<(&Replica, &MoveState)> {
        self.context.session.can_send_input().then(|| (self.context.session.replica(), self.context.world.body()))
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.context.session.quit();
        self.context.saves.store();
    }
}
