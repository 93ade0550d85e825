//! Finds items by name. It holds no names, so it comes out of the cache in no time.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// The hash of each name with the item's position, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Directory(Vec<(u32, u32)>);

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl Directory {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut entries: Vec<_> = names.map(hash).zip(0..).collect();
        entries.sort_unstable();
        Self(entries)
    }

    /// The position of the last item with this name. `name_at` gives that of an item.
    pub fn find<'a>(&self, name: &str, name_at: impl Fn(usize) -> &'a str) -> Option<usize> {
        let wanted = hash(name);
        let before = &self.0[..self.0.partition_point(|&(hash, _)| hash <= wanted)];
        let alike = before.iter().rev().take_while(|&&(hash, _)| hash == wanted);
        alike.map(|&(_, index)| index as usize).find(|&index| name_at(index) == name)
    }
}
