//! The fuzz targets for outside services: the replies of chain daemons and payment providers, and a relay's messages.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;

use game::content::Content;
use parking_lot::Mutex;
use server::connectors::fuzzing::{HttpServices, filter_relay_message};

/// The bodies with which the stand-in service answers the next requests.
static REPLIES: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());

static SERVICES: LazyLock<HttpServices> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    let url = format!("http://{}", listener.local_addr().expect("the listener has an address"));
    thread::spawn(move || listener.incoming().flatten().for_each(|socket| _ = thread::spawn(|| answer(socket))));
    HttpServices::new(&url, &Content::embedded().expect("the built-in content is valid")).expect("the URL is valid")
});

/// Answers each request on a connection with the next of `REPLIES`, or with an empty body.
fn answer(socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(&socket);
    let (mut line, mut body_bytes) = (String::new(), 0);
    while reader.read_line(&mut line)? > 0 {
        if let Some(length) = line.to_lowercase().strip_prefix("content-length:") {
            body_bytes = length.trim().parse().map_err(io::Error::other)?;
        } else if line == "\r\n" {
            reader.read_exact(&mut vec![0; std::mem::take(&mut body_bytes)])?;
            let body = REPLIES.lock().pop_front().unwrap_or_default();
            let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
            (&socket).write_all(&[head.as_bytes(), &body].concat())?;
        }
        line.clear();
    }
    Ok(())
}

/// The input's first line names a call, and each further line is the body of one reply to it.
pub fn replies(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let name = String::from_utf8_lossy(lines.next().unwrap_or_default());
    *REPLIES.lock() = lines.map(Vec::from).collect();
    SERVICES.call(&name)
}

pub fn reply_seeds() -> Vec<Vec<u8>> {
    include_str!("../seeds/replies.txt").split("\n\n").map(Vec::from).collect()
}

pub fn relay(bytes: &[u8]) -> bool {
    filter_relay_message(&String::from_utf8_lossy(bytes)).unwrap_or(false)
}

pub fn relay_seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../seeds/relay.json").into()]
}
