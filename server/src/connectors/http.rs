//! A blocking client for one service's JSON API, with limits on each reply's time and size.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use http_auth::{PasswordClient, PasswordParams};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use ureq::http::{Request, Response, StatusCode, Uri};

use super::endpoint::Endpoint;
use super::tls::TrustedRoots;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: u64 = 8_000_000;

/// How a service is logged in to. The file is read for each request, so a key can change while the server runs, as
/// bitcoind's cookie does.
pub(super) enum Login {
    None,
    /// A file of `USER:PASSWORD`, which answers the service's Basic or Digest challenge.
    Password(PathBuf),
    /// A file that holds a BTCPay API key.
    Token(PathBuf),
}

pub(super) struct HttpClient {
    agent: Agent,
    endpoint: Endpoint,
    login: Login,
}

impl HttpClient {
    pub fn new(endpoint: Endpoint, login: Login, roots: &TrustedRoots) -> Self {
        let config = Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            // A request, and its key, go only to the address that the owner gave.
            .max_redirects(0)
            .proxy(None)
            .user_agent("blackthorn-server")
            .tls_config(roots.for_http());
        Self { agent: config.build().new_agent(), endpoint, login }
    }

    /// Sends a GET, or a POST if there is a body, and parses the reply.
    pub fn rest<T: DeserializeOwned>(&self, path: &str, body: Option<&Value>) -> Result<T> {
        let reply = self.send(path, body)?;
        ensure!(reply.status().is_success(), "it answered {}", reply.status());
        serde_json::from_slice(reply.body()).context("its reply is not what the API describes")
    }

    pub fn json_rpc<T: DeserializeOwned>(&self, path: &str, method: &str, params: Value) -> Result<T> {
        #[derive(Deserialize)]
        struct RpcError {
            message: String,
        }
        #[derive(Deserialize)]
        struct RpcReply<T> {
            result: Option<T>,
            error: Option<RpcError>,
        }
        let reply = self.send(path, Some(&json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params })))?;
        // bitcoind gives an error's reply the status 500, so the body is read whatever the status.
        match serde_json::from_slice(reply.body()) {
            Ok(RpcReply { error: Some(RpcError { message }), .. }) => bail!("{method} failed: {message}"),
            _ if !reply.status().is_success() => bail!("it answered {method} with {}", reply.status()),
            Ok(RpcReply { result, .. }) => result.with_context(|| format!("its reply to {method} has no result")),
            Err(error) => bail!("its reply to {method} is not what the API describes: {error}"),
        }
    }

    fn send(&self, path: &str, body: Option<&Value>) -> Result<Response<Vec<u8>>> {
        let uri: Uri = self.endpoint.join(path).parse()?;
        let token =
            if let Login::Token(file) = &self.login { Some(format!("token {}", read_key(file)?)) } else { None };
        let mut reply = self.exchange(&uri, body, token)?;
        if reply.status() == StatusCode::UNAUTHORIZED
            && let Login::Password(file) = &self.login
        {
            // Monero's challenge holds only on the connection that carried it, which the agent keeps open.
            reply = self.exchange(&uri, body, Some(answer_challenge(&reply, &uri, file)?))?;
        }
        match (reply.status(), &self.login) {
            (StatusCode::UNAUTHORIZED, Login::None) => bail!("it needs a login, and none is set"),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Login::Password(file) | Login::Token(file)) => {
                bail!("it refused the login in {} with {}", file.display(), reply.status())
            }
            _ => Ok(reply),
        }
    }

    fn exchange(&self, uri: &Uri, body: Option<&Value>, authorization: Option<String>) -> Result<Response<Vec<u8>>> {
        let mut request = Request::builder().uri(uri);
        if let Some(authorization) = authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let reply = match body {
            Some(body) => {
                self.agent.run(request.method("POST").header(CONTENT_TYPE, "application/json").body(body.to_string())?)
            }
            None => self.agent.run(request.body(())?),
        };
        let (head, body) = reply?.into_parts();
        Ok(Response::from_parts(head, body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
    }
}

/// Returns the `Authorization` header that answers a 401 to a POST.
fn answer_challenge(reply: &Response<Vec<u8>>, uri: &Uri, file: &Path) -> Result<String> {
    let login = read_key(file)?;
    let (username, password) =
        login.split_once(':').with_context(|| format!("{} must hold USER:PASSWORD", file.display()))?;
    let challenge = reply.headers().get(WWW_AUTHENTICATE).context("it asks for a login, and does not say how")?;
    let params = PasswordParams { username, password, uri: uri.path(), method: "POST", body: None };
    let answer = PasswordClient::try_from(challenge.to_str()?).and_then(|mut client| client.respond(&params));
    answer.or(Err(anyhow!("the login in {} cannot answer its challenge", file.display())))
}

/// Reads a file of one line, without the byte order mark and the line ending that an editor may add.
fn read_key(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(
        !key.is_empty() && !key.contains(char::is_control),
        "{} must hold one line, saved as UTF-8",
        file.display()
    );
    Ok(key.into())
}

/// Runs a service's blocking call on a thread that no tick or connection uses.
pub(super) async fn off_thread<S: ?Sized + Send + Sync + 'static, T: Send + 'static>(
    service: &Arc<S>,
    call: impl FnOnce(&S) -> Result<T> + Send + 'static,
) -> Result<T> {
    let service = service.clone();
    tokio::task::spawn_blocking(move || call(&service)).await?
}
