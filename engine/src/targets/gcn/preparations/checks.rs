//! What the IR can ask of a function that this target cannot give.

use crate::codegen::Environment;
use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{self, CallingConv, Denormals, Function};
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use crate::targets::gcn::convention::{Convention, Runtime};
use crate::targets::gcn::space;

pub const CHECK_INTERFACE: Pass = Pass {
    rule: Rule::new(
        "check-interface",
        "The runtime and the callers rely on a function's convention and attributes, so one \
         that cannot be kept is an error.",
    )
    .formula("a signature or attribute that the ABI cannot keep -> an error")
    .llvm("DiagnosticInfoUnsupported"),
    run: |function, env| match interface_problem(function, env)
        .or_else(|| subtarget_problem(function, env))
    {
        Some(problem) => Err(Diagnostic::error(function.name_span, problem)),
        None => Ok(false),
    },
};

pub const CHECK_ALLOCAS: Pass = Pass {
    rule: Rule::new(
        "check-allocas",
        "The stack is address space 5, so every alloca and `byval` parameter must be there.",
    )
    .formula("an alloca outside address space 5 -> an error")
    .llvm("Verifier::visitAllocaInst"),
    run: |function, _| {
        for param in function.params.iter().filter(|param| param.attributes.has("byval")) {
            let message = match Convention::of(function.calling_conv) {
                Some(Convention::Kernel) => {
                    "a kernel has no caller's stack for `byval`; use `ptr addrspace(4) byref`"
                }
                Some(Convention::Shader | Convention::Graphics) => {
                    "the graphics conventions have no `byval`"
                }
                _ if param.ty.address_space() == Some(space::PRIVATE) => continue,
                _ => "a `byval` parameter must be in address space 5, where the stack is",
            };
            return Err(Diagnostic::error(param.span, message));
        }
        let is_misplaced = |inst: &&ir::Inst| {
            matches!(inst.op, ir::Op::Alloca { .. })
                && inst.ty.address_space() != Some(space::PRIVATE)
        };
        let Some(alloca) = function.inst_ids().map(|id| &function[id]).find(is_misplaced) else {
            return Ok(false);
        };
        let name = alloca.name.as_ref().map_or(String::new(), |name| format!(" %{name}"));
        let message = format!("the alloca{name} must be in address space 5, where the stack is");
        Err(Diagnostic::error(alloca.span, message))
    },
};

pub const CHECK_DESTINATIONS: Pass = Pass {
    rule: Rule::new(
        "check-destinations",
        "An export's target and a message's number are fields of the instruction, so one that \
         the CPU cannot encode is an error.",
    )
    .formula("an export target or a message that the CPU lacks -> an error")
    .llvm("AMDGPU::Exp::isSupportedTgtId, AMDGPUAsmParser::parseSendMsg"),
    run: |function, env| {
        for id in function.inst_ids() {
            if let Some(problem) = destination_problem(&function[id], env) {
                return Err(Diagnostic::error(function[id].span, problem));
            }
        }
        Ok(false)
    },
};

/// A module is compiled for one subtarget. Flags may put another in the place of what all functions
/// state, but where the functions disagree, some would silently not get their own.
fn subtarget_problem(function: &Function, env: &Environment) -> Option<String> {
    if function.attributes.has_feature("+tgsplit") {
        return Some("the target feature `+tgsplit` is not supported".into());
    }
    let (own, other) = if env.has(Query::isWave32) { (32, 64) } else { (64, 32) };
    let [own, other] = [own, other].map(|lanes| format!("+wavefrontsize{lanes}"));
    if function.attributes.has_feature(&other)
        && env.module.definitions().any(|it| !it.attributes.has_feature(&other))
        && env.query(Query::getGeneration) >= 10
    {
        return Some(format!(
            "this function asks for `{other}`, but others in the module get `{own}`; compile it with --features={other}"
        ));
    }
    let (cpu, stated) = (&*env.subtarget.cpu, function.attributes.text("target-cpu")?);
    let is_mixed =
        || env.module.definitions().any(|it| it.attributes.text("target-cpu") == Some(cpu));
    let is_other = stated != cpu
        && is_mixed()
        && env.set.platform.cpus.cpu(stated).is_ok_and(|it| it.name != cpu);
    is_other.then(|| format!("this function is for {stated}, but others in the module are for {cpu}; compile it with --cpu {stated}"))
}

fn destination_problem(inst: &ir::Inst, env: &Environment) -> Option<String> {
    let number = inst.args().first()?.as_u64()?;
    if inst.calls("llvm.amdgcn.exp") {
        let exists = has_export_target(env.query(Query::getGeneration), number);
        return (!exists).then(|| format!("{} has no export target {number}", env.subtarget.cpu));
    }
    let bits = if inst.calls("llvm.amdgcn.s.sendmsg.rtn") {
        8
    } else if inst.calls("llvm.amdgcn.s.sendmsg") || inst.calls("llvm.amdgcn.s.sendmsghalt") {
        16
    } else {
        return None;
    };
    (number >> bits != 0).then(|| format!("the message {number} does not fit in {bits} bits"))
}

fn has_export_target(generation: i64, target: u64) -> bool {
    match target {
        // Colours, the depth, and four positions.
        0..=8 | 12..=15 => true,
        // The fifth position, and primitives.
        16 | 20 => generation >= 10,
        // The two sources of a dual blend.
        21 | 22 => generation >= 11,
        // The null target, and parameters, which later go through memory.
        9 | 32..=63 => generation < 11,
        _ => false,
    }
}

/// Attributes that change what the hardware is set up to do, with what each asks for.
const UNSUPPORTED_ATTRIBUTES: [(&str, &str); 2] = [
    ("amdgpu-gds-size", "the global data share"),
    ("amdgpu-dynamic-vgpr-block-size", "VGPRs that are allotted while the wave runs"),
];

fn interface_problem(function: &Function, env: &Environment) -> Option<String> {
    if let Some(problem) = Runtime::problem(env) {
        return Some(problem);
    }
    let Some(convention) = Convention::of(function.calling_conv) else {
        return Some(unsupported_convention(function.calling_conv));
    };
    if convention == Convention::Shader && Runtime::of(env).is_hsa() {
        let advice = "use the triple amdgcn-mesa-mesa3d or amdgcn-amd-amdpal";
        return Some(format!("the HSA runtime starts only kernels; for a shader, {advice}"));
    }
    if convention == Convention::Kernel && !function.result.is_void() {
        return Some("a kernel cannot return a value".to_owned());
    }
    if function.params.iter().any(|param| param.attributes.has("amdgpu-hidden-argument")) {
        return Some("hidden arguments that are preloaded into SGPRs are not supported".to_owned());
    }
    if function.attributes.has("naked") {
        return Some("a `naked` function is not supported".to_owned());
    }
    for (name, wish) in UNSUPPORTED_ATTRIBUTES {
        if function.attributes.text(name).is_some_and(|value| value != "0") {
            return Some(format!("\"{name}\" asks for {wish}, which is not supported"));
        }
    }
    let inputs = [true, false].map(|is_f32| function.denormal_mode(is_f32).input);
    inputs.contains(&Denormals::PositiveZero).then(|| {
        "the hardware keeps the sign when it reads a denormal as zero, so it has no \
         `positive-zero` mode for inputs"
            .to_owned()
    })
}

pub fn unsupported_convention(convention: CallingConv) -> String {
    match convention {
        CallingConv::Other => "this calling convention belongs to another architecture".to_owned(),
        _ => format!("the calling convention `{}` is not supported", convention.keyword()),
    }
}
