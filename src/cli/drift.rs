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
    let folder = match &args.suite.folder {
        Some(folder) => Some(folder.as_path()),
        // The built-in suite cannot be written to.
        None if args.accept => Some(Path::new(".")),
        None => None,
    };
    let files = files::of_suite(folder).context(
        "the lock belongs to a suite; `relay-conformance export DIR` writes one for --suite DIR",
    )?;
    let suite = Suite::load(Inputs {
        suite: folder,
        ..args.suite.inputs()
    })?;
    let revision = suite.revisions.chosen();
    let (lock, locked_revision) =
        Lock::newest(&files, &suite.revisions)?.unwrap_or((Lock::default(), revision));
    let drift = Drift::measure(&suite, lock, &Ignore::of(&files)?, &args.paths)?;
    if locked_revision != revision {
        print(format_args!(
            "{revision} has no lock yet, so this compares with that of {locked_revision}\n\n"
        ));
    }
    print(drift.report(args.all));
    let code = u8::from(!drift.is_empty() && !args.accept);
    let mut batch = Batch::default();
    // It is printed only once the files are written.
    let mut done = String::new();
    if let Some(path) = &args.skeleton {
        match drift.skeleton() {
            Some(skeleton) => {
                batch.add_new(path, &skeleton)?;
                done += &format!("wrote {}\n", path.display());
            }
            None => done += "nothing is new, so there is no skeleton\n",
        }
    }
    if args.accept
        && let Some(folder) = folder
    {
        let path = folder.join(suite.revisions.lock_of(revision));
        let mut lock = Vec::new();
        let (accepted, summary) = drift.accept();
        accepted.write(&mut lock)?;
        ensure!(
            lock.len() as u64 <= source::MAX_BYTES,
            "the lock would be larger than the limit of 16 MiB"
        );
        batch.add(&path, |out| out.write_all(&lock))?;
        done += &format!("{summary}updated {}\n", path.display());
    }
    batch.commit()?;
    print(done);
    Ok(code)
}
