//! Patterns as text.

use std::fmt::Write;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    BindingId, Pattern, PatternSet, PatternType, Predicate, ResultKind, ResultNode, SourceKind,
    SourceNode,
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
        let mut seen: FxHashMap<_, Vec<&Pattern>> = FxHashMap::default();
        let texts: Vec<String> = (0..self.patterns.len())
            .into_par_iter()
            .map(|at| self.show(&self.patterns[at]))
            .collect();
        let distinct = self.patterns.iter().zip(&texts).filter(|&(pattern, text)| {
            let alike = seen.entry((text, &pattern.predicates)).or_default();
            let is_complex = |node: &SourceNode| matches!(node.kind, SourceKind::Complex { .. });
            let is_repeat = matches!(pattern.result.kind, ResultKind::Instruction(_))
                && !pattern.source.walk().any(is_complex)
                && alike
                    .iter()
                    .any(|it| it.source == pattern.source && it.result == pattern.result);
            alike.push(pattern);
            !is_repeat
        });
        let entries = distinct.flat_map(|(pattern, text)| {
            let entry = ListedPattern {
                source: pattern.source_text.clone(),
                result: pattern.result_text.clone(),
                readable: text.clone(),
                complexity: pattern.complexity.total(),
                predicates: pattern.predicates.iter().map(|&id| label(&self[id])).collect(),
                location: self.sources.location(pattern.origin.span).to_string(),
            };
            std::iter::repeat_n(entry, self.root_opcodes(pattern).len().max(1))
        });
        entries.collect()
    }

    /// The errors in those of an LLVM target's patterns that could not be read.
    pub fn unread_patterns(&self) -> &[Diagnostic] {
        &self.unread
    }

    pub(crate) fn show(&self, pattern: &Pattern) -> String {
        format!("{} -> {}", self.show_source(pattern), self.show_result(pattern))
    }

    /// Such as `(add:i32 (ld<load>:i32 iPTR:$p), imm:i32:$b)`. Angle brackets hold the outermost
    /// fragment that tests a node.
    pub(crate) fn show_source(&self, pattern: &Pattern) -> String {
        Shown { set: self, pattern }.source(&pattern.source)
    }

    /// Such as `(ADD $a, (negate $b))`, with default operands filled in.
    pub(crate) fn show_result(&self, pattern: &Pattern) -> String {
        Shown { set: self, pattern }.result(&pattern.result)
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
    fn binding(&self, binding: BindingId) -> String {
        format!("${}", self.pattern.bindings[binding.index()])
    }

    fn source(&self, node: &SourceNode) -> String {
        let types: Vec<String> = node.types.iter().map(PatternType::to_string).collect();
        let mut operands: Vec<String> = node.children.iter().map(|it| self.source(it)).collect();
        let (mut head, is_typed) = match &node.kind {
            SourceKind::Node { record, .. } => (record.to_string(), true),
            SourceKind::Any { .. } => (types.join(":"), false),
            SourceKind::Int(int) => (int.to_string(), true),
            SourceKind::CondCode(code) => (code.name().to_uppercase(), false),
            SourceKind::Type(ty) => (ty.to_string(), false),
            SourceKind::Register(register) => (self.set[*register].name.to_string(), false),
            SourceKind::AllOnesVector => ("immAllOnesV".to_owned(), true),
            SourceKind::AllZerosVector => ("immAllZerosV".to_owned(), true),
            SourceKind::Complex { pattern, operands: parts } => {
                if node.binding.is_none() {
                    let name =
                        |part: &Option<_>| part.map_or("?".to_owned(), |it| self.binding(it));
                    operands = parts.iter().map(name).collect();
                }
                (self.set[*pattern].name.to_string(), true)
            }
        };
        if let Some(call) = node.predicates.last() {
            write!(head, "<{}>", self.set[call.predicate].name).ok();
        }
        for ty in types.iter().filter(|_| is_typed) {
            write!(head, ":{ty}").ok();
        }
        let text = list(head, &operands);
        node.binding.map_or(text.clone(), |binding| format!("{text}:{}", self.binding(binding)))
    }

    fn result(&self, node: &ResultNode) -> String {
        let head = match node.kind {
            ResultKind::Instruction(id) if node.children.is_empty() => {
                format!("({})", self.set[id].label())
            }
            ResultKind::Instruction(id) => self.set[id].label().to_owned(),
            ResultKind::Binding { binding, immediate: true } => {
                format!("imm:{}", self.binding(binding))
            }
            ResultKind::Binding { binding, .. } => self.binding(binding),
            ResultKind::Int(int) => int.to_string(),
            ResultKind::Register(id) => self.set[id].name.to_string(),
            ResultKind::NoRegister => "zero_reg".to_owned(),
            ResultKind::Undefined => "undef_tied_input".to_owned(),
            ResultKind::SubRegIndex(id) => self.set[id].name.to_string(),
            ResultKind::RegisterClass(id) => self.set[id].name.to_string(),
            ResultKind::Transform(id) => self.set[id].name.to_string(),
        };
        list(head, &node.children.iter().map(|child| self.result(child)).collect::<Vec<_>>())
    }
}

fn list(head: String, operands: &[String]) -> String {
    if operands.is_empty() { head } else { format!("({head} {})", operands.join(", ")) }
}
