//! `petrace states --deadlocks`.

use itertools::Itertools;
use petrace_formats::Model;
use petrace_model::{Condition, TokenGame};
use serde_json::json;

use super::entry;
use super::explored::{Explored, Limits};
use crate::Trace;
use crate::cli::console::Console;
use crate::cli::status::Status;
use crate::cli::{json, prose};
use crate::graph::StateId;
use crate::narrator::words::Words;

const MOST_SHOWN: usize = 20;

/// If the race has counted them, the search ends with the last.
pub(super) fn list(
    console: &mut Console,
    model: &Model,
    proper_end: Option<&Condition>,
    count: Option<usize>,
    limits: Limits,
) {
    let (net, words) = (&*model.net, Words::new(model));
    let (mut explored, mut found) = (Explored::reachability(net), 0);
    let cut = explored.explore(limits, |edges| {
        found += usize::from(edges.is_empty());
        count == Some(found)
    });
    let Explored::Reachability(_, graph) = &explored else { return };
    let dead = graph.states().filter(|&state| net.is_deadlock(graph.marking(state))).collect_vec();
    let cut = cut.filter(|_| count != Some(dead.len()));
    let is_proper = |state: StateId| proper_end.is_some_and(|end| end.holds(net, graph.marking(state)));
    let run_to = |state: StateId| Trace {
        steps: words.steps(&graph.run_to(state)),
        marking: words.marking(&net.holdings(graph.marking(state))),
        loop_start: None,
    };

    for (number, &state) in (1..).zip(dead.iter().take(MOST_SHOWN)) {
        console
            .say(&format!("dead marking {number}{}:", if is_proper(state) { ", a proper end" } else { "" }));
        prose::trace(&run_to(state), &[]).iter().for_each(|line| console.say(&format!("  {line}")));
    }
    if dead.len() > MOST_SHOWN {
        console.say(&format!("and {} more; --json has them all", dead.len() - MOST_SHOWN));
    }
    if let Some(cut) = cut {
        console.say(&entry("the search was cut", &format!("{cut}; there may be more dead markings")));
        console.note(Status::Undecided);
    }
    let listed = |&state: &StateId| json!({ "proper_end": is_proper(state), "trace": json::trace(&run_to(state), &[]) });
    console.record("dead_markings", || dead.iter().map(listed).collect());
    console.record("dead_markings_complete", || cut.is_none().into());
}
