//! Renew's PNML for reference nets. Its inscriptions are plain text, and a file may hold several templates.

use petrace_model::{HashMap, Label, Position};

use super::{drawing, labels};
use crate::reference::{DrawnArc, Figure, Kind, Sheet, Snippet};
use crate::xml::{Cursor, Element, Text};
use crate::{Node, Point, Result, Source};

const TYPE: &str = "RefNet";

pub fn opens(source: &Source) -> bool {
    let has = |element: Element, key| {
        element.optional(key).is_ok_and(|value| value.is_some_and(|it| it.ends_with(TYPE)))
    };
    let mut cursor = Cursor::new(source);
    let Some(root) = cursor.root().ok().filter(|root| root.name == "pnml") else { return false };
    has(root, "xmlns") || cursor.find("net").is_ok_and(|net| net.is_some_and(|net| has(net, "type")))
}

/// There is at least one.
pub fn sheets(source: &Source) -> Result<Vec<Sheet<'_>>> {
    let mut cursor = Cursor::new(source);
    let (root, mut sheets) = (cursor.root()?, Vec::new());
    while let Some(child) = cursor.child()? {
        if child.name != "net" {
            labels::pass_over(&mut cursor, child, root)?;
            continue;
        }
        let [id, kind] = child.attributes(["id", "type"])?;
        if let Some(other) = kind.filter(|kind| !kind.ends_with(TYPE)) {
            return Err(
                other.error(format!("this net is not of the type {TYPE}"), "export all nets as RefNet PNML")
            );
        }
        let (sheet, nodes, aliases, arcs) = Default::default();
        let mut net = Net { source, cursor: &mut cursor, sheet, nodes, aliases, arcs };
        net.page(child)?;
        // Only the first can go by the name of the file.
        net.sheet.name =
            net.sheet.name.take().or(id.filter(|_| !sheets.is_empty()).map(|id| net.snippet(id)));
        sheets.push(net.connected()?);
    }
    cursor.finish()?;
    if sheets.is_empty() {
        Err(root.error("the file holds no net", "export the net again"))
    } else {
        Ok(sheets)
    }
}

struct Net<'c, 's> {
    source: &'s Source,
    cursor: &'c mut Cursor<'s>,
    sheet: Sheet<'s>,
    nodes: HashMap<String, Node>,
    /// Each virtual place's original, and its own inscriptions.
    aliases: HashMap<String, (Text<'s>, Vec<Snippet<'s>>)>,
    arcs: Vec<(Element<'s>, Labels<'s>)>,
}

#[derive(Default)]
struct Labels<'s> {
    name: Option<String>,
    kind: Option<Text<'s>>,
    inscriptions: Vec<Snippet<'s>>,
    points: Vec<Point>,
}

impl<'s> Net<'_, 's> {
    fn snippet(&self, text: Text<'s>) -> Snippet<'s> {
        Snippet { source: self.source, text: text.value, span: text.span }
    }

    fn text(&mut self, label: Element<'s>) -> Result<Option<Snippet<'s>>> {
        Ok(labels::text(self.cursor, label)?.map(|text| self.snippet(text)))
    }

    fn page(&mut self, page: Element<'s>) -> Result<()> {
        self.cursor.limit_depth(page)?;
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "page" => self.page(child)?,
                "toolspecific" if child.optional("tool")?.is_some_and(|tool| &*tool == "renew") => {
                    self.page(child)?
                }
                "name" if page.name == "net" => self.sheet.name = self.text(child)?,
                "declaration" => {
                    let declaration = self.text(child)?;
                    self.sheet.declarations.extend(declaration);
                }
                "place" | "transition" | "VirtualPlace" | "referencePlace" => self.node(child)?,
                "arc" => {
                    let labels = self.labels(child)?;
                    self.arcs.push((child, labels));
                }
                _ => labels::pass_over(self.cursor, child, page)?,
            }
        }
        Ok(())
    }

    fn node(&mut self, element: Element<'s>) -> Result<()> {
        let [id, original, referent] = element.attributes(["id", "semanticPlaceFigure", "ref"])?;
        let (id, Labels { name, inscriptions, points, .. }) =
            (id.ok_or_else(|| element.lacks("id"))?, self.labels(element)?);
        if self.nodes.contains_key(&*id) || self.aliases.contains_key(&*id) {
            return Err(
                id.error(format!("the id `{}` is used twice", &*id), "give each node an id of its own")
            );
        }
        let label = Label { id: id.to_string(), name, position: Position(id.span.start) };
        let figure = Figure { label, centre: points.first().copied(), inscriptions };
        let node = match element.name {
            "place" => Node::Place(self.sheet.places.push(figure)),
            "transition" => Node::Transition(self.sheet.transitions.push(figure)),
            _ => {
                let original = original.or(referent).ok_or_else(|| element.lacks("semanticPlaceFigure"))?;
                self.aliases.insert(id.to_string(), (original, figure.inscriptions));
                return Ok(());
            }
        };
        self.nodes.insert(id.to_string(), node);
        Ok(())
    }

    fn labels(&mut self, owner: Element<'s>) -> Result<Labels<'s>> {
        let mut all = Labels::default();
        while let Some(child) = self.cursor.child()? {
            match (owner.name, child.name) {
                (_, "name") => all.name = labels::text(self.cursor, child)?.map(|name| name.normalised()),
                (_, "graphics") => drawing::positions(self.cursor, |point| all.points.push(point))?,
                ("arc", "type") => all.kind = labels::text(self.cursor, child)?,
                ("transition", "guard") => {
                    let mut guard = self.text(child)?;
                    // Renew writes the keyword too.
                    for bare in guard.iter_mut().filter(|guard| !guard.has_word("guard")) {
                        bare.text = format!("guard {}", bare.text).into();
                    }
                    all.inscriptions.extend(guard);
                }
                (
                    "transition",
                    "uplink" | "downlink" | "create" | "action" | "expression" | "inscription" | "manual",
                )
                | ("arc", "inscription" | "expression")
                | ("place" | "VirtualPlace", "initialMarking" | "placeType" | "type" | "inscription") => {
                    all.inscriptions.extend(self.text(child)?);
                }
                _ => labels::pass_over(self.cursor, child, owner)?,
            }
        }
        Ok(all)
    }

    fn resolve(&self, id: &Text) -> Result<Node> {
        let chain = std::iter::successors(Some(&**id), |&id| self.aliases.get(id).map(|alias| &*alias.0));
        let node = chain.take(self.aliases.len() + 1).find_map(|id| self.nodes.get(id).copied());
        node.ok_or_else(|| {
            id.error(format!("no place or transition has the id `{}`", &**id), "correct the id")
        })
    }

    fn connected(mut self) -> Result<Sheet<'s>> {
        for (original, inscriptions) in self.aliases.values() {
            let Node::Place(place) = self.resolve(original)? else {
                return Err(original.error("this is a transition", "a virtual place stands for a place"));
            };
            self.sheet.places[place].inscriptions.extend(inscriptions.iter().cloned());
        }
        for (arc, Labels { kind, inscriptions, points: mut bends, .. }) in std::mem::take(&mut self.arcs) {
            arc.attributes(["id", "source", "target"])?;
            let ends = (self.resolve(&arc.required("source")?)?, self.resolve(&arc.required("target")?)?);
            let (place, transition, ordinary) = match ends {
                (Node::Place(place), Node::Transition(transition)) => (place, transition, Kind::Take),
                (Node::Transition(transition), Node::Place(place)) => (place, transition, Kind::Put),
                _ => {
                    return Err(
                        arc.error("this arc does not join a place and a transition", "correct its ends")
                    );
                }
            };
            if ordinary == Kind::Put {
                bends.reverse();
            }
            let kind = kind.map_or(Ok(ordinary), |word| match &*word {
                "ordinary" => Ok(ordinary),
                "both" => Ok(Kind::Reserve),
                "test" => Ok(Kind::Test),
                "inhibitor" => Ok(Kind::Inhibit),
                "clear" => Ok(Kind::Clear),
                "multi-ordinary" => Err(Kind::flexible(self.source, word.span.clone())),
                other => {
                    let help = "the types of arc are ordinary, both, test, inhibitor and clear";
                    Err(word.error(format!("arcs of type `{other}` are not supported"), help))
                }
            })?;
            self.sheet.arcs.push(DrawnArc { kind, place, transition, inscriptions, bends });
        }
        Ok(self.sheet)
    }
}
