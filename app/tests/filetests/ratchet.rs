//! Counts that may rise but not fall. Each is a file in `../ratchets` that holds one number.

use std::fs;

use crate::{case, is_updating};

/// Regenerating raises the floor. Only a person lowers it.
#[track_caller]
pub fn hold(name: &str, count: usize) {
    if case::filter().is_some() {
        return;
    }
    let path = case::folder().with_file_name("ratchets").join(name).with_extension("out");
    let floor: usize = fs::read_to_string(&path).unwrap().trim().parse().unwrap();
    assert!(count >= floor, "{name} fell from {floor} to {count}");
    if is_updating() {
        fs::write(path, format!("{count}\n")).unwrap();
    }
}
