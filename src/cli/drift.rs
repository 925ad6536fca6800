//! `drift`: docs pages against the lock.

use std::path::Path;

use anyhow::{Context, ensure};

use super::args::DriftArgs;
use super::output::print;
use crate::disk::Batch;
use crate::drift::Drift;
use crate::drift::lock::{self, Lock};
use crate::source;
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
        ..args.suite.inputs()
    })?;
    let drift = Drift::measure(&suite, lock.unwrap_or_default(), &args.paths)?;
    print(&drift);
    let code = u8::from(!drift.is_empty() && !args.accept);
    let (mut batch, mut done) = (Batch::default(), String::new());
    if let Some(path) = &args.skeleton {
        match drift.skeleton() {
            Some(skeleton) => {
                batch.add_new(path, &skeleton)?;
                done += &format!("wrote {}\n", path.display());
            }
            None => done += "nothing is new, so there is no skeleton\n",
        }
    }
    if let Some(path) = folder
        .filter(|_| args.accept)
        .map(|folder| folder.join(lock::PATH))
    {
        let mut lock = Vec::new();
        drift.accepted().write(&mut lock)?;
        ensure!(
            lock.len() as u64 <= source::MAX_BYTES,
            "the lock would be larger than the limit of 16 MiB"
        );
        batch.add(&path, |out| out.write_all(&lock))?;
        done += &format!("updated {}\n", path.display());
    }
    batch.commit()?;
    print(done);
    Ok(code)
}
