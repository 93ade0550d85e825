//! The bytes of a cached set: two checksums, the items of all its tables, and a head with the rest.
//!
//! The head is decoded at once. The items stay where they are until a table asks for one, since
//! merely holding megabytes in fresh memory would take a quarter of a small compilation.

use std::cell::RefCell;
use std::fmt;
use std::hash::Hasher;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHasher;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The checksum is taken over pieces of this many bytes.
const PIECE: usize = 1 << 16;
const PLAIN: &str = "a set is plain data";

// Serde hands a table nothing but the serializer or deserializer, so these come by the thread.
thread_local! {
    static PUT_ASIDE: RefCell<Vec<u8>> = RefCell::default();
    static BEING_DECODED: RefCell<Option<Arc<Store>>> = RefCell::default();
}

trait Reader: Read + Seek + Send {}

impl<T: Read + Seek + Send> Reader for T {}

pub struct Store {
    reader: Mutex<Box<dyn Reader>>,
    /// Where the first item is.
    start: u64,
}

impl Store {
    pub(super) fn item<T: DeserializeOwned>(&self, range: Range<u32>) -> T {
        let mut bytes = vec![0; range.len()];
        let item = self
            .read(range.start.into(), &mut bytes)
            .and_then(|()| postcard::from_bytes(&bytes).ok());
        item.expect("the bytes have passed their checksum")
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Option<()> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        reader.seek(SeekFrom::Start(self.start + offset)).ok()?;
        reader.read_exact(bytes).ok()
    }

    /// Of the first `length` bytes, which go through one small buffer.
    fn checksum(&self, length: u64) -> Option<u64> {
        let (mut hasher, mut buffer) = (FxHasher::default(), vec![0; PIECE]);
        for offset in (0..length).step_by(PIECE) {
            let piece = &mut buffer[..PIECE.min((length - offset) as usize)];
            self.read(offset, piece)?;
            hasher.write(piece);
        }
        Some(hasher.finish())
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").finish_non_exhaustive()
    }
}

/// The only way to serialize something with tables.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let head = postcard::to_stdvec(value).expect(PLAIN);
    let items = PUT_ASIDE.take();
    let preamble = [items.len() as u64, checksum(&items), checksum(&head)];
    [preamble.map(u64::to_le_bytes).as_flattened(), &items, &head].concat()
}

/// Reads what [`encode`] gave, from the reader's position to its end.
pub fn decode<T: DeserializeOwned + Send>(
    mut reader: impl Read + Seek + Send + 'static,
) -> Option<T> {
    let mut number = || {
        let mut bytes = [0; 8];
        reader.read_exact(&mut bytes).ok().map(|()| u64::from_le_bytes(bytes))
    };
    let (items_length, items_sum, head_sum) = (number()?, number()?, number()?);
    let start = reader.stream_position().ok()?;
    let head_length = (reader.seek(SeekFrom::End(0)).ok()? - start).checked_sub(items_length)?;
    let store = Arc::new(Store { reader: Mutex::new(Box::new(reader)), start });

    let mut head = vec![0; head_length as usize];
    store.read(items_length, &mut head)?;
    if checksum(&head) != head_sum {
        return None;
    }
    let decode_head = || {
        BEING_DECODED.set(Some(store.clone()));
        let value = postcard::from_bytes(&head).ok();
        BEING_DECODED.take();
        value
    };
    let (value, sum) = rayon::join(decode_head, || store.checksum(items_length));
    value.filter(|_| sum == Some(items_sum))
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    bytes.chunks(PIECE).for_each(|piece| hasher.write(piece));
    hasher.finish()
}

/// Returns where each item starts, and where the last one ends.
pub(super) fn put_aside<'a, T: Serialize + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<u32> {
    let end = |bytes: &[u8]| u32::try_from(bytes.len()).expect("a set is far below 4 GiB");
    let mut bytes = PUT_ASIDE.take();
    let mut bounds = vec![end(&bytes)];
    for item in items {
        bytes = postcard::to_extend(item, bytes).expect(PLAIN);
        bounds.push(end(&bytes));
    }
    PUT_ASIDE.set(bytes);
    bounds
}

pub(super) fn being_decoded() -> Option<Arc<Store>> {
    BEING_DECODED.with_borrow(Option::clone)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::patterns::model::Table;

    type Sample = (Table<String>, u8, Table<u32>);

    fn encoded() -> Vec<u8> {
        let words = Table::from(vec!["one".to_owned(), "two".to_owned()]);
        encode(&(words, 7u8, Table::from(vec![300u32])))
    }

    #[test]
    fn items_are_found_behind_other_bytes() {
        let mut reader = Cursor::new([b"line\n", &encoded()[..]].concat());
        reader.set_position(5);
        let (words, number, numbers): Sample = decode(reader).unwrap();
        assert_eq!((&*words[1], &*words[0], number, numbers[0]), ("two", "one", 7, 300));
    }

    #[test]
    fn damage_anywhere_is_noticed_at_once() {
        for at in 0..encoded().len() {
            let mut flipped = encoded();
            flipped[at] ^= 4;
            assert!(decode::<Sample>(Cursor::new(flipped)).is_none(), "a flip at {at}");
            let cut = encoded()[..at].to_vec();
            assert!(decode::<Sample>(Cursor::new(cut)).is_none(), "a cut at {at}");
        }
    }
}
