//! Good certificates, held against a net or in a text that has been altered. What is accepted must be true.

use std::collections::BTreeMap;

use petrace_certificate::{Aim, Argument, Certificate};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{
    ArcKind, Claim, Condition, Connection, Firing, Multiset, Net, PlaceId, Query, QueryKind, Term, TokenGame,
    Trace, Transition, Verdict, Witness,
};
use petrace_provers::{CLOSED_SET, INVARIANT, MULTIPLIERS};
use serde_json::Value;

use crate::subject::Subject;

/// A random run: to its first repeated marking as a lasso, or else as a path.
fn wander(rng: &mut Rng, net: &Net) -> Witness {
    let (mut markings, mut firings) = (vec![net.initial_marking()], Vec::<Firing>::new());
    let closes = rng.bool();
    for _ in 0..rng.usize(..12) {
        let mut marking = markings.last().unwrap().clone();
        let enabled = Vec::from_iter(net.transition_ids().flat_map(|each| net.firings(&marking, each, 8)));
        let Some(firing) = rng.choice(enabled) else { break };
        net.fire(&mut marking, &firing).unwrap();
        firings.push(firing);
        if let Some(start) = markings.iter().position(|earlier| *earlier == marking).filter(|_| closes) {
            let cycle = Trace::from_iter(firings.split_off(start));
            return Witness::Lasso { stem: Trace::from_iter(firings), cycle };
        }
        markings.push(marking);
    }
    Witness::Path(Trace::from_iter(firings))
}

/// True certificates of as many kinds as can be had.
fn certificates(rng: &mut Rng, subject: &Subject) -> Vec<Certificate> {
    use QueryKind::*;
    let kinds =
        [Reachability, Reachability, Reachability, Deadlock, Bound, Ctl, Ltl, FairLtl, QuasiLive, Live];
    let (net, mut found) = (subject.checker.net(), Vec::new());
    for query in subject.queries(rng, &kinds) {
        let verdict = subject.verdict(&query);
        let tells = |run: &Witness| match net.replay(&query, run).ok().and_then(|replayed| replayed.shows) {
            Some(Claim::AtLeast(least)) => Verdict::number(least) == verdict,
            shown => shown.is_some(),
        };
        let run = (0..12).map(|_| wander(rng, net)).find(tells);
        let mut argument = None;
        if let (Query::Bound(sum), Verdict::Number(most)) = (&query, &verdict) {
            let most = most.try_into().unwrap();
            let upper = subject.argue(MULTIPLIERS, &Query::Invariant(Condition::at_most(sum.clone(), most)));
            if let Some(Argument::Multipliers(_, steps)) = upper.and_then(|it| it.argument) {
                argument = Some(Argument::Multipliers(Aim::Limit(most), steps));
            }
        }
        found.push(Certificate { query: query.clone(), verdict, run, argument });
        found.extend(
            [MULTIPLIERS, INVARIANT, CLOSED_SET].into_iter().filter_map(|it| subject.argue(it, &query)),
        );
    }
    found.retain(|certificate| subject.checker.check(certificate).is_ok());
    found
}

fn alter_net(rng: &mut Rng, net: &Net) -> Net {
    let place = PlaceId::new(rng.usize(..net.place_count()));
    let transition = (net.transition_count() > 0).then(|| rng.usize(..net.transition_count()));
    if let Some(mut net) = net.as_coloured().cloned() {
        match (rng.u8(..4), transition) {
            (0, Some(transition)) => net.transitions[transition].guard = Term::Constant(true.into()),
            (1, Some(_)) => _ = net.transitions.pop(),
            (2, _) => net.places[place].initial = Multiset::sum(Vec::new()),
            _ => net.places[place].initial = Multiset::sum(vec![net.places[place].initial.clone(); 2]),
        }
        return Net::Coloured(net);
    }
    let mut net = net.as_pt().unwrap().clone();
    let kinds = [ArcKind::Input, ArcKind::Output, ArcKind::Read, ArcKind::Inhibitor, ArcKind::Reset];
    let arc = Connection::arc(kinds[rng.usize(..kinds.len())], place, rng.u64(1..=2));
    match (rng.u8(..8), transition) {
        (0, _) => net.places[place].capacity = rng.bool().then(|| net.places[place].initial + rng.u64(..2)),
        (1, _) | (_, None) => {
            net.places[place].initial = rng.u64(..=net.places[place].capacity.unwrap_or(3));
        }
        (2, _) => {
            let from = Connection::arc(ArcKind::Input, PlaceId::new(rng.usize(..net.places.len())), 1);
            net.transitions.push(Transition::new(vec![from, arc]).unwrap());
        }
        (change, Some(transition)) => {
            let mut arcs = net.transitions[transition].connections().to_vec();
            if change < 6 && !arcs.is_empty() {
                arcs.swap_remove(rng.usize(..arcs.len()));
            }
            arcs.extend((change > 3).then_some(arc));
            net.transitions[transition] = Transition::new(arcs).unwrap();
        }
    }
    Net::Pt(net)
}

/// Changes one number, id, verdict, operator or list, somewhere in the value.
fn alter_json(rng: &mut Rng, value: &mut Value) {
    const TWINS: [(&str, &str); 9] = [
        ("true", "false"),
        ("reachable", "invariant"),
        ("and", "or"),
        ("all", "any"),
        ("exists", "all"),
        ("finally", "globally"),
        ("trap", "siphon"),
        ("weak", "strong"),
        ("quasi-live", "live"),
    ];
    let alter_word = |rng: &mut Rng, word: &str| {
        let twin = TWINS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|twins| twins.0 == word);
        let digit = rng.choice(Vec::from_iter(word.match_indices(|each: char| each.is_ascii_digit())));
        let renumbered = digit.map(|(at, _)| format!("{}{}{}", &word[..at], rng.u8(..5), &word[at + 1..]));
        twin.map(|twins| twins.1.to_owned()).or(renumbered).unwrap_or(word.to_owned())
    };
    match value {
        Value::Number(number) => {
            let number = number.as_i64().unwrap();
            *value = [
                number.wrapping_add(1),
                number.wrapping_sub(1),
                number.wrapping_neg(),
                0,
                i64::MAX,
                i64::MIN,
            ][rng.usize(..6)]
            .into();
        }
        Value::String(word) => *word = alter_word(rng, word),
        Value::Bool(truth) => *truth = !*truth,
        Value::Array(items) if !items.is_empty() => match (rng.u8(..10), rng.usize(..items.len())) {
            (0, at) => _ = items.remove(at),
            (1, at) => items.push(items[at].clone()),
            (_, at) => alter_json(rng, &mut items[at]),
        },
        Value::Object(members) if !members.is_empty() => {
            let key = members.keys().nth(rng.usize(..members.len())).unwrap().clone();
            match rng.u8(..10) {
                0 => _ = members.remove(&key),
                1 => _ = members.remove(&key).map(|member| members.insert(alter_word(rng, &key), member)),
                _ => alter_json(rng, &mut members[&key]),
            }
        }
        _ => {}
    }
}

fn alter_text(rng: &mut Rng, text: &str) -> String {
    let mut document: Value = serde_json::from_str(text).unwrap();
    // A forger starts with the claim, and then tries to make the evidence fit.
    let parts = [["verdict", "question", "question"][rng.usize(..3)], "proof", "run", "proof"];
    for part in &parts[..rng.usize(1..=parts.len())] {
        document.get_mut(part).into_iter().for_each(|part| alter_json(rng, part));
    }
    document.to_string()
}

/// For each kind, how many false claims were refused, and how many true ones accepted after an alteration.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, [usize; 2]>);

impl Tally {
    fn judge(&mut self, subject: &Subject, text: &str, seed: u64) {
        let Some(claimed) = subject.read(text) else { return };
        let is_true = subject.verdict(&claimed.query) == claimed.verdict;
        let is_accepted = subject.checker.check(&claimed).is_ok();
        assert!(
            is_true || !is_accepted,
            "seed {seed} proves a falsehood: {text}\n{:?}",
            subject.checker.net()
        );
        if is_true == is_accepted {
            self.0.entry(claimed.kind()).or_default()[usize::from(is_true)] += 1;
        }
    }

    fn has_seen(&self, kinds: &[&str], least: usize) {
        let has_seen =
            |kind: &&str| self.0.get(*kind).is_some_and(|counts| counts.iter().all(|&it| it >= least));
        assert!(kinds.iter().all(has_seen), "{self:?}");
        println!("{self:?}");
    }
}

fn campaign(nets: u64, draw: fn(&mut Rng) -> Subject) -> [Tally; 2] {
    let [mut on_other_nets, mut in_other_texts] = [Tally::default(), Tally::default()];
    for seed in seeds(nets) {
        let rng = &mut Rng::with_seed(seed);
        let subject = draw(rng);
        let texts = Vec::from_iter(certificates(rng, &subject).iter().map(|each| subject.write(each)));
        for _ in 0..8 {
            let other = Subject::of(alter_net(rng, subject.checker.net()));
            for text in &texts {
                other.iter().for_each(|other| on_other_nets.judge(other, text, seed));
                let host = other.as_ref().filter(|_| rng.bool()).unwrap_or(&subject);
                in_other_texts.judge(host, &alter_text(rng, text), seed);
            }
        }
    }
    [on_other_nets, in_other_texts]
}

#[test]
fn no_false_claim_about_a_pt_net_is_accepted() {
    let kinds =
        ["trace", "lasso", "multipliers", "trace and multipliers", "inductive invariant", "closed set"];
    campaign(300, Subject::plain).iter().for_each(|tally| tally.has_seen(&kinds, 10));
}

#[test]
fn no_false_claim_about_a_coloured_net_is_accepted() {
    let kinds = ["trace", "multipliers", "inductive invariant", "closed set"];
    campaign(40, Subject::coloured).iter().for_each(|tally| tally.has_seen(&kinds, 3));
}
