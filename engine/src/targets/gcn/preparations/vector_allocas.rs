//! The vector half of LLVM's AMDGPUPromoteAlloca: a short array that a variable indexes.
//!
//! Each such access becomes one to the whole array as a vector, with a lane taken or replaced. All
//! offsets are then constant, so the pass that follows turns the array into a value.

use rustc_hash::FxHashMap;

use crate::codegen::prepare::Pass;
use crate::codegen::{Environment, guard, refuse, require};
use crate::dag::Rule;
use crate::ir::{
    Access, BinaryOp, Builder, CastOp, Constant, DataLayout, Function, InstId, Op, Type, Uses,
    Value,
};
use crate::targets::gcn::convention::Budget;

/// The most registers for one array.
const MOST_WORDS: u64 = 32;
/// All arrays together may take one in this many of the function's registers.
const SHARE_OF_REGISTERS: u64 = 4;
/// What a callable function is taken to have, since its callers need registers too.
const REGISTERS_OF_CALLEE: u64 = 32;

pub const INDEX_ALLOCAS_AS_VECTORS: Pass = Pass {
    rule: Rule::new(
        "promote-alloca-to-vector",
        "A short array on the stack is faster as a vector in registers, even if a variable \
         indexes it.",
    )
    .formula(
        "a load from an alloca at a variable index -> extractelement; a store -> insertelement",
    )
    .llvm("AMDGPUPromoteAllocaImpl::tryPromoteAllocaToVector")
    .optional(),
    run: |function, env| {
        let accesses = choose(function, env);
        let layout = &env.module.layout;
        Ok(!accesses.is_empty()
            && function
                .rewrite(|builder, id| Some(accesses.get(&id)?.rewrite(builder, layout, id))))
    },
};

/// Where a pointer leads in an array. Both numbers count bytes.
#[derive(Clone)]
struct Place {
    array: InstId,
    vector: Type,
    offset: i64,
    /// Variable indices, with their strides.
    terms: Vec<(Value, i64)>,
}

/// The accesses at variable places in the arrays that there is room for.
fn choose(function: &Function, env: &Environment) -> FxHashMap<InstId, Place> {
    let entry = function[function.entry()].insts.iter().copied();
    let arrays: Vec<InstId> =
        entry.filter(|&id| matches!(function[id].op, Op::Alloca { .. })).collect();
    let mut chosen = FxHashMap::default();
    if arrays.is_empty() {
        return chosen;
    }
    let (uses, layout) = (Uses::new(function), &env.module.layout);
    let budget = u64::from(Budget::of(env, function).vector_wish);
    let is_callee = !function.calling_conv.is_kernel() && !function.calling_conv.is_shader();
    let mut room =
        if is_callee { budget.min(REGISTERS_OF_CALLEE) } else { budget } / SHARE_OF_REGISTERS;
    for array in arrays {
        let accesses = guard::consider(function, array, || {
            let vector = as_vector(function, layout, array)?;
            let words = layout.bits(&vector).div_ceil(32);
            require!(
                words <= room.min(MOST_WORDS),
                "{} more registers [can|cannot] be spared",
                words
            )?;
            let accesses = survey(
                function,
                layout,
                &uses,
                Place { array, vector, offset: 0, terms: Vec::new() },
            )?;
            require!(!accesses.is_empty(), "[a|no] variable indexes {}", array)?;
            room -= words;
            Some(accesses)
        });
        chosen.extend(accesses.into_iter().flatten());
    }
    chosen
}

fn as_vector(function: &Function, layout: &DataLayout, array: InstId) -> Option<Type> {
    let Op::Alloca { allocated, .. } = &function[array].op else { return None };
    let is_single = function[array].operands.iter().all(|count| count.as_u64() == Some(1));
    let mut element = allocated;
    while element.is_aggregate() && !matches!(element, Type::Struct(_)) {
        element = element.member(0)?;
    }
    let (lane, bytes) = (element.scalar(), layout.alloc_size(allocated));
    let is_regular =
        is_single && !lane.is_aggregate() && matches!(layout.bits(lane), 8 | 16 | 32 | 64);
    require!(is_regular, "{} [is|is not] one array of numbers or pointers", array)?;
    let lanes = bytes / layout.store_size(lane);
    require!((2..=4 * MOST_WORDS).contains(&lanes), "it has {} elements", lanes)?;
    Some(Type::vector(lanes as u32, lane.clone()))
}

/// The accesses at variable places, if the array is only loaded from and stored to.
fn survey(
    function: &Function,
    layout: &DataLayout,
    uses: &Uses,
    start: Place,
) -> Option<Vec<(InstId, Place)>> {
    let (array, size) = (start.array, layout.store_size(&start.vector) as i64);
    let lane = layout.store_size(start.vector.scalar()) as i64;
    let (mut pending, mut accesses) = (vec![(Value::Inst(array), start)], Vec::new());
    while let Some((pointer, place)) = pending.pop() {
        let is_inside = |bytes: u64| (0..=size - bytes.min(1 << 32) as i64).contains(&place.offset);
        for &id in uses.of(&pointer) {
            let inst = &function[id];
            match &inst.op {
                Op::GetElementPtr(source) if !inst.ty.is_vector() => {
                    pending.push((
                        Value::Inst(id),
                        place.stepped(layout, source, &inst.operands[1..]),
                    ));
                }
                Op::Store(_) if inst.operands[0] == pointer => {
                    return refuse!("{} saves the address of {}", id, array);
                }
                Op::Load(access) | Op::Store(access) if access.is_simple() => {
                    let ty = function.access_type(inst);
                    if place.terms.is_empty() {
                        require!(
                            is_inside(layout.store_size(ty)),
                            "{} [stays|does not stay] in {}",
                            id,
                            array
                        )?;
                        continue;
                    }
                    let strides = place.terms.iter().map(|&(_, stride)| stride);
                    let is_on_lanes = strides.chain([place.offset]).all(|bytes| bytes % lane == 0);
                    let bits = layout.bits(ty) as i64;
                    let takes_lanes =
                        !ty.is_aggregate() && bits % (8 * lane) == 0 && bits <= 8 * size;
                    require!(
                        is_on_lanes && takes_lanes,
                        "{} [moves|does not move] whole elements",
                        id
                    )?;
                    accesses.push((id, place.clone()));
                }
                _ if inst.is_hint() => {}
                _ => {
                    let length = function
                        .transfer(inst)
                        .filter(|it| !it.volatile)
                        .and_then(|it| it.length.as_u64());
                    let is_fixed = place.terms.is_empty() && length.is_some_and(is_inside);
                    require!(is_fixed, "{} [does not need|needs] {} to be in memory", id, array)?;
                }
            }
        }
    }
    Some(accesses)
}

impl Place {
    fn stepped(&self, layout: &DataLayout, source: &Type, indices: &[Value]) -> Place {
        let mut place = self.clone();
        let steps = layout.gep_steps(source, indices.iter().map(Value::as_u64));
        for (index, (field, stride)) in indices.iter().zip(steps) {
            let fixed = index.as_i64().unwrap_or(0).wrapping_mul(stride as i64);
            place.offset = place.offset.wrapping_add(field as i64).wrapping_add(fixed);
            place.terms.extend(index.as_i64().is_none().then(|| (index.clone(), stride as i64)));
        }
        place
    }

    /// The number of the lane at this place.
    fn lane(&self, builder: &mut Builder, lane_bytes: i64) -> Value {
        self.terms.iter().fold(
            Value::int(Type::I32, self.offset / lane_bytes),
            |sum, (index, stride)| {
                let index = builder.resize(CastOp::SExt, index, Type::I32);
                let lanes = builder.binary_with(BinaryOp::Mul, &index, stride / lane_bytes);
                builder.binary(BinaryOp::Add, &lanes, &sum)
            },
        )
    }

    fn rewrite(&self, builder: &mut Builder, layout: &DataLayout, id: InstId) -> Value {
        let (inst, lane) = (builder.function[id].clone(), self.vector.scalar().clone());
        let ty = builder.function.access_type(&inst).clone();
        let count = (layout.bits(&ty) / layout.bits(&lane)) as u32;
        let run = if count == 1 { lane.clone() } else { Type::vector(count, lane.clone()) };
        let (array, first) =
            (Value::Inst(self.array), self.lane(builder, layout.store_size(&lane) as i64));
        let whole = builder.load(self.vector.clone(), &array, Access::aligned(1));
        let (from, mut to) = match inst.op {
            Op::Store(_) => (builder.reinterpret(layout, &inst.operands[0], &run), whole),
            _ => (whole, Constant::poison(run).into()),
        };
        let is_store = matches!(inst.op, Op::Store(_));
        for step in 0..i64::from(count) {
            let [in_array, in_run] =
                [builder.binary_with(BinaryOp::Add, &first, step), Value::int(Type::I32, step)];
            let (source, target) = if is_store { (in_run, in_array) } else { (in_array, in_run) };
            let element = match builder.type_of(&from).is_vector() {
                true => builder.emit(Op::ExtractElement, lane.clone(), [from.clone(), source]),
                false => from.clone(),
            };
            to = match builder.type_of(&to) {
                vector if vector.is_vector() => {
                    builder.emit(Op::InsertElement, vector, [to, element, target])
                }
                _ => element,
            };
        }
        if is_store {
            builder.store(&to, &array, Access::aligned(1))
        } else {
            builder.reinterpret(layout, &to, &ty)
        }
    }
}
