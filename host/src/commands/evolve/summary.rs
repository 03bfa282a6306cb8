//! A search's result, as text and as JSON.

use serde::Serialize;
use warpsweep::{
    Conclusion, Deflated, Evolution, EvolveOptions, Generation, Market, Metrics, Run, Spent,
};

use crate::args::claude;
use crate::output::json::Object;
use crate::output::table::Cell;
use crate::output::text;

/// All that depends on the holdout's bars is under `holdout`.
#[derive(Serialize)]
pub struct Json<'a> {
    engine: String,
    device: String,
    bars_per_year: f64,
    seconds: f64,
    seed: u64,
    generations: &'a [Generation],
    best: Best<'a>,
    search: Searched<'a>,
    holdout: Holdout<'a>,
    claude: Spent,
}

#[derive(Serialize)]
struct Best<'a> {
    source: &'a str,
    params: Object<'a, f32>,
    fitness: f64,
    size: usize,
}

#[derive(Serialize)]
struct Part<'a> {
    bars: usize,
    first_bar: usize,
    first_time: Cell<'a>,
    last_time: Cell<'a>,
    metrics: &'a Metrics,
    buy_and_hold: &'a Metrics,
}

#[derive(Serialize)]
struct Searched<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    strategies: usize,
    trials: u64,
    dsr: Option<f64>,
    deflated: Option<Deflated>,
}

#[derive(Serialize)]
struct Holdout<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    psr: Option<f64>,
    conclusion: Conclusion,
    verdict: String,
}

impl<'a> Json<'a> {
    pub fn new(
        market: &Market,
        options: &EvolveOptions,
        found: &'a Evolution,
        seconds: f64,
    ) -> Self {
        let (time, finding) = (market.bars().time(), found.finding());
        let part = |run: &'a Run, buy_and_hold| Part {
            bars: run.bars.len(),
            first_bar: run.bars.start,
            first_time: Cell::Time(time[run.bars.start]),
            last_time: Cell::Time(time[run.bars.end - 1]),
            metrics: &run.metrics,
            buy_and_hold,
        };
        Self {
            engine: market.engine().kind().to_string(),
            device: market.engine().name(),
            bars_per_year: found.search.bars_per_year,
            seconds,
            seed: options.seed,
            generations: &found.generations,
            best: Best {
                source: found.strategy.source(),
                params: Object::params(&found.strategy.params(), &found.search.params),
                fitness: found.fitness,
                size: found.size,
            },
            search: Searched {
                part: part(&found.search, &found.search_buy_and_hold),
                strategies: found.strategies,
                trials: found.trials.count(),
                dsr: found.deflated.map(|deflated| deflated.dsr),
                deflated: found.deflated,
            },
            holdout: Holdout {
                part: part(&found.holdout, &found.holdout_buy_and_hold),
                psr: found.holdout_psr,
                conclusion: finding.conclusion,
                verdict: finding.headline,
            },
            claude: found.spent,
        }
    }
}

pub fn progress(generation: &Generation) -> String {
    let Generation { best, mean, fit, strategies, mean_size, .. } = *generation;
    let [best, mean] = [best, mean].map(|fitness| text::fixed(fitness.unwrap_or(f64::NAN), 2));
    format!("best {best}, mean {mean}, {fit} of {strategies} traded enough, size {mean_size:.1}")
}

pub fn text(market: &Market, found: &Evolution, seconds: f64) -> String {
    let window = |run: &Run| text::window(market.bars(), &run.bars, run.bars_per_year);
    let mut head = vec![
        format!(
            "{} in {}; the best has fitness {} and size {}",
            text::counted(found.generations.len() as u64, "generation"),
            text::seconds(seconds),
            text::fixed(found.fitness, 2),
            found.size
        ),
        format!("search:  {}", window(&found.search)),
        format!("holdout: {}", window(&found.holdout)),
        text::engine(market.engine()),
    ];
    head.extend((found.spent.calls > 0).then(|| claude::spent(found.spent)));
    format!(
        "{}\n\n{}\n{}\n\n{}",
        head.join("\n"),
        found.strategy.source(),
        text::side_by_side(&[
            ("search", &found.search.metrics),
            ("holdout", &found.holdout.metrics)
        ]),
        text::finding(&found.finding())
    )
}
