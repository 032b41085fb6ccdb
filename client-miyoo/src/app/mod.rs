//! The client's per-frame update and screen stack: takes input, and produces a draw list and audio commands.

use std::mem::discriminant;
use std::rc::Rc;

use protocol::{MoveState, Replica, RunReport, TILE};
use serde::Serialize;

use crate::audio::{AudioCommand, AudioQueue, Sound};
use crate::battery::{self, Battery};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{DrawList, Rect, WIDTH};
use crate::input::bindings::Bindings;
use crate::input::button::{Button, InputEvent, KeyNames, RawInput};
use crate::input::state::InputState;
use crate::modes::candy::view::CandyClient;
use crate::modes::tower::view::{self, BattleView};
use crate::net::discovery::ServerDiscovery;
use crate::net::session::{Phase, Session};
use crate::net::transport::{Network, ServerTarget};
use crate::saves::Saves;
pub use crate::screens::ScreenId;
use crate::screens::{self, Context, Screen, Transition};
use crate::ui::{Painter, Toasts};
use crate::world::ClientWorld;

/// The fade-out time of the old root screen, and the fade-in time of the new one.
const FADE_MS: (u32, u32) = (120, 200);
/// How long a screen that opens during a run ignores A, since the player may still be attacking.
const CONFIRM_GUARD_MS: u32 = 200;

/// The screen at the bottom of the stack. The session's phase decides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RootScreen {
    Title,
    Connecting,
    Trust,
    Failure,
    Losses,
    LoggedOut,
    CharacterSelect { is_empty: bool },
    Town,
    Queue,
    Run { depth: u8 },
    Result,
    Landing,
    Battle { floor: u8 },
    ArenaLobby,
    Candy,
}

/// The JSON that a script's `state` line prints. Keys may be added, but never renamed or removed.
#[derive(Debug, Serialize)]
pub struct ScriptState<'a> {
    pub screen: ScreenId,
    pub name: Option<&'a str>,
    pub crux: Option<u64>,
    pub aether: Option<u64>,
    /// The ids of the worn and stashed items.
    pub items: Vec<i64>,
    /// The hero's position, in tiles east and south.
    pub position: Option<[f32; 2]>,
    pub text: Vec<&'a str>,
}

/// The whole client apart from its platform: the session, the screens and what they draw.
pub struct App {
    atlas: Rc<Atlas>,
    network: Box<dyn Network>,
    context: Context,
    root: RootScreen,
    /// The screen stack, bottom first. It is never empty.
    screens: Vec<Box<dyn Screen>>,
    /// The name of the character to select or create without asking (`--name`).
    auto_select_name: Option<String>,
    prompts: screens::PartyCallWatcher,
    draw_list: DrawList,
    /// The time since the app started. It wraps.
    now_ms: u32,
    /// The time since the root screen changed.
    root_age_ms: u32,
    /// The time since the top screen opened.
    screen_age_ms: u32,
    /// Whether the draw list shows the top screen, rather than black or the previous screen.
    is_shown: bool,
    battery: Option<Battery>,
    has_quit: bool,
}

impl App {
    /// Creates the app. With a `target`, it skips the title screen and connects.
    pub fn new(
        atlas: Rc<Atlas>,
        saves: Saves,
        network: Box<dyn Network>,
        target: Option<ServerTarget>,
        name: Option<String>,
    ) -> Self {
        let context = Context {
            input: InputState::default(),
            typed: String::new(),
            elapsed_ms: 0,
            is_waiting_to_resume: false,
            saves,
            session: target.map_or_else(Session::default, Session::new),
            discovery: ServerDiscovery::default(),
            world: ClientWorld::new(atlas.clone()),
            battle_view: BattleView::new(atlas.clone()),
            candy: CandyClient::new(atlas.clone()),
            sound: AudioQueue::default(),
            toasts: Toasts::default(),
            last_address: String::new(),
        };
        Self {
            screens: vec![Box::new(screens::Title::new(&context))],
            atlas,
            network,
            context,
            root: RootScreen::Title,
            auto_select_name: name,
            prompts: screens::PartyCallWatcher::default(),
            draw_list: DrawList::default(),
            now_ms: 0,
            root_age_ms: FADE_MS.0,
            screen_age_ms: 0,
            is_shown: false,
            battery: None,
            has_quit: false,
        }
    }

    /// Runs one frame: handles input, polls the network, updates the top screen and rebuilds the draw list.
    pub fn frame(&mut self, raw_input: &RawInput, elapsed_ms: u32, keys: Option<KeyNames>) {
        self.now_ms = self.now_ms.wrapping_add(elapsed_ms);
        self.root_age_ms = self.root_age_ms.saturating_add(elapsed_ms);
        self.screen_age_ms = self.screen_age_ms.saturating_add(elapsed_ms);
        self.context.sound.update(elapsed_ms);
        // Input is handled before server messages, so that it acts on what the last frame drew.
        self.handle_input(raw_input, elapsed_ms);
        self.poll_network(elapsed_ms);
        self.update_screen(elapsed_ms);
        if !self.is_shown {
            // A screen that has just come to the top is updated once more before it is first drawn.
            self.update_screen(0);
        }
        let Context {
            session,
            world: client_world,
            battle_view,
            candy,
            saves,
            sound,
            toasts,
            is_waiting_to_resume,
            ..
        } = &mut self.context;
        session.set_paused(*is_waiting_to_resume || self.screens.iter().any(|screen| screen.pauses_game()));
        if session.phase == Phase::World {
            client_world.update(elapsed_ms, session, &saves.settings, sound);
        }
        battle_view.update(elapsed_ms, session, &saves.settings, sound, toasts);
        candy.update(elapsed_ms, session, &saves.settings, sound);
        session.flush();
        toasts.update(elapsed_ms);
        self.choose_music();
        self.draw(keys);
    }

    /// Shows an error toast, for a failure outside the game itself.
    pub fn show_error(&mut self, error: &str) {
        self.context.toasts.error(error);
    }

    pub fn show_message(&mut self, message: &str) {
        self.context.toasts.show(message, None);
    }

    /// Reconnects after the handheld has slept.
    pub fn on_wake(&mut self) {
        self.context.session.reconnect_now();
    }

    /// Opens the pause menu if that would pause an offline match. Used when the player cannot see the game.
    pub fn pause_offline(&mut self) {
        let session = &self.context.session;
        if session.is_offline()
            && session.is_in_action()
            && !self.context.is_waiting_to_resume
            && !self.has_pause_menu()
        {
            self.apply_transition(Transition::open(screens::PauseMenu::new(session)));
        }
    }

    pub fn draw_list(&self) -> &DrawList {
        &self.draw_list
    }

    pub fn atlas(&self) -> Rc<Atlas> {
        self.atlas.clone()
    }

    pub fn set_battery(&mut self, battery: Option<Battery>) {
        let before = std::mem::replace(&mut self.battery, battery).map_or(0, Battery::warning_level);
        if let Some(Battery::Percent(left)) = battery.filter(|current| current.warning_level() > before) {
            self.context.toasts.error(&format!("The battery is down to {left}%."));
            self.context.sound.play(Sound::Notice);
        }
    }

    pub fn is_rumbling(&self) -> bool {
        self.context.saves.settings.rumble && self.context.sound.is_rumbling()
    }

    pub fn frames_per_second(&self) -> u32 {
        if self.context.saves.settings.battery_saver { 30 } else { 60 }
    }

    /// Returns the current screen's button bindings. Only combat screens use the player's remapping.
    pub fn bindings(&self) -> Bindings {
        let is_a_fight = matches!(self.screen(), ScreenId::Dungeon | ScreenId::Battle | ScreenId::Candy);
        if is_a_fight { self.context.saves.settings.buttons } else { Bindings::default() }
    }

    pub fn drain_audio_commands(&mut self) -> impl Iterator<Item = AudioCommand> {
        self.context.sound.commands()
    }

    pub fn screen(&self) -> ScreenId {
        self.top().id()
    }

    /// Whether the top screen has been drawn. Until then presses are dropped, since they were meant for another screen.
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    /// Whether the top screen has faded in and accepts every button.
    pub fn is_ready(&self) -> bool {
        self.root_age_ms >= FADE_MS.0 + FADE_MS.1 && self.screen_age_ms > CONFIRM_GUARD_MS
    }

    pub fn is_typing(&self) -> bool {
        self.top().is_typing()
    }

    /// Whether a toast covers part of the screen.
    pub fn has_toast(&self) -> bool {
        !self.context.toasts.is_empty()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether the handheld must not sleep, because that would harm other players or the player's own hero.
    pub fn must_stay_awake(&self) -> bool {
        let session = &self.context.session;
        let is_at_risk =
            session.is_in_action() || session.landing().is_some_and(|it| it.run.floor != it.run.checkpoint);
        session.target == ServerTarget::Host
            || self.root == RootScreen::Queue
            || (is_at_risk || self.root == RootScreen::ArenaLobby) && !session.is_offline()
    }

    /// Returns the session, which holds the state received from the server.
    pub fn session(&self) -> &Session {
        &self.context.session
    }

    /// Returns the client's predicted and interpolated view of the town or dungeon.
    pub fn client_world(&self) -> &ClientWorld {
        &self.context.world
    }

    /// Returns the client's view of a Candy Cannon match.
    pub fn candy_client(&self) -> &CandyClient {
        &self.context.candy
    }

    /// Returns the client's view of a Tower battle.
    pub fn battle_view(&self) -> &BattleView {
        &self.context.battle_view
    }

    /// Returns the replica and the hero's predicted movement state, if the world is running.
    pub fn world(&self) -> Option<(&Replica, &MoveState)> {
        self.context.session.is_live().then(|| (&self.context.session.replica, self.context.world.body()))
    }

    pub fn state(&self) -> ScriptState<'_> {
        let (session, position) = (&self.context.session, self.context.world.body().position);
        let profile = session.profile.as_ref();
        let in_run = session.in_run().then(|| &session.replica.loadout().worn);
        let items =
            profile.into_iter().flat_map(|profile| in_run.unwrap_or(&profile.worn).iter().chain(&profile.stash));
        ScriptState {
            screen: self.screen(),
            name: profile.map(|profile| profile.character.name.as_str()),
            crux: profile.map(|profile| profile.crux),
            aether: profile.map(|profile| profile.aether),
            items: items.map(|item| item.id.0).collect(),
            position: (session.phase == Phase::World)
                .then(|| [position.x, position.y].map(|at| at as f32 / TILE as f32)),
            text: self.draw_list.strings().collect(),
        }
    }

    fn top(&self) -> &dyn Screen {
        self.screens[self.screens.len() - 1].as_ref()
    }

    /// Handles server messages, and switches to the root screen that the session's phase calls for.
    fn poll_network(&mut self, elapsed_ms: u32) {
        let Context { session, world: client_world, saves, sound, toasts, .. } = &mut self.context;
        session.update(elapsed_ms, self.network.as_mut(), saves, |replica| {
            client_world.on_snapshot(replica, sound, toasts)
        });
        for error in saves.errors.drain(..) {
            tracing::warn!("{error}");
            toasts.error(&error);
        }
        self.context.discovery.update(|| self.network.discover());
        let screen = self.screen();
        self.context.show_notifications(screen);
        self.auto_select_name
            .take_if(|name| self.context.session.losses.is_empty() && screens::auto_select(name, &mut self.context));
        let session = &self.context.session;
        let root = match session.phase {
            _ if !session.losses.is_empty() => RootScreen::Losses,
            Phase::Idle => RootScreen::Title,
            Phase::Connecting => RootScreen::Connecting,
            Phase::Untrusted { .. } => RootScreen::Trust,
            Phase::Failed(_) => RootScreen::Failure,
            Phase::CharacterSelect
                if matches!(self.root, RootScreen::Connecting | RootScreen::Losses)
                    && (self.auto_select_name.is_some() || session.character().is_some()) =>
            {
                self.root
            }
            // Stay on the creation screen, since creating a first character leads straight to the town.
            Phase::CharacterSelect if self.screen() == ScreenId::Create => self.root,
            Phase::CharacterSelect => match &session.character_list {
                Some(list) if list.logged_out_of.is_some() => RootScreen::LoggedOut,
                list => RootScreen::CharacterSelect {
                    is_empty: list.as_ref().is_none_or(|it| it.characters.is_empty() && it.deleted.is_empty()),
                },
            },
            Phase::World if session.in_run() => RootScreen::Run { depth: session.replica.zone().depth },
            Phase::World if self.root == RootScreen::Queue && session.is_entering_run() => RootScreen::Queue,
            Phase::World if session.social.queue.as_ref().is_some_and(|queue| queue.joined) => RootScreen::Queue,
            Phase::World if session.social.lobby.is_some() => RootScreen::ArenaLobby,
            Phase::World => RootScreen::Town,
            Phase::Candy(_) => RootScreen::Candy,
            Phase::Result(_) => RootScreen::Result,
            Phase::Landing(_) => RootScreen::Landing,
            Phase::Battle(ref battle) => RootScreen::Battle { floor: battle.card.floor },
        };
        if root != self.root {
            self.set_root(root);
        }
        // No prompt opens over a keyboard, where further typing would be taken as its answer.
        let can_answer = matches!(self.root, RootScreen::Town | RootScreen::ArenaLobby) && !self.is_typing();
        if let Some(prompt) = self.prompts.update(&mut self.context, can_answer) {
            self.screens.retain(|screen| screen.id() != ScreenId::Call);
            self.screens.push(prompt);
            self.screen_age_ms = 0;
            self.is_shown = false;
        }
    }

    /// Replaces the screen stack with a new root screen, and starts the fade.
    fn set_root(&mut self, root: RootScreen) {
        let (context, from) = (&mut self.context, std::mem::replace(&mut self.root, root));
        let is_resumed = context.session.is_offline()
            && matches!(from, RootScreen::Connecting | RootScreen::Losses | RootScreen::CharacterSelect { .. });
        context.is_waiting_to_resume = is_resumed && matches!(root, RootScreen::Run { .. } | RootScreen::Candy);
        self.screens = vec![match (root, &context.session.phase) {
            (_, &Phase::Untrusted { remembered, offered }) => Box::new(screens::KeyChanged::new(remembered, offered)),
            (_, Phase::Result(RunReport { podium: Some(podium), .. })) => {
                Box::new(screens::ArenaResultScreen::new(podium, &mut context.sound))
            }
            (_, Phase::Result(report)) => Box::new(screens::RunResultScreen::new(report, &mut context.sound)),
            (RootScreen::Connecting, _) => Box::new(screens::Connecting),
            (RootScreen::Losses, _) => Box::new(screens::DataLossNotice::default()),
            (RootScreen::LoggedOut, _) => {
                let character = context.session.character_list.as_ref().and_then(|list| list.logged_out_of.as_deref());
                Box::new(screens::LoggedOut::new(character.unwrap_or_default()))
            }
            (RootScreen::Failure, _) => Box::new(screens::ConnectionError),
            (RootScreen::CharacterSelect { is_empty: false }, _) => Box::new(screens::CharacterSelect::default()),
            (RootScreen::CharacterSelect { is_empty: true }, _) => Box::new(screens::CreateCharacter::new()),
            (RootScreen::Town, _) => Box::new(screens::Hub::default()),
            (RootScreen::Queue, _) => Box::new(screens::QueueScreen::default()),
            (RootScreen::Run { .. }, _) => Box::new(screens::DungeonScreen::default()),
            (RootScreen::ArenaLobby, _) => Box::new(screens::LobbyScreen::default()),
            (RootScreen::Candy, _) => Box::new(screens::CandyScreen),
            (RootScreen::Landing, _) => Box::new(screens::LandingScreen::default()),
            (RootScreen::Battle { .. }, _) => Box::new(screens::BattleScreen),
            (RootScreen::Title | RootScreen::Trust | RootScreen::Result, _) => Box::new(screens::Title::new(context)),
        }];
        if matches!(root, RootScreen::Title | RootScreen::Failure) {
            self.network.disconnect();
        }
        if from == RootScreen::Queue && matches!(root, RootScreen::Run { .. }) {
            context.sound.play(Sound::Portal);
        }
        context.battle_view.clear();
        context.candy.clear();
        context.saves.store();
        context.input.consume(Button::A);
        // The fade starts from the current darkness, so that quick changes do not flicker.
        self.root_age_ms = if self.draw_list.ui_commands.is_empty() {
            FADE_MS.0
        } else {
            u32::from(self.draw_list.fade) * FADE_MS.0 / 255
        };
        self.screen_age_ms = 0;
        self.is_shown = false;
    }

    /// Delivers the frame's input events to the top screen one by one, until the screen differs from what was drawn.
    fn handle_input(&mut self, raw_input: &RawInput, elapsed_ms: u32) {
        let state = |app: &Self| (app.is_typing(), discriminant(&app.context.session.phase));
        let shown = state(self);
        // A press may move the cursor or change a menu's options, so a later confirm in the same frame is ignored.
        let is_a_menu = !self.is_typing() && !matches!(self.screen(), ScreenId::Dungeon | ScreenId::Candy);
        let mut has_acted = false;
        for event in self.context.input.begin_frame(raw_input, elapsed_ms) {
            if !self.is_shown || state(self) != shown {
                break;
            }
            self.context.input.deliver(event);
            self.context.is_waiting_to_resume &= !matches!(event, InputEvent::Press(_));
            match event {
                InputEvent::Press(button) if self.opens_pause_menu(button) => {
                    self.context.sound.play(Sound::MenuConfirm);
                    self.apply_transition(Transition::open(screens::PauseMenu::new(&self.context.session)));
                }
                InputEvent::Press(Button::A | Button::Start) if is_a_menu && has_acted => {}
                InputEvent::Text(character) => {
                    self.context.typed.push(character);
                    self.update_screen(0);
                    self.context.typed.clear();
                }
                InputEvent::Press(_) | InputEvent::Repeat(_) => self.update_screen(0),
            }
            has_acted = true;
        }
        self.context.input.end_events();
    }

    /// Whether `button` opens the pause menu. In a match, Start does from any screen but a keyboard, and Menu does if
    /// it has nothing to close.
    fn opens_pause_menu(&self, button: Button) -> bool {
        let session = &self.context.session;
        let is_for_the_menu = match button {
            Button::Start => !self.is_typing() && !self.has_pause_menu(),
            Button::Menu => self.screens.len() == 1 && !self.top().has_dialog(),
            _ => false,
        };
        is_for_the_menu && (session.is_in_action() || session.in_tower())
    }

    fn has_pause_menu(&self) -> bool {
        self.screens.iter().any(|screen| screen.id() == ScreenId::Pause)
    }

    fn update_screen(&mut self, elapsed_ms: u32) {
        self.context.input.bindings = self.bindings();
        let context = &mut self.context;
        context.elapsed_ms = elapsed_ms;
        let interrupts_a_fight = matches!(self.root, RootScreen::Result | RootScreen::Landing)
            && self.screens.len() == 1
            || context.session.is_in_action() && self.screens.len() == 2
            || self.screens.last().is_some_and(|top| top.id() == ScreenId::Call);
        if interrupts_a_fight && self.screen_age_ms <= CONFIRM_GUARD_MS {
            context.input.consume(Button::A);
        }
        let top = self.screens.len() - 1;
        let transition = self.screens[top].update(context);
        self.apply_transition(transition);
    }

    fn apply_transition(&mut self, transition: Transition) {
        let (context, top) = (&mut self.context, self.screens.len() - 1);
        match transition {
            Transition::Stay => return,
            Transition::Open(screen) => {
                context.toasts.clear();
                // Discard an answer that the last screen did not wait for, or the new screen would take it as its own.
                context.session.take_answer();
                self.screens.push(screen);
            }
            Transition::Close => self.screens.truncate(top.max(1)),
            Transition::Quit => self.has_quit = true,
        }
        // The button that changed the screen is consumed. The D-pad is not, so the hero can keep walking.
        [Button::A, Button::B, Button::Select].into_iter().for_each(|button| context.input.consume(button));
        self.screen_age_ms = 0;
        self.is_shown = false;
    }

    fn choose_music(&mut self) {
        let Context { session, saves, sound, world: client_world, .. } = &mut self.context;
        let boss = client_world.boss(&session.replica).map(|(_, _, music)| music);
        sound.set_volumes(saves.settings.music, saves.settings.effects);
        match self.root {
            RootScreen::Run { .. } if screens::is_last_minute(&session.replica) => sound.set_music(&["collapse"]),
            RootScreen::Run { .. } if boss.is_some() => sound.set_music(boss.as_slice()),
            RootScreen::Candy => sound.set_music(session.candy().map(|it| &it.card.music).as_slice()),
            RootScreen::Town | RootScreen::Queue | RootScreen::ArenaLobby | RootScreen::Run { .. } => {
                sound.set_music(&session.replica.zone().music)
            }
            RootScreen::Battle { .. } => sound.set_music(session.battle().map(|it| &it.card.scenery.music).as_slice()),
            RootScreen::Landing => sound.set_music(session.landing().map(|it| &it.scenery.music).as_slice()),
            RootScreen::Result => sound.set_music(&[""; 0]),
            _ => sound.set_music(&["title"]),
        }
    }

    fn draw(&mut self, key_names: Option<KeyNames>) {
        let Some(fade_in_ms) = self.root_age_ms.checked_sub(FADE_MS.0) else {
            self.draw_list.fade = (255 * self.root_age_ms / FADE_MS.0) as u8;
            return;
        };
        let (bindings, was_dimmed) = (self.bindings(), self.draw_list.world.dimmed);
        let (context, top) = (&self.context, &self.screens[self.screens.len() - 1]);
        let is_dimmed = match top.id() {
            ScreenId::Title
            | ScreenId::Hub
            | ScreenId::Talk
            | ScreenId::Dungeon
            | ScreenId::Battle
            | ScreenId::Candy => false,
            ScreenId::Landing => top.has_dialog(),
            ScreenId::Chat => !context.session.is_in_action(),
            _ => true,
        };
        self.draw_list.clear_ui();
        self.draw_list.fade = (255 * FADE_MS.1.saturating_sub(fade_in_ms) / FADE_MS.1) as u8;
        self.is_shown = self.draw_list.fade < u8::MAX;
        let ui = &mut Painter {
            draw_list: &mut self.draw_list,
            atlas: &self.atlas,
            key_names,
            bindings,
            now_ms: self.now_ms,
        };
        // To save battery, the world behind a menu is not redrawn, unless the player can be harmed there.
        if !(is_dimmed && was_dimmed) || fade_in_ms <= FADE_MS.1 || context.session.is_in_action() {
            ui.draw_list.world.clear();
            ui.draw_list.world.dimmed = is_dimmed;
            draw_world(ui, self.root, context);
        }
        top.draw(ui, context);
        match top.id() {
            ScreenId::Dungeon => context.world.draw_numbers(ui),
            ScreenId::Battle => context.battle_view.draw_numbers(ui),
            ScreenId::Candy => context.candy.draw_numbers(ui),
            _ => {}
        }
        if context.saves.settings.lag_graph && matches!(top.id(), ScreenId::Hub | ScreenId::Dungeon) {
            context.world.net_graph.draw(ui, WIDTH - 8, 146);
        }
        match (self.battery, top.id()) {
            (Some(battery), ScreenId::Title | ScreenId::Hub | ScreenId::Pause) => {
                battery.draw(ui, battery::DEFAULT_RECT)
            }
            (Some(battery), ScreenId::Dungeon) if battery.is_low() => {
                battery.draw(ui, Rect { y: 370, ..battery::DEFAULT_RECT })
            }
            _ => {}
        }
        if let Some(reason) = &context.session.outage {
            screens::draw_reconnecting(
                ui,
                Some(reason.as_str()).filter(|_| self.screens.len() == 1 && !top.has_dialog()),
            );
        }
        context.toasts.draw(ui, top.prompts_top());
    }
}

fn draw_world(
    ui: &mut Painter,
    root: RootScreen,
    Context { session, saves, world: client_world, battle_view, candy, .. }: &Context,
) {
    let world = &mut ui.draw_list.world;
    match root {
        _ if let Some(battle) = session.battle() => battle_view.draw(world, battle, &saves.settings),
        _ if let Some(landing) = session.landing() => view::backdrop::draw_landing(world, ui.atlas, landing, ui.now_ms),
        _ if let Some(view) = session.candy() => candy.draw(world, view, &saves.settings),
        RootScreen::Town | RootScreen::Queue | RootScreen::ArenaLobby | RootScreen::Run { .. } | RootScreen::Result
            if session.replica.zone().tick_rate > 0 =>
        {
            client_world.draw(world, &session.replica, &saves.settings);
        }
        _ => screens::draw_backdrop(ui),
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.context.session.quit();
        self.context.saves.store();
    }
}
