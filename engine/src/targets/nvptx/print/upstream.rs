//! The operands of LLVM's own instructions, as the set's adapter spells them.

use super::operands::{Printer, offset};
use crate::codegen::machine::MachineInst;
use crate::patterns::upstream::{Spelling, word_for};
use crate::patterns::{Instruction, PatternSet};

pub fn operand(
    printer: &Printer,
    set: &PatternSet,
    (instruction, inst): (&Instruction, &MachineInst),
    index: usize,
    modifier: &str,
) -> Result<String, String> {
    let described = &instruction.operands[index];
    let method = described.print_method.map_or("printOperand", |name| name.as_str());
    let key = if modifier.is_empty() { method.to_owned() } else { format!("{method}:{modifier}") };
    let spelling = set.platform.adapter.as_ref().and_then(|adapter| adapter.printers.get(&key));
    let spelling = spelling.ok_or_else(|| {
        format!("{} needs the printer `{key}`, which is not bound", instruction.name)
    })?;
    let plain = |index: usize| Some(printer.operand(inst.operands.get(index)?));
    let number = |index: usize| inst.operands.get(index)?.int();
    let text = || match spelling {
        Spelling::Plain => plain(index),
        Spelling::Hex => Some(format!("{:#x}U", number(index)? as u32)),
        Spelling::Offset => Some(offset(number(index)?)),
        Spelling::Sum => Some(plain(index)? + &offset(number(index + 1)?)),
        Spelling::Pair => Some(format!("{}, {}", plain(index)?, plain(index + 1)?)),
        Spelling::Words { scope, of, words } => {
            let enumerator = |name: &str| set.platform.enumerator(name);
            word_for(number(index)?, (scope, of, words), &enumerator).map(str::to_owned)
        }
    };
    text().ok_or_else(|| {
        format!("`{key}` has no text for ${} of {}", described.name, instruction.name)
    })
}
