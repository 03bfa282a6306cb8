//! The pages of a sweep and a permutation test.

use std::ops::Range;

use dsl::words::thousands;
use serde_json::{Value, json};

use super::table::{
    self, columns, metric_cells, metric_columns, param_cells, param_columns, row_text, score_format,
};
use super::{Body, Report, Section, label, span};
use crate::charts::{self, seconds, short};
use crate::error::{Result, input};
use crate::{Market, Permutation, Row, Sweep, SweepOptions, SweepVerdict};

pub(super) const MAX_LISTED: usize = 100;
const MAX_MAPS: usize = 6;
const MAP_VALUES: usize = 40;

pub(super) fn first_of(count: usize) -> String {
    let note =
        (count > MAX_LISTED).then(|| format!(" These are the first {MAX_LISTED} of {count}."));
    note.unwrap_or_default()
}

impl Report<'_> {
    /// The page of a sweep with these `options`. It runs the best row again for its charts, and
    /// slices of the grid through that row for the heat maps.
    pub fn sweep(
        &self,
        options: &SweepOptions,
        sweep: &Sweep,
        verdict: Option<&SweepVerdict>,
    ) -> Result<String> {
        let best = sweep.best.as_ref();
        let (name, market) = (self.markets.get(best.map_or(0, |best| best.market)))
            .ok_or_else(|| input!("a report needs every market of its sweep"))?;
        let mut sections = vec![self.top_rows(options, sweep)];
        if let Some(best) = best {
            sections.extend(self.parts(options, sweep, best));
            sections.extend(self.heat_maps(market, options, best)?);
            sections.extend(self.best_row(market, best)?);
        }
        let partial = sweep.is_partial().then(|| format!(" of {}", thousands(sweep.planned_rows)));
        let rows = thousands(sweep.rows) + &partial.unwrap_or_default();
        self.page(Body {
            kind: "Sweep",
            subtitle: format!("{rows} rows on {name}: {}", span(market.bars(), &sweep.bars)),
            verdict: verdict.map(Into::into),
            sections,
            choices: self.choices(options)?,
        })
    }

    /// The page of a permutation test whose sweeps had these `options`.
    pub fn permutation(&self, options: &SweepOptions, test: &Permutation) -> Result<String> {
        let (name, market) = &self.markets[0];
        let mut sections = self.best_row(market, &test.best)?;
        sections.splice(0..0, shuffled_scores(test));
        let [shuffles, rows] = [test.scores.len() as u64, test.rows].map(thousands);
        self.page(Body {
            kind: "Permutation test",
            subtitle: format!(
                "{shuffles} shuffles of {rows} rows on {name}: {}",
                span(market.bars(), &test.bars)
            ),
            verdict: Some(test.verdict()),
            sections,
            choices: self.choices(options)?,
        })
    }

    pub(super) fn choices(&self, options: &SweepOptions) -> Result<Vec<(&'static str, String)>> {
        let space = self.strategy.space()?;
        let params = self.strategy.params().into_iter().zip(space.ranges()).zip(space.defaults());
        let ranges = params.map(|((name, range), value)| match (label(name), range) {
            (name, None) => format!("{name}={value}"),
            (name, Some(range)) => {
                let step = range.step.map(|step| format!(":{step}")).unwrap_or_default();
                format!("{name}={}:{}{step}", range.lo, range.hi)
            }
        });
        let mut choices = vec![
            ("params", ranges.collect::<Vec<_>>().join("  ")),
            ("rows", options.rows.to_string()),
            ("ranked by", label(&options.by.to_string())),
        ];
        choices.extend(options.filter.iter().map(|filter| ("where", label(&filter.to_string()))));
        choices.extend(
            (options.min_trades > 0).then(|| ("least trades", options.min_trades.to_string())),
        );
        choices.retain(|(_, text)| !text.is_empty());
        Ok(choices)
    }

    pub(super) fn top_rows(&self, options: &SweepOptions, sweep: &Sweep) -> Section {
        let own_score = !sweep.parts.is_empty()
            || options.by.is_plateau()
            || options.by.metric().is_none_or(|metric| !table::BRIEF.contains(&metric));
        let mut heads = columns(&[("rank", "count")]);
        heads.extend(param_columns(self.strategy));
        heads.extend(own_score.then(|| ("score".into(), score_format(&options.by))));
        heads.extend(metric_columns());
        let rows = sweep.top.iter().take(MAX_LISTED).zip(1u32..).map(|(row, rank)| {
            let start = [rank.into()].into_iter().chain(param_cells(&row.params));
            start
                .chain(own_score.then(|| row.score.into()))
                .chain(metric_cells(&row.metrics))
                .collect()
        });
        let note = match sweep.winner(options) {
            Ok(_) => format!("Ranked by {}.", options.ranking(self.markets.len())),
            Err(why) => format!("There is no winner: {why}."),
        };
        let note = super::clipped(&note, 1_000) + &first_of(sweep.top.len());
        Section::new("Top rows", note, table::table(heads, rows))
    }

    fn parts(&self, options: &SweepOptions, sweep: &Sweep, best: &Row) -> Option<Section> {
        sweep.parts.first()?;
        let by_fold = options.folds.is_some();
        let mut heads = columns(&[
            (if by_fold { "period" } else { "bars" }, "text"),
            ("from", "time"),
            ("to", "time"),
        ]);
        heads.extend(metric_columns());
        let parts = sweep.parts.iter().zip(&best.parts).take(MAX_LISTED).enumerate();
        let rows = parts.filter_map(|(part, (bars, metrics))| {
            let (name, market) = self.markets.get(if by_fold { 0 } else { part })?;
            let name = if by_fold { (part + 1).to_string() } else { name.clone() };
            let ends = times(market, bars).map(Value::from);
            Some([name.into()].into_iter().chain(ends).chain(metric_cells(metrics)).collect())
        });
        let (title, note) = match by_fold {
            true => (
                "The best row in each period",
                "This is not out of sample: every period had a say in the choice.",
            ),
            false => (
                "The best row on each instrument",
                "The verdict and the charts are of its median one.",
            ),
        };
        Some(Section::new(
            title,
            note.to_owned() + &first_of(best.parts.len()),
            table::table(heads, rows),
        ))
    }

    pub(super) fn heat_maps(
        &self,
        market: &Market,
        options: &SweepOptions,
        best: &Row,
    ) -> Result<Option<Section>> {
        let strategy = match options.rows.is_grid() {
            true => self.strategy.clone(),
            false => self.strategy.clone().points(MAP_VALUES as u32),
        };
        let (names, shape) = (strategy.params(), strategy.space()?.grid_shape());
        let varying: Vec<_> = (0..names.len()).filter(|&param| shape[param] > 1).collect();
        let groups: Vec<Vec<usize>> = match varying[..] {
            [] => return Ok(None),
            [only] => vec![vec![only]],
            [a, b, c] => vec![vec![a, b], vec![a, c], vec![b, c]],
            // Each param at least once.
            _ => varying
                .chunks(2)
                .map(|pair| vec![pair[0], *pair.get(1).unwrap_or(&varying[0])])
                .collect(),
        };
        let (by, mut maps) = (options.by.alone(), Vec::new());
        for group in groups.iter().take(MAX_MAPS) {
            let params: Vec<_> = group.iter().map(|&param| names[param]).collect();
            let map = market.heat_map(
                &strategy,
                self.settings,
                &by,
                &params,
                &best.params,
                MAP_VALUES,
            )?;
            maps.push(json!({
                "params": params.into_iter().map(label).collect::<Vec<_>>(),
                "axes": map.axes.iter().map(|axis| param_cells(axis).collect()).collect::<Vec<Vec<_>>>(),
                "scores": map.scores,
                "marked": group.iter().map(|&param| short(best.params[param])).collect::<Vec<_>>(),
            }));
        }
        let name = label(&by.to_string());
        let note = format!(
            "{name}, with the other params as in the best row, which is ringed. A broad hill is \
             more to be trusted than a lone peak."
        );
        let block = json!({"kind": "heat", "maps": maps, "score": name, "format": score_format(&by), "lowestWins": by.lowest_wins()});
        Ok(Some(Section::new("Around the best row", note, block)))
    }

    fn best_row(&self, market: &Market, best: &Row) -> Result<Vec<Section>> {
        let run = market.run(&self.strategy.with_row(&best.params), self.settings)?;
        let row = row_text(self.strategy, &best.params);
        self.account(market, &(&run).into(), "The best row, with hindsight", &row)
    }
}

pub(super) fn shuffled_scores(test: &Permutation) -> Option<Section> {
    let scores: Vec<_> = test.scores.iter().copied().flatten().collect();
    scores.first()?;
    let block = json!({
        "kind": "histogram",
        "bins": charts::histogram(&scores),
        "mark": test.best.score,
        "format": score_format(&test.by),
    });
    let by = label(&test.by.to_string());
    let note = format!("The best {by} of the whole sweep on each shuffled history.");
    Some(Section::new("Shuffled scores", note, block))
}

/// Of the first bar and the last.
pub(super) fn times(market: &Market, bars: &Range<usize>) -> [Option<f64>; 2] {
    [bars.start, bars.end - 1].map(|bar| market.bars().time().get(bar).copied().map(seconds))
}
