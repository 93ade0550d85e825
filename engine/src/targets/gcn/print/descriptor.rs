//! What the runtime is told about a kernel: which inputs to load, and how much of what to reserve.

use std::fmt::Write;

use super::config::{claimed_vgprs, compute_resources, gets_workgroup_id};
use super::{Program, symbol};
use crate::codegen::Environment;
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::convention::Runtime;
use crate::targets::gcn::inputs::Input;

/// The inputs that the runtime fills, as both kinds of descriptor name them.
const USER_SGPRS: [(Input, &str); 6] = [
    (Input::PrivateSegmentBuffer, "private_segment_buffer"),
    (Input::DispatchPointer, "dispatch_ptr"),
    (Input::QueuePointer, "queue_ptr"),
    (Input::KernargPointer, "kernarg_segment_ptr"),
    (Input::DispatchId, "dispatch_id"),
    (Input::FlatScratchInit, "flat_scratch_init"),
];

/// The kernel descriptor of the HSA ABI.
pub fn directives(env: &Environment, kernel: &Program) -> String {
    let (Program { state, usage, .. }, generation) = (kernel, env.query(Query::getGeneration));
    let has_buffer = !env.has(Query::enableFlatScratch);
    let can_ask_for_stack = matches!(Runtime::of(env), Runtime::Hsa { version: 5.. });
    let has_processor_mode = generation >= 10 && !env.has(Query::hasGFX1250Insts);
    let workgroup_id = |axis| gets_workgroup_id(env, kernel, axis).into();
    // Each with its value, and whether this CPU has it.
    let fields = [
        ("group_segment_fixed_size", state.lds.size, true),
        ("private_segment_fixed_size", usage.stack, true),
        ("kernarg_size", state.arguments.segment_size, true),
        ("wavefront_size32", env.has(Query::isWave32).into(), generation >= 10),
        ("uses_dynamic_stack", usage.has_dynamic_stack.into(), can_ask_for_stack),
        ("system_sgpr_private_segment_wavefront_offset", usage.uses_stack().into(), has_buffer),
        ("enable_private_segment", usage.uses_stack().into(), !has_buffer),
        ("system_sgpr_workgroup_id_x", workgroup_id(0), true),
        ("system_sgpr_workgroup_id_y", workgroup_id(1), true),
        ("system_sgpr_workgroup_id_z", workgroup_id(2), true),
        ("system_vgpr_workitem_id", u32::from(state.inputs.workitem_axes.max(1)) - 1, true),
        ("next_free_vgpr", claimed_vgprs(env, kernel).into(), true),
        ("next_free_sgpr", usage.sgprs.min(state.budget.sgprs).into(), true),
        ("accum_offset", usage.accumulator_offset().into(), env.has(Query::hasGFX90AInsts)),
        ("float_denorm_mode_32", state.mode.f32.bits(), true),
        ("float_denorm_mode_16_64", state.mode.f64_f16.bits(), true),
        ("dx10_clamp", state.mode.dx10_clamp.into(), generation < 12),
        ("ieee_mode", state.mode.ieee.into(), generation < 12),
        ("workgroup_processor_mode", (!env.has(Query::isCuModeEnabled)).into(), has_processor_mode),
        ("forward_progress", 1, generation >= 10),
        ("user_sgpr_count", state.inputs.user_sgprs.into(), true),
    ];
    let mut text = "\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6\n".to_owned();
    _ = writeln!(text, "\t.amdhsa_kernel {}", symbol(&kernel.function.name));
    for (name, value, _) in fields.into_iter().filter(|&(.., exists)| exists) {
        _ = writeln!(text, "\t\t.amdhsa_{name} {value}");
    }
    for (input, name) in USER_SGPRS {
        if has_buffer || !matches!(input, Input::PrivateSegmentBuffer | Input::FlatScratchInit) {
            let gets = u32::from(state.inputs.get(input).is_some());
            _ = writeln!(text, "\t\t.amdhsa_user_sgpr_{name} {gets}");
        }
    }
    text + "\t.end_amdhsa_kernel\n"
}

/// Mesa reads an older descriptor, from the 256 bytes before the kernel's first instruction.
pub fn header_for_mesa(env: &Environment, kernel: &Program) -> String {
    let Program { state, usage, .. } = kernel;
    let [first, second] = compute_resources(env, kernel).map(u64::from);
    // The assembler takes these two registers only field by field.
    let bits = |register: u64, start: u32, count: u32| register >> start & ((1 << count) - 1);
    let modes =
        [("enable_dx10_clamp", bits(first, 21, 1)), ("enable_ieee_mode", bits(first, 23, 1))];
    let modes = modes.into_iter().filter(|_| env.query(Query::getGeneration) < 12);
    let fields = [
        ("granulated_workitem_vgpr_count", bits(first, 0, 6)),
        ("granulated_wavefront_sgpr_count", bits(first, 6, 4)),
        ("float_mode", bits(first, 12, 8)),
        ("enable_wgp_mode", bits(first, 29, 1)),
        ("enable_mem_ordered", bits(first, 30, 1)),
        ("enable_sgpr_private_segment_wave_byte_offset", bits(second, 0, 1)),
        ("user_sgpr_count", bits(second, 1, 5)),
        ("enable_sgpr_workgroup_id_x", bits(second, 7, 1)),
        ("enable_sgpr_workgroup_id_y", bits(second, 8, 1)),
        ("enable_sgpr_workgroup_id_z", bits(second, 9, 1)),
        ("enable_vgpr_workitem_id", bits(second, 11, 2)),
        ("granulated_lds_size", bits(second, 15, 9)),
        ("enable_wavefront_size32", env.has(Query::isWave32).into()),
        // Four bytes.
        ("private_element_size", 1),
        ("is_ptr64", 1),
        ("is_dynamic_callstack", usage.has_dynamic_stack.into()),
        ("is_xnack_enabled", env.has(Query::supportsXNACK).into()),
        ("workitem_private_segment_byte_size", usage.stack.into()),
        ("workgroup_group_segment_byte_size", state.lds.size.into()),
        ("kernarg_segment_byte_size", state.arguments.segment_size.into()),
        ("kernarg_segment_alignment", state.arguments.segment_align.max(16).ilog2().into()),
        ("wavefront_sgpr_count", usage.total_sgprs(env).into()),
        ("workitem_vgpr_count", usage.total_vgprs(env).into()),
        ("wavefront_size", env.query(Query::getWavefrontSize).ilog2().into()),
    ];
    let mut text = "\t.amd_kernel_code_t\n".to_owned();
    for (name, value) in fields.into_iter().chain(modes) {
        _ = writeln!(text, "\t\t{name} = {value}");
    }
    for (input, name) in USER_SGPRS {
        _ = writeln!(
            text,
            "\t\tenable_sgpr_{name} = {}",
            u32::from(state.inputs.get(input).is_some())
        );
    }
    text + "\t.end_amd_kernel_code_t\n"
}
