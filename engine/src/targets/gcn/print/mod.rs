//! GCN assembly, with the directives that `llvm-mc` needs to make a code object of it.

mod config;
mod constructors;
mod data;
mod descriptor;
mod instruction;
mod metadata;
mod pal;
mod symbols;
pub(super) mod usage;

use std::fmt::Write;

pub(super) use instruction::output_modifier;
use rustc_hash::FxHashSet;

use super::convention::Runtime;
use super::machine::Isa;
use super::state::{FunctionKind, FunctionState};
use crate::codegen::machine::Operand;
use crate::codegen::{Compiled, Environment, FunctionContext, Listing};
use crate::ir::{self, Linkage};
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;
use crate::targets::elf::{function_head, symbol};
use instruction::Printer;
use usage::Usage;

/// A compiled function with all that its runtime is told about it.
struct Program<'a> {
    function: &'a ir::Function,
    compiled: &'a Compiled,
    state: &'a FunctionState,
    usage: Usage,
}

pub fn function(fx: &FunctionContext) -> Result<Listing, Diagnostic> {
    let (function, name) = (fx.function, symbol(&fx.function.name));
    let number =
        fx.env.module.functions.partition_point(|other| other.span.start < function.span.start);
    let printer = Printer { isa: Isa::new(fx.env), function_number: number };
    // The hardware takes the address of an entry point without its low eight bits.
    let is_callable = fx.state.get::<FunctionState>().kind == FunctionKind::Callable;
    let head = function_head(fx.env.module, function, if is_callable { 4 } else { 256 });
    let mut listing = Listing::default();
    listing.text(head.map_err(|problem| fx.error(None, problem))?);
    let targets: FxHashSet<_> = fx
        .machine
        .instructions()
        .flat_map(|inst| inst.inputs())
        .filter_map(Operand::block)
        .collect();
    for &block in &fx.machine.layout {
        if targets.contains(&block) {
            listing.text(format!("{}:", printer.label(block)));
        }
        for inst in &fx.machine[block].insts {
            let text =
                printer.instruction(inst).map_err(|problem| fx.error(inst.origin.ir, problem))?;
            listing.instruction(inst, format!("\t{text}"));
        }
    }
    listing.text(format!(".Lfunc_end{number}:\n\t.size\t{name}, .Lfunc_end{number}-{name}"));
    Ok(listing)
}

pub fn module(env: &Environment, functions: &[&Compiled], errors: &mut Vec<Diagnostic>) -> String {
    let runtime = Runtime::of(env);
    let mut text = String::new();
    if let (Runtime::Hsa { version }, None) = (runtime, Runtime::problem(env)) {
        _ = writeln!(text, "\t.amdhsa_code_object_version {version}");
    }
    for line in &env.module.inline_asm {
        _ = writeln!(text, "{line}");
    }
    let constructors = constructors::Constructors::new(env, errors);
    let programs = programs(env, functions, &constructors);
    for program in &programs {
        errors.extend(program.usage.check(env, program.function, program.state).err());
        text += &program_text(env, program);
    }
    if matches!(runtime, Runtime::Hsa { .. } | Runtime::Pal) && !programs.is_empty() {
        text += padding_after_code(env);
    }
    text += &data::variables(env, errors);
    text += &symbols::aliases(env, &programs, errors);
    text += &symbols::declarations(env.module);
    text += &constructors.tables;
    match runtime {
        Runtime::Hsa { .. } => text + &metadata::note(env, &programs),
        Runtime::Pal => text + &pal::note(env, &programs, errors),
        Runtime::Mesa | Runtime::Bare => text,
    }
}

fn programs<'a>(
    env: &Environment<'a>,
    functions: &[&'a Compiled],
    constructors: &'a constructors::Constructors,
) -> Vec<Program<'a>> {
    let own = functions.iter().filter_map(|&it| Some((env.module.function(&it.name)?, it)));
    // Such a body is there only to be inlined; another module defines the symbol.
    let own = own.filter(|(function, _)| function.linkage != Linkage::AvailableExternally);
    let (functions, compiled): (Vec<_>, Vec<_>) = own.chain(constructors.kernels()).unzip();
    let usages = usage::of_all(env, &compiled);
    let all = functions.into_iter().zip(compiled).zip(usages);
    all.map(|((function, compiled), usage)| Program {
        function,
        compiled,
        state: compiled.state.get(),
        usage,
    })
    .collect()
}

fn program_text(env: &Environment, program: &Program) -> String {
    let code = program.compiled.listing.to_string();
    let text = match (Runtime::of(env), program.state.kind) {
        (Runtime::Pal, _) | (_, FunctionKind::Callable) => code,
        (Runtime::Hsa { .. }, _) => code + &descriptor::directives(env, program),
        (Runtime::Mesa, FunctionKind::Kernel) => {
            let name = symbol(&program.function.name);
            let header = descriptor::header_for_mesa(env, program);
            let start = format!("\n\t.amdgpu_hsa_kernel {name}\n{name}:\n{header}");
            config::section(env, program) + &code.replacen(&format!("\n{name}:\n"), &start, 1)
        }
        (Runtime::Mesa | Runtime::Bare, _) => config::section(env, program) + &code,
    };
    format!("{text}; {}\n\n", program.usage)
}

/// Some chips fetch whole cache lines ahead of the program counter, and must find memory there.
fn padding_after_code(env: &Environment) -> &'static str {
    // The words are `s_code_end`, and `s_nop 0` where there is none.
    match env.query(Query::getGeneration) {
        11.. => "\t.text\n\t.p2alignl 7, 0xbf9f0000\n\t.fill 96, 4, 0xbf9f0000\n",
        10 => "\t.text\n\t.p2alignl 6, 0xbf9f0000\n\t.fill 48, 4, 0xbf9f0000\n",
        _ if env.has(Query::hasGFX90AInsts) => {
            "\t.text\n\t.p2alignl 6, 0xbf800000\n\t.fill 256, 4, 0xbf800000\n"
        }
        _ => "",
    }
}
