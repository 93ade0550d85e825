//! One execution of one function, described so that the IR and the assembly can both make it.

use std::fmt;

use indexmap::IndexMap;
use isel_solver::{Known, Word};

use super::bits::{deposit, extract, signed};
use super::domain::{Bus, Domain};
use super::memory::{Memory, Region, ThreadId};
use super::stop::{Step, Stop};
use isel_solver::float::Format;

/// The type of a scalar, or of a vector's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int(u32),
    Float(Format),
    Pointer { address_space: u32, bits: u32 },
}

impl Kind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Pointer { bits, .. } => bits,
            Self::Float(format) => format.bits(),
        }
    }

    /// The bits in hexadecimal, and the number where the bits hide it.
    pub fn show(self, value: u128) -> String {
        match self {
            Self::Float(Format::F64) => format!("{value:#x} ({:?})", f64::from_bits(value as u64)),
            Self::Float(format) => format!("{value:#x} ({:?})", format.value(value as u64) as f32),
            Self::Int(bits) if value > 9 => format!("{value:#x} ({})", signed(value, bits)),
            _ => format!("{value:#x}"),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(Format::F16) => write!(f, "half"),
            Self::Float(Format::BF16) => write!(f, "bfloat"),
            Self::Float(Format::F32) => write!(f, "float"),
            Self::Float(Format::F64) => write!(f, "double"),
            Self::Pointer { .. } => write!(f, "ptr"),
        }
    }
}

/// A scalar or a vector within a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub offset: u64,
    pub kind: Kind,
    pub count: u32,
    pub is_vector: bool,
}

/// A type with its aggregates flattened. A value of it is a list of scalars, in memory order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub parts: Vec<Part>,
    pub size: u64,
    pub align: u64,
}

impl Shape {
    /// The kind of each scalar, and the bit at which it starts in memory.
    pub fn scalars(&self) -> impl Iterator<Item = (Kind, usize)> {
        self.parts.iter().flat_map(|part| {
            let start = move |index| part.offset as usize * 8 + (index * part.kind.bits()) as usize;
            (0..part.count).map(move |index| (part.kind, start(index)))
        })
    }

    pub fn to_bytes<W: Word>(&self, values: &[W]) -> Vec<W> {
        let mut bytes = vec![W::of(0); self.size as usize];
        for ((kind, start), &value) in self.scalars().zip(values) {
            deposit(&mut bytes, start, kind.bits(), value);
        }
        bytes
    }

    /// The scalars of a value as they lie in memory.
    pub fn image(&self, values: impl Iterator<Item = u128>) -> Vec<u8> {
        let values: Vec<_> = values.map(Known::of_bits).collect();
        self.to_bytes(&values).into_iter().map(|byte| byte.0 as u8).collect()
    }

    pub fn read<W: Word>(&self, bytes: &[W]) -> Vec<W> {
        self.scalars().map(|(kind, start)| extract(bytes, start, kind.bits())).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Extension {
    #[default]
    None,
    Zero,
    Sign,
}

/// A parameter or the result of a function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    pub name: String,
    /// For an indirect parameter, the shape of what it points to.
    pub shape: Shape,
    pub extension: Extension,
    /// `inreg`: the same in all lanes.
    pub is_uniform: bool,
    /// `byval` or `byref`: the IR sees a pointer to the value that the caller passes.
    pub is_indirect: bool,
    /// `noalias`, or into constant memory: nothing else changes what it points to.
    pub is_unshared: bool,
}

impl Parameter {
    /// A scalar as it travels in a 32-bit slot. Bits that the caller does not promise are `junk`.
    pub fn widen<W: Word>(&self, value: W, bits: u32, junk: W) -> W {
        match self.extension {
            _ if bits >= 32 => value,
            Extension::None => (value | junk >> bits << bits).low(32),
            Extension::Zero => value,
            Extension::Sign => value.signed(bits).low(32),
        }
    }

    /// What a proof calls the scalar at `position`.
    pub fn scalar_name(&self, position: usize) -> String {
        match self.shape.parts[..] {
            [Part { is_vector: false, .. }] => self.name.clone(),
            _ => format!("{}[{position}]", self.name),
        }
    }

    /// Takes a returned scalar out of its 32-bit slot, and checks the promised extension.
    pub fn narrow<W: Word>(&self, slot: W, bits: u32) -> Step<W> {
        let value = slot.low(bits);
        if bits < 32 && self.widen(value, bits, slot).differs(slot.low(32)).decide() {
            let shown = slot.known().map_or("a value".to_owned(), |slot| format!("{slot:#x}"));
            return Err(Stop::fault(format!("returns {shown}, which is not extended as declared")));
        }
        Ok(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    Kernel,
    Function,
    /// `amdgpu_gfx`: a function that shaders call.
    Graphics,
    Shader {
        is_pixel: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub name: String,
    pub convention: Convention,
    pub parameters: Vec<Parameter>,
    pub result: Parameter,
    /// The function's string attributes that the caller or the driver must honour.
    pub attributes: IndexMap<String, String>,
}

impl Signature {
    pub fn is_kernel(&self) -> bool {
        self.convention == Convention::Kernel
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(String::as_str)
    }
}

/// The scalars of each parameter.
pub(crate) type Arguments = Vec<Vec<u128>>;

#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub wave_size: u32,
    /// The lanes of each wave that start. Only a call to a device function leaves some out.
    pub active: u64,
    /// One entry for a kernel; otherwise one for each lane.
    pub arguments: Vec<Arguments>,
    pub regions: Vec<Region>,
}

impl Launch {
    pub fn block_count(&self) -> u32 {
        self.grid.iter().product()
    }

    pub fn block_size(&self) -> u32 {
        self.block.iter().product()
    }

    /// The threads of one block that start.
    pub fn threads(&self, block: u32) -> impl Iterator<Item = ThreadId> {
        (0..self.block_size())
            .filter(|index| self.active >> (index % self.wave_size) & 1 != 0)
            .map(move |index| ThreadId { block: block as u16, index: index as u16 })
    }

    pub fn arguments_of(&self, thread: ThreadId) -> &Arguments {
        &self.arguments[usize::from(thread.index) % self.arguments.len()]
    }

    /// The scalars of the parameter with this index.
    pub fn argument<W: Domain>(
        &self,
        signature: &Signature,
        thread: ThreadId,
        index: usize,
    ) -> Vec<W> {
        let parameter = &signature.parameters[index];
        let scalars = parameter.shape.scalars().zip(&self.arguments_of(thread)[index]).enumerate();
        let given = scalars.map(|(position, ((kind, _), &value))| match kind {
            Kind::Pointer { bits, .. } => {
                W::given_pointer(value, bits, || parameter.scalar_name(position))
            }
            _ => W::given(value, kind.bits(), || parameter.scalar_name(position)),
        });
        given.collect()
    }

    pub fn measure<W: Domain>(&self, measure: Measure, thread: ThreadId, axis: usize) -> W {
        let value = match measure {
            Measure::ThreadId => coordinates(thread.index.into(), self.block),
            Measure::BlockId => coordinates(thread.block.into(), self.grid),
            Measure::BlockSize => self.block,
            Measure::GridSize => self.grid,
        };
        W::given(value[axis].into(), measure.bits(axis), || measure.name(axis))
    }

    pub fn measures<W: Domain>(&self, measure: Measure, thread: ThreadId) -> [W; 3] {
        [0, 1, 2].map(|axis| self.measure(measure, thread, axis))
    }
}

/// What a thread can ask about its launch, on each of three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    ThreadId,
    BlockId,
    BlockSize,
    GridSize,
}

impl Measure {
    fn bits(self, axis: usize) -> u32 {
        match self {
            Self::ThreadId => 10,
            Self::BlockSize => 11,
            _ if axis == 0 => 31,
            _ => 16,
        }
    }

    pub fn name(self, axis: usize) -> String {
        format!("{self:?}.{}", ["x", "y", "z"][axis])
    }
}

fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / (x * y)]
}

/// What a launch of the assembly leaves behind.
pub(crate) struct Outcome {
    pub memory: Memory,
    /// The scalars that each thread of a device function returned, in the order of the threads.
    pub returned: Vec<Vec<u128>>,
}

/// The last value that each line of assembly wrote to each register, by lane of the first wave.
#[derive(Default)]
pub(crate) struct RegisterLog {
    pub writes: IndexMap<(u32, String), IndexMap<usize, u128>>,
}

impl RegisterLog {
    pub fn record(&mut self, line: u32, register: &str, lane: usize, value: u128) {
        self.writes.entry((line, register.to_owned())).or_default().insert(lane, value);
    }
}

/// What a simulator is asked to do.
pub(crate) struct Job<'a> {
    pub signature: &'a Signature,
    pub launch: &'a Launch,
    /// How many instructions one thread or wave may execute.
    pub step_limit: u64,
    pub log: Option<&'a mut RegisterLog>,
}

/// Assembly text, decoded once and ready to run.
pub(crate) trait Simulator<W: Domain>: Send + Sync {
    fn defines(&self, function: &str) -> bool;

    fn wave_size(&self, signature: &Signature) -> u32;

    /// Gives what each thread of a device function returned.
    fn run(&self, job: Job<'_>, memory: &mut dyn Bus<W>) -> Step<Vec<Vec<W>>>;
}
