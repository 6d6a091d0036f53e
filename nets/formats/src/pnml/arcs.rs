//! Arcs, and how they join the graph: at once if both their nodes are known, and otherwise at the end.

use petrace_model::{ArcKind, PlaceId, Tokens};

use super::drawing::Sheet;
use super::graph::{Face, Graph, Structure};
use super::references;
use crate::xml::{Element, Text};
use crate::{Node, Point, Result, Span};

/// An arc as the file has it.
pub struct DrawnArc<'s> {
    span: Span,
    source: Text<'s>,
    target: Text<'s>,
    /// `None` for an ordinary arc, whose direction tells its kind.
    pub kind: Option<ArcKind>,
    pub weight: Option<Tokens>,
    pub inscription: Structure<'s>,
    pub bends: Vec<Point>,
}

/// An arc of a transition.
#[derive(Clone)]
pub struct Arc<'s> {
    pub span: Span,
    pub place: PlaceId,
    pub kind: ArcKind,
    pub weight: Option<Tokens>,
    pub inscription: Structure<'s>,
    /// On the transition's sheet. They lead from the place, unless this is an output arc.
    pub bends: Box<[Point]>,
}

impl<'s> DrawnArc<'s> {
    pub fn new(element: Element, source: Option<Text<'s>>, target: Option<Text<'s>>) -> Result<Self> {
        Ok(Self {
            span: element.span(),
            source: source.ok_or_else(|| element.lacks("source"))?,
            target: target.ok_or_else(|| element.lacks("target"))?,
            kind: None,
            weight: None,
            inscription: None,
            bends: Vec::new(),
        })
    }

    /// Takes its bends from a path that includes its two ends.
    pub fn follow(&mut self, path: &[Point]) {
        if let [_, bends @ .., _] = path {
            self.bends = bends.to_vec();
        }
    }
}

impl Arc<'_> {
    /// The one of the two that goes with an ordinary arc's direction.
    pub fn side<T>(&self, input: T, output: T) -> Option<T> {
        match self.kind {
            ArcKind::Input => Some(input),
            ArcKind::Output => Some(output),
            ArcKind::Read | ArcKind::Inhibitor | ArcKind::Reset => None,
        }
    }

    pub fn is_ordinary(&self) -> bool {
        self.side((), ()).is_some()
    }
}

impl<'s> Graph<'s> {
    pub fn add_arc(&mut self, arc: DrawnArc<'s>) -> Result<()> {
        if arc.weight == Some(0) && arc.kind != Some(ArcKind::Reset) {
            let help = "give it a weight of at least 1, or remove it";
            return Err(self.notes.source.error(arc.span, "this arc has weight 0", help));
        }
        let (Some(&source), Some(&target)) = (self.ids.get(&*arc.source), self.ids.get(&*arc.target)) else {
            self.loose_arcs.push((arc, self.sheets.current));
            return Ok(());
        };
        self.mention(source, &arc.source, self.spelling, false);
        self.mention(target, &arc.target, self.spelling, false);
        self.attach(arc, source, target, self.sheets.current)
    }

    /// Resolves what was used before it was declared.
    pub fn connect(&mut self) {
        references::resolve(self);
        let arcs = std::mem::take(&mut self.loose_arcs);
        self.each_of(arcs, |graph, (arc, sheet)| {
            let (source, target) = (graph.node(&arc.source), graph.node(&arc.target));
            graph.attach(arc, source?, target?, sheet)
        });
    }

    /// Tools draw read, inhibitor and reset arcs in either direction.
    fn attach(&mut self, arc: DrawnArc<'s>, source: Node, target: Node, sheet: Sheet) -> Result<()> {
        let DrawnArc { span, kind, weight, inscription, mut bends, .. } = arc;
        let (place, transition, ordinary) = match (source, target) {
            (Node::Place(place), Node::Transition(transition)) => (place, transition, ArcKind::Input),
            (Node::Transition(transition), Node::Place(place)) => (place, transition, ArcKind::Output),
            (either, _) => {
                let nodes = if matches!(either, Node::Place(_)) { "places" } else { "transitions" };
                let help = "an arc must join a place and a transition";
                return Err(self.notes.source.error(span, format!("this arc joins two {nodes}"), help));
            }
        };
        let transition = &mut self.transitions[transition];
        let is_here = |face: &Face| face.spot.is_some_and(|spot| spot.sheet == sheet);
        if bends.is_empty() || !is_here(&self.places[place].face) || !is_here(&transition.face) {
            bends.clear();
        } else if kind.is_some() && ordinary == ArcKind::Output {
            bends.reverse();
        }
        let kind = kind.unwrap_or(ordinary);
        transition.arcs.push(Arc { span, place, kind, weight, inscription, bends: bends.into() });
        Ok(())
    }
}
