//! The pieces of SVG that all pictures are made of.

use itertools::Itertools;
use petrace_model::ArcKind;

use super::geometry::{Rectangle, curve};
use super::labels::{Caption, LINE_HEIGHT, Obstacles};
use crate::Point;

pub(super) const INK: &str = "#1f2933";
pub(super) const FAINT_INK: &str = "#5f6b7a";
const PADDING: f64 = 16.0;
const HEAD_LENGTH: f64 = 9.0;

pub(super) fn document(title: Option<&str>, frame: Rectangle, body: &str) -> String {
    let reach = frame.reach + Point { x: PADDING, y: PADDING };
    let (Point { x, y }, Point { x: width, y: height }) = (frame.centre - reach, reach * 2.0);
    let title = title.map(|title| format!("<title>{}</title>\n", escape(title)));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" \
         width=\"{width:.0}\" height=\"{height:.0}\" font-family=\"system-ui, sans-serif\" font-size=\"12\" \
         text-anchor=\"middle\" fill=\"{INK}\" stroke-width=\"1.4\" stroke-linejoin=\"round\">\n{}\
         <rect class=\"paper\" x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" fill=\"#fff\"/>\n\
         {body}</svg>\n",
        title.unwrap_or_default()
    )
}

/// The line along a route of two points or more, with the head that tells its kind.
pub(super) fn arrow(route: &[Point], kind: ArcKind) -> String {
    let last = route.len() - 1;
    let (tip, back) = (route[last], route[last].heading(route[last - 1]));
    let point = |tip: Point| {
        let (base, wing) = (tip + back * HEAD_LENGTH, back.normal() * (0.42 * HEAD_LENGTH));
        format!("<path class=\"head\" d=\"M{tip}L{}L{}Z\"/>", base + wing, base - wing)
    };
    let disc = |class: &str, paint: &str| {
        let Point { x, y } = tip + back * (HEAD_LENGTH / 2.0);
        format!("<circle class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\"{paint}/>")
    };
    let (head, dashes) = match kind {
        ArcKind::Input | ArcKind::Output => (point(tip), ""),
        ArcKind::Read => (disc("head", ""), ""),
        ArcKind::Inhibitor => (disc("ring", &format!(" fill=\"#fff\" stroke=\"{FAINT_INK}\"")), ""),
        ArcKind::Reset => (point(tip) + &point(tip + back * 7.0), " stroke-dasharray=\"5 3\""),
    };
    let line = curve(&[&route[..last], &[tip + back * (HEAD_LENGTH - 1.0)]].concat());
    format!("<path class=\"line\" d=\"{line}\" fill=\"none\" stroke=\"{FAINT_INK}\"{dashes}/>{head}")
}

/// The caption beside the route, and the whole text, which it may abridge, as a tooltip.
pub(super) fn inscription(
    whole: &str,
    caption: &Caption,
    route: &[Point],
    obstacles: &mut Obstacles,
) -> String {
    if whole.is_empty() {
        return String::new();
    }
    let beside = |(pair, part): (&[Point], f64)| {
        let (point, normal) = (pair[0] + (pair[1] - pair[0]) * part, pair[0].heading(pair[1]).normal());
        [normal, normal * -1.0].map(|away| (point + away * 3.0, away))
    };
    let longest_first = route.windows(2).sorted_by_key(|pair| -(pair[1] - pair[0]).length() as i64);
    let spots = longest_first.take(2).cartesian_product([0.5, 0.3, 0.7]).flat_map(beside).collect_vec();
    format!("<title>{}</title>{}", escape(whole), text(caption, obstacles.seat(caption, &spots)))
}

pub(super) fn text(caption: &Caption, seat: Rectangle) -> String {
    let names = caption.name.iter().map(|line| (line, "class=\"name\"".to_owned()));
    let notes = caption
        .notes
        .iter()
        .map(|line| (line, format!("class=\"note\" font-size=\"11\" fill=\"{FAINT_INK}\"")));
    let line = |(row, (line, style)): (usize, (&String, String))| {
        let (x, y) = (seat.centre.x, seat.centre.y - seat.reach.y + (row as f64 + 0.78) * LINE_HEIGHT);
        format!("<text {style} x=\"{x:.1}\" y=\"{y:.1}\">{}</text>", escape(line))
    };
    names.chain(notes).enumerate().map(line).collect()
}

/// XML has no way to write most control characters.
pub(super) fn escape(text: &str) -> String {
    let text = text.replace(['\n', '\r', '\t'], " ");
    let is_illegal = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_illegal, "\u{fffd}")).into_owned()
}
