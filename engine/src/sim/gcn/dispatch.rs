//! What the driver and the hardware set up before a wave starts.

use super::alu::Mode;
use super::program::Descriptor;
use super::syntax::{EXEC, FLAT_SCRATCH_BASE, M0, PRIVATE_BASE, SHARED_BASE, TTMP};
use super::wave::{FLAT_SCRATCH_START, Wave};
use super::{Gcn, Generation};
use crate::sim::bits::mask;
use crate::sim::fill::Fill;
use crate::sim::launch::{Convention, Launch, Signature};
use crate::sim::memory::{Memory, Space};

/// The configuration registers that a kernel without a descriptor comes with.
const COMPUTE_PGM_RSRC2: &str = "47180";

fn table(size: usize, fields: &[(usize, &[u32], usize)]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for &(start, values, width) in fields {
        for (index, value) in values.iter().enumerate() {
            bytes[start + index * width..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
        }
    }
    bytes
}

fn aperture(space: Space) -> u32 {
    (space.window(64) >> 32) as u32
}

fn grid_size(launch: &Launch) -> [u32; 3] {
    [0, 1, 2].map(|axis| launch.grid[axis] * launch.block[axis])
}

fn dimensions(launch: &Launch) -> u32 {
    grid_size(launch).iter().rposition(|&size| size > 1).unwrap_or(0) as u32 + 1
}

/// The hidden arguments of code object versions 5 and 6.
pub(crate) fn implicit_arguments(launch: &Launch) -> Vec<u8> {
    let apertures = [aperture(Space::Private), aperture(Space::Shared)];
    table(
        256,
        &[
            (0, &launch.grid, 4),
            (12, &launch.block, 2),
            (64, &[dimensions(launch)], 2),
            (192, &apertures, 4),
        ],
    )
}

pub(crate) fn dispatch_packet(launch: &Launch) -> Vec<u8> {
    table(64, &[(2, &[dimensions(launch)], 2), (4, &launch.block, 2), (12, &grid_size(launch), 4)])
}

/// The arguments of a kernel outside HSA, after nine words that describe the launch.
pub(crate) fn arguments_after_sizes(signature: &Signature, launch: &Launch) -> Vec<u8> {
    let sizes =
        table(36, &[(0, &launch.grid, 4), (12, &grid_size(launch), 4), (24, &launch.block, 4)]);
    [sizes, explicit_arguments(signature, launch)].concat()
}

fn explicit_arguments(signature: &Signature, launch: &Launch) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (parameter, values) in signature.parameters.iter().zip(&launch.arguments[0]) {
        bytes.resize(
            bytes.len().next_multiple_of(parameter.shape.align.clamp(1, 1 << 16) as usize),
            Fill::JUNK,
        );
        let mut own = parameter.shape.to_bytes(values);
        if let (&[value], Some((kind, _))) = (values.as_slice(), parameter.shape.scalars().next()) {
            let widened = parameter.widen(value, kind.bits(), 0).to_le_bytes();
            own.iter_mut().zip(widened).for_each(|(byte, widened)| *byte = widened);
        }
        bytes.extend(own);
    }
    bytes
}

/// The tables of one launch, by their addresses.
pub(super) struct Dispatch<'a> {
    pub gcn: &'a Gcn,
    pub signature: &'a Signature,
    pub launch: &'a Launch,
    pub descriptor: Option<&'a Descriptor>,
    pub packet: u64,
    pub queue: u64,
    pub implicit: u64,
    arguments: (u64, Vec<u8>),
}

impl<'a> Dispatch<'a> {
    pub fn new(
        gcn: &'a Gcn,
        signature: &'a Signature,
        launch: &'a Launch,
        memory: &mut Memory,
    ) -> Self {
        let mut place =
            |bytes: &[u8]| memory.allocate("", bytes.len() as u64, Fill::Bytes(bytes.into()));
        let mut arguments = match (signature.is_kernel(), gcn.is_hsa) {
            (false, _) => Vec::new(),
            (true, true) => explicit_arguments(signature, launch),
            (true, false) => arguments_after_sizes(signature, launch),
        };
        arguments
            .resize(arguments.len().next_multiple_of(if gcn.is_hsa { 8 } else { 4 }), Fill::JUNK);
        let explicit_size = arguments.len() as u64;
        arguments.extend(implicit_arguments(launch));
        let start = place(&arguments);
        Self {
            gcn,
            signature,
            launch,
            descriptor: gcn.program.descriptors.get(&signature.name),
            packet: place(&dispatch_packet(launch)),
            queue: place(&table(
                128,
                &[(0x40, &[aperture(Space::Shared), aperture(Space::Private)], 4)],
            )),
            implicit: start + explicit_size,
            arguments: (start, arguments),
        }
    }

    pub fn field(&self, name: &str) -> Option<u32> {
        self.descriptor?.get(name).map(|&value| value as u32)
    }

    /// A field of the HSA descriptor. Without one, the input is there unless `attribute` declines it.
    fn is_enabled(&self, field: &str, attribute: &str) -> bool {
        match self.gcn.is_hsa {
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
    pub fn start(&self, wave: &mut Wave) {
        let lanes =
            (self.launch.block_size() - u32::from(wave.first_thread.index)).min(wave.size as u32);
        wave.set_pair(EXEC, self.launch.active & mask(lanes) as u64);
        wave.set_pair(SHARED_BASE, Space::Shared.window(64));
        wave.set_pair(PRIVATE_BASE, Space::Private.window(64));
        wave.set_pair(FLAT_SCRATCH_BASE, FLAT_SCRATCH_START);
        wave.scalars[M0] = 0;
        let [x, y, z] = self.launch.block_coordinates(wave.first_thread);
        let wave_number = u32::from(wave.first_thread.index) / wave.size as u32;
        wave.scalars[TTMP + 6..TTMP + 10].copy_from_slice(&[0, z << 16 | y, wave_number << 25, x]);
    }

    /// The coordinates of each thread on its first `axes` axes, ten bits apiece.
    pub fn pack_thread_ids(&self, wave: &mut Wave, register: usize, axes: usize) {
        for lane in 0..wave.size {
            let coordinates = self.launch.thread_coordinates(wave.thread(lane));
            wave.vectors[register][lane] =
                (0..axes).map(|axis| coordinates[axis] << (10 * axis)).sum();
        }
    }

    fn user_registers(&self) -> Vec<u32> {
        let (is_hsa, mut words) = (self.gcn.is_hsa, Vec::new());
        let has_arguments = !is_hsa && !self.signature.parameters.is_empty();
        let pointers = [
            (is_hsa && self.is_enabled("user_sgpr_private_segment_buffer", ""), 0, 4),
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
            words.extend(&[value as u32, (value >> 32) as u32, 0, 0][..count]);
        }
        let [skipped, preloaded] = ["offset", "length"]
            .map(|name| self.field(&format!("user_sgpr_kernarg_preload_{name}")).unwrap_or(0));
        let arguments = self.arguments.1.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        words.extend(arguments.skip(skipped as usize).take(preloaded.min(32) as usize));
        let declared = self
            .field("user_sgpr_count")
            .or(self.field(COMPUTE_PGM_RSRC2).map(|bits| bits >> 1 & 31));
        words.resize(declared.map_or(words.len(), |count| count.min(32) as usize), 0);
        words
    }

    pub fn start_kernel(&self, wave: &mut Wave) {
        let Generation { major, packs_thread_ids, .. } = self.gcn.generation;
        let mut words = self.user_registers();
        for (axis, coordinate) in
            ["x", "y", "z"].into_iter().zip(self.launch.block_coordinates(wave.first_thread))
        {
            let is_implied = axis == "x" && !self.gcn.is_hsa;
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
        wave.scalars[..words.len()].copy_from_slice(&words);
        let last_axis = self
            .field("system_vgpr_workitem_id")
            .or(self.field(COMPUTE_PGM_RSRC2).map(|bits| bits >> 11 & 3));
        let axes = last_axis.unwrap_or(if self.gcn.is_hsa { 0 } else { 2 }).min(2) as usize + 1;
        if packs_thread_ids {
            return self.pack_thread_ids(wave, 0, axes);
        }
        for lane in 0..wave.size {
            let coordinates = self.launch.thread_coordinates(wave.thread(lane));
            (0..axes).for_each(|axis| wave.vectors[axis][lane] = coordinates[axis]);
        }
    }
}
