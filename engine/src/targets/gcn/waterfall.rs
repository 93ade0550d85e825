//! A callee's address and the descriptor of a scalar load must be in SGPRs. Where lanes disagree about
//! one, the instruction runs in a loop, once for each value that some lane has. The loop is made in the
//! IR, since it must enclose a call's arguments. Those of vector accesses are made in machine code.

use crate::codegen::Environment;
use crate::codegen::prepare::{Pass, Uniformity};
use crate::dag::Rule;
use crate::ir::{
    BinaryOp, Builder, Callee, Constant, Function, Inst, InstId, IntPredicate, Type, Value,
};

pub const WATERFALL: Pass = Pass {
    rule: Rule::new(
        "waterfall",
        "An operand that must be in SGPRs differs between lanes, so a loop serves the lanes \
         that agree with the first, then the rest.",
    )
    .formula("a divergent operand that must be uniform -> a loop over its distinct values")
    .llvm("SIInstrInfo::legalizeOperands"),
    run: |function, env| {
        if function.inst_ids().all(|id| scalar_operands(&function[id]).is_empty()) {
            return Ok(false);
        }
        let uniformity = Uniformity::new(function, env);
        let divergent = |function: &Function, id: InstId| {
            let (inst, mut places) = (&function[id], scalar_operands(&function[id]));
            places.retain(|&place| uniformity.is_divergent_in(&inst.operands[place], inst.block));
            (id, places)
        };
        let places: rustc_hash::FxHashMap<_, _> =
            function.inst_ids().map(|id| divergent(function, id)).collect();
        Ok(function.rewrite(|builder, id| {
            Some(&places[&id]).filter(|it| !it.is_empty()).map(|it| repeat(builder, env, id, it))
        }))
    },
};

/// The positions of the operands that must be the same in all lanes.
fn scalar_operands(inst: &Inst) -> Vec<usize> {
    let count = inst.operands.len();
    if inst.call().is_some_and(|call| call.callee == Callee::Indirect) {
        return vec![count - 1];
    }
    let is_scalar_load = inst.intrinsic().is_some_and(|name| name.starts_with("amdgcn.s.buffer."));
    if is_scalar_load && count > 0 { vec![0] } else { Vec::new() }
}

fn repeat(builder: &mut Builder, env: &Environment, id: InstId, places: &[usize]) -> Value {
    let [top, body, latch, done] =
        ["waterfall", "serve", "next", "served"].map(|name| builder.new_block(name));
    let mut inst = builder.function[id].clone();
    builder.jump(top);
    builder.continue_in(top);
    let mut agrees = Value::int(Type::I1, 1);
    for &place in places {
        let ty = builder.type_of(&inst.operands[place]);
        let integer = Type::Int(8 * env.module.layout.alloc_size(&ty) as u32);
        let own = builder.reinterpret(&env.module.layout, &inst.operands[place], &integer);
        let first =
            builder.intrinsic("llvm.amdgcn.readfirstlane", integer, std::slice::from_ref(&own));
        let is_same = builder.compare(IntPredicate::Eq, &own, &first);
        agrees = builder.binary(BinaryOp::And, &agrees, &is_same);
        inst.operands[place] = builder.reinterpret(&env.module.layout, &first, &ty);
    }
    builder.branch(&agrees, body, latch);

    builder.continue_in(body);
    let ty = inst.ty.clone();
    let copy = builder.function.add_inst(inst);
    builder.place(copy);
    builder.jump(latch);

    builder.continue_in(latch);
    let result = (!ty.is_void()).then(|| builder.phi(ty.clone()));
    if let Some(phi) = result {
        let incoming = [(Value::Inst(copy), body), (Constant::poison(ty).into(), top)];
        builder.function.set_incoming(phi, incoming);
    }
    builder.branch(&agrees, done, top);
    builder.continue_in(done);
    Value::Inst(result.unwrap_or(copy))
}
