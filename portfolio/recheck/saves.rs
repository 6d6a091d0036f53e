//! Noticing that files are written, replaced, created or deleted.
//!
//! Editors save by renaming a new file over the old one, which ends a watch on the file itself. So it is the
//! folders that are watched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

pub(crate) struct Saves {
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    /// Each file as the system will name it, and as it was given.
    files: Vec<(PathBuf, PathBuf)>,
    /// Whether a folder came or went, so that its watch may be void.
    folders_changed: bool,
}

impl Saves {
    /// `tell` is called, on another thread, with each file that may have changed.
    pub fn new(tell: impl Fn(&Path) + Send + 'static) -> notify::Result<Self> {
        let shared = Arc::<Mutex<Shared>>::default();
        let on_thread = shared.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else { return };
            let Shared { files, folders_changed } = &mut *lock(&on_thread);
            for (real, given) in &*files {
                if event.need_rescan() || event.paths.iter().any(|path| real.starts_with(path)) {
                    *folders_changed |= !event.paths.contains(real);
                    tell(given);
                }
            }
        })?;
        Ok(Self { watcher, folders: BTreeSet::new(), shared })
    }

    /// Watches these files, which need not exist, and no others. Call it again after each change and before
    /// reading: a folder or a link may have been replaced.
    pub fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) -> notify::Result<()> {
        let (mut named, mut folders) = (Vec::new(), BTreeSet::new());
        for given in files {
            let spellings = [Some(given.clone()), given.canonicalize().ok()];
            for (folder, real) in spellings.iter().flatten().filter_map(|path| locate(path)) {
                folders.insert(folder);
                named.push((real, given.clone()));
            }
        }
        let before =
            std::mem::replace(&mut *lock(&self.shared), Shared { files: named, folders_changed: false });

        let is_kept = |folder: &PathBuf| !before.folders_changed && folders.contains(folder);
        for folder in self.folders.extract_if(.., |folder| !is_kept(folder)) {
            _ = self.watcher.unwatch(&folder);
        }
        let mut result = Ok(());
        for folder in &folders - &self.folders {
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => _ = self.folders.insert(folder),
                Err(error) => result = Err(error),
            }
        }
        result
    }
}

/// The nearest folder above the file that exists, and the file's path by way of it, both free of links.
fn locate(file: &Path) -> Option<(PathBuf, PathBuf)> {
    let file = std::path::absolute(file).ok()?;
    file.ancestors().skip(1).find_map(|above| {
        let folder = above.canonicalize().ok()?;
        let real = folder.join(file.strip_prefix(above).ok()?);
        Some((folder, real))
    })
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
