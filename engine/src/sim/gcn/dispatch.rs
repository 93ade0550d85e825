//! What the driver and the hardware set up before a wave starts.

use super::alu::Mode;
use super::buffer::SWIZZLED;
use super::program::Descriptor;
use super::syntax::{EXEC, FLAT_SCRATCH_BASE, M0, PRIVATE_BASE, SHARED_BASE, TTMP};
use super::wave::{FLAT_SCRATCH_START, Wave};
use super::{Gcn, Generation, System};
use crate::sim::bits::{bytes_of, extract, mask, ones};
use crate::sim::domain::{Bus, Domain};
use crate::sim::fill::Fill;
use crate::sim::launch::{Convention, Launch, Measure, Signature};
use crate::sim::memory::{Space, ThreadId};

/// The configuration registers that a kernel without a descriptor comes with.
const COMPUTE_PGM_RSRC2: &str = "47180";

/// Each field has its offset, its values, and the bytes of one.
fn table<W: Domain>(size: usize, fields: &[(usize, &[W], usize)]) -> Vec<W> {
    let mut bytes = vec![W::of(0); size];
    for &(start, values, width) in fields {
        for (index, &value) in values.iter().enumerate() {
            bytes[start + index * width..][..width].copy_from_slice(&bytes_of(value, width));
        }
    }
    bytes
}

fn aperture<W: Domain>(space: Space) -> W {
    W::of(space.window(64) >> 32)
}

/// The blocks of the grid, the threads of a block, and the threads of the grid.
fn sizes<W: Domain>(launch: &Launch) -> [[W; 3]; 3] {
    let [grid, block] = [Measure::GridSize, Measure::BlockSize]
        .map(|it| launch.measures::<W>(it, ThreadId::default()));
    [grid, block, [0, 1, 2].map(|axis| grid[axis] * block[axis])]
}

fn dimensions<W: Domain>([_, y, z]: [W; 3]) -> W {
    z.equals(1).select(y.differs(1) + 1, W::of(3))
}

/// The hidden arguments of code object versions 5 and 6.
pub(crate) fn implicit_arguments<W: Domain>(launch: &Launch) -> Vec<W> {
    let ([grid, block, threads], apertures) =
        (sizes(launch), [Space::Private, Space::Shared].map(aperture));
    table(
        256,
        &[(0, &grid, 4), (12, &block, 2), (64, &[dimensions(threads)], 2), (192, &apertures, 4)],
    )
}

pub(crate) fn dispatch_packet<W: Domain>(launch: &Launch) -> Vec<W> {
    let [_, block, threads] = sizes(launch);
    table(64, &[(2, &[dimensions(threads)], 2), (4, &block, 2), (12, &threads, 4)])
}

/// The arguments of a kernel without an operating system, after nine words that describe the launch.
pub(crate) fn arguments_after_sizes<W: Domain>(signature: &Signature, launch: &Launch) -> Vec<W> {
    let [grid, block, threads] = sizes(launch);
    [
        table(36, &[(0, &grid, 4), (12, &threads, 4), (24, &block, 4)]),
        explicit_arguments(signature, launch),
    ]
    .concat()
}

fn explicit_arguments<W: Domain>(signature: &Signature, launch: &Launch) -> Vec<W> {
    let mut bytes = Vec::new();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        bytes.resize(
            bytes.len().next_multiple_of(parameter.shape.align.clamp(1, 1 << 16) as usize),
            W::of(Fill::JUNK),
        );
        let values: Vec<W> = launch.argument(signature, ThreadId::default(), index);
        bytes.extend(match (&values[..], parameter.shape.scalars().next()) {
            (&[value], Some((kind, _))) => bytes_of(
                parameter.widen(value, kind.bits(), W::of(0)),
                parameter.shape.size as usize,
            ),
            _ => parameter.shape.to_bytes(&values),
        });
    }
    bytes
}

/// The tables of one launch, by their addresses.
pub(super) struct Dispatch<'a, W> {
    pub gcn: &'a Gcn<W>,
    pub signature: &'a Signature,
    pub launch: &'a Launch,
    pub descriptor: Option<&'a Descriptor>,
    pub packet: u64,
    pub queue: u64,
    pub implicit: u64,
    arguments: (u64, Vec<W>),
}

impl<'a, W: Domain> Dispatch<'a, W> {
    pub fn new(
        gcn: &'a Gcn<W>,
        signature: &'a Signature,
        launch: &'a Launch,
        memory: &mut dyn Bus<W>,
    ) -> Self {
        let mut arguments = match gcn.system {
            _ if !signature.is_kernel() => Vec::new(),
            System::None => arguments_after_sizes(signature, launch),
            _ => explicit_arguments(signature, launch),
        };
        let align = if gcn.system == System::Hsa { 8 } else { 4 };
        arguments.resize(arguments.len().next_multiple_of(align), W::of(Fill::JUNK));
        let explicit_size = arguments.len() as u64;
        arguments.extend(implicit_arguments::<W>(launch));
        let start = memory.place(&arguments);
        Self {
            gcn,
            signature,
            launch,
            descriptor: gcn.program.descriptor(&signature.name),
            packet: memory.place(&dispatch_packet(launch)),
            queue: memory
                .place(&table(128, &[(0x40, &[Space::Shared, Space::Private].map(aperture), 4)])),
            implicit: start + explicit_size,
            arguments: (start, arguments),
        }
    }

    /// Whether a descriptor lists the registers that the kernel starts with.
    fn lists_inputs(&self) -> bool {
        matches!(self.gcn.system, System::Hsa | System::Mesa)
    }

    pub fn field(&self, name: &str) -> Option<u32> {
        self.descriptor?.get(name).map(|&value| value as u32)
    }

    /// A field of the HSA descriptor. Without one, the input is there unless `attribute` declines it.
    fn is_enabled(&self, field: &str, attribute: &str) -> bool {
        match self.lists_inputs() {
            true => {
                self.field(field).unwrap_or((field == "system_sgpr_workgroup_id_x").into()) != 0
            }
            false => self.signature.attribute(&format!("amdgpu-no-{attribute}")).is_none(),
        }
    }

    pub fn mode(&self) -> Mode {
        let attribute = |name| self.signature.attribute(name);
        let denormals = |mode: Option<&str>| {
            let (output, input) =
                mode.map_or(("ieee", "ieee"), |mode| mode.split_once(',').unwrap_or((mode, mode)));
            u32::from(input != "preserve-sign") | u32::from(output != "preserve-sign") << 1
        };
        let flag = |name, default: bool| {
            u32::from(attribute(name).map_or(default, |value| value == "true"))
        };
        let general = attribute("denormal-fp-math");
        let is_compute = matches!(
            self.signature.convention,
            Convention::Kernel | Convention::Function | Convention::Graphics
        );
        let fields = [
            ("float_round_mode_32", 0, 0),
            ("float_round_mode_16_64", 2, 0),
            ("float_denorm_mode_32", 4, denormals(attribute("denormal-fp-math-f32").or(general))),
            ("float_denorm_mode_16_64", 6, denormals(general)),
            (
                "dx10_clamp",
                8,
                flag("amdgpu-dx10-clamp", true) | u32::from(self.gcn.generation.major >= 12),
            ),
            ("ieee_mode", 9, flag("amdgpu-ieee", is_compute)),
        ];
        Mode(
            fields.iter().fold(0, |mode, &(name, at, default)| {
                mode | self.field(name).unwrap_or(default) << at
            }),
        )
    }

    /// The state that every kind of function starts with.
    pub fn start(&self, wave: &mut Wave<W>) {
        let lanes =
            (self.launch.block_size() - u32::from(wave.first_thread.index)).min(wave.size as u32);
        wave.set_pair(EXEC, self.launch.active & mask(lanes) as u64);
        wave.set_pair(SHARED_BASE, Space::Shared.window(64));
        wave.set_pair(PRIVATE_BASE, Space::Private.window(64));
        wave.set_pair(FLAT_SCRATCH_BASE, FLAT_SCRATCH_START);
        wave.set_scalar(M0, W::of(0));
        let [x, y, z] = self.launch.measures::<W>(Measure::BlockId, wave.first_thread);
        let wave_number = u32::from(wave.first_thread.index) / wave.size as u32;
        for (register, value) in
            (TTMP + 6..).zip([W::of(0), z << 16 | y, W::of(wave_number << 25), x])
        {
            wave.set_scalar(register, value);
        }
    }

    /// The coordinates of each thread on its first `axes` axes, ten bits apiece.
    pub fn pack_thread_ids(&self, wave: &mut Wave<W>, register: usize, axes: usize) {
        for lane in ones(wave.active()) {
            let coordinates = self.launch.measures::<W>(Measure::ThreadId, wave.thread(lane));
            wave.set_vector(register, lane, W::join(coordinates.into_iter().take(axes), 10));
        }
    }

    fn user_registers(&self) -> Vec<W> {
        let (is_hsa, mut words) = (self.lists_inputs(), Vec::new());
        let has_arguments = !is_hsa && !self.signature.parameters.is_empty();
        let pointers = [
            (
                is_hsa && self.is_enabled("user_sgpr_private_segment_buffer", ""),
                u64::from(SWIZZLED) << 32,
                4,
            ),
            (self.is_enabled("user_sgpr_dispatch_ptr", "dispatch-ptr"), self.packet, 2),
            (self.is_enabled("user_sgpr_queue_ptr", "queue-ptr"), self.queue, 2),
            (
                has_arguments
                    || self.is_enabled("user_sgpr_kernarg_segment_ptr", "implicitarg-ptr"),
                self.arguments.0,
                2,
            ),
            (self.is_enabled("user_sgpr_dispatch_id", "dispatch-id"), 0, 2),
            (is_hsa && self.is_enabled("user_sgpr_flat_scratch_init", ""), 0, 2),
            (is_hsa && self.is_enabled("user_sgpr_private_segment_size", ""), 0, 1),
        ];
        for (_, value, count) in pointers.into_iter().filter(|&(is_enabled, ..)| is_enabled) {
            words.extend((0..count).map(|index| W::of(value).field(32 * index, 32)));
        }
        let [skipped, preloaded] = ["offset", "length"]
            .map(|name| self.field(&format!("user_sgpr_kernarg_preload_{name}")).unwrap_or(0));
        let arguments = self.arguments.1.chunks(4).map(|word| extract(word, 0, 32));
        words.extend(arguments.skip(skipped as usize).take(preloaded.min(32) as usize));
        let declared = self
            .field("user_sgpr_count")
            .or(self.field(COMPUTE_PGM_RSRC2).map(|bits| bits >> 1 & 31));
        words.resize(declared.map_or(words.len(), |count| count.min(32) as usize), W::of(0));
        words
    }

    pub fn start_kernel(&self, wave: &mut Wave<W>) {
        let Generation { major, packs_thread_ids, .. } = self.gcn.generation;
        let mut words = self.user_registers();
        for (axis, coordinate) in ["x", "y", "z"]
            .into_iter()
            .zip(self.launch.measures::<W>(Measure::BlockId, wave.first_thread))
        {
            let is_implied = axis == "x" && !self.lists_inputs();
            if major < 12
                && (is_implied
                    || self.is_enabled(
                        &format!("system_sgpr_workgroup_id_{axis}"),
                        &format!("workgroup-id-{axis}"),
                    ))
            {
                words.push(coordinate);
            }
        }
        words.into_iter().enumerate().for_each(|(register, word)| wave.set_scalar(register, word));
        let last_axis = self
            .field("system_vgpr_workitem_id")
            .or(self.field(COMPUTE_PGM_RSRC2).map(|bits| bits >> 11 & 3));
        let axes = last_axis.unwrap_or(if self.lists_inputs() { 0 } else { 2 }).min(2) as usize + 1;
        if packs_thread_ids {
            return self.pack_thread_ids(wave, 0, axes);
        }
        for lane in ones(wave.active()) {
            let coordinates = self.launch.measures::<W>(Measure::ThreadId, wave.thread(lane));
            (0..axes).for_each(|axis| wave.set_vector(axis, lane, coordinates[axis]));
        }
    }
}
