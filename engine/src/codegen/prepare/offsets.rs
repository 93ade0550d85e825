//! LLVM's SeparateConstOffsetFromGEP.

use super::Pass;
use super::address::{
    MAX_DEPTH, commutes_with, constant_offset, extended_constant, joined_extension, operation,
};
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp, Builder, CastOp, DataLayout, Function, InstId, Op, Type, Value};

pub const SPLIT_OFFSETS: Pass = Pass {
    rule: Rule::new(
        "split-offsets",
        "Constants inside indices are added last, so that neighbouring accesses share one \
         base and carry the difference as an immediate offset.",
    )
    .formula("p[i + 4] -> (p + i)[4]")
    .llvm("SeparateConstOffsetFromGEP")
    .optional(),
    run: |function, env| Ok(function.rewrite(|builder, id| split(builder, &env.module.layout, id))),
};

/// An index as a sum: each term with its extension and whether it is subtracted, and a constant.
#[derive(Default)]
struct Sum {
    terms: Vec<(Value, Option<CastOp>, bool)>,
    constant: i64,
}

impl Sum {
    /// Takes `value` apart only as far as needed to get at a constant.
    fn add(
        &mut self,
        function: &Function,
        value: &Value,
        extension: Option<CastOp>,
        negated: bool,
        depth: u32,
    ) {
        if let Some(constant) = extended_constant(value, extension) {
            self.constant = self.constant.wrapping_add(if negated {
                constant.wrapping_neg()
            } else {
                constant
            });
            return;
        }
        let (count, before) = (self.terms.len(), self.constant);
        if let Some(inst) = function.definition(value).filter(|_| depth < MAX_DEPTH) {
            match inst.op {
                Op::Binary(op @ (BinaryOp::Add | BinaryOp::Or | BinaryOp::Sub))
                    if commutes_with(inst, extension) =>
                {
                    self.add(function, &inst.operands[0], extension, negated, depth + 1);
                    self.add(
                        function,
                        &inst.operands[1],
                        extension,
                        negated ^ (op == BinaryOp::Sub),
                        depth + 1,
                    );
                }
                Op::Cast(_) => {
                    if let joined @ Some(_) = joined_extension(function, inst, extension) {
                        self.add(function, &inst.operands[0], joined, negated, depth + 1);
                    }
                }
                _ => {}
            }
        }
        if self.constant == before {
            self.terms.truncate(count);
            self.terms.push((value.clone(), extension, negated));
        }
    }

    fn emit_terms(&self, builder: &mut Builder, ty: &Type) -> Value {
        let mut total = None;
        for (value, extension, negated) in &self.terms {
            let term = builder.resize(extension.unwrap_or(CastOp::SExt), value, ty.clone());
            total = Some(match (total, negated) {
                (None, false) => term,
                (None, true) => builder.binary(BinaryOp::Sub, &Value::int(ty.clone(), 0), &term),
                (Some(total), _) => builder.binary(
                    if *negated { BinaryOp::Sub } else { BinaryOp::Add },
                    &total,
                    &term,
                ),
            });
        }
        total.unwrap_or_else(|| Value::int(ty.clone(), 0))
    }
}

/// `pointer` without the constant that is added to it last, and that constant.
fn without_offset(
    function: &Function,
    layout: &DataLayout,
    pointer: &Value,
) -> Option<(Value, i64)> {
    let (Op::GetElementPtr(source), operands) = operation(function, pointer)? else { return None };
    Some((operands[0].clone(), constant_offset(layout, &source, &operands[1..])?))
}

fn split(builder: &mut Builder, layout: &DataLayout, id: InstId) -> Option<Value> {
    let inst = &builder.function[id];
    let (Op::GetElementPtr(source), &Type::Ptr(space)) = (&inst.op, &inst.ty) else { return None };
    let (indices, bits) = (&inst.operands[1..], layout.index_bits(space));
    if indices.iter().all(|index| index.as_constant().is_some()) {
        return None;
    }
    let pointer = &inst.operands[0];
    let (start, mut offset) =
        without_offset(builder.function, layout, pointer).unwrap_or((pointer.clone(), 0));
    let mut sums = Vec::new();
    for (index, (_, stride)) in
        indices.iter().zip(layout.gep_steps(source, indices.iter().map(Value::as_u64)))
    {
        let mut sum = Sum::default();
        if stride != 0 {
            let is_narrow = builder.function.type_of(index).scalar_bits() < Some(bits);
            sum.add(builder.function, index, is_narrow.then_some(CastOp::SExt), false, 0);
            offset = offset.wrapping_add(sum.constant.wrapping_mul(stride as i64));
        }
        sums.push(sum);
    }
    let offset = guard::consider(builder.function, id, || {
        require!(offset != 0, "the parts of {} hold [a|no] constant that can be taken out", id)?;
        require!(i32::try_from(offset).ok(), "an instruction [may have|has no] room for {}", offset)
    })?;
    let (op, ty, mut operands) = (inst.op.clone(), inst.ty.clone(), inst.operands.clone());
    operands[0] = start;
    for (index, sum) in operands[1..].iter_mut().zip(sums).filter(|(_, sum)| sum.constant != 0) {
        *index = sum.emit_terms(builder, &Type::Int(bits));
    }
    let base = builder.emit(op, ty, operands);
    Some(builder.offset_by(&base, offset.into()))
}
