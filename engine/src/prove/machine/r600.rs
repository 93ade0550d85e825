//! R600 instructions as text.

use isel_solver::float::{Format, Real};

use super::{Operand, Runner};
use crate::patterns::Instruction;
use crate::prove::case::Attempt;
use crate::sim::domain::Domain;

/// The registers that LLVM's patterns name constants by.
pub(super) fn constant(name: &str) -> Option<u32> {
    Some(match name {
        "ZERO" | "PRED_SEL_OFF" => 0,
        "ONE_INT" => 1,
        "HALF" => 0.5f32.to_bits(),
        "ONE" => 1f32.to_bits(),
        "NEG_ONE" => (-1f32).to_bits(),
        _ => return None,
    })
}

impl<W: Domain> Runner<'_, '_, W> {
    pub(super) fn r600(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand<W>],
    ) -> Attempt<Vec<Operand<W>>> {
        let one = |word: W| Ok(vec![Operand::Register(vec![word])]);
        let is = |role: &str, name: &str| {
            instruction.roles.iter().any(|own| *own == role) || instruction.name.starts_with(name)
        };
        if let [_, only] = operands {
            // These three become a literal or a modifier of their user.
            let real = Real::new(Format::F32, self.words(only, 1)?[0]);
            match () {
                _ if is("literal", "MOV_IMM") => return one(real.bits),
                _ if is("negate", "FNEG_R600") => return one(real.negated().bits),
                _ if is("magnitude", "FABS_R600") => return one(real.abs().bits),
                _ => {}
            }
        }
        let mnemonic = instruction.asm.trim_start().split([' ', '$']).next().unwrap_or_default();
        let has = |name: &str| match instruction.operand_index(name) {
            Some(index) => {
                self.setting(&instruction.operands[index], &operands[index]).map(|value| value != 0)
            }
            None => Ok(false),
        };
        if instruction.output_count != 1 || mnemonic.is_empty() || has("omod")? {
            return Err(format!("`{}` is not modelled", instruction.name));
        }
        let mut text = format!("{mnemonic}{} * T0.X,", if has("clamp")? { "_SAT" } else { "" });
        let mut registers = vec![("T0.X".to_owned(), 32, None)];
        for source in 0..3 {
            let Some(index) = instruction.operand_index(&format!("src{source}")) else { break };
            let name = format!("T{}.X", source + 1);
            let bar = if has(&format!("src{source}_abs"))? { "|" } else { "" };
            text += &format!(
                " {}{bar}{name}{bar},",
                if has(&format!("src{source}_neg"))? { "-" } else { "" }
            );
            registers.push((name, 32, Some(self.words(&operands[index], 1)?[0])));
        }
        one(self.simulate(text, registers)?[0])
    }
}
