use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Where files come from: the bundle, the disk, a git revision or unsaved edits.
pub trait SourceProvider: Sync {
    /// The text at `path`, whose separator is `/`. A missing file is [`io::ErrorKind::NotFound`],
    /// which lets an include search go on to the next folder.
    fn read(&self, path: &str) -> io::Result<String>;
}

impl<F: Fn(&str) -> io::Result<String> + Sync> SourceProvider for F {
    fn read(&self, path: &str) -> io::Result<String> {
        self(path)
    }
}

/// A flag by which another thread stops long work. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
