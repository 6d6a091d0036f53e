//! Reads a trace back from JSON.

use itertools::Itertools;
use petrace_formats::{Diagnostic, Source, suggest};
use serde_json::Value;

use super::{Step, Trace};

const WHAT_TO_GIVE: &str = "give the output of `petrace check --json`, or a file that `simulate` saved";

/// `result` names one of the results of a check.
pub(crate) fn read(source: &Source, known_version: u32, result: Option<&str>) -> Result<Trace, Diagnostic> {
    let refuse = |message: &str, help: &str| source.error(0..0, message, help);
    let file: Value = serde_json::from_str(source.text()).map_err(|error| {
        let line: usize =
            source.text().split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = source.text().floor_char_boundary(line + error.column().saturating_sub(1));
        source.error(at..at, format!("this is not JSON: {error}"), WHAT_TO_GIVE)
    })?;
    match file["version"].as_u64() {
        Some(version) if version == u64::from(known_version) => {}
        Some(version) => {
            let help = format!("this petrace reads version {known_version}; use the one that wrote the file");
            return Err(refuse(&format!("the trace is of version {version}"), &help));
        }
        None => return Err(refuse("this has no \"version\", so it is no trace", WHAT_TO_GIVE)),
    }

    let results = file["results"].as_array().map_or(std::slice::from_ref(&file), Vec::as_slice);
    let traced = results.iter().filter(|each| each.get("trace").is_some()).collect_vec();
    let names = || traced.iter().filter_map(|each| each["name"].as_str());
    let chosen = match result {
        _ if traced.is_empty() => Err(refuse("there is no trace in this file", WHAT_TO_GIVE)),
        Some(name) => traced.iter().find(|each| each["name"] == name).ok_or_else(|| {
            let otherwise = format!("those with one are: {}", names().join(", "));
            refuse(&format!("no result named `{name}` has a trace"), &suggest(name, names(), &otherwise))
        }),
        None => Ok(traced.iter().find(|each| each["severity"] == "failure").unwrap_or(&traced[0])),
    };
    read_trace(&chosen?["trace"]).ok_or_else(|| refuse("the trace's steps are damaged", WHAT_TO_GIVE))
}

/// The steps and the loop of a trace in JSON: enough to fire it again. `None` if it is no such thing.
fn read_trace(trace: &Value) -> Option<Trace> {
    let loop_start = trace.get("loop_start").map(|start| start.as_u64()?.try_into().ok());
    Some(Trace {
        steps: read_steps(&trace["steps"])?,
        marking: Vec::new(),
        loop_start: loop_start.map_or(Some(None), |start| start.map(Some))?,
    })
}

fn read_steps(list: &Value) -> Option<Vec<Step>> {
    let step = |step: &Value| {
        let times = match step.get("times") {
            Some(Value::String(word)) if word == "unbounded" => None,
            Some(Value::String(digits)) => Some(digits.parse().ok()?),
            Some(number) => Some(number.as_u64()?),
            None => Some(1),
        };
        let Some(id) = step["id"].as_str() else {
            return Some(Step::Block { steps: read_steps(&step["steps"])?, times });
        };
        let values = step["binding"].as_object().into_iter().flatten();
        let binding = values
            .map(|(variable, value)| Some((variable.clone(), value.as_str()?.to_owned())))
            .collect::<Option<_>>()?;
        Some(Step::Fire {
            id: id.to_owned(),
            name: id.to_owned(),
            binding,
            times: times?,
            changes: Vec::new(),
            resets: Vec::new(),
            description: None,
            instance: step["instance"].as_str().map(str::to_owned),
            together: step.get("together").map_or(Some(Vec::new()), read_steps)?,
        })
    };
    list.as_array()?.iter().map(step).collect()
}
