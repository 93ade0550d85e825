//! What the NVPTX back end knows of a set.

use serde::{Deserialize, Serialize};

use super::Result;
use super::entry::{Entry, Reader};
use super::terms::{roles, terms};
use crate::dag::{InstructionId, RegClassId};
use crate::patterns::{MachineOperand, Name, Table};

roles! {
    // A copy between two registers of one class.
    COPY_PRED(1, 1), COPY_B16(1, 1), COPY_B32(1, 1), COPY_B64(1, 1), COPY_B128(1, 1),
    // A register into its halves, and back.
    SPLIT_B32(2, 1), SPLIT_B64(2, 1), SPLIT_B128(2, 1),
    JOIN_B32(1, 2), JOIN_B64(1, 2), JOIN_B128(1, 2),
    // Setting up the pointers to the stack frame, for each size of pointer.
    FRAME_LOCAL32(1, 1), FRAME_LOCAL64(1, 1), FRAME_GENERIC32(1, 1), FRAME_GENERIC64(1, 1),
}

terms! {
    /// The stack frame as a generic and as a local address.
    pub enum Reg: RegisterTerm { VRFrame, VRFrameLocal }
}

terms! {
    pub enum Query: QueryTerm {
        getSmVersion, getPTXVersion,
        has256BitVectorLoadStore, hasAtomAddF16, hasAtomAddF64, hasAtomBitwise64, hasAtomScope,
        hasAtomSwap128, hasBF16Math, hasBrx, hasClusters, hasCvtaParam, hasFullBF16Math,
        hasMaskOperator, hasMemoryOrdering, hasNoReturn, hasRelaxedMMIO,
    }
}

/// An operand's `PrintMethod`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Printer {
    Plain,
    /// A base, an offset and perhaps an address space.
    Address,
    Offset,
    Hex,
    /// A count, printed as `param0, param1`.
    ParameterList,
    /// A number that picks one of these parts of the mnemonic.
    Modifier(Vec<Name>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Class {
    /// What its registers' names start with: `%rd`.
    pub prefix: Name,
    /// The type in the `.reg` line that declares them: `.b64`.
    pub ptx_type: Name,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    /// By instruction, then by operand.
    printers: Table<Vec<Printer>>,
    /// How many instructions of LLVM's stand before those.
    skipped: usize,
    classes: Vec<Class>,
}

impl Tables {
    pub fn printer(&self, id: InstructionId, operand: usize) -> Option<&Printer> {
        self.printers[id.index().checked_sub(self.skipped)?].get(operand)
    }

    pub fn class(&self, id: RegClassId) -> Class {
        self.classes[id.index()]
    }

    pub(super) fn skip(&mut self, instructions: usize) {
        self.skipped = instructions;
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let classes = reader.classes(|class| {
            Ok(Class { prefix: class.text("Prefix")?, ptx_type: class.text("PtxType")? })
        })?;
        let printers = reader.instructions(printers)?;
        Ok(Self { printers: printers.into(), skipped: 0, classes })
    }

    pub(super) fn read_again(&mut self, reader: &mut Reader, id: InstructionId) -> Result<()> {
        self.printers[id.index()] = reader.instruction(id, printers)?;
        Ok(())
    }
}

fn printers(entry: &mut Entry, id: InstructionId) -> Result<Vec<Printer>> {
    entry.described(id).operands.iter().map(|operand| printer(entry, operand)).collect()
}

fn printer(entry: &Entry, operand: &MachineOperand) -> Result<Printer> {
    let Some(method) = operand.print_method else { return Ok(Printer::Plain) };
    Ok(match method.as_str() {
        "printMemOperand" => Printer::Address,
        "printOffset" => Printer::Offset,
        "printHex" => Printer::Hex,
        "printParameterList" => Printer::ParameterList,
        _ => {
            let list = method.strip_prefix("printModifier(").and_then(|it| it.strip_suffix(')'));
            entry.check(list.is_some(), || {
                format!("prints `${}` with `{method}`, which the back end lacks", operand.name)
            })?;
            Printer::Modifier(list.iter().flat_map(|list| list.split('|')).map(Name::new).collect())
        }
    })
}
