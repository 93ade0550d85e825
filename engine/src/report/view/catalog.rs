//! A pattern set's definitions, for browsing: what is where, and what each statement expands to.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::dag::PatternId;
use crate::patterns::{Origin, PatternSet};
use crate::report::PatternSummary;
use crate::source::{FileId, Location, Span};
use crate::tablegen::StepKind;

/// The words that a defined name follows.
const DEFINERS: [&str; 6] = ["class", "multiclass", "def", "defm", "defvar", "deftype"];

/// A pattern, an instruction or a register class, after expansion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition {
    /// `pattern`, `instruction` or `register class`.
    pub kind: &'static str,
    pub name: String,
    /// What a pattern matches, how an instruction is printed, or the types of a class.
    pub detail: String,
    pub pattern: Option<PatternId>,
    /// The outermost `def` or `defm` that makes it.
    pub statement: Span,
    pub location: Location,
    /// Its `def`, and each `defm` that instantiated that.
    spans: Vec<Span>,
    /// In lower case.
    words: String,
}

pub struct Catalog {
    set: Arc<PatternSet>,
    /// Patterns, then instructions, then classes. Commuted forms are left out.
    pub definitions: Vec<Definition>,
    names: FxHashMap<String, Span>,
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl Definition {
    fn new(
        set: &PatternSet,
        kind: &'static str,
        name: String,
        detail: String,
        origin: &Origin,
    ) -> Self {
        let defms = origin.instantiations.iter().filter(|step| step.kind == StepKind::Defm);
        let spans: Vec<Span> =
            std::iter::once(origin.span).chain(defms.map(|step| step.span)).collect();
        let statement = spans[spans.len() - 1];
        let (words, location) =
            (format!("{kind} {name} {detail}").to_lowercase(), set.sources.location(statement));
        Self { kind, name, detail, pattern: None, statement, location, spans, words }
    }
}

impl Catalog {
    pub fn new(set: Arc<PatternSet>) -> Catalog {
        let patterns = set.pattern_ids().filter(|&id| set[id].variant_of.is_none()).map(|id| {
            let PatternSummary { name, source, result, .. } = PatternSummary::new(&set, id);
            let mut definition = Definition::new(&set, "pattern", name, source, &set[id].origin);
            definition.words += &result.to_lowercase();
            Definition { pattern: Some(id), ..definition }
        });
        let instructions = set.instructions.iter().map(|instruction| {
            let syntax = instruction.asm.split_whitespace().collect::<Vec<_>>().join(" ");
            Definition::new(
                &set,
                "instruction",
                instruction.name.to_string(),
                syntax,
                &instruction.origin,
            )
        });
        let classes = set.register_classes.iter().map(|class| {
            let types: Vec<_> = class.types.iter().map(ToString::to_string).collect();
            Definition::new(
                &set,
                "register class",
                class.name.to_string(),
                types.join(", "),
                &class.origin,
            )
        });
        let definitions: Vec<_> = patterns.chain(instructions).chain(classes).collect();
        let records = definitions.iter().filter(|definition| definition.pattern.is_none());
        let mut names: FxHashMap<_, _> =
            records.map(|record| (record.name.clone(), record.statement)).collect();
        // Classes and multiclasses leave no record, so they are found in the text. An indented
        // `def` is mostly a multiclass's, whose name is only a suffix.
        for (id, file) in set.sources.files() {
            let mut start = 0;
            for line in file.text().split_inclusive('\n') {
                let (definer, rest) = line.split_once(' ').unwrap_or_default();
                if let Some(name) = identifiers(rest)
                    .next()
                    .filter(|name| DEFINERS.contains(&definer) && rest.starts_with(name))
                {
                    names.insert(name.to_owned(), Span::new(id, start..start + line.len()));
                }
                start += line.len();
            }
        }
        Catalog { set, definitions, names }
    }

    pub fn set(&self) -> &Arc<PatternSet> {
        &self.set
    }

    /// Those that have every word of `query`, whatever its case.
    pub fn search(&self, query: &str) -> Vec<&Definition> {
        let query = query.to_lowercase();
        let has_all = |definition: &&Definition| {
            query.split_whitespace().all(|word| definition.words.contains(word))
        };
        self.definitions.iter().filter(has_all).collect()
    }

    /// The names on a line that are defined elsewhere, each with its place.
    pub fn references(&self, file: FileId, line: usize) -> Vec<(&str, Location)> {
        let code = self.line(file, line).split("//").next().unwrap_or_default();
        let mut found: Vec<(&str, Location)> = Vec::new();
        for (name, &span) in
            identifiers(code).filter_map(|word| Some((word, self.names.get(word)?)))
        {
            let location = self.set.sources.location(span);
            if (span.file, location.line) != (file, line)
                && found.iter().all(|(known, _)| *known != name)
            {
                found.push((name, location));
            }
        }
        found
    }

    /// What the statement on a line makes; for the head of a class or multiclass, all its uses.
    pub fn made_at(&self, file: FileId, line: usize) -> Vec<&Definition> {
        let mut words = identifiers(self.line(file, line));
        let template =
            matches!(words.next(), Some("class" | "multiclass")).then(|| words.next()).flatten();
        let is_involved = |&span: &Span| match template {
            Some(name) => identifiers(self.set.sources.text(span)).any(|word| word == name),
            None => span.file == file && self.lines(span).contains(&line),
        };
        self.definitions
            .iter()
            .filter(|definition| definition.spans.iter().any(is_involved))
            .collect()
    }

    pub fn summary(&self, definition: &Definition) -> Option<PatternSummary> {
        definition.pattern.map(|id| PatternSummary::new(&self.set, id))
    }

    fn line(&self, file: FileId, line: usize) -> &str {
        self.set.sources.text(Span::new(file, self.set.sources.file(file).line_range(line)))
    }

    fn lines(&self, span: Span) -> RangeInclusive<usize> {
        let file = self.set.sources.file(span.file);
        file.line_of(span.start as usize)..=file.line_of(span.end.saturating_sub(1) as usize)
    }
}
