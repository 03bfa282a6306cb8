//! What a walk-forward prints.

use warpsweep::{Fold, Metric, WalkForward};

use crate::{Study, text};

pub fn text(study: &Study, result: &WalkForward) -> String {
    let (market, by) = (study.backtest.market(), study.options.by.alone());
    let line = |(fold, number): (&Fold, u32)| {
        let mut cells =
            vec![number.to_string(), format!("{:?}", fold.train), format!("{:?}", fold.test)];
        cells.push(market.bars().format_time(fold.test.start));
        if let Some(row) = &fold.traded {
            cells.extend(row.iter().map(f32::to_string));
            let trained =
                fold.choice.as_ref().map(|choice| text::score(&by, by.score(&choice.in_sample)));
            cells.push(trained.unwrap_or("kept".into()));
            cells.push(text::score(&by, by.score(&fold.out_of_sample)));
            cells.extend(
                [Metric::TotalReturn, Metric::Trades].map(|m| text::metric(&fold.out_of_sample, m)),
            );
        }
        cells
    };
    let header = ["fold", "train", "test", "tested from"]
        .into_iter()
        .chain(study.backtest.strategy.params());
    let header = header.chain(["in sample", "out of sample", "return", "trades"]);
    let mut paragraphs = vec![
        format!(
            "{}: {} of {}, ranked by {}\ntested on {}\n{}\n{}",
            study.backtest.strategy.name(),
            text::counted(result.folds.len() as u64, "fold"),
            text::counted(study.count, "row"),
            study.options.ranking(1),
            text::window(market.bars(), &result.bars, result.bars_per_year),
            text::costs(study.backtest.settings.costs()),
            text::engine(market.engine()),
        ),
        text::table(header, 4, result.folds.iter().zip(1..).map(line)),
        text::side_by_side(&[
            ("out of sample", &result.out_of_sample),
            ("buy and hold", &result.buy_and_hold),
        ]),
    ];
    paragraphs.extend(next_row(study, result));
    paragraphs.push(text::verdict(&result.verdict()));
    paragraphs.join("\n\n")
}

fn next_row(study: &Study, result: &WalkForward) -> Option<String> {
    let (next, bars) = (&result.next, study.backtest.market().bars());
    let row = text::params(&study.backtest.strategy.params(), &next.params);
    let how = if next.in_sample.is_ok() { "chosen" } else { "kept, as no row was worth choosing" };
    let [first, last] = [next.train.start, next.train.end - 1].map(|bar| bars.format_time(bar));
    (!row.is_empty())
        .then(|| format!("The row to trade next is {row}, {how} on {first} to {last}."))
}
