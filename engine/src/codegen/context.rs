//! What rules and passes work with: for a module, for a function and for a block.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Target;
use super::machine::MachineFunction;
use super::prepare::Uniformity;
use crate::dag::{
    Dag, MachineBlockId, Opcode, Phase, RegClassId, Register, Rule, VReg, Value, ValueType,
};
use crate::ir;
use crate::patterns::PatternSet;
use crate::patterns::contract::RoleTerm;
use crate::patterns::legality::{Action, Legality};
use crate::patterns::subtarget::Subtarget;
use crate::source::{Cancel, Diagnostic};

/// What the target works out about the whole module, once for all its functions.
#[derive(Default)]
pub struct Survey(OnceLock<Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>>);

impl Survey {
    pub fn get<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe>(
        &self,
        work: impl FnOnce() -> T,
    ) -> &T {
        let found: &dyn Any = &**self.0.get_or_init(|| Box::new(work()));
        found.downcast_ref().expect("a target has one kind of survey")
    }
}

/// A copy starts empty, as it may be used for another text or subtarget.
impl Clone for Survey {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What all functions of one compilation share.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub target: &'static dyn Target,
    pub set: &'a PatternSet,
    pub subtarget: &'a Subtarget,
    pub legality: &'a Legality,
    pub module: &'a ir::Module,
    pub survey: &'a Survey,
    /// The optional rules and passes that an experiment switches off.
    pub disabled: &'a [&'static str],
    pub cancel: &'a Cancel,
}

impl Environment<'_> {
    pub fn is_disabled(&self, rule: &Rule) -> bool {
        self.disabled.contains(&rule.name)
    }

    pub fn pointer_type(&self, address_space: u32) -> ValueType {
        ValueType::int(self.module.layout.pointer_bits(address_space))
    }

    /// Whether a register class holds values of `ty`. Chains and the like need none.
    pub fn is_type_legal(&self, ty: ValueType) -> bool {
        !ty.is_data() || self.legality.register_class(ty, false).is_some()
    }

    /// Whether the target has the operation on this type as it stands.
    pub fn is_legal(&self, opcode: Opcode, ty: ValueType) -> bool {
        self.is_type_legal(ty) && self.legality.action(opcode, ty) == Action::Legal
    }

    pub fn is_legal_or_custom(&self, opcode: Opcode, ty: ValueType) -> bool {
        self.is_type_legal(ty)
            && matches!(self.legality.action(opcode, ty), Action::Legal | Action::Custom)
    }
}

/// What a target remembers about one function from its arguments to its printing: LLVM's
/// `MachineFunctionInfo`. Only the target that made it knows its type.
pub struct TargetState(Box<dyn Any + Send + Sync>);

impl TargetState {
    pub fn new(state: impl Any + Send + Sync) -> Self {
        Self(Box::new(state))
    }

    pub fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("a target reads back the type that it stored")
    }

    pub fn get_mut<T: Any>(&mut self) -> &mut T {
        self.0.downcast_mut().expect("a target reads back the type that it stored")
    }
}

/// One function on its way to machine code.
pub struct FunctionContext<'a> {
    pub env: Environment<'a>,
    /// After the IR-level passes.
    pub function: &'a ir::Function,
    pub uniformity: &'a Uniformity,
    pub machine: MachineFunction,
    pub state: TargetState,
}

impl FunctionContext<'_> {
    /// An error at an IR instruction, or else at the function's name.
    pub fn error(&self, at: Option<ir::InstId>, message: impl Into<String>) -> Diagnostic {
        error_in(self.function, at, message)
    }
}

/// One block on its way to machine code. It dereferences to the block's [`Dag`].
pub struct Context<'a> {
    pub dag: Dag,
    pub env: Environment<'a>,
    pub function: &'a ir::Function,
    pub uniformity: &'a Uniformity,
    pub machine: &'a mut MachineFunction,
    pub state: &'a mut TargetState,
    pub block: MachineBlockId,
    /// What each IR value of the block was built as, by which guards name nodes.
    pub(super) built: FxHashMap<ir::Value, SmallVec<[Value; 2]>>,
    pub(super) failure: Option<Diagnostic>,
    pub(super) side_replacements: Vec<(Value, Value)>,
}

impl<'a> Context<'a> {
    pub(super) fn new(function: &'a mut FunctionContext<'_>, block: MachineBlockId) -> Self {
        Context {
            dag: Dag::new(function.env.target.semantics()),
            env: function.env,
            function: function.function,
            uniformity: function.uniformity,
            machine: &mut function.machine,
            state: &mut function.state,
            block,
            built: FxHashMap::default(),
            failure: None,
            side_replacements: Vec::new(),
        }
    }

    /// An error at the IR instruction being worked on.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        error_in(self.function, self.current_origin(), message)
    }

    /// How a rule gives up on the whole function: `return cx.fail("…")`.
    pub fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.failure = Some(self.error(message));
        None
    }

    /// If the running rule succeeds, `old` is replaced as well, as when a load's chain moves.
    pub fn also_replace(&mut self, old: Value, new: Value) {
        self.side_replacements.push((old, new));
    }

    /// Whether new nodes must have legal types.
    pub fn types_are_legal(&self) -> bool {
        self.phase() > Phase::LegalizeTypes
    }

    /// Whether operations have been legalized.
    pub fn operations_are_legal(&self) -> bool {
        self.phase() > Phase::LegalizeOperations
    }

    /// The class that holds a legal type.
    pub fn class_for(&self, ty: ValueType, divergent: bool) -> Result<RegClassId, Diagnostic> {
        let class = self.env.legality.register_class(ty, divergent);
        class.ok_or_else(|| self.error(format!("no register class holds values of type {ty}")))
    }

    /// A fresh virtual register for a legal type.
    pub fn new_register(&mut self, ty: ValueType, divergent: bool) -> Result<VReg, Diagnostic> {
        let class = self.class_for(ty, divergent)?;
        Ok(self.machine.new_register(class, ty, divergent))
    }

    /// The value of a virtual register that another block or the caller defined.
    pub fn read_register(&mut self, register: VReg) -> Value {
        let (entry, info) = (self.entry(), self.machine[register]);
        self.copy_from(entry, Register::Virtual(register), info.ty, info.divergent)
    }

    /// A selected node for the instruction with `role`. A chain goes first among the operands and
    /// last among the types, but for glue.
    pub fn instruction(
        &mut self,
        role: impl RoleTerm,
        types: &[ValueType],
        operands: &[Value],
    ) -> Value {
        let opcode = Opcode::Machine(self.env.role(role));
        self.multi(opcode, types, operands)
    }
}

impl Deref for Context<'_> {
    type Target = Dag;

    fn deref(&self) -> &Dag {
        &self.dag
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Dag {
        &mut self.dag
    }
}

fn error_in(
    function: &ir::Function,
    at: Option<ir::InstId>,
    message: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(at.map_or(function.name_span, |id| function[id].span), message)
}
