//! A net and its questions as an instance of the Model Checking Contest, and what a tool's answers say of them.

mod formulas;
mod tallies;

use petrace_model::{
    HashMap, Label, Measure, Names, Net, NetFeature, PtNet, Query, Question, QuestionId, Verdict,
};

use self::formulas::Formulas;
use super::encoding::with_plain_arcs;
use super::{Format, write};
use crate::{Examination, Model};

pub struct Instance {
    pub name: &'static str,
    /// Each with its name.
    pub files: Vec<(String, String)>,
    pub key: AnswerKey,
}

/// The questions behind each label that a tool may answer.
pub struct AnswerKey {
    examination: Examination,
    labels: HashMap<String, Vec<(QuestionId, Reading)>>,
}

/// How a verdict follows from a tool's value.
#[derive(Clone, Copy)]
enum Reading {
    Truth,
    Opposite,
    Number,
    IsFinite,
}

impl Instance {
    /// The features of the nets that it can hold.
    const ACCEPTS: &[NetFeature] = &[NetFeature::ReadArcs, NetFeature::Capacities, NetFeature::Colours];

    /// It has those of the questions that the examination can ask; `None` if there is none. Tools believe
    /// nested units, so they are written only if the net `is_unit_safe` for sure.
    pub fn new(net: &Net, is_unit_safe: bool, examination: Examination, asked: &[Question]) -> Option<Self> {
        let has_more = |feature: &NetFeature| net.has(*feature) && !Self::ACCEPTS.contains(feature);
        if net.place_count() == 0 || net.transition_count() == 0 || NetFeature::ALL.iter().any(has_more) {
            return None;
        }
        let (name, is_coloured) =
            if net.as_pt().is_some() { ("Petrace-PT-1", "FALSE") } else { ("Petrace-COL-1", "TRUE") };
        let mut formulas = Formulas::new(net.as_pt().map(|net| plain(net, is_unit_safe)), net);
        let (mut labels, mut properties) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let file = examination.formula_file();
        for Question { id, query } in asked {
            if Examination::of(query, net) != Some(examination) {
                continue;
            }
            let label = if file.is_some() {
                let Some(formula) = formulas.of(query) else { continue };
                let label = format!("{name}-{}-{:02}", examination.name(), properties.len());
                properties.push(formulas::property(&label, &formula));
                label
            } else {
                label_without_formula(query, examination).to_owned()
            };
            let reading = match query {
                Query::Bound(_) | Query::Count(_) => Reading::Number,
                Query::Bounded => Reading::IsFinite,
                Query::Invariant(_) if file.is_none() => Reading::Opposite,
                _ => Reading::Truth,
            };
            labels.entry(label).or_default().push((*id, reading));
        }
        if labels.is_empty() {
            return None;
        }

        let mut files = vec![
            ("model.pnml".to_owned(), pnml(formulas.finish()?, name)?),
            ("iscolored".to_owned(), format!("{is_coloured}\n")),
            ("instance".to_owned(), "1\n".to_owned()),
            (if net.as_pt().is_some() { "equiv_col" } else { "equiv_pt" }.to_owned(), "FALSE\n".to_owned()),
        ];
        files.extend(file.map(|(file, _)| (file, formulas::property_set(&properties))));
        Some(Self { name, files, key: AnswerKey { examination, labels } })
    }
}

fn label_without_formula(query: &Query, examination: Examination) -> &'static str {
    let measure = match query {
        Query::Count(measure) => Some(*measure),
        Query::Bounded => Some(Measure::States),
        _ => None,
    };
    Examination::COUNTS.iter().find(|each| Some(each.1) == measure).map_or(examination.name(), |each| each.0)
}

/// The contest has only input and output arcs.
fn plain(net: &PtNet, is_unit_safe: bool) -> PtNet {
    if net.has(NetFeature::ReadArcs) || net.has(NetFeature::Capacities) {
        return with_plain_arcs(net);
    }
    let mut plain = net.clone();
    plain.units = plain.units.filter(|all| {
        is_unit_safe && all.units.iter().map(|unit| unit.places.len()).sum::<usize>() == net.places.len()
    });
    plain.units.iter_mut().for_each(|units| units.declared_safe = true);
    plain
}

/// The nodes are `p0`, `t0` and so on, both by id and by name.
fn pnml(net: Net, title: &str) -> Option<String> {
    let label = |id: String| Label { name: Some(id.clone()), id, ..Label::default() };
    let names = Names {
        places: (0..net.place_count()).map(|each| label(format!("p{each}"))).collect(),
        transitions: (0..net.transition_count()).map(|each| label(format!("t{each}"))).collect(),
    };
    Some(write(&Model { title: Some(title.to_owned()), ..Model::new(net, names) }, Format::Pnml)?.text)
}

impl AnswerKey {
    /// What a line of the tool's output says. Only its first answer under each label counts.
    pub fn take(&mut self, line: &str) -> Vec<(QuestionId, Verdict)> {
        let mut words = line.split_whitespace();
        let (Some("FORMULA" | "STATE_SPACE"), Some(mut label), Some(value)) =
            (words.next(), words.next(), words.next())
        else {
            return Vec::new();
        };
        // A tool that dies as it prints may leave half a number.
        if !words.next().map_or(line.ends_with('\n'), |word| word == "TECHNIQUES") {
            return Vec::new();
        }
        // Some tools put the instance's name into the label of a global property.
        let own = self.examination.name();
        if self.labels.contains_key(own) && label.split('-').any(|part| part == own) {
            label = own;
        }
        let questions = self.labels.get(label).into_iter().flatten();
        let verdicts: Vec<_> =
            questions.filter_map(|&(question, reading)| Some((question, reading.of(value)?))).collect();
        if !verdicts.is_empty() {
            self.labels.remove(label);
        }
        verdicts
    }
}

impl Reading {
    fn of(self, value: &str) -> Option<Verdict> {
        let is_count = value.bytes().all(|byte| byte.is_ascii_digit());
        Some(match (self, value) {
            (Self::Truth, "TRUE" | "FALSE") => Verdict::Truth(value == "TRUE"),
            (Self::Opposite, "TRUE" | "FALSE") => Verdict::Truth(value == "FALSE"),
            (Self::Number, "inf" | "+inf") => Verdict::Unbounded,
            (Self::Number, _) if is_count => Verdict::Number(value.parse().ok()?),
            (Self::IsFinite, _) if is_count || matches!(value, "inf" | "+inf") => Verdict::Truth(is_count),
            _ => return None,
        })
    }
}
