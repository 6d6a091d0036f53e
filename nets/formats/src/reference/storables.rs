//! The stream of JHotDraw objects in an `.rnw` file.
//!
//! An object is the name of its class and then its fields, or `NULL`, or `REF n` for the n-th object begun. Nothing
//! marks its end, so an unknown class cannot be passed over. The fields depend on the file's version.

use index_vec::IndexVec;

use super::parser::{Snippet, quoted_length, unescaped};
use crate::{Diagnostic, MAX_DEPTH, Point, Result, Source, Span};

const NEWEST_VERSION: i64 = 11;
const SAVE_AGAIN: &str = "the file seems to be damaged: save it again in Renew";

index_vec::define_index_type! {
    pub struct ObjectId = u32;
}

pub struct Object<'s> {
    /// Of the name of its class.
    pub span: Span,
    /// The number that Renew shows for it.
    pub number: Option<i64>,
    /// Whether the drawing lists it. One that was deleted may linger in a reference.
    pub is_drawn: bool,
    pub content: Content<'s>,
}

pub enum Content<'s> {
    /// A virtual one has an `original`.
    Node {
        is_place: bool,
        centre: Point,
        original: Option<ObjectId>,
    },
    /// The ends are connectors.
    Arc {
        class: &'s str,
        points: Vec<Point>,
        tips: [bool; 2],
        ends: [Option<ObjectId>; 2],
    },
    Connector(Option<ObjectId>),
    /// Its role is 0 for a label, 1 for an inscription, 2 for a name, 3 for a special inscription, 4 for a comment.
    Text {
        text: Snippet<'s>,
        parent: Option<ObjectId>,
        role: i64,
    },
    Declaration(Snippet<'s>),
    Decoration,
}

/// Whether the word is a class of Renew's.
pub fn is_class(word: &str) -> bool {
    ["de.renew.", "CH.ifa.draw."].iter().any(|package| word.starts_with(package))
}

pub fn read(source: &Source) -> Result<IndexVec<ObjectId, Object<'_>>> {
    let mut stream = Stream { source, end: 0, version: -1, depth: 0, objects: IndexVec::new() };
    let first = stream.next();
    match stream.text(&first).parse() {
        Ok(version @ ..=NEWEST_VERSION) => stream.version = version,
        Ok(_) => {
            let help = format!("versions up to {NEWEST_VERSION} are read: export the net as RefNet PNML");
            return Err(source.error(first, "this version of Renew's format is not known", help));
        }
        Err(_) => stream.end = 0,
    }
    let start = stream.end;
    let root = stream.next();
    if !stream.text(&root).ends_with(".CPNDrawing") {
        let message = format!("this is a drawing of the class `{}`, not a net", stream.text(&root));
        return Err(source.error(root, message, "name a net drawing"));
    }
    stream.end = start;
    stream.object()?;
    // The window's position may follow.
    while !source.text()[stream.end..].trim().is_empty() {
        stream.number()?;
    }
    Ok(stream.objects)
}

struct Stream<'s> {
    source: &'s Source,
    /// Of the last word taken.
    end: usize,
    version: i64,
    depth: usize,
    objects: IndexVec<ObjectId, Object<'s>>,
}

impl<'s> Stream<'s> {
    fn text(&self, span: &Span) -> &'s str {
        &self.source.text()[span.clone()]
    }

    fn next(&mut self) -> Span {
        let rest = self.source.text()[self.end..].trim_start();
        let start = self.source.text().len() - rest.len();
        let quoted = rest.starts_with('"').then(|| quoted_length(rest)).flatten();
        self.end = start + quoted.or_else(|| rest.find(char::is_whitespace)).unwrap_or(rest.len());
        start..self.end
    }

    fn unexpected(&self, span: Span, expected: &str) -> Diagnostic {
        self.source.unexpected(span, expected, "the end of the file", SAVE_AGAIN)
    }

    fn parsed<T: std::str::FromStr>(&mut self, expected: &str) -> Result<T> {
        let span = self.next();
        self.text(&span).parse().map_err(|_| self.unexpected(span, expected))
    }

    fn number(&mut self) -> Result<i64> {
        self.parsed("a whole number")
    }

    fn skip_numbers(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.parsed::<f64>("a number").map(|_| ()))
    }

    fn point(&mut self) -> Result<Point> {
        Ok(Point { x: self.number()? as f64, y: self.number()? as f64 })
    }

    fn string(&mut self) -> Result<Snippet<'s>> {
        let span = self.next();
        let inner = self.text(&span).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        match inner.and_then(unescaped) {
            Some(text) => Ok(Snippet { source: self.source, text, span: span.start + 1..span.end - 1 }),
            None => Err(self.unexpected(span, "a string")),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.parsed::<usize>("a count")?).map(|_| item(self)).collect()
    }

    fn object(&mut self) -> Result<Option<ObjectId>> {
        let span = self.next();
        match self.text(&span) {
            "NULL" => Ok(None),
            "REF" => match self.parsed::<usize>("the number of an object")? {
                known if known < self.objects.len() => Ok(Some(ObjectId::new(known))),
                _ => Err(self.source.error(span.start..self.end, "there is no such object", SAVE_AGAIN)),
            },
            _ if self.depth == MAX_DEPTH => {
                Err(self.source.error(span, "objects nest too deeply", SAVE_AGAIN))
            }
            class if class.starts_with(char::is_alphabetic) => {
                let id = self.objects.push(Object {
                    span,
                    number: None,
                    is_drawn: false,
                    content: Content::Decoration,
                });
                self.depth += 1;
                self.objects[id].content = self.fields(class, id)?;
                self.depth -= 1;
                Ok(Some(id))
            }
            _ => Err(self.unexpected(span, "a class")),
        }
    }

    /// An object that files have from this version on.
    fn object_since(&mut self, version: i64) -> Result<()> {
        if self.version >= version { self.object().map(|_| ()) } else { Ok(()) }
    }

    fn fields(&mut self, class: &'s str, id: ObjectId) -> Result<Content<'s>> {
        let (package, name) = class.rsplit_once('.').unwrap_or_default();
        let is_own = matches!(package, "de.renew.gui" | "de.renew.netcomponents")
            || package.starts_with("CH.ifa.draw.");
        match if is_own { name } else { "" } {
            "PlaceFigure" | "VirtualPlaceFigure" | "TransitionFigure" | "VirtualTransitionFigure" => {
                let (is_place, centre) = (name.ends_with("PlaceFigure"), self.shape(id)?);
                self.object_since(if is_place { 3 } else { 4 })?;
                let original =
                    if name.starts_with("Virtual") { Some(self.object()?.unwrap_or(id)) } else { None };
                return Ok(Content::Node { is_place, centre, original });
            }
            "ArcConnection" | "InhibitorConnection" | "HollowDoubleArcConnection" | "DoubleArcConnection" => {
                let (points, tips) = self.line(id)?;
                return Ok(Content::Arc {
                    class: name,
                    points,
                    tips,
                    ends: [self.object()?, self.object()?],
                });
            }
            "CPNTextFigure" | "DeclarationFigure" => {
                let ((text, parent), role) = (self.caption(id)?, self.number()?);
                let is_declaration = name == "DeclarationFigure";
                return Ok(if is_declaration {
                    Content::Declaration(text)
                } else {
                    Content::Text { text, parent, role }
                });
            }
            "ChopBoxConnector"
            | "ChopEllipseConnector"
            | "ChopPolygonConnector"
            | "ChopRoundRectangleConnector"
            | "ChopPieConnector"
            | "ShortestDistanceConnector" => return self.object().map(Content::Connector),
            "CPNDrawing" => self.members().and_then(|()| self.object_since(2))?,
            "GroupFigure" => self.members()?,
            "NetComponentFigure" if self.version > 9 => self.attributes(id).and_then(|()| self.members())?,
            "NetComponentFigure" => self.members()?,
            "TextFigure" => _ = self.caption(id)?,
            "RectangleFigure" | "EllipseFigure" | "DiamondFigure" => _ = self.shape(id)?,
            "TriangleFigure" => self.shape(id).and_then(|_| self.skip_numbers(1))?,
            "RoundRectangleFigure" | "PieFigure" => self.shape(id).and_then(|_| self.skip_numbers(2))?,
            "ImageFigure" => _ = self.shape(id).and_then(|_| self.string())?,
            "PolygonFigure" => _ = self.attributes(id).and_then(|()| self.list(Self::point))?,
            "PolyLineFigure" | "LineFigure" => _ = self.line(id)?,
            "LineConnection" | "ElbowConnection" => _ = (self.line(id)?, self.object()?, self.object()?),
            "ArrowTip" | "DoubleArrowTip" | "AssocArrowTip" | "IsaArrowTip" | "CompositionArrowTip" => {
                self.skip_numbers(if self.version >= 5 { 4 } else { 0 })?;
            }
            "CircleDecoration" => {}
            "OffsetLocator" => _ = self.skip_numbers(2).and_then(|()| self.object())?,
            "RelativeLocator" => self.skip_numbers(2)?,
            _ => {
                let help =
                    "it belongs to a plug-in, and might change the meaning: remove it from the drawing";
                let message = format!("figures of the class `{class}` are not supported");
                return Err(self.source.error(self.objects[id].span.clone(), message, help));
            }
        }
        Ok(Content::Decoration)
    }

    fn members(&mut self) -> Result<()> {
        self.list(Self::object)?
            .into_iter()
            .flatten()
            .for_each(|member| self.objects[member].is_drawn = true);
        Ok(())
    }

    fn attributes(&mut self, id: ObjectId) -> Result<()> {
        if !self.string()?.text.eq_ignore_ascii_case("attributes") {
            return Ok(());
        }
        self.string()?;
        let attribute = |this: &mut Self| {
            let (key, kind) = (this.string()?, this.string()?);
            match &*kind.text {
                "Int" if key.text == "FigureWithID" => this.objects[id].number = Some(this.number()?),
                "Int" => this.skip_numbers(1)?,
                "Color" => this.skip_numbers(if this.version >= 11 { 4 } else { 3 })?,
                "Boolean" | "String" => _ = this.string()?,
                "Storable" => _ = this.object()?,
                "UNKNOWN" => {}
                _ => return Err(this.unexpected(kind.span, "the type of an attribute")),
            }
            Ok(())
        };
        self.list(attribute).map(|_| ())
    }

    /// Gives its centre.
    fn shape(&mut self, id: ObjectId) -> Result<Point> {
        self.attributes(id)?;
        Ok(self.point()? + self.point()? * 0.5)
    }

    /// Gives its points, and whether its start and its end have a tip.
    fn line(&mut self, id: ObjectId) -> Result<(Vec<Point>, [bool; 2])> {
        if self.version >= 1 {
            self.attributes(id)?;
        }
        let line = (self.list(Self::point)?, [self.object()?.is_some(), self.object()?.is_some()]);
        match self.version {
            8.. => _ = self.string()?,
            ..0 => self.skip_numbers(3)?,
            _ => {}
        }
        Ok(line)
    }

    /// Gives the text, and what it is attached to.
    fn caption(&mut self, id: ObjectId) -> Result<(Snippet<'s>, Option<ObjectId>)> {
        self.attributes(id)?;
        let (_origin, text, _font) = (self.point()?, self.string()?, self.string()?);
        self.skip_numbers(3)?;
        let (parent, _locator) = (self.object()?, self.object()?);
        Ok((text, parent))
    }
}
