//! What the fuzz targets share. Any text may be refused; none may cause a panic.

use std::io;
use std::sync::{Arc, LazyLock};

use isel_engine::patterns::{self, LoadOptions, PatternSet};
use isel_engine::report::{Compilation, Document, Job, TargetFlags};
use isel_engine::source::Cancel;

/// One CPU of each family, with its set.
pub static TARGETS: LazyLock<[(&str, Arc<PatternSet>); 3]> = LazyLock::new(|| {
    [("sm_90", "nvptx.ron"), ("gfx90a", "gcn.ron"), ("cypress", "r600.ron")].map(|(cpu, path)| {
        let set = patterns::load(&bundled, path, &LoadOptions::default());
        (cpu, Arc::new(set.expect("the bundled set loads")))
    })
});

pub fn bundled(path: &str) -> io::Result<String> {
    let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
    text.map(str::to_owned).ok_or(io::ErrorKind::NotFound.into())
}

/// Compiles `ir`, and renders every message about it.
pub fn compile(ir: &str, cpu: &str, set: Arc<PatternSet>) -> Option<Compilation> {
    let job =
        Job::with_set(Document::parse("fuzz.ll", ir), &TargetFlags::for_cpu(cpu), set).ok()?;
    let compilation = job.compile_output(&Cancel::default());
    for diagnostic in compilation.diagnostics() {
        diagnostic.render(job.document().source_map());
    }
    Some(compilation)
}

/// Loads the R600 set, the smallest, with `addition` at its end, and selects with it.
pub fn with_more_patterns(addition: &str) {
    const IR: &str = "define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %a, i32 %b) {
        %sum = add i32 %a, 12
        %product = mul i32 %sum, %b
        store i32 %product, ptr addrspace(1) %p
        ret void
    }";
    let edited = |path: &str| {
        bundled(path).map(|text| if path.ends_with("R600.td") { text + addition } else { text })
    };
    match patterns::load(&edited, "r600.ron", &LoadOptions::default()) {
        Ok(set) => drop(compile(IR, "cypress", Arc::new(set))),
        Err(error) => drop(error.to_string()),
    }
}
