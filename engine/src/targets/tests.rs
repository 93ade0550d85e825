//! Asks the vendors' assemblers whether each instruction of the bundled sets exists.
//!
//! Many instructions have no witness. Each is handed over without operands here, so only the
//! complaints about its name count.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::dag::InstructionId;
use crate::patterns::testing::bundled_file;
use crate::patterns::{AsmPiece, Instruction, InstructionFlags, LoadOptions, PatternSet, load};

/// Stands where an operand is printed.
const HOLE: char = '$';

fn bundled(manifest: &str) -> PatternSet {
    load(&bundled_file, manifest, &LoadOptions::default()).unwrap()
}

fn first_word(instruction: &Instruction) -> Option<String> {
    let pieces = instruction.syntax.iter().map(|piece| match piece {
        AsmPiece::Text(text) => text.clone(),
        AsmPiece::Operand { .. } => HOLE.to_string(),
    });
    let text: String = pieces.collect();
    let word = text.split([' ', '\t', ';']).next()?;
    let is_named = word.starts_with(|c: char| c.is_ascii_lowercase());
    (is_named && !instruction.has(InstructionFlags::PSEUDO)).then(|| word.to_owned())
}

fn complaints(command: &mut Command, input: &str) -> String {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr).into_owned()
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_mc_knows_every_gcn_mnemonic() {
    let set = bundled("gcn.ron");
    let mut names = BTreeSet::from(["v_misspelt".to_owned()]);
    for (index, instruction) in set.instructions.iter().enumerate() {
        let facts = set.contract.gcn.instruction(InstructionId::new(index));
        let later = facts.later_names.iter().map(|(_, name)| name.to_string());
        let spellings = first_word(instruction).into_iter().chain(later);
        let suffix = if facts.has_wave_suffix { "64" } else { "" };
        // An operand may give the rest of the name.
        let whole = spellings.map(|name| name.replace(HOLE, "")).filter(|it| !it.ends_with('_'));
        names.extend(whole.map(|name| name + suffix));
    }
    let input: String = names.iter().map(|name| format!("{name}\n")).collect();
    let output =
        complaints(Command::new("llvm-mc-22").args(["-triple=amdgcn", "-mcpu=gfx900"]), &input);
    let lines: Vec<_> = output.lines().collect();
    let unknown = lines.windows(2).filter(|pair| pair[0].contains("invalid instruction"));
    assert_eq!(unknown.map(|pair| pair[1]).collect::<Vec<_>>(), ["v_misspelt"]);
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_knows_every_ptx_mnemonic() {
    let fixed_parts = |word: String| {
        let mut parts = word.split('.').peekable();
        let operation = parts.next()?.replace(HOLE, "");
        // The second part may belong to the operation, which is then unknown without it.
        if parts.peek().is_some_and(|part| part.starts_with("mma$")) {
            return None;
        }
        let modifiers = parts.filter(|part| !part.contains(HOLE));
        Some(modifiers.fold(operation, |name, modifier| format!("{name}.{modifier}")))
    };
    let set = bundled("nvptx.ron");
    let words = set.instructions.iter().filter_map(first_word);
    let mut names: BTreeSet<_> = words.filter_map(fixed_parts).collect();
    // This one is a label.
    names.remove("prototype");
    names.insert("add.misspelt".to_owned());
    let mut names = Vec::from_iter(names);
    // A syntax error ends the reading, so that line is taken out for another try.
    let mut unparsed = Vec::new();
    let output = loop {
        let body: String = names.iter().map(|name| format!("{name};\n")).collect();
        let input =
            format!(".version 8.8 .target sm_100a .address_size 64 .func f() {{\n{body}}}\n");
        let mut ptxas = Command::new(std::env::var("PTXAS").unwrap_or("ptxas".into()));
        ptxas.args(["-c", "-arch", "sm_100a", "-o", "/dev/null", "-"]);
        let output = complaints(&mut ptxas, &input);
        match output.lines().find(|line| line.contains("syntax error")) {
            Some(complaint) => unparsed.push(names.remove(index_in(complaint))),
            None => break output,
        }
    };
    let unknown = output.lines().filter(|it| it.contains("Unknown") || it.contains("Not a name"));
    let mut refused: Vec<_> = unknown.map(|complaint| &names[index_in(complaint)]).collect();
    // A call has a grammar of its own.
    refused.extend(unparsed.iter().filter(|it| !it.starts_with("call")));
    assert_eq!(refused, ["add.misspelt"]);
}

/// Which name one of ptxas's complaints is about. They start on line 2.
fn index_in(complaint: &str) -> usize {
    let line = complaint.split_once("line ").and_then(|(_, rest)| rest.split_once(';'));
    line.and_then(|(line, _)| line.parse::<usize>().ok()).expect(complaint) - 2
}
