//! The registers and the stack that a function needs, with all that it may call.

use std::fmt;

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::codegen::machine::{MachineInst, Operand};
use crate::codegen::{Compiled, Environment};
use crate::dag::Register;
use crate::ir;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use crate::targets::gcn::convention::{Budget, Runtime, share_between_files, waives_agprs};
use crate::targets::gcn::lds::resolve;
use crate::targets::gcn::machine::VCC;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// What a kernel must be given on the chips that fill its SGPRs wrongly otherwise.
const SGPRS_FOR_INIT_BUG: u16 = 96;
/// Code object version 4 cannot ask the runtime for stack, so this much is added in its place.
const ASSUMED_STACK: u32 = 16384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// In bytes for each lane.
    pub stack: u32,
    /// Recursion or an unknown callee: the runtime must add stack of its own choosing.
    pub has_dynamic_stack: bool,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Usage { sgprs, vgprs, agprs, stack, .. } = self;
        write!(f, "SGPRs: {sgprs}, VGPRs: {vgprs}, AGPRs: {agprs}, stack: {stack} bytes")
    }
}

impl Usage {
    /// VCC comes after the numbered SGPRs. Before gfx10, so do the flat scratch address and the
    /// XNACK mask.
    pub fn total_sgprs(&self, env: &Environment) -> u16 {
        match env.query(Query::getGeneration) {
            _ if env.has(Query::hasSGPRInitBug) => SGPRS_FOR_INIT_BUG,
            ..10 => self.sgprs + 6,
            _ => self.sgprs + 2,
        }
    }

    /// From gfx90a the AGPRs follow the VGPRs in one file; before, the two files are allotted alike.
    pub fn total_vgprs(&self, env: &Environment) -> u16 {
        match self.agprs {
            1.. if env.has(Query::hasGFX90AInsts) => self.accumulator_offset() + self.agprs,
            agprs => self.vgprs.max(agprs).max(1),
        }
    }

    pub fn accumulator_offset(&self) -> u16 {
        self.vgprs.max(1).next_multiple_of(4)
    }

    pub fn uses_stack(&self) -> bool {
        self.stack > 0 || self.has_dynamic_stack
    }

    /// The allocator keeps to the budget, but a callee with its own or inline assembly may not.
    pub fn check(
        &self,
        env: &Environment,
        function: &ir::Function,
        state: &FunctionState,
    ) -> Result<(), Diagnostic> {
        let Budget { workgroup_size, vector_limit, sgprs, .. } = state.budget;
        let (name, vgprs) = (&function.name, self.total_vgprs(env));
        let error = |message| Diagnostic::error(function.name_span, message);
        if self.sgprs > sgprs {
            let cpu = &env.subtarget.cpu;
            return Err(error(format!(
                "@{name} needs {} SGPRs, but {cpu} has {sgprs}",
                self.sgprs
            )));
        }
        if state.kind == FunctionKind::Callable || vgprs <= vector_limit {
            return Ok(());
        }
        Err(error(format!(
            "@{name} needs {vgprs} VGPRs, but a workgroup of {workgroup_size} leaves room for \
             {vector_limit}"
        ))
        .with_note(None, "promise a smaller one with \"amdgpu-flat-work-group-size\""))
    }

    fn widen(&mut self, other: Usage) {
        self.sgprs = self.sgprs.max(other.sgprs);
        self.vgprs = self.vgprs.max(other.vgprs);
        self.agprs = self.agprs.max(other.agprs);
        self.stack = self.stack.max(other.stack);
        self.has_dynamic_stack |= other.has_dynamic_stack;
    }
}

pub fn of_all(env: &Environment, functions: &[&Compiled]) -> Vec<Usage> {
    let positions: FxHashMap<&str, usize> =
        functions.iter().map(|compiled| &*compiled.name).zip(0..).collect();
    let own: Vec<Usage> = functions.iter().map(|compiled| own_usage(compiled)).collect();
    let is_callable = |&index: &usize| {
        functions[index].state.get::<FunctionState>().kind == FunctionKind::Callable
    };
    let may_be_pointed_to: Vec<usize> = (0..functions.len())
        .filter(|index| is_callable(index) && env.module.is_address_taken(&functions[*index].name))
        .collect();

    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = functions.iter().map(|_| graph.add_node(())).collect();
    let mut of_callees = vec![Usage::default(); functions.len()];
    for (caller, compiled) in functions.iter().enumerate() {
        let insts = compiled.machine.instructions();
        for call in insts.filter(|inst| inst.has(env.set, InstructionFlags::CALL)) {
            let name = callee(env.module, call);
            if let Some(&callee) = name.and_then(|name| positions.get(name)) {
                graph.update_edge(nodes[caller], nodes[callee], ());
                continue;
            }
            of_callees[caller].widen(unknown_usage(env, compiled, name));
            for &callee in may_be_pointed_to.iter().filter(|_| name.is_none()) {
                graph.update_edge(nodes[caller], nodes[callee], ());
            }
        }
    }

    // Callees come before their callers, and functions that call each other come together.
    let mut totals = vec![Usage::default(); functions.len()];
    for cycle in tarjan_scc(&graph) {
        let (mut frames, mut callees) = (Usage::default(), Usage::default());
        for &member in &cycle {
            frames.widen(own[member.index()]);
            callees.widen(of_callees[member.index()]);
            graph.neighbors(member).for_each(|callee| callees.widen(totals[callee.index()]));
        }
        callees.has_dynamic_stack |= cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]);
        let stack = frames.stack.saturating_add(callees.stack);
        frames.widen(callees);
        cycle.iter().for_each(|&member| totals[member.index()] = Usage { stack, ..frames });
    }
    if matches!(Runtime::of(env), Runtime::Hsa { version: ..5 }) {
        for usage in totals.iter_mut().filter(|usage| usage.has_dynamic_stack) {
            usage.stack = usage.stack.saturating_add(ASSUMED_STACK);
        }
    }
    totals
}

/// `None` for a call through a pointer.
fn callee<'m>(module: &'m ir::Module, call: &MachineInst) -> Option<&'m str> {
    call.inputs().iter().find_map(|operand| match operand {
        Operand::Symbol(symbol) => Some(resolve(module, &symbol.name)?.0),
        _ => None,
    })
}

/// Code that was compiled apart may use all that a callable function is allowed, as far as its
/// caller could run at all.
fn unknown_usage(env: &Environment, caller: &Compiled, name: Option<&str>) -> Usage {
    let declared = name.and_then(|name| env.module.function(name));
    let attributes = declared.map(|callee| callee.attributes.clone()).unwrap_or_default();
    let budget = Budget::with(env, ir::CallingConv::C, &attributes);
    let count = budget.vector_wish.min(caller.state.get::<FunctionState>().budget.vector_limit);
    let of_caller = env.module.function(&caller.name).map(|caller| &caller.attributes);
    let may_use_agprs = !waives_agprs(&attributes) && !of_caller.is_some_and(waives_agprs);
    let (vgprs, agprs) = share_between_files(env, count, may_use_agprs);
    Usage { sgprs: budget.sgprs, vgprs, agprs, stack: 0, has_dynamic_stack: true }
}

fn own_usage(compiled: &Compiled) -> Usage {
    let state = compiled.state.get::<FunctionState>();
    let mut usage = Usage {
        stack: state.frame.size.next_multiple_of(16),
        has_dynamic_stack: state.has_dynamic_objects,
        ..Usage::default()
    };
    let mut registers: Vec<Register> = Vec::new();
    // The hardware writes an entry point's inputs whether or not it reads them.
    if state.kind != FunctionKind::Callable {
        (usage.sgprs, usage.vgprs) = state.argument_registers;
        registers.extend(state.inputs.registers.iter().map(|&(_, register)| register));
    }
    let operands = compiled.machine.instructions().flat_map(|inst| &inst.operands);
    for register in operands.filter_map(Operand::register).chain(registers) {
        let Register::Numbered { file, first, count } = register else { continue };
        let used = match file {
            's' if first >= VCC => continue,
            's' => &mut usage.sgprs,
            'v' => &mut usage.vgprs,
            _ => &mut usage.agprs,
        };
        *used = (first + count).max(*used);
    }
    usage
}
