//! The `health` subcommand: asks the running server's `/health`, for a container that has no other HTTP client.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Returns the server's answer, or fails with it if the server is unhealthy.
pub fn check(metrics: Option<SocketAddr>) -> Result<String> {
    let address = metrics.context("there is no /health to ask, because metrics are off")?;
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(TIMEOUT));
    let response = config.build().new_agent().get(format!("http://{address}/health")).call();
    let mut response = response.with_context(|| format!("no server answers at {address}"))?;
    let text = response.body_mut().read_to_string()?;
    ensure!(response.status().is_success(), "{}", text.trim_end());
    Ok(text)
}
