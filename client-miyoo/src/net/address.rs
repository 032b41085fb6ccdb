//! Parses and normalises a server address that a player types or pastes.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use protocol::DEFAULT_PORT;

/// The URL schemes that are accepted before an address, and stripped. Browsers and chat programs add `http` or `https`
/// to any address.
const SCHEMES: [&str; 4] = ["tcp", "blackthorn", "http", "https"];
/// The quotes, brackets and invisible characters that may surround a pasted address.
const WRAPPING_CHARS: &str = "\"'`<>()“”‘’«»\u{200b}\u{200e}\u{200f}\u{feff}";

/// A host and port in canonical form, so that a server's key is remembered under one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Address {
    /// Returns the address as text, cut to at most `max_chars` characters with an ellipsis.
    pub fn shortened(&self, max_chars: usize) -> String {
        let text = self.to_string();
        if text.len() > max_chars { format!("{}…", &text[..max_chars - 1]) } else { text }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { host: address.ip().to_string(), port: address.port() }
    }
}

impl FromStr for Address {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let (host, port) = split_port(authority(&text)?)?;
        Ok(Self { host: parse_host(host)?, port: port.map_or(Ok(DEFAULT_PORT), parse_port)? })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.port, self.host.contains(':')) {
            (DEFAULT_PORT, _) => formatter.write_str(&self.host),
            (port, true) => write!(formatter, "[{}]:{port}", self.host),
            (port, false) => write!(formatter, "{}:{port}", self.host),
        }
    }
}

/// Returns the host and port, without quotes, a scheme or a trailing slash.
fn authority(text: &str) -> Result<&str, &'static str> {
    let text = text.trim_matches(|character: char| {
        character.is_whitespace() || WRAPPING_CHARS.contains(character) || character == ','
    });
    let text = match text.split_once("://") {
        Some((scheme, rest)) if SCHEMES.contains(&scheme) => rest,
        Some(_) => return Err("The game connects over TCP. Leave out the :// and what is before it."),
        None => text,
    };
    match text.trim_matches('/') {
        "" => Err("An address looks like 192.168.1.20 or example.org:7420."),
        text if text.contains(char::is_whitespace) => Err("An address has no spaces. A port follows a colon: pi:7420."),
        text if text.contains(":/") => Err("Leave out the :/ and what is before it."),
        text if text.contains(['/', '?', '#']) => Err("An address has no path. Leave out the /, ? or # and the rest."),
        text if text.contains('@') => Err("An address has no user name. Leave out the @ and what is before it."),
        text => Ok(text),
    }
}

fn split_port(text: &str) -> Result<(&str, Option<&str>), &'static str> {
    if let Some(bracketed) = text.strip_prefix('[') {
        return match bracketed.split_once(']') {
            Some((host, "")) => Ok((host, None)),
            Some((host, rest)) if rest.starts_with(':') => Ok((host, Some(&rest[1..]))),
            _ => Err("An IPv6 address with a port looks like [fd00::1]:7420."),
        };
    }
    Ok(match text.split_once(':') {
        Some((host, port)) if !port.contains(':') => (host, Some(port)),
        _ => (text, None),
    })
}

fn parse_host(host: &str) -> Result<String, String> {
    let is_allowed = |character: &char| character.is_ascii_alphanumeric() || ".-_".contains(*character);
    if host.chars().all(|character| character.is_ascii_digit()) && host.len() <= 5 {
        Err("A port needs the server's address before it, as in 192.168.1.20:7420.".into())
    } else if host.contains(':') {
        host.parse::<Ipv6Addr>().map(|ip| ip.to_string()).map_err(|_| match host.contains('%') {
            true => "An IPv6 address with a % zone cannot be used. Enter the server's IPv4 address.".into(),
            false => "An address has one colon, unless it is IPv6, such as [fd00::1]:7420.".into(),
        })
    } else if let Some(character) = host.chars().find(|character| !is_allowed(character)) {
        Err(format!(
            "An address cannot hold \"{}\". It looks like 192.168.1.20 or example.org:7420.",
            character.escape_debug()
        ))
    } else if host.chars().all(|character| character.is_ascii_digit() || character == '.') {
        // The numbers are parsed here because `Ipv4Addr` rejects leading zeros, which some routers display. A final
        // full stop is allowed too, since the address may have been copied from a sentence.
        let numbers: Option<Vec<u8>> = host.trim_end_matches('.').split('.').map(|part| part.parse().ok()).collect();
        let ip = numbers.and_then(|numbers| <[u8; 4]>::try_from(numbers).ok()).map(Ipv4Addr::from);
        Ok(ip.ok_or("A numeric address is four numbers from 0 to 255, such as 192.168.1.20.")?.to_string())
    } else {
        Ok(host.into())
    }
}

fn parse_port(port: &str) -> Result<u16, &'static str> {
    let port = port.trim_end_matches('.').parse().ok().filter(|&port| port > 0);
    port.ok_or("The port after the colon is a number from 1 to 65535.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalise(text: &str) -> Result<String, String> {
        text.parse::<Address>().map(|address| address.to_string())
    }

    #[test]
    fn an_address_is_normalised_however_it_is_pasted() {
        for (text, canonical) in [
            (" Pi.Local:7420 ", "pi.local"),
            ("example.org.", "example.org."),
            ("10.0.0.2:99", "10.0.0.2:99"),
            ("[::1]:99", "[::1]:99"),
            ("[::1]", "::1"),
            ("FD00:0::1", "fd00::1"),
            ("tcp://127.0.0.1:7420", "127.0.0.1"),
            ("TCP://[::1]:99/", "[::1]:99"),
            ("http://pi:99/", "pi:99"),
            ("https://example.org", "example.org"),
            ("blackthorn://pi", "pi"),
            ("//pi:99", "pi:99"),
            ("\"pi:99\",", "pi:99"),
            ("<tcp://pi:99>\n", "pi:99"),
            ("\u{200b}`10.0.0.2`", "10.0.0.2"),
            ("10.0.0.2.", "10.0.0.2"),
            ("pi:99.", "pi:99"),
            ("192.168.001.020", "192.168.1.20"),
            ("[10.0.0.2]:99", "10.0.0.2:99"),
        ] {
            assert_eq!(normalise(text).as_deref(), Ok(canonical), "{text}");
            assert_eq!(normalise(canonical).as_deref(), Ok(canonical));
        }
    }

    #[test]
    fn a_wrong_address_names_the_real_cause() {
        for (text, cause) in [
            ("", "looks like"),
            ("tcp://", "looks like"),
            ("pi 7420", "no spaces"),
            ("pi: 7420", "no spaces"),
            ("10.0.2", "four numbers"),
            ("10.0.0.256", "four numbers"),
            ("10.0.0.2.7420", "four numbers"),
            ("pi:", "1 to 65535"),
            ("pi:70000", "1 to 65535"),
            ("[::1]:x", "1 to 65535"),
            ("udp://pi:7420", "over TCP"),
            ("tcp:/pi", ":/ and what is before"),
            ("pi:7420/play", "no path"),
            ("10.0.0.2/24", "no path"),
            ("ann@pi:7420", "no user name"),
            (":7420", "address before it"),
            ("7420", "address before it"),
            ("pi:7420:7420", "one colon"),
            ("tcp:pi:7420", "one colon"),
            ("[::1", "IPv6"),
            ("[fe80::1%2]:99", "zone"),
            ("10,0,0,2", "cannot hold \",\""),
            ("pi;7420", "cannot hold \";\""),
            ("müller.example", "cannot hold \"ü\""),
        ] {
            assert!(normalise(text).is_err_and(|reason| reason.contains(cause)), "{text}: {:?}", normalise(text));
        }
    }
}
