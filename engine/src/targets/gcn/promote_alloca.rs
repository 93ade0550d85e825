//! The LDS half of LLVM's AMDGPUPromoteAlloca.
//!
//! llc expects its input to have been through SROA, and does not run that itself. What is left on a
//! kernel's stack it moves to the LDS if there is room: an array with a slot for each work-item.

use rustc_hash::{FxHashMap, FxHashSet};

use super::convention::Budget;
use super::lds::{LDS_SIZE, LdsLayout};
use super::space;
use crate::codegen::prepare::Pass;
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{
    Access, Attribute, AttributeValue, BinaryOp, Builder, CastOp, Function, Global, InstId, Op,
    Type, Value,
};
use crate::patterns::contract::gcn::Query;

const LDS_BYTES: u64 = 1 << 16;

pub const PROMOTE_TO_LDS: Pass = Pass {
    rule: Rule::new(
        "promote-alloca-to-lds",
        "The LDS is much faster than the stack, so a kernel's scalar variables get a slot \
         there for each work-item.",
    )
    .formula("a scalar alloca -> the work-item's slot in an array in the LDS")
    .llvm("AMDGPUPromoteAlloca")
    .optional(),
    run: |function, env| {
        let may_promote = guard::consider(function, None, || require_room(function, env)).is_some();
        Ok(may_promote && promote(function, env))
    },
};

/// The launch may add LDS of its own, and the slot is found from inputs that may have been waived.
fn require_room(function: &Function, env: &Environment) -> Option<()> {
    let is_open_ended = |global: &Global| {
        global.address_space == space::LOCAL && env.module.layout.alloc_size(&global.ty) == 0
    };
    let waivers = ["dispatch-ptr", "workitem-id-x", "workitem-id-y", "workitem-id-z"];
    let is_kernel = function.calling_conv.is_kernel() && env.has(Query::isAmdHsaOS);
    require!(is_kernel, "this [is|is not] a kernel for HSA")?;
    let has_inputs =
        !waivers.iter().any(|input| function.attributes.has(&format!("amdgpu-no-{input}")));
    require!(has_inputs, "[no|an] `amdgpu-no-` attribute waives an input that finds the slot")?;
    let takes_lds = function.params.iter().any(|it| it.ty.address_space() == Some(space::LOCAL));
    let may_grow = takes_lds || env.module.globals.iter().any(is_open_ended);
    require!(!may_grow, "the launch [cannot|may] add LDS of its own")
}

/// The scalar variables that are only loaded and stored, with their sizes.
fn candidates(function: &Function, env: &Environment) -> Vec<(InstId, u64)> {
    let mut escaped = FxHashSet::default();
    for inst in function.inst_ids().map(|id| &function[id]) {
        let address =
            inst.op.access().filter(|access| access.is_simple()).and(inst.pointer_index());
        let others = inst.operands.iter().enumerate().filter(|&(index, _)| Some(index) != address);
        escaped.extend(others.filter_map(|(_, operand)| operand.as_inst()));
    }
    let size = |&id: &InstId| {
        let Op::Alloca { allocated, .. } = &function[id].op else { return None };
        let is_single = function[id].operands.iter().all(|count| count.as_u64() == Some(1));
        let is_scalar = !allocated.is_aggregate() && !allocated.is_vector();
        (is_single && is_scalar && !escaped.contains(&id))
            .then(|| (id, env.module.layout.alloc_size(allocated)))
    };
    function[function.entry()].insts.iter().filter_map(size).collect()
}

fn promote(function: &mut Function, env: &Environment) -> bool {
    let mut variables = candidates(function, env);
    if variables.is_empty() {
        return false;
    }
    // The largest go first, which keeps them all aligned.
    variables.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let mut end = u64::from(LdsLayout::new(env, function).size).next_multiple_of(16);
    let mut arrays = FxHashMap::default();
    for (id, size) in variables {
        let bytes = size * u64::from(Budget::of(env, function).workgroup_size);
        if size.is_power_of_two() && end + bytes <= LDS_BYTES {
            arrays.insert(id, (end, size));
            end += bytes;
        }
    }
    if arrays.is_empty() {
        return false;
    }
    let size =
        Attribute { name: LDS_SIZE.into(), value: AttributeValue::Text(end.to_string().into()) };
    let others = function.attributes.iter().filter(|attribute| &*attribute.name != LDS_SIZE);
    function.attributes = others.cloned().chain([size]).collect();

    let mut slot = None;
    function.rewrite(|builder, id| {
        let &(start, size) = arrays.get(&id)?;
        let slot = slot.get_or_insert_with(|| flat_workitem_id(builder));
        let offset = builder.binary_with(BinaryOp::Mul, slot, size as i64);
        let address = builder.binary_with(BinaryOp::Add, &offset, start as i64);
        Some(builder.cast(CastOp::IntToPtr, &address, Type::Ptr(space::LOCAL)))
    })
}

/// (x * size y + y) * size z + z, with the sizes from the dispatch packet.
fn flat_workitem_id(builder: &mut Builder) -> Value {
    let packet = builder.intrinsic("llvm.amdgcn.dispatch.ptr", Type::Ptr(space::CONSTANT), &[]);
    // Three 16-bit sizes and a zero follow the packet's first word.
    let [xy, size_z] = [4, 8].map(|offset| {
        let access = Access { align: Some(4), volatile: false, ordering: None, scope: None };
        let address = builder.offset_by(&packet, offset);
        builder.load(Type::I32, &address, access)
    });
    let [x, y, z] = ["x", "y", "z"]
        .map(|axis| builder.intrinsic(&format!("llvm.amdgcn.workitem.id.{axis}"), Type::I32, &[]));
    let size_y = builder.binary_with(BinaryOp::LShr, &xy, 16);
    let plane = builder.binary(BinaryOp::Mul, &size_y, &size_z);
    let planes = builder.binary(BinaryOp::Mul, &plane, &x);
    let rows = builder.intrinsic("llvm.amdgcn.mul.u24", Type::I32, &[y, size_z]);
    let before = builder.binary(BinaryOp::Add, &planes, &rows);
    builder.binary(BinaryOp::Add, &before, &z)
}
