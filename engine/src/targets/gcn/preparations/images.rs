//! Calls to the image intrinsics, with their arguments packed into words as the instruction takes
//! them. `image.td` describes the intrinsics that result.

use crate::codegen::Environment;
use crate::codegen::prepare::Pass;
use crate::dag::{InstructionId, Rule};
use crate::ir::{Builder, CastOp, Constant, Inst, Op, Type, Value};
use crate::patterns::contract::gcn::{OpName, Query};
use crate::source::Diagnostic;
use crate::targets::gcn::machine::Isa;

pub const PACK_IMAGE_CALLS: Pass = Pass {
    rule: Rule::new(
        "pack-image-arguments",
        "An image instruction takes its options and coordinates in one tuple of registers, with \
         halves in pairs.",
    )
    .formula("(image.sample.2d s, t) -> (packed.image.read (BUILD_VECTOR s, t))")
    .llvm("SITargetLowering::lowerImage"),
    run: |function, env| {
        let mut failure = None;
        let has_changed = function.rewrite(|builder, id| {
            builder.function[id].callee()?.strip_prefix("llvm.amdgcn.image.")?;
            let call = builder.function[id].clone();
            let packed = ImageCall::new(builder, &call).and_then(|it| it.pack(builder, env));
            packed.map_err(|why| failure = Some(Diagnostic::error(call.span, why))).ok()
        });
        failure.map_or(Ok(has_changed), Err)
    },
};

/// The bits of the flags of a packed call, from the lowest.
pub const IMAGE_FLAGS: [OpName; 6] =
    [OpName::tfe, OpName::lwe, OpName::unorm, OpName::a16, OpName::da, OpName::d16];

/// In the order of their numbers, each with how many coordinates have gradients, and how many there are.
const DIMENSIONS: [(&str, usize, usize); 8] = [
    ("1d", 1, 1),
    ("2d", 2, 2),
    ("3d", 3, 3),
    ("cube", 2, 3),
    ("1darray", 1, 2),
    ("2darray", 2, 3),
    ("2dmsaa", 2, 3),
    ("2darraymsaa", 2, 4),
];

const I16: Type = Type::Int(16);

struct ImageCall<'c> {
    /// The words of the name before the dimension.
    operation: Vec<&'c str>,
    dimension: usize,
    result: &'c Type,
    data: &'c [Value],
    /// Which of the four components are meant; an atomic has none.
    dmask: Option<u64>,
    options: &'c [Value],
    gradients: &'c [Value],
    coordinates: &'c [Value],
    image: &'c Value,
    /// With whether the coordinates count texels.
    sampler: Option<(&'c Value, bool)>,
    status_bits: u64,
    policy: u64,
}

impl<'c> ImageCall<'c> {
    fn new(builder: &Builder, call: &'c Inst) -> Result<Self, String> {
        let name = call.callee().unwrap_or_default();
        let mut operation: Vec<&str> = name.split('.').skip(3).collect();
        let number_of = |word: &str| DIMENSIONS.iter().position(|&(known, ..)| known == word);
        let (end, dimension) = (operation.iter().enumerate())
            .find_map(|(at, word)| Some((at, number_of(word)?)))
            .filter(|&(end, _)| end > 0)
            .ok_or(format!("this target has no intrinsic `{name}`"))?;
        operation.truncate(end);
        let count_of =
            |words: &[&str]| operation.iter().filter(|word| words.contains(word)).count();
        let (_, with_gradients, coordinates) = DIMENSIONS[dimension];
        let counts = [
            count_of(&["store", "atomic", "cmpswap"]),
            1 - count_of(&["atomic"]).min(1),
            count_of(&["o", "b", "c"]),
            count_of(&["d", "cd"]) * 2 * with_gradients,
            if operation[0] == "getresinfo" {
                1
            } else {
                coordinates + count_of(&["l", "cl", "mip"])
            },
            1,
            2 * count_of(&["sample", "gather4", "getlod"]),
            2,
        ];
        let (wanted, mut rest) = (counts.iter().sum::<usize>(), call.args());
        if rest.len() != wanted {
            return Err(format!("`{name}` has {wanted} arguments, not {}", rest.len()));
        }
        let [data, dmask, options, gradients, coordinates, image, sampler, last] =
            counts.map(|count| rest.split_off(..count).unwrap_or_default());
        let is_words = |value, count| builder.type_of(value) == Type::vector(count, Type::I32);
        if !is_words(&image[0], 8) || sampler.first().is_some_and(|it| !is_words(it, 4)) {
            return Err("an image must be `<8 x i32>`, and a sampler `<4 x i32>`".to_owned());
        }
        let is_component = |ty: &Type| matches!(ty.scalar_bits(), Some(16 | 32)) && !ty.is_vector();
        if [options, gradients, coordinates]
            .concat()
            .iter()
            .any(|it| !is_component(&builder.type_of(it)))
        {
            return Err("each part of an image's address must have 16 or 32 bits".to_owned());
        }
        let constant = |value: &Value| {
            value.as_u64().ok_or(format!("the flags of `{name}` must be constants"))
        };
        Ok(Self {
            dmask: dmask.first().map(constant).transpose()?.map(|dmask| dmask & 15),
            sampler: match sampler {
                [sampler, unnormalized] => Some((sampler, constant(unnormalized)? != 0)),
                _ => None,
            },
            status_bits: constant(&last[0])? & 3,
            policy: constant(&last[1])?,
            image: &image[0],
            result: &call.ty,
            operation,
            dimension,
            data,
            options,
            gradients,
            coordinates,
        })
    }

    fn pack(&self, builder: &mut Builder, env: &Environment) -> Result<Value, String> {
        let is_half = |values: &[Value]| values.first().is_some_and(|it| bits(builder, it) == 16);
        let (a16, g16) = (is_half(self.coordinates), is_half(self.gradients));
        let record = self.record(env, a16, g16)?;
        let mut address = Vec::new();
        let gradients = self.gradients.chunks((self.gradients.len() / 2).max(1));
        for group in self.options.chunks(1).chain(gradients).chain([self.coordinates]) {
            address.extend(to_words(builder, group, true));
        }

        let texel = match self.data.first() {
            Some(data) => builder.type_of(data),
            None if self.result.is_aggregate() => {
                self.result.member(0).cloned().unwrap_or(Type::Void)
            }
            None => self.result.clone(),
        };
        let d16 = self.dmask.is_some() && texel.scalar_bits() == Some(16);
        if d16 && env.has(Query::hasImageD16Bug) {
            return Err(format!("halves in images are not supported on {}", env.subtarget.cpu));
        }
        if self.status_bits != 0 && env.has(Query::hasGFX90AInsts) {
            return Err(format!("{} cannot say whether a texel was resident", env.subtarget.cpu));
        }
        let shares_words = d16 && !env.has(Query::hasUnpackedD16VMem);
        let (dmask, data, result_words) = self.shape(builder, env, &texel, shares_words)?;
        if dmask == 0 && !self.result.is_void() {
            return Ok(Constant::poison(self.result.clone()).into());
        }

        let generation = env.query(Query::getGeneration);
        let unorm =
            self.sampler.map_or(generation < 12 || self.operation[0] == "msaa", |(_, it)| it);
        let da = generation < 10
            && matches!(
                DIMENSIONS[self.dimension].0,
                "cube" | "1darray" | "2darray" | "2darraymsaa"
            );
        let flags = (2..).zip([unorm, a16, da, d16]).map(|(bit, is_set)| u64::from(is_set) << bit);
        let (kind, result) = match result_words {
            0 => ("write", Type::Void),
            count => (if self.data.is_empty() { "read" } else { "update" }, words_type(count)),
        };
        let number = |value: u64| Value::int(Type::I32, value as i32 as i64);
        let no_sampler = Constant::poison(Type::vector(4, Type::I32)).into();
        let arguments = [
            number(record.index() as u64),
            tuple(builder, &data),
            tuple(builder, &address),
            number(address.len() as u64),
            self.image.clone(),
            self.sampler.map_or(no_sampler, |(sampler, _)| sampler.clone()),
            number(dmask),
            number(self.dimension as u64),
            number(self.status_bits | flags.sum::<u64>()),
            number(self.policy),
        ];
        let packed =
            builder.intrinsic(&format!("llvm.amdgcn.packed.image.{kind}"), result, &arguments);
        Ok(if result_words == 0 {
            packed
        } else {
            self.unpack(builder, env, &packed, &texel, shares_words)
        })
    }

    fn record(&self, env: &Environment, a16: bool, g16: bool) -> Result<InstructionId, String> {
        let (generation, cpu) = (env.query(Query::getGeneration), &env.subtarget.cpu);
        if a16 && generation < 9 {
            return Err(format!("{cpu} takes no 16-bit coordinates"));
        }
        if generation < 10 && a16 != g16 && !self.gradients.is_empty() {
            return Err(format!("on {cpu} the gradients must be as wide as the coordinates"));
        }
        let mut words = self.operation.clone();
        words.extend((g16 && generation >= 10).then_some("g16"));
        words.extend((self.result.is_void() && self.data.is_empty()).then_some("nortn"));
        let (isa, wanted) = (Isa::new(*env), words.join("."));
        let does_it = |&id: &InstructionId| {
            isa.facts_of(id).image_operation.is_some_and(|it| it.as_str() == wanted)
                && isa.offers(id)
        };
        let found = (0..env.set.instructions.len()).map(InstructionId::new).find(does_it);
        found.ok_or(format!("{cpu} has no instruction for the image operation `{wanted}`"))
    }

    /// The instruction's `dmask`, the words that it reads, and how many it writes.
    fn shape(
        &self,
        builder: &mut Builder,
        env: &Environment,
        texel: &Type,
        shares_words: bool,
    ) -> Result<(u64, Vec<Value>, u32), String> {
        let unfit = || format!("no image instruction moves a `{texel}`");
        let Some(mut dmask) = self.dmask else {
            let count = match env.module.layout.bits(texel) {
                bits @ (32 | 64) if self.result == texel => bits as u32 / 32,
                _ => return Err(unfit()),
            };
            let mut data = Vec::new();
            for value in self.data {
                let words = builder.reinterpret(&env.module.layout, value, &words_type(count));
                data.extend(lanes(builder, &words));
            }
            let count = data.len() as u32;
            return Ok(((1 << count) - 1, data, count));
        };
        if self.result.is_void() && self.data.is_empty() {
            return Ok((dmask, Vec::new(), 0));
        }
        if !matches!(texel.scalar_bits(), Some(16 | 32)) {
            return Err(unfit());
        }
        if let [data] = self.data {
            let mut components = lanes(builder, data);
            let absent = Constant::poison(texel.scalar().clone()).into();
            components.resize(dmask.count_ones().max(1) as usize, absent);
            return Ok((dmask, to_words(builder, &components, shares_words), 0));
        }
        let has_status = self.status_bits != 0;
        dmask = dmask.max(has_status.into());
        // These give one component of four texels.
        let gives_four = self.operation[0] == "gather4" || self.operation == ["msaa", "load"];
        let components = if gives_four { 4 } else { dmask.count_ones() };
        Ok((
            dmask,
            Vec::new(),
            components.div_ceil(1 + u32::from(shares_words)) + u32::from(has_status),
        ))
    }

    fn unpack(
        &self,
        builder: &mut Builder,
        env: &Environment,
        packed: &Value,
        texel: &Type,
        shares_words: bool,
    ) -> Value {
        let mut words = lanes(builder, packed);
        let status = words.pop_if(|_| self.status_bits != 0);
        if self.dmask.is_none() {
            let old = tuple(builder, &words[..words.len() / self.data.len()]);
            return builder.reinterpret(&env.module.layout, &old, texel);
        }
        let mut components = Vec::new();
        for word in &words {
            let per_word = if texel.scalar_bits() == Some(16) { 2 } else { 1 };
            let parts =
                builder.cast(CastOp::Bitcast, word, vector_or_scalar(per_word, texel.scalar()));
            components
                .extend(lanes(builder, &parts).into_iter().take(1 + usize::from(shares_words)));
        }
        let value = build(builder, texel, &components);
        if !self.result.is_aggregate() {
            return value;
        }
        let members = (0..).zip([Some(value), status].into_iter().flatten());
        members.fold(Constant::poison(self.result.clone()).into(), |whole, (index, member)| {
            builder.emit(
                Op::InsertValue([index].into_iter().collect()),
                self.result.clone(),
                [whole, member],
            )
        })
    }
}

fn bits(builder: &Builder, value: &Value) -> u32 {
    builder.type_of(value).scalar_bits().unwrap_or(0)
}

fn vector_or_scalar(count: u32, element: &Type) -> Type {
    if count == 1 { element.clone() } else { Type::vector(count, element.clone()) }
}

fn words_type(count: u32) -> Type {
    vector_or_scalar(count, &Type::I32)
}

fn lanes(builder: &mut Builder, value: &Value) -> Vec<Value> {
    let ty = builder.type_of(value);
    let Some(count) = ty.lanes() else { return vec![value.clone()] };
    let lane = |index: u32| {
        let operands = [value.clone(), Value::int(Type::I32, i64::from(index))];
        builder.emit(Op::ExtractElement, ty.scalar().clone(), operands)
    };
    (0..count).map(lane).collect()
}

/// A value of type `ty` from its first lanes. Any others are poison.
fn build(builder: &mut Builder, ty: &Type, lanes: &[Value]) -> Value {
    let blank = Value::from(Constant::poison(ty.clone()));
    let Some(count) = ty.lanes() else { return lanes.first().cloned().unwrap_or(blank) };
    (0..i64::from(count)).zip(lanes).fold(blank, |vector, (index, lane)| {
        builder.emit(
            Op::InsertElement,
            ty.clone(),
            [vector, lane.clone(), Value::int(Type::I32, index)],
        )
    })
}

/// No legal type has 9 to 15 words.
fn tuple(builder: &mut Builder, words: &[Value]) -> Value {
    let count = if words.len() > 8 { 16 } else { words.len().max(1) as u32 };
    build(builder, &words_type(count), words)
}

/// With `in_pairs`, two halves share a word.
fn to_words(builder: &mut Builder, values: &[Value], in_pairs: bool) -> Vec<Value> {
    let mut words = Vec::new();
    let is_halves = values.iter().all(|value| bits(builder, value) == 16);
    for group in values.chunks(if is_halves && in_pairs { 2 } else { 1 }) {
        let word = if bits(builder, &group[0]) == 16 {
            let halves: Vec<_> =
                group.iter().map(|it| builder.cast(CastOp::Bitcast, it, I16)).collect();
            build(builder, &Type::vector(2, I16), &halves)
        } else {
            group[0].clone()
        };
        words.push(builder.cast(CastOp::Bitcast, &word, Type::I32));
    }
    words
}
