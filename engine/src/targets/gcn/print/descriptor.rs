//! What the runtime is told about a kernel: which inputs to load, and how much of what to reserve.

use std::fmt::Write;

use super::symbol;
use super::usage::Usage;
use crate::codegen::{Compiled, Environment};
use crate::ir::Type;
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::space;
use crate::targets::gcn::state::FunctionState;

/// VCC, the flat scratch address and the XNACK mask come after the numbered SGPRs.
const SPECIAL_SGPRS: u16 = 6;

/// The hidden arguments that every launch fills: name, offset and size.
const HIDDEN_ARGUMENTS: [(&str, u32, u32); 13] = [
    ("block_count_x", 0, 4),
    ("block_count_y", 4, 4),
    ("block_count_z", 8, 4),
    ("group_size_x", 12, 2),
    ("group_size_y", 14, 2),
    ("group_size_z", 16, 2),
    ("remainder_x", 18, 2),
    ("remainder_y", 20, 2),
    ("remainder_z", 22, 2),
    ("global_offset_x", 40, 8),
    ("global_offset_y", 48, 8),
    ("global_offset_z", 56, 8),
    ("grid_dims", 64, 2),
];

/// From gfx90a the AGPRs follow the VGPRs in one file; before, the two files are allotted alike.
fn vector_registers(env: &Environment, usage: &Usage) -> u16 {
    match usage.agprs {
        1.. if env.has("hasGFX90AInsts") => accumulator_offset(usage) + usage.agprs,
        agprs => usage.vgprs.max(agprs).max(1),
    }
}

fn accumulator_offset(usage: &Usage) -> u16 {
    usage.vgprs.max(1).next_multiple_of(4)
}

/// 0 flushes denormals and 3 keeps them.
fn denormal_mode(flushes: bool) -> u32 {
    if flushes { 0 } else { 3 }
}

/// The kernel descriptor of the HSA ABI.
pub fn directives(env: &Environment, kernel: &Compiled, usage: &Usage) -> String {
    let (state, generation) = (kernel.state.get::<FunctionState>(), env.query("getGeneration"));
    let gets = |input| u32::from(state.inputs.get(input).is_some());
    let (has_buffer, has_stack) =
        (!env.has("enableFlatScratch"), u32::from(usage.stack > 0 || usage.has_dynamic_stack));
    // From gfx12 the ids arrive in fixed registers, which are filled only if asked for.
    let workgroup_id =
        |axis| gets(Input::WorkgroupId(axis)).max(env.has("hasArchitectedSGPRs").into());
    let fields = [
        ("group_segment_fixed_size", state.lds_size, true),
        ("private_segment_fixed_size", usage.stack, true),
        ("kernarg_size", state.arguments.segment_size, true),
        ("user_sgpr_count", state.inputs.user_sgprs.into(), true),
        ("user_sgpr_private_segment_buffer", gets(Input::PrivateSegmentBuffer), has_buffer),
        ("user_sgpr_dispatch_ptr", gets(Input::DispatchPointer), true),
        ("user_sgpr_queue_ptr", gets(Input::QueuePointer), true),
        ("user_sgpr_kernarg_segment_ptr", gets(Input::KernargPointer), true),
        ("user_sgpr_dispatch_id", gets(Input::DispatchId), true),
        ("user_sgpr_flat_scratch_init", gets(Input::FlatScratchInit), has_buffer),
        ("wavefront_size32", env.has("isWave32").into(), generation >= 10),
        ("uses_dynamic_stack", usage.has_dynamic_stack.into(), true),
        ("system_sgpr_private_segment_wavefront_offset", has_stack, has_buffer),
        ("enable_private_segment", has_stack, !has_buffer),
        ("system_sgpr_workgroup_id_x", workgroup_id(0), true),
        ("system_sgpr_workgroup_id_y", workgroup_id(1), true),
        ("system_sgpr_workgroup_id_z", workgroup_id(2), true),
        ("system_vgpr_workitem_id", u32::from(state.inputs.workitem_axes.max(1)) - 1, true),
        ("next_free_vgpr", vector_registers(env, usage).into(), true),
        ("next_free_sgpr", usage.sgprs.into(), true),
        ("accum_offset", accumulator_offset(usage).into(), env.has("hasGFX90AInsts")),
        ("float_denorm_mode_32", denormal_mode(state.mode.flushes_f32), true),
        ("float_denorm_mode_16_64", denormal_mode(state.mode.flushes_f64_f16), true),
        ("dx10_clamp", state.mode.dx10_clamp.into(), generation < 12),
        ("ieee_mode", state.mode.ieee.into(), generation < 12),
    ];
    let mut text = format!(
        "\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6\n\t.amdhsa_kernel {}\n",
        symbol(&kernel.name)
    );
    for (name, value, _) in fields.into_iter().filter(|&(.., exists)| exists) {
        _ = writeln!(text, "\t\t.amdhsa_{name} {value}");
    }
    text + "\t.end_amdhsa_kernel\n"
}

/// Without the HSA runtime, the same is said as pairs of a hardware register and its value.
pub fn registers(env: &Environment, kernel: &Compiled, usage: &Usage) -> String {
    const RESOURCES_1: u32 = 0xb848;
    const RESOURCES_2: u32 = 0xb84c;
    const STACK_RING_SIZE: u32 = 0xb860;
    let (state, generation) = (kernel.state.get::<FunctionState>(), env.query("getGeneration"));
    let lanes = env.query("getWavefrontSize") as u32;
    let blocks = |count: u16, granule: u16| u32::from(count.max(1).div_ceil(granule) - 1);
    let vgpr_granule = if env.has("hasGFX1250Insts") {
        16
    } else if lanes == 32 || env.has("hasGFX90AInsts") {
        8
    } else {
        4
    };
    let sgpr_blocks = if generation < 10 { blocks(usage.sgprs + SPECIAL_SGPRS, 8) } else { 0 };
    let modes = if generation < 12 {
        u32::from(state.mode.dx10_clamp) << 21 | u32::from(state.mode.ieee) << 23
    } else {
        0
    };
    // Workgroup-processor mode, and results in order.
    let rdna = if generation >= 10 { 0b11 << 29 } else { 0 };
    let denormals = denormal_mode(state.mode.flushes_f32) << 16
        | denormal_mode(state.mode.flushes_f64_f16) << 18;
    let first = blocks(vector_registers(env, usage), vgpr_granule)
        | sgpr_blocks << 6
        | denormals
        | modes
        | rdna;
    let has_id = |&axis: &u8| {
        state.inputs.get(Input::WorkgroupId(axis)).is_some() || env.has("hasArchitectedSGPRs")
    };
    let second = u32::from(usage.stack > 0 || usage.has_dynamic_stack)
        | u32::from(state.inputs.user_sgprs) << 1
        | (0..3).filter(has_id).map(|axis| 1 << (7 + axis)).sum::<u32>()
        | (u32::from(state.inputs.workitem_axes.max(1)) - 1) << 11
        | state.lds_size.div_ceil(512) << 15;
    let stack =
        usage.stack.saturating_mul(lanes).div_ceil(if generation >= 11 { 256 } else { 1024 }) << 12;
    let pairs = [(RESOURCES_1, first), (RESOURCES_2, second), (STACK_RING_SIZE, stack)];
    let lines = pairs.map(|(register, value)| format!("\t.long\t{register}\n\t.long\t{value}\n"));
    format!("\t.section\t.AMDGPU.config,\"\",@progbits\n{}", lines.concat())
}

/// The YAML note that says how to call each kernel.
pub fn metadata(env: &Environment, kernels: &[(&Compiled, &Usage)]) -> String {
    let mut text = format!(
        "\t.amdgpu_metadata\n---\namdhsa.kernels:{}\n",
        if kernels.is_empty() { " []" } else { "" }
    );
    for &(kernel, usage) in kernels {
        let state = kernel.state.get::<FunctionState>();
        // A JSON string is a YAML one.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let name = if kernel.name.bytes().all(|byte| byte.is_ascii_digit()) {
            symbol(&kernel.name)
        } else {
            kernel.name.to_string()
        };
        _ = writeln!(
            text,
            "  - .name: {}\n    .symbol: {}",
            quoted(&name),
            quoted(&format!("{name}.kd"))
        );
        let alignment = state.arguments.slots.iter().map(|slot| slot.align).max().unwrap_or(4);
        for (key, value) in [
            ("group_segment_fixed_size", state.lds_size),
            (
                "kernarg_segment_align",
                alignment.max(if state.arguments.implicit_size > 0 { 8 } else { 4 }),
            ),
            ("kernarg_segment_size", state.arguments.segment_size),
            ("max_flat_workgroup_size", state.max_workgroup_size),
            ("private_segment_fixed_size", usage.stack),
            ("sgpr_count", (usage.sgprs + SPECIAL_SGPRS).into()),
            ("sgpr_spill_count", state.frame.spills.0),
            ("vgpr_count", vector_registers(env, usage).into()),
            ("vgpr_spill_count", state.frame.spills.1),
            ("wavefront_size", env.query("getWavefrontSize") as u32),
        ] {
            _ = writeln!(text, "    .{key}: {value}");
        }
        _ = writeln!(text, "    .uses_dynamic_stack: {}", usage.has_dynamic_stack);
        let arguments = arguments(env, kernel);
        _ = write!(
            text,
            "    .args:{}\n{arguments}",
            if arguments.is_empty() { " []" } else { "" }
        );
    }
    text + "amdhsa.version: [1, 2]\n...\n\t.end_amdgpu_metadata\n"
}

fn arguments(env: &Environment, kernel: &Compiled) -> String {
    let arguments = &kernel.state.get::<FunctionState>().arguments;
    let parameters =
        env.module.function(&kernel.name).into_iter().flat_map(|function| &function.params);
    let explicit = parameters.zip(&arguments.slots).map(|(parameter, slot)| {
        let kind = match parameter.ty {
            _ if parameter.attributes.has("byref") => "by_value",
            Type::Ptr(space::LOCAL) => "dynamic_shared_pointer, .address_space: local",
            Type::Ptr(space::CONSTANT) => "global_buffer, .address_space: constant",
            Type::Ptr(space::GLOBAL) => "global_buffer, .address_space: global",
            Type::Ptr(space::FLAT) => "global_buffer, .address_space: generic",
            _ => "by_value",
        };
        (kind.to_owned(), slot.offset, slot.size)
    });
    let hidden = HIDDEN_ARGUMENTS.iter().filter(|_| arguments.implicit_size > 0);
    let hidden = hidden.map(|&(name, offset, size)| {
        (format!("hidden_{name}"), arguments.implicit_offset + offset, size)
    });
    let line = |(kind, offset, size)| {
        format!("      - {{ .offset: {offset}, .size: {size}, .value_kind: {kind} }}\n")
    };
    explicit.chain(hidden).map(line).collect()
}
