//! Audio output through the Miyoo's `audioserver`, which owns the hardware and takes OSS requests over three FIFOs.
//! Onion, MinUI and Allium all start it.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::audio::{Block, SAMPLE_RATE_HZ};

pub(crate) const FIFO_FOLDER: &str = "/tmp";
const REQUEST_FIFO: &str = "audio_fifo_ioctl_req";
const REPLY_FIFO: &str = "audio_fifo_ioctl_res";
const SAMPLE_FIFO: &str = "audio_fifo_server";

const SNDCTL_DSP_SPEED: u32 = 0xC004_5002;
const SNDCTL_DSP_SETFMT: u32 = 0xC004_5005;
const SNDCTL_DSP_CHANNELS: u32 = 0xC004_5006;
const AFMT_S16_LE: u32 = 0x10;

/// The OSS requests that set the format (signed 16-bit), channel count and sample rate. All three are sent, because the
/// previous program's settings persist.
const SETTINGS: [(u32, u32); 3] =
    [(SNDCTL_DSP_SETFMT, AFMT_S16_LE), (SNDCTL_DSP_CHANNELS, 2), (SNDCTL_DSP_SPEED, SAMPLE_RATE_HZ)];
const REPLY_TIMEOUT_MS: i32 = 500;
const WRITE_TIMEOUT_MS: i32 = 200;
/// The sample pipe's size. It is the minimum, because everything buffered in it adds latency.
const PIPE_BYTES: usize = 4096;

pub(crate) struct AudioServer {
    samples: File,
    /// The request and reply FIFOs, held open because the server reads end-of-file if they close.
    _control: [File; 2],
}

impl AudioServer {
    /// Connects to the server and configures it. The FIFOs outlive a dead server, so only a reply proves that it runs.
    pub fn open(folder: &Path) -> Result<Self> {
        let [mut requests, mut replies, samples] =
            [open_fifo(folder, REQUEST_FIFO)?, open_fifo(folder, REPLY_FIFO)?, open_fifo(folder, SAMPLE_FIFO)?];
        let mut reply = [0; 28];
        while replies.read(&mut reply).is_ok_and(|count| count > 0) {}
        for (code, value) in SETTINGS {
            let request = [code, value, 0, 0, 0, size_of::<u32>() as u32].map(u32::to_le_bytes);
            requests.write_all(request.as_flattened()).context("it takes no requests")?;
            ensure!(wait_until_ready(&replies, PollFlags::IN, REPLY_TIMEOUT_MS)?, "it does not answer");
            replies.read_exact(&mut reply).context("its answer is cut short")?;
            ensure!(i32::from_le_bytes([reply[0], reply[1], reply[2], reply[3]]) >= 0, "it refuses request {code:#x}");
        }
        if let Err(error) = rustix::pipe::fcntl_setpipe_size(&samples, PIPE_BYTES) {
            tracing::info!("sound will lag, because its pipe cannot be shortened: {error}");
        }
        Ok(Self { samples, _control: [requests, replies] })
    }

    /// Writes one block, whole or not at all. Drops it if the pipe stays full for `WRITE_TIMEOUT_MS`.
    pub fn play(&mut self, block: &Block) -> Result<()> {
        loop {
            match self.samples.write(bytemuck::cast_slice(block)) {
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error.into()),
                Err(_) if wait_until_ready(&self.samples, PollFlags::OUT, WRITE_TIMEOUT_MS)? => {}
                _ => return Ok(()),
            }
        }
    }
}

fn open_fifo(folder: &Path, name: &str) -> Result<File> {
    let path = folder.join(name);
    let is_fifo = path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo());
    ensure!(is_fifo, "{} is not a FIFO", path.display());
    Ok(File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path)?)
}

/// Polls `file`, and returns whether it became ready before the timeout.
fn wait_until_ready(file: &File, ready: PollFlags, timeout_ms: i32) -> Result<bool> {
    let timeout = Timespec { tv_sec: 0, tv_nsec: (timeout_ms * 1_000_000).into() };
    Ok(rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(file, ready)], Some(&timeout)))? > 0)
}

#[cfg(test)]
mod tests {
    use rustix::fs::{CWD, Mode, mkfifoat};

    use super::*;

    fn create_fifos() -> (tempfile::TempDir, [File; 3]) {
        let folder = tempfile::tempdir().unwrap();
        let ends = [REQUEST_FIFO, REPLY_FIFO, SAMPLE_FIFO].map(|name| {
            mkfifoat(CWD, folder.path().join(name), Mode::RWXU).unwrap();
            File::options().read(true).write(true).open(folder.path().join(name)).unwrap()
        });
        (folder, ends)
    }

    fn reply(result: i32) -> Vec<u8> {
        // The real server sends a stale errno even on success.
        [result.to_le_bytes().to_vec(), 11i32.to_le_bytes().to_vec(), vec![0; 20]].concat()
    }

    /// Spawns a fake server that answers `count` requests with `result`, and returns the requests in hex.
    fn spawn_fake_server(
        mut requests: File,
        mut replies: File,
        result: i32,
        count: usize,
    ) -> std::thread::JoinHandle<Vec<String>> {
        let answer = move |_| {
            let mut request = [0; 24];
            requests.read_exact(&mut request).unwrap();
            replies.write_all(&reply(result)).unwrap();
            hex::encode(request)
        };
        std::thread::spawn(move || (0..count).map(answer).collect())
    }

    #[test]
    fn a_live_server_is_set_up_and_gets_the_samples_until_it_stops_reading() {
        let (folder, [requests, mut replies, mut samples]) = create_fifos();
        replies.write_all(&reply(-1)).unwrap();
        let server = spawn_fake_server(requests, replies, 0, 3);
        let mut output = AudioServer::open(folder.path()).unwrap();
        let padding = "00000000000000000000000004000000";
        assert_eq!(
            server.join().unwrap(),
            ["055004c010000000", "065004c002000000", "025004c080bb0000"].map(|head| format!("{head}{padding}"))
        );

        for block in 1..=5 {
            output.play(&[[block, -block]; 256]).unwrap();
        }
        let mut received = [0; 8192];
        assert_eq!(samples.read(&mut received).unwrap(), PIPE_BYTES, "the fifth block had no room, and was dropped");
        assert_eq!((&received[..4], &received[4092..4096]), (&[1, 0, 0xff, 0xff][..], &[4, 0, 0xfc, 0xff][..]));
        output.play(&[[6, 6]; 256]).unwrap();
        assert_eq!((samples.read(&mut received).unwrap(), received[0]), (1024, 6));
    }

    #[test]
    fn a_dead_server_is_not_mistaken_for_a_live_one_by_its_last_reply() {
        let (folder, [_requests, mut replies, _samples]) = create_fifos();
        replies.write_all(&[reply(0), reply(0), reply(0)].concat()).unwrap();
        assert_eq!(AudioServer::open(folder.path()).err().unwrap().to_string(), "it does not answer");
    }

    #[test]
    fn a_refusal_is_an_error() {
        let (folder, [requests, replies, _samples]) = create_fifos();
        let server = spawn_fake_server(requests, replies.try_clone().unwrap(), -1, 1);
        assert!(AudioServer::open(folder.path()).err().unwrap().to_string().contains("refuses"));
        server.join().unwrap();
    }

    #[test]
    fn what_is_not_a_fifo_is_neither_made_nor_written() {
        let folder = tempfile::tempdir().unwrap();
        assert!(AudioServer::open(folder.path()).is_err() && folder.path().read_dir().unwrap().next().is_none());
        File::create(folder.path().join(REQUEST_FIFO)).unwrap();
        assert!(AudioServer::open(folder.path()).err().unwrap().to_string().ends_with("is not a FIFO"));
    }
}
