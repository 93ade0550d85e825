//! The listing, in the form that llc prints. No assembler reads it.

use super::machine::alu::{self, Control, Source};
use super::machine::{Clause, clause_of};
use super::registers::{CHANNELS, cached_word};
use super::state::State;
use crate::codegen::machine::{MachineFunction, MachineInst, Operand, expand_syntax};
use crate::codegen::{Compiled, Environment, FunctionContext, Listing, Resources};
use crate::dag::Register;
use crate::ir::{CallingConv, ConstantKind, Linkage};
use crate::patterns::{InstructionFlags, PatternSet};
use crate::source::Diagnostic;
use crate::targets::elf::{binding, function_head, symbol};

// The hardware registers that the driver sets from the `.AMDGPU.config` section.
const SQ_PGM_RESOURCES_PS: u32 = 0x28844;
const SQ_PGM_RESOURCES_VS: u32 = 0x28860;
const SQ_PGM_RESOURCES_GS: u32 = 0x28878;
const SQ_PGM_RESOURCES_LS: u32 = 0x288d4;
const DB_SHADER_CONTROL: u32 = 0x2880c;
const SQ_LDS_ALLOC: u32 = 0x288e8;

pub fn function(fx: &FunctionContext) -> Result<Listing, Diagnostic> {
    let (set, name) = (fx.env.set, symbol(&fx.function.name));
    let mut listing = Listing::default();
    listing.text("\t.section\t.AMDGPU.config,\"\",@progbits");
    for (register, value) in configuration(fx) {
        listing.text(format!("\t.long\t{register}\n\t.long\t{value}"));
    }
    let head = function_head(fx.env.module, fx.function, 256);
    listing.text(head.map_err(|problem| fx.error(None, problem))?);
    if !fx.function.result.is_void() {
        listing.text("; R600 has no calls, so the result has nowhere to go and is not computed.");
    }

    let code = &fx.machine[fx.machine.layout[0]].insts;
    let steps: Vec<_> = code.chunk_by(|_, next| clause_of(set, next) != Clause::None).collect();
    for step in &steps {
        listing.instruction(&step[0], format!("\t{}", instruction(fx, &step[0], &[])?));
    }
    for (kind, title) in [(Clause::Fetch, "Fetch"), (Clause::Alu, "ALU")] {
        for (head, clause) in steps.iter().filter_map(|step| step.split_first()) {
            if clause.first().is_some_and(|first| clause_of(set, first) == kind) {
                let address = head.operands[0].int().unwrap_or(0);
                listing.text(format!("\t{title} clause starting at {address}:"));
                match kind {
                    Clause::Alu => {
                        alu::groups(clause).try_for_each(|group| add_group(fx, group, &mut listing))
                    }
                    _ => add_instructions(fx, clause, &[], &mut listing),
                }?;
            }
        }
    }
    listing.text(format!("\t.size\t{name}, .-{name}\n\t.section\t.AMDGPU.csdata,\"\",@progbits"));
    let stack = fx.state.get::<State>().stack_entries;
    listing.text(format!("\t;SQ_PGM_RESOURCES:STACK_SIZE = {stack}"));
    Ok(listing)
}

pub fn module(env: &Environment, functions: &[&Compiled], errors: &mut Vec<Diagnostic>) -> String {
    let module = env.module;
    let lists = ["llvm.global_ctors", "llvm.global_dtors"].map(|name| module.global(name));
    for list in lists.into_iter().flatten().filter(|list| list.ty.member_count() > 0) {
        let message = "nothing on R600 runs global constructors and destructors";
        errors.push(Diagnostic::error(list.span, message));
    }
    // Such a body is there only to be inlined; another module defines the symbol.
    let is_defined_here = |name: &str| {
        module.function(name).is_some_and(|it| it.linkage != Linkage::AvailableExternally)
    };
    let defined = functions.iter().filter(|function| is_defined_here(&function.name));
    let mut text: String = defined.clone().map(|function| function.listing.to_string()).collect();
    for alias in &module.aliases {
        if let ConstantKind::Global(target) = &alias.aliasee.kind
            && defined.clone().any(|function| function.name == *target)
        {
            let name = symbol(&alias.name);
            text += &binding(&name, alias.linkage, alias.visibility);
            text += &format!("\t.set\t{name}, {}\n", symbol(target));
        }
    }
    text
}

pub fn decode_operand(set: &PatternSet, inst: &MachineInst, index: usize) -> Option<String> {
    if let Some(word) = cached_word(&inst.operands[index]) {
        return Some(cache_name(word));
    }
    let is_control = alu::is_alu(set, inst) && index + 1 == inst.operands.len();
    let names: Vec<_> = Control::of(inst).iter_names().map(|(name, _)| name).collect();
    (is_control && !names.is_empty()).then(|| names.join(" ").to_lowercase())
}

/// Private memory is among the registers, so there is no scratch.
pub fn resources(function: &Compiled) -> Resources {
    let state = function.state.get::<State>();
    let gprs = Some(register_count(&function.machine, state) as u32);
    Resources { gprs, lds: Some(state.local_bytes), ..Resources::default() }
}

fn register_count(code: &MachineFunction, state: &State) -> usize {
    let operands = code.instructions().flat_map(|inst| &inst.operands);
    let used = operands.filter_map(|operand| Some(state.registers.place(operand)?.number + 1));
    used.fold(state.private_registers.end.max(1), usize::max)
}

fn configuration(fx: &FunctionContext) -> Vec<(u32, u64)> {
    let state = fx.state.get::<State>();
    let count = register_count(&fx.machine, state);
    let stage = match fx.function.calling_conv {
        CallingConv::AmdgpuPs => SQ_PGM_RESOURCES_PS,
        CallingConv::AmdgpuVs => SQ_PGM_RESOURCES_VS,
        CallingConv::AmdgpuGs => SQ_PGM_RESOURCES_GS,
        _ => SQ_PGM_RESOURCES_LS,
    };
    let mut settings =
        vec![(stage, (state.stack_entries << 8 | count) as u64), (DB_SHADER_CONTROL, 0)];
    if stage == SQ_PGM_RESOURCES_LS {
        settings.push((SQ_LDS_ALLOC, state.local_bytes.div_ceil(4)));
    }
    settings
}

fn cache_name(word: usize) -> String {
    format!("KC0[{}].{}", word / 4, CHANNELS[word % 4])
}

fn add_group(
    fx: &FunctionContext,
    group: &[MachineInst],
    listing: &mut Listing,
) -> Result<(), Diagnostic> {
    let literals = alu::literals(group);
    add_instructions(fx, group, &literals, listing)?;
    for pair in literals.chunks(2) {
        let [first, second] = [pair[0], pair.get(1).copied().unwrap_or(0)].map(literal);
        listing.text(format!("\t{first}, {second}"));
    }
    Ok(())
}

fn add_instructions(
    fx: &FunctionContext,
    insts: &[MachineInst],
    literals: &[u32],
    listing: &mut Listing,
) -> Result<(), Diagnostic> {
    for inst in insts {
        listing.instruction(inst, format!("\t  {}", instruction(fx, inst, literals)?));
    }
    Ok(())
}

/// As an integer, and as a float in C's `%e`.
fn literal(bits: u32) -> String {
    let float = format!("{:.6e}", f32::from_bits(bits));
    let float = match float.split_once('e').and_then(|(a, b)| Some((a, b.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => float.replace("inf", "INF").replace("NaN", "nan"),
    };
    format!("{}({float})", bits as i32)
}

fn instruction(
    fx: &FunctionContext,
    inst: &MachineInst,
    literals: &[u32],
) -> Result<String, Diagnostic> {
    let set = fx.env.set;
    let record = inst.instruction().map(|id| &set[id]);
    let Some(record) = record.filter(|record| !record.has(InstructionFlags::PSEUDO)) else {
        return Err(fx.error(inst.origin.ir, "no pass has replaced this pseudo-instruction"));
    };
    expand_syntax(record, |text, index, modifier| {
        let operand = &inst.operands[index];
        let spelled = match (operand, modifier) {
            (Operand::Int(0), "window") => Some(String::new()),
            (_, "window") => Some("CB0:0-32".to_owned()),
            (_, "whole") => register(set, operand).map(|name| name.replace(".XYZW", "")),
            _ if alu::is_alu(set, inst) => alu_operand(set, inst, index, literals),
            (Operand::Int(value), _) => Some(value.to_string()),
            _ => register(set, operand),
        };
        let unprintable = || format!("{} cannot take the operand that it was given", record.name);
        *text += &spelled.ok_or_else(|| fx.error(inst.origin.ir, unprintable()))?;
        Ok(())
    })
}

fn register(set: &PatternSet, operand: &Operand) -> Option<String> {
    match operand.register()? {
        Register::Named(id) => Some(set[id].asm_name.to_string()),
        _ => cached_word(operand).map(cache_name),
    }
}

fn alu_operand(
    set: &PatternSet,
    inst: &MachineInst,
    index: usize,
    literals: &[u32],
) -> Option<String> {
    let control = Control::of(inst);
    if index + 1 == inst.operands.len() {
        return Some(if control.contains(Control::LAST) { "*" } else { " " }.to_owned());
    }
    let Some(index) = index.checked_sub(inst.def_count) else {
        let masked = if control.contains(Control::MASKED) { " (MASKED)" } else { "" };
        return Some(register(set, &inst.operands[index])? + masked);
    };
    let source = Source::of(inst, index);
    let name = match alu::constant(&source.operand) {
        Some(bits) => match literals.iter().position(|&literal| literal == bits) {
            Some(position) => format!("literal.{}", CHANNELS[position].to_ascii_lowercase()),
            None => alu::inline_constant(bits)?.to_owned(),
        },
        None => register(set, &source.operand)?,
    };
    let sign = if source.is_negated { "-" } else { "" };
    Some(if source.is_magnitude { format!("{sign}|{name}|") } else { format!("{sign}{name}") })
}
