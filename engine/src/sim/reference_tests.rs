//! Checks the checker against LLVM's own tools.

use std::io::Write;
use std::process::{Command, Stdio};

use super::tests::{checker, summary};
use super::*;

/// `None` if the tool fails, as llc does on some programs for R600.
fn tool(command: &[&str], input: &str) -> Option<String> {
    let mut command_line = Command::new(command[0]);
    command_line
        .args(&command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command_line.spawn().expect("the reference tools are installed");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs llvm-22"]
fn the_simulators_accept_what_llc_emits() {
    let targets = [
        ("nvptx64", "sm_80"),
        ("amdgcn", "gfx900"),
        ("amdgcn-amd-amdhsa", "gfx1200"),
        ("r600", "redwood"),
    ];
    for (triple, cpu) in targets {
        let mut compared = 0;
        for seed in 0..6 {
            let ir = RandomProgram::new(triple, seed).text();
            let Some(assembly) = tool(&["llc-22", "-mtriple", triple, "-mcpu", cpu], &ir) else {
                continue;
            };
            let options = VerifyOptions { launches: 4, ..VerifyOptions::default() };
            let verdict =
                checker((triple, cpu), &ir, &assembly).verify(RandomProgram::KERNEL, &options);
            // That one reads a table of `<3 x i16>`, which llc lays out in PTX without its padding.
            let expected = if (cpu, seed) == ("sm_80", 2) { "mismatch" } else { "passed" };
            let found = summary(verdict);
            assert!(found.starts_with(expected), "seed {seed} on {cpu}: {found}");
            compared += 1;
        }
        assert!(compared >= 3, "llc compiled only {compared} programs for {cpu}");
    }
}

/// A random kernel as a function of thread 0 that any CPU can run.
fn portable(seed: u64) -> String {
    let text = RandomProgram::new("nvptx64", seed).text();
    let lines = text.lines().filter(|line| !line.contains("barrier")).map(|line| {
        match line.split_once("call i32 @llvm.nvvm") {
            Some((definition, _)) => format!("{definition}add i32 0, 0\n"),
            None => format!("{line}\n"),
        }
    });
    lines
        .collect::<String>()
        .replace("ptx_kernel ", "")
        .replace("internal", "private")
        .replace(" addrspace(1)", "")
        .replace(" addrspace(3)", "")
        .replace(" addrspace(4)", "")
}

#[test]
#[ignore = "needs llvm-22"]
fn the_interpreter_agrees_with_lli() {
    const WORDS: usize = 128;
    let (mut compared, mut mismatches) = (0, Vec::new());
    // lli has no run-time support for converting to bfloat, nor for some intrinsics.
    for (seed, kernel) in
        (0..120).map(|seed| (seed, portable(seed))).filter(|(_, text)| !text.contains("bfloat"))
    {
        let mut random = fastrand::Rng::with_seed(seed);
        let input: Vec<_> =
            (0..WORDS).map(|_| format!("i32 {}", random.u32(..) >> random.u32(..32))).collect();
        let header = kernel.lines().find(|line| line.contains("@random(")).unwrap();
        let (_, parameters) = header.split_once("%out").unwrap();
        let types = parameters.rsplit_once(')').unwrap().0.split(" %a");
        let types = types.map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
        let types = types.filter(|ty| !ty.is_empty());
        let arguments: Vec<_> = types.map(|ty| format!("{ty} zeroinitializer")).collect();
        let module = format!(
            "{kernel}@in = global [{WORDS} x i32] [{}], align 64\n@out = global [{WORDS} x i32] zeroinitializer, align 64\n\
             define void @f() {{\ncall void @random(ptr @in, ptr @out{})\nret void\n}}\n",
            input.join(", "),
            arguments.concat()
        );
        let prints = (0..WORDS).map(|i| {
            format!("%w{i} = load i32, ptr getelementptr (i32, ptr @out, i32 {i})\ncall i32 (ptr, ...) @printf(ptr @format, i32 %w{i})\n")
        });
        let main = format!(
            "@format = constant [4 x i8] c\"%u \\00\"\ndeclare i32 @printf(ptr, ...)\n\
             define i32 @main() {{\ncall void @f()\n{}ret i32 0\n}}",
            prints.collect::<String>()
        );
        // The assembly only stores what lli printed, so that `verify` does the comparing.
        let Some(printed) = tool(&["lli-22"], &(module.clone() + &main)) else { continue };
        let stores = printed
            .split_whitespace()
            .enumerate()
            .map(|(i, word)| format!("st.global.b32 [out+{}], {word};", 4 * i));
        let assembly = format!(
            ".address_size 64\n.global .b32 out[{WORDS}];\n.entry f() {{ {} }}",
            stores.collect::<String>()
        );
        let kernel = module.replace("void @f()", "ptx_kernel void @f() \"nvvm.reqntid\"=\"1\"");
        let options = VerifyOptions { launches: 1, ..VerifyOptions::default() };
        let verdict =
            summary(checker(("nvptx64", "sm_80"), &kernel, &assembly).verify("f", &options));
        if verdict.starts_with("mismatch") {
            mismatches.push(format!("seed {seed}: {verdict}"));
        }
        compared += usize::from(verdict == "passed");
    }
    assert!(mismatches.is_empty(), "{compared} passed, but not {mismatches:#?}");
    assert!(compared >= 20, "only {compared} programs were compared");
}
