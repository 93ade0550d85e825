//! The registers that may be handed out in one function.

use super::liveness::{FILES, PHYSICAL_UNITS, physical_unit};
use crate::codegen::FunctionContext;
use crate::targets::gcn::convention::{share_between_files, waives_agprs};
use crate::targets::gcn::machine::frame::{FRAME_POINTER, RETURN_ADDRESS};
use crate::targets::gcn::machine::helper_lanes::LANE_MASKS;
use crate::targets::gcn::machine::saves::FAR_OFFSET;
use crate::targets::gcn::state::{FunctionKind, FunctionState};

/// Carries what cannot be written to an AGPR directly. It is kept free where AGPRs are in use.
pub const AGPR_BRIDGE: u16 = 32;

#[derive(Clone)]
pub struct Pool {
    /// By file, the best first.
    orders: [Vec<u16>; 3],
    /// These are by physical unit.
    is_usable: Vec<bool>,
    survives_calls: Vec<bool>,
}

impl Pool {
    /// With `is_pressed`, a wish for more waves gives way, and only what must fit counts.
    pub fn new(fx: &FunctionContext, uses_agprs: bool, is_pressed: bool) -> Self {
        let (env, state) = (&fx.env, fx.state.get::<FunctionState>());
        // A caller and its callees split the file alike, so that the sum of their largest counts fits.
        let shares_file = state.kind == FunctionKind::Callable || state.frame.has_calls;
        let leaves_room = uses_agprs || (shares_file && !waives_agprs(&fx.function.attributes));
        let (vgprs, agprs) = match is_pressed {
            true => (state.budget.vector_limit.min(256), state.budget.vector_limit.min(256)),
            false => share_between_files(env, state.budget.vector_wish, leaves_room),
        };
        let mut pool = Self {
            orders: Default::default(),
            is_usable: vec![false; PHYSICAL_UNITS],
            survives_calls: vec![false; PHYSICAL_UNITS],
        };
        for (index, size) in [state.budget.sgprs, vgprs, agprs].into_iter().enumerate() {
            let file = FILES[index];
            let is_reserved = |number: u16| match file {
                's' => is_reserved_sgpr(state, number),
                _ => uses_agprs && (file, number) == ('v', AGPR_BRIDGE),
            };
            let mut order: Vec<u16> = (0..size).filter(|&number| !is_reserved(number)).collect();
            // A callable function pays for each preserved register that it uses.
            order.sort_by_key(|&number| state.convention.preserves(env, file, number));
            for &number in &order {
                let unit = physical_unit(file, number);
                pool.is_usable[unit] = true;
                pool.survives_calls[unit] = state.survives_calls(env, file, number);
            }
            pool.orders[index] = order;
        }
        pool
    }

    pub fn order(&self, file: char) -> &[u16] {
        &self.orders[physical_unit(file, 0) * FILES.len() / PHYSICAL_UNITS]
    }

    pub fn holds(&self, file: char, first: u16, count: usize) -> bool {
        let mut numbers = first..first + count as u16;
        numbers.all(|number| number < 256 && self.is_usable[physical_unit(file, number)])
    }

    pub fn survives_calls(&self, file: char, number: u16) -> bool {
        self.survives_calls[physical_unit(file, number)]
    }

    pub fn withhold(&mut self, file: char, number: u16) {
        self.is_usable[physical_unit(file, number)] = false;
    }
}

fn is_reserved_sgpr(state: &FunctionState, number: u16) -> bool {
    let frame = &state.frame;
    let is_among_four = |first: u16| (first..first + 4).contains(&number);
    let describes_stack = |first| is_among_four(first) || (frame.has_calls && is_among_four(0));
    let has_stack_pointer = frame.moves_stack_pointer || state.kind == FunctionKind::Callable;
    number == FAR_OFFSET
        || (state.tracks_live_lanes && is_among_four(LANE_MASKS))
        || frame.descriptor.is_some_and(describes_stack)
        || (has_stack_pointer && (RETURN_ADDRESS..=FRAME_POINTER).contains(&number))
}
