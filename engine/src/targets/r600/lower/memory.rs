//! Loads, stores and addresses. What is left as a plain `load` or `store` has a pattern: a fetch,
//! or an access to the local data share.

use smallvec::smallvec;

use crate::codegen::prepare::AtomicLowering;
use crate::codegen::select::{Selected, Site};
use crate::codegen::{Context, Rewrite, fact, legalize, require};
use crate::dag::Opcode::*;
use crate::dag::{
    Extension, MemoryAccess, Node, Opcode, Payload, Rule, Value, ValueType, low_mask,
};
use crate::ir;
use crate::targets::r600::nodes::{
    REGISTER_INSERT, REGISTER_LOAD, REGISTER_STORE, STORE_DWORDS, STORE_MSKOR,
};
use crate::targets::r600::space::{GLOBAL, LOCAL, PRIVATE};
use crate::targets::r600::state::State;

const I32: ValueType = ValueType::I32;
const LOCAL_MEMORY_BYTES: u64 = 32 << 10;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "access-lane-by-lane",
            "Local and private memory are read and written a word at a time.",
        )
        .formula("(load v4i32 p) -> one access for each lane")
        .llvm("TargetLowering::scalarizeVectorLoad"),
        on: &[Load, Store],
        apply: |cx, node| {
            let access = node.require_memory()?;
            require!(access.ty.is_vector(), "{} moves a [vector|scalar]", node)?;
            let is_by_words = matches!(access.address_space, LOCAL | PRIVATE);
            require!(is_by_words, "{} [is|is not] in local or private memory", node)?;
            legalize::split_access(cx, node, 1)
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-at-word-index",
            "A store counts its address in words, so the pointer is shifted right by 2.",
        )
        .formula("(store x, p) -> (STORE_DWORDS x, (srl p, 2))")
        .llvm("R600TargetLowering::LowerSTORE"),
        on: &[Store],
        apply: |cx, node| {
            let access = require_ready(node, &[GLOBAL, PRIVATE])?;
            node.require_whole(node[1].ty)?;
            let opcode = if access.address_space == GLOBAL { STORE_DWORDS } else { REGISTER_STORE };
            store_at_word(cx, node, opcode, &[node[1]])
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-under-mask",
            "Only whole words can be stored, so the value and a mask are shifted to its bytes' \
             place in one.",
        )
        .formula("(store i8 x, p) -> (STORE_MSKOR x and its mask in place, (srl p, 2))")
        .llvm("R600TargetLowering::LowerSTORE"),
        on: &[Store],
        apply: store_under_mask,
    },
    Rewrite {
        rule: Rule::new(
            "load-from-register",
            "Private memory is a run of registers, so a load reads one and takes out the bytes \
             wanted.",
        )
        .formula("(load private p) -> (REGISTER_LOAD (srl p, 2))")
        .llvm("R600TargetLowering::LowerLOAD"),
        on: &[Load],
        apply: load_from_register,
    },
    Rewrite {
        rule: Rule::new(
            "place-private-object",
            "There is no stack pointer: each object has its registers for the whole program.",
        )
        .formula("FrameIndex -> a constant address")
        .llvm("R600TargetLowering::lowerFrameIndex"),
        on: &[FrameIndex],
        apply: |cx, node| {
            let Payload::Frame(object) = node.payload else { return None };
            let address = *cx.state.get::<State>().private_addresses.get(object.index())?;
            Some(cx.constant(address.into(), I32))
        },
    },
    Rewrite {
        rule: Rule::new(
            "place-local-variable",
            "Each kernel lays out the local variables that it uses, from address 0.",
        )
        .formula("GlobalAddress -> a constant address")
        .llvm("AMDGPUTargetLowering::LowerGlobalAddress"),
        on: &[GlobalAddress],
        apply: place_local_variable,
    },
];

/// The local data share has most updates of a word, and a compare-and-swap for the others.
pub fn atomic_lowering(function: &ir::Function, atomic: &ir::Inst) -> AtomicLowering {
    use ir::AtomicOp::*;
    let space = atomic.operands.iter().find_map(|value| function.type_of(value).address_space());
    let is_word = function.access_type(atomic).scalar_bits() == Some(32);
    match atomic.op {
        _ if space == Some(PRIVATE) => {
            fact!("no other thread can see private memory");
            AtomicLowering::NotAtomic
        }
        _ if space != Some(LOCAL) => AtomicLowering::Native,
        ir::Op::AtomicRmw(Xchg | Add | Sub | And | Or | Xor | Min | Max | UMin | UMax, _)
            if is_word =>
        {
            AtomicLowering::Native
        }
        _ => {
            fact!("the local data share has only the usual integer updates, and only of a word");
            AtomicLowering::CompareExchangeLoop
        }
    }
}

/// The selector of `ADDRVTX_READ`.
pub fn fetch_address(cx: &mut Context, site: Site) -> Option<Selected> {
    let fits = |offset: &i128| u16::try_from(*offset).is_ok();
    let (base, offset) = match cx.as_int(site.value).filter(fits) {
        Some(address) => (cx.constant(0, I32), address),
        None => {
            let sum = cx.as_base_offset(site.value);
            sum.filter(|(_, offset)| fits(offset)).unwrap_or((site.value, 0))
        }
    };
    Some(smallvec![base, cx.target_constant(offset, I32)])
}

/// The access, if it is to one of `spaces` and the legalizer need not split it first.
fn require_ready<'a>(node: &'a Node, spaces: &[u32]) -> Option<&'a MemoryAccess> {
    let access = node.require_memory()?;
    let (space, bits) = (access.address_space, access.ty.bits());
    require!(
        spaces.contains(&space),
        "{} is in address space {}[|, which this is not for]",
        node,
        space
    )?;
    node.require_align(access.ty.bytes().min(4))?;
    require!(
        bits >= 8 && bits.is_power_of_two(),
        "{} [is|is not] a power of two bytes",
        access.ty
    )?;
    Some(access)
}

fn store_at_word(cx: &mut Context, node: &Node, opcode: Opcode, data: &[Value]) -> Option<Value> {
    let index = cx.srl(node[2], 2);
    let operands = [&[node[0]], data, &[index]].concat();
    Some(cx.memory_node(opcode, &[ValueType::CHAIN], &operands, node.memory()?.clone()))
}

/// Where in its word the byte at `address` starts, in bits.
fn bit_position(cx: &mut Context, address: Value) -> Value {
    let byte = cx.mask(address, 3);
    cx.shl(byte, 3)
}

fn store_under_mask(cx: &mut Context, node: &Node) -> Option<Value> {
    let access = require_ready(node, &[GLOBAL, PRIVATE])?;
    cx.require_type(node[1], I32)?;
    let (ones, position) =
        (cx.constant(low_mask(access.ty.bits()), I32), bit_position(cx, node[2]));
    let mask = cx.binary(Shl, ones, position);
    if access.address_space == PRIVATE {
        let value = cx.binary(Shl, node[1], position);
        return store_at_word(cx, node, REGISTER_INSERT, &[mask, value]);
    }
    let (value, zero) = (cx.binary(And, node[1], ones), cx.constant(0, I32));
    let value = cx.binary(Shl, value, position);
    let data = cx.build_vector(I32.vector(4), &[value, zero, zero, mask]);
    store_at_word(cx, node, STORE_MSKOR, &[data])
}

fn load_from_register(cx: &mut Context, node: &Node) -> Option<Value> {
    let access = require_ready(node, &[PRIVATE])?;
    cx.require_type(node.value(), I32)?;
    let (types, index) = ([I32, ValueType::CHAIN], cx.srl(node[1], 2));
    let word = cx.memory_node(REGISTER_LOAD, &types, &[node[0], index], access.part(0, I32));
    let mut value = word;
    if access.ty != I32 {
        let position = bit_position(cx, node[1]);
        value = cx.binary(Srl, word, position);
        value = match access.extension {
            Extension::Sign => cx.sext_in_reg(value, access.ty.bits()),
            _ => cx.zext_in_reg(value, access.ty.bits()),
        };
    }
    let chain = cx.chain_of(word);
    Some(cx.merge(&[value, chain]))
}

fn place_local_variable(cx: &mut Context, node: &Node) -> Option<Value> {
    let (symbol, module) = (node.symbol()?, cx.env.module);
    let name = &symbol.name;
    let Some(global) = module.global(name).filter(|global| global.address_space == LOCAL) else {
        return cx
            .fail(format!("@{name} is not in local memory, the only place for R600's globals"));
    };
    if global.initializer.as_ref().is_some_and(|value| !value.is_undef_or_poison()) {
        return cx.fail(format!("@{name} is in local memory, which cannot have an initializer"));
    }
    if global.metadata.has("absolute_symbol") {
        return cx.fail(format!("@{name} comes with an address, which is not supported on R600"));
    }
    let size = module.layout.alloc_size(&global.ty);
    if size == 0 && global.initializer.is_none() {
        return cx.fail(format!("@{name} has no size, and R600 has no dynamic local memory"));
    }
    let State { local_addresses, local_bytes, .. } = cx.state.get_mut();
    let address = *local_addresses.entry(name.clone()).or_insert_with(|| {
        let align = global.align.unwrap_or(module.layout.align(&global.ty));
        let address = local_bytes.next_multiple_of(align.max(1));
        *local_bytes = address.saturating_add(size);
        address
    });
    if *local_bytes > LOCAL_MEMORY_BYTES {
        return cx.fail(format!("@{name} does not fit in the 32 KiB of local memory"));
    }
    Some(cx.int(i128::from(address) + i128::from(symbol.offset), I32))
}
