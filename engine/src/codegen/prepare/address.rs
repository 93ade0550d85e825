//! Pointers as sums, which tells how far apart two accesses are and whether they can overlap.

use smallvec::SmallVec;

use super::alias::Tags;
use super::space;
use crate::codegen::{self, clause};
use crate::dag::sign_extend;
use crate::ir::{
    BinaryOp, CastOp, ConstantKind, DataLayout, Flags, Function, Inst, Module, Op, Type, Value,
};

/// How many instructions deep a pointer or an index is taken apart.
pub const MAX_DEPTH: u32 = 6;
const MAX_POINTER_STEPS: usize = 32;

/// A fixed order among values, with constants last.
pub fn rank(value: &Value) -> usize {
    match value {
        Value::Param(index) => 2 * index,
        Value::Inst(id) => 2 * id.index() + 1,
        Value::Const(_) => usize::MAX,
    }
}

/// The operation and operands of an instruction or a constant expression.
pub fn operation(function: &Function, value: &Value) -> Option<(Op, SmallVec<[Value; 2]>)> {
    match value {
        Value::Inst(id) => Some((function[*id].op.clone(), function[*id].operands.clone())),
        Value::Const(constant) => match &constant.kind {
            ConstantKind::Expr { op, operands, .. } => {
                Some((op.clone(), operands.iter().cloned().map(Value::from).collect()))
            }
            _ => None,
        },
        Value::Param(_) => None,
    }
}

/// The bytes that a `getelementptr` adds, if all its indices are constants.
pub fn constant_offset(layout: &DataLayout, source: &Type, indices: &[Value]) -> Option<i64> {
    let steps = layout.gep_steps(source, indices.iter().map(Value::as_u64));
    indices.iter().zip(steps).try_fold(0i64, |sum, (index, (field, stride))| {
        Some(
            sum.wrapping_add(field as i64)
                .wrapping_add(index.as_i64()?.wrapping_mul(stride as i64)),
        )
    })
}

/// Whether extending the result of `inst` is the same as extending its operands first.
pub fn commutes_with(inst: &Inst, extension: Option<CastOp>) -> bool {
    match (&inst.op, extension) {
        (Op::Binary(BinaryOp::Or), _) => inst.flags.contains(Flags::DISJOINT),
        (_, None) => true,
        (_, Some(CastOp::SExt)) => inst.flags.contains(Flags::NSW),
        (_, Some(_)) => inst.flags.contains(Flags::NUW),
    }
}

/// The one extension that does what `cast` and then `outer` do.
pub fn joined_extension(function: &Function, cast: &Inst, outer: Option<CastOp>) -> Option<CastOp> {
    let wraps_only_signed = |inner: &Inst| inner.flags & (Flags::NUW | Flags::NSW) == Flags::NUW;
    let may_be_signed = cast.flags.contains(Flags::NNEG)
        && !function.definition(&cast.operands[0]).is_some_and(wraps_only_signed);
    match (&cast.op, outer) {
        (Op::Cast(CastOp::ZExt), _) => {
            Some(if may_be_signed { CastOp::SExt } else { CastOp::ZExt })
        }
        (Op::Cast(CastOp::SExt), None | Some(CastOp::SExt)) => Some(CastOp::SExt),
        _ => None,
    }
}

pub fn extended_constant(value: &Value, extension: Option<CastOp>) -> Option<i64> {
    if extension == Some(CastOp::ZExt) {
        value.as_u64().map(|bits| bits as i64)
    } else {
        value.as_i64()
    }
}

/// An integer, how it is widened to the width of addresses, and what it is multiplied by.
type Term = (Value, Option<CastOp>, i64);

/// All of an address but its constant part.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Base {
    pointer: Value,
    terms: SmallVec<[Term; 2]>,
}

impl Base {
    /// An index that could not be taken apart for want of a wrap flag, and that flag.
    pub fn wrapping_index(&self, function: &Function) -> Option<(&Value, &'static str)> {
        self.terms.iter().find_map(|(index, extension, _)| {
            let inst =
                function.definition(index).filter(|inst| !commutes_with(inst, *extension))?;
            match inst.op {
                Op::Binary(BinaryOp::Or) => Some((index, "disjoint")),
                Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) => {
                    Some((index, if *extension == Some(CastOp::SExt) { "nsw" } else { "nuw" }))
                }
                _ => None,
            }
        })
    }
}

impl Base {
    /// The pointer, if nothing that varies is added to it.
    pub fn as_pointer(&self) -> Option<&Value> {
        self.terms.is_empty().then_some(&self.pointer)
    }
}

/// The bytes that a load, store or atomic touches.
pub struct Location {
    pub base: Base,
    pub offset: i64,
    pub size: u64,
    pub region: Region,
}

impl Location {
    pub fn of(function: &Function, module: &Module, inst: &Inst) -> Option<Location> {
        let (pointer, layout) = (inst.pointer()?, &module.layout);
        let region = Region::of(function, module, inst, pointer);
        let base = Base { pointer: pointer.clone(), terms: SmallVec::new() };
        let mut location = Location {
            base,
            offset: 0,
            size: layout.store_size(function.access_type(inst)),
            region,
        };
        let bits = layout.index_bits(location.region.space);
        for _ in 0..MAX_POINTER_STEPS {
            let Some((Op::GetElementPtr(source), operands)) =
                operation(function, &location.base.pointer)
            else {
                break;
            };
            let steps = layout.gep_steps(&source, operands[1..].iter().map(Value::as_u64));
            for (index, (field, stride)) in operands[1..].iter().zip(steps) {
                let is_narrow = function.type_of(index).scalar_bits() < Some(bits);
                location.offset = location.offset.wrapping_add(field as i64);
                location.add(
                    function,
                    (index.clone(), is_narrow.then_some(CastOp::SExt), stride as i64),
                    0,
                );
            }
            location.base.pointer = operands[0].clone();
        }
        location.offset = sign_extend(location.offset as u128, bits.min(64)) as i64;
        location
            .base
            .terms
            .sort_by_key(|(value, extension, scale)| (rank(value), *extension, *scale));
        Some(location)
    }

    fn add(&mut self, function: &Function, (value, extension, scale): Term, depth: u32) {
        if let Some(constant) = extended_constant(&value, extension) {
            self.offset = self.offset.wrapping_add(constant.wrapping_mul(scale));
            return;
        }
        let parts = function.definition(&value).filter(|_| depth < MAX_DEPTH).and_then(|inst| {
            let part = |index: usize, factor: i64| {
                (inst.operands[index].clone(), extension, scale.wrapping_mul(factor))
            };
            let factor = || extended_constant(&inst.operands[1], extension);
            Some(match inst.op {
                Op::Cast(_) => vec![(
                    inst.operands[0].clone(),
                    Some(joined_extension(function, inst, extension)?),
                    scale,
                )],
                _ if !commutes_with(inst, extension) => return None,
                Op::Binary(BinaryOp::Add | BinaryOp::Or) => vec![part(0, 1), part(1, 1)],
                Op::Binary(BinaryOp::Sub) => vec![part(0, 1), part(1, -1)],
                Op::Binary(BinaryOp::Mul) => vec![part(0, factor()?)],
                Op::Binary(BinaryOp::Shl) => {
                    vec![part(0, 1i64.checked_shl(factor()?.try_into().ok()?)?)]
                }
                _ => return None,
            })
        });
        match parts {
            Some(parts) => parts.into_iter().for_each(|part| self.add(function, part, depth + 1)),
            None => self.base.terms.push((value, extension, scale)),
        }
    }

    pub fn may_overlap(&self, other: &Location) -> bool {
        if self.base != other.base {
            return self.region.may_overlap(&other.region);
        }
        let distance = i128::from(other.offset) - i128::from(self.offset);
        distance < self.size.into() && -distance < other.size.into()
    }
}

/// Whether no byte lies in both address spaces.
pub(super) fn are_apart(one: u32, other: u32) -> bool {
    matches!(
        (one.min(other), one.max(other)),
        (space::GLOBAL, space::SHARED | space::PRIVATE)
            | (space::SHARED, space::CONSTANT | space::PRIVATE)
            | (space::CONSTANT, space::PRIVATE)
    )
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Provenance {
    /// A stack object or a `noalias` parameter, which no other parameter points into.
    Private,
    Global,
    Parameter,
    Unknown,
}

/// The object that a pointer points into, as far as that can be told.
#[derive(Clone, PartialEq, Eq)]
pub struct Region {
    pub space: u32,
    pub object: Value,
    provenance: Provenance,
    tags: Tags,
}

impl Region {
    /// What `access` touches through `pointer`.
    pub fn of(function: &Function, module: &Module, access: &Inst, pointer: &Value) -> Region {
        let object = underlying_object(function, pointer);
        let provenance = match &object {
            Value::Param(index) if function.params[*index].attributes.has("noalias") => {
                Provenance::Private
            }
            Value::Param(_) => Provenance::Parameter,
            Value::Inst(id) if matches!(function[*id].op, Op::Alloca { .. }) => Provenance::Private,
            Value::Const(constant) => match &constant.kind {
                // Arrays that are only declared may all be the same dynamic shared memory.
                ConstantKind::Global(name)
                    if module.global(name).is_some_and(|global| global.initializer.is_some()) =>
                {
                    Provenance::Global
                }
                _ => Provenance::Unknown,
            },
            Value::Inst(_) => Provenance::Unknown,
        };
        Region {
            space: function.type_of(pointer).address_space().unwrap_or(space::GENERIC),
            object,
            provenance,
            tags: Tags::of(access),
        }
    }

    pub fn may_overlap(&self, other: &Region) -> bool {
        use Provenance::*;
        let apart_by_space = are_apart(self.space, other.space);
        let apart_by_object = matches!(
            (self.provenance, other.provenance),
            (Private, Private | Global | Parameter)
                | (Global | Parameter, Private)
                | (Global, Global)
        );
        !apart_by_space
            && (self.object == other.object || !apart_by_object)
            && !self.tags.are_apart(&other.tags)
    }

    /// Why [`Region::may_overlap`] holds.
    pub fn why_overlap(&self, other: &Region) -> codegen::Term {
        let (one, other_one) = (&self.object, &other.object);
        match (self.provenance, other.provenance) {
            _ if one == other_one => clause!("both point into {}", one),
            (Provenance::Unknown, _) => clause!("nothing tells where {} points", one),
            (_, Provenance::Unknown) => clause!("nothing tells where {} points", other_one),
            _ => clause!("{} and {} may overlap, as neither is `noalias`", one, other_one),
        }
    }
}

/// What is left of a pointer without its offsets and casts.
pub fn underlying_object(function: &Function, pointer: &Value) -> Value {
    let inner = |value: &Value| match operation(function, value)? {
        (Op::GetElementPtr(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast), operands) => {
            operands.into_iter().next()
        }
        _ => None,
    };
    std::iter::successors(Some(pointer.clone()), inner)
        .take(MAX_POINTER_STEPS)
        .last()
        .unwrap_or_else(|| pointer.clone())
}

/// The alignment of an address `offset` bytes from one aligned to `align`.
pub fn align_at(align: u64, offset: i64) -> u64 {
    1 << (align | offset as u64).trailing_zeros()
}
