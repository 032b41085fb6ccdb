//! The client's per-frame update and screen stack: takes input, and produces a draw list and audio commands.

use std::mem::discriminant;
use std::rc::Rc;

use protocol::{Body, Replica, Report, TILE};
use serde::Serialize;

use crate::art::Atlas;
use crate::audio::{Order, Soundtrack};
use crate::battery::{self, Battery};
use crate::booth::Booth;
use crate::button::{Button, Event, KeyNames, Thumbs};
use crate::field::Field;
use crate::finder::Finder;
use crate::layout::Layout;
use crate::network::{Network, Target};
use crate::pad::Pad;
use crate::saves::Saves;
use crate::scene::{Rect, Scene, WIDTH};
pub use crate::screens::Name;
use crate::screens::{self, Context, Screen, Step};
use crate::session::{Phase, Session};
use crate::theatre::{self, Theatre};
use crate::ui::{Painter, Toasts};

/// The fade-out time of the old root screen, and the fade-in time of the new one.
const FADE_MS: (u32, u32) = (120, 200);
/// How long a screen that opens during a run ignores A, since the player may still be attacking.
const GUARD_MS: u32 = 200;

/// The screen at the bottom of the stack. The session's phase decides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Title,
    Connecting,
    Trust,
    Failure,
    Losses,
    LoggedOut,
    Lobby { is_empty: bool },
    Town,
    Queue,
    Run { depth: u8 },
    Result,
    Landing,
    Battle { floor: u8 },
    Tent,
    Candy,
}

/// The JSON that a script's `state` line prints. Keys may be added, but never renamed or removed.
#[derive(Debug, Serialize)]
pub struct State<'a> {
    pub screen: Name,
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
    place: Place,
    /// The screen stack, bottom first. It is never empty.
    screens: Vec<Box<dyn Screen>>,
    /// The name of the character to select or create without asking (`--name`).
    wanted_name: Option<String>,
    calls: screens::Calls,
    scene: Scene,
    /// The time since the app started. It wraps.
    now: u32,
    /// The time since the root screen changed.
    place_ms: u32,
    /// The time since the top screen opened.
    screen_ms: u32,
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
        target: Option<Target>,
        name: Option<String>,
    ) -> Self {
        let context = Context {
            pad: Pad::default(),
            typed: String::new(),
            elapsed_ms: 0,
            awaits_press: false,
            saves,
            session: target.map_or_else(Session::default, Session::new),
            finder: Finder::default(),
            field: Field::new(atlas.clone()),
            theatre: Theatre::new(atlas.clone()),
            booth: Booth::new(atlas.clone()),
            sound: Soundtrack::default(),
            toasts: Toasts::default(),
            address: String::new(),
        };
        Self {
            screens: vec![Box::new(screens::Title::new(&context))],
            atlas,
            network,
            context,
            place: Place::Title,
            wanted_name: name,
            calls: screens::Calls::default(),
            scene: Scene::default(),
            now: 0,
            place_ms: FADE_MS.0,
            screen_ms: 0,
            is_shown: false,
            battery: None,
            has_quit: false,
        }
    }

    /// Runs one frame: handles input, polls the network, updates the top screen and rebuilds the draw list.
    pub fn frame(&mut self, thumbs: &Thumbs, elapsed_ms: u32, keys: Option<KeyNames>) {
        self.now = self.now.wrapping_add(elapsed_ms);
        self.place_ms = self.place_ms.saturating_add(elapsed_ms);
        self.screen_ms = self.screen_ms.saturating_add(elapsed_ms);
        self.context.sound.update(elapsed_ms);
        // Input is handled before server messages, so that it acts on what the last frame drew.
        self.obey(thumbs, elapsed_ms);
        self.listen(elapsed_ms);
        self.update_screen(elapsed_ms);
        if !self.is_shown {
            // A screen that has just come to the top is updated once more before it is first drawn.
            self.update_screen(0);
        }
        let Context { session, field, theatre, booth, saves, sound, toasts, awaits_press, .. } = &mut self.context;
        session.set_paused(*awaits_press || self.screens.iter().any(|screen| screen.pauses()));
        if session.phase == Phase::World {
            field.update(elapsed_ms, session, &saves.settings, sound);
        }
        theatre.update(elapsed_ms, session, &saves.settings, sound, toasts);
        booth.update(elapsed_ms, session, &saves.settings, sound);
        session.flush();
        toasts.update(elapsed_ms);
        self.choose_music();
        self.draw(keys);
    }

    /// Shows an error toast, for a failure outside the game itself.
    pub fn complain(&mut self, trouble: &str) {
        self.context.toasts.complain(trouble);
    }

    pub fn inform(&mut self, news: &str) {
        self.context.toasts.say(news, None);
    }

    /// Reconnects after the handheld has slept.
    pub fn wake(&mut self) {
        self.context.session.redial();
    }

    /// Opens the pause menu if that would pause an offline match. Used when the player cannot see the game.
    pub fn pause_offline(&mut self) {
        let session = &self.context.session;
        if session.is_offline() && session.is_in_action() && !self.context.awaits_press && !self.has_menu() {
            self.follow(Step::open(screens::Pause::new(session)));
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn atlas(&self) -> Rc<Atlas> {
        self.atlas.clone()
    }

    pub fn set_battery(&mut self, battery: Option<Battery>) {
        let before = std::mem::replace(&mut self.battery, battery).map_or(0, Battery::warnings);
        if let Some(Battery::Percent(left)) = battery.filter(|now| now.warnings() > before) {
            self.context.toasts.complain(&format!("The battery is down to {left}%."));
            self.context.sound.play("notice");
        }
    }

    pub fn rumbles(&self) -> bool {
        self.context.saves.settings.rumble && self.context.sound.is_rumbling()
    }

    pub fn frames_a_second(&self) -> u32 {
        if self.context.saves.settings.battery_saver { 30 } else { 60 }
    }

    /// Returns the current screen's button bindings. Only combat screens use the player's remapping.
    pub fn layout(&self) -> Layout {
        let is_a_fight = matches!(self.screen(), Name::Dungeon | Name::Battle | Name::Candy);
        if is_a_fight { self.context.saves.settings.buttons } else { Layout::default() }
    }

    pub fn sound_orders(&mut self) -> impl Iterator<Item = Order> {
        self.context.sound.orders()
    }

    pub fn screen(&self) -> Name {
        self.top().name()
    }

    /// Whether the top screen has been drawn. Until then presses are dropped, since they were meant for another screen.
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    /// Whether the top screen has faded in and accepts every button.
    pub fn is_ready(&self) -> bool {
        self.place_ms >= FADE_MS.0 + FADE_MS.1 && self.screen_ms > GUARD_MS
    }

    pub fn is_typing(&self) -> bool {
        self.top().is_typing()
    }

    /// Whether a toast covers part of the screen.
    pub fn is_toasting(&self) -> bool {
        !self.context.toasts.is_empty()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether the handheld must not sleep, because that would harm other players or the player's own hero.
    pub fn must_stay_awake(&self) -> bool {
        let session = &self.context.session;
        let is_exposed =
            session.is_in_action() || session.landing().is_some_and(|it| it.climb.floor != it.climb.checkpoint);
        session.target == Target::Host
            || self.place == Place::Queue
            || (is_exposed || self.place == Place::Tent) && !session.is_offline()
    }

    /// Returns the session, which holds the state received from the server.
    pub fn session(&self) -> &Session {
        &self.context.session
    }

    /// Returns the client's predicted and interpolated view of the town or dungeon.
    pub fn field(&self) -> &Field {
        &self.context.field
    }

    /// Returns the client's view of a Candy Cannon match.
    pub fn booth(&self) -> &Booth {
        &self.context.booth
    }

    /// Returns the client's view of a Tower battle.
    pub fn theatre(&self) -> &Theatre {
        &self.context.theatre
    }

    /// Returns the replica and the hero's predicted movement state, if the world is running.
    pub fn world(&self) -> Option<(&Replica, &Body)> {
        self.context.session.is_live().then(|| (&self.context.session.replica, self.context.field.body()))
    }

    pub fn state(&self) -> State<'_> {
        let (session, position) = (&self.context.session, self.context.field.body().position);
        let profile = session.profile.as_ref();
        let in_run = session.in_run().then(|| &session.replica.loadout().worn);
        let items =
            profile.into_iter().flat_map(|profile| in_run.unwrap_or(&profile.worn).iter().chain(&profile.stash));
        State {
            screen: self.screen(),
            name: profile.map(|profile| profile.character.name.as_str()),
            crux: profile.map(|profile| profile.crux),
            aether: profile.map(|profile| profile.aether),
            items: items.map(|item| item.id.0).collect(),
            position: (session.phase == Phase::World)
                .then(|| [position.x, position.y].map(|at| at as f32 / TILE as f32)),
            text: self.scene.strings().collect(),
        }
    }

    fn top(&self) -> &dyn Screen {
        self.screens[self.screens.len() - 1].as_ref()
    }

    /// Handles server messages, and switches to the root screen that the session's phase calls for.
    fn listen(&mut self, elapsed_ms: u32) {
        let Context { session, field, saves, sound, toasts, .. } = &mut self.context;
        session.update(elapsed_ms, self.network.as_mut(), saves, |replica| field.hear(replica, sound, toasts));
        for trouble in saves.troubles.drain(..) {
            tracing::warn!("{trouble}");
            toasts.complain(&trouble);
        }
        self.context.finder.update(|| self.network.search());
        let screen = self.screen();
        self.context.announce_tidings(screen);
        self.wanted_name
            .take_if(|name| self.context.session.losses.is_empty() && screens::seek(name, &mut self.context));
        let session = &self.context.session;
        let place = match session.phase {
            _ if !session.losses.is_empty() => Place::Losses,
            Phase::Idle => Place::Title,
            Phase::Connecting => Place::Connecting,
            Phase::Untrusted { .. } => Place::Trust,
            Phase::Failed(_) => Place::Failure,
            Phase::Lobby
                if matches!(self.place, Place::Connecting | Place::Losses)
                    && (self.wanted_name.is_some() || session.character().is_some()) =>
            {
                self.place
            }
            // Stay on the creation screen, since creating a first character leads straight to the town.
            Phase::Lobby if self.screen() == Name::Create => self.place,
            Phase::Lobby => match &session.lobby {
                Some(lobby) if lobby.logged_out_of.is_some() => Place::LoggedOut,
                lobby => Place::Lobby {
                    is_empty: lobby.as_ref().is_none_or(|it| it.characters.is_empty() && it.deleted.is_empty()),
                },
            },
            Phase::World if session.in_run() => Place::Run { depth: session.replica.zone().depth },
            Phase::World if self.place == Place::Queue && session.is_between_places() => Place::Queue,
            Phase::World if session.company.queue.as_ref().is_some_and(|queue| queue.joined) => Place::Queue,
            Phase::World if session.company.tent.is_some() => Place::Tent,
            Phase::World => Place::Town,
            Phase::Candy(_) => Place::Candy,
            Phase::Result(_) => Place::Result,
            Phase::Landing(_) => Place::Landing,
            Phase::Battle(ref fight) => Place::Battle { floor: fight.card.floor },
        };
        if place != self.place {
            self.go_to(place);
        }
        // No prompt opens over a keyboard, where further typing would be taken as its answer.
        let can_answer = matches!(self.place, Place::Town | Place::Tent) && !self.is_typing();
        if let Some(call) = self.calls.update(&mut self.context, can_answer) {
            self.screens.retain(|screen| screen.name() != Name::Call);
            self.screens.push(call);
            self.screen_ms = 0;
            self.is_shown = false;
        }
    }

    /// Replaces the screen stack with a new root screen, and starts the fade.
    fn go_to(&mut self, place: Place) {
        let (context, from) = (&mut self.context, std::mem::replace(&mut self.place, place));
        let is_resumed =
            context.session.is_offline() && matches!(from, Place::Connecting | Place::Losses | Place::Lobby { .. });
        context.awaits_press = is_resumed && matches!(place, Place::Run { .. } | Place::Candy);
        self.screens = vec![match (place, &context.session.phase) {
            (_, &Phase::Untrusted { remembered, offered }) => Box::new(screens::Trust::new(remembered, offered)),
            (_, Phase::Result(Report { podium: Some(podium), .. })) => {
                Box::new(screens::Podium::new(podium, &mut context.sound))
            }
            (_, Phase::Result(report)) => Box::new(screens::Outcome::new(report, &mut context.sound)),
            (Place::Connecting, _) => Box::new(screens::Connecting),
            (Place::Losses, _) => Box::new(screens::Losses::default()),
            (Place::LoggedOut, _) => {
                let character = context.session.lobby.as_ref().and_then(|lobby| lobby.logged_out_of.as_deref());
                Box::new(screens::LoggedOut::new(character.unwrap_or_default()))
            }
            (Place::Failure, _) => Box::new(screens::Failure),
            (Place::Lobby { is_empty: false }, _) => Box::new(screens::Characters::default()),
            (Place::Lobby { is_empty: true }, _) => Box::new(screens::Create::new()),
            (Place::Town, _) => Box::new(screens::Hub::default()),
            (Place::Queue, _) => Box::new(screens::Queue::default()),
            (Place::Run { .. }, _) => Box::new(screens::Dungeon::default()),
            (Place::Tent, _) => Box::new(screens::Lobby::default()),
            (Place::Candy, _) => Box::new(screens::Candy),
            (Place::Landing, _) => Box::new(screens::Landing::default()),
            (Place::Battle { .. }, _) => Box::new(screens::Battle),
            (Place::Title | Place::Trust | Place::Result, _) => Box::new(screens::Title::new(context)),
        }];
        if matches!(place, Place::Title | Place::Failure) {
            self.network.hang_up();
        }
        if from == Place::Queue && matches!(place, Place::Run { .. }) {
            context.sound.play("portal");
        }
        context.theatre.clear();
        context.booth.clear();
        context.saves.store();
        context.pad.forget(Button::A);
        // The fade starts from the current darkness, so that quick changes do not flicker.
        self.place_ms =
            if self.scene.marks.is_empty() { FADE_MS.0 } else { u32::from(self.scene.fade) * FADE_MS.0 / 255 };
        self.screen_ms = 0;
        self.is_shown = false;
    }

    /// Delivers the frame's input events to the top screen one by one, until the screen differs from what was drawn.
    fn obey(&mut self, thumbs: &Thumbs, elapsed_ms: u32) {
        let state = |app: &Self| (app.is_typing(), discriminant(&app.context.session.phase));
        let shown = state(self);
        // A press may move the cursor or change a menu's options, so a later confirm in the same frame is ignored.
        let is_a_menu = !self.is_typing() && !matches!(self.screen(), Name::Dungeon | Name::Candy);
        let mut has_acted = false;
        for event in self.context.pad.begin_frame(thumbs, elapsed_ms) {
            if !self.is_shown || state(self) != shown {
                break;
            }
            self.context.pad.deliver(event);
            self.context.awaits_press &= !matches!(event, Event::Press(_));
            match event {
                Event::Press(button) if self.opens_menu(button) => {
                    self.context.sound.play("menu_confirm");
                    self.follow(Step::open(screens::Pause::new(&self.context.session)));
                }
                Event::Press(Button::A | Button::Start) if is_a_menu && has_acted => {}
                Event::Text(letter) => {
                    self.context.typed.push(letter);
                    self.update_screen(0);
                    self.context.typed.clear();
                }
                Event::Press(_) | Event::Repeat(_) => self.update_screen(0),
            }
            has_acted = true;
        }
        self.context.pad.end_events();
    }

    /// Whether `button` opens the pause menu. In a match, Start does from any screen but a keyboard, and Menu does if
    /// it has nothing to close.
    fn opens_menu(&self, button: Button) -> bool {
        let session = &self.context.session;
        let is_for_the_menu = match button {
            Button::Start => !self.is_typing() && !self.has_menu(),
            Button::Menu => self.screens.len() == 1 && !self.top().is_asking(),
            _ => false,
        };
        is_for_the_menu && (session.is_in_action() || session.in_tower())
    }

    fn has_menu(&self) -> bool {
        self.screens.iter().any(|screen| screen.name() == Name::Pause)
    }

    fn update_screen(&mut self, elapsed_ms: u32) {
        self.context.pad.layout = self.layout();
        let context = &mut self.context;
        context.elapsed_ms = elapsed_ms;
        let interrupts_a_fight = matches!(self.place, Place::Result | Place::Landing) && self.screens.len() == 1
            || context.session.is_in_action() && self.screens.len() == 2
            || self.screens.last().is_some_and(|top| top.name() == Name::Call);
        if interrupts_a_fight && self.screen_ms <= GUARD_MS {
            context.pad.forget(Button::A);
        }
        let top = self.screens.len() - 1;
        let step = self.screens[top].update(context);
        self.follow(step);
    }

    fn follow(&mut self, step: Step) {
        let (context, top) = (&mut self.context, self.screens.len() - 1);
        match step {
            Step::Stay => return,
            Step::Open(screen) => {
                context.toasts.clear();
                // Discard an answer that the last screen did not wait for, or the new screen would take it as its own.
                context.session.take_answer();
                self.screens.push(screen);
            }
            Step::Close => self.screens.truncate(top.max(1)),
            Step::Quit => self.has_quit = true,
        }
        // The button that changed the screen is consumed. The D-pad is not, so the hero can keep walking.
        [Button::A, Button::B, Button::Select].into_iter().for_each(|button| context.pad.forget(button));
        self.screen_ms = 0;
        self.is_shown = false;
    }

    fn choose_music(&mut self) {
        let Context { session, saves, sound, field, .. } = &mut self.context;
        let boss = field.boss(&session.replica).map(|(_, _, music)| music);
        sound.set_volumes(saves.settings.music, saves.settings.effects);
        match self.place {
            Place::Run { .. } if screens::is_last_minute(&session.replica) => sound.set_music(&["collapse"]),
            Place::Run { .. } if boss.is_some() => sound.set_music(boss.as_slice()),
            Place::Candy => sound.set_music(session.candy().map(|it| &it.card.music).as_slice()),
            Place::Town | Place::Queue | Place::Tent | Place::Run { .. } => {
                sound.set_music(&session.replica.zone().music)
            }
            Place::Battle { .. } => sound.set_music(session.fight().map(|it| &it.card.scenery.music).as_slice()),
            Place::Landing => sound.set_music(session.landing().map(|it| &it.scenery.music).as_slice()),
            Place::Result => sound.set_music(&[""; 0]),
            _ => sound.set_music(&["title"]),
        }
    }

    fn draw(&mut self, keys: Option<KeyNames>) {
        let Some(in_ms) = self.place_ms.checked_sub(FADE_MS.0) else {
            self.scene.fade = (255 * self.place_ms / FADE_MS.0) as u8;
            return;
        };
        let (layout, was_dimmed) = (self.layout(), self.scene.world.dimmed);
        let (context, top) = (&self.context, &self.screens[self.screens.len() - 1]);
        let is_dimmed = match top.name() {
            Name::Title | Name::Hub | Name::Talk | Name::Dungeon | Name::Battle | Name::Candy => false,
            Name::Landing => top.is_asking(),
            Name::Chat => !context.session.is_in_action(),
            _ => true,
        };
        self.scene.clear_interface();
        self.scene.fade = (255 * FADE_MS.1.saturating_sub(in_ms) / FADE_MS.1) as u8;
        self.is_shown = self.scene.fade < u8::MAX;
        let ui = &mut Painter { scene: &mut self.scene, atlas: &self.atlas, keys, layout, now: self.now };
        // To save battery, the world behind a menu is not redrawn, unless the player can be harmed there.
        if !(is_dimmed && was_dimmed) || in_ms <= FADE_MS.1 || context.session.is_in_action() {
            ui.scene.world.clear();
            ui.scene.world.dimmed = is_dimmed;
            draw_world(ui, self.place, context);
        }
        top.draw(ui, context);
        match top.name() {
            Name::Dungeon => context.field.draw_numbers(ui),
            Name::Battle => context.theatre.draw_numbers(ui),
            Name::Candy => context.booth.draw_numbers(ui),
            _ => {}
        }
        if context.saves.settings.lag_graph && matches!(top.name(), Name::Hub | Name::Dungeon) {
            context.field.lag.draw(ui, WIDTH - 8, 146);
        }
        match (self.battery, top.name()) {
            (Some(battery), Name::Title | Name::Hub | Name::Pause) => battery.draw(ui, battery::CORNER),
            (Some(battery), Name::Dungeon) if battery.is_low() => battery.draw(ui, Rect { y: 370, ..battery::CORNER }),
            _ => {}
        }
        if let Some(reason) = &context.session.outage {
            screens::draw_outage(ui, Some(reason.as_str()).filter(|_| self.screens.len() == 1 && !top.is_asking()));
        }
        context.toasts.draw(ui, top.prompts());
    }
}

fn draw_world(ui: &mut Painter, place: Place, Context { session, saves, field, theatre, booth, .. }: &Context) {
    let world = &mut ui.scene.world;
    match place {
        _ if let Some(fight) = session.fight() => theatre.draw(world, fight, &saves.settings),
        _ if let Some(landing) = session.landing() => theatre::set::draw_landing(world, ui.atlas, landing, ui.now),
        _ if let Some(view) = session.candy() => booth.draw(world, view, &saves.settings),
        Place::Town | Place::Queue | Place::Tent | Place::Run { .. } | Place::Result
            if session.replica.zone().tick_rate > 0 =>
        {
            field.draw(world, &session.replica, &saves.settings);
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
