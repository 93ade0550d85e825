//! A GCN instruction, decoded for execution.

use std::ops::Range;

use super::Generation;
use super::access::{self, Access};
use super::lanes::{Bounds, Dpp, swizzle};
use super::matrix::MatrixOperation;
use super::scalar::{self, ScalarOperation};
use super::syntax::{EXEC, Source, Statement, VCC};
use super::vector::{self, VectorOperation};
use super::waits::{Wait, units};
use isel_solver::Word;

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Always,
    Scc(bool),
    /// Whether the mask in this register is to be zero.
    MaskIsZero(usize, bool),
}

/// The instructions that move values between lanes, or count them.
#[derive(Clone, Copy)]
pub(super) enum CrossLane {
    ReadFirst,
    Read,
    Write,
    CountBelow {
        shift: u32,
    },
    Permute {
        offset: u64,
    },
    Swizzle {
        pattern: u64,
    },
    Swap,
    /// `v_permlane16` and `v_permlanex16`.
    PermuteRow {
        crosses: bool,
        bounds: Bounds,
    },
    /// `v_permlane64`
    SwapHalves,
}

pub(super) enum Action<W> {
    Scalar(ScalarOperation<W>),
    /// One operation, or the two of a dual instruction.
    Vector(Vec<(VectorOperation<W>, Option<Dpp>)>),
    Matrix(MatrixOperation),
    Access(Access),
    CrossLane(CrossLane),
    /// A move whose source or destination is indexed by `m0`.
    MoveRelative {
        indexes_source: bool,
    },
    /// `s_set_gpr_idx_on`, with a bit for each of three sources and the destination.
    SetIndexing(u32),
    Branch(Condition, usize),
    GetPc,
    SetPc,
    SwapPc,
    GetMode {
        offset: u32,
        width: u32,
    },
    SetMode {
        offset: u32,
        width: u32,
    },
    Wait(Wait),
    Barrier,
    End,
    Trap,
    Nothing,
    NotModelled(String),
}

impl<W> Action<W> {
    pub fn involves_other_lanes(&self) -> bool {
        match self {
            Self::Vector(operations) => operations.iter().any(|(_, dpp)| dpp.is_some()),
            other => matches!(other, Self::CrossLane(_) | Self::Matrix(_)),
        }
    }
}

pub(super) struct Instruction<W> {
    pub line: u32,
    /// Only instructions with a relocation have their true size, which is all that code can see.
    pub address: u64,
    pub action: Action<W>,
    pub operands: Vec<Source>,
    /// The register units of each operand.
    pub units: Vec<Range<usize>>,
}

const WITHOUT_EFFECT: &[&str] = &[
    "s_nop",
    "v_nop",
    "s_delay_alu",
    "s_clause",
    "s_sendmsg",
    "s_setprio",
    "s_sleep",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_code_end",
    "s_barrier_signal",
    "s_dcache_inv",
    "s_dcache_wb",
    "s_icache_inv",
    "s_waitcnt_depctr",
    "s_waitcnt_vscnt",
    "s_waitcnt_expcnt",
    "s_wait_alu",
    "s_wait_expcnt",
    "s_wait_samplecnt",
    "s_wait_bvhcnt",
    "s_wait_storecnt",
    "s_wait_xcnt",
    "s_wait_asynccnt",
    "s_wait_tensorcnt",
    "s_setprio_inc_wg",
    "s_ttracedata",
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "buffer_wbinvl1",
    "buffer_wbinvl1_vol",
    "buffer_wbl2",
    "buffer_invl2",
    "buffer_inv",
    "global_inv",
    "global_wb",
    "global_wbinv",
];

impl<W: Word> Instruction<W> {
    /// `relocation` numbers an expression over a symbol.
    pub fn decode(
        text: &str,
        line: u32,
        address: u64,
        generation: Generation,
        relocation: &mut dyn FnMut(&str) -> Option<usize>,
    ) -> Self {
        let mnemonic = text.split_whitespace().next().unwrap_or_default();
        let mut instruction = Self {
            line,
            address,
            action: Action::Nothing,
            operands: Vec::new(),
            units: Vec::new(),
        };
        if WITHOUT_EFFECT.contains(&mnemonic) {
            return instruction;
        }
        let statements: Option<Vec<_>> =
            text.split("::").map(|half| Statement::parse(half.trim(), relocation)).collect();
        let operands = statements.iter().flatten().flat_map(|statement| &statement.operands);
        (instruction.operands, instruction.units) =
            operands.map(|operand| (operand.source, units(operand.source, operand.half))).unzip();
        let action = statements.and_then(|statements| action(&statements, generation));
        instruction.action = action.unwrap_or_else(|| Action::NotModelled(mnemonic.to_owned()));
        instruction
    }
}

fn action<W: Word>(statements: &[Statement], generation: Generation) -> Option<Action<W>> {
    let statement = &statements[0];
    let mnemonic = statement.mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
    let with = |count: usize, action| (statement.operands.len() == count).then_some(action);
    let cross = |count, operation| with(count, Action::CrossLane(operation));
    let branch = |condition| match statement.operands.first()?.source {
        Source::Relocation(target) => Some(Action::Branch(condition, target)),
        _ => None,
    };
    match mnemonic {
        "s_endpgm" => Some(Action::End),
        "s_trap" => Some(Action::Trap),
        "s_barrier" | "s_barrier_wait" => Some(Action::Barrier),
        "s_branch" => branch(Condition::Always),
        "s_cbranch_scc0" | "s_cbranch_scc1" => branch(Condition::Scc(mnemonic.ends_with('1'))),
        "s_cbranch_vccz" | "s_cbranch_vccnz" => {
            branch(Condition::MaskIsZero(VCC, !mnemonic.ends_with("nz")))
        }
        "s_cbranch_execz" | "s_cbranch_execnz" => {
            branch(Condition::MaskIsZero(EXEC, !mnemonic.ends_with("nz")))
        }
        "s_getpc_b64" | "s_get_pc_i64" => with(1, Action::GetPc),
        "s_setpc_b64" | "s_set_pc_i64" => with(1, Action::SetPc),
        "s_swappc_b64" | "s_swap_pc_i64" => with(2, Action::SwapPc),
        "s_round_mode" => with(1, Action::SetMode { offset: 0, width: 4 }),
        "s_denorm_mode" => with(1, Action::SetMode { offset: 4, width: 4 }),
        "s_setreg_b32" | "s_setreg_imm32_b32" | "s_getreg_b32" => {
            with(1, hardware_register(statement)?)
        }
        "s_set_gpr_idx_off" => Some(Action::SetIndexing(0)),
        "s_set_gpr_idx_on" => {
            let named = statement.modifier("gpr_idx")?;
            let modes =
                (0..).zip(["SRC0", "SRC1", "SRC2", "DST"]).filter(|(_, mode)| named.contains(mode));
            with(1, Action::SetIndexing(modes.map(|(bit, _)| 1 << bit).sum()))
        }
        "v_movrels_b32" | "s_movrels_b32" | "s_movrels_b64" => {
            with(2, Action::MoveRelative { indexes_source: true })
        }
        "v_movreld_b32" | "s_movreld_b32" | "s_movreld_b64" => {
            with(2, Action::MoveRelative { indexes_source: false })
        }
        "v_readfirstlane_b32" => cross(2, CrossLane::ReadFirst),
        "v_readlane_b32" => cross(3, CrossLane::Read),
        "v_writelane_b32" => cross(3, CrossLane::Write),
        "v_permlane16_b32" | "v_permlanex16_b32" => {
            let flag = |index| statement.bit("op_sel", index) == Some(true);
            let bounds = Bounds { reads_idle_lanes: flag(0), gives_zero: flag(1) };
            cross(4, CrossLane::PermuteRow { crosses: mnemonic.contains('x'), bounds })
        }
        "v_permlane64_b32" => cross(2, CrossLane::SwapHalves),
        "v_swap_b32" => cross(2, CrossLane::Swap),
        "v_mbcnt_lo_u32_b32" => cross(3, CrossLane::CountBelow { shift: 0 }),
        "v_mbcnt_hi_u32_b32" => cross(3, CrossLane::CountBelow { shift: 32 }),
        "ds_bpermute_b32" => {
            cross(3, CrossLane::Permute { offset: statement.number("offset").unwrap_or(0) as u64 })
        }
        "ds_swizzle_b32" => cross(
            2,
            CrossLane::Swizzle { pattern: swizzle(statement.modifier("offset").unwrap_or("0"))? },
        ),
        _ if mnemonic.starts_with("s_wait") => Wait::decode(statement).map(Action::Wait),
        _ if let Some(operation) = MatrixOperation::decode(statement) => {
            Some(Action::Matrix(operation))
        }
        _ if mnemonic.starts_with("v_") => statements
            .iter()
            .map(|statement| vector::decode(statement, generation))
            .collect::<Option<_>>()
            .map(Action::Vector),
        _ if mnemonic.starts_with("s_") && !mnemonic.contains("_load") => {
            scalar::decode(statement).map(Action::Scalar)
        }
        _ => access::decode(statement, generation).map(Action::Access),
    }
}

fn hardware_register<W>(statement: &Statement) -> Option<Action<W>> {
    let fields: Vec<_> = statement.modifier("hwreg")?.split(',').map(str::trim).collect();
    let field = |index: usize, default| {
        fields.get(index).map_or(Some(default), |text| text.parse::<u32>().ok())
    };
    let (offset, width) = (field(1, 0).filter(|&offset| offset < 32)?, field(2, 32)?.min(32));
    let reads = statement.mnemonic == "s_getreg_b32";
    match fields[0] {
        "HW_REG_MODE" | "HW_REG_WAVE_MODE" if reads => Some(Action::GetMode { offset, width }),
        "HW_REG_MODE" | "HW_REG_WAVE_MODE" => Some(Action::SetMode { offset, width }),
        // The cluster number, which is zero in a launch without clusters.
        "HW_REG_IB_STS2" | "28" if reads && (offset, width) == (6, 4) => {
            Some(Action::GetMode { offset: 0, width: 0 })
        }
        "HW_REG_FLAT_SCR_LO" | "HW_REG_FLAT_SCR_HI" if !reads => Some(Action::Nothing),
        _ => None,
    }
}
