//! The download test: eight players in a run, while many clients download the handheld's update from the same core.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use protocol::{FileReply, FileRequest, Manifest, ManifestFile};
use serde_json::Value;

use crate::capacity::{MetricsSample, round_to_hundredths};
use crate::process::ServerBinary;

pub const PLAYERS: u32 = 8;
const PROGRAM_BYTES: u32 = 50_000_000;
const GREETING_BYTES: usize = 10;
const RAMP_UP: Duration = Duration::from_secs(5);

/// Runs `count` downloads for `duration`, on a server with these flags. Returns `load`'s report, plus the server's
/// measurements and the downloads' speeds.
pub fn measure(binary: &ServerBinary, flags: &str, count: u32, duration: Duration) -> Result<Value> {
    write_update(binary)?;
    let server = binary.pinned(0).serve(&format!("--updates updates {flags}"))?;
    let load = binary.pinned(1).start_load(&server, PLAYERS, (RAMP_UP + duration).as_secs())?;
    sleep(RAMP_UP);
    let start = MetricsSample::take(&server)?;
    let deadline = Instant::now() + duration;
    let address = server.address;
    let downloads = Vec::from_iter((0..count).map(|_| thread::spawn(move || download_until(address, deadline))));
    let received =
        downloads.into_iter().map(|it| it.join().expect("a download panicked")).collect::<Result<Vec<_>>>()?;
    let end = MetricsSample::take(&server)?;

    let kb_per_second = |bytes: u64| round_to_hundredths(bytes as f64 / 1000.0 / duration.as_secs_f64());
    let mut report = load.wait_for_report()?;
    report["downloads"] = count.into();
    report["all_downloads_kb_per_s"] = kb_per_second(received.iter().sum()).into();
    report["slowest_download_kb_per_s"] = kb_per_second(received.into_iter().min().unwrap_or(0)).into();
    report["ticks_within_10_ms_percent"] = end.on_time_ticks_percent(&start).into();
    report["cpu_percent"] = end.cpu_percent(&start).into();
    report["peak_mb"] = round_to_hundredths(server.peak_memory_mb()?).into();
    server.stop()?;
    Ok(report)
}

/// Writes an update of the real one's size. A server checks neither its hash nor its signature.
fn write_update(binary: &ServerBinary) -> Result<()> {
    let folder = binary.folder.join("updates");
    let manifest = Manifest {
        product: Manifest::PRODUCT.into(),
        target: String::new(),
        version: env!("CARGO_PKG_VERSION").into(),
        serial: 1,
        files: vec![ManifestFile { name: Manifest::PRODUCT.into(), size: PROGRAM_BYTES, sha256: [0; 32] }],
    };
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(Manifest::FILE), serde_json::to_vec(&manifest)?)?;
    fs::write(folder.join(Manifest::SIGNATURE_FILE), "")?;
    Ok(fs::write(folder.join(Manifest::PRODUCT), vec![1; PROGRAM_BYTES as usize])?)
}

/// Downloads the program again and again, and returns the bytes that had arrived by the deadline.
fn download_until(address: SocketAddr, deadline: Instant) -> Result<u64> {
    let request = FileRequest { name: Manifest::PRODUCT.into(), offset: 0 };
    let expected_reply = FileReply::Size(PROGRAM_BYTES.into()).to_frame();
    let mut buffer = vec![0; 32 * 1024];
    let mut received = 0;
    while Instant::now() < deadline {
        let mut stream = TcpStream::connect(address)?;
        stream.write_all(&[FileRequest::greeting(), request.to_frame()].concat())?;
        let head = &mut buffer[..GREETING_BYTES + expected_reply.len()];
        stream.read_exact(head)?;
        ensure!(head.ends_with(&expected_reply), "a download was refused");
        let mut file = stream.take(PROGRAM_BYTES.into());
        while file.limit() > 0 && Instant::now() < deadline {
            let count = file.read(&mut buffer)?;
            ensure!(count > 0, "a download was cut");
            received += count as u64;
        }
    }
    Ok(received)
}
