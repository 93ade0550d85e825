//! Times the program beside llc and llvm-tblgen, and prints Markdown tables.

mod edits;
mod measure;
mod shapes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use isel_engine::report::Document;
// For the program's allocator.
use isel_explorer as _;
use measure::{Cost, is_wanted, measure, print_row};

const PROGRAM: &str = env!("CARGO_BIN_EXE_isel-explorer");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/speed.ll");

#[derive(Clone, Copy)]
struct Target {
    family: &'static str,
    triple: &'static str,
    cpu: &'static str,
    /// Of a kernel.
    convention: &'static str,
    thread_index: &'static str,
    /// A bundled file, and the text on either side of a place in a pattern where digits may go.
    edit: (&'static str, [&'static str; 2]),
}

const TARGETS: [Target; 2] = [
    Target {
        family: "nvptx",
        triple: "nvptx64",
        cpu: "sm_80",
        convention: "ptx_kernel",
        thread_index: "llvm.nvvm.read.ptx.sreg.tid.x",
        edit: ("nvptx/bits.td", ["Unary<\"brev", ".b"]),
    },
    Target {
        family: "gcn",
        triple: "amdgcn-amd-amdhsa",
        cpu: "gfx90a",
        convention: "amdgpu_kernel",
        thread_index: "llvm.amdgcn.workitem.id.x",
        edit: ("gcn/extend.td", ["(S_ASHR_I32 $x, (i32 3", "1)"]),
    },
];

/// Functions, blocks in each, and instructions in each block.
const MODULES: [(&str, [usize; 3]); 4] = [
    ("3 tiny functions", [3, 1, 3]),
    ("20 kernels", [20, 4, 25]),
    ("100 functions", [100, 1, 10]),
    ("1,000 functions", [1_000, 1, 10]),
];

fn main() -> io::Result<()> {
    let llc = env::var("LLC").unwrap_or("llc-22".into());
    println!("| `compile` | CPU | isel-explorer | {llc} | time ratio |\n|---|---|---|---|---|");
    for target in TARGETS {
        let modules =
            MODULES.map(|(name, size)| (name.to_owned(), shapes::module(target.convention, size)));
        let kernels = shapes::SHAPES.into_iter().flat_map(|(name, body)| {
            [1_000, 10_000]
                .map(|size| (format!("{name}, {size}"), shapes::kernel(target, body, size)))
        });
        for (name, text) in modules.into_iter().chain(kernels).filter(|it| is_wanted(&it.0)) {
            fs::write(SCRATCH, text)?;
            // The other shapes show how our own time grows. llc takes many minutes on some.
            let is_compared = name.contains("arithmetic") || MODULES.iter().any(|it| it.0 == name);
            let llc = is_compared.then_some(llc.as_str());
            let [ours, theirs] = compile(llc, Path::new(SCRATCH), target.triple, target.cpu);

            print_row(&format!("{name} | {}", target.cpu), ours, theirs);
        }
        if let Some(folder) = env::var_os("KERNELS").filter(|_| is_wanted("KERNELS")) {
            time_files(&llc, target, &ir_files(Path::new(&folder))?)?;
        }
    }

    println!("\n| In the window | CPU | time |\n|---|---|---|");
    TARGETS.into_iter().for_each(edits::time);
    if let Some(llvm) = env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        edits::time_upstream(TARGETS[0], Path::new(&llvm))?;
        time_upstream(Path::new(&llvm));
    }
    Ok(())
}

fn compile(llc: Option<&str>, file: &Path, triple: &str, cpu: &str) -> [Option<Cost>; 2] {
    let arguments = [&format!("-mtriple={triple}"), &format!("-mcpu={cpu}"), "-o", "-"];
    [
        measure(Command::new(PROGRAM).arg("compile").arg(file).args(arguments)),
        llc.and_then(|llc| measure(Command::new(llc).arg(file).args(arguments))),
    ]
}

fn ir_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(ir_files(&path)?);
        } else if path.extension().is_some_and(|it| it == "ll") {
            files.push(path);
        }
    }
    Ok(files)
}

/// The sum over the files that have a `RUN` line for the CPU.
fn time_files(llc: &str, target: Target, files: &[PathBuf]) -> io::Result<()> {
    let (mut sums, mut count) = ([Duration::ZERO; 2], 0);
    for file in files {
        let lines = Document::parse("", &fs::read_to_string(file)?).run_lines();
        let Some(line) = lines.iter().find(|it| it.cpu.as_deref() == Some(target.cpu)) else {
            continue;
        };
        match compile(Some(llc), file, line.triple.as_deref().unwrap_or(target.triple), target.cpu)
        {
            [Some(ours), Some(theirs)] => {
                (sums, count) = ([sums[0] + ours.time, sums[1] + theirs.time], count + 1)
            }
            _ => eprintln!("{} is left out, as one of the two fails on it", file.display()),
        }
    }
    let [ours, theirs] = sums.map(|time| Some(Cost { time, peak_kib: None }));
    print_row(&format!("{count} files of KERNELS | {}", target.cpu), ours, theirs);
    Ok(())
}

fn time_upstream(llvm: &Path) {
    let tblgen = env::var("LLVM_TBLGEN").unwrap_or("llvm-tblgen-19".into());
    println!(
        "\n| Loading | isel-explorer | {tblgen} -gen-dag-isel | time ratio |\n|---|---|---|---|"
    );
    for (folder, root) in [("NVPTX", "NVPTX.td"), ("AMDGPU", "R600.td"), ("AMDGPU", "AMDGPU.td")] {
        if !is_wanted(root) {
            continue;
        }
        let folder = llvm.join("lib/Target").join(folder);
        let ours = measure(
            Command::new(PROGRAM)
                .arg("patterns")
                .arg(folder.join(root))
                .env("ISEL_EXPLORER_CACHE", ""),
        );
        let mut theirs = Command::new(&tblgen);
        theirs
            .arg("-gen-dag-isel")
            .arg("-I")
            .arg(&folder)
            .arg("-I")
            .arg(llvm.join("include"))
            .arg(folder.join(root));
        print_row(root, ours, measure(&mut theirs));
    }
}
