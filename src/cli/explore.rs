//! `explore`: batches of new walks, for as long as it is given.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use rayon::prelude::*;

use super::args::{Choice, ExploreArgs};
use super::found::{save_found, shrink_new_findings};
use super::output::print;
use super::progress::Progress;
use super::publish::{publish, refuse_to_overwrite, spare_descriptors};
use super::revision::Negotiation;
use super::session::start_reference;
use crate::assemble::Assembly;
use crate::interrupt::Interrupt;
use crate::model::{Abilities, Purpose, Revision, Walk};
use crate::outcome::{Explored, Outcome};
use crate::record::{CaseRecord, Record};
use crate::reference;
use crate::runner::{Run, obstacle, run_cases, run_probes};
use crate::source::Source;
use crate::suite::{Case, Inputs, Kind, Suite, builtin, visit_steps};

/// A batch of walks is sized to take about this long.
const BATCH_TIME: Duration = Duration::from_secs(10);
/// A walk does one thing at a time. So after the first batch, and then this often, the races of `groups` run too.
const TIME_BETWEEN_RACES: Duration = Duration::from_secs(30);
const LARGEST_BATCH: usize = 256;
/// The reports list this many of the walks that passed without trouble, and count the others.
const MOST_PASSED_LISTED: usize = 100;
/// With this many walks that did not pass, more would tell nothing new.
const MOST_NOT_PASSED: usize = 200;

pub async fn explore(args: ExploreArgs) -> anyhow::Result<u8> {
    let url = args.whom.url()?;
    refuse_to_overwrite(args.connection.files(), &args.report_dir)?;
    let negotiation = Negotiation {
        suite: None,
        wanted: args.revision.date.as_deref(),
        has_a_target: url.is_some(),
        report_dir: Some(&args.report_dir),
    };
    let interrupt = Interrupt::on_signal()?;
    let spare_descriptors = spare_descriptors();
    let prepare = async |revision: Option<&str>| {
        let driver = args.connection.driver.as_deref();
        let suite = Suite::load(Inputs {
            revision,
            driver,
            ..Inputs::default()
        })?;
        // The fixed walks show which features and actions a walk may need.
        let fixed: Vec<_> = suite
            .cases
            .iter()
            .filter(|case| case.spot_check)
            .cloned()
            .collect();
        let again =
            args.connection
                .again(url.as_ref(), &Choice::default(), &suite, &args.report_dir);
        let (url, reference) = match url.clone() {
            Some(url) => (url, None),
            None => start_reference(&suite).map(|(url, server)| (url, Some(server)))?,
        };
        let meeting = args
            .connection
            .prepare(Some(url), suite, &fixed, false, interrupt.clone())
            .await?;
        Ok(((fixed, again, reference), meeting))
    };
    let ((fixed, again, reference), run) = negotiation.settle(prepare).await?;
    let assembly = Assembly {
        again,
        ..Assembly::default()
    };
    let revision = Revision::with_date(run.suite.revisions.chosen())
        .context("there are no walks for this revision")?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    print(format_args!("exploring from --seed {seed}\n"));

    let mut exploration = Exploration::start(&run, revision, reference, &fixed).await;
    exploration
        .go_on(seed, args.time, args.connection.jobs.into(), &assembly)
        .await?;
    let Exploration {
        mut record,
        walks,
        races,
        abilities,
        seeds,
        ..
    } = exploration;
    let walk_of = |case: &Case| {
        Some(Walk::from_seed(
            *seeds.get(&case.name)?,
            revision,
            abilities,
        ))
    };
    shrink_new_findings(&run, &mut record, &assembly, &args.report_dir, walk_of).await;

    drop(spare_descriptors);
    let mut report = assembly.report(&run, &record);
    report.explored = Some(Explored { seed, walks, races });
    save_found(&mut report, &record);
    Ok(publish(&mut report, &args.report_dir))
}

struct Exploration<'a> {
    run: &'a Arc<Run>,
    /// The built-in server, which would fill the memory if it kept every walk.
    reference: Option<reference::Server>,
    revision: Revision,
    abilities: Abilities,
    /// The walks that the reports list.
    record: Record,
    /// Their seeds, by name.
    seeds: BTreeMap<String, u64>,
    walks: u64,
    races: u64,
    passed_listed: usize,
}

impl<'a> Exploration<'a> {
    async fn start(
        run: &'a Arc<Run>,
        revision: Revision,
        reference: Option<reference::Server>,
        fixed: &[Arc<Case>],
    ) -> Self {
        let probes = run_probes(run, fixed).await;
        let serves = |feature: &str| {
            probes
                .iter()
                .any(|probe| probe.case.name == feature && probe.finished())
        };
        let abilities = Abilities {
            edits: serves("edits"),
            unsends: serves("unsends"),
            reactions: serves("reactions"),
            person_reactions: serves("person-reactions"),
            token_rotation: serves("token-rotation"),
            conversation_lookup: serves("conversation-lookup"),
            uninstalls: run.serves("agent.uninstall"),
            blocks: run.serves("agent.block"),
            open_streams: !run.target.throttle.is_one_at_a_time(),
            clock_moves: if run.serves(builtin::ADVANCE) { 4 } else { 0 },
        };
        Self {
            run,
            reference,
            revision,
            abilities,
            record: Record {
                cases: Vec::new(),
                probes,
            },
            seeds: BTreeMap::new(),
            walks: 0,
            races: 0,
            passed_listed: 0,
        }
    }

    async fn go_on(
        &mut self,
        first_seed: u64,
        time: Duration,
        jobs: usize,
        assembly: &Assembly,
    ) -> anyhow::Result<()> {
        let progress = Progress::of_walks(assembly);
        let (started, mut size) = (Instant::now(), jobs.min(8));
        let (mut last_told, mut races_due) = (started, started);
        loop {
            let batch_started = Instant::now();
            self.run_walks(
                first_seed.wrapping_add(self.walks),
                size,
                assembly,
                &progress,
            )
            .await?;
            let batch_took = batch_started.elapsed();
            if Instant::now() >= races_due && started.elapsed() < time {
                self.run_races(assembly, &progress).await;
                races_due = Instant::now() + TIME_BETWEEN_RACES;
            }
            if progress.is_hidden() && last_told.elapsed() >= BATCH_TIME {
                last_told = Instant::now();
                print(format_args!(
                    "{} s: {} walks, {} failed\n",
                    started.elapsed().as_secs(),
                    self.walks,
                    progress.failed()
                ));
            }
            let left = time.saturating_sub(started.elapsed());
            if left.is_zero()
                || self.run.halted().is_some()
                || self.record.cases.len() - self.passed_listed >= MOST_NOT_PASSED
            {
                return Ok(());
            }
            if let Some(reference) = &self.reference {
                reference.forget_everything().await;
            }
            let fitting = size as f64 * left.min(BATCH_TIME).div_duration_f64(batch_took);
            // A batch takes as long as its slowest walk, so a small one may wait without being slow.
            let least = if left > BATCH_TIME { jobs } else { 1 };
            size = (fitting as usize).max(least).min(LARGEST_BATCH);
        }
    }

    async fn run_walks(
        &mut self,
        first_seed: u64,
        count: usize,
        assembly: &Assembly,
        progress: &Progress<'_>,
    ) -> anyhow::Result<()> {
        let seeds: Vec<_> = (0..count as u64)
            .map(|offset| first_seed.wrapping_add(offset))
            .collect();
        let cases: Vec<_> = seeds.par_iter().map(|seed| self.case_of(*seed)).collect();
        let cases = cases.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
        let on_done = |case: &CaseRecord| {
            progress.count(case);
            ControlFlow::Continue(())
        };
        let batch = run_cases(self.run, &cases, on_done).await;
        for (seed, case) in seeds.into_iter().zip(batch.cases) {
            self.note(seed, case, assembly);
        }
        Ok(())
    }

    /// The reports list a race the first time that it does not pass.
    async fn run_races(&mut self, assembly: &Assembly, progress: &Progress<'_>) {
        let is_due = |case: &&Arc<Case>| {
            let mut has_a_race = false;
            visit_steps(&case.steps, |step| {
                has_a_race |= matches!(step.kind, Kind::Race(_))
            });
            has_a_race
                && case.profile.as_deref() == Some("groups")
                && self.abilities.open_streams
                && obstacle(self.run, case).is_none()
                && !self
                    .record
                    .cases
                    .iter()
                    .any(|listed| listed.case.name == case.name)
        };
        let races: Vec<_> = self
            .run
            .suite
            .cases
            .iter()
            .filter(is_due)
            .cloned()
            .collect();
        self.races += races.len() as u64;
        let on_done = |case: &CaseRecord| {
            progress.count_if_failed(case);
            ControlFlow::Continue(())
        };
        let records = run_cases(self.run, &races, on_done).await.cases;
        self.record.cases.extend(
            records
                .into_iter()
                .filter(|race| assembly.rule_on(race).outcome != Outcome::Passed),
        );
    }

    fn case_of(&self, seed: u64) -> anyhow::Result<Arc<Case>> {
        let id = format!("walk-{seed}");
        let case =
            Walk::from_seed(seed, self.revision, self.abilities).to_yaml(&id, Purpose::Search);
        let source = Source::new(
            format!("explore/{id}"),
            &format!("cases:\n{}", case.unwrap_or_default()),
        );
        Ok(Arc::new(
            self.run.suite.read_walks(&source, "explore")?.remove(0),
        ))
    }

    fn note(&mut self, seed: u64, case: CaseRecord, assembly: &Assembly) {
        self.walks += 1;
        let ruling = assembly.rule_on(&case);
        if ruling.outcome == Outcome::Passed && ruling.spoilt_attempts.is_empty() {
            if self.passed_listed == MOST_PASSED_LISTED {
                return;
            }
            self.passed_listed += 1;
        }
        self.seeds.insert(case.case.name.clone(), seed);
        self.record.cases.push(case);
    }
}
