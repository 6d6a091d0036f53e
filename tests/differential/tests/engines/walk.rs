//! Walks against the reference checker.
#![cfg(feature = "explicit")]

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::{Answer, Engine, Evidence, Finding, Hint, Link, News, Session, Settings, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, families};
use petrace_model::{
    Claim, GlobalProperty, Net, NetFeature, Query, QueryKind, QuestionId, Sum, Verdict, Witness,
};

fn walk() -> Engine {
    engine(petrace_explicit::engines(), "walk")
}

/// The findings within so much work, with their witnesses replayed.
fn findings(task: &Task, work: u64, news: Vec<News>) -> Vec<Finding> {
    struct Wire(Vec<Finding>, Vec<News>);
    impl Link for Wire {
        fn send(&mut self, finding: Finding) {
            self.0.push(finding);
        }
        fn receive(&mut self) -> Option<News> {
            self.1.pop()
        }
    }
    let mut wire = Wire(Vec::new(), news);
    let settings = Settings { work_limit: Some(work), ..Settings::default() };
    _ = (walk().run)(task, &mut Session::new(&walk(), task, settings, &mut wire));
    audit(task, &wire.0, None, &|_| None).unwrap();
    wire.0
}

fn witnesses(findings: &[Finding]) -> Vec<(&Claim, &Witness)> {
    let witnessed = findings.iter().filter_map(|finding| match finding {
        Finding::Answer(Answer { claim, evidence: Evidence::Witness(witness), .. }) => Some((claim, witness)),
        _ => None,
    });
    witnessed.collect()
}

#[test]
fn every_witness_replays() {
    let mut campaign = Campaign::new(walk()).nets(500);
    campaign.settings.work_limit = Some(10_000);
    let tally = campaign.run();
    assert!(tally.witnesses > 300 && tally.proofs == 0, "{tally:?}");
}

#[test]
fn on_small_nets_every_witness_is_found() {
    use QueryKind::{Bound, Deadlock, OneSafe, QuasiLive, Reachability, StableMarking};
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 100);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        for query in
            [Reachability, Deadlock, Bound, OneSafe, QuasiLive, StableMarking].map(|kind| draw.query(kind))
        {
            let verdict = graph.verdict(&query);
            let shown = query.goal().map_or(query.kind() == QuasiLive, |goal| goal.1);
            let (expected, news) = match verdict {
                Verdict::Number(most) => {
                    let most = most.try_into().unwrap();
                    (Claim::AtLeast(most), vec![News::Narrowed(QuestionId::new(0), Claim::AtMost(most))])
                }
                _ if verdict == Verdict::Truth(shown) => (Claim::truth(shown), Vec::new()),
                _ => continue,
            };
            let task = task(Net::Pt(net.clone()), [query]);
            let findings = findings(&task, 5_000_000, news);
            assert_eq!(
                witnesses(&findings).last().map(|last| last.0),
                Some(&expected),
                "seed {seed}: {task:?}"
            );
        }
    }
}

#[test]
fn a_bound_of_a_billion_takes_a_few_moves_and_messages() {
    let mut sketch =
        Sketch::of(&[("a", 1_000_000_000)], &[("ab", "a -> b"), ("bc", "b -> c"), ("ca", "c -> a")]);
    let query = Query::Bound(Sum::of([sketch.place("c")]));
    let findings = findings(&task(Net::Pt(sketch.net), [query]), 50_000, Vec::new());
    assert_eq!(witnesses(&findings).last().unwrap().0, &Claim::AtLeast(1_000_000_000));
    assert!(findings.len() < 5);
}

#[test]
fn plans_open_a_combination_lock_by_a_short_trace() {
    let mut sketch = Sketch::of(&[("p0", 1), ("noise", 1)], &[("hum", "noise -> noise")]);
    for digit in 0..60 {
        sketch.transition("right", &format!("p{digit} -> p{}", digit + 1));
        (0..3).for_each(|_| _ = sketch.transition("wrong", &format!("p{digit} -> jammed")));
    }
    let open = Query::Reachable(sketch.holds("p60", 1));
    let findings = findings(&task(Net::Pt(sketch.net), [open]), 20_000, Vec::new());
    assert_eq!(witnesses(&findings)[0].1.traces()[0].firing_count(), 60);
}

#[test]
fn suggested_firing_counts_lead_to_a_goal_that_walks_miss() {
    let mut sketch = Sketch::of(&[("p0", 1), ("key", 1)], &[]);
    let mut counts = vec![(sketch.transition("unlock", "p40 key -> end"), 1)];
    for stage in 0..40 {
        counts.push((sketch.transition("carry", &format!("p{stage} -> p{}", stage + 1)), 1));
        (0..3).for_each(|_| _ = sketch.transition("drop", &format!("p{stage} key -> p{}", stage + 1)));
    }
    let goal = Query::Reachable(sketch.holds("end", 1));
    let task = task(Net::Pt(sketch.net), [goal]);
    let hint = News::Hint(Hint::FiringCounts(QuestionId::new(0), counts));
    assert_eq!(witnesses(&findings(&task, 5_000, Vec::new())).len(), 0);
    assert_eq!(witnesses(&findings(&task, 5_000, vec![hint])).len(), 1);
}

#[test]
fn the_groups_that_no_walk_touches_are_named() {
    let mut sketch = families::mutex(3);
    let dead = sketch.transition("dead", "nothing -> something");
    let net = Net::Pt(sketch.net);
    let findings = findings(&task(net.clone(), [GlobalProperty::QuasiLive.of(&net)]), 20_000, Vec::new());
    let expected = Hint::UntouchedGroups(QuestionId::new(0), vec![dead.index()]);
    assert!(matches!(findings.last(), Some(Finding::Hint(hint)) if *hint == expected), "{findings:?}");
}
