//! `petrace info`: the features of a net, its invariants, and the race that `check` would run.

use humantime::format_duration;
use itertools::Itertools;
use petrace_formats::Model;
use petrace_strategies::{Features, Plan, PlannedEntry, Safety, breaches, classify};
use petrace_toolbox::linear::{place_invariants, transition_invariants};
use serde_json::{Value, json};

use super::arguments::{Files, RaceOptions};
use super::console::Console;
use super::files;
use crate::explain::linear;
use crate::narrator::words::{Words, nodes_of};
use crate::problem::Problem;
use crate::{InputError, Request};

/// About a second's worth.
const WORK_ON_INVARIANTS: u64 = 50_000_000;
const MOST_INVARIANTS_SHOWN: usize = 20;

pub(super) fn run(console: &mut Console, files: &Files, options: &RaceOptions) -> Result<(), InputError> {
    let mut nets = Vec::new();
    for request in files::requests(console, files, options)? {
        match describe(console, &request) {
            Ok(description) => nets.push(description),
            Err(error) => console.refuse(&error),
        }
    }
    console.record("nets", || nets.into());
    Ok(())
}

fn describe(console: &mut Console, request: &Request) -> Result<Value, InputError> {
    let planner = request.planner()?;
    let problem = Problem::read(request)?;
    let features = classify(&problem.model.net);
    let plan = planner.plan(&features, problem.questions().iter().map(|each| (each.id, each.query.kind())));
    console.say(problem.source.name());
    problem
        .model
        .assumptions
        .iter()
        .for_each(|assumption| console.say(&format!("  assumes:     {assumption}")));
    Ok(json!({
        "file": problem.source.name(),
        "assumptions": problem.model.assumptions,
        "features": show_features(console, &features),
        "data": show_data(console, &problem.model),
        "breaches": show_breaches(console, &problem.model),
        "invariants": show_invariants(console, &problem),
        "plan": show_plan(console, &plan),
    }))
}

/// The word that profiles use for a feature, a class or a kind of question.
fn word(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

fn list(words: impl IntoIterator<Item = impl serde::Serialize>) -> String {
    Some(words.into_iter().map(word).join(", ")).filter(|list| !list.is_empty()).unwrap_or("none".to_owned())
}

fn show_features(console: &mut Console, features: &Features) -> Value {
    let size = features.size;
    let coloured = features.has.contains(&petrace_model::NetFeature::Colours);
    let safe = match features.safety {
        Safety::Declared => "declared",
        Safety::Proved => "proved",
        Safety::Refuted => "refuted",
        Safety::Unknown => "unknown",
    };
    console.say(&format!(
        "  size:        {} places, {} transitions, {} arcs",
        size.places, size.transitions, size.arcs
    ));
    console.say(&format!("  tokens:      {} at first", size.tokens));
    if features.has.contains(&petrace_model::NetFeature::Data) {
        console.say("  coloured:    yes, with data");
    } else if coloured {
        console
            .say(&format!("  coloured:    yes; it unfolds to at most {:.0} nodes", features.unfolded_nodes));
    } else {
        console.say("  coloured:    no");
        console.say(&format!("  weights:     up to {}", size.largest_weight));
        console.say(&format!("  extensions:  {}", list(&features.has)));
        console.say(&format!("  classes:     {}", list(&features.classes)));
    }
    console.say(&format!("  safe:        {safe}"));
    if let Some(sample) = features.concurrency {
        let (level, degree, percent) = (word(sample.level()), sample.degree, 100.0 * sample.conflicting);
        console.say(&format!(
            "  concurrency: {level}; {degree:.1} transitions at once, and {percent:.0} % are in a conflict"
        ));
    }
    json!({
        "coloured": coloured,
        "safe": safe,
        "places": size.places.to_string(),
        "transitions": size.transitions.to_string(),
        "arcs": size.arcs.to_string(),
        "tokens": size.tokens.to_string(),
        "largest_weight": size.largest_weight.to_string(),
        "unfolded_nodes": format!("{:.0}", features.unfolded_nodes),
        "extensions": features.has,
        "classes": features.classes,
        "concurrency": features.concurrency.map(|sample| sample.level()),
    })
}

fn show_data(console: &mut Console, model: &Model) -> Value {
    let Some(net) = model.net.with_data() else { return Value::Null };
    let functions =
        net.data.iter().flat_map(|data| &data.functions).map(|function| &function.name).collect_vec();
    let propositions = model.proposition_names().collect_vec();
    let has_capacities = net.places.indices().any(|place| net.capacity(place).is_some());
    let uses = [
        ("priorities", net.has_priorities()),
        ("inhibitors", net.has_inhibitors()),
        ("capacities", has_capacities),
    ];
    let uses = uses.into_iter().filter(|each| each.1).map(|each| each.0).collect_vec();
    console.say(&format!("  uses:        {}", list(&uses)));
    console.say(&format!("  functions:   {}", list(&functions)));
    console.say(&format!("propositions:  {}", list(&propositions)));
    json!({ "uses": uses, "functions": functions, "propositions": propositions })
}

fn show_invariants(console: &mut Console, problem: &Problem) -> Value {
    let Some(net) = problem.model.net.as_pt() else { return Value::Null };
    let names = &problem.model.names;
    let of_places = place_invariants(net, WORK_ON_INVARIANTS).map(|invariants| {
        let terms = |weights: &[(petrace_model::PlaceId, i64)]| {
            linear(weights.iter().map(|&(place, weight)| (names.places[place].shown(), weight)))
        };
        invariants.iter().map(|each| format!("{} = {}", terms(&each.weights), each.total)).collect_vec()
    });
    let of_transitions = transition_invariants(net, WORK_ON_INVARIANTS).map(|invariants| {
        invariants
            .iter()
            .map(|counts| {
                linear(counts.iter().map(|&(each, count)| (names.transitions[each].shown(), count)))
            })
            .collect_vec()
    });
    for (kind, invariants) in [("place", &of_places), ("transition", &of_transitions)] {
        let Some(invariants) = invariants else {
            console.say(&format!("{kind} invariants: too costly to compute"));
            continue;
        };
        console.say(&format!("{kind} invariants: {}", invariants.len()));
        invariants
            .iter()
            .take(MOST_INVARIANTS_SHOWN)
            .for_each(|invariant| console.say(&format!("  {invariant}")));
        if invariants.len() > MOST_INVARIANTS_SHOWN {
            console.say("  ... --json has them all");
        }
    }
    json!({ "places": of_places, "transitions": of_transitions })
}

/// For each class that the net is not in, the nodes that keep it out.
fn show_breaches(console: &mut Console, model: &Model) -> Value {
    let (words, mut all) = (Words::new(model), json!({}));
    for (class, breaches) in
        model.net.as_pt().map(breaches).into_iter().flatten().filter(|each| !each.1.is_empty())
    {
        console.say(&format!("not {}, since it has:", word(class)));
        breaches.iter().for_each(|breach| console.say(&format!("  {}", words.breach(breach))));
        let entry = |breach| {
            let nodes = nodes_of(breach).map(|node| &model.label(node).id);
            json!({ "fault": breach.fault, "nodes": nodes.collect_vec() })
        };
        all[word(class)] = breaches.iter().map(entry).collect();
    }
    all
}

fn show_plan(console: &mut Console, plan: &Plan) -> Value {
    console.say("race:");
    for choice in &plan.choices {
        console.say(&match choice.rule {
            Some(rule) => {
                format!("  {} questions, by rule \"{}\". {}", word(choice.kind), rule.name, rule.why)
            }
            None => format!("  {} questions: no rule applies", word(choice.kind)),
        });
    }
    let all_shares: f64 = plan.entries.iter().map(|planned| planned.entry.share).sum();
    for PlannedEntry { entry, after, .. } in &plan.entries {
        let delay =
            if after.is_zero() { String::new() } else { format!(", after {}", format_duration(*after)) };
        console.say(&format!(
            "  {:3.0} %  {entry}{delay}: {}",
            100.0 * entry.share / all_shares,
            entry.engine.summary
        ));
    }

    let rules = plan
        .choices
        .iter()
        .map(|choice| json!({ "questions": choice.kind, "rule": choice.rule.map(|rule| &rule.name) }));
    let engines = plan.entries.iter().map(|PlannedEntry { entry, after, .. }| {
        let options: serde_json::Map<_, _> = entry.options.0.iter().map(|(name, value)| (name.clone(), value.to_string().into())).collect();
        json!({ "engine": entry.engine.name, "family": entry.engine.family, "options": options, "share": entry.share, "after": after.as_secs_f64() })
    });
    json!({ "rules": rules.collect_vec(), "engines": engines.collect_vec() })
}
