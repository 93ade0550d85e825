//! The part of the debug information that links the IR to its source.
//!
//! It is kept by the span of the IR's text. An instruction that a pass makes has the span of the one
//! that it came from, so no pass needs to know of it.

use std::sync::Arc;

use super::Name;
use crate::source::Span;

/// A `!DILocation`, or the place of a `!DISubprogram`. Zero stands for no line or column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    /// As the compiler was given it, so it may be relative. Empty if the IR does not say.
    pub file: Name,
    /// Where the compiler ran.
    pub directory: Name,
    pub line: u32,
    pub column: u32,
    /// The call that this code was inlined into.
    pub inlined_at: Option<Arc<SourceLocation>>,
}

impl SourceLocation {
    /// This place, then each call that it was inlined through. Those outside the file of `function`
    /// are left out, so code from a header belongs to the line that calls it.
    pub(crate) fn places_in(&self, function: &SourceLocation) -> Vec<&SourceLocation> {
        let chain = std::iter::successors(Some(self), |inner| inner.inlined_at.as_deref());
        let mut places = Vec::new();
        for place in chain.filter(|place| place.file == function.file && place.line != 0) {
            // clang wraps an OpenCL kernel's body in a call on the kernel's own first line.
            let is_wrapper = place.line == function.line && !places.is_empty();
            if !is_wrapper {
                places.push(place);
            }
        }
        places
    }
}

/// A `#dbg_value` or `#dbg_declare` record: the source's name for a value or for a stack object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceVariable {
    /// Of the record, which tells its function.
    pub span: Span,
    /// The IR's name, without `%`.
    pub value: Name,
    pub name: Name,
}

/// Both lists are in the order of the file.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    /// By the span of an instruction, or of a function's name.
    pub locations: Vec<(Span, Arc<SourceLocation>)>,
    pub variables: Vec<SourceVariable>,
}

impl DebugInfo {
    /// The `!dbg` of the instruction with this span, or of the function with this `name_span`.
    pub fn location(&self, span: Span) -> Option<&SourceLocation> {
        let index = self.locations.binary_search_by_key(&span.start, |(at, _)| at.start).ok()?;
        Some(&self.locations[index].1)
    }
}
