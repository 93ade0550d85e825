//! What every later stage may assume of a function.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::typing::{check_value_type, result_type};
use super::{BlockId, Cfg, Dominators, Function, InstId, Op, Type};
use crate::source::Diagnostic;

/// Checks the shape of blocks, the types of instructions, phis, and that definitions dominate uses.
pub fn verify(function: &Function) -> Result<(), Diagnostic> {
    for param in &function.params {
        check_value_type(&param.ty).map_err(|message| Diagnostic::error(param.span, message))?;
    }
    check_value_type(&function.result)
        .map_err(|message| Diagnostic::error(function.name_span, message))?;
    let mut positions = vec![None; function.inst_capacity()];
    for &block in &function.layout {
        check_shape(function, block)?;
        for (position, id) in function[block].insts.iter().enumerate() {
            positions[id.index()] = Some(position);
        }
    }
    let cfg = Cfg::new(function);
    if let Some(&from) = cfg.predecessors(function.entry()).first() {
        return Err(Diagnostic::error(
            function[function.terminator(from)].span,
            "nothing may branch to the entry block",
        ));
    }
    let verifier = Verifier { function, dominators: cfg.dominators(), cfg, positions };
    function.inst_ids().try_for_each(|id| {
        let checked = verifier.check_types(id).and_then(|()| verifier.check_phi(id));
        checked.map_err(|message| Diagnostic::error(function[id].span, message))?;
        verifier.check_dominance(id)
    })
}

fn check_shape(function: &Function, block: BlockId) -> Result<(), Diagnostic> {
    let insts = &function[block].insts;
    let phi_count = function.phis(block).count();
    for (position, &id) in insts.iter().enumerate() {
        let inst = &function[id];
        if inst.is_phi() && position >= phi_count {
            return Err(Diagnostic::error(inst.span, "phis must come first in their block"));
        }
        if inst.block != block || inst.op.is_terminator() != (position + 1 == insts.len()) {
            return Err(Diagnostic::error(
                inst.span,
                "this instruction is out of place in its block",
            ));
        }
    }
    if insts.is_empty() {
        Err(Diagnostic::error(function[block].span, "this block is empty"))
    } else {
        Ok(())
    }
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    /// Of each instruction within its block.
    positions: Vec<Option<usize>>,
}

impl Verifier<'_> {
    fn check_types(&self, id: InstId) -> Result<(), String> {
        let (function, inst) = (self.function, &self.function[id]);
        let operands: SmallVec<[_; 4]> = inst
            .operands
            .iter()
            .map(|value| (function.type_of(value), value.as_constant()))
            .collect();
        let ty = result_type(&inst.op, &operands, Some(&inst.ty))?;
        let returned = operands.first().map_or(&Type::Void, |(ty, _)| ty);
        match inst.op {
            Op::Ret if *returned != function.result => {
                Err(format!("the function returns `{}`, not `{returned}`", function.result))
            }
            _ if ty != inst.ty => Err(format!("this gives `{ty}`, not `{}`", inst.ty)),
            _ => Ok(()),
        }
    }

    fn check_phi(&self, id: InstId) -> Result<(), String> {
        let inst = &self.function[id];
        if !inst.is_phi() {
            return Ok(());
        }
        if inst.block == self.function.entry() {
            return Err("the entry block cannot have a phi".to_owned());
        }
        let name = |block: BlockId| &self.function[block].name;
        let mut values = FxHashMap::default();
        for (value, from) in inst.incoming() {
            if *values.entry(from).or_insert(value) != value {
                return Err(format!("the phi has two different values for `%{}`", name(from)));
            }
        }
        for from in self.cfg.predecessors(inst.block) {
            if values.remove(from).is_none() {
                return Err(format!("the phi has no value for the predecessor `%{}`", name(*from)));
            }
        }
        match values.into_keys().min() {
            Some(from) => Err(format!(
                "the phi has a value for `%{}`, which does not branch here",
                name(from)
            )),
            None => Ok(()),
        }
    }

    fn check_dominance(&self, id: InstId) -> Result<(), Diagnostic> {
        let user = &self.function[id];
        for (index, operand) in user.operands.iter().enumerate() {
            let Some(used) = operand.as_inst() else { continue };
            let definition = &self.function[used];
            // A phi uses its value at the end of the block that it comes from.
            let (block, position) = match &user.op {
                Op::Phi(blocks) => (blocks[index], Some(usize::MAX)),
                _ => (user.block, self.positions[id.index()]),
            };
            let dominates = match self.positions[used.index()] {
                None => false,
                _ if !self.dominators.reaches(block) => true,
                defined if definition.block == block => defined < position,
                _ => self.dominators.dominates(definition.block, block),
            };
            if !dominates {
                let name = definition.name.as_deref().unwrap_or_default();
                let message = format!(
                    "`%{name}` is used here, but its definition does not dominate this use"
                );
                return Err(Diagnostic::error(user.span, message)
                    .with_note(definition.span, "defined here"));
            }
        }
        Ok(())
    }
}
