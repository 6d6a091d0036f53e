//! Places and their initial markings.

use itertools::Itertools;
use petrace_model::{Bag, Capacity, ColouredPlace, Multiset, PlaceId, Position, Sort, Term, Value};

use super::arcs::Use;
use super::{Checked, Checker, label};
use crate::helena::lexer::Token;
use crate::helena::syntax::Place;
use crate::{Node, Span};

impl<'s> Checker<'s> {
    pub(super) fn declare_place(&mut self, name: Token<'s>, place: &Place<'s>) -> Checked<()> {
        self.check_fresh(name, self.names.places.contains_key(name.text))?;
        let sorts: Vec<Sort> = place.domain.iter().map(|&each| self.sort(each)).try_collect()?;
        let sort = if sorts.len() > 1 {
            Sort::Product(sorts)
        } else {
            sorts.into_iter().next().unwrap_or(Sort::DOT)
        };
        let id = self.net.places.push(ColouredPlace { sort, initial: Multiset::EMPTY });
        self.model.names.places.push(label(name));
        self.names.places.insert(name.text, id);
        self.mention(Node::Place(id), name, true);
        if let Some(capacity) = &place.capacity {
            let (most, position) = (self.positive(capacity)?.unsigned_abs(), Position(capacity.span.start));
            self.data().capacities.insert(id, Capacity { most, position });
        }
        if let Some(initial) = &place.initial {
            self.net.places[id].initial = self.multiset(id, initial, Use::Put)?;
        }
        Ok(())
    }

    /// Once every function has its body, each initial marking is replaced by its value.
    pub(super) fn settle_initial_marking(&mut self) {
        for place in self.net.places.indices() {
            let initial = std::mem::replace(&mut self.net.places[place].initial, Multiset::EMPTY);
            let label = &self.model.names.places[place];
            let span = label.position.0..label.position.0 + label.id.len();
            match self.initial_bag(place, &initial, &span) {
                Ok(bag) => {
                    let tokens = bag
                        .iter()
                        .map(|(colour, count)| Multiset::One(Term::Constant(colour.clone())).times(count));
                    self.net.places[place].initial = Multiset::sum(tokens);
                }
                Err(failure) => self.report(failure, span),
            }
        }
    }

    fn initial_bag(&mut self, place: PlaceId, initial: &Multiset, span: &Span) -> Checked<Bag> {
        let mut tokens = Vec::new();
        self.list_initial(initial, 1, span, &mut tokens)?;
        let bag = Bag::new(tokens).map_err(|overflow| self.undefined(overflow.into(), span))?;
        let most = self.net.capacity(place).map_or(u64::MAX, |capacity| capacity.most);
        if let Some((_, count)) = bag.iter().find(|&(_, count)| count > most) {
            let message = format!("this place starts with {count} equal tokens, but its capacity is {most}");
            return Err(self.error(span, message, "raise the capacity"));
        }
        Ok(bag)
    }

    fn list_initial(
        &mut self,
        initial: &Multiset,
        factor: u64,
        span: &Span,
        tokens: &mut Vec<(Value, u64)>,
    ) -> Checked<()> {
        for (times, summand) in initial.summands() {
            match summand {
                Multiset::If(condition, inner) if self.settle(condition, span)? == Value::TRUE => {
                    self.list_initial(inner, factor * times, span, tokens)?;
                }
                Multiset::One(colour) => tokens.push((self.settle(colour, span)?, factor * times)),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn place(&mut self, name: Token) -> Checked<PlaceId> {
        let Some(&place) = self.names.places.get(name.text) else {
            return Err(self.unknown(
                "place",
                name,
                self.names.places.keys().copied(),
                "declare it before its first use",
            ));
        };
        self.mention(Node::Place(place), name, false);
        Ok(place)
    }

    pub(super) fn place_to_read(&mut self, name: Token) -> Checked<PlaceId> {
        let place = self.place(name)?;
        if !self.may_read_marking {
            let help = "only a proposition or a priority may; to test for absent tokens, use `inhibit`";
            return Err(self.error(&name.span(), "this cannot look at the marking", help));
        }
        Ok(place)
    }
}

/// The sorts of a token's components.
pub fn components(sort: &Sort) -> &[Sort] {
    match sort {
        Sort::Product(sorts) => sorts,
        _ if *sort == Sort::DOT => &[],
        only => std::slice::from_ref(only),
    }
}
