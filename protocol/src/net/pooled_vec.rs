//! A pooled `Vec`, which avoids allocation in messages that arrive many times per second.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// The maximum number of free buffers, per element type and per thread.
const MAX_POOLED_BUFFERS: usize = 16;

thread_local! {
    /// The free buffers: one `Vec<Vec<T>>` for each `T`.
    static POOLS: RefCell<Vec<Box<dyn Any>>> = RefCell::default();
}

/// A `Vec` that returns its buffer to a thread-local pool when dropped. Decoding and cloning reuse pooled buffers, so a
/// steady stream of messages allocates nothing.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct PooledVec<T: 'static>(Vec<T>);

impl<T> PooledVec<T> {
    /// The capacity of a pooled buffer, in elements, which is enough for nearly every message. A buffer of any other
    /// capacity is freed when it is dropped, not pooled.
    const CAPACITY: usize = if size_of::<T>() < 4 { 1024 } else { 48 };

    /// Returns the inner `Vec`. If that has no buffer yet, first takes one from the pool, or allocates one.
    fn ensure_buffer(&mut self) -> &mut Vec<T> {
        if self.0.capacity() == 0 {
            self.0 = Self::with_pool(Vec::pop).flatten().unwrap_or_else(|| Vec::with_capacity(Self::CAPACITY));
        }
        &mut self.0
    }

    /// Runs `action` on this thread's pool for `T`. Returns `None` while the thread is exiting.
    fn with_pool<R>(action: impl FnOnce(&mut Vec<Vec<T>>) -> R) -> Option<R> {
        let run = |pools: &mut Vec<Box<dyn Any>>| {
            let index = pools.iter().position(|pool| pool.is::<Vec<Vec<T>>>()).unwrap_or_else(|| {
                pools.push(Box::new(Vec::<Vec<T>>::with_capacity(MAX_POOLED_BUFFERS)));
                pools.len() - 1
            });
            pools[index].downcast_mut().map(action)
        };
        POOLS.try_with(|pools| run(&mut pools.borrow_mut())).ok().flatten()
    }
}

impl<T> Drop for PooledVec<T> {
    fn drop(&mut self) {
        if self.0.capacity() == Self::CAPACITY {
            self.0.clear();
            Self::with_pool(|pool| {
                if pool.len() < MAX_POOLED_BUFFERS {
                    pool.push(std::mem::take(&mut self.0));
                }
            });
        }
    }
}

impl<T: Clone> Clone for PooledVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        if !self.is_empty() {
            copy.ensure_buffer().extend_from_slice(self);
        }
        copy
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PooledVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(SeqVisitor(PhantomData))
    }
}

struct SeqVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + 'static> Visitor<'de> for SeqVisitor<T> {
    type Value = PooledVec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<PooledVec<T>, A::Error> {
        let mut list = PooledVec::default();
        while let Some(element) = elements.next_element()? {
            list.ensure_buffer().push(element);
        }
        Ok(list)
    }
}

impl<T> Default for PooledVec<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: fmt::Debug> fmt::Debug for PooledVec<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T> Deref for PooledVec<T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for PooledVec<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> From<Vec<T>> for PooledVec<T> {
    fn from(elements: Vec<T>) -> Self {
        Self(elements)
    }
}

impl<T, const N: usize> From<[T; N]> for PooledVec<T> {
    fn from(elements: [T; N]) -> Self {
        Self(elements.into())
    }
}

impl<T> FromIterator<T> for PooledVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(elements.into_iter().collect())
    }
}

impl<'a, T> IntoIterator for &'a PooledVec<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
