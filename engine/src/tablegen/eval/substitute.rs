//! Replacing variables in a term, and evaluating what that makes known.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Evaluator, Fallible, fail};
use crate::tablegen::limits::MAX_RECURSION;
use crate::tablegen::operator::Operator;
use crate::tablegen::store::{Body, Layout, Origin, Slot};
use crate::tablegen::term::{Mentions, Node, OPEN, Seq, Symbol, Term};
use crate::tablegen::types::Type;

/// Most sequences are short.
type Items = SmallVec<[Term; 12]>;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    /// The value may mention other variables of the same scope: a default, or a field.
    Lazy,
    /// Being evaluated, so a mention of it now is circular.
    Busy,
    /// A field that is `?`. Mentions of it stay, as encodings rely on.
    Unset,
}

#[derive(Clone, Copy)]
struct Binding {
    value: Term,
    origin: Option<Origin>,
    state: State,
}

/// A set of variables with their values.
#[derive(Default)]
pub(in crate::tablegen) struct Scope {
    /// Names this set of values in the memo; 0 until it is needed, and after any change.
    id: u32,
    mask: Mentions,
    bindings: SmallVec<[Binding; 8]>,
    /// Those of the bindings, unless they are fields.
    names: SmallVec<[Symbol; 8]>,
    /// Iteration variables of the operators being looked into, which hide bindings.
    hidden: Vec<Symbol>,
    /// When the bindings are a record's fields, the index to them.
    fields: Option<Arc<Layout>>,
    /// The provisional name of that record, if it is anonymous, and the name that it got.
    renamed: Option<(Symbol, Symbol)>,
    met_cycle: bool,
}

impl Scope {
    /// A scope that binds nothing, and settles everything that waits for a record to be defined.
    pub fn last_chance() -> Self {
        Self { mask: OPEN, ..Self::default() }
    }

    /// The scope that finishes a record.
    pub(super) fn of_fields(body: &Body, renamed: Option<(Symbol, Symbol)>) -> Self {
        let binding = |slot: &Slot| {
            let state = if slot.value == Term::UNSET { State::Unset } else { State::Lazy };
            Binding { value: slot.value, origin: None, state }
        };
        let bindings = SmallVec::from_vec(body.slots.iter().map(binding).collect());
        Self { bindings, fields: Some(body.layout.clone()), renamed, ..Self::last_chance() }
    }

    pub(super) fn bind(&mut self, name: Symbol, value: Term, origin: Option<Origin>) {
        self.push(name, Binding { value, origin, state: State::Ready });
    }

    pub(super) fn bind_default(&mut self, name: Symbol, Slot { value, origin }: Slot) {
        self.push(name, Binding { value, origin: Some(origin), state: State::Lazy });
    }

    /// Takes back the latest binding.
    pub(super) fn unbind(&mut self) {
        self.bindings.pop();
        self.names.pop();
        self.id = 0;
    }

    #[inline(always)]
    fn push(&mut self, name: Symbol, binding: Binding) {
        self.mask |= name.mention();
        self.names.push(name);
        self.bindings.push(binding);
        self.id = 0;
    }

    fn is_last_chance(&self) -> bool {
        self.mask & OPEN != 0
    }

    #[inline(always)]
    pub(super) fn may_change(&self, mentions: Mentions) -> bool {
        self.mask & mentions != 0
    }

    #[inline(always)]
    fn position(&self, name: Symbol) -> Option<usize> {
        match &self.fields {
            _ if self.hidden.contains(&name) => None,
            Some(layout) => layout.fields.get_index_of(&name),
            None => self.names.iter().rposition(|&bound| bound == name),
        }
    }
}

impl Evaluator<'_> {
    #[inline(always)]
    pub fn substitute(&mut self, term: Term, scope: &mut Scope) -> Fallible<Term> {
        if scope.may_change(self.store.terms.mentions(term)) {
            self.substitute_open(term, scope)
        } else {
            Ok(term)
        }
    }

    /// Where the value of `term` is written, if `term` only passes on an argument of `scope`.
    pub(super) fn passed_origin(&self, term: Term, scope: &Scope) -> Option<Origin> {
        match self.node(term) {
            Node::Var(name, _) => scope.bindings[scope.position(name)?].origin,
            _ => None,
        }
    }

    fn substitute_open(&mut self, term: Term, scope: &mut Scope) -> Fallible<Term> {
        match self.node(term) {
            Node::Var(name, _) => self.look_up(term, name, scope),
            _ => self.substitute_compound(term, scope),
        }
    }

    #[inline(never)]
    fn substitute_compound(&mut self, term: Term, scope: &mut Scope) -> Fallible<Term> {
        if scope.id == 0 {
            self.scopes_made += 1;
            scope.id = self.scopes_made;
        }
        if term.index() >= self.memo.len() {
            self.memo.resize(self.store.terms.count() + 1024, (0, Term::UNSET));
        }
        let (id, known) = self.memo.as_slice()[term.index()];
        if id == scope.id {
            return Ok(known);
        }
        self.descend()?;
        let result = self.rebuild(term, scope)?;
        self.depth -= 1;
        if scope.id != 0 {
            self.memo.as_mut_slice()[term.index()] = (scope.id, result);
        }
        Ok(result)
    }

    /// Enters one more level of evaluation. The caller leaves it, unless an error ends the load.
    #[inline(always)]
    pub(super) fn descend(&mut self) -> Fallible<()> {
        self.depth += 1;
        if self.depth > MAX_RECURSION {
            let message = format!("evaluation passes the limit of {MAX_RECURSION} levels");
            return fail(None, message + "; does a class instantiate itself without end?");
        }
        self.spend(1)
    }

    fn rebuild(&mut self, term: Term, scope: &mut Scope) -> Fallible<Term> {
        Ok(match self.node(term) {
            Node::Anonymous(name) if scope.is_last_chance() => {
                let renamed = scope.renamed.filter(|&(old, _)| old == name);
                self.store.terms.name(renamed.map_or(name, |(_, new)| new))
            }
            Node::Bits(bits) => self.rebuild_bits(bits, scope)?.unwrap_or(term),
            Node::List(element, items) => {
                let items = self.substitute_seq(items, scope)?;
                self.store.terms.add(Node::List(element, items), self.store.terms.ty(term))
            }
            Node::Dag { values, names } => {
                let values = self.substitute_seq(values, scope)?;
                let names = self.substitute_seq(names, scope)?;
                self.store.terms.add(Node::Dag { values, names }, Type::DAG)
            }
            Node::BitOf(base, index) => match self.substitute(base, scope)? {
                same if same == base => term,
                base => self.store.bit_of(base, index as usize),
            },
            Node::Field(base, name, ty) => match self.substitute(base, scope)? {
                same if same == base => term,
                base => self.field(base, name, ty)?,
            },
            Node::Apply(operator, ty, operands) => {
                self.rebuild_operation(operator, ty, operands, scope)?.unwrap_or(term)
            }
            Node::Instance { class, keys, values: old } => {
                let values = self.substitute_seq(old, scope)?;
                if values == old && !scope.is_last_chance() {
                    return Ok(term);
                }
                self.instance(class, keys, values, |this| {
                    let (site, mut origins) = this.store.waiting[&term].clone();
                    for (origin, &value) in origins.iter_mut().zip(this.store.terms.items(old)) {
                        *origin = this.passed_origin(value, scope).unwrap_or(*origin);
                    }
                    (site, origins)
                })?
            }
            _ => term,
        })
    }

    #[inline(always)]
    fn look_up(&mut self, variable: Term, name: Symbol, scope: &mut Scope) -> Fallible<Term> {
        let Some(position) = scope.position(name) else { return Ok(variable) };
        match scope.bindings[position] {
            Binding { state: State::Ready, value, .. } => Ok(value),
            Binding { state: State::Lazy, .. } => self.settle(position, scope),
            Binding { state, .. } => {
                scope.met_cycle |= state == State::Busy;
                Ok(variable)
            }
        }
    }

    /// Evaluates a binding that is [`State::Lazy`].
    #[inline(never)]
    fn settle(&mut self, position: usize, scope: &mut Scope) -> Fallible<Term> {
        let binding = scope.bindings[position];
        scope.bindings[position].state = State::Busy;
        // The value is written outside of any operator that is being looked into.
        let hidden = std::mem::take(&mut scope.hidden);
        if !hidden.is_empty() {
            scope.id = 0;
        }
        self.descend()?;
        let value = self.substitute(binding.value, scope)?;
        self.depth -= 1;
        let origin = self.passed_origin(binding.value, scope).or(binding.origin);
        // What was evaluated inside a cycle is only partly right: forget it.
        if !hidden.is_empty() || scope.met_cycle {
            scope.id = 0;
        }
        scope.hidden = hidden;
        scope.bindings[position] = Binding { value, origin, state: State::Ready };
        Ok(value)
    }

    /// The new items, if any has changed.
    #[inline(always)]
    fn substitute_all(&mut self, seq: Seq, scope: &mut Scope) -> Fallible<Option<Items>> {
        let mut items = Items::from_slice(self.store.terms.items(seq));
        self.spend(items.len())?;
        let mut changed = false;
        for item in &mut items {
            let new = self.substitute(*item, scope)?;
            changed |= new != *item;
            *item = new;
        }
        Ok(changed.then_some(items))
    }

    fn substitute_seq(&mut self, seq: Seq, scope: &mut Scope) -> Fallible<Seq> {
        Ok(self.substitute_all(seq, scope)?.map_or(seq, |items| self.store.terms.seq(&items)))
    }

    fn rebuild_bits(&mut self, old: Seq, scope: &mut Scope) -> Fallible<Option<Term>> {
        let Some(mut bits) = self.substitute_all(old, scope)? else { return Ok(None) };
        for (index, bit) in bits.iter_mut().enumerate() {
            if self.store.terms.ty(*bit) != Type::BIT {
                *bit = self.store.bit_of(*bit, 0);
            }
            // An encoding keeps its references to operands, whose bits are `?`.
            if *bit == Term::UNSET && scope.fields.is_some() {
                *bit = self.store.terms.items(old)[index];
            }
        }
        Ok(Some(self.store.terms.bits(&bits)))
    }

    fn rebuild_operation(
        &mut self,
        operator: Operator,
        ty: Type,
        old: Seq,
        scope: &mut Scope,
    ) -> Fallible<Option<Term>> {
        let mut operands = Items::from_slice(self.store.terms.items(old));
        match operator {
            // Only the chosen arm is evaluated, which is what lets a recursion end.
            Operator::If => {
                operands[0] = self.substitute(operands[0], scope)?;
                if let Some(condition) = self.store.terms.as_int(operands[0]) {
                    let arm = operands[if condition != 0 { 1 } else { 2 }];
                    return self.substitute(arm, scope).map(Some);
                }
                self.substitute_in_place(&mut operands[1..], scope)?;
            }
            Operator::Cond => {
                let mut is_decided = true;
                for case in operands.chunks_mut(2) {
                    case[0] = self.substitute(case[0], scope)?;
                    let holds = self.store.terms.as_int(case[0]).map(|condition| condition != 0);
                    is_decided &= holds.is_some();
                    case[1] = match holds {
                        Some(false) => Term::UNSET,
                        _ => self.substitute(case[1], scope)?,
                    };
                    if is_decided && holds == Some(true) {
                        break;
                    }
                }
            }
            Operator::And | Operator::Or => {
                operands[0] = self.substitute(operands[0], scope)?;
                let absorbing = if operator == Operator::And { 0 } else { -1 };
                if self.store.terms.as_int(operands[0]) == Some(absorbing) {
                    return Ok(Some(self.store.terms.int(absorbing)));
                }
                operands[1] = self.substitute(operands[1], scope)?;
            }
            Operator::Foreach | Operator::Filter | Operator::Sort => {
                operands[1] = self.substitute(operands[1], scope)?;
                operands[2] = self.substitute_body(operands[2], &operands[..1], scope)?;
            }
            Operator::Foldl => {
                self.substitute_in_place(&mut operands[..2], scope)?;
                operands[4] = self.substitute_body(operands[4], &operands[2..4], scope)?;
            }
            Operator::StrConcat => return self.rebuild_paste(old, scope).map(Some),
            _ => self.substitute_in_place(&mut operands, scope)?,
        }
        let last_chance = scope.is_last_chance();
        if operands[..] == *self.store.terms.items(old) && !last_chance {
            return Ok(None);
        }
        let Some(result) = self.fold(operator, ty, &operands, last_chance)? else {
            return Ok(Some(self.store.terms.unevaluated(operator, ty, &operands)));
        };
        // The copies of a body may name records that only their items have spelled out.
        if last_chance && matches!(operator, Operator::Foreach | Operator::Foldl) {
            return self.substitute(result, &mut Scope::last_chance()).map(Some);
        }
        Ok(Some(result))
    }

    /// `a # b # c` is `a # (b # c)`. It is joined at once, so that `b # c` need not be stored.
    fn rebuild_paste(&mut self, mut pair: Seq, scope: &mut Scope) -> Fallible<Term> {
        let mut pieces = Items::new();
        let last = loop {
            let [left, right] = [0, 1].map(|index| self.store.terms.items(pair)[index]);
            pieces.push(self.substitute(left, scope)?);
            match self.node(right) {
                Node::Apply(Operator::StrConcat, _, rest)
                    if scope.may_change(self.store.terms.mentions(right)) =>
                {
                    self.spend(1)?;
                    pair = rest;
                }
                _ => break self.substitute(right, scope)?,
            }
        };
        pieces.push(last);
        let open = pieces.iter().rposition(|&piece| self.symbol(piece).is_none());
        let known_from = open.map_or(0, |at| at + 1).min(pieces.len() - 1);
        let mut result = self.concatenate(&pieces[known_from..])?.unwrap_or(last);
        for &piece in pieces[..known_from].iter().rev() {
            result =
                self.store.terms.unevaluated(Operator::StrConcat, Type::STRING, &[piece, result]);
        }
        Ok(result)
    }

    fn substitute_in_place(&mut self, terms: &mut [Term], scope: &mut Scope) -> Fallible<()> {
        for term in terms {
            *term = self.substitute(*term, scope)?;
        }
        Ok(())
    }

    /// Substitutes in the body of an operator whose iteration variables are `names`.
    fn substitute_body(&mut self, body: Term, names: &[Term], scope: &mut Scope) -> Fallible<Term> {
        let outer = scope.hidden.len();
        for &name in names {
            if let Node::Str { text, .. } = self.node(name)
                && scope.position(text).is_some()
            {
                scope.hidden.push(text);
                scope.id = 0;
            }
        }
        let body = self.substitute(body, scope)?;
        if scope.hidden.len() > outer {
            scope.hidden.truncate(outer);
            scope.id = 0;
        }
        Ok(body)
    }

    /// The body of an operator, with its iteration variables `names` set to `values`.
    pub(super) fn apply_body(
        &mut self,
        body: Term,
        names: &[Term],
        values: &[Term],
    ) -> Fallible<Term> {
        self.spend(1)?;
        let mut scope = Scope::default();
        for (&name, &value) in names.iter().zip(values) {
            if let Node::Str { text, .. } = self.node(name) {
                scope.bind(text, value, None);
            }
        }
        self.substitute(body, &mut scope)
    }
}
