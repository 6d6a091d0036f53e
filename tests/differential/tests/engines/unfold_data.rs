//! The unfolding of nets with data, against the naive reference and, marking by marking, the plain firing rule.
#![cfg(feature = "simplify")]

use crate::harness::{Tally, audit, engine, task};
use petrace_contract::{Derivation, Engine, Finding, Options, Settings, Stop};
use petrace_formats::{Source, read_net};
use petrace_kit::Reference;
use petrace_kit::data::{self, Liberties};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{
    ColouredNet, Condition, Measure, Net, Observer, Query, Sum, TokenGame, Verdict, Witness,
};

fn simplifier(name: &str) -> Engine {
    engine(petrace_simplify::engines(), name)
}

fn without_priorities(rng: &mut Rng) -> (ColouredNet, data::DataReference) {
    let liberties = Liberties { priorities: false, ..Liberties::draw(rng) };
    data::bounded_net_with(rng, liberties, 100)
}

/// A random inhibitor may compute anything from the marking, which no arc can. Helena's only look for tokens.
fn with_inhibitors_that_arcs_can_test(rng: &mut Rng) -> ColouredNet {
    let is_beyond_arcs = |net: &ColouredNet| {
        let failure = petrace_simplify::unfold_for_export(net, 100_000).err();
        let reasons = ["no arc can test", "has no capacity", "has no counterpart"];
        net.has_inhibitors()
            && failure.is_some_and(|stop| reasons.iter().any(|words| stop.to_string().contains(words)))
    };
    (0..3).map(|_| without_priorities(rng).0).find(|net| !is_beyond_arcs(net)).expect("such nets are rare")
}

fn read(text: &str) -> ColouredNet {
    let model = read_net(&Source::from_text("net.lna", text)).unwrap_or_else(|error| panic!("{error}"));
    model.net.with_data().unwrap().clone()
}

/// In each marking of the unfolding, the same bindings fire and each observer has the same value. Gives how many
/// observers the unfolding has, and how many it lacks.
fn compare_every_marking(net: &ColouredNet, context: &str) -> [usize; 2] {
    let observers =
        net.propositions().map(|each| Observer::Proposition(each.0)).chain([Observer::RunTimeError]);
    let goals: Vec<_> = observers.map(|each| Condition::at_least(Sum::observing(each), 1)).collect();
    let queries = goals.iter().cloned().map(Query::Reachable).chain([Query::Count(Measure::Edges)]);
    let task = task(Net::Coloured(net.clone()), queries);
    let solo = simplifier("unfold-data").run_solo(&task, Settings::default());
    let derived = solo
        .findings
        .iter()
        .find_map(|each| if let Finding::Derived(it) = each { Some(&**it) } else { None });
    let Some(Derivation { net: Some(Net::Pt(unfolded)), questions, lift, .. }) = derived else {
        panic!("{:?} for {context}", solo.ending)
    };
    let graph = Reference::explore(unfolded, 2_000).expect(context);
    let truths: Vec<_> = (questions.iter())
        .filter_map(|each| {
            Some((goals.get(each.question.id.index())?, graph.satisfying(&each.question.query.goal()?.0)))
        })
        .collect();
    let lifted = |trace| match lift.apply(&task.net, Witness::Path(trace)) {
        Ok(Some(Witness::Path(trace))) => trace,
        other => panic!("{other:?} for {context}"),
    };
    for (state, edges) in graph.edges.iter().enumerate() {
        let mut marking = net.initial_marking();
        lifted(graph.path_to(state)).replay(net, &mut marking).expect(context);
        let firings = net.transition_ids().flat_map(|each| net.firings(&marking, each, usize::MAX));
        assert_eq!(
            lifted(edges.iter().map(|edge| edge.0).collect()),
            firings.collect(),
            "{marking:?} of {context}"
        );
        for (goal, truth) in &truths {
            assert_eq!(truth[state], goal.holds(net, &marking), "{goal:?} in {marking:?} of {context}");
        }
    }
    [truths.len(), goals.len() - truths.len()]
}

#[test]
fn the_unfolding_and_the_rewriters_answer_as_the_reference_does() {
    let mut tallies = ["unfold-data", "rewrite", "ask"].map(|name| (simplifier(name), Tally::default()));
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = without_priorities(rng);
        for (engine, tally) in &mut tallies {
            let task = task(Net::Coloured(net.clone()), data::queries(rng, &net, engine.questions));
            let solo = engine.run_solo(&task, Settings::default());
            *tally += audit(&task, &solo.findings, None, &|query| Some(reference.verdict(query)))
                .unwrap_or_else(|failure| panic!("{failure}\n{} with seed {seed}\n{task:?}", engine.name));
        }
    }
    let [(_, unfolded), (_, rewritten), (_, asked)] = &tallies;
    assert!(
        10 * (unfolded.carried + unfolded.decided) > 9 * unfolded.asked && unfolded.lifted > 30,
        "{unfolded:?}"
    );
    assert!(rewritten.carried + rewritten.decided > 50 && asked.carried + asked.decided > 50, "{tallies:?}");
}

#[test]
fn random_nets_unfold_marking_for_marking() {
    let (mut observed, mut lacking) = (0, 0);
    for seed in seeds(150) {
        let net = with_inhibitors_that_arcs_can_test(&mut Rng::with_seed(seed));
        let [has, lacks] = compare_every_marking(&net, &format!("seed {seed}"));
        (observed, lacking) = (observed + has, lacking + lacks);
    }
    assert!(observed > 10 * lacking, "{observed} {lacking}");
}

/// The three places have a capacity of one, of two, and none. Each transition errs or is inhibited somewhere.
const SHELVES: &str = "shelves {
    type n: range 0 .. 2;
    function half (int x) -> int { assert: x != 3; return x / 2; }
    place one { dom: n; capacity: 1; init: <(0)>; }
    place two { dom: n; capacity: 2; init: <(1)>; }
    place any { dom: n; init: <(0)>; }
    place tag { dom: n * bool; init: <(1, true)> + <(2, false)>; }
    transition up { in { any: <(x)>; } out { one: <(x + 1)>; } inhibit { tag: <(x, b)>; two: <(2)>; } }
    transition over { in { one: <(x)>; } out { two: <(y)>; } pick { y in n range x .. 2 / x; } }
    transition back { in { two: <(x)>; tag: <(2 / x, b)>; } out { any: <(x)>; tag: <(2 / x, b)>; } }
    transition down { in { one: <(x)>; } out { any: <(0)>; } inhibit { any: 2 * <(y)>; } }
    transition side { in { two: <(x)> + if (x = 2) <(x)>; } out { two: <(0)> + if (x = 2) <(1)>; } }";

/// A random expression on those places. `bound` are the variables in scope.
struct Phrases<'a> {
    rng: &'a mut Rng,
    bound: Vec<String>,
}

impl Phrases<'_> {
    fn among(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn iterator(&mut self, kind: &str, depth: u8, body: Option<fn(&mut Self, u8) -> String>) -> String {
        let name = format!("v{}", self.bound.len());
        let domain = self.among(&["one", "two", "any", "n"][..if kind == "mult" { 3 } else { 4 }]);
        self.bound.push(if domain == "n" { format!("int({name})") } else { format!("int({name}->1)") });
        let filter = if self.rng.bool() { format!(" | {}", self.truth(depth)) } else { String::new() };
        let body = body.map(|body| format!(" : {}", body(self, depth))).unwrap_or_default();
        self.bound.pop();
        format!("{kind} ({name} in {domain}{filter}{body})")
    }

    fn number(&mut self, depth: u8) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 4 } else { 11 }) {
            0 | 1 if !self.bound.is_empty() => self.rng.choice(&self.bound).unwrap().clone(),
            0 | 2 => self.rng.u8(..4).to_string(),
            1 | 3 => self
                .among(&["one'card", "one'mult", "two'card", "two'mult", "any'card", "any'mult"])
                .to_owned(),
            4 | 5 => format!(
                "({} {} {})",
                self.number(inner),
                self.among(&["+", "-", "-", "*", "/"]),
                self.number(inner)
            ),
            6 => format!("half ({})", self.number(inner)),
            7 => format!("({} ? {} : {})", self.truth(inner), self.number(inner), self.number(inner)),
            8 => {
                let kind = self.among(&["card", "mult"]);
                self.iterator(kind, inner, None)
            }
            _ => {
                let kind = self.among(&["sum", "min", "max"]);
                self.iterator(kind, inner, Some(Self::number))
            }
        }
    }

    fn truth(&mut self, depth: u8) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 1 } else { 7 }) {
            0..3 => format!(
                "({} {} {})",
                self.number(depth),
                self.among(&["=", "!=", "<", "<=", ">", ">="]),
                self.number(inner)
            ),
            3 => format!("({} {} not {})", self.truth(inner), self.among(&["and", "or"]), self.truth(inner)),
            4 => self.iterator("exists", inner, None),
            5 => self.iterator("forall", inner, Some(Self::truth)),
            _ => format!("(6 / {} > 2)", self.number(inner)),
        }
    }
}

#[test]
fn random_propositions_hold_and_err_where_they_should() {
    let (mut observed, mut lacking) = (0, 0);
    for seed in seeds(120) {
        let claim = Phrases { rng: &mut Rng::with_seed(seed), bound: Vec::new() }.truth(2);
        // Just one of the first two holds, unless both err. The net's own errors would hide that.
        let text = format!("{SHELVES} proposition yes: {claim}; proposition no: not {claim}; }}");
        let [has, lacks] = compare_every_marking(&read(&text), &claim);
        (observed, lacking) = (observed + has, lacking + lacks);
    }
    assert!(observed > 3 * lacking, "{observed} {lacking}");
}

#[test]
fn the_export_raises_its_alarm_just_where_a_binding_errs() {
    let (mut erring, mut sound) = (0, 0);
    for seed in seeds(150) {
        let mut net = with_inhibitors_that_arcs_can_test(&mut Rng::with_seed(seed));
        net.data.iter_mut().for_each(|data| data.propositions.clear());
        let reference = data::DataReference::explore(&net, 100).unwrap();
        let export = petrace_simplify::unfold_for_export(&net, 100_000).unwrap();
        let graph = Reference::explore(&export.net, 200).unwrap();
        let alarms = (export.firings.len()..export.net.transitions.len()).map(Into::into);
        let count = |truths: Vec<bool>| truths.into_iter().filter(|&truth| truth).count();
        let (errs, _) = reference.query(&data::no_error()).goal().unwrap();
        let errors = count(reference.graph.satisfying(&errs));
        assert_eq!(count(graph.satisfying(&Condition::fireable(alarms))), errors, "seed {seed}");
        if errors == 0 {
            let counts = [Measure::States, Measure::Edges, Measure::Deadlocks].map(Query::Count);
            let verdicts = |of: &dyn Fn(&Query) -> Verdict| counts.iter().map(of).collect::<Vec<_>>();
            assert_eq!(
                verdicts(&|it| graph.verdict(it)),
                verdicts(&|it| reference.verdict(it)),
                "seed {seed}"
            );
        }
        *if errors == 0 { &mut sound } else { &mut erring } += 1;
    }
    assert!(erring > 20 && sound > 20, "{erring} {sound}");
}

#[test]
fn it_declines_priorities_and_domains_that_are_not_small() {
    let counter = "place p { dom: int; init: <(0)>; } transition t { in { p: <(x)>; } out { p: <(x + 1)>; }";
    for (rest, reason) in [
        ("", "too large"),
        ("guard: x < 3; priority: x;", "priorities"),
        ("pick { y in int; } guard: y < 0 and y > 0;", "too large"),
    ] {
        let task = task(Net::Coloured(read(&format!("n {{ {counter} {rest} }} }}"))), [Query::Bounded]);
        let settings =
            Settings { options: Options::default().with("most-nodes", 200), ..Settings::default() };
        let ending = simplifier("unfold-data").run_solo(&task, settings).ending;
        assert!(matches!(&ending, Err(Stop::Declined(why)) if why.contains(reason)), "{rest}: {ending:?}");
    }
}
