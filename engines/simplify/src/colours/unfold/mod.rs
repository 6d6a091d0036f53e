//! Unfolding: a P/T net with a place for each colour that can occur, and a transition for each binding.

mod draft;
mod fixed_point;
mod flat;
mod join;
mod layout;
mod plan;
mod quotient;
mod tables;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{
    Derivation, Engine, Fact, Lift, OptionKind, OptionSpec, Role, Session, Stop, Task, Technique, Unfolding,
};
use petrace_model::{
    ColouredNet, HashMap, Measure, Net, NetFeature, PlaceId, Query, QueryKind, Question, TransitionId,
};

use self::draft::Draft;
use self::flat::FlatTransition;
use self::layout::Layout;
use self::quotient::Quotient;
use super::image::Image;

const MERGE: OptionSpec = OptionSpec {
    name: "merge",
    summary: "merge colours that cannot be told apart, where the questions allow",
    kind: OptionKind::Flag { default: true },
};

pub const ENGINE: Engine = Engine {
    name: "unfold",
    family: "simplify",
    summary: "unfolds a coloured net into a P/T net",
    role: Role::Translator,
    questions: &QueryKind::ALL,
    accepts: &[NetFeature::Colours],
    requires: &[NetFeature::Colours],
    options: &[MERGE],
    cores: 1,
    techniques: &[Technique::UnfoldingToPt],
    run,
};

/// The coloured net, with its colours as numbers.
struct FlatNet<'a> {
    source: &'a ColouredNet,
    layouts: IndexVec<PlaceId, Layout>,
    transitions: IndexVec<TransitionId, FlatTransition<'a>>,
}

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let source = super::coloured_net(task)?;
    let net = FlatNet {
        source,
        layouts: source.places.iter().map(|place| Layout::of(source, &place.sort)).try_collect()?,
        transitions: source.transitions.iter().map(|each| FlatTransition::new(source, each)).collect(),
    };
    let merges = session.settings.options.flag(&MERGE);
    let (mut coarse, mut exact): (Vec<_>, Vec<_>) =
        task.questions.iter().partition(|question| merges && Quotient::preserves(&question.query));
    if !coarse.is_empty() {
        let quotient = Quotient::coarsest(&net, &coarse, session)?;
        if quotient.merged_places().is_empty() {
            exact.append(&mut coarse);
        }
        derive(&net, &quotient, &coarse, session)?;
    }
    derive(&net, &Quotient::discrete(&net), &exact, session)
}

fn derive(
    net: &FlatNet,
    quotient: &Quotient,
    asked: &[&Question],
    session: &mut Session,
) -> Result<(), Stop> {
    if !asked.iter().any(|question| session.is_open(question.id)) {
        return Ok(());
    }
    let counts_edges = asked.iter().any(|question| question.query == Query::Count(Measure::Edges));
    // The other half is for an engine to work in.
    let mut draft = Draft::new(net, quotient, counts_edges, session.settings.memory / 2)?;
    fixed_point::saturate(net, quotient, &mut draft, session)?;
    let unfolded = draft.finish(session)?;

    let dead = unfolded.bindings.iter_enumerated().filter(|(_, bindings)| bindings.count == 0);
    let dead: Vec<_> = dead.map(|(transition, _)| transition).collect();
    if !dead.is_empty() {
        session.share_fact(Fact::DeadTransitions(dead));
    }
    let image = Image {
        places: unfolded
            .places
            .iter()
            .map(|(first, codes)| first.index()..first.index() + codes.len())
            .collect(),
        transitions: Image::consecutive(unfolded.bindings.iter().map(|bindings| bindings.count)),
        cell: &|place, colour| {
            let (first, codes) = &unfolded.places[place];
            let code = net.layouts[place].code(net.positions(place, colour)?);
            Ok(codes.binary_search(&code).ok().map(|offset| *first + offset))
        },
        observed: HashMap::default(),
        spare_bytes: unfolded.spare_bytes,
    };
    let questions = image.rewrite(asked, session)?;
    if questions.is_empty() {
        return Ok(());
    }
    let merged = quotient.merged_places();
    let mut techniques = vec![Technique::UnfoldingToPt];
    techniques.extend((!merged.is_empty()).then_some(Technique::StructuralReduction));
    let facts = Vec::from_iter(session.knowledge().deadlock_free.then_some(Fact::DeadlockFree));
    let lift = Lift::Unfolding(Unfolding { bindings: unfolded.bindings, merged });
    session.derive(Derivation { net: Some(Net::Pt(unfolded.net)), questions, facts, lift, techniques });
    Ok(())
}
