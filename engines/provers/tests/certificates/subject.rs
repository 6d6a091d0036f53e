//! A drawn net, with all that it takes to make and to judge its certificates.

use petrace_certificate::{Argument, Certificate, Checker, Document};
use petrace_contract::{Engine, Finding, Settings, Task};
use petrace_kit::Reference;
use petrace_kit::coloured::{self, ColouredReference};
use petrace_kit::random::{self, Queries, Rng};
use petrace_model::{
    GlobalProperty, Label, Names, Net, NetFeature, Query, QueryKind, Question, QuestionId, Verdict,
};

const MOST_STATES: usize = 200;

pub struct Subject {
    pub checker: Checker,
    names: Names,
    reference: Box<dyn Fn(&Query) -> Verdict>,
}

impl Subject {
    pub fn plain(rng: &mut Rng) -> Self {
        Self::of(Net::Pt(random::bounded_net(rng, NetFeature::EVERY_ARC, MOST_STATES).0)).unwrap()
    }

    pub fn coloured(rng: &mut Rng) -> Self {
        Self::of(Net::Coloured(coloured::bounded_net(rng, MOST_STATES / 2).0)).unwrap()
    }

    /// `None` if it has too many markings for the reference checker.
    pub fn of(net: Net) -> Option<Self> {
        let reference: Box<dyn Fn(&Query) -> Verdict> = if let Some(net) = net.as_pt() {
            let graph = Reference::explore(net, MOST_STATES)?;
            Box::new(move |query| graph.verdict(query))
        } else {
            let graph = ColouredReference::explore(net.as_coloured()?, MOST_STATES)?;
            Box::new(move |query| graph.verdict(query))
        };
        let label = |id: String| Label { id, ..Label::default() };
        let names = Names {
            places: (0..net.place_count()).map(|each| label(format!("p{each}"))).collect(),
            transitions: (0..net.transition_count()).map(|each| label(format!("t{each}"))).collect(),
        };
        Some(Self { checker: Checker::new(net.into()), names, reference })
    }

    pub fn verdict(&self, query: &Query) -> Verdict {
        (self.reference)(query)
    }

    /// The global properties are those that a user can ask.
    pub fn queries(&self, rng: &mut Rng, kinds: &[QueryKind]) -> Vec<Query> {
        let net = self.checker.net();
        let drawn = match net.as_coloured() {
            Some(net) => coloured::queries(rng, net, kinds),
            None => {
                let mut draw =
                    Queries { rng, places: net.place_count(), transitions: net.transition_count() };
                (0..4)
                    .map(|_| kinds[draw.rng.usize(..kinds.len())])
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|kind| draw.query(kind))
                    .collect()
            }
        };
        let whole = |query| match query {
            Query::OneSafe(_) => GlobalProperty::OneSafe.of(net),
            Query::StableMarking(_) => GlobalProperty::StableMarking.of(net),
            Query::QuasiLive(_) => GlobalProperty::QuasiLive.of(net),
            Query::Live(_) => GlobalProperty::Live.of(net),
            other => other,
        };
        drawn.into_iter().map(whole).collect()
    }

    /// The true verdict, with the prover's argument if it finds one.
    pub fn argue(&self, prover: Engine, query: &Query) -> Option<Certificate> {
        let questions = vec![Question { id: QuestionId::new(0), query: query.clone() }];
        let task = Task { net: self.checker.net().clone(), questions, facts: Vec::new() };
        let solo = prover.run_solo(&task, Settings { work_limit: Some(400_000), ..Settings::default() });
        let [Finding::Argument(_, encoded)] = &solo.findings[..] else { return None };
        let argument = Some(Argument::decode(encoded).unwrap());
        Some(Certificate { query: query.clone(), verdict: self.verdict(query), run: None, argument })
    }

    pub fn write(&self, certificate: &Certificate) -> String {
        Document::write("drawn", certificate, &self.checker, &self.names).unwrap().to_string()
    }

    /// What the text claims about this net, true or not.
    pub fn read(&self, text: &str) -> Option<Certificate> {
        Document::parse(text).ok()?.read(&self.checker, &self.names).ok()
    }

    /// As `petrace certify` decides.
    pub fn accepts(&self, text: &str) -> Option<Certificate> {
        self.read(text).filter(|certificate| self.checker.check(certificate).is_ok())
    }
}
