//! ALMA into RSI into a sweep into its top ten, with no series passing through the host.
//!
//!     cargo run --release -p warpsweep --example pipeline

use warpsweep::{
    Engine, EngineOptions, Indicator, Metric, Progress, Rows, Settings, Strategy, ToDevice,
};

const STRATEGY: &str = "
    input strength
    param under = 30 in [10, 45] step 1
    param over = 70 in [55, 90] step 1
    enter_long when strength < under
    exit_long when strength > over";

fn main() -> warpsweep::Result<()> {
    let engine = Engine::open(&EngineOptions::default())?;
    let market = engine.upload(&warpsweep::synthetic_bars(100_000, 1)?)?;
    println!("{}\nafter the upload: {:?}", engine.name(), engine.usage());

    let alma = Indicator::compile("alma(close, n, 0.85, 6)")?.range("n", 10.0, 50.0, Some(10.0));
    let smooth = market.indicator(&alma, ToDevice)?;
    let rsi = Indicator::with_inputs("rsi(x, 14)", &["x"])?;
    let strength = engine.indicator(&rsi, &[smooth.row(2)?], ToDevice)?;
    let market = market.with_input("strength", strength.view())?;

    let (strategy, mut settings) = (Strategy::compile(STRATEGY)?, Settings::default());
    for fee in [0.001, 0.0] {
        settings.fee = fee;
        let rows = market.sweep_rows(
            &strategy,
            &settings,
            &Rows::grid(),
            &Progress::default(),
            ToDevice,
        )?;
        let top = rows.top(Metric::Sharpe, 10)?;
        println!("at a fee of {fee}, the best row is {:?}: {:?}", top[0].params, engine.usage());
    }
    Ok(())
}
