//! The memory that a function takes. ptxas allocates the registers, so PTX does not say how many.

use rustc_hash::FxHashSet;

use super::spaces;
use super::state::State;
use crate::codegen::{Compiled, Environment, Resources};
use crate::ir;

pub fn of(env: &Environment, function: &Compiled) -> Resources {
    let reached = reached_from(env.module, &function.name);
    let globals = env.module.globals.iter().filter(|global| reached.contains(&*global.name));
    let shared = globals.filter(|global| global.address_space == spaces::SHARED);
    let layout = &env.module.layout;
    let lds = shared.fold(0, |end: u64, global| {
        let align = global.align.unwrap_or_else(|| layout.align(&global.ty));
        end.next_multiple_of(align).saturating_add(layout.alloc_size(&global.ty))
    });
    let scratch = function.state.get::<State>().frame.map_or(0, |(size, _)| size);
    Resources { lds: Some(lds), scratch: Some(scratch), ..Resources::default() }
}

/// The names that a function mentions, and those that its callees do.
fn reached_from<'m>(module: &'m ir::Module, start: &'m str) -> FxHashSet<&'m str> {
    let (mut pending, mut reached) = (vec![start], FxHashSet::default());
    while let Some(name) = pending.pop() {
        let is_new = reached.insert(name);
        let Some(function) = module.function(name).filter(|_| is_new) else { continue };
        for inst in function.inst_ids().map(|id| &function[id]) {
            pending.extend(inst.callee());
            for operand in &inst.operands {
                if let ir::Value::Const(constant) = operand {
                    constant.for_each_global(&mut |name| pending.push(name));
                }
            }
        }
    }
    reached
}
