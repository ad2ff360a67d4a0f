//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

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
    let mut builder = tempfile::Builder::new();
    // The default is for the owner alone. This leaves it to the umask, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.as_file_mut().write_all(contents)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
        // What is replaced must not be gone before its successor is on the disk.
        file.as_file().sync_data()?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
