//! Registers, numbers and addresses, as the `PrintMethod`s of the set ask for them.

use super::names;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand, expand_syntax, register_name};
use crate::dag::{MachineBlockId, Register, ValueType};
use crate::patterns::{Instruction, MachineOperand, PatternSet};
use crate::targets::nvptx::spaces;
use crate::targets::nvptx::state::State;

pub struct Printer<'a> {
    fx: &'a FunctionContext<'a>,
    /// By `VReg`. Each class counts from 1, in order of appearance.
    numbers: Vec<usize>,
    /// By class.
    counts: Vec<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(fx: &'a FunctionContext<'a>) -> Self {
        let code = &fx.machine;
        let mut numbers = vec![0; code.register_limit()];
        let mut counts = vec![0; fx.env.set.register_classes.len()];
        for vreg in code.instructions().flat_map(|inst| &inst.operands).filter_map(Operand::vreg) {
            if numbers[vreg.index()] == 0 {
                counts[code[vreg].class.index()] += 1;
                numbers[vreg.index()] = counts[code[vreg].class.index()];
            }
        }
        Self { fx, numbers, counts }
    }

    pub fn register_declarations(&self) -> impl Iterator<Item = String> {
        let classes = self.fx.env.set.register_classes.iter().zip(&self.counts);
        classes.filter(|&(_, &count)| count > 0).map(|(class, count)| {
            let [ty, prefix] =
                ["PtxType", "Prefix"].map(|field| class.fields.text(field).unwrap_or_default());
            format!("\t.reg {ty} \t{prefix}<{}>;", count + 1)
        })
    }

    pub fn label(&self, block: MachineBlockId) -> String {
        format!("$L__BB{}_{}", self.fx.state.get::<State>().number, block.index())
    }

    pub fn instruction(
        &self,
        instruction: &Instruction,
        inst: &MachineInst,
    ) -> Result<String, String> {
        expand_syntax(instruction, |text, index, modifier| {
            let printed = self.declared_operand(instruction, inst, index, modifier);
            let name = instruction.operands[index].name;
            *text += &printed.ok_or_else(|| {
                format!("{} cannot be printed with this ${name}", instruction.name)
            })?;
            Ok(())
        })
    }

    fn declared_operand(
        &self,
        instruction: &Instruction,
        inst: &MachineInst,
        index: usize,
        modifier: &str,
    ) -> Option<String> {
        let (declared, operand) = (&instruction.operands[index], inst.operands.get(index)?);
        let number = |index: usize| inst.operands.get(index)?.int();
        if let Some(flag) = modifier.strip_prefix("if_") {
            let is_set = number(instruction.operand_index(flag)?)? != 0;
            return Some(if is_set {
                format!(", {}", self.operand(operand))
            } else {
                String::new()
            });
        }
        let method = declared.print_method.map_or("printOperand", |name| name.as_str());
        Some(match (method, modifier, operand.int()) {
            ("printMemOperand", "space", _) => {
                spaces::directive(number(index + 2)? as u32)?.to_owned()
            }
            ("printMemOperand", "bare", _) => self.operand(operand) + &offset(number(index + 1)?),
            ("printMemOperand", "", _) => {
                format!("[{}{}]", self.operand(operand), offset(number(index + 1)?))
            }
            ("printOffset", "", Some(bytes)) => offset(bytes),
            ("printHex", "", Some(bits)) => format!("{:#x}U", bits as u32),
            ("printParameterList", "", Some(count)) => {
                (0..count).map(|index| format!("param{index}")).collect::<Vec<_>>().join(", ")
            }
            ("printOperand", "unsigned", Some(bits)) => (bits as u16).to_string(),
            ("printOperand" | "printHex", "", _) => self.operand(operand),
            _ => spelling(declared, operand)?.to_owned(),
        })
    }

    pub fn operand(&self, operand: &Operand) -> String {
        let (set, module) = (self.fx.env.set, self.fx.env.module);
        match *operand {
            Operand::Register(Register::Virtual(vreg), _) => {
                let prefix = set[self.fx.machine[vreg].class].fields.text("Prefix");
                format!("{}{}", prefix.unwrap_or_default(), self.numbers[vreg.index()])
            }
            Operand::Register(Register::Named(id), _) => set[id].asm_name.to_string(),
            Operand::Register(register, _) => register_name(set, register),
            Operand::Int(value) => value.to_string(),
            Operand::Float(bits, ty) => float_literal(bits, ty),
            Operand::Block(block) => self.label(block),
            // What the IR does not define was made up by the back end, as valid PTX.
            Operand::Symbol(ref symbol) if module.symbol(&symbol.name).is_none() => {
                symbol.name.to_string() + &offset(symbol.offset)
            }
            Operand::Symbol(ref symbol) => {
                names::symbol(module, &symbol.name).into_owned() + &offset(symbol.offset)
            }
            Operand::Frame(_) | Operand::Part(_) => "?".to_owned(),
        }
    }
}

/// PTX has no subtraction in an address, so a negative offset reads `+-4`.
pub fn offset(bytes: i64) -> String {
    if bytes == 0 { String::new() } else { format!("+{bytes}") }
}

pub fn float_literal(bits: u64, ty: ValueType) -> String {
    match ty {
        ValueType::F32 => format!("0f{bits:08X}"),
        ValueType::F64 => format!("0d{bits:016X}"),
        _ => format!("0x{bits:04X}"),
    }
}

/// What a `Modifier` operand adds to the mnemonic.
fn spelling(declared: &MachineOperand, operand: &Operand) -> Option<&'static str> {
    let spellings =
        declared.print_method?.as_str().strip_prefix("printModifier(")?.strip_suffix(')')?;
    spellings.split('|').nth(operand.int()?.try_into().ok()?)
}

pub fn decode_modifier(set: &PatternSet, inst: &MachineInst, index: usize) -> Option<String> {
    let operand = &inst.operands[index];
    let spelled = spelling(set[inst.instruction()?].operands.get(index)?, operand)?;
    let name = spelled.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    (!name.is_empty()).then(|| format!("{} /* {name} */", operand.int().unwrap_or(0)))
}
