//! How many waves of a function a SIMD holds at once, and what keeps it from holding more.
//!
//! Each resource leaves room for some number of waves, and the least of them is the occupancy.
//! Where a kernel may be launched with several sizes of workgroup, it is the best case, as in llc.

use std::ops::RangeInclusive;

use super::convention::{RegisterFile, numbers};
use super::print::usage::{self, Usage};
use super::state::FunctionState;
use crate::codegen::{Compiled, Environment, Limit, Resources};
use crate::patterns::contract::gcn::Query;

/// Before gfx10 the waves share the SGPRs too: the most SGPRs with which so many waves fit.
const WAVES_BY_SGPRS: [(u16, u32); 4] = [(80, 10), (88, 9), (100, 8), (u16::MAX, 7)];
/// Each workgroup of several waves takes one of a compute unit's barriers.
const BARRIERS_PER_UNIT: u32 = 16;

pub fn resources(env: &Environment, functions: &[&Compiled]) -> Vec<Resources> {
    let usages = functions.iter().zip(usage::of_all(env, functions));
    usages.map(|(function, usage)| of(env, function, usage)).collect()
}

fn of(env: &Environment, function: &Compiled, usage: Usage) -> Resources {
    let (state, file) = (function.state.get::<FunctionState>(), RegisterFile::of(env));
    let (vgprs, sgprs, lds) =
        (usage.total_vgprs(env), usage.total_sgprs(env), state.lds.size.into());
    let reason = format!("The hardware has room for {} waves on a SIMD.", file.most_waves);
    let mut limits = vec![
        Limit { resource: "the hardware", waves: file.most_waves, reason },
        by_vgprs(file, vgprs),
        by_workgroups(env, workgroup_sizes(env, function), lds),
    ];
    if env.query(Query::getGeneration) < 10 {
        limits.push(by_sgprs(sgprs, file.most_waves));
    }
    if state.budget.vector_floor > 0 {
        let waves = file.waves(state.budget.vector_floor);
        let reason = format!("\"amdgpu-waves-per-eu\" asks for at most {waves} waves.");
        limits.push(Limit { resource: "an attribute", waves, reason });
    }
    Resources {
        vgprs: Some(vgprs.into()),
        agprs: env.has(Query::hasMAIInsts).then_some(usage.agprs.into()),
        sgprs: Some(sgprs.into()),
        gprs: None,
        lds: Some(lds),
        scratch: Some(usage.stack.into()),
        dynamic_stack: usage.has_dynamic_stack,
        occupancy: limits.iter().map(|limit| limit.waves).min(),
        limits,
    }
}

fn by_vgprs(file: RegisterFile, vgprs: u16) -> Limit {
    let (waves, taken) = (file.waves(vgprs), u32::from(vgprs).next_multiple_of(file.granule));
    let mut reason = format!("A wave is given {taken} of the SIMD's {} VGPRs.", file.size);
    if waves < file.most_waves {
        let fewer = file.share(waves + 1);
        reason += &format!(" With {fewer} VGPRs or fewer, {} waves would fit.", file.waves(fewer));
    }
    Limit { resource: "VGPRs", waves, reason }
}

fn by_sgprs(sgprs: u16, most_waves: u32) -> Limit {
    let row = WAVES_BY_SGPRS.partition_point(|&(most, _)| most < sgprs);
    let waves = WAVES_BY_SGPRS[row].1.min(most_waves);
    let mut reason = format!("{sgprs} SGPRs leave room for {waves} waves.");
    if waves < most_waves {
        reason += &format!(" With {} or fewer, one more would fit.", WAVES_BY_SGPRS[row - 1].0);
    }
    Limit { resource: "SGPRs", waves, reason }
}

/// In lanes.
fn workgroup_sizes(env: &Environment, function: &Compiled) -> RangeInclusive<u32> {
    let most = function.state.get::<FunctionState>().budget.workgroup_size;
    let attributes = env.module.function(&function.name).map(|function| &function.attributes);
    match attributes.map(|it| numbers(it, "amdgpu-flat-work-group-size")).as_deref() {
        Some(&[least, stated]) if stated == most && (1..=most).contains(&least) => least..=most,
        _ => 1..=most,
    }
}

/// Waves come in whole workgroups, which share the LDS and the barriers of a compute unit.
fn by_workgroups(env: &Environment, sizes: RangeInclusive<u32>, lds: u64) -> Limit {
    let number = |query| env.query(query) as u32;
    let (simds, most_waves) = (number(Query::getEUsPerCU), number(Query::getMaxWavesPerEU));
    // From gfx10, two compute units work as one unless the function asks otherwise.
    let is_paired = number(Query::getGeneration) >= 10 && !env.has(Query::isCuModeEnabled);
    let units = if is_paired { 2 } else { 1 };
    let (slots, bytes) = (simds * most_waves, units * number(Query::getAddressableLocalMemorySize));
    let [smallest, largest] =
        [sizes.start(), sizes.end()].map(|lanes| lanes.div_ceil(number(Query::getWavefrontSize)));
    let waves_with = |most_groups: u32| {
        let groups = |waves: u32| {
            let barriers = if waves == 1 { slots } else { units * BARRIERS_PER_UNIT };
            (slots / waves).min(barriers).min(most_groups)
        };
        let (of_smallest, of_largest) = (smallest * groups(smallest), largest * groups(largest));
        // If small groups do better, as many groups may still be somewhat larger.
        let best = match of_largest >= of_smallest {
            true => of_largest,
            false => groups(smallest) * (slots / groups(smallest)).min(largest),
        };
        best.div_ceil(simds).clamp(1, most_waves)
    };
    let most_groups = (u64::from(bytes) / lds.max(1)) as u32;
    let (waves, lanes) = (waves_with(most_groups), sizes.end());
    if waves < waves_with(u32::MAX) {
        let reason = format!(
            "A workgroup takes {lds} of the {bytes} bytes of LDS, so {simds} SIMDs hold {most_groups} \
             of them. Less LDS, or more than {lanes} lanes in a workgroup, would let more waves run."
        );
        return Limit { resource: "LDS", waves, reason };
    }
    let reason = format!("Whole workgroups of up to {lanes} lanes put {waves} waves on a SIMD.");
    Limit { resource: "the workgroup size", waves, reason }
}
