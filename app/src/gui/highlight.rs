//! Syntax colours, line by line.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use egui::text::LayoutJob;
use egui::{Color32, TextFormat};
use syntect::parsing::{ParseState, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

use super::theme::{self, Theme};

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
}

type Ink = fn(&Theme) -> Color32;
/// Each run of one colour, by the byte at which it ends.
type Runs = Rc<[(usize, Ink)]>;

const PLAIN: Ink = |theme| theme.text;
const SCOPES: [(&str, Ink); 8] = [
    ("comment", |theme| theme.comment),
    ("keyword", |theme| theme.keyword),
    ("storage", |theme| theme.type_name),
    ("variable", |theme| theme.variable),
    ("entity", |theme| theme.symbol),
    ("constant", |theme| theme.number),
    ("string", |theme| theme.string),
    ("support", |theme| theme.operation),
];

/// In the order of [`Language`].
static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    for name in ["llvm", "tablegen", "assembly", "machine"] {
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
    let (mut stack, mut ink, mut runs) = (ScopeStack::new(), PLAIN, Vec::new());
    for (offset, operation) in state.parse_line(line, &GRAMMARS).unwrap_or_default() {
        runs.push((offset, ink));
        _ = stack.apply(&operation);
        let scope = stack.as_slice().last().map(|scope| scope.build_string()).unwrap_or_default();
        ink = SCOPES.iter().find(|(name, _)| *name == scope).map_or(PLAIN, |&(_, ink)| ink);
    }
    runs.push((line.len(), ink));
    runs.into()
}

/// The pieces of one line, without its line break, each with its colour.
pub fn pieces<'a>(theme: &Theme, language: Language, line: &'a str) -> Vec<(&'a str, Color32)> {
    if line.len() > MAX_LINE_BYTES {
        return vec![(line, theme.text)];
    }
    let runs = CACHE.with_borrow_mut(|cache| {
        if cache.len() > MAX_CACHED_LINES {
            cache.clear();
        }
        cache.entry((language, line.to_owned())).or_insert_with(|| parse(language, line)).clone()
    });
    let mut start = 0;
    let pieces =
        runs.iter().map(|&(end, ink)| (&line[std::mem::replace(&mut start, end)..end], ink(theme)));
    pieces.filter(|(text, _)| !text.is_empty()).collect()
}

/// `text` in the code font and in colour.
pub fn job(theme: &Theme, language: Language, text: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (number, line) in text.split('\n').enumerate() {
        let line_break = (number > 0).then_some(("\n", theme.text));
        for (piece, colour) in line_break.into_iter().chain(pieces(theme, language, line)) {
            job.append(piece, 0.0, TextFormat::simple(theme::code_font(), colour));
        }
    }
    job
}
