//! What a campaign covered, so that one which tests little cannot pass for a thorough one.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use petrace_contract::{Engine, Finding};
use petrace_model::QueryKind;

use super::Verdicts;
use super::case::Case;
use super::nets::{KINDS, LARGE};
use super::setup::CATALOGUE;

#[derive(Default)]
pub struct Summary {
    pub cases: u32,
    /// Of a net and a question, decided by both the race and the reference checker.
    pub pairs: usize,
    /// Questions that were decided both before and after a metamorphosis.
    pub metamorphic: usize,
    pub subquestions: usize,
    asked: usize,
    by_net: BTreeMap<&'static str, usize>,
    by_question: BTreeMap<QueryKind, usize>,
    by_engine: BTreeMap<&'static str, Record>,
}

#[derive(Default)]
struct Record {
    runs: usize,
    time: Duration,
    answers: usize,
    facts: usize,
    tasks: usize,
}

impl Summary {
    pub(super) fn count(&mut self, case: &Case, expected: &Verdicts, found: &Verdicts) {
        self.cases += 1;
        self.asked += case.queries.len();
        for (index, query) in case.queries.iter().enumerate() {
            let checked = usize::from(expected[index].is_some() && found[index].is_some());
            self.pairs += checked;
            *self.by_net.entry(case.kind).or_default() += checked;
            *self.by_question.entry(query.kind()).or_default() += checked;
        }
    }

    pub(super) fn note_run(&mut self, engine: &Engine, time: Duration, findings: &[Finding]) {
        let record = self.by_engine.entry(engine.name).or_default();
        record.runs += 1;
        record.time += time;
        for finding in findings {
            match finding {
                Finding::Answer(_) => record.answers += 1,
                Finding::Fact(_) => record.facts += 1,
                Finding::Derived(_) => record.tasks += 1,
                _ => {}
            }
        }
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        self.cases += other.cases;
        self.pairs += other.pairs;
        self.metamorphic += other.metamorphic;
        self.subquestions += other.subquestions;
        self.asked += other.asked;
        other.by_net.into_iter().for_each(|(kind, pairs)| *self.by_net.entry(kind).or_default() += pairs);
        other
            .by_question
            .into_iter()
            .for_each(|(kind, pairs)| *self.by_question.entry(kind).or_default() += pairs);
        for (name, Record { runs, time, answers, facts, tasks }) in other.by_engine {
            let record = self.by_engine.entry(name).or_default();
            record.runs += runs;
            record.time += time;
            record.answers += answers;
            record.facts += facts;
            record.tasks += tasks;
        }
        self
    }

    /// The kinds of nets and questions of which none was checked, and the engines that never found anything.
    pub fn gaps(&self) -> Vec<String> {
        let is_none = |count: Option<&usize>| count.is_none_or(|&count| count == 0);
        let is_silent =
            |name: &&str| self.by_engine.get(name).is_none_or(|it| it.answers + it.facts + it.tasks == 0);
        let nets = KINDS
            .iter()
            .map(|kind| kind.name)
            .filter(|&name| name != LARGE && is_none(self.by_net.get(name)));
        let engines = CATALOGUE.iter().map(|engine| engine.name).filter(is_silent);
        let questions = QueryKind::ALL.iter().filter(|kind| is_none(self.by_question.get(kind)));
        nets.chain(engines).map(str::to_owned).chain(questions.map(|kind| format!("{kind:?}"))).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { cases, pairs, metamorphic, subquestions, asked, .. } = self;
        writeln!(
            out,
            "{:18}{:>9}{:>10}{:>9}{:>9}{:>9}",
            "in this process", "runs", "answers", "facts", "tasks", "seconds"
        )?;
        for (name, Record { runs, time, answers, facts, tasks }) in &self.by_engine {
            writeln!(out, "{name:18}{runs:9}{answers:10}{facts:9}{tasks:9}{:9.1}", time.as_secs_f64())?;
        }
        writeln!(
            out,
            "by net: {}",
            self.by_net.iter().map(|(kind, pairs)| format!("{kind} {pairs}")).join("; ")
        )?;
        let questions = self.by_question.iter().map(|(kind, pairs)| format!("{kind:?} {pairs}")).join("; ");
        writeln!(out, "by question: {questions}\nnot covered: {:?}", self.gaps())?;
        writeln!(
            out,
            "{metamorphic} verdicts held through a metamorphosis; {subquestions} subquestions raced"
        )?;
        write!(out, "{pairs} pairs agree with the reference, of {asked} asked on {cases} nets")
    }
}
