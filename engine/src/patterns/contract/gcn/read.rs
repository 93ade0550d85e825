//! From the fields of GCN's records to [`Tables`].

use super::{
    Accepts, Facts, Format, Kind, Level, OpName, OperandFacts, Printer, Role, Source, Tables,
};
use crate::dag::InstructionId;
use crate::patterns::contract::entry::{Entry, Reader, not_among};
use crate::patterns::contract::{Contract, Result, Term};
use crate::patterns::{AsmPiece, Instruction, InstructionFlags, MachineOperand};

impl Tables {
    pub(in crate::patterns::contract) fn read(
        reader: &mut Reader,
        contract: &Contract,
    ) -> Result<Self> {
        let banks = reader.classes(|class| class.choice("Bank"))?;
        let mut instructions = reader.instructions(read_instruction)?;
        for &role in Role::ALL {
            if let Some(id) = contract.role(role) {
                instructions[id.index()].role.get_or_insert(role);
            }
        }
        Ok(Self { instructions: instructions.into(), skipped: 0, banks })
    }

    pub(in crate::patterns::contract) fn read_again(
        &mut self,
        reader: &mut Reader,
        id: InstructionId,
    ) -> Result<()> {
        let facts = &mut self.instructions[id.index()];
        *facts = Facts { role: facts.role, ..reader.instruction(id, read_instruction)? };
        Ok(())
    }
}

fn read_instruction(entry: &mut Entry, id: InstructionId) -> Result<Facts> {
    let (instruction, format) = (entry.described(id), entry.choice::<Format>("Format")?);
    let mut operands = Vec::new();
    for (position, operand) in instruction.operands.iter().enumerate() {
        operands.push(entry.operand(position, operand, |record| read_operand(record, operand))?);
    }
    let mut later_names = Vec::new();
    for &level in Level::ALL {
        later_names.extend(entry.optional_text(level.name())?.map(|name| (level, name)));
    }
    let commuted = match entry.optional_text("Commuted")? {
        Some(twin) => entry.find("Commuted", twin)?,
        None => instruction.has(InstructionFlags::COMMUTABLE).then_some(id),
    };
    let facts = Facts {
        role: None,
        format: Some(format),
        kind: entry.optional_choice("SpecialKind")?,
        operands,
        later_names,
        has_wave_suffix: entry.bit("WaveSuffix")?,
        long_only_since: Some(entry.int("LongOnlySince")?).filter(|&generation| generation > 0),
        has_16_bit_operand: format.has_short_encoding() && entry.bit("Has16BitOperand")?,
        is_transcendental: entry.bit("Transcendental")?,
        passes: entry.int("Passes")?,
        image_operation: (format == Format::MIMG)
            .then(|| entry.text("ImageOperation"))
            .transpose()?,
        valu_twins: entry.instructions("VALUTwins")?,
        twin_swaps_sources: entry.bit("TwinSwapsSources")?,
        half_twin: entry.instruction("HalfTwin")?,
        commuted,
        accumulating: entry.instruction("Accumulating")?,
        offset_form: entry.instruction("OffsetForm")?,
        merges_into: entry.instruction("MergesInto")?,
        merges_into_stride_64: entry.instruction("MergesIntoStride64")?,
    };
    check_operand_names(entry, instruction, format, &facts)?;
    Ok(facts)
}

fn read_operand(record: &mut Entry, operand: &MachineOperand) -> Result<OperandFacts> {
    let (mut source, mut modifiers) = (None, None);
    match operand.class() {
        Some(class) if record.class_name(class) == operand.record => {}
        Some(_) => match record.choice("Accepts")? {
            Accepts::Register => {}
            accepts => source = Some(Source { accepts, constant: record.choice("ConstantType")? }),
        },
        None if record.has("ModifierLayout") => modifiers = Some(record.choice("ModifierLayout")?),
        None => {}
    }
    let printer = operand.print_method.and_then(|method| Printer::from_name(&method));
    if let Some(method) = operand.print_method {
        record.check(printer.is_some(), || not_among::<Printer>("PrintMethod", &method))?;
    }
    Ok(OperandFacts {
        name: OpName::from_name(&operand.name),
        source,
        modifiers,
        printer,
        is_optional: operand.default.is_some() || modifiers.is_some(),
    })
}

/// The passes take an operand that an instruction does not have as neutral. These rules make sure
/// that none is overlooked for having another name.
fn check_operand_names(
    entry: &Entry,
    instruction: &Instruction,
    format: Format,
    facts: &Facts,
) -> Result<()> {
    for &name in needed_operands(format, facts) {
        entry.check(facts.position(name).is_some(), || {
            format!("has no operand `${}`, which the back end looks for in it", name.name())
        })?;
    }
    let is_memory = format.is_vector_memory() || matches!(format, Format::SMEM | Format::DS);
    for index in instruction.output_count..instruction.operands.len() {
        let (operand, known) = (&instruction.operands[index], facts.operands[index]);
        let prints_its_name = matches!(
            known.printer,
            Some(Printer::NamedInt | Printer::NamedBit | Printer::BlgpOrNeg)
        );
        entry.check(known.name.is_some() || !(is_memory || prints_its_name), || {
            let names = OpName::NAMES.join(", $");
            format!("has an operand `${}`; the back end knows only ${names}", operand.name)
        })?;

        let prints_it =
            |piece: &AsmPiece| matches!(*piece, AsmPiece::Operand { index: at, .. } if at == index);
        let is_printed = instruction.syntax.iter().any(prints_it)
            || known.modifiers.is_some()
            || matches!(known.name, Some(OpName::clamp | OpName::omod | OpName::en));
        entry.check(is_printed || operand.class().is_some() || format == Format::Pseudo, || {
            format!(
                "never prints `${}`; only modifiers, `$clamp` and `$omod` need no place in \
                 AsmString",
                operand.name
            )
        })?;
    }
    Ok(())
}

fn needed_operands(encoding: Format, facts: &Facts) -> &'static [OpName] {
    use OpName::*;
    match encoding {
        _ if facts.kind == Some(Kind::DivFmas) => &[src3],
        _ if facts.kind == Some(Kind::WriteLane) => &[src1],
        _ if facts.accumulating.is_some() => &[src0, src1, src2],
        _ if facts.merges_into.is_some() || facts.merges_into_stride_64.is_some() => &[offset],
        Format::VOP1 => &[src0],
        Format::VOP2 | Format::VOPC => &[src0, src1],
        Format::MAI => &[src0, src1, src2],
        Format::FLAT | Format::GLOBAL | Format::Cache => &[cpol],
        Format::SCRATCH => &[offset, cpol],
        Format::MUBUF => &[soffset, offset, cpol],
        _ => &[],
    }
}
