//! Tests LAN server discovery against a fake server on loopback.

use std::net::UdpSocket;

use blackthorn::platform::lan::search_udp;
use protocol::Beacon;

#[test]
fn a_server_is_found_though_the_first_query_is_lost() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    let beacon = Beacon { name: "Pi".into(), player_count: 2 };
    std::thread::spawn(move || {
        let mut query = [0; 256];
        socket.recv_from(&mut query).unwrap();
        let (length, client) = socket.recv_from(&mut query).unwrap();
        socket.send_to(&beacon.answer(&query[..length]).unwrap(), client).unwrap();
    });
    let (found, beacon) = search_udp(address).recv().expect("the search ended with nothing found").unwrap();
    assert_eq!((found, beacon.name.as_str()), (address, "Pi"));
}
