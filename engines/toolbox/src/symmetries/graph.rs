//! The net and its conditions as one labelled graph, and colour refinement on it (Weisfeiler and Leman).

use std::hash::{BuildHasher, Hash};

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, Connection, HashMap, HashSet, PlaceId, PtNet};

/// The places, then the transitions, then the parts of the conditions.
pub type Vertex = usize;
type Colour = u64;

pub struct Graph {
    pub colours: Colouring,
    /// Each vertex's neighbours, with the label of the edge as seen from this end.
    neighbours: Vec<Vec<(Vertex, Colour)>>,
    places: usize,
}

#[derive(Clone)]
pub struct Colouring(Vec<Colour>);

/// Mixed well enough to be added up.
fn hash(value: impl Hash) -> Colour {
    let bits = HashSet::<()>::default().hasher().hash_one(value);
    (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

impl Graph {
    pub fn new(net: &PtNet, conditions: &[Condition]) -> Self {
        let mut graph =
            Self { colours: Colouring(Vec::new()), neighbours: Vec::new(), places: net.places.len() };
        net.places.iter().for_each(|place| _ = graph.add_vertex(hash((place.initial, place.capacity))));
        for transition in &net.transitions {
            let vertex = graph.add_vertex(hash("transition"));
            for connection in transition.connections() {
                graph.add_edge(
                    vertex,
                    connection.place.index(),
                    hash(Connection { place: PlaceId::new(0), ..*connection }),
                );
            }
        }
        for (position, condition) in conditions.iter().enumerate() {
            let root = graph.add_condition(condition);
            graph.colours.0[root] = hash(("question", position));
        }
        graph
    }

    fn add_vertex(&mut self, colour: Colour) -> Vertex {
        self.colours.0.push(colour);
        self.neighbours.push(Vec::new());
        self.neighbours.len() - 1
    }

    fn add_edge(&mut self, from: Vertex, to: Vertex, label: Colour) {
        self.neighbours[from].push((to, label));
        self.neighbours[to].push((from, !label));
    }

    fn add_condition(&mut self, condition: &Condition) -> Vertex {
        let limit = if let Condition::AtMost(_, limit) = condition { *limit } else { 0 };
        let parts: Vec<(Vertex, i32)> = match condition {
            Condition::Constant(_) | Condition::Deadlock => Vec::new(),
            Condition::AtMost(sum, _) => {
                sum.places.iter().map(|&(place, factor)| (place.index(), factor)).collect()
            }
            Condition::Fireable(any_of) => {
                any_of.iter().map(|each| (self.places + each.index(), 0)).collect()
            }
            Condition::Not(inner) => vec![(self.add_condition(inner), 0)],
            Condition::And(operands) | Condition::Or(operands) => {
                operands.iter().map(|each| (self.add_condition(each), 0)).collect()
            }
        };
        let vertex = self.add_vertex(hash((std::mem::discriminant(condition), limit)));
        parts.into_iter().for_each(|(part, factor)| self.add_edge(vertex, part, hash(factor)));
        vertex
    }

    /// Recolours each vertex by its neighbours' colours, until that tells no more of them apart.
    pub fn refined(&self, mut colouring: Colouring, session: &mut Session) -> Result<Colouring, Stop> {
        let edges: usize = self.neighbours.iter().map(Vec::len).sum();
        let mut classes = 0;
        loop {
            session.work((self.neighbours.len() + edges / 4) as u64 / 4)?;
            let finer = colouring.0.iter().collect::<HashSet<_>>().len();
            if std::mem::replace(&mut classes, finer) >= finer {
                return Ok(colouring);
            }
            let recolour = |(own, neighbours): (&Colour, &Vec<(Vertex, Colour)>)| {
                let around = neighbours.iter().map(|&(other, label)| hash((colouring.0[other], label)));
                hash((own, around.fold(0, Colour::wrapping_add)))
            };
            colouring = Colouring(colouring.0.iter().zip(&self.neighbours).map(recolour).collect());
        }
    }
}

impl Colouring {
    pub fn of(&self, vertex: Vertex) -> Colour {
        self.0[vertex]
    }

    pub fn with_colour(&self, colour: Colour) -> impl Iterator<Item = Vertex> {
        (0..self.0.len()).filter(move |&vertex| self.0[vertex] == colour)
    }

    /// The first of the first `vertices` that shares its colour with another of them.
    pub fn first_with_a_twin(&self, vertices: usize) -> Option<Vertex> {
        let mut first = HashMap::default();
        (0..vertices)
            .filter_map(|vertex| {
                Some(*first.entry(self.0[vertex]).or_insert(vertex)).filter(|&twin| twin != vertex)
            })
            .min()
    }

    pub fn singling_out(&self, vertex: Vertex) -> Self {
        let mut colouring = self.clone();
        colouring.0[vertex] = hash(("single", self.0[vertex]));
        colouring
    }

    /// Maps each vertex to one that has its colour in `target`, and to itself where it can. Most symmetries
    /// move few vertices, so this often is one long before the colourings are discrete (as in saucy).
    pub fn nearest_mapping_to(&self, target: &Self) -> Option<Vec<Vertex>> {
        let mut images: Vec<Vertex> = (0..self.0.len()).collect();
        let mut sources: Vec<Vertex> =
            images.iter().copied().filter(|&vertex| self.0[vertex] != target.0[vertex]).collect();
        let mut targets = sources.clone();
        sources.sort_by_key(|&vertex| self.0[vertex]);
        targets.sort_by_key(|&vertex| target.0[vertex]);
        for (source, image) in sources.into_iter().zip(targets) {
            images[source] = Some(image).filter(|&image| self.0[source] == target.0[image])?;
        }
        Some(images)
    }
}
