//! A net with data in its author's own words.

use petrace_model::{Cause, ColouredNet, HashMap, Names, TransitionId};

use crate::draw::NetArc;
use crate::{Reader, Source};

/// The text of a net with data, to which the positions of its run-time errors refer, and its inscriptions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub source: Source,
    /// Sorted by transition, then by place.
    pub arcs: Vec<NetArc>,
    pub guards: HashMap<TransitionId, String>,
    /// What `-D` has set, which the preprocessor of its properties sees too.
    pub parameters: Vec<(String, String)>,
}

impl Listing {
    pub(crate) fn of(source: &Source, reader: &Reader) -> Self {
        let (arcs, guards) = Default::default();
        Self { source: source.clone(), arcs, guards, parameters: reader.parameters.clone() }
    }
}

/// What went wrong, as a clause.
pub fn describe_cause(net: &ColouredNet, names: &Names, cause: Cause) -> String {
    match cause {
        Cause::OutOfRange(value, class) => {
            let class = &net.classes[class];
            let (first, last) = class.colours().into_inner();
            let is_enumeration = class.show(first) != first.to_string();
            let value = if is_enumeration { "a value".to_owned() } else { value.to_string() };
            format!(
                "{value} is out of the range {} .. {} of {}",
                class.show(first),
                class.show(last),
                class.name
            )
        }
        Cause::Overflow => "a number outgrows 64 bits".to_owned(),
        Cause::DivisionByZero => "a number is divided by zero".to_owned(),
        Cause::NoSuchIndex(index) => format!("there is no element with the index {index}"),
        Cause::Empty => "an element is taken from what is empty".to_owned(),
        Cause::Full(id) => {
            let (name, capacity) =
                net.composite(id).map_or(("", 0), |each| (&each.name, each.layout.length(net)));
            format!("a value of {name} exceeds its capacity of {capacity}")
        }
        Cause::Assertion => "an assertion fails".to_owned(),
        Cause::NoReturn => "a function ends without a return".to_owned(),
        Cause::Endless => "a function never returns".to_owned(),
        Cause::Capacity(place) => {
            let most = net.capacity(place).map_or(0, |capacity| capacity.most);
            format!("the place {} exceeds its capacity of {most}", names.places[place].shown())
        }
    }
}
