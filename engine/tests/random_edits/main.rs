//! Random edits to an LLVM target, judged by `diff` and by llvm-tblgen. Wherever a back end prints
//! something else, the verdict must not be "no functional change". The one exception is the
//! text of the matchers, where the report shows that a pattern is respelled and selects the same.

mod edit;
mod oracle;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs, io};

use isel_engine::patterns::{self, LoadOptions, PatternSet};
use isel_engine::review::{Subject, Verdict, compare};
use isel_engine::source::Cancel;

use edit::Edit;
use oracle::Oracle;

const COMMON_BACK_ENDS: &str = "instr-info asm-writer dag-isel register-info subtarget";

struct Target<'a> {
    /// The root file, in `lib/Target/NAME` of the tree.
    root: String,
    /// The folder that stands for the tree's `include`.
    include: &'a str,
    /// The file that declares the target's own intrinsics, if one does.
    intrinsics: &'a str,
    tblgen: &'a str,
    back_ends: String,
}

impl Target<'_> {
    fn load(&self, edits: &[&Edit]) -> Option<Arc<PatternSet>> {
        let bundle = |path: &str| {
            let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
            text.map(str::to_owned).ok_or(io::Error::from(io::ErrorKind::NotFound))
        };
        let manifest = format!("{}.ron", patterns::upstream_family(&self.root).unwrap().name());
        static BUNDLED: std::sync::Mutex<BTreeMap<String, Arc<PatternSet>>> =
            std::sync::Mutex::new(BTreeMap::new());
        let options = LoadOptions::default();
        let load = |name: &String| Arc::new(patterns::load(&bundle, name, &options).unwrap());
        let bundled = BUNDLED.lock().unwrap().entry(manifest).or_insert_with_key(load).clone();
        let provider = |path: &str| {
            // Reading the other targets' intrinsics would take most of the time.
            let name = path.rsplit('/').next().unwrap();
            if name.starts_with("Intrinsics") && ![self.intrinsics, "Intrinsics.td"].contains(&name)
            {
                return Ok(String::new());
            }
            let real = match path.split_once("/include/llvm/") {
                Some((_, header)) => format!("{}/llvm/{header}", self.include),
                None => path.to_owned(),
            };
            Ok(edit::apply(path, &fs::read_to_string(real)?, edits))
        };
        patterns::load_upstream(&provider, &self.root, &bundled, &options).ok().map(Arc::new)
    }

    /// Makes edits until `wanted` of them have loaded.
    fn check(&self, wanted: usize) {
        let old = self.load(&[]).expect("the target loads");
        assert!(old.unread_patterns().is_empty());
        let folder = Path::new(&self.root).parent().unwrap().to_str().unwrap();
        let files = old.source_map().files().map(|(_, file)| (file.path(), &**file.text()));
        let is_own = |path: &str| {
            path.starts_with(folder) || path.ends_with(&format!("/{}", self.intrinsics))
        };
        let files: Vec<_> =
            files.filter(|(path, _)| path.ends_with(".td") && is_own(path)).collect();

        let (mut tally, mut passed, mut differing) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut respelled = Vec::new();
        let mut edits = edit::random(&files, 1);
        while tally.values().sum::<usize>() < wanted {
            let edit = edits.next().expect("there are enough places to edit");
            let Some(new) = self.load(&[&edit]) else { continue };
            let review = compare(&old, &new, &Cancel::default()).unwrap();
            let (verdict, mut changes) =
                (review.verdict, review.groups.iter().flat_map(|it| &it.changes));
            println!("{verdict}: {edit}");
            *tally.entry(verdict.to_string()).or_insert(0) += 1;
            match verdict {
                Verdict::NoFunctionalChange if changes.any(|it| it.subject == Subject::Pattern) => {
                    respelled.push(edit)
                }
                Verdict::NoFunctionalChange => passed.push(edit),
                Verdict::Differs => differing.push(edit),
                _ => {}
            }
        }
        println!("{}: {tally:?}, of which {} respell patterns", self.root, respelled.len());
        assert!((1..wanted * 2 / 3).contains(&passed.len()), "the edits are all of one kind");

        let oracle = Oracle::new(self, &files);
        assert!(
            differing.iter().any(|edit| oracle.sees(edit)),
            "llvm-tblgen is not given the edits"
        );
        let mut wrong = Vec::new();
        for back_end in self.back_ends.split_whitespace() {
            let respelled = respelled.iter().filter(|_| !back_end.ends_with("-isel"));
            wrong.extend(oracle.seen_by(back_end, &Vec::from_iter(passed.iter().chain(respelled))));
        }
        assert!(wrong.is_empty(), "llvm-tblgen sees these:\n{}", wrong.join("\n"));
    }
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-dev"]
fn a_small_target() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/random_edits/lib/Target/NVPTX/NVPTX.td");
    let more = "asm-matcher callingconv disassembler emitter searchable-tables";
    let back_ends = format!("{COMMON_BACK_ENDS} {more}");
    Target {
        root: root.into(),
        include: "/usr/include/llvm-22",
        intrinsics: "",
        tblgen: "llvm-tblgen-22",
        back_ends,
    }
    .check(40);
}

/// `LLVM_TREE` is the `llvm` folder of a checkout, and `LLVM_TBLGEN` that version's program.
/// `BACK_ENDS` may name fewer than the target's build runs.
fn check_tree(root: &str, more_back_ends: &str, edits: usize) {
    let (Ok(tree), Ok(tblgen)) = (env::var("LLVM_TREE"), env::var("LLVM_TBLGEN")) else {
        return println!("skipped: LLVM_TREE and LLVM_TBLGEN are not set");
    };
    let (root, include) = (format!("{tree}/lib/Target/{root}"), format!("{tree}/include"));
    let back_ends = env::var("BACK_ENDS").unwrap_or(format!("{COMMON_BACK_ENDS} {more_back_ends}"));
    let intrinsics =
        if root.ends_with("NVPTX.td") { "IntrinsicsNVVM.td" } else { "IntrinsicsAMDGPU.td" };
    Target { root, intrinsics, include: &include, tblgen: &tblgen, back_ends }.check(edits);
}

#[test]
#[ignore = "needs a tree of LLVM"]
fn llvm_nvptx() {
    check_tree("NVPTX/NVPTX.td", "intrinsic-impl", 170);
}

#[test]
#[ignore = "needs a tree of LLVM"]
fn llvm_r600() {
    check_tree("AMDGPU/R600.td", "callingconv dfa-packetizer emitter intrinsic-impl", 100);
}

#[test]
#[ignore = "needs a tree of LLVM"]
fn llvm_amdgpu() {
    let more = "asm-matcher callingconv disassembler emitter global-isel intrinsic-impl \
                pseudo-lowering register-bank searchable-tables";
    check_tree("AMDGPU/AMDGPU.td", more, 30);
}
