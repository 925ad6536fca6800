//! `drift`: docs pages against the lock.

use std::path::Path;

use anyhow::{Context, ensure};

use super::args::DriftArgs;
use super::output::print;
use crate::disk::Batch;
use crate::drift::lock::Lock;
use crate::drift::{Drift, Ignore};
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
    let suite = Suite::load(Inputs {
        suite: folder,
        ..args.suite.inputs()
    })?;
    let revision = suite.revisions.chosen();
    let (lock, locked) =
        Lock::newest(&files, &suite.revisions)?.unwrap_or((Lock::default(), revision));
    let drift = Drift::measure(&suite, lock, &Ignore::of(&files)?, &args.paths)?;
    if locked != revision {
        print(format_args!(
            "{revision} has no lock yet, so this compares with that of {locked}\n\n"
        ));
    }
    print(drift.report(args.all));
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
        .map(|folder| folder.join(suite.revisions.lock_of(revision)))
    {
        let mut lock = Vec::new();
        let (accepted, ties) = drift.accept();
        accepted.write(&mut lock)?;
        ensure!(
            lock.len() as u64 <= source::MAX_BYTES,
            "the lock would be larger than the limit of 16 MiB"
        );
        batch.add(&path, |out| out.write_all(&lock))?;
        done += &format!("{ties}updated {}\n", path.display());
    }
    batch.commit()?;
    print(done);
    Ok(code)
}
