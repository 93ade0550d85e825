//! Questions that rules ask about values.

use super::{
    CondCode, Dag, Flags, Node, Opcode, Payload, Value, ValueType, float_value, low_mask,
    sign_extend,
};

/// How far the analyses look through operands, as in LLVM.
pub(super) const MAX_DEPTH: u32 = 6;

impl Dag {
    /// Whether a rule could take a value for other than the one that it has in a register.
    pub fn may_be_poison(&self, value: Value) -> bool {
        self.reaches_poison(value, 0)
    }

    fn reaches_poison(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        let node = &self[value];
        let is_partial = match node.opcode {
            Freeze | CopyFromReg | Load | AssertSext | AssertZext => return false,
            Shl | Srl | Sra | ExtractVectorElt | InsertVectorElt => {
                node.operands.last().is_some_and(|&last| !self.is_constant(last))
            }
            opcode => matches!(opcode, CtlzZeroUndef | CttzZeroUndef | FpToSInt | FpToUInt),
        };
        let promises = Flags::NUW
            | Flags::NSW
            | Flags::EXACT
            | Flags::DISJOINT
            | Flags::NNEG
            | Flags::NNAN
            | Flags::NINF;
        let mut operands = node.operands.iter().filter(|operand| operand.ty.is_data());
        is_partial
            || node.flags.intersects(promises)
            || operands
                .any(|&operand| depth == MAX_DEPTH || self.reaches_poison(operand, depth + 1))
    }

    pub fn opcode(&self, value: Value) -> Opcode {
        self[value].opcode
    }

    /// The first `N` operands, if `value` is the first result of an `opcode` node.
    pub fn as_op<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let node = &self[value];
        (node.opcode == opcode && value.result == 0)
            .then(|| node.operands.first_chunk().copied())?
    }

    /// [`Dag::as_op`] for a value with no other use, which a rewrite therefore gets rid of.
    pub fn as_sole<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.as_op(value, opcode).filter(|_| self.has_one_use(value))
    }

    /// The left operand and the constant of `opcode x, constant`.
    pub fn as_op_imm(&self, value: Value, opcode: Opcode) -> Option<(Value, u128)> {
        let [x, y] = self.as_op(value, opcode)?;
        Some((x, self.as_uint(y)?))
    }

    /// The shifted value and the amount of a shift by a constant that is in range.
    pub fn as_shift(&self, value: Value, opcode: Opcode) -> Option<(Value, u32)> {
        let (x, amount) = self.as_op_imm(value, opcode)?;
        (amount < value.ty.element_bits().into()).then_some((x, amount as u32))
    }

    /// `x`, if `value` is `xor x, -1`.
    pub fn as_not(&self, value: Value) -> Option<Value> {
        self.as_op(value, Opcode::Xor).filter(|&[_, y]| self.is_all_ones(y)).map(|[x, _]| x)
    }

    /// `x`, if `value` is `sub 0, x`.
    pub fn as_negation(&self, value: Value) -> Option<Value> {
        self.as_op(value, Opcode::Sub).filter(|&[zero, _]| self.is_zero(zero)).map(|[_, x]| x)
    }

    pub fn as_setcc(&self, value: Value) -> Option<(Value, Value, CondCode)> {
        let [x, y, code] = self.as_op(value, Opcode::SetCc)?;
        Some((x, y, self.as_cond_code(code)?))
    }

    /// The vector and the index of an extraction at a constant index.
    pub fn as_lane(&self, value: Value) -> Option<(Value, u32)> {
        let (vector, index) = self.as_op_imm(value, Opcode::ExtractVectorElt)?;
        (index < vector.ty.lanes().into()).then_some((vector, index as u32))
    }

    /// The base and the offset of an `add` of a constant, or of an `or` that acts as one.
    pub fn as_base_offset(&self, value: Value) -> Option<(Value, i128)> {
        let [base, offset] = self.as_op(value, Opcode::Add).or(self.as_op(value, Opcode::Or))?;
        let offset = self.as_int(offset)?;
        self.acts_as_add(value).then_some((base, offset))
    }

    /// Whether `value` is an `add`, or an `or` of values that share no bit.
    pub fn acts_as_add(&self, value: Value) -> bool {
        self.opcode(value) == Opcode::Add
            || self.as_op(value, Opcode::Or).is_some_and(|[x, y]| {
                self[value].flags.contains(Flags::DISJOINT) || self.share_no_bits(x, y)
            })
    }

    /// The bits of an integer or float constant, or of the one in every lane of a vector.
    pub fn as_bits_constant(&self, value: Value) -> Option<u128> {
        let node = &self[value];
        if node.opcode != Opcode::BuildVector {
            return node.bits();
        }
        let mask = low_mask(value.ty.element_bits());
        let mut lanes = node.operands.iter().map(|&lane| self[lane].bits().map(|bits| bits & mask));
        let first = lanes.next()??;
        lanes.all(|lane| lane == Some(first)).then_some(first)
    }

    /// An integer constant or splat, zero-extended.
    pub fn as_uint(&self, value: Value) -> Option<u128> {
        // Rules reason in 128 bits, so they must not see wider constants.
        let fits = value.ty.is_integer() && value.ty.element_bits() <= 128;
        self.as_bits_constant(value).filter(|_| fits)
    }

    /// An integer constant or splat, sign-extended.
    pub fn as_int(&self, value: Value) -> Option<i128> {
        self.as_uint(value).map(|bits| sign_extend(bits, value.ty.element_bits()))
    }

    /// A floating-point constant or splat.
    pub fn as_float(&self, value: Value) -> Option<f64> {
        float_value(self.as_bits_constant(value)?, value.ty)
    }

    pub fn as_cond_code(&self, value: Value) -> Option<CondCode> {
        match self[value].payload {
            Payload::CondCode(code) => Some(code),
            _ => None,
        }
    }

    pub fn as_type(&self, value: Value) -> Option<ValueType> {
        match self[value].payload {
            Payload::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn is_undef(&self, value: Value) -> bool {
        self.opcode(value) == Opcode::Undef
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.as_uint(value) == Some(0)
    }

    pub fn is_all_ones(&self, value: Value) -> bool {
        self.as_int(value) == Some(-1)
    }

    /// A scalar constant, or a vector of constant and undefined lanes.
    pub fn is_constant(&self, value: Value) -> bool {
        let node = &self[value];
        let is_fixed = |&lane: &Value| self[lane].bits().is_some() || self.is_undef(lane);
        node.bits().is_some()
            || (node.opcode == Opcode::BuildVector && node.operands.iter().all(is_fixed))
    }

    pub fn through_bitcasts(&self, mut value: Value) -> Value {
        while let Some([source]) = self.as_op(value, Opcode::Bitcast) {
            value = source;
        }
        value
    }

    pub fn is_never_nan(&self, value: Value) -> bool {
        self.excludes_nans(value, false, 0)
    }

    /// True for the results of arithmetic, which quiets the NaNs that it is given.
    pub fn is_never_signalling_nan(&self, value: Value) -> bool {
        self.excludes_nans(value, true, 0)
    }

    /// Whether some lane is arithmetic like `x * 1`, which a later combine may reduce to `x` or
    /// `-x`. It then neither quiets a NaN nor flushes a denormal.
    pub fn may_fold_to_operand(&self, node: &Node) -> bool {
        let any_zero = node.flags.contains(Flags::NSZ);
        let has_zero = |index: usize, is_negative: bool| {
            let fits = |x: f64| x == 0.0 && (any_zero || x.is_sign_negative() == is_negative);
            self.has_float_lane(node[index], &fits, 0)
        };
        let has_one = |index: usize| self.has_float_lane(node[index], &|x| x.abs() == 1.0, 0);
        match node.opcode {
            Opcode::FAdd => has_zero(0, true) || has_zero(1, true),
            Opcode::FSub => has_zero(0, true) || has_zero(1, false),
            Opcode::FMul => has_one(0) || has_one(1),
            Opcode::FDiv => has_one(1),
            _ => false,
        }
    }

    fn has_float_lane(&self, value: Value, fits: &dyn Fn(f64) -> bool, depth: u32) -> bool {
        use Opcode::*;
        let node = &self[value];
        match node.opcode {
            BuildVector | ConcatVectors | ExtractVectorElt | ExtractSubvector => {
                depth < MAX_DEPTH
                    && node.operands.iter().any(|&part| self.has_float_lane(part, fits, depth + 1))
            }
            _ => self.as_float(value).is_some_and(fits),
        }
    }

    fn excludes_nans(&self, value: Value, only_signalling: bool, depth: u32) -> bool {
        use Opcode::*;
        let node = &self[value];
        if node.flags.contains(Flags::NNAN) {
            return true;
        }
        let holds = |index: usize| {
            depth < MAX_DEPTH && self.excludes_nans(node[index], only_signalling, depth + 1)
        };
        match node.opcode {
            ConstantFp => self.as_float(value).is_some_and(|number| !number.is_nan()),
            SIntToFp | UIntToFp => true,
            _ if self.may_fold_to_operand(node) => only_signalling && holds(0) && holds(1),
            FNeg | FAbs | FCopySign | ExtractVectorElt => holds(0),
            // A bfloat is widened by a shift, which quiets nothing.
            FpExtend if node[0].ty.element() == ValueType::BF16 => holds(0),
            FAdd | FSub | FMul | FDiv | FRem | Fma | FMad | FSqrt | FSin | FCos | FLog | FLog2 => {
                only_signalling
            }
            FCanonicalize | FpExtend | FpRound | FCeil | FFloor | FTrunc | FRint | FNearbyInt
            | FRound | FRoundEven | FExp | FExp2 | FLdexp => only_signalling || holds(0),
            FMinNumIeee | FMaxNumIeee if only_signalling => true,
            opcode if opcode.is_float_min_max() => holds(0) && holds(1),
            Select | VSelect => holds(1) && holds(2),
            BuildVector => (0..node.operands.len()).all(holds),
            _ => false,
        }
    }
}
