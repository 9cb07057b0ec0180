//! `quarrel bundle`, `keygen` and `verify`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use quarrel_host::internal::{Output, SecretKey, make_bundle};
use quarrel_host::{Bundle, Limits};

use crate::files::{BUNDLE, PUBLIC_KEY, SECRET_KEY, file_error, files_of, printer};
use crate::flags::loading::Locking;
use crate::outcome::{Failure, Outcome, printable};

/// Make a pack into one zip file, which is accepted wherever a PACK is
#[derive(Args)]
pub struct Make {
    /// A folder, a bundle, or a pack's name
    pack: String,
    /// Where to write it
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Carry the packs that it depends on as well
    #[arg(long)]
    with_deps: bool,
    /// Sign it with a secret key from `quarrel keygen`
    #[arg(long, value_name = "FILE")]
    sign: Option<PathBuf>,
    /// Check it beside this pack, such as a dependency that lies elsewhere; repeatable
    #[arg(long = "pack", value_name = "PACK")]
    packs: Vec<String>,
    #[command(flatten)]
    locking: Locking,
}

impl Make {
    pub fn execute(self) -> Outcome {
        let key = self.sign.as_deref().map(secret_key).transpose()?;
        let loader = self.locking.loader().with_packs(&self.packs);
        let with_pack = loader.clone().with_packs([&self.pack]);
        let out = Output::claim(&self.out, &BUNDLE, files_of(&with_pack))?;
        let bytes = make_bundle(&loader, &self.pack, self.with_deps, key.as_ref())?;
        let bundle = Bundle::open(&bytes, &Limits::default())?;
        out.write(&bytes)?;
        show(printer([&out]), &self.out, &bundle)
    }
}

fn secret_key(path: &Path) -> io::Result<SecretKey> {
    let text = fs::read_to_string(path).map_err(file_error("read", path))?;
    let wrong = "it is no Ed25519 secret key; `quarrel keygen` makes one";
    SecretKey::from_pem(&text).ok_or_else(|| file_error("sign with", path)(io::Error::other(wrong)))
}

/// Says what a bundle holds, and who signed it.
pub fn show(mut out: impl Write, path: &Path, bundle: &Bundle) -> Outcome {
    let signed = bundle.signer().map_or("not signed".into(), |key| format!("signed by {key}"));
    let mut text = format!("{}: {signed}\n", path.display());
    for pack in bundle.packs() {
        text += &format!("  {} {}  {}\n", pack.name, pack.version, pack.hash);
    }
    Ok(write!(out, "{}", printable(&text))?)
}

/// Make a key for signing bundles, and print its public half
#[derive(Args)]
pub struct Keygen {
    /// Where to write the secret key. The public one goes in FILE.pub
    file: PathBuf,
}

impl Keygen {
    pub fn execute(self) -> Outcome {
        let secret = Output::claim(&self.file, &SECRET_KEY, [])?;
        let public = Output::claim(&self.file.with_added_extension("pub"), &PUBLIC_KEY, [])?;
        let key = SecretKey::generate()?;
        let line = key.public_key() + "\n";
        secret.write(key.to_pem().as_bytes())?;
        // Half a pair would stand in the way of the next try.
        public.write(line.as_bytes()).inspect_err(|_| _ = fs::remove_file(&self.file))?;
        Ok(write!(io::stdout(), "{line}")?)
    }
}

/// Whose bundles to accept.
#[derive(Args)]
pub struct Trust {
    /// Refuse it unless this public key, or the one in this file, signed it; repeatable
    #[arg(long = "trust", value_name = "KEY")]
    keys: Vec<String>,
}

impl Trust {
    pub fn check(&self, bundle: &Bundle) -> Outcome {
        if self.keys.is_empty() {
            return Ok(());
        }
        let read = |key: &String| match key.chars().all(|c| c.is_ascii_hexdigit()) {
            true => Ok(key.clone()),
            false => fs::read_to_string(key).map_err(file_error("read", Path::new(key))),
        };
        let keys: Vec<_> = self.keys.iter().map(read).collect::<Result<_, _>>()?;
        bundle.check_signer(&keys).map_err(Failure::from)
    }
}

/// Check that a bundle is whole and unaltered, and say what it holds and who signed it
#[derive(Args)]
pub struct Verify {
    /// The bundle
    file: PathBuf,
    #[command(flatten)]
    trust: Trust,
}

impl Verify {
    pub fn execute(self) -> Outcome {
        let bundle = Bundle::read(&self.file, &Limits::default())?;
        self.trust.check(&bundle)?;
        show(io::stdout(), &self.file, &bundle)
    }
}
