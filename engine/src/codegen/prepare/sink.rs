//! From LLVM's CodeGenPrepare. A pattern cannot look beyond its block, so an address that ends in a
//! constant offset is finished anew in each block that accesses it.

use rustc_hash::FxHashMap;

use super::Pass;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{BlockId, Builder, Function, InstId, Op, Type, Value};

pub const SINK_ADDRESSES: Pass = Pass {
    rule: Rule::new(
        "sink-addresses",
        "A constant offset is added in the block that accesses memory, where it can become \
         part of the instruction.",
    )
    .formula("q = p + 4 in one block, used in another -> p + 4 beside each use")
    .llvm("CodeGenPrepare::optimizeMemoryInst")
    .optional(),
    run: |function, env| Ok(function.layout.len() > 1 && sink_addresses(function, env)),
};

/// How many offsets in a row are repeated for one access.
const MAX_CHAIN: u32 = 4;

/// What an address may still take in.
#[derive(Clone, Copy)]
struct Reach {
    offsets: u32,
    /// One number of bytes that is not a constant.
    sum: bool,
}

type Copies = FxHashMap<(InstId, BlockId), InstId>;

fn sink_addresses(function: &mut Function, env: &Environment) -> bool {
    let mut copies = Copies::default();
    function.rewrite(|builder, id| {
        let index = builder.function[id].pointer_index()?;
        let address = builder.function[id].operands[index].clone();
        let space = builder.function.type_of(&address).address_space()?;
        let reach = Reach { offsets: MAX_CHAIN, sum: env.target.addresses_by_sum(space) };
        builder.function[id].operands[index] = local(builder, &mut copies, address, reach);
        None
    });
    !copies.is_empty()
}

/// The instruction that makes `address`, if it only adds an offset, and what is left of `reach`.
fn offset(function: &Function, address: &Value, reach: Reach) -> Option<(InstId, Reach)> {
    let id = address.as_inst().filter(|&id| matches!(function[id].op, Op::GetElementPtr(_)))?;
    guard::screen(function, id, || {
        let is_constant = function[id].operands[1..].iter().all(|index| index.as_i64().is_some());
        let is_sum = reach.sum && function[id].op == Op::GetElementPtr(Type::I8);
        require!(
            is_constant || is_sum,
            "{} [adds|adds more than] an offset that an access can take",
            address
        )?;
        require!(
            reach.offsets > 0,
            "{} is [among|beyond] the last {} offsets before the access",
            address,
            MAX_CHAIN
        )?;
        Some((id, Reach { offsets: reach.offsets - 1, sum: reach.sum && is_constant }))
    })
}

/// `address` with its constant offsets added in the builder's block.
fn local(builder: &mut Builder, copies: &mut Copies, address: Value, reach: Reach) -> Value {
    let Some((id, rest)) = offset(builder.function, &address, reach) else { return address };
    if let Some(&copy) = copies.get(&(id, builder.block())) {
        return Value::Inst(copy);
    }
    let mut inst = builder.function[id].clone();
    inst.operands[0] = local(builder, copies, inst.operands[0].clone(), rest);
    let block = builder.block();
    let is_local = inst.block == block && inst.operands[0] == builder.function[id].operands[0];
    let is_needed = guard::consider(builder.function, id, || {
        require!(
            !is_local,
            "{} is [not yet|already] computed in block {}, which accesses it",
            address,
            block
        )
    });
    if is_needed.is_none() {
        return address;
    }
    let copy = builder.function.add_inst(inst);
    builder.place(copy);
    copies.insert((id, builder.block()), copy);
    Value::Inst(copy)
}
