//! Terms and multisets. A constant is a bare number in the model, so its sort is passed down from the place,
//! or worked out from what it is compared with. A net with data never gets here.

use petrace_model::{ClassId, Comparison, Multiset, Sort, Term, Value};

use super::Symmetric;

pub struct Terms<'a> {
    pub symmetric: &'a Symmetric<'a>,
    /// The id and the sort of each of the transition's variables.
    pub variables: &'a [(String, &'a Sort)],
}

impl Terms<'_> {
    pub fn multiset(&self, multiset: &Multiset, sort: &Sort) -> String {
        match multiset {
            Multiset::One(term) => operator("numberof", [number(1), self.term(term, sort)]),
            Multiset::Scaled(times, inner) => match &**inner {
                Multiset::One(term) => operator("numberof", [number(*times), self.term(term, sort)]),
                inner => operator("scalarproduct", [number(*times), self.multiset(inner, sort)]),
            },
            Multiset::All(sort) => format!("<all>{}</all>", self.symmetric.sort(sort)),
            Multiset::If(..) => String::new(),
            Multiset::Sum(operands) => match &operands[..] {
                [] => format!("<empty>{}</empty>", self.symmetric.sort(sort)),
                [only] => self.multiset(only, sort),
                _ => operator("add", operands.iter().map(|each| self.multiset(each, sort))),
            },
            Multiset::Difference(left, right) => {
                operator("subtract", [left, right].map(|each| self.multiset(each, sort)))
            }
            Multiset::Product(factors) => tuple(factors, sort, |factor, sort| match factor {
                Multiset::One(term) => self.term(term, sort),
                _ => self.multiset(factor, sort),
            }),
        }
    }

    pub fn term(&self, term: &Term, sort: &Sort) -> String {
        let truth = |term| self.term(term, &Sort::BOOLEAN);
        let junction = |tag, operands: &[Term], neutral: bool| match operands {
            [] => self.value(&neutral.into(), sort),
            [only] => self.term(only, sort),
            _ => operator(tag, operands.iter().map(|each| self.term(each, sort))),
        };
        match term {
            Term::Constant(value) => self.value(value, sort),
            Term::Variable(variable) => {
                format!("<variable refvariable=\"{}\"/>", self.variables[variable.index()].0)
            }
            Term::Tuple(components) => tuple(components, sort, |each, sort| self.term(each, sort)),
            Term::Successor(class, inner) => operator("successor", [self.term(inner, &Sort::Class(*class))]),
            Term::Predecessor(class, inner) => {
                operator("predecessor", [self.term(inner, &Sort::Class(*class))])
            }
            Term::PartOf(partition, inner) => {
                let partition = &self.symmetric.net.partitions[*partition];
                let (id, inner) = (
                    &self.symmetric.class_ids[partition.parts],
                    self.term(inner, &Sort::Class(partition.whole)),
                );
                format!(
                    "<partitionelementof refpartition=\"{id}\"><subterm>{inner}</subterm></partitionelementof>"
                )
            }
            Term::Compare(comparison, left, right) => self.comparison(*comparison, left, right),
            Term::Local(_) | Term::If(_) | Term::Apply(_) | Term::Iterate(_) => String::new(),
            Term::Not(inner) => operator("not", [truth(inner)]),
            Term::And(operands) => junction("and", operands, true),
            Term::Or(operands) => junction("or", operands, false),
            Term::Cardinality(multiset) => {
                operator("cardinality", [self.multiset(multiset, &self.sort_of_tokens(multiset))])
            }
            Term::CardinalityOf(multiset, colour) => {
                let sort = self.common(self.sort_of_tokens(multiset), self.sort_of(colour));
                operator("cardinalityof", [self.multiset(multiset, &sort), self.term(colour, &sort)])
            }
            Term::Contains(whole, part) => {
                let sort = self.common(self.sort_of_tokens(whole), self.sort_of_tokens(part));
                operator("contains", [whole, part].map(|each| self.multiset(each, &sort)))
            }
        }
    }

    fn comparison(&self, comparison: Comparison, left: &Term, right: &Term) -> String {
        if let (Term::Constant(left), Term::Constant(right)) = (left, right) {
            return self.value(&comparison.holds(left, right).into(), &Sort::BOOLEAN);
        }
        let counts =
            [left, right].iter().any(|side| matches!(side, Term::Cardinality(_) | Term::CardinalityOf(..)));
        let (of_colours, of_counts) = match comparison {
            Comparison::Equal => ("equality", "equality"),
            Comparison::NotEqual => ("inequality", "inequality"),
            Comparison::Less => ("lessthan", "lt"),
            Comparison::LessOrEqual => ("lessthanorequal", "leq"),
            Comparison::Greater => ("greaterthan", "gt"),
            Comparison::GreaterOrEqual => ("greaterthanorequal", "geq"),
        };
        let sort = self.common(self.sort_of(left), self.sort_of(right));
        let side = |term: &Term| match term {
            Term::Constant(Value::Scalar(count)) if counts => number(*count),
            _ => self.term(term, &sort),
        };
        operator(if counts { of_counts } else { of_colours }, [left, right].map(side))
    }

    fn value(&self, value: &Value, sort: &Sort) -> String {
        match (value, sort) {
            (Value::Tuple(components), _) => tuple(components, sort, |each, sort| self.value(each, sort)),
            (Value::Scalar(colour), _) => {
                self.symmetric.constant(sort.classes().first().copied().unwrap_or(ClassId::DOT), *colour)
            }
        }
    }

    fn sort_of(&self, term: &Term) -> Sort {
        match term {
            Term::Constant(value) => self.sort_of_value(value),
            Term::Variable(variable) => self.variables[variable.index()].1.clone(),
            Term::Tuple(components) => {
                Sort::Product(components.iter().map(|each| self.sort_of(each)).collect())
            }
            Term::Successor(class, _) | Term::Predecessor(class, _) => Sort::Class(*class),
            Term::PartOf(partition, _) => Sort::Class(self.symmetric.net.partitions[*partition].parts),
            Term::Local(_)
            | Term::If(_)
            | Term::Apply(_)
            | Term::Iterate(_)
            | Term::Cardinality(_)
            | Term::CardinalityOf(..) => self.symmetric.any_class(),
            Term::Compare(..) | Term::Not(_) | Term::And(_) | Term::Or(_) | Term::Contains(..) => {
                Sort::BOOLEAN
            }
        }
    }

    fn sort_of_value(&self, value: &Value) -> Sort {
        match value {
            Value::Scalar(_) => self.symmetric.any_class(),
            Value::Tuple(components) => {
                Sort::Product(components.iter().map(|each| self.sort_of_value(each)).collect())
            }
        }
    }

    fn sort_of_tokens(&self, multiset: &Multiset) -> Sort {
        match multiset {
            Multiset::One(term) => self.sort_of(term),
            Multiset::All(sort) => sort.clone(),
            Multiset::Sum(operands) => operands
                .iter()
                .fold(self.symmetric.any_class(), |sort, each| self.common(sort, self.sort_of_tokens(each))),
            Multiset::Scaled(_, inner) | Multiset::If(_, inner) => self.sort_of_tokens(inner),
            Multiset::Difference(left, right) => {
                self.common(self.sort_of_tokens(left), self.sort_of_tokens(right))
            }
            Multiset::Product(factors) => {
                Sort::Product(factors.iter().map(|each| self.sort_of_tokens(each)).collect())
            }
        }
    }

    /// All that two views of one sort know of it.
    fn common(&self, one: Sort, other: Sort) -> Sort {
        match (one, other) {
            (Sort::Product(ones), Sort::Product(others)) => Sort::Product(
                ones.into_iter().zip(others).map(|(one, other)| self.common(one, other)).collect(),
            ),
            (one, other) if one == self.symmetric.any_class() => other,
            (one, _) => one,
        }
    }
}

fn tuple<T>(components: &[T], sort: &Sort, write: impl Fn(&T, &Sort) -> String) -> String {
    let sorts = match sort {
        Sort::Product(sorts) => &sorts[..],
        Sort::Class(_) | Sort::Composite(_) => &[],
    };
    operator(
        "tuple",
        components.iter().enumerate().map(|(index, each)| write(each, sorts.get(index).unwrap_or(sort))),
    )
}

fn operator(tag: &str, operands: impl IntoIterator<Item = String>) -> String {
    let mut text = format!("<{tag}>");
    for operand in operands {
        text.extend(["<subterm>", &operand, "</subterm>"]);
    }
    text + "</" + tag + ">"
}

fn number(value: impl Into<i128>) -> String {
    let value = value.into();
    let sort = ["integer", "natural", "positive"][usize::from(value >= 0) + usize::from(value > 0)];
    format!("<numberconstant value=\"{value}\"><{sort}/></numberconstant>")
}
