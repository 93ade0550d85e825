//! GCN instructions as text, for one lane of a wave of 64.

use std::ops::Range;

use super::{Operand, Runner};
use crate::codegen::machine::expand_syntax;
use crate::dag::InstructionId;
use crate::patterns::{Instruction, MachineOperand};
use crate::prove::case::Attempt;
use crate::prove::selectors::{ABS, NEG, OP_SEL, OP_SEL_HI};
use crate::sim::domain::Domain;

/// The operands that follow the others as `name:value`, and those that LLVM has only for parsing.
const SETTINGS: [&str; 8] =
    ["clamp", "omod", "bitop3", "op_sel", "op_sel_hi", "neg_lo", "neg_hi", "byte_sel"];

fn is_setting(operand: &MachineOperand) -> bool {
    operand.name.ends_with("_modifiers") || SETTINGS.contains(&operand.name.as_str())
}

#[derive(Default)]
struct Place {
    text: String,
    /// Among the registers of the snippet.
    words: Range<usize>,
}

/// LLVM's own instructions get their text only when they are encoded, but are named after it.
fn upstream_mnemonic(instruction: &Instruction) -> Option<String> {
    let name = instruction.name.to_lowercase();
    let name = name.replace("_fake16", "").replace("_gfx9", "");
    let is_plain = !["_t16", "_sdwa", "_dpp", "pseudo", "_vop3_", "_opsel", "_gfx"]
        .iter()
        .any(|part| name.contains(part));
    (is_plain && (name.starts_with("v_") || name.starts_with("s_"))).then_some(name)
}

impl<W: Domain> Runner<'_, '_, W> {
    pub(super) fn gcn(
        &mut self,
        id: InstructionId,
        operands: &[Operand<W>],
    ) -> Attempt<Vec<Operand<W>>> {
        let (set, instruction) = (self.source.set, &self.source.set[id]);
        let first_word = instruction.asm.split(' ').next().unwrap_or_default();
        let mnemonic = match set.platform.is_upstream {
            true => upstream_mnemonic(instruction)
                .ok_or_else(|| format!("`{}` has no assembly text", instruction.name))?,
            false => {
                set.contract.gcn.instruction(id).mnemonic(first_word, self.source.subtarget, 64)
            }
        };
        let mut registers = vec![(
            "scc".to_owned(),
            1,
            Some(self.flag().unwrap_or_else(|| self.source.case.junk(1))),
        )];
        let (mut places, mut free): (Vec<Place>, usize) = (Vec::new(), 0);
        for (index, described) in instruction.operands.iter().enumerate() {
            let class = described.class().map(|class| &set[class]);
            let count = match class.map_or(32, |class| class.bits) {
                1 => 2,
                _ if class.is_none() && mnemonic.ends_with("64") => 2,
                bits => bits.div_ceil(32) as usize,
            };
            let is_scalar = match class {
                Some(class) if class.bits == 1 || class.name.starts_with('S') => true,
                Some(class) if class.name.starts_with('V') => false,
                _ => mnemonic.starts_with("s_"),
            };
            let place = match described.tied_to.filter(|&other| other < index) {
                _ if is_setting(described) => Place::default(),
                Some(other) => {
                    Place { text: places[other].text.clone(), words: places[other].words.clone() }
                }
                None if class.is_some_and(|class| class.name.starts_with("SCC")) => {
                    Place { text: "scc".to_owned(), words: 0..1 }
                }
                None if described.name == "m0" => {
                    registers.push(("m0".to_owned(), 32, None));
                    Place { text: "m0".to_owned(), words: registers.len() - 1..registers.len() }
                }
                None => {
                    let (file, first) = (if is_scalar { 's' } else { 'v' }, free.max(8 * index));
                    free = first + count;
                    registers.extend(
                        (first..first + count).map(|number| (format!("{file}{number}"), 32, None)),
                    );
                    let text = if count == 1 {
                        format!("{file}{first}")
                    } else {
                        format!("{file}[{first}:{}]", first + count - 1)
                    };
                    Place { text, words: registers.len() - count..registers.len() }
                }
            };
            if index >= instruction.output_count || place.words != (0..1) {
                for (at, word) in
                    place.words.clone().zip(self.words(&operands[index], place.words.len())?)
                {
                    registers[at].2 = Some(word);
                }
            }
            places.push(place);
        }
        if self.indexes_past_its_tuple(instruction, operands, &places)? {
            let outputs = 0..=instruction.output_count;
            return Ok(outputs.map(|_| Operand::Register(Vec::new())).collect());
        }
        let text = self.spell(instruction, &mnemonic, operands, &places)?;
        let after = self.simulate(text, registers)?;
        let outputs = places[..instruction.output_count]
            .iter()
            .map(|place| after[place.words.clone()].to_vec());
        Ok(outputs.chain([vec![after[0]]]).map(Operand::Register).collect())
    }

    /// Nothing is known of the result of such a move. Its index is its last operand.
    fn indexes_past_its_tuple(
        &self,
        instruction: &Instruction,
        operands: &[Operand<W>],
        places: &[Place],
    ) -> Attempt<bool> {
        let Some(index) = operands.last().filter(|_| instruction.asm.contains(":first}")) else {
            return Ok(false);
        };
        let size = places.iter().map(|place| place.words.len()).max().unwrap_or(0);
        Ok(self.words(index, 1)?[0].low(32).at_least(W::of(size as u32)).decide())
    }

    fn spell(
        &self,
        instruction: &Instruction,
        mnemonic: &str,
        operands: &[Operand<W>],
        places: &[Place],
    ) -> Attempt<String> {
        let setting = |name: &str| {
            instruction
                .operand_index(name)
                .map(|index| self.setting(&instruction.operands[index], &operands[index]))
                .transpose()
        };
        let (is_mixed, is_packed) = (
            mnemonic.contains("_mix"),
            mnemonic.starts_with("v_pk_") || mnemonic.starts_with("v_dot"),
        );
        let operand = |index: usize| {
            let bits = setting(&format!("{}_modifiers", instruction.operands[index].name))?
                .filter(|_| !is_packed)
                .unwrap_or(0);
            let (sign, bar) =
                (if bits & NEG != 0 { "-" } else { "" }, if bits & ABS != 0 { "|" } else { "" });
            Attempt::Ok(if places[index].text.is_empty() {
                String::new()
            } else {
                format!("{sign}{bar}{}{bar}", places[index].text)
            })
        };
        let uses_vcc =
            ["_co_", "v_addc", "v_subb", "v_cndmask"].iter().any(|part| mnemonic.contains(part));
        if self.source.set.platform.is_upstream && uses_vcc && mnemonic.ends_with("_e32") {
            return Err(format!(
                "VCC as a hidden operand of `{}` is not modelled",
                instruction.name
            ));
        }
        let list = if self.source.set.platform.is_upstream {
            let is_listed = |&index: &usize| {
                !places[index].text.is_empty()
                    && instruction.operands[index].tied_to.is_none_or(|other| other > index)
            };
            (0..places.len())
                .filter(is_listed)
                .map(operand)
                .collect::<Attempt<Vec<_>>>()?
                .join(", ")
        } else {
            let text = expand_syntax(instruction, |text, index, modifier| {
                let whole = operand(index)?;
                *text += &match whole.split_once(':').filter(|_| modifier == "first") {
                    Some((start, _)) => start.replace('[', ""),
                    None => whole,
                };
                Attempt::Ok(())
            })?;
            text.split_once(' ').unwrap_or_default().1.to_owned()
        };
        let mut text = format!("{mnemonic} {list}");
        let modifiers = (0..3)
            .filter_map(|source| setting(&format!("src{source}_modifiers")).transpose())
            .collect::<Attempt<Vec<_>>>()?;
        if modifiers.iter().any(|&bits| bits > 15)
            || setting("byte_sel")?.is_some_and(|byte| byte != 0)
        {
            return Err(format!("a modifier of `{}` is not modelled", instruction.name));
        }
        let mut flags = |name: &str, bit: u32, usual: bool, last: Option<bool>| {
            let flags: Vec<_> = modifiers.iter().map(|bits| bits & bit != 0).chain(last).collect();
            if flags.iter().any(|&flag| flag != usual) {
                let digits: Vec<_> =
                    flags.into_iter().map(|flag| u8::from(flag).to_string()).collect();
                text += &format!(" {name}:[{}]", digits.join(","));
            }
        };
        // Elsewhere the first source's last bit picks the half of the result.
        flags(
            "op_sel",
            OP_SEL,
            false,
            modifiers.first().filter(|_| !is_packed && !is_mixed).map(|bits| bits & OP_SEL_HI != 0),
        );
        if is_mixed || mnemonic.starts_with("v_pk_") {
            flags("op_sel_hi", OP_SEL_HI, is_packed, None);
        }
        if is_packed {
            flags("neg_lo", NEG, false, None);
            flags("neg_hi", ABS, false, None);
        }
        if let Some(table) = setting("bitop3")? {
            text += &format!(" bitop3:{table}");
        }
        if setting("clamp")?.is_some_and(|clamp| clamp != 0) {
            text += " clamp";
        }
        Ok(text + ["", " mul:2", " mul:4", " div:2"][setting("omod")?.unwrap_or(0) as usize & 3])
    }
}
