use crate::codegen::{Context, Environment, Rewrite, refuse, require};
use crate::dag::Opcode::*;
use crate::dag::{Extension, MemoryAccess, Node, Payload, Rule, Value, ValueType};
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::calls::cast;
use crate::targets::nvptx::nodes;
use crate::targets::nvptx::spaces::{self, GENERIC, LOCAL, Scope};

/// The alignment of what `alloca` reserves at run time, unless the IR asks for more.
const STACK_ALIGN: u128 = 8;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "load-into-registers",
            "No register holds this type, but one ld.v2 or ld.v4 can fill several.",
        )
        .formula("(load v4f32 p) -> (LoadV4 p), likewise LoadV2, LoadV8")
        .llvm("replaceLoadVector"),
        on: &[Load],
        apply: load_into_registers,
    },
    Rewrite {
        rule: Rule::new(
            "store-from-registers",
            "No register holds this type, but one st.v2 or st.v4 can write several.",
        )
        .formula("(store v4f32 x, p) -> (StoreV4 x0, x1, x2, x3, p), likewise StoreV2, StoreV8")
        .llvm("NVPTXTargetLowering::LowerSTOREVector"),
        on: &[Store],
        apply: store_from_registers,
    },
    Rewrite {
        rule: Rule::new(
            "load-predicate",
            "A predicate register cannot be loaded, so a byte is, and its low bit is tested.",
        )
        .formula("(load i1 p) -> (truncate (zextload i8 p))")
        .llvm("NVPTXTargetLowering::LowerLOADi1"),
        on: &[Load],
        apply: |cx, node| {
            cx.require_type(node.value(), ValueType::I1)?;
            let access = node.require_memory()?;
            let access = access.part(0, ValueType::I8).extending(Extension::Zero);
            let byte = cx.load(ValueType::I16, node[0], node[1], access);
            let results = [cx.node(Truncate, ValueType::I1, &[byte]), cx.chain_of(byte)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "store-predicate",
            "A predicate register cannot be stored, so it becomes a byte of 0 or 1.",
        )
        .formula("(store i1 f, p) -> (truncstore i8 (zero_extend f), p)")
        .llvm("NVPTXTargetLowering::LowerSTOREi1"),
        on: &[Store],
        apply: |cx, node| {
            cx.require_type(node[1], ValueType::I1)?;
            let access = node.require_memory()?;
            let byte = cx.node(ZeroExtend, ValueType::I16, &[node[1]]);
            Some(cx.store(node[0], byte, node[2], access.part(0, ValueType::I8)))
        },
    },
    Rewrite {
        rule: Rule::new(
            "atomic-subtraction",
            "There is no atom.sub, so the negated value is added.",
        )
        .formula("(AtomicLoadSub p, x) -> (AtomicLoadAdd p, (sub 0, x))")
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[AtomicLoadSub],
        apply: |cx, node| {
            let operands = [node[0], node[1], cx.negate(node[2])];
            Some(cx.memory_node(AtomicLoadAdd, &node.types, &operands, node.memory()?.clone()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "exchange-two-halves",
            "No register does arithmetic on 128 bits, so the exchange takes and gives two halves.",
        )
        .formula("(AtomicSwap i128 p, x) -> (ATOMIC_SWAP_B128 p, lo, hi), likewise AtomicCmpSwap")
        .llvm("replaceAtomicSwap128"),
        on: &[AtomicSwap, AtomicCmpSwap],
        apply: exchange_two_halves,
    },
    Rewrite {
        rule: Rule::new(
            "drop-fence-for-one-thread",
            "A thread always sees its own accesses in order.",
        )
        .formula("(AtomicFence singlethread) -> nothing")
        .llvm("NVPTXDAGToDAGISel::tryFence"),
        on: &[AtomicFence],
        apply: |cx, node| {
            let access = require!(node.memory(), "the fence [comes|does not come] from the IR")?;
            let scope = checked_scope(cx, &access.atomic.as_ref()?.scope)?;
            require!(scope == Scope::Thread, "the scope is [one|more than one] thread")?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "cast-through-generic",
            "cvta converts only to and from generic addresses, so this takes two.",
        )
        .formula("(addrspacecast p) -> (addrspacecast (addrspacecast p))")
        .llvm("NVPTXTargetLowering::LowerADDRSPACECAST"),
        on: &[AddrSpaceCast],
        apply: |cx, node| {
            let Payload::AddressSpaces { from, to } = node.payload else { return None };
            require!(from != GENERIC && to != GENERIC, "[neither|one] address is generic")?;
            let generic = cast(cx, node[0], from, GENERIC);
            Some(cast(cx, generic, GENERIC, to))
        },
    },
    Rewrite {
        rule: Rule::new(
            "stack-is-local",
            "PTX's stack pointer is an address in local memory, and the IR's is a generic one.",
        )
        .formula("(stacksave) -> (addrspacecast (STACKSAVE))")
        .llvm("NVPTXTargetLowering::LowerSTACKSAVE"),
        on: &[DynamicStackAlloc, StackSave, StackRestore],
        apply: stack_is_local,
    },
];

fn exchange_two_halves(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), ValueType::I128)?;
    if !cx.env.has(Query::hasAtomSwap128) {
        return cx.fail("an atomic of 128 bits needs sm_90 and PTX 8.4 (`-mattr=+ptx84`)");
    }
    let mut operands = vec![node[0], node[1]];
    operands.extend(node.operands[2..].iter().flat_map(|&value| cx.halves(value)));
    let opcode = if node.opcode == AtomicSwap { nodes::SWAP_128 } else { nodes::CMP_SWAP_128 };
    let types = [ValueType::I64, ValueType::I64, ValueType::CHAIN];
    let low = cx.memory_node(opcode, &types, &operands, node.memory()?.clone());
    let (high, chain) = (cx.result(low, 1), cx.result(low, 2));
    let old = cx.pair(low, high);
    Some(cx.merge(&[old, chain]))
}

/// The type that each register holds of a vector access, and how many registers it takes. Narrow
/// lanes stay packed. `None` if one instruction cannot do it.
pub fn registers_for(env: &Environment, access: &MemoryAccess) -> Option<(ValueType, u32)> {
    let ty = access.ty;
    let is_global = access.address_space == spaces::GLOBAL;
    let widest = if is_global && env.has(Query::has256BitVectorLoadStore) { 256 } else { 128 };
    require!(
        ty.bits() <= widest,
        "it takes {} bits[|, and one access moves at most {}]",
        ty.bits(),
        widest
    )?;
    let packed = ty.vector((32 / ty.element_bits()).max(2));
    let piece = match ty.element_bits() {
        128 if !ty.is_vector() => ValueType::I64,
        8 | 16 | 32 if packed.lanes() < ty.lanes() && env.is_type_legal(packed) => packed,
        8 | 16 | 32 | 64 => ty.element(),
        _ => return refuse!("no vector access has lanes of {}", ty.element()),
    };
    let count = ty.bits() / piece.bits();
    let exists = matches!(count, 2 | 4) || (count, piece.bits()) == (8, 32);
    require!(exists && ty.lanes().is_power_of_two(), "[one|no] instruction moves {}", ty)?;
    access.require_natural_alignment()?;
    Some((piece, count))
}

/// A byte is loaded into, and stored from, a 16-bit register.
fn register_type(piece: ValueType) -> ValueType {
    if piece == ValueType::I8 { ValueType::I16 } else { piece }
}

/// The values of `count` registers, then the chain.
pub fn vector_load(
    cx: &mut Context,
    like: &Node,
    register: ValueType,
    count: u32,
) -> Option<Vec<Value>> {
    let mut types = vec![register; count as usize];
    types.push(ValueType::CHAIN);
    let opcode = nodes::LOADS[count.ilog2() as usize];
    let load = cx.memory_node(opcode, &types, &like.operands, like.memory()?.clone());
    Some(cx[load].results().collect())
}

pub fn vector_store(cx: &mut Context, like: &Node, values: &[Value]) -> Option<Value> {
    let operands = [&[like[0]], values, &[*like.operands.last()?]].concat();
    let opcode = nodes::STORES[values.len().ilog2() as usize];
    Some(cx.memory_node(opcode, &[ValueType::CHAIN], &operands, like.memory()?.clone()))
}

fn load_into_registers(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    let access = node.require_memory()?;
    cx.require_type(node.value(), access.ty)?;
    let (piece, count) = registers_for(&cx.env, access)?;
    let mut registers = vector_load(cx, node, register_type(piece), count)?;
    let chain = registers.pop()?;
    if piece == ValueType::I8 {
        // `ld` fills the rest of each register with zeros.
        let byte = cx.type_leaf(piece);
        registers.iter_mut().for_each(|it| *it = cx.binary(AssertZext, *it, byte));
    }
    let value = match registers[..] {
        [low, high] if !ty.is_vector() => {
            let bits = cx.pair(low, high);
            cx.bitcast(bits, ty)
        }
        _ if piece.is_vector() => cx.concat(&registers),
        _ => cx.build_vector(ty, &registers),
    };
    Some(cx.merge(&[value, chain]))
}

fn store_from_registers(cx: &mut Context, node: &Node) -> Option<Value> {
    let value = node[1];
    let access = node.require_memory()?;
    cx.require_type(value, access.ty)?;
    let (piece, count) = registers_for(&cx.env, access)?;
    let registers: Vec<Value> = match () {
        _ if !value.ty.is_vector() => {
            let bits = cx.as_bits(value);
            cx.halves(bits).to_vec()
        }
        _ if piece.is_vector() => (0..count)
            .map(|index| cx.subvector(value, index * piece.lanes(), piece.lanes()))
            .collect(),
        _ if piece == ValueType::I8 => cx
            .lanes(value)
            .into_iter()
            .map(|lane| cx.anyext_or_trunc(lane, ValueType::I16))
            .collect(),
        _ => cx.lanes(value),
    };
    vector_store(cx, node, &registers)
}

/// Fails the function if this level has no such scope.
pub fn checked_scope(cx: &mut Context, name: &str) -> Option<Scope> {
    match Scope::from_name(name) {
        Some(Scope::Cluster) if !cx.env.has(Query::hasClusters) => {
            cx.fail("the cluster scope needs sm_90")
        }
        None => cx.fail(format!("NVPTX has no scope named \"{name}\"")),
        scope => scope,
    }
}

fn stack_is_local(cx: &mut Context, node: &Node) -> Option<Value> {
    let types = [cx.env.pointer_type(LOCAL), ValueType::CHAIN];
    let local = match node.opcode {
        StackRestore => {
            let top = cast(cx, node[1], GENERIC, LOCAL);
            return Some(cx.multi(nodes::LOCAL_STACK_RESTORE, &node.types, &[node[0], top]));
        }
        StackSave => cx.multi(nodes::LOCAL_STACK_SAVE, &types, &[node[0]]),
        _ => {
            let align = cx.as_uint(node[2]).unwrap_or(0).max(STACK_ALIGN);
            let padded = cx.binary_imm(Add, node[1], STACK_ALIGN as i128 - 1);
            let size = cx.mask(padded, !(STACK_ALIGN - 1));
            let operands = [node[0], size, cx.target_constant(align as i128, ValueType::I32)];
            cx.multi(nodes::LOCAL_ALLOCA, &types, &operands)
        }
    };
    let results = [cast(cx, local, LOCAL, GENERIC), cx.chain_of(local)];
    Some(cx.merge(&results))
}
