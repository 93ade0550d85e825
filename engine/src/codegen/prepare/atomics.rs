//! LLVM's AtomicExpand.

use super::Pass;
use crate::codegen::{Environment, guard};
use crate::dag::Rule;
use crate::ir::{
    Access, AtomicOp, BinaryOp, Builder, CastOp, Constant, DataLayout, Function, Inst, InstId,
    IntPredicate, Op, Ordering, Type, Value,
};
use crate::source::Diagnostic;

pub const EXPAND_ATOMICS: Pass = Pass {
    rule: Rule::new(
        "expand-atomics",
        "An atomic that no instruction may do becomes a loop around a compare-and-swap; one on \
         memory that no other thread sees becomes a load and a store.",
    )
    .formula("atomicrmw, or a narrow cmpxchg -> a compare-and-swap loop")
    .llvm("AtomicExpand"),
    run: |function, env| {
        function
            .inst_ids()
            .try_for_each(|id| check_size(function, &function[id], &env.module.layout))?;
        // Widening a narrow atomic makes another, which may need a loop in turn.
        let rounds =
            (0..2).take_while(|_| function.rewrite(|builder, id| expand(builder, env, id)));
        Ok(rounds.count() > 0)
    },
};

/// What a target wants done with an `atomicrmw`, a `cmpxchg`, or an atomic load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicLowering {
    Native,
    /// A loop around a `cmpxchg` of the same width, or of the 32 bits around a narrower value.
    /// Loads, stores and a `cmpxchg` of 32 bits or more stay as they are.
    CompareExchangeLoop,
    NotAtomic,
}

const WORD_BYTES: u64 = 4;

/// Hardware is atomic only on a power of two bytes at its natural alignment.
fn check_size(function: &Function, inst: &Inst, layout: &DataLayout) -> Result<(), Diagnostic> {
    if inst.op.access().is_none_or(|access| access.ordering.is_none()) {
        return Ok(());
    }
    let ty = function.access_type(inst);
    let (bytes, align) = (layout.store_size(ty), function.access_align(inst, layout));
    let message = if !bytes.is_power_of_two() || ty.scalar_bits().is_some_and(|bits| bits % 8 != 0)
    {
        format!("an atomic access must be a power of two bytes, and `{ty}` is not")
    } else if align < bytes {
        format!("an atomic access of {bytes} bytes needs `align {bytes}`, and this has {align}")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(inst.span, message))
}

fn expand(builder: &mut Builder, env: &Environment, id: InstId) -> Option<Value> {
    builder.function[id].op.access()?.ordering?;
    let (inst, layout) = (builder.function[id].clone(), &env.module.layout);
    let access = Access {
        align: Some(builder.function.access_align(&inst, layout)),
        ..inst.op.access()?.clone()
    };
    let ty = builder.function.access_type(&inst).clone();
    let is_narrow = layout.store_size(&ty) < WORD_BYTES;
    let mut lowering = AtomicLowering::Native;
    guard::consider(builder.function, id, || {
        guard::unless(|| {
            lowering = env.target.atomic_lowering(env, builder.function, &inst);
            let may_loop = match inst.op {
                Op::CmpXchg { .. } => is_narrow,
                ref op => matches!(op, Op::AtomicRmw(..)),
            };
            let needs_loop = lowering == AtomicLowering::CompareExchangeLoop && may_loop;
            (!needs_loop && lowering != AtomicLowering::NotAtomic).then_some(())
        })?;
        guard::so(match lowering {
            AtomicLowering::NotAtomic => "the atomic becomes a plain access",
            _ => "the atomic becomes a compare-and-swap loop",
        });
        Some(())
    })?;
    match (lowering, &inst.op) {
        (AtomicLowering::NotAtomic, _) => Some(without_atomicity(builder, &inst, ty, access)),
        (AtomicLowering::CompareExchangeLoop, &Op::AtomicRmw(operation, _)) => {
            let field = Field::locate(builder, layout, &inst.operands[0], ty, access);
            Some(update(builder, &field, operation, &inst))
        }
        (AtomicLowering::CompareExchangeLoop, &Op::CmpXchg { failure, .. }) => {
            let field = Field::locate(builder, layout, &inst.operands[0], ty, access);
            Some(narrow_compare_exchange(builder, &field, failure, &inst))
        }
        _ => None,
    }
}

fn without_atomicity(builder: &mut Builder, inst: &Inst, ty: Type, access: Access) -> Value {
    let (access, operands) = (Access { ordering: None, scope: None, ..access }, &inst.operands);
    if let Op::Store(_) = inst.op {
        return builder.store(&operands[0], &operands[1], access);
    }
    let old = builder.load(ty, &operands[0], access.clone());
    let (new, result) = match inst.op {
        Op::AtomicRmw(operation, _) => (apply(builder, operation, &old, &operands[1]), old),
        Op::CmpXchg { .. } => {
            let matches = builder.compare(IntPredicate::Eq, &old, &operands[1]);
            (builder.select(&matches, &operands[2], &old), outcome(builder, old, matches))
        }
        _ => return old,
    };
    builder.store(&new, &operands[0], access);
    result
}

/// What an `atomicrmw` leaves in memory.
fn apply(builder: &mut Builder, operation: AtomicOp, old: &Value, operand: &Value) -> Value {
    let ty = builder.type_of(old);
    let zero = Value::from(Constant::zero(ty.clone()));
    let mut call =
        |name: &str| builder.intrinsic(name, ty.clone(), &[old.clone(), operand.clone()]);
    match operation {
        AtomicOp::Xchg => operand.clone(),
        AtomicOp::Max => call("llvm.smax"),
        AtomicOp::Min => call("llvm.smin"),
        AtomicOp::UMax => call("llvm.umax"),
        AtomicOp::UMin => call("llvm.umin"),
        AtomicOp::USubSat => call("llvm.usub.sat"),
        AtomicOp::FMax => call("llvm.maxnum"),
        AtomicOp::FMin => call("llvm.minnum"),
        AtomicOp::FMaximum => call("llvm.maximum"),
        AtomicOp::FMinimum => call("llvm.minimum"),
        AtomicOp::Add => builder.binary(BinaryOp::Add, old, operand),
        AtomicOp::Sub => builder.binary(BinaryOp::Sub, old, operand),
        AtomicOp::And => builder.binary(BinaryOp::And, old, operand),
        AtomicOp::Or => builder.binary(BinaryOp::Or, old, operand),
        AtomicOp::Xor => builder.binary(BinaryOp::Xor, old, operand),
        AtomicOp::FAdd => builder.binary(BinaryOp::FAdd, old, operand),
        AtomicOp::FSub => builder.binary(BinaryOp::FSub, old, operand),
        AtomicOp::Nand => {
            let both = builder.binary(BinaryOp::And, old, operand);
            builder.binary_with(BinaryOp::Xor, &both, -1)
        }
        AtomicOp::UIncWrap => {
            let (next, wraps) = (
                builder.binary_with(BinaryOp::Add, old, 1),
                builder.compare(IntPredicate::Uge, old, operand),
            );
            builder.select(&wraps, &zero, &next)
        }
        AtomicOp::UDecWrap => {
            let next = builder.binary_with(BinaryOp::Sub, old, 1);
            let (is_zero, is_above) = (
                builder.compare(IntPredicate::Eq, old, &zero),
                builder.compare(IntPredicate::Ugt, old, operand),
            );
            let wraps = builder.binary(BinaryOp::Or, &is_zero, &is_above);
            builder.select(&wraps, operand, &next)
        }
        AtomicOp::USubCond => {
            let (rest, fits) = (
                builder.binary(BinaryOp::Sub, old, operand),
                builder.compare(IntPredicate::Uge, old, operand),
            );
            builder.select(&fits, &rest, old)
        }
    }
}

/// The result of a `cmpxchg`.
fn outcome(builder: &mut Builder, old: Value, success: Value) -> Value {
    let ty = Type::structure(vec![builder.type_of(&old), Type::I1]);
    let insert = |whole, (index, member)| {
        builder.emit(Op::InsertValue([index].into_iter().collect()), ty.clone(), [whole, member])
    };
    [(0, old), (1, success)].into_iter().fold(Constant::poison(ty.clone()).into(), insert)
}

/// A value within the integer that a `cmpxchg` can swap.
struct Field<'a> {
    layout: &'a DataLayout,
    ty: Type,
    word: Type,
    address: Value,
    access: Access,
    /// The position of the value and a mask of all other bits, unless it fills the word.
    place: Option<(Value, Value)>,
}

impl<'a> Field<'a> {
    fn locate(
        builder: &mut Builder,
        layout: &'a DataLayout,
        pointer: &Value,
        ty: Type,
        access: Access,
    ) -> Self {
        let bytes = layout.store_size(&ty);
        if bytes >= WORD_BYTES {
            return Field {
                layout,
                word: Type::Int(layout.bits(&ty) as u32),
                ty,
                address: pointer.clone(),
                access,
                place: None,
            };
        }
        let (address, shift) = if access.align >= Some(WORD_BYTES) {
            (pointer.clone(), Value::int(Type::I32, 0))
        } else {
            let pointer_type = builder.type_of(pointer);
            let mask =
                Value::int(Type::Int(layout.bits(&pointer_type) as u32), -(WORD_BYTES as i64));
            let address = builder.intrinsic("llvm.ptrmask", pointer_type, &[pointer.clone(), mask]);
            let low_bits = builder.cast(CastOp::PtrToInt, pointer, Type::I32);
            let byte = builder.binary_with(BinaryOp::And, &low_bits, WORD_BYTES as i64 - 1);
            (address, builder.binary_with(BinaryOp::Shl, &byte, 3))
        };
        let own =
            builder.binary(BinaryOp::Shl, &Value::int(Type::I32, (1 << (8 * bytes)) - 1), &shift);
        let others = builder.binary_with(BinaryOp::Xor, &own, -1);
        Field {
            layout,
            ty,
            word: Type::I32,
            address,
            access: Access { align: Some(WORD_BYTES), ..access },
            place: Some((shift, others)),
        }
    }

    fn extract(&self, builder: &mut Builder, word: &Value) -> Value {
        let lowered = self
            .place
            .as_ref()
            .map_or_else(|| word.clone(), |(shift, _)| builder.binary(BinaryOp::LShr, word, shift));
        let bits =
            builder.cast(CastOp::Trunc, &lowered, Type::Int(self.layout.bits(&self.ty) as u32));
        builder.reinterpret(self.layout, &bits, &self.ty)
    }

    /// A word with `value` in its place and zeros around it.
    fn position(&self, builder: &mut Builder, value: &Value) -> Value {
        let bits =
            builder.reinterpret(self.layout, value, &Type::Int(self.layout.bits(&self.ty) as u32));
        let wide = builder.cast(CastOp::ZExt, &bits, self.word.clone());
        self.place
            .as_ref()
            .map_or_else(|| wide.clone(), |(shift, _)| builder.binary(BinaryOp::Shl, &wide, shift))
    }

    fn first_guess(&self, builder: &mut Builder) -> Value {
        builder.load(
            self.word.clone(),
            &self.address,
            Access { align: self.access.align, ..Access::default() },
        )
    }

    /// The word that was in memory, and whether it was the expected one.
    fn swap(
        &self,
        builder: &mut Builder,
        expected: &Value,
        new: &Value,
        failure: Ordering,
    ) -> [Value; 2] {
        let op = Op::CmpXchg { access: self.access.clone(), failure, weak: false };
        let ty = Type::structure(vec![self.word.clone(), Type::I1]);
        let pair = builder.emit(op, ty, [self.address.clone(), expected.clone(), new.clone()]);
        [(0, self.word.clone()), (1, Type::I1)].map(|(index, ty)| {
            builder.emit(Op::ExtractValue([index].into_iter().collect()), ty, [pair.clone()])
        })
    }
}

fn update(builder: &mut Builder, field: &Field, operation: AtomicOp, inst: &Inst) -> Value {
    let operand = &inst.operands[1];
    // A bitwise operation can be made to leave the rest of the word alone.
    if let (Some((_, others)), AtomicOp::And | AtomicOp::Or | AtomicOp::Xor) =
        (&field.place, operation)
    {
        let mut wide = field.position(builder, operand);
        if operation == AtomicOp::And {
            wide = builder.binary(BinaryOp::Or, &wide, others);
        }
        let old = builder.emit_id(
            Op::AtomicRmw(operation, field.access.clone()),
            Type::I32,
            [field.address.clone(), wide],
        );
        builder.function[old].metadata = inst.metadata.clone();
        return field.extract(builder, &Value::Inst(old));
    }
    // No carry comes into the field from below, so these can work on the word as it is.
    let is_in_place = matches!(operation, AtomicOp::Add | AtomicOp::Sub | AtomicOp::Nand);
    let in_place = field.place.as_ref().filter(|_| is_in_place).map(|(_, others)| {
        (field.position(builder, operand), builder.binary_with(BinaryOp::Xor, others, -1))
    });
    let (guess, before) = (field.first_guess(builder), builder.block());
    let (again, done) = (builder.new_block("atomicrmw.start"), builder.new_block("atomicrmw.end"));
    builder.jump(again);
    builder.continue_in(again);
    let phi = builder.phi(field.word.clone());
    let expected = Value::Inst(phi);
    let mut new = if let Some((operand, own)) = &in_place {
        let updated = apply(builder, operation, &expected, operand);
        builder.binary(BinaryOp::And, &updated, own)
    } else {
        let old = field.extract(builder, &expected);
        let updated = apply(builder, operation, &old, operand);
        field.position(builder, &updated)
    };
    if let Some((_, others)) = &field.place {
        let kept = builder.binary(BinaryOp::And, &expected, others);
        new = builder.binary(BinaryOp::Or, &kept, &new);
    }
    let [found, success] = field.swap(builder, &expected, &new, Ordering::Monotonic);
    builder.function.set_incoming(phi, [(guess, before), (found.clone(), again)]);
    // A mere bitcast stays in the loop, so that the block after it can be empty.
    let whole = field.place.is_none().then(|| field.extract(builder, &found));
    builder.branch(&success, done, again);
    builder.continue_in(done);
    whole.unwrap_or_else(|| field.extract(builder, &found))
}

/// Tries again as long as the swap fails only because the rest of the word has changed.
fn narrow_compare_exchange(
    builder: &mut Builder,
    field: &Field,
    failure: Ordering,
    inst: &Inst,
) -> Value {
    let (_, others) = field.place.as_ref().expect("a narrow value leaves part of its word");
    let [expected, new] = [1, 2].map(|index| field.position(builder, &inst.operands[index]));
    let guess = field.first_guess(builder);
    let (guess, before) = (builder.binary(BinaryOp::And, &guess, others), builder.block());
    let [again, failed, done] =
        ["cmpxchg.loop", "cmpxchg.failure", "cmpxchg.end"].map(|name| builder.new_block(name));
    builder.jump(again);
    builder.continue_in(again);
    let phi = builder.phi(Type::I32);
    let rest = Value::Inst(phi);
    let [expected, new] = [expected, new].map(|part| builder.binary(BinaryOp::Or, &rest, &part));
    let [found, success] = field.swap(builder, &expected, &new, failure);
    builder.branch(&success, done, failed);
    builder.continue_in(failed);
    let found_rest = builder.binary(BinaryOp::And, &found, others);
    let has_changed = builder.compare(IntPredicate::Ne, &rest, &found_rest);
    builder.function.set_incoming(phi, [(guess, before), (found_rest, failed)]);
    builder.branch(&has_changed, again, done);
    builder.continue_in(done);
    let old = field.extract(builder, &found);
    outcome(builder, old, success)
}
