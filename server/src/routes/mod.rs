//! The routes, and their description in OpenAPI.

mod about;
mod body;
mod data;
mod export;
mod history;
mod jobs;
mod language;
mod strategies;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, get, web};
use serde::Serialize;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use crate::fault::{Fault, Refusal, Result, fault};
use crate::{State, wire};

type Shared = web::Data<State>;

/// Lists each route once, for both the server and its description.
macro_rules! routes {
    ($($module:ident::{$($route:ident),+}),+ $(,)?) => {
        /// The server of Warpsweep's IDE. Times are UTC text, except in charts.
        #[derive(OpenApi)]
        #[openapi(
            info(title = "Warpsweep", description = "The server of Warpsweep's IDE."),
            servers((url = "/api/v1")),
            security((), ("token" = [])),
            paths($($($module::$route),+),+),
            components(schemas(Refusal, warpsweep::Robustness)),
        )]
        struct Api;

        fn api() -> actix_web::Scope {
            web::scope("/api/v1").service(description)$($(.service($module::$route))+)+
        }
    };
}

routes! {
    about::{server},
    language::{language, check},
    strategies::{list_strategies, read_strategy, save_strategy, rename_strategy, delete_strategy},
    data::{list_data, upload_data, delete_data},
    jobs::{start_job, list_jobs, read_job, cancel_job, chart, trades},
    export::{export},
    history::{list_history, read_history, delete_history},
}

pub fn all(config: &mut web::ServiceConfig) {
    let query = web::QueryConfig::default().error_handler(|why, _| fault!(Input, "{why}").into());
    let path = web::PathConfig::default().error_handler(|why, _| fault!(Input, "{why}").into());
    config.app_data(query).app_data(path).service(api()).default_service(web::to(unknown));
    for &(path, kind, content) in frontend::IDE {
        let page = move || async move { HttpResponse::Ok().content_type(kind).body(content) };
        config.route(path, web::get().to(page));
    }
}

async fn unknown(request: HttpRequest) -> Result<HttpResponse> {
    let (method, path) = (request.method(), request.path());
    Err(fault!(NotFound, "there is no route {method} {path}; /api/v1/openapi.json lists them"))
}

#[get("/openapi.json")]
async fn description() -> HttpResponse {
    let mut api = Api::openapi();
    let refusal = ResponseBuilder::new()
        .description("Why the request was refused, or failed.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Refusal"))))
        .build();
    for path in api.paths.paths.values_mut() {
        let methods =
            [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete];
        for operation in methods.into_iter().flatten() {
            operation.responses.responses.insert("default".into(), refusal.clone().into());
        }
    }
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", token);
    json(&api)
}

fn json(value: &impl Serialize) -> HttpResponse {
    HttpResponse::Ok().content_type("application/json").body(wire::to_json(value))
}

/// Does work that blocks, away from the threads that pass bytes.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let lost = |_| {
        fault!(System, "a fault in Warpsweep stopped this request; the server's output names it")
    };
    web::block(work).await.map_err(lost)?
}

/// The same, with its result as the answer.
async fn answer<T: Serialize>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<HttpResponse> {
    let text = aside(|| work().map(|value| wire::to_json(&value))).await?;
    Ok(HttpResponse::Ok().content_type("application/json").body(text))
}

/// The same for work with no result.
async fn acknowledge(work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<HttpResponse> {
    aside(work).await.map(|()| HttpResponse::new(StatusCode::NO_CONTENT))
}

/// Refuses a number in a query that is out of range.
fn within<T: PartialOrd + std::fmt::Display>(
    key: &str,
    found: T,
    [least, most]: [T; 2],
) -> Result<T, Fault> {
    match least <= found && found <= most {
        true => Ok(found),
        false => Err(fault!(Input, "expected {least} to {most}, found {found}").of_option(key)),
    }
}
