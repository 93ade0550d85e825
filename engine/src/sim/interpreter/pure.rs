//! Constants, and the instructions that need nothing but their operands and types.

use super::code::{Action, Lanewise, MAX_OPERANDS, lanewise};
use super::scalar::{Scalar, Slack, regroup};
use super::{Interpreter, integer};
use crate::ir::{CastOp, Constant, ConstantKind, Flags, FloatKind, Op, Type};
use crate::sim::Family;
use crate::sim::bits::{mask, signed};
use crate::sim::launch::{Kind, Part, Shape};
use crate::sim::memory::{Address, Space};
use crate::sim::stop::{Step, Stop};
use isel_solver::float::Format;

/// The most scalars and vectors in one value.
const MAX_PARTS: u64 = 1 << 16;

impl Interpreter {
    /// Of a scalar, or of the elements of a vector.
    pub(super) fn kind(&self, ty: &Type) -> Step<Kind> {
        Ok(match *ty.scalar() {
            Type::Int(bits @ 1..=128) => Kind::Int(bits),
            Type::Float(FloatKind::Half) => Kind::Float(Format::F16),
            Type::Float(FloatKind::BFloat) => Kind::Float(Format::BF16),
            Type::Float(FloatKind::Float) => Kind::Float(Format::F32),
            Type::Float(FloatKind::Double) => Kind::Float(Format::F64),
            Type::Ptr(address_space) if self.module.layout.pointer_bits(address_space) <= 64 => {
                Kind::Pointer {
                    address_space,
                    bits: self.module.layout.pointer_bits(address_space),
                }
            }
            // A buffer resource is the four words of its descriptor.
            Type::Ptr(8) if self.family == Family::Gcn => Kind::Int(128),
            _ => return Err(Stop::not_modelled(format_args!("the type {ty}"))),
        })
    }

    pub(super) fn shape(&self, ty: &Type) -> Step<Shape> {
        if ty.is_void() {
            return Ok(Shape::default());
        }
        if ty.leaf_count() > MAX_PARTS {
            return Err(Stop::not_modelled(format_args!("a value of over {MAX_PARTS} members")));
        }
        let layout = &self.module.layout;
        let parts = layout.leaves(ty).into_iter().map(|(leaf, offset)| {
            let (count, is_vector) = (leaf.lanes().unwrap_or(1), leaf.is_vector());
            Ok(Part { offset, kind: self.kind(&leaf)?, count, is_vector })
        });
        Ok(Shape {
            parts: parts.collect::<Step<_>>()?,
            size: layout.alloc_size(ty),
            align: layout.align(ty),
        })
    }

    pub(super) fn constant(&self, constant: &Constant) -> Step<Vec<Scalar>> {
        let all = |scalar| Ok(vec![scalar; self.shape(&constant.ty)?.scalars().count()]);
        let members = |members: &[Constant]| -> Step<Vec<Scalar>> {
            Ok(members
                .iter()
                .map(|member| self.constant(member))
                .collect::<Step<Vec<_>>>()?
                .concat())
        };
        match &constant.kind {
            ConstantKind::Int(_) => all(Scalar::exact(constant.as_u128().unwrap_or(0))),
            ConstantKind::Float(bits) => all(Scalar::exact(*bits)),
            ConstantKind::Zero => all(Scalar::exact(0)),
            ConstantKind::Undef => all(Scalar::UNDEF),
            ConstantKind::Poison => all(Scalar::POISON),
            ConstantKind::Aggregate(parts) => members(parts),
            ConstantKind::Bytes(bytes) => {
                Ok(bytes.iter().map(|&b| Scalar::exact(b.into())).collect())
            }
            ConstantKind::Global(name) => Ok(vec![self.address_of(name, 0)?]),
            ConstantKind::Expr { op, flags, operands } => {
                let types: Vec<_> = operands.iter().map(|operand| &operand.ty).collect();
                let action = match op {
                    Op::GetElementPtr(_) => {
                        let constants: Vec<_> = operands.iter().map(Some).collect();
                        self.element_pointer(op, *flags, &types, &constants)?
                    }
                    _ => self.pure_action(op, *flags, &types, &constant.ty)?,
                };
                match (action, members(operands)?) {
                    (Action::Whole(compute), inputs) => Ok(compute(&inputs)),
                    (Action::Lanewise(compute), inputs) if !constant.ty.is_vector() => {
                        Ok(vec![compute(&inputs)?])
                    }
                    _ => Err(Stop::not_modelled("a constant expression on vectors")),
                }
            }
            ConstantKind::Metadata(_) => Ok(Vec::new()),
            ConstantKind::Unsupported(name) => Err(Stop::not_modelled(format_args!("`{name}`"))),
        }
    }

    pub(super) fn pure_action(
        &self,
        op: &Op,
        flags: Flags,
        types: &[&Type],
        result: &Type,
    ) -> Step<Action> {
        let not_modelled = || Stop::not_modelled(format_args!("`{}`", op.keyword()));
        let first = *types.first().ok_or_else(not_modelled)?;
        let bits = |ty| self.kind(ty).map(Kind::bits);
        let lanes = first.lanes().unwrap_or(1) as usize;
        Ok(match op {
            Op::Binary(op) if !op.is_float() => {
                Action::Lanewise(integer::binary(*op, flags, bits(first)?))
            }
            Op::ICmp(predicate) => {
                Action::Lanewise(integer::compare(*predicate, flags, bits(first)?))
            }
            Op::Select => Action::Lanewise(lanewise(integer::select)),
            Op::Freeze => Action::Lanewise(lanewise(|x| match x[0].slack {
                Slack::Poison => Scalar::UNDEF,
                _ => x[0],
            })),
            Op::Cast(CastOp::Bitcast) => {
                let (from, to) = (bits(first)?, bits(result)?);
                Action::Whole(Box::new(move |x| regroup(x, from, to)))
            }
            Op::Cast(CastOp::AddrSpaceCast) => Action::Lanewise(self.space_cast(first, result)?),
            Op::Cast(op) if !first.is_float() && !result.is_float() => Action::Lanewise(
                integer::resize(bits(first)?, bits(result)?, *op == CastOp::SExt, flags),
            ),
            Op::ExtractElement => Action::Whole(Box::new(move |x| {
                vec![lane_index(x[lanes], lanes).map_or(Scalar::POISON, |index| x[index])]
            })),
            Op::InsertElement => Action::Whole(Box::new(move |x| {
                let Some(index) = lane_index(x[lanes + 1], lanes) else {
                    return vec![Scalar::POISON; lanes];
                };
                [&x[..index], &[x[lanes]], &x[index + 1..lanes]].concat()
            })),
            Op::ShuffleVector(selection) => {
                let selection = selection.clone();
                Action::Whole(Box::new(move |x| {
                    let lane = |index: Option<u32>| x.get(index? as usize).copied();
                    selection.iter().map(|&index| lane(index).unwrap_or(Scalar::POISON)).collect()
                }))
            }
            Op::ExtractValue(path) => {
                let member = member_scalars(first, path);
                Action::Whole(Box::new(move |x| x[member.clone()].to_vec()))
            }
            Op::InsertValue(path) => {
                let (member, end) = (member_scalars(first, path), scalar_count(first));
                Action::Whole(Box::new(move |x| {
                    [&x[..member.start], &x[end..], &x[member.end..end]].concat()
                }))
            }
            _ => return Err(not_modelled()),
        })
    }

    /// `constants` holds each operand that is one.
    pub(super) fn element_pointer(
        &self,
        op: &Op,
        flags: Flags,
        types: &[&Type],
        constants: &[Option<&Constant>],
    ) -> Step<Action> {
        let (Op::GetElementPtr(source), true) = (op, types.len() <= MAX_OPERANDS) else {
            return Err(Stop::not_modelled("so long a `getelementptr`"));
        };
        let layout = &self.module.layout;
        let bits = self.kind(types[0])?.bits();
        let (mut ty, mut fields, mut steps) = (source, 0, Vec::new());
        for position in 1..types.len() {
            let index =
                constants[position].and_then(Constant::splat_value).and_then(|c| c.as_u64());
            let outer = ty;
            if position > 1 {
                ty = ty.member(index.unwrap_or(0)).unwrap_or(ty);
            }
            if position > 1 && matches!(outer, Type::Struct(_)) {
                fields += i128::from(layout.member_offset(outer, index.unwrap_or(0)));
            } else {
                let index_bits = self.kind(types[position])?.bits().min(bits);
                steps.push((position, index_bits, i128::from(layout.alloc_size(ty))));
            }
        }
        let no_signed_wrap = flags.intersects(Flags::INBOUNDS | Flags::NUSW);
        let no_unsigned_wrap = flags.contains(Flags::NUW);
        Ok(Action::Lanewise(lanewise(move |x| {
            let (mut address, mut wraps) = (x[0].bits as i128 + fields, false);
            for &(position, index_bits, stride) in &steps {
                let offset = signed(x[position].bits, index_bits).wrapping_mul(stride);
                address = address.wrapping_add(offset);
                wraps |= no_unsigned_wrap && offset < 0
                    || (no_signed_wrap || no_unsigned_wrap)
                        && (offset != signed(offset as u128, bits) || address >> bits != 0);
            }
            Scalar::displaced((!wraps).then_some(address as u128 & mask(bits)), x)
        })))
    }

    /// The memory that an address space stands for, or `None` for the generic one.
    pub fn space(&self, address_space: u32) -> Step<Option<Space>> {
        match (address_space, self.family) {
            (0, _) => Ok(None),
            (1 | 4, _) | (6, Family::Gcn) => Ok(Some(Space::Global)),
            (3, _) => Ok(Some(Space::Shared)),
            (5, _) | (101, Family::Ptx) => Ok(Some(Space::Private)),
            _ => Err(Stop::not_modelled(format_args!("address space {address_space}"))),
        }
    }

    pub(super) fn resolve(&self, pointer: u64, address_space: u32) -> Step<Address> {
        Ok(match self.space(address_space)? {
            // `byref` arguments are in constant memory, but are kept on the stack here.
            Some(space) if address_space != 4 => Address::new(space, pointer),
            _ => Address::of_generic(pointer, self.generic_bits),
        })
    }

    /// The inverse of [`resolve`](Self::resolve).
    pub(super) fn pointer_to(&self, address: Address, address_space: u32) -> u64 {
        address.offset
            + if matches!(address_space, 0 | 4) {
                address.space.window(self.generic_bits)
            } else {
                0
            }
    }

    fn space_cast(&self, from: &Type, to: &Type) -> Step<Lanewise> {
        let space = |ty: &Type| self.space(ty.address_space().unwrap_or(0));
        let (source, target) = (space(from)?, space(to)?);
        let (bits, generic_bits) = (self.kind(to)?.bits(), self.generic_bits);
        // In AMD's shared and private memory zero is a good address, and null is all ones.
        let is_gcn = self.family == Family::Gcn;
        let null = |space| if is_gcn && space > Some(Space::Global) { mask(32) } else { 0 };
        let (source_null, target_null) = (null(source), null(target));
        Ok(lanewise(move |x| {
            if is_gcn && x[0].bits == source_null {
                return Scalar::derived(Some(target_null), x);
            }
            let pointer = x[0].bits as u64;
            let address = match source {
                Some(space) => Address::new(space, pointer),
                None => Address::of_generic(pointer, generic_bits),
            };
            let result = match target {
                Some(space) => (space == address.space).then_some(address.offset),
                None => Some(address.offset.wrapping_add(address.space.window(generic_bits))),
            };
            Scalar::displaced(result.map(|result| u128::from(result) & mask(bits)), x)
        }))
    }
}

fn lane_index(index: Scalar, lanes: usize) -> Option<usize> {
    (index.is_exact() && index.bits < lanes as u128).then_some(index.bits as usize)
}

pub(super) fn scalar_count(ty: &Type) -> usize {
    match ty {
        Type::Struct(body) => body.fields.iter().map(scalar_count).sum(),
        Type::Array(length, element) => *length as usize * scalar_count(element),
        _ => ty.lanes().unwrap_or(1) as usize,
    }
}

/// Which scalars of an aggregate make up the member at `path`.
pub(super) fn member_scalars(mut ty: &Type, path: &[u32]) -> std::ops::Range<usize> {
    let mut start = 0;
    for &index in path {
        start += (0..index).filter_map(|i| ty.member(i.into())).map(scalar_count).sum::<usize>();
        ty = ty.member(index.into()).unwrap_or(ty);
    }
    start..start + scalar_count(ty)
}
