//! What an edit did to a file, so that what was read from the old text can be kept for the new.

use super::{Diagnostic, FileId, Span};

/// The bytes from `start` to `old_end` have become those from `start` to `new_end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Splice {
    pub file: FileId,
    pub start: u32,
    pub old_end: u32,
    pub new_end: u32,
}

impl Splice {
    /// The shortest that turns `old` into `new`.
    pub fn between(file: FileId, old: &str, new: &str) -> Splice {
        const CHUNK: usize = 256;
        let (old, new) = (old.as_bytes(), new.as_bytes());
        // Whole chunks compare many times faster than single bytes.
        let start = CHUNK * count_equal(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
        let start = start + count_equal(old[start..].iter(), new[start..].iter());
        let (old, new) = (&old[start..], &new[start..]);
        let kept = CHUNK * count_equal(old.rchunks_exact(CHUNK), new.rchunks_exact(CHUNK));
        let (old, new) = (&old[..old.len() - kept], &new[..new.len() - kept]);
        let kept = count_equal(old.iter().rev(), new.iter().rev());
        let end = |rest: &[u8]| (start + rest.len() - kept) as u32;
        Splice { file, start: start as u32, old_end: end(old), new_end: end(new) }
    }

    /// Where `span` is in the new text. An end of it that was replaced goes to that end of the edit.
    pub fn moved(self, span: Span) -> Span {
        if span.file != self.file || span.end <= self.start {
            return span;
        }
        let behind = |offset: u32| offset.max(self.old_end) - self.old_end + self.new_end;
        let start =
            if span.start < self.old_end { span.start.min(self.start) } else { behind(span.start) };
        Span { start, end: behind(span.end), ..span }
    }

    pub fn apply(self, span: &mut Span) {
        *span = self.moved(*span);
    }

    pub fn apply_to_diagnostic(self, diagnostic: &mut Diagnostic) {
        let notes = diagnostic.notes.iter_mut().map(|note| &mut note.span);
        notes.chain([&mut diagnostic.span]).flatten().for_each(|span| self.apply(span));
    }
}

fn count_equal<T: PartialEq>(
    one: impl Iterator<Item = T>,
    other: impl Iterator<Item = T>,
) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_keep_their_text() {
        let file = FileId::new(0);
        let padding = "-".repeat(1000);
        let [old, new] =
            ["one two three", "one twenty three"].map(|it| format!("{padding}{it}{padding}"));
        let splice = Splice::between(file, &old, &new);
        let after = |word: &str| {
            let start = old.find(word).unwrap();
            &new[splice.moved(Span::new(file, start..start + word.len())).range()]
        };
        assert_eq!([after("one"), after("two"), after("three")], ["one", "twenty", "three"]);
    }
}
