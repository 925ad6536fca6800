//! `drift`: docs pages against the lock.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::args::DriftArgs;
use super::print;
use crate::drift::Drift;
use crate::drift::lock::{self, Lock};
use crate::suite::{Inputs, Suite, files};

pub fn drift(args: &DriftArgs) -> anyhow::Result<u8> {
    let folder = args
        .suite
        .folder
        .as_deref()
        .or(args.accept.then_some(Path::new(".")));
    let files = files::of_suite(folder).context(
        "the lock belongs to a suite; `relay-conformance export DIR` writes one for --suite DIR",
    )?;
    let lock = files
        .iter()
        .find(|file| file.name == lock::PATH)
        .map(|file| Lock::read(&file.source))
        .transpose()?;
    let suite = Suite::load(Inputs {
        suite: folder,
        ..Inputs::default()
    })?;
    let drift = Drift::measure(&suite, lock.unwrap_or_default(), &args.paths)?;
    print(&drift);
    if let Some(path) = &args.skeleton {
        match drift.skeleton() {
            Some(skeleton) => {
                let written = std::fs::File::create_new(path)
                    .and_then(|mut file| file.write_all(skeleton.as_bytes()));
                written.with_context(|| format!("cannot write {}", path.display()))?;
                print(format_args!("wrote {}\n", path.display()));
            }
            None => print("nothing is new, so there is no skeleton\n"),
        }
    }
    let Some(path) = folder
        .filter(|_| args.accept)
        .map(|folder| folder.join(lock::PATH))
    else {
        return Ok(u8::from(!drift.is_empty()));
    };
    let lock = drift.accepted();
    crate::report::replace(&path, |out| lock.write(out))?;
    print(format_args!("updated {}\n", path.display()));
    Ok(0)
}
