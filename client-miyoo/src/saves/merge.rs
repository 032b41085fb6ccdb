//! A three-way merge, so that two clients on one data folder, or a client and a text editor, each keep their changes.

use serde_json::{Map, Value};

/// Merges two values that both began as `base`. If both changed a value that is not a list, ours wins.
fn values(base: &Value, ours: &Value, theirs: &Value) -> Value {
    match (base, ours, theirs) {
        _ if ours == base => theirs.clone(),
        (Value::Array(base), Value::Array(ours), Value::Array(theirs)) => lists(base, ours, theirs).into(),
        _ => ours.clone(),
    }
}

/// Merges the top level by key. A nested table, such as the bindings, is valid only as a whole, so it is not merged.
pub fn tables(base: &Map<String, Value>, ours: &Map<String, Value>, theirs: &Map<String, Value>) -> Map<String, Value> {
    ours.iter().map(|(key, value)| (key.clone(), values(&base[key], value, &theirs[key]))).collect()
}

/// Returns our list without the entries that they removed, followed by those that they added.
pub fn lists<T: Clone + PartialEq>(base: &[T], ours: &[T], theirs: &[T]) -> Vec<T> {
    let kept = ours.iter().filter(|entry| theirs.contains(entry) || !base.contains(entry));
    let added = theirs.iter().filter(|entry| !ours.contains(entry) && !base.contains(entry));
    kept.chain(added).cloned().collect()
}
