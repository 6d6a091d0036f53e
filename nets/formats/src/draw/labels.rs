//! The text in a picture: what it says, how it wraps, and where it covers least.

use petrace_model::{Multiset, Net, Sort};

use super::geometry::Rectangle;
use super::inscriptions::Inscriptions;
use crate::{Model, Node, Point};

pub(super) const LINE_HEIGHT: f64 = 14.0;
/// An estimate, since the viewer chooses the font.
const LETTER_WIDTH: f64 = 6.6;
const LETTERS_IN_A_LINE: usize = 13;
const MOST_LINES: usize = 3;
/// With more things than this in a picture, labels go to their first choice without a look around.
const MOST_OBSTACLES: usize = 2500;

#[derive(Clone, Debug, Default)]
pub(super) struct Caption {
    pub name: Vec<String>,
    /// In fainter type: a capacity, a sort, a guard, an inscription.
    pub notes: Vec<String>,
}

impl Caption {
    pub fn of_node(model: &Model, node: Node) -> Self {
        let notes = notes(model, node).iter().flat_map(|note| wrap(note, 2 * LETTERS_IN_A_LINE)).collect();
        Self { name: wrap(model.label(node).shown(), LETTERS_IN_A_LINE), notes }
    }

    pub fn of_arc(inscription: &str) -> Self {
        Self { name: Vec::new(), notes: wrap(inscription, 2 * LETTERS_IN_A_LINE) }
    }

    pub fn of_edge(transitions: &str) -> Self {
        Self { name: Vec::new(), notes: wrap(transitions, LETTERS_IN_A_LINE) }
    }

    pub fn size(&self) -> Point {
        // East Asian letters take three bytes, and about two columns.
        let columns = |line: &String| line.chars().map(|each| 1 + each.len_utf8() / 3).sum::<usize>();
        let widest = self.name.iter().chain(&self.notes).map(columns).max().unwrap_or(0);
        Point {
            x: widest as f64 * LETTER_WIDTH,
            y: (self.name.len() + self.notes.len()) as f64 * LINE_HEIGHT,
        }
    }
}

/// What there is to say about a node, besides its name and its number of tokens.
pub(super) fn notes(model: &Model, node: Node) -> Vec<String> {
    let note = match (&*model.net, node) {
        (Net::Pt(net), Node::Place(place)) => {
            net.places[place].capacity.map(|most| format!("at most {most}"))
        }
        (Net::Pt(_), Node::Transition(_)) => None,
        (Net::Reference(net), Node::Place(place)) => {
            let template = &net.templates[net.places[place].template].name;
            let notes = [
                (net.templates.len() > 1).then(|| format!("in {template}")),
                Some(net.place_inscription(place)),
            ];
            return notes.into_iter().flatten().filter(|note| !note.is_empty()).collect();
        }
        (Net::Reference(net), Node::Transition(transition)) => {
            return net.transition_inscriptions(transition);
        }
        (Net::Coloured(net), Node::Place(place)) => {
            let (words, place) = (Inscriptions::closed(net), &net.places[place]);
            (place.sort != Sort::DOT).then(|| match place.initial.summands()[..] {
                [] => words.sort(&place.sort),
                [(1, Multiset::All(_))] => format!("all({})", words.sort(&place.sort)),
                _ => {
                    let initial = words.multiset(&place.initial, Some(&place.sort));
                    format!("{}: {initial}", words.sort(&place.sort))
                }
            })
        }
        (Net::Coloured(_), Node::Transition(transition)) => {
            Inscriptions::guard_of(model, transition).map(|guard| format!("[{guard}]"))
        }
    };
    note.into_iter().collect()
}

/// Breaks after spaces and underscores where it can, and ends in `…` if that is not all.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<Vec<char>> = Vec::new();
    for word in text.split_inclusive(|letter: char| letter.is_whitespace() || letter == '_') {
        let letters: Vec<_> = word.chars().collect();
        for piece in letters.chunks(2 * width) {
            match lines.last_mut() {
                Some(line) if line.len() + piece.len() <= width + 1 => line.extend(piece),
                _ => lines.push(piece.to_vec()),
            }
        }
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines[MOST_LINES - 1].push('…');
    }
    lines.iter().map(|line| String::from_iter(line).trim().to_owned()).collect()
}

/// All that has been drawn so far.
#[derive(Default)]
pub(super) struct Obstacles {
    boxes: Vec<Rectangle>,
    segments: Vec<(Point, Point)>,
}

impl Obstacles {
    pub fn add_box(&mut self, rectangle: Rectangle) {
        self.boxes.push(rectangle);
    }

    pub fn add_line(&mut self, points: &[Point]) {
        self.segments.extend(points.windows(2).map(|pair| (pair[0], pair[1])));
    }

    /// Takes the first of the spots where a caption covers least. Each is a point, and the direction from it.
    pub fn seat(&mut self, caption: &Caption, spots: &[(Point, Point)]) -> Rectangle {
        let reach = caption.size() * 0.5;
        let mut seats = spots.iter().map(|&(point, away)| {
            let away = away * away.x.abs().max(away.y.abs()).recip();
            Rectangle { centre: point + Point { x: away.x * reach.x, y: away.y * reach.y }, reach }
        });
        let covered = |seat: &Rectangle| {
            let boxes = self.boxes.iter().filter(|&&other| seat.overlaps(other)).count();
            4 * boxes + self.segments.iter().filter(|&&(from, to)| seat.is_crossed_by(from, to)).count()
        };
        let is_crowded = self.boxes.len() + self.segments.len() > MOST_OBSTACLES;
        let seat = if is_crowded { seats.next() } else { seats.min_by_key(covered) }.unwrap_or_default();
        self.boxes.push(seat);
        seat
    }

    /// The smallest rectangle around everything.
    pub fn frame(&self) -> Rectangle {
        let corners = self.segments.iter().map(|&(from, _)| Rectangle::square(from, 0.0));
        self.boxes.iter().copied().chain(corners).reduce(Rectangle::union).unwrap_or_default()
    }
}
