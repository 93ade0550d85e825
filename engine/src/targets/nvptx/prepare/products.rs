//! Products that one sum in another block is waiting for.

use rustc_hash::FxHashMap;

use crate::codegen::prepare::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp, Flags, Function, InstId, Op, Type, Uses, Value};

pub const SINK_PRODUCTS: Pass = Pass {
    rule: Rule::new(
        "sink-products",
        "Selection sees one block at a time, so a product moves to the one sum that uses it, where \
         the two can be an fma.",
    )
    .formula(
        "p = fmul contract a, b, and in another block fadd contract p, c -> both in that block",
    )
    .llvm("NVPTXIRPeephole")
    .optional(),
    run: |function, _| Ok(function.layout.len() > 1 && sink_products(function)),
};

fn sink_products(function: &mut Function) -> bool {
    let uses = Uses::new(function);
    let find = |sum: InstId| {
        let product = guard::consider(function, sum, || distant_product(function, &uses, sum))?;
        Some((sum, product))
    };
    let moves: FxHashMap<InstId, InstId> = function.inst_ids().filter_map(find).collect();
    for (&sum, &product) in &moves {
        let (from, to) = (function[product].block, function[sum].block);
        function[from].insts.retain(|&id| id != product);
        let place =
            function[to].insts.iter().position(|&id| id == sum).expect("it is in its block");
        function[to].insts.insert(place, product);
        function[product].block = to;
    }
    !moves.is_empty()
}

fn distant_product(function: &Function, uses: &Uses, sum: InstId) -> Option<InstId> {
    let may_fuse = |id: InstId, ops: &[BinaryOp]| {
        let inst = &function[id];
        ops.iter().any(|&op| inst.op == Op::Binary(op))
            && matches!(inst.ty, Type::F32 | Type::F64)
            && inst.flags.contains(Flags::CONTRACT)
    };
    if !may_fuse(sum, &[BinaryOp::FAdd, BinaryOp::FSub]) {
        return None;
    }
    let is_its_own =
        |&id: &InstId| may_fuse(id, &[BinaryOp::FMul]) && uses.of(&Value::Inst(id)).len() == 1;
    let product = function[sum].operands.iter().filter_map(Value::as_inst).find(is_its_own)?;
    let is_apart = function[product].block != function[sum].block;
    require!(
        is_apart.then_some(product),
        "{} and {} are in [different blocks|one block]",
        product,
        sum
    )
}
