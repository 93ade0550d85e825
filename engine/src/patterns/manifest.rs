//! Manifests, and revisions that change a few files of a base. `docs/pattern-sets.md` has the format.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use super::platform::{Family, KeptFields};
use super::ron_file::RonFile;
use crate::source::{Diagnostic, SourceMap, SourceProvider, normalize};

/// How many revisions may stand on one another. It also ends a cycle of bases.
const MAX_BASES: usize = 32;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ManifestFile {
    version: u32,
    base: Option<String>,
    description: String,
    family: Option<Family>,
    roots: Vec<String>,
    include: Vec<String>,
    defines: Vec<String>,
    instruction_fields: Vec<String>,
    register_class_fields: Vec<String>,
    constants: BTreeMap<String, i64>,
    upstream_queries: BTreeMap<String, String>,
    upstream: Option<String>,
    cpus: Option<String>,
    legality: Option<String>,
    replace: BTreeMap<String, String>,
    edits: Vec<Edit>,
}

/// Replaces every `old` in `file`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    old: String,
    new: String,
}

/// A manifest with its bases merged in. Paths are the provider's.
#[derive(Default)]
pub(super) struct Manifest {
    /// That of the manifest that has no base, whose files the revisions only change.
    pub version: u32,
    pub family: Family,
    pub description: String,
    /// The folder of the manifest that has no base.
    pub folder: String,
    pub roots: Vec<String>,
    pub include_dirs: Vec<String>,
    pub defines: Vec<String>,
    pub kept_fields: KeptFields,
    pub constants: BTreeMap<String, i64>,
    pub upstream_queries: BTreeMap<String, String>,
    /// The adapter for LLVM's own patterns.
    pub upstream: Option<String>,
    pub cpus: String,
    pub legality: String,
    /// The text that revisions give to files of the base, by the base's path.
    pub revised: BTreeMap<String, String>,
}

impl Manifest {
    pub fn load(
        provider: &dyn SourceProvider,
        path: &str,
        sources: &mut SourceMap,
    ) -> Result<Manifest, Diagnostic> {
        Self::load_within(provider, &join_path("", path), sources, MAX_BASES)
    }

    fn load_within(
        provider: &dyn SourceProvider,
        path: &str,
        sources: &mut SourceMap,
        bases_left: usize,
    ) -> Result<Manifest, Diagnostic> {
        let file = RonFile::read(provider, path, sources)?;
        let own: ManifestFile = file.parse()?;
        let folder = folder_of(path);
        let mut manifest = match &own.base {
            Some(_) if bases_left == 0 => {
                let message = format!("bases form a cycle, or a chain of more than {MAX_BASES}");
                return Err(file.error("base", message));
            }
            Some(base) => {
                Self::load_within(provider, &join_path(folder, base), sources, bases_left - 1)?
            }
            None => {
                let stated = [
                    ("family", own.family.is_some()),
                    ("roots", !own.roots.is_empty()),
                    ("cpus", own.cpus.is_some()),
                    ("legality", own.legality.is_some()),
                ];
                if let Some((field, _)) = stated.iter().find(|(_, is_stated)| !is_stated) {
                    return Err(file.error("", format!("a manifest needs `{field}`, or a `base`")));
                }
                let folder = folder.to_owned();
                Manifest {
                    include_dirs: vec![folder.clone()],
                    folder,
                    version: own.version,
                    ..Manifest::default()
                }
            }
        };
        manifest.revise(&own, &file, folder, provider)?;
        manifest.extend(own, folder);
        Ok(manifest)
    }

    fn extend(&mut self, own: ManifestFile, folder: &str) {
        let locate = |path: &String| join_path(folder, path);
        self.family = own.family.unwrap_or(self.family);
        self.description = own.description;
        self.roots.extend(own.roots.iter().map(locate));
        self.include_dirs.extend(own.include.iter().map(locate));
        self.defines.extend(own.defines);
        self.kept_fields.instructions.extend(own.instruction_fields);
        self.kept_fields.register_classes.extend(own.register_class_fields);
        self.constants.extend(own.constants);
        self.upstream_queries.extend(own.upstream_queries);
        self.upstream = own.upstream.as_ref().map(locate).or(self.upstream.take());
        if let Some(path) = &own.cpus {
            self.cpus = locate(path);
        }
        if let Some(path) = &own.legality {
            self.legality = locate(path);
        }
    }

    fn revise(
        &mut self,
        own: &ManifestFile,
        file: &RonFile,
        folder: &str,
        provider: &dyn SourceProvider,
    ) -> Result<(), Diagnostic> {
        let unreadable =
            |name: &str, error| file.error(name, format!("cannot read {name}: {error}"));
        for (name, replacement) in &own.replace {
            let path = join_path(&self.folder, name);
            // A misspelt name would otherwise leave the base as it is, in silence.
            self.read(provider, &path).map_err(|error| unreadable(name, error))?;
            let text = provider.read(&join_path(folder, replacement));
            self.revised.insert(path, text.map_err(|error| unreadable(replacement, error))?);
        }
        for Edit { file: name, old, new } in &own.edits {
            let path = join_path(&self.folder, name);
            let text = normalize(&self.read(provider, &path).map_err(|e| unreadable(name, e))?);
            if old.is_empty() || !text.contains(old) {
                let first_line = old.lines().next().unwrap_or_default();
                return Err(file.error(first_line, format!("{name} does not contain `{old}`")));
            }
            self.revised.insert(path, text.replace(old, new));
        }
        Ok(())
    }

    /// A file as this revision has it.
    pub fn read(&self, provider: &dyn SourceProvider, path: &str) -> io::Result<String> {
        match self.revised.get(&join_path("", path)) {
            Some(text) => Ok(text.clone()),
            None => provider.read(path),
        }
    }
}

pub(super) fn folder_of(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => "",
    }
}

/// Joins and resolves `.` and `..` by the text alone, as a git tree or the bundle needs.
pub fn join_path(folder: &str, path: &str) -> String {
    let is_absolute =
        path.starts_with('/') || path.split('/').next().is_some_and(|first| first.ends_with(':'));
    let folder = if is_absolute { "" } else { folder };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let root = if folder.starts_with('/') || path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}
