//! From a manifest, or the root of an LLVM target, to a [`PatternSet`].

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{Cursor, Read, Seek};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::checkout::Checkout;
use super::compile::Compiled;
use super::contract::{self, Upgrade};
use super::cpus::CpuTable;
use super::fragment::Fragment;
use super::ledger;
use super::legality::LegalityRules;
use super::manifest::{Manifest, folder_of, join_path};
use super::platform::{Family, KeptFields, Platform};
use super::ron_file::RonFile;
use super::subtarget::Subtarget;
use super::upstream::{Adapter, Joining};
use super::workspace::{self, Loaded, Workspace};
use super::{Deferred, PatternSet};
use crate::dag::RegClassId;
use crate::source::{Cancel, Diagnostic, SourceMap, SourceProvider};
use crate::tablegen::{self, Outline, Progress, RecordId, Records};

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct LoadOptions<'a> {
    /// Unsaved text, by the path that a file has in [`PatternSet::source_map`].
    pub edits: BTreeMap<String, String>,
    pub cancel: Cancel,
    pub progress: Option<&'a (dyn Fn(Progress<'_>) + Sync)>,
    /// Makes a load after a small edit many times faster. The set is the same either way.
    pub workspace: Option<&'a Workspace>,
}

/// Why a set does not load, with the files read so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadError {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

impl LoadError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { diagnostics: vec![Diagnostic::error(None, message)], sources: SourceMap::default() }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> =
            self.diagnostics.iter().map(|error| error.render(&self.sources)).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

impl std::error::Error for LoadError {}

/// Loads the manifest or revision at `path`.
pub fn load(
    provider: &dyn SourceProvider,
    path: &str,
    options: &LoadOptions,
) -> Result<PatternSet, LoadError> {
    with_sources(|sources| {
        let edited = |path: &str| options.edit(path).map_or_else(|| provider.read(path), Ok);
        let manifest = Manifest::load(&edited, path, sources).map_err(only)?;
        let revised =
            |path: &str| options.edit(path).map_or_else(|| manifest.read(provider, path), Ok);
        let mut kept = options.workspace.map(Workspace::lock);
        if let Some(kept) = &mut kept
            && let Some(instructions) =
                workspace::revise(kept, path, &revised, &options.for_tablegen(&manifest))
            && let Some(Loaded { compiled, records, stale, .. }) = &mut **kept
            && contract::rebind(&mut compiled.set, records, &instructions).is_ok()
        {
            stale.clear();
            *sources = compiled.set.source_map().clone();
            return Ok(compiled.set.clone());
        }

        let upgrade = Upgrade::from_version(manifest.family, manifest.version);
        let mut platform = read_platform(&revised, &manifest, sources).map_err(only)?;
        if let Some(upgrade) = &upgrade {
            upgrade.add_queries(&mut platform.cpus);
        }
        let levels = check_levels(&platform, &manifest.cpus).map_err(only)?;
        let (records, outline) = read_records(&revised, &manifest, options, sources)?;
        let mut compiled = Compiled::new(&records, &manifest.kept_fields, FxHashSet::default())?;
        let set = &mut compiled.set;
        let classes = set.register_classes.iter().enumerate();
        let classes: Vec<_> =
            classes.map(|(at, class)| (&*class.name, RegClassId::new(at))).collect();
        let file = RonFile::read(&revised, &manifest.legality, sources).map_err(only)?;
        platform.legality = LegalityRules::parse(&file, &classes, &levels).map_err(only)?;
        (set.platform, set.sources) = (platform, sources.clone().into());
        contract::bind(set, &records, upgrade.as_ref()).map_err(only)?;
        // An upgrade changes patterns after they are read, and a revision would not do that again.
        let Some(kept) = kept.as_mut().filter(|_| upgrade.is_none()) else {
            return Ok(compiled.set);
        };
        let (set, path) = (set.clone(), path.to_owned());
        **kept = Some(Loaded {
            path,
            records: records.into(),
            outline,
            compiled,
            stale: FxHashSet::default(),
        });
        Ok(set)
    })
}

/// The family of the LLVM target whose root is `path`, going by the file's name.
pub fn upstream_family(path: &str) -> Result<Family, LoadError> {
    match path.rsplit('/').next() {
        Some("NVPTX.td") => Ok(Family::Nvptx),
        Some("AMDGPU.td") => Ok(Family::Gcn),
        Some("R600.td") => Ok(Family::R600),
        _ => Err(LoadError::new(format!(
            "{path} is not the root of an LLVM target; name NVPTX.td, AMDGPU.td or R600.td, or \
             the .ron manifest of a set"
        ))),
    }
}

/// Loads LLVM's own patterns from `llvm/lib/Target/NAME/ROOT.td`. Their fragments are linked with
/// the checkout's C++. `bundled`, a set of the same family, gives the CPUs that the back end knows.
pub fn load_upstream(
    provider: &dyn SourceProvider,
    path: &str,
    bundled: &PatternSet,
    options: &LoadOptions,
) -> Result<PatternSet, LoadError> {
    load_upstream_with(provider, path, || Ok(Arc::new(bundled.clone())), options)
}

/// [`load_upstream`] for a bundled set that has yet to be loaded. Both load at the same time.
pub fn load_upstream_with(
    provider: &dyn SourceProvider,
    path: &str,
    load_bundled: impl FnOnce() -> Result<Arc<PatternSet>, LoadError> + Send,
    options: &LoadOptions,
) -> Result<PatternSet, LoadError> {
    let root = join_path("", path);
    let folder = folder_of(&root);
    let llvm = join_path(folder, "../../..");
    let include = join_path(&llvm, "include");
    if let Err(error) = provider.read(&root) {
        return Err(LoadError::new(format!("cannot read {root}: {error}")));
    }
    let target = join_path(&include, "llvm/Target/Target.td");
    if let Err(error) = provider.read(&target) {
        return Err(LoadError::new(format!("{root} is not in an LLVM tree: {target}: {error}")));
    }
    let manifest = Manifest {
        include_dirs: vec![folder.to_owned(), include, join_path(folder, "..")],
        roots: [vec![root.clone()], further_roots(provider, &root)].concat(),
        kept_fields: KeptFields {
            instructions: ["TSFlags", "Mnemonic", "AsmOperands"].map(str::to_owned).into(),
            ..KeptFields::default()
        },
        ..Manifest::default()
    };
    let edited = |path: &str| options.edit(path).map_or_else(|| provider.read(path), Ok);
    let (mut own, mut kept) = (None, options.workspace.map(Workspace::lock));
    let kept = kept.as_deref_mut().unwrap_or(&mut own);
    let (read, bundled) =
        rayon::join(|| read_tree(&edited, &manifest, options, kept), load_bundled);
    let ((), bundled) = (read?, bundled?);
    let Loaded { records, compiled, stale, .. } = kept.as_mut().expect("it was revised or loaded");
    stale.clear();

    let mut set = match options.workspace {
        Some(_) => compiled.set.clone(),
        None => std::mem::take(&mut compiled.set),
    };
    let family = bundled.platform.family;
    let checkout = Checkout::read(&edited, folder, family, records, &mut set.sources);
    checkout.link_set(&mut set);
    set.platform = Platform {
        family,
        checkout,
        folder: llvm,
        is_upstream: true,
        constants: bundled.platform.constants.clone(),
        cpus: bundled.platform.cpus.clone(),
        ..Platform::default()
    };
    let (tree, records, unread) = (Arc::new(set.clone()), records.clone(), compiled.unread.clone());
    set.joining = Joining::of(tree.clone(), bundled);
    set.ledger = Deferred::new(move || {
        let (sources, checkout) = (tree.source_map(), &tree.platform.checkout);
        vec![ledger::read(&records, sources, checkout, family, &unread)].into()
    });
    // Nothing has to wait until this is freed.
    rayon::spawn(move || drop(own));
    Ok(set)
}

/// Makes `kept` the tree's TableGen files as they are now.
fn read_tree(
    provider: &dyn SourceProvider,
    manifest: &Manifest,
    options: &LoadOptions,
    kept: &mut Option<Loaded>,
) -> Result<(), LoadError> {
    let root = &manifest.roots[0];
    if workspace::revise(kept, root, provider, &options.for_tablegen(manifest)).is_some() {
        return Ok(());
    }
    let mut sources = SourceMap::default();
    let read =
        read_records(provider, manifest, options, &mut sources).and_then(|(records, outline)| {
            let aside = of_further_roots(&records, manifest, &sources);
            let mut compiled = Compiled::new(&records, &manifest.kept_fields, aside)?;
            compiled.set.sources = sources.clone().into();
            let (path, stale) = (root.clone(), FxHashSet::default());
            Ok(Loaded { path, records: records.into(), outline, compiled, stale })
        });
    *kept = Some(read.map_err(|diagnostics| LoadError { diagnostics, sources })?);
    Ok(())
}

/// The patterns under a further root are GlobalISel's alone.
fn of_further_roots(
    records: &Records,
    manifest: &Manifest,
    sources: &SourceMap,
) -> FxHashSet<RecordId> {
    let is_root = |path: &str| manifest.roots[1..].iter().any(|root| root == path);
    let Some((first, _)) = sources.files().find(|(_, file)| is_root(file.path())) else {
        return FxHashSet::default();
    };
    let patterns = records.derived_from("Pattern");
    let aside = patterns.filter(|it| it.chain().iter().any(|step| step.span.file >= first));
    aside.map(|record| record.id()).collect()
}

/// The other files that a target's build gives to llvm-tblgen and that include `root`, such as the
/// one with GlobalISel's records.
fn further_roots(provider: &dyn SourceProvider, root: &str) -> Vec<String> {
    let (folder, name) = (folder_of(root), root.rsplit('/').next().unwrap_or(root));
    let build = provider.read(&join_path(folder, "CMakeLists.txt")).unwrap_or_default();
    let named = build.split("LLVM_TARGET_DEFINITIONS").skip(1);
    let named = named.filter_map(|rest| rest.split(')').next()).map(|it| it.trim().to_owned());
    let names: BTreeSet<String> = named.chain([name.replace(".td", "GISel.td")]).collect();
    let includes_root = |path: &String| {
        provider.read(path).is_ok_and(|it| it.contains(&format!("include \"{name}\"")))
    };
    names
        .iter()
        .filter(|&it| it != name)
        .map(|it| join_path(folder, it))
        .filter(includes_root)
        .collect()
}

/// The `description` of a manifest, without loading its set.
pub fn describe(provider: &dyn SourceProvider, path: &str) -> Option<String> {
    Some(Manifest::load(provider, path, &mut SourceMap::default()).ok()?.description)
}

impl<'a> LoadOptions<'a> {
    fn for_tablegen(&self, manifest: &Manifest) -> tablegen::Options<'a> {
        tablegen::Options {
            include_dirs: manifest.include_dirs.clone(),
            defines: manifest.defines.clone(),
            cancel: self.cancel.clone(),
            progress: self.progress,
        }
    }

    fn edit(&self, path: &str) -> Option<String> {
        self.edits.get(path).cloned()
    }
}

impl PatternSet {
    pub fn family(&self) -> Family {
        self.platform.family
    }

    /// Whether these are LLVM's own patterns. See [`PatternSet::can_compile`].
    pub fn is_upstream(&self) -> bool {
        self.platform.is_upstream
    }

    /// Every file of the set, manifests included.
    pub fn source_map(&self) -> &SourceMap {
        &self.sources
    }

    /// A file's path without the set's own folder: the same in every revision and every copy.
    pub fn relative_path<'a>(&self, path: &'a str) -> &'a str {
        let within =
            path.strip_prefix(&self.platform.folder).and_then(|rest| rest.strip_prefix('/'));
        within.unwrap_or(path)
    }

    /// For a cache. Only the same build of the engine can read the bytes back.
    pub fn to_bytes(&self) -> Vec<u8> {
        rayon::join(|| self.ledger.force(), || self.joining.force());
        super::model::encode(self)
    }

    /// `None` if the bytes are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<PatternSet> {
        Self::from_reader(Cursor::new(bytes.to_vec()))
    }

    /// [`PatternSet::from_bytes`] for the bytes from the reader's position on. The set keeps the
    /// reader and fetches each pattern when it is first needed, so the bytes must not change.
    pub fn from_reader(reader: impl Read + Seek + Send + 'static) -> Option<PatternSet> {
        super::model::decode(reader)
    }
}

fn only(diagnostic: Diagnostic) -> Vec<Diagnostic> {
    vec![diagnostic]
}

/// Gives the files that `build` read to its set, or to its errors.
fn with_sources(
    build: impl FnOnce(&mut SourceMap) -> Result<PatternSet, Vec<Diagnostic>>,
) -> Result<PatternSet, LoadError> {
    let mut sources = SourceMap::default();
    match build(&mut sources) {
        Ok(mut set) => {
            set.sources = sources.into();
            Ok(set)
        }
        Err(diagnostics) => Err(LoadError { diagnostics, sources }),
    }
}

fn read_platform(
    provider: &dyn SourceProvider,
    manifest: &Manifest,
    sources: &mut SourceMap,
) -> Result<Platform, Diagnostic> {
    let queries = manifest.upstream_queries.iter();
    let read_adapter = |path: &String| Adapter::parse(&RonFile::read(provider, path, sources)?);
    let adapter = manifest.upstream.as_ref().map(read_adapter).transpose()?;
    Ok(Platform {
        family: manifest.family,
        description: manifest.description.clone(),
        folder: manifest.folder.clone(),
        constants: manifest.constants.clone(),
        upstream_queries: queries
            .map(|(name, code)| (name.clone(), Fragment::parse(code, None)))
            .collect(),
        adapter,
        cpus: CpuTable::parse(&RonFile::read(provider, &manifest.cpus, sources)?)?,
        ..Platform::default()
    })
}

/// Every CPU must resolve, so that a mistake in a derived query shows at once.
fn check_levels(platform: &Platform, path: &str) -> Result<Vec<Subtarget>, Diagnostic> {
    let levels = platform.cpus.cpus.iter().map(|cpu| Subtarget::plain(platform, &cpu.name));
    levels
        .collect::<Result<_, _>>()
        .map_err(|why| Diagnostic::error(None, format!("{path}: {why}")))
}

fn read_records(
    provider: &dyn SourceProvider,
    manifest: &Manifest,
    options: &LoadOptions,
    sources: &mut SourceMap,
) -> Result<(Records, Outline), Vec<Diagnostic>> {
    let (reading, is_outlined) = (options.for_tablegen(manifest), options.workspace.is_some());
    tablegen::load_outlined(provider, &manifest.roots, &reading, sources, is_outlined).map_err(only)
}
