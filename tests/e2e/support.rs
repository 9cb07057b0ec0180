//! Running the binary, and writing packs for it.

use std::fs;
use std::path::Path;
use std::process::Command;

use quarrel_host::Loader;
use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const BINARY: &str = env!("CARGO_BIN_EXE_quarrel");

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The events of a `--json` run that succeeded.
    pub fn events(&self) -> Vec<Value> {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// What starts a program of this build: its path, after the emulator that `.ci/cross` names. Wine
/// starts a Windows program by itself.
pub fn launcher(program: &str) -> Vec<String> {
    let runner = std::env::var("QUARREL_RUNNER").ok().filter(|_| cfg!(unix));
    runner.into_iter().chain([program.into()]).collect()
}

pub fn launch(program: &str) -> Command {
    let words = launcher(program);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// The binary, to be run in `folder`.
pub fn command(folder: impl AsRef<Path>) -> Command {
    let mut command = launch(BINARY);
    // The packs that a developer has installed must not reach a test.
    command.env("QUARREL_PACKS", folder.as_ref().join(".installed")).current_dir(folder);
    command
}

pub fn quarrel(folder: impl AsRef<Path>, args: &[&str]) -> Output {
    let output = command(&folder).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// A temporary folder that holds these files.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, text)| write(folder.path().join(path), text));
    folder
}

pub fn write(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The names of the folders in one of the project's.
pub fn folders_in(path: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(ROOT).join(path)).unwrap().map(Result::unwrap);
    let mut names: Vec<_> = entries
        .filter(|entry| entry.path().is_dir())
        .map(|entry| entry.file_name().into_string().unwrap())
        .filter(|name| !name.starts_with('.'))
        .collect();
    names.sort();
    names
}

/// The files beneath one of the project's folders, in order of their paths within it.
pub fn files_in(path: &str) -> Vec<(String, Vec<u8>)> {
    let root = Path::new(ROOT).join(path);
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let within = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            files.push((within, fs::read(path).unwrap()));
        }
    }
    files
}

/// A temporary folder with a copy of a shipped pack in it.
pub fn copy_of(pack: &str) -> TempDir {
    let home = folder(&[]);
    for (path, bytes) in files_in(&format!("content/{pack}")) {
        let copy = home.path().join(pack).join(path);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    home
}

/// A loader with no packs but `std`.
pub fn loader() -> Loader {
    Loader::default()
}
