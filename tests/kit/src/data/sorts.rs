//! The few small sorts of a random net with data.

use fastrand::Rng;
use itertools::Itertools;
use petrace_model::{
    Class, ClassId, ColouredNet, Composite, CompositeId, Constants, Data, Layout, Sort, Value,
};

#[derive(Clone, Copy)]
pub(super) struct Sorts {
    /// From zero. It numbers processes, and indexes vectors and lists.
    pub ring: ClassId,
    pub number: ClassId,
    /// All of `number` but its last colour.
    pub narrow: ClassId,
    /// A number and a truth.
    pub structure: CompositeId,
    /// Of narrow numbers.
    pub vector: CompositeId,
    /// Of numbers, as is the set.
    pub list: CompositeId,
    pub set: CompositeId,
}

impl Sorts {
    pub fn declare(rng: &mut Rng, net: &mut ColouredNet) -> Self {
        let mut range = |name: &str, first, last| {
            net.classes.push(Class { name: name.into(), constants: Constants::Range { first, last } })
        };
        let first = rng.i64(-1..=1);
        let ring = range("ring", 0, rng.i64(1..=2));
        let (number, narrow) = (range("number", first, first + 2), range("narrow", first, first + 1));
        let mut data = Data::default();
        let mut composite =
            |name: &str, layout| data.composites.push(Composite { name: name.into(), layout });
        let element = || Sort::Class(number);
        let fields = vec![("value".into(), element()), ("flag".into(), Sort::BOOLEAN)];
        let sorts = Self {
            ring,
            number,
            narrow,
            structure: composite("structure", Layout::Structure(fields)),
            vector: composite("vector", Layout::Vector { indices: vec![ring], element: Sort::Class(narrow) }),
            list: composite("list", Layout::List { index: ring, element: element(), capacity: 2 }),
            set: composite("set", Layout::Set { element: element(), capacity: 2 }),
        };
        net.data = Some(data.into());
        sorts
    }

    pub fn composites(self) -> [Sort; 4] {
        [self.structure, self.vector, self.list, self.set].map(Sort::Composite)
    }
}

/// Every value of the sort.
pub(super) fn colours(net: &ColouredNet, sort: &Sort) -> Vec<Value> {
    let tuples = |members: Vec<&Sort>| -> Vec<Value> {
        let choices = members.into_iter().map(|member| colours(net, member));
        choices.multi_cartesian_product().map(|tuple| Value::Tuple(tuple.into())).collect()
    };
    let layout = match sort {
        Sort::Class(class) => return net.classes[*class].colours().map(Value::Scalar).collect(),
        Sort::Product(components) => return tuples(components.iter().collect()),
        Sort::Composite(id) => &net.composite(*id).expect("a declared sort").layout,
    };
    match layout {
        Layout::Structure(fields) => tuples(fields.iter().map(|field| &field.1).collect()),
        Layout::Vector { element, .. } => tuples(vec![element; layout.length(net)]),
        Layout::List { element, capacity, .. } => {
            (0..=*capacity).flat_map(|length| tuples(vec![element; length])).collect()
        }
        Layout::Set { element, capacity } => (0..=*capacity)
            .flat_map(|size| colours(net, element).into_iter().sorted().combinations(size))
            .map(|elements| Value::Tuple(elements.into()))
            .collect(),
    }
}
