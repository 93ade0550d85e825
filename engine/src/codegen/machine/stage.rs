//! The machine code as one pass left it.
//!
//! There are dozens of passes, and most change few instructions. So stages share what is equal,
//! and only those that a view asks for are put together again.

use std::sync::{Arc, OnceLock};

use super::{MachineFunction, MachineInst};
use crate::dag::Rule;

pub struct Stage {
    pub pass: Rule,
    /// The code with every block emptied.
    pub outline: Arc<MachineFunction>,
    /// How many instructions each block of the layout has.
    pub sizes: Vec<u32>,
    instructions: Vec<Arc<MachineInst>>,
    whole: OnceLock<MachineFunction>,
}

impl Stage {
    /// `code` has its instructions numbered, and is left as it was.
    pub fn record(pass: Rule, code: &mut MachineFunction, before: Option<&Stage>) -> Stage {
        let index = |inst: &MachineInst| inst.id.expect("instructions are numbered").index();
        let mut known = vec![None; code.instruction_limit()];
        for inst in before.iter().flat_map(|stage| &stage.instructions) {
            known[index(inst)] = Some(inst);
        }
        let share = |inst: &MachineInst| match known[index(inst)] {
            Some(old) if **old == *inst => old.clone(),
            _ => Arc::new(inst.clone()),
        };
        let mut instructions: Vec<_> = code.instructions().map(share).collect();
        instructions.shrink_to_fit();
        let sizes = code.layout.iter().map(|&block| code[block].insts.len() as u32).collect();

        let layout = code.layout.clone();
        let bodies: Vec<_> =
            layout.iter().map(|&block| std::mem::take(&mut code[block].insts)).collect();
        let outline = match before {
            Some(stage) if *stage.outline == *code => stage.outline.clone(),
            _ => Arc::new(code.clone()),
        };
        for (block, insts) in layout.into_iter().zip(bodies) {
            code[block].insts = insts;
        }
        Stage { pass, outline, sizes, instructions, whole: OnceLock::new() }
    }

    /// In the order of the layout.
    pub fn instructions(&self) -> impl Iterator<Item = &MachineInst> {
        self.instructions.iter().map(Arc::as_ref)
    }

    /// The whole code, which is kept from now on.
    pub fn code(&self) -> &MachineFunction {
        self.whole.get_or_init(|| self.to_code())
    }

    pub fn to_code(&self) -> MachineFunction {
        let (mut code, mut instructions) = ((*self.outline).clone(), self.instructions());
        for (&block, &size) in self.outline.layout.iter().zip(&self.sizes) {
            code[block].insts = instructions.by_ref().take(size as usize).cloned().collect();
        }
        code
    }

    /// Whether the two have the same operations on the same operands, in the same order.
    pub fn does_the_same(&self, other: &Stage) -> bool {
        let is_same = |(own, other): (&Arc<MachineInst>, &Arc<MachineInst>)| {
            Arc::ptr_eq(own, other) || (own.op == other.op && own.operands == other.operands)
        };
        self.instructions.len() == other.instructions.len()
            && self.instructions.iter().zip(&other.instructions).all(is_same)
    }
}
