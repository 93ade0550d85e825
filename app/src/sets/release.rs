//! How saved work outlives changes to the bundled pattern files.
//!
//! An edit means something only against the text that it was made on. So the pattern folder of each
//! earlier release stays in the program, as `release-1/` and so on, and a saved file's `version`
//! says which folder it edits. The engine in turn compiles with a set of any version.

use isel_engine::patterns::join_path;
use isel_engine::source::SourceProvider;
use serde::Deserialize;

use super::bundle::PREFIX;

/// The engine refuses a longer chain of bases, and a cycle, with a proper message.
const MAX_BASES: usize = 64;

/// A release's bundled files, by the format version that it saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release(u32);

impl Release {
    /// Explorations and revisions are saved with this version.
    pub const CURRENT: Release = Release(2);

    pub fn of_version(version: u32) -> Option<Release> {
        (1..=Self::CURRENT.0).contains(&version).then_some(Release(version))
    }

    pub fn version(self) -> u32 {
        self.0
    }

    /// What this release called `name`, a bundled file or set, is called today.
    pub fn qualify(self, name: &str) -> String {
        if self == Self::CURRENT || Self::split(name).0 != Self::CURRENT {
            return name.to_owned();
        }
        format!("release-{}/{name}", self.0)
    }

    /// The reverse of [`Release::qualify`].
    pub fn split(name: &str) -> (Release, &str) {
        let earlier = name.strip_prefix("release-").and_then(|rest| {
            let (version, name) = rest.split_once('/')?;
            let release = Self::of_version(version.parse().ok()?)?;
            (release != Self::CURRENT).then_some((release, name))
        });
        earlier.unwrap_or((Self::CURRENT, name))
    }

    /// The release whose files the manifest at `path` is built on, or is a copy of. `None` if a
    /// manifest on the way is broken; loading it says how.
    pub(super) fn under(provider: &dyn SourceProvider, path: &str) -> Option<Release> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
            #[serde(default)]
            base: Option<String>,
        }
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let mut path = path.to_owned();
        for _ in 0..MAX_BASES {
            let text = isel_engine::source::normalize(&provider.read(&path).ok()?);
            let Header { version, base } = options.from_str(&text).ok()?;
            let release = Self::of_version(version)?;
            let Some(base) = base else { return Some(release) };
            if let Some(bundled) = base.strip_prefix(PREFIX) {
                return Some(Self::split(&release.qualify(bundled)).0);
            }
            path = join_path(&join_path(&path, ".."), &base);
        }
        None
    }
}
