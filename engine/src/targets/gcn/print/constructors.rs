//! Global constructors and destructors.
//!
//! The linker gathers their addresses in `.init_array` and `.fini_array`. The HSA runtime does not
//! walk those itself, but launches the kernels that the metadata calls `init` and `fini`. These are
//! written here as IR, and compiled like any other.

use std::fmt::Write;

use super::symbol;
use crate::codegen::{Compiled, Compiler, Environment, Recording, Survey};
use crate::ir::{self, ConstantKind};
use crate::source::{Diagnostic, SourceMap};
use crate::targets::gcn::convention::Runtime;
use crate::targets::gcn::lds::{LdsLayout, resolve};

const DEFAULT_PRIORITY: u64 = 65535;

/// Each list, with the word for its kernel and its section.
pub const LISTS: [(&str, &str); 2] = [("llvm.global_ctors", "init"), ("llvm.global_dtors", "fini")];

#[derive(Default)]
pub struct Constructors {
    kernels: Vec<(ir::Function, Compiled)>,
    /// The sections with the addresses.
    pub tables: String,
}

impl Constructors {
    pub fn new(env: &Environment, errors: &mut Vec<Diagnostic>) -> Self {
        let mut all = Self::default();
        for (name, kind) in LISTS {
            let Some(list) = env.module.global(name) else { continue };
            if let Err(problem) = all.add(env, list, kind) {
                errors.push(Diagnostic::error(list.span, problem));
            }
        }
        all
    }

    pub fn kernels(&self) -> impl Iterator<Item = (&ir::Function, &Compiled)> {
        self.kernels.iter().map(|(function, compiled)| (function, compiled))
    }

    fn add(&mut self, env: &Environment, list: &ir::Global, kind: &str) -> Result<(), String> {
        let entries = entries(list)?;
        if entries.is_empty() {
            return Ok(());
        }
        if !Runtime::of(env).is_hsa() {
            return Err("only the HSA runtime runs global constructors and destructors".to_owned());
        }
        if env.module.symbol(&format!("amdgcn.device.{kind}")).is_none() {
            let lds_size = |(_, name): &(u64, ir::Name)| {
                let function = env.module.function(resolve(env.module, name)?.0)?;
                Some(LdsLayout::new(env, function).size)
            };
            let lds_size = entries.iter().filter_map(lds_size).max().unwrap_or(0);
            self.kernels.push(compile(env, &walking_kernel(kind, lds_size), kind)?);
        }
        for (priority, function) in entries {
            let order =
                if priority == DEFAULT_PRIORITY { String::new() } else { format!(".{priority}") };
            _ = writeln!(self.tables, "\t.section\t.{kind}_array{order},\"aw\",@{kind}_array");
            _ = writeln!(self.tables, "\t.p2align\t3\n\t.quad\t{}", symbol(&function));
        }
        Ok(())
    }
}

/// Each priority and function, up to the first null.
fn entries(list: &ir::Global) -> Result<Vec<(u64, ir::Name)>, String> {
    let Some(ConstantKind::Aggregate(members)) = list.initializer.as_ref().map(|it| &it.kind)
    else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for member in members {
        let priority = member.member(0).and_then(|priority| priority.as_u64());
        match (priority, member.member(1).map(|function| function.kind)) {
            (_, Some(ConstantKind::Zero)) => break,
            (Some(priority), Some(ConstantKind::Global(name))) => {
                entries.push((priority.min(DEFAULT_PRIORITY), name));
            }
            _ => return Err("each entry must be a priority and a function".to_owned()),
        }
    }
    Ok(entries)
}

/// Constructors run from the first to the last, and destructors backward. There is at least one.
fn walking_kernel(kind: &str, lds_size: u32) -> String {
    let (from, to, step, called) =
        if kind == "init" { ("start", "end", 8, "at") } else { ("end", "start", -8, "next") };
    format!(
        r#"
@__{kind}_array_start = external addrspace(1) constant [0 x ptr]
@__{kind}_array_end = external addrspace(1) constant [0 x ptr]

define weak_odr amdgpu_kernel void @amdgcn.device.{kind}() "device-{kind}"
    "amdgpu-flat-work-group-size"="1,1" "amdgpu-lds-size"="{lds_size}" {{
entry:
  br label %each
each:
  %at = phi ptr addrspace(1) [ @__{kind}_array_{from}, %entry ], [ %next, %each ]
  %next = getelementptr i8, ptr addrspace(1) %at, i64 {step}
  %function = load ptr, ptr addrspace(1) %{called}, !invariant.load !0
  call void %function()
  %is_last = icmp eq ptr addrspace(1) %next, @__{kind}_array_{to}
  br i1 %is_last, label %done, label %each
done:
  ret void
}}
!0 = !{{}}
"#
    )
}

fn compile(env: &Environment, text: &str, kind: &str) -> Result<(ir::Function, Compiled), String> {
    let mut sources = SourceMap::default();
    let file = sources.add("constructors.ll", text);
    let mut module = ir::parse(&sources, file).module;
    module.layout = env.module.layout.clone();
    module.named_metadata = env.module.named_metadata.clone();
    let function = ir::Function::clone(&module.functions[0]);
    let failure =
        |error: Diagnostic| format!("the kernel that runs these fails: {}", error.message);
    let survey = &Survey::default();
    let compiler =
        Compiler::new(Environment { module: &module, survey, ..*env }).map_err(failure)?;
    let outcome = compiler.compile(&function, Recording::OutputOnly).outcome;
    let mut compiled = outcome.map_err(|it| failure(it.diagnostic))?;
    // Labels carry the function's number, which one in the real module has too.
    for line in &mut compiled.listing.lines {
        line.text = line.text.replace(".LBB0", &format!(".L{kind}"));
        line.text = line.text.replace(".Lfunc_end0", &format!(".Lfunc_end_{kind}"));
    }
    Ok((function, compiled))
}
