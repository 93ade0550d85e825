//! Pointer parameters.
//!
//! The host can hand a kernel only pointers into global memory. A `byval` pointer is a fiction of
//! the IR: the bytes themselves are the parameter, in read-only parameter space.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pointers::there_and_back;
use crate::codegen::prepare::{Pass, underlying_object};
use crate::codegen::{Environment, fact, guard, refuse, require};
use crate::dag::Rule;
use crate::ir::{self, Builder, CastOp, Constant, ConstantKind, InstId, Op, Type, Uses, Value};
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::abi::Signature;
use crate::targets::nvptx::print::parameter_name;
use crate::targets::nvptx::spaces::{GENERIC, GLOBAL, LOCAL, PARAMETER};
use crate::targets::nvptx::state::is_opencl;

pub const LOWER_ARGUMENTS: Pass = Pass {
    rule: Rule::new(
        "nvptx-lower-args",
        "A kernel's pointers point to global memory, and a struct passed by value is read \
         where it is.",
    )
    .formula(
        "a byval parameter -> a copy in local memory; a load of it -> a read of parameter \
         space",
    )
    .llvm("NVPTXLowerArgs"),
    run: |function, env| Ok(lower_arguments(function, env)),
};

/// The most bytes of a parameter that are copied without a loop.
const LONGEST_INLINE_COPY: u64 = 127;

/// What the function does with a `byval` parameter.
#[derive(Default)]
struct Reads {
    /// Each instruction that reads through it, the pointer that it uses, and that pointer's offset if
    /// the instruction can name the parameter instead.
    readers: Vec<(InstId, Value, Option<i64>)>,
    /// The selects and phis in which the pointer meets others.
    merges: FxHashSet<InstId>,
    /// The first that writes it, or that takes the pointer where it cannot be followed.
    escape: Option<InstId>,
}

fn reads_of(function: &ir::Function, uses: &Uses, env: &Environment, parameter: usize) -> Reads {
    let mut reads = Reads::default();
    let mut pending = vec![(Value::Param(parameter), Some(0i64))];
    while let Some((pointer, offset)) = pending.pop() {
        for &id in uses.of(&pointer) {
            let user = &function[id];
            let is_passed_by_value = |call: &ir::Call| {
                let mut arguments = user.args().iter().zip(&call.arg_attributes);
                arguments
                    .all(|(argument, attributes)| *argument != pointer || attributes.has("byval"))
            };
            match &user.op {
                Op::Load(_) => reads.readers.push((id, pointer.clone(), offset)),
                Op::GetElementPtr(source) if !user.ty.is_vector() => {
                    let indices: Option<Vec<i64>> =
                        user.operands[1..].iter().map(Value::as_i64).collect();
                    let added =
                        indices.map(|indices| env.module.layout.constant_offset(source, &indices));
                    pending
                        .push((Value::Inst(id), offset.zip(added).map(|(a, b)| a.wrapping_add(b))));
                }
                Op::Cast(CastOp::Bitcast) => pending.push((Value::Inst(id), offset)),
                Op::Select | Op::Phi(_) => {
                    pending.extend(reads.merges.insert(id).then_some((Value::Inst(id), None)));
                }
                Op::Cast(CastOp::AddrSpaceCast) if user.ty == Type::Ptr(PARAMETER) => {
                    reads.readers.push((id, pointer.clone(), None));
                }
                _ if user.calls("llvm.memcpy") && user.operands[0] != pointer => {
                    reads.readers.push((id, pointer.clone(), None));
                }
                _ if user.is_hint() => {}
                Op::Call(call)
                    if user.args().contains(&pointer)
                        && is_passed_by_value(call)
                        && offset.is_some() =>
                {
                    reads.readers.push((id, pointer.clone(), offset));
                    // Like llc, a kernel hands on only a copy, or a grid constant.
                    if function.calling_conv.is_kernel() {
                        reads.escape = reads.escape.or(Some(id));
                    }
                }
                _ => reads.escape = reads.escape.or(Some(id)),
            }
        }
    }
    reads
}

/// Whether all uses of a `byval` parameter can read it in parameter space.
fn require_in_place(
    function: &ir::Function,
    env: &Environment,
    index: usize,
    reads: &Reads,
) -> Option<()> {
    let (param, has_cvta) = (Value::Param(index), env.has(Query::hasCvtaParam));
    if function.calling_conv.is_kernel() && is_grid_constant(function, env, index) && has_cvta {
        return fact!("{} is a grid constant, so its address may go anywhere", param);
    }
    if let Some(id) = reads.escape {
        let verb =
            if function[id].op.access().is_some() { "writes to or saves" } else { "is given" };
        return refuse!(
            "{} {} a pointer into {}, and parameter space is read-only, so {} needs a \
             local copy",
            id,
            verb,
            param,
            param
        );
    }
    match reads.merges.iter().min() {
        // What meets other pointers must be a generic one.
        Some(id) => require!(
            has_cvta || meet_only_one_another(function, env),
            "{} chooses among pointers into {}, which [`cvta.param` allows|needs a local copy \
             before sm_70 and PTX 7.7, for want of `cvta.param`]",
            id,
            param
        ),
        None => fact!("{} is only read", param),
    }
}

/// Whether the `byval` parameters of a kernel are only read, and are chosen only among themselves.
/// Then no pointer to them is ever generic.
fn meet_only_one_another(function: &ir::Function, env: &Environment) -> bool {
    let (uses, is_byval) =
        (Uses::new(function), |index: usize| function.params[index].attributes.has("byval"));
    let all: Vec<Reads> = (0..function.params.len())
        .filter(|&it| is_byval(it))
        .map(|it| reads_of(function, &uses, env, it))
        .collect();
    let merges: FxHashSet<InstId> =
        all.iter().flat_map(|reads| reads.merges.iter().copied()).collect();
    let is_theirs = |pointer: &Value| match underlying_object(function, pointer) {
        Value::Param(index) => is_byval(index),
        other => other.as_inst().is_some_and(|id| merges.contains(&id)),
    };
    let mut chosen = merges
        .iter()
        .flat_map(|&id| &function[id].operands)
        .filter(|it| function.type_of(it).is_pointer());
    function.calling_conv.is_kernel()
        && all.iter().all(|reads| reads.escape.is_none())
        && chosen.all(is_theirs)
}

/// A constant, so that every block names the parameter itself. Outside a kernel, its address in a
/// register would mean a copy in local memory.
fn parameter_address(
    function: &ir::Function,
    env: &Environment,
    index: usize,
    offset: i64,
) -> Constant {
    let name = parameter_name(env.module, &function.name, index);
    let start = Constant { ty: Type::Ptr(PARAMETER), kind: ConstantKind::Global(name.into()) };
    if offset == 0 {
        return start;
    }
    expression(
        Op::GetElementPtr(Type::I8),
        Type::Ptr(PARAMETER),
        vec![start, Constant::int(Type::I64, offset)],
    )
}

fn expression(op: Op, ty: Type, operands: Vec<Constant>) -> Constant {
    Constant { ty, kind: ConstantKind::Expr { op, flags: ir::Flags::empty(), operands } }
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
    // The instructions that name their parameter directly, and those that give a pointer from the host.
    let mut direct: FxHashMap<InstId, Vec<(Value, usize, i64)>> = FxHashMap::default();
    let mut from_host = FxHashSet::default();
    for (index, param) in function.params.iter().enumerate() {
        let users = uses.of(&Value::Param(index));
        if !param.attributes.has("byval") {
            if param.ty == Type::Ptr(GENERIC) && points_to_global && !users.is_empty() {
                treatments.push((index, Treatment::PointsInto(GLOBAL)));
            }
            let is_pointer_in_disguise =
                |&id: &InstId| function[id].op == Op::Cast(CastOp::IntToPtr);
            if users.iter().all(is_pointer_in_disguise) {
                from_host.extend(users.iter().copied());
            }
            continue;
        }
        let reads = reads_of(function, &uses, env, index);
        let first = function[function.entry()].insts[0];
        let needs_copy = guard::consider(function, reads.escape.unwrap_or(first), || {
            fact!("a copy of {} would be made before {}", Value::Param(index), first);
            guard::unless(|| require_in_place(function, env, index, &reads))
        });
        let stays = needs_copy.is_none();
        let is_simple = reads.readers.iter().all(|(.., offset)| offset.is_some());
        let treatment = match () {
            _ if stays && is_kernel => Treatment::InParameterSpace,
            _ if is_kernel => Treatment::CopyToStack,
            _ => Treatment::PointsInto(LOCAL),
        };
        if stays && (is_kernel || is_simple) {
            for (id, pointer, offset) in reads.readers {
                from_host.extend(reads.merges.is_empty().then_some(id));
                direct.entry(id).or_default().extend(offset.map(|offset| (pointer, index, offset)));
            }
        }
        if param.ty == Type::Ptr(GENERIC) && !users.is_empty() {
            treatments.push((index, treatment));
        }
    }

    let signature = Signature::of_function(env, function);
    for (id, pointers) in direct {
        for (pointer, index, offset) in pointers {
            let mut address = parameter_address(function, env, index, offset);
            if let Op::Load(access) = &mut function[id].op {
                let known =
                    1 << (signature.parameters[index].align | offset as u64).trailing_zeros();
                access.align = Some(access.align.unwrap_or(1).max(known));
            } else {
                address =
                    expression(Op::Cast(CastOp::AddrSpaceCast), Type::Ptr(GENERIC), vec![address]);
            }
            let operands = function[id].operands.iter_mut();
            operands
                .filter(|operand| **operand == pointer)
                .for_each(|it| *it = address.clone().into());
        }
    }

    let first = function[function.entry()].insts[0];
    let mut stand_ins: FxHashMap<usize, Value> = FxHashMap::default();
    let replaced = function.rewrite(|builder, id| {
        if id == first {
            for &(index, treatment) in &treatments {
                builder.span = builder.function.params[index].span;
                stand_ins.insert(index, treat(builder, env, index, treatment));
            }
            builder.span = builder.function[id].span;
        }
        for operand in &mut builder.function[id].operands {
            if let Value::Param(index) = *operand {
                *operand = stand_ins.get(&index).unwrap_or(operand).clone();
            }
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
            let arguments = [
                copy.clone(),
                Value::from(parameter_address(builder.function, env, index, 0)),
                size,
                Value::int(Type::I1, 0),
            ];
            let is_short = layout.alloc_size(ty) <= LONGEST_INLINE_COPY;
            let name = if is_short { "llvm.memcpy.inline" } else { "llvm.memcpy" };
            let transfer = builder.intrinsic(name, Type::Void, &arguments);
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
            let address = Value::from(parameter_address(builder.function, env, index, 0));
            builder.cast(CastOp::AddrSpaceCast, &address, Type::Ptr(GENERIC))
        }
    }
}
