use std::process::Command;
use std::{env, fs};

/// The vendor's assembler's complaint about the output for these llc flags. No assembler knows
/// R600, 32-bit PTX, PTX before sm_50, or sm_88 and sm_110.
pub fn assembler_error(assembly: &str, flags: &[String]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("in.s");
    fs::write(&source, assembly).unwrap();
    let after = |start: &str| assembly.lines().find_map(|line| line.strip_prefix(start));
    let mut command;
    if let Some(target) = after(".target ") {
        let cpu = target.split(',').next()?;
        let level: u32 = cpu.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        if level < 50 || level == 88 || level == 110 || after(".address_size ") != Some("64") {
            return None;
        }
        command = Command::new(env::var("PTXAS").unwrap_or("ptxas".into()));
        command.args(["-O0", "-c", "-arch", cpu]);
    } else {
        flags.iter().find(|flag| flag.starts_with("-mtriple=amdgcn"))?;
        command = Command::new("llvm-mc-22");
        let target = flags.iter().filter(|flag| flag.starts_with("-m"));
        command.arg("-filetype=obj").args(target.map(|flag| flag.replace("-mtriple", "-triple")));
    }
    command.arg(source).arg("-o").arg(folder.path().join("out.o"));
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
