//! Compatibility with the first release: its protocol version is refused cleanly, and key fingerprints are unchanged.

use blackthorn_protocol::{ClientLink, LinkError, SecretKey, ServerLink, Versions};

const VERSION_1_GREETING: &[u8] = b"\x08\x00BLKT\x01\x00\x01\x00";

#[test]
fn the_first_release_is_refused_by_a_greeting_that_it_can_read() {
    let refusal = LinkError::Version { ours: Versions::OURS, theirs: Versions { oldest: 1, newest: 1 } };
    let mut server = ServerLink::accept(SecretKey([2; 32]));
    server.receive(VERSION_1_GREETING);
    assert_eq!(server.poll(), Err(refusal.clone()));
    // The old client sees that its version is below this greeting's oldest, and tells its player to update.
    assert_eq!(server.outgoing(), b"\x08\x00BLKT\x02\x00\x02\x00");

    let mut client = ClientLink::connect(SecretKey([1; 32]));
    client.receive(VERSION_1_GREETING);
    assert_eq!(client.poll(), Err(refusal));
}

#[test]
fn the_fingerprint_format_is_unchanged() {
    assert_eq!(SecretKey([1; 32]).public().to_string(), "1A92-F238-52DC-908D-9731");
}
