//! The operators: those written with `!`, and those behind list indexing.

use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    And,
    Cast,
    Con,
    /// The operands are conditions and values in turn.
    Cond,
    Dag,
    Div,
    Empty,
    Eq,
    Exists(Type),
    Filter,
    Find,
    Foldl,
    Foreach,
    Ge,
    GetDagArg,
    GetDagName,
    GetDagOp,
    GetDagOpName,
    Gt,
    Head,
    If,
    Initialized,
    Instances(Type),
    Interleave,
    IsA(Type),
    Le,
    ListConcat,
    ListFlatten,
    ListRemove,
    ListSplat,
    LogTwo,
    Lt,
    Match,
    Mul,
    Ne,
    Not,
    Or,
    Range,
    Repr,
    SetDagArg,
    SetDagName,
    SetDagOp,
    SetDagOpName,
    Shl,
    Size,
    Sort,
    Sra,
    Srl,
    StrConcat,
    Sub,
    Subst,
    Substr,
    /// Becomes a `Cond` as it is read.
    Switch,
    Tail,
    ToLower,
    ToUpper,
    Xor,
    /// `list[index]`
    Element,
    /// `list[indices]`
    Slice,
    /// `first...last`, in either direction.
    Through,
}

/// Operators that test for a type are listed with [`Type::UNSET`] in its place.
pub(super) const BANG_OPERATORS: &[(&str, Operator)] = &[
    ("add", Operator::Add),
    ("and", Operator::And),
    ("cast", Operator::Cast),
    ("con", Operator::Con),
    ("cond", Operator::Cond),
    ("dag", Operator::Dag),
    ("div", Operator::Div),
    ("empty", Operator::Empty),
    ("eq", Operator::Eq),
    ("exists", Operator::Exists(Type::UNSET)),
    ("filter", Operator::Filter),
    ("find", Operator::Find),
    ("foldl", Operator::Foldl),
    ("foreach", Operator::Foreach),
    ("ge", Operator::Ge),
    ("getdagarg", Operator::GetDagArg),
    ("getdagname", Operator::GetDagName),
    ("getdagop", Operator::GetDagOp),
    ("getdagopname", Operator::GetDagOpName),
    ("gt", Operator::Gt),
    ("head", Operator::Head),
    ("if", Operator::If),
    ("initialized", Operator::Initialized),
    ("instances", Operator::Instances(Type::UNSET)),
    ("interleave", Operator::Interleave),
    ("isa", Operator::IsA(Type::UNSET)),
    ("le", Operator::Le),
    ("listconcat", Operator::ListConcat),
    ("listflatten", Operator::ListFlatten),
    ("listremove", Operator::ListRemove),
    ("listsplat", Operator::ListSplat),
    ("logtwo", Operator::LogTwo),
    ("lt", Operator::Lt),
    ("match", Operator::Match),
    ("mul", Operator::Mul),
    ("ne", Operator::Ne),
    ("not", Operator::Not),
    ("or", Operator::Or),
    ("range", Operator::Range),
    ("repr", Operator::Repr),
    ("setdagarg", Operator::SetDagArg),
    ("setdagname", Operator::SetDagName),
    ("setdagop", Operator::SetDagOp),
    ("setdagopname", Operator::SetDagOpName),
    ("shl", Operator::Shl),
    ("size", Operator::Size),
    ("sort", Operator::Sort),
    ("sra", Operator::Sra),
    ("srl", Operator::Srl),
    ("strconcat", Operator::StrConcat),
    ("sub", Operator::Sub),
    ("subst", Operator::Subst),
    ("substr", Operator::Substr),
    ("switch", Operator::Switch),
    ("tail", Operator::Tail),
    ("tolower", Operator::ToLower),
    ("toupper", Operator::ToUpper),
    ("xor", Operator::Xor),
    // Older spellings come last, so that printing finds the present ones.
    ("getop", Operator::GetDagOp),
    ("setop", Operator::SetDagOp),
];

impl Operator {
    pub fn named(name: &str) -> Option<Self> {
        BANG_OPERATORS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The name after the `!`.
    pub fn name(self) -> &'static str {
        let listed = self.testing_for(Type::UNSET);
        BANG_OPERATORS.iter().find(|entry| entry.1 == listed).map_or("[]", |entry| entry.0)
    }

    /// This operator with `ty` as the type that it tests for, if it tests for one.
    pub fn testing_for(self, ty: Type) -> Self {
        match self {
            Self::Exists(_) => Self::Exists(ty),
            Self::Instances(_) => Self::Instances(ty),
            Self::IsA(_) => Self::IsA(ty),
            other => other,
        }
    }
}
