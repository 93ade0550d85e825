//! Names in the order of their definitions.
//!
//! A statement that is [read again](super::parse::revise) must see only what was defined before it.
//! So a table can be wound back: the later entries stay where they are, hidden, and defining the same
//! names again overwrites them.

use super::eval::{Fallible, fail};
use super::term::{Symbol, Term};

/// Keys are numbered without gaps, so a table needs no hashing.
pub(super) trait Key: Copy + Eq {
    fn number(self) -> usize;
}

impl Key for Symbol {
    fn number(self) -> usize {
        self.index()
    }
}

impl Key for Term {
    fn number(self) -> usize {
        self.index()
    }
}

const ABSENT: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Names<K, V> {
    entries: Vec<(K, V)>,
    /// By the number of a key, its position in `entries` or [`ABSENT`].
    positions: Vec<u32>,
    defined: usize,
}

impl<K, V> Default for Names<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), positions: Vec::new(), defined: 0 }
    }
}

impl<K: Key, V> Names<K, V> {
    pub fn len(&self) -> usize {
        self.defined
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let position = *self.positions.get(key.number())? as usize;
        self.entries[..self.defined].get(position).map(|(_, value)| value)
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries[..self.defined].iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries[..self.defined].iter().map(|(_, value)| value)
    }

    /// The entry that was defined as the `position`th.
    pub fn at(&self, position: usize) -> (K, &V) {
        let (key, value) = &self.entries[position];
        (*key, value)
    }

    pub fn wind_to(&mut self, defined: usize) {
        self.defined = defined;
    }

    /// Adds a new key. If the table is wound back, it must be the one that stood here before.
    pub fn define(&mut self, key: K, value: V) -> Fallible<()> {
        if self.entries.get(self.defined).is_some_and(|&(old, _)| old != key) {
            return out_of_step();
        }
        self.define_any(key, value)
    }

    /// The same, but it may take the place of another key.
    pub fn define_any(&mut self, key: K, value: V) -> Fallible<()> {
        if key.number() >= self.positions.len() {
            self.positions.resize(key.number() + 1024, ABSENT);
        }
        let position = self.defined as u32;
        if ![ABSENT, position].contains(&self.positions[key.number()]) {
            return out_of_step();
        }
        match self.entries.get_mut(self.defined) {
            Some(entry) => {
                self.positions[entry.0.number()] = ABSENT;
                *entry = (key, value);
            }
            None => self.entries.push((key, value)),
        }
        self.positions[key.number()] = position;
        self.defined += 1;
        Ok(())
    }
}

/// Nobody reads the message: it makes the whole text be read afresh.
pub(super) fn out_of_step<T>() -> Fallible<T> {
    fail(None, "the statement no longer defines what it did")
}
