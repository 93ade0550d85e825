//! From a packed image call to the instruction that it names.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{
    AccessFlags, Flags, InstructionId, MemoryAccess, Node, Opcode::*, Payload, Rule, Value,
};
use crate::patterns::contract::gcn::{OpName, Query};
use crate::targets::gcn::machine::{Bank, Isa};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::preparations::IMAGE_FLAGS;
use crate::targets::gcn::space;
use crate::targets::gcn::values::{I32, immediate};

const RETURNS: i64 = 1;
const VOLATILE: i64 = 1 << 31;

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "image-instruction",
        "The lengths of an image instruction's tuples follow from its modifiers, so one record \
         serves them all.",
    )
    .formula(
        "(packed.image.read) -> image_sample, image_load, image_gather4; (packed.image.write) -> \
         image_store",
    )
    .llvm("SITargetLowering::lowerImage"),
    on: &[
        amdgcn!("packed.image.read"),
        amdgcn!("packed.image.write"),
        amdgcn!("packed.image.update"),
    ],
    apply: select,
}];

fn select(cx: &mut Context, node: &Node) -> Option<Value> {
    let number = |position: usize| cx.as_uint(node[position]).unwrap_or(0) as i64;
    let [record, words, dmask, dimension, flags, policy] = [1, 4, 7, 8, 9, 10].map(number);
    let (isa, id) = (Isa::new(cx.env), InstructionId::new(record as usize));
    let is_image =
        id.index() < cx.env.set.instructions.len() && isa.facts_of(id).image_operation.is_some();
    require!(is_image, "the call [names an|names no] image instruction")?;

    let returns = if node.opcode == amdgcn!("packed.image.update") { RETURNS } else { 0 };
    let mut operands = vec![node[0]];
    for operand in &isa.facts_of(id).operands[cx.env.set[id].output_count..] {
        operands.push(match operand.name {
            Some(OpName::vdata) => node[2],
            Some(OpName::vaddr) => exact_tuple(cx, node[3], words as u32)?,
            Some(OpName::srsrc) => node[5],
            Some(OpName::ssamp) => node[6],
            Some(OpName::dmask) => immediate(cx, dmask),
            Some(OpName::dim) => immediate(cx, dimension),
            Some(OpName::cpol) => {
                immediate(cx, policy & isa.env.query(Query::getCachePolicyBits) | returns)
            }
            name => {
                let bit = IMAGE_FLAGS.iter().position(|&flag| Some(flag) == name);
                immediate(cx, bit.map_or(0, |bit| flags >> bit & 1))
            }
        });
    }
    let mut access = MemoryAccess::new(I32, space::GLOBAL, 1);
    access.flags.set(AccessFlags::VOLATILE, policy & VOLATILE != 0);
    Some(cx.create(
        Machine(id),
        &node.types,
        &operands,
        Payload::Memory(access.into()),
        Flags::DIVERGENT,
    ))
}

/// The first `count` words of a tuple that has been padded to a legal type.
fn exact_tuple(cx: &mut Context, padded: Value, count: u32) -> Option<Value> {
    if padded.ty.lanes() <= count {
        return Some(padded);
    }
    let class = Isa::new(cx.env).class(Bank::Vector, count as u16);
    let class = require!(class, "the set [has a|has no] class for the address")?;
    let words = cx.lanes(padded);
    let tuple = Payload::Tuple(class, (0..count).map(super::register_at).collect());
    Some(cx.create(
        RegSequence,
        &[I32.vector(count)],
        &words[..count as usize],
        tuple,
        Flags::DIVERGENT,
    ))
}
