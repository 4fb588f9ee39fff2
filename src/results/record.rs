//! Telling files by their content.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::formats::results::FileRecord;

impl FileRecord {
    /// The record of `bytes` as the file `path`.
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        Hashing { inner: (), hasher: Sha256::new_with_prefix(bytes) }.record(path)
    }

    /// The record of the regular file `name` in `folder`, if there is one.
    pub(super) fn of_file(folder: &Path, name: &str) -> Option<Self> {
        let (path, mut sink) =
            (Some(folder.join(name)).filter(|path| path.is_file())?, Hashing::new(io::sink()));
        io::copy(&mut File::open(path).ok()?, &mut sink).ok()?;
        Some(sink.record(Path::new(name)))
    }
}

/// A reader or writer that hashes what passes through it.
pub(super) struct Hashing<T> {
    inner: T,
    hasher: Sha256,
}

impl<T> Hashing<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, hasher: Sha256::new() }
    }

    /// The record of all that has passed, as the file `path`.
    pub fn record(self, path: &Path) -> FileRecord {
        let sha256 = self.hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        FileRecord { path: path.display().to_string(), sha256 }
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..read]);
        Ok(read)
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
