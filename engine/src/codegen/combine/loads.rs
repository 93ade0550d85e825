//! Loads: dropping them, narrowing them, and letting them do the extension.

use crate::codegen::{Context, Rewrite, refuse, require};
use crate::dag::{Extension, MemoryAccess, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "drop-unused-load",
            "Nothing uses the value, and the load is not volatile.",
        )
        .formula("(load p) -> nothing")
        .llvm("DAGCombiner::visitLOAD"),
        on: &[Load],
        apply: |cx, node| {
            require!(!cx.is_used(node.value()), "{} is [unused|used]", node)?;
            node.require_simple()?;
            let unused = cx.undef(node.ty());
            Some(cx.merge(&[unused, node[0]]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "forward-store",
            "The load reads what was just stored, so it takes that value.",
        )
        .formula("(store x, p), (load p) -> x")
        .llvm("DAGCombiner::ForwardStoreValueToDirectLoad"),
        on: &[Load],
        apply: forward_store,
    },
    Rewrite {
        rule: Rule::new("extend-in-load", "The load can extend the value itself.")
            .formula("(zero_extend (load p)) -> (zextload p)")
            .llvm("tryToFoldExtOfLoad"),
        on: &[SignExtend, ZeroExtend, AnyExtend],
        apply: |cx, node| {
            let (load, access) = as_load(cx, node[0])?;
            cx.require_scalar(node.value())?;
            let extension = match (node.opcode, access.extension) {
                (AnyExtend, Extension::None) => Extension::Any,
                (AnyExtend, old) => old,
                (SignExtend, Extension::None | Extension::Any | Extension::Sign) => Extension::Sign,
                (ZeroExtend, Extension::None | Extension::Any | Extension::Zero) => Extension::Zero,
                _ => return refuse!("{} already extends the other way", load),
            };
            let is_sole = cx.has_one_use(node[0]);
            let is_shareable = access.extension == Extension::None
                && cx.env.target.is_truncate_free(node.ty(), load.ty());
            if !is_shareable {
                cx.require_one_use(node[0])?;
            }
            require_extending_load(cx, node.ty(), &access)?;
            let wide = reload(cx, &load, node.ty(), 0, access.extending(extension));
            if !is_sole {
                let narrow = cx.node(Truncate, load.ty(), &[wide]);
                cx.also_replace(node[0], narrow);
            }
            Some(wide)
        },
    },
    Rewrite {
        rule: Rule::new(
            "choose-load-extension",
            "The load leaves the upper bits open, so it can fill them as wanted.",
        )
        .formula("(and (extload i8 p), 255) -> (zextload i8 p)")
        .llvm("DAGCombiner::visitAND"),
        on: &[And, SignExtendInReg],
        apply: |cx, node| {
            let (load, access) = as_load(cx, node[0])?;
            cx.require_scalar(node.value())?;
            let (bits, extension) = field_of(cx, node)?;
            require!(bits == access.ty.bits(), "{} keeps {} bits of {}", node, bits, access.ty)?;
            if access.extension != Extension::Any {
                cx.require_one_use(node[0])?;
            }
            require_extending_load(cx, node.ty(), &access)?;
            let extended = reload(cx, &load, node.ty(), 0, access.extending(extension));
            cx.also_replace(node[0], extended);
            Some(extended)
        },
    },
    Rewrite {
        rule: Rule::new(
            "narrow-load",
            "Only some bytes of the value are used, so only those are loaded.",
        )
        .formula("(truncate (srl (load i32 p), 8)) -> (load i8 p + 1)")
        .llvm("DAGCombiner::reduceLoadWidth"),
        on: &[Truncate, And, SignExtendInReg, Srl],
        apply: narrow_load,
    },
    Rewrite {
        rule: Rule::new(
            "load-as-wanted-type",
            "Memory has no types, so the value is loaded as what it is used as.",
        )
        .formula("(bitcast (load p)) -> (load p)")
        .llvm("DAGCombiner::visitBITCAST"),
        on: &[Bitcast],
        apply: |cx, node| {
            let (load, access) = as_plain_load(cx, node[0])?;
            let access = access.part(0, node.ty());
            let is_better = (!cx.operations_are_legal()
                || cx.env.is_legal(Load, node.ty())
                    && !load.ty().is_vector()
                    && node.ty().is_scalar_integer())
                && is_good_memory_type(cx, Load, load.ty(), &access);
            require!(
                is_better,
                "a load of {} is [no worse|worse] than one of {}",
                node.ty(),
                load.ty()
            )?;
            cx.require_one_use(node[0])?;
            Some(reload(cx, &load, node.ty(), 0, access))
        },
    },
    Rewrite {
        rule: Rule::new("load-one-lane", "Only one lane is used, so only that one is loaded.")
            .formula("(extract_vector_elt (load p), i) -> (load p + i)")
            .llvm("TargetLowering::scalarizeExtractedVectorLoad"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            let (load, access) = as_plain_load(cx, vector)?;
            let lane = vector.ty.element();
            let access = access.part(index * lane.bytes(), lane);
            let is_possible = lane.bits().is_multiple_of(8) && !is_misaligned(cx, &access);
            require!(is_possible, "the lane [is|is not] whole bytes, aligned for its size")?;
            cx.require_one_use(vector)?;
            Some(reload(cx, &load, node.ty(), index * lane.bytes(), access))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-load-and-compares",
            "The other users only compare the loaded value, which they can do in the wider \
             type.",
        )
        .formula(
            "(sign_extend (load p)), (setcc (load p), c) -> (sextload p), (setcc (sextload p), c)",
        )
        .llvm("ExtendUsesToFormExtLoad"),
        on: &[SignExtend, ZeroExtend],
        apply: extend_with_compares,
    },
];

fn as_load(cx: &Context, value: Value) -> Option<(Node, MemoryAccess)> {
    cx.require_op::<2>(value, Load)?;
    Some((cx[value].clone(), cx[value].memory()?.clone()))
}

fn as_plain_load(cx: &Context, value: Value) -> Option<(Node, MemoryAccess)> {
    let (load, access) = as_load(cx, value)?;
    load.require_simple()?;
    require!(access.extension == Extension::None, "{} [does not extend|extends]", load)?;
    Some((load, access))
}

/// A new load that takes the place of `old` in the chain.
fn reload(cx: &mut Context, old: &Node, ty: ValueType, offset: u32, access: MemoryAccess) -> Value {
    let address = cx.offset(old[1], offset);
    let value = cx.load(ty, old[0], address, access);
    let chain = cx.chain_of(value);
    cx.also_replace(old.result(1), chain);
    value
}

fn require_extending_load(cx: &Context, ty: ValueType, access: &MemoryAccess) -> Option<()> {
    let is_direct = cx.env.legality.load_action(ty, access.ty) == Action::Legal;
    let is_possible = is_direct || (!cx.operations_are_legal() && access.is_simple());
    require!(is_possible, "[a|no] load extends {} to {}", access.ty, ty)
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
    // The target may have an instruction for a vector that no one register holds.
    let is_lowered = access.ty.is_vector()
        && !cx.types_are_legal()
        && cx.env.legality.action(opcode, access.ty) == Action::Custom;
    cx.env.legality.action(opcode, access.ty) != Action::Promote(old)
        && cx.env.legality.action(opcode, old) != Action::Promote(access.ty)
        && (cx.env.is_type_legal(access.ty) || is_lowered || !cx.env.is_type_legal(old))
        && has_whole_bytes(old)
        && has_whole_bytes(access.ty)
        && !is_misaligned(cx, access)
}

/// How many low bits of its operand `node` keeps, and what it fills the others with.
fn field_of(cx: &Context, node: &Node) -> Option<(u32, Extension)> {
    Some(match node.opcode {
        SignExtendInReg => (cx.as_type(node[1])?.bits(), Extension::Sign),
        And => {
            let mask = cx.require_uint(node[1])?;
            require!(mask & mask.wrapping_add(1) == 0, "{} [is|is not] a mask of low bits", mask)?;
            (mask.count_ones(), Extension::Zero)
        }
        _ => (node.ty().bits(), Extension::None),
    })
}

fn narrow_load(cx: &mut Context, node: &Node) -> Option<Value> {
    let shifted = if node.opcode == Srl { node.value() } else { node[0] };
    let (source, position) = cx.as_shift(shifted, Srl).unwrap_or((shifted, 0));
    let (load, access) = as_load(cx, source)?;
    load.require_simple()?;
    cx.require_scalar(node.value())?;
    let available = access.ty.bits().checked_sub(position);
    let available = require!(available, "the bits [start|do not start] within what is loaded")?;
    let (bits, extension) = match node.opcode {
        Srl if access.extension == Extension::Sign => return refuse!("{} extends its sign", load),
        Srl => (available, Extension::Zero),
        _ => field_of(cx, node)?,
    };
    cx.require_one_use(source)?;
    if node.opcode != Srl {
        cx.require_one_use(shifted)?;
    }
    if node.opcode == Truncate && position == 0 && access.ty.bits() < bits {
        require_extending_load(cx, node.ty(), &access)?;
        return Some(reload(cx, &load, node.ty(), 0, access));
    }
    let narrow = access.part(position / 8, ValueType::int(bits)).extending(extension);
    let is_whole_bytes =
        position.is_multiple_of(8) && bits >= 8 && bits.is_power_of_two() && bits <= available;
    require!(is_whole_bytes, "the bits that are used [are|are not] 2^n whole bytes")?;
    if bits != node.ty().bits() {
        require_extending_load(cx, node.ty(), &narrow)?;
    }
    let is_change = bits < access.ty.bits() || node.opcode == Truncate;
    require!(is_change, "[not all|all] of {} is used", load)?;
    require!(!is_misaligned(cx, &narrow), "the part [is|is not] aligned for its size")?;
    Some(reload(cx, &load, node.ty(), position / 8, narrow))
}

fn forward_store(cx: &mut Context, node: &Node) -> Option<Value> {
    let before = cx.as_op(node[0], Store);
    let [_, stored, address] = require!(before, "[a|no] store comes just before {}", node)?;
    let (written, access) = (cx[node[0]].require_simple()?, node.require_simple()?);
    let is_same_place = address == node[1]
        && written.address_space == access.address_space
        && written.ty.bits() == access.ty.bits();
    require!(is_same_place, "{} [writes|may not write] just what {} reads", node[0], node)?;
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
        return refuse!("{} is converted on its way through memory", stored);
    };
    Some(cx.merge(&[value, node[0]]))
}

fn extend_with_compares(cx: &mut Context, node: &Node) -> Option<Value> {
    let (load, access) = as_load(cx, node[0])?;
    cx.require_scalar(node.value())?;
    require!(access.extension == Extension::None, "{} [does not extend|extends] yet", load)?;
    let mut compares = Vec::new();
    for user in cx.users(node[0]).filter(|user| user.id != node.id) {
        let (_, bound, code) = cx.require_setcc(user.value())?;
        cx.require_constant(bound)?;
        require!(
            node.opcode == SignExtend || !code.is_signed(),
            "{} [ignores|reads] the sign",
            user
        )?;
        compares.push((user.value(), bound, code));
    }
    require_extending_load(cx, node.ty(), &access)?;
    let extension = if node.opcode == SignExtend { Extension::Sign } else { Extension::Zero };
    let wide = reload(cx, &load, node.ty(), 0, access.extending(extension));
    for (old, bound, code) in compares {
        let bound = cx.node(node.opcode, node.ty(), &[bound]);
        let new = cx.setcc(wide, bound, code);
        cx.also_replace(old, new);
    }
    Some(wide)
}
