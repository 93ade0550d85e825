//! Patterns as text.

use std::fmt::{self, Display, Formatter};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use smallvec::SmallVec;

use super::{
    BindingId, Pattern, PatternSet, Predicate, ResultKind, ResultNode, SourceKind, SourceNode,
};
use crate::source::Diagnostic;

/// One entry of [`PatternSet::listing`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedPattern {
    /// The two trees as `llvm-tblgen -gen-dag-isel` spells them, without type sets.
    pub source: String,
    pub result: String,
    /// `source -> result` with types, and with intrinsics by name.
    #[serde(skip)]
    pub readable: String,
    pub complexity: i32,
    pub predicates: Vec<String>,
    /// `path:line`
    pub location: String,
}

impl PatternSet {
    /// Every pattern and variant, once for each opcode that its root may have. Like llvm-tblgen's
    /// matcher, it has only the first of those that check and emit the very same, unless they
    /// call a selector.
    pub fn listing(&self) -> Vec<ListedPattern> {
        let entry = |at: usize| {
            let pattern = &self.patterns[at];
            ListedPattern {
                source: pattern.source_text.clone(),
                result: pattern.result_text.clone(),
                readable: self.show(pattern),
                complexity: pattern.complexity.total(),
                predicates: pattern.predicates.iter().map(|&id| label(&self[id])).collect(),
                location: self.sources.location(pattern.origin.span).to_string(),
            }
        };
        let entries: Vec<_> = (0..self.patterns.len()).into_par_iter().map(entry).collect();
        let mut seen: FxHashMap<_, SmallVec<[&Pattern; 1]>> = FxHashMap::default();
        let mut counts = Vec::new();
        for (pattern, entry) in self.patterns.iter().zip(&entries) {
            let alike = seen.entry((&entry.readable, &pattern.predicates)).or_default();
            let is_complex = |node: &SourceNode| matches!(node.kind, SourceKind::Complex { .. });
            let is_repeat =
                alike.iter().any(|it| it.source == pattern.source && it.result == pattern.result)
                    && matches!(pattern.result.kind, ResultKind::Instruction(_))
                    && !pattern.source.walk().any(is_complex);
            alike.push(pattern);
            counts.push(if is_repeat { 0 } else { self.root_opcodes(pattern).len().max(1) });
        }
        drop(seen);
        entries
            .into_iter()
            .zip(counts)
            .flat_map(|(entry, count)| std::iter::repeat_n(entry, count))
            .collect()
    }

    /// The errors in those of an LLVM target's patterns that could not be read.
    pub fn unread_patterns(&self) -> &[Diagnostic] {
        &self.unread
    }

    pub(crate) fn show(&self, pattern: &Pattern) -> String {
        let shown = Shown { set: self, pattern };
        format!("{} -> {}", shown.source(&pattern.source), shown.result(&pattern.result))
    }

    /// Such as `(add:i32 (ld<load>:i32 iPTR:$p), imm:i32:$b)`. Angle brackets hold the outermost
    /// fragment that tests a node.
    pub(crate) fn show_source(&self, pattern: &Pattern) -> String {
        Shown { set: self, pattern }.source(&pattern.source).to_string()
    }

    /// Such as `(ADD $a, (negate $b))`, with default operands filled in.
    pub(crate) fn show_result(&self, pattern: &Pattern) -> String {
        Shown { set: self, pattern }.result(&pattern.result).to_string()
    }
}

/// One such as `hasSM<80>` has no name of its own, so its condition stands for it.
fn label(predicate: &Predicate) -> String {
    let is_anonymous = predicate.name.starts_with("anonymous_");
    if is_anonymous { predicate.condition.text() } else { &predicate.name }.to_owned()
}

struct Shown<'a> {
    set: &'a PatternSet,
    pattern: &'a Pattern,
}

impl Shown<'_> {
    fn binding(&self, binding: BindingId) -> impl Display {
        let name = self.pattern.bindings[binding.index()];
        fmt::from_fn(move |f| write!(f, "${name}"))
    }

    fn source(&self, node: &SourceNode) -> impl Display {
        fmt::from_fn(move |f| self.write_source(f, node))
    }

    fn result(&self, node: &ResultNode) -> impl Display {
        fmt::from_fn(move |f| self.write_result(f, node))
    }

    fn write_source(&self, f: &mut Formatter<'_>, node: &SourceNode) -> fmt::Result {
        let head = fmt::from_fn(|f| self.write_source_head(f, node));
        match &node.kind {
            SourceKind::Complex { operands, .. } if node.binding.is_none() => {
                let name = |&part: &Option<BindingId>| {
                    fmt::from_fn(move |f| match part {
                        Some(binding) => self.binding(binding).fmt(f),
                        None => f.write_str("?"),
                    })
                };
                write_list(f, head, operands.iter().map(name))?;
            }
            _ => write_list(f, head, node.children.iter().map(|child| self.source(child)))?,
        }
        node.binding.map_or(Ok(()), |binding| write!(f, ":{}", self.binding(binding)))
    }

    fn write_source_head(&self, f: &mut Formatter<'_>, node: &SourceNode) -> fmt::Result {
        let (head, is_typed): (&dyn Display, _) = match &node.kind {
            SourceKind::Node { record, .. } => (record, true),
            SourceKind::Any { .. } => (&joined(node.types.iter(), ":"), false),
            SourceKind::Int(int) => (int, true),
            SourceKind::CondCode(code) => (&code.name().to_uppercase(), false),
            SourceKind::Type(ty) => (ty, false),
            SourceKind::Register(register) => (&self.set[*register].name, false),
            SourceKind::AllOnesVector => (&"immAllOnesV", true),
            SourceKind::AllZerosVector => (&"immAllZerosV", true),
            SourceKind::Complex { pattern, .. } => (&self.set[*pattern].name, true),
        };
        head.fmt(f)?;
        if let Some(call) = node.predicates.last() {
            write!(f, "<{}>", self.set[call.predicate].name)?;
        }
        node.types.iter().filter(|_| is_typed).try_for_each(|ty| write!(f, ":{ty}"))
    }

    fn write_result(&self, f: &mut Formatter<'_>, node: &ResultNode) -> fmt::Result {
        let head = fmt::from_fn(|f| match node.kind {
            ResultKind::Instruction(id) if node.children.is_empty() => {
                write!(f, "({})", self.set[id].label())
            }
            ResultKind::Instruction(id) => f.write_str(self.set[id].label()),
            ResultKind::Binding { binding, immediate: true } => {
                write!(f, "imm:{}", self.binding(binding))
            }
            ResultKind::Binding { binding, .. } => self.binding(binding).fmt(f),
            ResultKind::Int(int) => int.fmt(f),
            ResultKind::Register(id) => self.set[id].name.fmt(f),
            ResultKind::NoRegister => f.write_str("zero_reg"),
            ResultKind::Undefined => f.write_str("undef_tied_input"),
            ResultKind::SubRegIndex(id) => self.set[id].name.fmt(f),
            ResultKind::RegisterClass(id) => self.set[id].name.fmt(f),
            ResultKind::Transform(id) => self.set[id].name.fmt(f),
        });
        write_list(f, head, node.children.iter().map(|child| self.result(child)))
    }
}

fn write_list(
    f: &mut Formatter<'_>,
    head: impl Display,
    operands: impl ExactSizeIterator<Item: Display> + Clone,
) -> fmt::Result {
    match operands.len() {
        0 => head.fmt(f),
        _ => write!(f, "({head} {})", joined(operands, ", ")),
    }
}

fn joined(items: impl Iterator<Item: Display> + Clone, separator: &'static str) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { separator })?;
            item.fmt(f)
        })
    })
}
