//! The `blackthorn` binary: parses the command line and starts the client.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use blackthorn::app::App;
use blackthorn::art::Atlas;
use blackthorn::local::{self, Routes, flags};
use blackthorn::network::{Address, Target};
use blackthorn::platform::signals::Signals;
use blackthorn::platform::speaker::{Audio, Speaker};
use blackthorn::platform::{self, Display, Wishes, onion};
use blackthorn::saves::Saves;
use blackthorn::script::Script;
use blackthorn::{bench, logging, run};
use clap::Parser;

/// Blackthorn: take your gear into the dungeon, get greedy, and get out.
#[derive(Parser)]
#[command(name = "blackthorn", version)]
struct Options {
    /// Skip the title and join this server
    #[arg(long, value_name = "HOST[:PORT]", conflicts_with_all = ["offline", "host"])]
    server: Option<Address>,

    /// Skip the title and play offline
    #[arg(long)]
    offline: bool,

    /// Skip the title and host the offline world for friends
    #[arg(long, conflicts_with = "offline")]
    host: bool,

    /// The address that hosting listens on and Find servers queries; 0.0.0.0 is the whole local network
    #[arg(long, value_name = "ADDR", default_value_t = (Ipv4Addr::UNSPECIFIED, protocol::DEFAULT_PORT).into())]
    lan: SocketAddr,

    /// The folder for the settings, the device's key, the log and the offline world
    /// [default: ~/.local/share/blackthorn, or Onion's saves folder]
    #[arg(long, value_name = "DIR", value_parser = flags::path())]
    data_dir: Option<PathBuf>,

    /// A folder of sprites, and of content for the offline world, that replace the built-in ones
    /// [default: the data folder's "custom", if there is one]
    #[arg(long, value_name = "DIR", value_parser = flags::path())]
    content: Option<PathBuf>,

    /// Write every sprite into this folder as a PNG, to edit and use with --content, and exit
    #[arg(long, value_name = "DIR", exclusive = true, value_parser = flags::path())]
    export_art: Option<PathBuf>,

    /// Play the character with this name, creating it if needed
    #[arg(long)]
    name: Option<String>,

    /// The display to draw on
    #[arg(long, value_enum, default_value_t = Display::Auto)]
    display: Display,

    /// Rotate the framebuffer's image by this many degrees [default: 180 on Onion, 0 elsewhere]
    #[arg(long, value_parser = ["0", "180"])]
    rotate: Option<String>,

    /// The evdev device to read buttons from, when using the framebuffer
    #[arg(long, value_name = "DEVICE")]
    input: Option<PathBuf>,

    /// The audio output
    #[arg(long, value_enum, default_value_t = Audio::Auto)]
    audio: Audio,

    /// Read input from this script file, or from standard input for "-", and exit at its end
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,

    /// Also write the sound to this file
    #[arg(long, value_name = "FILE.wav")]
    record_audio: Option<PathBuf>,

    /// Time whole frames of fixed scenes, and print a line of JSON for each
    #[arg(long, conflicts_with_all = ["script", "server"])]
    bench: bool,
}

fn main() -> ExitCode {
    match start(flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::info!("stopped: {error:#}");
            eprintln!("blackthorn: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start(options: Options) -> Result<()> {
    if let Some(folder) = &options.export_art {
        println!("Wrote {} files to {}.", Atlas::embedded()?.export(folder)?, folder.display());
        return Ok(());
    }
    let script = options.script.as_deref().map(Script::open).transpose()?;
    let wishes = Wishes {
        display: options.display,
        rotated: options.rotate.map(|degrees| degrees == "180"),
        input: options.input.as_deref(),
        data_folder: None,
        unattended: options.bench || script.is_some(),
    };
    if options.bench {
        return bench::run(platform::open(&wishes)?.as_mut(), &mut std::io::stdout());
    }
    let signals = Signals::watch()?;
    let folder = options.data_dir.or_else(usual_folder).context("HOME is not set; name a folder with --data-dir")?;
    let saves = Saves::open(&folder);
    logging::start(&folder);
    let custom = options.content.or_else(|| Some(folder.join("custom")).filter(|custom| custom.exists()));
    if let Some(custom) = &custom {
        ensure!(custom.is_dir(), "the content folder {} does not exist", custom.display());
    }
    // A fatal error is not visible on a handheld, so bad custom art falls back to the embedded art and a toast.
    let (atlas, trouble) = match custom.as_deref().map(Atlas::customised) {
        Some(Ok(atlas)) => (atlas, None),
        Some(Err(error)) if wishes.unattended => return Err(error),
        failed => (Atlas::embedded()?, failed.and_then(Result::err)),
    };
    let mut platform = platform::open(&Wishes { data_folder: Some(&folder), ..wishes })?;
    let speaker = Speaker::start(options.audio, options.record_audio.as_deref())?;
    let local = options.offline.then_some(Target::Offline).or(options.host.then_some(Target::Host));
    let target = options.server.map(Target::Server).or(local);
    let custom_files = custom.as_deref().map(|folder| local::custom::count(folder) + atlas.custom_files());
    let routes = Box::new(Routes::new(&folder, custom, options.lan));
    let mut app = App::new(atlas.into(), saves, routes, target, options.name);
    if let Some(count) = custom_files {
        let text = format!("Files in use from your content folder: {count}.");
        tracing::info!("{text}");
        app.inform(&text);
    }
    if let Some(trouble) = trouble {
        tracing::error!("{trouble:#}");
        app.complain(&format!("Your art was not used: {trouble:#}"));
    }
    run::play(app, platform.as_mut(), &speaker, script, &signals)
}

fn usual_folder() -> Option<PathBuf> {
    if onion::is_here() {
        return Some(onion::SAVES.into());
    }
    let data = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(data.or_else(|| Some(std::env::home_dir()?.join(".local/share")))?.join("blackthorn"))
}
