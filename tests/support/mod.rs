//! What the test crates share: finding data, and running the program.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};

use assert_cmd::assert::Assert;

/// The path of `name` in the published data, which is not ours to ship.
///
/// Without `BOOLSIEVE_DATA` this says that the test is skipped, and gives `None`.
pub fn published(name: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("BOOLSIEVE_DATA") else {
        // Written directly, since the test harness hides what `eprintln!` prints in a passing test.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr()
            .write_all(format!("SKIPPED {test}: BOOLSIEVE_DATA is not set\n").as_bytes())
            .unwrap();
        return None;
    };
    Some(Path::new(&folder).join(name))
}

/// The path of `name` in the project's own `datasets`.
pub fn dataset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets").join(name)
}

/// A scratch folder in which the program runs. Results go to `out` in it.
pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies the files of `folder` in, so that commands can name them briefly.
    pub fn copy_from(&self, folder: &Path) -> &Self {
        for entry in
            std::fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            self.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn run_args(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Assert {
        assert_cmd::Command::new(env!("CARGO_BIN_EXE_boolsieve"))
            .current_dir(self.0.path())
            .args(args)
            .assert()
    }

    /// Runs the program with the space-separated `args`.
    pub fn run(&self, args: &str) -> Assert {
        self.run_args(args.split_whitespace())
    }

    /// Runs a command that must succeed, and gives what it printed.
    pub fn succeed(&self, args: &str) -> String {
        String::from_utf8(self.run(args).success().get_output().stdout.clone()).unwrap()
    }

    /// Runs a command that must refuse its input, with a message that has all of `words`.
    #[track_caller]
    pub fn refuse(&self, args: &str, words: &[&str]) {
        let message = String::from_utf8(self.run(args).code(1).get_output().stderr.clone()).unwrap();
        for word in words {
            assert!(message.contains(word), "`{word}` is not in: {message}");
        }
    }
}
