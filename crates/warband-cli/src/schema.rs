//! `warband schema`: JSON Schemas, for completion and checks in editors.

use std::process::ExitCode;

use schemars::schema_for;
use serde_json::Value;
use warband::def::SpecsDef;
use warband::loader::{document_schema, spec_set_schema};
use warband_sim::def::ScenarioDef;
use warband_spec::{BuildOrdersDef, PlanningDef};

use crate::error::{CliError, print};

#[derive(clap::Args)]
pub(crate) struct SchemaArguments {
    /// The kind of file to describe
    #[arg(default_value = "specs")]
    of: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// Spec files
    Specs,
    /// Scenario files
    Scenario,
    /// Planning files
    Planning,
    /// Build-order files
    BuildOrders,
}

pub(crate) fn run(arguments: &SchemaArguments) -> Result<ExitCode, CliError> {
    print(&format!("{:#}", arguments.of.schema())).map(|()| ExitCode::SUCCESS)
}

impl Format {
    pub(crate) fn schema(self) -> Value {
        let (title, mut schema) = match self {
            Self::Specs => ("Warband specs", spec_set_schema(schema_for!(SpecsDef)).to_value()),
            Self::Scenario => ("Warband scenario", scenario()),
            Self::Planning => ("Warband planning file", planning(schema_for!(PlanningDef).to_value())),
            Self::BuildOrders => ("Warband build-order file", planning(schema_for!(BuildOrdersDef).to_value())),
        };
        schema["title"] = title.into();
        schema
    }
}

fn scenario() -> Value {
    let mut schema = document_schema(schema_for!(ScenarioDef)).to_value();
    let mut specs = Format::Specs.schema();
    // The specs' schema keeps its own `$defs`, since it and the scenario's each have a `KindDef`.
    relocate(&mut specs, "#/properties/define");
    for key in ["$schema", "allowComments", "allowTrailingCommas"] {
        specs.as_object_mut().map(|specs| specs.remove(key));
    }
    specs["description"] = "Specs that are written here, besides those of `specs`.".into();
    schema["properties"]["define"] = specs;
    schema
}

fn planning(mut schema: Value) -> Value {
    schema["properties"]["$schema"] = serde_json::json!({"type": "string"});
    schema["allowComments"] = true.into();
    schema["allowTrailingCommas"] = true.into();
    schema
}

/// Rewrites a schema's references to itself, for when it is embedded at `pointer` in another.
fn relocate(schema: &mut Value, pointer: &str) {
    if let Some(Value::String(target)) = schema.get_mut("$ref") {
        *target = target.replacen('#', pointer, 1);
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| relocate(item, pointer)),
        Value::Object(members) => members.values_mut().for_each(|member| relocate(member, pointer)),
        _ => {}
    }
}
