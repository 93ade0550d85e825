//! Ten times the input gives at most 13 times the bytes and the time, in every format.

use std::time::{Duration, Instant};

use crate::support::run;

const MOST: f64 = 13.0;
const TEXT_FORMATS: [&str; 7] = ["explain", "text", "markdown", "json", "html", "svg", "dot"];

/// Stores that may alias, so that each waits for the last, of one value with many users.
fn stores(count: usize) -> String {
    let store = |at| {
        format!(
            "  %p{at} = getelementptr i32, ptr %p, i64 {}\n  store volatile i32 %x, ptr %p{at}\n",
            3 * at
        )
    };
    let body: String = (0..count).map(store).collect();
    format!("define void @stores(ptr %p, i32 %x) {{\n{body}  ret void\n}}\n")
}

fn switch(count: usize) -> String {
    let cases: String =
        (0..count).map(|at| format!("    i32 {}, label %case{at}\n", 7 * at)).collect();
    let blocks: String = (0..count)
        .map(|at| format!("case{at}:\n  store i32 {at}, ptr %p\n  br label %end\n"))
        .collect();
    format!(
        "define void @choose(ptr %p, i32 %x) {{\n  switch i32 %x, label %end [\n{cases}  ]\n{blocks}end:\n  ret void\n}}\n"
    )
}

fn measure(format: &str, ir: &str) -> (usize, Duration) {
    let flag = format!("--format={format}");
    let command: &[&str] = if format == "explain" { &["explain"] } else { &["export", &flag] };
    let start = Instant::now();
    let output = run(&[command, &["-", "--cpu=sm_80"]].concat(), ir).output();
    (output.len(), start.elapsed())
}

#[test]
fn bytes_follow_the_input() {
    for input in [stores, switch] {
        for format in TEXT_FORMATS {
            let [small, large] = [20, 200].map(|count| measure(format, &input(count)).0 as f64);
            assert!(large <= MOST * small, "{format}: {small} bytes, then {large}");
        }
    }
}

/// Bodies that were moved behind all the tests would each need a chain of relays.
#[test]
fn a_long_row_of_uniform_ifs_needs_no_jumps() {
    let count = 1_200;
    let one_if = |at| {
        let next = at + 1;
        format!(
            "b{at}:\n  %c{at} = icmp slt i32 %x, {at}\n  br i1 %c{at}, label %t{at}, label %b{next}\n\
             t{at}:\n  store volatile i32 {at}, ptr addrspace(1) %p\n  br label %b{next}\n"
        )
    };
    let body: String = (0..count).map(one_if).collect();
    let ir = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {{\n{body}b{count}:\n  ret void\n}}\n"
    );
    let assembly = run(&["compile", "-", "--cpu=gfx90a"], &ir).output();
    assert_eq!(assembly.matches("s_cbranch").count(), count);
    assert_eq!(assembly.matches("s_branch").count(), 0);
}

#[test]
#[ignore = "it is slow, and needs a quiet machine"]
fn time_and_bytes_follow_a_large_input() {
    // Painting takes long in a debug build, so one input has to do for PNG.
    for (input, picture) in [stores, switch].into_iter().zip([Some("png"), None]) {
        for format in TEXT_FORMATS.into_iter().chain(picture) {
            // A run that something else has slowed down is tried again.
            let follows = (0..3).any(|_| {
                let [small, large] = [50, 500].map(|count| measure(format, &input(count)));
                println!("{format}: {small:?}, then {large:?}");
                large.0 as f64 <= MOST * small.0 as f64 && large.1 <= small.1.mul_f64(MOST)
            });
            assert!(follows, "{format}");
        }
    }
}
