//! How many registers a function may use.
//!
//! The waves on a SIMD share its VGPRs, and all waves of a workgroup run at once. So a kernel that
//! takes too many cannot be launched with its largest workgroup. A callable function may run under
//! any kernel unless its attributes say otherwise.

use crate::codegen::Environment;
use crate::ir::{self, Attributes, CallingConv};
use crate::patterns::contract::gcn::Query;

pub const LARGEST_WORKGROUP: u32 = 1024;
/// An instruction has eight bits for the number of a VGPR or an AGPR.
const ADDRESSABLE: u32 = 256;

/// The vector registers of one SIMD.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    pub size: u32,
    /// A wave is given a multiple of this many.
    pub granule: u32,
    pub most_waves: u32,
    /// The AGPRs follow the VGPRs in this file, and are not one of their own.
    holds_agprs: bool,
}

impl RegisterFile {
    pub fn of(env: &Environment) -> Self {
        Self {
            size: env.query(Query::getTotalNumVGPRs) as u32,
            granule: env.query(Query::getVGPRAllocGranule) as u32,
            most_waves: env.query(Query::getMaxWavesPerEU) as u32,
            holds_agprs: env.has(Query::hasGFX90AInsts),
        }
    }

    /// How many waves fit if each takes so many registers.
    pub fn waves(self, count: u16) -> u32 {
        let taken = u32::from(count).max(1).next_multiple_of(self.granule);
        (self.size / taken).clamp(1, self.most_waves)
    }

    /// The most registers with which so many waves fit.
    pub fn share(self, waves: u32) -> u16 {
        let addressable = if self.holds_agprs { 2 * ADDRESSABLE } else { ADDRESSABLE };
        (self.size / waves / self.granule * self.granule).min(addressable) as u16
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub workgroup_size: u32,
    /// The most vector registers with which the largest workgroup fits.
    pub vector_limit: u16,
    /// No more than that. The attributes may ask for fewer, so that more waves run.
    pub vector_wish: u16,
    /// The fewest to claim, where the attributes ask that only so many waves run.
    pub vector_floor: u16,
    pub sgprs: u16,
}

impl Budget {
    pub fn of(env: &Environment, function: &ir::Function) -> Self {
        Self::with(env, function.calling_conv, &function.attributes)
    }

    pub fn with(env: &Environment, convention: CallingConv, attributes: &Attributes) -> Self {
        let (file, lanes) = (RegisterFile::of(env), env.query(Query::getWavefrontSize) as u32);
        // Only compute work comes in groups of several waves.
        let is_drawing = convention.is_shader() && convention != CallingConv::AmdgpuCs;
        let workgroup_size = match numbers(attributes, "amdgpu-flat-work-group-size")[..] {
            [least, most] if 0 < least && least <= most && most <= LARGEST_WORKGROUP => most,
            _ if is_drawing => lanes,
            _ => LARGEST_WORKGROUP,
        };
        let needed_waves = workgroup_size.div_ceil(lanes * env.query(Query::getEUsPerCU) as u32);
        let possible = needed_waves..=file.most_waves;
        let (least_waves, most_waves) = match numbers(attributes, "amdgpu-waves-per-eu")[..] {
            [least] if possible.contains(&least) => (least, file.most_waves),
            [least, most]
                if possible.contains(&least) && (least..=file.most_waves).contains(&most) =>
            {
                (least, most)
            }
            _ => (needed_waves, file.most_waves),
        };
        let files = 1 + u32::from(file.holds_agprs);
        let vector_wish = match numbers(attributes, "amdgpu-num-vgpr")[..] {
            [count @ 1..=ADDRESSABLE] => file.share(least_waves).min((count * files) as u16),
            _ => file.share(least_waves),
        };
        let (fitting, one_more_fitting) = (file.share(most_waves), file.share(most_waves + 1));
        let limits_waves = most_waves < file.most_waves && one_more_fitting < fitting;
        Self {
            workgroup_size,
            vector_limit: file.share(needed_waves),
            vector_wish,
            vector_floor: if limits_waves { one_more_fitting + 1 } else { 0 },
            sgprs: env.query(Query::getAddressableNumSGPRs) as u16,
        }
    }
}

/// How many of `count` vector registers may be VGPRs, and how many AGPRs.
pub fn share_between_files(env: &Environment, count: u16, may_use_agprs: bool) -> (u16, u16) {
    match (RegisterFile::of(env).holds_agprs, may_use_agprs && env.has(Query::hasMAIInsts)) {
        (_, false) => (count.min(ADDRESSABLE as u16), 0),
        (false, true) => (count, count),
        // The AGPRs start at a multiple of four.
        (true, true) => (count / 8 * 4, count / 8 * 4),
    }
}

/// Whether neither the function nor what it calls uses AGPRs, as its attributes promise.
pub fn waives_agprs(attributes: &Attributes) -> bool {
    attributes.has("amdgpu-no-agpr") || numbers(attributes, "amdgpu-agpr-alloc") == [0]
}

/// The numbers in an attribute such as `"1,256"`; none if it holds anything else.
pub fn numbers(attributes: &Attributes, name: &str) -> Vec<u32> {
    let parse = |text: &str| match text.trim().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.trim().parse().ok(),
    };
    let parsed = attributes.text(name).and_then(|text| text.split(',').map(parse).collect());
    parsed.unwrap_or_default()
}
