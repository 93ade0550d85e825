//! Loads that fill one half of a register and keep the other.

use rustc_hash::FxHashSet;

use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::{Extension, Node, NodeId, Opcode, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::lower::require_uniform_load;
use crate::targets::gcn::nodes::*;
use crate::targets::gcn::values::{F16, I16, I32, require_pattern};

/// By half, the loads of 16 bits, of a byte, and of a signed byte.
const LOADS: [[Opcode; 3]; 2] =
    [[LOAD_D16_LO, LOAD_D16_LO_U8, LOAD_D16_LO_I8], [LOAD_D16_HI, LOAD_D16_HI_U8, LOAD_D16_HI_I8]];
/// A value that depends on more nodes than this is taken to depend on all.
const LONGEST_SEARCH: usize = 512;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "load-into-half",
            "A load can put its 16 bits straight into either half of a pair, which saves \
             packing them.",
        )
        .formula(
            "(BUILD_VECTOR x, (load p)) -> (LOAD_D16_HI p, x); (BUILD_VECTOR (load p), high \
             half of x) -> (LOAD_D16_LO p, x)",
        )
        .llvm("AMDGPUDAGToDAGISel::matchLoadD16FromBuildVector"),
        on: &[BuildVector],
        apply: |cx, node| {
            require!(
                node.operands.len() == 2 && node.ty().bits() == 32,
                "{} [is|is not] a pair of halves",
                node
            )?;
            require_half_loads(cx)?;
            let lanes = [node[0], node[1]].map(|lane| cx.through_bitcasts(lane));
            first_of([1, 0], |half| {
                cx.require_one_use(node[half])?;
                let load = require_half_load(cx, lanes[half])?;
                let other = cx.as_bits(lanes[1 - half]);
                let kept = if half == 1 {
                    cx.node(AnyExtend, I32, &[other])
                } else {
                    in_high_half(cx, other)?
                };
                let packed = keeping(cx, &load, half, kept)?;
                let chain = cx.chain_of(packed);
                cx.also_replace(load.result(1), chain);
                Some(cx.bitcast(packed, node.ty()))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "share-register-between-halves",
            "An instruction can name either half of a register, so two halves that are loaded \
             for it need only one.",
        )
        .formula(
            "(fadd f16 (load p), (load q)) -> the sum of the halves of (LOAD_D16_HI q, (load \
             p))",
        )
        .llvm("VGPR_16"),
        on: &[Load],
        apply: share_register,
    },
];

fn share_register(cx: &mut Context, node: &Node) -> Option<Value> {
    let has_halves = cx.env.has(Query::useRealTrue16Insts);
    require!(has_halves, "this CPU [can|cannot] name half a register")?;
    require_half_loads(cx)?;
    require_half_load(cx, node.value())?;
    let mut own = node.value();
    let user = loop {
        cx.require_one_use(own)?;
        let user = cx.users(own).next()?.clone();
        if !is_free_step(user.opcode) {
            break user;
        }
        own = user.value();
    };
    let reads_halves = own.ty == F16 && user.opcode.is_lanewise();
    require!(reads_halves, "{} [is|is not] arithmetic on f16", user)?;
    let first = first_of(user.operands.iter().filter(|&&operand| operand != own), |&operand| {
        let mut other = operand;
        while is_free_step(cx.opcode(other)) && cx.has_one_use(other) {
            other = cx[other][0];
        }
        require_half_load(cx, other)
    })?;
    let unused = cx.undef(I16);
    let kept = cx.build_vector(I16.vector(2), &[first.value(), unused]);
    let kept = cx.bitcast(kept, I32);
    let packed = keeping(cx, node, 1, kept)?;
    let [low, high] = [0, 16].map(|offset| {
        let lowered = cx.srl(packed, offset);
        cx.node(Truncate, I16, &[lowered])
    });
    cx.also_replace(first.value(), low);
    let results = [high, cx.chain_of(packed)];
    Some(cx.merge(&results))
}

fn is_free_step(opcode: Opcode) -> bool {
    matches!(opcode, Bitcast | FNeg | FAbs | FCanonicalize)
}

fn require_half_loads(cx: &Context) -> Option<()> {
    cx.require_operations_legalized()?;
    require_pattern(cx, LOAD_D16_HI)?;
    let keeps = cx.env.has(Query::d16PreservesUnusedBits);
    require!(keeps, "a load on this CPU [can|cannot] keep the other half of its register")
}

fn require_half_load(cx: &Context, value: Value) -> Option<Node> {
    cx.require_sole::<2>(value, Load)?;
    cx.require_type(value, I16)?;
    let load = cx[value].clone();
    require!(load.memory()?.atomic.is_none(), "{} [is not|is] atomic", load)?;
    let is_scalar =
        cx.env.query(Query::getGeneration) >= 12 && require_uniform_load(&load).is_some();
    require!(!is_scalar, "the scalar unit [cannot|can] do {}", load)?;
    Some(load)
}

/// A word whose high half is `half`, if that takes no instruction.
fn in_high_half(cx: &mut Context, half: Value) -> Option<Value> {
    if cx.is_undef(half) || cx.is_constant(half) {
        let bits = cx[half].bits().map(|bits| cx.constant(bits << 16, I32));
        return Some(bits.unwrap_or_else(|| cx.undef(I32)));
    }
    let [lowered] = cx.require_op(half, Truncate)?;
    let (word, offset) = cx.require_shift(lowered, Srl)?;
    require!(word.ty == I32 && offset == 16, "{} [is|is not] the high half of a word", half)?;
    Some(word)
}

/// `load` again, into one half of `kept`.
fn keeping(cx: &mut Context, load: &Node, half: usize, kept: Value) -> Option<Value> {
    require!(
        !depends_on(cx, kept, load.id),
        "the other half [is|may not be] there before {}",
        load
    )?;
    let access = load.memory()?.clone();
    let size = match access.extension {
        Extension::None => 0,
        Extension::Sign => 2,
        _ => 1,
    };
    Some(cx.memory_node(
        LOADS[half][size],
        &[I32, load.types[1]],
        &[load[0], load[1], kept],
        access,
    ))
}

fn depends_on(cx: &Context, value: Value, source: NodeId) -> bool {
    let (mut waiting, mut seen) = (vec![value.node], FxHashSet::default());
    while let Some(id) = waiting.pop() {
        if id == source || seen.len() > LONGEST_SEARCH {
            return true;
        }
        waiting.extend(cx[id].operands.iter().map(|it| it.node).filter(|&it| seen.insert(it)));
    }
    false
}
