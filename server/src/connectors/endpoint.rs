//! `Endpoint`: the URL of an outside service.

use ureq::http::Uri;

#[derive(Clone, Debug)]
pub(super) struct Endpoint(Uri);

impl Endpoint {
    pub fn parse_http(text: &str) -> Result<Self, String> {
        Self::parse(text, ["http", "https"], "http://127.0.0.1:18081")
    }

    pub fn parse_websocket(text: &str) -> Result<Self, String> {
        Self::parse(text, ["ws", "wss"], "wss://relay.example.org")
    }

    fn parse(text: &str, [plain, secure]: [&str; 2], example: &str) -> Result<Self, String> {
        if text.contains(['@', '?']) {
            return Err(
                "a URL cannot hold a login or a query, since logs and `ps` would show it; keys go in files".into()
            );
        }
        let is_valid = |uri: &Uri| {
            let has_port = uri.authority().is_some_and(|it| it.port().is_some() || it.as_str() == it.host());
            has_port && uri.scheme_str().is_some_and(|scheme| scheme == plain || scheme == secure)
        };
        let uri = text.trim().parse().ok().filter(is_valid);
        uri.map(Self).ok_or(format!("give a URL that starts with {plain}:// or {secure}://, such as {example}"))
    }

    pub fn uri(&self) -> &Uri {
        &self.0
    }

    pub fn uses_tls(&self) -> bool {
        matches!(self.0.scheme_str(), Some("https" | "wss"))
    }

    /// Returns the host, and the port if the URL has one.
    pub fn authority(&self) -> &str {
        self.0.authority().map_or("", |authority| authority.as_str())
    }

    /// Returns the URL of `path`, which starts with a slash, under this one.
    pub fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0.to_string().trim_end_matches('/'))
    }
}
