//! A transition's inhibitor arcs, as one term. As in Helena, they forbid a binding where all their tokens are
//! there together, for some values of the variables that only they use.

use petrace_model::{
    Aggregate, Binder, Comparison, Domain, Iteration, Operator, PlaceId, Position, Term, Value,
};

use super::arcs::{Summand, Use};
use super::places::components;
use super::terms::{conditional, junction};
use super::{Checked, Checker, Role};
use crate::helena::syntax::Arc;

const TOGETHER: &str =
    "as in Helena, a transition is inhibited only where all the tokens of its inhibitor arcs are there";

impl<'s> Checker<'s> {
    pub(super) fn inhibitor(&mut self, arcs: &[Arc<'s>]) -> Checked<Option<Term>> {
        let Some(first) = arcs.first() else { return Ok(None) };
        self.scoped(|this| {
            let binders = this.inhibitor_variables(arcs)?;
            let (mut earlier, mut tests) = (Vec::new(), Vec::new());
            for arc in arcs {
                let place = this.place(arc.place)?;
                for summand in this.summands(place, &arc.label, Use::Match)? {
                    tests.push(this.is_present(place, &summand, &earlier)?);
                    earlier.push((place, summand));
                }
            }
            if tests.len() > 1 {
                this.model.assumptions.push(TOGETHER.to_owned());
            }
            let body = junction(tests, true);
            let position = Position(first.place.start);
            Ok(Some(match binders.is_empty() {
                true => body,
                false => Term::Iterate(
                    Iteration { aggregate: Aggregate::Any, binders, filter: Term::TRUE, body, position }
                        .into(),
                ),
            }))
        })
    }

    /// A tuple with new names runs through the tokens of its place, whose components those names are.
    fn inhibitor_variables(&mut self, arcs: &[Arc<'s>]) -> Checked<Vec<Binder>> {
        let mut binders = Vec::new();
        for arc in arcs {
            let place = self.place(arc.place)?;
            for tuple in &arc.label.tuples {
                let names = self.new_names(place, tuple)?;
                if names.is_empty() {
                    continue;
                }
                let local = self.locals.push(self.net.places[place].sort.clone());
                binders.push(Binder { local, domain: Domain::Tokens(place) });
                self.reach(binders.len(), &tuple.span)?;
                for (at, name) in names {
                    let component = self.token_component(place, Term::Local(local), at, &tuple.span);
                    self.bind(name, component, Role::Fixed);
                }
            }
        }
        Ok(binders)
    }

    /// Whether the place has these tokens, besides the equal ones among the `earlier`.
    fn is_present(
        &mut self,
        place: PlaceId,
        summand: &Summand,
        earlier: &[(PlaceId, Summand)],
    ) -> Checked<Term> {
        let (span, sorts) = (&summand.span, components(&self.net.places[place].sort).to_vec());
        let number = |tokens| Term::scalar(tokens as i64);
        let (mut needed, mut depth) = (number(summand.factor), 0);
        for (_, other) in earlier.iter().filter(|each| each.0 == place) {
            let mut same = vec![self.copy(&other.condition, span)?];
            for ((one, other), sort) in summand.components.iter().zip(&other.components).zip(&sorts) {
                let (one, other) = (self.copy(one, span)?, self.copy(other, span)?);
                same.push(self.equal(sort, one, other, span));
            }
            if !same.contains(&Term::Constant(Value::FALSE)) {
                depth += 1;
                self.reach(depth, span)?;
                let more = conditional(junction(same, true), number(other.factor), number(0));
                needed = self.apply(Operator::Add, vec![needed, more], span);
            }
        }
        let present = self.apply(Operator::Multiplicity(place), vec![summand.colour()], span);
        let enough = Term::compare(Comparison::GreaterOrEqual, present, needed);
        Ok(junction([self.negated(summand.condition.clone()), enough], false))
    }
}
