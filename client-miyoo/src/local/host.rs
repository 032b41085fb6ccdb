//! The offline world: the real server on a thread, reached through a socket pair so that it needs no network.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Error, Result};
use game::content::Content;
use server::{Database, Entropy, Medium, Parts, Server, Writer, system_calendar};
use tokio::sync::oneshot;

use crate::network::{Dialling, Network, Opened, Target, dial_tcp};

/// The real ways to a server.
pub struct Routes {
    world: PathBuf,
    host: Option<Host>,
}

impl Routes {
    pub fn new(data_folder: &Path) -> Self {
        Self { world: data_folder.join("offline"), host: None }
    }
}

impl Network for Routes {
    fn dial(&mut self, target: &Target) -> Dialling {
        self.hang_up();
        let Target::Server(address) = target else {
            let (sender, dialling) = mpsc::channel();
            self.host = Some(Host::start(self.world.clone(), sender));
            return dialling;
        };
        dial_tcp(address)
    }

    fn hang_up(&mut self) {
        self.host = None;
    }
}

/// Dropping it stops the server, and returns when the world is saved.
struct Host(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Host {
    fn start(folder: PathBuf, answer: Sender<Result<Opened, String>>) -> Self {
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::from);
            if let Err(error) = runtime.and_then(|runtime| runtime.block_on(serve(&folder, &answer, stopped))) {
                // Nobody is listening if the player has gone back already.
                let _ = answer.send(Err(format!("The offline world cannot be opened: {error:#}.")));
            }
        });
        Self(Some((stop, thread)))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            // A panic there has been logged, and has ended the session.
            let _ = thread.join();
        }
    }
}

async fn serve(folder: &Path, answer: &Sender<Result<Opened, String>>, stopped: oneshot::Receiver<()>) -> Result<()> {
    let entropy = Entropy::from_system().map_err(Error::msg)?;
    let database = Database::open(folder, Medium::Card, system_calendar, &entropy)?;
    let news =
        database.was_recovered().then(|| "The offline world was damaged, and is back at its last backup.".into());
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true).and(theirs.set_nonblocking(true))?;
    let theirs = tokio::net::UnixStream::from_std(theirs)?;
    let content = Arc::new(Content::embedded()?);
    let server = Server::start(Parts { content, database, writer: Writer::OwnThread, entropy, offline: true }).await?;
    server.admit(theirs, "this device".into());
    if answer.send(Ok(Opened { stream: Box::new(ours), news })).is_ok() {
        let _ = stopped.await;
    }
    server.stop().await;
    Ok(())
}
