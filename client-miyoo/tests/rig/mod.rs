//! The real client and the real server on one thread, joined by pipes, under tokio's paused clock.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use blackthorn::app::App;
use blackthorn::button::Thumbs;
use blackthorn::network::{Dialling, Network, Opened, Target};
use blackthorn::saves::Saves;
use blackthorn::script::Script;
use game::content::Content;
use serde_json::Value;
use server::{Database, Entropy, Medium, Parts, Server, Writer};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};

const FRAME_MS: u32 = 17;

/// Where a server may be running.
#[derive(Clone)]
pub struct Host {
    folder: PathBuf,
    target: Target,
    server: Rc<RefCell<Option<Server>>>,
}

impl Host {
    /// With no `address` it is the offline world.
    pub fn new(folder: &Path, address: Option<&str>) -> Self {
        let target = address.map_or(Target::Offline, |address| Target::Server(address.parse().unwrap()));
        Self { folder: folder.into(), target, server: Rc::default() }
    }

    /// Stops the server if it is running, and starts it. `seed` decides its dungeons, and its key if it is new.
    pub async fn restart(&self, seed: u8) {
        self.stop().await;
        let (entropy, offline) = (Entropy::from_seed([seed; 32]), self.target == Target::Offline);
        let medium = if offline { Medium::Card } else { Medium::Disk };
        let database = Database::open(&self.folder, medium, || 0, &entropy).unwrap();
        let content = Arc::new(Content::embedded().unwrap());
        let server = Server::start(Parts { content, database, writer: Writer::Task, entropy, offline }).await;
        self.server.replace(Some(server.unwrap()));
    }

    pub async fn stop(&self) {
        if let Some(server) = self.server.take() {
            server.stop().await;
        }
    }

    /// Launches a client. With a `name` it goes straight to this host; without, it starts at the title.
    pub fn launch(&self, data_folder: &Path, name: Option<&str>) -> Player {
        let target = name.map(|_| self.target.clone());
        Player(App::new(Saves::open(data_folder), Box::new(self.clone()), target, name.map(Into::into)).unwrap())
    }
}

impl Network for Host {
    fn dial(&mut self, target: &Target) -> Dialling {
        let (sender, dialling) = mpsc::channel();
        let opened = self.server.borrow().as_ref().filter(|_| *target == self.target).map(|server| {
            let (ours, theirs) = tokio::io::duplex(1 << 16);
            server.admit(theirs, "a pipe".into());
            Opened { stream: Box::new(Pipe(ours)), news: None }
        });
        sender.send(opened.ok_or_else(|| "No server is running there. Check the address.".into())).unwrap();
        dialling
    }
}

struct Pipe(DuplexStream);

fn at_once<T>(poll: impl FnOnce(&mut Context) -> Poll<io::Result<T>>) -> io::Result<T> {
    match poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(io::ErrorKind::WouldBlock.into()),
    }
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut bytes = ReadBuf::new(bytes);
        at_once(|context| Pin::new(&mut self.0).poll_read(context, &mut bytes)).map(|()| bytes.filled().len())
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        at_once(|context| Pin::new(&mut self.0).poll_write(context, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Player(pub App);

impl Player {
    /// Plays a script whose lines end in semicolons, and returns the state after it.
    pub async fn play(&mut self, script: &str) -> Value {
        self.play_until(script, |_| false).await;
        serde_json::to_value(self.0.state()).unwrap()
    }

    /// The same, but stops after the first frame that `is_enough`. Returns whether there was one.
    pub async fn play_until(&mut self, script: &str, mut is_enough: impl FnMut(&App) -> bool) -> bool {
        let mut script = Script::from_text("the script", &script.replace(';', "\n")).unwrap();
        loop {
            let mut thumbs = Thumbs::default();
            if !script.steer(&self.0, &mut thumbs, FRAME_MS, &mut io::stdout()).unwrap() {
                return false;
            }
            self.0.frame(&thumbs, FRAME_MS, None);
            self.0.sound_orders().for_each(drop);
            tokio::time::sleep(Duration::from_millis(FRAME_MS.into())).await;
            if is_enough(&self.0) {
                return true;
            }
        }
    }
}

/// Whether any string on the screen has these words.
pub fn shows(app: &App, words: &str) -> bool {
    app.scene().strings().any(|text| text.contains(words))
}
