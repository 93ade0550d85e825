//! Values, types and records as text, in llvm-tblgen's notation.

use std::io;

use super::Records;
use super::limits::{MAX_NESTING, MAX_STRING_BYTES};
use super::operator::Operator;
use super::store::{Layout, RecordId, Slot, Store};
use super::term::{Node, Term};
use super::types::{Kind, Type};

/// Of a value that a message quotes.
const MAX_QUOTED_BYTES: usize = 120;

/// Text that stops growing at a limit: terms share parts, so one can spell out to any length.
struct Printer<'a> {
    store: &'a Store,
    text: String,
    limit: usize,
    depth: usize,
}

impl Printer<'_> {
    fn put(&mut self, text: &str) {
        self.text += text;
    }

    fn joined(&mut self, terms: impl IntoIterator<Item = Term>) {
        for (index, term) in terms.into_iter().enumerate() {
            if self.text.len() > self.limit {
                return;
            }
            self.put(if index == 0 { "" } else { ", " });
            self.term(term);
        }
    }

    /// A string without its quotes, or any other term.
    fn bare(&mut self, term: Term) {
        match self.store.terms.as_str(term) {
            Some(text) => self.put(text),
            None => self.term(term),
        }
    }

    fn term(&mut self, term: Term) {
        if self.text.len() > self.limit || self.depth > MAX_NESTING {
            return self.put("...");
        }
        self.depth += 1;
        let (store, terms) = (self.store, &self.store.terms);
        match terms.node(term) {
            Node::Unset => self.put("?"),
            Node::Bit(bit) => self.put(if bit { "1" } else { "0" }),
            Node::Int(int) => self.put(&int.to_string()),
            Node::Str { text, code } => {
                let (open, close) = if code { ("[{", "}]") } else { ("\"", "\"") };
                self.text.extend([open, terms.text(text), close]);
            }
            Node::Def(id) => self.put(store.def_name(id)),
            Node::Anonymous(name) | Node::Var(name, _) => self.put(terms.text(name)),
            Node::Bits(bits) => {
                self.put("{ ");
                self.joined(terms.items(bits).iter().rev().copied());
                self.put(" }");
            }
            Node::List(_, items) => {
                self.put("[");
                self.joined(terms.items(items).iter().copied());
                self.put("]");
            }
            Node::Dag { values, names } => self.dag(terms.items(values), terms.items(names)),
            Node::BitOf(base, index) => {
                self.term(base);
                self.put(&format!("{{{index}}}"));
            }
            Node::Field(base, name, _) => {
                self.term(base);
                self.text.extend([".", terms.text(name)]);
            }
            Node::Apply(operator, ty, operands) => {
                self.operation(operator, ty, terms.items(operands))
            }
            Node::Instance { class, keys, values } => {
                self.text.extend([store.class_name(class), "<"]);
                self.pairs(
                    terms.items(keys).iter().copied().zip(terms.items(values).iter().copied()),
                );
                self.put(">");
            }
        }
        self.depth -= 1;
    }

    fn pairs(&mut self, pairs: impl Iterator<Item = (Term, Term)>) {
        for (index, (key, value)) in pairs.enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            self.term(key);
            self.put(": ");
            self.term(value);
        }
    }

    fn dag(&mut self, values: &[Term], names: &[Term]) {
        for (index, (&value, &name)) in values.iter().zip(names).enumerate() {
            self.put(["(", " ", ", "][index.min(2)]);
            self.term(value);
            if name != Term::UNSET {
                self.put(":$");
                self.bare(name);
            }
        }
        self.put(")");
    }

    fn operation(&mut self, operator: Operator, ty: Type, operands: &[Term]) {
        if matches!(operator, Operator::Element | Operator::Slice | Operator::Through) {
            let (middle, end) =
                if operator == Operator::Through { ("...", "") } else { ("[", "]") };
            self.term(operands[0]);
            self.put(middle);
            self.term(operands[1]);
            return self.put(end);
        }
        self.text.extend(["!", operator.name()]);
        let given = match operator {
            Operator::Cast | Operator::GetDagArg => Some(ty),
            Operator::IsA(ty) | Operator::Exists(ty) | Operator::Instances(ty) => Some(ty),
            _ => None,
        };
        if let Some(ty) = given {
            self.text.extend(["<", &self.store.show_type(ty), ">"]);
        }
        self.put("(");
        if operator == Operator::Cond {
            self.pairs(operands.chunks(2).map(|case| (case[0], case[1])));
        } else {
            for (index, &operand) in operands.iter().enumerate() {
                self.put(if index == 0 { "" } else { ", " });
                match (operator, index) {
                    (Operator::Foreach | Operator::Filter | Operator::Sort, 0)
                    | (Operator::Foldl, 2 | 3) => self.bare(operand),
                    _ => self.term(operand),
                }
            }
        }
        self.put(")");
    }

    /// `type name = value`
    fn declaration(&mut self, ty: Type, name: &str, value: Term) {
        match self.store.terms.node(value) {
            Node::Str { code: true, .. } => self.put("code"),
            _ => self.put(&self.store.show_type(ty)),
        }
        self.text.extend([" ", name, " = "]);
        self.term(value);
    }

    fn body(&mut self, layout: &Layout, slots: &[Slot]) {
        let store = self.store;
        self.put(if layout.classes.is_empty() { " {" } else { " {\t//" });
        self.text.extend(layout.classes.iter().flat_map(|&class| [" ", store.class_name(class)]));
        self.put("\n");
        for (may_stay_open, indent) in [(true, "  field "), (false, "  ")] {
            for ((&name, field), slot) in layout.fields.iter().zip(slots) {
                if field.may_stay_open == may_stay_open {
                    self.put(indent);
                    self.declaration(field.ty, store.terms.text(name), slot.value);
                    self.put(";\n");
                }
            }
        }
        self.put("}\n");
    }
}

impl Store {
    fn printed(&self, limit: usize, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = Printer { store: self, text: String::new(), limit, depth: 0 };
        print(&mut printer);
        printer.text
    }

    pub fn show(&self, term: Term) -> String {
        self.printed(MAX_STRING_BYTES * 4, |printer| printer.term(term))
    }

    pub fn show_def(&self, id: RecordId) -> String {
        let def = &self.defs[id.index()];
        self.printed(MAX_STRING_BYTES * 4, |printer| {
            printer.put(self.def_name(id));
            printer.body(&def.layout, &def.slots);
        })
    }

    pub fn show_type(&self, ty: Type) -> String {
        match self.terms.types.kind(ty) {
            Kind::Unset => "?".into(),
            Kind::Bit => "bit".into(),
            Kind::Int => "int".into(),
            Kind::String => "string".into(),
            Kind::Dag => "dag".into(),
            Kind::Bits(width) => format!("bits<{width}>"),
            Kind::List(element) => format!("list<{}>", self.show_type(element)),
            Kind::Record(_) => {
                let classes = self.terms.types.classes(ty).iter();
                let mut names: Vec<&str> = classes.map(|&class| self.class_name(class)).collect();
                names.sort_unstable();
                if let [name] = names[..] {
                    name.into()
                } else {
                    format!("{{{}}}", names.join(", "))
                }
            }
        }
    }

    /// A value as a message quotes it.
    pub fn quote(&self, term: Term) -> String {
        let text = self.printed(MAX_QUOTED_BYTES, |printer| printer.term(term));
        let kept = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
        format!("`{kept}{}`", if kept.len() < text.len() { "..." } else { "" })
    }

    /// A value with its type, for a message.
    pub fn describe(&self, term: Term) -> String {
        match self.terms.ty(term) {
            Type::UNSET => self.quote(term),
            Type::RECORD => format!("the record {}", self.quote(term)),
            ty => format!("{} of type `{}`", self.quote(term), self.show_type(ty)),
        }
    }

    pub fn mismatch(&self, what: &str, wanted: Type, found: Term) -> String {
        format!("{what} must be of type `{}`, not {}", self.show_type(wanted), self.describe(found))
    }

    /// What keeps `term` from being a value, when nothing more will become known.
    pub fn why_open(&self, term: Term) -> String {
        let terms = &self.terms;
        let parts = std::iter::successors(Some(term), |&term| terms.open_part(term));
        let cause = parts.last().unwrap_or(term);
        match terms.node(cause) {
            Node::Var(name, _) => {
                format!("the field `{}` is `?` or depends on itself", terms.text(name))
            }
            Node::Apply(Operator::Cast, ty, operand) => {
                let value = self.quote(terms.items(operand)[0]);
                format!("{value} does not fit `{}`", self.show_type(ty))
            }
            Node::Apply(Operator::Element | Operator::Slice, _, operands)
                if let &[list, index] = terms.items(operands)
                    && let Some(items) = terms.as_list(list) =>
            {
                format!("{} is out of range for a list of size {}", self.quote(index), items.len())
            }
            Node::Field(record, name, _) if let Node::Def(id) = terms.node(record) => {
                format!("the field `{}` of `{}` has no value", terms.text(name), self.def_name(id))
            }
            _ => format!("{} cannot be evaluated", self.quote(cause)),
        }
    }

    pub fn defs_by_name(&self) -> Vec<RecordId> {
        let mut ids: Vec<RecordId> = (0..self.defs.len()).map(RecordId::new).collect();
        ids.sort_by_cached_key(|&id| self.def_name(id));
        ids
    }
}

impl Records {
    /// Writes every class and record as `llvm-tblgen --print-records` does.
    pub fn write_text(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let store = &self.store;
        let mut classes: Vec<_> = store.classes.iter().collect();
        classes.sort_by_key(|class| store.terms.text(class.template.name));
        writeln!(out, "------------- Classes -----------------")?;
        for class in classes {
            let text = store.printed(MAX_STRING_BYTES * 4, |printer| {
                let parameters = &class.template.parameters;
                printer.put(store.terms.text(class.template.name));
                for (index, parameter) in parameters.iter().enumerate() {
                    printer.put(if index == 0 { "<" } else { ", " });
                    let name = store.terms.text(parameter.variable);
                    printer.declaration(parameter.ty, name, parameter.default.value);
                }
                printer.put(if parameters.is_empty() { "" } else { ">" });
                printer.body(&class.layout, class.body.as_ref().map_or(&[], |body| &body.slots));
            });
            write!(out, "class {text}")?;
        }
        writeln!(out, "------------- Defs -----------------")?;
        store
            .defs_by_name()
            .into_iter()
            .try_for_each(|id| write!(out, "def {}", store.show_def(id)))
    }
}
