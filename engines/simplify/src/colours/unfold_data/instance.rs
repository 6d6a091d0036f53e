//! A transition under one binding: all of the firing rule that does not depend on the marking.

use petrace_model::{
    Bag, Candidate, ColouredNet, ColouredTransition, Multiset, Overflow, PlaceId, Term, Tokens, Undefined,
    Value,
};

pub struct Instance {
    pub binding: Vec<Option<Value>>,
    /// The input tokens that have a value, for each flow.
    pub taken: Vec<(PlaceId, Bag)>,
    /// Those that err. The binding is out unless each agrees with some token in its other components.
    pub erring: Vec<(PlaceId, Likeness)>,
    /// For each flow. `None` if the binding errs wherever it is not out.
    pub put: Option<Vec<Bag>>,
}

/// The components of a token that have a value. It is empty if the token is no tuple.
pub struct Likeness(Vec<Option<Value>>);

impl Likeness {
    pub fn fits(&self, colour: &Value) -> bool {
        self.0.is_empty() || colour.agrees_with(&self.0)
    }
}

struct Evaluation<'a> {
    net: &'a ColouredNet,
    binding: &'a [Option<Value>],
    steps: &'a mut u64,
    errs: bool,
}

impl Instance {
    /// `None` if its guard is false, or it takes tokens that cannot be there.
    pub fn of(
        net: &ColouredNet,
        transition: &ColouredTransition,
        candidate: &Candidate,
        can_occur: impl Fn(PlaceId, &Value) -> bool,
        steps: &mut u64,
    ) -> Result<Option<Self>, Undefined> {
        let mut evaluation =
            Evaluation { net, binding: &candidate.binding, steps, errs: candidate.fault.is_some() };
        let (mut taken, mut erring) = (Vec::new(), Vec::new());
        for flow in transition.flows() {
            let (bag, likenesses) = evaluation.tokens(&flow.take)?;
            let most = net.capacity(flow.place).map_or(Tokens::MAX, |capacity| capacity.most);
            if !bag.iter().all(|(colour, count)| count <= most && can_occur(flow.place, colour)) {
                return Ok(None);
            }
            taken.push((flow.place, bag));
            erring.extend(likenesses.into_iter().map(|likeness| (flow.place, likeness)));
        }
        if evaluation.value(&transition.guard)? == Some(Value::FALSE) {
            return Ok(None);
        }
        let mut put = Vec::new();
        for flow in transition.flows() {
            if !evaluation.errs {
                put.push(evaluation.tokens(&flow.put)?.0);
            }
        }
        let put = (!evaluation.errs).then_some(put);
        Ok(Some(Self { binding: candidate.binding.clone(), taken, erring, put }))
    }

    /// Each colour that it puts, if it ever fires.
    pub fn colours_put(&self) -> impl Iterator<Item = (PlaceId, &Value)> {
        let flows = self.taken.iter().zip(self.put.iter().flatten());
        flows.flat_map(|((place, _), put)| put.iter().map(|(colour, _)| (*place, colour)))
    }
}

impl Evaluation<'_> {
    /// `None` if it errs, or needs a variable whose domain did.
    fn noting<T>(&mut self, result: Result<T, Undefined>) -> Result<Option<T>, Undefined> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Undefined::Fault(_)) => self.errs = true,
            Err(Undefined::Unbound) if self.errs => {}
            Err(other) => return Err(other),
        }
        Ok(None)
    }

    fn value(&mut self, term: &Term) -> Result<Option<Value>, Undefined> {
        *self.steps = self.steps.checked_sub(1).ok_or(Undefined::TooLong)?;
        let result = self.net.evaluate_within(term, self.binding, &[], self.steps);
        self.noting(result)
    }

    /// Those that have a value, and those that err.
    fn tokens(&mut self, multiset: &Multiset) -> Result<(Bag, Vec<Likeness>), Undefined> {
        let (mut tokens, mut erring, mut pending) = (Vec::new(), Vec::new(), multiset.summands());
        let scaled = |count: Tokens, times: Tokens| count.checked_mul(times).ok_or(Overflow);
        while let Some((times, summand)) = pending.pop() {
            match summand {
                Multiset::If(condition, inner) => {
                    if self.value(condition)? == Some(Value::TRUE) {
                        for (count, each) in inner.summands() {
                            pending.push((scaled(count, times)?, each));
                        }
                    }
                }
                Multiset::One(term) => match (self.value(term)?, term) {
                    (Some(colour), _) => tokens.push((colour, times)),
                    (None, Term::Tuple(components)) => erring.push(Likeness(
                        components.iter().map(|each| self.value(each)).collect::<Result<_, _>>()?,
                    )),
                    (None, _) => erring.push(Likeness(Vec::new())),
                },
                other => {
                    let listed = self.net.most_colours(other).try_into().unwrap_or(u64::MAX);
                    *self.steps = self.steps.checked_sub(listed).ok_or(Undefined::TooLong)?;
                    for (colour, count) in
                        self.noting(self.net.bag(other, self.binding))?.unwrap_or_default().iter()
                    {
                        tokens.push((colour.clone(), scaled(count, times)?));
                    }
                }
            }
        }
        Ok((Bag::new(tokens)?, erring))
    }
}
