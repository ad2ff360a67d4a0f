//! Writes files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::{Builder, TempPath};

/// Gives `path` these contents, unless it has them. A file that exists keeps its permissions,
/// and a link keeps pointing at its file.
pub(crate) fn write(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    replace(path, contents.as_ref(), None).map_err(|error| unwritable(path, &error))
}

/// Like [`write`], for new contents that were made from the `old` ones. Fails if the file no longer has those.
pub(crate) fn update(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    replace(path, new, Some(old)).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!(
            "cannot write {}: {}",
            path.display(),
            crate::base::wording::cause(error)
        ),
    )
}

/// The file that writing to `path` would make or replace, even through a dangling link or a folder yet to be made.
pub(crate) fn destination(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    resolved(
        &std::path::absolute(path).unwrap_or_default(),
        &mut (0..MOST_LINKS),
    )
}

fn resolved(path: &Path, links: &mut std::ops::Range<usize>) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(part);
        real = match fs::read_link(&next) {
            Ok(target) if links.next().is_some() => resolved(&real.join(target), links),
            _ => next,
        };
    }
    // On some systems a file has several spellings, as in upper and lower case.
    fs::canonicalize(&real).unwrap_or(real)
}

/// Whether `path` names something that the caller has opened for this process. A file behind it is the caller's.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    let is_among = |path: &Path, names: [&str; 2]| names.iter().any(|name| path == Path::new(name));
    is_among(path, ["/dev/stdout", "/dev/stderr"])
        || path
            .parent()
            .is_some_and(|folder| is_among(folder, ["/dev/fd", "/proc/self/fd"]))
}

/// Writes on from where a stream stands. A reader that has closed it has seen enough.
fn pass_on(path: &Path, contents: &[u8]) -> io::Result<()> {
    let written = match path
        .file_name()
        .and_then(|name| name.to_str())
        .filter(|_| is_descriptor(path))
    {
        Some("stdout" | "1") => io::stdout()
            .write_all(contents)
            .and_then(|()| io::stdout().flush()),
        Some("stderr" | "2") => io::stderr().write_all(contents),
        _ => File::options().append(true).open(path)?.write_all(contents),
    };
    written.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(error)
        }
    })
}

fn replace(path: &Path, contents: &[u8], expected: Option<&[u8]>) -> io::Result<()> {
    // Renaming over a device or a pipe would destroy it.
    if is_descriptor(path) || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return pass_on(path, contents);
    }
    let path = destination(path);
    let existing = fs::metadata(&path).ok();
    match &existing {
        Some(other) if !other.is_file() => return pass_on(&path, contents),
        Some(file) if file.len() == contents.len() as u64 && fs::read(&path)? == contents => {
            return Ok(());
        }
        Some(file) if file.permissions().readonly() => {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        _ => {}
    }
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let fill = |mut file: &File| {
        file.write_all(contents)?;
        // What is replaced must not be gone before its successor is on the disk.
        existing.iter().try_for_each(|old| {
            file.set_permissions(old.permissions())
                .and_then(|()| file.sync_data())
        })
    };
    let whole = named_when_whole(folder, fill).or_else(|_| named_at_once(folder, fill))?;
    // This comes last, because filling and syncing take most of the time in which another program could write.
    if let Some(expected) = expected
        && fs::read(&path)? != expected
    {
        return Err(io::Error::new(
            io::ErrorKind::ResourceBusy,
            "it has changed since it was read",
        ));
    }
    whole.persist(path).map_err(|failure| failure.error)
}

/// A temporary file of which a kill leaves nothing behind. Not every file system has them.
#[cfg(target_os = "linux")]
fn named_when_whole(folder: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let file = File::from(open(
        folder,
        OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
        0o666.into(),
    )?);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_spares_a_file_that_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("graph.py");
        fs::write(&path, "old, and more").unwrap();
        assert!(
            update(&path, b"old", b"new")
                .unwrap_err()
                .to_string()
                .ends_with("it has changed since it was read")
        );
        assert_eq!(
            (
                fs::read(&path).unwrap(),
                fs::read_dir(&folder).unwrap().count()
            ),
            (b"old, and more".into(), 1)
        );
        update(&path, b"old, and more", b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }
}
