//! Operations without side effects, whether instructions or constant expressions.

use std::ops::Range;

use smallvec::smallvec;

use super::block::BlockBuilder;
use super::{Result, Values};
use crate::dag::{CondCode, Flags, Opcode, Payload, Value, ValueType};
use crate::ir::{self, BinaryOp, CastOp, FloatPredicate, IntPredicate, Op};

pub fn flags(flags: ir::Flags) -> Flags {
    const SAME: [(ir::Flags, Flags); 12] = [
        (ir::Flags::NUW, Flags::NUW),
        (ir::Flags::NSW, Flags::NSW),
        (ir::Flags::EXACT, Flags::EXACT),
        (ir::Flags::DISJOINT, Flags::DISJOINT),
        (ir::Flags::NNEG, Flags::NNEG),
        (ir::Flags::NNAN, Flags::NNAN),
        (ir::Flags::NINF, Flags::NINF),
        (ir::Flags::NSZ, Flags::NSZ),
        (ir::Flags::ARCP, Flags::ARCP),
        (ir::Flags::CONTRACT, Flags::CONTRACT),
        (ir::Flags::AFN, Flags::AFN),
        (ir::Flags::REASSOC, Flags::REASSOC),
    ];
    if flags.is_empty() {
        return Flags::empty();
    }
    SAME.iter().filter(|(from, _)| flags.contains(*from)).map(|(_, to)| *to).collect()
}

pub fn binary_opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::Add => Opcode::Add,
        BinaryOp::Sub => Opcode::Sub,
        BinaryOp::Mul => Opcode::Mul,
        BinaryOp::UDiv => Opcode::UDiv,
        BinaryOp::SDiv => Opcode::SDiv,
        BinaryOp::URem => Opcode::URem,
        BinaryOp::SRem => Opcode::SRem,
        BinaryOp::Shl => Opcode::Shl,
        BinaryOp::LShr => Opcode::Srl,
        BinaryOp::AShr => Opcode::Sra,
        BinaryOp::And => Opcode::And,
        BinaryOp::Or => Opcode::Or,
        BinaryOp::Xor => Opcode::Xor,
        BinaryOp::FAdd => Opcode::FAdd,
        BinaryOp::FSub => Opcode::FSub,
        BinaryOp::FMul => Opcode::FMul,
        BinaryOp::FDiv => Opcode::FDiv,
        BinaryOp::FRem => Opcode::FRem,
    }
}

pub fn integer_code(predicate: IntPredicate) -> CondCode {
    match predicate {
        IntPredicate::Eq => CondCode::Eq,
        IntPredicate::Ne => CondCode::Ne,
        IntPredicate::Ugt => CondCode::Ugt,
        IntPredicate::Uge => CondCode::Uge,
        IntPredicate::Ult => CondCode::Ult,
        IntPredicate::Ule => CondCode::Ule,
        IntPredicate::Sgt => CondCode::Gt,
        IntPredicate::Sge => CondCode::Ge,
        IntPredicate::Slt => CondCode::Lt,
        IntPredicate::Sle => CondCode::Le,
    }
}

fn float_code(predicate: FloatPredicate, has_nans: bool) -> CondCode {
    match CondCode::ALL[predicate as usize] {
        code @ (CondCode::False | CondCode::O | CondCode::Uo | CondCode::True) => code,
        code if has_nans => code,
        code => code.without_nans(),
    }
}

/// Which of an aggregate's DAG values belong to the member at `path`.
fn leaf_range(mut ty: &ir::Type, path: &[u32]) -> Range<usize> {
    let mut start = 0;
    for &index in path {
        let member = ty.member(index.into()).expect("the verifier has checked the path");
        start += match ty {
            ir::Type::Struct(body) => {
                body.fields[..index as usize].iter().map(ir::Type::leaf_count).sum()
            }
            _ => u64::from(index) * member.leaf_count(),
        };
        ty = member;
    }
    start as usize..(start + ty.leaf_count()) as usize
}

impl BlockBuilder<'_, '_> {
    pub fn operation(
        &mut self,
        op: &Op,
        promises: ir::Flags,
        ty: &ir::Type,
        operands: &[ir::Value],
    ) -> Result<Values> {
        let function = self.cx.function;
        Ok(match op {
            Op::Freeze => self
                .values(&operands[0])?
                .into_iter()
                .map(|x| self.cx.unary(Opcode::Freeze, x))
                .collect(),
            Op::Select => {
                let condition = self.value(&operands[0])?;
                let pairs = self.values(&operands[1])?.into_iter().zip(self.values(&operands[2])?);
                pairs.map(|(yes, no)| self.cx.select(condition, yes, no)).collect()
            }
            Op::ExtractValue(path) => {
                self.values(&operands[0])?[leaf_range(function.type_of(&operands[0]), path)].into()
            }
            Op::InsertValue(path) => {
                let (mut whole, member) = (self.values(&operands[0])?, self.values(&operands[1])?);
                whole[leaf_range(ty, path)].copy_from_slice(&member);
                whole
            }
            Op::GetElementPtr(source) => smallvec![self.address(source, promises, ty, operands)?],
            Op::Cast(cast) => {
                let (from, x) = (function.type_of(&operands[0]), self.value(&operands[0])?);
                smallvec![self.cast(*cast, flags(promises), x, from, ty)?]
            }
            _ => {
                let inputs = operands
                    .iter()
                    .map(|operand| self.value(operand))
                    .collect::<Result<Values>>()?;
                smallvec![self.compute(op, flags(promises), ty, &inputs)?]
            }
        })
    }

    fn compute(&mut self, op: &Op, flags: Flags, ty: &ir::Type, inputs: &[Value]) -> Result<Value> {
        let ty = self.value_type(ty)?;
        let cx = &mut *self.cx;
        Ok(match (op, inputs) {
            (Op::Binary(op), _) => cx.node_with(binary_opcode(*op), ty, inputs, flags),
            (Op::FNeg, &[x]) => cx.unary(Opcode::FNeg, x),
            (Op::ICmp(predicate), &[x, y]) => cx.setcc(x, y, integer_code(*predicate)),
            (Op::FCmp(predicate), &[x, y]) => {
                let has_nans = !flags.contains(Flags::NNAN)
                    && !cx.function.attributes.is_true("no-nans-fp-math");
                cx.setcc(x, y, float_code(*predicate, has_nans))
            }
            (Op::ExtractElement | Op::InsertElement, &[vector, .., index]) => {
                if cx.as_uint(index).is_some_and(|lane| lane >= vector.ty.lanes().into()) {
                    return Ok(cx.undef(ty));
                }
                let index = cx.zext_or_trunc(index, ValueType::I32);
                match op {
                    Op::ExtractElement => cx.node(Opcode::ExtractVectorElt, ty, &[vector, index]),
                    _ => cx.node(Opcode::InsertVectorElt, ty, &[vector, inputs[1], index]),
                }
            }
            (Op::ShuffleVector(mask), &[x, y]) => {
                let mask: Vec<_> = mask.iter().map(|lane| lane.map(|lane| lane as u16)).collect();
                cx.shuffle(x, y, &mask)
            }
            _ => {
                return Err(cx.error(format!("`{}` is not supported on this target", op.keyword())));
            }
        })
    }

    fn cast(
        &mut self,
        cast: CastOp,
        flags: Flags,
        x: Value,
        from: &ir::Type,
        to: &ir::Type,
    ) -> Result<Value> {
        let ty = self.value_type(to)?;
        let opcode = match cast {
            CastOp::Trunc => Opcode::Truncate,
            CastOp::ZExt => Opcode::ZeroExtend,
            CastOp::SExt => Opcode::SignExtend,
            CastOp::FpTrunc => Opcode::FpRound,
            CastOp::FpExt => Opcode::FpExtend,
            CastOp::FpToUi => Opcode::FpToUInt,
            CastOp::FpToSi => Opcode::FpToSInt,
            CastOp::UiToFp => Opcode::UIntToFp,
            CastOp::SiToFp => Opcode::SIntToFp,
            CastOp::Bitcast => Opcode::Bitcast,
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => {
                return Ok(self.cx.zext_or_trunc(x, ty));
            }
            CastOp::AddrSpaceCast => {
                let [from, to] = [from, to].map(|pointer| pointer.address_space().unwrap_or(0));
                let spaces = Payload::AddressSpaces { from, to };
                return Ok(self.cx.create(
                    Opcode::AddrSpaceCast,
                    &[ty],
                    &[x],
                    spaces,
                    Flags::empty(),
                ));
            }
        };
        Ok(self.cx.node_with(opcode, ty, &[x], flags))
    }

    /// A `getelementptr` as one addition for each index.
    fn address(
        &mut self,
        source: &ir::Type,
        promises: ir::Flags,
        result: &ir::Type,
        operands: &[ir::Value],
    ) -> Result<Value> {
        let (layout, ty) = (&self.cx.env.module.layout, self.value_type(result)?);
        if layout.index_bits(result.address_space().unwrap_or(0)) != ty.element_bits() {
            return Err(self.cx.error(format!("arithmetic on `{result}` is not supported")));
        }
        let known = |index: &ir::Value| index.as_constant()?.splat_value()?.as_u64();
        let steps = layout.gep_steps(source, operands[1..].iter().map(known));
        let unsigned = flags(promises) & Flags::NUW;
        let signed = if promises.contains(ir::Flags::NUSW) { Flags::NSW } else { Flags::empty() };
        let mut address = self.lane_for_lane(&operands[0], ty)?;
        for (index, (field_offset, stride)) in operands[1..].iter().zip(steps) {
            let offset = if stride == 0 {
                self.cx.constant(field_offset.into(), ty)
            } else {
                let index = self.lane_for_lane(index, ty)?;
                let index = self.cx.sext_or_trunc(index, ty);
                let (opcode, factor) =
                    match stride.is_power_of_two() && stride.ilog2() < ty.element_bits() {
                        true => (Opcode::Shl, stride.ilog2().into()),
                        false => (Opcode::Mul, stride.into()),
                    };
                let factor = self.cx.constant(factor, ty);
                self.cx.node_with(opcode, ty, &[index, factor], unsigned | signed)
            };
            let goes_up =
                !signed.is_empty() && self.cx.as_int(offset).is_some_and(|bytes| bytes >= 0);
            let mut flags = if goes_up { Flags::NUW } else { unsigned };
            flags.set(Flags::INBOUNDS, promises.contains(ir::Flags::INBOUNDS));
            address = self.cx.node_with(Opcode::Add, ty, &[address, offset], flags);
        }
        Ok(address)
    }

    /// `value`, repeated if it is a scalar and `shape` a vector.
    fn lane_for_lane(&mut self, value: &ir::Value, shape: ValueType) -> Result<Value> {
        let value = self.value(value)?;
        let repeats = shape.is_vector() && !value.ty.is_vector();
        Ok(if repeats { self.cx.splat(value, value.ty.vector(shape.lanes())) } else { value })
    }
}
