//! The YAML note that tells the HSA runtime how to call each kernel.

use std::fmt::Write;

use super::Program;
use super::symbols::aliases_of;
use crate::codegen::Environment;
use crate::ir::{self, ConstantKind, FloatKind, Metadata, Type};
use crate::patterns::contract::gcn::Query;
use crate::targets::elf::linker_name;
use crate::targets::gcn::convention::{Clusters, Runtime, numbers};
use crate::targets::gcn::space;
use crate::targets::gcn::state::FunctionKind;

/// Keys, without their dot, and values as YAML.
type Fields = Vec<(&'static str, String)>;

/// When a hidden argument is listed. The runtime fills only those that are.
#[derive(Clone, Copy)]
enum Listed {
    Always,
    Unless(&'static str),
    WithPrintf,
    WithAddedLds,
    WithoutApertureRegisters,
    WithQueue,
}

/// Each hidden argument's name, offset and size, from code object version 5.
const HIDDEN_ARGUMENTS: &[(&str, u32, u32, Listed)] = &[
    ("block_count_x", 0, 4, Listed::Always),
    ("block_count_y", 4, 4, Listed::Always),
    ("block_count_z", 8, 4, Listed::Always),
    ("group_size_x", 12, 2, Listed::Always),
    ("group_size_y", 14, 2, Listed::Always),
    ("group_size_z", 16, 2, Listed::Always),
    ("remainder_x", 18, 2, Listed::Always),
    ("remainder_y", 20, 2, Listed::Always),
    ("remainder_z", 22, 2, Listed::Always),
    ("global_offset_x", 40, 8, Listed::Always),
    ("global_offset_y", 48, 8, Listed::Always),
    ("global_offset_z", 56, 8, Listed::Always),
    ("grid_dims", 64, 2, Listed::Always),
    ("printf_buffer", 72, 8, Listed::WithPrintf),
    ("hostcall_buffer", 80, 8, Listed::Unless("amdgpu-no-hostcall-ptr")),
    ("multigrid_sync_arg", 88, 8, Listed::Unless("amdgpu-no-multigrid-sync-arg")),
    ("heap_v1", 96, 8, Listed::Unless("amdgpu-no-heap-ptr")),
    ("default_queue", 104, 8, Listed::Unless("amdgpu-no-default-queue")),
    ("completion_action", 112, 8, Listed::Unless("amdgpu-no-completion-action")),
    ("dynamic_lds_size", 120, 4, Listed::WithAddedLds),
    ("private_base", 192, 4, Listed::WithoutApertureRegisters),
    ("shared_base", 196, 4, Listed::WithoutApertureRegisters),
    ("queue_ptr", 200, 8, Listed::WithQueue),
];

/// In version 4 each place has the first of its candidates that is wanted.
const HIDDEN_ARGUMENTS_OF_VERSION_4: &[(&str, u32, u32, Listed)] = &[
    ("global_offset_x", 0, 8, Listed::Always),
    ("global_offset_y", 8, 8, Listed::Always),
    ("global_offset_z", 16, 8, Listed::Always),
    ("printf_buffer", 24, 8, Listed::WithPrintf),
    ("hostcall_buffer", 24, 8, Listed::Unless("amdgpu-no-hostcall-ptr")),
    ("none", 24, 8, Listed::Always),
    ("default_queue", 32, 8, Listed::Unless("amdgpu-no-default-queue")),
    ("none", 32, 8, Listed::Always),
    ("completion_action", 40, 8, Listed::Unless("amdgpu-no-completion-action")),
    ("none", 40, 8, Listed::Always),
    ("multigrid_sync_arg", 48, 8, Listed::Unless("amdgpu-no-multigrid-sync-arg")),
    ("none", 48, 8, Listed::Always),
];

pub fn note(env: &Environment, programs: &[Program]) -> String {
    let mut kernels = String::new();
    for kernel in programs.iter().filter(|program| program.state.kind == FunctionKind::Kernel) {
        let own_name = &kernel.function.name;
        let other_names = aliases_of(env.module, own_name).map(|alias| &alias.name);
        for name in [own_name].into_iter().chain(other_names) {
            write_kernel(&mut kernels, env, kernel, &linker_name(name));
        }
    }
    let empty = if kernels.is_empty() { " []" } else { "" };
    let mut text = format!("\t.amdgpu_metadata\n---\namdhsa.kernels:{empty}\n{kernels}");
    let formats = env.module.named_metadata("llvm.printf.fmts").iter();
    let formats: Vec<_> = formats.filter_map(|node| node.operands().first()?.as_str()).collect();
    if !formats.is_empty() {
        _ = writeln!(text, "amdhsa.printf: {}", list(formats.into_iter().map(string)));
    }
    _ = writeln!(text, "amdhsa.target: amdgcn-amd-amdhsa--{}", env.subtarget.cpu);
    _ = writeln!(text, "amdhsa.version: [1, {}]", if is_version_4(env) { 1 } else { 2 });
    text + "...\n\t.end_amdgpu_metadata\n"
}

/// The assembler reads a number or a truth value even in quotes, unless it is tagged.
pub fn string(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !["y", "n", "yes", "no", "on", "off", "true", "false"].contains(&&*lower)
        && !["inf", "nan"].iter().any(|number| lower.starts_with(number));
    // A JSON string is a YAML one.
    format!("{}{}", if is_word { "" } else { "!str " }, serde_json::Value::from(text))
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn is_version_4(env: &Environment) -> bool {
    matches!(Runtime::of(env), Runtime::Hsa { version: ..5 })
}

fn write_kernel(text: &mut String, env: &Environment, kernel: &Program, name: &str) {
    _ = writeln!(
        text,
        "  - .name: {}\n    .symbol: {}",
        string(name),
        string(&format!("{name}.kd"))
    );
    for (key, value) in [resources(env, kernel), promises(env, kernel.function)].concat() {
        _ = writeln!(text, "    .{key}: {value}");
    }
    let mut arguments: Vec<Fields> =
        (0..kernel.function.params.len()).map(|index| argument(kernel, index)).collect();
    arguments.extend(hidden_arguments(env, kernel));
    _ = writeln!(text, "    .args:{}", if arguments.is_empty() { " []" } else { "" });
    for fields in arguments {
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!(".{key}: {value}")).collect();
        _ = writeln!(text, "      - {{ {} }}", fields.join(", "));
    }
}

fn resources(env: &Environment, kernel: &Program) -> Fields {
    let Program { state, usage, .. } = kernel;
    let has_processor_mode =
        env.query(Query::getGeneration) >= 10 && !env.has(Query::hasGFX1250Insts);
    let has_processor_mode = has_processor_mode && !is_version_4(env);
    let counts = [
        ("group_segment_fixed_size", state.lds.size, true),
        ("kernarg_segment_align", state.arguments.segment_align, true),
        ("kernarg_segment_size", state.arguments.segment_size, true),
        ("max_flat_workgroup_size", state.budget.workgroup_size, true),
        ("private_segment_fixed_size", usage.stack, true),
        ("sgpr_count", usage.total_sgprs(env).into(), true),
        ("sgpr_spill_count", state.frame.spills.0, true),
        ("vgpr_count", usage.total_vgprs(env).into(), true),
        ("vgpr_spill_count", state.frame.spills.1, true),
        ("agpr_count", usage.agprs.into(), env.has(Query::hasMAIInsts)),
        ("wavefront_size", env.query(Query::getWavefrontSize) as u32, true),
        ("workgroup_processor_mode", (!env.has(Query::isCuModeEnabled)).into(), has_processor_mode),
    ];
    let counts = counts.into_iter().filter(|&(.., exists)| exists);
    let mut fields: Fields = counts.map(|(key, count, _)| (key, count.to_string())).collect();
    if !is_version_4(env) {
        fields.push(("uses_dynamic_stack", usage.has_dynamic_stack.to_string()));
    }
    fields
}

/// What the source says of the kernel, and what the code takes for granted of its launch.
fn promises(env: &Environment, function: &ir::Function) -> Fields {
    let (attributes, mut fields) = (&function.attributes, Fields::new());
    let sizes = |node: &Metadata| list(node.operands().iter().filter_map(Metadata::as_u64));
    for (key, name) in [
        ("reqd_workgroup_size", "reqd_work_group_size"),
        ("workgroup_size_hint", "work_group_size_hint"),
    ] {
        let node = function.metadata.get(name).filter(|node| node.operands().len() == 3);
        fields.extend(node.map(|node| (key, sizes(node))));
    }
    if attributes.is_true("uniform-work-group-size") && !is_version_4(env) {
        fields.push(("uniform_work_group_size", "1".to_owned()));
    }
    let keys = ["max_num_workgroups_x", "max_num_workgroups_y", "max_num_workgroups_z"];
    for (key, count) in keys.into_iter().zip(numbers(attributes, "amdgpu-max-num-workgroups")) {
        fields.extend((count != 0 && count != u32::MAX).then(|| (key, count.to_string())));
    }
    if let Clusters::Of(sizes) = Clusters::new(attributes) {
        fields.push(("cluster_dims", list(sizes.iter())));
    }
    for kind in
        ["init", "fini"].into_iter().filter(|kind| attributes.has(&format!("device-{kind}")))
    {
        fields.push(("kind", kind.to_owned()));
    }
    if let Some(version) = env.module.named_metadata("opencl.ocl.version").first()
        && version.operands().len() == 2
    {
        fields.extend([("language", string("OpenCL C")), ("language_version", sizes(version))]);
    }
    if let Some([value, is_signed]) = function.metadata.get("vec_type_hint").map(Metadata::operands)
        && let Some(value) = value.as_constant()
    {
        fields.push((
            "vec_type_hint",
            string(&opencl_type(&value.ty, is_signed.as_u64() != Some(0))),
        ));
    }
    // A kernel that others enqueue is tied to the variable in which the runtime puts its handle.
    if let Some([handle]) = function.metadata.get("associated").map(Metadata::operands)
        && let Some(ConstantKind::Global(handle)) = handle.as_constant().map(|it| &it.kind)
        && let Some(handle) = env.module.global(handle)
        && handle.attributes.text("section") == Some(".amdgpu.kernel.runtime.handle")
    {
        fields.push(("device_enqueue_symbol", string(&linker_name(&handle.name))));
    }
    fields
}

fn opencl_type(ty: &Type, is_signed: bool) -> String {
    let element = match *ty.scalar() {
        Type::Int(8) => "char".to_owned(),
        Type::Int(16) => "short".to_owned(),
        Type::Int(32) => "int".to_owned(),
        Type::Int(64) => "long".to_owned(),
        Type::Int(bits) => format!("i{bits}"),
        Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
            kind.keyword().to_owned()
        }
        _ => return "unknown".to_owned(),
    };
    let sign = if ty.scalar().is_integer() && !is_signed { "u" } else { "" };
    format!("{sign}{element}{}", ty.lanes().map_or(String::new(), |lanes| lanes.to_string()))
}

fn argument(kernel: &Program, index: usize) -> Fields {
    let (parameter, slot) = (&kernel.function.params[index], kernel.state.arguments.slots[index]);
    let attributes = &parameter.attributes;
    // OpenCL lists a property of all arguments in one node.
    let opencl = |name| kernel.function.metadata.get(name)?.operands().get(index)?.as_str();
    let qualifiers = opencl("kernel_arg_type_qual").unwrap_or_default();
    let ty = attributes.ty("byref").unwrap_or(&parameter.ty);
    let kind = match (opencl("kernel_arg_base_type").unwrap_or_default(), ty) {
        _ if qualifiers.contains("pipe") => "pipe",
        (name, _) if name.starts_with("image") && name.ends_with("_t") => "image",
        ("sampler_t", _) => "sampler",
        ("queue_t", _) => "queue",
        (_, Type::Ptr(space::LOCAL)) => "dynamic_shared_pointer",
        (_, Type::Ptr(_)) => "global_buffer",
        _ => "by_value",
    };
    let mut fields = vec![
        ("offset", slot.offset.to_string()),
        ("size", slot.size.to_string()),
        ("value_kind", kind.to_owned()),
    ];
    if let ("global_buffer" | "dynamic_shared_pointer", &Type::Ptr(space)) = (kind, ty) {
        let names = ["generic", "global", "region", "local", "constant", "private"];
        fields.extend(names.get(space as usize).map(|&name| ("address_space", name.to_owned())));
    }
    if *ty == Type::Ptr(space::LOCAL) {
        fields.push(("pointee_align", attributes.int("align").unwrap_or(1).to_string()));
    }
    let is_numbered = parameter.name.bytes().all(|byte| byte.is_ascii_digit());
    let name = opencl("kernel_arg_name").or((!is_numbered).then_some(&*parameter.name));
    for (key, text) in [("name", name), ("type_name", opencl("kernel_arg_type"))] {
        fields.extend(text.filter(|text| !text.is_empty()).map(|text| (key, string(text))));
    }
    if let Some(access @ ("read_only" | "write_only" | "read_write")) =
        opencl("kernel_arg_access_qual")
    {
        fields.push(("access", access.to_owned()));
    }
    if parameter.ty.is_pointer() && attributes.has("noalias") {
        if attributes.has("readonly") || attributes.has("readnone") {
            fields.push(("actual_access", "read_only".to_owned()));
        } else if attributes.has("writeonly") {
            fields.push(("actual_access", "write_only".to_owned()));
        }
    }
    for key in ["is_const", "is_restrict", "is_volatile", "is_pipe"] {
        if qualifiers.split(' ').any(|qualifier| key.strip_prefix("is_") == Some(qualifier)) {
            fields.push((key, "true".to_owned()));
        }
    }
    fields
}

fn hidden_arguments(env: &Environment, kernel: &Program) -> Vec<Fields> {
    let (Program { function, state, .. }, arguments) = (kernel, &kernel.state.arguments);
    let lacks_aperture_registers = env.query(Query::getGeneration) < 9;
    let is_listed = |listed: Listed| match listed {
        Listed::Always => true,
        Listed::Unless(waiver) => !function.attributes.has(waiver),
        Listed::WithPrintf => !env.module.named_metadata("llvm.printf.fmts").is_empty(),
        Listed::WithAddedLds => {
            state.lds.has_open_array
                || function.params.iter().any(|parameter| parameter.ty == Type::Ptr(space::LOCAL))
        }
        Listed::WithoutApertureRegisters => lacks_aperture_registers,
        Listed::WithQueue => {
            lacks_aperture_registers || !function.attributes.has("amdgpu-no-queue-ptr")
        }
    };
    let all = if is_version_4(env) { HIDDEN_ARGUMENTS_OF_VERSION_4 } else { HIDDEN_ARGUMENTS };
    let mut listed = all.to_vec();
    listed.retain(|&(_, offset, size, when)| {
        offset + size <= arguments.implicit_size && is_listed(when)
    });
    listed.dedup_by_key(|&mut (_, offset, ..)| offset);
    let fields = |(name, offset, size, _): (&str, u32, u32, Listed)| {
        vec![
            ("offset", (arguments.implicit_offset + offset).to_string()),
            ("size", size.to_string()),
            ("value_kind", format!("hidden_{name}")),
        ]
    };
    listed.into_iter().map(fields).collect()
}
