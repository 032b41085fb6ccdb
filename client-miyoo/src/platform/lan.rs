//! Searches the local network for servers with a short UDP broadcast.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use protocol::Beacon;

use crate::net::discovery::DiscoveryReceiver;

const SEARCH_DURATION: Duration = Duration::from_millis(1500);
/// Wi-Fi does not resend a broadcast that is lost, so the query is repeated.
const QUERY_INTERVAL: Duration = Duration::from_millis(250);

/// Starts a search on a thread. It queries `lan`, or broadcasts if that IP address is unspecified.
pub fn search_udp(lan: SocketAddr) -> DiscoveryReceiver {
    let (answers, search) = mpsc::channel();
    std::thread::spawn(move || query_and_listen(lan, &answers).map_err(|error| answers.send(Err(error))));
    search
}

/// Returns this device's address as others on `lan` would enter it. It connects a UDP socket, which sends nothing, and
/// reads the local address that the system has chosen for it.
pub(crate) fn own_address(lan: SocketAddr) -> io::Result<SocketAddr> {
    let (socket, query_address) = open_socket(lan)?;
    socket.connect(query_address)?;
    Ok(SocketAddr::new(socket.local_addr()?.ip(), lan.port()))
}

/// Returns a UDP socket and the address to send queries to.
fn open_socket(lan: SocketAddr) -> io::Result<(UdpSocket, SocketAddr)> {
    let socket = match lan.ip() {
        ip if ip.is_loopback() => UdpSocket::bind((ip, 0))?,
        ip if ip.is_ipv6() && !ip.is_unspecified() => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0))?,
        _ => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?,
    };
    socket.set_broadcast(true)?;
    Ok((socket, if lan.ip().is_unspecified() { (Ipv4Addr::BROADCAST, lan.port()).into() } else { lan }))
}

fn query_and_listen(lan: SocketAddr, answers: &Sender<io::Result<(SocketAddr, Beacon)>>) -> io::Result<()> {
    let (socket, query_address) = open_socket(lan)?;
    let began = Instant::now();
    let mut datagram = [0; 256];
    socket.set_read_timeout(Some(QUERY_INTERVAL / 5))?;
    let mut next_query = began;
    while began.elapsed() < SEARCH_DURATION {
        if Instant::now() >= next_query {
            socket.send_to(&Beacon::query(), query_address)?;
            next_query = Instant::now() + QUERY_INTERVAL;
        }
        if let Ok((length, server)) = socket.recv_from(&mut datagram)
            && let Some(beacon) = Beacon::parse(&datagram[..length])
            && answers.send(Ok((server, beacon))).is_err()
        {
            break;
        }
    }
    Ok(())
}
