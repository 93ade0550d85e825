//! The hardware registers that a driver sets before it starts a kernel or a shader.

use super::Program;
use crate::codegen::Environment;
use crate::ir::CallingConv;
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::inputs::Input;

// Registers by their byte address.
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;
const SPI_TMPRING_SIZE: u32 = 0x286e8;
pub const SPI_PS_INPUT_ENA: u32 = 0x286cc;
pub const SPI_PS_INPUT_ADDR: u32 = 0x286d0;
/// Not registers, but what Mesa takes for its statistics.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

/// A stage of the pipeline in hardware.
#[derive(Clone, Copy)]
pub struct Stage {
    pub name: &'static str,
    /// `PGM_RSRC1`, which `PGM_RSRC2` follows.
    pub resources: u32,
    /// From gfx10, the bits there for results in order, and for workgroup-processor mode.
    in_order: u32,
    processor_mode: u32,
}

impl Stage {
    pub fn of(convention: CallingConv) -> Self {
        let (name, resources, in_order, processor_mode) = match convention {
            CallingConv::AmdgpuPs => ("ps", 0xb028, 1 << 25, 0),
            CallingConv::AmdgpuVs => ("vs", 0xb128, 1 << 27, 0),
            CallingConv::AmdgpuGs => ("gs", 0xb228, 1 << 25, 1 << 27),
            CallingConv::AmdgpuEs => ("es", 0xb328, 0, 0),
            CallingConv::AmdgpuHs => ("hs", 0xb428, 1 << 24, 1 << 26),
            CallingConv::AmdgpuLs => ("ls", 0xb528, 0, 0),
            // With the bit by which waves are sure to make progress.
            _ => ("cs", 0xb848, 0b11 << 30, 1 << 29),
        };
        Self { name, resources, in_order, processor_mode }
    }

    pub fn is_compute(self) -> bool {
        self.name == "cs"
    }
}

pub fn claimed_vgprs(env: &Environment, program: &Program) -> u16 {
    program.usage.total_vgprs(env).max(program.state.budget.vector_floor)
}

/// From gfx12 the ids arrive in trap registers, which are filled only if they are asked for.
pub fn gets_workgroup_id(env: &Environment, program: &Program, axis: u8) -> bool {
    program.state.inputs.get(Input::WorkgroupId(axis)).is_some()
        || env.has(Query::hasArchitectedSGPRs)
}

/// The part of `PGM_RSRC1` that counts registers, in blocks beyond the first.
fn register_counts(env: &Environment, program: &Program) -> u32 {
    let blocks = |count: u16, granule: i64| u32::from(count).div_ceil(granule as u32) - 1;
    let vgprs = blocks(claimed_vgprs(env, program), env.query(Query::getVGPREncodingGranule));
    // From gfx10 every wave has all SGPRs.
    let is_counted = env.query(Query::getGeneration) < 10;
    vgprs | if is_counted { blocks(program.usage.total_sgprs(env), 8) << 6 } else { 0 }
}

/// `PGM_RSRC1`: the register counts and the modes.
pub fn first_resources(env: &Environment, program: &Program) -> u32 {
    let (mode, generation) = (program.state.mode, env.query(Query::getGeneration));
    let stage = Stage::of(program.function.calling_conv);
    let mut bits =
        register_counts(env, program) | mode.f32.bits() << 16 | mode.f64_f16.bits() << 18;
    if generation < 12 {
        bits |= u32::from(mode.dx10_clamp) << 21 | u32::from(mode.ieee) << 23;
    }
    if generation >= 10 {
        bits |=
            stage.in_order | if env.has(Query::isCuModeEnabled) { 0 } else { stage.processor_mode };
    }
    bits
}

fn lds_blocks(env: &Environment, program: &Program) -> u32 {
    let is_large = env.query(Query::getAddressableLocalMemorySize) > 1 << 16;
    program.state.lds.size.div_ceil(if is_large { 2048 } else { 512 })
}

/// `COMPUTE_PGM_RSRC1` and `COMPUTE_PGM_RSRC2`, which says what the hardware puts in registers.
pub fn compute_resources(env: &Environment, program: &Program) -> [u32; 2] {
    let inputs = &program.state.inputs;
    let axes = (0..3).filter(|&axis| gets_workgroup_id(env, program, axis));
    let second = u32::from(program.usage.uses_stack())
        | u32::from(inputs.user_sgprs) << 1
        | axes.map(|axis| 1 << (7 + axis)).sum::<u32>()
        | (u32::from(inputs.workitem_axes.max(1)) - 1) << 11
        | lds_blocks(env, program) << 15;
    [first_resources(env, program), second]
}

/// The part of a pixel shader's `PGM_RSRC2` that asks for LDS beyond that of its inputs.
pub fn extra_lds(env: &Environment, program: &Program) -> u32 {
    lds_blocks(env, program).div_ceil(if env.query(Query::getGeneration) >= 11 { 2 } else { 1 })
        << 8
}

/// Pairs of a register and its value, for the function that follows.
pub fn section(env: &Environment, program: &Program) -> String {
    let (state, stage) = (program.state, Stage::of(program.function.calling_conv));
    let wave_bytes = program.usage.stack.saturating_mul(env.query(Query::getWavefrontSize) as u32);
    let stack =
        wave_bytes.div_ceil(if env.query(Query::getGeneration) >= 11 { 256 } else { 1024 }) << 12;
    let mut pairs = if stage.is_compute() {
        let [first, second] = compute_resources(env, program);
        vec![(stage.resources, first), (stage.resources + 4, second), (COMPUTE_TMPRING_SIZE, stack)]
    } else {
        // The driver chooses a graphics stage's modes.
        vec![(stage.resources, register_counts(env, program)), (SPI_TMPRING_SIZE, stack)]
    };
    if let Some(inputs) = state.pixel_inputs {
        pairs.push((stage.resources + 4, extra_lds(env, program)));
        pairs.extend([(SPI_PS_INPUT_ENA, inputs.enabled), (SPI_PS_INPUT_ADDR, inputs.placed)]);
    }
    pairs.extend([(SPILLED_SGPRS, state.frame.spills.0), (SPILLED_VGPRS, state.frame.spills.1)]);
    let line = |(register, value)| format!("\t.long\t{register}\n\t.long\t{value}\n");
    let lines: String = pairs.into_iter().map(line).collect();
    format!("\t.section\t.AMDGPU.config,\"\",@progbits\n{lines}")
}
