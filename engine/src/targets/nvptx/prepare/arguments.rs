//! Pointer parameters.
//!
//! The host can hand a kernel only pointers into global memory. A `byval` pointer is a fiction of
//! the IR: the bytes themselves are the parameter, in read-only parameter space.

use rustc_hash::FxHashMap;

use super::pointers::there_and_back;
use crate::codegen::Environment;
use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{self, Builder, CastOp, InstId, Op, Type, Uses, Value};
use crate::targets::nvptx::intrinsics::PARAMETER_ADDRESS;
use crate::targets::nvptx::spaces::{GENERIC, GLOBAL, LOCAL, PARAMETER};
use crate::targets::nvptx::state::is_opencl;

pub const LOWER_ARGUMENTS: Pass = Pass {
    rule: Rule::new(
        "nvptx-lower-args",
        "A kernel's pointers point to global memory, and a struct passed by value is read where \
         it is.",
    ),
    run: |function, env| Ok(lower_arguments(function, env)),
};

/// What the function does with a `byval` parameter.
#[derive(Default)]
struct Reads {
    /// Each load through it, with its offset if that is a constant.
    loads: Vec<(InstId, Option<i64>)>,
    is_copied_from: bool,
    /// It is written, or the pointer goes where it cannot be followed.
    escapes: bool,
}

fn reads_of(function: &ir::Function, uses: &Uses, env: &Environment, parameter: usize) -> Reads {
    let mut reads = Reads::default();
    let mut pending = vec![(Value::Param(parameter), Some(0i64))];
    while let Some((pointer, offset)) = pending.pop() {
        for &id in uses.of(&pointer) {
            let user = &function[id];
            match &user.op {
                Op::Load(_) => reads.loads.push((id, offset)),
                Op::GetElementPtr(source) if !user.ty.is_vector() => {
                    let indices: Option<Vec<i64>> =
                        user.operands[1..].iter().map(Value::as_i64).collect();
                    let added =
                        indices.map(|indices| env.module.layout.constant_offset(source, &indices));
                    pending
                        .push((Value::Inst(id), offset.zip(added).map(|(a, b)| a.wrapping_add(b))));
                }
                Op::Cast(CastOp::Bitcast) => pending.push((Value::Inst(id), offset)),
                Op::Cast(CastOp::AddrSpaceCast) if user.ty == Type::Ptr(PARAMETER) => {
                    reads.is_copied_from = true
                }
                _ if user.calls("llvm.memcpy") && user.operands[0] != pointer => {
                    reads.is_copied_from = true
                }
                _ if user.is_hint() => {}
                _ => reads.escapes = true,
            }
        }
    }
    reads
}

fn parameter_address(builder: &mut Builder, index: usize) -> Value {
    builder.intrinsic(
        PARAMETER_ADDRESS,
        Type::Ptr(PARAMETER),
        &[Value::int(Type::I32, index as i64)],
    )
}

/// How a parameter's uses come to see where it points.
#[derive(Clone, Copy)]
enum Treatment {
    PointsInto(u32),
    InParameterSpace,
    CopyToStack,
}

fn lower_arguments(function: &mut ir::Function, env: &Environment) -> bool {
    let is_kernel = function.calling_conv.is_kernel();
    let points_to_global = is_kernel && !is_opencl(env);
    let uses = Uses::new(function);
    let mut treatments = Vec::new();
    // The loads that name their parameter directly, and those that give a pointer from the host.
    let mut direct: FxHashMap<InstId, (usize, i64)> = FxHashMap::default();
    let mut from_host = rustc_hash::FxHashSet::default();
    for (index, param) in function.params.iter().enumerate() {
        let users = uses.of(&Value::Param(index));
        if !param.attributes.has("byval") {
            if param.ty == Type::Ptr(GENERIC) && points_to_global && !users.is_empty() {
                treatments.push((index, Treatment::PointsInto(GLOBAL)));
            }
            let is_pointer_in_disguise =
                |&id: &InstId| function[id].op == Op::Cast(CastOp::IntToPtr);
            from_host.extend(users.iter().filter(|_| users.iter().all(is_pointer_in_disguise)));
            continue;
        }
        let reads = reads_of(function, &uses, env, index);
        let is_constant = is_grid_constant(function, env, index) && env.has("hasCvtaParam");
        let stays = !reads.escapes || (is_kernel && is_constant);
        let is_simple =
            !reads.is_copied_from && reads.loads.iter().all(|(_, offset)| offset.is_some());
        let treatment = match () {
            _ if stays && is_kernel => Treatment::InParameterSpace,
            _ if is_kernel => Treatment::CopyToStack,
            _ => Treatment::PointsInto(LOCAL),
        };
        if stays && (is_kernel || is_simple) {
            direct.extend(
                reads.loads.iter().filter_map(|&(id, offset)| Some((id, (index, offset?)))),
            );
            from_host.extend(reads.loads.iter().map(|&(id, _)| id));
        }
        if param.ty == Type::Ptr(GENERIC) && !users.is_empty() {
            treatments.push((index, treatment));
        }
    }

    let first = function[function.entry()].insts[0];
    let mut stand_ins: FxHashMap<usize, Value> = FxHashMap::default();
    let replaced = function.rewrite(|builder, id| {
        if id == first {
            stand_ins.extend(
                treatments.iter().map(|&(index, it)| (index, treat(builder, env, index, it))),
            );
        }
        for operand in &mut builder.function[id].operands {
            if let Value::Param(index) = *operand {
                *operand = stand_ins.get(&index).unwrap_or(operand).clone();
            }
        }
        if let Some(&(index, offset)) = direct.get(&id) {
            let base = parameter_address(builder, index);
            builder.function[id].operands[0] = builder.offset(&base, Value::int(Type::I64, offset));
        }
        let is_global = points_to_global
            && from_host.contains(&id)
            && builder.function[id].ty == Type::Ptr(GENERIC);
        is_global.then(|| {
            let inst = builder.function[id].clone();
            let copy = builder.function.add_inst(inst);
            builder.place(copy);
            there_and_back(builder, &Value::Inst(copy), GLOBAL)
        })
    });
    replaced || !treatments.is_empty()
}

/// `__grid_constant__` promises that the kernel never writes the parameter.
fn is_grid_constant(function: &ir::Function, env: &Environment, index: usize) -> bool {
    let mut listed =
        env.module.annotations(&function.name, "grid_constant").flat_map(ir::Metadata::operands);
    let attributes = &function.params[index].attributes;
    attributes.has("nvvm.grid_constant")
        || listed.any(|number| number.as_u64() == Some(index as u64 + 1))
}

fn treat(builder: &mut Builder, env: &Environment, index: usize, treatment: Treatment) -> Value {
    let attributes = builder.function.params[index].attributes.clone();
    match (treatment, attributes.ty("byval")) {
        (Treatment::PointsInto(space), _) => there_and_back(builder, &Value::Param(index), space),
        (Treatment::CopyToStack, Some(ty)) => {
            let layout = &env.module.layout;
            let align = attributes.int("align").unwrap_or(1).max(layout.align(ty));
            let alloca = Op::Alloca { allocated: ty.clone(), align: Some(align) };
            let copy = builder.emit(alloca, Type::Ptr(GENERIC), [Value::int(Type::I32, 1)]);
            let size = Value::int(Type::I64, layout.alloc_size(ty) as i64);
            let arguments =
                [copy.clone(), parameter_address(builder, index), size, Value::int(Type::I1, 0)];
            let transfer = builder.intrinsic("llvm.memcpy", Type::Void, &arguments);
            if let Some(Op::Call(call)) = transfer.as_inst().map(|id| &mut builder.function[id].op)
            {
                let aligned =
                    ir::Attribute { name: "align".into(), value: ir::AttributeValue::Int(align) };
                std::sync::Arc::make_mut(call).arg_attributes[..2]
                    .fill([aligned].into_iter().collect());
            }
            copy
        }
        _ => {
            let address = parameter_address(builder, index);
            builder.cast(CastOp::AddrSpaceCast, &address, Type::Ptr(GENERIC))
        }
    }
}
