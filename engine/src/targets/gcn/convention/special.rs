//! Reading what the hardware or the caller left in registers.

use super::grid::workgroup_id;
use crate::codegen::Context;
use crate::dag::{Opcode, Register, Value, ValueType};
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::state::FunctionKind;
use crate::targets::gcn::values::{I32, I64, state};

const ID_BITS: u32 = 10;

/// What `register` held when the function began. Any block may ask.
pub fn live_in(cx: &mut Context, register: Register, ty: ValueType) -> Result<Value, Diagnostic> {
    let listed = cx.machine.live_ins.iter().find(|&&(physical, _)| physical == register);
    let copy = match listed {
        Some(&(_, copy)) => copy,
        None => {
            let copy =
                cx.new_register(ty, matches!(register, Register::Numbered { file: 'v', .. }))?;
            cx.machine.live_ins.push((register, copy));
            copy
        }
    };
    Ok(cx.read_register(copy))
}

/// `None` if the function has waived the input, or is of a kind that lacks it.
pub fn read_input(cx: &mut Context, input: Input) -> Option<Value> {
    let is_kernel = state(cx).kind == FunctionKind::Kernel;
    match (input, state(cx).inputs.get(input)) {
        (_, Some(register @ Register::Numbered { count, .. })) => {
            live_in(cx, register, if count == 2 { I64 } else { I32 }).ok()
        }
        (Input::ImplicitArgumentPointer, _) if is_kernel => {
            let (segment, offset) =
                (read_input(cx, Input::KernargPointer)?, state(cx).arguments.implicit_offset);
            Some(cx.offset(segment, offset))
        }
        (Input::WorkgroupId(axis), _) if cx.env.has(Query::hasArchitectedSGPRs) => {
            workgroup_id(cx, axis)
        }
        (Input::PackedWorkitemIds, _) if is_kernel => {
            let field = |axis: u8| {
                let id = read_input(cx, Input::WorkitemId(axis))?;
                Some(cx.shl(id, ID_BITS * u32::from(axis)))
            };
            let fields: Vec<Value> = (0..3).filter_map(field).collect();
            fields.into_iter().reduce(|packed, field| cx.binary(Opcode::Or, packed, field))
        }
        _ => None,
    }
}

pub fn workitem_id(cx: &mut Context, axis: u8) -> Option<Value> {
    let sizes = cx.function.metadata.get("reqd_work_group_size");
    let required = |axis: u8| sizes?.operands().get(usize::from(axis))?.as_u64();
    let largest =
        required(axis).unwrap_or(state(cx).budget.workgroup_size.into()).saturating_sub(1);
    let is_flat = state(cx).kind == FunctionKind::Kernel && [1, 2].map(required) == [Some(1); 2];
    if largest == 0 {
        return Some(cx.constant(0, I32));
    }
    let inputs = &state(cx).inputs;
    let id = if inputs.get(Input::PackedWorkitemIds).is_none() {
        read_input(cx, Input::WorkitemId(axis))?
    } else if (inputs.workitem_axes == 1 || is_flat) && axis == 0 {
        // The fields of the other axes are zero.
        read_input(cx, Input::PackedWorkitemIds)?
    } else {
        let ids = read_input(cx, Input::PackedWorkitemIds)?;
        let lowered = cx.srl(ids, ID_BITS * u32::from(axis));
        return Some(cx.zext_in_reg(lowered, ID_BITS));
    };
    let bits = cx.type_leaf(ValueType::int(largest.ilog2() + 1));
    Some(cx.binary(Opcode::AssertZext, id, bits))
}
