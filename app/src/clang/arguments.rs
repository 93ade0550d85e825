//! What clang is told, for each language and target.

use std::path::Path;

use isel_engine::patterns::Family;
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::source::Cancel;

use super::HEADERS;
use crate::{files, sets};

/// The first with every built-in that our headers use.
const LEAST_PTX_VERSION: u32 = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
    Hip,
    OpenCl,
}

impl Dialect {
    #[cfg(feature = "gui")]
    pub const ALL: [Dialect; 3] = [Dialect::Cuda, Dialect::Hip, Dialect::OpenCl];

    #[cfg(feature = "gui")]
    pub fn name(self) -> &'static str {
        match self {
            Dialect::Cuda => "CUDA",
            Dialect::Hip => "HIP",
            Dialect::OpenCl => "OpenCL",
        }
    }

    pub fn of(path: impl AsRef<Path>) -> Option<Dialect> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "cu" => Some(Dialect::Cuda),
            "hip" => Some(Dialect::Hip),
            "cl" => Some(Dialect::OpenCl),
            _ => None,
        }
    }
}

/// A family's usual default CPU is too old for everyday source.
pub fn with_default_cpu(dialect: Dialect, wish: &TargetFlags) -> TargetFlags {
    let named = wish.architecture.as_deref().or(wish.triple.as_deref());
    let own = if dialect == Dialect::Cuda { Family::Nvptx } else { Family::Gcn };
    let default_cpu = match named.map_or(Some(own), Family::from_triple) {
        Some(Family::Nvptx) => Some("sm_80".to_owned()),
        Some(Family::Gcn) => Some("gfx90a".to_owned()),
        _ => None,
    };
    let mut flags = wish.clone();
    flags.cpu = flags.cpu.or(default_cpu);
    flags
}

/// An empty job for the target.
fn resolve(dialect: Dialect, wish: &TargetFlags) -> Result<Job, String> {
    let flags = with_default_cpu(dialect, wish);
    let job = Job::new(Document::parse("", ""), &flags, &|family| sets::load(family.name()));
    job.map_err(|error| error.diagnostics.first().map(|it| it.message.clone()).unwrap_or_default())
}

/// The PTX version that the job would print, as `ptx78`.
fn ptx_feature(job: &Job) -> String {
    let empty = job.compile_output(&Cancel::default());
    let stated = empty.assembly().lines().find_map(|line| line.strip_prefix(".version "));
    let version = stated.and_then(|version| version.trim().replace('.', "").parse().ok());
    format!("+ptx{}", version.unwrap_or(0).max(LEAST_PTX_VERSION))
}

/// All but the input and the output. The user's flags come last, so that they win.
pub fn of(
    name: &str,
    flags: &str,
    folder: Option<&Path>,
    target: &TargetFlags,
) -> Result<Vec<String>, String> {
    let dialect = Dialect::of(name).ok_or("a source's name ends in .cu, .hip or .cl")?;
    let job = resolve(dialect, target)?;
    let cpu = job.cpu();
    // CUDA and HIP differ little, so either is compiled as the one that the target has.
    let language = match (dialect, job.family()) {
        // Here clang would leave each kernel as one call of its body.
        (Dialect::OpenCl, Family::Nvptx) => format!(
            "-x cl --target=nvptx64-nvidia-cuda -march={cpu} -Xclang -target-feature -Xclang {} \
             -mllvm -force-remove-attribute=noinline -mllvm -inline-threshold=100000",
            ptx_feature(&job)
        ),
        (Dialect::OpenCl, Family::Gcn) => format!("-x cl --target=amdgcn-amd-amdhsa -mcpu={cpu}"),
        (Dialect::OpenCl, _) => format!("-x cl --target=r600 -mcpu={cpu}"),
        (_, Family::Nvptx) => format!(
            "-x cuda --cuda-device-only --offload-arch={cpu} --cuda-feature={} \
             --cuda-noopt-device-debug --cuda-path-ignore-env -Wno-unknown-cuda-version -nogpuinc",
            ptx_feature(&job)
        ),
        (_, Family::Gcn) => {
            format!(
                "-x hip --cuda-device-only --offload-arch={cpu} -fgpu-rdc -fuse-cuid=none -nogpuinc"
            )
        }
        _ => return Err("clang compiles only OpenCL for R600; choose NVPTX or GCN".into()),
    };
    let header = if dialect == Dialect::OpenCl { "opencl.h" } else { "cuda.h" };
    let is_wave64 = job.features().iter().any(|feature| feature == "+wavefrontsize64");
    let wave = if is_wave64 { "-mwavefrontsize64 -DISEL_WAVE64" } else { "" };
    let all = format!(
        "{language} {wave} -nogpulib -isystem {HEADERS}/toolkit -include {HEADERS}/{header} \
         -S -emit-llvm -O3 -g -fno-discard-value-names"
    );
    let mut arguments: Vec<String> = all.split_whitespace().map(str::to_owned).collect();
    if let Some(folder) = folder.filter(|folder| !folder.as_os_str().is_empty()) {
        arguments.extend(["-iquote".to_owned(), files::display_path(folder)]);
    }
    arguments.extend(shlex::split(flags).ok_or("a quote in clang's flags is not closed")?);
    Ok(arguments)
}
