//! The NVPTX back end: NVIDIA's PTX, with the conventions of llc 22.
//!
//! The instructions are all in `assets/patterns/nvptx`. Here is what LLVM too does in C++: the
//! parameter ABI, IR passes that find the memory behind a pointer, lowerings and combines, the
//! selectors behind the complex patterns, and printing. PTX has unlimited registers, so none is
//! allocated.

mod abi;
mod calls;
mod combine;
mod finish;
mod intrinsics;
mod lower;
mod nodes;
mod prepare;
mod print;
mod refusals;
mod resources;
mod respell;
mod select;
mod spaces;
mod state;
#[cfg(test)]
mod tests;

pub(super) use nodes::compute;

use crate::codegen::combine::Veto;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::codegen::prepare::{AtomicLowering, Pass};
use crate::codegen::select::Selector;
use crate::codegen::{
    Arguments, CallResult, CallSite, Compiled, Context, Environment, FunctionContext, Listing,
    Resources, RuleGroups, Target, TargetState,
};
use crate::dag::{MemoryAccess, Node, NodeSemantics, Opcode, RegClassId, Value, ValueType};
use crate::ir;
use crate::patterns::PatternSet;
use crate::patterns::contract::nvptx::{Query, Role};
use crate::source::Diagnostic;
use spaces::Scope;
use state::State;

pub struct Nvptx;

impl Target for Nvptx {
    fn semantics(&self) -> &'static dyn NodeSemantics {
        &nodes::Semantics
    }

    fn intrinsic_prefix(&self) -> &'static str {
        "nvvm"
    }

    fn library_advice(&self, name: &str, bits: u32, flags: ir::Flags) -> String {
        let suffix = if bits == 64 { "" } else { "f" };
        let has_approximation = bits != 64
            && matches!(name, "sin" | "cos" | "tanh" | "log2" | "exp" | "exp10" | "log" | "log10")
            && !flags.contains(ir::Flags::AFN);
        let flag = if has_approximation { ", or add `afn` to accept an approximation" } else { "" };
        format!("call `__nv_{name}{suffix}` and link libdevice{flag}")
    }

    fn preparations(&self) -> &'static [Pass] {
        prepare::PASSES
    }

    fn atomic_lowering(
        &self,
        env: &Environment,
        function: &ir::Function,
        atomic: &ir::Inst,
    ) -> AtomicLowering {
        prepare::atomic_lowering(env, function, atomic)
    }

    fn merges_into(&self, env: &Environment, access: &MemoryAccess) -> bool {
        let is_one_register = env.is_type_legal(access.ty) && access.align >= access.ty.bytes();
        is_one_register || lower::registers_for(env, access).is_some()
    }

    fn longest_inline_copy(&self) -> u64 {
        64
    }

    fn copies_bytes_in_loops(&self) -> bool {
        true
    }

    fn has_jump_tables(&self, env: &Environment) -> bool {
        env.has(Query::hasBrx)
    }

    fn begin_function(
        &self,
        env: &Environment,
        function: &ir::Function,
    ) -> Result<TargetState, Diagnostic> {
        refusals::check_function(env, function)?;
        Ok(TargetState::new(State::new(env, function)))
    }

    fn lower_arguments(&self, cx: &mut Context) -> Result<Arguments, Diagnostic> {
        calls::lower_arguments(cx)
    }

    fn lower_return(
        &self,
        cx: &mut Context,
        chain: Value,
        values: &[Value],
    ) -> Result<Value, Diagnostic> {
        calls::lower_return(cx, chain, values)
    }

    fn lower_call(&self, cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
        calls::lower_call(cx, site)
    }

    /// As in LLVM, each entry is a node, since a pattern has a fixed number of operands.
    fn lower_jump_table(
        &self,
        cx: &mut Context,
        chain: Value,
        index: Value,
        targets: &[Value],
    ) -> Option<Value> {
        let (&last, others) = targets.split_last()?;
        let (types, name) = ([ValueType::CHAIN], cx.block.index() as i128);
        let name = cx.target_constant(name, ValueType::I32);
        let start = cx.multi(nodes::TABLE_START, &types, &[chain, name]);
        let listed = others
            .iter()
            .fold(start, |chain, &it| cx.multi(nodes::TABLE_ENTRY, &types, &[chain, it]));
        Some(cx.multi(nodes::TABLE_END, &types, &[listed, last, index, name]))
    }

    fn lower_intrinsic(
        &self,
        cx: &mut Context,
        site: &CallSite,
    ) -> Result<Option<CallResult>, Diagnostic> {
        intrinsics::lower(cx, site)
    }

    fn constraint_class(
        &self,
        env: &Environment,
        code: &str,
        _ty: ValueType,
    ) -> Option<RegClassId> {
        let ty = match code {
            "b" => ValueType::I1,
            "c" | "h" => ValueType::I16,
            "r" => ValueType::I32,
            "f" => ValueType::F32,
            "l" | "N" => ValueType::I64,
            "d" => ValueType::F64,
            "q" => return env.set[env.role(Role::JOIN_B128)].outs().first()?.class(),
            _ => return None,
        };
        env.legality.register_class(ty, false)
    }

    fn convert_untyped(&self, cx: &mut Context, value: Value) -> Option<Value> {
        if value.ty == ValueType::UNTYPED {
            let low = cx.instruction(Role::SPLIT_B128, &[ValueType::I64; 2], &[value]);
            let high = cx.result(low, 1);
            return Some(cx.pair(low, high));
        }
        let halves = cx.halves(value);
        Some(cx.instruction(Role::JOIN_B128, &[ValueType::UNTYPED], &halves))
    }

    fn combines(&self) -> RuleGroups {
        combine::RULES
    }

    fn vetoes(&self) -> &'static [Veto] {
        combine::VETOES
    }

    fn fused_multiply_add(&self, _cx: &Context, _add: &Node) -> Option<Opcode> {
        Some(Opcode::Fma)
    }

    /// A chip holds 64 bits in a pair of registers, so ptxas drops the `cvt`.
    fn is_truncate_free(&self, from: ValueType, to: ValueType) -> bool {
        from == ValueType::I64 && to == ValueType::I32
    }

    fn loads_fill_with_zeros(&self) -> bool {
        true
    }

    fn widens_lanes_of(&self, _vector: ValueType) -> bool {
        true
    }

    fn lowerings(&self) -> RuleGroups {
        lower::RULES
    }

    fn selections(&self) -> RuleGroups {
        &[select::RULES]
    }

    fn selectors(&self) -> &'static [Selector] {
        select::SELECTORS
    }

    fn respellings(&self, upstream: &PatternSet) -> RuleGroups {
        respell::rules_for(upstream)
    }

    fn function_query(&self, state: &TargetState, name: &str) -> Option<i64> {
        let state = state.get::<State>();
        match name {
            "doF32FTZ" => Some(state.flushes_denormals.into()),
            "doF16FTZ" => Some(state.flushes_halves.into()),
            "getDivF32Level" => Some(state.division_level),
            "isOptimized" => Some(state.is_optimized.into()),
            _ => None,
        }
    }

    fn sync_scope_id(&self, name: &str) -> Option<u8> {
        Scope::from_name(name).map(Scope::id)
    }

    fn machine_passes(&self) -> &'static [MachinePass] {
        finish::PASSES
    }

    fn decode_operand(
        &self,
        env: &Environment,
        inst: &MachineInst,
        index: usize,
    ) -> Option<String> {
        print::decode_modifier(env.set, inst, index)
    }

    fn print_function(&self, fx: &FunctionContext) -> Result<Listing, Diagnostic> {
        print::function(fx)
    }

    fn resources(&self, env: &Environment, functions: &[&Compiled]) -> Vec<Resources> {
        functions.iter().map(|function| resources::of(env, function)).collect()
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
