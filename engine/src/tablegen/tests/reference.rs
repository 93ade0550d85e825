//! Comparisons with llvm-tblgen. They are exact: even anonymous records get the same numbers.

use std::process::Command;

use super::*;

const HEADERS: &str = "/usr/include/llvm-22";

fn assert_agrees(path: &str) {
    let options = Options { include_dirs: vec![HEADERS.into()], ..Options::default() };
    let mut sources = SourceMap::default();
    let records =
        load(&|path: &str| std::fs::read_to_string(path), &[path], &options, &mut sources);
    let records = records.unwrap_or_else(|error| panic!("{}", error.render(&sources)));
    let mut json = Vec::new();
    records.write_json(&sources, &mut json).unwrap();
    let json = String::from_utf8(json).unwrap();
    for (flag, ours) in [("--print-records", printed(&records)), ("--dump-json", json)] {
        let output = Command::new("llvm-tblgen-22").args([flag, "-I", HEADERS, path]).output();
        let theirs = String::from_utf8(output.expect("llvm-tblgen-22 runs").stdout).unwrap();
        if ours != theirs {
            let at = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
            let around = |text: &str| -> String {
                text[text.floor_char_boundary(at.saturating_sub(200))..].chars().take(400).collect()
            };
            panic!("{path} {flag}\nours:\n{}\ntheirs:\n{}", around(&ours), around(&theirs));
        }
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn the_language_sample_agrees() {
    assert_agrees(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tablegen/tests/language.td"));
}

#[test]
#[ignore = "needs llvm-22"]
fn the_headers_of_llvm_agree() {
    // Most other headers are included by these.
    for header in [
        "Target/Target.td",
        "IR/Attributes.td",
        "IR/RuntimeLibcalls.td",
        "Analysis/TargetLibraryInfo.td",
        "Frontend/OpenACC/ACC.td",
        "Frontend/OpenMP/OMP.td",
        "Option/OptParser.td",
        "TableGen/Automaton.td",
        "TableGen/SearchableTable.td",
    ] {
        assert_agrees(&format!("{HEADERS}/llvm/{header}"));
    }
}
