//! Generates the IR that is timed.

use std::fmt::Write;

use crate::Target;

/// Writes a body of about so many instructions, which may use `%p`, `%t`, `%v0` and `%v1` and has to
/// define `%result`.
type Body = fn(&mut String, usize);

/// Those of one block come first.
pub const SHAPES: [(&str, Body); 7] = [
    ("integer arithmetic", integers),
    ("floating-point arithmetic", floats),
    ("sums with constants", constants),
    ("loads and stores", accesses),
    ("ifs in a row", ifs),
    ("early exits", exits),
    ("a switch in a loop", switch),
];

pub fn kernel(target: Target, body: Body, instructions: usize) -> String {
    let Target { convention, thread_index, .. } = target;
    let mut text = format!(
        "define {convention} void @k(ptr addrspace(1) %p, i32 %v0, i32 %v1) {{\nentry:\n  %t = call i32 @{thread_index}()\n"
    );
    body(&mut text, instructions);
    text + "  store i32 %result, ptr addrspace(1) %p\n  ret void\n}\n"
}

fn integers(text: &mut String, count: usize) {
    *text += "  %v2 = add i32 %t, %v1\n";
    for at in 3..count {
        let (operation, other) =
            (["add", "sub", "mul", "xor"][at % 4], at - 2 - usize::from(at % 3 == 0));
        _ = writeln!(text, "  %v{at} = {operation} i32 %v{}, %v{other}", at - 1);
    }
    _ = writeln!(text, "  %result = add i32 %v{}, 1", count - 1);
}

fn floats(text: &mut String, count: usize) {
    *text += "  %f0 = uitofp i32 %t to float\n  %f1 = uitofp i32 %v1 to float\n";
    for at in 2..count {
        let operation = ["fadd", "fmul", "fsub"][at % 3];
        _ = writeln!(text, "  %f{at} = {operation} contract float %f{}, %f{}", at - 1, at - 2);
    }
    _ = writeln!(text, "  %result = bitcast float %f{} to i32", count - 1);
}

fn constants(text: &mut String, count: usize) {
    *text += "  %v2 = add i32 %t, %v1\n";
    for at in 3..count {
        let term = if at % 2 == 0 { "%v1".to_owned() } else { at.to_string() };
        _ = writeln!(text, "  %v{at} = add i32 %v{}, {term}", at - 1);
    }
    _ = writeln!(text, "  %result = add i32 %v{}, 1", count - 1);
}

fn accesses(text: &mut String, count: usize) {
    *text += "  %q = getelementptr i32, ptr addrspace(1) %p, i32 %t\n";
    for at in 0..count / 4 {
        _ = writeln!(text, "  %a{at} = getelementptr i32, ptr addrspace(1) %q, i32 {}", 3 * at);
        _ = writeln!(text, "  %l{at} = load i32, ptr addrspace(1) %a{at}");
        _ = writeln!(
            text,
            "  %m{at} = add i32 %l{at}, %v0\n  store i32 %m{at}, ptr addrspace(1) %a{at}"
        );
    }
    *text += "  %result = add i32 %t, 1\n";
}

fn ifs(text: &mut String, count: usize) {
    *text += "  %r0 = add i32 %t, 1\n  br label %b0\nb0:\n";
    for (at, next) in (0..count / 6).zip(1..) {
        _ = writeln!(
            text,
            "  %c{at} = icmp slt i32 %r{at}, {at}\n  br i1 %c{at}, label %t{at}, label %b{next}"
        );
        _ = writeln!(text, "t{at}:\n  %l{at} = load volatile i32, ptr addrspace(1) %p");
        _ = writeln!(text, "  %x{at} = xor i32 %l{at}, %r{at}\n  br label %b{next}");
        _ = writeln!(text, "b{next}:\n  %r{next} = phi i32 [%r{at}, %b{at}], [%x{at}, %t{at}]");
    }
    _ = writeln!(text, "  %result = add i32 %r{}, 1", count / 6);
}

fn exits(text: &mut String, count: usize) {
    let count = count / 5;
    *text += "  br label %b0\n";
    for at in 0..count {
        _ = writeln!(text, "b{at}:\n  %l{at} = load volatile i32, ptr addrspace(1) %p");
        _ = writeln!(text, "  %x{at} = xor i32 %l{at}, %t\n  %c{at} = icmp eq i32 %x{at}, {at}");
        _ = writeln!(text, "  br i1 %c{at}, label %out, label %b{}", at + 1);
    }
    let values: String = (0..count).map(|at| format!(", [%l{at}, %b{at}]")).collect();
    _ = writeln!(
        text,
        "b{count}:\n  br label %out\nout:\n  %result = phi i32 [0, %b{count}]{values}"
    );
}

fn switch(text: &mut String, count: usize) {
    let count = count / 5;
    *text += "  br label %head\nhead:\n  %a = phi i32 [%t, %entry], [%result, %latch]\n";
    *text += "  %i = phi i32 [0, %entry], [%j, %latch]\n";
    let cases: String = (0..count).map(|at| format!(" i32 {}, label %b{at}", 3 * at)).collect();
    _ = writeln!(text, "  switch i32 %a, label %latch [{cases} ]");
    for at in 0..count {
        _ = writeln!(text, "b{at}:\n  %x{at} = mul i32 %a, {}", at + 3);
        _ = writeln!(text, "  %y{at} = xor i32 %x{at}, %i\n  br label %latch");
    }
    let values: String = (0..count).map(|at| format!(", [%y{at}, %b{at}]")).collect();
    _ = writeln!(text, "latch:\n  %result = phi i32 [%a, %head]{values}\n  %j = add i32 %i, 1");
    *text += "  %c = icmp slt i32 %j, %v0\n  br i1 %c, label %head, label %out\nout:\n";
}

/// Kernels of mixed arithmetic with loads and stores, whose blocks may leave early.
pub fn module(convention: &str, [functions, blocks, instructions]: [usize; 3]) -> String {
    const OPERATIONS: [&str; 7] = ["add", "xor", "mul", "sub", "add", "xor", "sub"];
    let mut text = String::new();
    for function in 0..functions {
        _ = writeln!(
            text,
            "define {convention} void @k{function}(ptr addrspace(1) %p, i32 %v0, i32 %v1) {{"
        );
        let mut last = 1;
        for block in 0..blocks {
            _ = writeln!(text, "b{block}:");
            for step in 0..instructions {
                let (new, before) = (last + 1, last - 1);
                _ = match step % 16 {
                    0 => writeln!(text, "  %v{new} = load volatile i32, ptr addrspace(1) %p"),
                    5 => writeln!(text, "  %v{new} = add i32 %v{last}, {}", step + function),
                    _ => writeln!(
                        text,
                        "  %v{new} = {} i32 %v{last}, %v{before}",
                        OPERATIONS[step % OPERATIONS.len()]
                    ),
                };
                last = new;
            }
            _ = writeln!(text, "  store volatile i32 %v{last}, ptr addrspace(1) %p");
            _ = writeln!(text, "  %c{block} = icmp eq i32 %v0, {}", block * block);
            _ = writeln!(text, "  br i1 %c{block}, label %b{blocks}, label %b{}", block + 1);
        }
        _ = writeln!(text, "b{blocks}:\n  ret void\n}}");
    }
    text
}
