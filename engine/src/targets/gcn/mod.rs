//! AMD GCN, CDNA and RDNA, from gfx8 to gfx1250.
//!
//! # What selection leaves behind
//!
//! - **Operands** are described by the contract (`patterns::contract::gcn`). A bare class takes only
//!   a register, `SSrc_*` an SGPR or a constant, and `VSrc_*` either of those or a VGPR.
//! - **Banks are not final.** Uniform nodes became scalar instructions, but some of their inputs
//!   (floats, vector loads) exist only in VGPRs. The class of a copy, phi or `REG_SEQUENCE` is a
//!   guess from divergence, and no copy stands between a value and a user that wants another bank.
//! - **Constants** are `S_MOV_B32`, `S_MOV_B64` (of any 64 bits) or `V_MOV_B32` of an integer, a
//!   float or a stack object; a few patterns put an inline constant straight into a source.
//! - **An `i1`** is a lane mask (`SReg_1`), in which the bits of idle lanes mean nothing, or the
//!   `SCC_CLASS` result of a scalar comparison or carry. Either may feed a user of the other. SCC is
//!   still in SSA form: instructions with `Defs = [SCC]` may stand between a definition and its use.
//! - **16-bit values** take a whole register, whose high half is undefined.
//! - **Branches** are selected by `control-flow.td` from `brcond` and `br`.
//! - **Calls and returns** are copies to and from numbered registers around `SI_CALL`, `SI_RETURN`
//!   or `SI_RETURN_TO_EPILOG`, which list the registers that they read. The return address, the
//!   stack pointer and the stack's buffer are left to the frame pass.
//! - **The stack.** The `vaddr` of a `MUBUF` access or the `saddr` of a `SCRATCH` one may be a stack
//!   object. `srsrc` is then `PRIVATE_RSRC_REG`, and `soffset` is 0.
//! - **Memory** instructions carry their access, with its ordering; `cpol` is 0, or 1 on an atomic
//!   that returns. Nothing sets `m0` for the LDS.
//! - **`SI_PC_ADD_REL_OFFSET`** has a symbol whose relocation is `rel32` or `gotpcrel32`.

mod combine;
mod convention;
mod inputs;
mod lds;
mod lower;
mod machine;
mod nodes;
mod occupancy;
mod preparations;
mod print;
mod promote_alloca;
mod queries;
mod respell;
mod select;
mod state;
#[cfg(test)]
mod tests;
mod values;
mod waterfall;

pub(super) use nodes::compute;

use crate::codegen::combine::Veto;
use crate::codegen::machine::{MachineInst, MachinePass};
use crate::codegen::select::Selector;
use crate::codegen::{
    Arguments, CallResult, CallSite, Compiled, Context, Environment, FunctionContext, Listing,
    Resources, RuleGroups, Target, TargetState, prepare,
};
use crate::dag::{
    MemoryAccess, Node, NodeSemantics, Opcode, RegClassId, SubRegister, Value, ValueType,
};
use crate::ir;
use crate::patterns::PatternSet;
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use state::FunctionState;

/// The numbers in `addrspace(N)`.
mod space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    /// Constant memory through a 32-bit pointer.
    pub const CONSTANT_32BIT: u32 = 6;
    pub const BUFFER_FAT_POINTER: u32 = 7;
    pub const BUFFER_DESCRIPTOR: u32 = 8;
}

/// The names in `syncscope("…")`, by the number that `ATOMIC_FENCE` has for them.
const SYNC_SCOPES: [&str; 6] = ["singlethread", "", "agent", "workgroup", "wavefront", "cluster"];

pub struct Gcn;

impl Target for Gcn {
    fn semantics(&self) -> &'static dyn NodeSemantics {
        &nodes::Semantics
    }

    fn intrinsic_prefix(&self) -> &'static str {
        "amdgcn"
    }

    fn library_advice(&self, name: &str, bits: u32, _flags: ir::Flags) -> String {
        format!("call `__ocml_{name}_f{bits}` and link ROCm's OCML")
    }

    fn preparations(&self) -> &'static [prepare::Pass] {
        preparations::PASSES
    }

    fn atomic_lowering(
        &self,
        env: &Environment,
        function: &ir::Function,
        atomic: &ir::Inst,
    ) -> prepare::AtomicLowering {
        preparations::atomic_lowering(env, function, atomic)
    }

    fn merges_into(&self, env: &Environment, access: &MemoryAccess) -> bool {
        preparations::merges_into(env, access)
    }

    /// The scalar unit has no 16-bit arithmetic.
    fn is_narrowing_profitable(&self, operation: &Node, to: ValueType) -> bool {
        to.bits() >= 32 || operation.divergent
    }

    fn addresses_by_sum(&self, address_space: u32) -> bool {
        // No LDS instruction adds two registers, but llc assumes that they do.
        address_space == space::LOCAL
    }

    fn longest_inline_copy(&self) -> u64 {
        256
    }

    fn variadic_align(&self, _natural: u64) -> u64 {
        4
    }

    fn has_stack_address_for_each_lane(&self, env: &Environment) -> bool {
        env.has(Query::hasGloballyAddressableScratch)
    }

    fn begin_function(
        &self,
        env: &Environment,
        function: &ir::Function,
    ) -> Result<TargetState, Diagnostic> {
        Ok(TargetState::new(FunctionState::new(env, function)))
    }

    fn lower_arguments(&self, cx: &mut Context) -> Result<Arguments, Diagnostic> {
        convention::lower_arguments(cx)
    }

    fn lower_return(
        &self,
        cx: &mut Context,
        chain: Value,
        values: &[Value],
    ) -> Result<Value, Diagnostic> {
        convention::lower_return(cx, chain, values)
    }

    fn lower_call(&self, cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
        convention::lower_call(cx, site)
    }

    fn has_volatile_variants(&self) -> bool {
        false
    }

    fn copy_type(&self, bytes: u32, align: u32) -> ValueType {
        match bytes.min(if align >= 4 { 16 } else { align }).ilog2() {
            log @ 0..=2 => ValueType::int(8 << log),
            log => ValueType::I32.vector(1 << (log - 2)),
        }
    }

    fn constraint_class(&self, env: &Environment, code: &str, ty: ValueType) -> Option<RegClassId> {
        machine::constraint_class(env, code, ty)
    }

    fn combines(&self) -> RuleGroups {
        combine::RULES
    }

    fn vetoes(&self) -> &'static [Veto] {
        combine::VETOES
    }

    fn fused_multiply_add(&self, cx: &Context, add: &Node) -> Option<Opcode> {
        combine::fused_multiply_add(cx, add.ty())
    }

    fn is_truncate_free(&self, from: ValueType, to: ValueType) -> bool {
        to.bits() < from.bits() && to.bits().is_multiple_of(32) && !to.is_vector()
    }

    fn is_zero_extend_free(&self, from: ValueType, to: ValueType) -> bool {
        (from, to) == (ValueType::I32, ValueType::I64)
    }

    fn allows_misaligned(&self, env: &Environment, access: &MemoryAccess) -> bool {
        lower::allows_misaligned(env, access)
    }

    fn lowerings(&self) -> RuleGroups {
        lower::RULES
    }

    fn selections(&self) -> RuleGroups {
        select::RULES
    }

    fn fallbacks(&self) -> RuleGroups {
        &[select::FALLBACKS]
    }

    fn selectors(&self) -> &'static [Selector] {
        select::SELECTORS
    }

    fn respellings(&self, _upstream: &PatternSet) -> RuleGroups {
        &[respell::RULES]
    }

    fn function_query(&self, state: &TargetState, name: &str) -> Option<i64> {
        queries::function_query(state.get(), name).map(i64::from)
    }

    fn node_query(&self, cx: &Context, name: &str, value: Value) -> Option<i64> {
        queries::node_query(cx, name, value).map(i64::from)
    }

    fn sync_scope_id(&self, name: &str) -> Option<u8> {
        // The memory model reads this suffix from the name itself.
        let name = name.trim_end_matches("one-as").trim_end_matches('-');
        SYNC_SCOPES.iter().position(|&scope| scope == name).map(|id| id as u8)
    }

    fn class_of_part(
        &self,
        env: &Environment,
        whole: RegClassId,
        part: SubRegister,
    ) -> Option<RegClassId> {
        machine::class_of_part(env, whole, part)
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
        machine::decode_operand(env, inst, index)
    }

    fn print_function(&self, fx: &FunctionContext) -> Result<Listing, Diagnostic> {
        print::function(fx)
    }

    fn resources(&self, env: &Environment, functions: &[&Compiled]) -> Vec<Resources> {
        occupancy::resources(env, functions)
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
