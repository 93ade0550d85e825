//! Gives each operand the best form that its instruction can encode: LLVM's `SIFoldOperands` and
//! `legalizeOperands` in one.
//!
//! A vector instruction fetches SGPRs and literals over the *constant bus*, which carries one value
//! before gfx10 and two from then on. Inline constants are free. What does not fit is first moved
//! to a VGPR.

use rustc_hash::FxHashMap;

use super::constants::{bits_of, inline, is_literal, literal};
use super::definitions::{Definitions, forward_copies, remove_dead_code};
use super::editor::{Editor, edit_block};
use super::isa::{Bank, slice};
use super::sdwa::Selections;
use super::shrink::{commute, may_be_short};
use super::waterfall;
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::codegen::{FunctionContext, guard, require};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{
    Accepts, ConstantType, Format, Kind, Modifiers, OpName, Query, Reg, Role, Source,
};
use crate::source::Diagnostic;

/// `op_sel` and `op_sel_hi` among the modifiers of a packed source.
const PACKED_SELECTS: i64 = 0b1100;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    forward_copies(fx);
    let definitions = Definitions::of_moves(fx);
    for block in fx.machine.layout.clone() {
        let outcome = edit_block(fx, block, |editor, insts| {
            let mut folder =
                Folder { editor, definitions: &definitions, placed: FxHashMap::default() };
            insts.into_iter().try_for_each(|inst| folder.fold(inst))
        });
        outcome.map_err(|(origin, message)| fx.error(origin, message))?;
    }
    remove_dead_code(fx);
    Ok(())
}

type Refusal = (Option<crate::ir::InstId>, &'static str);

struct Folder<'f, 'c, 'a> {
    editor: &'f mut Editor<'c, 'a>,
    definitions: &'f Definitions<'f>,
    /// The values that this block has already copied to another bank.
    placed: FxHashMap<(Operand, Bank, u16), Operand>,
}

impl Folder<'_, '_, '_> {
    fn fold(&mut self, mut inst: MachineInst) -> Result<(), Refusal> {
        self.editor.origin = inst.origin;
        // Such a constant takes a move for each half, which a copy is expanded to.
        let wide = inst
            .inputs()
            .first()
            .and_then(bits_of)
            .filter(|_| self.editor.isa.role(&inst) == Some(Role::S_MOV_B64));
        if wide.is_some_and(|bits| {
            inline(bits, ConstantType::b64).or(literal(bits, ConstantType::b64)).is_none()
        }) {
            inst.op = MachineOp::Copy;
        }
        match inst.op.clone() {
            MachineOp::Instruction(_) => self.fold_instruction(&mut inst)?,
            MachineOp::InlineAsm(asm) => {
                for (input, class) in inst.inputs_mut().iter_mut().zip(&asm.input_classes) {
                    let isa = self.editor.isa;
                    if let Some(class) = *class {
                        *input = self.place(input, isa.class_bank(class), isa.class_dwords(class));
                    }
                }
            }
            _ => self.fold_generic(&mut inst),
        }
        // Keeping a copy across a call would take a register that has to be saved.
        if self.editor.isa.has(&inst, InstructionFlags::CALL) {
            self.placed.clear();
        }
        self.editor.push(inst);
        Ok(())
    }

    /// Copies, phis and tuples become moves, which take any constant.
    fn fold_generic(&mut self, inst: &mut MachineInst) {
        let is_scalar = self.editor.bank(&inst.defs()[0]).is_some_and(|bank| !bank.has_lanes());
        for input in inst.inputs_mut().iter_mut().filter(|input| input.register().is_some()) {
            if let Some(bits) = self.constant(input) {
                *input = Operand::Int(bits as i64);
            } else if is_scalar && self.editor.bank(input).is_some_and(Bank::has_lanes) {
                *input = self.editor.first_lane(input);
            }
        }
    }

    fn fold_instruction(&mut self, inst: &mut MachineInst) -> Result<(), Refusal> {
        let isa = self.editor.isa;
        self.put_vgpr_second(inst);
        let Some(info) = isa.info(inst) else { return Ok(()) };
        let is_valu = isa.is_valu(inst);
        let is_sdwa = Selections::of(&isa, inst).is_some();
        let inputs = (inst.def_count..info.operands.len())
            .filter_map(|index| Some((index, info.operands[index].class()?)));
        let mut inputs: Vec<_> = inputs.collect();
        // Operands that can only be scalar get the bus first.
        inputs.sort_by_key(|&(_, class)| isa.class_bank(class).has_lanes());
        let limit = match isa.kind(inst) {
            _ if !is_valu => usize::MAX,
            Some(Kind::Shift64) => 1,
            _ if is_sdwa && isa.generation == 8 => 0,
            _ => isa.env.query(Query::getConstantBusLimit) as usize,
        };
        let mut bus: Vec<Operand> = Vec::new();
        for (index, class) in inputs {
            let (described, bank, dwords) =
                (isa.facts(inst).operands[index], isa.class_bank(class), isa.class_dwords(class));
            // An image instruction's tuples are as long as their values.
            let is_open = isa.format(inst) == Some(Format::MIMG);
            let dwords = if is_open { self.editor.dwords(&inst.operands[index]) } else { dwords };
            let takes_only_registers = (is_sdwa && isa.generation == 8)
                || (described.name == Some(OpName::soffset) && isa.generation >= 12);
            let source = described.source.filter(|_| !takes_only_registers);
            if let Some(constant) = guard::consider_machine(inst.origin, || {
                self.as_inline(inst, index, source?, dwords)
            }) {
                inst.operands[index] = constant;
                continue;
            }
            let operand = inst.operands[index].clone();
            let takes_bus =
                |bus: &[Operand], operand: &Operand| bus.contains(operand) || bus.len() < limit;
            let is_only_literal =
                |word: &Operand| bus.iter().all(|other| !is_literal(other) || other == word);
            let word = guard::consider_machine(inst.origin, || {
                let word = self.as_literal(inst, index, source?.constant)?;
                require!(
                    is_only_literal(&word),
                    "{} has [no other literal|another literal, and room for only one]",
                    *inst
                )?;
                require!(
                    takes_bus(&bus, &word),
                    "the constant bus [has|has no] room for the literal[|, as it carries {} for {}]",
                    limit,
                    *inst
                )?;
                Some(word)
            });
            // gfx12 would read both lanes of a pair of floats from the first SGPR.
            let scalar = source.is_some_and(|source| {
                source.accepts == Accepts::Any
                    && (source.constant != ConstantType::v2f32 || isa.generation < 12)
            }) && self.editor.bank(&operand) == Some(Bank::Scalar);
            let stays_scalar = scalar && word.is_none() && guard::consider_machine(inst.origin, || {
                require!(takes_bus(&bus, &operand), "the constant bus [has|has no] room for the SGPR[|, as it carries {} for {}]", limit, *inst)
            }).is_some();
            inst.operands[index] = match word {
                Some(word) => word,
                None if stays_scalar => operand,
                None if bank == Bank::Scc || is_absent(described.name, &operand) => operand,
                // A later pass makes a loop for it.
                None if waterfall::needs_loop(&isa, self.editor.code, inst, index) => operand,
                None if !bank.has_lanes()
                    && self.differs_by_lane(&operand)
                    && isa.has(inst, InstructionFlags::CALL) =>
                {
                    return Err((
                        inst.origin.ir,
                        "this operand must be the same in all lanes, and it is divergent",
                    ));
                }
                None => self.place(&operand, bank, dwords),
            };
            let placed = &inst.operands[index];
            if !self.editor.bank(placed).is_some_and(Bank::has_lanes) && !bus.contains(placed) {
                bus.push(placed.clone());
            }
        }
        self.pin_special_operands(inst);
        self.keep_shift_amount_even(inst);
        Ok(())
    }

    /// The short encoding has room for a constant or an SGPR only in its first source.
    fn put_vgpr_second(&mut self, inst: &mut MachineInst) {
        let isa = self.editor.isa;
        let is_vgpr = |name| {
            isa.operand(inst, name).map(|source| {
                self.editor.bank(source) == Some(Bank::Vector) && self.constant(source).is_none()
            })
        };
        if may_be_short(&isa, inst)
            && is_vgpr(OpName::src0) == Some(true)
            && is_vgpr(OpName::src1) == Some(false)
        {
            commute(&isa, inst);
        }
    }

    fn constant(&self, operand: &Operand) -> Option<u64> {
        self.definitions.constant(self.editor.code, operand)
    }

    fn as_inline(
        &self,
        inst: &mut MachineInst,
        index: usize,
        Source { accepts, constant: kind }: Source,
        dwords: u16,
    ) -> Option<Operand> {
        use ConstantType::*;
        let (isa, operand) = (self.editor.isa, &inst.operands[index]);
        let described = &isa.info(inst)?.operands;
        if accepts == Accepts::Splat {
            // The selector gives one element for all.
            if let Some(bits) = bits_of(operand) {
                return inline(bits, kind);
            }
            let step = if matches!(kind, b64 | f64) { 2 } else { 1 };
            let element = |first| {
                self.constant(&slice(operand, first, step))
                    .map(|bits| if step == 1 { bits & 0xffff_ffff } else { bits })
            };
            let bits = element(0).filter(|&bits| {
                (0..dwords).step_by(step.into()).all(|first| element(first) == Some(bits))
            })?;
            return inline(bits, kind)
                .filter(|_| !matches!(kind, b16 | f16 | bf16) || bits >> 16 == bits & 0xffff);
        }
        if self.definitions.is_undefined(operand) && described[index].tied_to.is_none() {
            return Some(Operand::Int(0));
        }
        let (modifiers, layout) = isa.facts(inst).modifiers_of(index).unzip();
        let selects =
            modifiers.and_then(|before| inst.operands[before].int()).unwrap_or(0) & PACKED_SELECTS;
        // Both lanes read the low word of the pair.
        if kind == v2f32
            && operand.register().is_some()
            && layout == Some(Modifiers::Packed)
            && selects == 0
        {
            return inline(self.constant(&slice(operand, 0, 1))?, f32);
        }
        let bits = self.constant(operand)?;
        let lane = match kind {
            v2b16 => Some(b16),
            v2f16 => Some(f16),
            v2bf16 => Some(bf16),
            _ => None,
        };
        match lane.filter(|_| isa.kind(inst) == Some(Kind::PackedMath)) {
            // Both lanes then read the one number from the low half.
            Some(lane) => {
                let half =
                    |select: i64| bits >> (if selects & select != 0 { 16 } else { 0 }) & 0xffff;
                let constant = inline(half(0b100), lane).filter(|_| half(0b100) == half(0b1000))?;
                inst.operands[modifiers?] =
                    Operand::Int(inst.operands[modifiers?].int()? & !PACKED_SELECTS);
                Some(constant)
            }
            None if selects != 0 && bits != 0 && layout != Some(Modifiers::Packed) => None,
            None => require!(
                inline(bits, kind),
                "the constant of {} [is|is not] one of the inline constants",
                *inst
            ),
        }
    }

    fn as_literal(&self, inst: &MachineInst, index: usize, kind: ConstantType) -> Option<Operand> {
        let (isa, operand) = (self.editor.isa, &inst.operands[index]);
        let is_symbol = matches!(operand, Operand::Symbol(_));
        let word = if is_symbol {
            operand.clone()
        } else {
            let bits = self.constant(operand)?;
            require!(
                literal(bits, kind),
                "the constant of {} [fits|does not fit] a 32-bit literal",
                inst
            )?
        };
        if !isa.is_valu(inst) {
            return require!(
                isa.is_salu(inst).then_some(word),
                "the instruction for {} takes [a|no] literal",
                inst
            );
        }
        let reads_half = isa.facts(inst).modifiers_of(index).is_some_and(|(at, layout)| {
            layout != Modifiers::Packed
                && inst.operands[at].int().is_some_and(|bits| bits & PACKED_SELECTS != 0)
        });
        let picks_part = Selections::of(&isa, inst).is_some() || reads_half;
        require!(
            !picks_part,
            "it reads [all of the operand|a part of an operand, which rules out a literal]"
        )?;
        let is_matrix = matches!(isa.format(inst), Some(Format::MAI | Format::WMMA));
        require!(
            !is_matrix,
            "it [is no matrix instruction|is a matrix instruction, which takes no literal]"
        )?;
        // Before gfx10 only the short encoding has a literal, and with a mask it would need VCC.
        let has_mask =
            inst.operands.iter().any(|operand| self.editor.bank(operand) == Some(Bank::Mask));
        let second_is_vgpr = isa.operand(inst, OpName::src1).is_none_or(|second| {
            self.editor.bank(second) == Some(Bank::Vector)
                && self.constant(second).is_none()
                && !self.definitions.is_undefined(second)
        });
        let fits_short = may_be_short(&isa, inst)
            && !has_mask
            && second_is_vgpr
            && isa.index(inst, OpName::src0) == Some(index);
        require!(
            isa.generation >= 10 || fits_short,
            "[the encoding of {} has room for a literal|{} needs the 64-bit encoding, which has no literal before gfx10]",
            inst,
            inst
        )?;
        Some(word)
    }

    fn differs_by_lane(&self, operand: &Operand) -> bool {
        self.editor.bank(operand).is_some_and(Bank::has_lanes)
            && operand.vreg().is_some_and(|vreg| self.editor.code[vreg].divergent)
    }

    /// `operand` in registers of `bank`.
    fn place(&mut self, operand: &Operand, bank: Bank, dwords: u16) -> Operand {
        let home = self.editor.bank(operand);
        if home.is_some_and(|home| home.file() == bank.file()) {
            let is_longer = self.editor.dwords(operand) > dwords && operand.vreg().is_some();
            return if is_longer { slice(operand, 0, dwords) } else { operand.clone() };
        }
        if dwords == 2
            && bank == Bank::Vector
            && let Some(low) = self.lone_low_word(operand)
        {
            let (pair, low) = (self.editor.fresh(bank, 2), self.editor.copied(bank, 1, &low));
            self.editor.join(&pair, [low]);
            return pair;
        }
        let constant = self.constant(operand).filter(|_| dwords <= 2);

        let source = constant.map_or(operand.clone(), |bits| Operand::Int(bits as i64));
        let editor = &mut *self.editor;
        let copy = || match home {
            Some(home) if home.has_lanes() && !bank.has_lanes() && constant.is_none() => {
                editor.first_lane(&source)
            }
            _ => editor.copied(bank, dwords, &source),
        };
        self.placed.entry((source.clone(), bank, dwords)).or_insert_with(copy).clone()
    }

    /// The constant in a pair that has one user and nothing in its high word.
    fn lone_low_word(&self, pair: &Operand) -> Option<Operand> {
        if pair.vreg().is_none() || self.definitions.uses(pair) != 1 {
            return None;
        }
        let high = self.definitions.source(self.editor.code, &slice(pair, 1, 1));
        let low = self.constant(&slice(pair, 0, 1))?;
        self.definitions.is_undefined(&high).then_some(Operand::Int(low as i64))
    }

    /// gfx90a misreads the amount of a 64-bit shift from the last VGPR that a wave has. As the low
    /// half of a pair, it gets an even number and cannot be the last.
    fn keep_shift_amount_even(&mut self, inst: &mut MachineInst) {
        let isa = self.editor.isa;
        if isa.kind(inst) != Some(Kind::Shift64)
            || !isa.env.has(Query::hasGFX90AInsts)
            || isa.env.has(Query::hasGFX940Insts)
        {
            return;
        }
        let is_vgpr = |amount: &&Operand| self.editor.bank(amount) == Some(Bank::Vector);
        if let Some(amount) = isa.operand(inst, OpName::src0).filter(is_vgpr).cloned() {
            let pair = self.editor.fresh(Bank::Vector, 2);
            self.editor.join(&pair, [amount]);
            isa.set(inst, OpName::src0, slice(&pair, 0, 1));
        }
    }

    /// Operands that the encoding wants in one particular register.
    fn pin_special_operands(&mut self, inst: &mut MachineInst) {
        let isa = self.editor.isa;
        let (name, register) = match isa.kind(inst) {
            _ if isa.index(inst, OpName::m0).is_some() => (OpName::m0, isa.named(Reg::M0)),
            Some(Kind::DivFmas) => (OpName::src3, isa.vcc()),
            _ if isa.role(inst) == Some(Role::V_CNDMASK_B32)
                && Selections::of(&isa, inst).is_some() =>
            {
                (OpName::src2, isa.vcc())
            }
            // Two different SGPRs are more than the bus carries before gfx10, but M0 is not on it.
            Some(Kind::WriteLane)
                if isa.generation < 10
                    && inst.inputs()[..2].iter().all(|input| input.register().is_some()) =>
            {
                (OpName::src1, isa.named(Reg::M0))
            }
            _ => return,
        };
        if let Some(index) = isa.index(inst, name) {
            let value = std::mem::replace(&mut inst.operands[index], register.clone());
            let constant = self.constant(&value).map(|bits| Operand::Int(bits as i64));
            self.editor.copy(&register, &constant.unwrap_or(value));
        }
    }
}

/// A scratch access in a kernel needs no base, which the frame pass writes as 0.
fn is_absent(name: Option<OpName>, operand: &Operand) -> bool {
    name == Some(OpName::saddr) && *operand == Operand::Int(0)
}
