//! Tests of self-update against a fake server on loopback, with updates that Debian's `minisign` signs.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use blackthorn::net::transport::Address;
use blackthorn::net::updater::{InstallEvent, Offer, SavedRunPolicy, Updater};
use blackthorn::offline::OfflineWorld;
use blackthorn::platform::update::{Launcher, NativeUpdater};
use parking_lot::Mutex;
use protocol::{FileReply, FileRequest, Manifest, ManifestFile};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_blackthorn");
/// The serial of the program that was unzipped.
const SERIAL: u64 = 10;

/// A server whose game protocol is far newer than the client's.
#[derive(Default)]
struct FakeServer {
    files: BTreeMap<String, Vec<u8>>,
    /// The program's size to announce, if not the true one.
    false_size: Option<u64>,
    /// The offset in the program at which the next download is cut.
    cut_at: Option<usize>,
    /// The offsets at which the program was requested.
    offsets: Vec<u64>,
}

fn serve(server: &Mutex<FakeServer>, mut stream: TcpStream) -> io::Result<()> {
    stream.write_all(b"\x08\0BLKT\x63\0\x63\0")?;
    stream.read_exact(&mut FileRequest::greeting())?;
    loop {
        let mut length = [0; 2];
        stream.read_exact(&mut length)?;
        let mut payload = vec![0; u16::from_le_bytes(length).into()];
        stream.read_exact(&mut payload)?;
        let FileRequest { name, offset } = FileRequest::from_payload(&payload).unwrap();

        let mut server = server.lock();
        let file = server.files[&name].clone();
        let mut size = file.len() as u64;
        let mut cut_at = None;
        if name == Manifest::PRODUCT {
            server.offsets.push(offset);
            size = server.false_size.unwrap_or(size);
            cut_at = server.cut_at.take();
        }
        drop(server);
        stream.write_all(&FileReply::Size(size).to_frame())?;
        stream.write_all(&file[offset as usize..cut_at.unwrap_or(file.len())])?;
        if cut_at.is_some() {
            return Ok(());
        }
    }
}

/// An unzipped game that trusts the key "ours", and its server.
struct Fixture {
    folder: TempDir,
    server: Arc<Mutex<FakeServer>>,
    address: Address,
}

impl Fixture {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().into();
        let fixture = Self { folder: tempfile::tempdir().unwrap(), server: Arc::default(), address };
        let server = fixture.server.clone();
        std::thread::spawn(move || listener.incoming().for_each(|stream| _ = serve(&server, stream.unwrap())));

        for key in ["ours", "spare", "theirs"] {
            fixture.minisign(&format!("-G -W -s {key}.key -p {key}.pub"));
        }
        // The keys are saved as Windows would save them.
        let keys = ["spare.pub", "ours.pub"].map(|file| fixture.read(file)).concat().replace('\n', " \r\n");
        fs::write(fixture.path("update.pub"), format!("\u{feff}{keys}")).unwrap();
        fs::write(fixture.path("serial.txt"), format!("{SERIAL}\r\n")).unwrap();
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn minisign(&self, arguments: &str) {
        let mut command = Command::new("minisign");
        let output = command.args(arguments.split(' ')).current_dir(&self.folder).output().expect("install minisign");
        assert!(output.status.success(), "{output:?}");
    }

    /// Has the server offer `program` as version "v`serial`".
    fn publish(&self, serial: u64, program: &[u8]) {
        self.publish_changed(serial, program, "ours", |_| {});
    }

    fn publish_changed(&self, serial: u64, program: &[u8], key: &str, change: impl FnOnce(&mut Manifest)) {
        let files = [("LICENSES.txt", &b"licences"[..]), (Manifest::PRODUCT, program)];
        let list = |(name, bytes): (&str, &[u8])| ManifestFile {
            name: name.into(),
            size: bytes.len() as u32,
            sha256: Sha256::digest(bytes).into(),
        };
        let mut manifest = Manifest {
            product: Manifest::PRODUCT.into(),
            target: env!("BLACKTHORN_TARGET").into(),
            version: format!("v{serial}"),
            serial,
            files: files.map(list).into(),
        };
        change(&mut manifest);
        fs::write(self.path(Manifest::FILE), serde_json::to_vec(&manifest).unwrap()).unwrap();
        self.minisign(&format!("-S -s {key}.key -m {}", Manifest::FILE));
        let signed = [Manifest::FILE, Manifest::SIGNATURE_FILE].map(|name| (name.into(), self.read(name).into()));
        self.server.lock().files =
            files.map(|(name, bytes)| (name.into(), bytes.into())).into_iter().chain(signed).collect();
    }

    /// Returns the launcher of a game that runs from `slot`, or "." for the unzipped program.
    fn launcher(&self, slot: &str) -> Launcher {
        Launcher::new(self.folder.path().into(), slot, self.path("status"))
    }

    fn updater(&self, slot: &str) -> NativeUpdater {
        NativeUpdater::new(Some(self.launcher(slot)), OfflineWorld::new(&self.path("saves"), None))
    }

    fn check(&self, slot: &str) -> Result<Offer, String> {
        self.updater(slot).check(&self.address).recv().unwrap().map_err(|no_offer| no_offer.reason)
    }

    /// Installs the offer, and returns the events up to the first that `is_last`, or all of them.
    fn install_until(&self, slot: &str, is_last: impl Fn(&InstallEvent) -> bool) -> Vec<InstallEvent> {
        let mut events = Vec::new();
        for event in self.updater(slot).install(&self.address, &self.check(slot).unwrap(), SavedRunPolicy::Stop) {
            events.push(event);
            if events.last().is_some_and(&is_last) {
                break;
            }
        }
        events
    }

    fn install(&self, slot: &str) -> InstallEvent {
        self.install_until(slot, |_| false).pop().unwrap()
    }

    fn slot_state(&self, slot: &str) -> String {
        self.read(&format!("{slot}.txt")).split_whitespace().nth(1).unwrap_or("empty").into()
    }
}

fn write_script(path: &Path, text: &str) {
    // `install` writes the file, because a descriptor that this process held could leak into another test's child.
    let mut install =
        Command::new("install").args(["-D", "/dev/stdin"]).arg(path).stdin(Stdio::piped()).spawn().unwrap();
    install.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(install.wait().unwrap().success());
}

#[test]
fn updates_alternate_between_the_slots_and_a_failed_one_is_remembered() {
    let fixture = Fixture::new();
    for (serial, running, spare) in [(11, ".", "slot-a"), (12, "slot-a", "slot-b"), (13, "slot-b", "slot-a")] {
        fixture.publish(serial, format!("program {serial}").as_bytes());
        let running_program = fixture.read(&format!("{running}/blackthorn"));
        assert_eq!(fixture.install(running), InstallEvent::Installed);
        assert_eq!(fixture.read(&format!("{running}/blackthorn")), running_program);
        assert_eq!(fixture.read(&format!("{spare}/blackthorn")), format!("program {serial}"));
        assert_ne!(fixture.path(spare).join("blackthorn").metadata().unwrap().permissions().mode() & 0o100, 0);

        assert!(fixture.launcher(spare).is_first_start());
        assert_eq!(fixture.launcher(spare).confirm_start(), None);
        assert_eq!(fixture.slot_state(spare), "good");
        assert!(fixture.check(spare).unwrap_err().contains("the version that you have"));
    }

    fs::write(fixture.path("slot-b.txt"), "12 good 2 v12").unwrap();
    assert_eq!(fixture.launcher("slot-b").confirm_start().as_deref(), Some("v13"));
    assert!(fixture.read("slot-b.txt").contains("12 good 0 v12"));
    assert_eq!(fixture.launcher("slot-b").confirm_start(), None);
    assert!(fixture.check("slot-b").unwrap().has_failed_before);
}

#[test]
fn a_manifest_that_is_foreign_changed_or_old_is_refused_with_the_cause() {
    let fixture = Fixture::new();
    let refusal = |key, change: fn(&mut Manifest)| {
        fixture.publish_changed(SERIAL + 1, b"program", key, change);
        fixture.check(".").unwrap_err()
    };
    assert!(refusal("theirs", |_| {}).contains("a key that this game does not know"));
    assert!(refusal("ours", |it| it.target = "mips".into()).contains("another program or kind of device"));
    assert!(refusal("ours", |it| it.product = "LICENSES.txt".into()).contains("another program or kind of device"));
    assert!(refusal("ours", |it| it.serial = SERIAL - 1).contains("The server is too old"));
    assert!(refusal("ours", |it| it.files[0].name = "../launch.sh".into()).contains("a file's name"));

    for (padding, cause) in [(1, "changed since it was signed"), (20_000, "where 16384 are allowed")] {
        fixture.publish(SERIAL + 1, b"program");
        fixture.server.lock().files.get_mut(Manifest::FILE).unwrap().extend(vec![b' '; padding]);
        assert!(fixture.check(".").unwrap_err().contains(cause));
    }

    fixture.publish(SERIAL + 1, b"program");
    fs::write(fixture.path("update.pub"), "").unwrap();
    assert!(fixture.check(".").unwrap_err().contains("update.pub holds no key"));
    fs::remove_file(fixture.path("update.pub")).unwrap();
    assert!(fixture.check(".").unwrap_err().contains("has version v11 of the game, and yours is 0."));
}

#[test]
fn a_changed_or_endless_file_is_refused_and_the_true_one_then_installs() {
    let fixture = Fixture::new();
    for (sent, false_size, cause) in [
        (b"pr0gram".to_vec(), None, "its file blackthorn is not the one that was signed"),
        (vec![0; 1 << 20], Some(u64::MAX), "sends 18446744073709551615 bytes for blackthorn, where 7 are allowed"),
        (vec![0; 1 << 20], Some(7), "its file blackthorn is not the one that was signed"),
    ] {
        fixture.publish(SERIAL + 1, b"program");
        fixture.server.lock().files.insert(Manifest::PRODUCT.into(), sent);
        fixture.server.lock().false_size = false_size;
        let ending = fixture.install(".");
        assert!(matches!(&ending, InstallEvent::Failed(reason) if reason.contains(cause)), "{ending:?}");
        assert_eq!((fixture.slot_state("slot-a"), fixture.read("slot-a/blackthorn").len()), ("loading".into(), 7));
    }
    fixture.publish(SERIAL + 1, b"program");
    assert_eq!(fixture.install("."), InstallEvent::Installed);
}

#[test]
fn a_cut_download_resumes_by_itself_and_after_a_stop() {
    let program: Vec<u8> = (0..100_000_u32).flat_map(u32::to_le_bytes).collect();
    for does_player_stop in [false, true] {
        let fixture = Fixture::new();
        fixture.publish(SERIAL + 1, &program);
        fixture.server.lock().cut_at = Some(123_457);
        let is_interruption = |event: &InstallEvent| matches!(event, InstallEvent::Interrupted(_));
        let events = fixture.install_until(".", |event| does_player_stop && is_interruption(event));
        assert!(events.iter().any(is_interruption));
        let ending = if does_player_stop { fixture.install(".") } else { events.last().unwrap().clone() };
        assert_eq!((ending, &fixture.server.lock().offsets[..2]), (InstallEvent::Installed, &[0, 123_457][..]));
        assert_eq!(fs::read(fixture.path("slot-a/blackthorn")).unwrap(), program);
    }
}

#[test]
fn the_real_launcher_and_game_update_restart_rejoin_and_roll_back() {
    let fixture = Fixture::new();
    // Each version is a script that runs the real game with a script of its own.
    let version = |name: &str, flags: &str, script: &str| {
        fs::write(fixture.path(name), script.replace(';', "\n")).unwrap();
        format!(
            "#!/bin/sh\nexec '{PROGRAM}' --display headless --audio none --data-dir saves --script {name} {flags}\n"
        )
    };
    let launch = || {
        let path = format!("{}:{}", fixture.path("bin").display(), std::env::var("PATH").unwrap());
        let mut launcher = Command::new("sh");
        launcher.arg(fixture.path("launch.sh")).env("PATH", path).env("TMPDIR", fixture.folder.path());
        String::from_utf8(launcher.output().unwrap().stdout).unwrap()
    };
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../toolchain/handheld/launch.sh"), fixture.path("launch.sh"))
        .unwrap();
    // The real `sync` would wait for every disk of the host.
    write_script(&fixture.path("bin/sync"), "#!/bin/sh\n");
    let accept = format!("until update; {} until title", "wait 300; tap A;".repeat(100));
    write_script(&fixture.path("blackthorn"), &version("old.txt", &format!("--server {}", fixture.address), &accept));

    fixture.publish(SERIAL + 1, version("new.txt", "", "until error; state").as_bytes());
    let shown = launch();
    assert!(shown.contains(&fixture.address.to_string()) && shown.contains("that you have"), "{shown}");
    assert_eq!(fixture.slot_state("slot-a"), "good");

    fixture.publish(SERIAL + 2, b"#!/bin/sh\nkill -SEGV $$\n");
    assert_eq!(fixture.install("slot-a"), InstallEvent::Installed);
    version("new.txt", "", "until rollback; state; tap A; until title");
    assert!(launch().contains("Version v12 failed"));
    assert_eq!(["slot-a", "slot-b"].map(|slot| fixture.slot_state(slot)), ["good", "failed"]);
}
