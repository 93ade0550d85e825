//! Copying the contents of a loop or a multiclass, once for each set of values.

use super::{Draft, Evaluator, Fallible, Scope, fail, locate};
use crate::source::Span;
use crate::tablegen::operator::Operator;
use crate::tablegen::store::{Check, Site};
use crate::tablegen::term::{Node, Symbol, Term};

/// A statement that waits for the values of a loop or a multiclass.
pub(in crate::tablegen) enum Entry {
    Def(Draft),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or an arm of an `if` as a loop over one element or none.
pub(in crate::tablegen) struct Loop {
    pub variable: Option<Symbol>,
    pub list: Term,
    pub span: Span,
    pub entries: Vec<Entry>,
}

/// Where the copies go.
pub(in crate::tablegen) enum Sink<'a> {
    /// They become records one by one, so each can refer to those before it.
    Records,
    /// Every variable is known, but a `defm` has yet to apply its classes and `let`s.
    Complete(&'a mut Vec<Entry>),
    /// An enclosing loop or multiclass will copy them again.
    Template(&'a mut Vec<Entry>),
}

impl Entry {
    /// Visits each record, however deep in loops.
    pub fn each_draft(
        &mut self,
        visit: &mut impl FnMut(&mut Draft) -> Fallible<()>,
    ) -> Fallible<()> {
        match self {
            Self::Def(draft) => visit(draft),
            Self::Loop(inner) => inner.entries.iter_mut().try_for_each(|e| e.each_draft(visit)),
            Self::Check(_) => Ok(()),
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Def(Draft { body, .. }) => {
                    size_of_val(body.slots.as_slice()) + size_of_val(body.checks.as_slice())
                }
                _ => 0,
            }
    }
}

impl Evaluator<'_> {
    /// Hands on an entry as it is; a loop is unrolled if its list is known.
    pub fn emit(&mut self, entry: Entry, sink: &mut Sink<'_>) -> Fallible<()> {
        match (entry, sink) {
            (Entry::Loop(inner), sink) => self.unroll(&inner, &mut Scope::default(), None, sink),
            (Entry::Def(draft), Sink::Records) => self.define(draft),
            (Entry::Check(check), Sink::Records) => {
                let check = self.substitute_check(check, &mut Scope::last_chance())?;
                self.run_check(check)
            }
            (entry, Sink::Complete(entries)) => {
                entries.push(entry);
                Ok(())
            }
            (entry, Sink::Template(entries)) => {
                self.bytes += entry.bytes();
                entries.push(entry);
                Ok(())
            }
        }
    }

    /// Copies `entries` with the values of `scope`, on account of the `defm` at `site` if any.
    pub fn expand(
        &mut self,
        entries: &[Entry],
        scope: &mut Scope,
        site: Option<Site>,
        sink: &mut Sink<'_>,
    ) -> Fallible<()> {
        self.spend(16)?;
        for entry in entries {
            let copy = match entry {
                Entry::Loop(inner) => {
                    self.unroll(inner, scope, site, sink)?;
                    continue;
                }
                Entry::Check(check) => Entry::Check(self.substitute_check(*check, scope)?),
                Entry::Def(draft) => {
                    let mut draft = draft.clone();
                    if let Some(site) = site {
                        draft.chain = self.store.link(Some(draft.chain), site);
                    }
                    self.on_behalf(draft.chain, |this| {
                        if !matches!(sink, Sink::Template(_)) {
                            draft.id = Some(this.reserve_record(draft.chain)?);
                        }
                        this.spend(16)?;
                        draft.name = this.substitute(draft.name, scope)?;
                        this.substitute_body_of(&mut draft.body, scope)
                    })?;
                    Entry::Def(draft)
                }
            };
            if matches!(sink, Sink::Complete(_)) {
                self.bytes += copy.bytes();
            }
            self.emit(copy, sink)?;
        }
        Ok(())
    }

    /// Takes entries that [`Sink::Complete`] has collected out of the account of memory.
    pub fn release(&mut self, entries: &[Entry]) {
        self.bytes -= entries.iter().map(Entry::bytes).sum::<usize>();
    }

    fn unroll(
        &mut self,
        inner: &Loop,
        scope: &mut Scope,
        site: Option<Site>,
        sink: &mut Sink<'_>,
    ) -> Fallible<()> {
        self.descend()?;
        let site = site.map(|site| Site { anchor: None, ..site });
        let can_wait = matches!(sink, Sink::Template(_));
        let list =
            self.loop_list(inner.list, scope, can_wait).map_err(|e| locate(e, inner.span))?;
        if let Some(items) = self.store.terms.as_list(list).map(<[Term]>::to_vec) {
            for item in items {
                if let Some(variable) = inner.variable {
                    scope.bind(variable, item, None);
                }
                self.expand(&inner.entries, scope, site, sink)
                    .map_err(|e| locate(e, inner.span))?;
                if inner.variable.is_some() {
                    scope.unbind();
                }
            }
        } else if let Sink::Template(waiting) = sink {
            let mut entries = Vec::new();
            self.expand(&inner.entries, scope, site, &mut Sink::Template(&mut entries))?;
            self.bytes += size_of::<Entry>();
            waiting.push(Entry::Loop(Loop { list, entries, ..*inner }));
        } else {
            let open = match (inner.variable, self.node(list)) {
                (None, Node::Apply(Operator::If, _, operands)) => {
                    self.store.terms.items(operands)[0]
                }
                _ => list,
            };
            return fail(inner.span, self.store.why_open(open));
        }
        self.depth -= 1;
        Ok(())
    }

    fn loop_list(&mut self, list: Term, scope: &mut Scope, can_wait: bool) -> Fallible<Term> {
        let list = self.substitute(list, scope)?;
        match self.node(list) {
            _ if can_wait => Ok(list),
            // The elements may name records that the loop itself goes on to make.
            Node::List(..) => Ok(list),
            Node::Apply(Operator::If, ty, operands) => {
                let mut operands = self.store.terms.items(operands).to_vec();
                operands[0] = self.substitute(operands[0], &mut Scope::last_chance())?;
                self.apply(Operator::If, ty, &operands)
            }
            _ => self.substitute(list, &mut Scope::last_chance()),
        }
    }
}
