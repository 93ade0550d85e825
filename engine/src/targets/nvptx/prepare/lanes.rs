//! Lanes at a variable index.

use crate::codegen::build::value_type;
use crate::codegen::prepare::Pass;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{Access, BinaryOp, Builder, CastOp, InstId, Op, Type, Uses, Value};
use crate::targets::nvptx::spaces::{GENERIC, PARAMETER};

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
        let (mut slots, uses) = (Vec::new(), Uses::new(function));
        let changed = function
            .rewrite(guard::considering(|builder, id| expand(builder, env, &uses, id, &mut slots)));
        function.add_to_entry(&slots);
        Ok(changed)
    },
};

/// The address and the alignment of a vector that was just loaded for this one use.
fn fresh_source(builder: &Builder, uses: &Uses, vector: &Value) -> Option<(Value, u64)> {
    let (function, load) = (&*builder.function, vector.as_inst()?);
    let Op::Load(access) = &function[load].op else { return None };
    let is_harmless = |op: &Op| {
        matches!(op, Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_) | Op::ICmp(_) | Op::Select)
            || matches!(op, Op::Load(it) if it.is_simple())
    };
    let mut so_far = function[builder.block()].insts.iter().rev();
    let is_fresh = so_far.find(|&&id| id == load || !is_harmless(&function[id].op)) == Some(&load);
    let pointer = &function[load].operands[0];
    let is_parameter = function.type_of(pointer).address_space() == Some(PARAMETER);
    let is_usable = is_fresh && access.is_simple() && !is_parameter && uses.of(vector).len() == 1;
    is_usable.then(|| (pointer.clone(), access.align.unwrap_or(1)))
}

fn expand(
    builder: &mut Builder,
    env: &Environment,
    uses: &Uses,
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
    let access = || Access::aligned(lane_bits / 8);
    let source = fresh_source(builder, uses, vector).filter(|_| inst.op == Op::ExtractElement);
    let (slot, align) = source.unwrap_or_else(|| {
        let alloca = Op::Alloca { allocated: ty.clone(), align: access().align };
        let slot = builder.function.add_inst(inst.derive(
            alloca,
            Type::Ptr(GENERIC),
            [Value::int(Type::I32, 1)],
        ));
        slots.push(slot);
        builder.store(vector, &Value::Inst(slot), access());
        (Value::Inst(slot), lane_bits / 8)
    });
    let access = || Access::aligned(align.min(lane_bits / 8));

    // An index past the end gives poison, but must not touch other memory.
    let (index, last) =
        (builder.resize(CastOp::ZExt, index, Type::I64), Value::int(Type::I64, (lanes - 1).into()));
    let index = match lanes.is_power_of_two() {
        true => builder.binary(BinaryOp::And, &index, &last),
        false => builder.intrinsic("llvm.umin", Type::I64, &[index, last]),
    };
    let address = builder.emit(
        Op::GetElementPtr(ty.scalar().clone()),
        builder.type_of(&slot),
        [slot.clone(), index],
    );
    if inst.op == Op::ExtractElement {
        return Some(builder.load(inst.ty.clone(), &address, access()));
    }
    builder.store(&inst.operands[1], &address, access());
    Some(builder.load(ty, &slot, access()))
}
