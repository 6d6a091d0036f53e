//! Counting markings without building them all, from linear equations that describe them exactly.
//!
//! The net falls into independent `components`. In each, a `reduction` merges and drops places while it records
//! equations, and the markings of what remains are `weighted` by how many of the original's they stand for.
//! Where a small net holds many tokens, its markings may instead be proved to be the `lattice` points of a
//! polytope, whose number has a closed form.

mod components;
mod lattice;
mod reduction;
mod subnets;
mod weighted;

use itertools::Itertools;
use num_bigint::BigUint;
use petrace_contract::{Engine, OptionKind, OptionSpec, Proof, Role, Session, Stop, Task, Technique};
use petrace_model::{Claim, Measure, NetFeature, PtNet, Query, QueryKind};

use self::components::{Component, Product};
use self::lattice::Lattice;
use self::reduction::Reduction;
use self::weighted::Weighted;

const METHOD: OptionSpec = OptionSpec {
    name: "method",
    summary: "how a component is counted; auto chooses, and declines a net that neither method helps",
    kind: OptionKind::Choice(&["auto", "reductions", "lattice"]),
};

pub const ENGINE: Engine = Engine {
    name: "polyhedral",
    family: "symbolic",
    summary: "counts markings through reductions, independent components and lattice points",
    role: Role::Solver,
    questions: &[QueryKind::Count, QueryKind::Bounded],
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[METHOD],
    cores: 1,
    techniques: &[Technique::StructuralReduction],
    run,
};

/// The cheapest first.
const MEASURES: [Measure; 5] = [
    Measure::States,
    Measure::MaxTokensInPlace,
    Measure::MaxTokensPerMarking,
    Measure::Edges,
    Measure::Deadlocks,
];
/// Unless the largest diagram has at most this share of the places, `saturation` does as well.
const WORTHWHILE_SHARE: f64 = 0.875;
/// With fewer tokens than this in every place, a diagram costs less than a proof.
const MANY_TOKENS: u64 = 8;

/// An exact description of the reachable markings of a bounded net.
trait Census {
    fn measure(&mut self, measure: Measure, session: &mut Session) -> Result<BigUint, Stop>;
}

enum Plan {
    Ready(Box<dyn Census>),
    Diagram(Box<Reduction>),
}

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let components = components::split(task.pt_net()?, session)?;
    let plans: Vec<Plan> = components.iter().map(|each| plan(&each.net, session)).try_collect()?;
    if session.settings.options.choice(&METHOD) == "auto" && !is_worthwhile(&components, &plans) {
        return Err(Stop::declined("the net hardly reduces"));
    }
    let mut product = Product::default();
    for (component, plan) in components.iter().zip(plans) {
        let census = match plan {
            Plan::Ready(census) => census,
            Plan::Diagram(reduction) => Box::new(Weighted::new(&component.net, *reduction, session)?),
        };
        product.include(census, component.copies);
    }

    let asking = |query: Query| task.questions.iter().filter(move |question| question.query == query);
    asking(Query::Bounded)
        .for_each(|question| session.answer(question.id, Claim::truth(true), Proof::Theorem));
    let mut ending = Ok(());
    for measure in MEASURES {
        for question in asking(Query::Count(measure)) {
            if session.is_open(question.id) {
                match product.measure(measure, session) {
                    Ok(count) => session.answer(question.id, Claim::number(count), Proof::Theorem),
                    Err(stop) => ending = Err(stop),
                }
            }
        }
    }
    ending
}

fn plan(net: &PtNet, session: &mut Session) -> Result<Plan, Stop> {
    let method = session.settings.options.choice(&METHOD);
    if method == "lattice" {
        return Ok(Plan::Ready(Box::new(Lattice::new(net, session)?)));
    }
    let reduction = reduction::reduce(net, session)?;
    let has_many_tokens = net.places.iter().any(|place| place.initial >= MANY_TOKENS);
    if method == "auto" && has_many_tokens && !reduction.remaining.is_empty() {
        match Lattice::new(net, session) {
            Ok(lattice) => return Ok(Plan::Ready(Box::new(lattice))),
            Err(stop @ (Stop::AllClosed | Stop::OutOfWork)) => return Err(stop),
            Err(reason) => tracing::debug!("no closed form: {reason}"),
        }
    }
    Ok(Plan::Diagram(Box::new(reduction)))
}

fn is_worthwhile(components: &[Component], plans: &[Plan]) -> bool {
    let changing = components.iter().filter(|each| !each.net.transitions.is_empty());
    let places: usize = changing.map(|each| each.net.places.len() * each.copies as usize).sum();
    plans.iter().all(|plan| match plan {
        Plan::Ready(_) => true,
        Plan::Diagram(reduction) => reduction.remaining.len() as f64 <= places as f64 * WORTHWHILE_SHARE,
    })
}
