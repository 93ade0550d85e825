//! A list whose items are decoded from the cache only when they are first used.
//!
//! A small function needs a few dozen of a set's thousands of patterns, and decoding them all would
//! take most of a command's time.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug)]
pub struct Table<T> {
    items: Vec<OnceLock<Box<T>>>,
    /// Where each item starts in `encoded`. Both are empty unless the table was deserialized.
    starts: Vec<usize>,
    encoded: Vec<u8>,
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
        self.items.push(Box::new(item).into());
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(items: Vec<T>) -> Self {
        let items = items.into_iter().map(|item| Box::new(item).into()).collect();
        Self { items, starts: Vec::new(), encoded: Vec::new() }
    }
}

impl<T: DeserializeOwned> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.items[index].get_or_init(|| {
            let bytes = &self.encoded[self.starts[index]..];
            postcard::from_bytes(bytes).expect("the bytes have passed their checksum")
        })
    }
}

impl<T: DeserializeOwned> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        _ = &self[index];
        self.items[index].get_mut().expect("indexing has decoded it")
    }
}

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut starts, mut encoded) = (Vec::new(), Vec::new());
        for item in self.iter() {
            starts.push(encoded.len());
            encoded = postcard::to_extend(item, encoded).map_err(serde::ser::Error::custom)?;
        }
        (starts, Bytes(&encoded)).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (starts, encoded) = <(Vec<usize>, &[u8])>::deserialize(deserializer)?;
        let items = starts.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { items, starts, encoded: encoded.to_vec() })
    }
}
