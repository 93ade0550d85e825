//! How many registers are in use at each place, before any is allocated.
//!
//! A value counts as alive from its definition to its last use in the order of the blocks, and to
//! the end of each loop that reads it but does not make it. For nested control flow that is close.

use std::ops::{AddAssign, SubAssign};

use crate::codegen::machine::{Flow, MachineFunction, MachineOp};
use crate::dag::VReg;
use crate::targets::gcn::machine::isa::Isa;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pressure {
    pub vgprs: i32,
    pub sgprs: i32,
}

impl Pressure {
    pub fn max(self, other: Self) -> Self {
        Self { vgprs: self.vgprs.max(other.vgprs), sgprs: self.sgprs.max(other.sgprs) }
    }

    pub fn fits(self, limit: Self) -> bool {
        self.vgprs <= limit.vgprs && self.sgprs <= limit.sgprs
    }
}

impl AddAssign for Pressure {
    fn add_assign(&mut self, other: Self) {
        (self.vgprs, self.sgprs) = (self.vgprs + other.vgprs, self.sgprs + other.sgprs);
    }
}

impl SubAssign for Pressure {
    fn sub_assign(&mut self, other: Self) {
        (self.vgprs, self.sgprs) = (self.vgprs - other.vgprs, self.sgprs - other.sgprs);
    }
}

/// A place is the number of an instruction, counted through the whole function.
pub struct Lifetimes {
    /// These two are by virtual register.
    sizes: Vec<Pressure>,
    last_uses: Vec<usize>,
    /// By place, what is alive just before it.
    before: Vec<Pressure>,
}

impl Lifetimes {
    pub fn new(isa: &Isa, code: &MachineFunction) -> Self {
        let flow = Flow::new(code);
        let (mut ends, mut count) = (vec![0; code.block_limit()], 0);
        let mut homes = vec![(code.layout[0], 0); code.register_limit()];
        let mut loop_ends = rustc_hash::FxHashMap::default();
        for &block in &code.layout {
            for inst in &code[block].insts {
                inst.virtual_defs().for_each(|vreg| homes[vreg.index()] = (block, count));
                count += 1;
            }
            ends[block.index()] = count;
            loop_ends.extend(flow.around(block).map(|id| (id, count)));
        }
        let mut last_uses: Vec<usize> = homes.iter().map(|home| home.1).collect();
        let mut note = |vreg: VReg, block, place: usize| {
            let entered =
                flow.around(block).take_while(|&id| !flow.is_in(id, homes[vreg.index()].0));
            let place = entered.last().map_or(place, |id| loop_ends[&id]);
            last_uses[vreg.index()] = last_uses[vreg.index()].max(place);
        };
        let insts = code
            .layout
            .iter()
            .flat_map(|&block| code[block].insts.iter().map(move |it| (block, it)));
        for (place, (block, inst)) in insts.enumerate() {
            if inst.op != MachineOp::Phi {
                inst.virtual_inputs().for_each(|vreg| note(vreg, block, place));
                continue;
            }
            for pair in inst.inputs().chunks_exact(2) {
                if let (Some(vreg), Some(from)) = (pair[0].vreg(), pair[1].block()) {
                    note(vreg, from, ends[from.index()]);
                }
            }
        }
        let size = |index: usize| {
            let class = code[VReg::new(index)].class;
            let dwords = isa.class_dwords(class).into();
            match isa.class_bank(class).has_lanes() {
                true => Pressure { vgprs: dwords, sgprs: 0 },
                false => Pressure { vgprs: 0, sgprs: dwords },
            }
        };
        let sizes: Vec<Pressure> = (0..code.register_limit()).map(size).collect();
        let mut before = vec![Pressure::default(); count + 2];
        for ((&(_, start), &end), &size) in homes.iter().zip(&last_uses).zip(&sizes) {
            before[start + 1] += size;
            before[end + 1] -= size;
        }
        for place in 1..before.len() {
            let earlier = before[place - 1];
            before[place] += earlier;
        }
        Self { sizes, last_uses, before }
    }

    pub fn size(&self, vreg: VReg) -> Pressure {
        self.sizes[vreg.index()]
    }

    pub fn is_needed_from(&self, vreg: VReg, place: usize) -> bool {
        self.last_uses[vreg.index()] >= place
    }

    pub fn before(&self, place: usize) -> Pressure {
        self.before[place]
    }
}
