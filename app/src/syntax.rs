//! Syntax colours, line by line.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use isel_engine::report::scene::Ink;
use syntect::parsing::{ParseState, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

/// Longer lines are data, and stay plain.
const MAX_LINE_BYTES: usize = 2000;
const MAX_CACHED_LINES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Ir,
    TableGen,
    Assembly,
    /// Machine IR and DAG dumps.
    Machine,
    /// CUDA, HIP and OpenCL.
    Source,
}

/// Each run of one colour, by the byte at which it ends.
type Runs = Rc<[(usize, Ink)]>;

const SCOPES: [(&str, Ink); 8] = [
    ("comment", Ink::Comment),
    ("keyword", Ink::Keyword),
    ("storage", Ink::TypeName),
    ("variable", Ink::Variable),
    ("entity", Ink::Symbol),
    ("constant", Ink::Number),
    ("string", Ink::String),
    ("support", Ink::Operation),
];

/// In the order of [`Language`].
static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    for name in ["llvm", "tablegen", "assembly", "machine", "source"] {
        let file = isel_assets::SYNTAXES.get_file(format!("{name}.sublime-syntax"));
        let text = file.and_then(|file| file.contents_utf8()).expect("the grammar is bundled");
        builder.add(
            SyntaxDefinition::load_from_str(text, false, None)
                .expect("a bundled grammar is well formed"),
        );
    }
    builder.build()
});

thread_local! {
    static CACHE: RefCell<HashMap<(Language, String), Runs>> = RefCell::default();
}

fn parse(language: Language, line: &str) -> Runs {
    let mut state = ParseState::new(&GRAMMARS.syntaxes()[language as usize]);
    let (mut stack, mut ink, mut runs) = (ScopeStack::new(), Ink::Text, Vec::new());
    for (offset, operation) in state.parse_line(line, &GRAMMARS).unwrap_or_default() {
        runs.push((offset, ink));
        _ = stack.apply(&operation);
        let scope = stack.as_slice().last().map(|scope| scope.build_string()).unwrap_or_default();
        ink = SCOPES.iter().find(|(name, _)| *name == scope).map_or(Ink::Text, |&(_, ink)| ink);
    }
    runs.push((line.len(), ink));
    runs.into()
}

/// The pieces of one line, without its line break, each with its colour.
pub fn pieces(language: Language, line: &str) -> Vec<(&str, Ink)> {
    if line.len() > MAX_LINE_BYTES {
        return vec![(line, Ink::Text)];
    }
    let runs = CACHE.with_borrow_mut(|cache| {
        if cache.len() > MAX_CACHED_LINES {
            cache.clear();
        }
        cache.entry((language, line.to_owned())).or_insert_with(|| parse(language, line)).clone()
    });
    let mut start = 0;
    let pieces =
        runs.iter().map(|&(end, ink)| (&line[std::mem::replace(&mut start, end)..end], ink));
    pieces.filter(|(text, _)| !text.is_empty()).collect()
}
