//! Inline assembly that names its registers: `{v0}`, `={s[4:5]}`, `~{vcc}`.

use super::editor::{Editor, rewrite};
use super::isa::{Bank, Isa, VCC, numbered, span};
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::codegen::{Environment, FunctionContext};
use crate::dag::{InlineAsm, RegClassId, ValueType};
use crate::patterns::contract::gcn::{Query, Reg};
use crate::source::Diagnostic;

const VECTOR_REGISTERS: u16 = 256;

/// The class for one constraint, without its `=` or `&`.
pub fn constraint_class(env: &Environment, code: &str, ty: ValueType) -> Option<RegClassId> {
    let isa = Isa::new(*env);
    let dwords = if ty == ValueType::I1 { isa.lanes / 32 } else { ty.bits().div_ceil(32) as u16 };
    let file = match named(&isa, code) {
        Some(register) => {
            let (file, numbers) = span(&register).unwrap_or(('s', 0..1));
            Some(file).filter(|_| numbers.len() == usize::from(dwords))?
        }
        None => code.parse().ok()?,
    };
    match file {
        's' | 'v' if ty == ValueType::I1 => env.legality.register_class(ty, file == 'v'),
        's' | 'r' => isa.class(Bank::Scalar, dwords),
        'v' => isa.class(Bank::Vector, dwords),
        'a' if env.has(Query::hasMAIInsts) => isa.class(Bank::Accumulator, dwords),
        _ => None,
    }
}

fn named(isa: &Isa, code: &str) -> Option<Operand> {
    let name = code.trim_start_matches(['=', '&', '~']).strip_prefix('{')?.strip_suffix('}')?;
    match name.to_ascii_lowercase().as_str() {
        "m0" => Some(isa.named(Reg::M0)),
        "vcc" => Some(numbered('s', VCC, 2)),
        "vcc_lo" => Some(numbered('s', VCC, 1)),
        "vcc_hi" => Some(numbered('s', VCC + 1, 1)),
        name => {
            let file = name.chars().next().filter(|file| "sva".contains(*file))?;
            let numbers = name[1..].trim_matches(['[', ']']);
            let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
            let (first, last): (u16, u16) = (first.parse().ok()?, last.parse().ok()?);
            let limit = if file == 's' { VCC } else { VECTOR_REGISTERS };
            (first <= last && last < limit).then(|| numbered(file, first, last - first + 1))
        }
    }
}

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let names_one = |inst: &MachineInst| matches!(&inst.op, MachineOp::InlineAsm(asm) if asm.constraints.contains('{'));
    if fx.machine.instructions().any(names_one) {
        rewrite(fx, |editor, inst| match inst.op.clone() {
            MachineOp::InlineAsm(asm) => pin(editor, &asm, inst),
            _ => editor.push(inst),
        });
    }
    Ok(())
}

/// Values are copied into the named registers before the assembly, and out of them after it.
fn pin(editor: &mut Editor, asm: &InlineAsm, mut inst: MachineInst) {
    let isa = editor.isa;
    let codes = asm.constraints.split(',').map(str::trim).filter(|code| !code.is_empty());
    let (clobbers, codes): (Vec<_>, Vec<_>) = codes.partition(|code| code.starts_with('~'));
    let mut registers: Vec<_> = codes.iter().map(|code| named(&isa, code)).collect();
    for &(output, input) in &asm.ties {
        registers[inst.def_count + usize::from(input)] = registers[usize::from(output)].clone();
    }
    let mut results = Vec::new();
    for (index, register) in registers.into_iter().enumerate() {
        let Some(register) = register else { continue };
        let value = std::mem::replace(&mut inst.operands[index], register.clone());
        if index < inst.def_count {
            results.push((value, register));
        } else {
            editor.copy(&register, &value);
        }
    }
    for register in clobbers.iter().filter_map(|code| named(&isa, code)) {
        inst.operands.insert(inst.def_count, register);
        inst.def_count += 1;
    }
    editor.push(inst);
    results.iter().for_each(|(value, register)| editor.copy(value, register));
}
