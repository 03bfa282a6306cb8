//! A search's progress and result, as text.

use warpsweep::{Costs, Evolution, Generation, Market, Run};

use crate::text;

pub fn progress(generation: &Generation) -> String {
    let Generation { best, mean, fit, strategies, mean_size, .. } = *generation;
    let [best, mean] = [best, mean].map(|fitness| text::fixed(fitness.unwrap_or(f64::NAN), 2));
    format!("best {best}, mean {mean}, {fit} of {strategies} traded enough, size {mean_size:.1}")
}

pub fn text(market: &Market, costs: Costs, found: &Evolution, seconds: f64) -> String {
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
        text::costs(costs),
        text::engine(market.engine()),
    ];
    head.extend((found.claude.calls > 0).then(|| text::spent(found.claude)));
    format!(
        "{}\n\n{}\n{}\n\n{}",
        head.join("\n"),
        found.strategy.source(),
        text::side_by_side(&[
            ("search", &found.search.metrics),
            ("holdout", &found.holdout.metrics)
        ]),
        text::verdict(&found.verdict())
    )
}
