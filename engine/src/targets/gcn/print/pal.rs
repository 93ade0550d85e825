//! PAL's note, which describes one pipeline: a function for each stage, and the registers to set.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Program;
use super::config::{
    SPI_PS_INPUT_ADDR, SPI_PS_INPUT_ENA, Stage, claimed_vgprs, compute_resources, extra_lds,
    first_resources,
};
use super::metadata::string;
use crate::codegen::Environment;
use crate::ir::CallingConv;
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use crate::targets::elf::linker_name;
use crate::targets::gcn::state::FunctionKind;

const COMPUTE_DISPATCH_INITIATOR: u32 = 0xb800;
const SPI_PS_IN_CONTROL: u32 = 0x286d8;
const VGT_SHADER_STAGES_EN: u32 = 0x28b54;

pub fn note(env: &Environment, programs: &[Program], errors: &mut Vec<Diagnostic>) -> String {
    for name in ["amdgpu.pal.metadata", "amdgpu.pal.metadata.msgpack"] {
        if !env.module.named_metadata(name).is_empty() {
            let place = programs.first().map(|program| program.function.name_span);
            let message = format!("the module's own `!{name}` cannot be merged with this code's");
            errors.push(Diagnostic::error(place, message));
        }
    }
    let (callable, entries): (Vec<_>, Vec<_>) =
        programs.iter().partition(|program| program.state.kind == FunctionKind::Callable);
    // A pipeline has one function for each stage. As in llc, it is the last.
    let stages: BTreeMap<&str, &Program> = entries
        .into_iter()
        .map(|program| (Stage::of(program.function.calling_conv).name, program))
        .collect();
    let counts = |program: &Program| {
        let (sgprs, vgprs) = (program.usage.total_sgprs(env), claimed_vgprs(env, program));
        let agprs = format!(", .agpr_count: {}", program.usage.agprs);
        let agprs = if env.has(Query::hasMAIInsts) { &agprs } else { "" };
        format!(".sgpr_count: {sgprs}, .vgpr_count: {vgprs}{agprs}")
    };
    let name = |program: &Program| string(&linker_name(&program.function.name));

    let mut registers = BTreeMap::<u32, u32>::new();
    for (register, bits) in stages.values().flat_map(|program| settings(env, program)) {
        *registers.entry(register / 4).or_default() |= bits;
    }
    let registers = registers.iter().map(|(register, bits)| format!("{register:#x}: {bits:#x}"));
    let stages = stages.iter().map(|(stage, program)| {
        format!(
            ".{stage}: {{ .entry_point: _amdgpu_{stage}_main, .entry_point_symbol: {}, \
             .scratch_memory_size: {}, {} }}",
            name(program),
            program.usage.stack,
            counts(program)
        )
    });
    let functions = callable.into_iter().map(|program| {
        let stack = program.usage.stack;
        format!(
            "{}: {{ .backend_stack_size: {stack}, .stack_frame_size_in_bytes: {stack}, \
             .lds_size: {}, {} }}",
            name(program),
            program.state.lds.size,
            counts(program)
        )
    });
    let mut text = "\t.amdgpu_pal_metadata\n---\namdpal.pipelines:\n  -\n".to_owned();
    write_map(&mut text, "registers", registers.collect());
    write_map(&mut text, "hardware_stages", stages.collect());
    write_map(&mut text, "shader_functions", functions.collect());
    text + "...\n\t.end_amdgpu_pal_metadata\n"
}

fn write_map(text: &mut String, key: &str, entries: Vec<String>) {
    _ = writeln!(text, "    .{key}:{}", if entries.is_empty() { " {}" } else { "" });
    for entry in entries {
        _ = writeln!(text, "      {entry}");
    }
}

/// Registers by their byte address, with the bits to set in each.
fn settings(env: &Environment, program: &Program) -> Vec<(u32, u32)> {
    let convention = program.function.calling_conv;
    let stage = Stage::of(convention);
    let [first, second] = match stage.is_compute() {
        true => compute_resources(env, program),
        false => [first_resources(env, program), program.usage.uses_stack().into()],
    };
    let mut settings = vec![(stage.resources, first), (stage.resources + 4, second)];
    if let Some(inputs) = program.state.pixel_inputs {
        settings.push((stage.resources + 4, extra_lds(env, program)));
        settings.extend([(SPI_PS_INPUT_ENA, inputs.enabled), (SPI_PS_INPUT_ADDR, inputs.placed)]);
    }
    let for_wave32 = match convention {
        CallingConv::AmdgpuHs => Some((VGT_SHADER_STAGES_EN, 1 << 21)),
        CallingConv::AmdgpuGs => Some((VGT_SHADER_STAGES_EN, 1 << 22)),
        CallingConv::AmdgpuVs => Some((VGT_SHADER_STAGES_EN, 1 << 23)),
        CallingConv::AmdgpuPs => Some((SPI_PS_IN_CONTROL, 1 << 15)),
        _ => stage.is_compute().then_some((COMPUTE_DISPATCH_INITIATOR, 1 << 15)),
    };
    settings.extend(for_wave32.filter(|_| env.has(Query::isWave32)));
    settings
}
