//! The requests in the description of the API.

use app::Kind;
use app::keys::{Key, Takes};
use utoipa::openapi::schema::{AdditionalProperties, SchemaType};
use utoipa::openapi::{ArrayBuilder, ObjectBuilder, OneOfBuilder, Ref, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::request::{ParamRange, Request};
use super::shape::{Shape, json_key};

fn of_key(key: &Key) -> RefOr<Schema> {
    let plain = |kind: Type| {
        ObjectBuilder::new().schema_type(match key.is_required {
            true => SchemaType::from(kind),
            false => [kind, Type::Null].into_iter().collect(),
        })
    };
    let map = |item: RefOr<Schema>| ObjectBuilder::new().additional_properties(Some(item));
    let help = Some(format!("{}.", key.help));
    let schema = match key.takes {
        Takes::Text | Takes::Path if key.is_list => {
            return ArrayBuilder::new().items(String::schema()).description(help).into();
        }
        Takes::Switch => plain(Type::Boolean),
        Takes::Whole => plain(Type::Integer).minimum(Some(0)),
        Takes::Number => plain(Type::Number),
        Takes::Text | Takes::Path => plain(Type::String),
        Takes::Params => map(f32::schema()),
        Takes::Ranges => map(Ref::from_schema_name(ParamRange::name()).into()),
    };
    schema.description(help).into()
}

fn of_keys(keys: &[Key], help: &str) -> ObjectBuilder {
    let closed =
        ObjectBuilder::new().additional_properties(Some(AdditionalProperties::FreeForm(false)));
    keys.iter().fold(closed.description(Some(help)), |object, key| {
        let object = object.property(json_key(&key.name), of_key(key));
        if key.is_required { object.required(json_key(&key.name)) } else { object }
    })
}

impl PartialSchema for Request {
    fn schema() -> RefOr<Schema> {
        let kinds = Kind::ALL.iter().map(|kind| Ref::from_schema_name(kind.request()));
        let any = OneOfBuilder::new()
            .description(Some("`kind` says which it is. Unknown keys are refused."));
        kinds.fold(any, OneOfBuilder::item).into()
    }
}

impl ToSchema for Request {
    fn schemas(all: &mut Vec<(String, RefOr<Schema>)>) {
        all.push((ParamRange::name().into(), ParamRange::schema()));
        for &kind in Kind::ALL {
            let Shape { keys, sections } = Shape::of(kind);
            let only =
                ObjectBuilder::new().schema_type(Type::String).enum_values(Some([kind.name()]));
            let mut request = of_keys(&keys, kind.about()).property("kind", only).required("kind");
            for section in sections {
                request = request.property(section.key, Ref::from_schema_name(section.title));
                all.push((section.title.into(), of_keys(&section.keys, section.help).into()));
            }
            all.push((kind.request().into(), request.into()));
        }
    }
}
