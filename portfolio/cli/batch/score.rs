//! Counting answers and points by the contest's rules.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::expectations;
use super::record::{Answer, Record};
use crate::cli::mcc;

/// Shared among a run's questions.
const POINTS_OF_A_RUN: f64 = 16.0;
/// In right answers.
const COST_OF_A_WRONG_ANSWER: f64 = 2.0;

/// The sum of some runs.
#[derive(Default)]
pub(super) struct Tally<'a> {
    pub runs: usize,
    pub asked: usize,
    /// Without the wrong ones.
    pub answered: usize,
    /// Those of the answered that no oracle confirms. They earn their points.
    pub unconfirmed: usize,
    pub wrong: usize,
    /// The runs that had any.
    pub faults: usize,
    pub seconds: f64,
    pub points: f64,
    /// In each examination, each family counts with the mean of its instances.
    pub family_points: f64,
    /// Each engine with the number of its answers, the most first.
    pub winners: Vec<(&'a str, usize)>,
}

impl Answer {
    pub fn is_wrong(&self) -> bool {
        self.expected
            .as_ref()
            .zip(self.value.as_ref())
            .is_some_and(|(expected, value)| !expectations::agree(expected, value))
    }

    /// Whether it is decided, and not known to be wrong.
    pub fn counts(&self) -> bool {
        self.value.is_some() && !self.is_wrong()
    }
}

impl Record {
    /// If its questions were never read, a run is taken to have as many as in the contest.
    fn asked(&self) -> usize {
        match self.run.examination.as_str() {
            _ if !self.answers.is_empty() => self.answers.len(),
            "StateSpace" => 4,
            other if mcc::formula_file(other).is_some() => 16,
            _ => 1,
        }
    }
}

impl<'a> Tally<'a> {
    pub fn of(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut tally = Self::default();
        let (mut wins, mut families) = (BTreeMap::new(), BTreeMap::new());
        for record in records {
            let answered = record.answers.iter().filter(|answer| answer.counts()).collect_vec();
            let wrong = record.answers.iter().filter(|answer| answer.is_wrong()).count();
            let earned = answered.len() as f64 - COST_OF_A_WRONG_ANSWER * wrong as f64;
            let points = POINTS_OF_A_RUN * earned / record.asked() as f64;
            tally.runs += 1;
            tally.asked += record.asked();
            tally.answered += answered.len();
            tally.unconfirmed += answered.iter().filter(|answer| answer.expected.is_none()).count();
            tally.wrong += wrong;
            tally.faults += usize::from(!record.faults.is_empty());
            tally.seconds += record.seconds;
            tally.points += points;
            let (sum, runs) = families.entry((&record.run.examination, &record.family)).or_insert((0.0, 0.0));
            (*sum, *runs) = (*sum + points, *runs + 1.0);
            for engine in answered.iter().filter_map(|answer| answer.engine.as_deref()) {
                *wins.entry(engine).or_insert(0) += 1;
            }
        }
        tally.family_points = families.values().fold(0.0, |total, (sum, runs)| total + sum / runs);
        tally.winners = wins.into_iter().sorted_by_key(|&(_, wins)| std::cmp::Reverse(wins)).collect();
        tally
    }
}

/// What a summary has a row for.
#[derive(Clone, Copy)]
pub(super) enum Grouping {
    Examination,
    Family,
}

impl Grouping {
    pub const BOTH: [Self; 2] = [Self::Examination, Self::Family];

    pub fn word(self) -> &'static str {
        match self {
            Self::Examination => "examination",
            Self::Family => "family",
        }
    }

    /// Examinations are in the contest's order, and families in the alphabet's.
    pub fn split<'a>(self, records: impl IntoIterator<Item = &'a Record>) -> Vec<(&'a str, Vec<&'a Record>)> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for record in records {
            let examination = record.run.examination.as_str();
            let key = match self {
                Self::Examination => (mcc::examinations().position(|each| each == examination), examination),
                Self::Family => (None, record.family.as_str()),
            };
            groups.entry(key).or_default().push(record);
        }
        groups.into_iter().map(|((_, name), group)| (name, group)).collect()
    }
}
