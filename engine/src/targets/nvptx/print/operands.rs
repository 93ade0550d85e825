//! Registers, numbers and addresses, as the `PrintMethod`s of the set ask for them.

use super::{names, upstream};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineInst, Operand, expand_syntax, register_name};
use crate::dag::{MachineBlockId, RegClassId, Register, ValueType};
use crate::patterns::contract::nvptx::{Class, Printer as Method};
use crate::patterns::{Instruction, Name, PatternSet};
use crate::targets::nvptx::spaces;
use crate::targets::nvptx::state::State;

pub struct Printer<'a> {
    fx: &'a FunctionContext<'a>,
    /// By `VReg`. Each class counts from 1, in order of appearance.
    names: Vec<String>,
    /// By class.
    counts: Vec<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(fx: &'a FunctionContext<'a>) -> Self {
        let code = &fx.machine;
        let mut names = vec![String::new(); code.register_limit()];
        let mut counts = vec![0_usize; fx.env.set.register_classes.len()];
        for vreg in code.instructions().flat_map(|inst| &inst.operands).filter_map(Operand::vreg) {
            if names[vreg.index()].is_empty() {
                let class = code[vreg].class;
                let prefix = fx.env.set.contract.nvptx.class(class).prefix;
                counts[class.index()] += 1;
                names[vreg.index()] =
                    [prefix.as_str(), &counts[class.index()].to_string()].concat();
            }
        }
        Self { fx, names, counts }
    }

    pub fn register_declarations(&self) -> impl Iterator<Item = String> {
        self.counts.iter().enumerate().filter(|&(_, &count)| count > 0).map(|(index, count)| {
            let Class { prefix, ptx_type } =
                self.fx.env.set.contract.nvptx.class(RegClassId::new(index));
            format!("\t.reg {ptx_type} \t{prefix}<{}>;", count + 1)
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
        let set = self.fx.env.set;
        let is_from_tree = inst.instruction().and_then(|id| set.is_from_tree(id));
        let text = expand_syntax(instruction, |text, index, modifier| {
            if is_from_tree == Some(true) {
                *text += &upstream::operand(self, set, (instruction, inst), index, modifier)?;
                return Ok(());
            }
            let printed = self.declared_operand(instruction, inst, index, modifier);
            let name = instruction.operands[index].name;
            *text += &printed.ok_or_else(|| {
                format!("{} cannot be printed with this ${name}", instruction.name)
            })?;
            Ok::<(), String>(())
        })?;
        Ok(match is_from_tree {
            Some(true) => format!("{}\t// LLVM", text.trim()),
            Some(false) => format!("{text}\t// stand-in"),
            None => text,
        })
    }

    fn declared_operand(
        &self,
        instruction: &Instruction,
        inst: &MachineInst,
        index: usize,
        modifier: &str,
    ) -> Option<String> {
        let operand = inst.operands.get(index)?;
        let number = |index: usize| inst.operands.get(index)?.int();
        if let Some(flag) = modifier.strip_prefix("if_") {
            let is_set = number(instruction.operand_index(flag)?)? != 0;
            return Some(if is_set {
                format!(", {}", self.operand(operand))
            } else {
                String::new()
            });
        }
        let method = self.fx.env.set.contract.nvptx.printer(inst.instruction()?, index)?;
        Some(match (method, modifier, operand.int()) {
            (Method::Address, "space", _) => {
                spaces::directive(number(index + 2)? as u32)?.to_owned()
            }
            (Method::Address, "full_space", _) => match number(index + 2)? as u32 {
                spaces::SHARED => ".shared::cta".to_owned(),
                space => spaces::directive(space)?.to_owned(),
            },
            (Method::Address, "bare", _) => self.operand(operand) + &offset(number(index + 1)?),
            (Method::Address, "", _) => {
                format!("[{}{}]", self.operand(operand), offset(number(index + 1)?))
            }
            (Method::Offset, "", Some(bytes)) => offset(bytes),
            (Method::Hex, "", Some(bits)) => format!("{:#x}U", bits as u32),
            (Method::ParameterList, "", Some(count)) => {
                (0..count).map(|index| format!("param{index}")).collect::<Vec<_>>().join(", ")
            }
            (Method::Plain, "unsigned", Some(bits)) => (bits as u16).to_string(),
            (Method::Plain | Method::Hex, "", _) => self.operand(operand),
            _ => spelling(method, operand)?.to_string(),
        })
    }

    pub fn operand(&self, operand: &Operand) -> String {
        let (set, module) = (self.fx.env.set, self.fx.env.module);
        match *operand {
            Operand::Register(Register::Virtual(vreg), _) => self.names[vreg.index()].clone(),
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
fn spelling(method: &Method, operand: &Operand) -> Option<Name> {
    let Method::Modifier(spellings) = method else { return None };
    spellings.get(usize::try_from(operand.int()?).ok()?).copied()
}

pub fn decode_modifier(set: &PatternSet, inst: &MachineInst, index: usize) -> Option<String> {
    let operand = &inst.operands[index];
    let spelled = spelling(set.contract.nvptx.printer(inst.instruction()?, index)?, operand)?;
    let name = spelled.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    (!name.is_empty()).then(|| format!("{} /* {name} */", operand.int().unwrap_or(0)))
}
