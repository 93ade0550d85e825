//! The registers and the stack that a function needs, with all that it may call.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::codegen::machine::Operand;
use crate::codegen::{Compiled, Environment};
use crate::dag::Register;
use crate::patterns::InstructionFlags;
use crate::targets::gcn::machine::VCC;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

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
    fn widen(&mut self, other: Usage) {
        self.sgprs = self.sgprs.max(other.sgprs);
        self.vgprs = self.vgprs.max(other.vgprs);
        self.agprs = self.agprs.max(other.agprs);
    }
}

pub fn of_all(env: &Environment, functions: &[&Compiled]) -> Vec<Usage> {
    let own: Vec<Usage> = functions.iter().map(|compiled| own_usage(compiled)).collect();
    let index: FxHashMap<&str, usize> =
        functions.iter().map(|compiled| &*compiled.name).zip(0..).collect();
    let callees = |compiled: &&Compiled| -> Vec<Option<usize>> {
        let calls = compiled
            .machine
            .instructions()
            .filter(|inst| inst.has(env.set, InstructionFlags::CALL));
        let name = |operand: &Operand| {
            if let Operand::Symbol(symbol) = operand {
                index.get(&*symbol.name).copied()
            } else {
                None
            }
        };
        calls.map(|call| call.inputs().iter().find_map(name)).collect()
    };
    let mut unknown = Usage { has_dynamic_stack: true, ..Usage::default() };
    own.iter().for_each(|&usage| unknown.widen(usage));
    let mut graph = CallGraph {
        total: vec![None; own.len()],
        own,
        callees: functions.iter().map(callees).collect(),
        unknown,
    };
    (0..functions.len()).map(|function| graph.total(function)).collect()
}

struct CallGraph {
    own: Vec<Usage>,
    /// `None` for a callee that is not in the module.
    callees: Vec<Vec<Option<usize>>>,
    total: Vec<Option<Usage>>,
    /// What an unknown callee is taken to need: as much as any function here.
    unknown: Usage,
}

impl CallGraph {
    fn total(&mut self, function: usize) -> Usage {
        if let Some(usage) = self.total[function] {
            return usage;
        }
        // A call that comes back here finds this.
        self.total[function] = Some(self.unknown);
        let (own, mut usage) = (self.own[function], self.own[function]);
        for callee in self.callees[function].clone() {
            let called = callee.map_or(self.unknown, |callee| self.total(callee));
            usage.widen(called);
            usage.stack = usage.stack.max(own.stack.saturating_add(called.stack));
            usage.has_dynamic_stack |= called.has_dynamic_stack;
        }
        *self.total[function].insert(usage)
    }
}

fn own_usage(compiled: &Compiled) -> Usage {
    let state = compiled.state.get::<FunctionState>();
    let mut usage = Usage { stack: state.frame.size.next_multiple_of(16), ..Usage::default() };
    let operands = compiled
        .machine
        .instructions()
        .flat_map(|inst| &inst.operands)
        .filter_map(Operand::register);
    // The hardware writes a kernel's inputs whether or not it reads them.
    let inputs = state.inputs.registers.iter().filter(|_| state.kind != FunctionKind::Callable);
    for register in operands.chain(inputs.map(|&(_, register)| register)) {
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
