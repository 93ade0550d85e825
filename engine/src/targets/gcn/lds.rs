//! Where the variables of the local data share lie.
//!
//! No linker places them: each kernel has the LDS to itself, from address 0. A callable function
//! may run under any kernel, so the variables that such functions use come first, in the same
//! places for all kernels.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space;
use crate::ir;

#[derive(Clone, Debug, Default)]
pub struct LdsLayout {
    addresses: FxHashMap<String, u32>,
    /// Without the array whose size the launch gives.
    pub size: u32,
}

impl LdsLayout {
    pub fn new(module: &ir::Module, function: &ir::Function) -> Self {
        let variables = module.globals.iter().filter(|global| global.address_space == space::LOCAL);
        let mut variables: Vec<&ir::Global> = variables.collect();
        if variables.is_empty() {
            return Self::default();
        }
        let size_of = |global: &ir::Global| module.layout.alloc_size(&global.ty);
        let align_of =
            |global: &ir::Global| global.align.unwrap_or(module.layout.align(&global.ty));
        let shared =
            globals_in(module.definitions().filter(|other| !other.calling_conv.is_kernel()));
        let own = globals_in([function]);
        let is_shared = |global: &ir::Global| shared.contains(&*global.name);

        // The array of open size follows all else. If a callable function must find it, so must
        // every variable of the module have one place.
        let shares_all = variables.iter().any(|global| is_shared(global) && size_of(global) == 0);
        let is_call = |inst: &ir::Inst| {
            inst.call().is_some() && !inst.callee().is_some_and(|name| name.starts_with("llvm."))
        };
        let sees_shared = function.inst_ids().any(|id| is_call(&function[id]))
            || variables.iter().any(|global| is_shared(global) && own.contains(&*global.name));
        variables.retain(|global| {
            own.contains(&*global.name) || (sees_shared && (shares_all || is_shared(global)))
        });
        variables.sort_by_key(|global| {
            (size_of(global) == 0, !is_shared(global), Reverse(align_of(global)))
        });

        let mut layout = Self::default();
        for global in variables {
            let address = u64::from(layout.size).next_multiple_of(align_of(global).max(1));
            layout.addresses.insert(global.name.to_string(), address as u32);
            layout.size = address.saturating_add(size_of(global)).try_into().unwrap_or(u32::MAX);
        }
        layout
    }

    pub fn address(&self, name: &str) -> Option<u32> {
        self.addresses.get(name).copied()
    }
}

fn globals_in<'f>(functions: impl IntoIterator<Item = &'f ir::Function>) -> FxHashSet<&'f str> {
    let mut names = FxHashSet::default();
    for function in functions {
        let operands = function.inst_ids().flat_map(|id| &function[id].operands);
        for constant in operands.filter_map(ir::Value::as_constant) {
            constant.for_each_global(&mut |name| names.extend([&**name]));
        }
    }
    names
}
