//! Making records: inheritance, assignment, and the last step that settles every field.

use std::sync::Arc;

use super::{Evaluator, Fallible, Scope, fail, locate, suggestion};
use crate::source::{Diagnostic, Severity, Span};
use crate::tablegen::limits::{MAX_FIELDS, MAX_RECORDS};
use crate::tablegen::operator::Operator;
use crate::tablegen::store::{
    Body, Chain, Check, ClassId, Def, Field, Layout, Origin, RecordId, Site, Slot, Step, Template,
};
use crate::tablegen::term::{Node, OPEN, Seq, Symbol, Term};
use crate::tablegen::types::Type;

/// A recursion makes chains and traces without end; nobody reads further than this.
const MAX_TRACE: usize = 12;

/// A record that is not finished: it may be in a loop or a multiclass, or get more fields.
#[derive(Clone)]
pub(in crate::tablegen) struct Draft {
    pub name: Term,
    pub anonymous: bool,
    pub body: Body,
    pub chain: Chain,
    /// Its place in source order, from the moment that it is sure to become a record.
    pub id: Option<RecordId>,
}

/// A template argument.
#[derive(Clone, Copy)]
pub(in crate::tablegen) struct Argument {
    pub parameter: usize,
    pub by_name: bool,
    pub slot: Slot,
}

/// Where `let append` and `let prepend` add to a field.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::tablegen) enum End {
    Front,
    Back,
}

/// What adding one class to one layout gives.
pub(super) struct Merge {
    /// Held so that its address, which is the key to this, stays its own.
    _before: Arc<Layout>,
    after: Arc<Layout>,
    /// For each field of the class, its position afterwards.
    positions: Vec<usize>,
}

impl Evaluator<'_> {
    /// The scope in which `template` is used with `arguments` to make something called `name`.
    pub fn bind(&self, template: &Template, arguments: &[Argument], name: Term) -> Scope {
        let mut scope = Scope::default();
        for (index, parameter) in template.parameters.iter().enumerate() {
            let in_place = arguments.get(index).filter(|argument| argument.parameter == index);
            match in_place.or_else(|| arguments.iter().find(|other| other.parameter == index)) {
                Some(Argument { slot, .. }) => {
                    scope.bind(parameter.variable, slot.value, Some(slot.origin));
                }
                None => scope.bind_default(parameter.variable, parameter.default),
            }
        }
        scope.bind(template.name_variable, name, None);
        scope
    }

    /// Runs `work` on behalf of the record that `chain` leads to, which errors then point at.
    pub fn on_behalf<T>(
        &mut self,
        chain: Chain,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let outer = self.making.replace(chain);
        let result = work(self);
        self.making = outer;
        result.map_err(|error| self.trace(error, chain))
    }

    /// Adds to `error` the steps of `chain` that it does not show yet.
    pub fn trace(&self, mut error: Box<Diagnostic>, chain: Chain) -> Box<Diagnostic> {
        for Step { span: step, .. } in self.store.steps(chain) {
            let is_within = |span: Span| {
                span.file == step.file && step.range().contains(&(span.start as usize))
            };
            let mut shown =
                error.span.into_iter().chain(error.notes.iter().filter_map(|note| note.span));
            if error.span.is_none() {
                error.span = Some(step);
            } else if error.notes.len() < MAX_TRACE && !shown.any(is_within) {
                *error = error.with_note(step, "in the record made here");
            }
        }
        error
    }

    /// Forgets what is known about a class that was only declared, and is now defined.
    pub fn reopen_class(&mut self, class: ClassId) {
        self.merges.retain(|&(_, added), _| added != class);
        self.store.classes[class.index()].body = None;
        self.reopened += 1;
    }

    /// Adds the fields of `class` to `body`, which belongs to something called `name`.
    pub fn inherit(
        &mut self,
        body: &mut Body,
        class: ClassId,
        arguments: &[Argument],
        name: Term,
    ) -> Fallible<()> {
        let definition = &self.store.classes[class.index()];
        let Some(inherited) = definition.body.clone() else {
            return fail(
                None,
                format!("`{}` cannot derive from itself", self.store.class_name(class)),
            );
        };
        let mut scope = self.bind(&definition.template, arguments, name);
        let merge = self.merge(&body.layout, class, &inherited.layout)?;
        body.layout = merge.after.clone();
        body.slots.reserve_exact(body.layout.fields.len() - body.slots.len());
        self.spend(inherited.slots.len())?;
        for (&slot, &position) in inherited.slots.iter().zip(&merge.positions) {
            if position == body.slots.len() {
                body.slots.push(slot);
            } else {
                self.put(body, position, slot)?;
            }
            if scope.may_change(self.store.terms.mentions(slot.value)) {
                self.substitute_field(body, position, &mut scope)?;
            }
        }
        for &check in &inherited.checks {
            body.checks.push(self.substitute_check(check, &mut scope)?);
        }
        Ok(())
    }

    fn merge(
        &mut self,
        before: &Arc<Layout>,
        class: ClassId,
        added: &Layout,
    ) -> Fallible<Arc<Merge>> {
        let key = (Arc::as_ptr(before).addr(), class);
        if let Some(merge) = self.merges.get(&key) {
            return Ok(merge.clone());
        }
        if before.classes.contains(&class) {
            return fail(
                None,
                format!("`{}` is already a superclass", self.store.class_name(class)),
            );
        }
        let mut after = Layout::clone(before);
        let place = |(&name, &field): (&Symbol, &Field)| {
            let entry = after.fields.entry(name);
            let position = entry.index();
            entry.or_insert(field);
            position
        };
        let positions = added.fields.iter().map(place).collect();
        after.classes.extend(&added.classes);
        after.classes.push(class);
        after.direct.push(class);
        after.ty = self.store.terms.types.record(after.direct.clone());
        self.account_layout(&after)?;
        let merge = Arc::new(Merge { _before: before.clone(), after: Arc::new(after), positions });
        self.merges.insert(key, merge.clone());
        Ok(merge)
    }

    fn account_layout(&mut self, layout: &Layout) -> Fallible<()> {
        let size = layout.fields.len() + layout.classes.len();
        if size > MAX_FIELDS {
            return fail(None, format!("fields and superclasses pass the limit of {MAX_FIELDS}"));
        }
        self.bytes += size * 48;
        self.spend(size)
    }

    /// Declares a field with the value `?`. Declaring it again keeps its first type.
    pub fn declare(
        &mut self,
        body: &mut Body,
        name: Symbol,
        field: Field,
        origin: Origin,
    ) -> Fallible<()> {
        if !body.layout.fields.contains_key(&name) {
            if Arc::strong_count(&body.layout) > 1 || body.slots.len() >= MAX_FIELDS {
                self.account_layout(&body.layout)?;
            }
            Arc::make_mut(&mut body.layout).fields.insert(name, field);
            body.slots.push(Slot { value: Term::UNSET, origin });
        }
        let value = self.store.field_value(Term::UNSET, field.ty).unwrap_or(Term::UNSET);
        self.assign(body, name, &[], Slot { value, origin })
    }

    /// The position and type of the field that a `let` names.
    pub fn find_field(&self, body: &Body, name: Symbol) -> Fallible<(usize, Type)> {
        let terms = &self.store.terms;
        match body.layout.fields.get_full(&name) {
            Some((position, _, field)) => Ok((position, field.ty)),
            None => {
                let name = terms.text(name);
                let hint = suggestion(name, body.layout.fields.keys().map(|&key| terms.text(key)));
                fail(None, format!("there is no field `{name}` to set{hint}"))
            }
        }
    }

    /// `let name{bits} = value`, with the least significant bit first, or none for the whole field.
    pub fn assign(
        &mut self,
        body: &mut Body,
        name: Symbol,
        bits: &[usize],
        slot: Slot,
    ) -> Fallible<()> {
        let (position, _) = self.find_field(body, name)?;
        let store = &mut self.store;
        if bits.is_empty() {
            if matches!(store.terms.node(slot.value), Node::Var(other, _) if other == name) {
                return fail(None, format!("`{}` is set to itself", store.terms.text(name)));
            }
            return self.put(body, position, slot);
        }
        let Node::Bits(old) = store.terms.node(body.slots[position].value) else {
            return fail(None, format!("`{}` is not of a `bits` type", store.terms.text(name)));
        };
        let mut all = store.terms.items(old).to_vec();
        let ty = store.terms.types.bits(bits.len());
        let Some(value) = store.coerce(slot.value, ty) else {
            return fail(None, store.mismatch("this range of bits", ty, slot.value));
        };
        let mut is_set = vec![false; all.len()];
        for (from, &to) in bits.iter().enumerate() {
            if is_set.get_mut(to).is_none_or(|is_set| std::mem::replace(is_set, true)) {
                let problem = if to < all.len() { "is set twice" } else { "does not exist" };
                return fail(None, format!("bit {to} of `{}` {problem}", store.terms.text(name)));
            }
            all[to] = store.bit_of(value, from);
        }
        body.slots[position] = Slot { value: store.terms.bits(&all), ..slot };
        self.spend(all.len())
    }

    /// `let append name = value` or `let prepend name = value`
    pub fn grow(&mut self, body: &mut Body, name: Symbol, end: End, slot: Slot) -> Fallible<()> {
        let (position, ty) = self.find_field(body, name)?;
        let operator = match ty {
            Type::STRING => Operator::StrConcat,
            Type::DAG => Operator::Con,
            _ if self.store.terms.types.element(ty).is_some() => Operator::ListConcat,
            _ => {
                let (name, ty) = (self.store.terms.text(name), self.store.show_type(ty));
                let why =
                    format!("only a list, a string or a dag can grow, and `{name}` is `{ty}`");
                return fail(None, why);
            }
        };
        let old = body.slots[position].value;
        self.put(body, position, slot)?;
        if old != Term::UNSET {
            let added = body.slots[position].value;
            let operands = if end == End::Back { [old, added] } else { [added, old] };
            let value = self.apply(operator, ty, &operands)?;
            self.put(body, position, Slot { value, ..slot })?;
        }
        Ok(())
    }

    fn put(&mut self, body: &mut Body, position: usize, slot: Slot) -> Fallible<()> {
        let ty = body.layout.fields[position].ty;
        let Some(value) = self.store.field_value(slot.value, ty) else {
            let name = body.layout.fields.keys()[position];
            let field = format!("the field `{}`", self.store.terms.text(name));
            return fail(self.store.span(slot.origin), self.store.mismatch(&field, ty, slot.value));
        };
        body.slots[position] = Slot { value, ..slot };
        Ok(())
    }

    fn substitute_field(
        &mut self,
        body: &mut Body,
        position: usize,
        scope: &mut Scope,
    ) -> Fallible<()> {
        let old = body.slots[position];
        let value = self.substitute(old.value, scope);
        let value = value.map_err(|error| locate(error, self.store.span(old.origin)))?;
        if value == old.value {
            return Ok(());
        }
        let origin = self.passed_origin(old.value, scope).unwrap_or(old.origin);
        self.put(body, position, Slot { value, origin })
    }

    pub(super) fn substitute_body_of(
        &mut self,
        body: &mut Body,
        scope: &mut Scope,
    ) -> Fallible<()> {
        self.spend(body.slots.len())?;
        for position in 0..body.slots.len() {
            if scope.may_change(self.store.terms.mentions(body.slots.as_slice()[position].value)) {
                self.substitute_field(body, position, scope)?;
            }
        }
        for check in &mut body.checks {
            *check = self.substitute_check(*check, scope)?;
        }
        Ok(())
    }

    pub(super) fn substitute_check(&mut self, check: Check, scope: &mut Scope) -> Fallible<Check> {
        self.spend(8)?;
        let span = self.store.span(check.origin);
        let mut substitute = |term| self.substitute(term, scope).map_err(|e| locate(e, span));
        let condition = check.condition.map(&mut substitute).transpose()?;
        Ok(Check { condition, message: substitute(check.message)?, ..check })
    }

    pub(super) fn run_check(&mut self, check: Check) -> Fallible<()> {
        let store = &self.store;
        let span = store.span(check.origin);
        let message = || match store.terms.as_str(check.message) {
            Some(text) => text.to_owned(),
            None => store.show(check.message),
        };
        let Some(condition) = check.condition else {
            let message = message();
            self.bytes += size_of::<Diagnostic>() + message.len();
            self.notes.push(Diagnostic::new(Severity::Note, span, message));
            return self.spend(1024);
        };
        match store.terms.as_int(condition) {
            Some(0) => fail(span, format!("assertion failed: {}", message())),
            Some(_) => Ok(()),
            None => fail(span, format!("in this assertion, {}", store.why_open(condition))),
        }
    }

    /// `Class<...>` as written at `site`.
    pub fn written_instance(
        &mut self,
        class: ClassId,
        arguments: &[Argument],
        site: Site,
    ) -> Fallible<Term> {
        let template = self.store.classes[class.index()].template.clone();
        let terms = &mut self.store.terms;
        let key = |argument: &Argument| match argument.by_name {
            true => terms.name(template.parameters[argument.parameter].variable),
            false => terms.int(argument.parameter as i64),
        };
        let keys: Vec<Term> = arguments.iter().map(key).collect();
        let values: Vec<Term> = arguments.iter().map(|argument| argument.slot.value).collect();
        let (keys, values) = (terms.seq(&keys), terms.seq(&values));
        let origins = arguments.iter().map(|argument| argument.slot.origin);
        self.instance(class, keys, values, |_| (site, origins.collect()))
    }

    /// The record for `Class<...>`, or the term itself while an argument mentions a variable.
    pub(super) fn instance(
        &mut self,
        class: ClassId,
        keys: Seq,
        values: Seq,
        written: impl FnOnce(&Self) -> (Site, Vec<Origin>),
    ) -> Fallible<Term> {
        let definition = &self.store.classes[class.index()];
        let term = self.store.terms.add(Node::Instance { class, keys, values }, definition.ty);
        if self.store.terms.mentions(term) != OPEN || definition.body.is_none() {
            if !self.store.waiting.contains_key(&term) {
                let place = written(self);
                self.store.waiting.insert(term, place);
            }
            return Ok(term);
        }
        if let Some(&record) = self.store.instances.get(&term) {
            self.note_record(record);
            return Ok(record);
        }
        let (site, origins) = written(self);
        let (terms, parameters) = (&self.store.terms, &definition.template.parameters);
        let argument = |(index, origin): (usize, Origin)| {
            let key = self.symbol(terms.items(keys)[index]);
            let named = key.and_then(|key| parameters.iter().position(|p| p.variable == key));
            let slot = Slot { value: terms.items(values)[index], origin };
            Argument { parameter: named.unwrap_or(index), by_name: named.is_some(), slot }
        };
        let arguments: Vec<Argument> = origins.into_iter().enumerate().map(argument).collect();
        let outer = self.making.map(|chain| self.store.sites(chain)).unwrap_or_default();
        let own = self.store.link(None, site);
        let chain = (outer.into_iter().take(MAX_TRACE))
            .fold(own, |chain, site| self.store.link(Some(chain), site));
        let record = self.on_behalf(chain, |this| {
            let (name, mut body) = (this.anonymous_name(), this.store.empty_body());
            let id = Some(this.reserve_record(chain)?);
            // As in llvm-tblgen, `NAME` gets no value here.
            let unnamed = this.store.classes[class.index()].template.name_variable;
            let unnamed = this.store.terms.var(unnamed, Type::STRING);
            this.inherit(&mut body, class, &arguments, unnamed)?;
            this.finish(Draft { name, anonymous: true, body, chain, id })
        })?;
        let record = self.def_term(record);
        self.store.instances.define_any(term, record)?;

        Ok(record)
    }

    pub fn reserve_record(&mut self, chain: Chain) -> Fallible<RecordId> {
        if self.next_record == MAX_RECORDS {
            return fail(None, format!("the records pass the limit of {MAX_RECORDS}"));
        }
        let (name, layout) = (self.store.terms.symbol(""), self.store.empty_layout.clone());
        let (id, blank) = (
            RecordId::new(self.next_record),
            Def { name, anonymous: false, layout, slots: Arc::default(), chain },
        );
        match self.store.defs.get_mut(id.index()) {
            Some(old) => self.replaced.push((id, std::mem::replace(old, blank))),
            None => self.store.defs.push(blank),
        }
        self.next_record += 1;
        Ok(id)
    }

    /// Turns the draft of a `def` into a record.
    pub(super) fn define(&mut self, draft: Draft) -> Fallible<()> {
        self.on_behalf(draft.chain, |this| {
            let id = this.finish(draft)?;
            this.require_values(id)?;
            for index in 0..this.open_sets.len() {
                let (record, element) = (this.def_term(id), this.open_sets[index].element);
                if !this.store.is_subtype(this.store.terms.ty(record), element) {
                    return fail(
                        None,
                        this.store.mismatch("the enclosing defset", element, record),
                    );
                }
                this.open_sets[index].members.push(record);
            }
            Ok(())
        })
    }

    fn finish(&mut self, draft: Draft) -> Fallible<RecordId> {
        let Draft { mut name, anonymous, mut body, chain, id } = draft;
        let id = id.map_or_else(|| self.reserve_record(chain), Ok)?;
        let mut renamed = None;
        if let Node::Anonymous(old) = self.node(name)
            && anonymous
            && self.store.def_names.contains_key(&old)
        {
            name = self.anonymous_name();
            if let Node::Anonymous(new) = self.node(name) {
                renamed = Some((old, new));
            }
        }
        let mut scope = Scope::of_fields(&body, renamed);
        if !matches!(self.node(name), Node::Anonymous(_)) {
            name = self.substitute(name, &mut scope)?;
        }
        let (Node::Anonymous(name) | Node::Str { text: name, .. }) = self.node(name) else {
            return fail(None, format!("in this record's name, {}", self.store.why_open(name)));
        };
        if let Some(first) = self.store.def_names.get(&name) {
            let message = format!("`{}` is defined twice", self.store.terms.text(name));
            let steps = self.store.steps(self.store.defs[first.index()].chain);
            let (own, first) = (self.store.steps(chain)[0].span, steps[steps.len() - 1].span);
            let error = Diagnostic::error(own, message);
            return Err(Box::new(error.with_note(first, "the first is made here")));
        }
        self.store.def_names.define(name, id)?;
        // The record gets its name first, because its fields may refer to it.
        let def = &mut self.store.defs[id.index()];
        (def.name, def.anonymous, def.layout, def.chain) =
            (name, anonymous, body.layout.clone(), chain);
        self.unfinished.push(id);
        self.substitute_body_of(&mut body, &mut scope)?;
        self.unfinished.pop();
        self.bytes += size_of::<Def>() + size_of_val(body.slots.as_slice());
        self.store.defs[id.index()].slots = body.slots.into();
        body.checks.into_iter().try_for_each(|check| self.run_check(check))?;
        Ok(id)
    }

    fn require_values(&self, id: RecordId) -> Fallible<()> {
        let (store, terms) = (&self.store, &self.store.terms);
        let def = &store.defs[id.index()];
        let is_operand_bit = |bit: Term| match terms.node(bit) {
            Node::BitOf(base, _) => matches!(terms.node(base), Node::Var(..)),
            node => matches!(node, Node::Var(..)),
        };
        for (position, slot) in def.slots.iter().enumerate() {
            if terms.is_value(slot.value) || def.layout.fields[position].may_stay_open {
                continue;
            }
            let mut open = slot.value;
            if let Node::Bits(bits) = terms.node(open) {
                let is_open = |&&bit: &&Term| !terms.is_value(bit) && !is_operand_bit(bit);
                let Some(&bit) = terms.items(bits).iter().find(is_open) else { continue };
                open = bit;
            }
            let problem = store.why_open(open);
            let (name, field) =
                (store.def_name(id), terms.text(def.layout.fields.keys()[position]));
            return fail(store.span(slot.origin), format!("in `{name}.{field}`, {problem}"));
        }
        Ok(())
    }
}
