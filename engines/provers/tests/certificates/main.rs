//! The provers and the checker of certificates, against the reference checker.
//!
//! Set `PETRACE_SEEDS=20` to draw twenty times as many cases.

mod forgeries;
mod rules;
mod subject;

use petrace_certificate::Argument;
use petrace_contract::Engine;
use petrace_kit::random::{Rng, seeds};
use petrace_model::{Claim, QueryKind, Verdict};
use petrace_provers::{CLOSED_SET, INVARIANT, MULTIPLIERS};
use subject::Subject;

/// Of the questions, how many have no run to show their verdict, and how many of those the engine certifies.
fn share(engine: Engine, kinds: &[QueryKind], nets: u64, draw: fn(&mut Rng) -> Subject) -> (usize, usize) {
    let (mut asked, mut certified) = (0, 0);
    for seed in seeds(nets) {
        let rng = &mut Rng::with_seed(seed);
        let subject = draw(rng);
        for query in subject.queries(rng, kinds) {
            let verdict = subject.verdict(&query);
            let needs_a_run = query.goal().is_some_and(|goal| verdict == Verdict::Truth(goal.1));
            asked += usize::from(!needs_a_run);
            let Some(certificate) = subject.argue(engine, &query) else { continue };
            let argument: &Argument = certificate.argument.as_ref().unwrap();
            let context = format!("seed {seed}: {certificate:?}\n{:?}", subject.checker.net());
            assert_eq!(subject.checker.proved_by(argument, &query), Ok(Claim::Decided(verdict)), "{context}");
            assert!(subject.accepts(&subject.write(&certificate)).is_some(), "{context}");
            certified += usize::from(!needs_a_run);
        }
    }
    (asked, certified)
}

const GOALS: &[QueryKind] = &[QueryKind::Reachability, QueryKind::Reachability, QueryKind::Deadlock];

#[test]
fn multipliers_prove_most_of_what_is_unreachable() {
    for (nets, draw) in [(400, Subject::plain as fn(&mut Rng) -> Subject), (100, Subject::coloured)] {
        let (asked, certified) = share(MULTIPLIERS, GOALS, nets, draw);
        assert!(certified * 10 > asked * 9, "{certified} of {asked}");
    }
}

#[test]
fn invariants_prove_nearly_all_that_is_unreachable() {
    for (nets, draw) in [(150, Subject::plain as fn(&mut Rng) -> Subject), (100, Subject::coloured)] {
        let (asked, certified) = share(INVARIANT, GOALS, nets, draw);
        assert!(certified * 10 > asked * 9, "{certified} of {asked}");
    }
}

#[test]
fn multipliers_settle_global_properties_on_one_side() {
    use QueryKind::{Bounded, Live, OneSafe, QuasiLive, StableMarking};
    for kind in [OneSafe, StableMarking, QuasiLive, Live, Bounded] {
        let (_, certified) = share(MULTIPLIERS, &[kind], 40, Subject::plain);
        assert!(certified > 10, "{kind:?}: {certified}");
    }
}

#[test]
fn a_closed_set_settles_all_but_ltl() {
    use QueryKind::{Count, FairLtl, Ltl};
    let kinds =
        Vec::from_iter(QueryKind::ALL.into_iter().filter(|kind| ![Ltl, FairLtl, Count].contains(kind)));
    for (nets, draw) in [(200, Subject::plain as fn(&mut Rng) -> Subject), (40, Subject::coloured)] {
        let (asked, certified) = share(CLOSED_SET, &kinds, nets, draw);
        assert_eq!(certified, asked);
    }
}
