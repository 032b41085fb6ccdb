//! Hosts the offline world: the real server on a thread, reached through a socket pair so that it needs no network.
//! Hosting for friends is the same server with a listener on the local network.

use std::net::SocketAddr;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Error, Result};
use server::{
    Database, Doorway, Entropy, Medium, Opening, Parts, Peer, Server, Settings, Writer, custom, system_calendar,
};
use tokio::sync::oneshot;

use crate::finder::{self, Search};
use crate::network::{Dialler, Dialling, Network, Opened, Stream, Target};

/// The limit on concurrent runs, since a handheld has only one core to spare.
const MOST_RUNS: u16 = 4;

/// The offline world's data folder, and its custom content folder if it has one.
#[derive(Clone)]
struct World {
    folder: PathBuf,
    content: Option<PathBuf>,
}

/// The real `Network`: connects over TCP, or starts the in-process server.
pub struct Routes {
    world: World,
    /// The address that hosting listens on and discovery queries.
    lan: SocketAddr,
    host: Option<Host>,
    dialler: Option<Dialler>,
}

impl Routes {
    pub fn new(data_folder: &Path, content: Option<PathBuf>, lan: SocketAddr) -> Self {
        Self { world: World { folder: data_folder.join("offline"), content }, lan, host: None, dialler: None }
    }
}

impl Network for Routes {
    fn dial(&mut self, target: &Target) -> Dialling {
        self.host = None;
        let Target::Server(address) = target else {
            let (sender, dialling) = mpsc::channel();
            self.host = Some(Host::start(self.world.clone(), (*target == Target::Host).then_some(self.lan), sender));
            return dialling;
        };
        self.dialler.take_if(|dialler| dialler.address != *address);
        self.dialler.get_or_insert_with(|| Dialler::new(address.clone())).dial()
    }

    fn search(&mut self) -> Search {
        finder::search_udp(self.lan)
    }

    fn hang_up(&mut self) {
        (self.host, self.dialler) = (None, None);
    }
}

/// The in-process server's thread. Dropping it stops the server, and blocks until the world is saved.
struct Host(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Host {
    fn start(world: World, lan: Option<SocketAddr>, answer: Sender<Result<Opened, String>>) -> Self {
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::from);
            if let Err(error) = runtime.and_then(|runtime| runtime.block_on(serve(&world, lan, &answer, stopped))) {
                // The send fails harmlessly if the player has already cancelled.
                let failed = if lan.is_some() { "hosted" } else { "opened" };
                let _ = answer.send(Err(format!("The offline world cannot be {failed}: {error:#}.")));
            }
        });
        Self(Some((stop, thread)))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            // A panic on that thread has already been logged, and has ended the session.
            let _ = thread.join();
        }
    }
}

/// Wraps a stream to the offline world, with any notice of repair or data loss from opening its database.
pub fn opened(stream: impl Stream + 'static, opening: Opening) -> Opened {
    match opening {
        Opening::Existing | Opening::New => Opened::new(stream),
        Opening::Repaired => {
            let news = "The offline world was damaged, and is back from its backup. Nothing was lost.";
            Opened { news: Some(news.into()), ..Opened::new(stream) }
        }
        Opening::Lost(losses) => Opened { losses, ..Opened::new(stream) },
    }
}

async fn serve(
    world: &World,
    lan: Option<SocketAddr>,
    answer: &Sender<Result<Opened, String>>,
    stopped: oneshot::Receiver<()>,
) -> Result<()> {
    let doorway = match lan {
        Some(lan) => Some(Doorway::open(lan).await.with_context(|| format!("cannot listen on {lan}"))?),
        None => None,
    };
    let hosted_at = doorway.as_ref().and_then(|it| it.address().and_then(finder::own_address).ok()).map(Into::into);
    let entropy = Entropy::from_system().map_err(Error::msg)?;
    let content = Arc::new(custom::load(world.content.as_deref())?);
    let database = Database::open(&world.folder, Medium::Card, system_calendar, &entropy)?;
    let opening = database.opening().clone();
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true).and(theirs.set_nonblocking(true))?;
    let theirs = tokio::net::UnixStream::from_std(theirs)?;
    let settings = Settings { name: "A friend's game".into(), max_runs: MOST_RUNS, ..Settings::default() };
    let (writer, worlds, offline) = (Writer::OwnThread, tokio::runtime::Handle::current(), lan.is_none());
    let server = Server::start(Parts { content, database, writer, worlds, entropy, settings, offline }).await?;
    server.admit(theirs, Peer::Owner);
    if answer.send(Ok(Opened { hosted_at, ..opened(ours, opening) })).is_ok() {
        match doorway {
            Some(doorway) => tokio::select! {
                _ = stopped => {}
                () = server.listen(doorway) => {}
            },
            None => _ = stopped.await,
        }
    }
    server.stop().await;
    Ok(())
}
