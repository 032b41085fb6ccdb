//! One copy of each archetype for all the worlds in a process. Worlds use much the same few hundred, which would
//! otherwise be a large part of each one's memory. Sharing changes nothing that a world can observe.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use protocol::Archetype;

static SHARED: LazyLock<Mutex<HashSet<Arc<Archetype>>>> = LazyLock::new(Mutex::default);

pub(super) fn share(archetype: Archetype) -> Arc<Archetype> {
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = shared.get(&archetype) {
        return known.clone();
    }
    // Before the set grows, drop those that no world uses any more.
    if shared.len() == shared.capacity() {
        shared.retain(|archetype| Arc::strong_count(archetype) > 1);
        let kept = shared.len();
        shared.reserve(kept);
    }
    let new = Arc::new(archetype);
    shared.insert(new.clone());
    new
}

#[cfg(test)]
mod tests {
    use protocol::Role;

    use super::*;

    #[test]
    fn an_archetype_is_shared_while_it_is_in_use_and_dropped_afterwards() {
        let named = |number: u32| share(Archetype::new(&format!("shared {number}"), Role::Corpse));
        let (kept, unused) = (named(0), Arc::downgrade(&named(1)));
        assert!((2..100_000).any(|number| {
            named(number);
            unused.strong_count() == 0
        }));
        assert!(Arc::ptr_eq(&kept, &named(0)));
    }
}
