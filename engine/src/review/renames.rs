//! What has only another name in the new revision.
//!
//! A name that both revisions have is never a rename. Of the others, two that stand for the same
//! thing are taken as one, and the old set is respelled before anything else is compared. So a
//! rename is one change, and a use that it missed still shows.

use rustc_hash::FxHashMap;

use super::{Aspect, Both, Change, Impact, Place, Subject};

/// How many renames are also looked for within longer words.
const MAX_EMBEDDED: usize = 200;

/// What llvm-tblgen appends to the name of a register class.
const SUFFIXES: [&str; 3] = ["", "RegClass", "RegClassID"];

#[derive(Default)]
pub struct Renames {
    words: FxHashMap<String, String>,
    /// The longer name first.
    pairs: Vec<[String; 2]>,
    pub changes: Vec<Change>,
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Notes a rename that is reported elsewhere, or not at all.
    pub fn note(&mut self, names: Both<&str>) {
        self.words.insert(names.old.to_owned(), names.new.to_owned());
        let mut pair = [names.old.to_owned(), names.new.to_owned()];
        pair.sort_by_key(|name| std::cmp::Reverse(name.len()));
        self.pairs.push(pair);
    }

    pub fn add(&mut self, subject: Subject, names: Both<&str>, places: Both<Place>) {
        self.note(names);
        let details = Aspect::Name.compare(Impact::Harmless, names).into_iter().collect();
        self.changes.push(Change::new(subject, names.new, places.map(Some), details));
    }

    /// Text of the old revision as the new one would spell it.
    pub fn apply(&self, text: &str) -> String {
        map_words(text, |word| {
            let renamed =
                |suffix| Some(self.words.get(word.strip_suffix(suffix)?)?.clone() + suffix);
            SUFFIXES.into_iter().find_map(renamed)
        })
    }

    /// The same for two texts that differ only by renames, also within names that TableGen pastes
    /// together, such as `decodeOperand_VSrc_b32`.
    pub fn blanked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (index, pair) in self.pairs.iter().enumerate().take(MAX_EMBEDDED) {
            for name in pair.iter().filter(|name| text.contains(*name)).collect::<Vec<_>>() {
                text = text.replace(name, &format!("\0{index}\0"));
            }
        }
        self.apply(&text)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

pub fn map_words(text: &str, replace: impl Fn(&str) -> Option<String>) -> String {
    let mut mapped = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let (word, after) = piece.split_at(piece.find(|c| !is_in_word(c)).unwrap_or(piece.len()));
        mapped += replace(word).as_deref().unwrap_or(word);
        mapped += after;
    }
    mapped
}
