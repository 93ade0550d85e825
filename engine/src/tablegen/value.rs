//! Field values as users of the records see them: cheap views into the store.

use std::fmt;

use super::records::Record;
use super::store::Store;
use super::term::{Node, Term};

/// Displays as llvm-tblgen prints it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `?`
    Unset,
    Bit(bool),
    Int(i64),
    /// A `string` or `code`.
    Str(&'a str),
    Bits(Bits<'a>),
    List(List<'a>),
    Dag(Dag<'a>),
    Record(Record<'a>),
    /// What stays open in a finished record, such as an encoding's reference to an operand.
    Unresolved(Expression<'a>),
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn new(store: &'a Store, term: Term) -> Self {
        let terms = &store.terms;
        let whole = Expression { store, term };
        match terms.node(term) {
            Node::Unset => Self::Unset,
            Node::Bit(bit) => Self::Bit(bit),
            Node::Int(int) => Self::Int(int),
            Node::Str { text, .. } => Self::Str(terms.text(text)),
            Node::Bits(bits) => Self::Bits(Bits(List { whole, items: terms.items(bits) })),
            Node::List(_, items) => Self::List(List { whole, items: terms.items(items) }),
            Node::Dag { values, names } => {
                Self::Dag(Dag { whole, values: terms.items(values), names: terms.items(names) })
            }
            Node::Def(id) => Self::Record(Record { store, id }),
            _ => Self::Unresolved(whole),
        }
    }

    /// A `bit`, or a number that is 0 or 1.
    pub fn as_bit(self) -> Option<bool> {
        self.as_int().filter(|int| matches!(int, 0 | 1)).map(|int| int == 1)
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Bit(bit) => Some(bit.into()),
            Self::Int(int) => Some(int),
            Self::Bits(bits) => bits.as_int(),
            _ => None,
        }
    }

    /// A number that equal bits, lists or dags share, and no others.
    pub fn key(self) -> Option<usize> {
        match self {
            Self::Bits(Bits(List { whole, .. }))
            | Self::List(List { whole, .. })
            | Self::Dag(Dag { whole, .. }) => Some(whole.term.index()),
            _ => None,
        }
    }

    /// The field and the position, if this is an open bit such as `vdst{3}`.
    pub fn as_bit_of(self) -> Option<(&'a str, u32)> {
        let Self::Unresolved(Expression { store, term }) = self else { return None };
        let Node::BitOf(base, position) = store.terms.node(term) else { return None };
        let Node::Var(name, _) = store.terms.node(base) else { return None };
        Some((store.terms.text(name), position))
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(self) -> Option<List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn as_dag(self) -> Option<Dag<'a>> {
        if let Self::Dag(dag) = self { Some(dag) } else { None }
    }

    pub fn as_record(self) -> Option<Record<'a>> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Expression<'a> {
    store: &'a Store,
    term: Term,
}

#[derive(Clone, Copy)]
pub struct Bits<'a>(List<'a>);

impl<'a> Bits<'a> {
    pub fn width(self) -> usize {
        self.0.items.len()
    }

    /// The lowest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> {
        self.0.iter()
    }

    /// The low 64 bits, if all are known.
    pub fn as_int(self) -> Option<i64> {
        self.0.iter().rev().try_fold(0, |int, bit| Some(int << 1 | i64::from(bit.as_bit()?)))
    }
}

#[derive(Clone, Copy)]
pub struct List<'a> {
    whole: Expression<'a>,
    items: &'a [Term],
}

impl<'a> List<'a> {
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone {
        self.items.iter().map(move |&item| Value::new(self.whole.store, item))
    }
}

/// `(operator:$name value:$name, ...)`
#[derive(Clone, Copy)]
pub struct Dag<'a> {
    whole: Expression<'a>,
    /// The operator, then the arguments.
    values: &'a [Term],
    names: &'a [Term],
}

/// An argument of a [`Dag`]. A bare `$name` has the value [`Value::Unset`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DagArg<'a> {
    pub value: Value<'a>,
    /// Without the `$`.
    pub name: Option<&'a str>,
}

impl<'a> Dag<'a> {
    pub fn operator(self) -> Value<'a> {
        self.entry(0).value
    }

    /// The name on the operator, without the `$`.
    pub fn name(self) -> Option<&'a str> {
        self.entry(0).name
    }

    pub fn arg_count(self) -> usize {
        self.values.len() - 1
    }

    pub fn arg(self, index: usize) -> Option<DagArg<'a>> {
        (index < self.arg_count()).then(|| self.entry(index + 1))
    }

    pub fn args(self) -> impl ExactSizeIterator<Item = DagArg<'a>> + DoubleEndedIterator + Clone {
        (1..self.values.len()).map(move |index| self.entry(index))
    }

    fn entry(self, index: usize) -> DagArg<'a> {
        let store = self.whole.store;
        let name = store.terms.as_str(self.names[index]);
        DagArg { value: Value::new(store, self.values[index]), name }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.write_str("?"),
            Self::Bit(bit) => write!(f, "{}", u8::from(*bit)),
            Self::Int(int) => write!(f, "{int}"),
            Self::Str(text) => write!(f, "\"{text}\""),
            Self::Record(record) => f.write_str(record.name()),
            Self::Bits(Bits(List { whole, .. }))
            | Self::List(List { whole, .. })
            | Self::Dag(Dag { whole, .. })
            | Self::Unresolved(whole) => f.write_str(&whole.store.show(whole.term)),
        }
    }
}

impl fmt::Display for Dag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Value::Dag(*self).fmt(f)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Dag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
