//! Times the program beside llc and llvm-tblgen, and prints Markdown tables.

use std::fmt::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use isel_engine::patterns::{self, LoadOptions};
use isel_engine::report::view::{FunctionView, Milestone};
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::source::Cancel;
// For the program's allocator.
use isel_explorer as _;

const PROGRAM: &str = env!("CARGO_BIN_EXE_isel-explorer");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
/// The set, the triple, the CPU and the calling convention of a kernel.
const TARGETS: [[&str; 4]; 2] = [
    ["nvptx", "nvptx64", "sm_80", "ptx_kernel"],
    ["gcn", "amdgcn-amd-amdhsa", "gfx90a", "amdgpu_kernel"],
];
/// Functions, blocks in each, and instructions in each block.
const MODULES: [(&str, [usize; 3]); 8] = [
    ("3 tiny functions", [3, 1, 3]),
    ("20 kernels", [20, 4, 25]),
    ("1,000 instructions", [1, 1, 1_000]),
    ("10,000 instructions", [1, 1, 10_000]),
    ("100 blocks", [1, 100, 10]),
    ("1,000 blocks", [1, 1_000, 10]),
    ("100 functions", [100, 1, 10]),
    ("1,000 functions", [1_000, 1, 10]),
];
/// A measure is repeated until it has had this long, and the best run counts.
const PATIENCE: Duration = Duration::from_millis(700);

fn main() -> io::Result<()> {
    let llc = env::var("LLC").unwrap_or("llc-22".into());
    println!("| `compile` | CPU | isel-explorer | {llc} | time ratio |\n|---|---|---|---|---|");
    for (name, size) in MODULES {
        for [_, triple, cpu, convention] in TARGETS {
            let path = format!("{SCRATCH}/speed.ll");
            fs::write(&path, module(convention, size))?;
            let arguments =
                [&path, &format!("-mtriple={triple}"), &format!("-mcpu={cpu}"), "-o", "-"];
            let ours = measure(Command::new(PROGRAM).arg("compile").args(arguments));
            print_row(
                &format!("{name} | {cpu}"),
                ours,
                measure(Command::new(&llc).args(arguments)),
            );
        }
    }
    println!("\n| In the window | CPU | time |\n|---|---|---|");
    TARGETS.into_iter().for_each(time_edits);
    if let Some(llvm) = env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        time_upstream(Path::new(&llvm));
    }
    Ok(())
}

/// Kernels of mixed arithmetic with loads and stores, whose blocks may leave early.
fn module(convention: &str, [functions, blocks, instructions]: [usize; 3]) -> String {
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

fn best_time<T>(mut work: impl FnMut() -> T) -> Duration {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < PATIENCE {
        let lap = Instant::now();
        work();
        best = best.min(lap.elapsed());
    }
    best
}

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    peak_kib: Option<u64>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1?}", self.time)?;
        self.peak_kib.iter().try_for_each(|peak| write!(f, ", {} MiB", peak / 1024))
    }
}

/// `None` if the program is missing or fails. The first run also fills the caches.
fn measure(command: &mut Command) -> Option<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.status().ok().filter(|status| status.success())?;
    let time = best_time(|| command.status());
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .stdout(Stdio::null());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let report = timed.output().ok().and_then(|output| String::from_utf8(output.stderr).ok());
    Some(Cost { time, peak_kib: report.and_then(|text| text.lines().last()?.parse().ok()) })
}

fn print_row(title: &str, ours: Option<Cost>, theirs: Option<Cost>) {
    let ratio = ours
        .zip(theirs)
        .map(|(ours, theirs)| format!("{:.2}", ours.time.div_duration_f64(theirs.time)));
    let [ours, theirs] =
        [ours, theirs].map(|cost| cost.map_or("did not run".into(), |cost| cost.to_string()));
    println!("| {title} | {ours} | {theirs} | {} |", ratio.unwrap_or_default());
}

/// What the window does after a keystroke, up to the drawing.
fn time_edits([family, _, cpu, convention]: [&str; 4]) {
    let bundle = |path: &str| {
        let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
        text.map(str::to_owned).ok_or(io::ErrorKind::NotFound.into())
    };
    let load =
        || patterns::load(&bundle, &format!("{family}.ron"), &LoadOptions::default()).map(Arc::new);
    let compile = |instructions, set| {
        let text = module(convention, [1, 1, instructions]);
        let job = Job::with_set(Document::parse("edit.ll", &text), &TargetFlags::for_cpu(cpu), set);
        let compilation = job.expect("the target exists").compile(&Cancel::default());
        assert_eq!(compilation.diagnostics(), []);
        FunctionView::new(compilation.into(), 0).expect("there is a function")
    };
    let set = load().expect("the bundled set loads");
    println!(
        "| an IR edit, 200 instructions | {cpu} | {:.1?} |",
        best_time(|| compile(200, set.clone()))
    );
    println!(
        "| a pattern edit | {cpu} | {:.1?} |",
        best_time(|| compile(200, load().expect("the bundled set loads")))
    );
    for instructions in [500, 5_000] {
        let view = compile(instructions, set.clone());
        let block = &view.blocks[0];
        let graph = || view.graph(block.id, block.position_of(Milestone::Legal), None, None);
        let nodes = graph().expect("the block has a graph").nodes.len();
        println!("| layout of {nodes} nodes | {cpu} | {:.1?} |", best_time(graph));
    }
}

fn time_upstream(llvm: &Path) {
    let tblgen = env::var("LLVM_TBLGEN").unwrap_or("llvm-tblgen-19".into());
    println!(
        "\n| Loading | isel-explorer | {tblgen} -gen-dag-isel | time ratio |\n|---|---|---|---|"
    );
    for (folder, root) in [("NVPTX", "NVPTX.td"), ("AMDGPU", "R600.td"), ("AMDGPU", "AMDGPU.td")] {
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
