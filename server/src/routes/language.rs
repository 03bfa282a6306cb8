//! `/language` and `/check`: what an editor needs from the compiler.

use actix_web::{HttpRequest, HttpResponse, get, post, web};
use dsl::builtins;
use dsl::space::{Overrides, Space};
use dsl::syntax::KEYWORDS;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use warpsweep::{Metric, Objective, Strategy};

use super::{answer, body};
use crate::fault::Result;

#[derive(Serialize, ToSchema)]
struct Language {
    builtins: Vec<Word>,
    keywords: Vec<Word>,
    metrics: Vec<MetricHelp>,
    samples: Vec<Sample>,
}

#[derive(Serialize, ToSchema)]
struct Word {
    name: &'static str,
    /// For a keyword, an example.
    signature: String,
    topic: &'static str,
    /// Markdown, with only spans of code.
    help: String,
}

#[derive(Serialize, ToSchema)]
struct MetricHelp {
    name: &'static str,
    label: &'static str,
    /// `money`, `percent`, `ratio`, `count` or `flag`.
    format: &'static str,
    lowest_wins: bool,
    help: &'static str,
}

#[derive(Serialize, ToSchema)]
struct Sample {
    name: &'static str,
    about: &'static str,
    source: String,
}

/// The language's words, the metrics and the sample strategies
#[utoipa::path(responses((status = 200, description = "The tables.", body = Language)))]
#[get("/language")]
pub async fn language() -> Result<HttpResponse> {
    let builtins = builtins::TOPICS.iter().flat_map(|topic| {
        topic.builtins.iter().map(|builtin| Word {
            name: builtin.name,
            signature: builtin.signature(),
            topic: topic.title,
            help: builtin.description(),
        })
    });
    let keywords = KEYWORDS.iter().map(|word| Word {
        name: word.name,
        signature: word.example.into(),
        topic: word.topic,
        help: word.help.into(),
    });
    let metrics = Metric::ALL.iter().map(|&metric| {
        let (about, by) = (metric.about(), Objective::from(metric));
        let (label, format, help) = (about.label, about.unit.format(), about.help);
        MetricHelp { name: metric.name(), label, format, lowest_wins: by.lowest_wins(), help }
    });
    let samples = Strategy::samples().map(|name| {
        let about = Strategy::about_sample(name).unwrap_or_default();
        Ok(Sample { name, about, source: Strategy::sample(name)?.source().into() })
    });
    Ok(super::json(&Language {
        builtins: builtins.collect(),
        keywords: keywords.collect(),
        metrics: metrics.collect(),
        samples: samples.collect::<Result<_>>()?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Source {
    source: String,
}

#[derive(Serialize, ToSchema)]
struct Checked {
    diagnostics: Vec<Diagnostic>,
    /// The canonical layout, if the source parses.
    formatted: Option<String>,
    /// If it compiles.
    outline: Option<Outline>,
}

#[derive(Serialize, ToSchema)]
struct Diagnostic {
    /// `error` or `warning`.
    severity: &'static str,
    /// In UTF-16 code units, as browsers count.
    from: usize,
    to: usize,
    message: String,
    help: Option<String>,
    /// Text that probably belongs there.
    replacement: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Outline {
    params: Vec<Param>,
    /// The rows of the grid, before `require`.
    grid: f64,
    warmup: u32,
}

#[derive(Serialize, ToSchema)]
struct Param {
    name: String,
    default: f32,
    lo: Option<f64>,
    hi: Option<f64>,
    step: Option<f64>,
    /// Whether it is a length or a delay, which is cut to a whole number.
    whole: bool,
    /// How many values it has in the grid.
    values: u64,
}

/// Compiles and formats a strategy
///
/// Errors in the source are part of the answer, and no refusal.
#[utoipa::path(request_body = Source, responses((status = 200, description = "The findings.", body = Checked)))]
#[post("/check")]
pub async fn check(request: HttpRequest, payload: web::Payload) -> Result<HttpResponse> {
    let Source { source } = body::read(&request, payload).await?;
    answer(move || {
        let program = dsl::compile(&source);
        let found = program.as_ref().map_or_else(|errors| errors, |program| program.warnings());
        let units = |byte| source.get(..byte).unwrap_or(&source).encode_utf16().count();
        let diagnostics = found.iter().map(|one| Diagnostic {
            severity: if one.severity == dsl::Severity::Error { "error" } else { "warning" },
            from: units(one.span.start),
            to: units(one.span.end),
            message: one.message.clone(),
            help: one.help.clone(),
            replacement: one.replacement.clone(),
        });
        Ok(Checked {
            diagnostics: diagnostics.collect(),
            formatted: Strategy::format("", &source).ok(),
            outline: program.as_ref().ok().map(outline).transpose()?,
        })
    })
    .await
}

/// Unlike [`Strategy::outline`], it tries no rows against `require`, since it runs on every key.
fn outline(program: &dsl::Program) -> warpsweep::Result<Outline> {
    let space = Space::new(program, &Overrides::default())?;
    let params = program.params().iter().zip(space.grid_shape()).map(|(param, values)| Param {
        name: param.name.clone(),
        default: param.default,
        lo: param.range.map(|range| range.lo),
        hi: param.range.map(|range| range.hi),
        step: param.range.and_then(|range| range.step),
        whole: param.whole,
        values,
    });
    Ok(Outline {
        params: params.collect(),
        grid: space.grid_size(),
        warmup: program.warmup(space.defaults()),
    })
}
