//! Where the notes stood in earlier versions of the text, so that Undo puts them back.

use std::collections::HashMap;

use isel_engine::report::UserNote;

use super::Exploration;
use crate::gui::task::key_of;

/// Between notes that have come to share a line.
const JOINT: &str = "; ";

/// By a hash of the text.
#[derive(Default)]
pub struct NoteHistory(HashMap<u64, Vec<UserNote>>);

impl NoteHistory {
    /// Moves the notes after the IR has changed from `old`. If it has had the new text before, they
    /// go back to their lines of then. What the user has written or erased since stays so.
    pub fn follow(&mut self, exploration: &mut Exploration, old: &str) {
        if exploration.notes.is_empty() {
            return;
        }
        self.0.insert(key_of(old), exploration.notes.clone());
        exploration.move_notes(old);
        let Some(earlier) = self.0.get(&key_of(exploration.ir.as_str())) else { return };
        let mut later = std::mem::take(&mut exploration.notes);
        for note in earlier {
            if later.iter_mut().any(|holder| take_part(&mut holder.text, &note.text)) {
                exploration.notes.push(note.clone());
            }
        }
        for note in later.iter().filter(|note| !note.text.is_empty()) {
            let parts: Vec<_> =
                exploration.note(note.line).into_iter().chain([&*note.text]).collect();
            exploration.set_note(note.line, &parts.join(JOINT));
        }
    }
}

/// Removes `part` from joined notes, if it is one of them.
fn take_part(joined: &mut String, part: &str) -> bool {
    let padded = format!("{JOINT}{joined}{JOINT}");
    let Some((before, after)) = padded.split_once(&format!("{JOINT}{part}{JOINT}")) else {
        return false;
    };
    let rest = format!("{before}{JOINT}{after}");
    *joined = rest.trim_start_matches(JOINT).trim_end_matches(JOINT).to_owned();
    true
}
