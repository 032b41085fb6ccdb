//! The `blackthorn` binary: parses the command line and starts the client.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use blackthorn::app::{App, AppDeps, LaunchView};
use blackthorn::dev::script::Script;
use blackthorn::dev::{bench, determinism};
use blackthorn::gfx::atlas::Atlas;
use blackthorn::net::transport::{Address, ServerTarget};
use blackthorn::net::updater::NoUpdater;
use blackthorn::offline::{self, NativeNetwork, OfflineWorld, args, memory};
use blackthorn::platform::linux::asset_paging;
use blackthorn::platform::linux::audio_thread::{AudioBackend, AudioThread};
use blackthorn::platform::linux::signals::Signals;
use blackthorn::platform::packs::PackFolder;
use blackthorn::platform::report::DeviceReport;
use blackthorn::platform::update::{Launcher, NativeUpdater, RESTART_EXIT_CODE};
use blackthorn::platform::{self, DisplayBackend, PlatformOptions, data_folder, entropy, logging, main_loop};
use blackthorn::saves::{StyleId, Zoom};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use strum::VariantNames;

/// Blackthorn: take your gear into the dungeon, get greedy, and get out.
#[derive(Parser)]
#[command(name = "blackthorn", version)]
struct Args {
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
    /// [default: ~/.local/share/blackthorn, or the handheld's saves folder]
    #[arg(long, value_name = "DIR", value_parser = args::path_parser())]
    data_dir: Option<PathBuf>,

    /// A folder of sprites, and of content for the offline world, that replace the built-in ones
    /// [default: the data folder's "custom", if there is one]
    #[arg(long, value_name = "DIR", value_parser = args::path_parser())]
    content: Option<PathBuf>,

    /// Write every sprite into this folder as a PNG, to edit and use with --content, and exit
    #[arg(long, value_name = "DIR", exclusive = true, value_parser = args::path_parser())]
    export_art: Option<PathBuf>,

    /// Play the character with this name, creating it if needed
    #[arg(long)]
    name: Option<String>,

    /// The style to draw the world in, for this launch
    #[arg(long, value_parser = PossibleValuesParser::new(StyleId::VARIANTS).try_map(|name| name.parse::<StyleId>()))]
    style: Option<StyleId>,

    /// The zoom, from 1 (far) to 3 (near), for this launch
    #[arg(long, value_name = "1|2|3", value_parser = clap::value_parser!(u8).try_map(Zoom::try_from))]
    zoom: Option<Zoom>,

    /// The display to draw on
    #[arg(long, value_enum, default_value_t = DisplayBackend::Auto)]
    display: DisplayBackend,

    /// Rotate the framebuffer's image by this many degrees [default: 180 on a Miyoo, 0 elsewhere]
    #[arg(long, value_enum)]
    rotate: Option<Rotation>,

    /// The evdev device to read buttons from, when using the framebuffer
    #[arg(long, value_name = "DEVICE")]
    input: Option<PathBuf>,

    /// The audio output
    #[arg(long, value_enum, default_value_t = AudioBackend::Auto)]
    audio: AudioBackend,

    /// Read input from this script file, or from standard input for "-", and exit at its end
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,

    /// Also write the sound to this file
    #[arg(long, value_name = "FILE.wav")]
    record_audio: Option<PathBuf>,

    /// Time whole frames of fixed scenes, and print a line of JSON for each
    #[arg(long, conflicts_with_all = ["script", "server"])]
    bench: bool,

    /// Have bots play fixed seeds, print results that must be the same on every machine, and exit
    #[arg(long, exclusive = true)]
    determinism: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Rotation {
    #[value(name = "0")]
    Upright,
    #[value(name = "180")]
    UpsideDown,
}

fn main() -> ExitCode {
    match start(args::parse()) {
        Ok(code) => code,
        Err(error) => {
            tracing::info!("stopped: {error:#}");
            eprintln!("blackthorn: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start(args: Args) -> Result<ExitCode> {
    if let Some(folder) = &args.export_art {
        println!("Wrote {} files to {}.", Atlas::embedded()?.export(folder)?, folder.display());
        return Ok(ExitCode::SUCCESS);
    }
    if args.determinism {
        return determinism::run(&mut std::io::stdout()).map(|()| ExitCode::SUCCESS);
    }
    asset_paging::start_unmapping()?;
    let script = args.script.as_deref().map(Script::open).transpose()?;
    let platform_options = PlatformOptions {
        display: args.display,
        rotated: args.rotate.map(|rotation| rotation == Rotation::UpsideDown),
        input: args.input.as_deref(),
        data_folder: None,
        unattended: args.bench || script.is_some(),
    };
    let launch_view = LaunchView { style: args.style, zoom: args.zoom };
    if args.bench {
        bench::run(platform::open(&platform_options)?.as_mut(), launch_view, &mut std::io::stdout())?;
        return Ok(ExitCode::SUCCESS);
    }
    play(&args, platform_options, launch_view, script)
}

fn play(
    args: &Args,
    platform_options: PlatformOptions,
    launch_view: LaunchView,
    script: Option<Script>,
) -> Result<ExitCode> {
    let signals = Signals::register()?;
    let folder = args.data_dir.clone().or_else(data_folder::default_path);
    let folder = folder.context("HOME is not set; name a folder with --data-dir")?;
    let launcher = Launcher::from_environment();
    logging::start(&folder);
    let custom = args.content.clone().or_else(|| Some(folder.join("custom")).filter(|custom| custom.exists()));
    if let Some(custom) = &custom {
        ensure!(custom.is_dir(), "the content folder {} does not exist", custom.display());
    }
    // A fatal error is not visible on a handheld, so bad custom art falls back to the embedded art and a toast.
    let (atlas, art_error) = match custom.as_deref().map(Atlas::with_overrides) {
        Some(Ok(atlas)) => (atlas, None),
        Some(Err(error)) if platform_options.unattended => return Err(error),
        failed => (Atlas::embedded()?, failed.and_then(Result::err)),
    };
    let mut platform = platform::open(&PlatformOptions { data_folder: Some(&folder), ..platform_options })?;
    let speaker = AudioThread::start(args.audio, args.record_audio.as_deref())?;
    let mut report = DeviceReport::new(&folder, launcher.as_ref().map(Launcher::game_folder));
    let mut run =
        |app: &mut App, script| main_loop::run(app, platform.as_mut(), &speaker, script, &signals, &mut report);

    let custom_files =
        custom.as_deref().map(|folder| offline::content_dir::count_tables(folder) + atlas.override_file_count());
    let packs = || Box::new(PackFolder::new(&folder, custom.clone().filter(|_| art_error.is_none())));
    let mut problems = packs().misplaced();
    problems.extend(custom.as_deref().and_then(catalogue_problem));
    let world = OfflineWorld::new(&folder, custom.clone());
    let atlas = Rc::new(atlas);
    let deps = |saves, updater| AppDeps {
        atlas: atlas.clone(),
        packs: packs(),
        launch_view,
        saves,
        network: Box::new(NativeNetwork::new(world.clone(), args.lan)),
        updater,
        seed: entropy::seed(),
    };

    // A new version changes no save until it has had a good start, so that the old version can still take over.
    if launcher.as_ref().is_some_and(Launcher::is_first_start) {
        let mut app = App::new(deps(data_folder::preview_saves(&folder), Box::new(NoUpdater)), None, None);
        app.show_first_start();
        run(&mut app, None)?;
        if !app.has_quit() {
            return Ok(ExitCode::SUCCESS);
        }
    }
    let failed_version = launcher.as_ref().and_then(Launcher::confirm_start);
    let saves = data_folder::open_saves(&folder);

    let local = args.offline.then_some(ServerTarget::Offline).or(args.host.then_some(ServerTarget::Host));
    let target = args.server.clone().map(ServerTarget::Server).or(local);
    let updater = Box::new(NativeUpdater::new(launcher.clone(), world.clone()));
    let mut app = App::new(deps(saves, updater), target, args.name.clone());
    if let Some(failed_version) = failed_version {
        app.show_rollback(failed_version);
    } else if let Some(rejoin) = launcher.as_ref().and_then(|launcher| launcher.rejoin.clone()) {
        app.rejoin(rejoin);
    }
    for message in problems {
        tracing::error!("{message}");
        app.show_error(&message);
    }
    if let Some(count) = custom_files {
        let text = format!("Files in use from your content folder: {count}.");
        tracing::info!("{text}");
        app.show_message(&text);
    }
    if let Some(art_error) = &art_error {
        tracing::error!("{art_error:#}");
        app.show_error(&format!("Your art was not used: {art_error:#}"));
    }
    memory::release_start_up_pages();
    run(&mut app, script)?;
    match launcher.zip(app.take_restart()) {
        Some((launcher, rejoin)) => launcher.prepare_restart(&rejoin).map(|()| RESTART_EXIT_CODE.into()),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Returns the message for a content folder's catalogue, if it has one that cannot be used.
fn catalogue_problem(custom: &Path) -> Option<String> {
    if let Ok(None) = offline::catalogue_file::find(custom) {
        return None;
    }
    // Content that does not load is reported when the offline world is opened.
    let mut content = offline::content_dir::load(Some(custom)).ok()?;
    let error = format!("{:#}", offline::catalogue_file::apply(&mut content, None, Some(custom)).err()?);
    Some(format!("Your catalogue was not used: {}", error.replace(&format!("{}/", custom.display()), "")))
}
