//! The one place that changes users' files. A file is replaced whole, or left as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

/// The kernel gives up on a chain of links at about this length too.
const MOST_LINKS: usize = 40;

/// Files that are written together: none changes until all are ready.
#[derive(Default)]
pub struct Batch {
    staged: Vec<(PathBuf, Staged)>,
    /// To be removed if the batch is given up, innermost last.
    new_folders: Vec<PathBuf>,
}

enum Staged {
    /// Written to a file in the same folder, which a rename puts in place.
    Beside {
        temporary: TempPath,
        destination: PathBuf,
    },
    /// For a device, a pipe or a file with several names, which a rename would cut off.
    InPlace(Vec<u8>),
}

impl Batch {
    pub fn add(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let staged = self
            .stage(path, write)
            .with_context(|| cannot_write(path))?;
        self.staged.push((path.to_owned(), staged));
        Ok(())
    }

    /// Refuses to replace anything.
    pub fn add_new(&mut self, path: &Path, text: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            fs::symlink_metadata(path).is_err(),
            "{}: it exists already",
            cannot_write(path)
        );
        self.add(path, |out| out.write_all(text.as_bytes()))
    }

    fn stage(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Staged> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(Metadata::is_dir) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let is_special = |old: &Metadata| !old.is_file() || has_other_names(old);
        if old.as_ref().is_some_and(is_special) || is_a_stream(path) {
            let mut content = Vec::new();
            write(&mut content)?;
            return Ok(Staged::InPlace(content));
        }
        let destination = follow_links(path);
        let folder = folder_of(&destination);
        self.create_folders(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = &old {
            copy_owner(old, file.as_file());
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::with_capacity(64 << 10, &mut file);
        write(&mut out)?;
        out.into_inner()?;
        Ok(Staged::Beside {
            temporary: file.into_temp_path(),
            destination,
        })
    }

    /// Notes which of them are new, so that they can be removed again.
    fn create_folders(&mut self, innermost: &Path) -> io::Result<()> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let missing: Vec<&Path> = innermost.ancestors().take_while(is_missing).collect();
        self.new_folders
            .extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(innermost)
    }

    pub fn commit(mut self) -> anyhow::Result<()> {
        for (path, staged) in std::mem::take(&mut self.staged) {
            let written = match staged {
                Staged::Beside {
                    temporary,
                    destination,
                } => temporary.persist(destination).map_err(|error| error.error),
                Staged::InPlace(content) if is_a_stream(&path) => append_bytes(&path, &content),
                Staged::InPlace(content) => fs::write(&path, content),
            };
            written.with_context(|| cannot_write(&path))?;
        }
        self.new_folders.clear();
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.staged.clear();
        for folder in self.new_folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut batch = Batch::default();
    batch.add(path, write)?;
    batch.commit()
}

pub fn append(path: &Path, text: &str) -> anyhow::Result<()> {
    append_bytes(path, text.as_bytes()).with_context(|| cannot_write(path))
}

/// Takes a file's content off the disk. Where removing it would lose a link or an unusual mode, it is emptied.
pub fn take(path: &Path) -> Option<Vec<u8>> {
    let old = fs::metadata(path).ok()?;
    if !old.is_file() || is_a_stream(path) {
        return None;
    }
    let content = fs::read(path).ok();
    // Whatever prevents this also prevents writing, and is reported then.
    let _ = if path.is_symlink() || has_other_names(&old) || has_unusual_mode(&old) {
        fs::write(path, "")
    } else {
        fs::remove_file(path)
    };
    content
}

/// For a file that the harness made, and that has no other name or mode to keep.
pub fn remove(path: &Path) {
    let _ = fs::remove_file(path);
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let (Some(a), Some(b)) = (resolve(a), resolve(b)) else {
        return false;
    };
    a == b || (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}

/// Like `canonicalize`, but part by part, since a folder on the way may be yet to be made.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(follow_links(path)).ok()?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Some(resolved)
}

/// Whether it is one of the process's own streams, such as /dev/stdout, which may be a file that holds more.
pub fn is_a_stream(path: &Path) -> bool {
    links_from(path).any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc/self/fd"))
}

fn append_bytes(path: &Path, bytes: &[u8]) -> io::Result<()> {
    File::options()
        .create(true)
        .append(true)
        .open(path)?
        .write_all(bytes)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A path, and each one that its symbolic links lead to.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS)
}

fn follow_links(path: &Path) -> PathBuf {
    links_from(path).last().unwrap_or_default()
}

#[cfg(unix)]
pub use self::unix::make_executable;
#[cfg(unix)]
use self::unix::{copy_owner, has_other_names, has_unusual_mode};

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Metadata, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    /// For its owner. Where that fails, `sh FILE` still works.
    pub fn make_executable(path: &Path) {
        let _ = fs::metadata(path).and_then(|file| {
            fs::set_permissions(path, Permissions::from_mode(file.mode() | 0o100))
        });
    }

    pub fn has_other_names(file: &Metadata) -> bool {
        file.nlink() > 1
    }

    pub fn has_unusual_mode(file: &Metadata) -> bool {
        file.mode() & 0o777 != 0o644
    }

    /// Only root may give a file away, and only root is likely to be writing someone else's.
    pub fn copy_owner(old: &Metadata, new: &File) {
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn has_unusual_mode(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) {}

#[cfg(not(unix))]
pub fn make_executable(_: &Path) {}
