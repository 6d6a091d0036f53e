//! The colour fixed point (Bilgram, Jensen, Pedersen, Srba and Taankvist): which colours can ever reach each
//! place, if tokens were never used up. A binding that needs any other colour can never fire.
//!
//! It is computed as Datalog is, semi-naively: a join always involves some colour that is new since the last
//! one, so each binding is found exactly once, and goes straight into the unfolding.

use std::cmp::Ordering;

use petrace_contract::{Session, Stop};
use petrace_model::TransitionId;

use super::FlatNet;
use super::draft::Draft;
use super::join::{Join, Share};
use super::plan::{self, Pattern, Step};
use super::quotient::Quotient;
use super::tables::{Row, Tables};

struct Rule<'a> {
    transition: TransitionId,
    patterns: Vec<Pattern<'a>>,
    /// For each pattern, the plan that starts from it. A transition without patterns has one plan.
    plans: Vec<Option<Vec<Step<'a>>>>,
    /// For each pattern, how many colours its place had at the last join.
    joined: Option<Vec<Row>>,
}

pub fn saturate(
    net: &FlatNet,
    quotient: &Quotient,
    draft: &mut Draft,
    session: &mut Session,
) -> Result<(), Stop> {
    let mut tables = Tables::new(net.layouts.len());
    let alive = net.transitions.indices().filter(|&transition| !session.knowledge().is_dead(transition));
    let mut rules: Vec<Rule> = alive.map(|transition| Rule::new(net, transition)).collect();
    loop {
        let cells = draft.cell_count();
        for rule in &mut rules {
            rule.join_new_colours(net, quotient, &mut tables, draft, session)?;
        }
        if draft.cell_count() == cells {
            draft.retry_waiting(session)?;
        }
        if draft.cell_count() == cells {
            return Ok(());
        }
    }
}

impl<'a> Rule<'a> {
    fn new(net: &'a FlatNet, transition: TransitionId) -> Self {
        let patterns = plan::patterns(&net.transitions[transition]);
        let plans = std::iter::repeat_with(|| None).take(patterns.len().max(1)).collect();
        Self { transition, patterns, plans, joined: None }
    }

    fn join_new_colours(
        &mut self,
        net: &'a FlatNet,
        quotient: &Quotient,
        tables: &mut Tables,
        draft: &mut Draft,
        session: &mut Session,
    ) -> Result<(), Stop> {
        session.work(1)?;
        let now: Vec<Row> =
            self.patterns.iter().map(|pattern| draft.codes(pattern.place).len() as Row).collect();
        if self.joined.as_ref() == Some(&now) {
            return Ok(());
        }
        let before = self.joined.replace(now.clone()).unwrap_or_else(|| vec![0; now.len()]);
        let (transition, patterns) = (self.transition, &self.patterns[..]);
        let flat = &net.transitions[transition];
        for (first_new, plan) in self.plans.iter_mut().enumerate() {
            let rows = (0..patterns.len()).map(|pattern| match pattern.cmp(&first_new) {
                Ordering::Less => 0..before[pattern],
                Ordering::Equal => before[pattern]..now[pattern],
                Ordering::Greater => 0..now[pattern],
            });
            let rows = &rows.collect::<Vec<_>>();
            if rows.iter().any(|range| range.is_empty()) {
                continue;
            }
            let steps = plan.get_or_insert_with(|| plan::plan(flat, patterns, first_new, tables));
            for step in &*steps {
                if let Step::Match(step) = step {
                    let place = tables.indices[step.index].place;
                    tables.refresh(step.index, &net.layouts[place], draft.codes(place));
                }
            }
            let (blocks, slots) = (&quotient.slots[transition], vec![0; flat.sizes.len()]);
            let bytes_at_start = draft.bytes;
            Join { net, transition, patterns, rows, tables, blocks, slots, bytes_at_start, draft, session }
                .run(steps, Share::WHOLE)?;
        }
        Ok(())
    }
}
