//! A list whose items are decoded from the cache only when they are first used.
//!
//! A small function needs a few dozen of a set's thousands of patterns, and decoding them all would
//! take most of a command's time. Copies of a table share the items until one is changed.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

thread_local! {
/// Serde hands a table only a borrowed slice. This is what owns it, so that it need not be copied.
static DECODING: RefCell<Arc<Vec<u8>>> = RefCell::default();
}

/// The only way to deserialize something with tables. It starts at the byte `start`.
pub fn decode<T: DeserializeOwned>(bytes: Vec<u8>, start: usize) -> Option<T> {
    let bytes = Arc::new(bytes);
    DECODING.set(bytes.clone());
    let value = postcard::from_bytes(&bytes[start..]).ok();
    DECODING.take();
    value
}

#[derive(Clone, Debug)]
pub struct Table<T> {
    items: Vec<OnceLock<Arc<T>>>,
    /// Where each item starts in `encoded`. Both are empty unless the table was deserialized.
    starts: Vec<usize>,
    encoded: Arc<Vec<u8>>,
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
            let bytes = &self.encoded[self.starts[index]..];
            Arc::new(postcard::from_bytes(bytes).expect("the bytes have passed their checksum"))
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
        Self { items, starts: Vec::new(), encoded: Arc::default() }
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
        let (mut starts, own) = <(Vec<usize>, &[u8])>::deserialize(deserializer)?;
        let encoded = DECODING.with_borrow(Arc::clone);
        let offset = own.as_ptr().addr() - encoded.as_ptr().addr();
        starts.iter_mut().for_each(|start| *start += offset);
        let items = starts.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { items, starts, encoded })
    }
}
