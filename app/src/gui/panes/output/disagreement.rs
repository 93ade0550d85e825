//! Where llc chooses other instructions than we do.
//!
//! The two schedule and allocate differently, so only the number of each mnemonic is compared, and
//! copies and waits are left out.

use std::collections::{BTreeMap, BTreeSet};

use isel_engine::report::view::FunctionView;

use crate::gui::widgets::counted;
use crate::llc::Row;

/// How the mnemonics start that follow from scheduling and allocation.
const NOT_SELECTED: &str =
    "mov. v_mov_ s_mov_ s_movk_ v_accvgpr_ s_wait s_nop s_delay_alu s_clause v_nop MOV PAD";

pub struct Disagreement {
    pub rows: Vec<Row>,
    /// Lines of our output whose instruction llc uses less often.
    pub marked: BTreeSet<usize>,
    /// How much more often llc uses each of the others.
    only_theirs: BTreeMap<String, usize>,
}

/// Without the encoding's suffix. `None` for what is left out.
fn mnemonic(line: &str) -> Option<&str> {
    let word = line.split_whitespace().find(|word| !word.starts_with('@'))?.trim_end_matches(';');
    let word = word.trim_end_matches("_e32").trim_end_matches("_e64");
    let is_instruction = word.starts_with(char::is_alphabetic) && !word.ends_with(':');
    let is_selected = !NOT_SELECTED.split(' ').any(|start| word.starts_with(start));
    (is_instruction && is_selected).then_some(word)
}

/// Each instruction of a line. gfx11 issues two as `v_dual_a … :: v_dual_b …`.
fn mnemonics(line: &str) -> Vec<String> {
    let halves = line.split(" :: ").map(|half| half.replace("v_dual_", "v_"));
    halves.filter_map(|half| mnemonic(&half).map(str::to_owned)).collect()
}

impl Disagreement {
    pub fn new(view: &FunctionView, rows: Vec<Row>) -> Self {
        let mut only_theirs: BTreeMap<String, usize> = BTreeMap::new();
        for name in rows.iter().filter_map(|row| row.theirs.as_deref()).flat_map(mnemonics) {
            *only_theirs.entry(name).or_default() += 1;
        }
        // Each of our lines, with whether llc has the same instruction right beside it.
        let (mut output, mut ours) = (view.output.iter().enumerate(), Vec::new());
        for (text, theirs) in rows.iter().filter_map(|row| Some((row.ours.as_ref()?, &row.theirs)))
        {
            for name in mnemonics(text) {
                let place = output.find(|(_, line)| mnemonics(&line.text).contains(&name));
                let is_aligned = theirs.as_deref().is_some_and(|it| mnemonics(it).contains(&name));
                ours.extend(place.map(|(index, _)| (!is_aligned, index, name)));
            }
        }
        ours.sort();
        let mut marked = BTreeSet::new();
        for (_, index, name) in ours {
            match only_theirs.get_mut(&name).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                None => _ = marked.insert(index),
            }
        }
        only_theirs.retain(|_, left| *left > 0);
        Self { rows, marked, only_theirs }
    }

    /// One instruction in place of another counts once.
    pub fn count(&self) -> usize {
        self.marked.len().max(self.only_theirs.values().sum())
    }

    pub fn describe(&self) -> String {
        let theirs = self.only_theirs.iter().map(|(name, count)| format!("{count}× {name}"));
        let ours = counted(self.marked.len(), "instruction");
        let finding = match (self.marked.len(), theirs.collect::<Vec<_>>().join(", ")) {
            (0, theirs) if theirs.is_empty() => {
                "llc uses each instruction as often as we do.".into()
            }
            (0, theirs) => format!("llc also has {theirs}."),
            (_, theirs) if theirs.is_empty() => format!("llc does without {ours}, marked ≠."),
            (_, theirs) => format!("llc does without {ours}, marked ≠, and has {theirs}."),
        };
        finding + " Operands, order, copies and waits are not compared."
    }
}
