//! The simplifications that are made as a node is created: constants, identities, and casts that
//! cancel. None of them makes a node of a type that the request did not already involve, apart
//! from the source of a cast.

use smallvec::SmallVec;

use super::{Constant, Dag, Opcode, Payload, Value, ValueType, evaluate, low_mask};
use Opcode::*;

impl Dag {
    /// A simpler value for `opcode` on `operands`, if there is one.
    pub fn fold(&mut self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Option<Value> {
        if let Some(constant) = self.fold_constants(opcode, ty, operands) {
            return Some(constant);
        }
        match (opcode, operands) {
            (TokenFactor, _) => self.fold_token_factor(operands),
            (BuildVector | ConcatVectors | ExtractVectorElt | InsertVectorElt, _)
            | (ExtractSubvector, _) => self.fold_vector(opcode, ty, operands),
            (_, &[x]) => self.fold_unary(opcode, ty, x),
            (_, &[x, y]) => self.fold_binary(opcode, ty, x, y),
            (Select | VSelect, &[condition, x, y]) => match self.as_uint(condition) {
                Some(chosen) => Some(if chosen & 1 != 0 { x } else { y }),
                None if x == y || self.is_undef(y) => Some(x),
                None => (self.is_undef(x) || self.is_undef(condition)).then_some(y),
            },
            (SetCc, &[x, y, code]) => self.fold_setcc(ty, x, y, code),
            _ => None,
        }
    }

    fn fold_constants(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
    ) -> Option<Value> {
        let is_fixed = |&operand: &Value| self.is_constant(operand) || self.is_note(operand);
        if operands.is_empty() || !ty.is_data() || !operands.iter().all(is_fixed) {
            return None;
        }
        if opcode == Bitcast {
            return self.fold_constant_bitcast(ty, operands[0]);
        }
        // A constant too wide to evaluate holds zeros above bit 127.
        if let Some(bits) =
            self[operands[0]].bits().filter(|_| operands[0].ty.bits().max(ty.bits()) > 128)
        {
            let is_high_half = opcode == ExtractElement && !self.is_zero(operands[1]);
            let keeps_bits = matches!(opcode, Truncate | ZeroExtend | AnyExtend | ExtractElement);
            return keeps_bits.then(|| self.constant(if is_high_half { 0 } else { bits }, ty));
        }
        if !opcode.is_lanewise() && (ty.is_vector() || operands.iter().any(|x| x.ty.is_vector())) {
            return None;
        }
        let lanes = (0..ty.lanes() as usize).map(|lane| {
            let inputs: Option<SmallVec<[Constant; 3]>> =
                operands.iter().map(|&operand| self.constant_lane(operand, lane)).collect();
            match opcode {
                Target(_) | Intrinsic(_) => self.semantics.evaluate(opcode, ty, &inputs?),
                _ => evaluate(opcode, ty.element(), &inputs?),
            }
        });
        let lanes: SmallVec<[u128; 4]> = lanes.collect::<Option<_>>()?;
        Some(self.constant_from_lanes(&lanes, ty))
    }

    fn is_note(&self, operand: Value) -> bool {
        matches!(self.opcode(operand), CondCode | TypeOperand)
    }

    /// One lane of a constant operand; an undefined lane counts as zero.
    pub(super) fn constant_lane(&self, operand: Value, lane: usize) -> Option<Constant> {
        let node = &self[operand];
        let ty = operand.ty.element();
        Some(match node.payload {
            Payload::Bits(bits) => Constant { bits, ty },
            Payload::CondCode(code) => Constant { bits: code as u128, ty: ValueType::I8 },
            Payload::Type(ty) => Constant { bits: 0, ty: ty.element() },
            _ if node.opcode == BuildVector => {
                Constant { bits: self[node[lane]].bits().unwrap_or(0) & low_mask(ty.bits()), ty }
            }
            _ => return None,
        })
    }

    pub(super) fn constant_from_lanes(&mut self, lanes: &[u128], ty: ValueType) -> Value {
        if !ty.is_vector() {
            return self.constant(lanes[0], ty);
        }
        let (lane_type, mask) = (self.lane_type(ty), low_mask(ty.element_bits()));
        let lanes: Vec<Value> =
            lanes.iter().map(|&bits| self.constant(bits & mask, lane_type)).collect();
        self.build_vector(ty, &lanes)
    }

    fn fold_token_factor(&mut self, chains: &[Value]) -> Option<Value> {
        let mut seen = rustc_hash::FxHashSet::default();
        let needed =
            chains.iter().copied().filter(|&chain| chain != self.entry() && seen.insert(chain));
        match &needed.collect::<Vec<Value>>()[..] {
            [] => Some(self.entry()),
            [only] => Some(*only),
            needed => (needed.len() < chains.len()).then(|| self.token_factor(needed)),
        }
    }

    fn fold_unary(&mut self, opcode: Opcode, ty: ValueType, x: Value) -> Option<Value> {
        let is_cast =
            opcode.is_extension() || matches!(opcode, Truncate | Bitcast | FpExtend | FpRound);
        if is_cast && x.ty == ty {
            return Some(x);
        }
        let inner = self.opcode(x);
        if inner == Undef {
            return match opcode {
                SignExtend | ZeroExtend | Abs | SIntToFp | UIntToFp | Freeze => {
                    Some(self.constant(0, ty))
                }
                AnyExtend | Truncate | Bitcast | FpExtend | FpRound | FNeg | Bswap | BitReverse
                | FpToSInt | FpToUInt => Some(self.undef(ty)),
                _ => None,
            };
        }
        let &source = self[x].operands.first()?;
        match (opcode, inner) {
            (SignExtend, SignExtend | ZeroExtend)
            | (ZeroExtend, ZeroExtend)
            | (AnyExtend, SignExtend | ZeroExtend | AnyExtend)
            | (Truncate, Truncate)
            | (Bitcast, Bitcast) => Some(self.node(inner, ty, &[source])),
            (Truncate, SignExtend | ZeroExtend | AnyExtend) => Some(self.resize(inner, source, ty)),
            (AnyExtend, Truncate) | (FpRound, FpExtend) | (Truncate, BuildPair) => {
                (source.ty == ty).then_some(source)
            }
            (FNeg, FNeg) | (Bswap, Bswap) | (BitReverse, BitReverse) => Some(source),
            (FAbs, FNeg) => Some(self.unary(FAbs, source)),
            (FAbs, FAbs) | (Abs, Abs) | (Freeze, Freeze) => Some(x),
            _ => None,
        }
    }

    fn fold_binary(&mut self, opcode: Opcode, ty: ValueType, x: Value, y: Value) -> Option<Value> {
        let (right, width) = (self.as_int(y), ty.element_bits());
        if self.is_undef(x) || self.is_undef(y) {
            match opcode {
                Xor if x == y => return Some(self.constant(0, ty)),
                Add | Sub | Xor => return Some(self.undef(ty)),
                BuildPair if x == y => return Some(self.undef(ty)),
                ExtractElement => return Some(self.undef(ty)),
                And | Mul | Shl | Srl | Sra | UDiv | SDiv | URem | SRem | UMin
                | SignExtendInReg => {
                    return Some(self.constant(0, ty));
                }
                Or | UMax => return Some(self.int(-1, ty)),
                _ => {}
            }
        }
        match (opcode, right) {
            // A single bit can be shifted only by 0, and divided only by 1.
            (Shl | Srl | Sra | SDiv | UDiv, _) if width == 1 => Some(x),
            (SRem | URem | MulHs | MulHu, _) if width == 1 => Some(self.constant(0, ty)),
            (Add | Sub | Or | Xor | Shl | Srl | Sra | Rotl | Rotr | UMax, Some(0))
            | (UAddSat | SAddSat | USubSat | SSubSat, Some(0))
            | (Mul | SDiv | UDiv, Some(1))
            | (And | UMin, Some(-1)) => Some(x),
            (And | Mul | MulHs | MulHu | UMin, Some(0)) | (Or | UMax, Some(-1)) => Some(y),
            (SRem | URem, Some(1)) => Some(self.constant(0, ty)),
            (SDiv | UDiv | SRem | URem, Some(0)) => Some(self.undef(ty)),
            (Shl | Srl | Sra, Some(_)) if self.as_uint(y)? >= width.into() => Some(self.undef(ty)),
            (Shl | Srl | Sra | Rotl | Rotr, _) if self.is_zero(x) => Some(x),
            (And | Or | SMin | SMax | UMin | UMax, _) if x == y => Some(x),
            (Sub | Xor | USubSat | SSubSat, _) if x == y => Some(self.constant(0, ty)),
            (SignExtendInReg | AssertSext | AssertZext, _) => {
                (self.as_type(y)?.element_bits() >= width).then_some(x)
            }
            (ExtractElement, Some(half)) => {
                self.as_op::<2>(x, BuildPair).map(|halves| halves[half as usize])
            }
            _ => None,
        }
    }

    fn fold_setcc(&mut self, ty: ValueType, x: Value, y: Value, code: Value) -> Option<Value> {
        use super::CondCode::{False, False2, True, True2};
        match self.as_cond_code(code)? {
            False | False2 => Some(self.boolean(false, ty)),
            True | True2 => Some(self.boolean(true, ty)),
            code if x == y && x.ty.is_integer() => {
                Some(self.boolean(code.holds(Some(std::cmp::Ordering::Equal)), ty))
            }
            code if self.is_constant(x) && !self.is_constant(y) => {
                Some(self.setcc(y, x, code.swapped()))
            }
            _ => None,
        }
    }
}
