//! Parses a TOML file that a player may have edited.

use serde::de::DeserializeOwned;

/// The error gives the line and the cause.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let line = 1 + text.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count();
        format!("line {line}: {}", error.message())
    })
}
