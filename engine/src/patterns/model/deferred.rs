//! A part of a set that takes long to work out, and that many commands never use.

use std::ops::Deref;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Work<T> = Box<dyn FnOnce() -> T + Send + UnwindSafe>;

/// A value that is worked out when it is first used or stored. Copies share it.
#[derive(Clone, Debug)]
pub struct Deferred<T>(Arc<LazyLock<T, Work<T>>>);

impl<T> Deferred<T> {
    /// `work` must not use rayon: while it waits there, its thread could take up a task that needs
    /// this very value.
    pub fn new(work: impl FnOnce() -> T + Send + UnwindSafe + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(work))))
    }

    pub fn force(&self) -> &T {
        &self.0
    }
}

impl<T: Default + 'static> Default for Deferred<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize> Serialize for Deferred<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

impl<'de, T: Deserialize<'de> + Send + UnwindSafe + 'static> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self::new(|| value))
    }
}
