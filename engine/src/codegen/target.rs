//! Everything that the pipeline asks of a back end.

use super::combine::Veto;
use super::machine::{MachineInst, MachinePass};
use super::select::Selector;
use super::{
    Compiled, Context, Environment, FunctionContext, Listing, RuleGroups, TargetState, prepare,
};
use crate::dag::{
    MemoryAccess, Node, NodeSemantics, Opcode, RegClassId, SubRegister, Value, ValueType,
};
use crate::ir;
use crate::patterns::PatternSet;
use crate::source::Diagnostic;

/// A function's parameters as DAG values.
pub struct Arguments {
    pub chain: Value,
    /// For each parameter, one value for each scalar or vector in its type, in that type. They
    /// need not be legal.
    pub values: Vec<Vec<Value>>,
}

pub struct CallSite<'a> {
    pub inst: &'a ir::Inst,
    pub call: &'a ir::Call,
    pub chain: Value,
    /// The pointer that an indirect call goes through.
    pub pointer: Option<Value>,
    /// In the form of [`Arguments::values`].
    pub arguments: Vec<Vec<Value>>,
    /// The scalars and vectors in the result's type.
    pub result_types: Vec<ValueType>,
}

pub struct CallResult {
    pub chain: Value,
    pub values: Vec<Value>,
}

/// A back end. It holds no data: what belongs to one function goes in its [`TargetState`].
///
/// The methods stand in the order in which the pipeline calls them.
pub trait Target: Sync {
    fn semantics(&self) -> &'static dyn NodeSemantics;

    /// What follows `llvm.` in the names of its own intrinsics.
    fn intrinsic_prefix(&self) -> &'static str;

    /// How to get the math function `name`, on floats of `bits`, for which it has no instruction.
    fn library_advice(&self, name: &str, bits: u32, flags: ir::Flags) -> String;

    /// The IR-level passes, in order.
    fn preparations(&self) -> &'static [prepare::Pass];

    /// For [`prepare::EXPAND_ATOMICS`].
    fn atomic_lowering(
        &self,
        _env: &Environment,
        _function: &ir::Function,
        _atomic: &ir::Inst,
    ) -> prepare::AtomicLowering {
        prepare::AtomicLowering::Native
    }

    /// Whether [`prepare::VECTORIZE_MEMORY`] should join loads or stores into this access.
    fn merges_into(&self, env: &Environment, access: &MemoryAccess) -> bool {
        let bytes = access.ty.bytes();
        bytes <= 16
            && bytes.is_power_of_two()
            && (access.align >= bytes || self.allows_misaligned(env, access))
    }

    /// Whether [`prepare::SINK_ADDRESSES`] is to take the sum of two registers for an address.
    fn addresses_by_sum(&self, _address_space: u32) -> bool {
        false
    }

    /// The most bytes that [`prepare::EXPAND_MEMORY_INTRINSICS`] leaves to be copied without a loop.
    fn longest_inline_copy(&self) -> u64 {
        127
    }

    /// The alignment of a variable argument in the buffer of [`prepare::EXPAND_VARIADICS`].
    fn variadic_align(&self, natural: u64) -> u64 {
        natural
    }

    /// Whether one place on the stack has another generic address in each lane.
    fn has_stack_address_for_each_lane(&self, _env: &Environment) -> bool {
        false
    }

    /// Whether [`prepare::LOWER_SWITCHES`] may leave tables for [`Target::lower_jump_table`].
    fn has_jump_tables(&self, _env: &Environment) -> bool {
        false
    }

    /// Called once the IR is prepared.
    fn begin_function(
        &self,
        env: &Environment,
        function: &ir::Function,
    ) -> Result<TargetState, Diagnostic>;

    // Building the DAG

    /// Called first in the entry block. Registers that hold something on entry go in
    /// [`super::machine::MachineFunction::live_ins`].
    fn lower_arguments(&self, cx: &mut Context) -> Result<Arguments, Diagnostic>;

    /// Returns the chain that ends the block.
    fn lower_return(
        &self,
        cx: &mut Context,
        chain: Value,
        values: &[Value],
    ) -> Result<Value, Diagnostic>;

    fn lower_call(&self, cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic>;

    /// Returns the chain that ends a block by going to the `index`th of `targets`.
    fn lower_jump_table(
        &self,
        _cx: &mut Context,
        _chain: Value,
        _index: Value,
        _targets: &[Value],
    ) -> Option<Value> {
        None
    }

    /// A first look at every call to `llvm.*`, for old spellings and for intrinsics that become
    /// something else at once. `None` leaves the call to the builder and the intrinsic table.
    fn lower_intrinsic(
        &self,
        _cx: &mut Context,
        _site: &CallSite,
    ) -> Result<Option<CallResult>, Diagnostic> {
        Ok(None)
    }

    /// Whether a volatile access may use the instructions of a particular address space.
    fn has_volatile_variants(&self) -> bool {
        true
    }

    /// Whether the loop for a long `memcpy` or `memset` moves single bytes, whatever the alignment.
    fn copies_bytes_in_loops(&self) -> bool {
        false
    }

    /// The type of the next piece of a short `memcpy` or `memset` that has `bytes` left to go.
    fn copy_type(&self, bytes: u32, align: u32) -> ValueType {
        ValueType::int(8 << bytes.min(align).min(8).ilog2())
    }

    /// The class for an inline assembly constraint such as `r`, given an operand of type `ty`.
    fn constraint_class(
        &self,
        _env: &Environment,
        _code: &str,
        _ty: ValueType,
    ) -> Option<RegClassId> {
        None
    }

    /// Moves an integer operand of inline assembly into or out of a class that holds no legal type.
    /// There it is `untyped`.
    fn convert_untyped(&self, _cx: &mut Context, _value: Value) -> Option<Value> {
        None
    }

    // Combining

    /// Tried after the target-independent combines. They may create any node whose types are
    /// legal for the phase; late ones are legalized as they appear.
    fn combines(&self) -> RuleGroups;

    /// Where a target-independent combine would do more harm than good.
    fn vetoes(&self) -> &'static [Veto] {
        &[]
    }

    /// `Fma` or `FMad`, if `add` is better fused with a product. `Fma` is used only where the
    /// nodes allow contraction; `FMad` rounds as the pair does and needs no permission.
    fn fused_multiply_add(&self, _cx: &Context, _add: &Node) -> Option<Opcode> {
        None
    }

    /// Whether a product is fused even if it has other uses, and so is computed twice.
    fn fuses_shared_products(&self) -> bool {
        true
    }

    /// Whether truncating from `from` to `to` takes no instruction.
    fn is_truncate_free(&self, _from: ValueType, _to: ValueType) -> bool {
        false
    }

    /// Whether zero-extending from `from` to `to` takes no instruction.
    fn is_zero_extend_free(&self, _from: ValueType, _to: ValueType) -> bool {
        false
    }

    /// Whether an operation is as well done in a narrower type that is legal.
    fn is_narrowing_profitable(&self, _operation: &Node, _to: ValueType) -> bool {
        true
    }

    /// Whether a narrow load clears the rest of its register, asked to or not.
    fn loads_fill_with_zeros(&self) -> bool {
        false
    }

    // Legalizing

    /// Whether an illegal integer vector should rather get wider lanes than be split.
    fn widens_lanes_of(&self, _vector: ValueType) -> bool {
        false
    }

    /// Whether one instruction can do this access, whose alignment is less than its size.
    fn allows_misaligned(&self, _env: &Environment, _access: &MemoryAccess) -> bool {
        false
    }

    /// Tried on intrinsics and target nodes, and on nodes whose action is `Custom`. That includes
    /// nodes with an illegal type, before the type is dealt with. If none applies, a node with
    /// legal types stays as it is; a rule that wants the usual expansion calls
    /// [`super::legalize::expand`].
    fn lowerings(&self) -> RuleGroups;

    // Selecting

    /// Tried before the patterns. What they return may hold nodes that are yet to be selected.
    fn selections(&self) -> RuleGroups;

    /// Tried on a node that no pattern matches, so that Rust need not know which patterns exist.
    fn fallbacks(&self) -> RuleGroups {
        &[]
    }

    /// The code behind the set's `ComplexPattern`s.
    fn selectors(&self) -> &'static [Selector];

    /// Turn target nodes into the forms that LLVM's own patterns expect, before those are tried.
    fn respellings(&self, _upstream: &PatternSet) -> RuleGroups {
        &[]
    }

    /// A call without arguments in a code fragment that depends on the function: `doF32FTZ()`.
    fn function_query(&self, _state: &TargetState, _name: &str) -> Option<i64> {
        None
    }

    /// A call in a code fragment with a node as its only argument: `isInlineImmediate(N)`.
    fn node_query(&self, _cx: &Context, _name: &str, _value: Value) -> Option<i64> {
        None
    }

    /// The number that `getSyncScopeID()` gives for a named scope; 0 and 1 are taken.
    fn sync_scope_id(&self, _name: &str) -> Option<u8> {
        None
    }

    // After selection

    /// The class of a part of a register of class `whole`, if that does not follow from its type.
    fn class_of_part(
        &self,
        _env: &Environment,
        _whole: RegClassId,
        _part: SubRegister,
    ) -> Option<RegClassId> {
        None
    }

    /// In order. The first sees SSA form; the last leaves what [`Target::print_function`] prints.
    fn machine_passes(&self) -> &'static [MachinePass];

    /// How machine IR shows an operand that a bare number would obscure, such as source modifiers.
    fn decode_operand(
        &self,
        _env: &Environment,
        _inst: &MachineInst,
        _index: usize,
    ) -> Option<String> {
        None
    }

    fn print_function(&self, fx: &FunctionContext) -> Result<Listing, Diagnostic>;

    /// For each of `functions`, in order.
    fn resources(&self, _env: &Environment, functions: &[&Compiled]) -> Vec<super::Resources> {
        vec![super::Resources::default(); functions.len()]
    }

    /// The whole module around the listings of the `functions` that compiled. It must assemble
    /// even if others did not. What cannot be printed is left out and reported in `errors`.
    fn print_module(
        &self,
        env: &Environment,
        functions: &[&Compiled],
        errors: &mut Vec<Diagnostic>,
    ) -> String;
}
