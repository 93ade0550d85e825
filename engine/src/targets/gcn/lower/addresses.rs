//! The addresses of globals.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{AccessFlags, MemoryAccess, Node, Opcode::*, Rule, Symbol, Value, ValueType};
use crate::ir::{self, Linkage, Visibility};
use crate::patterns::contract::gcn::Role;
use crate::targets::gcn::convention::Runtime;
use crate::targets::gcn::lds::is_open_array;
use crate::targets::gcn::lds::is_placed_by_linker;
use crate::targets::gcn::nodes::PC_ADD_REL_OFFSET;
use crate::targets::gcn::space;
use crate::targets::gcn::values::immediate;
use crate::targets::gcn::values::{I32, I64, join, state, word};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "lds-address",
            "The compiler lays out the LDS itself, so the address of a variable there is a \
             constant.",
        )
        .formula("GlobalAddress in the LDS -> a constant")
        .llvm("AMDGPUTargetLowering::LowerGlobalAddress"),
        on: &[GlobalAddress],
        apply: |cx, node| {
            let symbol = node.symbol()?;
            let address = state(cx).lds.address(cx.env.module, &symbol.name);
            let address = require!(address, "{} [has|has no] place in this function's LDS", node)?;
            if !is_open_array(cx.env.module, &symbol.name) {
                return Some(word(cx, address.wrapping_add(symbol.offset)));
            }
            // llc learns where these start only after selection, so no rule gets to see the number.
            let address = immediate(cx, address);
            let start = cx.instruction(Role::S_MOV_B32, &[I32], &[address]);
            Some(cx.binary_imm(Add, start, symbol.offset.into()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "absolute-address",
            "The loaders of Mesa and PAL write each word of an address into the instruction that \
             moves it.",
        )
        .formula("GlobalAddress -> two moves of abs32 relocations")
        .llvm("SITargetLowering::LowerGlobalAddress"),
        on: &[GlobalAddress, ExternalSymbol],
        apply: absolute_address,
    },
    Rewrite {
        rule: Rule::new(
            "pc-relative-address",
            "Code may be loaded anywhere, so it finds a global by its distance, or through the \
             table that the loader fills if another module may define it.",
        )
        .formula("GlobalAddress -> s_getpc_b64 plus a distance")
        .llvm("buildPCRelGlobalAddress"),
        on: &[GlobalAddress, ExternalSymbol],
        apply: relative_address,
    },
];

fn absolute_address(cx: &mut Context, node: &Node) -> Option<Value> {
    let symbol = node.symbol()?;
    require!(
        Runtime::of(&cx.env).patches_addresses(),
        "this runtime [patches|does not patch] addresses into code"
    )?;
    let is_unplaced = |variable: &ir::Global| {
        variable.address_space != space::CONSTANT_32BIT
            && !is_placed_by_linker(&cx.env, cx.function, variable)
    };
    let has_no_address =
        node.ty() == I32 && cx.env.module.global(&symbol.name).is_some_and(is_unplaced);
    require!(!has_no_address, "the linker [places|does not place] {}", node)?;
    let mut patched = |relocation| {
        let part = Symbol { relocation, offset: 0, ..symbol.clone() };
        let part = cx.symbol(TargetGlobalAddress, part, I32);
        cx.instruction(Role::S_MOV_B32, &[I32], &[part])
    };
    let mut address = patched("abs32@lo");
    if node.ty() == I64 {
        let high = patched("abs32@hi");
        address = join(cx, address, high);
    }
    Some(cx.binary_imm(Add, address, symbol.offset.into()))
}

fn relative_address(cx: &mut Context, node: &Node) -> Option<Value> {
    let symbol = node.symbol()?;
    let is_near = match cx.env.module.symbol(&symbol.name) {
        Some(ir::Symbol::Global(it))
            if node.ty() != I64 && it.address_space != space::CONSTANT_32BIT =>
        {
            return cx.fail(format!("@{} is in an address space that has no variables", it.name));
        }
        Some(ir::Symbol::Global(it)) => is_in_this_object(it.linkage, it.visibility, it.dso_local),
        Some(ir::Symbol::Function(it)) => {
            is_in_this_object(it.linkage, it.visibility, it.dso_local)
        }
        Some(ir::Symbol::Alias(it)) => is_in_this_object(it.linkage, it.visibility, it.dso_local),
        None => false,
    };
    let (relocation, offset) = if is_near { ("rel32", symbol.offset) } else { ("gotpcrel32", 0) };
    let target =
        cx.symbol(TargetGlobalAddress, Symbol { relocation, offset, ..symbol.clone() }, I64);
    let mut address = cx.unary(PC_ADD_REL_OFFSET, target);
    if !is_near {
        let loaded = load_constant(cx, address, I64);
        address = cx.binary_imm(Add, loaded, symbol.offset.into());
    }
    Some(cx.zext_or_trunc(address, node.ty()))
}

/// A weak reference may be null, which is at no fixed distance from the code.
fn is_in_this_object(linkage: Linkage, visibility: Visibility, dso_local: bool) -> bool {
    let is_bound_here = linkage.is_local() || dso_local || visibility != Visibility::Default;
    is_bound_here && linkage != Linkage::ExternWeak
}

pub fn load_constant(cx: &mut Context, address: Value, ty: ValueType) -> Value {
    let access = MemoryAccess::new(ty, space::CONSTANT, ty.bytes());
    let entry = cx.entry();
    cx.load(ty, entry, address, MemoryAccess { flags: AccessFlags::INVARIANT, ..access })
}
