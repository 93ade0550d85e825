//! The bytes that a global variable starts with.

use std::collections::BTreeMap;

use crate::ir::{BinaryOp, CastOp, Constant, ConstantKind, DataLayout, Op, Type};

/// How far into a variable an initializer may hold something other than zeros.
const MAX_INITIALIZED_BYTES: u64 = 1 << 28;

/// Spells a constant expression as a symbol, if it has one, plus a number.
type Resolve<'r> = &'r dyn Fn(&Constant) -> Option<(Option<String>, i64)>;

#[derive(Default)]
pub struct Contents {
    /// Up to the last that is not zero.
    pub bytes: Vec<u8>,
    /// By offset: an address that only the linker knows, and its size.
    pub addresses: BTreeMap<usize, (String, usize)>,
}

impl Contents {
    pub fn of(layout: &DataLayout, constant: &Constant, resolve: Resolve) -> Result<Self, String> {
        let mut contents = Self::default();
        contents.write(layout, constant, 0, resolve).map(|()| contents)
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.is_empty() && self.addresses.is_empty()
    }

    fn write(
        &mut self,
        layout: &DataLayout,
        constant: &Constant,
        at: u64,
        resolve: Resolve,
    ) -> Result<(), String> {
        let lane_bits =
            constant.ty.lanes().and(constant.ty.scalar_bits()).filter(|bits| bits % 8 != 0);
        match &constant.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Ok(()),
            ConstantKind::Int(value) => self.put(&value.to_bytes_le(), at),
            ConstantKind::Float(bits) => self.put(&bits.to_le_bytes(), at),
            ConstantKind::Bytes(bytes) => self.put(bytes, at),
            ConstantKind::Aggregate(lanes) if lane_bits.is_some() => {
                let bits = |lane: &Constant| lane.as_u128().unwrap_or(0);
                let packed = lanes.iter().rev().fold(num_bigint::BigUint::ZERO, |all, lane| {
                    all << lane_bits.unwrap_or(0) | num_bigint::BigUint::from(bits(lane))
                });
                self.put(&packed.to_bytes_le(), at)
            }
            ConstantKind::Aggregate(members) => {
                let fields = match &constant.ty {
                    Type::Struct(body) => layout.struct_layout(body).offsets,
                    _ => Vec::new(),
                };
                members.iter().enumerate().try_for_each(|(index, member)| {
                    let within = fields.get(index).copied();
                    let within =
                        within.unwrap_or_else(|| layout.member_offset(&constant.ty, index as u64));
                    self.write(layout, member, at.saturating_add(within), resolve)
                })
            }
            _ => {
                let size = layout.store_size(&constant.ty) as usize;
                let address = resolve(constant).filter(|_| size <= 8);
                match address.ok_or("the assembly cannot express this initializer")? {
                    (None, number) => self.put(&number.to_le_bytes()[..size], at),
                    (Some(symbol), bytes) => {
                        check_reach(at)?;
                        self.addresses.insert(
                            at as usize,
                            (if bytes == 0 { symbol } else { format!("{symbol}{bytes:+}") }, size),
                        );
                        Ok(())
                    }
                }
            }
        }
    }

    fn put(&mut self, bytes: &[u8], at: u64) -> Result<(), String> {
        let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return Ok(()) };
        check_reach(at)?;
        let span = at as usize..at as usize + last + 1;
        self.bytes.resize(self.bytes.len().max(span.end), 0);
        self.bytes[span].copy_from_slice(&bytes[..=last]);
        Ok(())
    }
}

/// What a constant expression adds to the address in its first operand.
pub fn displacement(layout: &DataLayout, op: &Op, operands: &[Constant]) -> Option<i64> {
    Some(match op {
        Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        Op::Binary(BinaryOp::Add) => operands[1].as_i64()?,
        Op::Binary(BinaryOp::Sub) => operands[1].as_i64()?.wrapping_neg(),
        Op::GetElementPtr(source) => {
            let indices: Vec<i64> =
                operands[1..].iter().map(Constant::as_i64).collect::<Option<_>>()?;
            layout.constant_offset(source, &indices)
        }
        _ => return None,
    })
}

fn check_reach(at: u64) -> Result<(), String> {
    let problem = || {
        format!("an initializer can set only the first {MAX_INITIALIZED_BYTES} bytes of a variable")
    };
    (at < MAX_INITIALIZED_BYTES).then_some(()).ok_or_else(problem)
}
