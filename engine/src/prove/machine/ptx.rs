//! PTX instructions as text, by the print methods of the bundled set and of LLVM.

use super::{Operand, Runner};
use crate::codegen::machine::expand_syntax;
use crate::patterns::{Instruction, OperandKind, PatternType};
use crate::prove::case::Attempt;
use crate::sim::alone::CARRY;
use crate::sim::domain::Domain;

/// What an operand adds to the mnemonic. `part` is the modifier in `${name:part}`.
fn spelling(method: &str, part: &str, value: u32) -> Option<String> {
    let pick = |list: &str, index: u32| list.split('|').nth(index as usize).map(str::to_owned);
    match (method, part) {
        ("printCvtMode", "base") => pick("|.rni|.rzi|.rmi|.rpi|.rn|.rz|.rm|.rp|.rna", value & 15),
        ("printCvtMode", "ftz") => pick("|.ftz", value >> 4 & 1),
        ("printCvtMode", "sat") => pick("|.sat", value >> 5 & 1),
        ("printCvtMode", "relu") => pick("|.relu", value >> 6 & 1),
        ("printFTZFlag", _) => pick("|.ftz", value),
        ("printPrmtMode", _) => pick("|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16", value),
        ("printCmpMode", "FCmp") => {
            pick("eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan", value)
        }
        ("printCmpMode", "ICmp") => pick("eq|ne|lt|le|gt|ge", value % 6),
        ("printCmpMode", "IType") => pick("b|b|s|s|s|s|||u|u|u|u", value),
        _ => pick(method.strip_prefix("printModifier(")?.strip_suffix(')')?, value),
    }
}

impl<W: Domain> Runner<'_, '_, W> {
    pub(super) fn ptx(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand<W>],
    ) -> Attempt<Vec<Operand<W>>> {
        let is_value = |index: usize| {
            instruction.operands[index]
                .print_method
                .is_none_or(|method| method == "printOperand" || method.starts_with("printHex"))
        };
        let mut registers = Vec::new();
        for (index, described) in
            instruction.operands.iter().enumerate().filter(|&(index, _)| is_value(index))
        {
            let bits = match (described.kind, &operands[index]) {
                (OperandKind::Register(class), _) => self.source.set[class].bits,
                (OperandKind::Immediate(Some(PatternType::Value(ty))), _) if ty.is_data() => {
                    ty.bits()
                }
                (_, Operand::Register(words)) => 32 * words.len() as u32,
                _ => 64,
            };
            let words = self.words(&operands[index], bits.div_ceil(32) as usize)?;
            registers.push((
                format!("%{}", described.name),
                bits,
                Some(W::join(words, 32).low(bits)),
            ));
        }
        registers.extend(self.flag().map(|carry| (CARRY.to_owned(), 1, Some(carry))));
        let text = expand_syntax(instruction, |text, index, part| {
            let described = &instruction.operands[index];
            *text += &match described.print_method.filter(|_| !is_value(index)) {
                None => format!("%{}", described.name),
                Some(method) => spelling(&method, part, self.setting(described, &operands[index])?)
                    .ok_or_else(|| {
                        format!(
                            "`{method}` cannot spell the ${} of `{}`",
                            described.name, instruction.name
                        )
                    })?,
            };
            Attempt::Ok(())
        })?;
        let widths: Vec<_> = registers.iter().map(|&(_, bits, _)| bits).collect();
        let after = self.simulate(text, registers)?;
        let outputs = (0..instruction.output_count).chain(self.flag().map(|_| after.len() - 1));
        let words = |index: usize| {
            (0..widths[index].div_ceil(32)).map(|word| after[index].field(32 * word, 32)).collect()
        };
        Ok(outputs.map(|index| Operand::Register(words(index))).collect())
    }
}
