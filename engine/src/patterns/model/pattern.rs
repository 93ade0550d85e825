//! Patterns after fragments are inlined, types inferred and variants made.
//!
//! Trees hold no chains or glue. In the DAG a chain is operand 0 and the last result before any
//! glue; [`NodeProperties`] says which nodes have one. A DAG node may have more operands than its
//! tree node has children.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Name, Origin, SubRegIndexId};
use crate::dag::{CondCode, InstructionId, Opcode, PatternId, RegClassId, RegisterId, ValueType};
use crate::ir::Ordering;
use crate::patterns::fragment::Fragment;
use crate::source::{Span, index_type};

index_type! {
    /// A `$name` of one pattern.
    pub struct BindingId;
}

index_type! {
    /// A `Predicate` record: a test of the subtarget.
    pub struct PredicateId;
}

index_type! {
    /// The test that a `PatFrag` makes of its root node.
    pub struct NodePredicateId;
}

index_type! {
    /// An `SDNodeXForm` record.
    pub struct TransformId;
}

index_type! {
    /// A `ComplexPattern` record.
    pub struct ComplexPatternId;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    /// The `Pat` or `Instruction` record. `None` if it is anonymous.
    pub name: Option<Name>,
    pub source: SourceNode,
    pub result: ResultNode,
    /// The two trees as llvm-tblgen spells them, without type sets.
    pub source_text: String,
    pub result_text: String,
    /// The names, without `$`, by [`BindingId`].
    pub bindings: Vec<Name>,
    /// All of them must hold.
    pub predicates: Vec<PredicateId>,
    /// Registers that the instruction sets for the source's results beyond its outputs.
    pub implicit_results: Vec<RegisterId>,
    pub complexity: Complexity,
    /// The instructions in the result; one with a custom inserter counts 11.
    pub cost: u32,
    /// The sum of their `CodeSize`s.
    pub size: u32,
    /// The pattern as written, if this is a commuted or reassociated form of it.
    pub variant_of: Option<PatternId>,
    /// The last tie-break: the rank of its record in order of definition.
    pub source_order: u32,
    /// `LintWaiver`: why the findings of `lint` on this pattern are intended.
    pub waiver: Option<String>,
    /// In an LLVM target, the fields of its record and its fragments that nothing here interprets.
    pub remarks: Vec<Name>,
    pub origin: Origin,
}

/// The addends of llvm-tblgen's measure of how much a pattern matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complexity {
    /// 3 for each node.
    pub nodes: i32,
    /// 5 for each integer literal and intrinsic ID, 4 for an all-ones or all-zeros vector.
    pub constants: i32,
    /// 1 for each node with predicates.
    pub predicates: i32,
    pub complex_patterns: i32,
    /// `AddedComplexity`.
    pub added: i32,
}

impl Complexity {
    pub fn total(self) -> i32 {
        let parts = [self.constants, self.predicates, self.complex_patterns, self.added];
        parts.into_iter().fold(self.nodes, i32::saturating_add)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PatternType {
    Value(ValueType),
    /// `iPTR`. A GPU has pointers of both 32 and 64 bits.
    Pointer,
}

impl PatternType {
    pub fn accepts(self, ty: ValueType) -> bool {
        match self {
            PatternType::Value(wanted) => wanted == ty,
            PatternType::Pointer => ty == ValueType::I32 || ty == ValueType::I64,
        }
    }

    /// The type itself, or `pointer` for `iPTR`.
    pub fn or(self, pointer: ValueType) -> ValueType {
        if let PatternType::Value(ty) = self { ty } else { pointer }
    }
}

impl fmt::Display for PatternType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PatternType::Value(ty) => ty.fmt(f),
            PatternType::Pointer => f.write_str("iPTR"),
        }
    }
}

pub type PatternTypes = SmallVec<[PatternType; 1]>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceNode {
    pub kind: SourceKind,
    /// One for each result but chain and glue. Below the root, only the first is ever used.
    pub types: PatternTypes,
    /// Nodes with the same binding must match the same value.
    pub binding: Option<BindingId>,
    /// Innermost fragment first.
    pub predicates: Vec<PredicateCall>,
    /// The operands after any chain. Only a [`SourceKind::Node`] has any.
    pub children: Vec<SourceNode>,
}

impl SourceNode {
    /// This node and all below it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &SourceNode> {
        preorder(self, |node| &node.children)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SourceKind {
    /// A node with this opcode. `imm`, `fpimm`, `timm` and `bb` are such nodes, without children.
    Node {
        opcode: Opcode,
        record: Name,
        properties: NodeProperties,
    },
    /// Any value of the right type. A class, if one was written, has served to infer the type.
    Any {
        class: Option<RegClassId>,
    },
    /// A `Constant` or `TargetConstant` whose sign-extended value is this.
    Int(i64),
    CondCode(CondCode),
    /// A type as an operand, as in `(sext_inreg $x, i8)`.
    Type(ValueType),
    /// Any value, which is copied into this register for the instruction to read.
    Register(RegisterId),
    /// `immAllOnesV`
    AllOnesVector,
    /// `immAllZerosV`
    AllZerosVector,
    /// Whatever the selector accepts. `operands` has one entry for each value that the selector
    /// gives, with the binding that takes it. `ADDR:$a` binds them as `a.0`, `a.1` and so on; the
    /// node's own binding serves only to compare repeated names.
    Complex {
        pattern: ComplexPatternId,
        operands: Vec<Option<BindingId>>,
    },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct NodeProperties: u16 {
        const COMMUTATIVE = 1;
        const ASSOCIATIVE = 1 << 1;
        const HAS_CHAIN = 1 << 2;
        const OUT_GLUE = 1 << 3;
        const IN_GLUE = 1 << 4;
        const OPTIONAL_IN_GLUE = 1 << 5;
        const MAY_LOAD = 1 << 6;
        const MAY_STORE = 1 << 7;
        const SIDE_EFFECT = 1 << 8;
        const MEM_OPERAND = 1 << 9;
        const VARIADIC = 1 << 10;
        const WANT_ROOT = 1 << 11;
        const WANT_PARENT = 1 << 12;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredicateCall {
    pub predicate: NodePredicateId,
    /// `Operands[i]` for code with `PredicateCodeUsesOperands`. They are bound below the node, so
    /// such a predicate runs after the children have matched.
    pub operands: Vec<BindingId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodePredicate {
    /// The name of the fragment.
    pub name: Name,
    /// All of them must pass before the code runs.
    pub checks: Vec<NodeCheck>,
    pub code: Option<NodeCode>,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeCode {
    pub subject: CodeSubject,
    pub(crate) fragment: Fragment,
}

/// What a predicate's code is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CodeSubject {
    /// `PredicateCode`: the node, as `N`.
    Node,
    /// `ImmediateCode`: `Imm` is a sign-extended `int64_t`.
    Int64,
    /// `Imm` is an `APInt`.
    ApInt,
    /// `Imm` is an `APFloat`.
    ApFloat,
}

/// A test that a fragment declares through its fields, without code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum NodeCheck {
    /// A load whose result is as wide as what it reads.
    NonExtending,
    AnyExtending,
    SignExtending,
    ZeroExtending,
    /// Whether a store writes fewer bits than its value has.
    Truncating(bool),
    MemoryType(ValueType),
    MemoryElementType(ValueType),
    /// One of these.
    AddressSpace(Vec<u32>),
    /// In bytes.
    MinAlignment(u32),
    /// One of these.
    Ordering(Vec<Ordering>),
    /// The node's first result has exactly one use.
    HasOneUse,
    HasNoUse,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultNode {
    pub kind: ResultKind,
    /// An instruction has one for each output, then one if it defines a register of a known type.
    pub types: PatternTypes,
    /// An instruction has one for each of [`super::Instruction::ins`], defaults included. A
    /// transform has its one argument.
    pub children: Vec<ResultNode>,
}

impl ResultNode {
    /// This node and all below it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &ResultNode> {
        preorder(self, |node| &node.children)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ResultKind {
    /// `COPY` and its like included; see [`super::Instruction::pseudo`]. An operand is the
    /// instruction's first result.
    Instruction(InstructionId),
    /// What the source bound. With `immediate`, it was written `imm:$x` or `fpimm:$x`: the
    /// constant becomes a `TargetConstant` or `TargetConstantFp`.
    Binding {
        binding: BindingId,
        immediate: bool,
    },
    /// A `TargetConstant`.
    Int(i64),
    Register(RegisterId),
    /// `zero_reg`: an operand that names no register.
    NoRegister,
    /// `undef_tied_input`: an `IMPLICIT_DEF`.
    Undefined,
    SubRegIndex(SubRegIndexId),
    RegisterClass(RegClassId),
    Transform(TransformId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predicate {
    pub name: Name,
    /// `CondString`.
    pub(crate) condition: Fragment,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transform {
    pub name: Name,
    /// Given its argument as `N`, it returns the operand to use.
    pub(crate) code: Fragment,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComplexPattern {
    pub name: Name,
    /// `SelectFunc`: the name of a Rust selector, or upstream of a C++ one.
    pub selector: Name,
    pub operand_count: usize,
    /// A C++ selector that only computes from an immediate. Given that as `N`, it returns the
    /// operand, or null.
    pub(crate) on_immediate: Option<Fragment>,
    /// The opcodes that it may match as the root of a pattern.
    pub roots: Vec<Opcode>,
    pub properties: NodeProperties,
    pub complexity: i32,
    pub summary: Option<String>,
    pub span: Span,
}

/// An `SDNode` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeInfo {
    pub name: Name,
    pub opcode: Opcode,
    pub properties: NodeProperties,
    pub summary: Option<String>,
    pub span: Span,
}

/// The nodes of a tree, parents first.
pub fn preorder<T>(root: &T, children: fn(&T) -> &[T]) -> impl Iterator<Item = &T> {
    let mut pending: SmallVec<[&T; 8]> = smallvec::smallvec![root];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        children(node).iter().rev().for_each(|child| pending.push(child));
        Some(node)
    })
}
