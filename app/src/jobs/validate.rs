//! The sweep, the walk-forward and the permutation test, with one conclusion.

use clap::Args;
use clap::builder::Resettable;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{Report, SweepOptions, Validation, Verdict};

use super::permute::{PermuteOptions, PermuteResult, Permuted};
use super::sweep::{SweepResult, Swept};
use super::walkforward::{WalkFiles, WalkOptions, WalkResult, Walked, passes};
use crate::args::{ReportArg, StudyArgs};
use crate::figures::{CostsInForce, EngineKeys};
use crate::{
    Account, Backtest, Caller, Done, Job, JobResult, Outcome, Pace, Result, Study, Table, text,
};

#[derive(Args)]
#[command(mut_arg("seed", |seed| {
    seed.requires(Resettable::Reset).help("The seed of the shuffles and of random rows [default: 0]")
}))]
pub struct ValidateRequest {
    #[command(flatten)]
    own: ValidateOptions,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    report: ReportArg,
    #[command(flatten)]
    files: WalkFiles,
}

#[derive(Args)]
pub struct ValidateOptions {
    #[command(flatten)]
    walk: WalkOptions,
    #[command(flatten)]
    permute: PermuteOptions,
}

/// Each test has the result of its own command.
#[derive(Serialize, ToSchema)]
pub struct ValidateResult {
    #[serde(flatten)]
    engine: EngineKeys,
    bars_per_year: f64,
    costs: CostsInForce,
    sweep: SweepResult,
    walkforward: WalkResult,
    permute: PermuteResult,
    verdict: Verdict,
}

struct Validated {
    study: Study,
    swept: Swept,
    walked: Walked,
    permuted: Permuted,
    found: Validation,
}

impl Job for ValidateRequest {
    type Offered = ValidateOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let (walk, permute, mut in_use) =
            (self.own.walk.checked()?, &self.own.permute, self.study.inputs());
        let files = self.files.check(&mut in_use)?;
        self.report.check(&mut in_use)?;
        let mut study = self.study.plan(caller)?;
        self.study.open(caller, &mut study, |bars, window| {
            Ok(1.0 + passes(&walk, bars, window)? + permute.shuffles as f64)
        })?;
        permute.check(&study)?;

        let mut listing = study.clone();
        listing.options.top = SweepOptions::default().top;
        let swept = Swept::judged(caller, listing)?;
        let walked = Walked::new(caller, study.clone(), &walk, files)?;
        let real = Some(swept.sweep.clone());
        let permuted = caller.timed("permute", || permute.test(caller, study.clone(), real))?;

        let judged = (swept.sweep.clone(), swept.verdict.clone().expect("it has been judged"));
        let found = Validation::new(judged, walked.walk.clone(), permuted.test.clone());
        let interruption = permute.interruption(&permuted);
        let validated = Validated { study, swept, walked, permuted, found };
        let ending = self.report.write(caller, &validated).and(interruption);
        Ok(Done::new(validated, ending))
    }
}

impl Outcome for Validated {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        JobResult::from(ValidateResult {
            engine: self.study.backtest.market().engine().into(),
            bars_per_year: self.found.sweep.bars_per_year,
            costs: self.study.backtest.settings.costs().into(),
            sweep: self.swept.json(caller),
            walkforward: self.walked.json(caller),
            permute: self.permuted.json(caller),
            verdict: self.found.verdict(),
        })
    }

    fn text(&self) -> String {
        let parts = [
            ("The sweep", self.swept.text()),
            ("The walk-forward", self.walked.text()),
            ("The permutation test", self.permuted.text()),
            ("All three", text::verdict(&self.found.verdict())),
        ];
        parts.map(|(title, text)| format!("== {title}\n\n{text}")).join("\n\n")
    }

    fn backtest(&self) -> Option<&Backtest> {
        Some(&self.study.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        Ok(report.validation(&self.study.options, &self.found)?)
    }

    fn account(&self) -> Option<Account<'_>> {
        self.walked.account()
    }

    fn tables(&self) -> Vec<Table<'_>> {
        self.swept.tables()
    }
}
