//! The R600 back end: AMD's Evergreen and Cayman, with the conventions of llc 22.
//!
//! The instructions are all in `assets/patterns/r600`. Here is what LLVM too does in C++: where
//! arguments arrive, the lowering of memory and division, and everything after selection.

mod arguments;
mod combine;
mod lower;
mod machine;
mod nodes;
mod print;
mod registers;
mod state;
#[cfg(test)]
mod tests;

pub(super) use nodes::compute;

use crate::codegen::combine::Veto;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::codegen::prepare::{self, AtomicLowering, Pass};
use crate::codegen::select::Selector;
use crate::codegen::{
    Arguments, CallResult, CallSite, Compiled, Context, Environment, FunctionContext, Listing,
    Resources, RuleGroups, Target, TargetState,
};
use crate::dag::{MemoryAccess, Node, NodeSemantics, Opcode, Value, ValueType};
use crate::ir;
use crate::source::Diagnostic;
use state::State;

/// The address spaces that need telling apart in Rust.
mod space {
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const PRIVATE: u32 = 5;
    pub const ARGUMENTS: u32 = 7;
}

const PREPARATIONS: &[Pass] = &[
    prepare::REMOVE_UNREACHABLE,
    prepare::INLINE_ALL,
    prepare::EXPAND_INTRINSICS,
    prepare::REMOVE_DEAD_CODE,
    prepare::PROMOTE_ALLOCAS,
    prepare::SIMPLIFY,
    prepare::REMOVE_UNREACHABLE,
    prepare::INFER_ADDRESS_SPACES,
    prepare::EXPAND_ATOMICS,
    prepare::EXPAND_MEMORY_INTRINSICS,
    prepare::EXPAND_WIDE_DIVISION,
    prepare::EXPAND_FLOAT_REMAINDER,
    prepare::SPLIT_OFFSETS,
    prepare::SIMPLIFY,
    prepare::REMOVE_DEAD_CODE,
    prepare::VECTORIZE_MEMORY,
    prepare::ADD_PREHEADERS,
    prepare::REDUCE_LOOP_STRENGTH,
    prepare::SIMPLIFY,
    prepare::REMOVE_DEAD_CODE,
    prepare::MERGE_BLOCKS,
    prepare::LOWER_SWITCHES_TO_TREES,
    prepare::REMOVE_UNREACHABLE,
    prepare::SINK_ADDRESSES,
    prepare::REMOVE_DEAD_CODE,
    prepare::STRUCTURIZE_ALL,
];

const SELECTORS: &[Selector] = &[Selector::new("SelectADDRVTX_READ", lower::fetch_address)];

pub struct R600;

impl Target for R600 {
    fn semantics(&self) -> &'static dyn NodeSemantics {
        &nodes::Semantics
    }

    fn intrinsic_prefix(&self) -> &'static str {
        "r600"
    }

    fn library_advice(&self, name: &str, _bits: u32, _flags: ir::Flags) -> String {
        format!("call `{name}` and link libclc")
    }

    fn preparations(&self) -> &'static [Pass] {
        PREPARATIONS
    }

    fn atomic_lowering(
        &self,
        _env: &Environment,
        function: &ir::Function,
        atomic: &ir::Inst,
    ) -> AtomicLowering {
        lower::atomic_lowering(function, atomic)
    }

    fn begin_function(
        &self,
        env: &Environment,
        function: &ir::Function,
    ) -> Result<TargetState, Diagnostic> {
        State::new(env, function).map(TargetState::new)
    }

    fn lower_arguments(&self, cx: &mut Context) -> Result<Arguments, Diagnostic> {
        arguments::lower(cx)
    }

    /// Nothing can call a function, so a result has nowhere to go. The listing says so.
    fn lower_return(
        &self,
        cx: &mut Context,
        chain: Value,
        _values: &[Value],
    ) -> Result<Value, Diagnostic> {
        Ok(cx.multi(nodes::END_PROGRAM, &[ValueType::CHAIN], &[chain]))
    }

    fn lower_call(&self, cx: &mut Context, _site: &CallSite) -> Result<CallResult, Diagnostic> {
        Err(cx.error("R600 has no calls, and this function cannot be inlined"))
    }

    fn copy_type(&self, bytes: u32, align: u32) -> ValueType {
        match bytes {
            16.. if align >= 4 => ValueType::I32.vector(4),
            8.. if align >= 4 => ValueType::I32.vector(2),
            _ => ValueType::int(8 << bytes.min(align).min(4).ilog2()),
        }
    }

    fn combines(&self) -> RuleGroups {
        &[combine::RULES]
    }

    fn vetoes(&self) -> &'static [Veto] {
        combine::VETOES
    }

    fn fused_multiply_add(&self, _cx: &Context, add: &Node) -> Option<Opcode> {
        (add.ty().element() == ValueType::F32).then_some(Opcode::FMad)
    }

    fn fuses_shared_products(&self) -> bool {
        false
    }

    fn is_truncate_free(&self, from: ValueType, to: ValueType) -> bool {
        to.element_bits() < from.element_bits() && to.element_bits().is_multiple_of(32)
    }

    fn is_zero_extend_free(&self, from: ValueType, to: ValueType) -> bool {
        from == ValueType::I32 && to == ValueType::I64
    }

    /// An access of several words only needs each word to be aligned.
    fn allows_misaligned(&self, _env: &Environment, access: &MemoryAccess) -> bool {
        access.align >= 4
    }

    fn lowerings(&self) -> RuleGroups {
        lower::RULES
    }

    fn selections(&self) -> RuleGroups {
        &[]
    }

    fn selectors(&self) -> &'static [Selector] {
        SELECTORS
    }

    fn machine_passes(&self) -> &'static [MachinePass] {
        machine::PASSES
    }

    fn decode_operand(
        &self,
        env: &Environment,
        inst: &MachineInst,
        index: usize,
    ) -> Option<String> {
        print::decode_operand(env.set, inst, index)
    }

    fn print_function(&self, fx: &FunctionContext) -> Result<Listing, Diagnostic> {
        print::function(fx)
    }

    fn resources(&self, _env: &Environment, functions: &[&Compiled]) -> Vec<Resources> {
        functions.iter().map(|function| print::resources(function)).collect()
    }

    fn print_module(
        &self,
        env: &Environment,
        functions: &[&Compiled],
        errors: &mut Vec<Diagnostic>,
    ) -> String {
        print::module(env, functions, errors)
    }
}
