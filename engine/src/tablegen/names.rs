//! Names in the order of their definitions.
//!
//! A statement that is [read again](super::parse::revise) must see only what was defined before it.
//! So a table can be wound back: the later entries stay where they are, hidden, and defining the same
//! names again overwrites them.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::eval::{Fallible, fail};

#[derive(Clone)]
pub(super) struct Names<K, V> {
    entries: IndexMap<K, V, FxBuildHasher>,
    defined: usize,
}

impl<K, V> Default for Names<K, V> {
    fn default() -> Self {
        Self { entries: IndexMap::default(), defined: 0 }
    }
}

impl<K: Copy + Eq + Hash, V> Names<K, V> {
    pub fn len(&self) -> usize {
        self.defined
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get_full(key).filter(|&(at, ..)| at < self.defined).map(|(.., value)| value)
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries.keys().take(self.defined)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().take(self.defined)
    }

    /// The entry that was defined as the `position`th.
    pub fn at(&self, position: usize) -> (K, &V) {
        let (&key, value) =
            self.entries.get_index(position).expect("the position has been defined");
        (key, value)
    }

    pub fn wind_to(&mut self, defined: usize) {
        self.defined = defined;
    }

    /// Adds a new key. If the table is wound back, it must be the one that stood here before.
    pub fn define(&mut self, key: K, value: V) -> Fallible<()> {
        if self.entries.get_index(self.defined).is_some_and(|(&old, _)| old != key) {
            return out_of_step();
        }
        self.define_any(key, value)
    }

    /// The same, but it may take the place of another key.
    pub fn define_any(&mut self, key: K, value: V) -> Fallible<()> {
        if self.defined < self.entries.len()
            && self.entries.replace_index(self.defined, key).is_err()
        {
            return out_of_step();
        }
        if self.entries.insert_full(key, value).0 != self.defined {
            return out_of_step();
        }
        self.defined += 1;
        Ok(())
    }
}

/// Nobody reads the message: it makes the whole text be read afresh.
pub(super) fn out_of_step<T>() -> Fallible<T> {
    fail(None, "the statement no longer defines what it did")
}
