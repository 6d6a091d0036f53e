//! The `nupn` tool-specific section: Garavel's nested units.

use index_vec::{IndexVec, index_vec};
use petrace_model::{HashMap, PlaceId, Unit, UnitId, Units};

use super::graph::{Graph, repeated};
use crate::xml::{Cursor, Element, Text};
use crate::{Node, Result};

const HELP: &str =
    "the units must form a tree with each place in one unit: repair or remove the nupn section";

pub struct DeclaredUnits<'s> {
    units: IndexVec<UnitId, DeclaredUnit<'s>>,
    root: Text<'s>,
    safe: bool,
}

struct DeclaredUnit<'s> {
    id: Text<'s>,
    places: Vec<Text<'s>>,
    subunits: Vec<Text<'s>>,
}

impl<'s> DeclaredUnit<'s> {
    fn read(cursor: &mut Cursor<'s>, element: Element<'s>) -> Result<Self> {
        let mut unit = Self { id: element.required("id")?, places: Vec::new(), subunits: Vec::new() };
        while let Some(list) = cursor.child()? {
            match list.name {
                "places" => unit.places.extend(cursor.text()?.words()),
                "subunits" => unit.subunits.extend(cursor.text()?.words()),
                _ => return Err(list.unexpected_in(element)),
            }
        }
        Ok(unit)
    }
}

impl<'s> DeclaredUnits<'s> {
    pub fn read(cursor: &mut Cursor<'s>, section: Element<'s>) -> Result<Self> {
        let mut declared = None;
        while let Some(child) = cursor.child()? {
            match child.name {
                "structure" => child.once(&mut declared, Self::read_structure(cursor, child)?)?,
                _ => cursor.skip()?,
            }
        }
        declared.ok_or_else(|| section.error("the nupn section has no <structure>", HELP))
    }

    fn read_structure(cursor: &mut Cursor<'s>, structure: Element<'s>) -> Result<Self> {
        let mut units = IndexVec::new();
        while let Some(child) = cursor.child()? {
            match child.name {
                "unit" => units.push(DeclaredUnit::read(cursor, child)?),
                _ => return Err(child.unexpected_in(structure)),
            };
        }
        let safe = structure.optional("safe")?.is_some_and(|safe| &*safe == "true");
        Ok(Self { units, root: structure.required("root")?, safe })
    }

    /// `None` if a place is in no unit: the net was edited since, and the units say nothing about it.
    pub fn resolve(&self, graph: &mut Graph) -> Result<Option<Units>> {
        // Each unit is taken out when it is met, so a cycle or a second parent finds it gone.
        let mut unvisited = HashMap::default();
        for (id, unit) in self.units.iter_enumerated() {
            if unvisited.insert(&*unit.id, id).is_some() {
                return Err(repeated(&unit.id));
            }
        }
        let mut visit = |id: &Text| {
            let message = || format!("the unit `{}` is not declared, or has two parents", &**id);
            unvisited.remove(&**id).ok_or_else(|| id.error(message(), HELP))
        };
        let mut placed: IndexVec<PlaceId, bool> = index_vec![false; graph.places.len()];
        let mut claim = |id: &Text| match graph.node(id)? {
            Node::Place(place) if !std::mem::replace(&mut placed[place], true) => Ok(place),
            Node::Place(_) => Err(id.error(format!("the place `{}` is in two units", &**id), HELP)),
            Node::Transition(_) => Err(id.error(format!("`{}` is not a place", &**id), HELP)),
        };

        let root = visit(&self.root)?;
        let mut units: IndexVec<UnitId, Unit> = index_vec![Unit::default(); self.units.len()];
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let declared = &self.units[id];
            units[id].places = declared.places.iter().map(&mut claim).collect::<Result<_>>()?;
            units[id].subunits = declared.subunits.iter().map(&mut visit).collect::<Result<_>>()?;
            pending.extend(&units[id].subunits);
        }
        if let Some(&stray) = unvisited.values().min() {
            let id = &self.units[stray].id;
            return Err(id.error(format!("the unit `{}` is not below the root", &**id), HELP));
        }
        Ok(placed.iter().all(|&placed| placed).then_some(Units { units, root, declared_safe: self.safe }))
    }
}
