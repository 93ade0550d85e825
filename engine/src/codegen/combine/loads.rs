//! Loads: dropping them, narrowing them, and letting them do the extension.

use crate::codegen::{Context, Rewrite};
use crate::dag::{Extension, MemoryAccess, Node, Opcode, Opcode::*, Value, ValueType};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "drop-unused-load",
        &[Load],
        "Nothing uses the value, and the load is not volatile.",
        |cx, node| {
            let unused = (node.memory()?.is_simple() && !cx.is_used(node.value()))
                .then(|| cx.undef(node.ty()))?;
            Some(cx.merge(&[unused, node[0]]))
        },
    ),
    Rewrite::new(
        "forward-store",
        &[Load],
        "The load reads what was just stored, so it takes that value.",
        forward_store,
    ),
    Rewrite::new(
        "extend-in-load",
        &[SignExtend, ZeroExtend, AnyExtend],
        "The load can extend the value itself.",
        |cx, node| {
            let (load, access) = as_load(cx, node[0]).filter(|_| !node.ty().is_vector())?;
            let extension = match (node.opcode, access.extension) {
                (AnyExtend, Extension::None) => Extension::Any,
                (AnyExtend, old) => old,
                (SignExtend, Extension::None | Extension::Any | Extension::Sign) => Extension::Sign,
                (ZeroExtend, Extension::None | Extension::Any | Extension::Zero) => Extension::Zero,
                _ => return None,
            };
            let is_sole = cx.has_one_use(node[0]);
            let is_shareable = is_sole
                || (access.extension == Extension::None
                    && cx.env.target.is_truncate_free(node.ty(), load.ty()));
            if !is_shareable || !can_extend(cx, node.ty(), &access) {
                return None;
            }
            let wide = reload(cx, &load, node.ty(), 0, access.extending(extension));
            if !is_sole {
                let narrow = cx.node(Truncate, load.ty(), &[wide]);
                cx.also_replace(node[0], narrow);
            }
            Some(wide)
        },
    ),
    Rewrite::new(
        "choose-load-extension",
        &[And, SignExtendInReg],
        "The load leaves the upper bits open, so it can fill them as wanted.",
        |cx, node| {
            let (load, access) = as_load(cx, node[0]).filter(|_| !node.ty().is_vector())?;
            let (bits, extension) = field_of(cx, node)?;
            let is_free = access.extension == Extension::Any || cx.has_one_use(node[0]);
            if bits != access.ty.bits() || !is_free || !can_extend(cx, node.ty(), &access) {
                return None;
            }
            let extended = reload(cx, &load, node.ty(), 0, access.extending(extension));
            cx.also_replace(node[0], extended);
            Some(extended)
        },
    ),
    Rewrite::new(
        "narrow-load",
        &[Truncate, And, SignExtendInReg, Srl],
        "Only some bytes of the value are used, so only those are loaded.",
        narrow_load,
    ),
    Rewrite::new(
        "load-as-wanted-type",
        &[Bitcast],
        "Memory has no types, so the value is loaded as what it is used as.",
        |cx, node| {
            let (load, access) = as_load(cx, node[0])
                .filter(|(_, access)| access.is_simple() && access.extension == Extension::None)?;
            let access = access.part(0, node.ty());
            let is_better = (!cx.operations_are_legal()
                || cx.env.is_legal(Load, node.ty())
                    && !load.ty().is_vector()
                    && node.ty().is_scalar_integer())
                && is_good_memory_type(cx, Load, load.ty(), &access);
            (is_better && cx.has_one_use(node[0])).then(|| reload(cx, &load, node.ty(), 0, access))
        },
    ),
    Rewrite::new(
        "load-one-lane",
        &[ExtractVectorElt],
        "Only one lane is used, so only that one is loaded.",
        |cx, node| {
            let (vector, index) = cx.as_lane(node.value())?;
            let (load, access) = as_load(cx, vector)
                .filter(|(_, access)| access.is_simple() && access.extension == Extension::None)?;
            let lane = vector.ty.element();
            let access = access.part(index * lane.bytes(), lane);
            let is_possible = lane.bits().is_multiple_of(8) && !is_misaligned(cx, &access);
            (is_possible && cx.has_one_use(vector))
                .then(|| reload(cx, &load, node.ty(), index * lane.bytes(), access))
        },
    ),
];

fn as_load(cx: &Context, value: Value) -> Option<(Node, MemoryAccess)> {
    cx.as_op::<2>(value, Load)?;
    Some((cx[value].clone(), cx[value].memory()?.clone()))
}

/// A new load that takes the place of `old` in the chain.
fn reload(cx: &mut Context, old: &Node, ty: ValueType, offset: u32, access: MemoryAccess) -> Value {
    let address = cx.offset(old[1], offset);
    let value = cx.load(ty, old[0], address, access);
    let chain = cx.chain_of(value);
    cx.also_replace(old.result(1), chain);
    value
}

fn can_extend(cx: &Context, ty: ValueType, access: &MemoryAccess) -> bool {
    let is_direct = cx.env.legality.load_action(ty, access.ty) == Action::Legal;
    is_direct || (!cx.operations_are_legal() && access.is_simple())
}

fn is_misaligned(cx: &Context, access: &MemoryAccess) -> bool {
    access.align < access.ty.bytes() && !cx.env.target.allows_misaligned(&cx.env, access)
}

/// Whether an access is at least as easy on its own type as on `old`.
pub(super) fn is_good_memory_type(
    cx: &Context,
    opcode: Opcode,
    old: ValueType,
    access: &MemoryAccess,
) -> bool {
    let has_whole_bytes = |ty: ValueType| ty.element_bits().is_multiple_of(8);
    cx.env.legality.action(opcode, access.ty) != Action::Promote(old)
        && cx.env.legality.action(opcode, old) != Action::Promote(access.ty)
        && (cx.env.is_type_legal(access.ty) || !cx.env.is_type_legal(old))
        && has_whole_bytes(old)
        && has_whole_bytes(access.ty)
        && !is_misaligned(cx, access)
}

/// How many low bits of its operand `node` keeps, and what it fills the others with.
fn field_of(cx: &Context, node: &Node) -> Option<(u32, Extension)> {
    Some(match node.opcode {
        SignExtendInReg => (cx.as_type(node[1])?.bits(), Extension::Sign),
        And => {
            let mask = cx.as_uint(node[1])?;
            (mask & mask.wrapping_add(1) == 0).then(|| (mask.count_ones(), Extension::Zero))?
        }
        _ => (node.ty().bits(), Extension::None),
    })
}

fn narrow_load(cx: &mut Context, node: &Node) -> Option<Value> {
    let shifted = if node.opcode == Srl { node.value() } else { node[0] };
    let (source, position) = cx.as_shift(shifted, Srl).unwrap_or((shifted, 0));
    let (load, access) =
        as_load(cx, source).filter(|(_, access)| access.is_simple() && !node.ty().is_vector())?;
    let available = access.ty.bits().checked_sub(position)?;
    let (bits, extension) = match node.opcode {
        Srl if access.extension == Extension::Sign => return None,
        Srl => (available, Extension::Zero),
        _ => field_of(cx, node)?,
    };
    if !cx.has_one_use(source) || (node.opcode != Srl && !cx.has_one_use(shifted)) {
        return None;
    }
    if node.opcode == Truncate && position == 0 && access.ty.bits() < bits {
        return can_extend(cx, node.ty(), &access).then(|| reload(cx, &load, node.ty(), 0, access));
    }
    let narrow = access.part(position / 8, ValueType::int(bits)).extending(extension);
    let is_whole_bytes =
        position.is_multiple_of(8) && bits >= 8 && bits.is_power_of_two() && bits <= available;
    let is_direct = bits == node.ty().bits() || can_extend(cx, node.ty(), &narrow);
    let is_change = bits < access.ty.bits() || node.opcode == Truncate;
    (is_whole_bytes && is_direct && is_change && !is_misaligned(cx, &narrow))
        .then(|| reload(cx, &load, node.ty(), position / 8, narrow))
}

fn forward_store(cx: &mut Context, node: &Node) -> Option<Value> {
    let ([_, stored, address], access) = (cx.as_op(node[0], Store)?, node.memory()?);
    let written = cx[node[0]].memory()?;
    let is_same_place = address == node[1] && written.address_space == access.address_space;
    if !is_same_place
        || !access.is_simple()
        || !written.is_simple()
        || written.ty.bits() != access.ty.bits()
    {
        return None;
    }
    let value = if written.ty == stored.ty && access.extension == Extension::None {
        cx.bitcast(stored, node.ty())
    } else if stored.ty.is_scalar_integer() && node.ty().is_scalar_integer() {
        let resized = cx.anyext_or_trunc(stored, node.ty());
        match access.extension {
            Extension::Sign => cx.sext_in_reg(resized, access.ty.bits()),
            Extension::Zero => cx.zext_in_reg(resized, access.ty.bits()),
            _ => resized,
        }
    } else {
        return None;
    };
    Some(cx.merge(&[value, node[0]]))
}
