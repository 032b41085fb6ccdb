//! The socket floor: the processor time that a server with no game would spend on each player's socket. The server's
//! cost is stated as a multiple of it, which varies less between machines than a time does.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use game::content::TICK_RATE;
use rustix::thread::{CpuSet, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};

const PLAYERS: u32 = 1000;
const SECONDS: u32 = 10;
const INPUT_BYTES: usize = 27;
const SNAPSHOT_BYTES: usize = 80;

/// Returns the microseconds per player per second that one core spends on 30 reads and 15 writes over loopback TCP.
pub fn measure() -> Result<f64> {
    rlimit::increase_nofile_limit(u64::from(3 * PLAYERS))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (mut client_ends, mut server_ends) = (Vec::new(), Vec::new());
    for _ in 0..PLAYERS {
        client_ends.push(TcpStream::connect(listener.local_addr()?)?);
        server_ends.push(listener.accept()?.0);
    }
    for socket in client_ends.iter().chain(&server_ends) {
        socket.set_nodelay(true)?;
        socket.set_nonblocking(true)?;
    }
    let mut buffer = [0; 4096];
    // A read that finds nothing fails, and costs what it would cost a server.
    let serve = move |mut socket: &TcpStream, has_snapshot: bool| {
        let _ = socket.read(&mut buffer);
        if has_snapshot {
            let _ = socket.write(&[0; SNAPSHOT_BYTES]);
        }
    };
    let play = move |mut socket: &TcpStream, has_snapshot: bool| {
        if has_snapshot {
            let _ = socket.read(&mut buffer);
        }
        let _ = socket.write(&[0; INPUT_BYTES]);
    };
    let [server_time, client_time] = thread::scope(|scope| {
        [scope.spawn(|| tick_on_core(0, &server_ends, serve)), scope.spawn(|| tick_on_core(1, &client_ends, play))]
            .map(|thread| thread.join().map_err(|_| anyhow!("a thread of the socket floor panicked"))?)
    });
    client_time?;
    Ok(1e6 * server_time?.as_secs_f64() / f64::from(PLAYERS * SECONDS))
}

/// Calls `visit` with each socket on each tick, and tells it whether that socket has a snapshot on that tick. Returns
/// the thread's processor time.
fn tick_on_core(core: usize, sockets: &[TcpStream], mut visit: impl FnMut(&TcpStream, bool)) -> Result<Duration> {
    let mut cores = CpuSet::new();
    cores.set(core);
    sched_setaffinity(None, &cores)?;
    let start = Instant::now();
    for tick in 1..=SECONDS * TICK_RATE {
        thread::sleep((Duration::from_secs(tick.into()) / TICK_RATE).saturating_sub(start.elapsed()));
        for (phase, socket) in (tick..).zip(sockets) {
            visit(socket, phase % 2 == 0);
        }
    }
    Ok(clock_gettime(ClockId::ThreadCPUTime).try_into()?)
}
