//! Times what the window does after a key, up to the drawing.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use isel_engine::patterns::{self, LoadOptions, PatternSet, Workspace};
use isel_engine::report::view::{FunctionView, Milestone};
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::source::Cancel;

use crate::measure::{best_time, is_wanted};
use crate::{Target, shapes};

fn bundle(path: &str) -> io::Result<String> {
    let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
    text.map(str::to_owned).ok_or(io::ErrorKind::NotFound.into())
}

fn load(target: Target, options: &LoadOptions) -> PatternSet {
    patterns::load(&bundle, &format!("{}.ron", target.family), options).expect("the set loads")
}

fn job(target: Target, document: Document, set: &Arc<PatternSet>) -> Job {
    Job::with_set(document, &TargetFlags::for_cpu(target.cpu), set.clone()).expect("the CPU exists")
}

fn view(job: &Job, function: &str) -> FunctionView {
    let compilation = job.only(function).expect("the function exists").compile(&Cancel::default());
    assert_eq!(compilation.diagnostics(), []);
    FunctionView::new(compilation.into(), 0).expect("there is a function")
}

fn view_of_block(target: Target, instructions: usize, set: &Arc<PatternSet>) -> FunctionView {
    let text = shapes::module(target.convention, [1, 1, instructions]);
    view(&job(target, Document::parse("edit.ll", &text), set), "k0")
}

/// Each run puts another number between `before` and `after`, which follow each other in `file`.
fn pattern_edit(
    target: Target,
    (file, text): (&str, &str),
    [before, after]: [&str; 2],
    load: impl Fn(&LoadOptions) -> PatternSet,
) -> Duration {
    let (workspace, place) = (Workspace::default(), format!("{before}{after}"));
    assert!(text.contains(&place), "{file} has no `{place}`");
    let mut options = LoadOptions::default();
    options.workspace = Some(&workspace);
    load(&options);
    let mut key = 0;
    best_time(|| {
        key += 1;
        options
            .edits
            .insert(file.to_owned(), text.replacen(&place, &format!("{before}{key}{after}"), 1));
        view_of_block(target, 200, &Arc::new(load(&options)))
    })
}

fn print_row(title: &str, target: Target, time: impl FnOnce() -> Duration) {
    if is_wanted(title) {
        println!("| {title} | {} | {:.1?} |", target.cpu, time());
    }
}

pub fn time(target: Target) {
    let set = Arc::new(load(target, &LoadOptions::default()));
    print_row("an IR edit, 200 instructions", target, || {
        best_time(|| view_of_block(target, 200, &set))
    });

    let (file, place) = target.edit;
    let text = bundle(file).expect("the file is bundled");
    print_row("a pattern edit", target, || {
        pattern_edit(target, (file, &text), place, |options| load(target, options))
    });

    let text = shapes::module(target.convention, [1_230, 4, 30]);
    let mut document = Document::parse("large.ll", &text);
    let mut module = job(target, document.clone(), &set).compile_output(&Cancel::default());
    let (before, after) = text.split_at(text.find("@k10(").expect("there are many functions"));
    let mut key = 0;
    let mut type_key = |with_module: bool| {
        key += 1;
        document = document
            .edited(&[before, &after.replacen(", 15\n", &format!(", {key}\n"), 1)].concat());
        let job = job(target, document.clone(), &set);
        if with_module {
            module = job.compile_output_after(&module, &Cancel::default());
        }
        view(&job, "k10")
    };
    let title = format!("a key in a module of {:.1} MB", text.len() as f64 / 1e6);
    print_row(&title, target, || best_time(|| type_key(false)));
    print_row("the same, with the whole module's output", target, || best_time(|| type_key(true)));

    // Ten times the text should take about ten times as long.
    for (name, body) in shapes::SHAPES {
        for size in [1_000, 10_000] {
            let text = shapes::kernel(target, body, size);
            let open = || view(&job(target, Document::parse("shape.ll", &text), &set), "k");
            print_row(&format!("opening {name}, {size}"), target, || best_time(open));
        }
    }

    for instructions in [500, 5_000] {
        let view = view_of_block(target, instructions, &set);
        let block = &view.blocks[0];
        let graph = || view.graph(block.id, block.position_of(Milestone::Legal), None, None);
        let nodes = graph().expect("the block has a graph").nodes.len();
        print_row(&format!("layout of {nodes} nodes"), target, || best_time(graph));
    }
}

pub fn time_upstream(target: Target, llvm: &Path) -> io::Result<()> {
    let [root, file] = ["NVPTX.td", "NVPTXInstrInfo.td"]
        .map(|name| llvm.join("lib/Target/NVPTX").join(name).display().to_string());
    let (bundled, disk) =
        (load(target, &LoadOptions::default()), |path: &str| fs::read_to_string(path));
    let load = |options: &LoadOptions| {
        patterns::load_upstream(&disk, &root, &bundled, options).expect("the tree loads")
    };
    let text = disk(&file)?;
    print_row("a pattern edit in NVPTXInstrInfo.td", target, || {
        pattern_edit(target, (&file, &text), ["\"brev.b32", ""], load)
    });
    Ok(())
}
