//! What the IR can ask of a function that this target cannot give.

use crate::codegen::Environment;
use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{self, CallingConv, Denormals, Function};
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
    run: |function, env| match interface_problem(function, env) {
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
