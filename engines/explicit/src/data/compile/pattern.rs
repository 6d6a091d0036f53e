//! Tokens on arcs, as patterns that bind variables. What a token computes matches anything.

use petrace_model::{ClassId, ColouredNet, ColouredTransition, Sort, Term, Value, VariableId};

use super::{Compiled, Compiler};
use crate::data::Failure;
use crate::data::heap::{Datum, Heap, NOTHING};

pub enum Pattern {
    Any,
    Constant(Datum),
    /// With its sort, if that is not the one of the colours that it meets.
    Variable(VariableId, Option<Sort>),
    Tuple(Vec<Pattern>),
    Successor(ClassId, Box<Pattern>),
    Predecessor(ClassId, Box<Pattern>),
}

impl Compiler<'_> {
    /// `sort` is that of the colours to be matched.
    pub fn pattern(
        &mut self,
        term: &Term,
        sort: &Sort,
        transition: &ColouredTransition,
    ) -> Compiled<Pattern> {
        Ok(match (term, sort) {
            (Term::Tuple(terms), Sort::Product(sorts)) => {
                let components =
                    terms.iter().zip(sorts).map(|(term, sort)| self.pattern(term, sort, transition));
                Pattern::Tuple(components.collect::<Compiled<_>>()?)
            }
            (Term::Constant(Value::Tuple(values)), Sort::Product(_)) => {
                let terms = values.iter().cloned().map(Term::Constant).collect();
                self.pattern(&Term::Tuple(terms), sort, transition)?
            }
            (Term::Constant(value), _) => Pattern::Constant(self.heap.import(value)?),
            (Term::Variable(variable), _) => {
                let own = &transition.variables[*variable].sort;
                Pattern::Variable(*variable, (own != sort).then(|| own.clone()))
            }
            (Term::Successor(class, inner), _) => {
                Pattern::Successor(*class, self.shifted(*class, inner, transition)?)
            }
            (Term::Predecessor(class, inner), _) => {
                Pattern::Predecessor(*class, self.shifted(*class, inner, transition)?)
            }
            _ => Pattern::Any,
        })
    }

    /// The colour that it meets may have come from outside the class.
    fn shifted(
        &mut self,
        class: ClassId,
        inner: &Term,
        transition: &ColouredTransition,
    ) -> Compiled<Box<Pattern>> {
        Ok(Box::new(match self.pattern(inner, &Sort::Class(class), transition)? {
            Pattern::Variable(variable, _) => {
                Pattern::Variable(variable, Some(transition.variables[variable].sort.clone()))
            }
            other => other,
        }))
    }
}

impl Pattern {
    /// Binds the variables that have no value yet, even if it fails. A hole matches anything.
    #[inline]
    pub fn matches(&self, colour: Datum, variables: &mut [Datum], heap: &Heap, net: &ColouredNet) -> bool {
        match self {
            Self::Tuple(components) => (components.iter().zip(heap.members(colour)))
                .all(|(component, &member)| component.matches_whole(member, variables, heap, net)),
            other => other.matches_whole(colour, variables, heap, net),
        }
    }

    #[inline]
    fn matches_whole(&self, colour: Datum, variables: &mut [Datum], heap: &Heap, net: &ColouredNet) -> bool {
        match self {
            _ if colour == NOTHING => true,
            Self::Any => true,
            Self::Constant(constant) => *constant == colour,
            Self::Variable(variable, _) if variables[variable.index()] != NOTHING => {
                variables[variable.index()] == colour
            }
            Self::Variable(variable, sort) => {
                variables[variable.index()] = colour;
                sort.as_ref().is_none_or(|sort| net.is_colour_of(sort, &heap.export(colour)))
            }
            _ => self.matches_inside(colour, variables, heap, net),
        }
    }

    #[inline(never)]
    fn matches_inside(&self, colour: Datum, variables: &mut [Datum], heap: &Heap, net: &ColouredNet) -> bool {
        let (inner, colour) = match self {
            Self::Successor(class, inner) => (&**inner, net.classes[*class].predecessor(colour)),
            Self::Predecessor(class, inner) => (&**inner, net.classes[*class].successor(colour)),
            other => (other, colour),
        };
        inner.matches(colour, variables, heap, net)
    }

    /// The colour that it stands for, with a hole for each component that is not known.
    pub fn sketch(&self, variables: &[Datum], heap: &mut Heap) -> Result<Datum, Failure> {
        let component = |pattern: &Self| match pattern {
            Self::Constant(constant) => *constant,
            Self::Variable(variable, _) => variables[variable.index()],
            _ => NOTHING,
        };
        let Self::Tuple(components) = self else { return Ok(component(self)) };
        heap.intern_tuple(&components.iter().map(component).collect::<smallvec::SmallVec<[_; 8]>>())
    }

    /// Whether its variables determine its [`Self::sketch`] without holes.
    pub fn is_plain(&self) -> bool {
        self.components().iter().all(|each| matches!(each, Self::Constant(_) | Self::Variable(..)))
    }

    pub fn components(&self) -> &[Self] {
        if let Self::Tuple(components) = self { components } else { std::slice::from_ref(self) }
    }

    /// Whether one of its variables has no value yet.
    pub fn binds(&self, variables: &[Datum]) -> bool {
        match self {
            Self::Any | Self::Constant(_) => false,
            Self::Variable(variable, _) => variables[variable.index()] == NOTHING,
            Self::Tuple(components) => components.iter().any(|component| component.binds(variables)),
            Self::Successor(_, inner) | Self::Predecessor(_, inner) => inner.binds(variables),
        }
    }

    /// With repeats.
    pub fn variables(&self) -> Vec<VariableId> {
        match self {
            Self::Any | Self::Constant(_) => Vec::new(),
            Self::Variable(variable, _) => vec![*variable],
            Self::Tuple(components) => components.iter().flat_map(Self::variables).collect(),
            Self::Successor(_, inner) | Self::Predecessor(_, inner) => inner.variables(),
        }
    }
}
