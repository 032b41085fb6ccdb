//! A pooled `Vec`, which avoids allocation in messages that arrive many times per second.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// The maximum number of free buffers, per element type and per thread.
const MOST_SPARES: usize = 16;

thread_local! {
    /// The free buffers: one `Vec<Vec<T>>` for each `T`.
    static SPARES: RefCell<Vec<Box<dyn Any>>> = RefCell::default();
}

/// A `Vec` that returns its buffer to a thread-local pool when dropped. Decoding and cloning reuse pooled buffers, so a
/// steady stream of messages allocates nothing.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct List<T: 'static>(Vec<T>);

impl<T> List<T> {
    /// The capacity of a pooled buffer, in elements. Nearly every message fits.
    const ROOM: usize = if size_of::<T>() < 4 { 1024 } else { 48 };

    /// Takes a buffer from the pool, or allocates one, if this vector has none.
    fn with_room(&mut self) -> &mut Vec<T> {
        if self.0.capacity() == 0 {
            self.0 = Self::spares(Vec::pop).flatten().unwrap_or_else(|| Vec::with_capacity(Self::ROOM));
        }
        &mut self.0
    }

    /// Runs `action` on this thread's pool for `T`. Returns `None` while the thread is exiting.
    fn spares<R>(borrower: impl FnOnce(&mut Vec<Vec<T>>) -> R) -> Option<R> {
        let lend = |kinds: &mut Vec<Box<dyn Any>>| {
            let place = kinds.iter().position(|kind| kind.is::<Vec<Vec<T>>>()).unwrap_or_else(|| {
                kinds.push(Box::new(Vec::<Vec<T>>::with_capacity(MOST_SPARES)));
                kinds.len() - 1
            });
            kinds[place].downcast_mut().map(borrower)
        };
        SPARES.try_with(|kinds| lend(&mut kinds.borrow_mut())).ok().flatten()
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        if self.0.capacity() == Self::ROOM {
            self.0.clear();
            Self::spares(|spares| spares.extend((spares.len() < MOST_SPARES).then(|| std::mem::take(&mut self.0))));
        }
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        if !self.is_empty() {
            copy.with_room().extend_from_slice(self);
        }
        copy
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Elements(PhantomData))
    }
}

struct Elements<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + 'static> Visitor<'de> for Elements<T> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<List<T>, A::Error> {
        let mut list = List::default();
        while let Some(element) = elements.next_element()? {
            list.with_room().push(element);
        }
        Ok(list)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(elements: Vec<T>) -> Self {
        Self(elements)
    }
}

impl<T, const N: usize> From<[T; N]> for List<T> {
    fn from(elements: [T; N]) -> Self {
        Self(elements.into())
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(elements.into_iter().collect())
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
