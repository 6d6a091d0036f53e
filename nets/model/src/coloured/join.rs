//! Finding the enabled bindings, as a database joins tables.
//!
//! Variables get their values from the guard's equations and from the tokens that are there, the place with
//! the fewest colours first. Each part of the guard and each input arc is tested as soon as its variables
//! have values. Only a variable that none of these can supply runs through its whole sort.

use std::collections::BTreeSet;

use crate::{
    Bag, Binding, ColouredMarking, ColouredNet, ColouredTransition, Comparison, Flow, Term, TransitionId,
    Value, VariableId,
};

type Partial = Vec<Option<Value>>;

#[derive(Clone, Copy)]
enum Requirement<'a> {
    Holds(&'a Term),
    Present(&'a Term, &'a Bag),
    Covered(&'a Flow, &'a Bag),
}

struct Join<'a> {
    net: &'a ColouredNet,
    transition: &'a ColouredTransition,
    /// Each with its variables.
    requirements: Vec<(Requirement<'a>, Vec<VariableId>)>,
}

impl ColouredNet {
    /// Some binding under which the transition can fire. One whose guard or inputs overflow cannot.
    pub fn enabled_binding(&self, marking: &ColouredMarking, transition: TransitionId) -> Option<Binding> {
        if self.data.is_some() {
            return self.enabled_bindings(marking, transition, 1).pop();
        }
        self.find_binding(marking, transition, &mut |_| true)
    }

    /// The bindings under which the transition can fire, in ascending order; if there are more, `most` of them.
    pub fn enabled_bindings(
        &self,
        marking: &ColouredMarking,
        transition: TransitionId,
        most: usize,
    ) -> Vec<Binding> {
        if self.data.is_some() {
            return self.firable(marking, transition, most).unwrap_or_default();
        }
        let mut found = BTreeSet::new();
        self.find_binding(marking, transition, &mut |binding| {
            found.insert(binding.clone());
            found.len() >= most
        });
        found.into_iter().take(most).collect()
    }

    /// The first enabled binding that is `wanted`, which may be shown one binding several times.
    fn find_binding(
        &self,
        marking: &ColouredMarking,
        transition: TransitionId,
        wanted: &mut dyn FnMut(&Binding) -> bool,
    ) -> Option<Binding> {
        let transition = self.transitions.get(transition)?;
        let conjuncts = transition.guard.conjuncts().into_iter();
        let mut requirements: Vec<_> =
            conjuncts.map(|conjunct| (Requirement::Holds(conjunct), conjunct.variables())).collect();
        for flow in transition.flows() {
            let bag = &marking[flow.place];
            if self.token_range(&flow.take).0 > bag.total().into() {
                return None;
            }
            let present = |pattern| (Requirement::Present(pattern, bag), Term::variables(pattern));
            requirements.extend(flow.take.patterns().map(present));
            requirements.push((Requirement::Covered(flow, bag), flow.take.variables()));
        }
        let join = Join { net: self, transition, requirements };
        join.extend(None, vec![None; transition.variables.len()], wanted)
    }

    /// Binds what the pattern's having this colour determines. False if it visibly cannot have it.
    pub fn unify(
        &self,
        transition: &ColouredTransition,
        pattern: &Term,
        colour: &Value,
        binding: &mut [Option<Value>],
    ) -> bool {
        let mut unify = |pattern, colour: &Value| self.unify(transition, pattern, colour, binding);
        match (pattern, colour) {
            (Term::Constant(constant), _) => constant == colour,
            (Term::Variable(variable), _) => {
                self.is_colour_of(&transition.variables[*variable].sort, colour)
                    && binding[variable.index()].get_or_insert_with(|| colour.clone()) == colour
            }
            (Term::Tuple(patterns), Value::Tuple(colours)) => {
                patterns.iter().zip(colours).all(|(pattern, colour)| unify(pattern, colour))
            }
            (Term::Successor(class, inner), &Value::Scalar(scalar)) => {
                unify(inner, &Value::Scalar(self.classes[*class].predecessor(scalar)))
            }
            (Term::Predecessor(class, inner), &Value::Scalar(scalar)) => {
                unify(inner, &Value::Scalar(self.classes[*class].successor(scalar)))
            }
            _ => true,
        }
    }
}

impl Join<'_> {
    /// Gives a value to every variable. What `tested` could decide is known to hold.
    fn extend(
        &self,
        tested: Option<&Partial>,
        binding: Partial,
        wanted: &mut dyn FnMut(&Binding) -> bool,
    ) -> Option<Binding> {
        let mut open = Vec::new();
        for (requirement, variables) in &self.requirements {
            let unbound = |binding: &Partial| variables.iter().find(|each| binding[each.index()].is_none());
            match unbound(&binding) {
                Some(&variable) => open.push((*requirement, variable)),
                None if tested.is_some_and(|tested| unbound(tested).is_none()) => {}
                None if self.is_met(*requirement, &binding) => {}
                None => return None,
            }
        }
        let only_on_outputs = || binding.iter().position(Option::is_none).map(VariableId::new);
        let Some(unbound) = open.first().map(|&(_, variable)| variable).or_else(only_on_outputs) else {
            return Some(binding.into_iter().flatten().collect()).filter(|binding| wanted(binding));
        };

        let mut try_colour = |pattern: &Term, colour: &Value| {
            let mut extended = binding.clone();
            self.net
                .unify(self.transition, pattern, colour, &mut extended)
                .then(|| self.extend(Some(&binding), extended, wanted))?
        };
        if let Some((pattern, colour)) = open.iter().find_map(|each| self.solved(each.0, &binding)) {
            return try_colour(pattern, &colour);
        }
        let supplies = open.iter().filter_map(|each| match each.0 {
            Requirement::Present(pattern, bag) if binds(pattern, &binding) => Some((pattern, bag.iter())),
            _ => None,
        });
        match supplies.min_by_key(|(_, colours)| colours.len()) {
            Some((pattern, mut colours)) => colours.find_map(|(colour, _)| try_colour(pattern, colour)),
            None => {
                let mut colours = self.net.colours(&self.transition.variables[unbound].sort);
                colours.find_map(|colour| try_colour(&Term::Variable(unbound), &colour))
            }
        }
    }

    fn is_met(&self, requirement: Requirement, binding: &[Option<Value>]) -> bool {
        match requirement {
            Requirement::Holds(guard) => self.net.holds(guard, binding) == Ok(true),
            Requirement::Present(pattern, bag) => {
                self.net.evaluate(pattern, binding).is_ok_and(|colour| bag.count(&colour) > 0)
            }
            Requirement::Covered(flow, bag) => {
                self.net.bag(&flow.take, binding).is_ok_and(|taken| bag.contains(&taken))
            }
        }
    }

    /// For an equation with one side known, the other side and the value that it must have.
    fn solved<'a>(
        &self,
        requirement: Requirement<'a>,
        binding: &[Option<Value>],
    ) -> Option<(&'a Term, Value)> {
        let Requirement::Holds(Term::Compare(Comparison::Equal, left, right)) = requirement else {
            return None;
        };
        let sides = [(left, right), (right, left)].into_iter();
        sides
            .filter(|(pattern, _)| binds(pattern, binding))
            .find_map(|(pattern, known)| Some((&**pattern, self.net.evaluate(known, binding).ok()?)))
    }
}

/// Whether unifying the pattern gives a value to some variable that has none.
pub(super) fn binds(pattern: &Term, binding: &[Option<Value>]) -> bool {
    match pattern {
        Term::Variable(variable) => binding[variable.index()].is_none(),
        Term::Tuple(patterns) => patterns.iter().any(|each| binds(each, binding)),
        Term::Successor(_, inner) | Term::Predecessor(_, inner) => binds(inner, binding),
        _ => false,
    }
}
