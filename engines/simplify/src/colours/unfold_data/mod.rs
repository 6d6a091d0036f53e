//! Unfolding a net with data, whose types are far too large to run through.
//!
//! Only the colours that can occur get a place: `fixed_point` finds them, with the bindings that they feed.
//! Whatever a binding computes is then a constant (`instance`). What reads the marking becomes a condition on the
//! P/T places (`symbolic`), and for an inhibitor, arcs (`cubes`). A binding that errs does not fire, so it gets no
//! transition: it becomes a part of the condition that stands for a run-time error (`assembly`).

mod assembly;
mod budget;
mod cells;
mod cubes;
mod export;
mod fixed_point;
mod instance;
mod number;
mod symbolic;

use petrace_contract::{
    Derivation, Engine, Fact, Instance, Lift, OptionKind, OptionSpec, Role, Session, Stop, Substitution,
    Task, Technique,
};
use petrace_model::{
    ColouredNet, Condition, HashMap, Net, NetFeature, Observer, PropositionId, QueryKind, Term,
};

use self::assembly::{Part, Unfolded};
use self::budget::Budget;
pub use self::export::{Export, unfold_for_export};
use self::symbolic::{Reading, Translator};
use super::image::Image;

const MOST_NODES: OptionSpec = OptionSpec {
    name: "most-nodes",
    summary: "give up beyond this many places and transitions",
    kind: OptionKind::Number { default: 30_000 },
};

pub const ENGINE: Engine = Engine {
    name: "unfold-data",
    family: "simplify",
    summary: "unfolds a net with data into a P/T net, if few colours occur",
    role: Role::Translator,
    questions: &QueryKind::ALL,
    accepts: &[NetFeature::Colours, NetFeature::Data],
    requires: &[NetFeature::Data],
    options: &[MOST_NODES],
    cores: 1,
    techniques: &[Technique::UnfoldingToPt],
    run,
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = super::coloured_net(task)?;
    let budget = Budget::for_nodes(session.settings.options.number(&MOST_NODES));
    let unfolded = Unfolded::of(net, budget.clone(), &mut |work| session.work(work))?;

    let mut counts = vec![0; net.transitions.len()];
    unfolded.firings.iter().for_each(|part| counts[part.transition.index()] += 1);
    let dead: Vec<_> = net.transitions.indices().filter(|each| counts[each.index()] == 0).collect();
    if !dead.is_empty() {
        session.share_fact(Fact::DeadTransitions(dead));
    }

    let mut observed = HashMap::default();
    for (observer, _) in
        task.questions.iter().flat_map(|each| super::sums(&each.query)).flat_map(|sum| &sum.observers)
    {
        session.poll()?;
        observed.entry(observer.clone()).or_insert_with(|| observe(net, &unfolded, observer, budget.clone()));
    }
    let image = Image {
        places: net.places.indices().map(|place| unfolded.cells.range(place)).collect(),
        transitions: Image::consecutive(counts),
        cell: &|place, colour| Ok(unfolded.cells.find(place, colour)),
        observed,
        spare_bytes: session.settings.memory / 4,
    };
    let questions = image.rewrite(&Vec::from_iter(&task.questions), session)?;
    if questions.is_empty() {
        return Ok(());
    }
    let fired = |Part { transition, binding }| {
        vec![Instance { transition, values: binding.into_iter().flatten().map(Term::Constant).collect() }]
    };
    session.derive(Derivation {
        net: Some(Net::Pt(unfolded.net)),
        questions,
        facts: Vec::new(),
        lift: Lift::Substitution(Substitution(unfolded.firings.into_iter().map(fired).collect())),
        techniques: vec![Technique::UnfoldingToPt],
    });
    Ok(())
}

/// The markings of the unfolding in which the observer is one.
fn observe(
    net: &ColouredNet,
    unfolded: &Unfolded,
    observer: &Observer,
    mut budget: Budget,
) -> Result<Condition, Stop> {
    let mut read = |wanted: &dyn Fn(PropositionId, &Term) -> bool| -> Result<Vec<Reading<Condition>>, Stop> {
        let terms = net.propositions().filter(|(id, each)| wanted(*id, &each.term));
        terms
            .map(|(_, each)| Translator::new(net, &unfolded.cells, &[], &mut budget).truth(&each.term))
            .collect()
    };
    match observer {
        Observer::Proposition(wanted) => {
            let readings = read(&|id, _| id == *wanted)?.into_iter();
            Ok(Condition::any(readings.map(|reading| Condition::all([!reading.errs, reading.value]))))
        }
        Observer::RunTimeError => {
            let of_propositions = read(&|_, term| term.can_err())?.into_iter().map(|reading| reading.errs);
            Ok(Condition::any(unfolded.errors.iter().map(|error| error.1.clone()).chain(of_propositions)))
        }
        Observer::Instances(..) => Err(Stop::declined("it cannot count instances of nets")),
    }
}
