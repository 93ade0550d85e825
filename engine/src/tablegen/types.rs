//! Types, how they relate, and the conversions between them that need no `!cast`.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::operator::Operator;
use super::store::{ClassId, Store};
use super::term::{Node, Symbol, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Type(u32);

impl Type {
    /// The type of `?`, which fits everywhere.
    pub const UNSET: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    /// Any record.
    pub const RECORD: Self = Self(5);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Unset,
    Bit,
    Int,
    String,
    Dag,
    /// A record that derives from each class of a set; see [`Types::classes`].
    Record(u32),
    Bits(usize),
    List(Type),
}

#[derive(Clone)]
pub(super) struct Types {
    kinds: Vec<Kind>,
    ids: FxHashMap<Kind, Type>,
    class_sets: IndexSet<Box<[ClassId]>, FxBuildHasher>,
}

impl Types {
    pub fn new() -> Self {
        let mut types =
            Self { kinds: Vec::new(), ids: FxHashMap::default(), class_sets: IndexSet::default() };
        for kind in [Kind::Unset, Kind::Bit, Kind::Int, Kind::String, Kind::Dag] {
            types.add(kind);
        }
        types.record(Vec::new());
        types
    }

    #[inline(always)]
    pub fn kind(&self, ty: Type) -> Kind {
        self.kinds.as_slice()[ty.0 as usize]
    }

    pub fn element(&self, ty: Type) -> Option<Type> {
        if let Kind::List(element) = self.kind(ty) { Some(element) } else { None }
    }

    pub fn is_record(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Record(_))
    }

    pub fn is_number(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Bit | Kind::Bits(_) | Kind::Int)
    }

    /// The classes of a record type; none for other types.
    pub fn classes(&self, ty: Type) -> &[ClassId] {
        if let Kind::Record(set) = self.kind(ty) { &self.class_sets[set as usize] } else { &[] }
    }

    pub fn bits(&mut self, width: usize) -> Type {
        self.add(Kind::Bits(width))
    }

    pub fn list(&mut self, element: Type) -> Type {
        self.add(Kind::List(element))
    }

    pub fn record(&mut self, mut classes: Vec<ClassId>) -> Type {
        classes.sort();
        classes.dedup();
        let (set, _) = self.class_sets.insert_full(classes.into());
        self.add(Kind::Record(set as u32))
    }

    fn add(&mut self, kind: Kind) -> Type {
        *self.ids.entry(kind).or_insert_with(|| {
            self.kinds.push(kind);
            Type(self.kinds.len() as u32 - 1)
        })
    }
}

impl Store {
    fn has_class(&self, ty: Type, wanted: ClassId) -> bool {
        let derives = |class: &ClassId| {
            *class == wanted || self.classes[class.index()].layout.classes.contains(&wanted)
        };
        self.terms.types.classes(ty).iter().any(derives)
    }

    /// Whether every value of `ty` is a value of `wanted` as it stands.
    pub fn is_subtype(&self, ty: Type, wanted: Type) -> bool {
        let types = &self.terms.types;
        ty == wanted
            || match (types.kind(ty), types.kind(wanted)) {
                (Kind::List(element), Kind::List(wanted)) => self.is_subtype(element, wanted),
                (Kind::Record(_), Kind::Record(_)) => {
                    types.classes(wanted).iter().all(|&class| self.has_class(ty, class))
                }
                _ => false,
            }
    }

    /// Whether a value of `ty` may be given where `wanted` is expected. It may still not fit.
    pub fn is_convertible(&self, ty: Type, wanted: Type) -> bool {
        match (self.terms.types.kind(ty), self.terms.types.kind(wanted)) {
            (Kind::Unset, _)
            | (Kind::Bit | Kind::Bits(_), Kind::Int)
            | (Kind::Int, Kind::Bit | Kind::Bits(_))
            | (Kind::Bit, Kind::Bits(1))
            | (Kind::Bits(1), Kind::Bit) => true,
            (Kind::List(element), Kind::List(wanted)) => self.is_convertible(element, wanted),
            _ => self.is_subtype(ty, wanted),
        }
    }

    /// The type of an expression that yields either `a` or `b`.
    pub fn common_type(&mut self, a: Type, b: Type) -> Option<Type> {
        match (self.terms.types.kind(a), self.terms.types.kind(b)) {
            _ if a == b => Some(a),
            (Kind::Record(_), Kind::Record(_)) => {
                let mut shared = Vec::new();
                let mut pending = self.terms.types.classes(a).to_vec();
                while let Some(class) = pending.pop() {
                    if self.has_class(b, class) {
                        shared.push(class);
                    } else {
                        pending.extend(&self.classes[class.index()].layout.direct);
                    }
                }
                Some(self.terms.types.record(shared))
            }
            _ if self.is_convertible(a, b) => Some(b),
            _ if self.is_convertible(b, a) => Some(a),
            (Kind::List(a), Kind::List(b)) => {
                self.common_type(a, b).map(|element| self.terms.types.list(element))
            }
            _ => None,
        }
    }

    /// The type of `record.field`, if every value that `record` can take has that field.
    pub fn field_type(&self, record: Term, field: Symbol) -> Option<Type> {
        let declared = match self.terms.node(record) {
            Node::Def(id) => self.defs[id.index()].layout.fields.get(&field),
            _ => (self.terms.types.classes(self.terms.ty(record)).iter())
                .find_map(|class| self.classes[class.index()].layout.fields.get(&field)),
        };
        declared.map(|field| field.ty)
    }

    /// `term` as a `wanted`, if that can be done now.
    pub fn convert(&mut self, term: Term, wanted: Type) -> Option<Term> {
        let ty = self.terms.ty(term);
        if term == Term::UNSET || self.is_subtype(ty, wanted) {
            return Some(term);
        }
        let terms = &mut self.terms;
        match (terms.node(term), terms.types.kind(wanted)) {
            (Node::Bit(_) | Node::Bits(_), Kind::Int) => terms.as_int(term).map(|n| terms.int(n)),
            (Node::Int(int @ (0 | 1)), Kind::Bit) => Some(Term::bit(int == 1)),
            (Node::Int(int), Kind::Bits(width)) => {
                let fits =
                    width >= 64 || int >> width == 0 || width > 0 && int >> (width - 1) == -1;
                fits.then(|| self.spread(term, width))
            }
            (Node::Bits(bits), Kind::Bit) if terms.items(bits).len() == 1 => {
                Some(terms.items(bits)[0])
            }
            (Node::List(_, items), Kind::List(element)) => {
                let mut items = terms.items(items).to_vec();
                for item in &mut items {
                    *item = self.convert(*item, element)?;
                }
                Some(self.terms.list(element, &items))
            }
            (_, Kind::Bits(1)) if ty == Type::BIT => Some(terms.bits(&[term])),
            _ => None,
        }
    }

    /// `term` as a `wanted`: converted now, or else once it is known.
    pub fn coerce(&mut self, term: Term, wanted: Type) -> Option<Term> {
        self.convert(term, wanted).or_else(|| {
            self.is_convertible(self.terms.ty(term), wanted)
                .then(|| self.terms.unevaluated(Operator::Cast, wanted, &[term]))
        })
    }

    /// `term` as a field of type `ty` holds it. Bits are kept one by one, for `let` to replace.
    pub fn field_value(&mut self, term: Term, ty: Type) -> Option<Term> {
        let term = self.coerce(term, ty)?;
        Some(match self.terms.types.kind(ty) {
            Kind::Bits(width) if !matches!(self.terms.node(term), Node::Bits(_)) => {
                self.spread(term, width)
            }
            _ => term,
        })
    }

    fn spread(&mut self, term: Term, width: usize) -> Term {
        let bits: Vec<Term> = (0..width).map(|index| self.bit_of(term, index)).collect();
        self.terms.bits(&bits)
    }

    pub fn bit_of(&mut self, term: Term, index: usize) -> Term {
        match self.terms.node(term) {
            Node::Unset => term,
            Node::Int(int) => Term::bit(index < 64 && int >> index & 1 == 1),
            Node::Bits(bits) => self.terms.items(bits).get(index).map_or(Term::UNSET, |&bit| bit),
            _ if self.terms.ty(term) == Type::BIT => term,
            _ => self.terms.add(Node::BitOf(term, index as u32), Type::BIT),
        }
    }
}
