//! Finds the pattern set that a name stands for: bundled, on the disk, or in a git revision.

mod bundle;
mod cache;
mod checkout;
mod code;
pub mod enclosed;
mod git;
mod release;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use isel_engine::patterns::{self, LoadError, LoadOptions, PatternSet};
use isel_engine::source::SourceProvider;

pub use bundle::{
    PREFIX as BUNDLED_PREFIX, description, names as bundled_names, read as bundled_file,
};
pub use checkout::Checkout;
#[cfg(feature = "gui")]
pub use checkout::{NamedRevision, Target};
pub use code::compare;
pub use release::Release;

use crate::files;

/// What a SET argument names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetName<'a> {
    Bundled(&'a str),
    /// A manifest or the root of an LLVM target, on the disk or at a git revision.
    File {
        path: &'a str,
        revision: Option<&'a str>,
    },
}

impl SetName<'_> {
    pub fn parse(name: &str) -> SetName<'_> {
        let ends = [".td@", ".ron@"].map(|mark| name.find(mark).map(|at| at + mark.len()));
        match ends.into_iter().flatten().min() {
            Some(end) => SetName::File { path: &name[..end - 1], revision: Some(&name[end..]) },
            None if name.ends_with(".td") || name.ends_with(".ron") => {
                SetName::File { path: name, revision: None }
            }
            None => SetName::Bundled(name),
        }
    }
}

pub fn load(name: &str) -> Result<Arc<PatternSet>, LoadError> {
    load_with(name, &LoadOptions::default())
}

/// A set without edits comes from the cache if its files are unchanged.
pub fn load_with(name: &str, options: &LoadOptions) -> Result<Arc<PatternSet>, LoadError> {
    match SetName::parse(name) {
        SetName::Bundled(name) => load_bundled(name, options),
        SetName::File { path, revision } => {
            let path = files::display_path(Path::new(path));
            let revision = revision.map(|revision| git::Revision::open(&path, revision));
            let revision = revision.transpose().map_err(LoadError::new)?;
            let own = |path: &str| match &revision {
                Some(revision) => revision.read(path),
                None => enclosed::read(path),
            };
            let release = Release::under(&own, &path).unwrap_or(Release::CURRENT);
            let provider = |path: &str| match path.strip_prefix(bundle::PREFIX) {
                Some(path) => bundle::read(&release.qualify(path)),
                None => own(path),
            };
            let absolute = std::path::absolute(name).unwrap_or_default();
            build(&format!("{name} {}", absolute.display()), &provider, &path, options)
        }
    }
}

/// The bundled set `name` as the release had it that the set `other` is built on. Compared with
/// that, `other` shows its own edits and not what has changed in the bundle since.
pub fn as_known_to(name: &str, other: &str) -> String {
    let (SetName::Bundled(name), SetName::File { path, revision: None }) =
        (SetName::parse(name), SetName::parse(other))
    else {
        return name.to_owned();
    };
    let release = Release::under(&files::disk, &files::display_path(Path::new(path)));
    release.unwrap_or(Release::CURRENT).qualify(name)
}

/// How a revision on the disk names the bundled set `name` as its base.
#[cfg(feature = "gui")]
pub fn bundled_base(name: &str) -> Result<String, String> {
    Ok(format!("{}{}", bundle::PREFIX, bundle::manifest_path(name)?))
}

/// Whether `path` is that of a bundled file.
pub fn is_bundled_file(path: &str) -> bool {
    bundle::read(path).is_ok()
}

/// Bundled sets cannot change, so a process loads each only once.
fn load_bundled(name: &str, options: &LoadOptions) -> Result<Arc<PatternSet>, LoadError> {
    static LOADED: LazyLock<Mutex<HashMap<String, Arc<PatternSet>>>> =
        LazyLock::new(Mutex::default);
    let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let path = bundle::manifest_path(name).map_err(LoadError::new)?;
    if is_being_edited(options) {
        return build(&path, &bundle::read, &path, options);
    }
    if let Some(set) = loaded().get(&path) {
        return Ok(set.clone());
    }
    // An entry is tied to the build, and the files are part of that, so it need not list them.
    let from_source = |_: &dyn SourceProvider| patterns::load(&bundle::read, &path, options);
    let set = cache::get_or_build(&path, &bundle::read, from_source)?;
    Ok(loaded().entry(path).or_insert(set.into()).clone())
}

fn is_being_edited(options: &LoadOptions) -> bool {
    !options.edits.is_empty() || options.workspace.is_some()
}

fn build(
    cache_key: &str,
    provider: &dyn SourceProvider,
    path: &str,
    options: &LoadOptions,
) -> Result<Arc<PatternSet>, LoadError> {
    let from_source = |provider: &dyn SourceProvider| {
        if path.ends_with(".td") {
            let family = patterns::upstream_family(path)?;
            patterns::load_upstream_with(provider, path, || load(family.name()), options)
        } else {
            patterns::load(provider, path, options)
        }
    };
    let set = match is_being_edited(options) {
        true => from_source(provider),
        false => cache::get_or_build(cache_key, provider, from_source),
    };
    set.map(Arc::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_the_first_revision_mark() {
        let file = |path, revision| SetName::File { path, revision };
        assert_eq!(SetName::parse("nvptx@f16x2-before"), SetName::Bundled("nvptx@f16x2-before"));
        assert_eq!(SetName::parse("my@home/nvptx@a.ron"), file("my@home/nvptx@a.ron", None));
        assert_eq!(SetName::parse("NVPTX.td@x.ron@{1}"), file("NVPTX.td", Some("x.ron@{1}")));
    }
}
