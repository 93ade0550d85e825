//! Where a workgroup lies in the grid, from gfx12, when the hardware says so in trap registers.
//!
//! gfx1250 can launch workgroups in *clusters*. `ttmp9` and `ttmp7` then number the cluster, and
//! `ttmp6` has four bits for each coordinate within it, and for the largest value of each.

use crate::targets::gcn::nodes::BFE_U32;

use super::{live_in, numbers};
use crate::codegen::Context;
use crate::dag::{CondCode, Opcode, Value, ValueType};
use crate::ir::Attributes;
use crate::patterns::contract::gcn::{Query, Reg, Role};
use crate::targets::gcn::values::{I32, hardware_field, immediate, word};

const FIELD_BITS: u32 = 4;
/// `IB_STS2` has the cluster's number on its shader engine, which is 0 outside any cluster.
const CLUSTER_NUMBER: i64 = hardware_field(28, 6, 4);

/// What `"amdgpu-cluster-dims"` promises of the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clusters {
    Unknown,
    Never,
    OfAnySize,
    Of([u32; 3]),
}

impl Clusters {
    pub fn new(attributes: &Attributes) -> Self {
        match numbers(attributes, "amdgpu-cluster-dims")[..] {
            [0, 0, 0] => Self::Never,
            [1024, 1024, 1024] => Self::OfAnySize,
            [x, y, z] => Self::Of([x, y, z]),
            _ => Self::Unknown,
        }
    }
}

pub fn workgroup_id(cx: &mut Context, axis: u8) -> Option<Value> {
    let (cluster, clusters) = (cluster_id(cx, axis)?, Clusters::new(&cx.function.attributes));
    if !cx.env.has(Query::hasClusters) || clusters == Clusters::Never {
        return Some(cluster);
    }
    let (within, largest) = (id_in_cluster(cx, axis)?, largest_id_in_cluster(cx, axis)?);
    let size = cx.binary_imm(Opcode::Add, largest, 1);
    let before = cx.binary(Opcode::Mul, cluster, size);
    let id = cx.binary(Opcode::Add, before, within);
    if clusters != Clusters::Unknown {
        return Some(id);
    }
    let operands = [cx.entry(), immediate(cx, CLUSTER_NUMBER)];
    let number = cx.instruction(Role::S_GETREG_B32, &[I32, ValueType::CHAIN], &operands);
    let is_alone = cx.setcc_imm(number, 0, CondCode::Eq);
    Some(cx.select(is_alone, cluster, id))
}

pub fn wave_id(cx: &mut Context) -> Option<Value> {
    let fields = trap_register(cx, Reg::TTMP8)?;
    let operands = [fields, word(cx, 25), word(cx, 5)];
    Some(cx.node(BFE_U32, I32, &operands))
}

pub fn cluster_id(cx: &mut Context, axis: u8) -> Option<Value> {
    let ids = trap_register(cx, if axis == 0 { Reg::TTMP9 } else { Reg::TTMP7 })?;
    Some(match axis {
        0 => ids,
        1 => cx.mask(ids, 0xffff),
        _ => cx.srl(ids, 16),
    })
}

pub fn id_in_cluster(cx: &mut Context, axis: u8) -> Option<Value> {
    match Clusters::new(&cx.function.attributes) {
        Clusters::Of(sizes) if sizes[usize::from(axis)] == 1 => Some(word(cx, 0)),
        _ => cluster_field(cx, axis),
    }
}

pub fn largest_id_in_cluster(cx: &mut Context, axis: u8) -> Option<Value> {
    match Clusters::new(&cx.function.attributes) {
        Clusters::Of(sizes) => Some(word(cx, i64::from(sizes[usize::from(axis)]) - 1)),
        _ => cluster_field(cx, 3 + axis),
    }
}

fn cluster_field(cx: &mut Context, position: u8) -> Option<Value> {
    let fields = trap_register(cx, Reg::TTMP6)?;
    let lowered = cx.srl(fields, FIELD_BITS * u32::from(position));
    Some(cx.zext_in_reg(lowered, FIELD_BITS))
}

fn trap_register(cx: &mut Context, name: Reg) -> Option<Value> {
    let register = cx.env.register(name);
    live_in(cx, register, I32).ok()
}
