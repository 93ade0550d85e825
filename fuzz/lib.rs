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
