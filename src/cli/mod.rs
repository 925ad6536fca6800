//! Arguments in, exit code out.

mod again;
mod args;
mod coverage;
mod doctor;
mod drift;
mod explore;
mod found;
pub mod libtest;
mod list;
mod merge;
mod output;
mod plan;
mod progress;
mod publish;
mod revision;
mod run;
mod session;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, Format, WhichSuite};
use self::output::print;
use crate::disk::Batch;
use crate::reference::{Revision, Server};
use crate::suite::{self, Inputs, Revisions, Suite};
use crate::target::{self, CONTROL_TOKEN};
use crate::text;

pub fn main() -> ExitCode {
    let (code, may_have_written) = match Cli::try_parse() {
        Ok(Cli { command }) => {
            let writes_files = command.writes_files();
            let code = dispatch(command).unwrap_or_else(|error| {
                output::complain(format!("{error:#}"));
                2
            });
            (code, writes_files)
        }
        Err(error) => (output::explain_usage(error), false),
    };
    // Exit code 2 says that nothing on disk has changed.
    ExitCode::from(
        match (output::complain_of_lost_output(), may_have_written) {
            (true, false) => 2,
            (true, true) if code == 0 => 3,
            _ => code,
        },
    )
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    // Steps inside actions inside steps recurse, as deep as the limits of nesting allow.
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(32 << 20)
        .build()
}

fn block_on(work: impl Future<Output = anyhow::Result<u8>>) -> anyhow::Result<u8> {
    let runtime = runtime()?;
    let code = runtime.block_on(work);
    runtime.shutdown_background();
    code
}

fn dispatch(command: Command) -> anyhow::Result<u8> {
    match command {
        Command::Run(args) => return block_on(run::run(*args)),
        Command::Explore(args) => return block_on(explore::explore(*args)),
        Command::Doctor(args) => return block_on(doctor::doctor(*args)),
        Command::Drift(args) => return drift::drift(&args),
        Command::Coverage { cases, suite } => {
            let inputs = Inputs {
                own: &cases,
                ..suite.inputs()
            };
            return coverage::coverage(&Suite::load(inputs)?, suite.folder.as_deref());
        }
        Command::Merge {
            reports,
            write_known_failures,
            report_dir,
        } => return merge::merge(&reports, write_known_failures.as_deref(), &report_dir),
        Command::Serve {
            port,
            host,
            revision,
        } => return block_on(serve(SocketAddr::new(host, port), revision)),
        Command::List(args) => list::list(&args)?,
        Command::Lint {
            paths,
            suite,
            driver,
        } => lint(&paths, &suite, driver.as_deref())?,
        Command::Export { folder, revision } => export(&folder, revision.date.as_deref())?,
        Command::Schema { of: Format::Cases } => {
            print(format_args!("{:#}\n", suite::editor_schema()))
        }
        Command::Schema { of: Format::Report } => print(format_args!(
            "{:#}\n",
            schemars::schema_for!(crate::outcome::Report).as_value()
        )),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "relay-conformance", &mut script);
            print(String::from_utf8(script)?);
        }
    }
    Ok(0)
}

async fn serve(address: SocketAddr, revision: Revision) -> anyhow::Result<u8> {
    let token = target::secret(CONTROL_TOKEN)?;
    ensure!(
        address.ip().is_loopback() || token.is_some(),
        "beyond loopback, anyone could use the control API; set {CONTROL_TOKEN}"
    );
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    print(format_args!(
        "listening http://{}\n",
        listener.local_addr()?
    ));
    Server::new(revision, token)?.serve(listener).await?;
    Ok(0)
}

fn lint(own: &[PathBuf], which: &WhichSuite, driver: Option<&Path>) -> anyhow::Result<()> {
    let suite = Suite::load(Inputs {
        own,
        driver,
        only_own: !own.is_empty(),
        ..which.inputs()
    })?;
    for warning in suite.driver.iter().flat_map(|driver| &driver.warnings) {
        print(format_args!("warning: {}\n", text::line(warning)));
    }
    print(format_args!(
        "no mistakes in {}{}\n",
        text::count(suite.cases.len(), "case"),
        if driver.is_some() {
            " and the driver"
        } else {
            ""
        }
    ));
    Ok(())
}

fn export(folder: &Path, revision: Option<&str>) -> anyhow::Result<()> {
    let mut files = suite::files::of_suite(None)?;
    let revisions = Revisions::of(&files, revision)?;
    let flag = revisions
        .chosen_later()
        .map(|date| format!(" --revision {date}"));
    for revision in crate::model::Revision::ALL {
        suite::files::add_walks(&mut files, revision);
    }
    for part in ["cases", "schemas"].map(|part| folder.join(part)) {
        ensure!(
            !part.exists(),
            "{} is already there; name a new folder",
            part.display()
        );
    }
    let mut batch = Batch::default();
    for file in &files {
        batch.add_new(&folder.join(&file.name), &file.source.text)?;
    }
    batch.commit()?;
    print(format_args!(
        "wrote {}; use them with --suite {}{}\n",
        text::count(files.len(), "file"),
        text::shell_word(&folder.display().to_string()),
        flag.unwrap_or_default()
    ));
    Ok(())
}
