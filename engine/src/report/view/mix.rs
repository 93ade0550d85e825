//! Instructions by the part of the machine that they keep busy.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::patterns::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    Matrix,
    /// Arithmetic for each lane.
    Alu,
    /// Arithmetic for the whole wave.
    ScalarAlu,
    /// The memory that a workgroup shares.
    Lds,
    Memory,
    /// Loads of arguments and constants, which all lanes share.
    ConstantMemory,
    Wait,
    Branch,
}

impl Unit {
    pub fn name(self, family: Family) -> &'static str {
        match (self, family) {
            (Unit::Matrix, _) => "matrix",
            (Unit::Alu, Family::Gcn) => "VALU",
            (Unit::Alu, _) => "ALU",
            (Unit::ScalarAlu, _) => "SALU",
            (Unit::Lds, Family::Nvptx) => "shared",
            (Unit::Lds, _) => "LDS",
            (Unit::Memory, Family::Gcn) => "VMEM",
            (Unit::Memory, _) => "memory",
            (Unit::ConstantMemory, Family::Gcn) => "SMEM",
            (Unit::ConstantMemory, _) => "param",
            (Unit::Wait, _) => "wait",
            (Unit::Branch, _) => "branch",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Unit::Matrix => "matrix products",
            Unit::Alu => "arithmetic and moves, for each lane",
            Unit::ScalarAlu => "arithmetic and moves, once for the whole wave",
            Unit::Lds => "accesses to the memory that a workgroup shares",
            Unit::Memory => "accesses to global memory or the stack",
            Unit::ConstantMemory => "accesses to parameters and constants",
            Unit::Wait => "waits, fences and barriers",
            Unit::Branch => "branches, calls and returns",
        }
    }

    pub(super) fn of(family: Family, mnemonic: &str) -> Unit {
        let table = match family {
            Family::Nvptx => PTX,
            Family::Gcn => GCN,
            Family::R600 => R600,
        };
        let fits = |starts: &str| starts.split(' ').any(|start| mnemonic.starts_with(start));
        match table.iter().find(|(starts, _)| fits(starts)).map_or(Unit::Alu, |&(_, unit)| unit) {
            // PTX names the memory after the operation and its ordering.
            Unit::Memory if mnemonic.contains(".shared") => Unit::Lds,
            Unit::Memory if mnemonic.contains(".param") || mnemonic.contains(".const") => {
                Unit::ConstantMemory
            }
            unit => unit,
        }
    }
}

/// How mnemonics start. The first row that fits decides, and all else is arithmetic.
type Table = &'static [(&'static str, Unit)];

const GCN: Table = &[
    ("v_mfma v_smfmac v_wmma v_swmmac", Unit::Matrix),
    ("ds_", Unit::Lds),
    ("s_wait s_nop s_barrier s_delay s_sleep v_nop s_dcache", Unit::Wait),
    ("buffer_wb buffer_inv buffer_gl global_wb global_inv", Unit::Wait),
    ("global_ flat_ buffer_ scratch_ image_ tbuffer_", Unit::Memory),
    ("s_load s_buffer_load", Unit::ConstantMemory),
    ("s_branch s_cbranch s_endpgm s_setpc s_swappc s_set_pc s_swap_pc s_trap", Unit::Branch),
    ("s_", Unit::ScalarAlu),
];

const PTX: Table = &[
    ("mma. wmma.mma wgmma.mma", Unit::Matrix),
    ("ld st. stmatrix atom. red. cp. prefetch tex. wmma.", Unit::Memory),
    ("bar. barrier. membar. fence. mbarrier.", Unit::Wait),
    ("bra brx call ret exit trap", Unit::Branch),
];

const R600: Table = &[
    ("LDS_", Unit::Lds),
    ("VTX_ MEM_ TEX_", Unit::Memory),
    ("GROUP_BARRIER", Unit::Wait),
    ("ALU TEX CF_ JUMP POP PUSH ELSE LOOP END_LOOP PAD", Unit::Branch),
];

/// How many instructions each unit gets.
pub type Mix = BTreeMap<Unit, usize>;

/// `256 VALU, 32 LDS`, the most frequent first.
pub fn describe_mix(mix: &Mix, family: Family) -> String {
    let mut counts: Vec<_> = mix.iter().collect();
    counts.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let words = counts.into_iter().map(|(unit, count)| format!("{count} {}", unit.name(family)));
    words.collect::<Vec<_>>().join(", ")
}
