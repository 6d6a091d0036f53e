//! The net among the figures of an `.rnw` file.

use index_vec::IndexVec;
use petrace_model::{HashMap, HashSet, Label, Position};

use super::inscriptions::Kind;
use super::sheet::{DrawnArc, Figure, Sheet};
use super::storables::{self, Content, Object, ObjectId, is_class};
use crate::{Node, Result, Source};

const REDRAW: &str = "delete it in Renew, and draw it again";

pub fn opens(source: &Source) -> bool {
    let mut words = source.text().split_whitespace();
    let first = words.next().unwrap_or_default();
    is_class(first) || first.parse::<u32>().is_ok() && words.next().is_some_and(is_class)
}

/// There is always one.
pub fn sheets(source: &Source) -> Result<Vec<Sheet<'_>>> {
    let objects = storables::read(source)?;
    let drawn = || objects.iter_enumerated().filter(|each| each.1.is_drawn);
    let mut sheet = Sheet::default();
    let nodes = nodes(source, &objects, &mut sheet)?;

    let mut arcs = HashMap::default();
    for (id, Object { span, content, .. }) in drawn() {
        let Content::Arc { class, points, tips, ends } = content else { continue };
        let owners =
            ends.map(|end| if let Content::Connector(owner) = objects[end?].content { owner } else { None });
        let (place, transition, leaves_place) = match owners.map(|owner| nodes.get(&owner?)) {
            [Some(&Node::Place(place)), Some(&Node::Transition(transition))] => (place, transition, true),
            [Some(&Node::Transition(transition)), Some(&Node::Place(place))] => (place, transition, false),
            _ => {
                return Err(source.error(
                    span.clone(),
                    "this arc does not join a place and a transition",
                    REDRAW,
                ));
            }
        };
        let kind = match (*class, tips) {
            ("DoubleArcConnection", _) => return Err(Kind::flexible(source, span.clone())),
            ("InhibitorConnection", _) => Kind::Inhibit,
            ("HollowDoubleArcConnection", _) => Kind::Clear,
            (_, [false, false]) => Kind::Test,
            (_, [true, true]) => Kind::Reserve,
            (_, [_, at_end]) if *at_end == leaves_place => Kind::Take,
            _ => Kind::Put,
        };
        let is_virtual =
            |&owner: &ObjectId| matches!(objects[owner].content, Content::Node { original: Some(_), .. });
        let inner = points
            .get(1..points.len().saturating_sub(1))
            .filter(|_| !owners.iter().flatten().any(is_virtual));
        let mut bends = inner.unwrap_or_default().to_vec();
        if !leaves_place {
            bends.reverse();
        }
        arcs.insert(id, sheet.arcs.len());
        sheet.arcs.push(DrawnArc { kind, place, transition, inscriptions: Vec::new(), bends });
    }

    for (_, object) in drawn() {
        let (text, parent, is_name) = match &object.content {
            Content::Text { text, parent: Some(parent), role: role @ 1..=3 } => (text, parent, *role == 2),
            Content::Declaration(text) => {
                sheet.declarations.push(text.clone());
                continue;
            }
            _ => continue,
        };
        let figure = match nodes.get(parent) {
            Some(&Node::Place(place)) => &mut sheet.places[place],
            Some(&Node::Transition(transition)) => &mut sheet.transitions[transition],
            None => {
                let arc = arcs.get(parent).filter(|_| !is_name);
                arc.into_iter().for_each(|&arc| sheet.arcs[arc].inscriptions.push(text.clone()));
                continue;
            }
        };
        let is_original = matches!(objects[*parent].content, Content::Node { original: None, .. });
        if !is_name {
            figure.inscriptions.push(text.clone());
        } else if is_original || figure.label.name.is_none() {
            figure.label.name = Some(text.text.to_string());
        }
    }
    Ok(vec![sheet])
}

/// Adds the places and transitions, and gives the one that each figure stands for, a virtual one included.
fn nodes(
    source: &Source,
    objects: &IndexVec<ObjectId, Object>,
    sheet: &mut Sheet,
) -> Result<HashMap<ObjectId, Node>> {
    let (mut nodes, mut ids, mut virtuals) = (HashMap::default(), HashSet::default(), Vec::new());
    for (object, Object { span, number, content, .. }) in
        objects.iter_enumerated().filter(|each| each.1.is_drawn)
    {
        let &Content::Node { is_place, centre, original } = content else { continue };
        if let Some(original) = original {
            virtuals.push((object, original));
            continue;
        }
        // These are Renew's own names for nodes without one.
        let mut id = format!("{}{}", if is_place { 'P' } else { 'T' }, number.unwrap_or(object.raw().into()));
        if !ids.insert(id.clone()) {
            id = format!("{id}_{}", object.raw());
        }
        let label = Label { id, name: None, position: Position(span.start) };
        let figure = Figure { label, centre: Some(centre), inscriptions: Vec::new() };
        let node = match is_place {
            true => Node::Place(sheet.places.push(figure)),
            false => Node::Transition(sheet.transitions.push(figure)),
        };
        nodes.insert(object, node);
    }
    let further = |&object: &ObjectId| match objects[object].content {
        Content::Node { original, .. } => original,
        _ => None,
    };
    for (object, original) in virtuals {
        let mut chain = std::iter::successors(Some(original), further).take(objects.len());
        let node = chain.find_map(|each| nodes.get(&each).copied());
        let lost =
            || source.error(objects[object].span.clone(), "this virtual node has lost its original", REDRAW);
        nodes.insert(object, node.ok_or_else(lost)?);
    }
    Ok(nodes)
}
