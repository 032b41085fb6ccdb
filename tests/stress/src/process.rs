//! Runs the server's binary as a child process, and reads its log, metrics and memory use.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// The command that runs the server, and its working folder, which holds the data folder and the log.
#[derive(Clone)]
pub struct ServerBinary {
    argv: Vec<String>,
    pub folder: PathBuf,
}

impl ServerBinary {
    /// `argv` is the command without the server's arguments. It may begin with an emulator.
    pub fn new(argv: impl IntoIterator<Item = impl Into<String>>, folder: &Path) -> Self {
        Self { argv: argv.into_iter().map(Into::into).collect(), folder: folder.into() }
    }

    /// Returns a copy that runs on one processor core.
    pub fn pinned(&self, core: u8) -> Self {
        let taskset = ["taskset".into(), "--cpu-list".into(), core.to_string()];
        Self::new(taskset.into_iter().chain(self.argv.clone()), &self.folder)
    }

    /// Writes the test content (small maps, weak enemies and rich loot), and returns a copy of this command that uses
    /// it.
    pub fn with_fast_content(&self) -> Result<Self> {
        crate::fast_content::write(&self.folder.join("fast-content"))?;
        Ok(Self::new(self.argv.iter().map(String::as_str).chain(["--content", "fast-content"]), &self.folder))
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.join("blackthorn-data")
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.argv[0]);
        command.args(&self.argv[1..]).args(arguments.split_whitespace()).current_dir(&self.folder);
        command
    }

    /// Runs a subcommand and returns its stdout. On failure the error is its stderr followed by its stdout.
    pub fn run(&self, arguments: &str) -> Result<String> {
        let output = self.command(arguments).output().with_context(|| format!("cannot run {}", self.argv[0]))?;
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        if output.status.success() { Ok(stdout) } else { bail!("{stderr}{stdout}") }
    }

    /// Starts a server on loopback, on ports that the system assigns.
    pub fn serve(&self, flags: &str) -> Result<ServerProcess> {
        let mut command = self.command(&format!("--listen 127.0.0.1:0 --metrics 127.0.0.1:0 {flags}"));
        let log = self.folder.join("server.log");
        let mut child = KillOnDrop(command.stdout(Stdio::piped()).stderr(File::create(&log)?).spawn()?);
        let lines = BufReader::new(child.0.stdout.take().context("no pipe")?).lines().map_while(Result::ok);
        let banner: Vec<String> = lines.take_while(|line| !line.starts_with("Data folder")).collect();
        let after = |start: &str| {
            let found = banner.iter().find_map(|line| line.strip_prefix(start));
            found.with_context(|| fs::read_to_string(&log).unwrap_or_default())
        };
        let address = after("Listening on ")?.parse()?;
        let fingerprint = after("Fingerprint: ")?.into();
        let metrics_address = after("Metrics: http://")?.trim_end_matches("/metrics").parse()?;
        Ok(ServerProcess { child, address, fingerprint, metrics_address, log })
    }

    /// Starts the `load` subcommand, which plays `players` bots against `server`.
    pub fn start_load(&self, server: &ServerProcess, players: u32, seconds: u64) -> Result<LoadProcess> {
        let mut command =
            self.command(&format!("load --server {} --players {players} --seconds {seconds}", server.address));
        let log = File::create(self.folder.join("load.log"))?;
        Ok(LoadProcess { child: KillOnDrop(command.stdout(Stdio::piped()).stderr(log).spawn()?) })
    }
}

/// A child process that is killed and reaped on drop.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct LoadProcess {
    child: KillOnDrop,
}

impl LoadProcess {
    /// Waits for `load` to exit, and returns its JSON report.
    pub fn wait_for_report(mut self) -> Result<Value> {
        serde_json::from_reader(self.child.0.stdout.take().context("no pipe")?).context("load printed no report")
    }
}

/// A running server. Dropping it sends SIGKILL.
pub struct ServerProcess {
    child: KillOnDrop,
    pub address: SocketAddr,
    pub fingerprint: String,
    pub metrics_address: SocketAddr,
    log: PathBuf,
}

impl ServerProcess {
    /// Sends a signal by name, such as "TERM".
    pub fn signal(&self, name: &str) -> Result<()> {
        Ok(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.0.id())]).status().map(drop)?)
    }

    /// Sends SIGTERM, waits for a successful exit, and returns the whole log.
    pub fn stop(self) -> Result<String> {
        self.stop_with_signal("TERM")
    }

    pub fn stop_with_signal(mut self, signal: &str) -> Result<String> {
        self.signal(signal)?;
        let status = self.child.0.wait()?;
        ensure!(status.success(), "the server ended with {status}: {}", self.log()?);
        self.log()
    }

    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.log)?)
    }

    /// Sends an HTTP GET to the metrics address, and returns the status code and the body.
    pub fn http_get(&self, path: &str) -> Result<(u16, String)> {
        let mut stream = TcpStream::connect(self.metrics_address)?;
        let mut response = String::new();
        stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut response)?;
        let (head, body) = response.split_once("\r\n\r\n").context("the metrics endpoint's response is not HTTP")?;
        Ok((head.split(' ').nth(1).unwrap_or_default().parse()?, body.into()))
    }

    /// Returns every metric, keyed by its name and labels.
    pub fn metrics(&self) -> Result<BTreeMap<String, f64>> {
        let (_, text) = self.http_get("/metrics")?;
        let samples = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
        samples.map(|(name, value)| Ok((name.into(), value.parse()?))).collect()
    }

    /// Returns the peak resident memory, in MB.
    pub fn peak_memory_mb(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.0.id()))?;
        let kib = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(kib.context("/proc has no VmHWM")?.parse::<f64>()? * 1024.0 / 1e6)
    }
}
