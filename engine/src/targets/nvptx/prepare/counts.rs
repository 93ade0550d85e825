//! Counting trailing zeros, for which PTX has no instruction.

use crate::codegen::prepare::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp, Builder, InstId, IntPredicate, Op, Type, Value};

pub const BRANCH_AROUND_COUNTS: Pass = Pass {
    rule: Rule::new(
        "branch-around-count",
        "Counting trailing zeros takes several instructions, so a zero goes around them.",
    )
    .formula("cttz x -> if x == 0 { the width } else { cttz x, which is not zero }")
    .llvm("CodeGenPrepare's despeculateCountZeros")
    .optional(),
    run: |function, _| Ok(function.rewrite(guard::considering(branch_around))),
};

fn branch_around(builder: &mut Builder, id: InstId) -> Option<Value> {
    let inst = Some(&builder.function[id]).filter(|it| it.calls("llvm.cttz"))?;
    let (ty, [x, zero_is_poison]) = (inst.ty.clone(), inst.args()) else { return None };
    let Type::Int(bits @ ..=64) = ty else { return None };
    require!(zero_is_poison.as_u64() == Some(0), "{} [must|need not] be right for zero", id)?;
    require!(x.as_constant().is_none(), "{} [is not|is] a constant", x)?;
    let has_a_one = builder
        .function
        .definition(x)
        .is_some_and(|it| it.op == Op::Binary(BinaryOp::Or) && it.operands[1].as_u64() > Some(0));
    require!(!has_a_one, "{} [may be|is never] zero", x)?;
    let (x, before) = (x.clone(), builder.block());
    let [counting, after] = ["count", "counted"].map(|name| builder.new_block(name));
    let x = builder.emit(Op::Freeze, ty.clone(), [x]);
    let is_zero = builder.compare(IntPredicate::Eq, &x, &Value::int(ty.clone(), 0));
    builder.branch(&is_zero, after, counting);
    builder.continue_in(counting);
    let count = builder.intrinsic("llvm.cttz", ty.clone(), &[x, Value::int(Type::I1, 1)]);
    builder.jump(after);
    builder.continue_in(after);
    let result = builder.phi(ty.clone());
    builder.function.add_incoming(result, Value::int(ty, bits.into()), before);
    builder.function.add_incoming(result, count, counting);
    Some(Value::Inst(result))
}
