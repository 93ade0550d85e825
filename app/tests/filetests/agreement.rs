//! Counts the functions for which we choose llc's instructions, in any order and any registers.

use std::io::{Seek, Write};
use std::process::Command;

use crate::case::Run;
use crate::listing::body;

/// Copies, jumps, waits and padding are not instruction selection.
const UNSELECTED: [&str; 16] = [
    "mov.",
    "bra.uni",
    "s_mov",
    "v_mov_",
    "v_dual_mov",
    "v_accvgpr",
    "s_branch",
    "s_wait",
    "s_nop",
    "s_delay",
    "s_clause",
    "MOV",
    "ALU",
    "TEX",
    "PAD",
    "CF_END",
];

pub fn count_same(run: &Run) -> usize {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(run.job().document().text().as_bytes()).unwrap();
    input.rewind().unwrap();
    let mut llc = Command::new("llc-22");
    let output = llc.args(run.job().flags().arguments()).args(["-o", "-"]).stdin(input).output();
    let output = output.expect("llc-22 is on PATH");
    if !output.status.success() {
        println!("{}: llc fails, so no function counts", run.place);
        return 0;
    }
    let theirs = String::from_utf8_lossy(&output.stdout);
    let is_same = |name: &&str| {
        let [ours, theirs] = [run.compilation.assembly(), &theirs].map(|it| mnemonics(it, name));
        if ours != theirs {
            println!("{} @{name} differs", run.place);
        }
        ours == theirs
    };
    run.functions().filter(is_same).count()
}

fn mnemonics(assembly: &str, function: &str) -> Vec<String> {
    let lines = body(assembly, function);
    let instructions =
        lines.iter().filter(|line| !line.ends_with(':')).flat_map(|it| it.split(" :: "));
    let words =
        instructions.filter_map(|it| it.split([' ', ';']).find(|word| !word.starts_with('@')));
    let mut chosen: Vec<_> = words
        .filter(|word| word.starts_with(char::is_alphabetic))
        .filter(|word| !UNSELECTED.iter().any(|start| word.starts_with(start)))
        .map(|word| word.replace("v_dual_", "v_").replace("_e32", "").replace("_e64", ""))
        .collect();
    chosen.sort();
    chosen
}
