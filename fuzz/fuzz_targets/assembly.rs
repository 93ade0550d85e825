//! The three assembly parsers and their simulators. The input is IR, a line `;;`, and assembly.

#![no_main]

use isel_engine::sim::{Checker, Machine, VerifyOptions};
use isel_engine::source::SourceMap;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((ir, assembly)) = text.split_once("\n;;\n") else { return };
    let mut sources = SourceMap::default();
    let (ir, assembly) = (sources.add("fuzz.ll", ir), sources.add("fuzz.s", assembly));
    let mut options = VerifyOptions::default();
    options.launches = 1;
    for (triple, cpu) in [("nvptx64", "sm_90"), ("amdgcn", "gfx90a"), ("r600", "cypress")] {
        if let Ok(checker) = Checker::new(&sources, ir, assembly, &Machine::new(triple, cpu, "")) {
            checker.functions().iter().for_each(|name| drop(checker.verify(name, &options)));
        }
    }
});
