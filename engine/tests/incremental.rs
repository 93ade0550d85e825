//! What is redone after an edit equals what a fresh start gives.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex};

use isel_engine::patterns::{self, LoadOptions, PatternSet, Workspace};
use isel_engine::report::{Compilation, Document, Job, TargetFlags};
use isel_engine::source::Cancel;
use isel_engine::tablegen::Progress;

fn bundle(path: &str) -> io::Result<String> {
    let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
    text.map(str::to_owned).ok_or(io::ErrorKind::NotFound.into())
}

/// One small change, as a key or two would make it. Many break the text.
fn edit(text: &str, random: &mut fastrand::Rng) -> String {
    let mut words: Vec<&str> = text.split_inclusive([' ', ',', '(', ')', '<', '>', '\n']).collect();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let numbers: Vec<usize> = (0..words.len()).filter(|&at| is_number(words[at])).collect();
    let at = random.usize(..words.len());
    let alike: Vec<&str> =
        words.iter().copied().filter(|it| it.chars().last() == words[at].chars().last()).collect();
    match (random.u8(..8), random.choice(numbers)) {
        (0..=2, Some(at)) => words.insert(at, ["1", "2"][random.usize(..2)]),
        (3, _) => words.insert(at, ["\n", " ", "\"", ";", "}", "/*", "//", "x"][random.usize(..8)]),
        (4, _) => _ = words.remove(at),
        _ => words[at] = alike[random.usize(..alike.len())],
    }
    words.concat()
}

/// Set `EDITS` for more.
fn rounds(usual: usize) -> usize {
    std::env::var("EDITS").map_or(usual, |count| count.parse().expect("a number"))
}

#[test]
fn an_edited_set_equals_a_fresh_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for (family, usual) in [("r600", 60), ("nvptx", 6), ("gcn", 6)] {
        let (workspace, manifest) = (Workspace::default(), format!("{family}.ron"));
        let (mut fresh, mut kept) = (LoadOptions::default(), LoadOptions::default());
        kept.workspace = Some(&workspace);
        let original = patterns::load(&bundle, &manifest, &kept).unwrap();
        let files = original.source_map().files().map(|(_, file)| file);
        let files: Vec<_> = files.filter(|file| file.path().ends_with(".td")).collect();
        for round in 0..rounds(usual) {
            let file = files[random.usize(..files.len())];
            let before = fresh.edits.clone();
            let text =
                edit(before.get(file.path()).map_or(file.text(), String::as_str), &mut random);
            fresh.edits.insert(file.path().to_owned(), text);
            kept.edits.clone_from(&fresh.edits);
            let place = format!("round {round}, in {}", file.path());
            match [&fresh, &kept].map(|options| patterns::load(&bundle, &manifest, options)) {
                [Ok(fresh), Ok(kept)] => assert!(fresh.to_bytes() == kept.to_bytes(), "{place}"),
                [Err(expected), Err(found)] => {
                    assert_eq!(found.to_string(), expected.to_string(), "{place}");
                    (fresh.edits, kept.edits) = (before.clone(), before);
                    patterns::load(&bundle, &manifest, &kept).unwrap();
                }
                [fresh, kept] => panic!("{place}: {:?} against {:?}", fresh.err(), kept.err()),
            }
        }
    }
}

#[test]
fn an_edit_of_one_pattern_reads_no_other_file_again() {
    let (workspace, visited) = (Workspace::default(), Mutex::new(BTreeSet::new()));
    let report = |progress: Progress| _ = visited.lock().unwrap().insert(progress.path.to_owned());
    let mut options = LoadOptions::default();
    options.workspace = Some(&workspace);
    options.progress = Some(&report);
    patterns::load(&bundle, "nvptx.ron", &options).unwrap();
    assert!(std::mem::take(&mut *visited.lock().unwrap()).len() > 1);

    let path = "nvptx/bits.td";
    options.edits.insert(path.into(), bundle(path).unwrap().replace("\"brev", "\"verb"));
    let set = patterns::load(&bundle, "nvptx.ron", &options).unwrap();
    assert!(visited.lock().unwrap().len() <= 1);
    let ir =
        "define i32 @f(i32 %x) {\n  %y = call i32 @llvm.bitreverse.i32(i32 %x)\n  ret i32 %y\n}";
    let compilation =
        job(Document::parse("a.ll", ir), &Arc::new(set)).compile_output(&Cancel::default());
    assert!(compilation.assembly().contains("verb.b32"), "{}", compilation.assembly());
}

const MODULE: &str = r#"%pair = type { i32, float }
@shared = internal addrspace(3) global [64 x i32] undef

define internal i32 @helper(i32 %x) #0 !dbg !3 {
  %y = mul i32 %x, 12, !dbg !4
  ret i32 %y, !dbg !4
}

define i32 @caller(ptr addrspace(1) %p, i32 %n) {
entry:
  %field = getelementptr %pair, ptr addrspace(1) %p, i32 3, i32 0
  %v = load i32, ptr addrspace(1) %field, align 4, !range !0
  %small = icmp slt i32 %v, 7
  br i1 %small, label %call, label %done
call:
  %h = call i32 @helper(i32 %n)
  br label %done
done:
  %r = phi i32 [ %h, %call ], [ 5, %entry ]
  ret i32 %r
}

define i32 @broken(i32 %x) {
  ret i32 %missing
}

define amdgpu_kernel void @last(i32 %i) !dbg !5 {
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %i, !dbg !6
  store i32 9, ptr addrspace(3) %slot, align 4, !dbg !6
  ret void
}

attributes #0 = { alwaysinline }
!0 = !{i32 0, i32 100}
!2 = !DIFile(filename: "a.cl", directory: "")
!3 = distinct !DISubprogram(name: "helper", file: !2, line: 1)
!4 = !DILocation(line: 2, column: 3, scope: !3)
!5 = distinct !DISubprogram(name: "last", file: !2, line: 8)
!6 = !DILocation(line: 9, column: 3, scope: !5)
"#;

fn job(document: Document, set: &Arc<PatternSet>) -> Job {
    Job::with_set(document, &TargetFlags::default(), set.clone()).unwrap()
}

fn outcome(compilation: &Compilation) -> impl PartialEq + std::fmt::Debug {
    let document = compilation.job().document();
    let lines = 1..document.text().lines().count();
    let places: Vec<_> = lines
        .map(|line| (document.function_at(line), document.debug_info().source_line(line)))
        .collect();
    (compilation.assembly(), compilation.diagnostics(), places)
}

#[test]
fn an_edited_module_compiles_like_a_fresh_one() {
    let (mut random, cancel) = (fastrand::Rng::with_seed(2), Cancel::default());
    let set = Arc::new(patterns::load(&bundle, "gcn.ron", &LoadOptions::default()).unwrap());
    for _ in 0..rounds(100) {
        let mut earlier = job(Document::parse("a.ll", MODULE), &set).compile_output(&cancel);
        for _ in 0..3 {
            let text = edit(earlier.job().document().text(), &mut random);
            let fresh = job(Document::parse("a.ll", &text), &set).compile_output(&cancel);
            earlier = job(earlier.job().document().edited(&text), &set)
                .compile_output_after(&earlier, &cancel);
            assert_eq!(outcome(&earlier), outcome(&fresh), "{text}");
        }
    }
}
