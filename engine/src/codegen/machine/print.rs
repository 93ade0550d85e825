//! Machine IR as text, and the filling in of assembly strings.

use super::{MachineFunction, MachineInst, MachineOp, Operand};
use crate::codegen::{Environment, Listing, unless_lacking};
use crate::dag::{AsmOperand, InlineAsm, Register, SubRegister, Symbol, float_value};
use crate::patterns::{AsmPiece, Instruction, PatternSet};

/// An instruction's assembly string. `operand` appends the operand with an index, given the
/// modifier of `${name:modifier}` or else an empty string.
pub fn expand_syntax<E>(
    instruction: &Instruction,
    mut operand: impl FnMut(&mut String, usize, &str) -> Result<(), E>,
) -> Result<String, E> {
    let mut text = String::with_capacity(instruction.asm.len() + 16);
    for piece in &instruction.syntax {
        match piece {
            AsmPiece::Text(literal) => text.push_str(literal),
            AsmPiece::Operand { index, modifier } => {
                operand(&mut text, *index, modifier.map_or("", |name| name.as_str()))?;
            }
        }
    }
    Ok(text)
}

/// Inline assembly with `$0`, `${0:modifier}` and `$$` filled in, or what is wrong with it.
pub fn expand_inline_asm(
    asm: &InlineAsm,
    inst: &MachineInst,
    mut print: impl FnMut(&Operand) -> String,
) -> Result<String, String> {
    let mut text = String::new();
    let mut rest = asm.text.as_str();
    while let Some((before, after)) = rest.split_once('$') {
        text.push_str(before);
        if let Some(after) = after.strip_prefix('$') {
            text.push('$');
            rest = after;
            continue;
        }
        let digits = after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len());
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (reference, after) = braced.unwrap_or(after.split_at(digits));
        rest = after;
        if reference == ":uid" {
            text.push_str(&inst.id.map_or(0, |id| id.index()).to_string());
            continue;
        }
        let number = reference.split(':').next().and_then(|digits| digits.parse::<usize>().ok());
        let operand = match number.and_then(|number| asm.numbered.get(number)) {
            Some(&AsmOperand::Output(index)) => inst.defs().get(usize::from(index)),
            Some(&AsmOperand::Input(index)) => inst.inputs().get(usize::from(index)),
            None => None,
        };
        let missing = || format!("the inline assembly has no operand `${reference}`");
        text.push_str(&print(operand.ok_or_else(missing)?));
    }
    Ok(text + rest)
}

/// As machine IR spells it: `%4`, `$vcc` or `$v[2:3]`.
pub fn register_name(set: &PatternSet, register: Register) -> String {
    match register {
        Register::Virtual(vreg) => format!("%{}", vreg.index()),
        Register::Named(id) => format!("${}", set[id].name.to_lowercase()),
        Register::Numbered { file, first, count: 1 } => format!("${file}{first}"),
        Register::Numbered { file, first, count } => {
            format!("${file}[{first}:{}]", first + count - 1)
        }
    }
}

pub(in crate::codegen) fn part_name(set: &PatternSet, part: SubRegister) -> String {
    match set.sub_reg_index(part.offset.into(), part.size.into()) {
        Some(index) => set[index].name.to_string(),
        None => format!("bits{}_{}", part.offset, part.offset + part.size - 1),
    }
}

pub(in crate::codegen) fn symbol_name(Symbol { name, offset, relocation }: &Symbol) -> String {
    let relocation = if relocation.is_empty() { String::new() } else { format!("@{relocation}") };
    let offset = if *offset == 0 { String::new() } else { format!("{offset:+}") };
    format!("@{name}{relocation}{offset}")
}

/// In the manner of LLVM's MIR: `%2:B32 = ADD32rr %0, %1`.
pub fn print_machine_ir(
    env: &Environment,
    function: &crate::ir::Function,
    code: &MachineFunction,
) -> Listing {
    let mut listing = Listing::default();
    listing.text(format!("name: {}", function.name.escape_debug()));
    for (index, object) in code.frame.iter().enumerate() {
        listing.text(format!("%stack.{index}: size {}, align {}", object.size, object.align));
    }
    for &id in &code.layout {
        let block = &code[id];
        let name = block.ir_block.map(|ir| format!(" (%{})", function[ir].name.escape_debug()));
        listing.text(format!("bb.{}{}:", id.index(), name.unwrap_or_default()));
        for inst in &block.insts {
            listing.instruction(inst, format!("  {}", instruction_text(env, code, inst)));
        }
    }
    listing
}

fn instruction_text(env: &Environment, code: &MachineFunction, inst: &MachineInst) -> String {
    let set = env.set;
    let is_from_tree = inst.instruction().and_then(|id| set.is_from_tree(id));
    let show = |(index, operand): (usize, &Operand)| {
        let decoded = || unless_lacking(|| env.target.decode_operand(env, inst, index)).ok()?;
        let text = if is_from_tree == Some(true) { None } else { decoded() };
        let text = text.unwrap_or_else(|| operand_text(set, operand));
        match operand.vreg().filter(|_| index < inst.def_count) {
            Some(vreg) => format!("{text}:{}", set[code[vreg].class].name),
            None => text,
        }
    };
    let operands: Vec<String> = inst.operands.iter().enumerate().map(show).collect();
    let (defs, inputs) = operands.split_at(inst.def_count);
    let name = match &inst.op {
        MachineOp::Instruction(id) => set[*id].name.to_string(),
        MachineOp::Copy => "COPY".into(),
        MachineOp::Phi => "PHI".into(),
        MachineOp::ImplicitDef => "IMPLICIT_DEF".into(),
        MachineOp::RegSequence => "REG_SEQUENCE".into(),
        MachineOp::InsertSubreg => "INSERT_SUBREG".into(),
        MachineOp::InlineAsm(asm) => format!("INLINEASM {:?}", asm.text),
    };
    let assigns = if defs.is_empty() { "" } else { " = " };
    let text = format!("{}{assigns}{name} {}", defs.join(", "), inputs.join(", "));
    let side = match is_from_tree {
        Some(true) => "  ; LLVM",
        Some(false) => "  ; stand-in",
        None => "",
    };
    format!("{}{side}", text.trim_end())
}

fn operand_text(set: &PatternSet, operand: &Operand) -> String {
    match operand {
        Operand::Register(register, None) => register_name(set, *register),
        Operand::Register(register, Some(part)) => {
            format!("{}.{}", register_name(set, *register), part_name(set, *part))
        }
        Operand::Int(value) => value.to_string(),
        Operand::Float(bits, ty) => {
            format!("{ty} {:?}", float_value((*bits).into(), *ty).unwrap_or(f64::NAN))
        }
        Operand::Block(block) => format!("%bb.{}", block.index()),
        Operand::Symbol(symbol) => symbol_name(symbol),
        Operand::Frame(object) => format!("%stack.{}", object.index()),
        Operand::Part(part) => format!("%subreg.{}", part_name(set, *part)),
    }
}
