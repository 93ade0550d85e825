//! Lanes at a variable index.

use crate::codegen::build::value_type;
use crate::codegen::prepare::Pass;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{Access, BinaryOp, Builder, CastOp, InstId, Op, Type, Value};
use crate::targets::nvptx::spaces::GENERIC;

pub const INDEX_THROUGH_STACK: Pass = Pass {
    rule: Rule::new(
        "index-through-stack",
        "Registers cannot be indexed, so the vector is written to the stack and the lane is \
         accessed there.",
    )
    .formula("extractelement v, i -> store v, then load from its address + i")
    .llvm("DAGTypeLegalizer::SplitVecOp_EXTRACT_VECTOR_ELT")
    .optional(),
    run: |function, env| {
        let mut slots = Vec::new();
        let changed = function
            .rewrite(guard::considering(|builder, id| expand(builder, env, id, &mut slots)));
        function.add_to_entry(&slots);
        Ok(changed)
    },
};

fn expand(
    builder: &mut Builder,
    env: &Environment,
    id: InstId,
    slots: &mut Vec<InstId>,
) -> Option<Value> {
    let inst = Some(&builder.function[id])
        .filter(|it| matches!(it.op, Op::ExtractElement | Op::InsertElement))?
        .clone();
    let (vector, index) =
        (&inst.operands[0], inst.operands.last().filter(|it| it.as_constant().is_none())?);
    let ty = builder.type_of(vector);
    let (lanes, lane_bits) = (ty.lanes()?, env.module.layout.bits(ty.scalar()));
    let fits_register =
        value_type(env, &ty).is_none_or(|ty| env.is_type_legal(ty) || ty.bits() <= 32);
    require!(!fits_register && lanes > 1, "{} takes [several registers|one register]", ty)?;
    require!(matches!(lane_bits, 8 | 16 | 32 | 64), "a lane [can|cannot] be loaded by itself")?;
    let is_loaded =
        builder.function.definition(vector).is_some_and(|it| matches!(it.op, Op::Load(_)));
    require!(
        inst.op == Op::InsertElement || !is_loaded,
        "{} [is not|is] in memory already",
        vector
    )?;

    let access = || Access::aligned(lane_bits / 8);
    let alloca = Op::Alloca { allocated: ty.clone(), align: access().align };
    let slot = builder.function.add_inst(inst.derive(
        alloca,
        Type::Ptr(GENERIC),
        [Value::int(Type::I32, 1)],
    ));
    slots.push(slot);
    let slot = Value::Inst(slot);
    builder.store(vector, &slot, access());
    // An index past the end gives poison, but must not touch other memory.
    let (index, last) =
        (builder.resize(CastOp::ZExt, index, Type::I64), Value::int(Type::I64, (lanes - 1).into()));
    let index = match lanes.is_power_of_two() {
        true => builder.binary(BinaryOp::And, &index, &last),
        false => builder.intrinsic("llvm.umin", Type::I64, &[index, last]),
    };
    let address = builder.emit(
        Op::GetElementPtr(ty.scalar().clone()),
        Type::Ptr(GENERIC),
        [slot.clone(), index],
    );
    if inst.op == Op::ExtractElement {
        return Some(builder.load(inst.ty.clone(), &address, access()));
    }
    builder.store(&inst.operands[1], &address, access());
    Some(builder.load(ty, &slot, access()))
}
