//! The addresses of globals, and casts between address spaces.

use crate::codegen::{Context, Rewrite};
use crate::dag::{
    AccessFlags, CondCode, MemoryAccess, Node, Opcode::*, Payload, Symbol, Value, ValueType,
};
use crate::ir;
use crate::patterns::contract::gcn::Role;
use crate::targets::gcn::convention::{named_register, read_input};
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::nodes::{PC_ADD_REL_OFFSET, amdgcn};
use crate::targets::gcn::space;
use crate::targets::gcn::values::{I32, I64, generation, halves, join, state, word};

/// Where gfx8's hidden kernel arguments keep the two apertures.
const PRIVATE_BASE_OFFSET: u32 = 192;
const SHARED_BASE_OFFSET: u32 = 196;

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "lds-address",
        &[GlobalAddress],
        "The compiler lays out the LDS itself, so the address of a variable there is a constant.",
        |cx, node| {
            let symbol = node.symbol().filter(|_| node.ty() == I32)?;
            match state(cx).lds.address(&symbol.name) {
                Some(address) => Some(word(cx, i64::from(address) + symbol.offset)),
                None => cx
                    .fail(format!("@{} is in an address space that has no variables", symbol.name)),
            }
        },
    ),
    Rewrite::new(
        "pc-relative-address",
        &[GlobalAddress, ExternalSymbol],
        "Code may be loaded anywhere, so it finds a global by its distance, or through the \
         table that the loader fills if another module may define it.",
        global_address,
    ),
    Rewrite::new(
        "cast-address-space",
        &[AddrSpaceCast],
        "The LDS and the stack are windows in the flat address space, so a cast adds or drops \
         the window's high word. Their null pointer is -1.",
        cast,
    ),
    Rewrite::new(
        "compare-with-aperture",
        &[amdgcn!("is.shared"), amdgcn!("is.private")],
        "A flat pointer is in the LDS or the stack if its high word is that of the window.",
        |cx, node| {
            let window =
                if node.opcode == amdgcn!("is.shared") { space::LOCAL } else { space::PRIVATE };
            let ([_, high], base) = (halves(cx, node[0]), aperture(cx, window)?);
            Some(cx.setcc(high, base, CondCode::Eq))
        },
    ),
];

fn global_address(cx: &mut Context, node: &Node) -> Option<Value> {
    let symbol = node.symbol()?;
    let is_local = |linkage: ir::Linkage, visibility, dso_local| {
        linkage.is_local() || dso_local || visibility != ir::Visibility::Default
    };
    let is_near = match cx.env.module.symbol(&symbol.name) {
        Some(ir::Symbol::Global(it)) => is_local(it.linkage, it.visibility, it.dso_local),
        Some(ir::Symbol::Function(it)) => is_local(it.linkage, it.visibility, it.dso_local),
        Some(ir::Symbol::Alias(it)) => it.linkage.is_local(),
        None => false,
    };
    let (relocation, offset) = if is_near { ("rel32", symbol.offset) } else { ("gotpcrel32", 0) };
    let target =
        cx.symbol(TargetGlobalAddress, Symbol { relocation, offset, ..symbol.clone() }, I64);
    let address = cx.unary(PC_ADD_REL_OFFSET, target);
    if is_near {
        return Some(address);
    }
    let loaded = load_constant(cx, address, I64);
    Some(cx.binary_imm(Add, loaded, symbol.offset.into()))
}

fn load_constant(cx: &mut Context, address: Value, ty: ValueType) -> Value {
    let access = MemoryAccess::new(ty, space::CONSTANT, ty.bytes());
    let entry = cx.entry();
    cx.load(ty, entry, address, MemoryAccess { flags: AccessFlags::INVARIANT, ..access })
}

/// The high word of the flat addresses that lead to the LDS or to the stack.
fn aperture(cx: &mut Context, window: u32) -> Option<Value> {
    if window == space::PRIVATE && cx.env.has("hasGFX1250Insts") {
        return cx.fail("flat pointers to the stack are not supported on gfx1250");
    }
    if generation(cx) >= 9 {
        let name = if window == space::LOCAL { "src_shared_base" } else { "src_private_base" };
        let register = named_register(cx, name)?;
        let register = cx.register(register, I64);
        let base = cx.instruction(Role::S_MOV_B64, &[I64], &[register]);
        return Some(halves(cx, base)[1]);
    }
    let Some(arguments) = read_input(cx, Input::ImplicitArgumentPointer) else {
        return cx.fail(
            "on gfx8 this cast needs the hidden kernel arguments, which the function waives",
        );
    };
    let address = cx.offset(
        arguments,
        if window == space::LOCAL { SHARED_BASE_OFFSET } else { PRIVATE_BASE_OFFSET },
    );
    Some(load_constant(cx, address, I32))
}

fn cast(cx: &mut Context, node: &Node) -> Option<Value> {
    let (Payload::AddressSpaces { from, to }, pointer) = (node.payload.clone(), node[0]) else {
        return None;
    };
    let (resized, null) = match (from, to) {
        (space::LOCAL | space::PRIVATE, space::FLAT) => {
            let base = aperture(cx, from)?;
            let flat = join(cx, pointer, base);
            let object = cx.as_base_offset(pointer).map_or(pointer, |(object, _)| object);
            if matches!(cx.opcode(object), FrameIndex | GlobalAddress)
                || cx.known_bits(pointer).zero != 0
            {
                return Some(flat);
            }
            (flat, [-1, 0])
        }
        (space::FLAT, space::LOCAL | space::PRIVATE) => {
            (cx.node(Truncate, I32, &[pointer]), [0, -1])
        }
        (space::CONSTANT_32BIT, _) | (_, space::CONSTANT_32BIT) => {
            return Some(cx.zext_or_trunc(pointer, node.ty()));
        }
        _ if pointer.ty == I64 && node.ty() == I64 => return Some(pointer),
        // The two spaces share no location.
        _ => return Some(cx.undef(node.ty())),
    };
    let (is_valid, null) =
        (cx.setcc_imm(pointer, null[0], CondCode::Ne), cx.int(null[1], node.ty()));
    Some(cx.select(is_valid, resized, null))
}
