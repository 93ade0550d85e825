//! `class`, `def`, `multiclass` and `defm`.

use std::sync::Arc;

use super::lexer::{Keyword, Token};
use super::value::Mode;
use super::{Frame, Let, Multiclass, OpenRecord, Parser};
use crate::source::{Diagnostic, Span};
use crate::tablegen::eval::{Argument, Draft, Entry, Evaluator, Fallible, Sink, fail, locate};
use crate::tablegen::limits::MAX_FIELDS;
use crate::tablegen::store::{
    Body, ClassDef, ClassId, Field, Parameter, Site, Slot, StepKind, Template,
};
use crate::tablegen::term::{Node, Symbol, Term};
use crate::tablegen::types::Type;

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let (name, span) = self.name("the name of the class")?;
        let (mut template, frame) = self.template_head(name, ":");
        let class = self.open_class(&template, span)?;
        let name = self.terms().var(template.name_variable, Type::STRING);
        let record = OpenRecord { name, class: Some(class), body: self.eval.store.empty_body() };
        let body = self.in_record(record, frame, |this| {
            this.parameters(&mut template, ":")?;
            this.eval.store.classes[class.index()].template = Arc::new(template);
            this.record_body()
        })?;
        let span = self.since(start);
        let definition = &mut self.eval.store.classes[class.index()];
        (definition.span, definition.body) = (span, Some(Arc::new(body)));
        Ok(())
    }

    /// Makes the class known. It may have been declared before, with nothing in it.
    fn open_class(&mut self, template: &Template, span: Span) -> Fallible<ClassId> {
        let store = &mut self.eval.store;
        let name = store.terms.text(template.name);
        if self.defined.aliases.contains_key(&template.name) {
            return fail(span, format!("there is already a type `{name}`"));
        }
        if let Some(&class) = store.class_names.get(&template.name) {
            let ClassDef { layout, template, span: first, .. } = &store.classes[class.index()];
            if layout.fields.len() + layout.classes.len() + template.parameters.len() > 0 {
                return defined_twice(name, span, *first);
            }
            self.eval.reopen_class(class);
            return Ok(class);
        }
        let class = ClassId::new(store.class_names.len());
        let (ty, layout) = (store.terms.types.record(vec![class]), store.empty_layout.clone());
        store.class_names.define(template.name, class)?;
        let template = Arc::new(template.clone());
        let definition = ClassDef { template, span, ty, layout, body: None };
        match store.classes.get_mut(class.index()) {
            Some(old) => *old = definition,
            None => store.classes.push(definition),
        }
        Ok(class)
    }

    /// A template without parameters yet, and the frame in which `NAME` is known.
    fn template_head(&mut self, name: Symbol, separator: &str) -> (Template, Frame) {
        let implicit = self.terms().symbol("NAME");
        let name_variable = self.qualify(name, separator, implicit);
        let mut frame = Frame::default();
        frame.names.insert(implicit, self.terms().var(name_variable, Type::STRING));
        (Template { name, name_variable, parameters: Vec::new() }, frame)
    }

    fn qualify(&mut self, owner: Symbol, separator: &str, name: Symbol) -> Symbol {
        let qualified = [self.text(owner), separator, self.text(name)].concat();
        self.terms().symbol(&qualified)
    }

    /// `<type name = default, ...>`, if it is there. The names go into the innermost frame.
    fn parameters(&mut self, template: &mut Template, separator: &str) -> Fallible<()> {
        if !self.eat(b'<')? {
            return Ok(());
        }
        self.until(b'>', |this| {
            let ty = this.ty()?;
            let (name, span) = this.name("the name of a parameter")?;
            if template.parameters.len() == MAX_FIELDS {
                return fail(span, format!("the parameters pass the limit of {MAX_FIELDS}"));
            }
            let mut default = Slot { value: Term::UNSET, origin: this.eval.store.add_origin(span) };
            if this.eat(b'=')? {
                default = this.slot(Some(ty))?;
            }
            let store = &mut this.eval.store;
            let Some(value) = store.field_value(default.value, ty) else {
                return fail(
                    store.span(default.origin),
                    store.mismatch("the default", ty, default.value),
                );
            };
            let variable = this.qualify(template.name, separator, name);
            template.parameters.push(Parameter {
                name,
                variable,
                ty,
                default: Slot { value, ..default },
            });
            let term = this.terms().var(variable, ty);
            match this.frames.last_mut().and_then(|frame| frame.names.insert(name, term)) {
                Some(_) => fail(span, format!("`{}` is already a parameter", this.text(name))),
                None => Ok(()),
            }
        })?;
        Ok(())
    }

    /// `<value, name = value, ...>`, if it is there, for the template named at `span`.
    pub(super) fn arguments(&mut self, template: &Template, span: Span) -> Fallible<Vec<Argument>> {
        let mut arguments = self.arguments_as_written(template, span)?;
        for Argument { parameter, slot, .. } in &mut arguments {
            let ty = template.parameters[*parameter].ty;
            slot.value = self.eval.store.coerce(slot.value, ty).unwrap_or(slot.value);
        }
        Ok(arguments)
    }

    /// The same, checked against the parameters' types but not converted to them.
    fn arguments_as_written(&mut self, template: &Template, span: Span) -> Fallible<Vec<Argument>> {
        let parameters = &template.parameters;
        let mut is_given = vec![false; parameters.len()];
        let (mut position, mut after_named) = (0, false);
        let argument = |this: &mut Self| {
            let (start, owner) = (this.span, template.name);
            let named = match this.token {
                Token::Name(name) | Token::Str(name) if this.input.is_before_equals() => Some(name),
                _ => None,
            };
            let parameter = if let Some(name) = named {
                let Some(found) = parameters.iter().position(|p| p.name == name) else {
                    let hint = this.suggest(name, parameters.iter().map(|p| &p.name));
                    let (owner, name) = (this.text(owner), this.text(name));
                    return fail(start, format!("`{owner}` has no parameter `{name}`{hint}"));
                };
                this.advance()?;
                this.expect(b'=')?;
                after_named = true;
                found
            } else if after_named {
                return fail(start, "an argument without a name cannot follow one with a name");
            } else if position == parameters.len() {
                return fail(
                    start,
                    format!("too many arguments: `{}` takes {position}", this.text(owner)),
                );
            } else {
                position += 1;
                position - 1
            };
            let Parameter { name, ty, .. } = parameters[parameter];
            if std::mem::replace(&mut is_given[parameter], true) {
                return fail(start, format!("`{}` is given twice", this.text(name)));
            }
            let slot = this.slot(Some(ty))?;
            if this.eval.store.coerce(slot.value, ty).is_none() {
                let what = format!("the argument `{}` of `{}`", this.text(name), this.text(owner));
                return fail(this.since(start), this.eval.store.mismatch(&what, ty, slot.value));
            }
            Ok(Argument { parameter, by_name: named.is_some(), slot })
        };
        let arguments = if self.eat(b'<')? { self.until(b'>', argument)? } else { Vec::new() };
        let terms = &self.eval.store.terms;
        for (parameter, _) in parameters.iter().zip(is_given).filter(|(_, is_given)| !is_given) {
            let default = parameter.default.value;
            let is_unset = |bits| terms.items(bits).contains(&Term::UNSET);
            if default == Term::UNSET || matches!(terms.node(default), Node::Bits(b) if is_unset(b))
            {
                let (owner, name) = (self.text(template.name), self.text(parameter.name));
                return fail(self.since(span), format!("`{owner}` needs a value for `{name}`"));
            }
        }
        Ok(arguments)
    }

    /// `Class<arguments>` after a colon.
    fn superclass(&mut self) -> Fallible<(ClassId, Vec<Argument>, Span)> {
        let (name, span) = self.name("the name of a class")?;
        let class = self.class_named(name, span)?;
        let template = self.eval.store.classes[class.index()].template.clone();
        Ok((class, self.arguments(&template, span)?, self.since(span)))
    }

    fn in_record(
        &mut self,
        record: OpenRecord,
        frame: Frame,
        parse: impl FnOnce(&mut Self) -> Fallible<()>,
    ) -> Fallible<Body> {
        self.record = Some(record);
        self.in_frame(Frame { has_fields: true, ..frame }, parse)?;
        Ok(self.record.take().expect("records do not nest").body)
    }

    /// Changes the record being read; an error that has no place gets `span`.
    fn edit<T>(
        &mut self,
        span: Span,
        change: impl FnOnce(&mut Evaluator<'_>, &mut OpenRecord) -> Fallible<T>,
    ) -> Fallible<T> {
        let record = self.record.as_mut().expect("a record is being read");
        let result = change(&mut self.eval, record).map_err(|error| locate(error, span));
        if let Some(class) = record.class {
            self.eval.store.classes[class.index()].layout = record.body.layout.clone();
        }
        result
    }

    /// `: superclasses { items }`
    fn record_body(&mut self) -> Fallible<()> {
        let mut more = self.eat(b':')?;
        while more {
            let (class, arguments, span) = self.superclass()?;
            self.edit(span, |eval, record| {
                eval.inherit(&mut record.body, class, &arguments, record.name)
            })?;
            more = self.eat(b',')?;
        }
        let lets = std::mem::take(&mut self.lets);
        self.edit(self.previous, |eval, record| apply_lets(eval, &lets, &mut record.body))?;
        self.lets = lets;
        if self.eat(b';')? {
            return Ok(());
        }
        if !self.eat(b'{')? {
            return self.expected("`;` or `{`");
        }
        self.in_frame(Frame::default(), |this| {
            while !this.eat(b'}')? {
                this.nested(Self::body_item)?;
            }
            Ok(())
        })?;
        if self.is_at(b';') {
            return fail(self.span, "no `;` follows the `}` of a class or def");
        }
        Ok(())
    }

    fn body_item(&mut self) -> Fallible<()> {
        match self.token {
            Token::Keyword(Keyword::Defvar) => return self.defvar(),
            Token::Keyword(Keyword::Assert | Keyword::Dump) => {
                let check = self.check()?;
                return self.edit(self.previous, |_, record| {
                    record.body.checks.push(check);
                    Ok(())
                });
            }
            Token::Keyword(Keyword::Let) => {
                self.advance()?;
                let (name, span, grows_at) = self.let_target()?;
                let (_, mut ty) =
                    self.edit(span, |eval, record| eval.find_field(&record.body, name))?;
                let mut bits = Vec::new();
                if self.is_at(b'{') {
                    bits = self.bit_range(b'}')?;
                    ty = self.terms().types.bits(bits.len());
                }
                self.expect(b'=')?;
                let slot = self.slot(Some(ty))?;
                self.assignment(Let { name, span, bits, grows_at, slot })?;
            }
            Token::Keyword(Keyword::Def | Keyword::Defm | Keyword::Class) | Token::End => {
                return self.expected("a field, `let` or `}`");
            }
            Token::Name(name) if self.input.is_before_equals() => {
                let name = self.text(name);
                return fail(self.span, format!("write `let {name} = ...` to set a field"));
            }
            _ => {
                let may_stay_open = self.eat_keyword(Keyword::Field)?;
                let ty = self.ty()?;
                let (name, span) = self.name("the name of a field")?;
                if self.text(name) == "NAME" {
                    return fail(span, "`NAME` is reserved");
                }
                self.edit(span, |eval, record| {
                    // Let go of the class's view of the layout, or each field would copy it.
                    if let Some(class) = record.class {
                        eval.store.classes[class.index()].layout = eval.store.empty_layout.clone();
                    }
                    let origin = eval.store.add_origin(span);
                    eval.declare(&mut record.body, name, Field { ty, may_stay_open }, origin)
                })?;
                if self.eat(b'=')? {
                    let slot = self.slot(Some(ty))?;
                    self.assignment(Let { name, span, bits: Vec::new(), grows_at: None, slot })?;
                }
            }
        }
        self.expect(b';')
    }

    fn assignment(&mut self, assigned: Let) -> Fallible<()> {
        self.edit(self.since(assigned.span), |eval, record| assigned.apply(eval, &mut record.body))
    }

    /// The name after `def` or `defm`, if there is one.
    fn record_name(&mut self) -> Fallible<Option<Term>> {
        if self.is_at_body() {
            return Ok(None);
        }
        let start = self.span;
        let name = self.value(Some(Type::STRING), Mode::Name)?;
        if name == Term::UNSET {
            return Ok(None);
        }
        if self.type_of(name) != Type::STRING {
            return fail(self.since(start), self.eval.store.mismatch("a name", Type::STRING, name));
        }
        self.within_multiclass(name).map(Some)
    }

    /// In a multiclass, a name that does not use `NAME` starts with it.
    fn within_multiclass(&mut self, name: Term) -> Fallible<Term> {
        match self.multiclass.as_ref().map(|multiclass| multiclass.template.name_variable) {
            Some(prefix) if !self.eval.store.terms.contains(name, prefix) => {
                let prefix = self.terms().var(prefix, Type::STRING);
                self.concatenate(prefix, name)
            }
            _ => Ok(name),
        }
    }

    pub(super) fn def(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let name_start = self.span.start;
        let written = self.record_name()?;
        let name = written.unwrap_or_else(|| self.eval.anonymous_name());
        let statement = self.eval.store.add_origin(self.since(start));
        let anchor = Some(if written.is_some() { name_start } else { start.start });
        let chain = self.eval.store.link(None, Site { kind: StepKind::Def, statement, anchor });
        let id = (!self.is_in_template()).then(|| self.eval.reserve_record(chain)).transpose()?;
        let record = OpenRecord { name, class: None, body: self.eval.store.empty_body() };
        self.eval.making = Some(chain);
        let body = self.in_record(record, Frame::default(), Self::record_body);
        self.eval.making = None;
        let end = if body.is_ok() { self.previous } else { self.span };
        self.eval.store.set_span(statement, start.to(end));
        let body = body.map_err(|error| self.eval.trace(error, chain))?;
        self.add(Entry::Def(Draft { name, anonymous: written.is_none(), body, chain, id }))
    }

    pub(super) fn multiclass(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let (name, span) = self.name("the name of the multiclass")?;
        if let Some(first) = self.defined.multiclasses.get(&name) {
            return defined_twice(self.text(name), span, first.span);
        }
        let (mut template, frame) = self.template_head(name, "::");
        self.in_frame(frame, |this| {
            this.parameters(&mut template, "::")?;
            let own_name = this.terms().var(template.name_variable, Type::STRING);
            let mut entries = Vec::new();
            let inherits = this.eat(b':')?;
            let mut more = inherits;
            while more {
                this.use_multiclass(own_name, None, &mut Sink::Template(&mut entries))?;
                more = this.eat(b',')?;
            }
            this.multiclass = Some(Multiclass { template, entries, span });
            if inherits && this.eat(b';')? {
                Ok(())
            } else {
                this.in_frame(Frame::default(), Self::block)
            }
        })?;
        let done = self.multiclass.take().expect("multiclasses do not nest");
        let span = self.since(start);
        self.defined.multiclasses.define(name, Arc::new(Multiclass { span, ..done }))
    }

    /// `Multiclass<arguments>`, expanded with `name` as its `NAME`.
    fn use_multiclass(
        &mut self,
        name: Term,
        site: Option<Site>,
        sink: &mut Sink<'_>,
    ) -> Fallible<()> {
        let (used, span) = self.name("the name of a multiclass")?;
        let Some(multiclass) = self.defined.multiclasses.get(&used).cloned() else {
            let hint = if self.eval.store.class_names.contains_key(&used) {
                "; it is a class, which needs `def`".to_owned()
            } else {
                self.suggest(used, self.defined.multiclasses.keys())
            };
            return fail(span, format!("there is no multiclass `{}`{hint}", self.text(used)));
        };
        // llvm-tblgen converts the arguments of a `defm` but not those of a base multiclass, and
        // AMDGPU relies on a -1 that stays -1 in a `bits<5>`.
        let arguments = match site {
            Some(_) => self.arguments(&multiclass.template, span)?,
            None => self.arguments_as_written(&multiclass.template, span)?,
        };
        let mut scope = self.eval.bind(&multiclass.template, &arguments, name);
        self.eval.expand(&multiclass.entries, &mut scope, site, sink)
    }

    pub(super) fn defm(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let name = match self.record_name()? {
            Some(name) => name,
            None => {
                let name = self.eval.anonymous_name();
                self.within_multiclass(name)?
            }
        };
        let statement = self.eval.store.add_origin(self.since(start));
        self.expect(b':')?;
        let mut entries = Vec::new();
        let mut more = true;
        let mut is_first = true;
        while more && (is_first || !self.is_at_class()) {
            let site = Site { kind: StepKind::Defm, statement, anchor: Some(self.span.start) };
            let mut sink = match self.is_in_template() {
                true => Sink::Template(&mut entries),
                false => Sink::Complete(&mut entries),
            };
            self.use_multiclass(name, Some(site), &mut sink)?;
            (is_first, more) = (false, self.eat(b',')?);
        }
        if !self.is_in_template() {
            self.eval.release(&entries);
        }
        let mut classes = Vec::new();
        while more {
            classes.push(self.superclass()?);
            more = self.eat(b',')?;
        }
        self.expect(b';')?;
        self.eval.store.set_span(statement, self.since(start));
        for mut entry in entries {
            entry.each_draft(&mut |draft| {
                self.eval.on_behalf(draft.chain, |eval| {
                    for (class, arguments, span) in &classes {
                        let inherited =
                            eval.inherit(&mut draft.body, *class, arguments, draft.name);
                        inherited.map_err(|error| locate(error, *span))?;
                    }
                    apply_lets(eval, &self.lets, &mut draft.body)
                })
            })?;
            self.add(entry)?;
        }
        Ok(())
    }

    fn is_at_class(&self) -> bool {
        matches!(self.token, Token::Name(name) if self.eval.store.class_names.contains_key(&name))
    }
}

fn apply_lets(eval: &mut Evaluator<'_>, lets: &[Let], body: &mut Body) -> Fallible<()> {
    eval.spend(lets.len())?;
    lets.iter().try_for_each(|it| it.apply(eval, body).map_err(|error| locate(error, it.span)))
}

fn defined_twice<T>(name: &str, span: Span, first: Span) -> Fallible<T> {
    let error = Diagnostic::error(span, format!("`{name}` is defined twice"));
    Err(Box::new(error.with_note(first, "the first definition is here")))
}
