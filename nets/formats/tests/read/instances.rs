//! Instances for outside engines. The reference checker plays the tool.

use petrace_formats::write::Instance;
use petrace_formats::{Examination, Source, read_contest_properties, read_net};
use petrace_kit::random::{self, Queries, Rng};
use petrace_kit::{Reference, families};
use petrace_model::{
    Condition, GlobalProperty, Measure, Net, NetFeature, Query, QueryKind, Question, Verdict,
};

const MOST_STATES: usize = 100;

fn instance(net: &Net, query: &Query) -> Option<(Examination, Instance)> {
    let examination = Examination::of(query, net)?;
    let question = Question { id: 0.into(), query: query.clone() };
    Some((examination, Instance::new(net, false, examination, &[question])?))
}

/// What a tool that is always right prints.
fn answers(examination: Examination, instance: &Instance) -> Vec<String> {
    let file =
        |name: &str| Source::from_text(name, &instance.files.iter().find(|it| it.0 == name).unwrap().1);
    let model = read_net(&file("model.pnml")).unwrap();
    assert!(NetFeature::ALL.iter().all(|&feature| !model.net.has(feature)));
    let global = |property: GlobalProperty| vec![(examination.name().to_owned(), property.of(&model.net))];
    let asked = match examination {
        Examination::StateSpace => {
            Examination::COUNTS.map(|it| (it.0.to_owned(), Query::Count(it.1))).to_vec()
        }
        Examination::ReachabilityDeadlock => {
            vec![(examination.name().to_owned(), Query::Reachable(Condition::Deadlock))]
        }
        Examination::OneSafe => global(GlobalProperty::OneSafe),
        Examination::StableMarking => global(GlobalProperty::StableMarking),
        Examination::QuasiLiveness => global(GlobalProperty::QuasiLive),
        Examination::Liveness => global(GlobalProperty::Live),
        _ => {
            let (name, logic) = examination.formula_file().unwrap();
            let properties = read_contest_properties(&file(&name), &model, Some(logic)).unwrap();
            properties.into_iter().map(|each| (each.name, each.query)).collect()
        }
    };
    let graph = Reference::explore(model.net.as_pt().unwrap(), MOST_STATES).unwrap();
    let keyword = if examination == Examination::StateSpace { "STATE_SPACE" } else { "FORMULA" };
    let line = |(label, query): (String, Query)| {
        format!(
            "{keyword} {label} {} TECHNIQUES EXPLICIT\n",
            graph.verdict(&query).to_string().to_uppercase()
        )
    };
    asked.into_iter().map(line).collect()
}

#[test]
fn a_right_answer_to_the_instance_is_right_of_the_question() {
    let mut examined = Vec::new();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let features = &[NetFeature::ReadArcs, NetFeature::Capacities][..seed as usize % 3];
        let (net, graph) = random::bounded_net(rng, features, MOST_STATES);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let net = Net::Pt(net);
        for query in QueryKind::ALL.map(|kind| draw.query(kind)) {
            let Some((examination, mut instance)) = instance(&net, &query) else { continue };
            let lines = answers(examination, &instance);
            let taken: Vec<_> = lines.iter().flat_map(|line| instance.key.take(line)).collect();
            assert_eq!(taken, [(0.into(), graph.verdict(&query))], "seed {seed}: {query:?}");
            examined.push(examination);
        }
    }
    assert!(Examination::ALL.iter().all(|each| examined.contains(each)));
}

#[test]
fn only_a_whole_answer_of_the_right_kind_counts_and_only_once() {
    let net = Net::Pt(families::mutex(2).net);
    let mut key = instance(&net, &Query::Count(Measure::States)).unwrap().1.key;
    for line in [
        "STATE_SPACE STATES 12",
        "STATE_SPACE STATES 12 345\n",
        "STATE_SPACE STATES -1 TECHNIQUES NONE\n",
        "STATE_SPACE STATES 1.2e+3 TECHNIQUES EXPLICIT\n",
        "STATE_SPACE STATES TRUE TECHNIQUES EXPLICIT\n",
        "STATE_SPACE TRANSITIONS 5 TECHNIQUES EXPLICIT\n",
        "so far: STATE_SPACE STATES 5 TECHNIQUES EXPLICIT\n",
    ] {
        assert_eq!(key.take(line), [], "{line}");
    }
    assert_eq!(key.take("STATE_SPACE  STATES\t+inf\r\n"), [(0.into(), Verdict::Unbounded)]);
    assert_eq!(key.take("STATE_SPACE STATES 8 TECHNIQUES EXPLICIT\n"), []);
}
