//! Message serialisation. This is the only module that uses bincode.

use bincode::Options;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The error for bytes that are not a valid message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a malformed message arrived ({0})")]
pub struct Malformed(pub(crate) String);

/// Optional data that a later release may append to any message: a tag, then length-prefixed bytes. No tag is defined
/// yet.
type Extension<'a> = (u16, &'a [u8]);

pub(crate) fn encode(message: &impl Serialize, into: &mut Vec<u8>) {
    options().serialize_into(into, message).expect("messages hold only what bincode can write");
}

pub(crate) fn encoded_length(message: &impl Serialize) -> usize {
    options().serialized_size(message).expect("messages hold only what bincode can write") as usize
}

/// Decodes one message, and skips any extensions after it.
pub fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, Malformed> {
    let malformed = |error: bincode::Error| Malformed(error.to_string());
    // Decode through `Read`, because bincode ignores its size limit on a slice.
    let message = options().with_limit(bytes.len() as u64).deserialize_from(&mut bytes).map_err(malformed)?;
    while !bytes.is_empty() {
        let extension: Extension = options().deserialize(bytes).map_err(malformed)?;
        let length = options().serialized_size(&extension).map_err(malformed)?;
        bytes = &bytes[length as usize..];
    }
    Ok(message)
}

fn options() -> impl Options {
    bincode::DefaultOptions::new().allow_trailing_bytes()
}

#[cfg(test)]
pub(crate) mod tests;
