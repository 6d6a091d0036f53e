//! The engine `ask`, with the reference checker in the place of the race.
#![cfg(feature = "simplify")]

use petrace_contract::{Fact, Finding, Settings, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch};
use petrace_model::{Claim, Condition, Ctl, Ltl, Net, NetFeature, Quantifier, Query, QueryKind, Verdict};

use crate::harness::{audit, engine, task};

/// Runs `ask`, audited, and answers what it asks until it asks no more. Returns the findings of each run.
fn converse(mut task: Task, graph: &Reference) -> Vec<Vec<Finding>> {
    let mut runs = Vec::new();
    loop {
        let ask = engine(petrace_simplify::engines(), "ask");
        let findings = ask.run_solo(&task, Settings::default()).findings;
        audit(&task, &findings, Some(graph), &|query| Some(graph.verdict(query)))
            .unwrap_or_else(|failure| panic!("{failure}\n{task:?}"));
        let known = task.facts.len();
        for finding in &findings {
            let Finding::Subquestions(_, goals) = finding else { continue };
            let fact =
                |goal: &Condition| Fact::Reachable(goal.clone(), graph.satisfying(goal).contains(&true));
            task.facts.extend(goals.iter().map(fact));
        }
        runs.push(findings);
        if task.facts.len() == known {
            return runs;
        }
        assert!(runs.len() < 20, "it never stops asking\n{task:?}");
    }
}

fn claim(findings: &[Finding]) -> Option<Claim> {
    findings.iter().find_map(|finding| match finding {
        Finding::Answer(answer) => Some(answer.claim.clone()),
        _ => None,
    })
}

fn terminates(graph: &Reference) -> bool {
    let ends = Ltl::Finally(Ltl::State(Condition::Deadlock).into());
    graph.verdict(&Query::Ltl(ends, Vec::new())) == Verdict::Truth(true)
}

#[test]
fn answers_to_subquestions_keep_every_verdict_and_settle_many() {
    for kind in [QueryKind::Ctl, QueryKind::Ltl, QueryKind::FairLtl] {
        let mut settled = [0, 0];
        for seed in seeds(300) {
            let rng = &mut Rng::with_seed(seed);
            let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 60);
            let facts = Vec::from_iter((terminates(&graph) && rng.bool()).then_some(Fact::Terminates));
            let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
            for query in (0..8).map(|_| draw.query(kind)) {
                let runs =
                    converse(Task { facts: facts.clone(), ..task(Net::Pt(net.clone()), [query]) }, &graph);
                if let Some(claim) = runs[1..].last().and_then(|last| claim(last)) {
                    settled[usize::from(claim == Claim::truth(true))] += 1;
                }
            }
        }
        assert!(settled.iter().all(|&count| count > 20), "{kind:?}: {settled:?}");
    }
}

#[test]
fn each_kind_of_condition_settles_its_formula() {
    let steps = [("a", "p -> q"), ("b", "q -> r"), ("c", "r -> won"), ("d", "r -> lost")];
    let mut sketch = Sketch::of(&[("p", 1), ("never", 0)], &steps);
    let [p, q, won, lost, never] = ["p", "q", "won", "lost", "never"].map(|name| sketch.holds(name, 1));
    let graph = Reference::explore(&sketch.net, 10).unwrap();
    let state = |condition: &Condition| Box::new(Ctl::State(condition.clone()));
    let possibly = |condition: &Condition| Ctl::Finally(Quantifier::Exists, state(condition));
    let at_last = |condition: Condition| {
        Query::Ltl(Ltl::Finally(Ltl::Globally(Ltl::State(condition).into()).into()), Vec::new())
    };
    let cases = [
        (Query::Ctl(Ctl::And(vec![possibly(&won), possibly(&lost)])), true),
        (Query::Ctl(Ctl::Until(Quantifier::Exists, state(&p), state(&never))), false),
        (Query::Ctl(Ctl::Globally(Quantifier::All, possibly(&won).into())), false),
        (Query::Ctl(Ctl::Next(Quantifier::All, state(&q))), true),
        (at_last(won.clone()), false),
        (at_last(Condition::any([won, lost])), true),
    ];
    for (query, truth) in cases {
        let task =
            Task { facts: vec![Fact::Terminates], ..task(Net::Pt(sketch.net.clone()), [query.clone()]) };
        let runs = converse(task, &graph);
        assert_eq!(claim(runs.last().unwrap()), Some(Claim::truth(truth)), "{query:?}");
    }
}
