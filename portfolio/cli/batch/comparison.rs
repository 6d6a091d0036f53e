//! Two campaigns side by side, on the runs that both have.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::record::{Answer, Record, Run};

pub(super) struct Comparison<'a> {
    pub names: [String; 2],
    /// Each side's records of the common runs, in one order.
    pub sides: [Vec<&'a Record>; 2],
    /// The runs in which a side has answers that the other lacks, with their numbers; the most unequal first.
    pub differences: Vec<(&'a Run, [usize; 2])>,
    /// The questions that got two different answers, of which one must be wrong.
    pub disagreements: Vec<(&'a Run, [&'a Answer; 2])>,
}

impl<'a> Comparison<'a> {
    pub fn new([(our_name, ours), (their_name, theirs)]: [(String, &'a [Record]); 2]) -> Self {
        let theirs: FxHashMap<_, _> = theirs.iter().map(|record| (&record.run, record)).collect();
        let pairs = ours.iter().filter_map(|record| Some((record, *theirs.get(&record.run)?))).collect_vec();
        let (mut differences, mut disagreements) = (Vec::new(), Vec::new());
        for &(one, other) in &pairs {
            let alone = [answered_alone(one, other), answered_alone(other, one)];
            differences.extend((alone != [0, 0]).then_some((&one.run, alone)));
            for answer in one.answers.iter().filter(|answer| answer.value.is_some()) {
                let rival = counterpart(answer, other).filter(|rival| rival.value.is_some());
                let rival = rival.filter(|rival| rival.value != answer.value);
                disagreements.extend(rival.map(|rival| (&one.run, [answer, rival])));
            }
        }
        differences.sort_by_key(|&(_, [one, other])| std::cmp::Reverse(one.abs_diff(other)));
        let (ours, theirs) = pairs.into_iter().unzip();
        Self { names: [our_name, their_name], sides: [ours, theirs], differences, disagreements }
    }

    /// How many answers each side alone has.
    pub fn alone(&self) -> [usize; 2] {
        [0, 1].map(|side| self.differences.iter().map(|(_, alone)| alone[side]).sum())
    }
}

fn counterpart<'a>(answer: &Answer, record: &'a Record) -> Option<&'a Answer> {
    record.answers.iter().find(|each| each.formula == answer.formula)
}

fn answered_alone(record: &Record, other: &Record) -> usize {
    let is_alone =
        |answer: &&Answer| answer.counts() && !counterpart(answer, other).is_some_and(Answer::counts);
    record.answers.iter().filter(is_alone).count()
}
