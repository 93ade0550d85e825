//! Making nodes. Everything here folds what can be folded at once, as LLVM's `getNode` does, so the
//! value returned need not be of the opcode asked for.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    CondCode, Dag, Extension, Flags, MemoryAccess, Node, Opcode, Payload, Register, Symbol, Value,
    ValueType, float_bits, low_mask,
};

pub const MOST_JOINED_CHAINS: usize = 64;

impl Dag {
    /// A node with one result. On floats it gets the fast-math flags of what is being worked on.
    pub fn node(&mut self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        let on_floats = ty.is_float() || operands.first().is_some_and(|first| first.ty.is_float());
        let computes =
            opcode.is_lanewise() || matches!(opcode, Opcode::Target(_) | Opcode::Intrinsic(_));
        let flags = if on_floats && computes { self.fast_math() } else { Flags::empty() };
        self.node_with(opcode, ty, operands, flags)
    }

    /// A node with one result and exactly these flags. Shift amounts get their proper type.
    pub fn node_with(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
        flags: Flags,
    ) -> Value {
        let mut operands: SmallVec<[Value; 4]> = SmallVec::from_slice(operands);
        if (opcode.is_shift() || matches!(opcode, Opcode::Rotl | Opcode::Rotr)) && !ty.is_vector() {
            operands[1] = self.zext_or_trunc(operands[1], self.shift_amount_type(ty));
        }
        if opcode.is_commutative()
            && self.is_constant(operands[0])
            && !self.is_constant(operands[1])
        {
            operands.swap(0, 1);
        }
        self.fold(opcode, ty, &operands)
            .unwrap_or_else(|| self.create(opcode, &[ty], &operands, Payload::None, flags))
    }

    /// A node with several results; this is the first, and [`Dag::result`] gives the others.
    pub fn multi(&mut self, opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Value {
        self.create(opcode, types, operands, Payload::None, Flags::empty())
    }

    /// The result with this index of the node that `value` comes from.
    pub fn result(&self, value: Value, index: usize) -> Value {
        self[value].result(index)
    }

    /// The chain result of the node that `value` comes from.
    pub fn chain_of(&self, value: Value) -> Value {
        self[value].chain_out().expect("the node has a chain")
    }

    /// How a rule returns several results at once.
    pub fn merge(&mut self, values: &[Value]) -> Value {
        if let [only] = values {
            return *only;
        }
        let types: SmallVec<[ValueType; 4]> = values.iter().map(|value| value.ty).collect();
        self.multi(Opcode::MergeValues, &types, values)
    }

    /// `node` again, with its payload and flags, on other types and operands.
    pub fn rebuild(&mut self, node: &Node, types: &[ValueType], operands: &[Value]) -> Value {
        match (types, &node.payload) {
            (&[ty], Payload::None) => self.node_with(node.opcode, ty, operands, node.flags),
            _ => self.create(node.opcode, types, operands, node.payload.clone(), node.flags),
        }
    }

    /// `node` again with one operand changed.
    pub fn with_operand(&mut self, node: &Node, index: usize, operand: Value) -> Value {
        let mut operands = node.operands.clone();
        operands[index] = operand;
        self.rebuild(node, &node.types, &operands)
    }

    pub fn leaf(&mut self, opcode: Opcode, ty: ValueType, payload: Payload) -> Value {
        self.create(opcode, &[ty], &[], payload, Flags::empty())
    }

    pub fn undef(&mut self, ty: ValueType) -> Value {
        self.leaf(Opcode::Undef, ty, Payload::None)
    }

    /// The integer or float of type `ty` with these bits, cut to fit; in every lane of a vector.
    pub fn constant(&mut self, bits: u128, ty: ValueType) -> Value {
        let bits = bits & low_mask(ty.element_bits());
        if ty.is_vector() {
            let lane = self.constant(bits, self.lane_type(ty));
            return self.splat(lane, ty);
        }
        let opcode = if ty.is_float() { Opcode::ConstantFp } else { Opcode::Constant };
        self.leaf(opcode, ty, Payload::Bits(bits))
    }

    /// An integer constant, sign-extended to `ty`.
    pub fn int(&mut self, value: i128, ty: ValueType) -> Value {
        // A constant node holds 128 bits and zeros above them.
        if value < 0 && ty.element_bits() > 128 {
            let narrow = self.constant(value as u128, ty.with_element(ValueType::I128));
            return self.node(Opcode::SignExtend, ty, &[narrow]);
        }
        self.constant(value as u128, ty)
    }

    /// The float of type `ty` nearest to `value`.
    pub fn float(&mut self, value: f64, ty: ValueType) -> Value {
        self.constant(float_bits(value, ty), ty)
    }

    pub fn boolean(&mut self, value: bool, ty: ValueType) -> Value {
        self.constant(value.into(), ty)
    }

    /// An immediate operand: the scalar integer or float with these bits.
    pub fn target_constant(&mut self, bits: i128, ty: ValueType) -> Value {
        let opcode = if ty.is_float() { Opcode::TargetConstantFp } else { Opcode::TargetConstant };
        self.leaf(opcode, ty, Payload::Bits(bits as u128 & low_mask(ty.bits())))
    }

    /// One of the four kinds of symbol leaf.
    pub fn symbol(&mut self, opcode: Opcode, symbol: Symbol, ty: ValueType) -> Value {
        self.leaf(opcode, ty, Payload::Symbol(Arc::new(symbol)))
    }

    pub fn cond_code_leaf(&mut self, code: CondCode) -> Value {
        self.leaf(Opcode::CondCode, ValueType::CHAIN, Payload::CondCode(code))
    }

    pub fn type_leaf(&mut self, ty: ValueType) -> Value {
        self.leaf(Opcode::TypeOperand, ValueType::CHAIN, Payload::Type(ty))
    }

    pub fn register(&mut self, register: Register, ty: ValueType) -> Value {
        self.leaf(Opcode::Register, ty, Payload::Register(register))
    }

    pub fn copy_from(
        &mut self,
        chain: Value,
        from: Register,
        ty: ValueType,
        divergent: bool,
    ) -> Value {
        let operands = [chain, self.register(from, ty)];
        let flags = if divergent { Flags::DIVERGENT } else { Flags::empty() };
        self.create(Opcode::CopyFromReg, &[ty, ValueType::CHAIN], &operands, Payload::None, flags)
    }

    /// Returns the chain.
    pub fn copy_to(&mut self, chain: Value, to: Register, value: Value) -> Value {
        let operands = [chain, self.register(to, value.ty), value];
        self.multi(Opcode::CopyToReg, &[ValueType::CHAIN], &operands)
    }

    /// Many chains are joined in a tree, as changing one operand takes time for all the others.
    pub fn token_factor(&mut self, chains: &[Value]) -> Value {
        if chains.len() > MOST_JOINED_CHAINS {
            let groups = chains.chunks(MOST_JOINED_CHAINS);
            let joined: Vec<Value> = groups.map(|group| self.token_factor(group)).collect();
            return self.token_factor(&joined);
        }
        self.node(Opcode::TokenFactor, ValueType::CHAIN, chains)
    }

    /// Any node that touches memory.
    pub fn memory_node(
        &mut self,
        opcode: Opcode,
        types: &[ValueType],
        operands: &[Value],
        access: MemoryAccess,
    ) -> Value {
        self.create(opcode, types, operands, Payload::Memory(Arc::new(access)), Flags::empty())
    }

    /// The loaded value; [`Dag::chain_of`] gives the chain. If `ty` is wider than the type in
    /// memory and `access` names no extension, the upper bits are undefined.
    pub fn load(
        &mut self,
        ty: ValueType,
        chain: Value,
        address: Value,
        access: MemoryAccess,
    ) -> Value {
        let extension = match access.extension {
            _ if access.ty == ty => Extension::None,
            Extension::None => Extension::Any,
            extension => extension,
        };
        let access = MemoryAccess { extension, ..access };
        self.memory_node(Opcode::Load, &[ty, ValueType::CHAIN], &[chain, address], access)
    }

    /// Returns the chain.
    pub fn store(
        &mut self,
        chain: Value,
        value: Value,
        address: Value,
        access: MemoryAccess,
    ) -> Value {
        self.memory_node(Opcode::Store, &[ValueType::CHAIN], &[chain, value, address], access)
    }

    /// `address` plus a number of bytes that stays within its object.
    pub fn offset(&mut self, address: Value, bytes: u32) -> Value {
        let bytes = self.constant(bytes.into(), address.ty);
        self.node_with(Opcode::Add, address.ty, &[address, bytes], Flags::NUW | Flags::INBOUNDS)
    }

    /// An operation whose result has its operand's type.
    pub fn unary(&mut self, opcode: Opcode, x: Value) -> Value {
        self.node(opcode, x.ty, &[x])
    }

    /// An operation whose result has its first operand's type.
    pub fn binary(&mut self, opcode: Opcode, x: Value, y: Value) -> Value {
        self.node(opcode, x.ty, &[x, y])
    }

    /// [`Dag::binary`] with an integer constant on the right.
    pub fn binary_imm(&mut self, opcode: Opcode, x: Value, y: i128) -> Value {
        let shifts = opcode.is_shift() || matches!(opcode, Opcode::Rotl | Opcode::Rotr);
        let y = self.int(y, if shifts { self.shift_amount_type(x.ty) } else { x.ty });
        self.binary(opcode, x, y)
    }

    pub fn shl(&mut self, x: Value, bits: u32) -> Value {
        self.binary_imm(Opcode::Shl, x, bits.into())
    }

    pub fn srl(&mut self, x: Value, bits: u32) -> Value {
        self.binary_imm(Opcode::Srl, x, bits.into())
    }

    pub fn sra(&mut self, x: Value, bits: u32) -> Value {
        self.binary_imm(Opcode::Sra, x, bits.into())
    }

    pub fn mask(&mut self, x: Value, mask: u128) -> Value {
        let mask = self.constant(mask, x.ty);
        self.binary(Opcode::And, x, mask)
    }

    pub fn not(&mut self, x: Value) -> Value {
        self.binary_imm(Opcode::Xor, x, -1)
    }

    pub fn negate(&mut self, x: Value) -> Value {
        let zero = self.constant(0, x.ty);
        self.binary(Opcode::Sub, zero, x)
    }

    pub fn setcc(&mut self, x: Value, y: Value, code: CondCode) -> Value {
        let code = self.cond_code_leaf(code);
        self.node(Opcode::SetCc, x.ty.with_element(ValueType::I1), &[x, y, code])
    }

    /// Compares an integer with a constant.
    pub fn setcc_imm(&mut self, x: Value, y: i128, code: CondCode) -> Value {
        let y = self.int(y, x.ty);
        self.setcc(x, y, code)
    }

    /// A `select`, or a `vselect` if the condition is a vector.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let opcode = if condition.ty.is_vector() { Opcode::VSelect } else { Opcode::Select };
        self.node(opcode, if_true.ty, &[condition, if_true, if_false])
    }

    pub fn bitcast(&mut self, x: Value, ty: ValueType) -> Value {
        self.node(Opcode::Bitcast, ty, &[x])
    }

    /// The same bits as one scalar integer.
    pub fn as_bits(&mut self, x: Value) -> Value {
        self.bitcast(x, ValueType::int(x.ty.bits()))
    }

    /// Brings an integer to the width of `ty`, by `extension` or by truncation.
    pub fn resize(&mut self, extension: Opcode, x: Value, ty: ValueType) -> Value {
        let narrows = ty.element_bits() < x.ty.element_bits();
        self.node(if narrows { Opcode::Truncate } else { extension }, ty, &[x])
    }

    pub fn zext_or_trunc(&mut self, x: Value, ty: ValueType) -> Value {
        self.resize(Opcode::ZeroExtend, x, ty)
    }

    pub fn sext_or_trunc(&mut self, x: Value, ty: ValueType) -> Value {
        self.resize(Opcode::SignExtend, x, ty)
    }

    pub fn anyext_or_trunc(&mut self, x: Value, ty: ValueType) -> Value {
        self.resize(Opcode::AnyExtend, x, ty)
    }

    pub fn fp_extend_or_round(&mut self, x: Value, ty: ValueType) -> Value {
        let narrows = ty.element_bits() < x.ty.element_bits();
        self.node(if narrows { Opcode::FpRound } else { Opcode::FpExtend }, ty, &[x])
    }

    /// Clears all but the low `bits` of each lane.
    pub fn zext_in_reg(&mut self, x: Value, bits: u32) -> Value {
        let spare = x.ty.element_bits() - bits;
        if bits <= 128 {
            return self.mask(x, low_mask(bits));
        }
        let raised = self.shl(x, spare);
        self.srl(raised, spare)
    }

    /// Sign-extends the low `bits` of each lane over the rest of it.
    pub fn sext_in_reg(&mut self, x: Value, bits: u32) -> Value {
        let from = self.type_leaf(x.ty.with_element(ValueType::int(bits)));
        self.binary(Opcode::SignExtendInReg, x, from)
    }

    /// The low and the high half of a scalar integer.
    pub fn halves(&mut self, x: Value) -> [Value; 2] {
        [0, 1].map(|half| {
            let half = self.constant(half, ValueType::I32);
            self.node(Opcode::ExtractElement, ValueType::int(x.ty.bits() / 2), &[x, half])
        })
    }

    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        self.node(Opcode::BuildPair, ValueType::int(2 * low.ty.bits()), &[low, high])
    }

    /// The scalar type in which lanes of `vector` are handled: the element type, or a wider
    /// integer once types are legal and the element type is not.
    pub fn lane_type(&self, vector: ValueType) -> ValueType {
        let bits = vector.element_bits();
        let is_narrow = vector.is_integer() && bits > 1 && bits < self.narrowest_lane;
        if is_narrow { ValueType::int(self.narrowest_lane) } else { vector.element() }
    }

    /// One lane, as a value of [`Dag::lane_type`].
    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        let index = self.constant(index.into(), ValueType::I32);
        self.node(Opcode::ExtractVectorElt, self.lane_type(vector.ty), &[vector, index])
    }

    /// One lane in exactly the element type, legal or not.
    pub fn element(&mut self, vector: Value, index: u32) -> Value {
        let index = self.constant(index.into(), ValueType::I32);
        self.node(Opcode::ExtractVectorElt, vector.ty.element(), &[vector, index])
    }

    pub fn lanes(&mut self, vector: Value) -> Vec<Value> {
        (0..vector.ty.lanes()).map(|index| self.lane(vector, index)).collect()
    }

    /// Integer lanes may come in any width; their low bits count.
    pub fn build_vector(&mut self, ty: ValueType, lanes: &[Value]) -> Value {
        let wanted = self.lane_type(ty);
        let fit = |&lane: &Value| {
            if lane.ty == wanted { lane } else { self.anyext_or_trunc(lane, wanted) }
        };
        let lanes: SmallVec<[Value; 8]> = lanes.iter().map(fit).collect();
        self.node(Opcode::BuildVector, ty, &lanes)
    }

    pub fn splat(&mut self, lane: Value, ty: ValueType) -> Value {
        self.build_vector(ty, &vec![lane; ty.lanes() as usize])
    }

    pub fn subvector(&mut self, vector: Value, first: u32, lanes: u32) -> Value {
        let first = self.constant(first.into(), ValueType::I32);
        self.node(Opcode::ExtractSubvector, vector.ty.vector(lanes), &[vector, first])
    }

    /// Joins vectors of one type.
    pub fn concat(&mut self, parts: &[Value]) -> Value {
        let ty = parts[0].ty.vector(parts[0].ty.lanes() * parts.len() as u32);
        self.node(Opcode::ConcatVectors, ty, parts)
    }

    /// Picks lanes of `x` and `y` joined. The result has as many lanes as `mask`.
    pub fn shuffle(&mut self, x: Value, y: Value, mask: &[Option<u16>]) -> Value {
        let (lanes, ty) = (x.ty.lanes(), x.ty.vector(mask.len() as u32));
        let is_defined = |&lane: &u16| !self.is_undef(if u32::from(lane) < lanes { x } else { y });
        let mask = &mask.iter().map(|lane| lane.filter(is_defined)).collect::<Vec<_>>()[..];
        if mask.iter().all(Option::is_none) {
            return self.undef(ty);
        }
        let picks_from =
            |first: u32| (first..).zip(mask).all(|(n, m)| m.is_none_or(|m| u32::from(m) == n));
        if ty == x.ty && !picks_from(0) && !picks_from(lanes) {
            let mask = Payload::Shuffle(mask.into());
            return self.create(Opcode::VectorShuffle, &[ty], &[x, y], mask, Flags::empty());
        }
        if ty.lanes() == 2 * lanes && picks_from(0) {
            return self.concat(&[x, y]);
        }
        let slice = (0..2 * lanes).step_by(mask.len()).find(|&first| picks_from(first));
        match slice.filter(|first| (first % lanes).is_multiple_of(ty.lanes())) {
            Some(first) if first % lanes + ty.lanes() <= lanes => {
                self.subvector(if first < lanes { x } else { y }, first % lanes, ty.lanes())
            }
            _ => self.shuffle_by_lanes(x, y, mask),
        }
    }

    /// A shuffle spelled as extractions and a `BUILD_VECTOR`.
    pub fn shuffle_by_lanes(&mut self, x: Value, y: Value, mask: &[Option<u16>]) -> Value {
        let pick = |index: &Option<u16>| match index.map(u32::from) {
            Some(index) if index < x.ty.lanes() => self.lane(x, index),
            Some(index) => self.lane(y, index - x.ty.lanes()),
            None => self.undef(self.lane_type(x.ty)),
        };
        let lanes: Vec<Value> = mask.iter().map(pick).collect();
        self.build_vector(x.ty.vector(mask.len() as u32), &lanes)
    }

    pub fn shift_amount_type(&self, shifted: ValueType) -> ValueType {
        if shifted.is_vector() { shifted } else { self.semantics.shift_amount_type(shifted) }
    }
}
