//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

/// Gives `path` these contents, unless it has them. A file that exists keeps its permissions,
/// and a link keeps pointing at its file.
pub(crate) fn write(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    replace(path, contents.as_ref()).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {}", path.display(), crate::source::cause(&error)))
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&path).ok();
    match &existing {
        // Renaming over a device or a pipe would destroy it.
        Some(other) if !other.is_file() => return fs::write(path, contents),
        Some(file) if file.len() == contents.len() as u64 && fs::read(&path)? == contents => return Ok(()),
        Some(file) if file.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let fill = |mut file: &File| {
        file.write_all(contents)?;
        // What is replaced must not be gone before its successor is on the disk.
        existing.iter().try_for_each(|old| file.set_permissions(old.permissions()).and_then(|()| file.sync_data()))
    };
    let whole = named_when_whole(folder, fill).or_else(|_| named_at_once(folder, fill))?;
    whole.persist(path).map_err(|failure| failure.error)
}

/// A temporary file of which a kill leaves nothing behind. Not every file system has them.
#[cfg(target_os = "linux")]
fn named_when_whole(folder: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let file = File::from(open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, 0o666.into())?);
    fill(&file)?;
    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(Builder::new().make_in(folder, link)?.into_temp_path())
}

#[cfg(not(target_os = "linux"))]
fn named_when_whole(_: &Path, _: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    Err(io::ErrorKind::Unsupported.into())
}

fn named_at_once(folder: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    // The crate's own files are for the owner alone. This one follows the umask, as any new file does.
    let file = Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(file.as_file())?;
    Ok(file.into_temp_path())
}
