//! A list whose items are read from the cache only when they are first used.
//!
//! A small function needs a few dozen of a set's thousands of patterns, and reading them all would
//! take most of a command's time. Copies of a table share the items until one is changed.

use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::store::{self, Store};

#[derive(Clone, Debug)]
pub struct Table<T> {
    items: Vec<OnceLock<Arc<T>>>,
    /// Where each item starts in `store`, and where the last one ends.
    bounds: Vec<u32>,
    /// Only a table that was deserialized has one.
    store: Option<Arc<Store>>,
}

impl<T: DeserializeOwned> Table<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len()).then(|| &self[index])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    pub fn push(&mut self, item: T) {
        self.items.push(Arc::new(item).into());
    }

    pub fn shared(&self, index: usize) -> &Arc<T> {
        self.items[index].get_or_init(|| {
            let store = self.store.as_ref().expect("other tables have all their items");
            Arc::new(store.item(self.bounds[index]..self.bounds[index + 1]))
        })
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().map(Arc::new).collect()
    }
}

impl<T> FromIterator<Arc<T>> for Table<T> {
    fn from_iter<I: IntoIterator<Item = Arc<T>>>(items: I) -> Self {
        let items = items.into_iter().map(OnceLock::from).collect();
        Self { items, bounds: Vec::new(), store: None }
    }
}

impl<T: DeserializeOwned> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.shared(index)
    }
}

impl<T: DeserializeOwned + Clone> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.shared(index);
        Arc::make_mut(self.items[index].get_mut().expect("it has just been decoded"))
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        store::put_aside(self.iter()).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bounds = Vec::<u32>::deserialize(deserializer)?;
        let items = bounds.windows(2).map(|_| OnceLock::new()).collect();
        Ok(Self { items, bounds, store: store::being_decoded() })
    }
}

/// One value that is read from the cache when it is first used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize + DeserializeOwned", deserialize = ""))]
pub struct Lazy<T>(Table<T>);

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self(vec![value].into())
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T: DeserializeOwned + Clone> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}
