//! One instruction as text: its level's mnemonic, its encoding, and its modifiers.

use crate::codegen::machine::{MachineInst, MachineOp, Operand, expand_inline_asm, expand_syntax};
use crate::dag::{MachineBlockId, Register, ValueType, float_value};
use crate::patterns::contract::gcn::{self, Format, Kind, Modifiers, OpName, Query, Reg};
use crate::patterns::{Instruction, InstructionFlags};
use crate::targets::gcn::machine::{
    Isa, Selections, VCC, dpp_control, is_short, names_halves, slice, span,
};

const NEG: i64 = 1;
const ABS: i64 = 2;
const OP_SEL: i64 = 4;
const OP_SEL_HI: i64 = 8;

pub fn output_modifier(value: i64) -> &'static str {
    ["", "mul:2", "mul:4", "div:2"][value as usize & 3]
}

const DIMENSIONS: [&str; 8] =
    ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];

fn export_target(number: i64) -> String {
    match number {
        0..8 => format!("mrt{number}"),
        8 => "mrtz".to_owned(),
        9 => "null".to_owned(),
        12..17 => format!("pos{}", number - 12),
        20 => "prim".to_owned(),
        21 | 22 => format!("dual_src_blend{}", number - 21),
        32..64 => format!("param{}", number - 32),
        _ => format!("invalid_target_{number}"),
    }
}

pub struct Printer<'a> {
    pub isa: Isa<'a>,
    pub function_number: usize,
}

impl Printer<'_> {
    pub fn label(&self, block: MachineBlockId) -> String {
        format!(".LBB{}_{}", self.function_number, block.index())
    }

    pub fn instruction(&self, inst: &MachineInst) -> Result<String, String> {
        if let MachineOp::InlineAsm(asm) = &inst.op {
            let text = expand_inline_asm(asm, inst, |operand| self.operand(operand))?;
            return Ok(format!(";;#ASMSTART\n\t{text}\n\t;;#ASMEND"));
        }
        let info = self.isa.info(inst).ok_or("a copy was left for the printer")?;
        if info.has(InstructionFlags::PSEUDO) {
            let is_end = info.has(InstructionFlags::RETURN);
            return is_end
                .then(|| "; return to shader part epilog".to_owned())
                .ok_or(format!("no pass expands {}", info.name));
        }
        let text = expand_syntax(info, |text, index, modifier| {
            *text += &match modifier {
                "first" => self.operand(&slice(&inst.operands[index], 0, 1)),
                _ => self.described_operand(inst, info, index),
            };
            Ok::<(), String>(())
        })?;
        let (first_word, mut operands) = text.split_once(' ').unwrap_or((&text, ""));
        let mut mnemonic = self.isa.facts(inst).mnemonic(
            first_word,
            self.isa.env.subtarget,
            self.isa.lanes as u32,
        );
        // A comparison that writes EXEC has a name of its own, and no other result.
        if self.isa.format(inst) == Some(Format::VOPC) && inst.operands[0] == self.isa.exec() {
            mnemonic = mnemonic.replacen("cmp", "cmpx", 1);
            operands = operands.split_once(", ").map_or(operands, |(_, sources)| sources);
        }
        let text = format!(
            "{mnemonic}{} {}{}",
            self.encoding(inst),
            operands.trim_start(),
            self.modifiers(inst)
        );
        Ok(text.trim_end().to_owned())
    }

    /// The suffix that tells the assembler which of several encodings is meant.
    fn encoding(&self, inst: &MachineInst) -> &'static str {
        let isa = &self.isa;
        if Selections::of(isa, inst).is_some() {
            "_sdwa"
        } else if dpp_control(isa, inst).is_some() {
            "_dpp"
        } else if !isa.has_short_encoding(inst) || isa.kind(inst) == Some(Kind::ReadFirstLane) {
            ""
        } else if is_short(isa, inst) {
            "_e32"
        } else {
            "_e64"
        }
    }

    fn described_operand(&self, inst: &MachineInst, info: &Instruction, index: usize) -> String {
        use gcn::Printer::*;
        let (described, operand) = (&info.operands[index], &inst.operands[index]);
        let value = operand.int().unwrap_or(0);
        let known = self.isa.facts(inst).operands[index];
        match known.printer {
            Some(NamedInt | NamedBit | BlgpOrNeg) if value == 0 => String::new(),
            Some(BlgpOrNeg) if self.isa.env.has(Query::hasGFX940Insts) => {
                format!(" neg:[{},{},{}]", value & 1, value >> 1 & 1, value >> 2 & 1)
            }
            Some(NamedInt | BlgpOrNeg) => format!(" {}:{value}", described.name),
            Some(NamedBit) => format!(" {}", described.name),
            Some(Hex) if value < 0 && self.isa.format(inst) == Some(Format::SMEM) => {
                format!("-{:#x}", -value)
            }
            Some(Hex) => format!("{:#x}", value as u32),
            Some(Hwreg) => {
                let register = match value & 63 {
                    1 => "HW_REG_MODE".to_owned(),
                    20 => "HW_REG_FLAT_SCR_LO".to_owned(),
                    21 => "HW_REG_FLAT_SCR_HI".to_owned(),
                    number => number.to_string(),
                };
                format!("hwreg({register}, {}, {})", value >> 6 & 31, (value >> 11 & 31) + 1)
            }
            Some(ImageDimension) if self.isa.generation < 10 => String::new(),
            Some(ImageDimension) => format!(" dim:SQ_RSRC_IMG_{}", DIMENSIONS[value as usize & 7]),
            Some(ExportTarget) => export_target(value),
            _ if self.isa.format(inst) == Some(Format::EXP)
                && !self.is_exported(inst, known.name) =>
            {
                "off".to_owned()
            }
            _ if known.name == Some(OpName::vaddr)
                && self.isa.format(inst) == Some(Format::MIMG)
                && self.isa.generation >= 12 =>
            {
                self.address_list(operand)
            }
            Some(DppControl) => self.dpp_control(value),
            Some(CachePolicy) => self.cache_policy(inst, value),
            Some(WaitCounts) => {
                let counters = [("vmcnt", 0), ("expcnt", 16), ("lgkmcnt", 8)]
                    .map(|(name, at)| (name, value >> at & 0xff))
                    .into_iter();
                let waits = counters
                    .filter(|&(_, count)| count != 0xff)
                    .map(|(name, count)| format!("{name}({count})"));
                waits.collect::<Vec<_>>().join(" ")
            }
            _ if known.name == Some(OpName::saddr) && operand.register().is_none() => {
                "off".to_owned()
            }
            _ if known.name == Some(OpName::soffset)
                && *operand == Operand::Int(0)
                && self.isa.generation >= 12 =>
            {
                "null".to_owned()
            }
            _ if described.class().is_none() && operand.int().is_some() => value.to_string(),
            _ => self.source(inst, index),
        }
    }

    /// A register or constant with what its instruction does to it on the way in.
    fn source(&self, inst: &MachineInst, index: usize) -> String {
        let (facts, operand) = (self.isa.facts(inst), &inst.operands[index]);
        let mut text = self.operand(operand) + self.half(inst, index);
        let slot = [OpName::src0, OpName::src1]
            .iter()
            .position(|&name| facts.operands[index].name == Some(name));
        if Selections::of(&self.isa, inst)
            .zip(slot)
            .is_some_and(|(selections, slot)| selections.is_signed(slot + 1))
        {
            return format!("sext({text})");
        }
        let modifiers =
            facts.modifiers_of(index).filter(|&(_, layout)| layout != Modifiers::Packed);
        let bits = modifiers.and_then(|(at, _)| inst.operands[at].int()).unwrap_or(0);
        if bits & ABS != 0 {
            text = format!("|{text}|");
        }
        match (bits & NEG != 0, operand.register().is_some() || bits & ABS != 0) {
            (false, _) => text,
            (true, true) => format!("-{text}"),
            (true, false) => format!("neg({text})"),
        }
    }

    /// Where one operand names a half of its VGPR, all that have 16 bits must.
    fn half(&self, inst: &MachineInst, index: usize) -> &'static str {
        let is_vgpr = span(&inst.operands[index]).is_some_and(|(file, _)| file == 'v');
        if !is_vgpr || !names_halves(&self.isa, inst) {
            return "";
        }
        // The first width in a mnemonic is that of the result.
        let mnemonic = self.isa.info(inst).map_or(String::new(), |info| info.name.to_lowercase());
        let width = mnemonic.split('_').find(|word| word.ends_with("16") || word.ends_with("32"));
        let modifiers = self.isa.facts(inst).modifiers_of(index);
        match modifiers.and_then(|(at, _)| inst.operands[at].int()) {
            _ if index == 0 && width.is_some_and(|width| width.ends_with("32")) => "",
            Some(bits) if bits & OP_SEL != 0 => ".h",
            _ => ".l",
        }
    }

    /// What follows the operands.
    fn modifiers(&self, inst: &MachineInst) -> String {
        let isa = &self.isa;
        let operands = isa.facts(inst).operands.iter().zip(&inst.operands);
        let (layouts, bits): (Vec<_>, Vec<i64>) =
            operands.filter_map(|(known, bits)| Some((known.modifiers?, bits.int()?))).unzip();
        let mut text = String::new();
        let mut list = |name: &str, flags: Vec<bool>, usual: bool| {
            if flags.iter().any(|&flag| flag != usual) {
                let digits: Vec<&str> =
                    flags.into_iter().map(|flag| if flag { "1" } else { "0" }).collect();
                text += &format!(" {name}:[{}]", digits.join(","));
            }
        };
        let each = |bit: i64| bits.iter().map(|bits| bits & bit != 0).collect::<Vec<bool>>();
        match layouts.first() {
            Some(Modifiers::Packed) => {
                list("op_sel", each(OP_SEL), false);
                if isa.kind(inst) == Some(Kind::PackedMath) {
                    list("op_sel_hi", each(OP_SEL_HI), true);
                }
                // The index of a sparse matrix counts as a source that cannot be negated.
                let count = if isa.format(inst) == Some(Format::WMMA) { 3 } else { bits.len() };
                for (name, bit) in [("neg_lo", NEG), ("neg_hi", ABS)] {
                    list(name, each(bit).into_iter().chain([false]).take(count).collect(), false);
                }
            }
            Some(Modifiers::Mix) => {
                list("op_sel", each(OP_SEL), false);
                list("op_sel_hi", each(OP_SEL_HI), false);
            }
            Some(Modifiers::Plain) if names_halves(isa, inst) => {}
            // The last flag is for the result.
            Some(Modifiers::Plain) => list(
                "op_sel",
                each(OP_SEL).into_iter().chain([bits[0] & OP_SEL_HI != 0]).collect(),
                false,
            ),
            None => {}
        }
        if isa.int(inst, OpName::clamp) != 0 {
            text += " clamp";
        }
        if isa.int(inst, OpName::omod) != 0 {
            text = format!("{text} {}", output_modifier(isa.int(inst, OpName::omod)));
        }
        if let Some(control) = dpp_control(isa, inst) {
            text +=
                &format!(" {} row_mask:0xf bank_mask:0xf bound_ctrl:1", self.dpp_control(control));
        }
        if let Some(selections) = Selections::of(isa, inst) {
            if isa.format(inst) != Some(Format::VOPC) && isa.kind(inst) != Some(Kind::WidenFloat8) {
                text += &format!(" dst_sel:{} dst_unused:UNUSED_PAD", selections.name(0));
            }
            for source in (0..2)
                .filter(|&source| isa.index(inst, [OpName::src0, OpName::src1][source]).is_some())
            {
                text += &format!(" src{source}_sel:{}", selections.name(source + 1));
            }
        }
        text
    }

    /// A bit of `en` stands for each source of an export, or two if they are compressed.
    fn is_exported(&self, inst: &MachineInst, name: Option<OpName>) -> bool {
        let sources = [OpName::src0, OpName::src1, OpName::src2, OpName::src3];
        let position = sources.iter().position(|&source| Some(source) == name);
        position.is_none_or(|bit| self.isa.int(inst, OpName::en) >> bit & 1 != 0)
    }

    /// gfx12 names the first three words of an image's address singly, and then the rest.
    fn address_list(&self, tuple: &Operand) -> String {
        let count = span(tuple).map_or(1, |(_, numbers)| numbers.len() as u16);
        let parts = (0..count.min(4))
            .map(|first| slice(tuple, first, if first == 3 { count - 3 } else { 1 }));
        let list = parts.map(|part| self.operand(&part)).collect::<Vec<_>>().join(", ");
        if count == 1 { list } else { format!("[{list}]") }
    }

    fn dpp_control(&self, control: i64) -> String {
        let count = control & 15;
        match control >> 4 {
            0..=0xf => {
                let lanes = [0, 2, 4, 6].map(|shift| (control >> shift & 3).to_string());
                format!("quad_perm:[{}]", lanes.join(","))
            }
            0x10 => format!("row_shl:{count}"),
            0x11 => format!("row_shr:{count}"),
            0x12 => format!("row_ror:{count}"),
            0x13 => format!("wave_{}:1", ["shl", "rol", "shr", "ror"][count as usize / 4]),
            0x14 => ["row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"]
                [count as usize & 3]
                .to_owned(),
            0x15 if self.isa.generation < 10 => format!("row_newbcast:{count}"),
            0x15 => format!("row_share:{count}"),
            _ => format!("row_xmask:{count}"),
        }
    }

    fn cache_policy(&self, inst: &MachineInst, bits: i64) -> String {
        let isa = &self.isa;
        if isa.generation < 12 {
            let is_gfx940 =
                isa.env.has(Query::hasGFX940Insts) && isa.format(inst) != Some(Format::SMEM);
            let names = if is_gfx940 {
                ["sc0", "nt", "", "", "sc1"]
            } else {
                ["glc", "slc", "dlc", "", "scc"]
            };
            let set =
                (0..).zip(names).filter(|&(bit, name)| bits >> bit & 1 != 0 && !name.is_empty());
            return set.map(|(_, name)| format!(" {name}")).collect();
        }
        let (loads, stores) =
            (isa.has(inst, InstructionFlags::MAY_LOAD), isa.has(inst, InstructionFlags::MAY_STORE));
        let is_atomic = loads && stores && isa.format(inst) != Some(Format::Async);
        // On its way out to the system, an access with the third hint passes all caches.
        let third = |usual| if bits >> 3 & 3 == 3 { "BYPASS" } else { usual };
        let (kind, hints) = match loads {
            _ if is_atomic => (
                "ATOMIC",
                ["RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RETURN", "CASCADE_NT", "NT_RETURN"],
            ),
            true => ("LOAD", ["NT", "HT", third("LU"), "NT_RT", "RT_NT", "NT_HT", "NT"]),
            false => ("STORE", ["NT", "HT", third("WB"), "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
        };
        let hint =
            (bits as usize & 7).checked_sub(1).map(|hint| format!(" th:TH_{kind}_{}", hints[hint]));
        hint.unwrap_or_default()
            + ["", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"]
                [bits as usize >> 3 & 3]
    }

    fn operand(&self, operand: &Operand) -> String {
        match *operand {
            Operand::Register(register, _) => self.register(register),
            Operand::Int(value @ -16..=64) => value.to_string(),
            Operand::Int(value) => format!("{:#x}", value as u32),
            Operand::Float(bits, ty) => match float_value(bits.into(), ty).unwrap_or(0.0) {
                number if (2.0 * number).fract() == 0.0 => format!("{number:.1}"),
                _ if ty == ValueType::F64 => "0.15915494309189532".to_owned(),
                _ => "0.15915494".to_owned(),
            },
            Operand::Block(block) => self.label(block),
            Operand::Symbol(ref symbol) => {
                let relocation = if symbol.relocation.is_empty() {
                    String::new()
                } else {
                    format!("@{}", symbol.relocation)
                };
                let offset =
                    if symbol.offset == 0 { String::new() } else { format!("{:+}", symbol.offset) };
                format!("{}{relocation}{offset}", super::symbol(&symbol.name))
            }
            Operand::Frame(_) | Operand::Part(_) => "?".to_owned(),
        }
    }

    fn register(&self, register: Register) -> String {
        match register {
            Register::Numbered { file: 's', first: VCC, count: 2 } => "vcc".to_owned(),
            Register::Numbered { file: 's', first: VCC, .. } => "vcc_lo".to_owned(),
            Register::Numbered { file: 's', first: VCC.., .. } => "vcc_hi".to_owned(),
            Register::Numbered { file, first, count: 1 } => format!("{file}{first}"),
            Register::Numbered { file, first, count } => {
                format!("{file}[{first}:{}]", first + count - 1)
            }
            Register::Named(id) => {
                let name = self.isa.env.set[id].asm_name;
                if self.isa.lanes == 32
                    && [Reg::EXEC, Reg::VCC]
                        .iter()
                        .any(|&mask| self.isa.env.set.contract.register(mask) == Some(id))
                {
                    format!("{name}_lo")
                } else {
                    name.to_string()
                }
            }
            Register::Virtual(vreg) => format!("%{}", vreg.index()),
        }
    }
}
