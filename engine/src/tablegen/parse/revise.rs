//! Follows an edit by reading again only the statements that it reaches.
//!
//! A top-level statement is read again *in its place*: it sees what was defined before it, and must
//! define the same names as it did, so that every record keeps its id. If that changes a definition,
//! the later statements that use its name are read again too. Anything else, be it an error or one
//! record more, leaves all as it was; the caller then reads the whole text afresh. So the records
//! are always those that a fresh load would give.

use std::io;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::input::Input;
use super::{Definitions, Parser};
use crate::source::{FileId, SourceMap, Span, Splice};
use crate::tablegen::eval::{Evaluator, Fallible};
use crate::tablegen::names::{Names, out_of_step};
use crate::tablegen::store::{ClassDef, ClassId, Def, RecordId, Store};
use crate::tablegen::term::{Node, Symbol, Term};
use crate::tablegen::{Options, Records};

/// What a load keeps so that it can be revised.
pub(crate) struct Outline {
    statements: Vec<Statement>,
    defined: Definitions,
    at_end: Counts,
    /// Revisions leave terms behind. Past this many, a fresh load clears them away.
    most_terms: usize,
}

pub(super) struct Statement {
    pub span: Span,
    pub is_in_one_file: bool,
    pub before: Counts,
    /// In order: the words of its text, and the names of the records that it read.
    pub uses: Box<[Symbol]>,
}

/// How many of each kind of thing are defined at one point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Counts {
    records: usize,
    record_names: usize,
    instances: usize,
    anonymous_names: usize,
    classes: usize,
    reopened_classes: usize,
    multiclasses: usize,
    globals: usize,
    aliases: usize,
}

/// What a revision did to the records.
#[derive(Default)]
pub(crate) struct Changes {
    /// Those with other fields than before.
    pub records: Vec<RecordId>,
    /// The classes that some of those have joined or left.
    pub(in crate::tablegen) regrouped: FxHashSet<ClassId>,
}

/// One attempt to follow an edit.
struct Reading<'a, 'o> {
    parser: Parser<'a>,
    outline: &'o Outline,
    /// As they were, for comparison.
    classes: &'o [ClassDef],
    instances: &'o Names<Term, Term>,
    splice: Splice,
    /// The names whose definitions have changed.
    altered: FxHashSet<Symbol>,
    changes: Changes,
    reread: Vec<(usize, Statement)>,
}

impl Outline {
    pub(super) fn new(statements: Vec<Statement>, parser: &mut Parser) -> Self {
        let (at_end, most_terms) = (parser.counts(), 2 * parser.eval.store.terms.count() + 100_000);
        Self { statements, at_end, most_terms, defined: std::mem::take(&mut parser.defined) }
    }

    fn after(&self, index: usize) -> Counts {
        self.statements.get(index + 1).map_or(self.at_end, |next| next.before)
    }

    /// Where the blanks and comments before a statement start, if no other file comes between.
    fn lead(&self, index: usize) -> u32 {
        let own = self.statements[index].span;
        let previous = index.checked_sub(1).map(|index| self.statements[index].span);
        previous
            .filter(|it| it.file == own.file && it.end <= own.start)
            .map_or(own.start, |it| it.end)
    }

    /// The neighbouring statements whose text holds the whole edit.
    fn edited(&self, splice: Splice) -> Option<Range<usize>> {
        let is_hit = |&index: &usize| {
            let span = self.statements[index].span;
            let starts_before_end = self.lead(index) < splice.old_end.max(splice.start + 1);
            span.file == splice.file && starts_before_end && splice.start < span.end
        };
        let hit: Vec<usize> = (0..self.statements.len()).filter(is_hit).collect();
        let (&first, &last) = (hit.first()?, hit.last()?);
        let is_covered =
            self.lead(first) <= splice.start && splice.old_end <= self.statements[last].span.end;
        (is_covered && hit.len() == last + 1 - first).then_some(first..last + 1)
    }

    /// `sources` has the new text. With `None`, nothing has changed here or in `records`.
    pub(in crate::tablegen) fn revise(
        &mut self,
        records: &mut Records,
        splice: Splice,
        options: &Options<'_>,
        sources: &mut SourceMap,
    ) -> Option<Changes> {
        let edited =
            self.edited(splice).filter(|_| records.store.terms.count() < self.most_terms)?;
        let mut store = std::mem::replace(&mut records.store, Store::new());
        let (classes, instances) = (store.classes.clone(), store.instances.clone());
        let (names, class_names) = (store.def_names.clone(), store.class_names.clone());
        let (spans, waiting) = (store.span_count(), store.waiting.len());
        store.classes.iter_mut().for_each(|class| splice.apply(&mut class.span));

        let no_files = |_: &str| Err(io::ErrorKind::NotFound.into());
        let mut eval = Evaluator::new(options, store);
        eval.uses = Some(Vec::new());
        let mut reading = Reading {
            parser: Parser::new(
                Input::new(&no_files, options, sources),
                eval,
                self.defined.clone(),
            ),
            outline: self,
            classes: &classes,
            instances: &instances,
            splice,
            altered: FxHashSet::default(),
            changes: Changes::default(),
            reread: Vec::new(),
        };
        let outcome = reading.follow(edited);
        reading.parser.wind_to(self.at_end);
        let Reading { parser: Parser { eval, defined, .. }, changes, reread, .. } = reading;
        let Evaluator { mut store, replaced, .. } = eval;

        if outcome.is_err() {
            replaced.into_iter().rev().for_each(|(id, def)| store.defs[id.index()] = def);
            store.defs.truncate(self.at_end.records);
            store.waiting.truncate(waiting);
            (store.classes, store.instances) = (classes, instances);
            (store.def_names, store.class_names) = (names, class_names);
            records.store = store;
            return None;
        }
        store.move_spans(spans, splice);
        self.statements.iter_mut().for_each(|statement| splice.apply(&mut statement.span));
        reread.into_iter().for_each(|(index, statement)| self.statements[index] = statement);
        self.defined = defined;
        records.store = store;
        if !changes.regrouped.is_empty() {
            records.regroup();
        }
        Some(changes)
    }
}

impl Reading<'_, '_> {
    fn follow(&mut self, edited: Range<usize>) -> Fallible<()> {
        let (outline, splice) = (self.outline, self.splice);
        let span_of = |index: usize| outline.statements[index].span;
        let first = span_of(edited.start);
        let start =
            if splice.start < first.start { outline.lead(edited.start) } else { first.start };
        self.parser.resume(splice.file, start)?;
        // An edit of the comments before a statement leaves the statement alone.
        let is_untouched =
            splice.old_end <= first.start && self.parser.span.start == splice.moved(first).start;
        if !is_untouched {
            edited.clone().try_for_each(|index| self.read_again(index))?;
            if self.parser.previous.end != splice.moved(span_of(edited.end - 1)).end {
                return out_of_step();
            }
        }
        for index in edited.end..outline.statements.len() {
            if !self.altered.is_empty()
                && outline.statements[index].uses.iter().any(|name| self.altered.contains(name))
            {
                let span = splice.moved(span_of(index));
                self.parser.resume(span.file, span.start)?;
                self.read_again(index)?;
            }
        }
        Ok(())
    }

    /// The parser is at the statement's first token.
    fn read_again(&mut self, index: usize) -> Fallible<()> {
        let (old, after) = (&self.outline.statements[index], self.outline.after(index));
        // A class that is defined later than it is declared cannot be wound back.
        if !old.is_in_one_file
            || old.before.reopened_classes != self.outline.at_end.reopened_classes
        {
            return out_of_step();
        }
        let (before, first_replaced) = (old.before, self.parser.eval.replaced.len());
        self.parser.wind_to(before);
        let statement = self.parser.top_level_statement()?;
        if self.parser.counts() != after || self.parser.eval.has_stale_types {
            return out_of_step();
        }
        self.reread.push((index, statement));
        self.compare_definitions(before, after)?;
        let Evaluator { store, replaced, .. } = &self.parser.eval;
        for (id, old) in &replaced[first_replaced..] {
            let new = &store.defs[id.index()];
            if !compare_records(store, *id, old, &mut self.changes.regrouped)? {
                self.altered.insert(new.name);
                self.changes.records.push(*id);
            }
        }
        Ok(())
    }

    /// Notes what is defined anew, apart from records. Templates are taken to differ.
    fn compare_definitions(&mut self, before: Counts, after: Counts) -> Fallible<()> {
        let (store, old, new) =
            (&self.parser.eval.store, &self.outline.defined, &self.parser.defined);
        for index in before.classes..after.classes {
            if store.classes[index].layout.classes != self.classes[index].layout.classes {
                return out_of_step();
            }
            self.altered.insert(store.classes[index].template.name);
        }
        self.altered
            .extend((before.multiclasses..after.multiclasses).map(|at| new.multiclasses.at(at).0));
        self.altered.extend((before.aliases..after.aliases).map(|at| new.aliases.at(at).0));
        let globals =
            (before.globals..after.globals).filter(|&at| old.globals.at(at) != new.globals.at(at));
        self.altered.extend(globals.map(|at| new.globals.at(at).0));
        // Whoever shared an instance that now has other arguments needs one of their own.
        for at in before.instances..after.instances {
            let (arguments, &record) = self.instances.at(at);
            if let Node::Def(id) = store.terms.node(record)
                && store.instances.at(at) != (arguments, &record)
            {
                self.altered.insert(store.defs[id.index()].name);
            }
        }
        Ok(())
    }
}

/// Whether record `id` is the same as `old` was. Its classes may change only if nothing refers to it.
fn compare_records(
    store: &Store,
    id: RecordId,
    old: &Def,
    regrouped: &mut FxHashSet<ClassId>,
) -> Fallible<bool> {
    let new = &store.defs[id.index()];
    if (new.name, new.anonymous) != (old.name, old.anonymous) {
        return out_of_step();
    }
    if new.layout.classes != old.layout.classes {
        if store.has_been_searched || store.terms.find(Node::Def(id)).is_some() {
            return out_of_step();
        }
        for (one, other) in [(old, new), (new, old)] {
            regrouped
                .extend(one.layout.classes.iter().filter(|it| !other.layout.classes.contains(it)));
        }
        return Ok(false);
    }
    let fields = |def: &Def| {
        let declared = def.layout.fields.iter().zip(def.slots.iter());
        declared.map(|((&name, field), slot)| (name, field.ty, slot.value)).collect::<Vec<_>>()
    };
    Ok(fields(old) == fields(new))
}

impl Parser<'_> {
    fn resume(&mut self, file: FileId, offset: u32) -> Fallible<()> {
        self.input.resume(file, offset);
        self.advance()
    }

    pub(super) fn counts(&self) -> Counts {
        let (eval, store) = (&self.eval, &self.eval.store);
        Counts {
            records: eval.next_record,
            record_names: store.def_names.len(),
            instances: store.instances.len(),
            anonymous_names: eval.anonymous_names,
            classes: store.class_names.len(),
            reopened_classes: eval.reopened,
            multiclasses: self.defined.multiclasses.len(),
            globals: self.defined.globals.len(),
            aliases: self.defined.aliases.len(),
        }
    }

    fn wind_to(&mut self, counts: Counts) {
        let eval = &mut self.eval;
        (eval.next_record, eval.anonymous_names) = (counts.records, counts.anonymous_names);
        eval.reopened = counts.reopened_classes;
        eval.store.def_names.wind_to(counts.record_names);
        eval.store.instances.wind_to(counts.instances);
        eval.store.class_names.wind_to(counts.classes);
        self.defined.multiclasses.wind_to(counts.multiclasses);
        self.defined.globals.wind_to(counts.globals);
        self.defined.aliases.wind_to(counts.aliases);
    }
}
