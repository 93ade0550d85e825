//! Makes up launches: shapes, arguments and buffers.

use fastrand::Rng;

use super::Family;
use super::bits::{bytes_of, mask};
use super::fill::{Fill, Flavor};
use super::gcn::Descriptor;
use super::interpreter::{Hints, Interpreter};
use super::launch::{Arguments, Kind, Launch, Signature};
use super::memory::{Address, Region, Space};
use super::stop::{Step, Stop};
use isel_solver::float::Format;
use isel_solver::{Known, Word};

const MAX_LANES: u64 = 64;
/// The last word of a descriptor for a buffer of plain bytes.
const RAW_BUFFER: u32 = 0x3102_7000;

/// Where the buffers of one kind of memory go.
struct Pool {
    space: Space,
    first: u64,
    spacing: u64,
    size: u64,
    capacity: u64,
}

/// The global buffers start just below a multiple of 2³², so that addresses carry.
const GLOBAL: Pool = Pool {
    space: Space::Global,
    first: 0x7_ffff_ff00,
    spacing: 1 << 34,
    size: 1 << 20,
    capacity: 4096,
};
const GLOBAL_32: Pool = Pool { first: 0x1000_0000, spacing: 1 << 21, capacity: 128, ..GLOBAL };
const SHARED: Pool =
    Pool { space: Space::Shared, first: 128 << 10, spacing: 20 << 10, size: 16 << 10, capacity: 9 };
const PRIVATE: Pool =
    Pool { space: Space::Private, first: 4 << 10, spacing: 4 << 10, size: 2 << 10, capacity: 14 };

/// Hands out the disjoint buffers of one launch.
pub(super) struct Buffers<'a> {
    interpreter: &'a Interpreter,
    pub regions: Vec<Region>,
    used: [u64; 3],
}

/// A pointer to a buffer, and how far apart the slices of neighbouring lanes are.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub pointer: u64,
    pub lane_stride: u64,
}

impl<'a> Buffers<'a> {
    pub fn new(interpreter: &'a Interpreter) -> Self {
        Self { interpreter, regions: interpreter.variables.clone(), used: [0; 3] }
    }

    pub fn add(&mut self, name: &str, address_space: u32, bits: u32, fill: Fill) -> Step<Buffer> {
        let pool = match self.interpreter.space(address_space)? {
            Some(Space::Shared) => SHARED,
            Some(Space::Private) => PRIVATE,
            _ if bits == 64 => GLOBAL,
            _ => GLOBAL_32,
        };
        let index = &mut self.used[pool.space as usize];
        if *index >= pool.capacity {
            return Err(Stop::not_modelled("a function with so many pointer arguments"));
        }
        let start = Address::new(pool.space, pool.first + *index * pool.spacing);
        *index += 1;
        let region = Region::unobserved(name, start, pool.size, fill);
        self.regions.push(Region { is_observed: true, ..region });
        let lane_stride = if pool.space == Space::Private { 0 } else { pool.size / MAX_LANES };
        Ok(Buffer { pointer: start.offset, lane_stride })
    }
}

pub(super) struct Inputs<'a> {
    pub interpreter: &'a Interpreter,
    pub signature: &'a Signature,
    pub hints: Hints,
    pub wave_size: u32,
    /// Fewer threads than a wave has, for a quick test.
    pub few_threads: Option<u32>,
}

impl Inputs<'_> {
    /// The grid and the block of the launch with this number.
    pub fn shape(&self, number: usize, is_alone: bool) -> ([u32; 3], [u32; 3]) {
        let wave = self.wave_size;
        if !self.signature.is_kernel() {
            return ([1; 3], [wave, 1, 1]);
        }
        let shapes: &[([u32; 3], [u32; 3])] = match self.hints.axes {
            _ if is_alone => &[([1; 3], [1; 3])],
            _ if let Some(few) = self.few_threads => &[([1; 3], [few, 1, 1])],
            1 => &[([1; 3], [wave, 1, 1]), ([2, 1, 1], [wave, 1, 1]), ([1; 3], [2 * wave, 1, 1])],
            2 => &[([1; 3], [8, 8, 1]), ([2, 2, 1], [8, 8, 1]), ([1, 2, 1], [32, 2, 1])],
            _ => &[([1; 3], [4, 4, 4]), ([2, 1, 2], [8, 4, 2]), ([1, 2, 1], [16, 2, 2])],
        };
        let (grid, block) = shapes[number % shapes.len()];
        let (size, allowed) = (block.iter().product::<u32>(), &self.hints.block_sizes);
        let nearest = size.max(*allowed.start()).min(*allowed.end());
        (
            grid,
            self.hints.required_block.unwrap_or(if size == nearest {
                block
            } else {
                [nearest, 1, 1]
            }),
        )
    }

    /// With `is_alone`, only one thread runs, so that nothing can race.
    pub fn launch(&self, number: usize, is_alone: bool, random: &mut Rng) -> Step<Launch> {
        // Every other launch is tame, so that loops end and indices stay in bounds.
        let flavor = match number % 2 {
            0 => Flavor::Small,
            _ => [Flavor::Edge, Flavor::Ordinary, Flavor::Random][number / 2 % 3],
        };
        let mut buffers = Buffers::new(self.interpreter);
        let mut pointers = Vec::new();
        for parameter in &self.signature.parameters {
            for (kind, _) in parameter.shape.scalars() {
                let (address_space, bits) = match kind {
                    Kind::Pointer { address_space, bits } => (address_space, bits),
                    Kind::Int(64) if self.hints.makes_pointers && number % 4 != 2 => (1, 64),
                    _ => {
                        pointers.push(None);
                        continue;
                    }
                };
                let fill = self.fill(number, flavor, &mut buffers, random)?;
                pointers.push(Some(buffers.add(&parameter.name, address_space, bits, fill)?));
            }
        }
        let lanes = if self.signature.is_kernel() { 1 } else { self.wave_size };
        let mut arguments: Vec<Arguments> = Vec::new();
        for lane in 0..lanes {
            let is_mixed =
                if lanes == 1 { flavor != Flavor::Small && random.bool() } else { random.bool() };
            let flavor = (!is_mixed).then_some(flavor);
            arguments.push(self.arguments(lane, flavor, &pointers, arguments.first(), random));
        }
        let is_word = |&index: &usize| {
            self.signature.parameters[index].shape.scalars().eq([(Kind::Int(32), 0)])
        };
        let words: Vec<_> = (0..self.signature.parameters.len()).filter(is_word).collect();
        if let Some(index) =
            random.choice(words).filter(|_| self.hints.takes_lane_masks && number % 4 != 3)
        {
            arguments.iter_mut().for_each(|own| own[index] = vec![mask(32)]);
        }
        for &(index, has_index) in &self.hints.descriptors {
            let (fill, parameter) = (
                self.fill(number, flavor, &mut buffers, random)?,
                &self.signature.parameters[index],
            );
            let base = buffers.add(&parameter.name, 1, 64, fill)?.pointer;
            let descriptor = Descriptor::new(
                base,
                if has_index { 512 } else { 0 },
                GLOBAL.size as u32,
                RAW_BUFFER,
            );
            let words = parameter.shape.read(&bytes_of(Known::of_bits(descriptor.0), 16));
            arguments
                .iter_mut()
                .for_each(|own| own[index] = words.iter().map(|word| word.bits()).collect());
        }
        let active = match number % 4 {
            _ if self.signature.is_kernel() => u64::MAX,
            _ if is_alone || self.returns_one_value() => 1 << random.u32(..lanes),
            3 => random.u64(..) | random.u64(..) | 2,
            _ => u64::MAX,
        };
        let (grid, block) = self.shape(number / 2 + number / 6, is_alone);
        let few = self.few_threads.filter(|_| active == u64::MAX && !self.signature.is_kernel());
        let active = active & mask(few.unwrap_or(64).min(self.wave_size)) as u64;
        Ok(Launch {
            grid,
            block,
            wave_size: self.wave_size,
            active,
            arguments,
            regions: buffers.regions,
        })
    }

    /// Whether the wave has one result rather than one for each lane.
    pub fn returns_one_value(&self) -> bool {
        let Signature { convention, result, .. } = self.signature;
        result.shape.parts.iter().any(|part| super::gcn::is_returned_in_scalars(*convention, part))
    }

    fn fill(
        &self,
        number: usize,
        flavor: Flavor,
        buffers: &mut Buffers,
        random: &mut Rng,
    ) -> Step<Fill> {
        let loaded = &self.hints.loaded;
        let kind = random.choice(loaded).copied().unwrap_or(Kind::Int(32));
        let seed = random.u64(..);
        Ok(match kind {
            _ if number % 16 == 4 => Fill::zeros(),
            Kind::Pointer { bits: 64, .. } if self.interpreter.family != Family::R600 => {
                let fill = Fill::Elements { flavor, kind: Kind::Float(Format::F32), seed };
                Fill::Pointers(buffers.add("the pointed-to buffer", 1, 64, fill)?.pointer)
            }
            Kind::Float(_) | Kind::Int(8 | 16 | 32 | 64) => Fill::Elements { flavor, kind, seed },
            _ => Fill::Elements { flavor, kind: Kind::Int(32), seed },
        })
    }

    /// Without a `flavor`, each scalar gets one of its own. `pointers` has an entry for each scalar,
    /// and `first` are the arguments of lane 0.
    fn arguments(
        &self,
        lane: u32,
        flavor: Option<Flavor>,
        pointers: &[Option<Buffer>],
        first: Option<&Arguments>,
        random: &mut Rng,
    ) -> Arguments {
        let (mut pointers, mut earlier) = (pointers.iter(), Vec::new());
        let mut arguments = Arguments::new();
        for (index, parameter) in self.signature.parameters.iter().enumerate() {
            let mut values = Vec::new();
            for (kind, _) in parameter.shape.scalars() {
                let value = match pointers.next().copied().flatten() {
                    Some(buffer) => (buffer.pointer + u64::from(lane) * buffer.lane_stride).into(),
                    None => self.scalar(kind, flavor, &earlier, random),
                };
                earlier.push((kind, value));
                values.push(value);
            }
            arguments.push(
                first.filter(|_| parameter.is_uniform).map_or(values, |first| first[index].clone()),
            );
        }
        arguments
    }

    fn scalar(
        &self,
        kind: Kind,
        flavor: Option<Flavor>,
        earlier: &[(Kind, u128)],
        random: &mut Rng,
    ) -> u128 {
        if let Some(flavor) = flavor {
            return flavor.pick(kind, random);
        }
        // Comparisons turn on values that equal another argument, or lie next to a constant.
        let known = if random.bool() { earlier } else { &self.hints.constants };
        match random.choice(known) {
            Some(&(own, value)) if own == kind && random.bool() => {
                value.wrapping_add([0, 0, 1, u128::MAX][random.usize(..4)]) & mask(kind.bits())
            }
            _ => Flavor::ALL[random.usize(..Flavor::ALL.len())].pick(kind, random),
        }
    }
}
