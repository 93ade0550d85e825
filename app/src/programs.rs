//! Finds LLVM's programs, which distributions install under names such as `llc-22`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The newest of the programs named `NAME` or `NAME-N` on `PATH`.
pub fn newest(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let entries =
        env::split_paths(&path).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versions = entries.filter_map(|entry| {
        let file = entry.file_name().into_string().ok()?;
        let version = match file.strip_suffix(env::consts::EXE_SUFFIX)?.strip_prefix(name)? {
            "" => stated_version(&entry.path()).unwrap_or(0),
            suffix => suffix.strip_prefix('-')?.parse().ok()?,
        };
        Some((std::cmp::Reverse(version), entry.path()))
    });
    versions.min_by_key(|&(version, _)| version).map(|(_, path)| path)
}

fn stated_version(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").output().ok()?;
    String::from_utf8(output.stdout)
        .ok()?
        .split_once(" version ")?
        .1
        .split('.')
        .next()?
        .parse()
        .ok()
}
