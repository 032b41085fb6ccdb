//! The test rig: runs the real client and server on one thread, over in-memory streams, with tokio's clock paused.

#![allow(dead_code, reason = "the tests and the screenshots each use a part of the rig")]

mod legibility;
mod updater;
mod veteran;
mod wifi;

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use blackthorn::app::{App, AppDeps, LaunchView, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::dev::script::Script;
use blackthorn::gfx::atlas::Atlas;
use blackthorn::input::button::{Buttons, RawInput};
use blackthorn::net::discovery::DiscoveryReceiver;
use blackthorn::net::transport::{Network, PendingConnection, ServerTarget};
use blackthorn::platform::data_folder::open_saves;
use blackthorn::platform::packs::PackFolder;
use clap::{Args, FromArgMatches};
use game::content::{Content, Sources};
use protocol::Beacon;
use serde_json::Value;
use server::{Database, Entropy, OpenOutcome, Peer, Server, ServerDeps, Settings, StorageKind, WriterMode, connectors};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};

#[allow(unused_imports, reason = "the tests and the screenshots each use a part of the rig")]
pub use self::legibility::{assert_legible, text_problems};
use self::updater::FakeUpdater;
#[allow(unused_imports, reason = "the tests and the screenshots each use a part of the rig")]
pub use self::veteran::skip_story_to;
pub use self::wifi::Wifi;

/// The length of a frame under the default settings.
pub const FRAME_MS: u32 = 17;
/// At 30 fps, the town and the dungeon are drawn only once in this many frames, since drawing them is slow.
const DRAW_INTERVAL_FRAMES: u32 = 4;
/// The script that gives up a match from the pause menu.
pub const GIVE_UP: &str = "tap Start; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A";
/// A copy of the real client's timeout for reconnecting. A simulated connection attempt during a cut fails after this
/// long.
const RECONNECT_TIMEOUT: Duration = Duration::from_millis(900);

thread_local! {
    static ATLAS: Rc<Atlas> = Atlas::embedded().unwrap().into();
}

/// Returns content with weak enemies and a large stash, so that tests of other things do not depend on luck.
pub fn easy_content() -> Sources {
    let mut sources = Sources::embedded();
    let weaken_enemies = |line: &str| match line.starts_with("strength") {
        true => "strength = { health = 80, attack = 12 }\n".into(),
        false => format!("{line}\n"),
    };
    for file in ["content/portals.toml", "content/portals/story.toml"] {
        let portals: String = sources.get(file).unwrap().lines().map(weaken_enemies).collect();
        sources.set(file, &portals);
    }
    edit_content(sources, "content/loot.toml", "stash = 40", "stash = 80")
}

/// Removes every biome but one, and the story, which needs the others.
pub fn with_one_biome(sources: Sources, biome: &str) -> Sources {
    let sources = edit_content(sources, "content/challenges.toml", "\nafter", "\n# after");
    let mut sources = edit_content(sources, "content/rewards.toml", "quest = \"morning\"", "counter = [\"seals\", 5]");
    let files = ["content/biomes.toml", "content/biomes/story.toml"];
    let mut biomes: toml::Table = files.map(|file| sources.get(file).unwrap()).concat().parse().unwrap();
    biomes.retain(|id, _| id == biome);
    let dialogue = sources.files().map(|(path, _)| path.to_owned()).filter(|it| it.starts_with("content/dialogue/"));
    for file in Vec::from_iter(dialogue.chain(["content/quests.toml", files[1]].map(String::from))) {
        sources.set(&file, "# none");
    }
    sources.set("content/portals/story.toml", "portal = []");
    sources.set(files[0], &biomes.to_string());
    sources
}

/// Replaces the first occurrence of `from` with `to` in a content file.
pub fn edit_content(mut sources: Sources, file: &str, from: &str, to: &str) -> Sources {
    let text = sources.get(file).unwrap().to_owned();
    assert!(text.contains(from), "{file} has no {from}");
    sources.set(file, &text.replacen(from, to, 1));
    sources
}

/// A test server that can be stopped and restarted, with its address and data folder. It is also its clients'
/// `Network`.
#[derive(Clone)]
pub struct Host {
    folder: PathBuf,
    target: ServerTarget,
    server: Rc<RefCell<Option<Server>>>,
    /// The outcome of the most recent opening of the database. The next client to connect takes it.
    open_outcome: Rc<RefCell<Option<OpenOutcome>>>,
    /// The simulated network link. With `None`, bytes arrive at once.
    wifi: Option<Wifi>,
    /// Whether the clients that it launches have the battery saver on.
    has_battery_saver: bool,
    /// The fixed value that clients contribute to every seed, so that the server's seed alone decides the dungeons.
    pub seed_contribution: [u8; 32],
    pub name: String,
    pub updater: FakeUpdater,
    /// The server's flags for outside services, and its catalogue. The services are offered, and never connected to.
    pub services: Option<(&'static str, &'static str)>,
}

impl Host {
    /// Creates a host whose server is not yet running. With no `address`, it is the offline world.
    pub fn new(folder: &Path, address: Option<&str>) -> Self {
        let target = address.map_or(ServerTarget::Offline, |address| ServerTarget::Server(address.parse().unwrap()));
        let name = Settings::default().name;
        Self {
            folder: folder.into(),
            target,
            server: Rc::default(),
            open_outcome: Rc::default(),
            wifi: None,
            has_battery_saver: false,
            seed_contribution: [3; 32],
            name,
            updater: FakeUpdater::default(),
            services: None,
        }
    }

    /// Returns the same host, reached through `wifi`.
    pub fn via(&self, wifi: &Wifi) -> Self {
        Self { wifi: Some(wifi.clone()), ..self.clone() }
    }

    /// Returns the same host, whose clients have the battery saver on. A long test then plays half as many frames,
    /// and draws only some of them.
    pub fn at_30_fps(self) -> Self {
        Self { has_battery_saver: true, ..self }
    }

    /// Opens the server's database directly. Normally used while the server is stopped.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.join("blackthorn.db")).unwrap()
    }

    /// Stops the server if it is running, and starts it with `easy_content`. `seed` decides its dungeons, and a new
    /// world's key.
    pub async fn restart(&self, seed: u8) {
        self.restart_with(seed, &easy_content()).await;
    }

    pub async fn restart_with(&self, seed: u8, sources: &Sources) {
        self.stop().await;
        let flags = self.services.map_or("", |(flags, _)| flags);
        let command = connectors::Options::augment_args(clap::Command::new("server").no_binary_name(true));
        let options =
            connectors::Options::from_arg_matches(&command.get_matches_from(flags.split_whitespace())).unwrap();
        let (server, connectors) = connectors::start_server(self.open(seed, sources), &options).await.unwrap();
        drop(connectors);
        self.server.replace(Some(server));
    }

    /// Opens the world of a stopped server.
    pub fn open(&self, seed: u8, sources: &Sources) -> ServerDeps {
        let entropy = Entropy::from_seed([seed; 32]);
        let is_offline = self.target == ServerTarget::Offline;
        let storage = if is_offline { StorageKind::SdCard } else { StorageKind::Disk };
        let database = Database::open(&self.folder, storage, || 0, &entropy).unwrap();
        self.open_outcome.replace(Some(database.open_outcome().clone()));
        let mut content = Content::load(sources).unwrap();
        if let Some((_, catalogue)) = self.services {
            content.catalogue = content.parse_catalogue("catalogue", catalogue.as_bytes()).unwrap();
        }
        ServerDeps {
            content: Arc::new(content),
            database,
            writer: WriterMode::Task,
            instance_runtime: tokio::runtime::Handle::current(),
            entropy,
            settings: Settings { name: self.name.clone(), ..Settings::default() },
            updates: Default::default(),
            is_offline,
        }
    }

    pub async fn stop(&self) {
        if let Some(server) = self.server.take() {
            server.stop().await;
        }
    }

    /// Launches a client. With a `name` it connects straight to this host; without, it starts at the title screen.
    pub fn launch(&self, data_folder: &Path, name: Option<&str>) -> Player {
        let target = name.map(|_| self.target.clone());
        let mut saves = open_saves(data_folder);
        saves.settings.battery_saver |= self.has_battery_saver;
        let deps = AppDeps {
            atlas: ATLAS.with(Rc::clone),
            packs: Box::new(PackFolder::new(data_folder, None)),
            launch_view: LaunchView::default(),
            saves,
            network: Box::new(self.clone()),
            updater: Box::new(self.updater.clone()),
            seed: blackthorn::platform::entropy::seed(),
        };
        Player { app: App::new(deps, target, name.map(Into::into)) }
    }
}

impl Network for Host {
    fn connect(&mut self, target: &ServerTarget) -> PendingConnection {
        let (sender, receiver) = mpsc::channel();
        let server = self.server.borrow();
        let Some(server) = server.as_ref().filter(|_| *target == self.target) else {
            sender.send(Err("No server is running there. Check the address.".into())).unwrap();
            return receiver;
        };
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        server.serve_connection(
            theirs,
            if *target == ServerTarget::Offline { Peer::Local } else { Peer::Remote(([127, 0, 0, 1], 1).into()) },
        );
        let (wait, opened) = match self.wifi.as_ref() {
            None => (Duration::ZERO, Ok(ours)),
            Some(wifi) => match wifi.connect(ours) {
                Some((ours, wait)) => (wait, Ok(ours)),
                None => (RECONNECT_TIMEOUT, Err("Nothing answers there.".into())),
            },
        };
        let opening = self.open_outcome.take().unwrap_or(OpenOutcome::Existing);
        tokio::spawn(async move {
            tokio::time::sleep(wait).await;
            sender.send(opened.map(|ours| blackthorn::offline::offline_stream(Pipe(ours), opening))).ok();
        });
        receiver
    }

    fn seed_contribution(&mut self) -> Option<[u8; 32]> {
        Some(self.seed_contribution)
    }

    /// Answers discovery if the server is running and its address is an IP address.
    fn discover(&mut self) -> DiscoveryReceiver {
        let (answers, search) = mpsc::channel();
        if let (ServerTarget::Server(address), Some(_)) = (&self.target, &*self.server.borrow())
            && let Ok(ip) = address.to_string().parse::<std::net::IpAddr>()
        {
            let beacon = Beacon { name: self.name.clone(), player_count: 0 };
            answers.send(Ok(((ip, protocol::DEFAULT_PORT).into(), beacon))).unwrap();
        }
        search
    }
}

/// Adapts an in-memory async stream to non-blocking `Read` and `Write`.
struct Pipe(DuplexStream);

fn poll_once<T>(poll: impl FnOnce(&mut Context) -> Poll<io::Result<T>>) -> io::Result<T> {
    match poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(io::ErrorKind::WouldBlock.into()),
    }
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut bytes = ReadBuf::new(bytes);
        poll_once(|context| Pin::new(&mut self.0).poll_read(context, &mut bytes)).map(|()| bytes.filled().len())
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        poll_once(|context| Pin::new(&mut self.0).poll_write(context, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A client under test.
pub struct Player {
    pub app: App,
}

impl Player {
    fn frame_ms(&self) -> u32 {
        1000_u32.div_ceil(self.app.frames_per_second())
    }

    /// Runs frame number `frame` of a script. Its drawing may be skipped: see `DRAW_INTERVAL_FRAMES`.
    fn run_frame(&mut self, input: &RawInput, frame: u32) {
        self.app.update(input, self.frame_ms());
        let app = &mut self.app;
        let can_skip = app.frames_per_second() == 30
            && matches!(app.screen(), ScreenId::Hub | ScreenId::Dungeon)
            && app.is_screen_shown()
            && app.is_screen_ready();
        if !can_skip || frame.is_multiple_of(DRAW_INTERVAL_FRAMES) {
            app.draw(None);
        }
        app.drain_audio_commands().for_each(drop);
    }

    /// Plays a script whose lines are separated by semicolons, and returns the client's state after it.
    pub async fn play(&mut self, script: &str) -> Value {
        self.play_until(script, |_| false).await;
        serde_json::to_value(self.app.script_state()).unwrap()
    }

    /// Plays a script, stopping after the first frame for which `should_stop` is true. Returns whether it stopped
    /// early.
    pub async fn play_until(&mut self, script: &str, mut should_stop: impl FnMut(&App) -> bool) -> bool {
        play_all_until(std::slice::from_mut(self), &[script], |players| should_stop(&players[0].app)).await
    }

    /// Lets `autoplay` play until the result screen, or until `should_stop` is true. Returns whether it stopped early.
    pub async fn autoplay_until(&mut self, autoplay: &mut Autoplay, mut should_stop: impl FnMut(&App) -> bool) -> bool {
        let (players, autoplays) = (std::slice::from_mut(self), std::slice::from_mut(autoplay));
        autoplay_all_until(players, autoplays, |players| should_stop(&players[0].app)).await
    }
}

/// Lets each player's `autoplay` play until all are on the result screen, or until `should_stop` is true. Returns
/// whether it stopped early.
pub async fn autoplay_all_until(
    players: &mut [Player],
    autoplays: &mut [Autoplay],
    mut should_stop: impl FnMut(&[Player]) -> bool,
) -> bool {
    let is_done = |player: &Player| player.app.screen() == ScreenId::Result;
    let mut frame = 0;
    while !players.iter().all(|player| is_done(player) && player.app.is_screen_ready()) {
        let frame_ms = players[0].frame_ms();
        for (player, autoplay) in players.iter_mut().zip(&mut *autoplays) {
            let held =
                if is_done(player) { Buttons::NONE } else { autoplay.buttons(&player.app, ScreenId::Result, frame_ms) };
            player.run_frame(&RawInput { held, ..RawInput::default() }, frame);
        }
        frame += 1;
        tokio::time::sleep(Duration::from_millis(frame_ms.into())).await;
        if should_stop(players) {
            players.iter_mut().for_each(|player| player.app.draw(None));
            return true;
        }
    }
    false
}

/// Plays one script for each player, in lockstep, until all have ended. If there are more players than scripts, the
/// rest use the last script.
pub async fn play_all(players: &mut [Player], scripts: &[&str]) {
    play_all_until(players, scripts, |_| false).await;
}

/// Like `play_all`, but stops after the first frame for which `should_stop` is true. Returns whether it stopped early.
pub async fn play_all_until(
    players: &mut [Player],
    scripts: &[&str],
    mut should_stop: impl FnMut(&[Player]) -> bool,
) -> bool {
    let text = |player: usize| scripts[player.min(scripts.len() - 1)].replace(';', "\n");
    let script = |player| Some(Script::from_text(&format!("player {player}'s script"), &text(player)).unwrap());
    let mut scripts: Vec<Option<Script>> = (0..players.len()).map(script).collect();
    let mut frame = 0;
    let has_stopped = loop {
        let frame_ms = players[0].frame_ms();
        let mut input = vec![RawInput::default(); players.len()];
        for ((script, Player { app }), input) in scripts.iter_mut().zip(&*players).zip(&mut input) {
            script.take_if(|script| !script.update(app, input, frame_ms, &mut io::stdout()).unwrap());
        }
        if scripts.iter().all(Option::is_none) {
            break false;
        }
        for (player, input) in players.iter_mut().zip(&input) {
            player.run_frame(input, frame);
        }
        frame += 1;
        tokio::time::sleep(Duration::from_millis(frame_ms.into())).await;
        if should_stop(players) {
            break true;
        }
    };
    // The last frame's drawing may have been skipped.
    if frame > 0 {
        players.iter_mut().for_each(|player| player.app.draw(None));
    }
    has_stopped
}

/// Returns whether any text on the screen contains `needle`.
pub fn shows(app: &App, needle: &str) -> bool {
    app.draw_list().strings().any(|text| text.contains(needle))
}
