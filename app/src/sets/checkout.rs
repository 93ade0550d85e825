//! A git checkout of LLVM: its targets, its revisions, and the review of a change to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use isel_engine::patterns::{LoadError, PatternSet};
use isel_engine::report::Document;
use isel_engine::review::CheckoutReview;
use isel_engine::source::Cancel;
use rayon::prelude::*;

use super::{code, git};
use crate::files;

/// A target that can be reviewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Also the name of its root file.
    pub name: &'static str,
    folder: &'static str,
    /// What follows `Intrinsics` in the name of the file that declares its own.
    intrinsics: &'static str,
}

const TARGETS: [Target; 3] = [
    Target { name: "NVPTX", folder: "NVPTX", intrinsics: "NVVM" },
    Target { name: "AMDGPU", folder: "AMDGPU", intrinsics: "AMDGPU" },
    Target { name: "R600", folder: "AMDGPU", intrinsics: "AMDGPU" },
];

/// Without a base, a change is measured from the first of these that exists.
const MAIN_BRANCHES: [&str; 5] = ["upstream/main", "origin/main", "main", "master", "HEAD"];

/// How many of the latest commits are offered beside the branches and tags.
#[cfg(feature = "gui")]
const RECENT_COMMITS: &str = "--max-count=200";

#[cfg(feature = "gui")]
pub struct NamedRevision {
    /// A heading for a list.
    pub kind: &'static str,
    pub name: String,
    pub subject: String,
}

/// Errors are messages.
#[derive(Clone, Debug)]
pub struct Checkout {
    top: PathBuf,
    /// The way from the top to LLVM's own folder: `llvm/`, or nothing.
    llvm: &'static str,
}

/// The two ends of a change. Without `head`, it ends at the work tree.
#[derive(Clone, Debug)]
pub struct Range {
    base: String,
    head: Option<String>,
    /// As a report names them.
    pub labels: [String; 2],
}

impl Checkout {
    /// The checkout that holds `folder`.
    pub fn find(folder: &Path) -> Result<Checkout, String> {
        let shown = std::path::absolute(folder).unwrap_or(folder.to_owned());
        let refuse =
            |cause| format!("{} is not in a git checkout of LLVM: {cause}", shown.display());
        let top =
            PathBuf::from(git::ask(folder, &["rev-parse", "--show-toplevel"]).map_err(refuse)?);
        let llvm = ["llvm/", ""].into_iter().find(|it| top.join(it).join("lib/Target").is_dir());
        let llvm =
            llvm.ok_or_else(|| refuse("the repository has no llvm/lib/Target".to_owned()))?;
        Ok(Checkout { top, llvm })
    }

    /// The way from the top to LLVM's own folder.
    #[cfg(feature = "gui")]
    pub fn llvm_folder(&self) -> &'static str {
        self.llvm
    }

    /// Those that the work tree has.
    pub fn targets(&self) -> Vec<Target> {
        TARGETS.into_iter().filter(|&it| Path::new(&self.set_name(it, None)).is_file()).collect()
    }

    /// The SET arguments for a target at the two ends of a change.
    pub fn set_names(&self, target: Target, range: &Range) -> [String; 2] {
        [Some(&*range.base), range.head.as_deref()].map(|revision| self.set_name(target, revision))
    }

    fn set_name(&self, target: Target, revision: Option<&str>) -> String {
        let root = self.top.join(format!("{}{}.td", self.folder(target), target.name));
        files::display_path(&root) + &revision.map_or(String::new(), |it| format!("@{it}"))
    }

    fn folder(&self, target: Target) -> String {
        format!("{}lib/Target/{}/", self.llvm, target.folder)
    }

    fn commit(&self, name: &str) -> Result<String, String> {
        let wanted = format!("{name}^{{commit}}");
        git::ask(&self.top, &["rev-parse", "--verify", "--end-of-options", &wanted])
            .map_err(|_| format!("`{name}` is not a revision of {}", self.top.display()))
    }

    pub fn main_branch(&self) -> &'static str {
        MAIN_BRANCHES.into_iter().find(|name| self.commit(name).is_ok()).unwrap_or("HEAD")
    }

    /// Branches, tags and commits, each the newest first.
    #[cfg(feature = "gui")]
    pub fn revisions(&self) -> Result<Vec<NamedRevision>, String> {
        let refs = ["for-each-ref", "--sort=-creatordate", "--format=%(refname:short) %(subject)"];
        let questions = [
            ("Branches", [&refs[..], &["refs/heads", "refs/remotes"]].concat()),
            ("Tags", [&refs[..], &["refs/tags"]].concat()),
            ("Commits", vec!["log", RECENT_COMMITS, "--no-show-signature", "--format=%h %s"]),
        ];
        let mut revisions = Vec::new();
        for (kind, arguments) in questions {
            for line in git::ask(&self.top, &arguments)?.lines() {
                let (name, subject) = line.split_once(' ').unwrap_or((line, ""));
                revisions.push(NamedRevision { kind, name: name.into(), subject: subject.into() });
            }
        }
        Ok(revisions)
    }

    /// As far as the paths of the changed files tell.
    #[cfg(feature = "gui")]
    pub fn first_changed_target(&self, range: &Range) -> Option<Target> {
        let changed = self.changed_files(range).ok()?;
        self.targets().into_iter().find(|&it| changed.iter().any(|path| self.may_affect(it, path)))
    }

    /// Reads `BASE`, `BASE...HEAD` or `BASE..HEAD`. As with a pull request, all but the last start
    /// where the two histories part.
    pub fn range(&self, text: Option<&str>) -> Result<Range, String> {
        let text = text.unwrap_or_else(|| self.main_branch());
        let ends = text.split_once("...").or_else(|| text.split_once(".."));
        let or_head = |name| Some(name).filter(|name: &&str| !name.is_empty()).unwrap_or("HEAD");
        let (base, head) = ends.map_or((text, None), |(base, head)| (base, Some(or_head(head))));
        let base = or_head(base);
        let (mut start, end) = (self.commit(base)?, self.commit(head.unwrap_or("HEAD"))?);
        let mut label = base.to_owned();
        if ends.is_none() || text.contains("...") {
            let fork = git::ask(&self.top, &["merge-base", &start, &end]).map_err(|_| {
                let head = head.unwrap_or("HEAD");
                format!(
                    "`{base}` and `{head}` have no common ancestor here; fetch more history, or \
                     write `{base}..{head}`"
                )
            })?;
            if fork != start {
                label = format!("{fork:.12}, the fork from {base}");
            }
            start = fork;
        }
        let labels = [label, head.unwrap_or("the work tree").to_owned()];
        Ok(Range { base: start, head: head.map(|_| end), labels })
    }

    /// From the top of the repository.
    fn changed_files(&self, range: &Range) -> Result<Vec<String>, String> {
        let mut arguments = vec!["diff", "--name-only", "--no-renames", "-z", &range.base];
        arguments.extend(range.head.as_deref());
        arguments.push("--");
        let mut listing = git::ask(&self.top, &arguments)?;
        if range.head.is_none() {
            let [lib, include] = ["lib", "include"].map(|it| format!("{}{it}", self.llvm));
            let untracked = ["ls-files", "--others", "--exclude-standard", "-z", &lib, &include];
            listing += &git::ask(&self.top, &untracked)?;
        }
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Whether a changed file may bear on the target, as far as its path tells.
    fn may_affect(&self, target: Target, path: &str) -> bool {
        let Some(header) = path.strip_prefix(&format!("{}include/llvm/", self.llvm)) else {
            return path.starts_with(&self.folder(target));
        };
        match header.strip_prefix("IR/Intrinsics").and_then(|it| it.strip_suffix(".td")) {
            Some(owner) => owner.is_empty() || owner.starts_with(target.intrinsics),
            None => true,
        }
    }

    /// The target's `.ll` tests at the end of the change.
    fn lit_tests(&self, target: Target, range: &Range) -> Result<Vec<Document>, LoadError> {
        let folder = format!("{}test/CodeGen/{}", self.llvm, target.folder);
        let absolute = self.top.join(&folder);
        if !absolute.is_dir() {
            return Ok(Vec::new());
        }
        let tests =
            code::read_files(&absolute, range.head.as_deref(), |path| path.ends_with(".ll"))
                .map_err(|why| LoadError::new(format!("cannot read {folder}: {why}")))?;
        let parse =
            |(path, text): (&String, &String)| Document::parse(&format!("{folder}/{path}"), text);
        Ok(tests.par_iter().map(parse).collect())
    }

    /// Reviews each target that the change affects. `load` is given SET arguments.
    pub fn review(
        &self,
        range: &Range,
        load: &dyn Fn(&str) -> Result<Arc<PatternSet>, LoadError>,
        cancel: &Cancel,
    ) -> Result<CheckoutReview, LoadError> {
        let mut changed = self.changed_files(range).map_err(LoadError::new)?;
        let in_sources = |path: &String| {
            ["lib/", "include/"].iter().any(|it| path.starts_with(&format!("{}{it}", self.llvm)))
        };
        changed.retain(|path| code::is_code(path) || path.ends_with(".td") && in_sources(path));
        let (mut whole, mut left) = (CheckoutReview::default(), changed.clone());
        for target in self.targets() {
            if !changed.iter().any(|path| self.may_affect(target, path)) {
                continue;
            }
            let names = self.set_names(target, range);
            let reads = |set: &PatternSet, path: &str| {
                let mut files = set.source_map().files().map(|it| set.relative_path(it.1.path()));
                path.strip_prefix(self.llvm).is_some_and(|path| files.any(|it| it == path))
            };
            // R600 shares its folder with AMDGPU, which has listed the C++ by now.
            let is_own_code =
                |path: &str| code::is_code(path) && path.starts_with(&self.folder(target));
            // A file that only the new revision reads is included by one that has changed.
            let old = load(&names[0])?;
            if !changed.iter().any(|it| reads(&old, it)) && !left.iter().any(|it| is_own_code(it)) {
                continue;
            }
            let sets = [old, load(&names[1])?];
            let mut review = code::compare([&names[0], &names[1]], &sets, cancel)?;
            review.find_new_lints(cancel);
            review.find_witnesses(cancel);
            review.run_lit_tests(&self.lit_tests(target, range)?, cancel);
            left.retain(|path| !is_own_code(path) && !sets.iter().any(|set| reads(set, path)));
            whole.targets.insert(target.name.to_owned(), review);
        }
        (whole.other_code, whole.unread_files) = left.into_iter().partition(|it| code::is_code(it));
        Ok(whole)
    }
}
