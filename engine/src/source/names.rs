use std::cell::Cell;
use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

/// Keeps `name` for the life of the process, once however often it is asked for.
///
/// This is for the vocabulary of pattern sets, which is small and which Rust code wants to `match`
/// on. Names from the user's IR must not come here.
pub(crate) fn intern(name: &str) -> &'static str {
    // Threads that read a set ask for the same few names, and would mostly wait for the lock.
    thread_local! {
        static RECENT: [Cell<&'static str>; 512] = const { [const { Cell::new("") }; 512] };
    }
    RECENT.with(|recent| {
        let place = &recent[FxBuildHasher.hash_one(name) as usize % recent.len()];
        if place.get() != name {
            place.set(keep(name));
        }
        place.get()
    })
}

fn keep(name: &str) -> &'static str {
    static NAMES: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let kept = &*String::from(name).leak();
        names.insert(kept);
        kept
    })
}

/// Up to three of `known` that a person who typed `typed` may have meant, the likeliest first.
pub(crate) fn nearest_names<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let mut scored: Vec<(usize, &str)> = known
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= (typed.len() / 3).max(2))
        .collect();
    scored.sort_by_key(|&(distance, _)| distance);
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}
